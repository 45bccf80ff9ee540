//! Iterated dominance frontiers, without storing the frontiers, which can be quadratic in size.

use std::ops::Range;

use super::{Cfg, Dominators};
use crate::Block;

/// Finds where definitions meet. One of these serves any number of variables.
///
/// The frontier of a block is the targets of the edges that leave its dominator subtree for a block no deeper
/// than itself. With edges sorted by the preorder of their sources a subtree is a range, and a tree of minimum
/// depths lists those edges at a logarithmic cost each.
#[derive(Clone, Debug)]
pub struct Frontiers {
    /// For each place in the dominator preorder, the first of its edges.
    starts: Vec<u32>,
    targets: Vec<Block>,
    /// A binary heap layout, with the depths of `targets` as its leaves.
    least_depth: Vec<u32>,
    found: Vec<bool>,
}

impl Frontiers {
    /// Indexes the edges of `cfg`.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut starts = Vec::with_capacity(dominators.preorder().len() + 1);
        let mut targets = Vec::new();
        for &block in dominators.preorder() {
            starts.push(targets.len() as u32);
            targets.extend(cfg.successors(block).iter().filter(|&&to| dominators.idom(to) != Some(block)));
        }
        starts.push(targets.len() as u32);
        let mut least_depth = vec![0; targets.len()];
        least_depth.extend(targets.iter().map(|&to| dominators.depth(to)));
        for node in (1..targets.len()).rev() {
            least_depth[node] = least_depth[2 * node].min(least_depth[2 * node + 1]);
        }
        Self { starts, targets, least_depth, found: vec![false; cfg.bound()] }
    }

    /// The iterated frontier of `blocks`, in no particular order. A block that fails `wanted` is left out, and its
    /// own frontier is not followed.
    pub fn iterated(
        &mut self,
        dominators: &Dominators,
        blocks: impl IntoIterator<Item = Block>,
        wanted: impl Fn(Block) -> bool,
    ) -> Vec<Block> {
        let mut work: Vec<Block> = blocks.into_iter().collect();
        let (mut frontier, mut taken) = (Vec::new(), Vec::new());
        while let Some(block) = work.pop() {
            let places = dominators.range(block);
            let edges = self.starts[places.start] as usize..self.starts[places.end] as usize;
            let known = taken.len();
            self.take(edges, dominators.depth(block), &mut taken);
            for &edge in &taken[known..] {
                let target = self.targets[edge];
                if !self.found[target.index()] && wanted(target) {
                    self.found[target.index()] = true;
                    frontier.push(target);
                    work.push(target);
                }
            }
        }
        for edge in taken {
            self.set(edge, dominators.depth(self.targets[edge]));
        }
        frontier.iter().for_each(|block| self.found[block.index()] = false);
        frontier
    }

    /// Moves the edges of a range whose targets are no deeper than `depth` out of the index and into `taken`.
    fn take(&mut self, edges: Range<usize>, depth: u32, taken: &mut Vec<usize>) {
        let leaves = self.targets.len();
        let (mut low, mut high) = (edges.start + leaves, edges.end + leaves);
        while low < high {
            for top in [(low % 2 == 1).then_some(low), (high % 2 == 1).then_some(high - 1)].into_iter().flatten() {
                while self.least_depth[top] <= depth {
                    let mut node = top;
                    while node < leaves {
                        node = 2 * node + usize::from(self.least_depth[2 * node] > depth);
                    }
                    taken.push(node - leaves);
                    self.set(node - leaves, u32::MAX);
                }
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
    }

    fn set(&mut self, edge: usize, depth: u32) {
        let mut node = edge + self.targets.len();
        self.least_depth[node] = depth;
        while node > 1 {
            node /= 2;
            self.least_depth[node] = self.least_depth[2 * node].min(self.least_depth[2 * node + 1]);
        }
    }
}
