//! The types of generated values, and constants of them.

use std::fmt;

use fastrand::Rng;

use super::{Syntax, pick};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    I1,
    I8,
    I16,
    I32,
    I64,
    Float,
    Double,
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::Float => 32,
            Self::I64 | Self::Double => 64,
        }
    }

    pub fn times(self, lanes: u32) -> Ty {
        Ty { scalar: self, lanes: Some(lanes) }
    }

    fn literal(self, value: i64) -> String {
        match self {
            Self::I1 => (value & 1 == 1).to_string(),
            Self::Float | Self::Double => format!("{value}.0"),
            _ => (value << (64 - self.bits()) >> (64 - self.bits())).to_string(),
        }
    }

    /// Favours the identities and extremes that folding rules are written for.
    fn random(self, rng: &mut Rng) -> String {
        let lowest = i64::MIN >> (64 - self.bits());
        match (self, rng.u8(..8)) {
            (Self::Float | Self::Double, 0) => "-0.0".into(),
            (_, 1..=3) => self.literal(pick(rng, &[0, 0, 1, 1, -1, 2])),
            (Self::Float | Self::Double, _) => format!("{:.3}", f64::from(rng.i32(-80..80)) / 8.0),
            (_, 0) => self.literal(pick(rng, &[lowest, !lowest])),
            (_, 4) => self.literal(rng.i64(..)),
            _ => self.literal(rng.i64(-8..40)),
        }
    }
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub scalar: Scalar,
    pub lanes: Option<u32>,
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, lanes: None }
    }
}

impl Ty {
    pub const BOOL: Self = Self { scalar: Scalar::I1, lanes: None };
    pub const I32: Self = Self { scalar: Scalar::I32, lanes: None };
    pub const FLOAT: Self = Self { scalar: Scalar::Float, lanes: None };

    pub fn is_float(self) -> bool {
        matches!(self.scalar, Scalar::Float | Scalar::Double)
    }

    pub fn element(self) -> Self {
        self.scalar.into()
    }

    /// The same shape with another element.
    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// How an overloaded function's name spells the type.
    pub fn suffix(self) -> String {
        let lanes = self.lanes.map(|lanes| format!("v{lanes}")).unwrap_or_default();
        format!("{lanes}{}{}", if self.is_float() { 'f' } else { 'i' }, self.scalar.bits())
    }

    /// The constant with `value` in every lane.
    pub fn splat(self, value: i64, syntax: Syntax) -> String {
        let literal = self.scalar.literal(value);
        if self.lanes.is_some() && syntax == Syntax::Llvm {
            return format!("splat ({} {literal})", self.element());
        }
        self.constant(|| literal.clone())
    }

    pub fn random(self, rng: &mut Rng) -> String {
        if self.lanes.is_some() && rng.u8(..6) == 0 {
            return "zeroinitializer".into();
        }
        self.constant(|| self.scalar.random(rng))
    }

    pub fn constant(self, mut lane: impl FnMut() -> String) -> String {
        let Some(lanes) = self.lanes else { return lane() };
        let element = self.element();
        format!("<{}>", (0..lanes).map(|_| format!("{element} {}", lane())).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.scalar) {
            (Some(lanes), _) => write!(f, "<{lanes} x {}>", self.element()),
            (None, Scalar::Float) => f.write_str("float"),
            (None, Scalar::Double) => f.write_str("double"),
            (None, scalar) => write!(f, "i{}", scalar.bits()),
        }
    }
}
