//! Inputs for waveopt's benchmarks: generated modules of any size.

mod shapes;

pub use shapes::shapes;
use waveopt_test::{Config, Syntax};

/// How a generated module's instructions are shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Many functions of a few hundred instructions.
    ManyFunctions,
    /// Nearly all in one function.
    OneFunction,
}

/// A valid module of about `bytes` of text, with vectors, memory, calls and loops. The same arguments give the same text.
pub fn module(syntax: Syntax, layout: Layout, bytes: usize) -> String {
    let config = Config { syntax, ..Config::default() };
    let generate = |units: usize| match layout {
        Layout::ManyFunctions => Config { blocks: 4, ..config.clone() }.batch(0..units as u64),
        Layout::OneFunction => Config { blocks: units, ..config.clone() }.program(1),
    };
    // Size is close to linear in the number of programs or blocks, so a sample gives the number to ask for.
    let sample = (bytes / 10_000).clamp(1, 200);
    generate((sample * bytes).div_ceil(generate(sample).len()))
}
