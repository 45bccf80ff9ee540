//! Writes the tables of attributes and of types.

use super::numbering::groups_of;
use super::{Writer, abbreviations};
use crate::bitcode::codes::{ATTRIBUTES, attribute_has_value};
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::{AttributeRecord, StoredAttribute, Terminated, TypeRecord, block};
use crate::{Attr, AttrValue, Context, FloatKind, Type, TypeKind};

fn stored_attribute(cx: &Context, Attr { key, value }: Attr) -> Result<StoredAttribute> {
    let number = match value {
        AttrValue::Flag => None,
        AttrValue::Int(number) => Some(number),
        AttrValue::String(value) => {
            let [key, value] = [key, value].map(|text| cx.bytes(text).to_vec());
            ensure!(!key.contains(&0) && !value.contains(&0), "an attribute in DXIL cannot hold a zero byte");
            return Ok(StoredAttribute::Custom {
                key: Terminated(key),
                value: (!value.is_empty()).then_some(Terminated(value)),
            });
        }
        AttrValue::Type(_) | AttrValue::Arguments(_) => {
            return Err(fault!("DXIL has no attribute {}(...)", cx.str(key)));
        }
    };
    let kind = ATTRIBUTES.encode(cx.str(key))?;
    ensure!(number.is_some() == attribute_has_value(kind), "DXIL has no attribute {} of this form", cx.str(key));
    Ok(StoredAttribute::Known { kind, value: number })
}

impl Writer<'_> {
    pub(super) fn attributes(&mut self) -> Result<()> {
        let Self { cx, ids, out } = self;
        let group = |&(slot, set)| {
            let attributes =
                cx.attrs(set).iter().map(|&attribute| stored_attribute(cx, attribute)).collect::<Result<_>>()?;
            Ok(AttributeRecord::Group { id: ids.group((slot, set)), slot, attributes })
        };
        out.block(block::ATTRIBUTE_GROUPS, 3, ids.attribute_groups.iter().map(group).collect::<Result<Vec<_>>>()?);
        let list =
            |&list| AttributeRecord::List { groups: groups_of(cx, list).map(|group| ids.group(group)).collect() };
        out.block(block::ATTRIBUTE_LISTS, 3, ids.attribute_lists.iter().map(list));
        Ok(())
    }

    pub(super) fn types(&mut self) -> Result<()> {
        self.out.stream.enter(block::TYPES, 4);
        abbreviations::types(self.ids.type_width()).into_iter().for_each(|layout| self.out.stream.define(layout));
        self.out.put(&TypeRecord::Count { count: self.ids.types.len() as u32 });
        for &ty in &self.ids.types {
            if let TypeKind::Named { name, numbered: false } = *self.cx.kind(ty) {
                self.out.put(&TypeRecord::Name { name: self.cx.bytes(name).into() });
            }
            self.out.put(&self.type_record(ty)?);
        }
        self.out.stream.exit();
        Ok(())
    }

    fn type_record(&self, ty: Type) -> Result<TypeRecord> {
        let id = |ty| self.ids.ty(ty);
        let ids = |types: &[Type]| types.iter().copied().map(id).collect();
        Ok(match *self.cx.kind(ty) {
            TypeKind::Void => TypeRecord::Void,
            TypeKind::Label => TypeRecord::Label,
            TypeKind::Metadata => TypeRecord::Metadata,
            TypeKind::X86Mmx => TypeRecord::X86Mmx,
            TypeKind::Int(width) => TypeRecord::Integer { width },
            TypeKind::Float(FloatKind::Half) => TypeRecord::Half,
            TypeKind::Float(FloatKind::Float) => TypeRecord::Float,
            TypeKind::Float(FloatKind::Double) => TypeRecord::Double,
            TypeKind::Float(FloatKind::X86Fp80) => TypeRecord::X86Fp80,
            TypeKind::Float(FloatKind::Fp128) => TypeRecord::Fp128,
            TypeKind::Float(FloatKind::PpcFp128) => TypeRecord::PpcFp128,
            TypeKind::Pointer { pointee: Some(pointee), address_space } => {
                TypeRecord::Pointer { pointee: id(pointee), space: Some(address_space) }
            }
            TypeKind::Vector { element, lanes } => TypeRecord::Vector { length: lanes, element: id(element) },
            TypeKind::Array { element, len } => TypeRecord::Array { length: len, element: id(element) },
            TypeKind::Struct { ref fields, packed } => TypeRecord::Struct { packed, fields: ids(fields) },
            TypeKind::Named { .. } => match self.cx.as_struct(ty) {
                Some((fields, packed)) => TypeRecord::NamedStruct { packed, fields: ids(fields) },
                None => TypeRecord::Opaque { packed: false },
            },
            TypeKind::Function(ref function) => TypeRecord::Function {
                variadic: function.variadic,
                result: id(function.result),
                parameters: ids(&function.params),
            },
            _ => return Err(fault!("DXIL has no type {}", crate::text::type_text(self.cx, ty))),
        })
    }
}
