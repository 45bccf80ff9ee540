//! Constants.

use std::io::Write;

use super::Printer;
use crate::text::escape::push_quoted;
use crate::{Const, ConstExpr, ConstKind, Flags, FloatKind, Global, Op, Type, TypeKind, sign_extend};

impl Printer<'_> {
    #[inline]
    pub(super) fn constant(&mut self, constant: Const) {
        if let Some(text) = self.remembered.get(&self.remembered.constants[constant]) {
            return self.out.extend_from_slice(text);
        }
        let start = self.out.len();
        self.new_constant(constant);
        if self.numbers.is_some() && !self.remembered.is_full() {
            self.remembered.constants[constant] = self.remembered.keep(&self.out[start..]);
        }
    }

    pub(super) fn typed_constant(&mut self, constant: Const) {
        self.ty(self.cx.const_type(constant));
        self.text(" ");
        self.constant(constant);
    }

    fn new_constant(&mut self, constant: Const) {
        let (cx, ty) = (self.cx, self.cx.const_type(constant));
        match *cx.const_kind(constant) {
            ConstKind::Int(bits) if ty == Type::I1 => self.text(if bits == 0 { "false" } else { "true" }),
            ConstKind::Int(bits) => self.number(sign_extend(bits, cx.int_bits(ty).unwrap_or(128))),
            ConstKind::WideInt(ref words) => self.wide_int(words, cx.int_bits(ty).unwrap_or(0)),
            ConstKind::Float(bits) => self.float(cx.float_kind(ty).unwrap_or(FloatKind::Double), bits),
            ConstKind::Zero if cx.is_pointer(ty) => self.text("null"),
            ConstKind::Zero => self.text(if ty == Type::TOKEN { "none" } else { "zeroinitializer" }),
            ConstKind::Undef => self.text("undef"),
            ConstKind::Poison => self.text("poison"),
            ConstKind::Aggregate(ref elements) => match (cx.as_struct(ty), cx.kind(ty)) {
                (Some((_, packed)), _) => self.braced(packed, elements, Self::typed_constant),
                (_, TypeKind::Array { .. }) => self.enclosed("[", elements.iter().copied(), "]"),
                _ => self.enclosed("<", elements.iter().copied(), ">"),
            },
            ConstKind::Splat(lane) => {
                let is_number =
                    matches!(cx.const_kind(lane), ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_));
                if self.current && is_number || cx.as_vector(ty).is_none() {
                    self.enclosed("splat (", [lane], ")");
                } else {
                    self.lane_by_lane(constant);
                }
            }
            ConstKind::Bytes(ref bytes) => {
                self.text("c");
                push_quoted(&mut self.out, bytes, self.current);
            }
            ConstKind::Global(global) => self.global_name(global),
            ConstKind::Expr(ref expr) => self.expression(expr, ty),
            ConstKind::BlockAddress(function, block) => {
                self.text("blockaddress(");
                self.global_name(function);
                self.text(", ");
                self.text(
                    self.numbers
                        .and_then(|numbers| numbers.addressed.get(&(function, block)))
                        .map_or("%...", String::as_str),
                );
                self.text(")");
            }
            ConstKind::Wrapped(keyword, ref operands) => {
                self.symbol(keyword);
                match **operands {
                    [global] => {
                        self.text(" ");
                        self.constant(global);
                    }
                    _ => self.enclosed(" (", operands.iter().copied(), ")"),
                }
            }
            ConstKind::InlineAsm(asm) => {
                self.text("asm ");
                self.symbol(asm.keywords);
                self.list([asm.text, asm.constraints], Self::quoted);
            }
            ConstKind::Metadata(metadata) => self.metadata(metadata, "!"),
        }
    }

    fn enclosed(&mut self, open: &str, constants: impl IntoIterator<Item = Const>, close: &str) {
        self.text(open);
        self.list(constants, Self::typed_constant);
        self.text(close);
    }

    /// A vector without the short form `splat`, which LLVM 3.7 lacks and no peer prints for a shuffle's mask.
    pub(super) fn lane_by_lane(&mut self, vector: Const) {
        match (self.cx.const_kind(vector), self.cx.as_vector(self.cx.const_type(vector))) {
            (&ConstKind::Splat(lane), Some((_, lanes))) => {
                self.enclosed("<", std::iter::repeat_n(lane, lanes as usize), ">")
            }
            _ => self.constant(vector),
        }
    }

    pub(super) fn global_name(&mut self, global: Global) {
        if let Some(name) = self.cx.global(global).name {
            return self.name("@", self.cx.bytes(name));
        }
        self.text("@");
        self.number(self.cx.global_number(global).unwrap_or(global.index()));
    }

    /// The keyword of an operation, with its flags and predicate.
    #[inline]
    pub(super) fn operation(&mut self, op: Op, flags: Flags) {
        self.text(op.keyword());
        self.text_if(matches!(op, Op::Load(access) | Op::Store(access) if access.ordering.is_some()), " atomic");
        let extra = match op {
            Op::ICmp(predicate) => Some(predicate.keyword()),
            Op::FCmp(predicate) => Some(predicate.keyword()),
            Op::AtomicRmw(op, _) => Some(op.keyword()),
            _ => None,
        };
        if flags == Flags::FAST {
            self.text(" fast");
        } else {
            flags.keywords().for_each(|word| self.spaced(word));
        }
        extra.into_iter().for_each(|word| self.spaced(word));
    }

    #[inline]
    pub(super) fn spaced(&mut self, word: &str) {
        self.text(" ");
        self.text(word);
    }

    /// What an operation has after its operands: a cast's type, or an aggregate's indices.
    #[inline]
    pub(super) fn immediates(&mut self, op: Op, ty: Type) {
        match op {
            Op::Cast(_) => {
                self.text(" to ");
                self.ty(ty);
            }
            Op::ExtractValue(indices) | Op::InsertValue(indices) => {
                self.text(", ");
                self.list(self.cx.indices(indices).iter().copied(), Self::number);
            }
            _ => {}
        }
    }

    fn expression(&mut self, expr: &ConstExpr, ty: Type) {
        self.operation(expr.op, expr.flags);
        if let Some(range) = expr.in_range {
            self.text(" inrange(");
            self.symbol(range);
            self.text(")");
        }
        self.text(" (");
        if let Op::Gep(source) = expr.op {
            self.ty(source);
            self.text(", ");
        }
        self.list(expr.operands.iter().copied(), Self::typed_constant);
        self.immediates(expr.op, ty);
        self.text(")");
    }

    fn wide_int(&mut self, words: &[u64], bits: u32) {
        const STEP: u128 = 10u128.pow(19);
        let mut words = words.to_vec();
        let sign = bits as usize - 1;
        if words.get(sign / 64).is_some_and(|word| word >> (sign % 64) == 1) {
            self.text("-");
            words[sign / 64] |= u64::MAX << (sign % 64);
            let mut carry = true;
            for word in &mut words {
                (*word, carry) = (!*word).overflowing_add(carry.into());
            }
        }
        let mut groups = Vec::new();
        while words.iter().any(|&word| word != 0) {
            let mut rest = 0;
            for word in words.iter_mut().rev() {
                let value = rest << 64 | u128::from(*word);
                (*word, rest) = ((value / STEP) as u64, value % STEP);
            }
            groups.push(rest);
            words.pop_if(|word| *word == 0);
        }
        self.number(groups.pop().unwrap_or(0));
        groups.iter().rev().for_each(|group| self.formatted(format_args!("{group:019}")));
    }

    fn formatted(&mut self, text: std::fmt::Arguments<'_>) {
        self.out.write_fmt(text).expect("writing to memory succeeds");
    }

    /// In decimal if a few digits give the value back exactly, else as the bits of a `double`.
    fn float(&mut self, kind: FloatKind, bits: u128) {
        let (low, high) = (bits as u64, (bits >> 64) as u64);
        let value = match kind {
            FloatKind::Half => return self.formatted(format_args!("0xH{bits:04X}")),
            FloatKind::BFloat => return self.formatted(format_args!("0xR{bits:04X}")),
            FloatKind::X86Fp80 => return self.formatted(format_args!("0xK{bits:020X}")),
            FloatKind::Fp128 => return self.formatted(format_args!("0xL{low:016X}{high:016X}")),
            FloatKind::PpcFp128 => return self.formatted(format_args!("0xM{low:016X}{high:016X}")),
            // A conversion would quieten a signalling NaN.
            FloatKind::Float if f32::from_bits(low as u32).is_nan() => {
                f64::from_bits((low >> 31) << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29)
            }
            FloatKind::Float | FloatKind::Double => kind.decode(bits),
        };
        // Current LLVM rounds to six digits and pads; LLVM 3.7 rounds to seven.
        let decimal = format!("{value:.digits$e}", digits = if self.current { 5 } else { 6 });
        match decimal.split_once('e').filter(|_| decimal.parse() == Ok(value)) {
            Some((mantissa, exponent)) => {
                let (pad, exponent) = (if self.current { "0" } else { "" }, exponent.parse().unwrap_or(0));
                self.formatted(format_args!("{mantissa}{pad}e{exponent:+03}"));
            }
            None => self.formatted(format_args!("0x{:X}", value.to_bits())),
        }
    }
}
