//! Cuts of instructions and operands.

use rustc_hash::{FxHashMap, FxHashSet};
use waveopt_ir::{Body, ConstKind, Context, Editor, Inst, Op, Type, Value};

use super::{BodyCut, has_zero};
use crate::util::dead::erase_all_dead;

/// Erases what nothing uses, and what that leaves unused.
pub const DEAD: BodyCut<()> = BodyCut { targets: |_, _| vec![()], cut: |ed, _| _ = erase_all_dead(ed) };

pub const TO_ZERO: BodyCut<Inst> = BodyCut { targets: erasable, cut: |ed, insts| erase(ed, insts, |_, _| None) };

pub const TO_ONE: BodyCut<Inst> = BodyCut { targets: erasable, cut: |ed, insts| erase(ed, insts, one) };

/// Keeps a value flowing past the erased instructions, as a wrong result must to be seen.
pub const TO_FIRST_OPERAND: BodyCut<Inst> =
    BodyCut { targets: erasable, cut: |ed, insts| erase(ed, insts, |ed, inst| like_operands(ed, inst).next()) };

pub const TO_LAST_OPERAND: BodyCut<Inst> =
    BodyCut { targets: erasable, cut: |ed, insts| erase(ed, insts, |ed, inst| like_operands(ed, inst).last()) };

pub const TO_NEAREST: BodyCut<Inst> = BodyCut { targets: erasable, cut: to_nearest };

/// Makes operands zero.
pub const OPERANDS: BodyCut<(Inst, usize)> = BodyCut {
    targets: |cx, body| {
        let is_simple = |operand: Value| match operand.as_const().map(|constant| cx.const_kind(constant)) {
            Some(ConstKind::Int(_)) => true,
            _ => cx.is_zero(operand) || !has_zero(cx, body.value_type(cx, operand)),
        };
        let operands = |inst| {
            let first = usize::from(body.op(inst).signature().is_some());
            (first..body.operands(inst).len()).map(move |index| (inst, index))
        };
        body.all_insts().flat_map(operands).filter(|&(inst, index)| !is_simple(body.operand(inst, index))).collect()
    },
    cut: |ed, operands| {
        for &(inst, index) in operands {
            ed.set_operand(inst, index, ed.cx.const_zero(ed.ty(ed.operand(inst, index))));
        }
    },
};

pub fn erasable(cx: &Context, body: &Body) -> Vec<Inst> {
    let can_go = |&inst: &Inst| {
        let (op, ty) = (body.op(inst), body.inst(inst).ty);
        !op.is_terminator() && !op.is_exception_pad() && (!body.is_used(inst) || has_zero(cx, ty))
    };
    body.all_insts().filter(can_go).collect()
}

/// Erases `insts` in order. Their users get the `substitute`, or zero if there is none.
fn erase(ed: &mut Editor<'_>, insts: &[Inst], substitute: impl Fn(&Editor<'_>, Inst) -> Option<Value>) {
    for &inst in insts {
        if ed.is_used(inst) {
            let value = substitute(ed, inst).unwrap_or_else(|| ed.cx.const_zero(ed.ty(inst)).into());
            ed.replace_all_uses(inst, value);
        }
        ed.erase(inst);
    }
}

fn one(ed: &Editor<'_>, inst: Inst) -> Option<Value> {
    let (cx, ty) = (ed.cx, ed.ty(inst));
    let scalar = cx.scalar_type(ty);
    let one = cx
        .int_bits(scalar)
        .map(|_| cx.const_int(scalar, 1))
        .or(cx.float_kind(scalar).map(|_| cx.const_float(scalar, 1.0)))?;
    Some(if scalar == ty { one } else { cx.const_splat(ty, one) }.into())
}

/// The operands that could stand for `inst`, constants aside. Those of a phi with a choice may not dominate its users.
fn like_operands<'a>(ed: &'a Editor<'_>, inst: Inst) -> impl Iterator<Item = Value> + 'a {
    let has_choice = ed.op(inst) == Op::Phi && ed.incoming(inst).len() > 1;
    let fits = move |&operand: &Value| ed.ty(operand) == ed.ty(inst) && !operand.is_const() && operand != inst;
    ed.operands(inst).iter().copied().filter(fits).filter(move |operand| !has_choice || operand.as_inst().is_none())
}

/// Gives the users of each erased instruction the last value of its type that stays in its block, or an argument.
fn to_nearest(ed: &mut Editor<'_>, insts: &[Inst]) {
    let going: FxHashSet<_> = insts.iter().copied().collect();
    let arguments: FxHashMap<Type, Value> = ed.args().rev().map(|arg| (ed.ty(arg), arg.into())).collect();
    let mut substitutes = FxHashMap::default();
    for block in ed.blocks() {
        let mut last = FxHashMap::default();
        for inst in ed.insts(block) {
            let ty = ed.ty(inst);
            if going.contains(&inst) {
                substitutes.extend(last.get(&ty).or(arguments.get(&ty)).map(|&value| (inst, value)));
            } else {
                last.insert(ty, inst.into());
            }
        }
    }
    erase(ed, insts, |_, inst| substitutes.get(&inst).copied());
}
