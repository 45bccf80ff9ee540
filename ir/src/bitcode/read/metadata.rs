//! Reads a block of metadata, whose nodes may refer to later ones and form cycles.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Input, Tables, lookup};
use crate::bitcode::debug_nodes::{LOCATION, LOCATION_SCOPE, Layout, Schemas};
use crate::bitcode::error::{Result, ensure, fault};
use crate::bitcode::records::{Maybe, MetadataRecord, Rest};
use crate::{Attachments, Context, Md, Node, NodeData, Symbol, Type};

/// What a metadata id stands for.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Ready(Md),
    /// A value of the current function, which may come later.
    Local {
        id: u32,
        ty: Type,
    },
    /// A node that is not built yet, by its place in the block's list of them.
    Waiting(usize),
    /// A node whose operands are being built. If one leads back to it, it needs its identity early.
    Open(Option<Node>),
}

#[derive(Default)]
pub(super) struct MetadataTable {
    pub(super) slots: Vec<Slot>,
    kinds: FxHashMap<u32, Symbol>,
    schemas: Schemas,
}

struct WaitingNode {
    id: usize,
    offset: usize,
    /// `None` for a tuple, whose numbers are laid out alike: the "distinct" bit, then ids plus one.
    layout: Option<&'static Layout>,
    numbers: Range<usize>,
}

/// The nodes of one block.
#[derive(Default)]
struct Waiting {
    nodes: Vec<WaitingNode>,
    numbers: Vec<u64>,
}

impl Waiting {
    fn push(&mut self, id: usize, offset: usize, layout: Option<&'static Layout>, parts: [&[u64]; 2]) -> Slot {
        let start = self.numbers.len();
        parts.iter().for_each(|part| self.numbers.extend_from_slice(part));
        if layout.is_some_and(|layout| layout.code == LOCATION.code)
            && let Some(scope) = self.numbers.get_mut(start + LOCATION_SCOPE)
        {
            *scope = scope.saturating_add(1);
        }
        self.nodes.push(WaitingNode { id, offset, layout, numbers: start..self.numbers.len() });
        Slot::Waiting(self.nodes.len() - 1)
    }
}

/// Reads one block, and returns its named lists.
pub(super) fn read_metadata(
    input: &mut Input<'_>,
    cx: &Context,
    tables: &mut Tables,
) -> Result<Vec<(Symbol, Vec<Node>)>> {
    let (mut waiting, mut next_name) = (Waiting::default(), None);
    let mut lists: Vec<(usize, Symbol, Rest<u32>)> = Vec::new();
    while let Some(code) = input.next_code()? {
        let (id, offset) = (tables.metadata.slots.len(), input.stream.offset());
        let slot = match Layout::with_code(code) {
            Some(layout) => waiting.push(id, offset, Some(layout), [&[], &input.operands]),
            None => match input.decode(code, 0)? {
                MetadataRecord::String { bytes } => Slot::Ready(Md::String(cx.symbol(bytes))),
                MetadataRecord::Node { .. } => waiting.push(id, offset, None, [&[0], &input.operands]),
                MetadataRecord::DistinctNode { .. } => waiting.push(id, offset, None, [&[1], &input.operands]),
                MetadataRecord::Value { ty, id } => {
                    match tables.values.get(id as usize).and_then(|value| value.as_const()) {
                        Some(constant) => Slot::Ready(Md::Const(constant)),
                        None => Slot::Local { id, ty: tables.ty(ty)? },
                    }
                }
                MetadataRecord::Name { name } => {
                    next_name = (!name.is_empty()).then(|| cx.symbol(name));
                    continue;
                }
                MetadataRecord::NamedList { nodes } => {
                    lists.push((offset, next_name.take().ok_or_else(|| fault!("named metadata has no name"))?, nodes));
                    continue;
                }
                MetadataRecord::Kind { id, name } => {
                    ensure!(!name.is_empty(), "metadata kind {id} has no name");
                    tables.metadata.kinds.insert(id, cx.symbol(name));
                    continue;
                }
                MetadataRecord::Attachment { .. } => return Err(fault!("an attachment stands outside its block")),
            },
        };
        tables.metadata.slots.push(slot);
    }
    let table = &mut tables.metadata;
    table.build_nodes(input, cx, &waiting)?;
    let list = |(offset, name, ids): (usize, Symbol, Rest<u32>)| {
        input.revisited = Some(offset);
        Ok((name, ids.iter().map(|&id| table.node(id)).collect::<Result<_>>()?))
    };
    lists.into_iter().map(list).collect()
}

