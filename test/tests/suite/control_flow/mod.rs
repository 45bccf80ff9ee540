//! `scopenested` and the other passes over control flow.

mod checker;
mod dxc;
mod generated;

use waveopt_ir::{Module, text, verify};
use waveopt_passes::manager::{PassManager, Pipeline, Registry};

fn parse(source: &str) -> Module {
    text::parse(source.as_bytes(), "input").unwrap_or_else(|error| panic!("{error}"))
}

/// The result of a pipeline, verified after each pass, and what it printed.
fn run(module: &Module, pipeline: &str) -> (Module, String) {
    let (mut result, mut printed) = (module.clone(), String::new());
    for pass in pipeline.split_terminator(',') {
        let passes = Pipeline::parse(pass, &Registry::builtin()).unwrap();
        printed += &PassManager::new(&passes).run(&mut result).unwrap_or_else(|error| panic!("{error}")).printed;
        verify::verify(&result).unwrap_or_else(|error| panic!("after {pass} of {pipeline}: {error}"));
    }
    (result, printed)
}
