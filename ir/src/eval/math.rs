//! The arithmetic of LLVM's intrinsics and DXIL's operations, one scalar result at a time.

use rustc_apfloat::ieee::{BFloat, Half};
use rustc_apfloat::{Float, Round};

use super::scalar::{Kind, Scalar};

/// A function from scalars to one scalar. Those marked "all" combine any number of operands from left to right.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Math {
    /// A function of floating-point numbers with a result of the same kind.
    Real(Real),
    /// A function of integers.
    Integer(Integer),
    /// The first operand's bits.
    Identity,
    /// The upper half of the operand's bits.
    HighHalf,
    /// The second operand's bits above the first's 32.
    JoinHalves,
    /// Clears the sign, whatever the other bits are.
    ClearSign,
    /// The first operand with the sign of the second.
    CopySign,
    /// Whether the operand is in one of these classes, numbered as for `llvm.is.fpclass`.
    InClass(u16),
    /// The same, with the classes in the second operand.
    InGivenClass,
    /// Rounds toward zero to an integer, clamping to its range; NaN gives zero.
    SaturateToInt {
        /// Whether the result is signed.
        signed: bool,
    },
    /// Rounds to the result's floating-point kind.
    Convert,
    /// A float as the bits of a half, rounded toward zero as Direct3D does.
    PackHalf,
    /// The low 16 bits as a half.
    UnpackHalf,
    /// A float, plus the dot product of two pairs of halves.
    Dot2AddHalf,
}

/// A function of floating-point numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "most have C's names")]
#[rustfmt::skip]
pub enum Real {
    Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh,
    Exp, Exp2, Exp10, Log, Log2, Log10, Pow, Powi, Ldexp, Sqrt, Rsqrt,
    Floor, Ceil, Trunc, Round, RoundEven, Fraction, Saturate, Remainder,
    /// All; a NaN loses to a number.
    MinNum,
    /// All; a NaN loses to a number.
    MaxNum,
    /// All; a NaN wins.
    Minimum,
    /// All; a NaN wins.
    Maximum,
    /// All.
    Sum,
    /// All.
    Product,
    /// `a * b + c`, rounded once.
    Fma,
    /// `a * b + c`, which may be rounded once or twice. Here it is twice.
    MulAdd,
    /// The first half of the operands times the second half.
    Dot,
}

/// A function of integers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "most have LLVM's or DXIL's names")]
#[rustfmt::skip]
pub enum Integer {
    // All.
    Sum, Product, And, Or, Xor, SMin, SMax, UMin, UMax,
    Difference, Abs, SCmp, UCmp, MulAdd,
    SAddSat, UAddSat, SSubSat, USubSat, SShlSat, UShlSat,
    SAddOverflows, UAddOverflows, SSubOverflows, USubOverflows, SMulOverflows, UMulOverflows,
    SMulHigh, UMulHigh,
    /// All ones when the divisor is zero.
    Quotient,
    /// All ones when the divisor is zero.
    Remainder,
    CountOnes, LeadingZeros, TrailingZeros, ReverseBits, ReverseBytes, FunnelLeft, FunnelRight,
    FirstBitLow, FirstBitHigh, FirstBitSignedHigh, Msad, Ibfe, Ubfe, Bfi, Dot4AddI8, Dot4AddU8, Pack4x8,
    /// This byte of the second operand, extended as the first says.
    Unpack4x8(u8),
}

impl Math {
    /// Which operand's kind tells the overloads apart.
    pub fn overloaded_operand(self) -> usize {
        usize::from(self == Math::Integer(Integer::Pack4x8))
    }

