//! `adce`: erases all that no side effect depends on, cycles of phis and whole branches included.
//!
//! ```text
//!   br i1 %c, label %a, label %join
//! a:                                      br label %join
//!   %unused = mul i32 %x, %x      =>    join:
//!   br label %join                        ret i32 %x
//! ```
//!
//! An instruction is live if it has a side effect, if a live one uses it, or if it is a branch that decides whether a
//! live one runs. Back edges are live, since a loop may never end. A dead branch goes straight to where its arms meet:
//! no live instruction lay between, and every loop keeps its live blocks, so none changes its lanes.

use std::ops::Range;

use waveopt_ir::analysis::{Cfg, PostDominators};
use waveopt_ir::{Block, Editor, HandleMap, Inst, Op};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::edges::{make_unconditional, remove_unreachable_blocks};

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("adce", "Erase instructions and branches that no side effect depends on", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let before = ed.inst_count();
    remove_unreachable_blocks(ed, pass.analyses);
    let cfg = pass.analyses.cfg(ed);
    let mut live =
        Liveness { insts: ed.inst_map(false), blocks: ed.block_map(false), work: Vec::new(), new_blocks: Vec::new() };
    let mut branches = Vec::new();
    for block in ed.blocks() {
        for inst in ed.insts_reversed(block) {
            let op = ed.op(inst);
            let is_root = match op {
                Op::Br | Op::CondBr | Op::Switch => {
                    let stays = |&to: &Block| cfg.rpo_number(to) <= cfg.rpo_number(block) || ed.is_address_taken(to);
                    branches.extend((op != Op::Br).then_some(inst));
                    cfg.successors(block).iter().any(stays)
                }
                _ => op.is_terminator() || !op.is_debug() && pass.effects.of(ed.cx, ed, inst).has_side_effects(),
            };
            if is_root {
                live.mark(inst);
            }
        }
    }
    live.spread(ed);

    // Most branches are live through a phi or a back edge, or decide a live block of their own. The post-dominator
    // tree is built only for the others.
    while live.mark_guards(ed, &cfg) {}
    branches.retain(|&branch| !live.insts[branch]);
    if !branches.is_empty() {
        let tree = pass.analyses.post_dominators(ed);
        let mut deciders = Deciders::new(ed, &cfg, &tree, &branches);
        branches
            .iter()
            .filter(|&&branch| tree.ipdom(ed.block_of(branch)).is_none())
            .for_each(|&branch| live.mark(branch));
        live.new_blocks = ed.blocks().filter(|&block| live.blocks[block]).collect();
        live.spread(ed);
        while let Some(block) = live.new_blocks.pop() {
            deciders.take(block, |branch| live.mark(branch));
            live.spread(ed);
        }
        branches.retain(|&branch| !live.insts[branch]);
        for &branch in &branches {
            let Some(meeting) = tree.ipdom(ed.block_of(branch)) else { continue };
            make_unconditional(ed, ed.block_of(branch), meeting);
        }
    }

    let is_dead = |&inst: &Inst| !live.insts[inst] && !ed.op(inst).is_terminator() && !ed.op(inst).is_debug();
    for inst in ed.all_insts().filter(is_dead).collect::<Vec<_>>().into_iter().rev() {
        ed.erase(inst);
    }
    if !branches.is_empty() {
        remove_unreachable_blocks(ed, pass.analyses);
    }
    pass.report.count("branches removed", branches.len());
    pass.report.count("instructions erased", before - ed.inst_count());
    Ok(())
}

struct Liveness {
    insts: HandleMap<Inst, bool>,
    /// It matters whether the block runs.
    blocks: HandleMap<Block, bool>,
    work: Vec<Inst>,
    /// Live blocks whose deciding branches are yet to be marked.
    new_blocks: Vec<Block>,
}

