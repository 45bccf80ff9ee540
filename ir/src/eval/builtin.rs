//! Which arithmetic each pure intrinsic, C function and DXIL operation stands for.

use super::math::{Integer, Math, Real};
use crate::dxil::{DxOp, op_args, op_of};
use crate::{Body, Context, Inst, Value};

/// A function without effects whose meaning is known.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Builtin {
    /// Applies to each lane in turn; a scalar operand serves every lane.
    Each(Math),
    /// Gives a struct: each field is one of these, applied to each lane in turn.
    Fields(&'static [Math]),
    /// Applies once, to all the lanes of all the operands.
    Across(Math),
}

const fn real(function: Real) -> Builtin {
    Builtin::Each(Math::Real(function))
}

const fn integer(function: Integer) -> Builtin {
    Builtin::Each(Math::Integer(function))
}

macro_rules! fields {
    ($($function:expr),*) => {{
        use Integer::*;
        Builtin::Fields(&[$(Math::Integer($function)),*])
    }};
}

/// The part of an intrinsic's name between `llvm.` and the overloaded types: `sadd.sat` for `llvm.sadd.sat.v4i32`.
pub fn intrinsic_stem(name: &str) -> Option<&str> {
    let mut stem = name.strip_prefix("llvm.")?;
    while let Some((rest, last)) = stem.rsplit_once('.')
        && last.contains(|c: char| c.is_ascii_digit())
        && last.starts_with(['i', 'f', 'v', 'p', 'b'])
    {
        stem = rest;
    }
    Some(stem)
}

