//! The container as a file: a header, a table of offsets, and named parts.

use std::fmt;

use super::bytes::{Put, Span};
use super::digest::{PREVIEW_DIGEST, digest};
use crate::bitcode::ReadError;

/// The first bytes of a container. DXIL kept the name of the format that it replaced.
pub(super) const MAGIC: [u8; 4] = *b"DXBC";
const DIGEST: std::ops::Range<usize> = 4..20;
const HEADER_SIZE: usize = 32;
const PART_HEADER_SIZE: usize = 8;
const VERSION_1_0: u32 = 1;

/// The four characters that say what a part holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PartName(pub [u8; 4]);

impl PartName {
    /// The module that the driver compiles.
    pub const PROGRAM: Self = Self(*b"DXIL");
    /// The same module with its debug information.
    pub const DEBUG_PROGRAM: Self = Self(*b"ILDB");
    /// The file name of the shader's PDB.
    pub const DEBUG_NAME: Self = Self(*b"ILDN");
    /// A module without bodies, which holds reflection data and instruction counts.
    pub const STATISTICS: Self = Self(*b"STAT");
    /// The optional hardware features that the shader needs.
    pub const FEATURES: Self = Self(*b"SFI0");
    /// The input signature.
    pub const INPUTS: Self = Self(*b"ISG1");
    /// The output signature.
    pub const OUTPUTS: Self = Self(*b"OSG1");
    /// The patch constant or mesh primitive signature.
    pub const PATCH_CONSTANTS: Self = Self(*b"PSG1");
    /// What the runtime checks when it builds a pipeline state.
    pub const PIPELINE_STATE: Self = Self(*b"PSV0");
    /// A library's functions, resources and subobjects.
    pub const RUNTIME_DATA: Self = Self(*b"RDAT");
    /// The serialised root signature.
    pub const ROOT_SIGNATURE: Self = Self(*b"RTS0");
    /// The hash by which tools know the shader.
    pub const HASH: Self = Self(*b"HASH");
    /// The version of the compiler that built a library.
    pub const COMPILER_VERSION: Self = Self(*b"VERS");
    /// The application's own data. It comes last and may have any length.
    pub const PRIVATE: Self = Self(*b"PRIV");
}

impl fmt::Display for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

impl fmt::Debug for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One section of a container.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// What it holds.
    pub name: PartName,
    /// Its contents, without the part's header.
    pub data: Vec<u8>,
}

/// Finds the parts of a container. They do not overlap, so together they are no larger than the file.
pub(super) fn split(bytes: &[u8]) -> Result<Vec<(PartName, Span<'_>)>, ReadError> {
    let file = Span { bytes, start: 0 };
    let [magic, _, _, _, _, version, size, count] = file.words(0, "the container's header")?;
    if magic.to_le_bytes() != MAGIC {
        return Err(file.error(0, "this is not a shader container, which starts with 'DXBC'"));
    }
    if version & 0xffff != VERSION_1_0 {
        return Err(file.error(DIGEST.end, format!("container version {} is not 1", version & 0xffff)));
    }
    let file = file.slice(0, size as usize, "the container")?;
    let table = file.slice(HEADER_SIZE, (count as usize).saturating_mul(4), "the table of parts")?;
    let mut unclaimed = file.bytes.len() - HEADER_SIZE - table.bytes.len();
    let part = |offset: &[u8; 4]| {
        let offset = u32::from_le_bytes(*offset) as usize;
        let [name, length] = file.words(offset, "a part's header")?;
        let name = PartName(name.to_le_bytes());
        let data = file.slice(offset + PART_HEADER_SIZE, length as usize, &format!("part {name}"))?;
        let left = unclaimed.checked_sub(PART_HEADER_SIZE + data.bytes.len());
        unclaimed = left.ok_or_else(|| file.error(offset, format!("part {name} overlaps another")))?;
        Ok((name, data))
    };
    table.bytes.as_chunks().0.iter().map(part).collect()
}

/// Whether the digest is that of the bytes, or one of the values that stand for "none yet": zeros from a compiler
/// that did not validate, and the runtime's two bypass values.
pub(super) fn check_digest(bytes: &[u8]) -> Result<(), ReadError> {
    let file = Span { bytes, start: 0 };
    let [.., size] = file.words::<7>(0, "the container's header")?;
    let covered = file.slice(DIGEST.end, (size as usize).saturating_sub(DIGEST.end), "the container")?;
    let stored = &bytes[DIGEST];
    if [[0; 16], [1; 16], PREVIEW_DIGEST].iter().any(|mark| mark == stored) || digest(covered.bytes) == stored {
        return Ok(());
    }
    Err(file.error(
        DIGEST.start,
        "the container's digest does not match its contents: the file is damaged, or was changed without a new digest",
    ))
}

/// What a container has in the place of its digest.
pub(super) enum Seal {
    Digest,
    /// The mark of a shader model that is still in preview.
    Preview,
    /// Zeros, for a module that is only for linking.
    None,
}

/// Lays the parts out as a file.
pub(super) fn join(parts: &[Part], seal: Seal) -> Vec<u8> {
    let first = HEADER_SIZE + parts.len() * 4;
    let size = first + parts.iter().map(|part| PART_HEADER_SIZE + part.data.len()).sum::<usize>();
    let mut file = Vec::with_capacity(size);
    file.words(&[u32::from_le_bytes(MAGIC), 0, 0, 0, 0, VERSION_1_0, size as u32, parts.len() as u32]);
    let mut offset = first;
    for part in parts {
        file.words(&[offset as u32]);
        offset += PART_HEADER_SIZE + part.data.len();
    }
    for part in parts {
        file.words(&[u32::from_le_bytes(part.name.0), part.data.len() as u32]);
        file.extend_from_slice(&part.data);
    }
    let digest = match seal {
        Seal::Digest => digest(&file[DIGEST.end..]),
        Seal::Preview => PREVIEW_DIGEST,
        Seal::None => [0; 16],
    };
    file[DIGEST].copy_from_slice(&digest);
    file
}
