//! The subcommands, one a file: each is a clap `Args` and a `run`.

pub mod completions;
pub mod equiv;
pub mod filecheck;
pub mod link;
pub mod opt;
pub mod profile;
pub mod reduce;
pub mod run;
mod suite;
pub mod test;
pub mod update_checks;
