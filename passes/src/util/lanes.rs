//! Reading and writing the lanes of a vector with scalar code.

use waveopt_ir::{Builder, Context, IntPredicate, Op, Type, Value};

/// No pass takes apart a vector wider than the readers accept, which only a library's caller can make.
pub const MAX_LANES: u32 = waveopt_ir::text::MAX_LANES as u32;

/// The `i64` lane number that DXC's passes, but for the scalarizer, write.
pub fn lane_index(cx: &Context, lane: usize) -> Value {
    cx.const_int(Type::I64, lane as i128).into()
}

/// Whether each lane of a stored vector has an address, a whole element further on than the last.
pub fn lanes_are_addressable(cx: &Context, element: Type) -> bool {
    cx.lane_stride_bits(element) == cx.alloc_size(element) * 8
}

/// Lane `lane` of a vector: folded if the vector is a constant, or else extracted.
pub fn extract(b: &mut Builder<'_, '_>, vector: Value, lane: usize) -> Value {
    let cx = b.editor.cx;
    match vector.as_const().and_then(|constant| cx.const_element(constant, lane as u64)) {
        Some(element) => element.into(),
        None => b.extract_element(vector, lane_index(cx, lane)).into(),
    }
}

/// A vector of type `ty` with these lanes.
pub fn assemble(b: &mut Builder<'_, '_>, ty: Type, lanes: &[Value]) -> Value {
    let cx = b.editor.cx;
    lanes.iter().enumerate().fold(cx.const_poison(ty).into(), |vector, (index, &lane)| {
        b.typed(Op::InsertElement, ty, &[vector, lane, lane_index(cx, index)]).into()
    })
}

/// How many of `lanes` lanes an index of this type can name.
fn reachable(cx: &Context, index_type: Type, lanes: usize) -> usize {
    cx.int_bits(index_type).and_then(|bits| 1usize.checked_shl(bits)).map_or(lanes, |most| most.min(lanes))
}

fn is_lane(b: &mut Builder<'_, '_>, index: Value, lane: usize) -> Value {
    let number = b.editor.cx.const_int(b.editor.ty(index), lane as i128);
    b.typed(Op::ICmp(IntPredicate::Eq), Type::I1, &[index, number.into()]).into()
}

/// Whether any value may stand for this one, which spares a select that DXIL would not allow. In current LLVM that
/// value could be poison, which `undef` does not admit.
fn admits_any_value(cx: &Context, value: Value) -> bool {
    cx.is_undefined(value) && value.as_const().is_some_and(|it| it == cx.const_poison(cx.const_type(it)))
}

/// The lane at a run-time index, by a chain of selects. An index past the end gives some lane.
pub fn select_lane(b: &mut Builder<'_, '_>, lanes: &[Value], index: Value) -> Value {
    let cx = b.editor.cx;
    let lanes = &lanes[..reachable(cx, b.editor.ty(index), lanes.len())];
    let mut defined = lanes.iter().copied().enumerate().filter(|&(_, lane)| !admits_any_value(cx, lane));
    let Some((_, seed)) = defined.next() else { return cx.const_undef(b.editor.ty(lanes[0])).into() };
    defined.filter(|&(_, lane)| lane != seed).fold(seed, |chosen, (number, lane)| {
        let is_this = is_lane(b, index, number);
        b.select(is_this, lane, chosen).into()
    })
}

/// Replaces the lane at a run-time index, by a select for each lane. An index past the end changes nothing.
pub fn replace_lane(b: &mut Builder<'_, '_>, lanes: &mut [Value], new: Value, index: Value) {
    let cx = b.editor.cx;
    let count = reachable(cx, b.editor.ty(index), lanes.len());
    if admits_any_value(cx, new) {
        return;
    }
    for (number, lane) in lanes[..count].iter_mut().enumerate() {
        if admits_any_value(cx, *lane) {
            *lane = new;
        } else if *lane != new {
            let is_this = is_lane(b, index, number);
            *lane = b.select(is_this, new, *lane).into();
        }
    }
}
