//! A temporary folder in which to run the tool.

use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Workspace {
    folder: tempfile::TempDir,
    program: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), program: program.into() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The tool with `arguments`, which are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.folder.path()).stdin(Stdio::null());
        // This makes the test program that has planted passes be the tool.
        command.env("WAVEOPT_PLANTED", "1");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(0), "{arguments}\n{}{}", run.stdout, run.stderr);
        run
    }

    /// Expects status 1, with `message` on stderr.
    #[track_caller]
    pub fn fails(&self, arguments: &str, message: &str) -> Run {
        let run = self.run(arguments);
        assert!(run.status == Some(1) && run.stderr.contains(message), "{arguments}: expected `{message}` in {run:?}");
        run
    }
}
