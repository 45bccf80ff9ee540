//! C's `printf` formats, as glibc writes them.

use crate::eval::Kind;

/// The widest field and the greatest precision that a format may ask for.
const LARGEST_FIELD: usize = 4096;

/// One piece of a format string.
#[derive(Clone, Copy, Debug)]
pub(super) enum Piece<'a> {
    Text(&'a [u8]),
    Conversion(Conversion<'a>),
}

/// A `%` directive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Conversion<'a> {
    flags: &'a [u8],
    pub width: Field,
    pub precision: Field,
    /// The number of bits of an integer argument that count, when the directive narrows it.
    narrowed: Option<u8>,
    pub letter: u8,
}

/// A width or a precision.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Field {
    Absent,
    Given(i64),
    /// `*`
    FromArgument,
}

/// Cuts a format string into pieces.
pub(super) fn pieces(mut format: &[u8]) -> Result<Vec<Piece<'_>>, String> {
    fn take<'a>(text: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = text.split_at(text.iter().take_while(|byte| wanted(byte)).count());
        *text = rest;
        taken
    }
    fn field(text: &mut &[u8]) -> Field {
        if let Some(rest) = text.strip_prefix(b"*") {
            *text = rest;
            return Field::FromArgument;
        }
        let digits = take(text, u8::is_ascii_digit);
        Field::Given(digits.iter().fold(0i64, |n, digit| n.saturating_mul(10).saturating_add((digit - b'0').into())))
    }
    let mut pieces = Vec::new();
    loop {
        pieces.push(Piece::Text(take(&mut format, |&byte| byte != b'%')));
        let Some(rest) = format.get(1..) else { return Ok(pieces) };
        format = rest;
        let flags = take(&mut format, |byte| b"-+ #0".contains(byte));
        let width = field(&mut format);
        let mut precision = Field::Absent;
        if let Some(rest) = format.strip_prefix(b".") {
            format = rest;
            precision = field(&mut format);
        }
        let narrowed = match take(&mut format, |byte| b"hlzjt".contains(byte)) {
            b"hh" => Some(8),
            b"h" => Some(16),
            b"" => Some(32),
            _ => None,
        };
        let (&letter, rest) = format.split_first().ok_or("a printf format that ends in the middle of a directive")?;
        format = rest;
        pieces.push(match letter {
            b'%' => Piece::Text(b"%"),
            _ if b"diuxXocspfFeEgGaA".contains(&letter) => {
                Piece::Conversion(Conversion { flags, width, precision, narrowed, letter })
            }
            _ => return Err(format!("the printf directive `%{}`", letter.escape_ascii())),
        });
    }
}

