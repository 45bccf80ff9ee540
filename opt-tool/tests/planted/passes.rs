//! Passes with planted faults.

use std::hint::black_box;

use waveopt_ir::{BinaryOp, Editor, Inst, Op, Position, Value};
use waveopt_passes::manager::{FunctionContext, Pass, PassError, PassInfo, PassResult, Registry};

/// The faults fire on a multiplication by this.
pub const TRIGGER: u64 = 48_271;

pub fn registry() -> Registry {
    let passes = [
        PassInfo::new("panic", "", |_| on_trigger(|_, _| panic!("planted"))),
        PassInfo::new("refuse", "", |_| {
            on_trigger(|ed, inst| Err(PassError::new(format!("%{} is planted", ed.name_str(inst)))))
        }),
        PassInfo::new("crash", "", |_| on_trigger(|_, _| std::process::exit(70))),
        PassInfo::new("hang", "", |_| on_trigger(|_, _| hang())),
        PassInfo::new("invalid", "", |_| on_trigger(use_before_definition)),
        PassInfo::new("miscompile", "", |_| on_trigger(add_instead)),
        PassInfo::new("quadratic", "", |_| Pass::function(quadratic)),
        PassInfo::new("exponential", "", |_| Pass::function(exponential)),
        PassInfo::new("unshare", "", |_| Pass::function(unshare)),
    ];
    passes.into_iter().fold(Registry::builtin(), Registry::with)
}

fn on_trigger(fault: fn(&mut Editor<'_>, Inst) -> PassResult) -> Pass {
    Pass::function(move |ed: &mut Editor<'_>, _: &mut FunctionContext<'_>| {
        let is_trigger = |&inst: &Inst| {
            ed.op(inst) == Op::Binary(BinaryOp::Mul) && ed.cx.as_uint(ed.operand(inst, 1)) == Some(TRIGGER)
        };
        let trigger = ed.all_insts().find(is_trigger);
        trigger.map_or(Ok(()), |inst| fault(ed, inst))
    })
}

fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

fn use_before_definition(ed: &mut Editor<'_>, inst: Inst) -> PassResult {
    if let Some(operand) = ed.operand(inst, 0).as_inst() {
        ed.move_to(inst, Position::Before(operand));
    }
    Ok(())
}

fn add_instead(ed: &mut Editor<'_>, inst: Inst) -> PassResult {
    ed.set_op(inst, Op::Binary(BinaryOp::Add));
    Ok(())
}

/// Finds each instruction's place by counting from the top.
fn quadratic(ed: &mut Editor<'_>, _: &mut FunctionContext<'_>) -> PassResult {
    for inst in ed.all_insts() {
        black_box(ed.all_insts().position(|other| other == inst));
    }
    Ok(())
}

fn arithmetic(ed: &Editor<'_>, value: Value) -> Option<Inst> {
    value.as_inst().filter(|&inst| matches!(ed.op(inst), Op::Binary(BinaryOp::Add | BinaryOp::Mul)))
}

fn returned(ed: &Editor<'_>) -> Option<Inst> {
    ed.all_insts().find(|&inst| ed.op(inst) == Op::Ret && !ed.operands(inst).is_empty())
}

/// Measures the returned expression as a tree, forgetting what it has seen.
fn exponential(ed: &mut Editor<'_>, _: &mut FunctionContext<'_>) -> PassResult {
    fn size(ed: &Editor<'_>, inst: Inst) -> u64 {
        1 + ed
            .operands(inst)
            .iter()
            .filter_map(|&operand| arithmetic(ed, operand))
            .map(|inner| size(ed, inner))
            .sum::<u64>()
    }
    black_box(returned(ed).map(|ret| size(ed, ret)));
    Ok(())
}

/// Copies the returned expression until it is a tree.
fn unshare(ed: &mut Editor<'_>, _: &mut FunctionContext<'_>) -> PassResult {
    let mut pending: Vec<_> = returned(ed).into_iter().collect();
    while let Some(user) = pending.pop() {
        for index in 0..ed.operands(user).len() {
            if let Some(original) = arithmetic(ed, ed.operand(user, index)) {
                let copy = ed.insert_copy(Position::Before(user), original);
                ed.set_operand(user, index, copy);
                pending.push(copy);
            }
        }
    }
    Ok(())
}
