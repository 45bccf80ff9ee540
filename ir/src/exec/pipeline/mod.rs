//! The pipeline files of LLVM's offload-test-suite: buffers, their bindings and the results expected of a dispatch.

mod check;
mod format;
mod read;
mod schema;
mod write;

use std::ops::Range;

use super::Launch;
use check::Check;
use format::Format;

/// A compute pipeline. [`run`](super::run) its launch, then print it and look at its [failures](Pipeline::failures).
#[derive(Debug)]
pub struct Pipeline {
    /// The entry point, the number of groups, and the buffers with their bindings.
    pub launch: Launch,
    entries: Vec<Entry>,
    checks: Vec<Check>,
}

/// An item of `Buffers`: one buffer or an array of them.
#[derive(Debug)]
struct Entry {
    name: String,
    format: Format,
    channels: u32,
    stride: u32,
    has_counter: bool,
    output_props: schema::OutputProps,
    /// Its places among the launch's buffers.
    buffers: Range<usize>,
}

/// What is wrong with a pipeline file, and where.
#[derive(Debug, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct PipelineError {
    /// The line, from 1.
    pub line: u64,
    /// The column, from 1.
    pub column: u64,
    /// The cause.
    pub message: String,
}
