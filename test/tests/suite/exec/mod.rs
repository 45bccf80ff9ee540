//! The interpreter and `equiv`.

mod offload;
mod programs;
mod shaders;

use waveopt_ir::Module;
use waveopt_ir::exec::{self, Fault, Launch};

fn module(text: &str) -> Module {
    let module = waveopt_ir::text::parse(text.as_bytes(), "test.ll").unwrap_or_else(|error| panic!("{error}"));
    waveopt_ir::verify::verify(&module).unwrap_or_else(|errors| panic!("{errors}"));
    module
}

/// What a program's `main` prints.
fn prints(text: &str) -> Result<String, Fault> {
    let mut output = Vec::new();
    exec::run(&module(text), &mut Launch::default(), &mut output)?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
