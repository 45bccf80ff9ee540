//! Text as the matcher sees it: LF for CRLF and, unless whitespace is strict, one space for each run of blanks.

use std::borrow::Cow;
use std::ops::Range;

use crate::diagnostic::SyntaxError;
use crate::source::{line_around, line_number, span_in};
use crate::{Diagnostic, Source};

/// Canonical text, which can find its way back to the original for messages.
#[derive(Debug)]
pub(super) struct Canonical<'s> {
    pub source: &'s Source<'s>,
    pub text: Cow<'s, str>,
    strict: bool,
}

impl<'s> Canonical<'s> {
    pub fn new(source: &'s Source<'s>, strict: bool) -> Self {
        let mut text = Cow::Borrowed(source.text());
        if memchr::memchr2(b'\r', b'\t', text.as_bytes()).is_some() {
            text = replace_returns_and_tabs(&text, if strict { "\t" } else { " " }).into();
        }
        if !strict {
            text = collapse_spaces(&text).into();
        }
        Canonical { source, text, strict }
    }

    /// Adds a quote of the original text behind the first line of `span`.
    pub fn quote(&self, diagnostic: Diagnostic, span: Range<usize>, label: &str) -> Diagnostic {
        let line = line_around(&self.text, span.start);
        let original = self.source.text();
        let feeds_before = line_number(&self.text, span.start) - 1;
        let start =
            memchr::memchr_iter(b'\n', original.as_bytes()).take(feeds_before).last().map_or(0, |feed| feed + 1);
        let locate =
            |offset: usize| start + self.original_column(&original[start..], offset.min(line.end) - line.start);
        diagnostic.at(self.source, locate(span.start)..locate(span.end), label)
    }

    pub fn explain(&self, error: SyntaxError) -> Diagnostic {
        self.quote(Diagnostic::new(error.message).with_status(error.status), span_in(&self.text, error.at), "")
    }

    fn original_column(&self, line: &str, column: usize) -> usize {
        let line = line.as_bytes();
        let is_kept = |&at: &usize| self.strict || at == 0 || !(is_blank(line[at]) && is_blank(line[at - 1]));
        (0..line.len()).filter(is_kept).nth(column).unwrap_or(line.len())
    }
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

fn replace_returns_and_tabs(text: &str, tab: &str) -> String {
    let (mut replaced, mut from) = (String::with_capacity(text.len()), 0);
    for at in memchr::memchr2_iter(b'\r', b'\t', text.as_bytes()) {
        let replacement = match text.as_bytes()[at..] {
            [b'\r', b'\n', ..] => "",
            [b'\r', ..] => continue,
            _ => tab,
        };
        replaced.extend([&text[from..at], replacement]);
        from = at + 1;
    }
    replaced + &text[from..]
}

/// Most lines have at most one run of spaces, so copying the text between runs beats a look at each byte.
fn collapse_spaces(mut text: &str) -> String {
    let mut collapsed = String::with_capacity(text.len());
    let pair = memchr::memmem::Finder::new("  ");
    while let Some(at) = pair.find(text.as_bytes()) {
        collapsed.push_str(&text[..=at]);
        text = text[at + 2..].trim_start_matches(' ');
    }
    collapsed + text
}
