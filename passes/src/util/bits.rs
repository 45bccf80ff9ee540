//! Cutting scalars into runs of bits and joining those again, with shifts.

use waveopt_ir::{BinaryOp, Builder, CastOp, Context, Type, Value};

/// The width of an integer or a float that is small enough to shift cheaply.
pub fn plain_bits(cx: &Context, ty: Type) -> Option<u32> {
    cx.int_bits(ty).or_else(|| Some(cx.float_kind(ty)?.bits())).filter(|&bits| bits <= 128)
}

/// A value as another type of the same size. Between a pointer and anything else that goes through an integer.
pub fn reinterpret(b: &mut Builder<'_, '_>, value: Value, to: Type) -> Value {
    let (cx, from) = (b.editor.cx, b.editor.ty(value));
    if from == to {
        return value;
    }
    if cx.is_undefined(value) {
        return cx.const_undef(to).into();
    }
    if cx.is_zero(value) {
        return cx.const_zero(to).into();
    }
    if cx.address_space(from) == cx.address_space(to) {
        return b.cast(CastOp::Bitcast, value, to).into();
    }
    let integer = cx.int_type(cx.size_in_bits(from) as u32);
    if cx.is_pointer(from) {
        let address = b.cast(CastOp::PtrToInt, value, integer);
        reinterpret(b, address.into(), to)
    } else {
        let address = reinterpret(b, value, integer);
        b.cast(CastOp::IntToPtr, address, to).into()
    }
}

/// A scalar as the integer of its width.
pub fn as_integer(b: &mut Builder<'_, '_>, value: Value) -> Value {
    let (cx, ty) = (b.editor.cx, b.editor.ty(value));
    reinterpret(b, value, cx.int_type(plain_bits(cx, ty).unwrap_or_else(|| cx.size_in_bits(ty) as u32)))
}

/// An integer shifted up by `shift` bits, or down if that is negative, and cut or zero-extended to `to`.
pub fn shifted(b: &mut Builder<'_, '_>, integer: Value, shift: i64, to: Type) -> Value {
    let (cx, distance) = (b.editor.cx, shift.unsigned_abs() as u32);
    if let Some(known) = cx.as_uint(integer).filter(|_| distance < 64) {
        let known = i128::from(known);
        return cx.const_int(to, if shift < 0 { known >> distance } else { known << distance }).into();
    }
    if cx.is_undefined(integer) {
        return if b.editor.ty(integer) == to || shift < 0 { cx.const_undef(to) } else { cx.const_zero(to) }.into();
    }
    let by = |b: &mut Builder<'_, '_>, op, value: Value| {
        let distance = cx.const_int(b.editor.ty(value), distance.into());
        Value::from(b.binary(op, value, distance))
    };
    let lowered = if shift < 0 { by(b, BinaryOp::LShr, integer) } else { integer };
    let resized = b.resize(lowered, to, false);
    if shift > 0 { by(b, BinaryOp::Shl, resized) } else { resized }
}

/// The value of type `to` that is made of these integers, each shifted as [`shifted`] does. They must not overlap.
pub fn join(b: &mut Builder<'_, '_>, parts: impl IntoIterator<Item = (Value, i64)>, to: Type) -> Value {
    let cx = b.editor.cx;
    let integer = cx.int_type(plain_bits(cx, to).unwrap_or_else(|| cx.size_in_bits(to) as u32));
    let mut joined = None;
    for (part, shift) in parts.into_iter().filter(|part| !cx.is_undefined(part.0)) {
        let part = shifted(b, part, shift, integer);
        joined = Some(joined.map_or(part, |others: Value| b.binary(BinaryOp::Or, others, part).into()));
    }
    reinterpret(b, joined.unwrap_or_else(|| cx.const_undef(integer).into()), to)
}
