//! Wave-safe passes over LLVM IR and DXIL, and the manager that runs them.
//!
//! [`manager`] has the pass traits, the registry and pipelines. Each other module is a family of passes.

pub mod cfg;
mod cleanup;
mod default;
pub mod generics;
pub mod hlsl;
pub mod hoist;
pub mod legalize;
pub mod link;
pub mod manager;
mod memory;
pub mod reduce;
mod registry;
pub mod util;
mod vector;
