//! FileCheck's command line, shared by a `filecheck` command and the runner's built-in `FileCheck`.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Parser;

use crate::{CheckFile, Diagnostic, Options, Source};

/// Check an input against the directives in a file
#[derive(Debug, Clone, Parser)]
#[command(name = "FileCheck", args_override_self = true)]
pub struct FileCheck {
    /// The file of directives
    #[arg(value_name = "CHECKS")]
    pub check_file: PathBuf,
    /// The file to check
    #[arg(long, value_name = "FILE", default_value = "-")]
    pub input_file: PathBuf,
    /// How to match.
    #[command(flatten)]
    pub options: Options,
    /// When to print the input, annotated with what matched
    #[arg(long, value_name = "WHEN", default_value = "fail")]
    pub dump_input: DumpInput,
    /// How many lines around a failure to print
    #[arg(long, value_name = "LINES", default_value_t = 5)]
    pub dump_input_context: usize,
    /// With "all", print the whole input on a failure
    #[arg(long, value_name = "WHAT", value_parser = ["all", "annotation-full", "annotation", "error"])]
    pub dump_input_filter: Option<String>,
    /// Accepted for LLVM's sake: the printed input always shows the matches.
    #[arg(short, long = "vv", action = clap::ArgAction::Count, hide = true)]
    pub verbose: u8,
}

/// When to print the annotated input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum DumpInput {
    /// Never
    Never,
    /// Around each failure
    Fail,
    /// All of it, even on a pass
    Always,
}

impl FileCheck {
    /// Reads the words of a command, its name first.
    pub fn from_words(words: &[String]) -> Result<Self, clap::Error> {
        let mut command = <Self as clap::CommandFactory>::command();
        let words = double_dashes(&command, words.iter().map(OsString::from));
        clap::FromArgMatches::from_arg_matches(&command.try_get_matches_from_mut(words)?)
    }

    /// Runs the check, with relative paths taken from `directory`, and returns FileCheck's exit status.
    pub fn run(&self, directory: &Path, stdin: &mut dyn Read, stderr: &mut dyn Write) -> u8 {
        let (status, report) =
            self.judge(directory, stdin).unwrap_or_else(|error| (error.status(), format!("{error}\n")));
        // With stderr closed, the status is all that can be told.
        _ = stderr.write_all(report.as_bytes());
        status
    }

    fn judge(&self, directory: &Path, stdin: &mut dyn Read) -> Result<(u8, String), Diagnostic> {
        let (name, bytes) = read(&self.check_file, directory, stdin)?;
        let checks = Source::decode(name, &bytes);
        let checks = CheckFile::parse(&checks, &self.options)?;
        let (name, bytes) = self.read_input(directory, stdin)?;
        let input = Source::decode(name, &bytes);
        let verdict = checks.check(&input);

        let mut report = verdict.to_string();
        let shows_all = self.dump_input == DumpInput::Always || self.dump_input_filter.as_deref() == Some("all");
        if self.dump_input == DumpInput::Always || (self.dump_input == DumpInput::Fail && verdict.status() == 1) {
            report += &verdict.annotated_input((!shows_all).then_some(self.dump_input_context));
        }
        Ok((verdict.status(), report))
    }

    pub(crate) fn read_input(&self, directory: &Path, stdin: &mut dyn Read) -> Result<(String, Vec<u8>), Diagnostic> {
        read(&self.input_file, directory, stdin)
    }
}

/// Returns the name to show, and the contents.
fn read(path: &Path, directory: &Path, stdin: &mut dyn Read) -> Result<(String, Vec<u8>), Diagnostic> {
    let (name, bytes): (_, io::Result<_>) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        ("<stdin>".to_owned(), stdin.read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.display().to_string(), std::fs::read(directory.join(path)))
    };
    match bytes {
        Ok(bytes) => Ok((name, bytes)),
        Err(error) => Err(Diagnostic::new(format!("cannot read {name}: {error}"))),
    }
}

/// Gives a second dash to each long option of `command` that has only one, since LLVM's tools take either.
///
/// A switch may also be given as `-name=true` or `-name=false`. An option's separate value is left as it is.
pub fn double_dashes(command: &clap::Command, words: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut words = words.into_iter();
    let mut result = Vec::new();
    while let Some(word) = words.next() {
        if word == "--" {
            result.extend(std::iter::once(word).chain(words));
            break;
        }
        let text = word.to_string_lossy();
        let body = text.strip_prefix("--").or(text.strip_prefix('-')).unwrap_or_default();
        let (name, value) = body.split_once('=').map_or((body, None), |(name, value)| (name, Some(value)));
        let has_name = |arg: &&clap::Arg| {
            arg.get_long() == Some(name) || arg.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
        };
        let argument = command.get_arguments().find(has_name);
        let takes_value = argument.map(|arg| arg.get_action().takes_values());
        match (takes_value.or((name == "help").then_some(false)), value) {
            (None, _) => result.push(word),
            (Some(false), Some("true" | "1")) => result.push(format!("--{name}").into()),
            (Some(false), Some("false" | "0")) => result.retain(|earlier| *earlier != *format!("--{name}")),
            (Some(takes_value), value) => {
                let mut doubled = OsString::from(if text.starts_with("--") { "" } else { "-" });
                doubled.push(&word);
                result.push(doubled);
                let has_separate_value =
                    takes_value && value.is_none() && !argument.is_some_and(clap::Arg::is_require_equals_set);
                result.extend(has_separate_value.then(|| words.next()).flatten());
            }
        }
    }
    result
}