impl Conversion<'_> {
    /// Whether the argument is a double.
    pub(super) fn takes_float(&self) -> bool {
        b"fega".contains(&self.letter.to_ascii_lowercase())
    }

    /// The precision, where a negative one counts as none.
    pub(super) fn precision(&self) -> Option<usize> {
        match self.precision {
            Field::Given(precision) => usize::try_from(precision).ok(),
            _ => None,
        }
    }

    /// Whether the width and the precision are within the limit.
    pub(super) fn check(&self) -> Result<(), String> {
        let too_wide = matches!(self.width, Field::Given(width) if width.unsigned_abs() > LARGEST_FIELD as u64);
        if too_wide || self.letter != b's' && self.precision() > Some(LARGEST_FIELD) {
            return Err(format!("a printf width or precision over {LARGEST_FIELD}"));
        }
        Ok(())
    }

    /// Writes the text of a `%s`.
    pub(super) fn write_text(&self, text: &[u8], out: &mut Vec<u8>) {
        self.pad("", text, false, out);
    }

    /// Writes a number.
    pub(super) fn write_number(&self, bits: u64, kind: Kind, out: &mut Vec<u8>) {
        let has = |flag| self.flags.contains(&flag);
        let sign = |negative| match () {
            () if negative => "-",
            () if has(b'+') => "+",
            () if has(b' ') => " ",
            () => "",
        };
        let cased = |text: String| if self.letter.is_ascii_uppercase() { text.to_uppercase() } else { text };
        if self.takes_float() {
            let value = f64::from_bits(bits);
            let digits = float(value.abs(), self.letter.to_ascii_lowercase(), self.precision(), has(b'#'));
            let radix = if self.letter.eq_ignore_ascii_case(&b'a') && value.is_finite() { "0x" } else { "" };
            let prefix = cased(format!("{}{radix}", sign(value.is_sign_negative())));
            return self.pad(&prefix, cased(digits).as_bytes(), value.is_finite(), out);
        }
        let kind = Kind::Int(self.narrowed.unwrap_or(64).min(kind.width() as u8));
        let value = bits & kind.mask();
        let (prefix, digits) = match self.letter {
            b'c' => return self.write_text(&[bits as u8], out),
            b'p' if bits == 0 => return self.write_text(b"(nil)", out),
            b'p' => ("0x", format!("{bits:x}")),
            b'd' | b'i' => (sign(kind.signed(value) < 0), kind.signed(value).unsigned_abs().to_string()),
            b'u' => ("", value.to_string()),
            b'o' => ("", format!("{value:o}")),
            _ => (if has(b'#') && value != 0 { "0x" } else { "" }, format!("{value:x}")),
        };
        let mut digits = match self.precision() {
            Some(0) if value == 0 => String::new(),
            precision => format!("{digits:0>0$}", precision.unwrap_or(0)),
        };
        if self.letter == b'o' && has(b'#') && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(&cased(prefix.into()), cased(digits).as_bytes(), self.precision().is_none(), out);
    }

    fn pad(&self, prefix: &str, body: &[u8], may_use_zeros: bool, out: &mut Vec<u8>) {
        let width = if let Field::Given(width) = self.width { width } else { 0 };
        let missing = (width.unsigned_abs() as usize).saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match () {
            () if width < 0 || self.flags.contains(&b'-') => (0, 0, missing),
            () if may_use_zeros && self.flags.contains(&b'0') => (0, missing, 0),
            () => (missing, 0, 0),
        };
        out.extend(std::iter::repeat_n(b' ', before).chain(prefix.bytes()).chain(std::iter::repeat_n(b'0', zeros)));
        out.extend(body.iter().copied().chain(std::iter::repeat_n(b' ', after)));
    }
}

/// `%g`
pub(super) fn general(value: f64) -> String {
    format!("{}{}", if value.is_sign_negative() { "-" } else { "" }, float(value.abs(), b'g', None, false))
}

fn float(magnitude: f64, letter: u8, precision: Option<usize>, keep_point: bool) -> String {
    if !magnitude.is_finite() {
        return if magnitude.is_nan() { "nan" } else { "inf" }.into();
    }
    let scientific = |decimals: usize| {
        let text = format!("{magnitude:.decimals$e}");
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        (digits.to_owned(), exponent.parse::<i64>().unwrap_or(0))
    };
    let decimals = precision.unwrap_or(6);
    let (mut digits, exponent) = match letter {
        b'f' => (format!("{magnitude:.decimals$}"), String::new()),
        b'a' => hexadecimal(magnitude, precision),
        _ => {
            let decimals = if letter == b'g' { decimals.saturating_sub(1) } else { decimals };
            match scientific(decimals) {
                (_, exponent) if letter == b'g' && (-4..=decimals as i64).contains(&exponent) => {
                    (format!("{magnitude:.0$}", (decimals as i64 - exponent) as usize), String::new())
                }
                (digits, exponent) => (digits, format!("e{exponent:+03}")),
            }
        }
    };
    match (digits.contains('.'), keep_point) {
        (false, true) => digits.push('.'),
        (true, false) if letter == b'g' || letter == b'a' && precision.is_none() => {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        _ => {}
    }
    digits + &exponent
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    let biased = (magnitude.to_bits() >> 52) as i64;
    let exponent = if magnitude == 0.0 { 0 } else { biased.max(1) - 1023 };
    let significand = magnitude.to_bits() & ((1 << 52) - 1) | u64::from(biased != 0) << 52;
    let wanted = precision.unwrap_or(13);
    let kept = wanted.min(13);
    let rounded = (significand as f64 / 16f64.powi(13 - kept as i32)).round_ties_even() as u64;
    let mut digits = format!("{rounded:00$x}", kept + 1) + &"0".repeat(wanted - kept);
    if wanted > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{exponent:+}"))
}
