//! Constants.
//!
//! Each value has one form, so that equal constants have one handle: an aggregate of zeros is [`ConstKind::Zero`], a
//! vector of equal lanes a [`ConstKind::Splat`], an array of `i8` [`ConstKind::Bytes`]. [`Context::const_element`]
//! reads them all.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::handle::handle;
use crate::{Block, Context, Dialect, Flags, FloatKind, Global, Md, Op, Symbol, Type, TypeKind};

handle! {
    /// An interned constant, with its type.
    Const
}

/// What a [`Const`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// An integer of up to 128 bits, zero-extended.
    Int(u128),
    /// A wider integer: its 64-bit words, lowest first, with no zero word at the end.
    WideInt(Box<[u64]>),
    /// The bits of a floating-point number in its own format.
    Float(u128),
    /// `null`, `zeroinitializer` or `none`. Never an integer or a float.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The elements of a vector, array or struct.
    Aggregate(Box<[Const]>),
    /// A vector whose lanes are all this.
    Splat(Const),
    /// An array of `i8`.
    Bytes(Box<[u8]>),
    /// The address of a global.
    Global(Global),
    /// An operation on constants.
    Expr(Box<ConstExpr>),
    /// `blockaddress(@function, %block)`
    BlockAddress(Global, Block),
    /// `dso_local_equivalent`, `no_cfi` or `ptrauth`, with its operands.
    Wrapped(Symbol, Box<[Const]>),
    /// Inline assembly, as a callee.
    InlineAsm(InlineAsm),
    /// Metadata as an operand. Its type is `metadata`.
    Metadata(Md),
}

impl ConstKind {
    #[inline]
    fn operands(&self) -> &[Const] {
        match self {
            ConstKind::Aggregate(operands) | ConstKind::Wrapped(_, operands) => operands,
            ConstKind::Expr(expr) => &expr.operands,
            ConstKind::Splat(lane) => std::slice::from_ref(lane),
            _ => &[],
        }
    }
}

pub(super) struct ConstData {
    ty: Type,
    kind: ConstKind,
    names_global: bool,
}

/// A constant expression. Its operands are laid out as those of the instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    /// The operation.
    pub op: Op,
    /// Its flags.
    pub flags: Flags,
    /// Its operands.
    pub operands: Box<[Const]>,
    /// The text inside `inrange(...)` on an address computation.
    pub in_range: Option<Symbol>,
}

/// Inline assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// The words between `asm` and the text, such as `sideeffect`, with a space after each.
    pub keywords: Symbol,
    /// The assembly text.
    pub text: Symbol,
    /// The constraint string.
    pub constraints: Symbol,
}

/// `i32` constants below this are interned first, in order, and need no lookup.
pub(super) const FIXED_I32S: u32 = 64;

/// Keeps the low `bits` bits.
#[inline]
pub fn truncate(value: u128, bits: u32) -> u128 {
    if bits >= 128 { value } else { value & ((1 << bits) - 1) }
}

/// Reads the low `bits` bits as a signed number.
#[inline]
pub fn sign_extend(value: u128, bits: u32) -> i128 {
    let spare = 128 - bits.clamp(1, 128);
    (value << spare) as i128 >> spare
}

fn convert<S: Float + FloatConvert<T>, T: Float>(bits: u128) -> u128 {
    let converted: T = S::from_bits(bits).convert(&mut false).value;
    converted.to_bits()
}

impl FloatKind {
    /// The bits of the number nearest to `value` in this format.
    pub fn encode(self, value: f64) -> u128 {
        let bits = value.to_bits().into();
        match self {
            Self::Double | Self::PpcFp128 => bits,
            Self::Float => convert::<Double, Single>(bits),
            Self::Half => convert::<Double, Half>(bits),
            Self::BFloat => convert::<Double, BFloat>(bits),
            Self::X86Fp80 => convert::<Double, X87DoubleExtended>(bits),
            Self::Fp128 => convert::<Double, Quad>(bits),
        }
    }

