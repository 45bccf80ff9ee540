//! Dominators and post-dominators, by Lengauer and Tarjan's algorithm with path compression.

use super::search::{NONE, Search};
use super::{Cfg, Forest};
use crate::{Block, Body, Inst, Use};

/// Which blocks lie on every path from the entry to a block.
///
/// As in LLVM, an unreachable block is dominated by every block and dominates no reachable one.
#[derive(Clone, Debug)]
pub struct Dominators {
    tree: Tree,
}

impl Dominators {
    /// The dominator tree of `cfg`.
    pub fn new(cfg: &Cfg) -> Self {
        let sources =
            |node: u32| cfg.predecessors(Block::from_index(node as usize)).iter().map(|from| from.index() as u32);
        Self { tree: Tree::new(&cfg.search, sources) }
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    #[inline]
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.tree.parent(block)
    }

    /// Whether `a` dominates `b`, in constant time. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.tree.contains(a, b)
    }

    /// Whether `a` dominates `b` and is another block.
    #[inline]
    pub fn strictly_dominates(&self, a: Block, b: Block) -> bool {
        a != b && self.dominates(a, b)
    }

    /// Whether the block of `definition` dominates the block in which `used` reads it. Order within a block, and
    /// the edge on which an `invoke` yields its result, are left to the caller.
    pub fn reaches(&self, body: &Body, definition: Inst, used: Use) -> bool {
        self.dominates(body.block_of(definition), body.block_of_use(used))
    }

    /// The deepest block that dominates both, in logarithmic time. An unreachable block gives way to the other.
    pub fn common_dominator(&self, a: Block, b: Block) -> Block {
        self.tree.meet(a, b)
    }

    /// The deepest of `block` and its dominators that passes `test`, or else the entry, in logarithmic time.
    /// Whatever dominates a block that passes must pass too.
    pub fn climb(&self, block: Block, test: impl Fn(Block) -> bool) -> Block {
        let Tree { forest, preorder, .. } = &self.tree;
        let Some(place) = self.tree.place(block) else { return block };
        preorder[forest.climb(place, |above| test(preorder[above as usize])) as usize]
    }

    /// The number of strict dominators; zero for an unreachable block.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.tree.place(block).map_or(0, |place| self.tree.forest.depth(place))
    }

    /// The blocks whose immediate dominator is `block`, in reverse post-order.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.tree.children(block)
    }

    /// The reachable blocks, each followed at once by those it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.tree.preorder
    }

    /// The part of [`Dominators::preorder`] that `block` dominates, starting with itself.
    #[inline]
    pub fn range(&self, block: Block) -> std::ops::Range<usize> {
        self.tree.place(block).map_or(0..0, |place| place as usize..self.tree.ends[place as usize] as usize)
    }
}

/// Which blocks lie on every path from a block to the end of the function.
///
/// Every block without a successor is an end. So is one block of each endless loop, so that all reachable
/// blocks are in the tree.
#[derive(Clone, Debug)]
pub struct PostDominators {
    tree: Tree,
    /// Stands for the end of the function, above all real ends.
    exit: Block,
}

impl PostDominators {
    /// The post-dominator tree of `cfg`.
    pub fn new(cfg: &Cfg) -> Self {
        let exit = cfg.bound() as u32;
        let mut search = Search::new(cfg.bound() + 1);
        search.add(exit, NONE);
        let edge = |node: u32, k: usize| {
            let from = *cfg.predecessors(Block::from_index(node as usize)).get(k)?;
            Some(if cfg.is_reachable(from) { from.index() as u32 } else { exit })
        };
        let mut is_end = vec![false; cfg.bound()];
        let returns = cfg.postorder().filter(|&block| cfg.successors(block).is_empty());
        for block in returns.chain(cfg.postorder()) {
            if search.number[block.index()] == NONE {
                is_end[block.index()] = true;
                search.explore(block.index() as u32, 0, edge);
            }
        }
        search.postorder.push(exit);
        let sources = |node: u32| {
            let targets = cfg.successors(Block::from_index(node as usize)).iter().map(|to| to.index() as u32);
            targets.chain(is_end[node as usize].then_some(exit))
        };
        Self { tree: Tree::new(&search, sources), exit: Block::from_index(exit as usize) }
    }

    /// The immediate post-dominator, or `None` if the paths from `block` meet only at the function's end.
    pub fn ipdom(&self, block: Block) -> Option<Block> {
        self.tree.parent(block).filter(|&parent| parent != self.exit)
    }

    /// Whether `a` post-dominates `b`, in constant time. A block post-dominates itself.
    pub fn post_dominates(&self, a: Block, b: Block) -> bool {
        a == b || (a != self.exit && self.tree.place(b).is_some() && self.tree.contains(a, b))
    }

    /// The nearest block that post-dominates both.
    pub fn common_post_dominator(&self, a: Block, b: Block) -> Option<Block> {
        Some(self.tree.meet(a, b)).filter(|&block| block != self.exit)
    }

    /// The blocks whose immediate post-dominator is `block`.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.tree.children(block)
    }
}

/// A dominator tree, stored in preorder so that a subtree is a range.
#[derive(Clone, Debug)]
struct Tree {
    places: Vec<u32>,
    preorder: Vec<Block>,
    ends: Vec<u32>,
    forest: Forest,
}

