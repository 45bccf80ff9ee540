//! Gives every type, constant, attribute list and piece of metadata the number by which records name it.
//!
//! Parts are numbered before what they are part of. Numbers follow the order of the module, never that of handles.

use std::cmp::Reverse;
use std::hash::Hash;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::constants::stored_parts;
use crate::bitcode::codes::FUNCTION_SLOT;
use crate::bitcode::error::{Result, WriteError, ensure, fault};
use crate::bitcode::records::Maybe;
use crate::{
    Attachments, AttrList, AttrSet, Body, Const, ConstKind, Context, Global, GlobalKind, HandleMap, IndexMap, IndexSet,
    Md, Module, Op, Symbol, Type, TypeKind,
};

/// The attachment kinds that LLVM 3.7 numbers itself.
const FIXED_KINDS: &str = "dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope noalias nontemporal \
    llvm.mem.parallel_loop_access nonnull dereferenceable dereferenceable_or_null";

pub(super) struct Numbering<'a> {
    cx: &'a Context,
    pub(super) types: Vec<Type>,
    type_ids: HandleMap<Type, Option<u32>>,
    open_structs: HandleMap<Type, bool>,
    /// The constants whose types, and whose parts' types, are numbered.
    typed_constants: HandleMap<Const, bool>,
    /// Variables, then functions, then aliases. Their addresses are the first values.
    pub(super) globals: Vec<Global>,
    /// The constants in scope, in order. A function's arguments come between the module's and its own.
    pub(super) constants: Vec<Const>,
    constant_ids: HandleMap<Const, Option<u32>>,
    /// The constants that wait for a number, and how often each is used.
    wanted: IndexMap<Const, u32>,
    pub(super) metadata: IndexSet<Md>,
    seen_metadata: FxHashSet<Md>,
    attachment_lists: IndexSet<Attachments>,
    pub(super) kinds: IndexSet<Symbol>,
    pub(super) attribute_lists: IndexSet<AttrList>,
    pub(super) attribute_groups: IndexSet<(u32, AttrSet)>,
}

enum Step<T> {
    Enter(T),
    Leave(T),
}

fn index_of<T: Hash + Eq>(set: &IndexSet<T>, item: T) -> Option<u32> {
    set.get_index_of(&item).map(|index| index as u32)
}

impl<'a> Numbering<'a> {
    pub(super) fn of(module: &'a Module) -> Result<Self, WriteError> {
        let cx = &module.cx;
        let mut globals: Vec<_> = cx.globals().collect();
        globals.sort_by_key(|&global| match cx.global(global).kind {
            GlobalKind::Variable(_) => 0,
            GlobalKind::Function(_) => 1,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => 2,
        });
        let mut ids = Self {
            cx,
            types: Vec::new(),
            type_ids: HandleMap::default(),
            open_structs: HandleMap::default(),
            typed_constants: HandleMap::default(),
            constants: globals.iter().map(|&global| cx.address_of(global)).collect(),
            globals: globals.clone(),
            constant_ids: HandleMap::default(),
            wanted: IndexMap::default(),
            metadata: IndexSet::default(),
            seen_metadata: FxHashSet::default(),
            attachment_lists: IndexSet::default(),
            kinds: IndexSet::default(),
            attribute_lists: IndexSet::default(),
            attribute_groups: IndexSet::default(),
        };
        for (id, &global) in (0..).zip(&globals) {
            ids.constant_ids[cx.address_of(global)] = Some(id);
            ids.add_type(cx.const_type(cx.address_of(global)));
        }
        for &global in &globals {
            ids.add_global(global).map_err(|fault| fault.in_global(cx, global))?;
        }
        ids.add_type(Type::METADATA);
        for (&name, nodes) in &cx.named_metadata {
            let added = nodes.iter().try_for_each(|&node| ids.add_metadata(node.into()));
            added.map_err(|fault| fault.at(format!("!{}", cx.str(name))))?;
        }
        for body in module.bodies() {
            ids.add_body(body).map_err(|fault| fault.in_global(cx, body.function()))?;
        }
        ids.number_wanted(globals.len() as u32);
        ids.number_kinds();
        Ok(ids)
    }

    fn add_global(&mut self, global: Global) -> Result<()> {
        let data = self.cx.global(global);
        for constant in data.constants() {
            self.add_types_of(constant)?;
            self.want(constant);
        }
        if let Some(function) = data.function() {
            self.add_attributes(function.attributes);
        }
        self.add_attachments(data.attachments)
    }

