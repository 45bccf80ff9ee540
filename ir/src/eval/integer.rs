//! The integer instructions, written once for 64-bit words and for 128-bit words.
//!
//! The undefined bits of a result cover every bit that some choice of the operands' undefined bits could change.

/// An operation has no result: the program's behaviour is undefined.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Undefined {
    /// The divisor is zero, or could be.
    DivisionByZero,
    /// The least integer is divided by minus one.
    DivisionOverflow,
}

macro_rules! integer_instructions {
    ($module:ident, $word:ty, $signed:ty) => {
        pub(super) mod $module {
            use super::Undefined;
            use crate::eval::Scalar;
            use crate::{BinaryOp, CastOp, Flags, IntPredicate};

            type Value = Scalar<$word>;

            #[inline(always)]
            fn mask(width: u32) -> $word {
                <$word>::MAX >> (<$word>::BITS - width)
            }

            #[inline(always)]
            fn signed(bits: $word, width: u32) -> $signed {
                (bits << (<$word>::BITS - width)) as $signed >> (<$word>::BITS - width)
            }

            #[inline(always)]
            pub fn binary(op: BinaryOp, flags: Flags, width: u32, a: Value, b: Value) -> Result<Value, Undefined> {
                use BinaryOp::*;
                let (x, y, all) = (a.bits, b.bits, mask(width));
                let bits = match op {
                    Add => x.wrapping_add(y),
                    Sub => x.wrapping_sub(y),
                    Mul => x.wrapping_mul(y),
                    And => x & y,
                    Or => x | y,
                    // Hardware masks the amount.
                    Shl => x.wrapping_shl(amount(y, width)),
                    LShr => x.wrapping_shr(amount(y, width)),
                    AShr => signed(x, width).wrapping_shr(amount(y, width)) as $word,
                    UDiv | URem | SDiv | SRem => divide(op, width, x, b)?,
                    _ => x ^ y,
                } & all;
                let shifts_too_far = matches!(op, Shl | LShr | AShr) && y >= width.into();
                let broken = flags.bits() != 0 && breaks_promise(op, flags, width, x, y, bits);
                let undef =
                    if a.undef | b.undef == 0 { 0 } else { spread(op, width, [x, a.undef], [y, b.undef]) & all };
                Ok(Value { bits, undef, object: 0, poison: a.poison | b.poison | shifts_too_far | broken })
            }

            #[inline(always)]
            fn amount(bits: $word, width: u32) -> u32 {
                bits as u32 & (width.next_power_of_two() - 1)
            }

            #[inline(always)]
            fn divide(op: BinaryOp, width: u32, x: $word, divisor: Value) -> Result<$word, Undefined> {
                let y = divisor.bits;
                let (signed_x, signed_y) = (signed(x, width), signed(y, width));
                match op {
                    _ if divisor.poison || y & !divisor.undef == 0 => Err(Undefined::DivisionByZero),
                    BinaryOp::UDiv => Ok(x / y),
                    BinaryOp::URem => Ok(x % y),
                    _ if signed_y == -1 && x == 1 << (width - 1) => Err(Undefined::DivisionOverflow),
                    BinaryOp::SDiv => Ok((signed_x / signed_y) as $word),
                    _ => Ok((signed_x % signed_y) as $word),
                }
            }

            #[inline(always)]
            fn breaks_promise(op: BinaryOp, flags: Flags, width: u32, x: $word, y: $word, result: $word) -> bool {
                use BinaryOp::*;
                let (signed_x, signed_y, signed_result) = (signed(x, width), signed(y, width), signed(result, width));
                let (nuw, nsw) = (flags.bits() & Flags::NUW.bits() != 0, flags.bits() & Flags::NSW.bits() != 0);
                let wraps = |unsigned: Option<$word>, signed: Option<$signed>| {
                    nuw && unsigned != Some(result) || nsw && signed != Some(signed_result)
                };
                let shift = amount(y, width);
                match op {
                    Add => wraps(x.checked_add(y), signed_x.checked_add(signed_y)),
                    Sub => wraps(x.checked_sub(y), signed_x.checked_sub(signed_y)),
                    Mul => wraps(x.checked_mul(y), signed_x.checked_mul(signed_y)),
                    Shl => wraps(
                        (result >> shift == x).then_some(result),
                        (signed_result >> shift == signed_x).then_some(signed_result),
                    ),
                    LShr | AShr => flags.contains(Flags::EXACT) && x.trailing_zeros() < shift,
                    UDiv => flags.contains(Flags::EXACT) && x % y != 0,
                    SDiv => flags.contains(Flags::EXACT) && signed_x % signed_y != 0,
                    Or => flags.contains(Flags::DISJOINT) && x & y != 0,
                    _ => false,
                }
            }

            #[cold]
            fn spread(op: BinaryOp, width: u32, a: [$word; 2], b: [$word; 2]) -> $word {
                use BinaryOp::*;
                let [a, b] = [a, b].map(|[bits, undef]| Value { bits, undef, object: 0, poison: false });
                let either = a.undef | b.undef;
                let from_bit = |bit: u32| <$word>::MAX.unbounded_shl(bit);
                let known_low_zeros = |value: Value| (value.bits | value.undef).trailing_zeros();
                match op {
                    Add | Sub => from_bit(either.trailing_zeros()),
                    Mul => from_bit(either.trailing_zeros().max(known_low_zeros(a) + known_low_zeros(b))),
                    And => either & (a.bits | a.undef) & (b.bits | b.undef),
                    Or => either & (!a.bits | a.undef) & (!b.bits | b.undef),
                    Xor => either,
                    _ if a.bits | a.undef == 0 => 0,
                    _ if b.undef != 0 => <$word>::MAX,
                    Shl => a.undef << amount(b.bits, width),
                    LShr => a.undef >> amount(b.bits, width),
                    AShr => (signed(a.undef, width) >> amount(b.bits, width)) as $word,
                    URem => <$word>::MAX.unbounded_shr((b.bits - 1).leading_zeros()),
                    _ => <$word>::MAX,
                }
            }

            #[inline(always)]
            pub fn compare(predicate: IntPredicate, flags: Flags, width: u32, a: Value, b: Value) -> Scalar {
                // With the sign bits flipped, a signed comparison is an unsigned one.
                use IntPredicate::*;
                let flip = if matches!(predicate, Sgt | Sge | Slt | Sle) { 1 << (width - 1) } else { 0 };
                let (x, y) = (a.bits ^ flip, b.bits ^ flip);
                let holds = |x: $word, y: $word| match predicate {
                    Eq => x == y,
                    Ne => x != y,
                    Ugt | Sgt => x > y,
                    Uge | Sge => x >= y,
                    Ult | Slt => x < y,
                    Ule | Sle => x <= y,
                };
                let could_differ = match predicate {
                    _ if a.undef | b.undef == 0 => false,
                    Eq | Ne => (x ^ y) & !(a.undef | b.undef) == 0,
                    _ => holds(x & !a.undef, y | b.undef) != holds(x | a.undef, y & !b.undef),
                };
                let poison = a.poison | b.poison | (flags.contains(Flags::SAMESIGN) && (x ^ y) >> (width - 1) != 0);
                Scalar { bits: holds(x, y).into(), undef: could_differ.into(), object: 0, poison }
            }

            /// `trunc`, `zext`, `sext`, and the casts that extend or cut a pointer.
            #[inline(always)]
            pub fn resize(op: CastOp, flags: Flags, from: u32, to: u32, a: Value) -> Value {
                let extend = |bits| if op == CastOp::SExt { signed(bits, from) as $word } else { bits } & mask(to);
                let bits = extend(a.bits);
                let broken = flags.bits() != 0
                    && (flags.contains(Flags::NNEG) && signed(a.bits, from) < 0
                        || flags.contains(Flags::NUW) && bits != a.bits
                        || flags.contains(Flags::NSW) && signed(bits, to) != signed(a.bits, from));
                let object = if op == CastOp::AddrSpaceCast { a.object } else { 0 };
                Value { bits, undef: extend(a.undef), object, poison: a.poison | broken }
            }
        }
    };
}

integer_instructions!(narrow, u64, i64);
integer_instructions!(wide, u128, i128);
