//! Generic code: witness tables, and the pass that specializes it away. [`waveopt_ir::generics`] has the spelling.

mod instances;
pub(crate) mod specialize;
mod tables;

pub use tables::{Table, TableError, Tables};
