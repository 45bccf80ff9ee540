//! The one definition of each operation without effects, shared by constant folding and the interpreter.
//!
//! An operation on vectors or aggregates is broken into steps on [`Scalar`]s. [`fold`] runs those steps at once, on
//! constants; the interpreter keeps them and runs them later.
//!
//! ```
//! use waveopt_ir::{BinaryOp, Context, Dialect, Flags, Op, Type, eval};
//!
//! let cx = Context::new(Dialect::Llvm);
//! let fold = |op, a, b| eval::fold(&cx, Op::Binary(op), Flags::empty(), Type::I32, &[cx.const_i32(a), cx.const_i32(b)]);
//! assert_eq!(fold(BinaryOp::Mul, 6, 7), Some(cx.const_i32(42)));
//! assert_eq!(fold(BinaryOp::Shl, 1, 32), Some(cx.const_poison(Type::I32)));
//! assert_eq!(fold(BinaryOp::UDiv, 1, 0), None);
//! ```

mod builtin;
mod expand;
mod float;
mod fold;
mod integer;
mod math;
mod scalar;
mod shape;
mod step;
mod tape;

pub use builtin::{Builtin, intrinsic_stem};
pub use fold::{fold, fold_builtin, fold_inst};
pub use math::{Integer, Math, Real};
pub use scalar::{Kind, Scalar};
pub(crate) use {
    integer::Undefined,
    shape::{DEEPEST, Leaf, scalar_kind},
    step::{Binary, Register, Step},
    tape::{Row, Tape},
};

use crate::{Context, Dialect};

/// Something that cannot be evaluated, as a noun phrase.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Unsupported(pub &'static str);

/// Whose rules apply where the two dialects differ.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Rules {
    /// There is no poison, only undefined bits, and a branch on those goes either way.
    Dxil,
    /// A branch on poison or undefined bits is undefined behaviour.
    #[default]
    Llvm,
    /// DXIL as a GPU runs it. No division traps, and arithmetic on `float` may take subnormal numbers for zero.
    Gpu { flushes: bool },
}

impl Rules {
    #[inline(always)]
    pub(crate) fn has_poison(self) -> bool {
        matches!(self, Rules::Llvm)
    }

    pub(crate) fn of(cx: &Context) -> Rules {
        if cx.dialect == Dialect::Dxil || cx.has_dxil_triple() { Rules::Dxil } else { Rules::Llvm }
    }
}
