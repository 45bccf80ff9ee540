//! `waveopt equiv`.

use std::path::PathBuf;
use std::process::ExitCode;

use waveopt_ir::exec::{self, EquivOptions, Verdict};

use crate::error::Error;
use crate::{input, output};

/// Run two modules on the same seeded inputs: exit 0 if no difference is seen, 1 with one, 2 if it could not tell
#[derive(clap::Args)]
pub struct Args {
    /// The original
    first: PathBuf,
    /// The module that should behave as the original, or be more defined
    second: PathBuf,
    /// Compare only this entry point or function
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = EquivOptions::default().seed)]
    seed: u64,
    /// How many runs of each function should agree; more follow while they reach new blocks
    #[arg(long, value_name = "N", default_value_t = EquivOptions::default().runs, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The lanes in a wave [default: changes with the seed]
    #[arg(long, value_name = "N", value_parser = super::run::wave_size)]
    wave_size: Option<u32>,
    /// The most steps in one run, each about one scalar instruction
    #[arg(long, value_name = "N", default_value_t = EquivOptions::default().step_limit)]
    step_limit: u64,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    if input::is_stdin(&args.first) && input::is_stdin(&args.second) {
        return Err(Error::new("only one of the modules can come from stdin"));
    }
    let (first, second) = (input::load(&args.first)?, input::load(&args.second)?);
    let &Args { seed, runs, wave_size, step_limit, .. } = args;
    let options = EquivOptions { entry: args.entry.clone(), seed, runs, wave_size, step_limit, only_changed: false };
    let report = exec::equiv(&first, &second, &options);
    output::unless_unread(output::print(format!("{report}\n")))?;
    Ok(ExitCode::from(match report.verdict {
        Verdict::Same => 0,
        Verdict::Different(_) => 1,
        Verdict::Unknown(_) => 2,
    }))
}
