//! `hlsl-dxil-cleanup-addrspacecast`: accesses groupshared memory through groupshared pointers.
//!
//! ```llvm
//! %p = addrspacecast [4 x i32] addrspace(3)* @g to [4 x i32]*
//! %q = getelementptr [4 x i32], [4 x i32]* %p, i32 0, i32 %i     =>  the same from @g, in address space 3
//! %v = load i32, i32* %q
//! ```
//!
//! A library function takes plain pointers, so inlining it leaves such casts. Both pointers name the same bytes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waveopt_ir::dxil::GROUPSHARED;
use waveopt_ir::{CastOp, Const, Editor, InstData, Op, Type, Value};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};

/// The pass.
pub const PASS: PassInfo =
    PassInfo::new("hlsl-dxil-cleanup-addrspacecast", "Removes casts of groupshared pointers", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let cx = ed.cx;
    let mut known = FxHashMap::default();
    for access in ed.find_insts(|data| data.op.access().is_some()).collect::<Vec<_>>() {
        let Some(pointer) = ed.accessed_pointer(access).filter(|&p| cx.address_space(ed.ty(p)) == Some(0)) else {
            continue;
        };
        if let Some(shared) = in_groupshared(ed, &mut known, pointer) {
            ed.set_operand(access, usize::from(matches!(ed.op(access), Op::Store(_))), shared);
            pass.report.count("accesses rewritten", 1);
        }
    }
    Ok(())
}

/// The operation and the operands of an instruction or a constant expression.
pub(super) fn parts(ed: &Editor<'_>, value: Value) -> Option<(Op, SmallVec<[Value; 4]>)> {
    match ed.definition(value) {
        Some((inst, op)) => Some((op, ed.operands(inst).into())),
        None => ed.cx.as_expr(value).map(|expr| (expr.op, expr.operands.iter().map(|&c| c.into()).collect())),
    }
}

/// The same address in groupshared memory, if `pointer` is computed from a cast of one.
fn in_groupshared(ed: &mut Editor<'_>, known: &mut FxHashMap<Value, Option<Value>>, pointer: Value) -> Option<Value> {
    let (mut steps, mut next) = (Vec::new(), pointer);
    let mut shared = loop {
        if ed.cx.address_space(ed.ty(next)) == Some(GROUPSHARED) {
            break next;
        }
        if let Some(&answer) = known.get(&next) {
            break answer?;
        }
        known.insert(next, None);
        let (op, operands) = parts(ed, next)?;
        matches!(op, Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast)).then_some(())?;
        steps.push((next, op));
        next = operands[0];
    };
    for (step, op) in steps.into_iter().rev() {
        let ty = ed.cx.pointer_type(ed.cx.pointee(ed.ty(step)).unwrap_or(Type::I8), GROUPSHARED);
        match op {
            Op::Cast(_) if ty == ed.ty(shared) => {}
            Op::Cast(_) => shared = rebase(ed, step, Op::Cast(CastOp::Bitcast), ty, shared)?,
            _ => shared = rebase(ed, step, op, ty, shared)?,
        }
        known.insert(step, Some(shared));
    }
    Some(shared)
}

/// A copy of one step of an address computation that starts from `base`.
fn rebase(ed: &mut Editor<'_>, step: Value, op: Op, ty: Type, base: Value) -> Option<Value> {
    let mut operands = parts(ed, step)?.1;
    operands[0] = base;
    Some(match step.as_inst() {
        Some(inst) => ed.insert(ed.position_after(inst), InstData { op, ty, ..*ed.inst(inst) }, &operands).into(),
        None => {
            let operands: Vec<Const> = operands.iter().filter_map(|operand| operand.as_const()).collect();
            ed.cx.const_expr(op, ed.cx.as_expr(step)?.flags, ty, &operands).into()
        }
    })
}
