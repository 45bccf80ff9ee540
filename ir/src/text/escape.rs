//! The `\XX` escapes of strings and names, in both directions.

use std::borrow::Cow;

/// The bytes that the text between two quotes stands for.
pub(super) fn unescape(text: &str) -> Cow<'_, [u8]> {
    let mut rest = text.as_bytes();
    let mut bytes = Vec::new();
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        bytes.extend_from_slice(&rest[..backslash]);
        rest = &rest[backslash + 1..];
        let digit = |index: usize| char::from(*rest.get(index)?).to_digit(16);
        let (byte, len) = match (digit(0), digit(1)) {
            (Some(high), Some(low)) => ((high * 16 + low) as u8, 2),
            _ => (b'\\', usize::from(rest.first() == Some(&b'\\'))),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
    if bytes.is_empty() {
        return Cow::Borrowed(rest);
    }
    bytes.extend_from_slice(rest);
    Cow::Owned(bytes)
}

pub(super) fn push_hex_escape(out: &mut Vec<u8>, byte: u8) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    out.extend_from_slice(&[b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]);
}

/// Writes bytes between quotes. Current LLVM doubles a backslash, where LLVM 3.7 writes `\5C`.
pub(super) fn push_quoted(out: &mut Vec<u8>, bytes: &[u8], double_backslashes: bool) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'\\' if double_backslashes => out.extend_from_slice(br"\\"),
            b'\\' | b'"' | ..b' ' | 0x7f.. => push_hex_escape(out, byte),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

/// Whether a name can be printed without quotes. The peers quote one with a `$`, although they read it bare.
#[inline]
pub(super) fn is_bare(name: &[u8]) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'.') | (byte == b'_') | (byte == b'-');
    name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(|&byte| is_plain(byte))
}
