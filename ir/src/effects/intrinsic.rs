//! The LLVM intrinsics that are known by name, whatever attributes their declarations carry.

use super::Effect;
use crate::{Body, Context, Inst, Op};

/// A kind of LLVM intrinsic.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Intrinsic {
    /// Computes its result from its operands and cannot trap: `llvm.sqrt`, `llvm.smax`, `llvm.vector.reduce.add`.
    Arithmetic,
    /// `llvm.lifetime.start`. The pointer is the last argument.
    LifetimeStart,
    /// `llvm.lifetime.end`. The pointer is the last argument.
    LifetimeEnd,
    /// `llvm.memcpy`: destination, source, length, in LLVM 3.7 an alignment, and whether it is volatile.
    Memcpy,
    /// `llvm.memmove`, laid out like `llvm.memcpy`.
    Memmove,
    /// `llvm.memset`, laid out like `llvm.memcpy` with a byte for the source.
    Memset,
    /// Tells the optimiser something and computes nothing: `llvm.assume`, `llvm.experimental.noalias.scope.decl`.
    Hint,
}

impl Intrinsic {
    /// The kind of the function with this name.
    pub fn from_name(name: &str) -> Option<Intrinsic> {
        let mut parts = name.strip_prefix("llvm.")?.split('.');
        Some(match (parts.next()?, parts.next().unwrap_or("")) {
            ("lifetime", "start") => Intrinsic::LifetimeStart,
            ("lifetime", "end") => Intrinsic::LifetimeEnd,
            (_, "element") => return None,
            ("memcpy", _) => Intrinsic::Memcpy,
            ("memmove", _) => Intrinsic::Memmove,
            ("memset", _) => Intrinsic::Memset,
            ("assume", _) | ("experimental", "noalias") => Intrinsic::Hint,
            ("vector", "reduce" | "reverse" | "extract" | "insert") => Intrinsic::Arithmetic,
            ("sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul" | "sshl" | "ushl", "with" | "sat")
            | ("fptosi" | "fptoui", "sat")
            | ("is", "fpclass")
            | ("abs" | "smin" | "smax" | "umin" | "umax" | "scmp" | "ucmp" | "fshl" | "fshr" | "expect", _)
            | ("bswap" | "bitreverse" | "ctpop" | "ctlz" | "cttz", _)
            | ("fabs" | "copysign" | "minnum" | "maxnum" | "minimum" | "maximum" | "fma" | "fmuladd" | "sqrt", _)
            | ("floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven" | "canonicalize", _)
            | ("sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh", _)
            | ("exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "pow" | "powi" | "ldexp" | "frexp", _) => {
                Intrinsic::Arithmetic
            }
            _ => return None,
        })
    }

    /// The kind of the intrinsic that an instruction calls.
    #[inline]
    pub fn of(cx: &Context, body: &Body, inst: Inst) -> Option<Intrinsic> {
        let Op::Call(_) = body.op(inst) else { return None };
        Intrinsic::from_name(cx.global_name(body.callee(cx, inst)?))
    }

    /// Whether it starts or ends the lifetime of a stack slot.
    pub fn is_lifetime_marker(self) -> bool {
        matches!(self, Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
    }

    /// Whether it is `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
    pub fn fills_memory(self) -> bool {
        matches!(self, Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)
    }

    pub(super) fn effect(self) -> Effect {
        let writes = Effect::WRITES_MEMORY | Effect::THROUGH_OPERANDS;
        match self {
            Intrinsic::Arithmetic => Effect::SPECULATABLE,
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Memset => writes,
            Intrinsic::Memcpy | Intrinsic::Memmove => writes | Effect::READS_MEMORY,
            Intrinsic::Hint => Effect::WRITES_STATE,
        }
    }
}
