//! `waveopt test`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use waveopt_filecheck::runner::{self, Config, Filter, Outcome, Report};

use crate::error::Error;
use crate::{batch, output};

/// Run the RUN lines of test files, as LLVM's lit does
#[derive(clap::Args)]
pub struct Args {
    /// Test files, or folders to search for .ll and .test files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose path matches
    #[arg(long, value_name = "REGEX")]
    filter: Option<Filter>,
    /// Leave out the tests whose path matches
    #[arg(long, value_name = "REGEX")]
    filter_out: Option<Filter>,
    /// How many tests to run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Stop a test after this long; 0 is no limit
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    timeout: u64,
    /// Write the results as JUnit XML
    #[arg(long, visible_alias = "xunit-xml-output", value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Make a feature present, for REQUIRES, UNSUPPORTED and XFAIL
    #[arg(long, value_name = "NAME")]
    feature: Vec<String>,
    /// Accept misspelt and unused directives, as lit does
    #[arg(long)]
    no_lint: bool,
    /// Keep the %t files of tests that fail
    #[arg(long)]
    keep_files: bool,
    /// Name every test, not only those that fail; twice, show every command too
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let mut config = Config {
        time_limit: (args.timeout > 0).then(|| Duration::from_secs(args.timeout)),
        lints: !args.no_lint,
        keeps_failed_files: args.keep_files,
        ..super::suite::config(&std::env::current_exe().map_err(Error::new)?)
    };
    config.features.extend(args.feature.iter().map(|name| (name.clone(), true)));
    let tests = select(args, &config).map_err(Error::new)?;
    args.junit.iter().try_for_each(|junit| batch::keep_apart("--junit", junit, &tests))?;

    let start = Instant::now();
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN);
    // A closed stdout does not stop the run: the exit status and the JUnit file still tell the result.
    let reports = runner::run_tests(&tests, &config, jobs, |report| _ = print_report(report, args.verbose));
    _ = print_summary(&reports, start.elapsed());
    if let Some(path) = &args.junit {
        output::unless_unread(output::write_all(path, runner::junit("waveopt", &reports)))?;
    }
    Ok(u8::from(reports.iter().any(|report| report.outcome.is_failure())).into())
}

fn select(args: &Args, config: &Config) -> io::Result<Vec<PathBuf>> {
    let mut tests = Vec::new();
    for path in &args.paths {
        tests.extend(runner::discover(path, config)?);
    }
    let found = tests.len();
    tests.retain(|path| args.filter.as_ref().is_none_or(|filter| filter.selects(path)));
    tests.retain(|path| !args.filter_out.as_ref().is_some_and(|filter| filter.selects(path)));
    match (tests.len(), found) {
        (0, 0) => Err(io::Error::other("found no .ll or .test file to run")),
        (0, _) => Err(io::Error::other(format!("the filter selects none of the {found} tests"))),
        _ => Ok(tests),
    }
}

fn print_report(Report { path, outcome, log, .. }: &Report, verbosity: u8) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if outcome.is_failure() || verbosity > 1 {
        writeln!(out, "{outcome}: {}\n{log}", path.display())
    } else if verbosity > 0 {
        writeln!(out, "{outcome}: {}", path.display())
    } else {
        Ok(())
    }
}

fn print_summary(reports: &[Report], elapsed: Duration) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut counts = BTreeMap::<Outcome, usize>::new();
    for Report { path, outcome, .. } in reports {
        *counts.entry(*outcome).or_default() += 1;
        if outcome.is_failure() {
            writeln!(out, "{outcome:>10}  {}", path.display())?;
        }
    }
    let counts: Vec<_> = counts.iter().map(|(outcome, count)| format!("{count} {outcome}")).collect();
    writeln!(out, "{} in {elapsed:.2?}", counts.join(", "))
}
