//! Erasing instructions that nothing uses and that do nothing else.

use waveopt_ir::effects::is_removable;
use waveopt_ir::{Body, CastOp, Context, Editor, Inst, Op};

/// Whether an instruction is still there, is unused and has no side effect.
#[inline]
pub fn is_dead(cx: &Context, body: &Body, inst: Inst) -> bool {
    !body.is_used(inst) && !body.is_erased(inst) && is_removable(cx, body, inst)
}

/// Erases the dead ones among `candidates`, and all that dies with them. Returns how many went.
///
/// A candidate may be live, repeated or erased already. The list is left empty, so it can be used again.
pub fn erase_dead(ed: &mut Editor<'_>, candidates: &mut Vec<Inst>) -> usize {
    let mut erased = 0;
    while let Some(inst) = candidates.pop() {
        if is_dead(ed.cx, ed, inst) {
            candidates.extend(ed.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            if ed.op(inst) == Op::Cast(CastOp::Bitcast) {
                describe_source_instead(ed, inst);
            }
            ed.erase(inst);
            erased += 1;
        }
    }
    erased
}

/// Erases every dead instruction of a function. Returns how many went.
pub fn erase_all_dead(ed: &mut Editor<'_>) -> usize {
    let mut unused = Vec::new();
    for block in ed.blocks() {
        unused.extend(ed.insts(block).filter(|&inst| is_dead(ed.cx, ed, inst)));
    }
    erase_dead(ed, &mut unused)
}

/// A bitcast keeps every bit, so a debugger can read the variable from its operand.
fn describe_source_instead(ed: &mut Editor<'_>, cast: Inst) {
    let source = ed.operand(cast, 0);
    for used in ed.debug_uses(cast).collect::<Vec<_>>() {
        ed.set_operand(used.user, used.index, source);
    }
}
