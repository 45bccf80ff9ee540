//! Decides, part by part, what is built from the module, what is carried through, and what no longer holds.

use std::borrow::Cow;

use md5::{Digest, Md5};

use super::bytes::Put;
use super::runtime_data::{self, Subobject};
use super::shader::{Shader, bytes_in};
use super::signature::{self, Direction};
use super::{Container, Part, PartName, layout, pipeline_state, program, reflection, strip};
use crate::bitcode::{self, WriteError};
use crate::dxil::{Derived, Metadata, MetadataError, Stage, Target, entry_tag};
use crate::{Context, Module};

/// Why a module cannot be written as a container.
#[derive(Debug, thiserror::Error)]
pub enum ContainerError {
    /// It does not say what kind of shader it is.
    #[error("the module has no !dx.shaderModel or no !dx.entryPoints, so it is not a shader")]
    NotAShader,
    /// Its resources or entry points cannot be read.
    #[error(transparent)]
    Metadata(#[from] MetadataError),
    /// Metadata that becomes a part cannot be read.
    #[error("malformed DXIL metadata in !{0}")]
    Malformed(&'static str),
    /// Two of its subobjects differ and have one name.
    #[error("two subobjects are named `{0}`")]
    SubobjectClash(String),
    /// It fails `dxil-verify`, with these findings.
    #[error("{0}")]
    Invalid(String),
    /// It holds something that bitcode cannot.
    #[error(transparent)]
    Bitcode(#[from] WriteError),
}

/// A finished container.
pub struct Written {
    /// The file.
    pub bytes: Vec<u8>,
    /// What the input held and the output does not, each with its reason.
    pub notices: Vec<String>,
}

/// The order in which DXC writes parts. Any others follow.
const ORDER: [PartName; 13] = [
    PartName::FEATURES,
    PartName::INPUTS,
    PartName::OUTPUTS,
    PartName::PATCH_CONSTANTS,
    PartName::COMPILER_VERSION,
    PartName::RUNTIME_DATA,
    PartName::PIPELINE_STATE,
    PartName::ROOT_SIGNATURE,
    PartName::DEBUG_PROGRAM,
    PartName::STATISTICS,
    PartName::DEBUG_NAME,
    PartName::HASH,
    PartName::PROGRAM,
];

const SUBOBJECTS: &str = "dx.subobjects";
const ROOT_SIGNATURE: &str = "dx.rootSignature";

/// The flag of a shader hash that covers the debug program, sources included.
const HASH_INCLUDES_SOURCE: u32 = 1;

impl Container {
    /// Writes a valid module as a container, if `verify` accepts the program that is to run.
    ///
    /// The digest tells Direct3D that the program was validated, so `verify` is `dxil-verify`, from `waveopt-passes`.
    ///
    /// In what is written, the [`Derived`] metadata is up to date, and `dx.rootSignature` and `dx.subobjects` have moved
    /// into their parts. A module that has not changed keeps its bitcode and its hash, so its PDB still matches.
    pub fn write<E: std::fmt::Display>(
        &self,
        module: &Module,
        verify: impl FnOnce(&Module, Target) -> Result<(), E>,
    ) -> Result<Written, ContainerError> {
        let metadata = Metadata::read(&module.cx)?;
        let stage = Target::of(&module.cx).stage.filter(|_| !metadata.entries.is_empty());
        let stage = stage.ok_or(ContainerError::NotAShader)?;
        let (derived, mut module) = (Derived::of(module, metadata), Cow::Borrowed(module));
        if !derived.is_stored(&module.cx) {
            derived.write(&mut module.to_mut().cx);
        }
        let metadata = derived.metadata;
        let subobjects = self.all_subobjects(&module.cx)?;
        let root_signature = self.root_signature(&module.cx, &metadata)?;
        for name in [SUBOBJECTS, ROOT_SIGNATURE] {
            if !module.cx.named_nodes(name).is_empty() {
                module.to_mut().cx.set_named_nodes(name, Vec::new());
            }
        }

        let kept = self.origin.as_ref().map_or(strip::Kept::EVERYTHING, |origin| origin.kept);
        let stripped = strip::has_debug_info(&module.cx).then(|| strip::stripped(&module, &metadata, kept));
        let program = stripped.as_ref().unwrap_or(&module);
        verify(program, Target::of(&program.cx)).map_err(|findings| ContainerError::Invalid(findings.to_string()))?;

        let shader = Shader::new(program, &metadata, stage);
        let mut assembly = Assembly { input: self, shader, parts: Vec::new(), notices: Vec::new() };
        assembly.add(PartName::FEATURES, shader.flags.features().to_le_bytes().into());
        if stage == Stage::Library {
            assembly.add_library(&subobjects, root_signature.is_some());
        } else {
            assembly.add_shader(root_signature);
        }
        if self.origin.as_ref().is_some_and(|origin| module.is_unchanged_from(&origin.module)) {
            assembly.keep_code();
        } else {
            let debug_bitcode = stripped.is_some().then(|| bitcode::write(&module)).transpose()?;
            assembly.add_code(&bitcode::write(program)?, debug_bitcode.as_deref());
        }
        Ok(assembly.finish())
    }

    fn all_subobjects(&self, cx: &Context) -> Result<Vec<Subobject>, ContainerError> {
        let mut subobjects = self.subobjects.clone();
        for &node in cx.named_nodes(SUBOBJECTS) {
            subobjects.push(Subobject::from_node(cx, node).ok_or(ContainerError::Malformed(SUBOBJECTS))?);
        }
        let mut names = rustc_hash::FxHashSet::default();
        match subobjects.iter().find(|subobject| !names.insert(&subobject.name)) {
            Some(second) => Err(ContainerError::SubobjectClash(second.name.escape_ascii().to_string())),
            None => Ok(subobjects),
        }
    }

    /// The module's own, or that of an entry point linked out of a library, or else the input's.
    fn root_signature(&self, cx: &Context, metadata: &Metadata) -> Result<Option<Vec<u8>>, ContainerError> {
        let of_entry = || metadata.entries[0].properties.get(entry_tag::ROOT_SIGNATURE)?.as_node();
        let Some(node) = cx.named_nodes(ROOT_SIGNATURE).first().copied().or_else(of_entry) else {
            return Ok(self.part(PartName::ROOT_SIGNATURE).map(<[u8]>::to_vec));
        };
        bytes_in(cx, node).map(Some).ok_or(ContainerError::Malformed(ROOT_SIGNATURE))
    }
}

struct Assembly<'a> {
    input: &'a Container,
    shader: Shader<'a>,
    parts: Vec<Part>,
    notices: Vec<String>,
}

impl Assembly<'_> {
    fn add(&mut self, name: PartName, data: Vec<u8>) {
        self.parts.push(Part { name, data });
    }

    fn carry(&mut self, name: PartName) {
        self.parts.extend(self.input.part(name).map(|data| Part { name, data: data.to_vec() }));
    }

    fn drop_part(&mut self, name: PartName, what: &str, why: &str) {
        self.notices.extend(self.input.part(name).map(|_| format!("dropped {what} (part {name}): {why}")));
    }

    fn add_library(&mut self, subobjects: &[Subobject], has_root_signature: bool) {
        self.carry(PartName::COMPILER_VERSION);
        self.add(PartName::RUNTIME_DATA, runtime_data::build(self.shader, subobjects));
        if has_root_signature {
            self.notices.push("dropped the root signature: a library holds those only as subobjects".into());
        }
    }

    fn add_shader(&mut self, root_signature: Option<Vec<u8>>) {
        let (shader, entry) = (self.shader, &self.shader.metadata.entries[0]);
        let signatures = &entry.signatures;
        let direction = if shader.stage == Stage::Domain { Direction::In } else { Direction::Out };
        let all = [
            (PartName::INPUTS, &signatures.inputs, Direction::In),
            (PartName::OUTPUTS, &signatures.outputs, Direction::Out),
            (PartName::PATCH_CONSTANTS, &signatures.patch_constants, direction),
        ];
        for &(name, elements, direction) in &all[..if signatures.patch_constants.is_empty() { 2 } else { 3 }] {
            let built = signature::build(shader, entry, elements, direction);
            let stored = self.input.part(name).filter(|stored| signature::is_reordering(&built, stored));
            self.add(name, stored.map_or(built, <[u8]>::to_vec));
        }
        self.add(PartName::PIPELINE_STATE, pipeline_state::build(shader, entry));
        self.parts.extend(root_signature.map(|data| Part { name: PartName::ROOT_SIGNATURE, data }));
    }

    fn keep_code(&mut self) {
        if self.input.origin.as_ref().is_some_and(|origin| origin.part == PartName::DEBUG_PROGRAM) {
            self.carry(PartName::DEBUG_PROGRAM);
        } else {
            self.drop_debug_program();
        }
        for name in [PartName::STATISTICS, PartName::DEBUG_NAME, PartName::HASH, PartName::PROGRAM] {
            self.carry(name);
        }
    }

    fn drop_debug_program(&mut self) {
        self.drop_part(PartName::DEBUG_PROGRAM, "the debug information", "it describes other code");
    }

    fn add_code(&mut self, bitcode: &[u8], debug_bitcode: Option<&[u8]>) {
        let (input, shader) = (self.input, self.shader);
        self.add(PartName::PROGRAM, program::wrap(bitcode, shader.stage, shader.target));
        match debug_bitcode {
            Some(debug) => self.add(PartName::DEBUG_PROGRAM, program::wrap(debug, shader.stage, shader.target)),
            None => self.drop_debug_program(),
        }
        match input.part(PartName::STATISTICS).map(|stored| reflection::update(stored, shader)) {
            Some(Ok(updated)) => self.add(PartName::STATISTICS, updated),
            Some(Err(why)) => self.drop_part(PartName::STATISTICS, "the reflection data", why),
            None => {}
        }

        let old_flags =
            input.part(PartName::HASH).and_then(<[u8]>::first_chunk).map(|&flags| u32::from_le_bytes(flags));
        let with_source = debug_bitcode.filter(|_| old_flags == Some(HASH_INCLUDES_SOURCE));
        let hash: [u8; 16] = Md5::digest(with_source.unwrap_or(bitcode)).into();
        if shader.since(5) {
            let flags = with_source.map_or(0, |_| HASH_INCLUDES_SOURCE);
            self.add(PartName::HASH, [&flags.to_le_bytes()[..], &hash].concat());
        }
        // Tools look for a PDB of this name before they use the debug program, so the old name must go.
        if debug_bitcode.is_some() && shader.since(1) {
            let name = format!("{:032x}.pdb\0", u128::from_be_bytes(hash));
            let mut part = Vec::new();
            part.words(&[(name.len() as u32 - 1) << 16]);
            part.extend(name.bytes());
            part.pad_to_word();
            self.add(PartName::DEBUG_NAME, part);
        } else {
            self.drop_part(
                PartName::DEBUG_NAME,
                "the name of the PDB",
                "that file describes the code before it changed",
            );
        }
    }

    fn finish(mut self) -> Written {
        let input = &self.input.parts;
        self.parts.extend(input.iter().filter(|part| !ORDER.contains(&part.name)).cloned());
        // Tools add parts after the program, so a container whose parts stay the same keeps its own order.
        let place_in_input = |part: &Part| input.iter().position(|old| old.name == part.name);
        if self.parts.len() == input.len()
            && self.parts.iter().all(|part| !ORDER.contains(&part.name) || place_in_input(part).is_some())
        {
            self.parts.sort_by_cached_key(place_in_input);
        } else {
            let place = |part: &Part| ORDER.iter().position(|&name| name == part.name).unwrap_or(ORDER.len());
            self.parts.sort_by_key(|part| (place(part), part.name == PartName::PRIVATE));
        }
        Written { bytes: layout::join(&self.parts, self.shader.seal()), notices: self.notices }
    }
}
