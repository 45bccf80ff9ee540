//! How a number is written: the `%.8x` in `[[#%.8x,ADDRESS:]]`.

use super::BLANKS;
use crate::diagnostic::{SyntaxError, refuse};

const MAX_PRECISION: usize = 255;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Style {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

/// A way of writing numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Format {
    style: Style,
    /// The least number of digits.
    precision: usize,
    has_0x: bool,
}

impl Format {
    /// Also returns whether a style was given, since `%.4` gives only a precision.
    pub fn parse(spec: &str) -> Result<(Format, bool), SyntaxError<'_>> {
        let invalid = || refuse(spec, "a format is %u, %d, %x or %X, with an optional # (hex only) and .PRECISION");
        let Some(rest) = spec.trim_matches(BLANKS).strip_prefix('%') else { return invalid() };
        let (has_0x, mut rest) = rest.strip_prefix('#').map_or((false, rest), |rest| (true, rest));
        let mut precision = 0;
        if let Some(digits) = rest.strip_prefix('.') {
            rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
            match digits[..digits.len() - rest.len()].parse() {
                Ok(given @ ..=MAX_PRECISION) => precision = given,
                _ => return refuse(spec, "a precision is a number up to 255"),
            }
        }
        let style = match rest {
            "x" => Style::LowerHex,
            "X" => Style::UpperHex,
            "u" | "" if !has_0x => Style::Unsigned,
            "d" if !has_0x => Style::Signed,
            _ => return invalid(),
        };
        Ok((Format { style, precision, has_0x }, !rest.is_empty()))
    }

    fn radix_mark(self) -> &'static str {
        if self.has_0x { "0x" } else { "" }
    }

    /// A regex for any number in this format.
    pub fn regex(self) -> String {
        let (sign, letters) = match self.style {
            Style::Unsigned => ("", ""),
            Style::Signed => ("-?", ""),
            Style::LowerHex => ("", "a-f"),
            Style::UpperHex => ("", "A-F"),
        };
        let mark = self.radix_mark();
        match self.precision {
            0 => format!("{sign}{mark}[0-9{letters}]+"),
            digits => format!("{sign}{mark}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{digits}}}"),
        }
    }

    /// Fails for a negative number in an unsigned format.
    pub fn write(self, value: i128) -> Option<String> {
        let (mark, width, size) = (self.radix_mark(), self.precision, value.unsigned_abs());
        match self.style {
            Style::Signed if value < 0 => Some(format!("-{size:0width$}")),
            _ if value < 0 => None,
            Style::Unsigned | Style::Signed => Some(format!("{size:0width$}")),
            Style::LowerHex => Some(format!("{mark}{size:0width$x}")),
            Style::UpperHex => Some(format!("{mark}{size:0width$X}")),
        }
    }

    /// Reads text that [`Format::regex`] matched. Fails past 127 bits.
    pub fn read(self, text: &[u8]) -> Option<i128> {
        let radix = if matches!(self.style, Style::LowerHex | Style::UpperHex) { 16 } else { 10 };
        i128::from_str_radix(str::from_utf8(text.get(self.radix_mark().len()..)?).ok()?, radix).ok()
    }
}
