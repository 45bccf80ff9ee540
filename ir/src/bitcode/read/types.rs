//! Reads the table of types.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Extent, Input, MOST_DEPTH, lookup};
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::TypeRecord;
use crate::text::MAX_LANES;
use crate::{Context, FloatKind, FunctionType, Type, TypeKind};

const MOST_INT_BITS: u32 = (1 << 23) - 1;
const MOST_ADDRESS_SPACE: u32 = (1 << 24) - 1;
const MOST_TYPE_SIZE: u32 = 1 << 20;

pub(super) fn read_types(input: &mut Input<'_>, cx: &Context) -> Result<Vec<Type>> {
    // Only a named struct may be used before its record, so those get their identity first.
    let (mut records, mut types) = (Vec::new(), Vec::new());
    let (mut next_name, mut names) = (None, FxHashSet::default());
    while let Some(record) = input.next_record()? {
        match record {
            TypeRecord::Count { .. } => continue,
            TypeRecord::Name { name } => {
                next_name = Some(cx.symbol(name));
                continue;
            }
            TypeRecord::Opaque { .. } | TypeRecord::NamedStruct { .. } => {
                let numbered = next_name.is_none();
                let name = next_name.take().unwrap_or_else(|| cx.symbol(types.len().to_string()));
                ensure!(numbered || names.insert(name), "two structs are named %{}", cx.str(name));
                types.push(Some(cx.intern_type(TypeKind::Named { name, numbered })));
            }
            _ => types.push(None),
        }
        records.push((input.stream.offset(), record));
    }
    for (id, (offset, record)) in records.iter().enumerate() {
        input.revisited = Some(*offset);
        types[id] = Some(build(cx, record, types[id], &types)?);
    }
    let types: Vec<Type> = types.into_iter().flatten().collect();
    let mut extents = crate::HandleMap::default();
    for (&ty, (offset, _)) in types.iter().zip(&records) {
        input.revisited = Some(*offset);
        measure(cx, ty, MOST_DEPTH, &mut extents)?;
    }
    Ok(types)
}

/// Whether memory can hold a value of this type.
fn is_storable(cx: &Context, ty: Type) -> bool {
    !matches!(cx.kind(ty), TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function(_))
}

pub(super) fn check_pointer(pointee: Type, address_space: u32) -> Result<()> {
    ensure!(![Type::VOID, Type::LABEL, Type::METADATA].contains(&pointee), "a pointer cannot point to this type");
    ensure!(address_space <= MOST_ADDRESS_SPACE, "address space {address_space} is too large");
    Ok(())
}

fn build(cx: &Context, record: &TypeRecord, named: Option<Type>, types: &[Option<Type>]) -> Result<Type> {
    let any = |id| lookup(types, id, "type")?.ok_or_else(|| fault!("type {id} is used before it is defined"));
    let member = |id| {
        let ty = any(id)?;
        ensure!(is_storable(cx, ty), "type {id} cannot be part of an aggregate");
        Ok(ty)
    };
    let kind = match *record {
        TypeRecord::Void => TypeKind::Void,
        TypeRecord::Label => TypeKind::Label,
        TypeRecord::Metadata => TypeKind::Metadata,
        TypeRecord::X86Mmx => TypeKind::X86Mmx,
        TypeRecord::Half => TypeKind::Float(FloatKind::Half),
        TypeRecord::Float => TypeKind::Float(FloatKind::Float),
        TypeRecord::Double => TypeKind::Float(FloatKind::Double),
        TypeRecord::X86Fp80 => TypeKind::Float(FloatKind::X86Fp80),
        TypeRecord::Fp128 => TypeKind::Float(FloatKind::Fp128),
        TypeRecord::PpcFp128 => TypeKind::Float(FloatKind::PpcFp128),
        TypeRecord::Integer { width } => {
            ensure!((1..=MOST_INT_BITS).contains(&width), "an integer type cannot have {width} bits");
            TypeKind::Int(width)
        }
        TypeRecord::Pointer { pointee, space } => {
            let (pointee, address_space) = (any(pointee)?, space.unwrap_or(0));
            check_pointer(pointee, address_space)?;
            TypeKind::Pointer { pointee: Some(pointee), address_space }
        }
        TypeRecord::Array { length, element } => TypeKind::Array { element: member(element)?, len: length },
        TypeRecord::Vector { length, element } => {
            let element = any(element)?;
            let is_scalar =
                matches!(cx.kind(element), TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer { .. });
            ensure!(is_scalar, "a vector's lanes are not of a scalar type");
            ensure!((1..=MAX_LANES).contains(&length.into()), "a vector has from 1 to {MAX_LANES} lanes, not {length}");
            TypeKind::Vector { element, lanes: length }
        }
        TypeRecord::Struct { packed, ref fields } | TypeRecord::NamedStruct { packed, ref fields } => {
            TypeKind::Struct { fields: fields.iter().copied().map(member).collect::<Result<_>>()?, packed }
        }
        TypeRecord::Function { variadic, result, ref parameters } => {
            let result = any(result)?;
            let params: Box<[Type]> = parameters.iter().copied().map(any).collect::<Result<_>>()?;
            ensure!(result == Type::VOID || is_storable(cx, result), "a function cannot return this type");
            let passable = params.iter().all(|&ty| ty == Type::METADATA || is_storable(cx, ty));
            ensure!(passable, "a function cannot take a parameter of this type");
            TypeKind::Function(FunctionType { result, params, variadic })
        }
        TypeRecord::Opaque { .. } | TypeRecord::Count { .. } | TypeRecord::Name { .. } => {
            return Ok(named.expect("of these only an opaque struct is a type, and it has its identity"));
        }
    };
    let literal = cx.intern_type(kind);
    if let Some(named) = named {
        cx.define_struct(named, literal);
    }
    Ok(named.unwrap_or(literal))
}

/// Checks that a type is finite. A struct that holds itself runs out of `depth_left`.
fn measure(
    cx: &Context,
    ty: Type,
    depth_left: u32,
    known: &mut crate::HandleMap<Type, Option<Extent>>,
) -> Result<Extent> {
    if let Some(extent) = known[ty] {
        return Ok(extent);
    }
    ensure!(depth_left > 0, "a type holds itself, or is nested more than {MOST_DEPTH} deep");
    let is_named = |ty| matches!(cx.kind(ty), TypeKind::Named { .. });
    let parts: SmallVec<[Type; 8]> = cx.contained_types(cx.struct_body(ty).unwrap_or(ty)).collect();
    let mut extent = Extent::LEAF;
    for part in parts {
        // Behind a pointer, only a struct's name is ever looked at.
        let by_name = is_named(part) && !cx.is_aggregate(ty);
        let part = if by_name { Extent::LEAF } else { measure(cx, part, depth_left - 1, known)? };
        extent.include(part, "type", MOST_TYPE_SIZE)?;
    }
    if is_named(ty) {
        extent.size = 1;
    }
    known[ty] = Some(extent);
    Ok(extent)
}
