//! Compares two modules by running them on the same seeded inputs.
//!
//! `pairing` finds what to run, `execution` runs it, `mismatch` lists what came out differently, and `tolerance` sets
//! aside what the first module left open. This file chooses the seeds and gives the verdict.

mod execution;
mod mismatch;
mod pairing;
mod report;
mod tolerance;

use std::cell::{OnceCell, RefCell};

use execution::{Budget, Execution, Setup};
use pairing::Root;
pub use report::{Coverage, Difference, Report, Verdict};
use tolerance::{Doubt, Judgement};

use super::fault::{Fault, FaultKind, Trap};
use super::inputs::{Constants, Inputs};
use super::memory::Area;
use super::perturb::Perturbation;
use super::program::{Mode, Program};
use super::shape::{Shape, uses_op};
use crate::analysis::CallGraph;
use crate::dxil::{self, Metadata, Traits};
use crate::{Block, Global, HandleMap, Module};

/// A lane's first allowance of steps. It grows while no run ends, so that a seed that never would is given up early.
const FIRST_LANE_BUDGET: i64 = 1 << 15;
/// With blocks still to reach, this many seeds in a row may reach nothing new, for each seed asked for.
const PATIENCE: u32 = 3;

/// A shader whose runs take fewer steps than this is cheap.
const STEPS_PER_RUN: i64 = 50_000;

/// How hard [`equiv`] looks.
#[derive(Clone, Debug)]
pub struct EquivOptions {
    /// Compare only this entry point or function.
    pub entry: Option<String>,
    /// The first seed.
    pub seed: u64,
    /// How many runs of each function should agree. More follow while they reach new blocks.
    pub runs: u32,
    /// The lanes in a wave. Without it the size changes from seed to seed.
    pub wave_size: Option<u32>,
    /// The most steps in one run. A function gets no more seeds once it has taken twice as many.
    pub step_limit: u64,
    /// The second module is a changed clone of the first, and what the changes cannot affect need not run.
    pub only_changed: bool,
}

impl Default for EquivOptions {
    fn default() -> EquivOptions {
        EquivOptions { entry: None, seed: 0, runs: 8, wave_size: None, step_limit: 50_000_000, only_changed: false }
    }
}

/// Looks for something that `second` does and `first` could not. Both must be valid.
pub fn equiv(first: &Module, second: &Module, options: &EquivOptions) -> Report {
    compare(first, second, options).unwrap_or_else(|reason| Report {
        verdict: Verdict::Unknown(reason),
        coverage: Coverage::default(),
        agreed: 0,
        discarded: 0,
    })
}

fn compare(a: &Module, b: &Module, options: &EquivOptions) -> Result<Report, String> {
    // Passes run on modules whose metadata is partial. Their functions can still be compared.
    let metadata = [a, b].map(|module| Metadata::read(&module.cx).unwrap_or_default());
    let mut roots = pairing::roots([a, b], [&metadata[0], &metadata[1]], options.entry.as_deref())?;
    let calls = CallGraph::new(a);
    if options.only_changed && pairing::has_same_globals(a, b) {
        let changed = pairing::affected(a, b, &calls);
        roots.retain(|root| changed.contains(&root.entry.function) || root.second != root.entry.function);
    }
    let with_locals = !roots.iter().all(Root::is_whole_program);
    let program = |own: usize, mode| {
        let ([module, other], resources) = (if own == 0 { [a, b] } else { [b, a] }, &metadata[own].resources);
        let resources = pairing::bind_alike(module, resources, other, &metadata[1 - own].resources);
        Program::new(module, Some(other), mode, resources, |global| {
            pairing::is_comparable(global, module, other, with_locals)
        })
    };
    let text = |trap: Trap| Fault::from(trap).to_string();
    let (first, second) = (program(0, Mode::Compare).map_err(text)?, program(1, Mode::Compare).map_err(text)?);
    let mut comparison = Comparison {
        options,
        first: &first,
        second: &second,
        perturbed: &OnceCell::new(),
        make_perturbed: &|| program(0, Mode::Perturbed).ok(),
        calls: &calls,
        uses_quads: Shape::uses_quads(a),
        needs_whole_group: uses_op(a, |op| op.has(Traits::BARRIER))
            || a.cx.variables().any(|global| a.cx.global(global).address_space == dxil::GROUPSHARED),
        blocks: HandleMap::default(),
        visits: vec![0; first.block_count],
        agreed: 0,
        discarded: 0,
    };
    for function in a.defined_functions() {
        comparison.blocks[function] = pairing::reachable_blocks(a, function);
    }
    let mut obstacles = Vec::new();
    for root in &roots {
        match comparison.root(root) {
            Trial::Agreed => {}
            Trial::Discarded(reason) => obstacles.push((root, reason)),
            Trial::Different(difference) => return Ok(comparison.report(&roots, Verdict::Different(difference))),
        }
    }
    // A function that no seed suits has still been compared if another one called it, or it has nothing to run.
    let was_called = |root: &Root| {
        comparison.blocks[root.entry.function]
            .first()
            .is_none_or(|&entry| comparison.visits(root.entry.function, entry) > 0)
    };
    let is_thin = |coverage: &Coverage| 2 * coverage.reached.len() < coverage.reachable;
    let unreached = roots.iter().find(|root| root.is_shader && is_thin(&comparison.coverage([root.entry.function])));
    let verdict = match (obstacles.iter().find(|(root, _)| !was_called(root)), unreached) {
        (Some((root, reason)), _) => {
            Verdict::Unknown(format!("no run of @{} could be compared: {reason}", root.entry.name.escape_debug()))
        }
        (_, Some(root)) => {
            Verdict::Unknown(format!("under half of the blocks of @{} were reached", root.entry.name.escape_debug()))
        }
        _ if is_thin(&comparison.coverage(roots.iter().map(|root| root.entry.function))) => {
            Verdict::Unknown("under half of the blocks were reached".into())
        }
        _ => Verdict::Same,
    };
    Ok(comparison.report(&roots, verdict))
}

