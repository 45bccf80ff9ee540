//! Values and the templates that they are written into.
//!
//! In a template a sign and a base-36 digit stand for an operand: `$0` as it is, `#0` in brackets unless it binds as
//! tightly as a cast, `@0` in brackets unless a selector may follow it, and `` `0 `` read as signed.

use std::fmt::Write;

use waveopt_ir::{Const, ConstKind, Value, ValueKind};

use super::{Helper, Writer};
use crate::hlsl::plan::Form;
use crate::hlsl::types::{Binds, Class, Ty, Width, swizzle};

/// The placeholder for an operand.
pub(super) fn operand(sign: char, index: usize) -> String {
    [sign, char::from_digit(index as u32, 36).expect("no operation has more operands")].iter().collect()
}

/// Operands as a vector of this scalar, or the only one as it is.
pub(super) fn gather(scalar: Ty, operands: impl IntoIterator<Item = usize>) -> String {
    let sign = if scalar.class == Class::Int { '`' } else { '$' };
    let parts: Vec<String> = operands.into_iter().map(|index| operand(sign, index)).collect();
    construct(scalar.times(parts.len() as u32), parts)
}

/// A vector from its parts, or the only part as it is.
pub(super) fn construct(ty: Ty, mut parts: Vec<String>) -> String {
    if parts.len() == 1 { parts.remove(0) } else { format!("{ty}({})", parts.join(", ")) }
}

/// A template that binds as tightly as a cast, converted by value. To lose lanes it must take a selector.
pub(super) fn convert(text: String, from: Ty, to: Ty) -> String {
    // DXC can crash on a cast that drops lanes.
    if to.count() < from.count() {
        return convert(text + &swizzle(0, to.count(), from.count()), from.times(to.count()), to);
    }
    if from.whole() == to.whole() { text } else { format!("({to}){text}") }
}

/// A lone operand needs no brackets of its own between those of a call.
pub(super) fn as_argument(text: String) -> String {
    if text.len() == 2 { text.replace('#', "$") } else { text }
}

#[inline]
fn is_sign(byte: u8) -> bool {
    matches!(byte, b'$' | b'#' | b'@' | b'`')
}

#[inline]
fn digit(byte: u8) -> usize {
    char::from(byte).to_digit(36).expect("a digit follows a sign") as usize
}

