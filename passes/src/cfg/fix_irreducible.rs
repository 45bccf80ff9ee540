//! `fix-irreducible`: gives each cycle a single entry, without copying a block.
//!
//! ```text
//! entry: br %c, a, b            entry:     br irr.guard
//! a:     br b            =>     irr.guard: %t = phi [%c, entry], [true, b]; br %t, a, b
//! b:     br a                   a:         br b
//!                               b:         br irr.guard
//! ```
//!
//! The edges into a cycle and the edges back to its header go to a new header, which sends each lane on. An edge
//! into several nested cycles at once goes to the outermost, and each passes it to the next by a range test, so the
//! tests number entries plus cycles. A lane starts a new iteration exactly when it returns to the old header, which
//! is how the interpreter runs the cycle before the pass. Dominance among the original blocks is kept.

use smallvec::SmallVec;
use waveopt_ir::analysis::{Adjacency, Analyses, Cfg, Loop, Loops};
use waveopt_ir::{Block, Body, Editor, Op};

use super::check_terminator;
use super::reroute::{
    Budget, Carrier, Choice, Helper, Label, Origin, Plan, Rerouted, StepId, Test, distinct_successors,
};
use crate::manager::{FunctionContext, Pass, PassError, PassInfo, PassResult};
use crate::util::edges::remove_unreachable_blocks;

pub const PASS: PassInfo =
    PassInfo::new("fix-irreducible", "Give each cycle a single entry, without cloning", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let fixed = make_reducible(ed, pass.analyses, Carrier::of(ed))?;
    pass.report.count("cycles given one entry", fixed);
    Ok(())
}

/// Returns the number of cycles that were irreducible.
pub(super) fn make_reducible(
    ed: &mut Editor<'_>,
    analyses: &mut Analyses,
    carrier: Carrier,
) -> Result<usize, PassError> {
    let cycles = analyses.cycles(ed);
    let count = cycles.iter().filter(|&cycle| !cycles.is_reducible(cycle)).count();
    if count > 0 {
        remove_unreachable_blocks(ed, analyses);
        let plan = Planner::new(&analyses.cycles(ed)).plan(ed, &analyses.cfg(ed))?;
        // Nesting carries each phi made here on again, which would multiply the two allowances.
        let budget = Budget::new(ed, carrier).one_phi_each();
        Rerouted::new(ed, &plan, carrier).mend_values(ed, analyses, budget, None)?;
    }
    Ok(count)
}

/// In its plan, the step and the label of an original block are both its position in the cycles' order.
struct Planner<'a> {
    cycles: &'a Loops,
    plan: Plan,
    /// The new header of each irreducible cycle.
    guards: Vec<Option<StepId>>,
    /// By label: whether a guard sends lanes to the block.
    is_entry: Vec<bool>,
    /// Each such block, under the cycle whose guard that is.
    entries: Vec<(usize, Label)>,
    /// For each cycle, the depth of the outermost guard passed by the lanes that its own guard sends on.
    outermost: Vec<u32>,
    /// Helpers, each with the label of the block that it goes before or after.
    before: Vec<(usize, StepId)>,
    after: Vec<(usize, StepId)>,
}

impl<'a> Planner<'a> {
    fn new(cycles: &'a Loops) -> Self {
        let mut plan = Plan::default();
        plan.flow = cycles.order().iter().map(|&block| plan.add(Origin::Original(block), None, &[])).collect();
        let guard =
            |cycle| (!cycles.is_reducible(cycle)).then(|| plan.add(Origin::Helper(Helper::CycleGuard), None, &[]));
        let guards = cycles.iter().map(guard).collect();
        let (is_entry, outermost) = (vec![false; cycles.order().len()], vec![u32::MAX; cycles.len()]);
        Self { cycles, plan, guards, is_entry, entries: Vec::new(), outermost, before: Vec::new(), after: Vec::new() }
    }

    fn label(&self, block: Block) -> Label {
        self.cycles.position(block).expect("only reachable blocks are planned") as Label
    }

    fn plan(mut self, body: &Editor<'_>, cfg: &Cfg) -> Result<Plan, PassError> {
        for &block in self.cycles.order() {
            if self.route(body, block, &distinct_successors(cfg.successors(block))) {
                check_terminator(body, block, "make the cycle reducible")?;
            }
        }
        self.add_guards();
        let count = self.is_entry.len();
        let [before, after] = [&self.before, &self.after].map(|helpers| Adjacency::new(count, helpers.iter().copied()));
        for label in cfg.blocks().iter().filter_map(|&block| self.cycles.position(block)) {
            self.plan.layout.extend(before.of(label).iter().chain([&(label as StepId)]).chain(after.of(label)));
        }
        self.plan.flow.extend(self.after.iter().chain(&self.before).map(|helper| helper.1));
        Ok(self.plan)
    }

