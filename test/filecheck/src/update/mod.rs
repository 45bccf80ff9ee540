//! Writes a test's CHECK lines from what its RUN lines print.
//!
//! The RUN lines run with FileCheck recording its input instead of judging it. Each function and global of that
//! input becomes a block of checks above its definition. The new file must pass on the recorded input, or it is not
//! written.

mod block;
mod edit;
mod items;
mod naming;
mod ownership;
mod plan;
mod rewrite;

use std::path::Path;

use edit::LineEditor;
use indexmap::IndexSet;
use ownership::Existing;
use plan::Expectation;

use crate::runner::Config;
use crate::runner::test_file::{self, TestFile};
use crate::shell::{Recording, Status};
use crate::{CheckFile, Diagnostic, Options, Source};

/// What to do about checks that were written by hand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HandWritten {
    /// Leave them, and every RUN line that uses them.
    Keep,
    /// Replace them with generated ones.
    Replace,
}

/// What a test file needs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Update {
    /// Its generated checks are current.
    Current,
    /// It should have these contents.
    Stale(Vec<u8>),
    /// Nothing in it may be written, for this reason.
    Skipped(String),
}

/// Works out the checks of a test file, without changing it.
pub fn regenerate(path: &Path, config: &Config, hand_written: HandWritten) -> Result<Update, Diagnostic> {
    let bytes = test_file::read(path)?;
    let source = Source::decode(path.display().to_string(), &bytes);
    let test = TestFile::new(path, &source, config)?;
    if let Some(reason) = &test.script.unsupported {
        return Ok(Update::Skipped(reason.clone()));
    }
    if test.script.expects_failure {
        return Ok(Update::Skipped("it is marked XFAIL, so its output is known to be wrong".into()));
    }
    let mut recordings = record(&test, &source, config)?;
    let existing = Existing::read(&source, &used_prefixes(&recordings));
    let by_hand = if hand_written == HandWritten::Keep { existing.hand_written() } else { Vec::new() };
    let kept = drop_recordings_that_use(&by_hand, &mut recordings);
    if recordings.is_empty() {
        return Ok(Update::Skipped(match by_hand.first() {
            Some(prefix) => format!("its {prefix} lines were written or edited by hand; --force replaces them"),
            None => "no RUN line runs FileCheck on this file".into(),
        }));
    }

    let outputs: Vec<_> = recordings.iter().map(|recording| Source::decode("the output", &recording.input)).collect();
    if outputs.iter().any(|output| output.text().trim().is_empty()) {
        return Err(Diagnostic::new(format!("a RUN line of {} gives FileCheck nothing to check", source.name())));
    }
    let sources = items::items(source.text());
    let folder = test.absolute_path.parent().unwrap_or(path);
    let paths = [test.scratch.path(), &test.absolute_path, folder].map(|path| path.display().to_string());
    let matches_full_lines = recordings.iter().any(|recording| recording.command.options.match_full_lines);
    let expectations: Vec<_> = (recordings.iter().zip(&outputs))
        .map(|(run, output)| Expectation::new(prefixes(run), output.text(), &sources, &paths, matches_full_lines))
        .collect();
    let placed = plan::plan(&expectations, &sources)?;
    let written = recordings.iter().flat_map(prefixes).collect();
    let contents = rewrite::rewrite(LineEditor::new(&bytes, &source), &existing, &kept, &written, &placed);

    verify(&Source::decode(source.name(), &contents), &recordings, &outputs)?;
    Ok(if contents == bytes { Update::Current } else { Update::Stale(contents) })
}

fn record(test: &TestFile, source: &Source, config: &Config) -> Result<Vec<Recording>, Diagnostic> {
    let mut shell = test.shell(config);
    shell.recorder = Some((test.absolute_path.clone(), Vec::new()));
    match test.run(&mut shell) {
        Ok(Status::SUCCESS) => Ok(shell.recorder.map(|(_, recordings)| recordings).unwrap_or_default()),
        _ => Err(Diagnostic::new(format!("a RUN line of {} fails", source.name())).note(shell.log.trim_end())),
    }
}

fn prefixes(recording: &Recording) -> Vec<&str> {
    recording.command.options.effective_check_prefixes()
}

fn used_prefixes(recordings: &[Recording]) -> Options {
    let mut used = Options::default();
    recordings.iter().for_each(|recording| used.add_prefixes_of(&recording.command.options));
    used
}

/// Returns the prefixes to leave alone: those of `by_hand`, and any that a command uses together with one of those.
fn drop_recordings_that_use(by_hand: &[&str], recordings: &mut Vec<Recording>) -> IndexSet<String> {
    let mut kept: IndexSet<_> = by_hand.iter().map(|&prefix| prefix.to_owned()).collect();
    while let Some(index) = recordings.iter().position(|run| prefixes(run).into_iter().any(|used| kept.contains(used)))
    {
        kept.extend(prefixes(&recordings.remove(index)).into_iter().map(str::to_owned));
    }
    kept
}

fn verify(updated: &Source, recordings: &[Recording], outputs: &[Source]) -> Result<(), Diagnostic> {
    for (recording, output) in recordings.iter().zip(outputs) {
        let checks = CheckFile::parse(updated, &recording.command.options);
        if let Some(fault) = checks.map_or_else(Some, |checks| checks.check(output).diagnostics().next()) {
            return Err(fault.note("this is in the checks that would have been written, so the file is unchanged"));
        }
    }
    Ok(())
}
