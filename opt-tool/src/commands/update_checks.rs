//! `waveopt update-checks`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;
use waveopt_filecheck::runner::{self, Config};
use waveopt_filecheck::update::{self, HandWritten, Update};

use crate::error::Error;
use crate::output;

/// Write or refresh the CHECK lines of tests from what their RUN lines print
#[derive(clap::Args)]
pub struct Args {
    /// Test files, or folders to search for .ll and .test files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Replace hand-written checks too
    #[arg(long)]
    force: bool,
    /// Change nothing, and fail if a file is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let config = super::suite::config(&std::env::current_exe().map_err(Error::new)?);
    let mut tests = Vec::new();
    for path in &args.paths {
        tests.extend(runner::discover(path, &config).map_err(Error::new)?);
    }
    if tests.is_empty() {
        return Err(Error::new("found no .ll or .test file to update"));
    }
    let updates: Vec<_> = tests.par_iter().map(|path| update_one(path, &config, args)).collect();

    let mut has_failed = false;
    for (path, update) in tests.iter().zip(updates) {
        has_failed |= update.is_err() || (args.check && matches!(update, Ok(Update::Stale(_))));
        let outcome = match update {
            Ok(Update::Current) => continue,
            Ok(Update::Stale(_)) if args.check => "out of date".to_owned(),
            Ok(Update::Stale(_)) => "updated".to_owned(),
            Ok(Update::Skipped(reason)) => format!("left alone: {reason}"),
            Err(error) => format!("not updated\n{error}"),
        };
        output::note(format!("{}: {outcome}\n", path.display()));
    }
    Ok(u8::from(has_failed).into())
}

fn update_one(path: &Path, config: &Config, args: &Args) -> Result<Update, Error> {
    let hand_written = if args.force { HandWritten::Replace } else { HandWritten::Keep };
    let update = update::regenerate(path, config, hand_written).map_err(|error| Error::Rendered(error.to_string()))?;
    if let (Update::Stale(contents), false) = (&update, args.check) {
        output::write_all(path, contents)?;
    }
    Ok(update)
}
