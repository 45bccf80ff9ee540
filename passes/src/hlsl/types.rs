//! HLSL's numeric types and literals.
//!
//! An integer is held unsigned, and cast where an operation reads it as signed. One of a width that HLSL lacks is held
//! in the next wider type, with the spare bits zero.

use std::fmt::{self, Display, Write};

use waveopt_ir::dxil::Version;
use waveopt_ir::text::type_text;
use waveopt_ir::{Context, FloatKind, Type, TypeKind, sign_extend};

/// What the compiler of the output has.
#[derive(Clone, Copy)]
pub(super) struct Language {
    pub model: Version,
    /// The module's 16-bit types are `min16float` and its kin, which take four bytes.
    pub is_minimum_precision: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Class {
    Bool,
    Uint,
    Int,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Width {
    Minimum16,
    Native16,
    Word,
    Long,
}

/// A scalar or a vector.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Ty {
    pub class: Class,
    pub width: Width,
    /// How many bits the IR gives it.
    pub bits: u32,
    /// `None` for a scalar.
    pub lanes: Option<u32>,
}

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Binds {
    /// Shifts, bitwise and logical operators and `?:`, which compilers want in brackets when mixed.
    Loose,
    Comparison,
    Sum,
    Product,
    Unary,
    /// A cast to unsigned of a signed expression, which a signed reader takes off again.
    Unsigned,
    Primary,
}

/// The most lanes in a vector.
const LONGEST_VECTOR: u32 = 1024;

impl Language {
    pub fn has(self, minor: u32) -> bool {
        self.model >= Version::new(6, minor)
    }

    /// The complaint, if the target is older than 6.`minor`.
    pub fn require(self, minor: u32, what: impl Display) -> Result<(), String> {
        if self.has(minor) { Ok(()) } else { Err(format!("{what} needs shader model 6.{minor}, not {}", self.model)) }
    }

    pub fn has_native_16(self) -> bool {
        self.has(2) && !self.is_minimum_precision
    }

    pub fn ty(self, cx: &Context, ty: Type) -> Result<Ty, String> {
        let small = if self.is_minimum_precision { Width::Minimum16 } else { Width::Native16 };
        let (class, width, bits) = match ty {
            Type::I32 => return Ok(Ty::UINT),
            Type::FLOAT => return Ok(Ty::FLOAT),
            Type::I1 => return Ok(Ty::BOOL),
            Type::DOUBLE => (Class::Float, Width::Long, 64),
            Type::I16 if self.is_minimum_precision || self.has(2) => (Class::Uint, small, 16),
            Type::HALF if self.is_minimum_precision => (Class::Float, small, 16),
            Type::HALF => self.require(2, "a 16-bit float").map(|()| (Class::Float, small, 16))?,
            _ => match *cx.kind(ty) {
                TypeKind::Int(bits @ ..32) => (Class::Uint, Width::Word, bits),
                TypeKind::Int(bits @ ..=64) => {
                    self.require(0, "a 64-bit integer").map(|()| (Class::Uint, Width::Long, bits))?
                }
                TypeKind::Vector { element, lanes: lanes @ ..=LONGEST_VECTOR } => {
                    return Ok(Ty { lanes: Some(lanes), ..self.ty(cx, element)? });
                }
                _ => return Err(format!("a value of type {} has no HLSL form", type_text(cx, ty))),
            },
        };
        Ok(Ty { class, width, bits, lanes: None })
    }
}

impl Ty {
    pub const BOOL: Ty = Ty { class: Class::Bool, bits: 1, ..Ty::UINT };
    pub const UINT: Ty = Ty { class: Class::Uint, width: Width::Word, bits: 32, lanes: None };
    pub const FLOAT: Ty = Ty { class: Class::Float, ..Ty::UINT };

    /// The unsigned integer that takes two, four or eight bytes.
    pub fn of_size(bytes: u32) -> Ty {
        let width = match bytes {
            2 => Width::Native16,
            8 => Width::Long,
            _ => Width::Word,
        };
        Ty { width, bits: 8 * bytes, ..Ty::UINT }
    }

    pub fn with(self, class: Class) -> Ty {
        Ty { class, ..self }
    }

    pub fn scalar(self) -> Ty {
        Ty { lanes: None, ..self }
    }

