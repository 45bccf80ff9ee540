//! The floating-point instructions.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::BFloat;

use super::math::saturate;
use super::scalar::{Kind, Scalar};
use crate::{BinaryOp, Flags, FloatPredicate};

/// Whether `value` is something that `nnan` or `ninf` rules out.
#[inline(always)]
pub(super) fn is_ruled_out(flags: Flags, value: f64) -> bool {
    !value.is_finite() && flags.contains(if value.is_nan() { Flags::NNAN } else { Flags::NINF })
}

/// `value`, made poison if the flags rule it out.
#[inline(always)]
pub(super) fn checked(flags: Flags, kind: Kind, mut value: Scalar) -> Scalar {
    value.poison |= flags.bits() != 0 && kind.is_float() && is_ruled_out(flags, kind.to_f64(value.bits));
    value
}

#[inline(always)]
pub(super) fn binary(op: BinaryOp, flags: Flags, kind: Kind, a: Scalar, b: Scalar) -> Scalar {
    let (x, y) = (kind.to_f64(a.bits), kind.to_f64(b.bits));
    let bits = kind.round(match op {
        BinaryOp::FAdd => x + y,
        BinaryOp::FSub => x - y,
        BinaryOp::FMul => x * y,
        BinaryOp::FDiv => x / y,
        _ => x % y,
    });
    let poison = a.poison | b.poison | is_ruled_out(flags, x) | is_ruled_out(flags, y);
    checked(
        flags,
        kind,
        Scalar { bits, undef: if a.undef | b.undef == 0 { 0 } else { kind.mask() }, object: 0, poison },
    )
}

#[inline(always)]
pub(super) fn compare(predicate: FloatPredicate, flags: Flags, kind: Kind, a: Scalar, b: Scalar) -> Scalar {
    let (x, y) = (kind.to_f64(a.bits), kind.to_f64(b.bits));
    let relation = u8::from(x > y) + 2 * u8::from(x < y) + 3 * u8::from(x.is_nan() | y.is_nan());
    let is_fixed = matches!(predicate, FloatPredicate::True | FloatPredicate::False);
    Scalar {
        bits: predicate as u64 >> relation & 1,
        undef: (a.undef | b.undef != 0 && !is_fixed).into(),
        object: 0,
        poison: a.poison | b.poison | is_ruled_out(flags, x) | is_ruled_out(flags, y),
    }
}

/// `fptosi` and `fptoui`, to at most 128 bits. Out of range the result is poison, with the bits that a GPU gives.
pub(super) fn to_integer(is_signed: bool, from: Kind, width: u32, a: Scalar) -> Scalar<u128> {
    let value = from.to_f64(a.bits).trunc();
    let limit = f64::from_bits(u64::from(1023 + width - u32::from(is_signed)) << 52);
    let fits = value < limit && value >= if is_signed { -limit } else { 0.0 };
    let undef = if a.undef == 0 { 0 } else { u128::MAX >> (128 - width) };
    Scalar { bits: saturate(value, width, is_signed), undef, object: 0, poison: a.poison || !fits }
}

/// `sitofp` and `uitofp`, from at most 128 bits.
pub(super) fn from_integer(is_signed: bool, flags: Flags, width: u32, to: Kind, a: Scalar<u128>) -> Scalar {
    let top_bit = a.bits >> (width - 1) != 0;
    let is_negative = is_signed && top_bit;
    let magnitude = if is_negative { crate::sign_extend(a.bits, width).unsigned_abs() } else { a.bits };
    // Going through a double would round twice.
    let bits = match (to, u64::try_from(magnitude)) {
        (Kind::Float, Ok(small)) => (small as f32).to_bits().into(),
        (Kind::Float, _) => (magnitude as f32).to_bits().into(),
        (Kind::BFloat, _) => BFloat::from_u128(magnitude).value.to_bits() as u64,
        (_, Ok(small)) => to.round(small as f64),
        _ => to.round(magnitude as f64),
    };
    Scalar {
        bits: if is_negative { bits | to.sign_bit() } else { bits },
        undef: if a.undef == 0 { 0 } else { to.mask() },
        object: 0,
        poison: a.poison || flags.contains(Flags::NNEG) && top_bit,
    }
}
