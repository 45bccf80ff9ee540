//! Named text: a check file, a test file or a tool's output.

use std::borrow::Cow;
use std::ops::Range;

/// Text, with the name that messages give it.
#[derive(Debug, Clone)]
pub struct Source<'a> {
    name: String,
    text: Cow<'a, str>,
    lossy: bool,
}

impl<'a> Source<'a> {
    /// Names text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<Cow<'a, str>>) -> Self {
        Source { name: name.into(), text: text.into(), lossy: false }
    }

    /// Reads UTF-8, or UTF-16 with a byte order mark. Bytes that are neither become U+FFFD.
    pub fn decode(name: impl Into<String>, bytes: &'a [u8]) -> Self {
        let (text, _, lossy) = encoding_rs::UTF_8.decode(bytes);
        Source { name: name.into(), text, lossy }
    }

    /// The name that messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether `part` of this text stands for bytes that could not be decoded.
    pub(crate) fn lost_bytes_in(&self, part: &str) -> bool {
        self.lossy && part.contains(char::REPLACEMENT_CHARACTER)
    }

    /// Each line, without its line break, after the offset of its start.
    pub(crate) fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.text.lines().map(|line| (span_in(&self.text, line).start, line))
    }
}

/// Where `part`, which was sliced from `whole`, lies in it.
pub(crate) fn span_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr()).min(whole.len());
    start..(start + part.len()).min(whole.len())
}

/// The one-based number of the line that holds `offset`.
pub(crate) fn line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

/// The line that holds `offset`, without its line feed.
pub(crate) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset);
    let start = memchr::memrchr(b'\n', before).map_or(0, |feed| feed + 1);
    start..offset + memchr::memchr(b'\n', after).unwrap_or(after.len())
}
