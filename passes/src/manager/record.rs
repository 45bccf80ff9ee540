//! The one record of where time went, from which every report is made.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use waveopt_ir::timing::{self, Interval};
use waveopt_ir::{Body, Module};

/// How large a module or a function is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// The number of instructions.
    pub instructions: usize,
    /// The number of blocks.
    pub blocks: usize,
}

impl Size {
    /// The size of all of a module's bodies.
    pub fn of(module: &Module) -> Self {
        let mut size = Self::default();
        module.bodies().for_each(|body| size += Self::of_body(body));
        size
    }

    /// The size of one function.
    pub fn of_body(body: &Body) -> Self {
        Self { instructions: body.inst_count(), blocks: body.block_count() }
    }
}

impl std::ops::AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.blocks += other.blocks;
    }
}

/// The stages of a run, in order. A record that is off measures nothing.
#[derive(Clone, Debug, Default)]
pub struct Record {
    on: bool,
    stages: Vec<Stage>,
}

/// Whether a [`Stage`] is a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageKind {
    /// Work around the passes: reading, verifying, writing.
    Phase,
    /// One step of the pipeline, over the whole module.
    Pass,
}

/// One phase or pass, from start to end on the clock.
#[derive(Clone, Debug)]
pub struct Stage {
    /// Phase or pass.
    pub kind: StageKind,
    /// The phase's name, or the pass's without options.
    pub name: &'static str,
    /// When it began.
    pub start: Instant,
    /// How long it took.
    pub time: Duration,
    /// The bytes allocated on all threads.
    pub allocated: u64,
    /// The thread that began it.
    pub thread: usize,
    /// The analyses that this thread computed outside any function, each after those inside it.
    pub analyses: Vec<Interval>,
    /// The module's size before.
    pub before: Size,
    /// The module's size after.
    pub after: Size,
    /// A function pass's work on each function, in function order.
    pub functions: Vec<FunctionWork>,
}

/// The run of a function pass on one function.
#[derive(Clone, Debug)]
pub struct FunctionWork {
    /// The function's name, without `@`.
    pub function: String,
    /// The thread that ran it.
    pub thread: usize,
    /// The whole run.
    pub whole: Interval,
    /// The analyses computed on the way, each after those inside it.
    pub analyses: Vec<Interval>,
    /// The function's size before.
    pub before: Size,
    /// The function's size after.
    pub after: Size,
}

impl Record {
    /// A record that measures.
    pub fn on() -> Self {
        timing::start_counting_allocations();
        Self { on: true, stages: Vec::new() }
    }

    /// Whether it measures.
    pub fn is_on(&self) -> bool {
        self.on
    }

    /// The stages so far.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// Runs `work` as a phase that leaves the module's size as it is.
    pub fn phase<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        self.stage(StageKind::Phase, name, work)
    }

    /// Notes the module's size at the end of the last stage. `size` is called only if the record is on.
    pub fn set_size(&mut self, size: impl FnOnce() -> Size) {
        if let Some(stage) = self.stages.last_mut() {
            stage.after = size();
        }
    }

    pub(super) fn stage<T>(&mut self, kind: StageKind, name: &'static str, work: impl FnOnce() -> T) -> T {
        if !self.on {
            return work();
        }
        let already = timing::allocated();
        let (result, Interval { start, time, .. }, analyses) = measured(name, work);
        let size = self.stages.last().map(|stage| stage.after).unwrap_or_default();
        let (allocated, thread) = (timing::allocated() - already, timing::thread_number());
        let (before, after, functions) = (size, size, Vec::new());
        self.stages.push(Stage { kind, name, start, time, allocated, thread, analyses, before, after, functions });
        result
    }

    pub(super) fn last_mut(&mut self) -> Option<&mut Stage> {
        self.stages.last_mut()
    }
}

/// Runs `work`, and returns its result, its interval and the intervals inside that.
pub(super) fn measured<T>(name: &'static str, work: impl FnOnce() -> T) -> (T, Interval, Vec<Interval>) {
    let (result, mut intervals) = timing::collect(name, work);
    let whole = intervals.pop().expect("the last interval covers the work");
    (result, whole, intervals)
}
