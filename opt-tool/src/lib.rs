//! The `waveopt` command as a library, so that a program can offer the whole tool with passes of its own.
//!
//! ```no_run
//! use waveopt_passes::manager::Registry;
//!
//! #[global_allocator]
//! static ALLOCATOR: waveopt::Allocator = waveopt::Allocator;
//!
//! fn main() -> std::process::ExitCode {
//!     waveopt::main(&Registry::builtin() /* .with(MY_PASS) */)
//! }
//! ```

mod allocator;
mod arguments;
mod batch;
mod commands;
mod emit;
mod error;
mod help;
mod input;
mod output;
mod profile;
mod progress;
mod recipe;
mod session;
mod threads;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};
use waveopt_passes::manager::Registry;

pub use allocator::Allocator;
use error::Error;

/// Run passes on LLVM IR and DXIL
#[derive(Parser)]
#[command(name = "waveopt", version, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    opt: commands::opt::Args,
}

#[derive(Subcommand)]
enum Command {
    Run(commands::run::Args),
    Equiv(commands::equiv::Args),
    Link(commands::link::Args),
    Filecheck(commands::filecheck::Args),
    Test(commands::test::Args),
    UpdateChecks(commands::update_checks::Args),
    Reduce(commands::reduce::Args),
    Profile(commands::profile::Args),
    Completions(commands::completions::Args),
}

/// Does what the process's arguments ask, with the passes of `registry`.
pub fn main(registry: &Registry) -> ExitCode {
    // The shells of Windows leave wildcards to the program.
    let words: Vec<_> = wild::args_os().collect();
    let name = words.get(1).and_then(|word| word.to_str()).filter(|name| Command::has_subcommand(name));
    let result = match name {
        Some(name) => subcommand(name, &words, registry),
        None => optimize(&words, registry),
    };
    // These two answer with status 1.
    let failure = if matches!(name, Some("equiv" | "filecheck")) { 2 } else { 1 };
    result.unwrap_or_else(|error| error.report(failure))
}

fn optimize(words: &[OsString], registry: &Registry) -> Result<ExitCode, Error> {
    // A run that goes well builds neither the subcommands' parsers nor the list of passes for the help.
    let command = <commands::opt::Args as clap::Args>::augment_args(clap::Command::new("waveopt"));
    let words = arguments::respell(&command, registry, words)?;
    let matches =
        command.try_get_matches_from(&words).or_else(|_| help::command(registry).try_get_matches_from(words))?;
    commands::opt::run(&FromArgMatches::from_arg_matches(&matches)?, registry)
}

fn subcommand(name: &str, words: &[OsString], registry: &Registry) -> Result<ExitCode, Error> {
    let command = Command::augment_subcommands(clap::Command::new("waveopt"));
    let words = arguments::respell(command.find_subcommand(name).expect("it is a subcommand"), registry, words)?;
    match Command::from_arg_matches(&command.try_get_matches_from(words)?)? {
        Command::Run(args) => commands::run::run(&args),
        Command::Equiv(args) => commands::equiv::run(&args),
        Command::Link(args) => commands::link::run(&args, registry),
        Command::Filecheck(args) => Ok(commands::filecheck::run(args)),
        Command::Test(args) => commands::test::run(&args),
        Command::UpdateChecks(args) => commands::update_checks::run(&args),
        Command::Reduce(args) => commands::reduce::run(&args, registry),
        Command::Profile(args) => commands::profile::run(&args, registry),
        Command::Completions(args) => commands::completions::run(&args, registry),
    }
}
