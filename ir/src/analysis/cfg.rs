//! A snapshot of a function's edges and its depth-first orders.

use std::iter::Copied;
use std::slice::Iter;

use petgraph::visit::{
    GraphBase, GraphProp, IntoNeighbors, IntoNeighborsDirected, IntoNodeIdentifiers, NodeCount, NodeIndexable,
    Visitable,
};
use petgraph::{Directed, Direction};
use rustc_hash::FxHashSet;

use super::Adjacency;
use super::search::{NONE, Search};
use crate::{Block, Body};

/// The control-flow graph of a function, as it was when this was built.
///
/// Edges are listed once for each time a terminator names its target, as phis list them. A block made later
/// counts as unreachable and has no edges. `&Cfg` is a petgraph graph.
#[derive(Clone, Debug)]
pub struct Cfg {
    blocks: Vec<Block>,
    successors: Adjacency<Block>,
    predecessors: Adjacency<Block>,
    rpo: Vec<Block>,
    rpo_number: Vec<u32>,
    pub(super) search: Search,
}

impl Cfg {
    /// Reads the terminators of `body`.
    pub fn new(body: &Body) -> Self {
        let blocks: Vec<Block> = body.blocks().collect();
        let mut edges = Vec::new();
        for &block in &blocks {
            edges.extend(body.successors(block).map(|target| (block, target)));
        }
        Self::from_edges(blocks, &edges)
    }

    /// A graph with the given blocks, the first being the entry.
    pub fn from_edges(blocks: Vec<Block>, edges: &[(Block, Block)]) -> Self {
        let named = blocks.iter().chain(edges.iter().map(|(_, to)| to));
        let bound = named.map(|block| block.index() + 1).max().unwrap_or(0);
        let successors = Adjacency::new(bound, edges.iter().map(|&(from, to)| (from.index(), to)));
        let predecessors = Adjacency::new(bound, edges.iter().map(|&(from, to)| (to.index(), from)));
        let mut search = Search::new(bound);
        if let Some(entry) = blocks.first() {
            let edge = |node: u32, k: usize| successors.of(node as usize).get(k).map(|to: &Block| to.index() as u32);
            search.explore(entry.index() as u32, NONE, edge);
        }
        let rpo: Vec<Block> = search.postorder.iter().rev().map(|&node| Block::from_index(node as usize)).collect();
        let mut rpo_number = vec![NONE; bound];
        for (number, block) in rpo.iter().enumerate() {
            rpo_number[block.index()] = number as u32;
        }
        Self { blocks, successors, predecessors, rpo, rpo_number, search }
    }

    /// Every block in the order of the text, reachable or not.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// One more than the highest block index: the length of a table indexed by block.
    pub fn bound(&self) -> usize {
        self.rpo_number.len()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.successors.total()
    }

    /// The targets of the block's terminator, in its order.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.of(block.index())
    }

    /// The source of each edge into the block, in the order of the text. Unreachable ones are included.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.of(block.index())
    }

    /// The one block that all edges into `block` come from.
    pub fn unique_predecessor(&self, block: Block) -> Option<Block> {
        let sources = self.predecessors(block);
        sources.first().copied().filter(|first| sources.last() == Some(first))
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rpo_number(block).is_some()
    }

    /// The reachable blocks in reverse post-order: each comes after its predecessors, back edges aside.
    pub fn rpo(&self) -> &[Block] {
        &self.rpo
    }

    /// The reachable blocks in post-order.
    pub fn postorder(&self) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.rpo.iter().rev().copied()
    }

    /// The place of a reachable block in [`Cfg::rpo`].
    #[inline]
    pub fn rpo_number(&self, block: Block) -> Option<usize> {
        self.rpo_number.get(block.index()).filter(|&&number| number != NONE).map(|&number| number as usize)
    }

    /// Whether the reachable part has a cycle.
    pub fn has_cycle(&self) -> bool {
        let retreats = |from: Block, to: &Block| self.rpo_number[to.index()] <= self.rpo_number[from.index()];
        self.rpo.iter().any(|&from| self.successors(from).iter().any(|to| retreats(from, to)))
    }
}

impl GraphBase for Cfg {
    type NodeId = Block;
    type EdgeId = (Block, Block);
}

impl GraphProp for Cfg {
    type EdgeType = Directed;
}

impl NodeCount for Cfg {
    fn node_count(&self) -> usize {
        self.blocks.len()
    }
}

impl NodeIndexable for Cfg {
    fn node_bound(&self) -> usize {
        self.bound()
    }

    fn to_index(&self, block: Block) -> usize {
        block.index()
    }

    fn from_index(&self, index: usize) -> Block {
        Block::from_index(index)
    }
}

impl Visitable for Cfg {
    type Map = FxHashSet<Block>;

    fn visit_map(&self) -> Self::Map {
        FxHashSet::default()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl<'a> IntoNodeIdentifiers for &'a Cfg {
    type NodeIdentifiers = Copied<Iter<'a, Block>>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        self.blocks.iter().copied()
    }
}

impl<'a> IntoNeighbors for &'a Cfg {
    type Neighbors = Copied<Iter<'a, Block>>;

    fn neighbors(self, block: Block) -> Self::Neighbors {
        self.successors(block).iter().copied()
    }
}

impl<'a> IntoNeighborsDirected for &'a Cfg {
    type NeighborsDirected = Copied<Iter<'a, Block>>;

    fn neighbors_directed(self, block: Block, direction: Direction) -> Self::NeighborsDirected {
        match direction {
            Direction::Outgoing => self.successors(block).iter().copied(),
            Direction::Incoming => self.predecessors(block).iter().copied(),
        }
    }
}
