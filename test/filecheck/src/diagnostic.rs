//! Errors that quote the text they are about.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Source, line_around, line_number};

/// How much of a long line is quoted on each side of the place.
const QUOTED_BYTES: usize = 2000;

/// An error, with the places that explain it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    quotes: Vec<Quote>,
    notes: Vec<String>,
    status: u8,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Quote {
    file: String,
    line_number: usize,
    line: String,
    span: Range<usize>,
    label: String,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Diagnostic { message: message.into(), quotes: Vec::new(), notes: Vec::new(), status: 2 }
    }

    /// Quotes the line on which `span` starts.
    pub(crate) fn at(mut self, source: &Source, span: Range<usize>, label: impl Into<String>) -> Self {
        let text = source.text();
        let start = text.floor_char_boundary(span.start);
        let line = line_around(text, start);
        let from = text.floor_char_boundary(line.start.max(start.saturating_sub(QUOTED_BYTES)));
        let to = text.floor_char_boundary(line.end.min(start + QUOTED_BYTES));
        let quoted = text[from..to].trim_end_matches('\r');
        let within = |offset: usize| quoted.ceil_char_boundary(offset.max(start) - from);
        self.quotes.push(Quote {
            file: source.name().to_owned(),
            line_number: line_number(text, start),
            span: within(start)..within(span.end),
            // The space gives a place at the end of the line something to point at.
            line: format!("{quoted} "),
            label: label.into(),
        });
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn with_status(self, status: u8) -> Self {
        Diagnostic { status, ..self }
    }

    /// What went wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line of the first place that it quotes.
    pub fn line(&self) -> Option<usize> {
        self.quotes.first().map(|quote| quote.line_number)
    }

    /// The status with which FileCheck exits on this error: 1 for a mismatch, 2 for a check that cannot be read.
    pub fn status(&self) -> u8 {
        self.status
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quotes = self.quotes.iter().map(|quote| {
            let label = Some(quote.label.as_str()).filter(|label| !label.is_empty());
            let mark = AnnotationKind::Primary.span(quote.span.clone()).label(label);
            Snippet::source(&quote.line).path(&quote.file).line_start(quote.line_number).annotation(mark)
        });
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let group = Group::with_title(Level::ERROR.primary_title(&self.message)).elements(quotes).elements(notes);
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}

/// An error that points at a slice of the text being parsed.
#[derive(Debug)]
pub(crate) struct SyntaxError<'t> {
    pub at: &'t str,
    pub message: String,
    pub status: u8,
}

impl<'t> SyntaxError<'t> {
    pub fn new(at: &'t str, message: impl Into<String>) -> Self {
        SyntaxError { at, message: message.into(), status: 2 }
    }
}

/// Fails with a [`SyntaxError`].
pub(crate) fn refuse<T>(at: &str, message: impl Into<String>) -> Result<T, SyntaxError<'_>> {
    Err(SyntaxError::new(at, message))
}
