//! Runs a pipeline.
//!
//! Each pass finishes with the whole module before the next begins. So observers see whole modules, and neither they
//! nor the number of threads can change the result.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use waveopt_ir::analysis::Analyses;
use waveopt_ir::dxil::Target;
use waveopt_ir::effects::Effects;
use waveopt_ir::{Editor, Global, Module, timing};

use super::record::measured;
use super::{
    Findings, FunctionContext, FunctionPass, FunctionWork, ModuleContext, ModulePass, Pass, PassError, PassResult,
    Pipeline, Record, Report, RunError, Size, StageKind, Step,
};

/// With fewer instructions outside the largest function, waking threads costs more than they save.
const PARALLEL_INSTRUCTIONS: usize = 2000;

/// Watches a run, to print, check or limit it. An error stops the run, and is blamed on the step's pass.
pub trait Observer {
    /// Called before a step.
    fn before(&mut self, _step: &Step, _module: &Module) -> PassResult {
        Ok(())
    }

    /// Whether the step should run on the named function, or on the module for `None`. Asked in function order.
    fn allows(&mut self, _step: &Step, _function: Option<&str>) -> bool {
        true
    }

    /// Called after a step.
    fn after(&mut self, _step: &Step, _module: &Module) -> PassResult {
        Ok(())
    }
}

/// Runs a [`Pipeline`] on one module, with the threads of the current rayon pool.
pub struct PassManager<'a> {
    pipeline: &'a Pipeline,
    wants_remarks: bool,
    record: Option<&'a mut Record>,
    observers: Vec<&'a mut dyn Observer>,
}

impl<'a> PassManager<'a> {
    /// A manager that only runs the passes.
    pub fn new(pipeline: &'a Pipeline) -> Self {
        Self { pipeline, wants_remarks: false, record: None, observers: Vec::new() }
    }

    /// Whether to collect what passes say they left alone.
    #[must_use]
    pub fn remarks(self, wants_remarks: bool) -> Self {
        Self { wants_remarks, ..self }
    }

    /// Adds a stage to `record` for each step.
    #[must_use]
    pub fn record(self, record: &'a mut Record) -> Self {
        Self { record: Some(record), ..self }
    }

    /// Adds an observer. They are called in the order they were added.
    #[must_use]
    pub fn observe(mut self, observer: &'a mut dyn Observer) -> Self {
        self.observers.push(observer);
        self
    }

    /// Runs the passes. After an error the module may be invalid.
    pub fn run(self, module: &mut Module) -> Result<Findings, RunError> {
        let mut unrecorded = Record::default();
        let record = self.record.unwrap_or(&mut unrecorded);
        let mut run = Run {
            wants_remarks: self.wants_remarks,
            is_timed: record.is_on(),
            observers: self.observers,
            findings: Findings::default(),
            cache: None,
        };
        for (index, step) in self.pipeline.steps().iter().enumerate() {
            run.step(step, module, record).map_err(|Failure(function, cause)| RunError {
                step: index,
                pass: step.name(),
                function: function.map(|function| module.cx.global_label(function)),
                cause,
            })?;
        }
        Ok(run.findings)
    }
}

struct Failure(Option<Global>, PassError);

impl From<PassError> for Failure {
    fn from(cause: PassError) -> Self {
        Self(None, cause)
    }
}

struct Run<'a> {
    wants_remarks: bool,
    is_timed: bool,
    observers: Vec<&'a mut dyn Observer>,
    findings: Findings,
    cache: Option<Cache>,
}

/// What holds from one function pass to the next. A module pass may change any of it.
struct Cache {
    target: Target,
    effects: Effects,
    /// In function order.
    analyses: Vec<Analyses>,
}

