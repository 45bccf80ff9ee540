//! The walk over constants, metadata and bodies that every remapping shares.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{
    Attachments, Const, ConstExpr, ConstKind, Context, Editor, Global, GlobalData, HandleMap, InlineAsm, InstData, Md,
    Node, NodeData, Op, Schema, Symbol, Type,
};

/// What becomes of the things that the walk does not look into. By default they stay.
pub(super) trait Leaves {
    /// Whether the source is the destination, so that what holds no changed global can stay as it is.
    const STAYS_IN_CONTEXT: bool;

    /// `None` for a global that is gone.
    fn global(&self, source: &Context, global: Global) -> Option<Const>;

    /// Within one context: whether a node is copied or kept whatever it leads to. By default that decides.
    fn must_copy(&self, _source: &Context, _node: Node) -> Option<bool> {
        None
    }

    fn ty(&mut self, _source: &Context, _to: &Context, ty: Type) -> Type {
        ty
    }

    fn op(&mut self, _source: &Context, _to: &Context, op: Op) -> Op {
        op
    }

    fn schema(&mut self, _source: &Context, _to: &Context, schema: Schema) -> Schema {
        schema
    }
}

/// The leaves, and what each constant and node has become so far.
#[derive(Default)]
pub(super) struct Walk<L> {
    pub leaves: L,
    constants: HandleMap<Const, Option<Option<Const>>>,
    nodes: HandleMap<Node, Option<Node>>,
    attachments: HandleMap<Attachments, Option<Attachments>>,
    /// It is certain that no node changes.
    keeps_nodes: bool,
}

impl<L: Leaves> Walk<L> {
    pub fn between<'w>(&'w mut self, source: &'w Context, to: &'w Context) -> Walker<'w, L> {
        Walker { source, to, walk: self }
    }
}

pub(super) struct Walker<'w, L> {
    source: &'w Context,
    to: &'w Context,
    walk: &'w mut Walk<L>,
}

