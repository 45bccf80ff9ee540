//! The data model. The crate's header explains how its parts fit.

mod arena;
mod attributes;
mod body;
mod constants;
mod context;
mod flags;
mod globals;
mod handle;
mod intern;
mod keyword;
mod layout;
mod metadata;
mod module;
mod op;
mod symbol;
mod types;
mod value;

pub use attributes::{Attr, AttrList, AttrListData, AttrSet, AttrValue, Signature, SignatureData};
pub use body::{Body, Builder, Editor, InstData, PartNames, Position, Slot as OperandSlot, Use};
pub use constants::{Const, ConstExpr, ConstKind, InlineAsm, sign_extend, truncate};
pub use context::{Comdat, Context, Dialect, Header};
pub use flags::Flags;
pub use globals::{
    DllStorage, Function, Global, GlobalData, GlobalKind, Linkage, ThreadLocal, UnnamedAddr, Variable, Visibility,
};
pub use handle::{Handle, HandleMap};
pub use intern::widen as widen_hash;
pub use layout::{DataLayout, LayoutError};
pub use metadata::{Attachments, Md, Node, NodeData, Schema, SchemaData};
pub use module::Module;
pub use op::{
    Access, Align, AtomicOp, AtomicOrdering, BinaryOp, CastOp, DebugKind, FloatPredicate, Indices, IntPredicate, Op,
    SyncScope,
};
pub use symbol::Symbol;
pub use types::{FloatKind, FunctionType, TargetType, Type, TypeKind};
pub use value::{Arg, Block, Inst, Value, ValueKind};

/// An insertion-ordered map with a fast hash, for every map whose order can reach the output.
pub type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// An insertion-ordered set with a fast hash.
pub type IndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