    /// The guard that the edge must now pass, if any.
    fn guard_of(&mut self, from: Block, to: Block) -> Option<StepId> {
        let (cycles, label) = (self.cycles, self.label(to));
        let first = cycles.outermost_without(to, from).or_else(|| cycles.headed_by(to))?;
        let guard = self.guards[first.index()]?;
        // A reducible cycle is entered only at its header, and has no guard of its own.
        let inner = cycles.innermost(to)?;
        let last = if cycles.is_reducible(inner) { cycles.parent(inner)? } else { inner }.index();
        self.outermost[last] = self.outermost[last].min(cycles.depth(first));
        if !std::mem::replace(&mut self.is_entry[label as usize], true) {
            self.entries.push((last, label));
        }
        Some(guard)
    }

    /// Plans the edges of a block. Returns whether any changes.
    fn route(&mut self, body: &Body, block: Block, successors: &[Block]) -> bool {
        let at = self.label(block);
        let edges: SmallVec<[(Label, Option<StepId>); 2]> =
            successors.iter().map(|&to| (self.label(to), self.guard_of(block, to))).collect();
        let guarded = edges.iter().filter(|edge| edge.1.is_some()).count();
        if let [(label, Some(toward)), (otherwise, Some(other))] = edges[..]
            && toward == other
            && body.terminator(block).is_some_and(|branch| body.op(branch) == Op::CondBr)
        {
            self.plan.choices.push(Choice { at, toward, label, otherwise: Some(otherwise) });
            self.plan[at].targets.push(toward);
            return true;
        }
        for (label, guard) in edges {
            let mut target = guard.unwrap_or(label);
            if let Some(toward) = guard {
                // A block can note one destination. With more, each edge gets a block.
                let mut chooser = at;
                if guarded > 1 {
                    chooser = self.plan.add(Origin::Helper(Helper::CycleEdge), None, &[toward]);
                    self.after.push((at as usize, chooser));
                    target = chooser;
                }
                self.plan.choices.push(Choice { at: chooser, toward, label, otherwise: None });
            }
            self.plan[at].targets.push(target);
        }
        guarded > 0
    }

    /// Fills in the new headers, outermost first.
    fn add_guards(&mut self) {
        let cycles = self.cycles;
        let mut passed_to = Vec::new();
        for cycle in cycles.iter().rev() {
            let outermost = self.outermost[cycle.index()];
            if let Some(parent) = cycles.parent(cycle).filter(|_| outermost < cycles.depth(cycle)) {
                passed_to.push((parent.index(), cycle));
                self.outermost[parent.index()] = self.outermost[parent.index()].min(outermost);
            }
        }
        self.entries.sort_unstable();
        let direct = Adjacency::new(cycles.len(), self.entries.iter().copied());
        let inner = Adjacency::new(cycles.len(), passed_to.iter().rev().copied());
        for cycle in cycles.iter() {
            if let Some(guard) = self.guards[cycle.index()] {
                self.add_tests(cycle, guard, direct.of(cycle.index()), inner.of(cycle.index()));
            }
        }
    }

    /// Sends the lanes at `guard` on to the blocks `direct` and to the guards of `inner`.
    fn add_tests(&mut self, cycle: Loop, guard: StepId, direct: &[Label], inner: &[Loop]) {
        let header = self.cycles.range(cycle).start;
        let mut tests = vec![guard];
        tests.extend(inner.iter().skip(1).map(|_| self.plan.add(Origin::Helper(Helper::CycleGuard), None, &[])));
        self.before.extend(tests.iter().map(|&test| (header, test)));
        let inner_guards: Vec<StepId> = inner.iter().filter_map(|cycle| self.guards[cycle.index()]).collect();
        let rest = |index: usize| tests.get(index + 1).or(inner_guards.get(index)).copied();

        self.plan[guard].targets = direct.iter().copied().chain(rest(0)).collect();
        let tested = &direct[..self.plan[guard].targets.len() - 1];
        self.plan[guard].set_test(Test::Equal(tested.into()));
        for (index, &test) in tests.iter().enumerate().skip(1) {
            self.plan[test].targets = [inner_guards[index - 1]].into_iter().chain(rest(index)).collect();
            self.plan[test].set_test(Test::Below(self.cycles.range(inner[index - 1]).end as Label));
        }
    }
}
