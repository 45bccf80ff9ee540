//! Edits a file by lines, keeping its encoding, its line breaks and every byte of the lines that stay.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use crate::Source;

pub(super) struct LineEditor<'b> {
    byte_order_mark: &'b [u8],
    encoding: &'static Encoding,
    /// Each with its line break, if it has one. An empty one at the end stands for the end of the file.
    lines: Vec<Cow<'b, [u8]>>,
    added_above: Vec<Vec<u8>>,
    line_break: &'static [u8],
}

impl<'b> LineEditor<'b> {
    /// `source` is `bytes`, decoded.
    pub fn new(bytes: &'b [u8], source: &'b Source) -> Self {
        let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (byte_order_mark, raw) = bytes.split_at(mark_length);
        let text = if encoding == UTF_8 { raw } else { source.text().as_bytes() };
        let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').chain([&[][..]]).map(Cow::Borrowed).collect();
        let line_break: &[u8] = if lines[0].ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
        LineEditor { byte_order_mark, encoding, added_above: vec![Vec::new(); lines.len()], lines, line_break }
    }

    pub fn remove(&mut self, index: usize) {
        self.lines[index] = Cow::Borrowed(&[]);
    }

    /// Removes the comment that holds `word` from the end of a line, or the line if that is all of it.
    pub fn remove_comment(&mut self, index: usize, leader: &str, word: &str) {
        let line = &self.lines[index];
        let word = memchr::memmem::find(line, word.as_bytes()).unwrap_or(0);
        let mut code = line[..word].trim_ascii_end();
        while let Some(shorter) = code.strip_suffix(leader.as_bytes()).filter(|_| !leader.is_empty()) {
            code = shorter.trim_ascii_end();
        }
        self.lines[index] = if code.is_empty() { Cow::Borrowed(&[]) } else { [code, self.line_break].concat().into() };
    }

    /// With no index, adds at the end of the file.
    pub fn add_above(&mut self, index: Option<usize>, line: &str) {
        let index = index.unwrap_or(self.lines.len() - 1);
        self.added_above[index].extend([line.trim().as_bytes(), self.line_break].concat());
    }

    pub fn finish(self) -> Vec<u8> {
        let mut text = Vec::new();
        for (added, line) in self.added_above.iter().zip(&self.lines) {
            if !added.is_empty() && text.last().is_some_and(|&last| last != b'\n') {
                text.extend(self.line_break);
            }
            text.extend(added.iter().chain(line.iter()));
        }
        if self.encoding != UTF_8 {
            let unit_bytes = if self.encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
            text = String::from_utf8_lossy(&text).encode_utf16().flat_map(unit_bytes).collect();
        }
        [self.byte_order_mark, &text].concat()
    }
}
