//! Reads a block of constants, which may refer to one another in any order.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Extent, Input, MOST_DEPTH, Tables};
use crate::bitcode::codes::{CASTS, decode_binary, decode_comparison, decode_flags};
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::ConstantRecord;
use crate::verify::check_operation;
use crate::{Const, ConstKind, Context, Flags, FloatKind, InstData, Op, Type, TypeKind, Value, truncate};

const MOST_CONSTANT_SIZE: u32 = 1 << 24;

/// The extents of the constants that have parts.
pub(super) type Extents = FxHashMap<Const, Extent>;

/// A constant that has other constants as its parts.
struct Composite {
    offset: usize,
    ty: Type,
    record: ConstantRecord,
}

pub(super) fn read_constants(input: &mut Input<'_>, cx: &Context, tables: &mut Tables) -> Result<()> {
    let (mut ty, first) = (Type::I32, tables.values.len() as u32);
    let mut waiting = FxHashMap::default();
    while let Some(record) = input.next_record()? {
        if let ConstantRecord::SetType { ty: id } = record {
            ty = tables.ty(id)?;
            let has_values = ![Type::VOID, Type::LABEL, Type::METADATA].contains(&ty) && cx.as_function(ty).is_none();
            ensure!(has_values, "type {id} has no constants");
            continue;
        }
        let constant = leaf(cx, ty, &record)?.unwrap_or_else(|| {
            waiting.insert(tables.values.len() as u32, Composite { offset: input.stream.offset(), ty, record });
            cx.const_i32(0)
        });
        tables.values.push(constant.into());
    }
    let mut resolver = Resolver { cx, open: Vec::new(), waiting, tables };
    for id in first..resolver.tables.values.len() as u32 {
        if resolver.waiting.is_empty() {
            break;
        }
        let outcome = resolver.resolve(id);
        input.revisited = resolver.open.last().map(|open| open.1);
        outcome?;
    }
    Ok(())
}

/// The constant of a record that refers to no others.
fn leaf(cx: &Context, ty: Type, record: &ConstantRecord) -> Result<Option<Const>> {
    let misfit = || fault!("a constant does not suit its type");
    let integer_type = || cx.int_bits(ty).map(|_| ty).ok_or_else(misfit);
    let constant = match record {
        ConstantRecord::Null => cx.const_zero(ty),
        ConstantRecord::Undef => cx.const_undef(ty),
        ConstantRecord::Integer { value } => cx.const_int(integer_type()?, (*value as u64).into()),
        ConstantRecord::WideInteger { words } => {
            cx.const_wide_int(integer_type()?, words.iter().map(|&word| word as u64).collect())
        }
        &ConstantRecord::Float { low, high } => {
            let (low, high) = (u128::from(low), u128::from(high.unwrap_or(0)));
            let kind = cx.float_kind(ty).ok_or_else(misfit)?;
            let bits = if kind == FloatKind::X86Fp80 { low << 16 | high & 0xffff } else { high << 64 | low };
            cx.intern_const(ty, ConstKind::Float(truncate(bits, kind.bits())))
        }
        ConstantRecord::String { bytes } => cx.const_bytes(bytes),
        ConstantRecord::ZeroTerminatedString { bytes } => cx.const_bytes(&[bytes, &[0][..]].concat()),
        ConstantRecord::Data { elements } => {
            let element = cx.element_type(ty, 0).filter(|_| cx.fields(ty).is_none()).ok_or_else(misfit)?;
            let number = |&bits: &u64| match *cx.kind(element) {
                TypeKind::Int(..=64) => Ok(cx.const_int(element, bits.into())),
                TypeKind::Float(kind) => {
                    Ok(cx.intern_const(element, ConstKind::Float(truncate(bits.into(), kind.bits()))))
                }
                _ => Err(misfit()),
            };
            aggregate(cx, ty, &elements.iter().map(number).collect::<Result<Vec<_>>>()?)?
        }
        _ => return Ok(None),
    };
    if cx.const_type(constant) == ty { Ok(Some(constant)) } else { Err(misfit()) }
}

