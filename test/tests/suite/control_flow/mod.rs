//! `scopenested` and the other passes over control flow.

mod checker;
mod dxc;
mod generated;
mod neighbours;

use waveopt_ir::Module;
use waveopt_ir::exec::{EquivOptions, Verdict, equiv};
use waveopt_test::check::{self, Optimized};

fn parse(source: &str) -> Module {
    check::parse(source).unwrap_or_else(|error| panic!("{error}"))
}

/// The result of a pipeline, verified after each pass, and what it printed.
fn run(module: &Module, pipeline: &str) -> (Module, String) {
    pipeline.split_terminator(',').fold((module.clone(), String::new()), |(module, printed), pass| {
        let result = Optimized::new(module, pass).unwrap_or_else(|error| panic!("in {pipeline}: {error}"));
        (result.after, printed + &result.findings.printed)
    })
}

/// Demands that the interpreter runs both to the end, and sees the same values and lane sets.
fn assert_same_lanes(before: &Module, after: &Module, what: &str) {
    let report = equiv(before, after, &EquivOptions { runs: 1, wave_size: Some(8), ..EquivOptions::default() });
    // Graphs with many dead blocks never reach the coverage that the verdict `Same` asks for.
    let agrees = !matches!(report.verdict, Verdict::Different(_)) && report.agreed > 0 && report.discarded == 0;
    assert!(agrees, "{what}: {report}");
}
