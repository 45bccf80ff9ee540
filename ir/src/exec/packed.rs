//! Vector lanes that share bytes, such as those of `<8 x i1>` in LLVM's layout.

use super::fault::Trap;
use crate::eval::{Kind, Leaf, Scalar};

/// The offset and the kind of the whole bytes that hold a leaf.
pub(super) fn window(leaf: &Leaf) -> Result<(u64, Kind), Trap> {
    match leaf.bit_offset as u32 % 8 + leaf.kind.width() {
        _ if !leaf.is_packed => Ok((leaf.bit_offset / 8, leaf.kind)),
        bits @ ..=64 => Ok((leaf.bit_offset / 8, Kind::Int(bits.next_multiple_of(8) as u8))),
        _ => Err(Trap::unsupported("a stored vector with lanes of this width")),
    }
}

pub(super) fn extract(leaf: &Leaf, window: Scalar) -> Scalar {
    let part = |bits: u64| bits >> (leaf.bit_offset % 8) & leaf.kind.mask();
    Scalar { bits: part(window.bits), undef: part(window.undef), ..window }
}

/// Poison is kept for whole bytes, so a poison lane is stored as an undefined one and spares its neighbours.
pub(super) fn insert(leaf: &Leaf, window: Scalar, lane: Scalar) -> Scalar {
    if !leaf.is_packed {
        return lane;
    }
    let (shift, mask) = (leaf.bit_offset % 8, leaf.kind.mask());
    let undef = |value: Scalar| if value.poison { u64::MAX } else { value.undef };
    let merged = |old: u64, new: u64| old & !(mask << shift) | (new & mask) << shift;
    Scalar { undef: merged(undef(window), undef(lane)), ..Scalar::new(merged(window.bits, lane.bits)) }
}
