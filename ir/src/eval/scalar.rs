//! The unit of evaluation: up to 64 bits, and what is known about them.

use rustc_apfloat::ieee::{BFloat, Double, Half};
use rustc_apfloat::{Float, FloatConvert};

/// A number or a pointer. Vectors, aggregates and wider integers are rows of these.
///
/// Undefined and poison values still carry the bits that hardware would give, so a program that ignores the rules runs
/// as it does elsewhere. Bits above the value's width are zero in both `bits` and `undef`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[repr(C)]
pub struct Scalar<W = u64> {
    /// The value.
    pub bits: W,

    /// For a pointer, the interpreter's object that it was derived from. Zero when that is not known.
    pub object: u32,
    /// Whether the whole value is poison.
    pub poison: bool,
    /// The bits that could as well have the other value.
    pub undef: W,
}

impl Scalar {
    /// The defined value zero.
    pub const ZERO: Scalar = Scalar::new(0);

    /// Poison, of any kind.
    pub const POISON: Scalar = Scalar { poison: true, ..Scalar::ZERO };

    /// A defined value.
    #[inline(always)]
    pub const fn new(bits: u64) -> Scalar {
        Scalar { bits, undef: 0, object: 0, poison: false }
    }

    /// A copy made a field at a time. A block copy of what was just written stalls the processor, which is also why the
    /// two words are not neighbours.
    #[inline(always)]
    pub(crate) const fn get(&self) -> Scalar {
        Scalar { bits: self.bits, object: self.object, poison: self.poison, undef: self.undef }
    }

    /// Overwrites it a field at a time.
    #[inline(always)]
    pub(crate) const fn set(&mut self, value: Scalar) {
        self.bits = value.bits;
        self.object = value.object;
        self.poison = value.poison;
        self.undef = value.undef;
    }

    /// `undef`.
    #[inline]
    pub const fn undef(kind: Kind) -> Scalar {
        Scalar { undef: kind.mask(), ..Scalar::ZERO }
    }

    /// Whether it is neither poison nor undefined in any bit.
    #[inline(always)]
    pub const fn is_defined(self) -> bool {
        self.undef == 0 && !self.poison
    }

    /// A result that depends on every bit of `inputs`.
    #[inline]
    pub fn derived(bits: u64, kind: Kind, inputs: &[Scalar]) -> Scalar {
        let mut result = Scalar::new(bits & kind.mask());
        for input in inputs {
            result.poison |= input.poison;
            if input.undef != 0 {
                result.undef = kind.mask();
            }
        }
        result
    }
}

/// How to read a scalar's bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    /// An integer of 1 to 64 bits.
    Int(u8),
    /// A pointer of this many bits.
    Pointer(u8),
    /// `half`
    Half,
    /// `bfloat`
    BFloat,
    /// `float`
    Float,
    /// `double`
    Double,
}

impl Kind {
    /// `i1`
    pub const BOOL: Kind = Kind::Int(1);
    /// `i32`
    pub const I32: Kind = Kind::Int(32);

    /// The number of bits.
    #[inline(always)]
    pub const fn width(self) -> u32 {
        match self {
            Kind::Int(width) | Kind::Pointer(width) => width as u32,
            Kind::Half | Kind::BFloat => 16,
            Kind::Float => 32,
            Kind::Double => 64,
        }
    }

    /// The number of bytes that a store writes.
    #[inline(always)]
    pub const fn bytes(self) -> u32 {
        self.width().div_ceil(8)
    }

    /// Ones in all its bits.
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// The top bit.
    #[inline(always)]
    pub const fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// `bits` as a signed integer.
    #[inline(always)]
    pub const fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.width();
        (bits << unused) as i64 >> unused
    }

    /// Whether it is a floating-point kind.
    #[inline(always)]
    pub const fn is_float(self) -> bool {
        !matches!(self, Kind::Int(_) | Kind::Pointer(_))
    }

    /// The number of stored fraction bits of a floating-point kind.
    #[inline]
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Kind::Half => 10,
            Kind::BFloat => 7,
            Kind::Float => 23,
            _ => 52,
        }
    }

    /// The exact value of a floating-point number.
    #[inline(always)]
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            Kind::Float => f32::from_bits(bits as u32).into(),
            Kind::BFloat => f32::from_bits((bits as u32) << 16).into(),
            Kind::Half => f64::from_bits(convert::<Half, Double>(bits)),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest floating-point number.
    ///
    /// A double has over twice the digits of each narrower kind, so the four operations and the square root, done in
    /// doubles and rounded here, are correctly rounded.
    #[inline(always)]
    pub fn round(self, value: f64) -> u64 {
        match self {
            Kind::Float => (value as f32).to_bits().into(),
            Kind::BFloat => convert::<Double, BFloat>(value.to_bits()),
            Kind::Half => convert::<Double, Half>(value.to_bits()),
            _ => value.to_bits(),
        }
    }

    /// Whether a floating-point number is subnormal.
    #[inline]
    pub fn is_subnormal(self, bits: u64) -> bool {
        let magnitude = bits & !self.sign_bit();
        magnitude != 0 && magnitude >> self.fraction_bits() == 0
    }
}

fn convert<From: Float + FloatConvert<To>, To: Float>(bits: u64) -> u64 {
    From::from_bits(bits.into()).convert(&mut false).value.to_bits() as u64
}
