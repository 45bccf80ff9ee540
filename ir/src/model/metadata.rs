//! Metadata.
//!
//! A specialised node such as `!DILocation(line: 3, scope: !7)` is a [`Schema`] (its kind and the names of the fields
//! that were written) and one operand for each field. So every kind of node is carried through, and one walk serves all.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::handle::handle;
use crate::{Const, Context, Symbol};

handle! {
    /// An immutable metadata node. Distinct nodes, and nodes on a cycle, have an identity; the rest are interned.
    Node
}

handle! {
    /// The interned kind and field names of a specialised node.
    Schema
}

handle! {
    /// An interned list of `!kind !node` attachments, in the order in which they are printed.
    Attachments
}

impl Attachments {
    /// No attachments.
    pub const EMPTY: Self = Self::from_index(0);
}

/// An operand of a metadata node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Md {
    /// `null`
    Null,
    /// `!"text"`, or `"text"` in a specialised node.
    String(Symbol),
    /// `i32 5`
    Const(Const),
    /// `!7`
    Node(Node),
    /// A bare number in a specialised node, if it fits.
    Int(u32),
    /// Any other bare field as written: `true`, `-1`, `DW_TAG_member`, `DIFlagPublic | DIFlagVector`.
    Word(Symbol),
}

impl Md {
    /// The node that it is.
    pub fn as_node(self) -> Option<Node> {
        if let Md::Node(node) = self { Some(node) } else { None }
    }

    /// The constant that it is.
    pub fn as_const(self) -> Option<Const> {
        if let Md::Const(constant) = self { Some(constant) } else { None }
    }

    /// The string that it is.
    pub fn as_string(self) -> Option<Symbol> {
        if let Md::String(text) = self { Some(text) } else { None }
    }
}

impl From<Node> for Md {
    fn from(node: Node) -> Self {
        Md::Node(node)
    }
}

impl From<Option<Node>> for Md {
    fn from(node: Option<Node>) -> Self {
        node.map_or(Md::Null, Md::Node)
    }
}

impl From<Const> for Md {
    fn from(constant: Const) -> Self {
        Md::Const(constant)
    }
}

/// The contents of a [`Node`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeData {
    /// Whether it was written `distinct`.
    pub distinct: bool,
    /// `None` for a tuple, `!{...}`.
    pub schema: Option<Schema>,
    /// The elements of a tuple, or the fields in the order of the schema's keys.
    pub operands: Box<[Md]>,
}

/// The contents of a [`Schema`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SchemaData {
    /// The kind, such as `DILocation`.
    pub kind: Symbol,
    /// The name of each field. Empty where operands have no names, as in `DIExpression`.
    pub keys: Vec<Symbol>,
}

/// The attachment kinds that LLVM numbers itself, in its order. It prints them before any other.
const FIXED_KINDS: &str = "dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope noalias nontemporal \
    llvm.mem.parallel_loop_access nonnull dereferenceable dereferenceable_or_null make.implicit unpredictable \
    invariant.group align llvm.loop type section_prefix absolute_symbol associated callees irr_loop llvm.access.group \
    callback llvm.preserve.access.index vcall_visibility noundef annotation nosanitize";

/// Making metadata.
impl Context {
    /// Interns a node, or makes a new one if it is distinct.
    pub fn intern_node(&self, data: NodeData) -> Node {
        let nodes = &self.tables.nodes;
        Node::from_index(if data.distinct {
            nodes.push_unshared(data.into())
        } else {
            nodes.intern_with(data, |stored, data| stored.get() == Some(data), OnceLock::from)
        })
    }

    /// `!{...}`
    pub fn tuple(&self, operands: &[Md]) -> Node {
        self.intern_node(NodeData { distinct: false, schema: None, operands: operands.into() })
    }

    /// Interns a schema.
    pub fn intern_schema(&self, schema: SchemaData) -> Schema {
        Schema::from_index(self.tables.schemas.intern(schema))
    }

    /// `!kind(key: value, ...)`. Give the fields in the order in which LLVM prints them.
    pub fn specialized(&self, kind: &str, fields: &[(&str, Md)]) -> NodeData {
        let keys = fields.iter().map(|field| self.symbol(field.0)).collect();
        let schema = self.intern_schema(SchemaData { kind: self.symbol(kind), keys });
        NodeData { distinct: false, schema: Some(schema), operands: fields.iter().map(|field| field.1).collect() }
    }

    /// `!DIExpression(...)`
    pub fn debug_expression(&self, operands: &[Md]) -> Node {
        self.intern_node(NodeData { operands: operands.into(), ..self.specialized("DIExpression", &[]) })
    }

    /// A node with an identity and no contents yet, to close a cycle. It reads as `!{}` until it is defined.
    pub fn reserve_node(&self) -> Node {
        Node::from_index(self.tables.nodes.push_unshared(OnceLock::new()))
    }

