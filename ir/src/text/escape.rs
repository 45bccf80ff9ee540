//! The `\XX` escapes of strings and names, in both directions.

use std::borrow::Cow;
use std::hint::select_unpredictable;

/// The value of each hexadecimal digit, and more than a byte holds for anything else.
const DIGIT_VALUES: [u16; 256] = {
    let mut values = [0x100; 256];
    let mut byte = 0;
    while byte < 128 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as u16;
        }
        byte += 1;
    }
    values
};

/// The bytes that the text between two quotes stands for.
pub(super) fn unescape(text: &str) -> Cow<'_, [u8]> {
    let text = text.as_bytes();
    if memchr::memchr(b'\\', text).is_none() {
        return Cow::Borrowed(text);
    }
    let (mut bytes, mut read) = (Vec::with_capacity(text.len()), 0);
    while let Some(&byte) = text.get(read) {
        let ahead = |distance: usize| text.get(read + distance).copied().unwrap_or(0);
        let value = DIGIT_VALUES[usize::from(ahead(1))] << 4 | DIGIT_VALUES[usize::from(ahead(2))];
        // Binary data mixes escapes and characters unpredictably, so only what is rare gets a branch.
        let is_escape = byte == b'\\';
        if select_unpredictable(is_escape, value, 0) >= 0x100 {
            bytes.push(byte);
            read += 1 + usize::from(ahead(1) == b'\\');
            continue;
        }
        bytes.push(select_unpredictable(is_escape, value as u8, byte));
        read += 1 + 2 * usize::from(is_escape);
    }
    Cow::Owned(bytes)
}

#[inline]
pub(super) fn hex_escape(byte: u8) -> [u8; 3] {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    [b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]
}

/// Writes bytes between quotes. Current LLVM doubles a backslash, where LLVM 3.7 writes `\5C`.
pub(super) fn push_quoted(out: &mut Vec<u8>, bytes: &[u8], double_backslashes: bool) {
    let is_escaped = |byte: u8| (byte == b'\\') | (byte == b'"') | !(b' '..0x7f).contains(&byte);
    out.push(b'"');
    // Without an early exit, the count is vectorised.
    let escapes = bytes.iter().filter(|&&byte| is_escaped(byte)).count();
    if escapes == 0 {
        out.extend_from_slice(bytes);
    } else {
        let mut end = out.len();
        out.resize(end + bytes.len() + 2 * escapes + 2, 0);
        for &byte in bytes {
            // Each byte is written as an escape, which the next one overwrites if it needed none.
            let [_, high, low] = hex_escape(byte);
            let plain_or_escape = select_unpredictable(is_escaped(byte), (b'\\', 3), (byte, 1));
            let (first, second, len) = match byte {
                b'\\' if double_backslashes => (byte, byte, 2),
                _ => (plain_or_escape.0, high, plain_or_escape.1),
            };
            out[end..end + 3].copy_from_slice(&[first, second, low]);
            end += len;
        }
        out.truncate(end);
    }
    out.push(b'"');
}

/// Whether a name can be printed without quotes. The peers quote one with a `$`, although they read it bare.
#[inline]
pub(super) fn is_bare(name: &[u8]) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'.') | (byte == b'_') | (byte == b'-');
    name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(|&byte| is_plain(byte))
}