    /// The `f64` nearest to the number with these bits.
    pub fn decode(self, bits: u128) -> f64 {
        f64::from_bits(match self {
            Self::Float => return f32::from_bits(bits as u32).into(),
            Self::Double | Self::PpcFp128 => bits,
            Self::Half => convert::<Half, Double>(bits),
            Self::BFloat => convert::<BFloat, Double>(bits),
            Self::X86Fp80 => convert::<X87DoubleExtended, Double>(bits),
            Self::Fp128 => convert::<Quad, Double>(bits),
        } as u64)
    }
}

/// Making constants.
impl Context {
    /// Interns a constant that is already in its one form. Prefer the constructors below.
    pub fn intern_const(&self, ty: Type, kind: ConstKind) -> Const {
        let make = |(ty, kind): (Type, ConstKind)| {
            let names_global =
                matches!(kind, ConstKind::Global(_) | ConstKind::BlockAddress(..) | ConstKind::Metadata(_))
                    || kind.operands().iter().any(|&operand| self.may_name_global(operand));
            ConstData { ty, kind, names_global }
        };
        let is_same = |data: &ConstData, (ty, kind): &(Type, ConstKind)| data.ty == *ty && data.kind == *kind;
        Const::from_index(self.tables.constants.intern_with((ty, kind), is_same, make))
    }

    /// An integer, cut to the width of `ty`. For a vector type, that in every lane.
    pub fn const_int(&self, ty: Type, value: i128) -> Const {
        if ty == Type::I32 && (0..FIXED_I32S.into()).contains(&value) {
            return Const::from_index(value as usize);
        }
        match *self.kind(ty) {
            TypeKind::Int(bits @ ..=128) => self.intern_const(ty, ConstKind::Int(truncate(value as u128, bits))),
            TypeKind::Int(bits) => {
                let words = (0..bits.div_ceil(64)).map(|word| (value >> (64 * word).min(127)) as u64);
                self.const_wide_int(ty, words.collect())
            }
            TypeKind::Vector { element, .. } | TypeKind::ScalableVector { element, .. } => {
                self.const_splat(ty, self.const_int(element, value))
            }
            ref other => panic!("an integer constant cannot have the type {other:?}"),
        }
    }

    /// An integer from its 64-bit words, lowest first, cut or zero-extended to the width of `ty`.
    pub fn const_wide_int(&self, ty: Type, mut words: Vec<u64>) -> Const {
        let bits = self.int_bits(ty).expect("an integer type");
        if bits <= 128 {
            let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
            return self.const_int(ty, (word(1) << 64 | word(0)) as i128);
        }
        words.truncate(bits.div_ceil(64) as usize);
        if let Some(top) = words.get_mut(bits as usize / 64) {
            *top &= (1 << (bits % 64)) - 1;
        }
        while words.pop_if(|word| *word == 0).is_some() {}
        self.intern_const(ty, ConstKind::WideInt(words.into()))
    }

    /// An `i32`.
    #[inline]
    pub fn const_i32(&self, value: u32) -> Const {
        self.const_int(Type::I32, value.into())
    }

    /// `true` or `false`.
    pub fn const_bool(&self, value: bool) -> Const {
        self.const_int(Type::I1, value.into())
    }

    /// The floating-point number nearest to `value`. For a vector type, that in every lane.
    pub fn const_float(&self, ty: Type, value: f64) -> Const {
        let scalar = self.scalar_type(ty);
        let kind = self.float_kind(scalar).expect("a floating-point type");
        let number = self.intern_const(scalar, ConstKind::Float(kind.encode(value)));
        if scalar == ty { number } else { self.const_splat(ty, number) }
    }

