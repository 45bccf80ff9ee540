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
use waveopt_ir::effects::Effects;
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
    let mut live = Liveness {
        insts: ed.inst_map(State::Unseen),
        blocks: ed.block_map(false),
        work: Vec::new(),
        new_blocks: Vec::new(),
    };
    let mut doubtful = live.sweep(ed, &cfg, pass.effects);

    // Most branches are live through a phi or a back edge, or decide a live block of their own. The post-dominator
    // tree is built only for the others.
    while live.mark_guards(ed, &cfg) {}
    let mut branches: Vec<_> = doubtful
        .iter()
        .copied()
        .filter(|&inst| !live.has(inst) && matches!(ed.op(inst), Op::CondBr | Op::Switch))
        .collect();
    if !branches.is_empty() {
        let tree = pass.analyses.post_dominators(ed);
        live.mark_deciders(ed, &cfg, &tree, &branches);
        branches.retain(|&branch| !live.has(branch));
        for &branch in &branches {
            let Some(meeting) = tree.ipdom(ed.block_of(branch)) else { continue };
            make_unconditional(ed, ed.block_of(branch), meeting);
        }
    }

    doubtful.retain(|&inst| !live.has(inst) && !ed.is_erased(inst) && !ed.op(inst).is_terminator());
    doubtful.into_iter().for_each(|inst| ed.erase(inst));
    if !branches.is_empty() {
        remove_unreachable_blocks(ed, pass.analyses);
    }
    pass.report.count("branches removed", branches.len());
    pass.report.count("instructions erased", before - ed.inst_count());
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The sweep has yet to come to it.
    Unseen,
    /// Nothing needed it when the sweep came by.
    Passed,
    Live,
}

struct Liveness {
    insts: HandleMap<Inst, State>,
    /// It matters whether the block runs.
    blocks: HandleMap<Block, bool>,
    work: Vec<Inst>,
    /// Live blocks whose deciding branches are yet to be marked.
    new_blocks: Vec<Block>,
}

impl Liveness {
    fn has(&self, inst: Inst) -> bool {
        self.insts[inst] == State::Live
    }

    #[inline]
    fn mark(&mut self, inst: Inst) {
        if std::mem::replace(&mut self.insts[inst], State::Live) == State::Passed {
            self.work.push(inst);
        }
    }

    /// Goes through the function from its end, so that nearly all users come before what they use.
    /// Gives the instructions that were not yet live when it came by.
    fn sweep(&mut self, ed: &Editor<'_>, cfg: &Cfg, effects: &Effects) -> Vec<Inst> {
        let mut passed = Vec::new();
        for block in cfg.postorder() {
            let stays = |&to: &Block| cfg.rpo_number(to) <= cfg.rpo_number(block) || ed.is_address_taken(to);
            for inst in ed.insts_reversed(block) {
                let is_live = self.has(inst)
                    || match ed.op(inst) {
                        Op::Br | Op::CondBr | Op::Switch => cfg.successors(block).iter().any(stays),
                        op if op.is_debug() => continue,
                        op => op.is_terminator() || effects.of(ed.cx, ed, inst).has_side_effects(),
                    };
                self.insts[inst] = if is_live { State::Live } else { State::Passed };
                if is_live { self.mark_needs(ed, inst) } else { passed.push(inst) }
            }
        }
        self.spread(ed);
        passed
    }

    #[inline]
    fn mark_needs(&mut self, ed: &Editor<'_>, inst: Inst) {
        let (block, is_phi) = (ed.block_of(inst), matches!(ed.op(inst), Op::Phi));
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

    fn spread(&mut self, ed: &Editor<'_>) {
        while let Some(inst) = self.work.pop() {
            self.mark_needs(ed, inst);
        }
    }

    /// Marks those of `branches` that decide a live block, or whose arms never meet.
    fn mark_deciders(&mut self, ed: &Editor<'_>, cfg: &Cfg, tree: &PostDominators, branches: &[Inst]) {
        let mut deciders = Deciders::new(ed, cfg, tree, branches);
        branches
            .iter()
            .filter(|&&branch| tree.ipdom(ed.block_of(branch)).is_none())
            .for_each(|&branch| self.mark(branch));
        self.new_blocks = ed.blocks().filter(|&block| self.blocks[block]).collect();
        self.spread(ed);
        while let Some(block) = self.new_blocks.pop() {
            deciders.take(block, |branch| self.mark(branch));
            self.spread(ed);
        }
    }

    /// Marks the only branch into each new live block. It decides that block, unless its other arms all loop back.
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
