//! The plain instructions, operands and attachments that DXIL does not allow, and what takes their place.
//!
//! Each change picks one of the behaviours that the original allowed: `undef` may be zero, and a path that never runs
//! may return.

use waveopt_ir::dxil::{DxOp, Target, Traits, op_args, op_of};
use waveopt_ir::effects::Intrinsic;
use waveopt_ir::{BinaryOp, Body, Context, Editor, Inst, InstData, Op, Type, Value};

/// Whether the validator accepts an attachment of this kind on this instruction.
pub(super) fn allows_attachment(kind: &str, op: Op, target: Target) -> bool {
    match kind {
        "dx.precise" | "llvm.loop" | "tbaa" | "range" | "noalias" | "alias.scope" | "DIAssignID" => true,
        "dx.controlflow.hints" => op.is_terminator(),
        "dx.nonuniform" => matches!(op, Op::Gep(_)) && (target.is_library() || target.stage.is_none()),
        _ => op.is_debug(),
    }
}

/// Whether this operand of an instruction may be `undef`.
pub(super) fn allows_undef(op: Op, operand: usize) -> bool {
    match op {
        Op::InsertElement | Op::InsertValue(_) | Op::Store(_) => operand == 0,
        Op::ShuffleVector => operand == 1,
        _ => op == Op::Phi || op.signature().is_some() || op.is_debug(),
    }
}

/// Whether an `unreachable` follows an operation that ends the shader, the one place where it is allowed.
pub(super) fn follows_last_operation(cx: &Context, body: &Body, unreachable: Inst) -> bool {
    let previous = std::iter::successors(body.previous_inst(unreachable), |&inst| body.previous_inst(inst));
    let call = previous.into_iter().find(|&inst| !body.op(inst).is_debug());
    call.and_then(|call| op_of(cx, body, call)).is_some_and(|op| op.has(Traits::NO_RETURN))
}

/// Rewrites an instruction that is no DXIL operation, and says whether it had to.
pub(super) fn lower(ed: &mut Editor<'_>, inst: Inst, target: Target) -> bool {
    let (cx, data, revision) = (ed.cx, *ed.inst(inst), ed.revision());
    for index in 0..ed.operands(inst).len() {
        let operand = ed.operand(inst, index);
        if cx.is_undefined(operand) && !allows_undef(data.op, index) {
            ed.set_operand(inst, index, cx.const_zero(ed.ty(operand)));
        }
    }
    match data.op {
        Op::FNeg => {
            let operands = [cx.const_float(data.ty, -0.0).into(), ed.operand(inst, 0)];
            ed.rewrite(inst, InstData { op: Op::Binary(BinaryOp::FSub), ..data }, &operands);
        }
        // DXIL has no poison: a value that is computed is some one value.
        Op::Freeze => ed.replace_and_erase(inst, ed.operand(inst, 0)),
        Op::Unreachable if target.stage.is_some() && !follows_last_operation(cx, ed, inst) => {
            let result = cx.as_function(cx.global(ed.function()).value_type).map(|function| function.result);
            let zero = result.filter(|&ty| ty != Type::VOID).map(|ty| Value::from(cx.const_zero(ty)));
            ed.rewrite(inst, InstData { op: Op::Ret, ..data }, zero.as_slice());
        }
        Op::Call(_) => match Intrinsic::of(cx, ed, inst) {
            Some(Intrinsic::Hint) => ed.erase(inst),
            Some(marker) if marker.is_lifetime_marker() && !target.has_lifetime_markers() => ed.erase(inst),
            _ => {}
        },
        _ => {}
    }
    ed.revision() != revision
}

/// Makes zeros of the `undef` lanes that a store to a UAV writes, which the validator takes for a mistake.
pub(super) fn define_stored_lanes(ed: &mut Editor<'_>, call: Inst, op: DxOp) {
    let first = match op {
        DxOp::BufferStore | DxOp::RawBufferStore => 3,
        DxOp::TextureStore | DxOp::TextureStoreSample => 4,
        _ => return,
    };
    let mask = ed.cx.as_uint(op_args(ed, call)[first + 4]).unwrap_or(0);
    for lane in (0..4).filter(|lane| mask >> lane & 1 != 0) {
        let value = op_args(ed, call)[first + lane];
        if ed.cx.is_undefined(value) {
            ed.set_operand(call, 2 + first + lane, ed.cx.const_zero(ed.ty(value)));
        }
    }
}
