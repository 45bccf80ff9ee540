//! Identities of integer arithmetic.

use waveopt_ir::BinaryOp::{self, *};
use waveopt_ir::{CastOp, Flags, Op, Value};

use super::Rules;

/// How far [`Rules::possible_bits`] looks.
const DEPTH: u32 = 2;

fn ones(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

/// Every bit up to the highest that is set.
fn smear(bits: u64) -> u64 {
    ones(64 - bits.leading_zeros())
}

impl Rules<'_> {
    pub(super) fn integer_binary(&self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (left, right) = if op.is_commutative() && left.is_const() { (right, left) } else { (left, right) };
        if let Some(simpler) = self.int(right).and_then(|constant| self.with_constant(op, left, right, constant)) {
            return Some(simpler);
        }
        match op {
            And | Or if left == right => Some(left),
            Sub | Xor | URem | SRem if left == right => self.constant(0),
            UDiv | SDiv if left == right => self.constant(1),
            Add | And | Or | Xor => self.cancel(op, left, right).or_else(|| self.cancel(op, right, left)),
            Sub => self.partner(left, Add, right).or_else(|| match self.made_by(right, Op::Binary(Sub))? {
                [minuend, subtrahend] if minuend == left => Some(subtrahend),
                _ => None,
            }),
            Mul => None,
            _ if self.int(left) == Some(0) || op == AShr && self.int(left) == Some(-1) => Some(left),
            URem | SRem => {
                self.made_by(left, Op::Binary(op)).and_then(|[_, divisor]| (divisor == right).then_some(left))
            }
            LShr => self.undo(left, Shl, Flags::NUW, right),
            AShr => self.undo(left, Shl, Flags::NSW, right),
            Shl => self.undo(left, LShr, Flags::EXACT, right).or_else(|| self.undo(left, AShr, Flags::EXACT, right)),
            UDiv => self.undo(left, Mul, Flags::NUW, right),
            SDiv => self.undo(left, Mul, Flags::NSW, right),
            _ => None,
        }
    }

    fn with_constant(&self, op: BinaryOp, left: Value, right: Value, constant: i64) -> Option<Value> {
        match (op, constant) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, 0) | (Mul | UDiv | SDiv, 1) | (And, -1) => Some(left),
            (Mul | And, 0) | (Or, -1) => Some(right),
            (URem | SRem, 1) | (SRem, -1) => self.constant(0),
            (And | Or | URem | UDiv | LShr, _) => {
                let width = self.width(left)?;
                let (possible, constant) = (self.possible_bits(left), constant as u64 & ones(width));
                match op {
                    And if possible & !constant == 0 => Some(left),
                    And if possible & constant == 0 => self.constant(0),
                    Or if possible & !constant == 0 => Some(right),
                    URem if possible < constant => Some(left),
                    UDiv if possible < constant => self.constant(0),
                    LShr if constant < width.into() && possible >> constant == 0 => self.constant(0),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// `compound op other`, where `compound` is made from `other`.
    fn cancel(&self, op: BinaryOp, compound: Value, other: Value) -> Option<Value> {
        let (inst, Op::Binary(inner)) = self.body.definition(compound)? else { return None };
        if (op, inner) == (Add, Sub) {
            return (self.body.operand(inst, 1) == other).then(|| self.body.operand(inst, 0));
        }
        let rest = self.partner(compound, inner, other)?;
        match (op, inner) {
            (And, And) | (Or, Or) => Some(compound),
            (And, Or) | (Or, And) => Some(other),
            (Xor, Xor) => Some(rest),
            (And, Xor) if self.int(rest) == Some(-1) => self.constant(0),
            (Or | Add, Xor) if self.int(rest) == Some(-1) => Some(rest),
            _ => None,
        }
    }

    /// `x`, if `value` is `x op amount` with a flag that says no bit was lost.
    fn undo(&self, value: Value, op: BinaryOp, flag: Flags, amount: Value) -> Option<Value> {
        let [source, by] = self.made_by(value, Op::Binary(op))?;
        (by == amount && self.body.inst(value.as_inst()?).flags.contains(flag)).then_some(source)
    }

    /// The bits in a lane of an integer, up to 64.
    pub(super) fn width(&self, value: Value) -> Option<u32> {
        self.cx.int_bits(self.cx.scalar_type(self.type_of(value))).filter(|&bits| bits <= 64)
    }

    /// The bits that may be set in any lane.
    pub(super) fn possible_bits(&self, value: Value) -> u64 {
        self.width(value).map_or(u64::MAX, |width| self.bits_within(value, width, DEPTH))
    }

    fn bits_within(&self, value: Value, width: u32, depth: u32) -> u64 {
        let all = ones(width);
        let Some((inst, op)) = self.body.definition(value).filter(|_| depth > 0) else {
            return self.int(value).map_or(all, |constant| constant as u64 & all);
        };
        let of = |index| self.bits_within(self.body.operand(inst, index), width, depth - 1);
        let constant = || self.int(self.body.operand(inst, 1)).map(|constant| constant as u64 & all);
        let shift = || constant().filter(|&amount| amount < width.into());
        all & match op {
            Op::Binary(And) => of(0) & of(1),
            Op::Binary(Or | Xor) => of(0) | of(1),
            Op::Binary(Add) => of(0).checked_add(of(1)).map_or(all, smear),
            Op::Binary(Shl) => shift().map_or(all, |amount| of(0) << amount),
            Op::Binary(LShr) => shift().map_or(all, |amount| of(0) >> amount),
            Op::Binary(URem) => constant().map_or(all, |divisor| smear(divisor.wrapping_sub(1))),
            Op::Binary(UDiv) => constant().and_then(|divisor| of(0).checked_div(divisor)).map_or(all, smear),
            Op::Select => of(1) | of(2),
            Op::Cast(CastOp::ZExt) => self.width(self.body.operand(inst, 0)).map_or(all, ones),
            _ => all,
        }
    }
}
