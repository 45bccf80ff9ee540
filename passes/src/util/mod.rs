//! Small tools that the families of passes share.

pub mod clone;
