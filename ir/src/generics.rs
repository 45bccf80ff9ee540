//! How generic code is spelt in LLVM IR: witness tables, and three reserved functions.
//!
//! A *witness table* lists what a type supplies for an interface: functions, and the tables of inherited interfaces.
//! It is a constant global of pointers, listed with its interface and its conforming type:
//!
//! ```llvm
//! @int.IComparable = constant [1 x ptr] [ptr @int.compare]
//! !waveopt.witnesses = !{!0}
//! !0 = !{ptr @int.IComparable, !"IComparable", !"int"}
//! ```
//!
//! A table that depends on a generic's parameters is made by a call to [`Reserved::Witness`] instead. Its first operand
//! is a global listed in the same way, which only names the interface and the generic type.

use crate::{Body, CastOp, Const, Context, Global, Inst, Md, Op, Symbol, Value};

/// The named metadata that lists the tables.
pub const WITNESSES: &str = "waveopt.witnesses";

/// A function that a module only declares. Each is pure, and its pointers are `i8*` where pointers are typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reserved {
    /// `ptr @waveopt.lookup(ptr table, i32 index)`: an entry of a table.
    Lookup,
    /// `ptr @waveopt.specialize(ptr generic, ...)`: `generic` with the further operands as its first arguments.
    Specialize,
    /// `ptr @waveopt.witness(ptr family, i32 count, ...)`: the table of `family`'s type applied to `count` tables.
    /// Its entries follow those.
    Witness,
}

impl Reserved {
    /// The reserved function of this name.
    #[inline]
    pub fn from_name(name: &str) -> Option<Self> {
        match name.strip_prefix("waveopt.")? {
            "lookup" => Some(Self::Lookup),
            "specialize" => Some(Self::Specialize),
            "witness" => Some(Self::Witness),
            _ => None,
        }
    }

    /// The reserved function that an instruction calls.
    #[inline]
    pub fn of(cx: &Context, body: &Body, inst: Inst) -> Option<Self> {
        let Op::Call(_) = body.op(inst) else { return None };
        Self::from_name(cx.global_name(body.callee(cx, inst)?))
    }
}

/// What tells one table from another. Its entries play no part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The interface.
    pub interface: Symbol,
    /// The type that conforms to it.
    pub conforming: Symbol,
}

/// The listed tables, in order. One whose global was removed is left out.
pub fn listed_tables(cx: &Context) -> impl Iterator<Item = (Global, Identity)> {
    cx.named_nodes(WITNESSES).iter().filter_map(|&node| match *cx.node_operands(node) {
        [Md::Const(table), Md::String(interface), Md::String(conforming)] => {
            Some((cx.as_global(without_casts(cx, table))?, Identity { interface, conforming }))
        }
        _ => None,
    })
}

/// Replaces the list of tables.
pub fn set_listed_tables(cx: &mut Context, tables: impl IntoIterator<Item = (Global, Identity)>) {
    let node = |(table, Identity { interface, conforming })| {
        cx.tuple(&[cx.address_of(table).into(), Md::String(interface), Md::String(conforming)])
    };
    cx.set_named_nodes(WITNESSES, tables.into_iter().map(node).collect());
}

/// A constant without the pointer casts that typed pointers need.
pub fn without_casts(cx: &Context, mut constant: Const) -> Const {
    while let Some(cast) = cx.as_expr(constant).filter(|expr| expr.op == Op::Cast(CastOp::Bitcast)) {
        constant = cast.operands[0];
    }
    constant
}

/// The constant pointer that a value is, casts aside.
pub fn known_pointer(cx: &Context, body: &Body, mut value: Value) -> Option<Const> {
    // In unreachable code a cast may be of itself.
    for _ in 0..8 {
        match body.definition(value) {
            Some((cast, Op::Cast(CastOp::Bitcast))) => value = body.operand(cast, 0),
            _ => break,
        }
    }
    value
        .as_const()
        .map(|constant| without_casts(cx, constant))
        .filter(|&pointer| cx.is_pointer(cx.const_type(pointer)))
}
