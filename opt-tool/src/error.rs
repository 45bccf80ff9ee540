//! How a command fails.

use std::fmt::Display;
use std::process::ExitCode;

use waveopt_passes::manager::{PipelineError, RunError};

use crate::output;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("error: {0}")]
    Message(String),
    /// A diagnostic that has its own heading.
    #[error("{0}")]
    Rendered(String),
    /// A mistake in the arguments, or a request for the help or the version.
    #[error(transparent)]
    Arguments(#[from] clap::Error),
    /// The reader of our output has all it wants.
    #[error("the pipe was closed")]
    ClosedPipe,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self::Message(message.to_string())
    }

    /// For `map_err`: "`what`: the cause".
    pub fn because<E: Display>(what: impl Display) -> impl FnOnce(E) -> Self {
        move |cause| Self::Message(format!("{what}: {cause}"))
    }

    /// Tells the user, and returns the exit status: `failure`, unless nothing is wrong.
    pub fn report(self, failure: u8) -> ExitCode {
        match self {
            Self::ClosedPipe => ExitCode::SUCCESS,
            Self::Arguments(error) => {
                _ = error.print();
                if error.use_stderr() { failure.into() } else { ExitCode::SUCCESS }
            }
            error => {
                output::note(error.line());
                failure.into()
            }
        }
    }

    /// The message, ending in one newline.
    pub fn line(&self) -> String {
        format!("{}\n", self.to_string().trim_end())
    }
}

impl From<PipelineError> for Error {
    fn from(error: PipelineError) -> Self {
        Self::new(error)
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        Self::new(error)
    }
}
