//! What must hold for any input. The fuzz targets and the seeded tests share it.
//!
//! Each function takes any bytes, and panics if anything but a plain error goes wrong.

mod binary;
mod check_file;
mod modules;
mod pipelines;

pub use binary::binary_input;
pub use check_file::check_file;
pub use modules::{passes, run_passes, text_input};
pub use pipelines::{pass_pipeline, pipeline_file};

/// How far an input got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The reader refused it.
    Unreadable,
    /// It was read, and the verifier, a pass or the matcher refused it.
    Invalid,
    /// Nothing refused it.
    Valid,
}
