//! Text as the matcher sees it: LF for CRLF and, unless whitespace is strict, one space for each run of blanks.

use std::ops::Range;

use crate::diagnostic::SyntaxError;
use crate::source::{line_around, line_number, span_in};
use crate::{Diagnostic, Source};

/// Canonical text, which can find its way back to the original for messages.
#[derive(Debug)]
pub(super) struct Canonical<'s> {
    pub source: &'s Source<'s>,
    pub text: String,
    strict: bool,
}

impl<'s> Canonical<'s> {
    pub fn new(source: &'s Source<'s>, strict: bool) -> Self {
        let mut bytes = source.text().as_bytes().to_vec();
        if memchr::memchr(b'\r', &bytes).is_some() {
            bytes = source.text().replace("\r\n", "\n").into_bytes();
        }
        if !strict {
            collapse_blanks(&mut bytes);
        }
        let text = String::from_utf8(bytes).expect("only ASCII bytes were removed or replaced");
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

/// Has no branch on the data, since blanks come too irregularly to predict.
fn collapse_blanks(bytes: &mut Vec<u8>) {
    let (mut length, mut after_blank) = (0, false);
    for index in 0..bytes.len() {
        let byte = if bytes[index] == b'\t' { b' ' } else { bytes[index] };
        bytes[length] = byte;
        length += usize::from(!(after_blank & (byte == b' ')));
        after_blank = byte == b' ';
    }
    bytes.truncate(length);
}
