//! LLVM IR and DXIL in arenas: readers, writers, a verifier, analyses and a multi-lane interpreter.

pub mod dxil;
