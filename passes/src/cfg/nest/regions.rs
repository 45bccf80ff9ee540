//! Cuts a reducible CFG into acyclic regions: the function's top level, and the body of each loop.
//!
//! In its parent's region a loop is one node, followed by tests that send its lanes on to their targets. An edge
//! out of several loops is a target in one region only, and in the regions between it is part of a single
//! "everything else" edge that breaks again. That keeps the tests at depth plus exits, not their product.

use std::ops::Range;

use waveopt_ir::analysis::{Cfg, Loop, Loops};
use waveopt_ir::{Block, Body, Op};

use crate::cfg::reroute::{Label, distinct_successors};

/// An index into [`Regions::nodes`].
pub type NodeId = u32;

/// More exit targets than this are told apart by a switch, since a chain of ifs nests one level for each.
const LONGEST_CHAIN: usize = 8;

pub struct Regions {
    /// In topological order. The header of a loop comes right after the loop's own node.
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// For each loop, the block that serves as its latch and so belongs to no region.
    pub latches: Vec<Option<Block>>,
}

pub struct Node {
    pub kind: NodeKind,
    pub region: Option<Loop>,
    pub is_switch: bool,
    /// The label of the block that lanes run first here.
    pub label: Label,
    edges: Range<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    Block(Block),
    Loop(Loop),
    /// A test of where the lanes that left a loop are bound.
    Dispatch,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: Target,
    /// The original target. The last edge of a dispatch may stand for many.
    pub label: Label,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Node(NodeId),
    Continue,
    Break,
}

const UNRESOLVED: Target = Target::Node(NodeId::MAX);

struct OpenLoop {
    id: Loop,
    node: NodeId,
    /// Its targets in the region just outside.
    exits: Vec<Edge>,
    /// The depth of the outermost region that an edge from inside goes to.
    outermost: usize,
}

struct Cutter<'a> {
    loops: &'a Loops,
    regions: Regions,
    open: Vec<OpenLoop>,
    /// By label, the last loop to list it among its exits.
    listed_by: Vec<Option<Loop>>,
}

impl Regions {
    pub fn new(body: &Body, cfg: &Cfg, loops: &Loops) -> Self {
        let is_inert = |inst| matches!(body.op(inst), Op::Br | Op::Phi) || body.op(inst).is_debug();
        let own_latch = |id: Loop| {
            let mut latches = loops.latches(cfg, id);
            let first = latches.next().filter(|&latch| latch != loops.header(id) && body.insts(latch).all(is_inert));
            first.filter(|_| latches.next().is_none())
        };
        let count = loops.order().len();
        let regions = Self {
            nodes: Vec::with_capacity(count + loops.len()),
            edges: Vec::with_capacity(cfg.edge_count() + loops.len()),
            latches: loops.iter().map(own_latch).collect(),
        };
        let mut cutter = Cutter { loops, regions, open: Vec::new(), listed_by: vec![None; count] };
        let mut node_of = Vec::with_capacity(count);
        for (label, &block) in (0..).zip(loops.order()) {
            node_of.push(cutter.regions.nodes.len() as NodeId);
            cutter.add_block(block, label, cfg, body);
            while let Some(done) = cutter.open.pop_if(|open| loops.range(open.id).end == label as usize + 1) {
                cutter.close(done);
            }
        }
        let mut regions = cutter.regions;
        for edge in regions.edges.iter_mut().filter(|edge| edge.to == UNRESOLVED) {
            edge.to = Target::Node(node_of[edge.label as usize]);
        }
        regions
    }

    pub fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }

    pub fn edges(&self, node: NodeId) -> &[Edge] {
        let Range { start, end } = self.node(node).edges;
        &self.edges[start as usize..end as usize]
    }

    /// The nodes that `node` leads to within its region.
    pub fn successors(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        self.edges(node).iter().filter_map(|edge| match edge.to {
            Target::Node(to) => Some(to),
            Target::Continue | Target::Break => None,
        })
    }

    pub fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }
}

impl Cutter<'_> {
    fn push_node(&mut self, kind: NodeKind, label: Label, is_switch: bool, edges: &[Edge]) -> NodeId {
        let (region, edges) = (self.open.last().map(|open| open.id), self.push_edges(edges));
        self.regions.nodes.push(Node { kind, region, is_switch, label, edges });
        self.regions.ids().end - 1
    }

    fn push_edges(&mut self, edges: &[Edge]) -> Range<u32> {
        let start = self.regions.edges.len() as u32;
        self.regions.edges.extend_from_slice(edges);
        start..self.regions.edges.len() as u32
    }

    fn is_latch(&self, block: Block) -> bool {
        self.loops.innermost(block).is_some_and(|id| self.regions.latches[id.index()] == Some(block))
    }

    fn add_block(&mut self, block: Block, label: Label, cfg: &Cfg, body: &Body) {
        if let Some(id) = self.loops.headed_by(block) {
            let node = self.push_node(NodeKind::Loop(id), label, false, &[]);
            self.open.push(OpenLoop { id, node, exits: Vec::new(), outermost: usize::MAX });
        } else if self.is_latch(block) {
            return;
        }
        let targets = distinct_successors(cfg.successors(block));
        let edges: smallvec::SmallVec<[Edge; 2]> = targets.iter().map(|&target| self.edge(block, target)).collect();
        let is_switch = edges.len() > 1 && body.terminator(block).is_some_and(|inst| body.op(inst) == Op::Switch);
        self.push_node(NodeKind::Block(block), label, is_switch, &edges);
    }

    fn edge(&mut self, from: Block, target: Block) -> Edge {
        let label = self.loops.position(target).expect("a reachable block leads to reachable blocks") as Label;
        let depth = self.loops.block_depth(target) as usize;
        let (to, depth) = match self.loops.headed_by(target) {
            Some(id) if self.loops.contains(id, from) => (Target::Continue, depth),
            Some(_) => (UNRESOLVED, depth - 1),
            None if self.is_latch(target) => (Target::Continue, depth),
            None => (UNRESOLVED, depth),
        };
        let edge = Edge { to, label };
        let Some(left) = self.open.get_mut(depth) else { return edge };
        if self.listed_by[label as usize].replace(left.id) != Some(left.id) {
            left.exits.push(edge);
        }
        self.note_escape(depth);
        Edge { to: Target::Break, label }
    }

    fn note_escape(&mut self, depth: usize) {
        if let Some(innermost) = self.open.last_mut() {
            innermost.outermost = innermost.outermost.min(depth);
        }
    }

    /// Connects a finished loop to its targets.
    fn close(&mut self, OpenLoop { node, mut exits, outermost, .. }: OpenLoop) {
        if outermost < self.open.len() {
            exits.push(Edge { to: Target::Break, label: Label::MAX });
            self.note_escape(outermost);
        }
        let link = |to: NodeId| Edge { to: Target::Node(to), label: Label::MAX };
        let first = [link(self.regions.ids().end)];
        self.regions.nodes[node as usize].edges = self.push_edges(if exits.len() > 1 { &first } else { &exits });
        if exits.len() > LONGEST_CHAIN {
            self.push_node(NodeKind::Dispatch, Label::MAX, true, &exits);
            return;
        }
        let mut rest = &exits[..];
        while let [exit, others @ ..] = rest
            && let Some(&last) = others.last()
        {
            let otherwise = if others.len() == 1 { last } else { link(self.regions.ids().end + 1) };
            self.push_node(NodeKind::Dispatch, Label::MAX, false, &[*exit, otherwise]);
            rest = others;
        }
    }
}