impl Writer<'_> {
    /// Writes a template. An operand that it repeats gets a variable first.
    pub(super) fn put(&mut self, template: &str, operands: &[Value]) -> Binds {
        let (bytes, mut seen, mut depth) = (template.as_bytes(), 0u64, 0);
        let mut binds = if matches!(bytes.first(), Some(b'(' | b'-' | b'!' | b'~' | b'#' | b'`')) {
            Binds::Unary
        } else {
            Binds::Primary
        };
        for (at, &byte) in bytes.iter().enumerate() {
            match byte {
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth -= 1,
                b' ' if depth == 0 => binds = Binds::Loose,
                _ if is_sign(byte) => {
                    let index = digit(bytes[at + 1]);
                    if seen >> index & 1 != 0 {
                        self.pin(operands[index]);
                    }
                    seen |= 1 << index;
                }
                _ => {}
            }
        }
        let mut rest = template;
        while let Some(at) = rest.bytes().position(is_sign) {
            self.line.push_str(&rest[..at]);
            let value = operands[digit(rest.as_bytes()[at + 1])];
            let written = match rest.as_bytes()[at] {
                b'$' => self.value(value),
                b'#' => self.bound(value, Binds::Unary),
                b'@' => self.bound(value, Binds::Primary),
                _ => self.signed(value),
            };
            if template.len() == 2 {
                binds = written;
            }
            rest = &rest[at + 2..];
        }
        self.line.push_str(rest);
        binds
    }

    /// Gives a value that would have been folded a variable, before the statement being written.
    pub(super) fn pin(&mut self, value: Value) {
        let Some(inst) = value.as_inst().filter(|&inst| self.plan.facts[inst].form == Form::Folded) else { return };
        if matches!(self.body.op(inst), waveopt_ir::Op::Gep(_)) {
            return self.pin(self.body.operand(inst, 1));
        }
        let (line, current) = (std::mem::take(&mut self.line), self.current);
        self.plan.facts[inst].form = Form::Named;
        self.statement(inst);
        (self.line, self.current) = (line, current);
    }

    pub(super) fn value(&mut self, value: Value) -> Binds {
        match value.kind() {
            ValueKind::Inst(inst) if matches!(self.plan.facts[inst].form, Form::Folded | Form::Path) => {
                let user = std::mem::replace(&mut self.current, inst);
                let binds = self.expression(inst);
                self.current = user;
                return binds;
            }
            ValueKind::Inst(inst) => {
                let name = self.name(inst);
                self.line.push_str(self.names.get(name));
            }
            ValueKind::Arg(arg) => self.line.push_str(&self.arguments[arg.index()]),
            ValueKind::Const(constant) => return self.constant(constant, false),
            ValueKind::Block(_) => self.fail("a block is not a value"),
        }
        Binds::Primary
    }

    /// Writes a value so that it binds at least this tightly.
    pub(super) fn bound(&mut self, value: Value, least: Binds) -> Binds {
        let start = self.line.len();
        let binds = self.value(value);
        self.bracket(start, binds, least)
    }

    pub(super) fn bracket(&mut self, start: usize, binds: Binds, least: Binds) -> Binds {
        if binds >= least {
            return binds;
        }
        self.line.insert(start, '(');
        self.line.push(')');
        Binds::Primary
    }

    /// Writes an integer as a signed one, which binds as tightly as a cast.
    pub(super) fn signed(&mut self, value: Value) -> Binds {
        let (ty, start) = (self.type_of(value), self.line.len());
        let signed = ty.with(Class::Int);
        match (value.as_const(), ty.spare_bits()) {
            _ if ty.class == Class::Bool => _ = self.put(&format!("-({signed})#0"), &[value]),
            (Some(constant), _) => return self.constant(constant, true),
            (_, 0) => match self.bound(value, Binds::Unary) {
                Binds::Unsigned => {
                    let end = self.line[start..].find(')').map_or(start, |at| start + at + 1);
                    self.line.replace_range(start..end, "");
                }
                _ => self.line.insert_str(start, &format!("({signed})")),
            },
            (_, spare) => _ = self.put(&format!("(({signed})(#0 << {spare}u) >> {spare})"), &[value]),
        }
        Binds::Unary
    }

    /// Turns the signed expression that starts at `start` into a value of type `ty`.
    pub(super) fn unsigned(&mut self, start: usize, binds: Binds, ty: Ty) -> Binds {
        self.bracket(start, binds, Binds::Unary);
        self.line.insert_str(start, &format!("({ty})"));
        self.wrapped(start, Binds::Unsigned, ty)
    }

    /// Clears the spare bits of the expression that starts at `start`.
    pub(super) fn wrapped(&mut self, start: usize, binds: Binds, ty: Ty) -> Binds {
        if ty.spare_bits() == 0 {
            return binds;
        }
        self.bracket(start, binds, Binds::Unary);
        self.line.push_str(" & ");
        ty.literal(ty.mask(), &mut self.line);
        Binds::Loose
    }

    /// Writes a template whose result is signed or may have spare bits set, as a value of type `ty`.
    pub(super) fn put_integer(&mut self, template: &str, operands: &[Value], is_signed: bool, ty: Ty) -> Binds {
        let start = self.line.len();
        let binds = self.put(template, operands);
        if is_signed && ty.class == Class::Uint {
            self.unsigned(start, binds, ty)
        } else {
            self.wrapped(start, binds, ty)
        }
    }

    fn constant(&mut self, constant: Const, is_signed: bool) -> Binds {
        let cx = self.cx;
        if let Some(name) = cx.as_global(constant).and_then(|global| self.file.globals.get(&global)) {
            self.line.push_str(name);
            return Binds::Primary;
        }
        let ty = self.ty(cx.const_type(constant));
        let ty = if is_signed { ty.with(Class::Int) } else { ty };
        match (cx.const_kind(constant), ty.lanes) {
            (&(ConstKind::Int(bits) | ConstKind::Float(bits)), _) => return ty.literal(bits as u64, &mut self.line),
            (ConstKind::Zero | ConstKind::Undef | ConstKind::Poison, None) => return ty.literal(0, &mut self.line),
            (ConstKind::Aggregate(lanes), Some(_)) => {
                _ = write!(self.line, "{ty}(");
                for (index, &lane) in lanes.iter().enumerate() {
                    self.line.push_str(if index == 0 { "" } else { ", " });
                    self.constant(lane, is_signed);
                }
                self.line.push(')');
                return Binds::Primary;
            }
            (_, Some(_)) if let Some(lane) = cx.const_element(constant, 0) => {
                _ = write!(self.line, "({ty})");
                self.constant(lane, is_signed);
            }
            _ => self.fail("a constant expression has no HLSL form"),
        }
        Binds::Unary
    }

    /// A template that binds as tightly as a cast, read as another type with the same bits in each lane.
    pub(super) fn reinterpret(&mut self, text: String, from: Ty, to: Ty) -> String {
        let (bits, as_bits) = (from.with(Class::Uint), to.with(Class::Uint));
        if (from.class == Class::Float) == (to.class == Class::Float) {
            return convert(text, from, to);
        } else if from.width == Width::Minimum16 || to.width == Width::Minimum16 {
            self.fail("a minimum-precision value has no bits to reinterpret");
        } else if from.width == Width::Long && from.lanes.is_some() {
            let lanes =
                (0..from.count()).map(|lane| self.reinterpret(format!("({text})[{lane}]"), from.scalar(), to.scalar()));
            return format!("{to}({})", lanes.collect::<Vec<_>>().join(", "));
        }
        match (to.class == Class::Float, from.width) {
            (true, Width::Long) => {
                self.helper(Helper::Double);
                format!("as_double({})", convert(text, from, bits))
            }
            (false, Width::Long) => {
                self.helpers.extend([Helper::Halves, Helper::JoinHalves]);
                convert(format!("join_halves(as_halves({text}))"), as_bits, to)
            }
            (true, Width::Native16) => format!("asfloat16({text})"),
            (false, Width::Native16) => convert(format!("asuint16({text})"), as_bits, to),
            (true, _) => format!("asfloat({})", as_argument(text)),
            (false, _) => convert(format!("asuint({})", as_argument(text)), as_bits, to),
        }
    }
}
