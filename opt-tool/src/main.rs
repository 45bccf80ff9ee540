//! The `waveopt` command.

mod commands;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[derive(Parser)]
#[command(name = "waveopt", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Filecheck(commands::filecheck::Args),
    Test(commands::test::Args),
    UpdateChecks(commands::update_checks::Args),
}

fn main() -> ExitCode {
    let mut words: Vec<_> = std::env::args_os().collect();
    if let Some(command) = words.get(1).and_then(|name| Cli::command().find_subcommand(name).cloned()) {
        words = waveopt_filecheck::cli::double_dashes(&command, words);
    }
    match Cli::parse_from(words).command {
        Command::Filecheck(args) => commands::filecheck::run(args),
        Command::Test(args) => commands::test::run(args),
        Command::UpdateChecks(args) => commands::update_checks::run(args),
    }
}
