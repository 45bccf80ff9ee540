//! The commands that the shell runs itself. Given a flag that it lacks, it leaves the command to `PATH`.

use std::fs;
use std::io::{self, ErrorKind};
use std::time::Duration;

use super::{Output, Recording, Shell, Status, about, assign, split_file};
use crate::cli::FileCheck;

const DIFF_PATIENCE: Duration = Duration::from_secs(1);

impl Shell<'_> {
    pub(super) fn builtin(&mut self, words: &[String], stdin: &[u8]) -> Option<Output> {
        let (name, arguments) = words.split_first()?;
        let (flags, operands): (Vec<_>, Vec<_>) =
            arguments.iter().map(String::as_str).partition(|word| word.len() > 1 && word.starts_with('-'));
        let knows = |known: &[&str]| flags.iter().all(|flag| known.contains(flag));
        let has = |letter| flags.iter().any(|flag| flag.contains(letter));
        let done = |()| Output::success("");
        let result = match (name.as_str(), &operands[..]) {
            ("FileCheck", _) => Ok(self.file_check(words, stdin)),
            ("true" | ":", _) => Ok(Output::success("")),
            ("false", _) => Ok(Output { status: Status::FAILURE, ..Output::success("") }),
            ("echo", _) => Ok(Output::success(echo(arguments))),
            ("export", _) if assign(&mut self.environment, arguments).is_empty() => Ok(Output::success("")),
            ("cd", [path]) => self.change_directory(path).map(done),
            ("count", [expected]) => count(expected, stdin),
            ("cat", []) if knows(&[]) => Ok(Output::success(stdin)),
            ("cat", paths) if knows(&[]) => {
                let contents = paths.iter().map(|path| self.operand(path, stdin)).collect::<io::Result<Vec<_>>>();
                contents.map(|contents| Output::success(contents.concat()))
            }
            ("diff", [old, new]) if knows(&["-u", "--strip-trailing-cr"]) => self.diff([old, new], stdin, has('c')),
            ("cp", [from, to]) if knows(&[]) => self.copy(from, to).map(done),
            ("mkdir", paths) if knows(&["-p"]) => {
                let create = if has('p') { fs::create_dir_all } else { fs::create_dir };
                paths.iter().try_for_each(|path| create(self.directory.join(path)).map_err(about(path))).map(done)
            }
            ("rm", paths) if knows(&["-r", "-f", "-rf", "-fr"]) => {
                paths.iter().try_for_each(|path| self.remove(path, has('r'), has('f'))).map(done)
            }
            ("split-file", [path, folder]) if knows(&["--leading-lines", "--no-leading-lines"]) => {
                let keeps_line_numbers = flags.last() == Some(&"--leading-lines");
                let split = |text: Vec<u8>| split_file::split(&text, &self.directory.join(folder), keeps_line_numbers);
                self.operand(path, stdin).and_then(|text| split(text).map_err(about(path))).map(done)
            }
            _ => return None,
        };
        Some(result.unwrap_or_else(|error| Output::complaint(Status::FAILURE, format!("{name}: {error}"))))
    }

    fn file_check(&mut self, words: &[String], mut stdin: &[u8]) -> Output {
        let command = match FileCheck::from_words(words) {
            Ok(command) => command,
            Err(usage) => return Output::complaint(Status::Broken, usage),
        };
        let mut output = Output::success("");
        match &mut self.recorder {
            Some((test, recordings)) if self.directory.join(&command.check_file) == *test => {
                match command.read_input(&self.directory, &mut stdin) {
                    Ok((_, input)) => recordings.push(Recording { command, input }),
                    Err(error) => return Output::complaint(Status::Broken, error),
                }
            }
            _ => output.status = Status::Exited(command.run(&self.directory, &mut stdin, &mut output.stderr).into()),
        }
        output
    }

    fn operand(&self, path: &str, stdin: &[u8]) -> io::Result<Vec<u8>> {
        if path == "-" { Ok(stdin.to_vec()) } else { self.read(path) }
    }

    fn change_directory(&mut self, path: &str) -> io::Result<()> {
        let directory = self.directory.join(path);
        directory.read_dir().map_err(about(path))?;
        self.directory = directory;
        Ok(())
    }

    fn copy(&self, from: &str, to: &str) -> io::Result<()> {
        let (source, mut target) = (self.directory.join(from), self.directory.join(to));
        if target.is_dir() {
            target.extend(source.file_name());
        }
        if target.canonicalize().ok() == Some(source.canonicalize().map_err(about(from))?) {
            return Err(io::Error::other(format!("{from} and {to} are the same file")));
        }
        fs::copy(source, target).map(drop).map_err(about(to))
    }

    fn remove(&self, path: &str, is_recursive: bool, is_forced: bool) -> io::Result<()> {
        // Joining an empty path, or `.`, would name the directory itself.
        if matches!(path.trim_end_matches('/').rsplit('/').next(), Some("" | "." | "..")) {
            return Err(io::Error::other(format!("refusing to remove '{path}'")));
        }
        let full = self.directory.join(path);
        match if is_recursive && full.is_dir() { fs::remove_dir_all(full) } else { fs::remove_file(full) } {
            Err(error) if is_forced && error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(about(path)),
        }
    }

    fn diff(&self, paths: [&str; 2], stdin: &[u8], strips_returns: bool) -> io::Result<Output> {
        let mut contents = [self.operand(paths[0], stdin)?, self.operand(paths[1], stdin)?];
        if strips_returns {
            let strip = |line: &[u8]| line.strip_suffix(b"\r").unwrap_or(line).to_vec();
            contents =
                contents.map(|text| text.split(|&byte| byte == b'\n').map(strip).collect::<Vec<_>>().join(&b'\n'));
        }
        if contents[0] == contents[1] {
            return Ok(Output::success(""));
        }
        let [old, new] = contents.each_ref().map(|text| String::from_utf8_lossy(text));
        let diff = similar::TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&*old, &*new);
        Ok(Output {
            status: Status::FAILURE,
            ..Output::success(diff.unified_diff().header(paths[0], paths[1]).to_string())
        })
    }
}

fn echo(arguments: &[String]) -> String {
    let (flags, words) = arguments.split_at(arguments.iter().take_while(|word| *word == "-n" || *word == "-e").count());
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let mut text = words.join(" ");
    if has("-e") {
        let unescape = |part: &str| part.replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "\r");
        text = text.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\");
    }
    if has("-n") { text } else { text + "\n" }
}

fn count(expected: &str, stdin: &[u8]) -> io::Result<Output> {
    let lines = memchr::memchr_iter(b'\n', stdin).count();
    if expected.parse() == Ok(lines) {
        Ok(Output::success(""))
    } else {
        Err(io::Error::other(format!("expected {expected} lines, got {lines}")))
    }
}
