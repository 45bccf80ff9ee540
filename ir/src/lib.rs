//! LLVM IR and DXIL in arenas: readers, writers, a verifier, analyses and a multi-lane interpreter.
//!
//! # The data model
//!
//! A [`Module`] is a [`Context`] and one [`Body`] for each defined function.
//!
//! * The [`Context`] is everything that functions share. [`Type`]s, [`Const`]ants, [`Symbol`]s, attribute lists and
//!   metadata [`Node`]s are interned and immutable: equal means same handle. Interning needs only `&Context`, so
//!   function passes run in parallel. The context also lists the [`Global`]s, and knows the [`DataLayout`] and the
//!   [`Dialect`].
//! * A [`Body`] owns the [`Inst`]ructions, [`Block`]s and [`Arg`]uments of one function. An instruction is an [`Op`],
//!   a result type, [`Flags`] and a list of operands, each a [`Value`]. [`Op`] documents each operand list.
//! * An [`Editor`] makes every change to a body, and keeps its use lists and names right. Its [`Builder`] makes new
//!   instructions at a position.
//!
//! The numbers inside interned handles depend on thread timing. They must never decide the order of output, which is
//! why those handles have no `Ord`.
//!
//! Debug intrinsics and records are instructions, but their uses are listed apart from real ones: they follow a
//! replacement, and never keep a value alive.

pub mod analysis;
pub mod bitcode;
pub mod dxil;
pub mod effects;
pub mod eval;
pub mod exec;
pub mod generics;
mod model;
pub mod parallel;
pub mod remap;
pub mod text;
pub mod timing;
pub mod verify;

pub use model::*;
