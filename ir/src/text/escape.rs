//! The `\XX` escapes of strings and names, in both directions.

use std::borrow::Cow;

/// The bytes that the text between two quotes stands for.
pub(super) fn unescape(text: &str) -> Cow<'_, [u8]> {
    let mut rest = text.as_bytes();
    if memchr::memchr(b'\\', rest).is_none() {
        return Cow::Borrowed(rest);
    }
    let mut bytes = Vec::with_capacity(rest.len());
    let digit = |byte: u8| char::from(byte).to_digit(16);
    loop {
        let (byte, after) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', high, low, ref after @ ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high * 16 + low) as u8, after)
            }
            [b'\\', byte @ b'\\', ref after @ ..] | [byte, ref after @ ..] => (byte, after),
        };
        bytes.push(byte);
        rest = after;
    }
}

#[inline]
pub(super) fn push_hex_escape(out: &mut Vec<u8>, byte: u8) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    out.extend_from_slice(&[b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]);
}

/// Writes bytes between quotes. Current LLVM doubles a backslash, where LLVM 3.7 writes `\5C`.
pub(super) fn push_quoted(out: &mut Vec<u8>, bytes: &[u8], double_backslashes: bool) {
    let is_escaped = |byte: u8| (byte == b'\\') | (byte == b'"') | !(b' '..0x7f).contains(&byte);
    out.push(b'"');
    // Without an early exit, the test is vectorised.
    let needs_escapes = bytes.iter().fold(false, |any, &byte| any | is_escaped(byte));
    let (plain, mixed) = bytes.split_at(if needs_escapes { 0 } else { bytes.len() });
    out.extend_from_slice(plain);
    for &byte in mixed {
        match byte {
            b'\\' if double_backslashes => out.extend_from_slice(br"\\"),
            _ if is_escaped(byte) => push_hex_escape(out, byte),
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
