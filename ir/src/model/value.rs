//! The things that an instruction can use.

use std::num::NonZeroU32;

use super::handle::handle;
use crate::Const;

handle! {
    /// An instruction of one [`Body`](crate::Body). Its number says nothing about its position.
    #[derive(PartialOrd, Ord)]
    Inst
}

handle! {
    /// A basic block of one [`Body`](crate::Body). Its number says nothing about its position.
    #[derive(PartialOrd, Ord)]
    Block
}

handle! {
    /// An argument of one [`Body`](crate::Body). Its index is its position.
    #[derive(PartialOrd, Ord)]
    Arg
}

/// An operand, packed in 32 bits. [`Value::kind`] unpacks it, and each handle converts into it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(NonZeroU32);

/// An unpacked [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    /// The result of an instruction.
    Inst(Inst),
    /// An argument of the function.
    Arg(Arg),
    /// A block, as a branch target or in a phi.
    Block(Block),
    /// A constant, the address of a global included.
    Const(Const),
}

macro_rules! value_kinds {
    ($($tag:literal $kind:ident $accessor:ident;)*) => {
        impl Value {
            /// Unpacks it.
            #[inline]
            pub fn kind(self) -> ValueKind {
                let index = (self.0.get() >> 2) as usize - 1;
                match self.0.get() & 3 {
                    $($tag => ValueKind::$kind($kind::from_index(index)),)*
                    _ => unreachable!("two bits have four values"),
                }
            }

            $(
                #[doc = concat!("The [`", stringify!($kind), "`] that it is, if it is one.")]
                #[inline]
                pub fn $accessor(self) -> Option<$kind> {
                    if let ValueKind::$kind(handle) = self.kind() { Some(handle) } else { None }
                }
            )*
        }

        $(
            impl From<$kind> for Value {
                #[inline]
                fn from(handle: $kind) -> Self {
                    Self(NonZeroU32::MIN.saturating_add((handle.index() as u32) * 4 + 3 + $tag))
                }
            }

            impl PartialEq<$kind> for Value {
                #[inline]
                fn eq(&self, handle: &$kind) -> bool {
                    *self == Value::from(*handle)
                }
            }
        )*
    };
}

value_kinds! {
    0 Inst as_inst;
    1 Arg as_arg;
    2 Block as_block;
    3 Const as_const;
}

impl Value {
    /// Fills a place in the operand pool that no instruction owns.
    pub(super) const HOLE: Self = Self(NonZeroU32::MAX);

    /// Whether it is a constant.
    #[inline]
    pub fn is_const(self) -> bool {
        self.0.get() & 3 == 3
    }

    /// The packed form, to put the operands of a hash key in a fixed order. It must not decide the order of output.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0.get()
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}