    /// Applies the function; `from` is the kind of the overloaded operand. Missing operands count as zero.
    pub fn apply(self, from: Kind, to: Kind, operands: &[Scalar]) -> Scalar {
        let bits = |i: usize| operands.get(i).map_or(0, |operand| operand.bits);
        let result = match self {
            Math::Identity => {
                let value = operands.first().copied().unwrap_or_default();
                return Scalar { bits: value.bits & to.mask(), undef: value.undef & to.mask(), ..value };
            }
            Math::Real(function) => function.apply(from, operands),
            Math::Integer(function) => {
                let mut result = Scalar::derived(function.apply(from, operands), to, operands);
                result.poison |= function.is_poison(from, bits(0), bits(1));
                return result;
            }
            Math::HighHalf => bits(0) >> (from.width() / 2),
            Math::JoinHalves => bits(0) | bits(1) << 32,
            Math::ClearSign => bits(0) & !from.sign_bit(),
            Math::CopySign => bits(0) & !from.sign_bit() | bits(1) & from.sign_bit(),
            Math::InClass(classes) => (class(from, bits(0)) & u64::from(classes) != 0).into(),
            Math::InGivenClass => (class(from, bits(0)) & bits(1) != 0).into(),
            Math::SaturateToInt { signed } => saturate(from.to_f64(bits(0)), to.width(), signed) as u64,
            Math::Convert => to.round(from.to_f64(bits(0))),
            Math::PackHalf => {
                use rustc_apfloat::FloatConvert;
                let wide = rustc_apfloat::ieee::Double::from_bits(from.to_f64(bits(0)).to_bits().into());
                let half: Half = wide.convert_r(Round::TowardZero, &mut false).value;
                half.to_bits() as u64
            }
            Math::UnpackHalf => to.round(Kind::Half.to_f64(bits(0) & 0xffff)),
            Math::Dot2AddHalf => {
                let half = |i| Kind::Half.to_f64(bits(i) & 0xffff);
                to.round(from.to_f64(bits(0)) + to.to_f64(to.round(half(1) * half(3) + half(2) * half(4))))
            }
        };
        Scalar::derived(result, to, operands)
    }

    /// Whether implementations may differ in the last digits of the result.
    pub fn is_approximate(self) -> bool {
        use Real::*;
        match self {
            Math::Real(function) => matches!(
                function,
                Sin | Cos
                    | Tan
                    | Asin
                    | Acos
                    | Atan
                    | Atan2
                    | Sinh
                    | Cosh
                    | Tanh
                    | Exp
                    | Exp2
                    | Exp10
                    | Log
                    | Log2
                    | Log10
                    | Pow
                    | Powi
                    | Rsqrt
                    | MulAdd
                    | Dot
            ),
            other => other == Math::Dot2AddHalf,
        }
    }
}

/// `value` rounded toward zero and clamped to the range of an integer of up to 128 bits.
pub(super) fn saturate(value: f64, width: u32, signed: bool) -> u128 {
    let mask = u128::MAX >> (128 - width);
    if signed {
        let largest = (mask >> 1) as i128;
        (value as i128).clamp(!largest, largest) as u128 & mask
    } else {
        (value as u128).min(mask)
    }
}

/// The one bit of `llvm.is.fpclass`'s mask that a number has.
fn class(kind: Kind, bits: u64) -> u64 {
    let value = kind.to_f64(bits);
    if value.is_nan() {
        return 1 << (bits >> (kind.fraction_bits() - 1) & 1);
    }
    let from_zero = match value {
        0.0 => 0,
        _ if kind.is_subnormal(bits) => 1,
        _ if value.is_finite() => 2,
        _ => 3,
    };
    1 << if value.is_sign_negative() { 5 - from_zero } else { 6 + from_zero }
}

