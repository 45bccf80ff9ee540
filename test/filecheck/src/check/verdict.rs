//! The result of matching, and the messages that explain a failure.

use std::fmt;
use std::ops::Range;

use super::canonical::Canonical;
use super::directive::Kind;
use super::variables::Value;
use super::{Check, CheckFile, Origin};
use crate::Diagnostic;
use crate::source::span_in;

/// Limits that keep the report of a huge failure quick and readable.
pub(super) const MAX_REPORTED: usize = 20;
const NEAR_MISS_LINES: u32 = 4000;
const NEAR_MISS_BYTES: usize = 300;

/// What came of matching one input. Displays as its error messages.
#[derive(Debug)]
pub struct Verdict<'c> {
    pub(super) file: &'c CheckFile<'c>,
    pub(super) input: Canonical<'c>,
    /// The input was empty, so nothing was matched.
    pub(super) is_refused: bool,
    pub(super) matches: Vec<(&'c Check, Range<usize>)>,
    pub(super) failures: Vec<Failure<'c>>,
}

#[derive(Debug)]
pub(super) struct Failure<'c> {
    pub check: &'c Check,
    pub searched: Range<usize>,
    pub problem: Problem,
    pub values: Vec<(&'c str, Value)>,
    /// The pattern's fixed text, with the variables' values in place.
    pub expected: Vec<u8>,
}

#[derive(Debug)]
pub(super) enum Problem {
    NotFound,
    TooFew { found: u32, count: u32 },
    WrongLine { found: Range<usize>, breaks: usize },
    Excluded { found: Range<usize> },
    Unusable(String),
}

impl Verdict<'_> {
    /// Whether every directive held.
    pub fn passed(&self) -> bool {
        self.status() == 0
    }

    /// FileCheck's exit status: 0 for a pass, 1 for a mismatch, 2 for an empty input.
    pub fn status(&self) -> u8 {
        if self.is_refused { 2 } else { u8::from(!self.failures.is_empty()) }
    }

    /// The first failure of each region between labels.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let empty = self.is_refused.then(|| {
            Diagnostic::new(format!("{} is empty", self.input.source.name())).note("--allow-empty accepts that")
        });
        empty.into_iter().chain(self.failures.iter().map(|failure| self.explain(failure).with_status(1)))
    }

    pub(super) fn name(&self, check: &Check) -> &str {
        match &check.origin {
            Origin::File { name, .. } => &self.file.text.text[name.clone()],
            Origin::ImplicitNot(_) => "--implicit-check-not",
        }
    }

    fn explain(&self, failure: &Failure) -> Diagnostic {
        let Failure { check, searched, problem, .. } = failure;
        let mut diagnostic = Diagnostic::new(format!("{}: {}", self.name(check), failure.summary()));
        diagnostic = match &check.origin {
            Origin::File { pattern, .. } => self.file.text.quote(diagnostic, pattern.clone(), ""),
            Origin::ImplicitNot(pattern) => diagnostic.note(format!("the pattern is '{pattern}'")),
        };
        let start = searched.start..searched.start;
        diagnostic = match problem {
            Problem::Excluded { found } => self.input.quote(diagnostic, found.clone(), "found here"),
            Problem::WrongLine { found, .. } => {
                let diagnostic = self.input.quote(diagnostic, start, "the previous match ends here");
                self.input.quote(diagnostic, found.clone(), "found here")
            }
            _ => self.input.quote(diagnostic, start, "searched from here"),
        };
        if let Some(line) = self.near_miss(failure) {
            diagnostic = self.input.quote(diagnostic, line, "the nearest miss");
        }
        for (index, (name, value)) in failure.values.iter().enumerate() {
            if failure.values[..index].iter().all(|(earlier, _)| earlier != name) {
                diagnostic = diagnostic.note(match value {
                    Value::Text(text) => format!("{name} is {:?}", String::from_utf8_lossy(clip(text))),
                    Value::Number(number) => format!("{name} is {number}"),
                });
            }
        }
        diagnostic
    }

    /// The searched line that shares most pairs of adjacent bytes with the pattern, if it shares at least half.
    pub(super) fn near_miss(&self, failure: &Failure) -> Option<Range<usize>> {
        let (text, searched) = (&self.input.text, &failure.searched);
        if !matches!(failure.problem, Problem::NotFound | Problem::TooFew { .. }) {
            return None;
        }
        let expected = clip(&failure.expected);
        let pair_index =
            |pair: &[u8]| usize::from(u16::from_le_bytes([pair[0], pair[1]].map(|byte| byte.to_ascii_lowercase())));
        let mut last_line_with = vec![0_u32; 1 << 16];
        let mut shared = |number: u32, line: &str| {
            clip(line.as_bytes()).windows(2).for_each(|pair| last_line_with[pair_index(pair)] = number);
            expected.windows(2).filter(|pair| last_line_with[pair_index(pair)] == number).count()
        };
        let region = text.get(text.ceil_char_boundary(searched.start)..text.floor_char_boundary(searched.end))?;
        let scored = (1..=NEAR_MISS_LINES).zip(region.lines()).map(|(number, line)| (shared(number, line), line));
        let (score, line) = scored.min_by_key(|&(score, _)| std::cmp::Reverse(score))?;
        (score > 0 && 2 * score + 1 >= expected.len()).then(|| span_in(text, line.trim()))
    }
}

impl Failure<'_> {
    pub fn summary(&self) -> String {
        match &self.problem {
            Problem::NotFound => "expected string not found in input".into(),
            Problem::TooFew { found, count } => format!("expected string found {found} of {count} times"),
            Problem::WrongLine { .. } if self.check.kind == Kind::Same => "is not on the previous match's line".into(),
            Problem::WrongLine { breaks: 0, .. } => "is on the same line as the previous match".into(),
            Problem::WrongLine { breaks, .. } => format!("is {breaks} lines after the previous match, not on the next"),
            Problem::Excluded { .. } => "excluded string found in input".into(),
            Problem::Unusable(cause) => cause.clone(),
        }
    }
}

fn clip(text: &[u8]) -> &[u8] {
    &text[..text.len().min(NEAR_MISS_BYTES)]
}

impl fmt::Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.diagnostics().take(MAX_REPORTED).try_for_each(|diagnostic| writeln!(f, "{diagnostic}\n"))?;
        match self.failures.len().saturating_sub(MAX_REPORTED) {
            0 => Ok(()),
            more => writeln!(f, "... and {more} more regions fail\n"),
        }
    }
}
