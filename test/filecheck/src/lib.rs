//! A FileCheck matcher and a lit-style test runner.
//!
//! [`CheckFile`] has the syntax and the verdicts of LLVM's FileCheck:
//!
//! ```
//! use waveopt_filecheck::{CheckFile, Options, Source};
//!
//! let checks = Source::new("sum.ll", "; CHECK: [[SUM:%.*]] = add\n; CHECK-NEXT: ret i32 [[SUM]]\n");
//! let checks = CheckFile::parse(&checks, &Options::default())?;
//! assert!(checks.check(&Source::new("good", "%s = add i32 1, 2\nret i32 %s\n")).passed());
//! assert!(!checks.check(&Source::new("bad", "%s = add i32 1, 2\nret i32 %t\n")).passed());
//! # Ok::<(), waveopt_filecheck::Diagnostic>(())
//! ```
//!
//! [`runner`] runs the RUN lines of test files as lit does, in a shell of its own that behaves the same on every
//! system. [`update`] writes a test's CHECK lines from what its RUN lines print. [`cli`] is FileCheck's command line.

mod check;
pub mod cli;
mod diagnostic;
mod posix;
pub mod runner;
mod shell;
mod source;
pub mod update;
pub mod walk;

pub use check::{CheckFile, Options, Verdict};
pub use diagnostic::Diagnostic;
pub use source::Source;