    /// The zero of any type.
    pub fn const_zero(&self, ty: Type) -> Const {
        match self.kind(ty) {
            TypeKind::Int(_) => self.const_int(ty, 0),
            TypeKind::Float(_) => self.intern_const(ty, ConstKind::Float(0)),
            _ => self.intern_const(ty, ConstKind::Zero),
        }
    }

    /// `undef`
    pub fn const_undef(&self, ty: Type) -> Const {
        self.intern_const(ty, ConstKind::Undef)
    }

    /// `poison` where the dialect has it, else `undef`.
    pub fn const_poison(&self, ty: Type) -> Const {
        self.intern_const(ty, if self.dialect == Dialect::Llvm { ConstKind::Poison } else { ConstKind::Undef })
    }

    /// A vector of type `ty` with `lane` in every lane.
    pub fn const_splat(&self, ty: Type, lane: Const) -> Const {
        self.intern_const(ty, self.uniform_kind(lane).unwrap_or(ConstKind::Splat(lane)))
    }

    /// The form of an aggregate whose elements are all like this one, if it has a short form.
    fn uniform_kind(&self, element: Const) -> Option<ConstKind> {
        match self.const_kind(element) {
            ConstKind::Undef => Some(ConstKind::Undef),
            ConstKind::Poison => Some(ConstKind::Poison),
            _ => self.is_zero(element).then_some(ConstKind::Zero),
        }
    }

    /// A vector, array or struct with these elements.
    pub fn const_aggregate(&self, ty: Type, elements: &[Const]) -> Const {
        let Some((&first, rest)) = elements.split_first() else { return self.intern_const(ty, ConstKind::Zero) };
        if let Some(kind) = self.uniform_kind(first)
            && rest.iter().all(|&element| self.uniform_kind(element).as_ref() == Some(&kind))
        {
            return self.intern_const(ty, kind);
        }
        let short_form = match *self.kind(ty) {
            TypeKind::Vector { .. } => rest.iter().all(|&lane| lane == first).then_some(ConstKind::Splat(first)),
            TypeKind::Array { element: Type::I8, .. } => {
                let bytes = elements.iter().map(|&element| self.as_uint(element).map(|byte| byte as u8));
                bytes.collect::<Option<_>>().map(ConstKind::Bytes)
            }
            _ => None,
        };
        self.intern_const(ty, short_form.unwrap_or_else(|| ConstKind::Aggregate(elements.into())))
    }

    /// An array of `i8`.
    pub fn const_bytes(&self, bytes: &[u8]) -> Const {
        let kind = if bytes.iter().all(|&byte| byte == 0) { ConstKind::Zero } else { ConstKind::Bytes(bytes.into()) };
        self.intern_const(self.array_type(Type::I8, bytes.len() as u64), kind)
    }

    /// A constant expression with result type `ty`, unfolded.
    pub fn const_expr(&self, op: Op, flags: Flags, ty: Type, operands: &[Const]) -> Const {
        let expr = ConstExpr { op, flags, operands: operands.into(), in_range: None };
        self.intern_const(ty, ConstKind::Expr(Box::new(expr)))
    }

    /// Metadata as an operand.
    pub fn const_metadata(&self, metadata: impl Into<Md>) -> Const {
        self.intern_const(Type::METADATA, ConstKind::Metadata(metadata.into()))
    }
}

/// Asking about constants.
impl Context {
    /// What a constant is.
    #[inline]
    pub fn const_kind(&self, constant: Const) -> &ConstKind {
        &self.tables.constants.get(constant.index()).kind
    }

    /// Every constant interned so far, used or not, each after those that it is built from.
    pub fn interned_constants(&self) -> impl Iterator<Item = Const> {
        self.tables.constants.iter().map(|(index, _)| Const::from_index(index))
    }

    /// Whether a global is somewhere in a constant, or metadata, which may lead to one. It takes no walk to tell.
    #[inline]
    pub fn may_name_global(&self, constant: Const) -> bool {
        self.tables.constants.get(constant.index()).names_global
    }

