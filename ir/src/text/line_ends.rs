//! A lone carriage return ends a line, as it does for LLVM. Otherwise a comment would swallow the code after it.

use std::borrow::Cow;

/// Turns each lone carriage return into a line feed. One in a string is data, and stays.
pub(super) fn normalize(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_lone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
        return text;
    }
    let mut normal = String::with_capacity(text.len());
    let mut rest = &*text;
    while !rest.is_empty() {
        let through = |skip: usize, end: &str| rest[skip..].find(end).map_or(rest.len(), |at| skip + at + end.len());
        let (token, after) = rest.split_at(match rest.as_bytes() {
            [b'"', ..] => through(1, "\""),
            [b'/', b'*', ..] => through(2, "*/"),
            [b';', ..] => rest.find(['\r', '\n']).unwrap_or(rest.len()),
            [b'\r', b'\n', ..] => 2,
            _ => rest.ceil_char_boundary(1),
        });
        normal.push_str(if token == "\r" { "\n" } else { token });
        rest = after;
    }
    Cow::Owned(normal)
}
