//! Runs a pipeline and checks what came out. An error is a message for the test to put its seed or file before.

use waveopt_ir::{Module, text, verify};
use waveopt_passes::manager::{Findings, PassManager, Pipeline, Registry};

use crate::Llvm;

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
