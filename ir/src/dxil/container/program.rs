//! The parts that hold a module: a short header, then bitcode.

use super::bytes::{Put, Span};
use crate::Module;
use crate::bitcode::{self, ReadError};
use crate::dxil::{Stage, Target, Version};

const MAGIC: u32 = u32::from_le_bytes(*b"DXIL");
/// The bitcode's offset is counted from the magic, which is the header's third word.
const MAGIC_OFFSET: usize = 8;
const HEADER_SIZE: usize = 24;

/// A stage and a shader model in one word.
pub(super) fn version_word(stage: Stage, model: Version) -> u32 {
    (stage as u32) << 16 | model.major << 4 | model.minor
}

pub(super) fn bitcode_of(part: Span<'_>) -> Result<Span<'_>, ReadError> {
    let [_, _, magic, _, offset, size] = part.words(0, "the program's header")?;
    if magic != MAGIC {
        return Err(part.error(MAGIC_OFFSET, "the program's header does not say 'DXIL'"));
    }
    part.slice(MAGIC_OFFSET.saturating_add(offset as usize), size as usize, "the program's bitcode")
}

pub(super) fn read(part: Span<'_>) -> Result<Module, ReadError> {
    let code = bitcode_of(part)?;
    bitcode::read(code.bytes).map_err(|error| error.within(code.start))
}

pub(super) fn wrap(bitcode: &[u8], stage: Stage, target: Target) -> Vec<u8> {
    let (size, dxil) = (HEADER_SIZE + bitcode.len().next_multiple_of(4), target.dxil_version());
    let mut part = Vec::with_capacity(size);
    part.words(&[version_word(stage, target.model), size as u32 / 4, MAGIC, dxil.major << 8 | dxil.minor]);
    part.words(&[(HEADER_SIZE - MAGIC_OFFSET) as u32, bitcode.len() as u32]);
    part.extend_from_slice(bitcode);
    part.pad_to_word();
    part
}
