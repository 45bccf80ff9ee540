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

use std::path::Path;

use edit::LineEditor;
use indexmap::IndexSet;
use ownership::{Existing, MARKER, PLACEHOLDER};
use plan::{Expectation, Placed};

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
    let recordings = record(&test, &source, config)?;
    let used = used_prefixes(&recordings);
    let existing = Existing::read(&source, &used);

    let kept = |prefix: &str| existing.hand_written(prefix).filter(|_| hand_written == HandWritten::Keep);
    let (skipped, active): (Vec<_>, Vec<_>) =
        recordings.iter().partition(|recording| prefixes(recording).into_iter().any(|prefix| kept(prefix).is_some()));
    let is_writable =
        |prefix: &str| kept(prefix).is_none() && !skipped.iter().any(|other| prefixes(other).contains(&prefix));
    let active: Vec<_> =
        active.into_iter().filter(|recording| prefixes(recording).into_iter().all(is_writable)).collect();
    if active.is_empty() {
        return Ok(Update::Skipped(match used.check_prefixes.iter().find_map(|prefix| kept(prefix)) {
            Some(directive) => format!("the check on line {} is hand-written; --force replaces it", directive.line),
            None => "no RUN line runs FileCheck on this file".into(),
        }));
    }

    let outputs: Vec<_> = active.iter().map(|recording| Source::decode("the output", &recording.input)).collect();
    if outputs.iter().any(|output| output.text().trim().is_empty()) {
        return Err(Diagnostic::new(format!("a RUN line of {} gives FileCheck nothing to check", source.name())));
    }
    let sources = items::items(source.text());
    let folder = test.absolute_path.parent().unwrap_or(path);
    let paths = [test.scratch.path(), &test.absolute_path, folder].map(|path| path.display().to_string());
    let matches_full_lines = active.iter().any(|recording| recording.command.options.match_full_lines);
    let expectations: Vec<_> = (active.iter().zip(&outputs))
        .map(|(run, output)| Expectation::new(prefixes(run), output.text(), &sources, &paths, matches_full_lines))
        .collect();
    let placed = plan::plan(&expectations, &sources)?;

    let mut editor = LineEditor::new(&bytes, &source);
    for directive in &existing.directives {
        if is_writable(directive.prefix) {
            editor.remove_comment(directive.line - 1, existing.leader, directive.name);
        }
    }
    let written = expectations.iter().flat_map(|expectation| expectation.prefixes.iter().copied()).collect();
    let untouched: Vec<_> = existing.generated.iter().copied().filter(|prefix| !is_writable(prefix)).collect();
    write_checks(&mut editor, &existing, &written, &untouched, &placed);
    let contents = editor.finish();

    verify(&Source::decode(source.name(), &contents), &active, &outputs)?;
    Ok(if contents == bytes { Update::Current } else { Update::Stale(contents) })
}

/// Gives a test file new contents in one step, so that a failure leaves it as it was.
pub fn save(path: &Path, contents: &[u8]) -> Result<(), Diagnostic> {
    edit::replace_file(path, contents)
        .map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", path.display())))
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

/// `untouched` prefixes were generated earlier, and stay so although they are not written now.
fn write_checks(
    editor: &mut LineEditor,
    existing: &Existing,
    written: &IndexSet<&str>,
    untouched: &[&str],
    placed: &[Placed],
) {
    let leader = existing.leader;
    // With every line added at the end, line numbers in the output stay true.
    let top = placed.iter().any(|placed| placed.above.is_some()).then_some(0);
    if let Some(index) = existing.marker {
        editor.remove(index);
    }
    let listed: Vec<_> = written.iter().chain(untouched).copied().collect();
    editor.add_above(top, &format!("{leader} {MARKER} {}", listed.join(" ")));

    let mut names = Vec::new();
    for &prefix in written {
        let blocks: Vec<_> =
            placed.iter().filter(|placed| placed.prefix == prefix).map(|placed| placed.block).collect();
        let old: Vec<_> =
            existing.directives.iter().filter(|old| old.prefix == prefix).map(|old| old.pattern).collect();
        if blocks.is_empty() {
            editor.add_above(top, &format!("{leader} {prefix}-NOT: {PLACEHOLDER}"));
        }
        names.push(naming::variable_names(&blocks, &old).into_iter());
    }
    for Placed { prefix, block, above } in placed {
        let names = written.get_index_of(prefix).and_then(|index| names[index].next()).unwrap_or_default();
        for line in &block.lines {
            let (directive, width) = (format!("{prefix}{}:", line.suffix), prefix.len() + "-LABEL:".len());
            editor.add_above(*above, &format!("{leader} {directive:width$} {}", line.pattern(|value| &names[value])));
        }
    }
}

fn verify(updated: &Source, recordings: &[&Recording], outputs: &[Source]) -> Result<(), Diagnostic> {
    for (recording, output) in recordings.iter().zip(outputs) {
        let checks = CheckFile::parse(updated, &recording.command.options);
        if let Some(fault) = checks.map_or_else(Some, |checks| checks.check(output).diagnostics().next()) {
            return Err(fault.note("this is in the checks that would have been written, so the file is unchanged"));
        }
    }
    Ok(())
}
