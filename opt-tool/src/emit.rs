//! The kinds of output.

use std::path::Path;

use clap::ValueEnum;
use waveopt_ir::dxil::Version;
use waveopt_ir::{Module, bitcode, text};
use waveopt_passes::{hlsl, legalize};

use crate::error::Error;
use crate::input::{Source, has_extension};
use crate::output;

/// What `-emit` can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// IR text, in the dialect of the input
    Text,
    /// A DXIL container for Direct3D 12, if the module passes dxil-verify
    Container,
    /// LLVM 3.7 bitcode, as in a container
    Bitcode,
    /// The control-flow graph for Graphviz, with scopes as boxes and convergent blocks filled
    Dot,
    /// HLSL source, for a compute, vertex or pixel shader or for plain kernels
    Hlsl,
    /// The entry points and registers of that HLSL, as JSON
    Bindings,
}

impl Emit {
    /// The extensions that select this kind. `--out-dir` uses the first, unless the input has another of them.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Text => &["ll"],
            Self::Container => &["dxil", "dxo", "cso"],
            Self::Bitcode => &["bc"],
            Self::Dot => &["dot", "gv"],
            Self::Hlsl => &["hlsl"],
            Self::Bindings => &["json"],
        }
    }

    /// Whether several outputs can follow each other on stdout.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Dot) || self.is_hlsl()
    }

    /// Whether the HLSL emitter makes it.
    pub fn is_hlsl(self) -> bool {
        matches!(self, Self::Hlsl | Self::Bindings)
    }

    /// The kind that an output's extension asks for; text if it asks for none.
    pub fn for_path(path: &Path) -> Self {
        Self::value_variants().iter().copied().find(|kind| has_extension(path, kind.extensions())).unwrap_or(Self::Text)
    }

    /// Writes `module` to `path`, or to stdout for `-`. What the output cannot keep of the input is told to `log`.
    pub fn write(self, module: &Module, source: &Source, path: &Path, log: &dyn Fn(&str)) -> Result<(), Error> {
        self.write_for(None, module, source, path, log)
    }

    /// The same for a shader model that a module cannot declare, which only HLSL has.
    pub fn write_for(
        self,
        model: Option<Version>,
        module: &Module,
        source: &Source,
        path: &Path,
        log: &dyn Fn(&str),
    ) -> Result<(), Error> {
        let Source { name, container } = source;
        let note = |notice: &str| log(&format!("note: {name}: {notice}\n"));
        if let Some(rest) = container.beyond_module()
            && matches!(self, Self::Text | Self::Bitcode | Self::Hlsl)
            && !output::is_stream(path)
        {
            note(&format!("{} holds the module without its {rest}; write a container to keep both", path.display()));
        }
        match self {
            Self::Container => {
                let written = container.write(module, legalize::verify::verify);
                let written = written.map_err(Error::because(format_args!("cannot write {name} as a container")))?;
                written.notices.iter().for_each(|notice| note(notice));
                output::write_all(path, written.bytes)
            }
            Self::Bitcode => {
                let bytes =
                    bitcode::write(module).map_err(Error::because(format_args!("cannot write {name} as bitcode")))?;
                output::write_all(path, bytes)
            }
            Self::Text => output::write(path, |out| text::write(module, out)),
            Self::Hlsl | Self::Bindings => {
                let hlsl = hlsl::emit(module.clone(), model);
                let hlsl = hlsl.map_err(Error::because(format_args!("cannot write {name} as HLSL")))?;
                output::write_all(path, if self == Self::Hlsl { hlsl.source } else { hlsl.bindings.to_json() })
            }
            Self::Dot => output::write(path, |out| waveopt_passes::cfg::dot::write(module, out)),
        }
    }
}
