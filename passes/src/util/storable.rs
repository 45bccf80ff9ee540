//! Values that may not pass through a phi or a stack slot, and how to do without.
//!
//! DXIL allows neither for a handle, a pointer or the struct that a `dx.op` returns. A handle or a pointer is
//! computed again where it is used. A struct is taken apart where it is made, and its fields travel instead.

use rustc_hash::FxHashMap;
use waveopt_ir::{Body, Context, Dialect, Editor, Inst, Op, Type, Use};

/// Whether a phi or a stack slot may hold a value of this type.
pub fn can_store(cx: &Context, ty: Type) -> bool {
    let is_dxil = cx.dialect == Dialect::Dxil || cx.has_dxil_triple();
    ty != Type::TOKEN && !(is_dxil && (cx.is_pointer(ty) || cx.fields(ty).is_some()))
}

/// Whether a copy of `inst` with the same operands gives the same value anywhere, and is a handle or an address.
fn is_recomputable(cx: &Context, body: &Body, inst: Inst) -> bool {
    const HANDLE_MAKERS: [&str; 8] = [
        "dx.op.createHandle",
        "dx.op.annotateHandle",
        "dx.op.createNodeOutputHandle",
        "dx.op.indexNodeHandle",
        "dx.op.annotateNode",
        "dx.op.getNodeRecordPtr",
        "dx.hl.createhandle",
        "dx.hl.annotatehandle",
    ];
    match body.op(inst) {
        Op::Gep(_) | Op::Cast(_) | Op::Select => true,
        Op::Call(_) => body
            .callee(cx, inst)
            .is_some_and(|callee| HANDLE_MAKERS.iter().any(|name| cx.global_name(callee).starts_with(name))),
        // A library reads a resource from an external variable, which nothing writes.
        Op::Load(_) => {
            let mut pointer = body.operand(inst, 0);
            if let Some((gep, Op::Gep(_))) = body.definition(pointer) {
                pointer = body.operand(gep, 0);
            }
            let base = cx.as_expr(pointer).map_or(pointer, |expr| expr.operands[0].into());
            cx.as_global(base).is_some_and(|global| cx.is_declaration(global) && cx.global(global).address_space == 0)
        }
        _ => false,
    }
}

/// Frees `uses` from their need of `inst`, a value that fails [`can_store`], as far as that is possible. Those it
/// cannot help stay in `uses`. Returns the fields that now stand right after `inst` and may be used far from it.
///
/// A copy makes new uses of the operands of `inst`, so handle users before what they use.
pub fn recompute_at_uses(ed: &mut Editor<'_>, inst: Inst, uses: &mut Vec<Use>) -> Vec<Inst> {
    let mut fields = Vec::new();
    if is_recomputable(ed.cx, ed, inst) && !ed.users(inst).all(|user| matches!(ed.op(user), Op::ExtractValue(_))) {
        let mut copies = FxHashMap::default();
        let home = ed.block_of(inst);
        let elsewhere: Vec<Use> = uses.extract_if(.., |&mut used| ed.block_of_use(used) != home).collect();
        for used in elsewhere.into_iter().rev() {
            let block = ed.block_of_use(used);
            let copy = *copies.entry(block).or_insert_with(|| {
                let copy = ed.insert_copy(ed.position_after_phis(block), inst);
                let name = ed.name(inst).to_vec();
                ed.set_cloned_name(copy, name);
                copy
            });
            ed.set_operand(used.user, used.index, copy);
        }
    } else if !ed.op(inst).is_terminator() {
        fields
            .extend(uses.extract_if(.., |used| matches!(ed.op(used.user), Op::ExtractValue(_))).map(|used| used.user));
        for &field in &fields {
            let is_phi = ed.op(inst) == Op::Phi;
            let position = if is_phi { ed.position_after_phis(ed.block_of(inst)) } else { ed.position_after(inst) };
            ed.move_to(field, position);
        }
    }
    fields
}

/// Calls `handle` with each value of `insts` that has uses for which `is_far` holds, and those uses, after
/// [`recompute_at_uses`] has done what it can for a value that fails [`can_store`]. `insts` must list users before
/// what they use, phis aside.
pub fn for_far_uses<E>(
    ed: &mut Editor<'_>,
    insts: impl IntoIterator<Item = Inst>,
    is_far: impl Fn(&Body, Inst, Use) -> bool,
    mut handle: impl FnMut(&mut Editor<'_>, Inst, &[Use]) -> Result<(), E>,
) -> Result<(), E> {
    let (mut work, mut uses) = (Vec::new(), Vec::new());
    for inst in insts {
        work.push(inst);
        while let Some(inst) = work.pop() {
            uses.clear();
            uses.extend(ed.uses(inst).filter(|&used| is_far(ed, inst, used)));
            if !uses.is_empty() && !can_store(ed.cx, ed.ty(inst)) {
                work.extend(recompute_at_uses(ed, inst, &mut uses));
            }
            if !uses.is_empty() {
                handle(ed, inst, &uses)?;
            }
        }
    }
    Ok(())
}
