//! Constants.

use smallvec::SmallVec;

use super::numbered::as_number;
use super::{Lowering, count};
use crate::text::error::{Fault, Result, fail};
use crate::text::syntax::{Children, Rule, Syntax};
use crate::{
    Const, ConstExpr, ConstKind, Flags, FloatKind, Global, InlineAsm, InstData, Op, Type, TypeKind, Value, verify,
};

/// The longest integer literal. Converting one takes time quadratic in its length.
const MAX_DIGITS: usize = 20_000;
/// Bounds on the constants that are remembered by their text, which keep that table in the processor's cache.
const LONGEST_REMEMBERED: usize = 4096;
const MOST_REMEMBERED: usize = 7000;

impl<'a> Lowering<'a, '_> {
    /// A type and then a constant.
    pub(super) fn typed_constant(&mut self, parts: &mut Children<'a>) -> Result<Const> {
        let ty = self.ty(parts.expect())?;
        self.constant(ty, parts.expect())
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type, syntax: Syntax<'a>) -> Result<Const> {
        let text = syntax.text();
        if ty == Type::I32
            && text.len() <= 2
            && let Some(small @ ..64) = as_number(text)
        {
            return Ok(self.cx.const_i32(small));
        }
        let is_short = text.len() <= LONGEST_REMEMBERED;
        if let Some(&known) = is_short.then(|| self.cache.constants.get(&(ty, text))).flatten() {
            return Ok(known);
        }
        let constant = self.nested(text, |this| this.new_constant(ty, syntax))?;
        let found = self.cx.const_type(constant);
        if found != ty && self.scope.declared {
            let what = if syntax.rule() == Rule::global_name { format!("`{text}`") } else { "this constant".into() };
            fail!(text, "{what} has type {}, not {}", self.shown(found), self.shown(ty));
        }
        if self.cache.constants.len() == MOST_REMEMBERED {
            self.cache.constants.clear();
        }
        self.cache.constants.extend(is_short.then_some(((ty, text), constant)));
        Ok(constant)
    }

    fn new_constant(&mut self, ty: Type, syntax: Syntax<'a>) -> Result<Const> {
        let (cx, text) = (self.cx, syntax.text());
        let mut parts = syntax.children();
        if matches!(cx.kind(ty), TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function(_)) {
            fail!(text, "a constant cannot have type {}", self.shown(ty));
        }
        Ok(match syntax.rule() {
            Rule::number => self.number(ty, text)?,
            Rule::local => fail!(text, "`{text}` belongs to a function, so a constant cannot use it"),
            Rule::global_name | Rule::block_address if !self.scope.declared => cx.const_undef(ty),
            Rule::global_name => cx.address_of(self.global_named(text)?),
            Rule::poison => cx.intern_const(ty, ConstKind::Poison),
            Rule::literal => match text {
                "undef" => cx.const_undef(ty),
                "true" | "false" => cx.const_bool(text == "true"),
                "null" if !cx.is_pointer(ty) => fail!(text, "`null` is a pointer, not {}", self.shown(ty)),
                "none" if ty != Type::TOKEN => fail!(text, "`none` is a token, not {}", self.shown(ty)),
                _ => cx.const_zero(ty),
            },
            Rule::bytes => cx.const_bytes(&self.scope.source.bytes(&text[1..])?),
            Rule::vector | Rule::array | Rule::structure => self.aggregate(ty, syntax)?,
            Rule::splat => {
                let lane = self.typed_constant(&mut parts)?;
                if cx.scalar_type(ty) == ty || cx.scalar_type(ty) != cx.const_type(lane) {
                    fail!(text, "{} is not a vector of {}", self.shown(ty), self.shown(cx.const_type(lane)));
                }
                cx.const_splat(ty, lane)
            }
            Rule::expression => self.expression(syntax)?,
            Rule::block_address => {
                let function = self.global_named(parts.expect().text())?;
                let block = self.addressed_block(function, parts.expect().text())?;
                let ty = cx.pointer_type(Type::I8, cx.global(function).address_space);
                cx.intern_const(ty, ConstKind::BlockAddress(function, block))
            }
            Rule::wrapped => {
                let keyword = cx.symbol(parts.expect().text());
                let operands = match parts.accept(Rule::global_name) {
                    Some(name) => vec![self.constant(ty, name)?],
                    None => self.typed_constants(&mut parts)?,
                };
                cx.intern_const(ty, ConstKind::Wrapped(keyword, operands.into()))
            }
            _ => {
                let words = std::iter::from_fn(|| parts.accept(Rule::word));
                let keywords = cx.symbol(words.flat_map(|word| [word.text(), " "]).collect::<String>());
                let (text, constraints) = (self.symbol(parts.expect().text())?, self.symbol(parts.expect().text())?);
                cx.intern_const(ty, ConstKind::InlineAsm(InlineAsm { keywords, text, constraints }))
            }
        })
    }

    pub(super) fn global_named(&self, name: &str) -> Result<Global> {
        let global = match as_number(&name[1..]) {
            Some(number) => self.scope.numbered_globals.get(number).copied(),
            None => self.cx.find_global(self.scope.source.bytes(&name[1..])?),
        };
        global.ok_or_else(|| Fault::new(name, format!("`{name}` is not defined")))
    }

    fn typed_constants(&mut self, parts: &mut Children<'a>) -> Result<Vec<Const>> {
        let mut constants = Vec::new();
        while let Some(ty) = parts.accept(Rule::ty) {
            let ty = self.ty(ty)?;
            constants.push(self.constant(ty, parts.expect())?);
        }
        Ok(constants)
    }

    fn aggregate(&mut self, ty: Type, syntax: Syntax<'a>) -> Result<Const> {
        let cx = self.cx;
        let packed = syntax.child(Rule::structure).filter(|_| syntax.first().rule() == Rule::structure);
        let (suits, form) = match syntax.rule() {
            Rule::array => (cx.as_array(ty).is_some(), "an array"),
            Rule::vector if packed.is_none() => (cx.as_vector(ty).is_some(), "a vector"),
            Rule::vector => (cx.as_struct(ty).is_some_and(|(_, packed)| packed), "a packed struct"),
            _ => (cx.as_struct(ty).is_some_and(|(_, packed)| !packed), "a struct"),
        };
        if !suits {
            fail!(syntax, "this is {form}, not {}", self.shown(ty));
        }
        let mut parts = packed.unwrap_or(syntax).children();
        let elements = match parts.accept(Rule::numbers) {
            Some(numbers) => self.numbers(numbers.text())?,
            None => self.typed_constants(&mut parts)?,
        };
        if cx.element_count(ty) != Some(elements.len() as u64) {
            fail!(syntax, "this has {} elements, which does not suit {}", elements.len(), self.shown(ty));
        }
        for (index, &element) in (0..).zip(&elements) {
            let found = cx.const_type(element);
            if cx.element_type(ty, index) != Some(found) {
                fail!(syntax, "element {index} has type {}, which does not suit {}", self.shown(found), self.shown(ty));
            }
        }
        Ok(cx.const_aggregate(ty, &elements))
    }

    /// `i32 1, i32 2`
    fn numbers(&mut self, text: &'a str) -> Result<Vec<Const>> {
        let mut words = text.split_ascii_whitespace();
        let mut elements = Vec::new();
        while let (Some(ty), Some(number)) = (words.next(), words.next()) {
            let ty = self.type_of_text(ty)?;
            elements.push(self.number(ty, number.strip_suffix(',').unwrap_or(number))?);
        }
        Ok(elements)
    }

    fn number(&self, ty: Type, text: &str) -> Result<Const> {
        let constant = match *self.cx.kind(ty) {
            TypeKind::Int(_) => match text.parse::<i64>() {
                Ok(value) => Some(self.cx.const_int(ty, value.into())),
                Err(_) => self.large_integer(ty, text),
            },
            TypeKind::Float(kind) => {
                float_bits(kind, text).map(|bits| self.cx.intern_const(ty, ConstKind::Float(bits)))
            }
            _ => None,
        };
        constant.ok_or_else(|| {
            let hint =
                if self.cx.float_kind(ty).is_some() { ": it needs a decimal point, and must be exact" } else { "" };
            Fault::new(text, format!("`{text:.60}` is not a constant of type {}{hint}", self.shown(ty)))
        })
    }

    fn large_integer(&self, ty: Type, text: &str) -> Option<Const> {
        let (radix, digits) = match text.strip_prefix(['u', 's']) {
            Some(rest) => (16, rest.strip_prefix("0x")?),
            None => (10, text.strip_prefix('-').unwrap_or(text)),
        };
        let mut words = vec![0u64];
        for digit in Some(digits).filter(|digits| digits.len() <= MAX_DIGITS)?.chars() {
            let mut carry = u128::from(digit.to_digit(radix)?);
            for word in &mut words {
                carry += u128::from(*word) * u128::from(radix);
                (*word, carry) = (carry as u64, carry >> 64);
            }
            words.extend((carry > 0).then_some(carry as u64));
        }
        let len = self.cx.int_bits(ty)?.div_ceil(64) as usize;
        if text.starts_with('-') {
            words.resize(len, 0);
            let mut carry = true;
            for word in &mut words {
                (*word, carry) = (!*word).overflowing_add(carry.into());
            }
        } else if let Some(top) = words.last_mut().filter(|top| text.starts_with('s') && **top != 0) {
            // LLVM reads the highest set bit of a signed hexadecimal number as its sign.
            *top |= u64::MAX << top.ilog2();
            words.resize(len, u64::MAX);
        }
        Some(self.cx.const_wide_int(ty, words))
    }

    pub(super) fn expression(&mut self, syntax: Syntax<'a>) -> Result<Const> {
        let cx = self.cx;
        let mut parts = syntax.children();
        let keyword = parts.expect().text();
        let (mut modifiers, mut in_range) = (super::instructions::Modifiers::default(), None);
        while let Some(part) = parts.accept(Rule::word).or_else(|| parts.accept(Rule::in_range)) {
            match part.child(Rule::arguments) {
                Some(range) => in_range = Some(cx.symbol(range.text().trim_matches(['(', ')']))),
                None => modifiers.add(part.text())?,
            }
        }
        let source = parts.accept(Rule::source_type).map(|ty| self.ty(ty.first())).transpose()?;
        let operands = self.typed_constants(&mut parts)?;
        let stated = parts.accept(Rule::result_type).map(|ty| self.ty(ty.first())).transpose()?;
        let indices = parts.map(|index| count(index.text())).collect::<Result<SmallVec<[u32; 4]>>>()?;

        let op = self.operation(keyword, &mut modifiers, source, &indices)?;
        let flags: Flags = modifiers.finish(keyword)?;
        let values: SmallVec<[Value; 4]> = operands.iter().map(|&operand| operand.into()).collect();
        let type_of = |value: Value| value.as_const().map_or(Type::VOID, |constant| cx.const_type(constant));
        let ty = if matches!(op, Op::Cast(_)) { stated } else { cx.result_type(op, &values, type_of) };
        let Some(ty) = ty else { fail!(syntax, "these operands do not suit `{keyword}`") };
        verify::check_operation(cx, &InstData { flags, ..InstData::new(op, ty) }, &values, &type_of)
            .map_err(|message| Fault::new(syntax.text(), message))?;
        // A cast that changes nothing is what a cast between typed pointers becomes when they are read as opaque.
        if op == Op::Cast(crate::CastOp::Bitcast) && ty == type_of(values[0]) {
            return Ok(operands[0]);
        }
        Ok(cx.intern_const(ty, ConstKind::Expr(Box::new(ConstExpr { op, flags, operands: operands.into(), in_range }))))
    }
}

