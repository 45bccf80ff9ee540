//! The `\XX` escapes of strings and names, in both directions.

use std::borrow::Cow;
use std::hint::{cold_path, select_unpredictable};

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
    loop {
        let [byte, high, low] = match text[read..] {
            [byte, high, low, ..] => [byte, high, low],
            [byte, high] => [byte, high, 0],
            [byte] => [byte, 0, 0],
            [] => return Cow::Owned(bytes),
        };
        // Binary data mixes escapes and characters unpredictably, so only what is rare gets a branch.
        let is_escape = byte == b'\\';
        let value = DIGIT_VALUES[usize::from(high)] << 4 | DIGIT_VALUES[usize::from(low)];
        let (decoded, len) = match u8::try_from(select_unpredictable(is_escape, value, byte.into())) {
            Ok(decoded) => (decoded, 1 + 2 * usize::from(is_escape)),
            Err(_) => {
                cold_path();
                (byte, 1 + usize::from(high == b'\\'))
            }
        };
        bytes.push(decoded);
        read += len;
    }
}

pub(super) const fn hex_escape(byte: u8) -> [u8; 3] {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    [b'\\', DIGITS[byte as usize >> 4], DIGITS[byte as usize & 15]]
}

const fn needs_escape(byte: u8) -> bool {
    (byte == b'\\') | (byte == b'"') | (byte < b' ') | (byte >= 0x7f)
}

/// For each byte, up to three characters and then their number.
const fn spellings(double_backslashes: bool) -> [[u8; 4]; 256] {
    let mut spellings = [[0; 4]; 256];
    let mut index = 0;
    while index < 256 {
        let (byte, [mark, high, low]) = (index as u8, hex_escape(index as u8));
        spellings[index] = match byte {
            b'\\' if double_backslashes => [byte, byte, 0, 2],
            _ if needs_escape(byte) => [mark, high, low, 3],
            _ => [byte, 0, 0, 1],
        };
        index += 1;
    }
    spellings
}

/// Writes bytes between quotes. Current LLVM doubles a backslash, where LLVM 3.7 writes `\5C`.
pub(super) fn push_quoted(out: &mut Vec<u8>, bytes: &[u8], double_backslashes: bool) {
    out.push(b'"');
    // Without an early exit, the test is vectorised.
    if bytes.iter().fold(false, |any, &byte| any | needs_escape(byte)) {
        let spellings = if double_backslashes { &const { spellings(true) } } else { &const { spellings(false) } };
        for run in bytes.chunks(64) {
            // Each spelling is written whole, and the next one starts where its characters end.
            let (mut text, mut len) = ([0; 260], 0u8);
            for &byte in run {
                let spelling = spellings[usize::from(byte)];
                text[len.into()..][..4].copy_from_slice(&spelling);
                len += spelling[3];
            }
            out.extend_from_slice(&text[..len.into()]);
        }
    } else {
        out.extend_from_slice(bytes);
    }
    out.push(b'"');
}

/// Whether a name can be printed without quotes. The peers quote one with a `$`, although they read it bare.
#[inline]
pub(super) fn is_bare(name: &[u8]) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'.') | (byte == b'_') | (byte == b'-');
    name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(|&byte| is_plain(byte))
}
