//! Linking libraries into one library, or into a finished shader.
//!
//! [`merge`] resolves symbols by name and joins the metadata. [`link`] goes on to inline, drop what is unused and
//! legalize for the target. The manual's page on linking has the rules.

mod entry;
pub(crate) mod inline;
mod merge;
mod metadata;
mod resources;
mod symbols;

use waveopt_ir::Module;
use waveopt_ir::dxil::Target;

use crate::manager::{PassManager, Pipeline, Registry};

/// What runs on a merged module that has a target.
const FINISH: &str = "always-inline<all>,legalize-dxil,instsimplify,simplifycfg,early-cse,adce,\
                      dxil-lower-ops,globaldce,dxil-finalize";

/// One input.
pub struct Library {
    /// What messages call it.
    pub name: String,
    /// Its contents, which the IR verifier accepts.
    pub module: Module,
}

/// What to make of the inputs.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The entry point of the shader to make. Without one the result is a library.
    pub entry: Option<String>,
    /// The shader model of the result, and perhaps its stage. The default is the newest model among the inputs.
    pub target: Option<Target>,
}

/// Why libraries could not be linked. The message names the symbols and the inputs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LinkError(String);

impl LinkError {
    fn new(message: impl std::fmt::Display) -> Self {
        Self(message.to_string())
    }

    /// One error for all the problems, if there are any.
    fn from_all(problems: Vec<String>) -> Result<(), Self> {
        const MOST_SHOWN: usize = 20;
        let more = problems.len().checked_sub(MOST_SHOWN + 1).map(|more| format!("... and {} more", more + 1));
        let lines: Vec<_> = problems.into_iter().take(MOST_SHOWN).chain(more).collect();
        if lines.is_empty() { Ok(()) } else { Err(Self(lines.join("\n"))) }
    }
}

/// Joins libraries and sets the target, but runs no pass. With an entry, all else is made internal.
pub fn merge(libraries: &[Library], options: &Options) -> Result<Module, LinkError> {
    let mut merged = merge::Merged::new(libraries)?;
    entry::select(&mut merged, libraries, options)?;
    Ok(merged.module)
}

/// Joins libraries, keeps what is exported or what the entry reaches, and legalizes it for the target.
pub fn link(libraries: &[Library], options: &Options, registry: &Registry) -> Result<Module, LinkError> {
    let mut module = merge(libraries, options)?;
    let has_target = options.target.is_some() || Target::of(&module.cx).stage.is_some();
    let pipeline = Pipeline::parse(if has_target { FINISH } else { "globaldce" }, registry).map_err(LinkError::new)?;
    PassManager::new(&pipeline).run(&mut module).map_err(LinkError::new)?;
    Ok(module)
}
