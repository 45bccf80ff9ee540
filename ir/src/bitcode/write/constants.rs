//! Writes a block of constants.

use super::Writer;
use crate::bitcode::codes::{CASTS, encode_binary, encode_comparison, encode_flags};
use crate::bitcode::error::{Result, fault};
use crate::bitcode::records::{ConstantRecord, Rest, block};
use crate::{Const, ConstExpr, ConstKind, Context, Flags, FloatKind, Op, Type, sign_extend};

/// The bits of a number that an array or a vector can hold in its own record. LLVM 3.7 does not count `half`.
fn data_bits(cx: &Context, element: Const) -> Option<u64> {
    let is_data =
        [Type::I8, Type::I16, Type::I32, Type::I64, Type::FLOAT, Type::DOUBLE].contains(&cx.const_type(element));
    match *cx.const_kind(element) {
        ConstKind::Int(bits) | ConstKind::Float(bits) if is_data => Some(bits as u64),
        _ => None,
    }
}

/// The constants that a constant's record names.
pub(super) fn stored_parts(cx: &Context, constant: Const) -> &[Const] {
    let parts = cx.const_operands(constant);
    let is_list = cx.as_expr(constant).is_none() && cx.fields(cx.const_type(constant)).is_none();
    if is_list && parts.iter().all(|&part| data_bits(cx, part).is_some()) { &[] } else { parts }
}

impl Writer<'_> {
    /// Writes the constants in scope from this place on.
    pub(super) fn constants(&mut self, from: usize) -> Result<()> {
        if from == self.ids.constants.len() {
            return Ok(());
        }
        self.out.stream.enter(block::CONSTANTS, 4);
        let mut stated = None;
        for &constant in &self.ids.constants[from..] {
            let ty = self.cx.const_type(constant);
            if stated.replace(ty) != Some(ty) {
                self.out.put(&ConstantRecord::SetType { ty: self.ids.ty(ty) });
            }
            self.out.put(&self.constant_record(constant, ty)?);
        }
        self.out.stream.exit();
        Ok(())
    }

    fn constant_record(&self, constant: Const, ty: Type) -> Result<ConstantRecord> {
        let cx = self.cx;
        let wide =
            |words: &[u64]| ConstantRecord::WideInteger { words: words.iter().map(|&word| word as i64).collect() };
        Ok(match *cx.const_kind(constant) {
            _ if cx.is_zero(constant) => ConstantRecord::Null,
            ConstKind::Undef | ConstKind::Poison => ConstantRecord::Undef,
            ConstKind::Int(bits) => match cx.int_bits(ty) {
                Some(width @ ..=64) => ConstantRecord::Integer { value: sign_extend(bits, width) as i64 },
                _ => wide(&[bits as u64, (bits >> 64) as u64]),
            },
            ConstKind::WideInt(ref words) => wide(words),
            ConstKind::Float(bits) => match cx.float_kind(ty) {
                Some(FloatKind::X86Fp80) => {
                    ConstantRecord::Float { low: (bits >> 16) as u64, high: Some(bits as u64 & 0xffff) }
                }
                Some(FloatKind::Fp128 | FloatKind::PpcFp128) => {
                    ConstantRecord::Float { low: bits as u64, high: Some((bits >> 64) as u64) }
                }
                _ => ConstantRecord::Float { low: bits as u64, high: None },
            },
            ConstKind::Bytes(ref bytes) => match bytes.split_last() {
                Some((0, text)) if !text.contains(&0) => ConstantRecord::ZeroTerminatedString { bytes: text.into() },
                _ => ConstantRecord::String { bytes: bytes[..].into() },
            },
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
                let elements = (0..).map_while(|index| cx.const_element(constant, index));
                if stored_parts(cx, constant).is_empty() {
                    ConstantRecord::Data { elements: elements.filter_map(|element| data_bits(cx, element)).collect() }
                } else {
                    ConstantRecord::Aggregate { elements: elements.map(|element| self.ids.constant(element)).collect() }
                }
            }
            ConstKind::Expr(ref expr) => self.expression_record(expr, ty)?,
            _ => return Err(fault!("DXIL has no constant such as {}", crate::text::const_text(cx, constant))),
        })
    }

    fn expression_record(&self, expr: &ConstExpr, ty: Type) -> Result<ConstantRecord> {
        let operands: Rest<_> = expr.operands.iter().map(|&operand| self.ids.typed_constant(operand)).collect();
        Ok(match (expr.op, &operands[..]) {
            (Op::Binary(op), &[(_, lhs), (_, rhs)]) => ConstantRecord::Binary {
                operator: encode_binary(op)?,
                lhs,
                rhs,
                flags: encode_flags(expr.op, expr.flags),
            },
            (Op::Cast(op), &[value]) => ConstantRecord::Cast { operator: CASTS.encode(op)?, value },
            (Op::Gep(source), _) if expr.flags.contains(Flags::INBOUNDS) => {
                ConstantRecord::InBoundsAddress { source: self.ids.ty(source), operands }
            }
            (Op::Gep(source), _) => ConstantRecord::Address { source: self.ids.ty(source), operands },
            (Op::Select, &[(_, condition), (_, then), (_, otherwise)]) => {
                ConstantRecord::Select { condition, then, otherwise }
            }
            (Op::ExtractElement, &[vector, index]) => ConstantRecord::ExtractElement { vector, index },
            (Op::InsertElement, &[(_, vector), (_, element), index]) => {
                ConstantRecord::InsertElement { vector, element, index }
            }
            (Op::ShuffleVector, &[lhs, (_, rhs), (_, mask)]) if lhs.0 == self.ids.ty(ty) => {
                ConstantRecord::Shuffle { lhs: lhs.1, rhs, mask }
            }
            (Op::ShuffleVector, &[lhs, (_, rhs), (_, mask)]) => ConstantRecord::ResizingShuffle { lhs, rhs, mask },
            (Op::ICmp(_) | Op::FCmp(_), &[lhs, (_, rhs)]) => {
                ConstantRecord::Compare { lhs, rhs, predicate: encode_comparison(expr.op) }
            }
            (op, _) => return Err(fault!("DXIL has no constant `{}`", op.keyword())),
        })
    }
}
