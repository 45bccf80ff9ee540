//! The container that Direct3D 12 loads: a module's bitcode, the parts that describe it to the runtime, and a digest.
//!
//! [`read`] gives the module, and a [`Container`] that remembers what the module does not hold: a root signature,
//! subobjects, reflection data, private data. [`Container::write`] puts a module, changed or not, together with those.
//! A module that came from text is written with `Container::default()`.

mod assemble;
mod bytes;
mod counters;
mod digest;
mod fingerprint;
mod layout;
mod pipeline_state;
mod program;
mod reflection;
mod runtime_data;
mod shader;
mod signature;
mod strip;

pub use assemble::{ContainerError, Written};
pub use layout::{Part, PartName};

use bytes::Span;
use runtime_data::Subobject;

use crate::Module;
use crate::bitcode::ReadError;

/// Whether a file starts as a container does, for DXIL or for the older DXBC.
pub fn is_container(bytes: &[u8]) -> bool {
    bytes.starts_with(&layout::MAGIC)
}

/// The parts of a container, without reading what is in them.
pub fn parts(bytes: &[u8]) -> Result<Vec<Part>, ReadError> {
    Ok(layout::split(bytes)?.into_iter().map(|(name, data)| Part { name, data: data.bytes.to_vec() }).collect())
}

/// What a container holds besides its module.
#[derive(Clone, Default)]
pub struct Container {
    parts: Vec<Part>,
    subobjects: Vec<Subobject>,
    origin: Option<Origin>,
}

/// How the module was read.
#[derive(Clone)]
struct Origin {
    /// As it was read, to tell later whether it has changed.
    module: Module,
    /// The part that it came from.
    part: PartName,
    /// What the program that runs has kept of the debug program's reflection data.
    kept: strip::Kept,
}

/// Reads a container. The module is not verified.
///
/// If the container has a debug program, the module is that one, as in DXC's disassembly. Its debug information then
/// follows the code through every pass.
pub fn read(bytes: &[u8]) -> Result<(Module, Container), ReadError> {
    let spans = layout::split(bytes)?;
    let find = |wanted| spans.iter().find(|part| part.0 == wanted).map(|part| part.1);
    let program = find(PartName::PROGRAM).ok_or_else(|| missing_program(&spans))?;
    let mut module = program::read(program)?;
    let (mut part, mut kept) = (PartName::PROGRAM, strip::Kept::EVERYTHING);
    if let Some(debug) = find(PartName::DEBUG_PROGRAM).map(program::read).transpose()?
        && fingerprint::of(&debug) == fingerprint::of(&module)
    {
        (part, kept) = (PartName::DEBUG_PROGRAM, strip::Kept::by(&module));
        module = debug;
    }
    let subobjects = find(PartName::RUNTIME_DATA).map(Subobject::read_all).transpose()?.unwrap_or_default();
    // This comes last, because any other error says better where the damage is.
    layout::check_digest(bytes)?;
    let parts = spans.iter().map(|&(name, data)| Part { name, data: data.bytes.to_vec() }).collect();
    let origin = Some(Origin { module: module.clone(), part, kept });
    Ok((module, Container { parts, subobjects, origin }))
}

fn missing_program(parts: &[(PartName, Span<'_>)]) -> ReadError {
    match parts.iter().find(|part| [*b"SHDR", *b"SHEX"].contains(&part.0.0)) {
        Some((name, code)) => code.error(
            0,
            format!("part {name} holds a DXBC shader, for shader model 5.1 or older: compile it with DXC to get DXIL"),
        ),
        None => {
            let names: Vec<_> = parts.iter().map(|part| part.0).collect();
            ReadError::new(0, format!("the container holds no DXIL program, only the parts {names:?}"))
        }
    }
}

impl Container {
    fn part(&self, name: PartName) -> Option<&[u8]> {
        self.parts.iter().find(|part| part.name == name).map(|part| &part.data[..])
    }

    /// What a program needs that the module alone does not hold, in words.
    pub fn beyond_module(&self) -> Option<&'static str> {
        let root_signature = self.part(PartName::ROOT_SIGNATURE).map(|_| "root signature");
        root_signature.or((!self.subobjects.is_empty()).then_some("subobjects"))
    }

    /// Takes in another input of a link: its subobjects, and any part of a kind that this one lacks.
    pub fn merge(&mut self, other: Container) {
        self.origin = None;
        for subobject in other.subobjects {
            if !self.subobjects.contains(&subobject) {
                self.subobjects.push(subobject);
            }
        }
        for part in other.parts {
            if self.part(part.name).is_none() {
                self.parts.push(part);
            }
        }
    }
}
