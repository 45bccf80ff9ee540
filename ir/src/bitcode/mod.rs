//! DXIL's bitcode, which is that of LLVM 3.7.
//!
//! It has three layers. `stream` turns bits into blocks and records. `records`, `codes` and `debug_nodes` describe
//! each record and each numbered keyword once, for both directions. `read` and `write` translate between records and
//! the data model.

mod codes;
mod debug_nodes;
mod dwarf;
mod error;
mod read;
mod records;
mod stream;
mod write;

pub use error::{ReadError, WriteError};
pub use read::read;
pub use write::write;

/// Starts bitcode that is wrapped in a header, as for Apple's platforms.
const WRAPPER_MAGIC: [u8; 4] = 0x0B17_C0DE_u32.to_le_bytes();

/// Whether a file starts as the bitcode of any version of LLVM does.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&stream::MAGIC) || bytes.starts_with(&WRAPPER_MAGIC)
}
