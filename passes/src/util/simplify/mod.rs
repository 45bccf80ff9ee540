//! Finds a value that already exists, or a constant, that an instruction can be replaced by.
//!
//! The result always refines the instruction: it may be defined where the instruction was `undef` or poison, and never
//! the reverse. No rule looks further than a few instructions, so each call takes constant time, phis aside.

mod compare;
mod composite;
mod float;
mod integer;
mod memory;

pub use memory::{holds_loop_together, known_contents};

use waveopt_ir::analysis::Dominators;
use waveopt_ir::dxil::{DxOp, op_args, op_of};
use waveopt_ir::eval::fold_inst;
use waveopt_ir::{BinaryOp, Body, CastOp, ConstKind, Context, Dialect, Flags, Inst, IntPredicate, Op, Type, Value};

/// The simpler value of `inst`, which must be reachable. With `dominators`, more phis simplify.
pub fn simplify(cx: &Context, body: &Body, dominators: Option<&Dominators>, inst: Inst) -> Option<Value> {
    let (data, operands) = (body.inst(inst), body.operands(inst));
    if operands.iter().all(|operand| operand.is_const())
        && !data.flags.contains(Flags::MUST_TAIL)
        && let Some(constant) = fold_inst(cx, body, inst)
    {
        return Some(constant.into());
    }
    let rules = Rules { cx, body, ty: data.ty, flags: data.flags };
    let simpler = match (data.op, operands) {
        (Op::Binary(op), &[left, right]) if op.is_float() => rules.float_binary(op, left, right),
        (Op::Binary(op), &[left, right]) => rules.integer_binary(op, left, right),
        (Op::FNeg, &[value]) => rules.negated(value),
        (Op::ICmp(predicate), &[left, right]) => rules.compare_integers(predicate, left, right),
        (Op::FCmp(predicate), &[left, right]) => rules.compare_floats(predicate, left, right),
        (Op::Cast(op), &[value]) => rules.cast(op, value),
        (Op::Select, &[condition, yes, no]) => rules.select(condition, yes, no),
        (Op::Freeze, &[value]) => rules.cannot_be_poison(value).then_some(value),
        (Op::Phi, _) => rules.phi(dominators, inst),
        (Op::ExtractElement, &[vector, index]) => rules.extract_element(vector, index),
        (Op::InsertElement, &[vector, element, index]) => rules.insert_element(vector, element, index),
        (Op::ShuffleVector, &[left, right, mask]) => rules.shuffle(left, right, mask),
        (Op::ExtractValue(indices), &[aggregate]) => rules.extract_value(aggregate, cx.indices(indices)),
        (Op::InsertValue(indices), &[aggregate, element]) => {
            (rules.made_by(element, Op::ExtractValue(indices)) == Some([aggregate])).then_some(aggregate)
        }
        (Op::Gep(_), _) => rules.address(data.op, operands),
        (Op::Load(_), _) => rules.load(inst),
        (Op::Call(_), &[_, _, first, ..]) if !first.is_const() && operands.len() <= 4 => rules.dx_op(inst),
        _ => None,
    };
    simpler.filter(|&value| value != inst)
}

/// The instruction being simplified, but for its operands.
#[derive(Clone, Copy)]
struct Rules<'a> {
    cx: &'a Context,
    body: &'a Body,
    ty: Type,
    flags: Flags,
}