    fn add_body(&mut self, body: &Body) -> Result<()> {
        let cx = self.cx;
        self.add_type(Type::LABEL);
        let mut last_location = None;
        for inst in body.all_insts() {
            let data = body.inst(inst);
            for constant in body.operands(inst).iter().filter_map(|operand| operand.as_const()) {
                self.add_types_of(constant)?;
            }
            self.add_type(data.ty);
            self.add_attachments(data.attachments)?;
            match data.op {
                Op::Alloca { .. } => self.add_type(Type::I32),
                Op::Call(signature) | Op::DebugCall(signature) => {
                    self.add_attributes(cx.signature(signature).attributes);
                    for constant in super::body::metadata_arguments(cx, body, inst).filter_map(|value| value.as_const())
                    {
                        self.add_metadata(cx.as_metadata(constant).unwrap_or(Md::Const(constant)))?;
                    }
                }
                _ => {}
            }
            if let Some(location) = data.location.filter(|_| data.location != last_location) {
                cx.node_operands(location).iter().try_for_each(|&operand| self.add_metadata(operand))?;
                last_location = data.location;
            }
        }
        Ok(())
    }

    /// Only a named struct may be used before its record, so only those cut a cycle short.
    #[inline]
    fn add_type(&mut self, root: Type) {
        if self.type_ids[root].is_some() {
            return;
        }
        let (cx, mut steps) = (self.cx, vec![Step::Enter(root)]);
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(ty) | Step::Leave(ty) if self.type_ids[ty].is_some() => {}
                Step::Enter(ty) if self.open_structs[ty] => {}
                Step::Enter(ty) => {
                    self.open_structs[ty] = matches!(cx.kind(ty), TypeKind::Named { .. });
                    steps.push(Step::Leave(ty));
                    steps.extend(cx.contained_types(cx.struct_body(ty).unwrap_or(ty)).rev().map(Step::Enter));
                }
                Step::Leave(ty) => {
                    self.type_ids[ty] = Some(self.types.len() as u32);
                    self.types.push(ty);
                }
            }
        }
    }

    #[inline]
    fn add_types_of(&mut self, root: Const) -> Result<()> {
        if self.typed_constants[root] {
            return Ok(());
        }
        let (cx, mut work) = (self.cx, smallvec::SmallVec::<[Const; 8]>::from_slice(&[root]));
        while let Some(constant) = work.pop() {
            if !std::mem::replace(&mut self.typed_constants[constant], true) {
                let global = cx.as_global(constant);
                ensure!(global.is_none_or(|global| cx.is_listed(global)), "it uses a global that is not in the module");
                self.add_type(cx.const_type(constant));
                work.extend(cx.const_operands(constant).iter().copied());
            }
        }
        Ok(())
    }

    fn add_attributes(&mut self, list: AttrList) {
        if list != AttrList::EMPTY && self.attribute_lists.insert(list) {
            self.attribute_groups.extend(groups_of(self.cx, list));
        }
    }

    #[inline]
    fn add_attachments(&mut self, list: Attachments) -> Result<()> {
        if list == Attachments::EMPTY || !self.attachment_lists.insert(list) {
            return Ok(());
        }
        self.cx.attachments(list).iter().try_for_each(|&(_, node)| self.add_metadata(node.into()))
    }

    fn add_metadata(&mut self, root: Md) -> Result<()> {
        let (cx, mut steps) = (self.cx, smallvec::SmallVec::<[_; 16]>::new());
        steps.push(Step::Enter(root));
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(Md::Null | Md::Int(_) | Md::Word(_)) => {}
                // As in LLVM, metadata does not keep a global alive, and reads as null once it is gone.
                Step::Enter(Md::Const(constant))
                    if cx.as_global(constant).is_some_and(|global| !cx.is_listed(global)) => {}
                Step::Enter(md) if !self.seen_metadata.insert(md) => {}
                Step::Enter(md @ Md::Node(node)) => {
                    steps.push(Step::Leave(md));
                    steps.extend(cx.node_operands(node).iter().rev().map(|&operand| Step::Enter(operand)));
                }
                Step::Enter(md) | Step::Leave(md) => {
                    if let Md::Const(constant) = md {
                        self.add_types_of(constant)?;
                        self.want(constant);
                    }
                    self.metadata.insert(md);
                }
            }
        }
        Ok(())
    }

    /// DXC prints an instruction's attachments by the number of their kind, so the numbers must follow each list's order.
    fn number_kinds(&mut self) {
        let cx = self.cx;
        self.kinds.extend(FIXED_KINDS.split(' ').map(|kind| cx.symbol(kind)));
        let (mut kinds, mut edges) = (IndexSet::default(), Vec::new());
        for &list in &self.attachment_lists {
            let own = cx.attachments(list).iter().filter(|entry| !self.kinds.contains(&entry.0));
            let places: Vec<_> = own.map(|entry| kinds.insert_full(entry.0).0 as u32).collect();
            edges.extend(places.windows(2).map(|pair| (pair[0], pair[1])));
        }
        let order = petgraph::algo::toposort(&DiGraph::<(), ()>::from_edges(edges), None).unwrap_or_default();
        self.kinds.extend(order.into_iter().map(|place: NodeIndex| kinds[place.index()]));
        self.kinds.extend(kinds);
    }

    /// Asks for a number for a constant and its parts, which [`Self::number_wanted`] gives.
    #[inline]
    pub(super) fn want(&mut self, root: Const) {
        if self.constant_ids[root].is_some() {
            return;
        }
        if let Some(uses) = self.wanted.get_mut(&root) {
            *uses += 1;
            return;
        }
        let mut steps = smallvec::SmallVec::<[_; 8]>::new();
        steps.push(Step::Enter(root));
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(constant)
                    if self.constant_ids[constant].is_some() || self.wanted.contains_key(&constant) => {}
                Step::Enter(constant) => {
                    steps.push(Step::Leave(constant));
                    steps.extend(stored_parts(self.cx, constant).iter().rev().map(|&part| Step::Enter(part)));
                }
                Step::Leave(constant) => _ = self.wanted.insert(constant, 1),
            }
        }
    }

    /// Numbers the wanted constants from `first`. Those without parts go first, grouped by type so that it is seldom
    /// stated, and the most used last, where instructions reach them in the fewest bits.
    pub(super) fn number_wanted(&mut self, first: u32) {
        let mut wanted: Vec<_> = self.wanted.drain(..).collect();
        wanted.sort_by_cached_key(|&(constant, uses)| {
            let has_parts = matches!(
                self.cx.const_kind(constant),
                ConstKind::Aggregate(_) | ConstKind::Splat(_) | ConstKind::Expr(_)
            );
            if has_parts {
                (true, Reverse(0), 0)
            } else {
                (false, Reverse(self.ty(self.cx.const_type(constant))), uses)
            }
        });
        for (id, (constant, _)) in (first..).zip(wanted) {
            self.constant_ids[constant] = Some(id);
            self.constants.push(constant);
        }
    }

    /// Takes back the numbers of the constants from this place on, at the end of a function.
    pub(super) fn forget_constants(&mut self, from: usize) {
        self.constants.drain(from..).for_each(|constant| self.constant_ids[constant] = None);
    }

    #[inline]
    pub(super) fn ty(&self, ty: Type) -> u32 {
        self.type_ids[ty].expect("every type of a valid module is part of the type of some value")
    }

    pub(super) fn type_width(&self) -> u32 {
        usize::BITS - self.types.len().leading_zeros()
    }

    #[inline]
    pub(super) fn constant(&self, constant: Const) -> u32 {
        self.constant_ids[constant].expect("constants are numbered before they are written")
    }

    /// The type's number and the constant's.
    pub(super) fn typed_constant(&self, constant: Const) -> (u32, u32) {
        (self.ty(self.cx.const_type(constant)), self.constant(constant))
    }

    pub(super) fn md(&self, md: impl Into<Md>) -> Maybe {
        Maybe(index_of(&self.metadata, md.into()))
    }

    pub(super) fn required_md(&self, md: impl Into<Md>) -> Result<u32> {
        self.md(md).0.ok_or_else(|| fault!("a metadata operand is null"))
    }

    pub(super) fn attributes(&self, list: AttrList) -> Maybe {
        Maybe(if list == AttrList::EMPTY { None } else { index_of(&self.attribute_lists, list) })
    }

    /// Groups are numbered from one.
    pub(super) fn group(&self, group: (u32, AttrSet)) -> u32 {
        index_of(&self.attribute_groups, group).map_or(0, |index| index + 1)
    }

    /// The number of each kind of a list, and then of its node.
    pub(super) fn attachments(&self, list: Attachments) -> impl Iterator<Item = u32> {
        let numbers = |&(kind, node)| [index_of(&self.kinds, kind), self.md(node).0];
        self.cx.attachments(list).iter().flat_map(numbers).flatten()
    }
}

/// The slot and the attributes of each group of a list.
pub(super) fn groups_of(cx: &Context, list: AttrList) -> impl Iterator<Item = (u32, AttrSet)> {
    let data = cx.attr_list(list);
    let slots = (0..).zip(std::iter::once(data.result).chain(data.params.iter().copied()));
    slots.chain([(FUNCTION_SLOT, data.function)]).filter(|group| group.1 != AttrSet::EMPTY)
}
