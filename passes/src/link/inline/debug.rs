//! The metadata of inlined instructions: where they were inlined, and what no longer holds of them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waveopt_ir::{Attachments, Const, Context, Flags, InstData, Md, Node, NodeData, Op, Value};

use crate::util::clone::Translate;

/// Translates the instructions of one inlined call.
pub(super) struct InlinedAt<'a> {
    cx: &'a Context,
    call: Option<Node>,
    /// A distinct copy of the call's location, which tells two calls on one line apart.
    site: Option<Node>,
    copies: FxHashMap<Node, Node>,
}

impl<'a> InlinedAt<'a> {
    pub fn new(cx: &'a Context, call: Option<Node>) -> Self {
        let site = call.map(|call| cx.intern_node(NodeData { distinct: true, ..cx.node(call).clone() }));
        Self { cx, call, site, copies: FxHashMap::default() }
    }

    /// A location with the call at the outer end of its `inlinedAt` chain.
    fn location(&mut self, location: Node) -> Node {
        let cx = self.cx;
        let Some(mut outer) = self.site.filter(|_| cx.node_kind(location) == Some("DILocation")) else {
            return location;
        };
        let (mut chain, mut next) = (SmallVec::<[Node; 4]>::new(), Some(location));
        while let Some(link) = next.filter(|&link| cx.node_kind(link) == Some("DILocation")) {
            if let Some(&copy) = self.copies.get(&link) {
                outer = copy;
                break;
            }
            // Entered before it is known, so that a chain that loops ends here.
            self.copies.insert(link, outer);
            chain.push(link);
            next = cx.field(link, "inlinedAt").and_then(Md::as_node);
        }
        for link in chain.into_iter().rev() {
            outer = cx.intern_node(cx.with_field(link, "inlinedAt", outer.into()));
            self.copies.insert(link, outer);
        }
        outer
    }

    /// A node of its own for this copy, with its references to itself and its locations mended.
    fn fresh(&mut self, node: Node) -> Node {
        if let Some(&copy) = self.copies.get(&node) {
            return copy;
        }
        let (cx, copy) = (self.cx, self.cx.reserve_node());
        let operands = cx.node_operands(node).iter().map(|&operand| match operand {
            Md::Node(inner) if inner == node => copy.into(),
            Md::Node(inner) => self.location(inner).into(),
            other => other,
        });
        cx.define_node(copy, NodeData { operands: operands.collect(), ..cx.node(node).clone() });
        self.copies.insert(node, copy);
        copy
    }

    fn attachments(&mut self, list: Attachments) -> Attachments {
        let cx = self.cx;
        let translated = cx.attachments(list).iter().filter_map(|&(kind, node)| match cx.str(kind) {
            // Scopes speak of one call of the callee, and would now be read across its copies.
            "noalias" | "alias.scope" => None,
            "llvm.loop" | "DIAssignID" => Some((kind, self.fresh(node))),
            _ => Some((kind, node)),
        });
        cx.intern_attachments(&translated.collect::<SmallVec<[_; 4]>>())
    }
}

impl Translate for InlinedAt<'_> {
    fn data(&mut self, data: InstData) -> InstData {
        let location = match data.location {
            Some(location) => Some(self.location(location)),
            None if matches!(data.op, Op::Alloca { .. } | Op::Phi) => None,
            None => self.call,
        };
        // `tail` promises that the call reads no slot of its caller, whose arguments may now be such slots.
        InstData { location, flags: data.flags - Flags::TAIL, attachments: self.attachments(data.attachments), ..data }
    }

    fn constant(&mut self, constant: Const) -> Value {
        let node = self.cx.as_metadata(constant).and_then(Md::as_node);
        match node.filter(|&node| self.cx.node_kind(node) == Some("DIAssignID")) {
            Some(assignment) => self.cx.const_metadata(self.fresh(assignment)).into(),
            None => constant.into(),
        }
    }
}