impl Rules<'_> {
    fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.cx, value)
    }

    /// The operands of `value`, if `op` made it.
    #[inline]
    fn made_by<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        let (inst, _) = self.body.definition(value).filter(|found| found.1 == op)?;
        self.body.operands(inst).try_into().ok()
    }

    /// The other operand of the commutative `op` that made `value` from `known`.
    #[inline]
    fn partner(&self, value: Value, op: BinaryOp, known: Value) -> Option<Value> {
        let [left, right] = self.made_by(value, Op::Binary(op))?;
        if left == known { Some(right) } else { (right == known).then_some(left) }
    }

    /// A scalar constant itself, or the one in every lane of a vector.
    #[inline]
    fn lane(&self, value: Value) -> Option<Value> {
        let constant = value.as_const()?;
        Some(match self.cx.const_kind(constant) {
            ConstKind::Splat(lane) => (*lane).into(),
            ConstKind::Zero => self.cx.const_zero(self.cx.scalar_type(self.type_of(value))).into(),
            _ => value,
        })
    }

    /// The signed value of an integer constant, or of every lane.
    #[inline]
    fn int(&self, value: Value) -> Option<i64> {
        self.cx.as_int(self.lane(value)?)
    }

    fn constant(&self, value: i128) -> Option<Value> {
        Some(self.cx.const_int(self.ty, value).into())
    }

    /// Whether a value is one fixed thing: neither poison nor `undef`.
    fn cannot_be_poison(&self, value: Value) -> bool {
        let is_number = |lane| self.cx.as_int(lane).is_some() || self.cx.as_float(lane).is_some();
        self.lane(value).is_some_and(is_number) || self.made_by::<1>(value, Op::Freeze).is_some()
    }

    /// Whether `value` is a legal choice for `blank`. Anything is for poison, but poison is not for `undef`.
    fn can_fill(&self, blank: Value, value: Value) -> bool {
        blank.as_const().is_some_and(|blank| match self.cx.const_kind(blank) {
            ConstKind::Poison => true,
            ConstKind::Undef => self.cx.dialect == Dialect::Dxil || self.cannot_be_poison(value),
            _ => false,
        })
    }

    fn cast(&self, op: CastOp, value: Value) -> Option<Value> {
        use CastOp::*;
        if op == Bitcast && self.type_of(value) == self.ty {
            return Some(value);
        }
        let Some((inner, Op::Cast(first))) = self.body.definition(value) else { return self.cast_address(op, value) };
        let source = self.body.operand(inner, 0);
        let undoes = matches!((first, op), (ZExt | SExt, Trunc) | (Bitcast, Bitcast) | (FpExt, FpTrunc));
        (undoes && self.type_of(source) == self.ty).then_some(source)
    }

    fn select(&self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        if let Some(known) = self.int(condition) {
            return Some(if known != 0 { yes } else { no });
        }
        if yes == no || self.can_fill(no, yes) || self.cx.is_undefined(condition) {
            return Some(yes);
        }
        if self.can_fill(yes, no) {
            return Some(no);
        }
        let is_or_has = |arm, truth| arm == condition || self.int(arm) == Some(truth);
        if self.type_of(condition) == self.ty && is_or_has(yes, -1) && is_or_has(no, 0) {
            return Some(condition);
        }
        // Equal pointers can still differ in what they may access.
        let (test, Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne))) = self.body.definition(condition)?
        else {
            return None;
        };
        let compared = self.body.operands(test);
        let is_integer = self.cx.int_bits(self.cx.scalar_type(self.ty)).is_some();
        (is_integer && (compared == [yes, no] || compared == [no, yes])).then_some(if predicate == IntPredicate::Eq {
            no
        } else {
            yes
        })
    }

    fn phi(&self, dominators: Option<&Dominators>, phi: Inst) -> Option<Value> {
        let (mut only, mut blank) = (None, None);
        for (value, _) in self.body.incoming(phi).filter(|incoming| incoming.0 != phi) {
            if self.cx.is_undefined(value) {
                // `undef` is the stricter of the two.
                blank = blank.filter(|&blank| blank != self.cx.const_poison(self.ty)).or(Some(value));
            } else if *only.get_or_insert(value) != value {
                return None;
            }
        }
        let (Some(value), Some(blank)) = (only, blank) else {
            return only.or(blank).filter(|&value| self.is_ready(value));
        };
        let is_above = |inst| {
            dominators.is_some_and(|tree| tree.strictly_dominates(self.body.block_of(inst), self.body.block_of(phi)))
        };
        (self.can_fill(blank, value) && self.is_ready(value) && value.as_inst().is_none_or(is_above)).then_some(value)
    }

    /// The result of an `invoke` exists only on one edge out of its block.
    fn is_ready(&self, value: Value) -> bool {
        self.body.definition(value).is_none_or(|(_, op)| !op.is_terminator())
    }

    fn dx_op(&self, call: Inst) -> Option<Value> {
        use DxOp::*;
        let (op, args) = (op_of(self.cx, self.body, call)?, op_args(self.body, call));
        let inner = args[0].as_inst().and_then(|inner| op_of(self.cx, self.body, inner));
        let gives_operand = match (op, inner) {
            (IMax | IMin | UMax | UMin, _) => args[0] == args[1],
            (FAbs, Some(FAbs | Saturate)) | (Saturate, Some(Saturate)) => true,
            (Round_ne | Round_ni | Round_pi | Round_z, Some(Round_ne | Round_ni | Round_pi | Round_z)) => true,
            _ => false,
        };
        (gives_operand && self.type_of(args[0]) == self.ty).then_some(args[0])
    }
}
