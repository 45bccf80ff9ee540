//! How a pass fails.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why a pass could not finish. The manager adds the names of the pass and the function.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PassError {
    message: String,
    is_internal: bool,
}

impl PassError {
    /// The input is one that the pass must turn down.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), is_internal: false }
    }

    /// The pass has a bug. A panic becomes one of these.
    pub fn internal(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), is_internal: true }
    }

    /// Runs `work`, and turns a panic into an internal error.
    pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        // A module that a pass left half changed is never written.
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            Err(Self::internal(text.unwrap_or("it panicked")))
        })
    }
}

/// A failed run of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct RunError {
    /// The index of the step that failed.
    pub step: usize,
    /// Its pass.
    pub pass: &'static str,
    /// The first function on which a function pass failed.
    pub function: Option<String>,
    /// What went wrong.
    pub cause: PassError,
}

impl RunError {
    /// Whether the fault is the pass's, and not the input's.
    pub fn is_internal(&self) -> bool {
        self.cause.is_internal
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}pass `{}`", if self.is_internal() { "internal error in " } else { "" }, self.pass)?;
        if let Some(function) = &self.function {
            write!(f, " on @{}", function.escape_debug())?;
        }
        write!(f, ": {}", self.cause)
    }
}
