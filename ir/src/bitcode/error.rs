//! What can go wrong with a binary file.

use std::fmt;

/// A binary input that cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("at byte {offset} ({offset:#x}): {cause}")]
pub struct ReadError {
    /// Where the header or record at fault starts, counted from the start of the file.
    pub offset: usize,
    /// What is wrong with it.
    pub cause: String,
}

impl ReadError {
    pub(crate) fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }

    /// The same error, for bytes that start at `start` in a larger file.
    pub(crate) fn within(self, start: usize) -> Self {
        Self { offset: start + self.offset, ..self }
    }
}

/// A module that holds something which DXIL's bitcode cannot express.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct WriteError {
    /// The function, global or metadata that holds it.
    pub place: String,
    /// What it is.
    pub cause: String,
}

/// A cause without its place, which the reader's and the writer's entry points know and add.
// The double box keeps results one word wide in the bit-level loops.
#[allow(clippy::box_collection)]
#[derive(Debug)]
pub(crate) struct Fault(Box<String>);

impl Fault {
    #[cold]
    pub(crate) fn new(cause: fmt::Arguments<'_>) -> Self {
        Self(Box::new(cause.to_string()))
    }

    pub(crate) fn cause(self) -> String {
        *self.0
    }
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// Makes a [`Fault`] from format arguments.
macro_rules! fault {
    ($($cause:tt)*) => { $crate::bitcode::error::Fault::new(format_args!($($cause)*)) };
}

/// Returns a [`Fault`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($cause:tt)*) => {
        if !$condition {
            return Err($crate::bitcode::error::fault!($($cause)*));
        }
    };
}

pub(crate) use {ensure, fault};
