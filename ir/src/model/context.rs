//! What the functions of a module share.

use std::sync::{Arc, OnceLock};

use super::constants::{ConstData, FIXED_I32S};
use super::globals::Globals;
use super::intern::Interner;
use super::op::FIXED_INDICES;
use super::symbol::SymbolData;
use super::types::{FIXED_TYPES, TypeData};
use crate::{
    Attr, AttrListData, ConstKind, DataLayout, IndexMap, LayoutError, Node, NodeData, SchemaData, SignatureData,
    Symbol, Type,
};

/// Which peer's text a module is written in. Passes add no construct that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// DXIL, which is LLVM 3.7: no `poison`, `fneg`, `freeze` or `splat`.
    Dxil,
    /// Current LLVM.
    Llvm,
    /// The input showed neither, so the output must suit both.
    Neutral,
}

/// A comdat, which globals name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comdat {
    /// Its selection kind as written, such as `any`.
    pub selection: Symbol,
}

/// The lines of a module that are neither globals nor metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The name in the `; ModuleID` comment.
    pub module_id: Option<String>,
    /// `source_filename`
    pub source_filename: Option<Symbol>,
    /// Each line of `module asm`.
    pub assembly: Vec<Symbol>,
    /// The comdats by name.
    pub comdats: IndexMap<Symbol, Comdat>,
    /// Entries that no pass reads, as written, such as those of a ThinLTO summary.
    pub trailer: Vec<Symbol>,
}

/// The interned things. They are immutable, so copies of a module share them.
#[derive(Default)]
pub(super) struct Tables {
    pub symbols: Interner<SymbolData, 256>,
    pub types: Interner<TypeData, 256>,
    pub constants: Interner<ConstData, 1024>,
    pub indices: Interner<Box<[u32]>>,
    pub sync_scopes: Interner<Symbol>,
    pub attr_sets: Interner<Box<[Attr]>>,
    pub attr_lists: Interner<AttrListData>,
    pub signatures: Interner<SignatureData, 128>,
    pub nodes: Interner<OnceLock<NodeData>>,
    pub schemas: Interner<SchemaData>,
    pub attachments: Interner<Box<[(Symbol, Node)]>>,
}

/// Everything in a module but the function bodies.
///
/// A handle from one context means nothing in another, unless one is a clone of the other.
#[derive(Clone)]
pub struct Context {
    pub(super) tables: Arc<Tables>,
    pub(super) globals: Globals,
    pub(super) layout: Arc<DataLayout>,
    triple: Option<Symbol>,
    typed_pointers: bool,
    /// The dialect of the text.
    pub dialect: Dialect,
    /// The lines that are neither globals nor metadata.
    pub header: Header,
    /// The named metadata, in order.
    pub named_metadata: IndexMap<Symbol, Vec<Node>>,
}

impl Context {
    /// An empty context. Pointers are typed in DXIL and opaque otherwise.
    pub fn new(dialect: Dialect) -> Self {
        Self::with_pointers(dialect, dialect == Dialect::Dxil)
    }

    /// An empty context with a chosen form of pointer: typed ones may mix with newer constructs.
    pub fn with_pointers(dialect: Dialect, typed_pointers: bool) -> Self {
        let cx = Self {
            tables: Arc::default(),
            globals: Globals::default(),
            layout: Arc::default(),
            triple: None,
            typed_pointers,
            dialect,
            header: Header::default(),
            named_metadata: IndexMap::default(),
        };
        for kind in FIXED_TYPES {
            cx.intern_type(kind.clone());
        }
        for value in 0..FIXED_I32S {
            cx.intern_const(Type::I32, ConstKind::Int(value.into()));
        }
        for index in 0..FIXED_INDICES {
            cx.tables.indices.intern_slice(&[index]);
        }
        cx.tables.attr_sets.intern_slice(&[]);
        cx.tables.attr_lists.intern(AttrListData::default());
        cx.tables.attachments.intern_slice(&[]);
        cx
    }

    /// Whether pointers are written `T*` instead of `ptr`.
    #[inline]
    pub fn typed_pointers(&self) -> bool {
        self.typed_pointers
    }

    /// The target triple.
    pub fn triple(&self) -> Option<&str> {
        self.triple.map(|triple| self.str(triple))
    }

    /// Whether the triple names DXIL, which selects DXC's layout of vectors.
    pub fn has_dxil_triple(&self) -> bool {
        self.triple().is_some_and(|triple| triple.starts_with("dxil"))
    }

    /// The data layout. The context's own methods, such as [`Context::alloc_size`], apply it to types.
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// Sets the triple and the data layout string, which together decide the layout.
    pub fn set_platform(&mut self, triple: Option<&str>, layout: Option<&str>) -> Result<(), LayoutError> {
        self.triple = triple.map(|triple| self.symbol(triple));
        self.layout = Arc::new(DataLayout::parse(layout, self.has_dxil_triple())?);
        Ok(())
    }

    /// Whether handles mean the same in both, and all that is not a global is equal.
    pub(super) fn has_lines_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tables, &other.tables)
            && (self.triple, self.layout.text(), &self.header) == (other.triple, other.layout.text(), &other.header)
            && self.named_metadata.iter().eq(&other.named_metadata)
    }

    /// The nodes of `!name`. Empty if there is no such metadata.
    pub fn named_nodes(&self, name: &str) -> &[Node] {
        self.find_symbol(name).and_then(|name| self.named_metadata.get(&name)).map_or(&[], Vec::as_slice)
    }

    /// Sets the nodes of `!name`, keeping its place. An empty list removes it.
    pub fn set_named_nodes(&mut self, name: &str, nodes: Vec<Node>) {
        let name = self.symbol(name);
        if nodes.is_empty() {
            self.named_metadata.shift_remove(&name);
        } else {
            self.named_metadata.insert(name, nodes);
        }
    }
}