/// The metadata for an id plus one.
fn resolve(slots: &[Slot], reference: u64) -> Result<Md> {
    let Some(id) = reference.checked_sub(1) else { return Ok(Md::Null) };
    match usize::try_from(id).ok().and_then(|id| slots.get(id)) {
        Some(&Slot::Ready(md)) => Ok(md),
        Some(&Slot::Open(Some(node))) => Ok(Md::Node(node)),
        Some(_) => Err(fault!("metadata {id} is a value that a node cannot hold")),
        None => Err(fault!("metadata {id} is not defined")),
    }
}

impl MetadataTable {
    /// Builds each node after its operands, without recursion.
    fn build_nodes(&mut self, input: &mut Input<'_>, cx: &Context, waiting: &Waiting) -> Result<()> {
        enum Step {
            Visit(u64),
            Build(usize),
        }
        let mut steps: Vec<_> = waiting.nodes.iter().rev().map(|node| Step::Visit(node.id as u64 + 1)).collect();
        while let Some(step) = steps.pop() {
            match step {
                Step::Visit(reference) => match self.slots.get_mut((reference as usize).wrapping_sub(1)) {
                    Some(Slot::Open(identity @ None)) => *identity = Some(cx.reserve_node()),
                    Some(&mut Slot::Waiting(index)) => {
                        let node = &waiting.nodes[index];
                        let numbers = &waiting.numbers[node.numbers.clone()];
                        self.slots[node.id] = Slot::Open(None);
                        steps.push(Step::Build(index));
                        match node.layout {
                            Some(layout) => steps.extend(layout.references(numbers).map(Step::Visit)),
                            None => steps.extend(numbers[1..].iter().copied().map(Step::Visit)),
                        }
                    }
                    _ => {}
                },
                Step::Build(index) => {
                    let node = &waiting.nodes[index];
                    input.revisited = Some(node.offset);
                    self.build_node(cx, node, &waiting.numbers[node.numbers.clone()])?;
                }
            }
        }
        Ok(())
    }

    fn build_node(&mut self, cx: &Context, node: &WaitingNode, numbers: &[u64]) -> Result<()> {
        let operand = |reference| resolve(&self.slots, reference);
        let data = match node.layout {
            Some(layout) => layout.decode(cx, numbers, &mut self.schemas, operand)?,
            None => {
                let operands = numbers[1..].iter().copied().map(operand).collect::<Result<SmallVec<[Md; 16]>>>()?;
                NodeData { distinct: numbers[0] != 0, schema: None, operands: operands[..].into() }
            }
        };
        let built = match self.slots[node.id] {
            Slot::Open(Some(identity)) => {
                cx.define_node(identity, data);
                identity
            }
            _ => cx.intern_node(data),
        };
        self.slots[node.id] = Slot::Ready(Md::Node(built));
        Ok(())
    }

    fn node(&self, id: u32) -> Result<Node> {
        match lookup(&self.slots, id, "metadata")? {
            Slot::Ready(Md::Node(node)) => Ok(node),
            _ => Err(fault!("metadata {id} is not a node")),
        }
    }

    /// The `!DILocation` of an instruction. With no scope there is none.
    pub(super) fn location(
        &mut self,
        cx: &Context,
        [line, column]: [u32; 2],
        links: [Maybe; 2],
    ) -> Result<Option<Node>> {
        let [scope, inlined_at] = links.map(|Maybe(id)| id.map_or(0, |id| u64::from(id) + 1));
        if scope == 0 {
            return Ok(None);
        }
        let record = [0, line.into(), column.into(), scope, inlined_at];
        let data = LOCATION.decode(cx, &record, &mut self.schemas, |reference| resolve(&self.slots, reference))?;
        Ok(Some(cx.intern_node(data)))
    }

    /// A list of attachments from pairs of kind and node.
    pub(super) fn attachments(&self, cx: &Context, pairs: &[[u32; 2]]) -> Result<Attachments> {
        let attachment = |&[kind, node]: &[u32; 2]| {
            Ok((*self.kinds.get(&kind).ok_or_else(|| fault!("metadata kind {kind} is not defined"))?, self.node(node)?))
        };
        Ok(cx.intern_attachments(&pairs.iter().map(attachment).collect::<Result<SmallVec<[_; 4]>>>()?))
    }
}
