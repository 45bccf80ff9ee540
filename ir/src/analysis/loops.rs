//! The nest of loops, or of all cycles.
//!
//! Both come from one backward walk with union-find, from each header's back edges. A forward or cross edge joins
//! the walk only at the common ancestor of its ends, which keeps irreducible graphs almost linear too
//! (Ramalingam, "Identifying loops in almost linear time").

use std::ops::Range;

use petgraph::unionfind::UnionFind;

use super::search::NONE;
use super::{Adjacency, Cfg, Dominators, Forest};
use crate::Block;

/// A loop of one [`Loops`]. Loops are numbered in the order of their headers, so a parent precedes its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);

impl Loop {
    /// The loop's number, for tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A forest of loops over the reachable blocks.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: Vec<Extent>,
    forest: Forest,
    innermost: Vec<u32>,
    order: Vec<Block>,
    positions: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Extent {
    start: u32,
    end: u32,
    reducible: bool,
}

impl Loops {
    /// The natural loops: those whose header dominates all their blocks. Irreducible cycles are not among them.
    pub fn natural(cfg: &Cfg, dominators: &Dominators) -> Self {
        Self::new(cfg, &enclosing_headers(cfg, |header, latch| dominators.dominates(header, latch)))
    }

    /// All cycles. The header of an irreducible one is the block that a depth-first search meets first, and its
    /// children are the cycles left without that header. On a reducible graph these are the natural loops.
    pub fn cycles(cfg: &Cfg) -> Self {
        let mut cycles = Self::new(cfg, &enclosing_headers(cfg, |_, _| true));
        cycles.find_side_entries(cfg);
        cycles
    }

    fn new(cfg: &Cfg, members: &[Member]) -> Self {
        let mut loops = Vec::new();
        let mut forest = Forest::default();
        let mut innermost = vec![NONE; cfg.bound()];
        let mut positions = vec![NONE; cfg.bound()];
        let mut order = cfg.rpo().to_vec();
        let member = |block: Block| members.get(cfg.search.number[block.index()] as usize).copied().unwrap_or(ALONE);
        // The next free position at the top level, and in each loop by the preorder number of its header.
        let mut top = 0;
        let mut free = vec![0; members.len()];
        for &block in cfg.rpo() {
            let Member { header, size, is_header } = member(block);
            let cursor = free.get_mut(header as usize).unwrap_or(&mut top);
            let position = std::mem::replace(cursor, *cursor + size);
            positions[block.index()] = position;
            order[position as usize] = block;
            if is_header {
                free[cfg.search.number[block.index()] as usize] = position + 1;
            }
        }
        for (position, &block) in (0..).zip(&order) {
            let Member { header, size, is_header } = member(block);
            let outer = cfg.search.preorder.get(header as usize).map(|visit| innermost[visit.node as usize]);
            innermost[block.index()] = if is_header {
                loops.push(Extent { start: position, end: position + size, reducible: true });
                forest.push(outer)
            } else {
                outer.unwrap_or(NONE)
            };
        }
        Self { loops, forest, innermost, order, positions }
    }

    /// Marks the cycles in which a block other than the header has a predecessor outside.
    fn find_side_entries(&mut self, cfg: &Cfg) {
        // An edge from outside comes from an earlier position, or goes to the header of an outer cycle.
        let mut earliest = vec![NONE; self.loops.len()];
        for &block in self.order.iter().rev() {
            let Some(inner) = self.innermost(block) else { continue };
            let mut source =
                cfg.predecessors(block).iter().map(|from| self.positions[from.index()]).fold(NONE, u32::min);
            let mut entered = Some(inner);
            if self.header(inner) == block {
                let extent = &mut self.loops[inner.index()];
                extent.reducible = earliest[inner.index()] >= extent.start;
                source = source.min(earliest[inner.index()]);
                entered = self.parent(inner);
            }
            if let Some(entered) = entered {
                earliest[entered.index()] = earliest[entered.index()].min(source);
            }
        }
    }

    /// The number of loops.
    pub fn len(&self) -> usize {
        self.loops.len()
    }

    /// Whether there is no loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Every loop, parents before children. Reverse it to go from the inside out.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + Clone + use<> {
        (0..self.loops.len() as u32).map(Loop)
    }

    /// The reachable blocks, ordered so that each loop is contiguous and starts with its header, and so that only
    /// edges from within a loop to its header go backward. Among natural loops, so do those of irreducible cycles.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The place of a reachable block in [`Loops::order`].
    #[inline]
    pub fn position(&self, block: Block) -> Option<usize> {
        self.positions.get(block.index()).filter(|&&position| position != NONE).map(|&position| position as usize)
    }

    /// The part of [`Loops::order`] that the loop takes.
    #[inline]
    pub fn range(&self, of: Loop) -> Range<usize> {
        let extent = self.loops[of.index()];
        extent.start as usize..extent.end as usize
    }

