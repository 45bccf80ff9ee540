//! Prints the input with what each directive did beside it.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::verdict::{MAX_REPORTED, Problem, Verdict};
use super::{Check, Origin};

const MAX_LINE_BYTES: usize = 400;

impl Verdict<'_> {
    /// The input, annotated with matches and failures: all of it, or only `context` lines around each failure.
    pub fn annotated_input(&self, context: Option<usize>) -> String {
        let feeds: Vec<_> = memchr::memchr_iter(b'\n', self.input.text.as_bytes()).collect();
        let line_of = |offset: usize| feeds.partition_point(|&feed| feed < offset);
        let mut remarks = BTreeMap::<usize, Vec<String>>::new();
        let mut remark = |offset: usize, check: &Check, text: &str| {
            let name = match check.origin {
                Origin::File { line, .. } => format!("{} (line {line})", self.name(check)),
                Origin::ImplicitNot(_) => self.name(check).to_owned(),
            };
            remarks.entry(line_of(offset)).or_default().push(format!("{name} {text}"));
            line_of(offset)
        };
        for (check, span) in &self.matches {
            remark(span.start, check, "matches");
        }
        let mut of_interest = Vec::new();
        for failure in self.failures.iter().take(MAX_REPORTED) {
            let place = match &failure.problem {
                Problem::WrongLine { found, .. } | Problem::Excluded { found } => found.start,
                _ => failure.searched.start,
            };
            of_interest.push(remark(place, failure.check, &format!("FAILS: {}", failure.summary())));
            of_interest.extend(self.near_miss(failure).map(|line| remark(line.start, failure.check, "nearly matches")));
        }

        let mut out = format!("Input {}:\n", self.input.source.name());
        let mut was_shown = true;
        for (index, line) in self.input.source.text().split('\n').enumerate() {
            let is_shown = context.is_none_or(|context| of_interest.iter().any(|at| at.abs_diff(index) <= context));
            if is_shown && (index < feeds.len() || !line.is_empty() || remarks.contains_key(&index)) {
                let kept = line.floor_char_boundary(if context.is_some() { MAX_LINE_BYTES } else { line.len() });
                let cut = if kept < line.len() { " ..." } else { "" };
                _ = writeln!(out, "{:>6} | {}{cut}", index + 1, line[..kept].trim_end_matches('\r'));
                for text in remarks.get(&index).into_iter().flatten() {
                    _ = writeln!(out, "       = {text}");
                }
            } else if was_shown && !is_shown {
                out.push_str("   ...\n");
            }
            was_shown = is_shown;
        }
        out
    }
}
