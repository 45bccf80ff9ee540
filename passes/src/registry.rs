//! The built-in passes, one a line, in the order that `--help` lists them.

use crate::manager::{self, PassInfo};

#[rustfmt::skip]
pub const PASSES: &[PassInfo] = &[
    // Control flow

    // Vectors

    // Memory

    // Hoisting

    // Clean-up

    // Linking and generics

    // Checks
    manager::builtin::RESUME,
    manager::builtin::PAUSE,

    // Pipelines
];