    /// The blocks of a loop, those of inner loops included, header first.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        &self.order[self.range(of)]
    }

    /// The target of the loop's back edges.
    #[inline]
    pub fn header(&self, of: Loop) -> Block {
        self.order[self.range(of).start]
    }

    /// The innermost loop around `block`.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost.get(block.index()).filter(|&&number| number != NONE).map(|&number| Loop(number))
    }

    /// The loop whose header is `block`.
    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&inner| self.header(inner) == block)
    }

    /// The loop just around this one.
    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.forest.parent(of.0).map(Loop)
    }

    /// The nesting depth, which is one for an outermost loop.
    #[inline]
    pub fn depth(&self, of: Loop) -> u32 {
        self.forest.depth(of.0) + 1
    }

    /// The number of loops around `block`.
    #[inline]
    pub fn block_depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |inner| self.depth(inner))
    }

    /// The loop at `depth` around `of`, or `of` itself if it is no deeper, in logarithmic time.
    pub fn ancestor(&self, of: Loop, depth: u32) -> Loop {
        Loop(self.forest.ancestor(of.0, depth.saturating_sub(1)))
    }

    /// Whether `block` is in the loop or in one inside it, in constant time.
    #[inline]
    pub fn contains(&self, of: Loop, block: Block) -> bool {
        self.position(block).is_some_and(|position| self.range(of).contains(&position))
    }

    /// The innermost loop around both blocks, in logarithmic time.
    pub fn common_loop(&self, a: Block, b: Block) -> Option<Loop> {
        let found = Loop(self.forest.climb(self.innermost(a)?.0, |around| self.contains(Loop(around), b)));
        self.contains(found, b).then_some(found)
    }

    /// The outermost loop that has `inside` but not `outside`, in logarithmic time.
    pub fn outermost_without(&self, inside: Block, outside: Block) -> Option<Loop> {
        let inner = self.innermost(inside).filter(|&inner| !self.contains(inner, outside))?;
        let shared = self.common_loop(inside, outside).map_or(0, |common| self.depth(common));
        Some(self.ancestor(inner, shared + 1))
    }

    /// Whether the loop is entered only at its header.
    pub fn is_reducible(&self, of: Loop) -> bool {
        self.loops[of.index()].reducible
    }

    /// The source of each back edge.
    pub fn latches<'a>(&'a self, cfg: &'a Cfg, of: Loop) -> impl Iterator<Item = Block> + 'a {
        cfg.predecessors(self.header(of)).iter().copied().filter(move |&from| self.contains(of, from))
    }

    /// The only block outside the loop that leads to its header, provided it leads nowhere else.
    pub fn preheader(&self, cfg: &Cfg, of: Loop) -> Option<Block> {
        let mut outside = cfg.predecessors(self.header(of)).iter().filter(|&&from| !self.contains(of, from));
        let first = *outside.next()?;
        (outside.next().is_none() && cfg.successors(first).len() == 1).then_some(first)
    }

    /// The edges that leave the loop. This walks all its blocks, so doing it for a whole nest is quadratic in depth.
    pub fn exits<'a>(&'a self, cfg: &'a Cfg, of: Loop) -> impl Iterator<Item = (Block, Block)> + 'a {
        let edges = self.blocks(of).iter().flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(of, to))
    }
}

/// The header of the first irreducible cycle, or `None` if the reachable part of `cfg` is reducible.
pub fn irreducible_cycle(cfg: &Cfg) -> Option<Block> {
    let cycles = cfg.has_cycle().then(|| Loops::cycles(cfg))?;
    cycles.iter().find(|&cycle| !cycles.is_reducible(cycle)).map(|cycle| cycles.header(cycle))
}

/// A block's place in the forest, by preorder numbers.
#[derive(Clone, Copy)]
struct Member {
    /// The header of the innermost loop around the block, other than one that it heads.
    header: u32,
    /// The number of blocks in the loop that it heads, or one.
    size: u32,
    is_header: bool,
}

const ALONE: Member = Member { header: NONE, size: 1, is_header: false };

/// Finds the loops whose back edges pass `closes(header, latch)`. The result is empty if there is no cycle.
fn enclosing_headers(cfg: &Cfg, closes: impl Fn(Block, Block) -> bool) -> Vec<Member> {
    if !cfg.has_cycle() {
        return Vec::new();
    }
    let search = &cfg.search;
    let count = search.preorder.len();
    let block_at = |number: u32| Block::from_index(search.preorder[number as usize].node as usize);

    // Each edge, filed under the common ancestor of its ends.
    let mut edges = Vec::with_capacity(cfg.edge_count());
    let mut path: Vec<u32> = Vec::new();
    for from in 0..count as u32 {
        while path.last().is_some_and(|&above| !search.is_ancestor(above, from)) {
            path.pop();
        }
        path.push(from);
        for target in cfg.successors(block_at(from)) {
            let to = search.number[target.index()];
            edges.push((path[path.partition_point(|&above| above <= to) - 1] as usize, (from, to)));
        }
    }
    let edges = Adjacency::new(count, edges.iter().copied());

    let mut members = vec![ALONE; count];
    let mut sets = UnionFind::<u32>::new(count);
    let mut header_of_set: Vec<u32> = (0..count as u32).collect();
    // The edges known so far into each collapsed loop or block, as linked lists of (source, next).
    let mut first_source = vec![NONE; count];
    let mut sources: Vec<(u32, u32)> = Vec::with_capacity(edges.total());
    let mut work = Vec::new();
    for header in (0..count as u32).rev() {
        for &(from, to) in edges.of(header as usize) {
            if to == header && closes(block_at(header), block_at(from)) {
                members[header as usize].is_header = true;
                work.push(from);
            } else {
                let first = &mut first_source[header_of_set[sets.find_mut(to) as usize] as usize];
                sources.push((from, std::mem::replace(first, sources.len() as u32)));
            }
        }
        while let Some(block) = work.pop() {
            let member = header_of_set[sets.find_mut(block) as usize];
            if member == header {
                continue;
            }
            members[member as usize].header = header;
            members[header as usize].size += members[member as usize].size;
            sets.union(header, member);
            header_of_set[sets.find_mut(header) as usize] = header;
            let first = sources.get(first_source[member as usize] as usize);
            work.extend(std::iter::successors(first, |&&(_, next)| sources.get(next as usize)).map(|&(from, _)| from));
        }
    }
    members
}