fn aggregate(cx: &Context, ty: Type, elements: &[Const]) -> Result<Const> {
    let fits = |(index, &element): (usize, &Const)| cx.element_type(ty, index as u64) == Some(cx.const_type(element));
    let complete = cx.element_count(ty) == Some(elements.len() as u64);
    ensure!(complete && elements.iter().enumerate().all(fits), "a constant's elements do not suit its type");
    Ok(cx.const_aggregate(ty, elements))
}

struct Resolver<'a> {
    cx: &'a Context,
    tables: &'a mut Tables,
    waiting: FxHashMap<u32, Composite>,
    /// The id and offset of each constant being built, outermost first.
    open: Vec<(u32, usize)>,
}

impl Resolver<'_> {
    fn resolve(&mut self, id: u32) -> Result<Const> {
        let Some(Composite { offset, ty, record }) = self.waiting.remove(&id) else {
            ensure!(self.open.iter().all(|open| open.0 != id), "constant {id} is part of itself");
            return self.tables.constant(id);
        };
        ensure!(self.open.len() < MOST_DEPTH as usize, "a constant is nested more than {MOST_DEPTH} deep");
        self.open.push((id, offset));
        let constant = self.build(ty, &record)?;
        let mut extent = Extent::LEAF;
        for part in self.cx.const_operands(constant) {
            let part = self.tables.extents.get(part).copied().unwrap_or(Extent::LEAF);
            extent.include(part, "constant", MOST_CONSTANT_SIZE)?;
        }
        self.tables.extents.insert(constant, extent);
        self.tables.values[id as usize] = constant.into();
        self.open.pop();
        Ok(constant)
    }

    fn build(&mut self, ty: Type, record: &ConstantRecord) -> Result<Const> {
        use ConstantRecord::*;
        let cx = self.cx;
        let none = Flags::empty();
        let (op, flags, ids): (_, _, SmallVec<[u32; 4]>) = match *record {
            Aggregate { ref elements } => {
                return aggregate(cx, ty, &elements.iter().map(|&id| self.resolve(id)).collect::<Result<Vec<_>>>()?);
            }
            Binary { operator, lhs, rhs, flags } => {
                let op = decode_binary(cx, operator, ty)?;
                (op, decode_flags(op, flags), [lhs, rhs][..].into())
            }
            Cast { operator, value } => (Op::Cast(CASTS.decode(operator)?), none, [value.1][..].into()),
            Address { source, ref operands } | InBoundsAddress { source, ref operands } => {
                ensure!(!operands.is_empty(), "an address computation has no pointer");
                let flags = if matches!(record, Address { .. }) { none } else { Flags::INBOUNDS };
                (Op::Gep(self.tables.ty(source)?), flags, operands.iter().map(|operand| operand.1).collect())
            }
            Select { condition, then, otherwise } => (Op::Select, none, [condition, then, otherwise][..].into()),
            ExtractElement { vector, index } => (Op::ExtractElement, none, [vector.1, index.1][..].into()),
            InsertElement { vector, element, index } => {
                (Op::InsertElement, none, [vector, element, index.1][..].into())
            }
            Shuffle { lhs, rhs, mask } | ResizingShuffle { lhs: (_, lhs), rhs, mask } => {
                (Op::ShuffleVector, none, [lhs, rhs, mask][..].into())
            }
            Compare { lhs, rhs, predicate } => (decode_comparison(predicate)?, none, [lhs.1, rhs][..].into()),
            _ => unreachable!("constants without parts never wait"),
        };
        let operands = ids.iter().map(|&id| self.resolve(id)).collect::<Result<SmallVec<[Const; 4]>>>()?;
        let values: SmallVec<[Value; 4]> = operands.iter().map(|&operand| operand.into()).collect();
        let type_of = |value: Value| value.as_const().map_or(Type::VOID, |constant| cx.const_type(constant));
        let fits = matches!(op, Op::Cast(_)) || cx.result_type(op, &values, type_of) == Some(ty);
        ensure!(fits, "the operands of a constant `{}` do not give its type", op.keyword());
        check_operation(cx, &InstData { flags, ..InstData::new(op, ty) }, &values, &type_of)
            .map_err(|message| fault!("a constant is not valid: {message}"))?;
        Ok(cx.const_expr(op, flags, ty, &operands))
    }
}