    /// Gives a reserved node its contents, once.
    pub fn define_node(&self, node: Node, data: NodeData) {
        assert!(self.tables.nodes.get(node.index()).set(data).is_ok(), "a metadata node is defined once");
    }

    /// A copy of a specialised node's contents with one field replaced, or added at the end.
    pub fn with_field(&self, node: Node, key: &str, value: Md) -> NodeData {
        let data = self.node(node);
        let mut schema = self.schema(data.schema.expect("only a specialised node has fields")).clone();
        let mut operands = data.operands.to_vec();
        match schema.keys.iter().position(|&name| self.str(name) == key) {
            Some(index) => operands[index] = value,
            None => {
                schema.keys.push(self.symbol(key));
                operands.push(value);
            }
        }
        NodeData { distinct: data.distinct, schema: Some(self.intern_schema(schema)), operands: operands.into() }
    }
}

/// Asking about metadata.
impl Context {
    /// The contents of a node.
    #[inline]
    pub fn node(&self, node: Node) -> &NodeData {
        static UNDEFINED: OnceLock<NodeData> = OnceLock::new();
        self.tables.nodes.get(node.index()).get().unwrap_or_else(|| UNDEFINED.get_or_init(NodeData::default))
    }

    /// The contents of every node made so far, used or not, in no particular order.
    pub fn interned_nodes(&self) -> impl Iterator<Item = &NodeData> {
        self.tables.nodes.iter().filter_map(|(_, node)| node.get())
    }

    /// The operands of a node.
    #[inline]
    pub fn node_operands(&self, node: Node) -> &[Md] {
        &self.node(node).operands
    }

    /// The contents of a schema.
    #[inline]
    pub fn schema(&self, schema: Schema) -> &SchemaData {
        self.tables.schemas.get(schema.index())
    }

    /// The kind of a specialised node, such as `DILocation`.
    pub fn node_kind(&self, node: Node) -> Option<&str> {
        Some(self.str(self.schema(self.node(node).schema?).kind))
    }

    /// A field of a specialised node, if it was written.
    pub fn field(&self, node: Node, key: &str) -> Option<Md> {
        let data = self.node(node);
        let index = self.schema(data.schema?).keys.iter().position(|&name| self.str(name) == key)?;
        data.operands.get(index).copied()
    }

    /// The value of an integer constant or of a bare number.
    pub fn md_uint(&self, md: Md) -> Option<u64> {
        match md {
            Md::Const(constant) => self.as_uint(constant),
            Md::Int(number) => Some(number.into()),
            Md::Word(word) => self.str(word).parse().ok(),
            _ => None,
        }
    }

    /// The text of a metadata string.
    pub fn md_str(&self, md: Md) -> Option<&str> {
        Some(self.str(md.as_string()?))
    }
}

/// Attachments.
impl Context {
    /// Interns a list of attachments.
    pub fn intern_attachments(&self, list: &[(Symbol, Node)]) -> Attachments {
        if list.is_empty() {
            return Attachments::EMPTY;
        }
        Attachments::from_index(self.tables.attachments.intern_slice(list))
    }

    /// The kinds and nodes of a list.
    #[inline]
    pub fn attachments(&self, list: Attachments) -> &[(Symbol, Node)] {
        if list == Attachments::EMPTY { &[] } else { self.tables.attachments.get(list.index()) }
    }

    /// The first node attached under `kind`.
    pub fn attachment(&self, list: Attachments, kind: &str) -> Option<Node> {
        self.attachments(list).iter().find(|entry| self.str(entry.0) == kind).map(|entry| entry.1)
    }

    /// The list with `kind` set to `node`, or removed.
    pub fn with_attachment(&self, list: Attachments, kind: &str, node: Option<Node>) -> Attachments {
        let mut entries: SmallVec<[_; 4]> = self.attachments(list).into();
        let old_place = entries.iter().position(|entry| self.str(entry.0) == kind);
        entries.retain(|entry| self.str(entry.0) != kind);
        if let Some(node) = node {
            let rank = |kind: &str| FIXED_KINDS.split(' ').position(|fixed| fixed == kind).unwrap_or(usize::MAX);
            let place = old_place.or_else(|| entries.iter().position(|entry| rank(self.str(entry.0)) > rank(kind)));
            entries.insert(place.unwrap_or(entries.len()), (self.symbol(kind), node));
        }
        self.intern_attachments(&entries)
    }

    /// The entries of a list for which `keep` holds, given their kind and node.
    pub fn filter_attachments(&self, list: Attachments, mut keep: impl FnMut(&str, Node) -> bool) -> Attachments {
        let entries = self.attachments(list);
        let kept: SmallVec<[_; 4]> = entries.iter().copied().filter(|entry| keep(self.str(entry.0), entry.1)).collect();
        if kept.len() == entries.len() { list } else { self.intern_attachments(&kept) }
    }
}