impl Tree {
    fn new<I: Iterator<Item = u32>>(search: &Search, sources: impl Fn(u32) -> I) -> Self {
        let count = search.preorder.len();
        let mut nodes = immediate_dominators(search, sources);
        for number in (1..count).rev() {
            let Node { idom, size, .. } = nodes[number];
            nodes[idom as usize].size += size;
        }
        let mut places = vec![NONE; search.number.len()];
        let mut preorder = vec![Block::from_index(0); count];
        let mut ends = vec![0; count];
        for &node in search.postorder.iter().rev() {
            let number = search.number[node as usize] as usize;
            let Node { idom, size, .. } = nodes[number];
            let place = nodes[idom as usize].free;
            nodes[idom as usize].free += size;
            nodes[number].free = place + 1;
            places[node as usize] = place;
            preorder[place as usize] = Block::from_index(node as usize);
            ends[place as usize] = place + size;
        }
        let mut forest = Forest::with_capacity(count);
        for block in &preorder {
            let number = search.number[block.index()] as usize;
            let parent = search.preorder[nodes[number].idom as usize].node;
            forest.push((number > 0).then(|| places[parent as usize]));
        }
        Self { places, preorder, ends, forest }
    }

    #[inline]
    fn place(&self, block: Block) -> Option<u32> {
        self.places.get(block.index()).copied().filter(|&place| place != NONE)
    }

    fn parent(&self, block: Block) -> Option<Block> {
        Some(self.preorder[self.forest.parent(self.place(block)?)? as usize])
    }

    #[inline]
    fn contains(&self, above: Block, below: Block) -> bool {
        let Some(below) = self.place(below) else { return true };
        self.place(above).is_some_and(|above| (above..self.ends[above as usize]).contains(&below))
    }

    fn meet(&self, a: Block, b: Block) -> Block {
        match (self.place(a), self.place(b)) {
            (Some(a), Some(b)) => self.preorder[self.forest.meet(a, b) as usize],
            (Some(_), None) => a,
            (None, _) => b,
        }
    }

    fn children(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let (first, end) = self.place(block).map_or((0, 0), |place| (place + 1, self.ends[place as usize]));
        let within = move |place: u32| (place < end).then_some(place);
        std::iter::successors(within(first), move |&child| within(self.ends[child as usize]))
            .map(|child| self.preorder[child as usize])
    }
}

/// Working state for one node. All links are preorder numbers of the search.
#[derive(Clone, Copy)]
struct Node {
    semi: u32,
    /// The node of least semidominator on the compressed path to `ancestor`.
    best: u32,
    ancestor: u32,
    idom: u32,
    /// The first of the nodes that wait for this one as their semidominator, chained by `next`.
    bucket: u32,
    next: u32,
    size: u32,
    /// The preorder place for this node's next child.
    free: u32,
}

fn immediate_dominators<I: Iterator<Item = u32>>(search: &Search, sources: impl Fn(u32) -> I) -> Vec<Node> {
    let fresh = |n| Node { semi: n, best: n, ancestor: NONE, idom: 0, bucket: NONE, next: NONE, size: 1, free: 0 };
    let mut nodes: Vec<Node> = (0..search.preorder.len() as u32).map(fresh).collect();
    let mut path = Vec::new();
    for number in (1..nodes.len()).rev() {
        let visit = search.preorder[number];
        for source in sources(visit.node).map(|source| search.number[source as usize]).filter(|&n| n != NONE) {
            let best = least_on_path(&mut nodes, source, &mut path);
            nodes[number].semi = nodes[number].semi.min(nodes[best as usize].semi);
        }
        let semi = nodes[number].semi as usize;
        nodes[number].next = std::mem::replace(&mut nodes[semi].bucket, number as u32);
        nodes[number].ancestor = visit.parent;
        let mut waiting = std::mem::replace(&mut nodes[visit.parent as usize].bucket, NONE);
        while waiting != NONE {
            let best = least_on_path(&mut nodes, waiting, &mut path);
            let lower = nodes[best as usize].semi < nodes[waiting as usize].semi;
            nodes[waiting as usize].idom = if lower { best } else { visit.parent };
            waiting = nodes[waiting as usize].next;
        }
    }
    for number in 1..nodes.len() {
        if nodes[number].idom != nodes[number].semi {
            nodes[number].idom = nodes[nodes[number].idom as usize].idom;
        }
    }
    nodes
}

/// The node of least semidominator between `start` and the root of its linked tree, compressing that path.
fn least_on_path(nodes: &mut [Node], start: u32, path: &mut Vec<u32>) -> u32 {
    let mut node = start;
    while nodes.get(nodes[node as usize].ancestor as usize).is_some_and(|above| above.ancestor != NONE) {
        path.push(node);
        node = nodes[node as usize].ancestor;
    }
    while let Some(node) = path.pop() {
        let above = nodes[nodes[node as usize].ancestor as usize];
        if nodes[above.best as usize].semi < nodes[nodes[node as usize].best as usize].semi {
            nodes[node as usize].best = above.best;
        }
        nodes[node as usize].ancestor = above.ancestor;
    }
    nodes[start as usize].best
}
