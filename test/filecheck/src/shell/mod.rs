//! A small shell for RUN lines, the same on every system.
//!
//! The commands of a pipeline run one after another, each on the whole output of the one before. FileCheck and the
//! usual helpers are built in, so most tests start one process.

mod builtins;
mod glob;
mod process;
mod split_file;
mod syntax;

use std::collections::BTreeMap;
use std::fmt::{self, Write as _};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

pub(crate) use syntax::CommandLine;
use syntax::{Command, Redirection, Stream, When};

use crate::cli::FileCheck;

const NULL_DEVICE: &str = "/dev/null";
const MAX_LOGGED_BYTES: usize = 16 << 10;

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Exited(i32),
    Crashed,
    /// It could not be run. `not` does not turn this into a success.
    Broken,
}

impl Status {
    pub const SUCCESS: Status = Status::Exited(0);
    pub const FAILURE: Status = Status::Exited(1);
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Status::Exited(code) => write!(f, "exited with status {code}"),
            Status::Crashed => f.write_str("crashed"),
            Status::Broken => f.write_str("could not be run"),
        }
    }
}

#[derive(Debug)]
pub(crate) struct TimedOut;

#[derive(Debug)]
struct Output {
    status: Status,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl Output {
    fn success(stdout: impl Into<Vec<u8>>) -> Self {
        Output { status: Status::SUCCESS, stdout: stdout.into(), stderr: Vec::new() }
    }

    fn complaint(status: Status, message: impl fmt::Display) -> Self {
        Output { status, stdout: Vec::new(), stderr: format!("{message}\n").into_bytes() }
    }
}

/// A FileCheck command that was recorded instead of run.
#[derive(Debug)]
pub(crate) struct Recording {
    pub command: FileCheck,
    pub input: Vec<u8>,
}

/// The state that lasts from one RUN line of a test to the next.
pub(crate) struct Shell<'c> {
    pub directory: PathBuf,
    /// Programs that are found here before `PATH`.
    pub programs: &'c BTreeMap<String, PathBuf>,
    pub deadline: Option<Instant>,
    /// Changes to the inherited environment. `None` removes a variable.
    pub environment: BTreeMap<String, Option<String>>,
    /// What the commands printed that went to no file or pipe.
    pub log: String,
    /// When present, FileCheck commands on this file are recorded, and succeed.
    pub recorder: Option<(PathBuf, Vec<Recording>)>,
}

/// Where a stream goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sink {
    Pipe,
    Log,
    Null,
    File(usize),
}

struct Streams {
    stdin: Vec<u8>,
    /// Indexed by [`Stream`].
    sinks: [Sink; 2],
    files: Vec<File>,
}

