//! One file's way through the tool: read, verify, run the passes under watch, verify.

use std::path::Path;

use waveopt_filecheck::runner::Filter;
use waveopt_ir::Module;
use waveopt_ir::dxil::Version;
use waveopt_passes::manager::observers::{Bisect, Changes, Print, Printer, VerifyEach};
use waveopt_passes::manager::{Findings, PassError, PassManager, Record, Registry, RunError, SemanticsCheck, Size};

use crate::emit::Emit;
use crate::error::Error;
use crate::recipe::Recipe;
use crate::threads::Jobs;
use crate::{input, output};

/// The options that watch a run.
#[derive(Default, clap::Args)]
pub struct Watch {
    /// Verify neither the input nor the output
    #[arg(long)]
    pub disable_verify: bool,
    /// Verify the module after every pass
    #[arg(long)]
    verify_each: bool,
    /// Run the module before and after every pass, and fail if its behaviour changes
    #[arg(long)]
    check_semantics: bool,
    /// Print the IR to stderr before these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_before: Vec<String>,
    /// Print the IR to stderr after these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Print the IR before every pass
    #[arg(long)]
    print_before_all: bool,
    /// Print the IR after every pass
    #[arg(long)]
    print_after_all: bool,
    /// Print what each pass changed, whole or as a diff
    #[arg(long, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "whole")]
    #[arg(value_parser = ["whole", "diff"])]
    print_changed: Option<String>,
    /// Print only these functions
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    filter_print_funcs: Vec<String>,
    /// Number each run of a pass on a function or module, and skip those past N; -1 skips none
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    opt_bisect_limit: Option<i64>,
    /// Say what the passes, or those whose name matches, left alone and why
    #[arg(long, value_name = "REGEX", num_args = 0..=1, require_equals = true, default_missing_value = ".")]
    pass_remarks_missed: Option<Filter>,
}

impl Watch {
    /// The interpreter needs valid IR.
    fn verifies_each(&self) -> bool {
        self.verify_each || self.check_semantics
    }
}

/// What a run writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Module(Emit),
    Analysis,
    Nothing,
}

impl Product {
    pub fn write(
        self,
        done: &Transformed,
        model: Option<Version>,
        path: &Path,
        log: &dyn Fn(&str),
    ) -> Result<(), Error> {
        match self {
            Self::Module(emit) => emit.write_for(model, &done.module, &done.source, path, log),
            Self::Analysis => output::write_all(path, &done.findings.printed),
            Self::Nothing => Ok(()),
        }
    }
}

/// A module after its passes.
pub struct Transformed {
    pub module: Module,
    pub source: input::Source,
    pub findings: Findings,
}

pub struct Session<'a> {
    recipe: &'a Recipe,
    watch: &'a Watch,
    print: Option<Print>,
}

impl<'a> Session<'a> {
    pub fn new(recipe: &'a Recipe, watch: &'a Watch, registry: &Registry) -> Result<Self, Error> {
        let passes = |names: &[String], all: bool| -> Result<Vec<_>, Error> {
            let named = waveopt_passes::manager::Pipeline::parse(&names.join(","), registry)?;
            Ok(if all { &recipe.pipeline } else { &named }.steps().iter().map(|step| step.name()).collect())
        };
        let prints = watch.print_before_all || watch.print_after_all || watch.print_changed.is_some();
        let print = if prints || !watch.print_before.is_empty() || !watch.print_after.is_empty() {
            Some(Print {
                before: passes(&watch.print_before, watch.print_before_all)?,
                after: passes(&watch.print_after, watch.print_after_all)?,
                changes: watch
                    .print_changed
                    .as_ref()
                    .map(|how| if how == "diff" { Changes::Diff } else { Changes::Whole }),
                functions: watch.filter_print_funcs.clone(),
            })
        } else {
            None
        };
        Ok(Self { recipe, watch, print })
    }

