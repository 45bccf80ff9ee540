//! The element formats of a pipeline's buffers: reading and writing one number.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};
use serde::Deserialize;

use crate::eval::Kind;
use crate::exec::printf;

/// How a buffer's numbers are written.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Deserialize)]
#[rustfmt::skip]
pub(super) enum Format {
    Hex8, Hex16, Hex32, Hex64, UInt16, UInt32, UInt64, Int16, Int32, Int64, Float16, Float32, Float64, Depth32, Bool,
}

impl Format {
    pub(super) fn kind(self) -> Kind {
        use Format::*;
        match self {
            Hex8 => Kind::Int(8),
            Hex16 | UInt16 | Int16 => Kind::Int(16),
            Hex32 | UInt32 | Int32 | Bool => Kind::Int(32),
            Hex64 | UInt64 | Int64 => Kind::Int(64),
            Float16 => Kind::Half,
            Float32 | Depth32 => Kind::Float,
            Float64 => Kind::Double,
        }
    }

    pub(super) fn is_signed(self) -> bool {
        matches!(self, Format::Int16 | Format::Int32 | Format::Int64)
    }

    /// The bits of a number. Halves are written as their bits.
    pub(super) fn parse(self, text: &str) -> Option<u64> {
        let is_hex = text.contains(['x', 'X']);
        match self.kind() {
            Kind::Float if is_hex => hex_float::<Single>(text),
            Kind::Double if is_hex => hex_float::<Double>(text),
            Kind::Float => without_yaml_dot(text).parse::<f32>().ok().map(|value| value.to_bits().into()),
            Kind::Double => without_yaml_dot(text).parse::<f64>().ok().map(f64::to_bits),
            kind => {
                let value = integer(text)?;
                let bits = value as u64 & kind.mask();
                (value == if self.is_signed() { kind.signed(bits).into() } else { i128::from(bits) }).then_some(bits)
            }
        }
    }

    pub(super) fn show(self, bits: u64) -> String {
        use Format::*;
        match self {
            Hex8 | Hex16 | Hex32 | Hex64 | Float16 => format!("0x{bits:X}"),
            UInt16 | UInt32 | UInt64 | Bool => bits.to_string(),
            Int16 | Int32 | Int64 => self.kind().signed(bits).to_string(),
            Float32 | Depth32 | Float64 => printf::general(self.kind().to_f64(bits)),
        }
    }

    /// The numbers in `bytes`.
    pub(super) fn numbers(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        let little_endian = |number: &[u8]| number.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks_exact(self.kind().bytes() as usize).map(little_endian)
    }
}

/// YAML spells infinity `.inf`, and C `inf`.
fn without_yaml_dot(text: &str) -> String {
    text.to_ascii_lowercase().replace(".inf", "inf").replace(".nan", "nan")
}

fn hex_float<F: Float>(text: &str) -> Option<u64> {
    let with_exponent = if text.contains(['p', 'P']) { text.to_owned() } else { format!("{text}p0") };
    with_exponent.parse::<F>().ok().map(|value| value.to_bits() as u64)
}

fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &digits[2..]),
        [b'0', b'b' | b'B', ..] => (2, &digits[2..]),
        [b'0', b'o', ..] => (8, &digits[2..]),
        [b'0', _, ..] => (8, digits),
        _ => (10, digits),
    };
    u64::from_str_radix(digits, radix).ok().map(|magnitude| sign * i128::from(magnitude))
}