impl Builtin {
    /// The meaning of a call to an intrinsic or a DXIL operation that has no body, with its arguments.
    pub fn of_call<'a>(cx: &Context, body: &'a Body, call: Inst) -> Option<(Builtin, &'a [Value])> {
        let callee = body.callee(cx, call).filter(|&callee| cx.is_declaration(callee))?;
        match op_of(cx, body, call) {
            Some(op) => Some((Builtin::of_dx_op(op)?, op_args(body, call))),
            None => Some((Builtin::of_intrinsic(cx.global_name(callee))?, body.call_args(cx, call))),
        }
    }

    /// The meaning of an LLVM intrinsic, from its full name.
    pub fn of_intrinsic(name: &str) -> Option<Builtin> {
        let stem = intrinsic_stem(name)?;
        if let Some(reduction) = stem.strip_prefix("vector.reduce.") {
            return Some(Builtin::Across(match reduction {
                "add" => Math::Integer(Integer::Sum),
                "mul" => Math::Integer(Integer::Product),
                "and" => Math::Integer(Integer::And),
                "or" => Math::Integer(Integer::Or),
                "xor" => Math::Integer(Integer::Xor),
                "smin" => Math::Integer(Integer::SMin),
                "smax" => Math::Integer(Integer::SMax),
                "umin" => Math::Integer(Integer::UMin),
                "umax" => Math::Integer(Integer::UMax),
                "fadd" => Math::Real(Real::Sum),
                "fmul" => Math::Real(Real::Product),
                "fmin" => Math::Real(Real::MinNum),
                "fmax" => Math::Real(Real::MaxNum),
                "fminimum" => Math::Real(Real::Minimum),
                "fmaximum" => Math::Real(Real::Maximum),
                _ => return None,
            }));
        }
        Some(match stem {
            "abs" => integer(Integer::Abs),
            "smin" => integer(Integer::SMin),
            "smax" => integer(Integer::SMax),
            "umin" => integer(Integer::UMin),
            "umax" => integer(Integer::UMax),
            "scmp" => integer(Integer::SCmp),
            "ucmp" => integer(Integer::UCmp),
            "sadd.sat" => integer(Integer::SAddSat),
            "uadd.sat" => integer(Integer::UAddSat),
            "ssub.sat" => integer(Integer::SSubSat),
            "usub.sat" => integer(Integer::USubSat),
            "sshl.sat" => integer(Integer::SShlSat),
            "ushl.sat" => integer(Integer::UShlSat),
            "sadd.with.overflow" => fields!(Sum, SAddOverflows),
            "uadd.with.overflow" => fields!(Sum, UAddOverflows),
            "ssub.with.overflow" => fields!(Difference, SSubOverflows),
            "usub.with.overflow" => fields!(Difference, USubOverflows),
            "smul.with.overflow" => fields!(Product, SMulOverflows),
            "umul.with.overflow" => fields!(Product, UMulOverflows),
            "ctpop" => integer(Integer::CountOnes),
            "ctlz" => integer(Integer::LeadingZeros),
            "cttz" => integer(Integer::TrailingZeros),
            "bitreverse" => integer(Integer::ReverseBits),
            "bswap" => integer(Integer::ReverseBytes),
            "fshl" => integer(Integer::FunnelLeft),
            "fshr" => integer(Integer::FunnelRight),
            "expect" | "expect.with.probability" | "ssa.copy" | "arithmetic.fence" | "canonicalize" => {
                Builtin::Each(Math::Identity)
            }
            "is.fpclass" => Builtin::Each(Math::InGivenClass),
            "fptosi.sat" => Builtin::Each(Math::SaturateToInt { signed: true }),
            "fptoui.sat" => Builtin::Each(Math::SaturateToInt { signed: false }),
            "fmuladd" => real(Real::MulAdd),
            "powi" => real(Real::Powi),
            "minnum" | "minimumnum" => real(Real::MinNum),
            "maxnum" | "maximumnum" => real(Real::MaxNum),
            "minimum" => real(Real::Minimum),
            "maximum" => real(Real::Maximum),
            "dx.saturate" => real(Real::Saturate),
            "dx.frac" => real(Real::Fraction),
            "dx.rsqrt" => real(Real::Rsqrt),
            "dx.imad" | "dx.umad" => integer(Integer::MulAdd),
            "dx.dot2" | "dx.dot3" | "dx.dot4" | "dx.fdot" => Builtin::Across(Math::Real(Real::Dot)),
            _ => return Builtin::of_math_name(stem),
        })
    }

    /// The meaning of a function of C's math library, for doubles or, with a final `f`, for floats.
    pub fn of_c_function(name: &str) -> Option<Builtin> {
        let meaning = |name| match name {
            "fmin" => Some(real(Real::MinNum)),
            "fmax" => Some(real(Real::MaxNum)),
            "fmod" => Some(real(Real::Remainder)),
            _ => Builtin::of_math_name(name),
        };
        meaning(name).or_else(|| meaning(name.strip_suffix('f')?))
    }

    /// The names that C and LLVM share.
    fn of_math_name(name: &str) -> Option<Builtin> {
        Some(real(match name {
            "fabs" => return Some(Builtin::Each(Math::ClearSign)),
            "copysign" => return Some(Builtin::Each(Math::CopySign)),
            "sin" => Real::Sin,
            "cos" => Real::Cos,
            "tan" => Real::Tan,
            "asin" => Real::Asin,
            "acos" => Real::Acos,
            "atan" => Real::Atan,
            "atan2" => Real::Atan2,
            "sinh" => Real::Sinh,
            "cosh" => Real::Cosh,
            "tanh" => Real::Tanh,
            "exp" => Real::Exp,
            "exp2" => Real::Exp2,
            "exp10" => Real::Exp10,
            "log" => Real::Log,
            "log2" => Real::Log2,
            "log10" => Real::Log10,
            "pow" => Real::Pow,
            "ldexp" => Real::Ldexp,
            "sqrt" => Real::Sqrt,
            "floor" => Real::Floor,
            "ceil" => Real::Ceil,
            "trunc" => Real::Trunc,
            "round" => Real::Round,
            "rint" | "nearbyint" | "roundeven" => Real::RoundEven,
            "fma" => Real::Fma,
            _ => return None,
        }))
    }

    /// The meaning of a DXIL operation that is plain arithmetic. Its operands are those after the opcode.
    pub fn of_dx_op(op: DxOp) -> Option<Builtin> {
        use DxOp::*;
        Some(match op {
            FAbs => Builtin::Each(Math::ClearSign),
            Saturate => real(Real::Saturate),
            IsNaN => Builtin::Each(Math::InClass(0b00_0000_0011)),
            IsInf => Builtin::Each(Math::InClass(0b10_0000_0100)),
            IsFinite => Builtin::Each(Math::InClass(0b01_1111_1000)),
            IsNormal => Builtin::Each(Math::InClass(0b01_0000_1000)),
            Cos => real(Real::Cos),
            Sin => real(Real::Sin),
            Tan => real(Real::Tan),
            Acos => real(Real::Acos),
            Asin => real(Real::Asin),
            Atan => real(Real::Atan),
            Hcos => real(Real::Cosh),
            Hsin => real(Real::Sinh),
            Htan => real(Real::Tanh),
            Exp => real(Real::Exp2),
            Frc => real(Real::Fraction),
            Log => real(Real::Log2),
            Sqrt => real(Real::Sqrt),
            Rsqrt => real(Real::Rsqrt),
            Round_ne => real(Real::RoundEven),
            Round_ni => real(Real::Floor),
            Round_pi => real(Real::Ceil),
            Round_z => real(Real::Trunc),
            Bfrev => integer(Integer::ReverseBits),
            Countbits => integer(Integer::CountOnes),
            FirstbitLo => integer(Integer::FirstBitLow),
            FirstbitHi => integer(Integer::FirstBitHigh),
            FirstbitSHi => integer(Integer::FirstBitSignedHigh),
            FMax => real(Real::MaxNum),
            FMin => real(Real::MinNum),
            IMax => integer(Integer::SMax),
            IMin => integer(Integer::SMin),
            UMax => integer(Integer::UMax),
            UMin => integer(Integer::UMin),
            IMul => fields!(SMulHigh, Product),
            UMul => fields!(UMulHigh, Product),
            UDiv => fields!(Quotient, Remainder),
            UAddc => fields!(Sum, UAddOverflows),
            USubb => fields!(Difference, USubOverflows),
            FMad => real(Real::MulAdd),
            Fma => real(Real::Fma),
            IMad | UMad => integer(Integer::MulAdd),
            Msad => integer(Integer::Msad),
            Ibfe => integer(Integer::Ibfe),
            Ubfe => integer(Integer::Ubfe),
            Bfi => integer(Integer::Bfi),
            Dot2 | Dot3 | Dot4 | FDot => Builtin::Across(Math::Real(Real::Dot)),
            MakeDouble => Builtin::Each(Math::JoinHalves),
            SplitDouble => Builtin::Fields(&[Math::Identity, Math::HighHalf]),
            BitcastI16toF16 | BitcastF16toI16 | BitcastI32toF32 | BitcastF32toI32 | BitcastI64toF64
            | BitcastF64toI64 => Builtin::Each(Math::Identity),
            LegacyF32ToF16 => Builtin::Each(Math::PackHalf),
            LegacyF16ToF32 => Builtin::Each(Math::UnpackHalf),
            LegacyDoubleToFloat => Builtin::Each(Math::Convert),
            LegacyDoubleToSInt32 => Builtin::Each(Math::SaturateToInt { signed: true }),
            LegacyDoubleToUInt32 => Builtin::Each(Math::SaturateToInt { signed: false }),
            Dot2AddHalf => Builtin::Each(Math::Dot2AddHalf),
            Dot4AddI8Packed => integer(Integer::Dot4AddI8),
            Dot4AddU8Packed => integer(Integer::Dot4AddU8),
            DxOp::Unpack4x8 => fields!(Unpack4x8(0), Unpack4x8(1), Unpack4x8(2), Unpack4x8(3)),
            Pack4x8 => integer(Integer::Pack4x8),
            VectorReduceAnd => Builtin::Across(Math::Integer(Integer::And)),
            VectorReduceOr => Builtin::Across(Math::Integer(Integer::Or)),
            _ => return None,
        })
    }
}
