//! The interpreter. [`run`] runs a program or dispatches a compute shader; [`equiv`] compares two modules by running
//! both on seeded inputs.
//!
//! A function is lowered once to a flat list of steps over registers (`lower`), with the arithmetic of
//! [`eval`](crate::eval). A lane runs those steps alone (`machine`) until it reaches a convergent operation, and `group`
//! decides which waiting lanes run theirs together.
//!
//! ```
//! use waveopt_ir::exec::{EquivOptions, Verdict, equiv};
//! use waveopt_ir::text::parse;
//!
//! let module = |op: &str| parse(format!("define i32 @f(i32 %x) {{\n %y = {op}\n ret i32 %y\n}}").as_bytes(), "f.ll");
//! let compare = |a, b| equiv(&module(a).unwrap(), &module(b).unwrap(), &EquivOptions::default()).verdict;
//! assert!(matches!(compare("mul i32 %x, 2", "shl i32 %x, 1"), Verdict::Same));
//! assert!(matches!(compare("mul i32 %x, 2", "shl i32 %x, 2"), Verdict::Different(_)));
//! ```

mod buffers;
mod bytes;
mod code;
mod equiv;
mod fault;
mod generics;
mod group;
mod hash;
mod inputs;
mod library;
mod lower;
mod machine;
mod memory;
mod packed;
mod perturb;
mod pipeline;
mod printf;
mod program;
mod resources;
mod run;
mod shader;
mod shape;
mod trace;
mod unmodelled;
mod wave;

pub use equiv::{Coverage, Difference, EquivOptions, Report, Verdict, equiv};
pub use fault::{Fault, FaultKind, Place};
pub use pipeline::{Pipeline, PipelineError};
pub use resources::{Binding, Buffer};
pub use run::{Launch, run};
pub use shape::WAVE_SIZES;