    /// Reads `file` and runs the passes on it. What the options ask to see goes to `log`.
    pub fn transform(
        &self,
        file: &Path,
        jobs: Jobs,
        record: &mut Record,
        log: &dyn Fn(&str),
    ) -> Result<Transformed, Error> {
        let (name, verifies) = (input::name(file), !self.watch.disable_verify);
        let ((mut module, source), bytes) = record.phase("read", || {
            let bytes = input::read(file)?;
            jobs.start(bytes.len() as u64);
            Ok::<_, Error>((input::parse_with_source(&name, &bytes)?, bytes))
        })?;
        record.set_size(|| Size::of(&module));
        if verifies {
            record.phase("verify input", || input::verify(&name, Some(&bytes), &module))?;
        }
        // The bytes of a file can be read again if a pass goes wrong. Those of a pipe cannot.
        let kept_bytes = (!file.is_file()).then_some(bytes);
        self.recipe.retarget(file, &mut module)?;
        let findings = self.run(&name, &mut module, record, log).map_err(|error| self.recipe.explain(file, &error))?;
        for remark in &findings.remarks {
            if self.watch.pass_remarks_missed.as_ref().is_some_and(|passes| passes.selects(Path::new(remark.pass))) {
                let function = remark.function.as_ref().map(|name| format!(" on @{}", name.escape_debug()));
                log(&format!("remark: {name}: {}{}: {}\n", remark.pass, function.unwrap_or_default(), remark.message));
            }
        }
        if verifies && !self.watch.verifies_each() && !self.recipe.pipeline.steps().is_empty() {
            let verdict = record.phase("verify output", || waveopt_ir::verify::verify(&module));
            verdict.map_err(|errors| self.recipe.explain(file, &self.blame(file, kept_bytes, &errors.to_string())))?;
        }
        Ok(Transformed { module, source, findings })
    }

    fn run(
        &self,
        name: &str,
        module: &mut Module,
        record: &mut Record,
        log: &dyn Fn(&str),
    ) -> Result<Findings, RunError> {
        let mut bisect = self.watch.opt_bisect_limit.map(|limit| Bisect::new(limit.try_into().ok(), log));
        let mut printer = self.print.as_ref().map(|print| Printer::new(print, log));
        let mut verifier = self.watch.verifies_each().then_some(VerifyEach);
        let mut semantics = self.watch.check_semantics.then(SemanticsCheck::default);
        let mut manager =
            PassManager::new(&self.recipe.pipeline).record(record).remarks(self.watch.pass_remarks_missed.is_some());
        if let Some(bisect) = &mut bisect {
            manager = manager.observe(bisect);
        }
        // The printer comes first, so that IR which fails to verify has been shown.
        if let Some(printer) = &mut printer {
            manager = manager.observe(printer);
        }
        if let Some(verifier) = &mut verifier {
            manager = manager.observe(verifier);
        }
        if let Some(semantics) = &mut semantics {
            manager = manager.observe(semantics);
        }
        let result = manager.run(module);
        semantics
            .iter()
            .flat_map(|check| &check.warnings)
            .for_each(|warning| log(&format!("warning: {name}: {warning}\n")));
        result
    }

    /// Finds the pass that left the module invalid, by running again with the verifier after each.
    fn blame(&self, file: &Path, bytes: Option<Vec<u8>>, errors: &str) -> RunError {
        let watch = Watch { verify_each: true, opt_bisect_limit: self.watch.opt_bisect_limit, ..Watch::default() };
        let again = Session { recipe: self.recipe, watch: &watch, print: None };
        let module = bytes.or_else(|| input::read(file).ok()).and_then(|bytes| input::parse("", &bytes).ok());
        let module = module.and_then(|mut module| self.recipe.retarget(file, &mut module).ok().map(|()| module));
        module.and_then(|mut module| again.run("", &mut module, &mut Record::default(), &|_| {}).err()).unwrap_or_else(
            || {
                let step = self.recipe.pipeline.steps().len() - 1;
                let cause = PassError::internal(format!("it or an earlier pass left invalid IR:\n{errors}"));
                RunError { step, pass: self.recipe.pipeline.steps()[step].name(), function: None, cause }
            },
        )
    }
}
