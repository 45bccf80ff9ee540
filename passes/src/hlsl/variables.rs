//! The arrays that stand for a module's stack slots and globals, and their declarations.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use waveopt_ir::dxil::{GROUPSHARED, Target};
use waveopt_ir::text::global_text;
use waveopt_ir::{Const, ConstKind, Context, Global, Type, Value};

use super::Error;
use super::types::Ty;

/// What a pointer points into: a global, or a stack slot or an argument of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Root {
    Global(Global),
    Local(Global, Value),
}

impl Root {
    pub fn of(cx: &Context, function: Global, base: Value) -> Root {
        cx.as_global(base).map_or(Root::Local(function, base), Root::Global)
    }
}

/// An array of scalars, or one scalar.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    /// The type that every access has.
    pub unit: Type,
    /// As it is declared: signed if an atomic operation reads it so.
    pub ty: Ty,
    pub count: u64,
}

pub(super) type Variables = IndexMap<Root, Variable, FxBuildHasher>;

/// The most bytes in a variable.
pub(super) const LARGEST: u64 = 1 << 24;

impl Variable {
    pub fn declarator(&self, name: &str) -> String {
        match self.count {
            1 => format!("{} {name}", self.ty),
            count => format!("{} {name}[{count}]", self.ty),
        }
    }

    pub fn declare_global(&self, cx: &Context, global: Global, name: &str, out: &mut String) -> Result<(), Error> {
        let refuse = |problem| Error::new(format!("{} {problem}", global_text(cx, global)));
        let data = cx.global(global);
        let variable = data.variable().ok_or_else(|| refuse("is not a variable, and is used as one"))?;
        let declarator = self.declarator(name);
        if data.address_space == GROUPSHARED {
            let initial = variable.initializer.filter(|&value| !cx.is_undefined(value));
            // This is what DXC makes of `static groupshared`.
            if initial.is_some_and(|value| cx.is_zero(value)) && Target::of(cx).stage.is_some() {
                out.push_str("static ");
            } else if initial.is_some() {
                return Err(refuse("has an initial value, which groupshared memory cannot have"));
            }
            out.push_str(&format!("groupshared {declarator};\n"));
            return Ok(());
        }
        let value = variable.initializer.ok_or_else(|| refuse("is defined in another module; link the two first"))?;
        out.push_str(&format!("static {}{declarator}", if variable.constant { "const " } else { "" }));
        // A static starts as zero.
        if variable.constant || !(cx.is_zero(value) || cx.is_undefined(value)) {
            let size = cx.alloc_size(self.unit) as usize;
            let mut bytes = vec![0; self.count as usize * size];
            lay_out(cx, value, &mut bytes).ok_or_else(|| refuse("holds an address, which HLSL cannot"))?;
            out.push_str(if self.count == 1 { " =" } else { " = {" });
            for (index, unit) in bytes.chunks(size).enumerate() {
                out.push_str(if self.count > 8 && index % 8 == 0 { "\n    " } else { " " });
                let bits = unit.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                self.ty.literal(bits & self.ty.mask(), out);
                out.extend((index as u64 + 1 < self.count).then_some(','));
            }
            out.push_str(match self.count {
                1 => "",
                2..=8 => " }",
                _ => "\n}",
            });
        }
        out.push_str(";\n");
        Ok(())
    }
}

/// Writes a constant into bytes that are zero. It recurses as deep as types nest.
fn lay_out(cx: &Context, value: Const, bytes: &mut [u8]) -> Option<()> {
    let ty = cx.const_type(value);
    let mut fill = |source: &[u8]| bytes.iter_mut().zip(source).for_each(|(byte, &from)| *byte = from);
    match cx.const_kind(value) {
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {}
        ConstKind::Int(bits) | ConstKind::Float(bits) => fill(bits.to_le_bytes().get(..cx.store_size(ty) as usize)?),
        ConstKind::Bytes(source) if cx.alloc_size(Type::I8) == 1 => fill(source),
        _ => {
            for index in 0..cx.element_count(ty)? {
                let offset = match cx.fields(ty) {
                    Some(_) => cx.field_offset(ty, index as usize),
                    None => index * cx.alloc_size(cx.element_type(ty, index)?),
                };
                lay_out(cx, cx.const_element(value, index)?, bytes.get_mut(offset as usize..)?)?;
            }
        }
    }
    Some(())
}
