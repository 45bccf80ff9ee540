//! Passes that remove what is dead or redundant.

pub mod dce;
