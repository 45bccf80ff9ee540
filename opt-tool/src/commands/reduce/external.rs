//! Runs a command on a candidate, under a time limit.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use wait_timeout::ChildExt;
use waveopt_passes::reduce::Candidate;

use super::Oracle;
use crate::error::Error;

/// A folder in which candidates are shown to commands.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self, Error> {
        TempDir::with_prefix("waveopt-reduce-").map(Self).map_err(Error::because("cannot create a temporary folder"))
    }

    /// Runs `words` with the path of a file that holds `text` after them. `None` if it had to be stopped.
    pub fn run(
        &self,
        words: &[impl AsRef<std::ffi::OsStr>],
        text: &str,
        limit: Duration,
    ) -> Result<Option<ExitStatus>, Error> {
        let (path, program) = (self.0.path().join("candidate.ll"), Path::new(&words[0]));
        std::fs::write(&path, text).map_err(Error::because(format!("cannot write {}", path.display())))?;
        let mut command = Command::new(program);
        command.args(&words[1..]).arg(path).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut run = || {
            let mut child = command.spawn()?;
            let status = child.wait_timeout(limit)?;
            if status.is_none() {
                child.kill()?;
                child.wait()?;
            }
            std::io::Result::Ok(status)
        };
        run().map_err(Error::because(format!("cannot run {}", program.display())))
    }
}

/// The command of `-test`.
pub struct UserTest {
    words: Vec<OsString>,
    limit: Duration,
    scratch: Scratch,
}

impl UserTest {
    /// Checks that `command` finds the unreduced module interesting.
    pub fn new(command: &str, start: &Candidate, name: &str, limit: Option<Duration>) -> Result<Self, Error> {
        const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);
        let (words, scratch, began) = (split(command)?, Scratch::new()?, Instant::now());
        match scratch.run(&words, &start.text, limit.unwrap_or(NO_LIMIT))? {
            Some(status) if status.success() => {
                // A cut can make a loop endless.
                let limit = limit.unwrap_or_else(|| (10 * began.elapsed()).max(Duration::from_secs(2)));
                Ok(Self { words, limit, scratch })
            }
            Some(status) => Err(Error::new(format!("the test must exit with 0 on {name} itself, and gave {status}"))),
            None => Err(Error::new(format!("the test did not finish on {name} itself within the time limit"))),
        }
    }
}

/// A file is the program, as for `llvm-reduce`. Anything else is split into words as a shell would, and no more.
fn split(command: &str) -> Result<Vec<OsString>, Error> {
    if Path::new(command).is_file() {
        return Ok(vec![Path::new(".").join(command).into()]);
    }
    let escaped = if cfg!(windows) { command.replace('\\', r"\\") } else { command.to_owned() };
    match shlex::split(&escaped) {
        Some(words) if !words.is_empty() => Ok(words.into_iter().map(OsString::from).collect()),
        Some(_) => Err(Error::new("-test names no command")),
        None => Err(Error::new(format!("-test has an unclosed quote: {command}"))),
    }
}

impl Oracle for UserTest {
    fn holds(&mut self, candidate: &Candidate) -> Result<bool, Error> {
        Ok(self.scratch.run(&self.words, &candidate.text, self.limit)?.is_some_and(|status| status.success()))
    }

    fn heading(&self) -> String {
        String::new()
    }

    fn run_line(&self) -> Vec<String> {
        // A test runs in a folder of its own.
        let absolute = |word: &OsString| {
            Some(word).filter(|word| Path::new(word).is_file()).and_then(|file| std::path::absolute(file).ok())
        };
        let spell = |word| absolute(word).map_or(word.clone(), OsString::from).to_string_lossy().into_owned();
        std::iter::once("not".to_owned()).chain(self.words.iter().map(spell)).collect()
    }
}