    /// A constant's type.
    #[inline]
    pub fn const_type(&self, constant: Const) -> Type {
        self.tables.constants.get(constant.index()).ty
    }

    /// The unsigned value of an integer constant, if it fits.
    #[inline]
    pub fn as_uint(&self, value: impl Into<crate::Value>) -> Option<u64> {
        match *self.const_kind(value.into().as_const()?) {
            ConstKind::Int(bits) => bits.try_into().ok(),
            _ => None,
        }
    }

    /// The signed value of an integer constant, if it fits.
    #[inline]
    pub fn as_int(&self, value: impl Into<crate::Value>) -> Option<i64> {
        match *self.tables.constants.get(value.into().as_const()?.index()) {
            ConstData { ty: Type::I32, kind: ConstKind::Int(bits), .. } => Some((bits as i32).into()),
            ConstData { ty, kind: ConstKind::Int(bits), .. } => sign_extend(bits, self.int_bits(ty)?).try_into().ok(),
            _ => None,
        }
    }

    /// The value of a floating-point constant.
    pub fn as_float(&self, value: impl Into<crate::Value>) -> Option<f64> {
        match *self.tables.constants.get(value.into().as_const()?.index()) {
            ConstData { ty, kind: ConstKind::Float(bits), .. } => Some(self.float_kind(ty)?.decode(bits)),
            _ => None,
        }
    }

    /// The global whose plain address a value is.
    #[inline]
    pub fn as_global(&self, value: impl Into<crate::Value>) -> Option<Global> {
        if let ConstKind::Global(global) = *self.const_kind(value.into().as_const()?) { Some(global) } else { None }
    }

    /// The constant expression that a value is.
    #[inline]
    pub fn as_expr(&self, value: impl Into<crate::Value>) -> Option<&ConstExpr> {
        if let ConstKind::Expr(expr) = self.const_kind(value.into().as_const()?) { Some(expr) } else { None }
    }

    /// The metadata that an operand wraps.
    pub fn as_metadata(&self, value: impl Into<crate::Value>) -> Option<Md> {
        if let ConstKind::Metadata(md) = *self.const_kind(value.into().as_const()?) { Some(md) } else { None }
    }

    /// Whether a value is a constant with all bits zero.
    pub fn is_zero(&self, value: impl Into<crate::Value>) -> bool {
        value.into().as_const().is_some_and(|constant| match self.const_kind(constant) {
            ConstKind::Int(0) | ConstKind::Float(0) | ConstKind::Zero => true,
            ConstKind::WideInt(words) => words.is_empty(),
            _ => false,
        })
    }

    /// Whether a value is `undef` or `poison`.
    pub fn is_undefined(&self, value: impl Into<crate::Value>) -> bool {
        let constant = value.into().as_const();
        constant.is_some_and(|constant| matches!(self.const_kind(constant), ConstKind::Undef | ConstKind::Poison))
    }

    /// A lane, element or field of a constant in any form. `None` out of bounds, and for an expression.
    pub fn const_element(&self, constant: Const, index: u64) -> Option<Const> {
        let ConstData { ty, kind, .. } = self.tables.constants.get(constant.index());
        if index >= self.element_count(*ty)? {
            return None;
        }
        match kind {
            ConstKind::Aggregate(elements) => elements.get(index as usize).copied(),
            ConstKind::Splat(lane) => Some(*lane),
            ConstKind::Bytes(bytes) => Some(self.const_int(Type::I8, (*bytes.get(index as usize)?).into())),
            ConstKind::Zero => Some(self.const_zero(self.element_type(*ty, index)?)),
            ConstKind::Undef | ConstKind::Poison => {
                Some(self.intern_const(self.element_type(*ty, index)?, kind.clone()))
            }
            _ => None,
        }
    }

    /// The constants that a constant is built from.
    pub fn const_operands(&self, constant: Const) -> &[Const] {
        self.const_kind(constant).operands()
    }
}
