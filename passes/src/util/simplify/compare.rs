//! Comparisons whose answer is known, or is one of their operands.

use waveopt_ir::IntPredicate::{self, *};
use waveopt_ir::{CastOp, Flags, FloatPredicate, Op, Value};

use super::Rules;

impl Rules<'_> {
    fn answer(&self, truth: bool) -> Option<Value> {
        self.constant(truth.into())
    }

    pub(super) fn compare_integers(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
        if left == right {
            return self.answer(matches!(predicate, Eq | Uge | Ule | Sge | Sle));
        }
        let (predicate, left, right) =
            if left.is_const() { (predicate.swapped(), right, left) } else { (predicate, left, right) };
        let (constant, width) = (self.int(right)?, self.width(left)?);
        if let Some((flag, when_set)) = self.flag_inside(left)
            && (matches!((predicate, constant), (Ne | Ugt, 0)) || (predicate, constant) == (Eq, when_set))
        {
            return Some(flag);
        }
        let (possible, top) = (self.possible_bits(left), 1i128 << (width - 1));
        let (low, high, constant) = match predicate.is_signed() {
            true if i128::from(possible) >= top => (-top, top - 1, constant.into()),
            true => (0, possible.into(), constant.into()),
            false => (0, possible.into(), i128::from(constant) & (2 * top - 1)),
        };
        let at = |end: i128| match predicate {
            Ugt | Sgt => end > constant,
            Uge | Sge => end >= constant,
            Ult | Slt => end < constant,
            _ => end <= constant,
        };
        match predicate {
            Eq | Ne if constant as u64 & !possible != 0 => self.answer(predicate == Ne),
            Eq | Ne => None,
            _ if at(low) == at(high) => self.answer(at(low)),
            _ => None,
        }
    }

    /// The `i1` that a value is or extends, and the value when that is true.
    fn flag_inside(&self, value: Value) -> Option<(Value, i64)> {
        let (flag, when_set) = match self.body.definition(value) {
            Some((cast, Op::Cast(CastOp::ZExt))) => (self.body.operand(cast, 0), 1),
            Some((cast, Op::Cast(CastOp::SExt))) => (self.body.operand(cast, 0), -1),
            _ => (value, -1),
        };
        (self.type_of(flag) == self.ty).then_some((flag, when_set))
    }

    pub(super) fn compare_floats(&self, predicate: FloatPredicate, left: Value, right: Value) -> Option<Value> {
        const EQUAL: u8 = 1;
        const UNORDERED: u8 = 8;
        let mut outcomes = if left == right { EQUAL | UNORDERED } else { 0b1111 };
        if [left, right].into_iter().any(|value| self.float(value).is_some_and(f64::is_nan)) {
            outcomes = UNORDERED;
        } else if self.flags.contains(Flags::NNAN) {
            outcomes &= !UNORDERED;
        }
        match predicate as u8 & outcomes {
            0 => self.answer(false),
            accepted if accepted == outcomes => self.answer(true),
            _ => None,
        }
    }
}
