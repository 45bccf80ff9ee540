//! Identities of floating-point arithmetic. Those that fail for a signed zero or a NaN need the flag that allows it.

use waveopt_ir::BinaryOp::{self, *};
use waveopt_ir::{Flags, Op, Value};

use super::Rules;

impl Rules<'_> {
    pub(super) fn float(&self, value: Value) -> Option<f64> {
        // Wider formats do not survive the trip through `f64`.
        let lane = self.lane(value)?;
        self.cx.float_kind(self.type_of(lane)).filter(|kind| kind.bits() <= 64).and(self.cx.as_float(lane))
    }

    fn is_exactly(&self, value: Value, number: f64) -> bool {
        self.float(value).is_some_and(|found| found.to_bits() == number.to_bits())
    }

    pub(super) fn float_binary(&self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        let (left, right) = if op.is_commutative() && left.is_const() { (right, left) } else { (left, right) };
        let allows = |flags| self.flags.contains(flags);
        let number = |number| Some(self.cx.const_float(self.ty, number).into());
        match (op, self.float(right)) {
            (FMul | FDiv, Some(1.0)) => Some(left),
            (FAdd | FSub, Some(zero @ 0.0)) if zero.is_sign_negative() == (op == FAdd) || allows(Flags::NSZ) => {
                Some(left)
            }
            (FMul, Some(0.0)) if allows(Flags::NNAN | Flags::NSZ) => number(0.0),
            (FSub, _) if left == right && allows(Flags::NNAN) => number(0.0),
            (FDiv, _) if left == right && allows(Flags::NNAN) => number(1.0),
            (FSub, _) if self.is_exactly(left, -0.0) => self.negated(right),
            _ => None,
        }
    }

    /// `x`, if `value` is `-x`.
    pub(super) fn negated(&self, value: Value) -> Option<Value> {
        if let Some([source]) = self.made_by(value, Op::FNeg) {
            return Some(source);
        }
        let [zero, source] = self.made_by(value, Op::Binary(FSub))?;
        self.is_exactly(zero, -0.0).then_some(source)
    }
}