impl<L: Leaves> Walker<'_, L> {
    pub fn symbol(&self, symbol: Symbol) -> Symbol {
        if L::STAYS_IN_CONTEXT { symbol } else { self.to.symbol(self.source.bytes(symbol)) }
    }

    pub fn ty(&mut self, ty: Type) -> Type {
        self.walk.leaves.ty(self.source, self.to, ty)
    }

    /// `undef` for a constant that is gone.
    #[inline]
    pub fn constant(&mut self, constant: Const) -> Const {
        self.surviving(constant).unwrap_or_else(|| self.to.const_undef(self.ty(self.source.const_type(constant))))
    }

    /// `None` for a global that is gone, and for an expression on one.
    #[inline]
    fn surviving(&mut self, constant: Const) -> Option<Const> {
        self.walk.constants[constant].unwrap_or_else(|| self.first_meeting(constant))
    }

    #[inline(never)]
    fn first_meeting(&mut self, constant: Const) -> Option<Const> {
        let stays = L::STAYS_IN_CONTEXT && !self.source.may_name_global(constant);
        let mapped = if stays { Some(constant) } else { self.new_constant(constant) };
        self.walk.constants[constant] = Some(mapped);
        mapped
    }

    /// This recurses only as deep as a constant nests, which the readers limit.
    fn new_constant(&mut self, constant: Const) -> Option<Const> {
        let (source, to) = (self.source, self.to);
        let (old, kind) = (source.const_operands(constant), source.const_kind(constant));
        let operands: SmallVec<[Const; 4]> = match kind {
            &ConstKind::Global(global) => return self.walk.leaves.global(source, global),
            &ConstKind::Metadata(md) => return Some(to.const_metadata(self.md(md))),
            ConstKind::Expr(_) => old.iter().map(|&operand| self.surviving(operand)).collect::<Option<_>>()?,
            _ => old.iter().map(|&operand| self.constant(operand)).collect(),
        };
        if L::STAYS_IN_CONTEXT && *operands == *old && !matches!(kind, ConstKind::BlockAddress(..)) {
            return Some(constant);
        }
        let ty = self.ty(source.const_type(constant));
        let kind = match *kind {
            ConstKind::Aggregate(_) => return Some(to.const_aggregate(ty, &operands)),
            ConstKind::Splat(_) => return Some(to.const_splat(ty, operands[0])),
            ConstKind::Expr(ref expr) => ConstKind::Expr(Box::new(ConstExpr {
                op: self.walk.leaves.op(source, to, expr.op),
                flags: expr.flags,
                operands: operands.as_slice().into(),
                in_range: expr.in_range.map(|range| self.symbol(range)),
            })),
            ConstKind::Wrapped(keyword, _) => ConstKind::Wrapped(self.symbol(keyword), operands.as_slice().into()),
            ConstKind::BlockAddress(function, block) => {
                ConstKind::BlockAddress(to.as_global(self.walk.leaves.global(source, function)?)?, block)
            }
            ConstKind::InlineAsm(InlineAsm { keywords, text, constraints }) => {
                let [keywords, text, constraints] = [keywords, text, constraints].map(|symbol| self.symbol(symbol));
                ConstKind::InlineAsm(InlineAsm { keywords, text, constraints })
            }
            ref plain => plain.clone(),
        };
        Some(to.intern_const(ty, kind))
    }

    pub fn md(&mut self, md: Md) -> Md {
        match md {
            Md::Null | Md::Int(_) => md,
            Md::String(text) => Md::String(self.symbol(text)),
            Md::Word(word) => Md::Word(self.symbol(word)),
            Md::Const(constant) => self.surviving(constant).map_or(Md::Null, Md::Const),
            Md::Node(node) => Md::Node(self.node(node)),
        }
    }

    #[inline]
    pub fn node(&mut self, root: Node) -> Node {
        if !self.walk.keeps_nodes && self.walk.nodes[root].is_none() {
            if L::STAYS_IN_CONTEXT {
                self.keep_unaffected(root);
            }
            self.rebuild(root);
        }
        self.walk.nodes[root].unwrap_or(root)
    }

    /// Within one context, spares the walk over metadata if none of it names a constant that changes.
    pub fn survey_nodes(&mut self) {
        let mut constants = self.source.interned_nodes().flat_map(|node| &node.operands).filter_map(|md| md.as_const());
        self.walk.keeps_nodes = constants.all(|constant| self.surviving(constant) == Some(constant));
    }

    /// Maps to itself each new node under `root` that leads to nothing that changes.
    fn keep_unaffected(&mut self, root: Node) {
        // Most are locations in a scope that is known by now, and need no search.
        let is_settled = |operand: &Md| operand.as_node().is_none_or(|next| self.walk.nodes[next].is_some());
        let operands = self.source.node_operands(root);
        if operands.iter().all(is_settled) && self.walk.leaves.must_copy(self.source, root).is_none() {
            let is_kept = operands.iter().all(|&operand| self.md(operand) == operand);
            self.walk.nodes[root] = is_kept.then_some(root);
            return;
        }
        let mut users: FxHashMap<Node, SmallVec<[Node; 2]>> = [(root, SmallVec::new())].into_iter().collect();
        let (mut pending, mut affected) = (vec![root], Vec::new());
        while let Some(node) = pending.pop() {
            match self.walk.leaves.must_copy(self.source, node) {
                Some(true) => affected.push(node),
                Some(false) => continue,
                None => {}
            }
            for &operand in self.source.node_operands(node) {
                match operand.as_node().filter(|&next| self.walk.nodes[next].is_none()) {
                    Some(next) => users
                        .entry(next)
                        .or_insert_with(|| {
                            pending.push(next);
                            SmallVec::new()
                        })
                        .push(node),
                    None if self.md(operand) != operand => affected.push(node),
                    None => {}
                }
            }
        }
        while let Some(node) = affected.pop() {
            affected.extend(users.remove(&node).unwrap_or_default());
        }
        for node in users.into_keys() {
            self.walk.nodes[node] = Some(node);
        }
    }

    /// Copies the unmapped nodes under `root`, operands first. One that is met again on the way closes a cycle.
    fn rebuild(&mut self, root: Node) {
        let mut open = FxHashSet::default();
        let mut stack = vec![(root, false)];
        while let Some((node, operands_done)) = stack.pop() {
            let old = self.source.node(node);
            if operands_done {
                let schema = old.schema.map(|schema| self.walk.leaves.schema(self.source, self.to, schema));
                let operands = old.operands.iter().map(|&operand| self.md(operand)).collect();
                let data = without_lost_fields(self.to, old, NodeData { distinct: old.distinct, schema, operands });
                match self.walk.nodes[node] {
                    Some(reserved) => self.to.define_node(reserved, data),
                    None => self.walk.nodes[node] = Some(self.to.intern_node(data)),
                }
            } else if self.walk.nodes[node].is_none() {
                if open.insert(node) {
                    stack.push((node, true));
                    stack.extend(old.operands.iter().filter_map(|operand| Some((operand.as_node()?, false))));
                } else {
                    self.walk.nodes[node] = Some(self.to.reserve_node());
                }
            }
        }
    }

    #[inline]
    pub fn attachments(&mut self, list: Attachments) -> Attachments {
        if let Some(known) = self.walk.attachments[list].or(self.walk.keeps_nodes.then_some(list)) {
            return known;
        }
        let entries = self.source.attachments(list).iter().map(|&(kind, node)| (self.symbol(kind), self.node(node)));
        let entries: SmallVec<[_; 4]> = entries.collect();
        let mapped = self.to.intern_attachments(&entries);
        self.walk.attachments[list] = Some(mapped);
        mapped
    }

    #[inline]
    pub fn inst_data(&mut self, data: InstData) -> InstData {
        InstData {
            op: self.walk.leaves.op(self.source, self.to, data.op),
            ty: self.ty(data.ty),
            flags: data.flags,
            location: data.location.map(|location| self.node(location)),
            attachments: self.attachments(data.attachments),
        }
    }

    /// The constants and the metadata of a global.
    pub fn contents(&mut self, data: &mut GlobalData) {
        data.constants_mut().for_each(|constant| *constant = self.constant(*constant));
        data.attachments = self.attachments(data.attachments);
    }

    /// Rewrites a body in place. Its handles stay as they are.
    pub fn body(&mut self, editor: &mut Editor<'_>) {
        let mut changes = Vec::new();
        editor.visit_constants(|old, slot| {
            let new = self.constant(old);
            if new != old {
                changes.push((editor.use_at(slot), new));
            }
        });
        changes.into_iter().for_each(|(used, new)| editor.set_operand(used.user, used.index, new));
        if self.walk.keeps_nodes {
            return;
        }
        for inst in (0..editor.inst_capacity()).map(crate::Inst::from_index) {
            if editor.is_erased(inst) {
                continue;
            }
            let data = self.inst_data(*editor.inst(inst));
            if data != *editor.inst(inst) {
                editor.translate(inst, data);
            }
        }
    }
}

/// Leaves out each field of a specialised node that named a global which is gone: DXC cannot read `variable: null`.
fn without_lost_fields(cx: &Context, old: &NodeData, new: NodeData) -> NodeData {
    let is_kept = |&field: &usize| new.operands[field] != Md::Null || old.operands[field] == Md::Null;
    let kept = (0..new.operands.len()).filter(is_kept);
    let Some(schema) = new.schema.map(|schema| cx.schema(schema)) else { return new };
    if schema.keys.len() != new.operands.len() || kept.clone().count() == new.operands.len() {
        return new;
    }
    let schema = crate::SchemaData { kind: schema.kind, keys: kept.clone().map(|field| schema.keys[field]).collect() };
    let operands = kept.map(|field| new.operands[field]).collect();
    NodeData { distinct: new.distinct, schema: Some(cx.intern_schema(schema)), operands }
}
