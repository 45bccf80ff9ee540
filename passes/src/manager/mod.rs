//! The pass manager: what a pass is, passes by name, pipelines, and running them.
//!
//! A pass is a [`FunctionPass`] or a [`ModulePass`], described by a [`PassInfo`] in a [`Registry`]. A [`Pipeline`] is
//! read from text, and a [`PassManager`] runs it one pass at a time, on the functions in parallel. A pass says nothing
//! of what it changed: each body counts its own edits, and cached analyses go by that count.
//!
//! ```
//! use waveopt_ir::{Context, Dialect, Editor, Module};
//! use waveopt_passes::manager::*;
//!
//! const COUNT: PassInfo = PassInfo::new("count", "Counts blocks", |_| Pass::function(count));
//!
//! fn count(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
//!     pass.report.count("blocks seen", ed.block_count());
//!     Ok(())
//! }
//!
//! let pipeline = Pipeline::parse("count", &Registry::builtin().with(COUNT))?;
//! let findings = PassManager::new(&pipeline).run(&mut Module::new(Context::new(Dialect::Llvm)))?;
//! assert!(findings.statistics.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod builtin;
mod error;
pub mod observers;
mod options;
mod pass;
mod pipeline;
mod record;
mod registry;
mod report;
mod run;
mod semantics;
pub mod snapshot;

pub use error::{PassError, RunError};
pub use options::{OptionValue, Options, PassOption};
pub use pass::{FunctionContext, FunctionPass, ModuleContext, ModulePass, Pass, PassResult};
pub use pipeline::{Pipeline, PipelineError, Step};
pub use record::{FunctionWork, Record, Size, Stage, StageKind};
pub use registry::{PassInfo, Registry, closest};
pub use report::{Findings, Remark, Report, Statistics};
pub use run::{Observer, PassManager};
pub use semantics::SemanticsCheck;