impl Real {
    fn apply(self, kind: Kind, operands: &[Scalar]) -> u64 {
        let bits = |i: usize| operands.get(i).map_or(0, |operand| operand.bits);
        let at = |i: usize| kind.to_f64(bits(i) & kind.mask());
        let rounded = |value: f64| kind.to_f64(kind.round(value));
        let all = |combine: &dyn Fn(f64, f64) -> f64| (0..operands.len()).map(at).reduce(combine).unwrap_or(0.0);
        // Orders the zeros, which `f64::min` leaves to the host.
        let least = |a: f64, b: f64| if a.total_cmp(&b).is_le() { a } else { b };
        let greatest = |a: f64, b: f64| if a.total_cmp(&b).is_ge() { a } else { b };
        let x = at(0);
        kind.round(match self {
            Real::Sin => x.sin(),
            Real::Cos => x.cos(),
            Real::Tan => x.tan(),
            Real::Asin => x.asin(),
            Real::Acos => x.acos(),
            Real::Atan => x.atan(),
            Real::Atan2 => x.atan2(at(1)),
            Real::Sinh => x.sinh(),
            Real::Cosh => x.cosh(),
            Real::Tanh => x.tanh(),
            Real::Exp => x.exp(),
            Real::Exp2 => x.exp2(),
            Real::Exp10 => 10f64.powf(x),
            Real::Log => x.ln(),
            Real::Log2 => x.log2(),
            Real::Log10 => x.log10(),
            Real::Pow => x.powf(at(1)),
            Real::Powi => x.powf((bits(1) as i32).into()),
            Real::Ldexp => {
                let wide = rustc_apfloat::ieee::Double::from_bits(x.to_bits().into());
                f64::from_bits(wide.scalbn((bits(1) as i32).clamp(-4096, 4096)).to_bits() as u64)
            }
            Real::Sqrt => x.sqrt(),
            Real::Rsqrt => 1.0 / x.sqrt(),
            Real::Floor => x.floor(),
            Real::Ceil => x.ceil(),
            Real::Trunc => x.trunc(),
            Real::Round => x.round(),
            Real::RoundEven => x.round_ties_even(),
            // Rounding must not carry the fraction of a tiny negative number up to one.
            Real::Fraction if rounded(x - x.floor()) == 1.0 => return kind.round(1.0) - 1,
            Real::Fraction => x - x.floor(),
            Real::Saturate if x > 0.0 => x.min(1.0),
            Real::Saturate => 0.0,
            Real::Remainder => x % at(1),
            Real::MinNum => all(&|a, b| if a.is_nan() || b.is_nan() { a.min(b) } else { least(a, b) }),
            Real::MaxNum => all(&|a, b| if a.is_nan() || b.is_nan() { a.max(b) } else { greatest(a, b) }),
            Real::Minimum => all(&|a, b| if a.is_nan() || b.is_nan() { a + b } else { least(a, b) }),
            Real::Maximum => all(&|a, b| if a.is_nan() || b.is_nan() { a + b } else { greatest(a, b) }),
            Real::Sum => all(&|a, b| rounded(a + b)),
            Real::Product => all(&|a, b| rounded(a * b)),
            Real::Fma => match kind {
                Kind::Half => return fused::<Half>(bits(0), bits(1), bits(2)),
                Kind::BFloat => return fused::<BFloat>(bits(0), bits(1), bits(2)),
                Kind::Float => (x as f32).mul_add(at(1) as f32, at(2) as f32).into(),
                _ => x.mul_add(at(1), at(2)),
            },
            Real::MulAdd => rounded(x * at(1)) + at(2),
            Real::Dot => {
                let half = operands.len() / 2;
                (0..half).map(|i| rounded(at(i) * at(half + i))).reduce(|a, b| rounded(a + b)).unwrap_or(0.0)
            }
        })
    }
}

fn fused<F: Float>(a: u64, b: u64, c: u64) -> u64 {
    let [a, b, c] = [a, b, c].map(|bits| F::from_bits(bits.into()));
    a.mul_add(b, c).value.to_bits() as u64
}

impl Integer {
    fn is_poison(self, kind: Kind, a: u64, b: u64) -> bool {
        match self {
            Integer::Abs => b != 0 && a == kind.sign_bit(),
            Integer::LeadingZeros | Integer::TrailingZeros => b != 0 && a == 0,
            Integer::SShlSat | Integer::UShlSat => b >= kind.width().into(),
            _ => false,
        }
    }