impl Run<'_> {
    fn step(&mut self, step: &Step, module: &mut Module, record: &mut Record) -> Result<(), Failure> {
        self.notify(record, |observer| observer.before(step, module))?;
        let before = if self.is_timed { Size::of(module) } else { Size::default() };
        let work = record.stage(StageKind::Pass, step.name(), || {
            let work = match &*step.pass {
                Pass::Function(pass) => self.function_pass(step, &**pass, module),
                Pass::Module(pass) => self.module_pass(step, &**pass, module).map(|()| Vec::new()),
            };
            module.commit_declarations();
            work
        })?;
        if let Some(stage) = record.last_mut() {
            (stage.before, stage.after, stage.functions) = (before, Size::of(module), work);
        }
        Ok(self.notify(record, |observer| observer.after(step, module))?)
    }

    fn notify(&mut self, record: &mut Record, mut call: impl FnMut(&mut dyn Observer) -> PassResult) -> PassResult {
        if self.observers.is_empty() {
            return Ok(());
        }
        let mut call_all = || self.observers.iter_mut().try_for_each(|observer| call(*observer));
        record.phase("print and check", || PassError::catch(&mut call_all))
    }

    fn allows(&mut self, step: &Step, function: impl Fn() -> Option<String>) -> bool {
        self.observers.iter_mut().all(|observer| observer.allows(step, function().as_deref()))
    }

    fn module_pass(&mut self, step: &Step, pass: &dyn ModulePass, module: &mut Module) -> Result<(), Failure> {
        if self.allows(step, || None) {
            self.cache = None;
            let mut report = Report::new(self.wants_remarks);
            let target = Target::of(&module.cx);
            PassError::catch(|| pass.run(module, &mut ModuleContext { target, report: &mut report }))?;
            self.findings.add(step.name(), || None, report);
        }
        Ok(())
    }

    fn function_pass(
        &mut self,
        step: &Step,
        pass: &dyn FunctionPass,
        module: &mut Module,
    ) -> Result<Vec<FunctionWork>, Failure> {
        let functions = module.defined_functions();
        let allowed: Vec<_> =
            functions.iter().map(|&function| self.allows(step, || Some(module.cx.global_label(function)))).collect();
        let Cache { target, effects, analyses } = self.cache.get_or_insert_with(|| Cache {
            target: Target::of(&module.cx),
            effects: timing::measure("effects", || Effects::for_passes(module)),
            analyses: functions.iter().map(|_| Analyses::default()).collect(),
        });
        let editors = module.editors().into_iter().zip(analyses).zip(allowed);
        let tasks: Vec<_> = editors.filter_map(|(task, is_allowed)| is_allowed.then_some(task)).collect();
        let sizes = || tasks.iter().map(|(ed, _)| ed.inst_count());
        let is_parallel = sizes().sum::<usize>() - sizes().max().unwrap_or(0) >= PARALLEL_INSTRUCTIONS;

        let (wants_remarks, is_timed) = (self.wants_remarks, self.is_timed);
        let shared = Shared { name: step.name(), pass, target: *target, effects, wants_remarks, is_timed };
        // Only the first failure is reported, so the functions after one need not run.
        let first_failure = AtomicUsize::new(usize::MAX);
        let run = |(index, (ed, analyses))| {
            (index < first_failure.load(Relaxed))
                .then(|| shared.run(ed, analyses).inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed)))
        };
        let outcomes: Vec<_> = if is_parallel {
            // Functions differ so much in size that a thread should not be tied to a long run of them.
            tasks.into_par_iter().enumerate().with_max_len(16).map(run).collect()
        } else {
            tasks.into_iter().enumerate().map(run).collect()
        };

        let mut work = Vec::new();
        for outcome in outcomes.into_iter().flatten() {
            let outcome = outcome?;
            self.findings.add(step.name(), || Some(module.cx.global_label(outcome.function)), outcome.report);
            work.extend(outcome.work.map(|work| *work));
        }
        Ok(work)
    }
}

/// What the runs of one pass on every function have in common.
struct Shared<'a> {
    name: &'static str,
    pass: &'a dyn FunctionPass,
    target: Target,
    effects: &'a Effects,
    wants_remarks: bool,
    is_timed: bool,
}

struct Outcome {
    function: Global,
    report: Report,
    work: Option<Box<FunctionWork>>,
}

impl Shared<'_> {
    fn run(&self, mut ed: Editor<'_>, analyses: &mut Analyses) -> Result<Outcome, Failure> {
        let (function, before) = (ed.function(), Size::of_body(&ed));
        let mut report = Report::new(self.wants_remarks);
        let mut pass =
            FunctionContext { function, analyses, effects: self.effects, target: self.target, report: &mut report };
        let mut run = || PassError::catch(|| self.pass.run(&mut ed, &mut pass));
        let (result, work) = if self.is_timed {
            let (result, whole, analyses) = measured(self.name, run);
            let (function, thread, after) = (ed.cx.global_label(function), timing::thread_number(), Size::of_body(&ed));
            (result, Some(Box::new(FunctionWork { function, thread, whole, analyses, before, after })))
        } else {
            (run(), None)
        };
        result.map(|()| Outcome { function, report, work }).map_err(|cause| Failure(Some(function), cause))
    }
}
