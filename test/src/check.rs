//! Runs a pipeline and checks what came out. An error is a message for the test to put its seed or file before.

use waveopt_filecheck::{CheckFile, Options, Source};
use waveopt_ir::exec::{EquivOptions, Verdict, equiv};
use waveopt_ir::{Module, text, verify};
use waveopt_passes::manager::{Findings, PassManager, Pipeline, Registry};

use crate::{Llvm, corpus};

/// A module before and after a pipeline.
pub struct Optimized {
    /// The input.
    pub before: Module,
    /// The output, which is valid.
    pub after: Module,
    /// What the passes counted and printed.
    pub findings: Findings,
}

/// Parses and verifies a module.
pub fn parse(module: &str) -> Result<Module, String> {
    let module = text::parse(module.as_bytes(), "input.ll").map_err(|error| error.to_string())?;
    verify::verify(&module).map_err(|errors| format!("the input is invalid: {errors}"))?;
    Ok(module)
}

/// Parses a module, runs a pipeline on it and verifies the result.
pub fn optimize(module: &str, pipeline: &str) -> Result<Optimized, String> {
    Optimized::new(parse(module)?, pipeline)
}

impl Optimized {
    /// Runs a pipeline on a copy of `before` and verifies the result.
    pub fn new(before: Module, pipeline: &str) -> Result<Self, String> {
        let steps = Pipeline::parse(pipeline, &Registry::builtin()).map_err(|error| error.to_string())?;
        let mut after = before.clone();
        let findings = PassManager::new(&steps).run(&mut after).map_err(|error| format!("{pipeline}: {error}"))?;
        verify::verify(&after).map_err(|errors| format!("invalid after {pipeline}: {errors}"))?;
        Ok(Self { before, after, findings })
    }

    /// The output as text.
    pub fn text(&self) -> String {
        text::print(&self.after)
    }

    /// The sum of the statistics of this name.
    pub fn count(&self, what: &str) -> u64 {
        self.findings.statistics.iter().filter(|entry| entry.0.1 == what).map(|entry| entry.1).sum()
    }

    /// Runs both modules in the interpreter. A difference is an error; `false` means that it could not tell, so a
    /// test should also require that most of its inputs give `true`.
    pub fn same_behaviour(&self) -> Result<bool, String> {
        match equiv(
            &self.before,
            &self.after,
            &EquivOptions { runs: 2, step_limit: 500_000, ..EquivOptions::default() },
        )
        .verdict
        {
            Verdict::Same => Ok(true),
            Verdict::Unknown(_) => Ok(false),
            Verdict::Different(difference) => Err(difference.to_string()),
        }
    }

    /// Checks the output against the CHECK lines in `test`.
    pub fn satisfies(&self, test: &str) -> Result<(), String> {
        let (source, output) = (Source::new("test", test), self.text());
        let checks = CheckFile::parse(&source, &Options::default()).map_err(|error| error.to_string())?;
        let passed = checks.check(&Source::new("output", &*output)).passed();
        if passed { Ok(()) } else { Err(format!("its CHECK lines fail on:\n{output}")) }
    }

    /// Checks that the output prints `expected` under `lli`. The error has the first line that differs, which in a
    /// generated batch starts with its seed.
    pub fn prints(&self, llvm: &Llvm, expected: &str) -> Result<(), String> {
        let printed = llvm.lli(&self.text())?;
        match expected.lines().zip(printed.lines()).find(|(expected, printed)| expected != printed) {
            Some((expected, printed)) => Err(format!("expected `{expected}`, but it printed `{printed}`")),
            None if printed != expected => Err("it printed another number of lines".into()),
            None => Ok(()),
        }
    }
}

/// Checks each case in a folder of `../shared/cases`: its `PASSES` keep what it `PRINTS` and satisfy its CHECK lines.
pub fn cases(folder: &str) {
    let llvm = Llvm::find();
    for (path, case) in corpus::modules(&format!("cases/{folder}")) {
        run_case(&case, llvm.as_ref()).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
}

fn run_case(case: &str, llvm: Option<&Llvm>) -> Result<(), String> {
    let field = |name| case.lines().find_map(|line| line.strip_prefix(name));
    let optimized = optimize(case, field("; PASSES: ").ok_or("it has no PASSES line")?)?;
    if let (Some(llvm), Some(expected)) = (llvm, field("; PRINTS: ")) {
        optimized.prints(llvm, &format!("{expected}\n"))?;
    }
    optimized.satisfies(case)?;
    optimized.same_behaviour().map(drop)
}
