//! Breaks each operation without effects into scalar steps.

use super::builtin::Builtin;
use super::math::Math;
use super::shape::scalar_kind;
use super::step::{Binary, Register, Resize, Step};
use super::tape::{Row, Tape};
use super::{Kind, Scalar, Unsupported};
use crate::{CastOp, Flags, Op, Type};

const MALFORMED: Unsupported = Unsupported("an operation whose operands do not fit it");

/// A value seen as lanes. A scalar has the same registers for every lane.
#[derive(Clone, Copy)]
struct Lanes {
    start: Register,
    /// The registers of one lane.
    size: u32,
    count: Option<u32>,
    element: Type,
}

impl Lanes {
    fn at(self, lane: u32) -> Register {
        self.start + self.count.map_or(0, |count| lane.min(count - 1) * self.size)
    }

    fn indices(self) -> std::ops::Range<u32> {
        0..self.count.unwrap_or(1)
    }
}

impl Tape<'_> {
    fn lanes(&self, row: Row) -> Lanes {
        match self.cx.as_vector(row.ty) {
            Some((element, lanes @ 1..)) => {
                Lanes { start: row.start, size: row.count / lanes, count: Some(lanes), element }
            }
            _ => Lanes { start: row.start, size: row.count, count: None, element: row.ty },
        }
    }

    fn kind(&self, lanes: Lanes) -> Result<Kind, Unsupported> {
        scalar_kind(self.cx, lanes.element).ok_or(Unsupported("arithmetic on this type"))
    }

    /// The width of an integer or a pointer.
    fn width(&self, lanes: Lanes) -> Result<u8, Unsupported> {
        match self.cx.int_bits(lanes.element) {
            Some(width @ ..=128) => Ok(width as u8),
            Some(_) => Err(Unsupported("arithmetic on more than 128 bits")),
            None => Ok(self.kind(lanes)?.width() as u8),
        }
    }

    fn each(&mut self, result: Lanes, step: impl Fn(Register, u32) -> Step) {
        self.steps.extend(result.indices().map(|lane| step(result.at(lane), lane)));
    }

    /// Records the steps that compute `result`. `is_constant` tells which operands already have their values.
    pub(crate) fn expand(
        &mut self,
        op: Op,
        flags: Flags,
        result: Row,
        operands: &[Row],
        is_constant: impl Fn(usize) -> bool,
    ) -> Result<(), Unsupported> {
        let operand = |index: usize| operands.get(index).copied().ok_or(MALFORMED);
        let first = operand(0)?;
        let (out, a, b) = (self.lanes(result), self.lanes(first), self.lanes(operand(1).unwrap_or(first)));
        match op {
            Op::FNeg => {
                let kind = self.kind(out)?;
                self.each(out, |to, i| Step::Negate { flags, kind, to, a: a.at(i) });
            }
            Op::Binary(op) if op.is_float() => {
                let kind = self.kind(out)?;
                self.each(out, |to, i| Step::Float(Binary { op, flags, ty: kind, to, a: a.at(i), b: b.at(i) }));
            }
            Op::Binary(op) => {
                let ty = self.width(out)?;
                let step = if ty <= 64 { Step::Integer } else { Step::WideInteger };
                self.each(out, |to, i| step(Binary { op, flags, ty, to, a: a.at(i), b: b.at(i) }));
            }
            Op::ICmp(op) => {
                let ty = self.width(a)?;
                let step = if ty <= 64 { Step::CompareIntegers } else { Step::WideCompare };
                self.each(out, |to, i| step(Binary { op, flags, ty, to, a: a.at(i), b: b.at(i) }));
            }
            Op::FCmp(predicate) => {
                // DXC marks every comparison `fast`, those with infinity too, and they hold on hardware.
                let flags = if self.rules.has_poison() { flags } else { flags - Flags::NINF };
                let kind = self.kind(a)?;
                self.each(out, |to, i| {
                    Step::CompareFloats(Binary { op: predicate, flags, ty: kind, to, a: a.at(i), b: b.at(i) })
                });
            }
            Op::Cast(op) => self.cast(op, flags, result, first)?,
            Op::Select => {
                let (yes, no) = (operand(1)?.start, operand(2)?.start);
                for (i, leaf) in (0..).zip(self.leaves(result.ty)?.iter()) {
                    let (to, condition) = (result.start + i, a.at(i / out.size));
                    self.steps.push(Step::Select { kind: leaf.kind, to, condition, yes: yes + i, no: no + i });
                }
            }
            Op::Freeze => {
                self.steps.extend((0..result.count).map(|i| Step::Freeze { to: result.start + i, a: first.start + i }))
            }
            Op::ExtractElement => {
                let (lanes, index) = (a.count.ok_or(MALFORMED)?, b.start);
                if let Some(lane) = self.known_lane(index, lanes).filter(|_| is_constant(1)) {
                    self.copy(result.start, a.at(lane), a.size);
                    return Ok(());
                }
                for (i, leaf) in (0..).zip(self.leaves(result.ty)?.iter()) {
                    let (to, first) = (result.start + i, a.start + i);
                    self.steps.push(Step::Extract { kind: leaf.kind, to, first, index, lanes, stride: a.size });
                }
            }
            Op::InsertElement => {
                let (lanes, index) = (a.count.ok_or(MALFORMED)?, operand(2)?.start);
                if let Some(lane) = self.known_lane(index, lanes).filter(|_| is_constant(2)) {
                    self.copy(result.start, a.start, result.count);
                    self.copy(out.at(lane), b.start, b.size);
                    return Ok(());
                }
                for (i, leaf) in (0..).zip(self.leaves(result.ty)?.iter()) {
                    let (to, old, new) = (result.start + i, a.start + i, b.start + i % a.size);
                    self.steps.push(Step::Insert { kind: leaf.kind, to, old, new, index, lane: i / a.size, lanes });
                }
            }
            Op::ShuffleVector => {
                let (lanes, mask) = (a.count.ok_or(MALFORMED)?, self.lanes(operand(2)?));
                let missing = self.constant(self.cx.intern_const(a.element, crate::ConstKind::Poison))?.start;
                for i in out.indices() {
                    let from = match self.known_lane(mask.at(i), 2 * lanes) {
                        Some(lane) if lane < lanes => a.at(lane),
                        Some(lane) => b.at(lane - lanes),
                        None => missing,
                    };
                    self.copy(out.at(i), from, a.size);
                }
            }
            Op::ExtractValue(indices) => {
                let skip = self.scalars_before(first.ty, self.cx.indices(indices))?;
                self.copy(result.start, first.start + skip, result.count);
            }
            Op::InsertValue(indices) => {
                let (skip, new) = (self.scalars_before(first.ty, self.cx.indices(indices))?, operand(1)?);
                self.copy(result.start, first.start, result.count);
                self.copy(result.start + skip, new.start, new.count);
            }
            Op::Gep(source) => self.address(source, out, operands, is_constant)?,
            _ => return Err(Unsupported("this instruction")),
        }
        Ok(())
    }

    fn known_lane(&self, register: Register, lanes: u32) -> Option<u32> {
        let index = self.registers[register as usize];
        (index.is_defined() && index.bits < lanes.into()).then_some(index.bits as u32)
    }

    /// How many scalars of an aggregate precede the member with these indices.
    pub(crate) fn scalars_before(&mut self, mut ty: Type, indices: &[u32]) -> Result<u32, Unsupported> {
        let mut skip = 0;
        for &index in indices {
            let element = self.cx.extracted_type(ty, &[index]).ok_or(MALFORMED)?;
            skip += match self.cx.fields(ty) {
                Some(fields) => {
                    fields[..index as usize].iter().map(|&field| self.count(field)).sum::<Result<_, _>>()?
                }
                None => index * self.count(element)?,
            };
            ty = element;
        }
        Ok(skip)
    }

    fn cast(&mut self, op: CastOp, flags: Flags, result: Row, operand: Row) -> Result<(), Unsupported> {
        use CastOp::*;
        let (out, a) = (self.lanes(result), self.lanes(operand));
        match op {
            Bitcast => self.bitcast(result, operand)?,
            FpToUi | FpToSi => {
                let (kind, width) = (self.kind(a)?, self.width(out)?);
                self.each(out, |to, i| Step::ToInteger { is_signed: op == FpToSi, kind, width, to, a: a.at(i) });
            }
            UiToFp | SiToFp => {
                let (width, kind) = (self.width(a)?, self.kind(out)?);
                self.each(out, |to, i| Step::FromInteger {
                    is_signed: op == SiToFp,
                    flags,
                    width,
                    kind,
                    to,
                    a: a.at(i),
                });
            }
            FpTrunc | FpExt => self.expand_builtin(Builtin::Each(Math::Convert), flags, result, &[operand])?,
            Trunc | ZExt | SExt | PtrToInt | IntToPtr | PtrToAddr | AddrSpaceCast => {
                let (from_width, width) = (self.width(a)?, self.width(out)?);
                let step = if from_width.max(width) <= 64 { Step::Resize } else { Step::WideResize };
                self.each(out, |to, i| step(Resize { op, flags, from_width, width, to, a: a.at(i) }));
            }
        }
        Ok(())
    }

    fn bitcast(&mut self, result: Row, operand: Row) -> Result<(), Unsupported> {
        let (from, to) = (self.leaves(operand.ty)?, self.leaves(result.ty)?);
        if from.iter().map(|leaf| leaf.kind.width()).eq(to.iter().map(|leaf| leaf.kind.width())) {
            self.copy(result.start, operand.start, result.count);
            return Ok(());
        } else if self.cx.layout().is_big_endian() {
            return Err(Unsupported("a big-endian data layout"));
        }
        let (mut source, mut from_bit) = (0, 0);
        for (to, leaf) in (result.start..).zip(to.iter()) {
            let mut to_bit = 0;
            while to_bit < leaf.kind.width() as u8 {
                let available = from.get(source).ok_or(MALFORMED)?.kind.width() as u8 - from_bit;
                let count = available.min(leaf.kind.width() as u8 - to_bit);
                self.steps.push(Step::Splice { to, a: operand.start + source as u32, from_bit, to_bit, count });
                to_bit += count;
                (source, from_bit) = if count == available { (source + 1, 0) } else { (source, from_bit + count) };
            }
        }
        Ok(())
    }

    fn address(
        &mut self,
        source: Type,
        out: Lanes,
        operands: &[Row],
        is_constant: impl Fn(usize) -> bool,
    ) -> Result<(), Unsupported> {
        let (cx, width) = (self.cx, self.width(out)?);
        for lane in out.indices() {
            let (to, mut base) = (out.at(lane), self.lanes(operands[0]).at(lane));
            let (mut ty, mut fixed) = (source, 0u64);
            for (position, &operand) in operands.iter().enumerate().skip(1) {
                let operand = self.lanes(operand);
                let (index, index_width) = (operand.at(lane), self.width(operand)?.min(64));
                let value = self.registers[index as usize];
                if position > 1 {
                    let outer = std::mem::replace(&mut ty, Type::VOID);
                    ty = cx.element_type(outer, value.bits).ok_or(MALFORMED)?;
                    if cx.fields(outer).is_some() {
                        fixed = fixed.wrapping_add(cx.field_offset(outer, value.bits as usize));
                        continue;
                    }
                }
                let scale = cx.alloc_size(ty);
                if is_constant(position) && value.is_defined() {
                    fixed = fixed.wrapping_add((Kind::Int(index_width).signed(value.bits) as u64).wrapping_mul(scale));
                } else {
                    self.steps.push(Step::Offset { index_width, width, to, base, index, scale });
                    base = to;
                }
            }
            if fixed != 0 {
                let index = self.literal(Scalar::new(fixed));
                self.steps.push(Step::Offset { index_width: 64, width, to, base, index, scale: 1 });
            } else if base != to {
                self.copy(to, base, 1);
            }
        }
        Ok(())
    }

    /// Records the steps of a call to a builtin.
    pub(crate) fn expand_builtin(
        &mut self,
        builtin: Builtin,
        flags: Flags,
        result: Row,
        operands: &[Row],
    ) -> Result<(), Unsupported> {
        match builtin {
            Builtin::Each(math) => self.apply(math, flags, result, operands, false),
            Builtin::Across(math) => self.apply(math, flags, result, operands, true),
            Builtin::Fields(functions) => {
                let fields = self.cx.fields(result.ty).filter(|fields| fields.len() == functions.len());
                let mut start = result.start;
                for (&math, &ty) in functions.iter().zip(fields.ok_or(MALFORMED)?) {
                    let count = self.count(ty)?;
                    self.apply(math, flags, Row { start, count, ty }, operands, false)?;
                    start += count;
                }
                Ok(())
            }
        }
    }

    fn apply(
        &mut self,
        math: Math,
        flags: Flags,
        result: Row,
        operands: &[Row],
        across: bool,
    ) -> Result<(), Unsupported> {
        let out = self.lanes(result);
        let overloaded = self.lanes(*operands.get(math.overloaded_operand()).ok_or(MALFORMED)?);
        let (from, kind) = (self.kind(overloaded)?, self.kind(out)?);
        if matches!(math, Math::Real(_)) && !(from.is_float() && from == kind) {
            return Err(MALFORMED);
        }
        for lane in out.indices() {
            let list = self.lists.len() as u32;
            for &operand in operands {
                let lanes = self.lanes(operand);
                self.kind(lanes)?;
                self.lists.extend(if across { lanes.indices() } else { lane..lane + 1 }.map(|lane| lanes.at(lane)));
            }
            let count = self.lists.len() as u32 - list;
            self.steps.push(Step::Math { math, flags, from, kind, to: out.at(lane), list, count });
        }
        Ok(())
    }
}
