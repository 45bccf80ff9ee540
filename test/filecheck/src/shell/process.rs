//! Runs a program, with limits on its time and its output.

use std::io::{self, PipeReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use super::{Output, Status, TimedOut};

const MAX_OUTPUT_BYTES: u64 = 1 << 30;

/// With `merges`, stderr goes into stdout, in the order written.
pub(super) fn run(
    command: Command,
    stdin: Vec<u8>,
    merges: bool,
    deadline: Option<Instant>,
) -> Result<Output, TimedOut> {
    let program = command.get_program().display().to_string();
    let result = start(command, stdin, merges).and_then(|(mut child, streams)| {
        let output = finish(&mut child, streams, deadline);
        if output.is_err() {
            // It may have ended meanwhile, which is as good.
            _ = child.kill();
            _ = child.wait();
        }
        output
    });
    match result {
        Ok(output) => Ok(output),
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(TimedOut),
        Err(error) => Ok(Output::complaint(Status::Broken, format!("cannot run '{program}': {error}"))),
    }
}

type Collected = Receiver<io::Result<Vec<u8>>>;

fn start(mut command: Command, stdin: Vec<u8>, merges: bool) -> io::Result<(Child, Vec<Collected>)> {
    let (stdout, writer) = io::pipe()?;
    let mut readers = vec![stdout];
    if merges {
        command.stderr(writer.try_clone()?);
    } else {
        let (stderr, writer) = io::pipe()?;
        command.stderr(writer);
        readers.push(stderr);
    }
    let mut child =
        command.stdout(writer).stdin(if stdin.is_empty() { Stdio::null() } else { Stdio::piped() }).spawn()?;
    if let Some(mut pipe) = child.stdin.take() {
        // A program need not read all of its input, so a failed write is no error.
        thread::spawn(move || pipe.write_all(&stdin));
    }
    Ok((child, readers.into_iter().map(collect).collect()))
}

/// The thread is never joined: a grandchild may hold the pipe open past the deadline.
fn collect(reader: PipeReader) -> Collected {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(match reader.take(MAX_OUTPUT_BYTES + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 > MAX_OUTPUT_BYTES => Err(io::Error::other("it printed more than 1 GiB")),
            read => read.map(|_| bytes),
        })
    });
    receiver
}

fn finish(child: &mut Child, streams: Vec<Collected>, deadline: Option<Instant>) -> io::Result<Output> {
    let mut collected = [Vec::new(), Vec::new()];
    for (bytes, stream) in collected.iter_mut().zip(streams) {
        let patience = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        *bytes = stream.recv_timeout(patience).map_err(|_| io::ErrorKind::TimedOut)??;
    }
    let [stdout, mut stderr] = collected;
    let exit = wait(child, deadline)?;
    // Windows reports a crash as an exit code with its top bit set.
    let status = exit.code().filter(|code| *code >= 0).map_or(Status::Crashed, Status::Exited);
    if status == Status::Crashed {
        writeln!(stderr, "{exit}")?;
    }
    Ok(Output { status, stdout, stderr })
}

/// Polls, since the standard library has no timed wait. A program that has closed its output seldom lasts long.
fn wait(child: &mut Child, deadline: Option<Instant>) -> io::Result<ExitStatus> {
    let Some(deadline) = deadline else { return child.wait() };
    let mut pause = Duration::from_micros(20);
    while Instant::now() < deadline {
        if let Some(exit) = child.try_wait()? {
            return Ok(exit);
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(20));
    }
    Err(io::ErrorKind::TimedOut.into())
}
