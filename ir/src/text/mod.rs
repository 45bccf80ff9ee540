//! LLVM IR text, in and out.
//!
//! Reading has two steps. `scan` cuts the text into statements and has pest parse them, in parallel. `lower` turns
//! their trees into a module, and function bodies in parallel.
//!
//! ```
//! let source = "define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n";
//! let module = waveopt_ir::text::parse(source.as_bytes(), "twice.ll")?;
//! assert_eq!(waveopt_ir::text::print(&module).trim_start(), source);
//! # Ok::<(), waveopt_ir::text::ParseError>(())
//! ```

mod error;
mod escape;
mod expected;
mod line_ends;
mod lower;
mod print;
mod repeats;
mod scan;
mod shape;
mod syntax;

pub use error::ParseError;
pub use print::{Locals, const_text, describe, global_text, operand_text, print, print_function, type_text, write};

use crate::Module;
use error::Fault;

/// The deepest that types, constants and inline metadata may nest.
pub const MAX_NESTING: usize = 256;
/// The most lanes that a vector type may have.
pub const MAX_LANES: u64 = 1 << 16;
/// The longest text that is read, in bytes.
pub const MAX_TEXT_LEN: usize = 1 << 31;

/// Reads a module. `name` is what errors call the file. The module is not verified.
///
/// The bytes are UTF-8, or UTF-16 with a byte-order mark. Bytes that are neither are an error in a string or a name.
pub fn parse(bytes: &[u8], name: &str) -> Result<Module, ParseError> {
    with_statements(bytes, name, lower::module)
}

/// Points at the lines that the verifier's errors are about. The module must be as [`parse`] made it from `bytes`.
/// `None` if the bytes are not IR text.
pub fn locate(bytes: &[u8], name: &str, errors: &crate::verify::Errors) -> Option<Vec<ParseError>> {
    let located = with_statements(bytes, name, |source| {
        let places = lower::places(source, errors.0.iter().map(|error| (error.global, error.inst)))?;
        let faults = places.into_iter().zip(&errors.0).map(|(place, error)| Fault::new(place, &error.message));
        Ok(faults.map(|fault| fault.locate(source.text(), name)).collect())
    });
    located.ok()
}

/// Decodes and scans a file, and gives its statements to `consume`.
fn with_statements<T>(
    bytes: &[u8],
    name: &str,
    consume: impl FnOnce(&scan::Scanned<'_>) -> Result<T, Fault>,
) -> Result<T, ParseError> {
    let (text, _, lossy) = encoding_rs::UTF_8.decode(bytes);
    let text = line_ends::normalize(text);
    let trees = scan::Trees::default();
    let result = scan::scan(&text, lossy, &trees).and_then(|scanned| consume(&scanned));
    result.map_err(|fault| fault.locate(&text, name))
}
