//! Reading an initializer as another type with the same bytes.

use waveopt_ir::{Const, ConstKind, Context, Type};

use super::{child_at, child_offset};

/// A written-out initializer is given no array longer than this.
pub const MAX_ELEMENTS: u64 = 1 << 24;

/// The `ty` that lies `offset` bytes into a constant. Padding reads as zero.
///
/// Each scalar of `ty` must meet one of its own type, or an `i1` that it widens or that is one of its bits.
pub fn read_constant(cx: &Context, mut from: Const, mut offset: u64, ty: Type) -> Option<Const> {
    let size = cx.store_size(ty);
    loop {
        match cx.const_kind(from) {
            _ if offset == 0 && cx.const_type(from) == ty => return Some(from),
            ConstKind::Zero => return Some(cx.const_zero(ty)),
            kind @ (ConstKind::Undef | ConstKind::Poison) => return Some(cx.intern_const(ty, kind.clone())),
            _ => {}
        }
        let child = child_at(cx, cx.const_type(from), offset);
        let Some((index, _, start)) = child.filter(|&(_, child, start)| offset - start + size <= cx.alloc_size(child))
        else {
            break;
        };
        (from, offset) = (cx.const_element(from, index)?, offset - start);
    }
    if let Some(count) = cx.element_count(ty).filter(|_| cx.is_aggregate(ty)) {
        let element =
            |index| read_constant(cx, from, offset + child_offset(cx, ty, index), cx.element_type(ty, index)?);
        let elements = (0..(count <= MAX_ELEMENTS).then_some(count)?).map(element).collect::<Option<Vec<_>>>()?;
        return Some(cx.const_aggregate(ty, &elements));
    }
    let source = cx.const_type(from);
    if cx.as_vector(source).is_some_and(|(element, _)| cx.lane_stride_bits(element) == 1) && ty == Type::I8 {
        let bit =
            |bit: u64| cx.const_element(from, offset * 8 + bit).and_then(|lane| cx.as_uint(lane)).unwrap_or(0) << bit;
        return Some(cx.const_int(ty, (0..8).map(bit).sum::<u64>().into()));
    }
    if source == Type::I1 && offset == 0 && cx.int_bits(ty).is_some() {
        return Some(cx.const_int(ty, cx.as_uint(from)?.into()));
    }
    (cx.element_count(source).is_some() && child_at(cx, source, offset).is_none()).then(|| cx.const_zero(ty))
}
