//! One test, read and ready to run in a scratch folder of its own.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tempfile::TempDir;

use super::Config;
use super::script::Script;
use super::substitution::Paths;
use crate::shell::{Shell, Status, TimedOut};
use crate::{Diagnostic, Source};

pub(crate) struct TestFile {
    /// What `%s` stands for.
    pub absolute_path: PathBuf,
    pub script: Script,
    pub scratch: TempDir,
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    std::fs::read(path).map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))
}

impl TestFile {
    pub fn new(path: &Path, source: &Source, config: &Config) -> Result<Self, Diagnostic> {
        let cannot = |error| Diagnostic::new(format!("cannot prepare to run {}: {error}", path.display()));
        let absolute_path = std::path::absolute(path).map_err(cannot)?;
        let scratch = TempDir::with_prefix("test-").map_err(cannot)?;
        let script = Script::parse(source, &Paths::new(&absolute_path, scratch.path(), config), config)?;
        Ok(TestFile { absolute_path, script, scratch })
    }

    pub fn shell<'c>(&self, config: &'c Config) -> Shell<'c> {
        Shell {
            directory: self.scratch.path().to_owned(),
            programs: &config.programs,
            deadline: config.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
            environment: Default::default(),
            log: String::new(),
            recorder: None,
        }
    }

    /// Runs the RUN lines up to the first that fails, and returns how the last one ended.
    pub fn run(&self, shell: &mut Shell) -> Result<Status, TimedOut> {
        for run in &self.script.runs {
            _ = writeln!(shell.log, "# line {}\n$ {}", run.line, run.shown);
            let status = shell.run(&run.command).inspect_err(|_| shell.log += "# stopped at the time limit\n")?;
            if status != Status::SUCCESS {
                return Ok(status);
            }
        }
        Ok(Status::SUCCESS)
    }
}
