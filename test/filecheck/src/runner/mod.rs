//! Runs test files as LLVM's lit does.
//!
//! ```no_run
//! use waveopt_filecheck::runner::{Config, discover, run_test};
//!
//! let mut config = Config::default();
//! config.programs.insert("mytool".into(), "target/debug/mytool".into());
//! for path in discover("test".as_ref(), &config)? {
//!     let report = run_test(&path, &config);
//!     assert!(!report.outcome.is_failure(), "{}", report.log);
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

mod condition;
mod config;
mod discovery;
mod junit;
mod lint;
pub(crate) mod script;
mod substitution;
pub(crate) mod test_file;

use std::fmt;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

pub use config::Config;
pub use discovery::{Filter, discover};
pub use junit::junit;
use test_file::TestFile;

use crate::shell::{Status, TimedOut};
use crate::{Diagnostic, Source};

/// How a test ended. Displays as lit's name for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Every RUN line succeeded.
    Passed,
    /// It failed, as its XFAIL line said it would.
    ExpectedFailure,
    /// REQUIRES or UNSUPPORTED ruled it out.
    Unsupported,
    /// A RUN line failed.
    Failed,
    /// It passed in spite of its XFAIL line.
    UnexpectedPass,
    /// It was stopped at the time limit.
    TimedOut,
    /// It could not be read, or the lint refused it.
    Invalid,
}

impl Outcome {
    /// Whether it makes the suite fail.
    pub fn is_failure(self) -> bool {
        !matches!(self, Outcome::Passed | Outcome::ExpectedFailure | Outcome::Unsupported)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Outcome::Passed => "PASS",
            Outcome::ExpectedFailure => "XFAIL",
            Outcome::Unsupported => "UNSUPPORTED",
            Outcome::Failed => "FAIL",
            Outcome::UnexpectedPass => "XPASS",
            Outcome::TimedOut => "TIMEOUT",
            Outcome::Invalid => "UNRESOLVED",
        })
    }
}

/// What happened to one test.
#[derive(Debug, Clone)]
pub struct Report {
    /// The test file.
    pub path: PathBuf,
    /// How it ended.
    pub outcome: Outcome,
    /// The commands that ran and what they printed, or why none ran.
    pub log: String,
    /// How long it took.
    pub duration: Duration,
}

/// Runs one test file.
pub fn run_test(path: &Path, config: &Config) -> Report {
    let start = Instant::now();
    let (outcome, log) = judge(path, config).unwrap_or_else(|error| (Outcome::Invalid, format!("{error}\n")));
    Report { path: path.to_owned(), outcome, log, duration: start.elapsed() }
}

/// Why a test does not apply here, if it is valid and does not. Runs nothing.
pub fn unsupported_reason(path: &Path, config: &Config) -> Option<String> {
    let bytes = test_file::read(path).ok()?;
    let source = Source::decode("", &bytes);
    let script = script::Script::parse(&source, &substitution::Paths::new(path, path, config), config).ok()?;
    script.unsupported.clone().filter(|_| !config.lints || lint::lint(&source, &script).is_empty())
}

/// Runs tests on `jobs` threads, and calls `on_report` as each ends. The result is in the order of `paths`.
pub fn run_tests(
    paths: &[PathBuf],
    config: &Config,
    jobs: NonZero<usize>,
    mut on_report: impl FnMut(&Report),
) -> Vec<Report> {
    let next = &AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let mut reports: Vec<_> = std::thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, jobs.get().min(paths.len())) {
            scope.spawn(move || {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mut claimed = indices.map_while(|index| Some((index, paths.get(index)?)));
                claimed.try_for_each(|(index, path)| sender.send((index, run_test(path, config))))
            });
        }
        receiver.into_iter().inspect(|(_, report)| on_report(report)).collect()
    });
    reports.sort_by_key(|&(index, _)| index);
    reports.into_iter().map(|(_, report)| report).collect()
}

fn judge(path: &Path, config: &Config) -> Result<(Outcome, String), Diagnostic> {
    let bytes = test_file::read(path)?;
    let source = Source::decode(path.display().to_string(), &bytes);
    let test = TestFile::new(path, &source, config)?;
    let faults = if config.lints { lint::lint(&source, &test.script) } else { Vec::new() };
    if !faults.is_empty() {
        return Ok((Outcome::Invalid, faults.iter().map(|fault| format!("{fault}\n")).collect()));
    }
    if let Some(reason) = &test.script.unsupported {
        return Ok((Outcome::Unsupported, format!("{reason}\n")));
    }
    let mut shell = test.shell(config);
    let outcome = match (test.run(&mut shell), test.script.expects_failure) {
        (Err(TimedOut), _) => Outcome::TimedOut,
        (Ok(Status::SUCCESS), false) => Outcome::Passed,
        (Ok(Status::SUCCESS), true) => Outcome::UnexpectedPass,
        (Ok(_), false) => Outcome::Failed,
        (Ok(_), true) => Outcome::ExpectedFailure,
    };
    if outcome.is_failure() && config.keeps_failed_files {
        shell.log += &format!("# its files are kept in {}\n", test.scratch.keep().display());
    }
    Ok((outcome, shell.log))
}
