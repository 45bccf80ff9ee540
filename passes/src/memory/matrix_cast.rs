//! `matrixbitcastlower`: removes the view of flat storage as a matrix, which linking and inlining leave behind.
//!
//! ```text
//! %m = bitcast [4 x float]* %flat to %class.matrix.float.2.2*
//! %p = bitcast %class.matrix.float.2.2* %m to <4 x float>*    =>    ; four scalar loads from %flat, and four inserts
//! %v = load <4 x float>, <4 x float>* %p
//! ```
//!
//! Each access is pointed at the same bytes through the storage's own type. It stays a vector where the target keeps
//! the vector and the storage holds one. Nothing is transposed. A view that is passed to a call stays for that call.
//!
//! With `all`, any cast to a pointer to vectors or to an aggregate is such a view. Libraries for different shader
//! models leave those, since one flattens the arrays that the other keeps.

use waveopt_ir::{CastOp, Context, Editor, Inst, Op, Type, Value};

use super::storage::{
    GlobalIndex, MAX_DEPTH, Placer, Role, Root, Slot, Storage, Transfer, innermost, is_matrix, is_own_variable,
    local_variable,
};
use crate::manager::{FunctionContext, Pass, PassInfo, PassOption, PassResult};

/// The registry entry.
pub const PASS: PassInfo = PassInfo::new("matrixbitcastlower", "Remove pointer casts to matrix types", |options| {
    let views = if options.flag("all") { Views::All } else { Views::Matrices };
    Pass::function(move |ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>| run(ed, pass, views))
})
.options(&[PassOption::flag("all", "Remove casts to vectors, arrays and structs too")]);

/// The views to remove.
#[derive(Clone, Copy, PartialEq)]
enum Views {
    Matrices,
    All,
}

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>, views: Views) -> PassResult {
    let cx = ed.cx;
    let makes_view = |inst: Inst| {
        let is_constant_view = |&operand: &Value| cx.as_expr(operand).is_some() && is_viewed(ed, views, operand);
        step_is_view(cx, views, ed.op(inst), ed.ty(inst)) || ed.operands(inst).iter().any(is_constant_view)
    };
    if !ed.all_insts().any(makes_view) {
        return Ok(());
    }
    let locals = ed.all_insts().filter(|&inst| local_variable(cx, ed, inst).is_some()).map(Value::from);
    let arguments = ed.args().map(Value::from).filter(|&arg| cx.pointee(ed.ty(arg)).is_some());
    let mut storages: Vec<_> = locals.chain(arguments).map(|pointer| Storage::of_local(cx, ed, pointer)).collect();
    storages.extend(Storage::of_globals(cx, ed, Some(&GlobalIndex::on_demand())));
    if views == Views::All {
        // A resource's global is no storage, whatever it is cast to.
        storages.retain(|storage| !matches!(storage.root, Root::Global(global) if !is_own_variable(cx, global)));
    }
    for storage in storages {
        let slot =
            slot_of(ed, storage.root).filter(|slot| cx.is_sized(slot.ty) && !is_matrix(cx, innermost(cx, slot.ty)));
        let lowered = slot.map_or(0, |slot| lower(ed, pass, views, &storage, slot));
        pass.report.count("matrix accesses lowered", lowered);
    }
    Ok(())
}

fn slot_of(ed: &Editor<'_>, root: Root) -> Option<Slot> {
    Some(match root {
        Root::Global(global) => Slot { base: ed.cx.address_of(global).into(), ty: ed.cx.global(global).value_type },
        Root::Local(base) => match ed.definition(base) {
            Some((_, Op::Alloca { allocated, .. })) => Slot { base, ty: allocated },
            _ => Slot { base, ty: ed.cx.pointee(ed.ty(base))? },
        },
    })
}

/// Whether a cast or an address computation with result type `ty` takes its pointer for one to matrices.
fn step_is_view(cx: &Context, views: Views, op: Op, ty: Type) -> bool {
    match op {
        Op::Gep(source) => is_matrix(cx, innermost(cx, source)),
        Op::Cast(CastOp::Bitcast) if views == Views::All => {
            cx.pointee(ty).and_then(|to| cx.element_count(to)).is_some()
        }
        Op::Cast(_) => cx.pointee(ty).is_some_and(|pointee| is_matrix(cx, innermost(cx, pointee))),
        _ => false,
    }
}

/// Whether one of the steps that lead to a pointer is such a view.
fn is_viewed(ed: &Editor<'_>, views: Views, mut pointer: Value) -> bool {
    for _ in 0..MAX_DEPTH {
        let (op, source) = match (ed.definition(pointer), ed.cx.as_expr(pointer)) {
            (Some((inst, op @ (Op::Gep(_) | Op::Cast(_)))), _) => (op, ed.operand(inst, 0)),
            (_, Some(expr)) => (expr.op, expr.operands[0].into()),
            _ => return false,
        };
        if step_is_view(ed.cx, views, op, ed.ty(pointer)) {
            return true;
        }
        pointer = source;
    }
    false
}

fn lower(ed: &mut Editor<'_>, pass: &FunctionContext<'_>, views: Views, storage: &Storage, slot: Slot) -> usize {
    let (cx, mut placer, mut lowered) = (ed.cx, Placer::default(), 0);
    for reference in &storage.references {
        let (operand, address) = (reference.operand, &reference.address);
        if reference.role == Role::Escape || !is_viewed(ed, views, ed.operand(operand.user, operand.index)) {
            continue;
        }
        lowered += 1;
        let stays_whole = |ty| {
            let is_kept = cx.as_vector(ty).is_some_and(|(_, lanes)| pass.target.keeps_vector(lanes.into()));
            is_kept && address.locate(cx, slot.ty, cx.store_size(ty), Some(ty)) == Some((ty, 0))
        };
        match Transfer::of(ed, operand.user)
            .filter(|transfer| transfer.whole().has_lanes(cx) && !stays_whole(transfer.ty))
        {
            Some(transfer) => {
                placer.start(ed, operand);
                let loaded = transfer.whole().by_lanes(&mut ed.before(transfer.inst), |b, lane| {
                    transfer.move_part(b, &mut placer, (slot, address), lane)
                });
                transfer.finish(ed, loaded);
            }
            None => placer.redirect(ed, operand, slot, address, reference.role.accessed()),
        }
    }
    if lowered > 0 {
        storage.erase_unused_pointers(ed, Some(slot.base));
    }
    lowered
}