struct Comparison<'a> {
    options: &'a EquivOptions,
    first: &'a Program<'a>,
    second: &'a Program<'a>,
    /// The first module again, made only once a mismatch calls for it.
    perturbed: &'a OnceCell<Option<Program<'a>>>,
    make_perturbed: &'a dyn Fn() -> Option<Program<'a>>,
    calls: &'a CallGraph,
    uses_quads: bool,
    /// Otherwise a wave or two stand for the group.
    needs_whole_group: bool,
    blocks: HandleMap<Global, Vec<Block>>,
    /// For each block, how many of the runs that agreed went through it.
    visits: Vec<u32>,
    agreed: u32,
    discarded: u32,
}

/// How a seed, or all the seeds of a function, came out.
enum Trial {
    Agreed,
    Discarded(String),
    Different(Box<Difference>),
}

/// What the seeds of one function have shown so far.
struct Progress {
    agreed: u32,
    lane_budget: i64,
    steps: i64,
    /// Whether any run has depended on its seed or its lane.
    has_inputs: bool,
}

impl Comparison<'_> {
    fn report(&self, roots: &[Root], verdict: Verdict) -> Report {
        let coverage = self.coverage(roots.iter().map(|root| root.entry.function));
        Report { verdict, coverage, agreed: self.agreed, discarded: self.discarded }
    }

    fn visits(&self, function: Global, block: Block) -> u32 {
        self.visits[self.first.first_block[function] as usize + block.index()]
    }

    fn coverage(&self, roots: impl IntoIterator<Item = Global>) -> Coverage {
        let functions = pairing::callees(self.calls, roots);
        let blocks =
            functions.iter().flat_map(|&function| self.blocks[function].iter().map(move |&block| (function, block)));
        let is_reached = |&(function, block): &(Global, Block)| self.visits(function, block) > 0;
        Coverage { reachable: blocks.clone().count(), reached: blocks.filter(is_reached).collect() }
    }

    fn root(&mut self, root: &Root) -> Trial {
        let (module, function, options) = (self.first.module, root.entry.function, self.options);
        let constants = pairing::constants(module, &pairing::callees(self.calls, [function]));
        let step_limit = options.step_limit.min(1 << 48) as i64;
        let has_inputs = root.is_shader || module.body(function).is_some_and(|body| body.args().len() > 0);
        let mut progress = Progress { agreed: 0, lane_budget: FIRST_LANE_BUDGET.min(step_limit), steps: 0, has_inputs };
        let (mut reason, mut visits, mut fruitless) = (None, 0, 0);
        for seed in (0..).map(|count| options.seed.wrapping_add(count)) {
            let budget = progress.lane_budget;
            match self.seed(root, seed, &constants, Budget { lane: budget, total: step_limit }, &mut progress) {
                Trial::Agreed => (self.agreed, progress.agreed) = (self.agreed + 1, progress.agreed + 1),
                Trial::Discarded(why) => (self.discarded, reason) = (self.discarded + 1, Some(why)),
                different => return different,
            }
            let coverage = self.coverage([function]);
            // One visit shows little of a block whose inputs are the same in every lane.
            let enough = options.runs.div_ceil(2);
            let now: u64 = coverage
                .reached
                .iter()
                .map(|&(function, block)| u64::from(self.visits(function, block).min(enough)))
                .sum();
            fruitless = if now > std::mem::replace(&mut visits, now) { 0 } else { fruitless + 1 };
            // A shader's constants get one value a run, so a cheap one gets more runs.
            let is_cheap = root.is_shader && progress.steps < STEPS_PER_RUN * i64::from(options.runs);
            let is_done =
                !is_cheap && progress.agreed >= options.runs && visits == coverage.reachable as u64 * u64::from(enough);
            let would_repeat = !progress.has_inputs && progress.lane_budget == budget;
            if is_done
                || would_repeat
                || fruitless >= options.runs.saturating_mul(PATIENCE)
                || progress.steps > 2 * step_limit
            {
                break;
            }
        }
        reason.filter(|_| progress.agreed == 0).map_or(Trial::Agreed, Trial::Discarded)
    }

    fn shape(&self, root: &Root, seed: u64, has_inputs: bool) -> Result<Shape, Trap> {
        let whole_group = root.entry.threads.filter(|_| self.needs_whole_group);
        // Nine sizes, so that each meets each of the eight kinds of input.
        let sizes =
            if whole_group.is_some() { [32, 16, 64, 32, 8, 32, 128, 4, 32] } else { [8, 16, 4, 32, 8, 4, 16, 8, 32] };
        let wave_size = root.entry.wave_size(self.options.wave_size.unwrap_or(sizes[(seed % 9) as usize]));
        let shape = Shape::new(root.entry.threads.unwrap_or([wave_size, 1, 1]), wave_size, self.uses_quads)?;
        let lanes = match root.entry.threads {
            _ if !has_inputs => 1,
            Some(_) if whole_group.is_none() => shape.lanes.min(2 * wave_size),
            _ => shape.lanes,
        };
        Ok(Shape { lanes, ..shape })
    }

    fn seed(
        &mut self,
        root: &Root,
        seed: u64,
        constants: &Constants,
        budget: Budget,
        progress: &mut Progress,
    ) -> Trial {
        let shape = match self.shape(root, seed, progress.has_inputs) {
            Ok(shape) => shape,
            Err(trap) => return Trial::Discarded(Fault::from(trap).to_string()),
        };
        let (function, inputs) = (root.entry.function, RefCell::new(Inputs::new(seed, constants)));
        let setup = Setup::new(self.first, function, root.entry.threads.is_some(), shape, seed, &inputs);
        let mut a = Execution::run(self.first, function, &setup, budget, None);
        progress.steps += a.spent.total;
        progress.has_inputs |= a.trace.depends_on_lane || inputs.borrow().is_used;
        if let Some(fault) = &a.fault {
            if fault.kind == FaultKind::OutOfSteps && progress.agreed == 0 {
                progress.lane_budget = (8 * budget.lane).min(budget.total);
            }
            return Trial::Discarded(fault.to_string());
        }
        // A pass can multiply the steps, by scalarizing or by threading a flag through blocks, but not without bound.
        let (wanted, most) = (64 * a.spent.total + (1 << 22), 4 * budget.total + (1 << 22));
        let generous = Budget { lane: 64 * a.spent.lane + (1 << 16), total: wanted.min(most) };
        let mut b = Execution::run(self.second, root.second, &setup, generous, None);
        let is_telling =
            |fault: &Fault| fault.kind == FaultKind::Undefined || fault.kind == FaultKind::OutOfSteps && wanted <= most;
        if let Some(fault) = b.fault.as_ref().filter(|fault| !is_telling(fault)) {
            return Trial::Discarded(format!("in the second module, {fault}"));
        }

        let (first, second) = (self.first, self.second.module);
        let is_compared = |area| match area {
            Area::Global(key, _) if root.is_whole_program() => first
                .variables
                .get(&key)
                .is_some_and(|&global| pairing::is_comparable(global, first.module, second, false)),
            _ => true,
        };
        let mut doubts: Vec<Doubt> = mismatch::find(&mut a, &mut b, is_compared).into_iter().map(Doubt::new).collect();
        let reorders_lanes = (a.memory.phase, a.memory.schedule) != (b.memory.phase, b.memory.schedule)
            && a.memory.phase | b.memory.phase != 0;
        for round in 0..tolerance::ROUNDS {
            if doubts.is_empty() {
                break;
            }
            let Some(program) = self.perturbed.get_or_init(self.make_perturbed) else { break };
            let budget = Budget { lane: 8 * a.spent.lane + (1 << 12), total: 8 * a.spent.total + (1 << 16) };
            let mut other =
                Execution::run(program, function, &setup, budget, Some(Perturbation::new(round, reorders_lanes)));
            progress.steps += other.spent.total / 4;
            doubts.iter_mut().for_each(|doubt| doubt.learn(&a, &mut other));
            doubts.retain(|doubt| doubt.judge() != Judgement::Tolerated);
        }
        if let Some(Doubt { mismatch, .. }) = doubts.iter().find(|doubt| doubt.judge() == Judgement::Different) {
            let (what, first, second) = mismatch.describe(&a, &b);
            let function = root.entry.name.clone();
            return Trial::Different(Box::new(Difference { function, seed, lane: mismatch.lane, what, first, second }));
        } else if let Some(Doubt { mismatch, .. }) = doubts.first() {
            let (what, ..) = mismatch.describe(&a, &b);
            return Trial::Discarded(format!(
                "{what}, but that hangs on rounding, an undefined value or the order of lanes"
            ));
        }
        a.trace.reached.iter().for_each(|&block| self.visits[block as usize] += 1);
        Trial::Agreed
    }
}
