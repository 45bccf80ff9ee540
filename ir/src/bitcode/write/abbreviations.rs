//! Compact layouts for the most common records. Each takes its code from an example of its record.

use crate::bitcode::records::*;
use crate::bitcode::stream::Abbreviation;
use crate::bitcode::stream::Encoding::{self, Char6, Fixed, Literal, Vbr};

fn like(example: &impl Record, operands: &[Encoding], array: Option<Encoding>) -> Abbreviation {
    Abbreviation::new(example.encode(&mut Operands::default()), operands, array)
}

/// For the blocks of which a module has many.
pub(super) fn shared(type_width: u32) -> Vec<(u32, Vec<Abbreviation>)> {
    let (ty, operand) = (Fixed(type_width), Vbr(6));
    let value = Typed { id: 0, forward_type: None };
    let value_name = NameRecord::Value { id: 0, name: Text::new() };
    let block_name = NameRecord::Block { id: 0, name: Text::new() };
    let binary = BodyRecord::Binary { lhs: value, rhs: Relative(0), operator: 0, flags: None };
    let names = vec![
        like(&value_name, &[Vbr(8)], Some(Char6)),
        like(&value_name, &[Vbr(8)], Some(Fixed(7))),
        like(&block_name, &[Vbr(8)], Some(Char6)),
        like(&block_name, &[Vbr(8)], Some(Fixed(8))),
    ];
    let constants = vec![
        like(&ConstantRecord::SetType { ty: 0 }, &[ty], None),
        like(&ConstantRecord::Integer { value: 0 }, &[Vbr(8)], None),
        like(&ConstantRecord::Cast { operator: 0, value: (0, 0) }, &[Fixed(4), ty, Vbr(8)], None),
        like(&ConstantRecord::Null, &[], None),
    ];
    let load = BodyRecord::Load { pointer: value, ty: 0, align: Maybe(None), volatile: false };
    let instructions = vec![
        like(&load, &[operand, ty, Vbr(4), Fixed(1)], None),
        like(&binary, &[operand, operand, Fixed(4)], None),
        like(&binary, &[operand, operand, Fixed(4), Fixed(7)], None),
        like(&BodyRecord::Cast { value, ty: 0, operator: 0 }, &[operand, ty, Fixed(4)], None),
        like(&BodyRecord::Return { value: None }, &[], None),
        like(&BodyRecord::Return { value: None }, &[operand], None),
        like(&BodyRecord::Unreachable, &[], None),
        like(
            &BodyRecord::Address { in_bounds: false, source: 0, operands: Rest::new() },
            &[Fixed(1), ty],
            Some(operand),
        ),
    ];
    vec![(block::NAMES, names), (block::CONSTANTS, constants), (block::FUNCTION, instructions)]
}

pub(super) fn types(type_width: u32) -> [Abbreviation; 6] {
    let ty = Fixed(type_width);
    [
        like(&TypeRecord::Pointer { pointee: 0, space: None }, &[ty, Literal(0)], None),
        like(&TypeRecord::Function { variadic: false, result: 0, parameters: Rest::new() }, &[Fixed(1)], Some(ty)),
        like(&TypeRecord::Struct { packed: false, fields: Rest::new() }, &[Fixed(1)], Some(ty)),
        like(&TypeRecord::Name { name: Text::new() }, &[], Some(Char6)),
        like(&TypeRecord::NamedStruct { packed: false, fields: Rest::new() }, &[Fixed(1)], Some(ty)),
        like(&TypeRecord::Array { length: 0, element: 0 }, &[Vbr(8), ty], None),
    ]
}

pub(super) fn metadata() -> [Abbreviation; 2] {
    [MetadataRecord::String { bytes: Text::new() }, MetadataRecord::Name { name: Text::new() }]
        .map(|example| like(&example, &[], Some(Fixed(8))))
}