    /// So many of this scalar, where one is no vector.
    pub fn times(self, count: u32) -> Ty {
        Ty { lanes: (count > 1).then_some(count), ..self }
    }

    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    /// The bytes that a lane takes in a buffer.
    pub fn size(self) -> u32 {
        [4, 2, 4, 8][self.width as usize]
    }

    /// How many bits of what holds it are not part of it.
    pub fn spare_bits(self) -> u32 {
        if self.class == Class::Bool { 0 } else { [16, 16, 32, 64][self.width as usize] - self.bits }
    }

    /// What holds it.
    pub fn whole(self) -> Ty {
        Ty { bits: self.bits + self.spare_bits(), ..self }
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn scalar_name(self) -> &'static str {
        let names = match self.class {
            Class::Bool => return "bool",
            Class::Uint => ["min16uint", "uint16_t", "uint", "uint64_t"],
            Class::Int => ["min16int", "int16_t", "int", "int64_t"],
            Class::Float => ["min16float", "float16_t", "float", "double"],
        };
        names[self.width as usize]
    }

    pub fn write(self, out: &mut String) {
        match self.lanes {
            None => out.push_str(self.scalar_name()),
            Some(_) => _ = write!(out, "{self}"),
        }
    }

    /// Writes the scalar with these bits.
    pub fn literal(self, bits: u64, out: &mut String) -> Binds {
        let start = out.len();
        match (self.class, self.width) {
            (Class::Bool, _) => out.push_str(if bits == 0 { "false" } else { "true" }),
            (Class::Float, _) => self.real(bits, out),
            (_, Width::Minimum16 | Width::Native16) => {
                let number = if self.class == Class::Int { sign_extend(bits.into(), 16) } else { bits.into() };
                _ = write!(out, "({}){number}", self.scalar_name());
            }
            (Class::Int, width) => match (sign_extend(bits.into(), self.bits) as i64, width) {
                // The digits of the least number do not fit its type.
                (i64::MIN, _) => out.push_str("(int64_t)0x8000000000000000ull"),
                (-0x8000_0000, Width::Word) => out.push_str("(int)0x80000000u"),
                (number, Width::Long) => _ = write!(out, "{number}ll"),
                (number, _) => out.push_str(itoa::Buffer::new().format(number)),
            },
            (Class::Uint, width) => {
                match bits {
                    ..0xffff => out.push_str(itoa::Buffer::new().format(bits)),
                    _ => _ = write!(out, "{bits:#x}"),
                }
                out.push_str(if width == Width::Long { "ull" } else { "u" });
            }
        }
        if matches!(out.as_bytes()[start], b'-' | b'(') { Binds::Unary } else { Binds::Primary }
    }

    /// Digits where every compiler reads them back exactly, and else the bits.
    fn real(self, bits: u64, out: &mut String) {
        let single = match self.bits {
            16 => FloatKind::Half.decode(bits.into()) as f32,
            _ => f32::from_bits(bits as u32),
        };
        let (double, has_digits) = (f64::from_bits(bits), bits == 0 || single.is_normal());
        _ = match self.width {
            Width::Long if bits == 0 || double.is_normal() => write!(out, "{double:?}L"),
            Width::Long => write!(out, "asdouble({:#x}u, {:#x}u)", bits as u32, bits >> 32),
            Width::Word if has_digits => write!(out, "{single:?}f"),
            Width::Word => write!(out, "asfloat({bits:#x}u)"),
            Width::Native16 if has_digits => write!(out, "{single:?}h"),
            Width::Native16 => write!(out, "asfloat16((uint16_t){bits:#x})"),
            Width::Minimum16 if has_digits => write!(out, "(min16float){single:?}f"),
            Width::Minimum16 => write!(out, "(min16float)asfloat({:#x}u)", single.to_bits()),
        };
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            None => f.write_str(self.scalar_name()),
            Some(lanes @ 2..=4) => write!(f, "{}{lanes}", self.scalar_name()),
            Some(lanes) => write!(f, "vector<{}, {lanes}>", self.scalar_name()),
        }
    }
}

/// The selector of `count` lanes from `first`, out of `total`. Empty if that is all of them.
pub(super) fn swizzle(first: u32, count: u32, total: u32) -> String {
    match "xyzw".get(first as usize..(first + count) as usize) {
        _ if count == total => String::new(),
        Some(letters) if total <= 4 => format!(".{letters}"),
        _ => format!("[{first}]"),
    }
}
