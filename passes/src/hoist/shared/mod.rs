//! Hoistable instructions: a function in which each pure computation exists once, as far out as its operands allow.
//!
//! ```llvm
//! then:  %a = add i32 %x, 1            entry: %a = add i32 %x, 1
//!        call void @f(i32 %a)     =>   then:  call void @f(i32 %a)
//! else:  %b = add i32 1, %x            else:  call void @g(i32 %a)
//!        call void @g(i32 %b)
//! ```
//!
//! An instruction is *shared* if it is deduplicated and harmless to run anywhere. It has one instance for its opcode,
//! type and operands. If it is also hoistable, it stands in its *home*: the innermost block that defines one of its
//! operands. A witness table is shared but not hoistable: it moves only as far as it must to dominate its uses.
//!
//! That is legal because such an instruction is not convergent, reads nothing and cannot trap, so only its operands
//! decide its result. [`Hoisted`] keeps a function in this form while it is edited.

mod editor;
mod order;

pub use editor::{Hoisted, Instance, Ordinary, Shared};

use waveopt_ir::analysis::Dominators;
use waveopt_ir::effects::{Effect, Effects};
use waveopt_ir::{Block, Body, Context, Editor, Inst, text};

use super::key::ValueTable;
use super::motion::is_value;
use crate::manager::{FunctionContext, Pass, PassError, PassInfo, PassResult};

/// The pass that makes the form.
pub const PASS: PassInfo =
    PassInfo::new("hoist", "Keeps one instance of each pure computation, as far out as its operands allow", |_| {
        Pass::function(run)
    });

/// The pass that checks it.
pub const VERIFY: PassInfo =
    PassInfo::new("verify-hoisted", "Fails unless each function is in the form that `hoist` gives", |_| {
        Pass::function(verify)
    });

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let hoisted = Hoisted::new(ed.reborrow(), pass.effects, pass.analyses);
    pass.report.count("instructions merged", hoisted.merged);
    pass.report.count("instructions hoisted", hoisted.moved);
    Ok(())
}

fn verify(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    check(ed.cx, ed, pass.effects, &pass.analyses.dominators(ed)).map_err(PassError::new)
}

/// Checks that a function is in the hoisted form. Unreachable blocks are exempt.
pub fn check(cx: &Context, body: &Body, effects: &Effects, dominators: &Dominators) -> Result<(), String> {
    let mut instances = ValueTable::with_capacity(body.inst_count());
    let shown = |inst: Inst| text::describe(cx, body, inst);
    for inst in dominators.preorder().iter().flat_map(|&block| body.insts(block)) {
        let Some(effect) = shared_effect(cx, body, effects, inst) else { continue };
        let first = *instances.leader(body, inst, ());
        if first != inst {
            return Err(format!("`{}` repeats `{}`", shown(inst), shown(first)));
        }
        let home = home(body, dominators, inst);
        if effect.is_hoistable() && home != body.block_of(inst) {
            return Err(format!("`{}` belongs in {}", shown(inst), text::operand_text(cx, body, home)));
        }
    }
    Ok(())
}

/// The effect of an instruction, if it is a shared one.
fn shared_effect(cx: &Context, body: &Body, effects: &Effects, inst: Inst) -> Option<Effect> {
    let effect = effects.of(cx, body, inst);
    // The result of an `invoke` exists on one edge only, so what uses it has no one block for a home.
    let uses_edge_value = || {
        body.operands(inst).iter().any(|&operand| body.definition(operand).is_some_and(|(_, op)| op.is_terminator()))
    };
    let is_shared = effect.is_deduplicated() && effect.is_speculatable() && !effect.contains(Effect::UNIFORM_OPERAND);
    (is_shared && is_value(body, inst, effect) && !uses_edge_value()).then_some(effect)
}

/// The outermost block in which all the operands exist. A `catchswitch` block holds nothing, so it is passed over.
fn home(body: &Body, dominators: &Dominators, inst: Inst) -> Block {
    let blocks = body.operands(inst).iter().filter_map(|operand| Some(body.block_of(operand.as_inst()?)));
    let home = blocks.max_by_key(|&block| dominators.depth(block)).unwrap_or(body.entry());
    if holds_code(body, home) { home } else { body.block_of(inst) }
}

fn holds_code(body: &Body, block: Block) -> bool {
    body.terminator(block).is_some_and(|terminator| !body.op(terminator).is_exception_pad())
}
