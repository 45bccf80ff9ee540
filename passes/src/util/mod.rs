//! Small tools that the families of passes share.

pub mod clone;
pub mod edges;
pub mod promote;
pub mod slots;
pub mod ssa;
pub mod storable;
