//! Code motion: passes that compute a value once, or earlier.
//!
//! They share one value numbering, [`key`], and one view of memory: [`alias`] says which accesses may overlap, and
//! [`memory`] which write each read may see.

pub mod alias;
pub mod constant_arrays;
pub mod early_cse;
pub mod gvn_hoist;
pub mod key;
pub mod licm;
pub mod memory;
mod motion;
pub mod shared;
