//! The subcommands, one a file: each is a clap `Args` and a `run`.

pub mod filecheck;
mod suite;
pub mod test;
pub mod update_checks;
