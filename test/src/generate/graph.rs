//! Random control-flow graphs.
//!
//! Every block but the entry has an edge from an earlier block, and the first successor of a block is a later
//! one. So all blocks are reachable, and a run that stops taking backward edges ends.

use fastrand::Rng;

use super::{Shape, pick};

pub struct Graph {
    /// None for a return, one for a jump, two for a branch, more for a switch.
    pub successors: Vec<Vec<usize>>,
    /// One entry for each edge.
    pub predecessors: Vec<Vec<usize>>,
    /// The children of each block in the dominator tree.
    pub dominated: Vec<Vec<usize>>,
}

impl Graph {
    pub fn random(rng: &mut Rng, blocks: usize, shape: Shape) -> Self {
        let mut graph = Self {
            successors: vec![Vec::new(); blocks],
            predecessors: vec![Vec::new(); blocks],
            dominated: Vec::new(),
        };
        for block in 0..blocks - 1 {
            graph.add_forward_edges(rng, block);
        }
        let parents = graph.dominators();
        for block in 1..blocks - 1 {
            if shape == Shape::Acyclic || graph.successors[block].is_empty() || rng.u8(..3) != 0 {
                continue;
            }
            let mut target = block;
            for _ in 0..rng.u8(..4) {
                target =
                    if shape == Shape::Reducible { parents[target] } else { target.saturating_sub(rng.usize(1..3)) };
            }
            if graph.successors[block].len() < 5 {
                graph.connect(block, if target == 0 { block } else { target });
            }
        }
        graph.dominated = vec![Vec::new(); blocks];
        for (block, &parent) in graph.dominators().iter().enumerate().skip(1) {
            graph.dominated[parent].push(block);
        }
        graph
    }

    fn add_forward_edges(&mut self, rng: &mut Rng, block: usize) {
        let last = self.successors.len() - 1;
        if self.predecessors[block + 1].is_empty() {
            self.connect(block, block + 1);
        } else if rng.usize(..last + 4) == 0 {
            return;
        }
        // A block whose neighbour is the other arm of a branch mostly jumps over it, which makes diamonds.
        let is_arm = self.successors[block].is_empty();
        let edges = pick(rng, if is_arm { &[1, 1, 1, 2] } else { &[1, 1, 2, 2, 2, 2, 2, 4] });
        for _ in self.successors[block].len()..edges {
            let target = last.min(block + pick(rng, &[1, 2, 2, 2, 2, 2, 3, 3, 4, 7]));
            if !self.successors[block].contains(&target) || edges > 2 || rng.u8(..4) == 0 {
                self.connect(block, target);
            }
        }
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.successors[from].push(to);
        self.predecessors[to].push(from);
    }

    /// Immediate dominators. A dominator has a lower number than the blocks it dominates.
    fn dominators(&self) -> Vec<usize> {
        let mut parents: Vec<_> = self.predecessors.iter().map(|from| from.first().copied().unwrap_or(0)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in 1..parents.len() {
                let mut common = parents[block];
                for mut other in self.predecessors[block].iter().copied() {
                    while other != common {
                        if other > common { other = parents[other] } else { common = parents[common] }
                    }
                }
                changed |= std::mem::replace(&mut parents[block], common) != common;
            }
        }
        parents
    }
}
