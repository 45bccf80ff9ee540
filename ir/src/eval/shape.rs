//! The scalars that make up a value of each type, and where each lies in memory.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Kind, Unsupported};
use crate::{Context, FloatKind, Type, TypeKind};

/// The most scalars in one value.
const MOST_LEAVES: u64 = 1 << 20;
/// How deeply types and constants may nest.
pub(crate) const DEEPEST: u32 = 128;

/// One scalar of a value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub kind: Kind,
    /// Its distance from the start of the stored value.
    pub bit_offset: u64,
    /// Whether it is a lane that may share a byte with its neighbours.
    pub is_packed: bool,
}

/// The kind of a type that is a single scalar.
pub(crate) fn scalar_kind(cx: &Context, ty: Type) -> Option<Kind> {
    Some(match *cx.kind(ty) {
        TypeKind::Int(width @ 1..=64) => Kind::Int(width as u8),
        TypeKind::Float(FloatKind::Half) => Kind::Half,
        TypeKind::Float(FloatKind::BFloat) => Kind::BFloat,
        TypeKind::Float(FloatKind::Float) => Kind::Float,
        TypeKind::Float(FloatKind::Double) => Kind::Double,
        TypeKind::Pointer { address_space, .. } => {
            Kind::Pointer(cx.layout().pointer_bits(address_space).clamp(32, 64) as u8)
        }
        TypeKind::Target(_) => Kind::Pointer(64),
        TypeKind::X86Mmx => Kind::Int(64),
        _ => return None,
    })
}

/// Remembers the leaves of each type.
#[derive(Default)]
pub(crate) struct Shapes(FxHashMap<Type, Rc<[Leaf]>>);

impl Shapes {
    pub(crate) fn leaves(&mut self, cx: &Context, ty: Type) -> Result<Rc<[Leaf]>, Unsupported> {
        self.at_depth(cx, ty, 0)
    }

    fn at_depth(&mut self, cx: &Context, ty: Type, depth: u32) -> Result<Rc<[Leaf]>, Unsupported> {
        if let Some(known) = self.0.get(&ty) {
            return Ok(known.clone());
        } else if depth > DEEPEST {
            return Err(Unsupported("a type nested more than 128 deep"));
        }
        let mut leaves = Vec::new();
        let mut repeat = |part: &[Leaf], start: u64, count: u64, stride: u64| {
            if (part.len() as u64).saturating_mul(count) > MOST_LEAVES - leaves.len() as u64 {
                return Err(Unsupported("a value of more than 1048576 scalars"));
            }
            for index in 0..if part.is_empty() { 0 } else { count } {
                leaves.extend(part.iter().map(|leaf| Leaf {
                    kind: leaf.kind,
                    bit_offset: start.wrapping_add(index.wrapping_mul(stride)).wrapping_add(leaf.bit_offset),
                    is_packed: leaf.is_packed || !stride.is_multiple_of(8),
                }));
            }
            Ok(())
        };
        let single = |kind| [Leaf { kind, bit_offset: 0, is_packed: false }];
        match *cx.kind(ty) {
            _ if let Some(kind) = scalar_kind(cx, ty) => repeat(&single(kind), 0, 1, 0)?,
            TypeKind::Int(_) | TypeKind::Float(_) => {
                let width = cx.primitive_bits(ty).unwrap_or(0);
                repeat(&single(Kind::Int(64)), 0, width / 64, 64)?;
                repeat(&single(Kind::Int((width % 64) as u8)), width / 64 * 64, (width % 64).min(1), 0)?;
            }
            TypeKind::Vector { element, lanes } => {
                repeat(&self.at_depth(cx, element, depth + 1)?, 0, lanes.into(), cx.lane_stride_bits(element))?;
            }
            TypeKind::Array { element, len } => {
                repeat(&self.at_depth(cx, element, depth + 1)?, 0, len, cx.alloc_size(element).wrapping_mul(8))?;
            }
            TypeKind::ScalableVector { .. } | TypeKind::X86Amx => return Err(Unsupported("a type of no fixed size")),
            _ => {
                for (index, &field) in cx.fields(ty).unwrap_or_default().iter().enumerate() {
                    repeat(&self.at_depth(cx, field, depth + 1)?, cx.field_offset(ty, index).wrapping_mul(8), 1, 0)?;
                }
            }
        }
        Ok(self.0.entry(ty).or_insert(leaves.into()).clone())
    }
}