impl Shell<'_> {
    pub fn run(&mut self, line: &CommandLine) -> Result<Status, TimedOut> {
        let mut status = Status::SUCCESS;
        for (when, pipeline) in &line.0 {
            if *when == When::Always || (*when == When::AfterSuccess) == (status == Status::SUCCESS) {
                status = self.pipeline(pipeline)?;
            }
        }
        Ok(status)
    }

    /// Fails if any of its commands does.
    fn pipeline(&mut self, commands: &[Command]) -> Result<Status, TimedOut> {
        let (mut status, mut piped) = (Status::SUCCESS, Vec::new());
        for command in commands {
            let words = glob::expand(&command.words, &self.directory);
            let ended = self.command(&words, &command.redirections, &mut piped)?;
            if ended != Status::SUCCESS {
                _ = writeln!(self.log, "# {} {ended}", words[0]);
                status = ended;
            }
            if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(TimedOut);
            }
        }
        self.append_to_log(&piped);
        Ok(status)
    }

    /// Takes its input from `piped`, and leaves its output there.
    fn command(
        &mut self,
        words: &[String],
        redirections: &[Redirection],
        piped: &mut Vec<u8>,
    ) -> Result<Status, TimedOut> {
        let mut streams = Streams { stdin: std::mem::take(piped), sinks: [Sink::Pipe, Sink::Log], files: Vec::new() };
        if let Err(error) = redirections.iter().try_for_each(|redirection| self.redirect(redirection, &mut streams)) {
            _ = writeln!(self.log, "{error}");
            return Ok(Status::Broken);
        }
        let Streams { stdin, sinks, mut files } = streams;
        let Output { mut status, stdout, stderr } = self.execute(words, stdin, sinks[0] == sinks[1])?;
        for (sink, bytes) in sinks.into_iter().zip([stdout, stderr]) {
            match sink {
                Sink::Pipe if piped.is_empty() => *piped = bytes,
                Sink::Pipe => piped.extend(bytes),
                Sink::Log => self.append_to_log(&bytes),
                Sink::Null => {}
                Sink::File(index) => {
                    if let Err(error) = files[index].write_all(&bytes) {
                        _ = writeln!(self.log, "cannot write the output of {}: {error}", words[0]);
                        status = Status::Broken;
                    }
                }
            }
        }
        Ok(status)
    }

    fn redirect(&self, redirection: &Redirection, streams: &mut Streams) -> io::Result<()> {
        let mut send = |stream: &Stream, sink| streams.sinks[*stream as usize] = sink;
        match redirection {
            Redirection::Read(path) => streams.stdin = self.read(path)?,
            Redirection::Write { stream, path, .. } if path == NULL_DEVICE => send(stream, Sink::Null),
            Redirection::Write { stream, path, appends } => {
                let mut options = File::options();
                let file = options.create(true).write(true).append(*appends).truncate(!appends);
                send(stream, Sink::File(streams.files.len()));
                streams.files.push(file.open(self.directory.join(path)).map_err(about(path))?);
            }
            Redirection::Join { stream, to } => streams.sinks[*stream as usize] = streams.sinks[*to as usize],
        }
        Ok(())
    }

    /// Applies each leading `not` and `env`, then runs what remains.
    fn execute(&mut self, mut words: &[String], stdin: Vec<u8>, merges: bool) -> Result<Output, TimedOut> {
        let mut environment = self.environment.clone();
        let mut wants_crash = Vec::new();
        while let [first, rest @ ..] = words {
            words = match (first.as_str(), rest) {
                ("not", [flag, rest @ ..]) if flag == "--crash" => {
                    wants_crash.push(true);
                    rest
                }
                ("not" | "!", _) => {
                    wants_crash.push(false);
                    rest
                }
                ("env", _) => assign(&mut environment, rest),
                _ => break,
            };
        }
        let [program, arguments @ ..] = words else {
            return Ok(Output::complaint(Status::Broken, "expected a command after 'not' or 'env'"));
        };
        let mut output = match self.builtin(words, &stdin) {
            Some(output) => output,
            None => process::run(self.external(program, arguments, environment), stdin, merges, self.deadline)?,
        };
        for wants_crash in wants_crash.into_iter().rev() {
            output.status = match (output.status, wants_crash) {
                (Status::Crashed, true) => Status::SUCCESS,
                (Status::Exited(0), _) | (Status::Exited(_), true) => Status::FAILURE,
                (Status::Exited(_), false) => Status::SUCCESS,
                (Status::Crashed | Status::Broken, _) => output.status,
            };
        }
        Ok(output)
    }

    fn external(
        &self,
        name: &str,
        arguments: &[String],
        changes: BTreeMap<String, Option<String>>,
    ) -> std::process::Command {
        let mut command = std::process::Command::new(match self.programs.get(name) {
            Some(path) => std::path::absolute(path).unwrap_or_else(|_| path.clone()),
            None if name.contains(std::path::is_separator) => self.directory.join(name),
            None => name.into(),
        });
        let portable = |word| if cfg!(windows) && word == NULL_DEVICE { "NUL" } else { word };
        command.args(arguments.iter().map(String::as_str).map(portable)).current_dir(&self.directory);
        for (name, value) in changes {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path == NULL_DEVICE { Ok(Vec::new()) } else { fs::read(self.directory.join(path)).map_err(about(path)) }
    }

    fn append_to_log(&mut self, bytes: &[u8]) {
        let (shown, cut) = bytes.split_at(bytes.len().min(MAX_LOGGED_BYTES));
        self.log += &String::from_utf8_lossy(shown);
        if !cut.is_empty() {
            _ = writeln!(self.log, "\n# ... and {} more bytes", cut.len());
        } else if shown.last().is_some_and(|&last| last != b'\n') {
            self.log.push('\n');
        }
    }
}

/// Applies leading `NAME=VALUE` and `-u NAME` words, and returns the rest.
fn assign<'w>(environment: &mut BTreeMap<String, Option<String>>, mut words: &'w [String]) -> &'w [String] {
    loop {
        let (name, value, rest) = match words {
            [flag, name, rest @ ..] if flag == "-u" => (name.as_str(), None, rest),
            [word, rest @ ..] if let Some((name, value)) = word.split_once('=') => (name, Some(value), rest),
            _ => return words,
        };
        environment.insert(name.to_owned(), value.map(str::to_owned));
        words = rest;
    }
}

/// Puts a path in front of an error's message.
fn about(path: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{path}: {error}"))
}