    fn apply(self, kind: Kind, operands: &[Scalar]) -> u64 {
        let at = |i: usize| operands.get(i).map_or(0, |operand| operand.bits);
        let all = || operands.iter().map(|operand| operand.bits);
        let (a, b, c, width) = (at(0), at(1), at(2), kind.width());
        let (signed_a, signed_b) = (i128::from(kind.signed(a)), i128::from(kind.signed(b)));
        let (wide_a, wide_b) = (u128::from(a), u128::from(b));
        let largest = i128::from(kind.mask() >> 1);
        let clamp_signed = |value: i128| value.clamp(!largest, largest) as u64;
        let clamp_unsigned = |value: u128| value.min(kind.mask().into()) as u64;
        let overflows_signed = |value: i128| u64::from(!(!largest..=largest).contains(&value));
        let leading = |value: u64| u64::from((value.leading_zeros() + width).saturating_sub(64));
        let first_from_top = |value: u64| if value == 0 { u64::MAX } else { leading(value) };
        let byte = |value: u64, i: u8| (value >> (8 * i)) as u8;
        let shift = |amount: u64| (amount % u64::from(width)) as u32;
        match self {
            Integer::Sum => all().fold(0, u64::wrapping_add),
            Integer::Product => all().fold(1, u64::wrapping_mul),
            Integer::And => all().fold(u64::MAX, |a, b| a & b),
            Integer::Or => all().fold(0, |a, b| a | b),
            Integer::Xor => all().fold(0, |a, b| a ^ b),
            Integer::SMin => all().min_by_key(|&bits| kind.signed(bits)).unwrap_or(0),
            Integer::SMax => all().max_by_key(|&bits| kind.signed(bits)).unwrap_or(0),
            Integer::UMin => all().min().unwrap_or(0),
            Integer::UMax => all().max().unwrap_or(0),
            Integer::Difference => a.wrapping_sub(b),
            Integer::Abs => signed_a.unsigned_abs() as u64,
            Integer::SCmp => signed_a.cmp(&signed_b) as i64 as u64,
            Integer::UCmp => a.cmp(&b) as i64 as u64,
            Integer::MulAdd => a.wrapping_mul(b).wrapping_add(c),
            Integer::SAddSat => clamp_signed(signed_a + signed_b),
            Integer::UAddSat => clamp_unsigned(wide_a + wide_b),
            Integer::SSubSat => clamp_signed(signed_a - signed_b),
            Integer::USubSat => a.saturating_sub(b),
            Integer::SShlSat => clamp_signed(signed_a << shift(b)),
            Integer::UShlSat => clamp_unsigned(wide_a << shift(b)),
            Integer::SAddOverflows => overflows_signed(signed_a + signed_b),
            Integer::UAddOverflows => ((wide_a + wide_b) >> width != 0).into(),
            Integer::SSubOverflows => overflows_signed(signed_a - signed_b),
            Integer::USubOverflows => (a < b).into(),
            Integer::SMulOverflows => overflows_signed(signed_a * signed_b),
            Integer::UMulOverflows => ((wide_a * wide_b) >> width != 0).into(),
            Integer::SMulHigh => ((signed_a * signed_b) >> width) as u64,
            Integer::UMulHigh => ((wide_a * wide_b) >> width) as u64,
            Integer::Quotient => a.checked_div(b).unwrap_or(u64::MAX),
            Integer::Remainder => a.checked_rem(b).unwrap_or(u64::MAX),
            Integer::CountOnes => a.count_ones().into(),
            Integer::LeadingZeros => leading(a),
            Integer::TrailingZeros => a.trailing_zeros().min(width).into(),
            Integer::ReverseBits => a.reverse_bits() >> (64 - width),
            Integer::ReverseBytes => a.swap_bytes() >> (64 - width),
            Integer::FunnelLeft => ((wide_a << width | wide_b) << shift(c) >> width) as u64,
            Integer::FunnelRight => ((wide_a << width | wide_b) >> shift(c)) as u64,
            Integer::FirstBitLow if a == 0 => u64::MAX,
            Integer::FirstBitLow => a.trailing_zeros().into(),
            Integer::FirstBitSignedHigh if signed_a < 0 => first_from_top(!a & kind.mask()),
            Integer::FirstBitHigh | Integer::FirstBitSignedHigh => first_from_top(a),
            Integer::Msad => {
                let counted = (0..4).filter(|&i| byte(a, i) != 0);
                clamp_unsigned(counted.fold(c.into(), |sum, i| sum + u128::from(byte(a, i).abs_diff(byte(b, i)))))
            }
            Integer::Ibfe | Integer::Ubfe => match shift(a).min(width - shift(b)) {
                0 => 0,
                bits if self == Integer::Ibfe => Kind::Int(bits as u8).signed(c >> shift(b)) as u64,
                bits => c >> shift(b) & Kind::Int(bits as u8).mask(),
            },
            Integer::Bfi => {
                let field = ((1 << shift(a)) - 1) << shift(b);
                c << shift(b) & field | at(3) & !field
            }
            Integer::Dot4AddI8 => a.wrapping_add(
                (0..4).map(|i| i64::from(byte(b, i) as i8) * i64::from(byte(c, i) as i8)).sum::<i64>() as u64,
            ),
            Integer::Dot4AddU8 => a.wrapping_add((0..4).map(|i| u64::from(byte(b, i)) * u64::from(byte(c, i))).sum()),
            Integer::Pack4x8 => (0..4).fold(0, |packed, i| {
                let value = kind.signed(at(i + 1));
                let clamped = match a {
                    1 => value.clamp(0, 255),
                    2 => value.clamp(-128, 127),
                    _ => value,
                };
                packed | u64::from(clamped as u8) << (8 * i)
            }),
            Integer::Unpack4x8(i) if a == 1 => byte(b, i) as i8 as u64,
            Integer::Unpack4x8(i) => byte(b, i).into(),
        }
    }
}
