//! The kinds of output.

use std::path::Path;

use clap::ValueEnum;
use waveopt_ir::{Module, text};

use crate::error::Error;
use crate::output;

/// What `-emit` can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// IR text, in the dialect of the input
    Text,
    /// The control-flow graph for Graphviz, with scopes as boxes and convergent blocks filled
    Dot,
}

impl Emit {
    /// The extensions that select this kind. `--out-dir` uses the first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Text => &["ll"],
            Self::Dot => &["dot", "gv"],
        }
    }

    /// Whether several outputs can follow each other on stdout.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Dot)
    }

    /// The kind that an output's extension asks for; text if it asks for none.
    pub fn for_path(path: &Path) -> Self {
        let matches = |known: &&str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(known));
        Self::value_variants().iter().copied().find(|kind| kind.extensions().iter().any(matches)).unwrap_or(Self::Text)
    }

    /// Writes `module` to `path`, or to stdout for `-`.
    pub fn write(self, module: &Module, path: &Path) -> Result<(), Error> {
        match self {
            Self::Text => output::write(path, |out| text::write(module, out)),
            Self::Dot => output::write(path, |out| waveopt_passes::cfg::dot::write(module, out)),
        }
    }
}
