//! Passes that remove what is dead or redundant.

pub mod adce;
pub mod constmerge;
pub mod dce;
pub mod globaldce;
pub mod instsimplify;