impl Liveness {
    #[inline]
    fn mark(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.insts[inst], true) {
            self.work.push(inst);
        }
    }

    fn spread(&mut self, ed: &Editor<'_>) {
        while let Some(inst) = self.work.pop() {
            let (block, is_phi) = (ed.block_of(inst), ed.op(inst) == Op::Phi);
            if !std::mem::replace(&mut self.blocks[block], true) {
                self.new_blocks.push(block);
            }
            for operand in ed.operands(inst) {
                // A phi needs to know which edge was taken.
                let edge = || ed.terminator(operand.as_block().filter(|_| is_phi)?);
                if let Some(needed) = operand.as_inst().or_else(edge) {
                    self.mark(needed);
                }
            }
        }
    }

    /// Marks the only branch into each new live block. Keeping a branch is always safe, and this one is almost
    /// always needed: it is not only if its other arms loop back to it, which keeps it anyway.
    fn mark_guards(&mut self, ed: &Editor<'_>, cfg: &Cfg) -> bool {
        let Some(block) = self.new_blocks.pop() else { return false };
        if let &[from] = cfg.predecessors(block)
            && let Some(branch) = ed.terminator(from)
        {
            self.mark(branch);
            self.spread(ed);
        }
        true
    }
}

/// Finds the branches that decide whether a block runs, each once, in logarithmic time.
///
/// An edge decides the blocks on the post-dominator tree's path from its target up to, but not including, the
/// branch's own post-dominator. So a block is decided by the edges into its subtree whose path ends above it. With the
/// edges in the preorder of their targets, that is a range of a tournament tree of where their paths end.
struct Deciders {
    /// Each block's place in preorder, and the place after its subtree.
    spans: HandleMap<Block, (u32, u32)>,
    /// The place of the target, and the branch.
    edges: Vec<(u32, Inst)>,
    /// The leaves hold the place of each edge's end; inner nodes, the least below them.
    ends: Vec<u32>,
}

impl Deciders {
    fn new(ed: &Editor<'_>, cfg: &Cfg, tree: &PostDominators, branches: &[Inst]) -> Self {
        let mut spans = ed.block_map((0, 0));
        let mut stack: Vec<_> =
            ed.blocks().filter(|&block| tree.ipdom(block).is_none()).map(|root| (root, false)).collect();
        let mut place = 0;
        while let Some((block, is_done)) = stack.pop() {
            if is_done {
                spans[block].1 = place;
            } else {
                spans[block].0 = place;
                place += 1;
                stack.push((block, true));
                stack.extend(tree.children(block).map(|child| (child, false)));
            }
        }
        let edges_of = |&branch: &Inst| cfg.successors(ed.block_of(branch)).iter().map(move |&target| (target, branch));
        let mut edges: Vec<_> =
            branches.iter().flat_map(edges_of).map(|(target, branch)| (spans[target].0, branch)).collect();
        edges.sort_unstable();
        let leaves = edges.len().next_power_of_two();
        let mut ends = vec![u32::MAX; 2 * leaves];
        for (end, &(_, branch)) in ends[leaves..].iter_mut().zip(&edges) {
            *end = tree.ipdom(ed.block_of(branch)).map_or(u32::MAX, |meeting| spans[meeting].0);
        }
        for node in (1..leaves).rev() {
            ends[node] = ends[2 * node].min(ends[2 * node + 1]);
        }
        Self { spans, edges, ends }
    }

    fn take(&mut self, block: Block, mut found: impl FnMut(Inst)) {
        let (start, end) = self.spans[block];
        let wanted = self.edges.partition_point(|edge| edge.0 < start)..self.edges.partition_point(|edge| edge.0 < end);
        self.take_below(1, 0..self.ends.len() / 2, &wanted, start, &mut found);
    }

    fn take_below(
        &mut self,
        node: usize,
        covered: Range<usize>,
        wanted: &Range<usize>,
        above: u32,
        found: &mut impl FnMut(Inst),
    ) {
        if self.ends[node] >= above || covered.end <= wanted.start || wanted.end <= covered.start {
            return;
        }
        if covered.len() == 1 {
            self.ends[node] = u32::MAX;
            return found(self.edges[covered.start].1);
        }
        let middle = covered.start.midpoint(covered.end);
        self.take_below(2 * node, covered.start..middle, wanted, above, found);
        self.take_below(2 * node + 1, middle..covered.end, wanted, above, found);
        self.ends[node] = self.ends[2 * node].min(self.ends[2 * node + 1]);
    }
}
