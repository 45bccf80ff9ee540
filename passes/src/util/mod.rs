//! Small tools that the families of passes share.

pub mod bits;
pub mod clone;
pub mod dead;
pub mod edges;
pub mod fragments;
pub mod globals;
pub mod lanes;
pub mod place;
pub mod promote;
pub mod simplify;
pub mod slots;
pub mod ssa;
pub mod storable;