/// The bits of a literal, if it is exact in this format.
fn float_bits(kind: FloatKind, text: &str) -> Option<u128> {
    let hex = |digits: &str| u128::from_str_radix(digits, 16).ok();
    let double = match text.strip_prefix("0x") {
        None => text.parse::<f64>().ok().filter(|_| text.contains('.'))?,
        Some(digits) => match (digits.split_at_checked(1)?, kind) {
            (("H", rest), FloatKind::Half) | (("R", rest), FloatKind::BFloat) | (("K", rest), FloatKind::X86Fp80) => {
                return hex(rest).filter(|bits| bits >> kind.bits() == 0);
            }
            // These are written with the low word first.
            (("L", rest), FloatKind::Fp128) | (("M", rest), FloatKind::PpcFp128) => {
                return Some(if rest.len() > 16 { hex(&rest[16..])? << 64 | hex(&rest[..16])? } else { hex(rest)? });
            }
            _ => f64::from_bits(hex(digits)?.try_into().ok()?),
        },
    };
    if kind == FloatKind::Float && double.is_nan() {
        // A conversion would quieten a signalling NaN.
        let bits = double.to_bits();
        let narrow = (bits >> 63) << 31 | 0x7f80_0000 | (bits >> 29) & 0x7f_ffff;
        return (bits.trailing_zeros() >= 29).then_some(narrow.into());
    }
    let bits = if kind == FloatKind::Float { (double as f32).to_bits().into() } else { kind.encode(double) };
    (kind.bits() <= 64 && (double.is_nan() || kind.decode(bits) == double)).then_some(bits)
}
