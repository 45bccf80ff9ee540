//! Metadata.
//!
//! A node is interned by its operands, so those are lowered first. A distinct node has its handle from the start, and
//! so does a node that is met again while its operands are being lowered: that closes a cycle.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use super::numbered::{Numbered, as_number};
use super::{Lowering, count};
use crate::text::error::{Fault, Result, fail};
use crate::text::escape::unescape;
use crate::text::scan::{Scanned, Statement};
use crate::text::syntax::{Children, Rule, Syntax};
use crate::{Attachments, Md, Node, NodeData, Schema, SchemaData, Symbol};

/// `!N = ...`
pub(super) struct Slot<'a> {
    definition: &'a Statement<'a>,
    node: OnceLock<Node>,
    started: AtomicBool,
}

pub(super) fn slots<'a>(source: &'a Scanned<'a>, definitions: &[&'a Statement<'a>]) -> Result<Numbered<Slot<'a>>> {
    let name = |definition: &'a Statement<'a>| source.syntax(definition).first().text();
    let entry = |&definition: &&'a Statement<'a>| {
        Ok((count(&name(definition)[1..])?, Slot { definition, node: OnceLock::new(), started: false.into() }))
    };
    Numbered::from_unordered(definitions.iter().map(entry).collect::<Result<_>>()?)
        .map_err(|again| Fault::new(name(again.definition), format!("`{}` is defined twice", name(again.definition))))
}

impl<'a, 'l> Lowering<'a, 'l> {
    #[inline]
    fn slot(&self, name: &str) -> Result<&'l Slot<'a>> {
        let slot = as_number(&name[1..]).and_then(|number| self.scope.nodes.get(number));
        slot.ok_or_else(|| Fault::new(name, format!("`{name}` is not defined")))
    }

    pub(super) fn define_nodes(&mut self) -> Result<()> {
        let (cx, scope) = (self.cx, self.scope);
        let is_distinct = |slot: &Slot<'a>| scope.source.syntax(slot.definition).child(Rule::distinct).is_some();
        let mut stack = Vec::new();
        for root in scope.nodes.values() {
            stack.push((root, false));
            while let Some((slot, operands_done)) = stack.pop() {
                let definition = scope.source.syntax(slot.definition);
                if operands_done {
                    let mut data = self.node_data(definition.children().last().expect("a definition has a node"))?;
                    let reserved = slot.node.get().copied();
                    // The peers make a node that holds itself distinct.
                    data.distinct =
                        is_distinct(slot) || reserved.is_some_and(|node| data.operands.contains(&node.into()));
                    match reserved {
                        Some(node) => cx.define_node(node, data),
                        None => _ = slot.node.set(cx.intern_node(data)),
                    }
                } else if !slot.started.load(Ordering::Relaxed) {
                    slot.started.store(true, Ordering::Relaxed);
                    stack.push((slot, true));
                    for name in definition.descendants().skip(2).filter(|name| name.rule() == Rule::node_name) {
                        let operand = self.slot(name.text())?;
                        if !operand.started.load(Ordering::Relaxed) && !is_distinct(operand) {
                            stack.push((operand, false));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// `!name = !{...}`
    pub(super) fn named_nodes(&mut self, list: Syntax<'a>) -> Result<(Symbol, Vec<Node>)> {
        let mut parts = list.children();
        let name = self.kind_name(parts.expect().text());
        Ok((name, parts.map(|node| self.node(node)).collect::<Result<_>>()?))
    }

    fn kind_name(&mut self, text: &'a str) -> Symbol {
        *self.cache.kinds.entry(text).or_insert_with(|| self.cx.symbol(unescape(&text[1..])))
    }

    /// `!N`, or a node written in place.
    #[inline]
    pub(super) fn node(&mut self, syntax: Syntax<'a>) -> Result<Node> {
        match syntax.rule() {
            Rule::node_name => Ok(*self.slot(syntax.text())?.node.get_or_init(|| self.cx.reserve_node())),
            Rule::tuple | Rule::specialized | Rule::field_list => {
                self.nested(syntax.text(), |this| Ok(this.cx.intern_node(this.node_data(syntax)?)))
            }
            _ => fail!(syntax, "expected a metadata node"),
        }
    }

    /// The next operand of a node, which may be a type and a constant.
    pub(super) fn metadata(&mut self, first: Syntax<'a>, rest: &mut Children<'a>) -> Result<Md> {
        let text = first.text();
        Ok(match first.rule() {
            Rule::null => Md::Null,
            Rule::bare => as_number(text).map_or_else(|| Md::Word(self.cx.symbol(text)), Md::Int),
            Rule::string => Md::String(self.symbol(text)?),
            Rule::metadata_string => Md::String(self.symbol(&text[1..])?),
            Rule::ty => {
                let ty = self.ty(first)?;
                Md::Const(self.constant(ty, rest.expect())?)
            }
            _ => Md::Node(self.node(first)?),
        })
    }

    fn node_data(&mut self, syntax: Syntax<'a>) -> Result<NodeData> {
        let mut parts = syntax.children();
        let mut operands = SmallVec::<[Md; 16]>::new();
        while let Some(part) = parts.next() {
            if !matches!(part.rule(), Rule::node_kind | Rule::key) {
                operands.push(self.metadata(part, &mut parts)?);
            }
        }
        let schema = (syntax.rule() != Rule::tuple).then(|| self.schema(syntax, operands.len())).transpose()?;
        Ok(NodeData { distinct: false, schema, operands: operands.as_slice().into() })
    }

    /// Kinds and keys have no digits, so all nodes of one shape have one schema.
    /// A `{...}` field has the schema of the empty kind.
    fn schema(&mut self, syntax: Syntax<'a>, operands: usize) -> Result<Schema> {
        if let Some(&known) = self.cache.schemas.get(&syntax.shape()) {
            return Ok(known);
        }
        let kind = self.cx.symbol(syntax.child(Rule::node_kind).map_or("", |kind| &kind.text()[1..]));
        let mut keys = crate::IndexSet::default();
        for key in syntax.children().filter(|child| child.rule() == Rule::key) {
            if !keys.insert(self.cx.symbol(key.text().trim_end_matches(':'))) {
                fail!(key, "this field is given twice");
            }
        }
        if !keys.is_empty() && keys.len() != operands {
            fail!(syntax, "each field of this node needs a name");
        }
        let schema = self.cx.intern_schema(SchemaData { kind, keys: keys.into_iter().collect() });
        self.cache.schemas.insert(syntax.shape(), schema);
        Ok(schema)
    }

    /// Interns attachments. An instruction's `!dbg` goes to `location` instead.
    #[inline]
    pub(super) fn attachments(
        &mut self,
        attachments: impl Iterator<Item = Syntax<'a>>,
        mut location: Option<&mut Option<Node>>,
    ) -> Result<Attachments> {
        let mut list = SmallVec::new();
        for attachment in attachments {
            let mut parts = attachment.children();
            let (kind, node) = (parts.expect().text(), self.node(parts.expect())?);
            match &mut location {
                Some(location) if kind == "!dbg" => **location = Some(node),
                _ => list.push((self.kind_name(kind), node)),
            }
        }
        if list.is_empty() {
            return Ok(Attachments::EMPTY);
        }
        Ok(*self.cache.attachments.entry(list).or_insert_with_key(|list| self.cx.intern_attachments(list)))
    }
}
