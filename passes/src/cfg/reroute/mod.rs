//! Carries out a [`Plan`]: makes the helper blocks, tells lanes apart by their destination, and keeps SSA form.
//!
//! What `scopenested` and `fix-irreducible` share. Each edge becomes a path through helper blocks, and a lane runs
//! the same original blocks in the same order as before.

mod budget;
mod escapes;
mod phis;
mod plan;
mod selectors;

pub use budget::Budget;
pub use escapes::LoopExits;
pub use plan::{Choice, Helper, Label, Origin, Plan, StepId, Test, distinct_successors};

use rustc_hash::FxHashMap;
use waveopt_ir::analysis::nest::BranchKind;
use waveopt_ir::analysis::{Adjacency, Analyses};
use waveopt_ir::{Attachments, Block, Body, Editor, Inst, InstData, Op, Value};

use crate::manager::PassResult;
use crate::util::edges::make_unconditional;
use selectors::Selectors;

/// How the destination of a lane reaches the tests of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Phis,
    /// DXC's consumers take no phi, so a function that has none gets none.
    Slots,
}

impl Carrier {
    pub fn of(body: &Body) -> Self {
        if body.blocks().any(|block| body.phis(block).next().is_some()) { Self::Phis } else { Self::Slots }
    }
}

/// A function whose edges follow a plan, but whose values do not yet. [`Rerouted::mend_values`] finishes it.
pub struct Rerouted<'a> {
    plan: &'a Plan,
    /// The block of each step in use.
    blocks: Vec<Block>,
    /// The source of each edge into each block. Only phis need them.
    sources: Adjacency<Block>,
    carrier: Carrier,
}

impl<'a> Rerouted<'a> {
    /// Rewrites the edges. Every block that the plan changes must end in a branch or a switch.
    pub fn new(ed: &mut Editor<'_>, plan: &'a Plan, carrier: Carrier) -> Self {
        let mut this = Self { plan, blocks: place_blocks(ed, plan), sources: Adjacency::default(), carrier };
        let mut selectors = Selectors::new(plan);
        selectors.write_choices(ed, &this);
        let mut edges = Vec::with_capacity(if carrier == Carrier::Phis { 2 * plan.layout.len() } else { 0 });
        let mut annotations = [None; BranchKind::ALL.len() + 1];
        for &id in &plan.layout {
            let (step, block) = (&plan[id], this.block(id));
            let terminator = match (step.test.as_deref(), step.origin) {
                (Some(test), _) => selectors.write_branch(ed, &this, id, test),
                (None, Origin::Original(_)) => this.redirect(ed, block, &step.targets),
                (None, _) => ed.at_end(block).br(this.block(step.targets[0])),
            };
            if carrier == Carrier::Phis {
                edges.extend(ed.successors(block).map(|target| (target, block)));
            }
            let node = || step.kind.map(|kind| kind.node(ed.cx));
            let annotate = |old| ed.cx.with_attachment(old, BranchKind::ATTACHMENT, node());
            let attachments = match (ed.inst(terminator).attachments, step.kind) {
                (Attachments::EMPTY, None) => continue,
                (old @ Attachments::EMPTY, Some(kind)) => {
                    *annotations[kind as usize].get_or_insert_with(|| annotate(old))
                }
                (old, _) => annotate(old),
            };
            ed.set_attachments(terminator, attachments);
        }
        this.sources = Adjacency::new(ed.block_capacity(), edges.iter().map(|&(to, from)| (to.index(), from)));
        selectors.write_tests(ed, &this);
        this
    }

    pub fn block(&self, step: StepId) -> Block {
        self.blocks[step as usize]
    }

    fn sources(&self, block: Block) -> &[Block] {
        self.sources.of(block.index())
    }

    /// Restores SSA form. `exits` is needed if a loop's exit targets were put behind one block.
    pub fn mend_values(
        &self,
        ed: &mut Editor<'_>,
        analyses: &mut Analyses,
        mut budget: Budget,
        exits: Option<LoopExits<'_>>,
    ) -> PassResult {
        if let Some(exits) = exits {
            escapes::mend(ed, self, &analyses.dominators(ed), &exits, &mut budget)?;
        }
        if self.carrier == Carrier::Phis {
            phis::mend(ed, analyses, self, &mut budget);
        }
        Ok(())
    }

    /// Points an original block's terminator at its new targets, and returns it.
    fn redirect(&self, ed: &mut Editor<'_>, block: Block, targets: &[StepId]) -> Inst {
        let terminator = ed.terminator(block).expect("a verified block has a terminator");
        let (data, operands) = (*ed.inst(terminator), ed.operands(terminator));
        match (data.op, targets) {
            (Op::Br, &[only]) => ed.set_operand(terminator, 0, self.block(only)),
            (Op::CondBr, &[yes, no]) => {
                ed.set_operand(terminator, 1, self.block(yes));
                ed.set_operand(terminator, 2, self.block(no));
            }
            (Op::CondBr | Op::Switch, &[only]) => make_unconditional(ed, block, self.block(only)),
            (Op::Switch, _) => {
                // Cases are grouped by target, and those that go to the default are dropped.
                let old: Vec<Block> = ed.successors(block).collect();
                let groups: FxHashMap<Block, usize> = distinct_successors(&old).into_iter().zip(0..).collect();
                let mut cases: Vec<(Value, usize)> = ed.cases(terminator).map(|(key, to)| (key, groups[&to])).collect();
                let keeps_order = cases.is_sorted_by_key(|case| case.1) && cases[0].1 != 0;
                cases.retain(|case| case.1 != 0);
                cases.sort_by_key(|case| case.1);
                let pairs = std::iter::once((operands[0], 0)).chain(cases);
                let new: Vec<Value> = pairs.flat_map(|(key, group)| [key, self.block(targets[group]).into()]).collect();
                let attachments =
                    if keeps_order { data.attachments } else { ed.cx.with_attachment(data.attachments, "prof", None) };
                ed.rewrite(terminator, InstData { attachments, ..data }, &new);
            }
            _ => {}
        }
        terminator
    }
}

/// Makes the helper blocks, and puts all blocks in the plan's order.
fn place_blocks(ed: &mut Editor<'_>, plan: &Plan) -> Vec<Block> {
    let helpers = plan.layout.len().saturating_sub(ed.block_count());
    ed.reserve(helpers, helpers, helpers);
    ed.reserve_names(helpers);
    let mut blocks = vec![ed.entry(); plan.steps.len()];
    let mut next = Some(ed.entry());
    for &id in &plan.layout {
        blocks[id as usize] = match plan[id].origin {
            Origin::Original(block) if next == Some(block) => {
                next = ed.next_block(block);
                block
            }
            Origin::Original(block) => {
                ed.move_block(block, next);
                block
            }
            Origin::Helper(helper) => ed.insert_block(next, helper.name(plan[id].kind)),
            Origin::Preheader(header) => {
                let block = ed.insert_block(next, "");
                ed.name_after(block, header, ".preheader");
                block
            }
        };
    }
    blocks
}
