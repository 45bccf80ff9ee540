//! Replacing one call by a copy of its callee.

use smallvec::SmallVec;
use waveopt_ir::{Align, AttrList, AttrValue, Block, Body, CastOp, Editor, Inst, InstData, Op, Position, Type, Value};

use super::debug::InlinedAt;
use crate::util::clone::Cloner;

/// Whether an `alloca` runs once a call and has a fixed size, so that it can move to the caller's entry.
pub(super) fn is_static_slot(body: &Body, alloca: Inst) -> bool {
    body.block_of(alloca) == body.entry() && body.operands(alloca).iter().all(|count| count.is_const())
}

/// Inlines `call`, and adds the copies of the callee's instructions `inner` to `work`.
pub(super) fn expand(
    ed: &mut Editor<'_>,
    call: Inst,
    callee: &Body,
    inner: impl Iterator<Item = Inst>,
    work: &mut Vec<Inst>,
) {
    let cx = ed.cx;
    let args = arguments(ed, call, callee);
    let (mut cloner, mut inlined_at) = (Cloner::new(callee, &args, ".i"), InlinedAt::new(cx, ed.inst(call).location));
    let returns = callee.blocks().filter_map(|block| callee.terminator(block)).filter(|&end| callee.op(end) == Op::Ret);
    let returns: SmallVec<[Inst; 2]> = returns.collect();

    let rest = if callee.block_count() == 1 && returns.len() == 1 {
        cloner.copy(ed, Position::Before(call), None, &mut inlined_at);
        None
    } else {
        let head = ed.block_of(call);
        let name = cx.global(callee.function()).name.filter(|_| !ed.name(head).is_empty());
        let rest = ed.split_block(call, name.map(|name| [cx.bytes(name), b".exit"].concat()).unwrap_or_default());
        ed.terminator(head).into_iter().for_each(|branch| ed.erase(branch));
        cloner.copy(ed, Position::End(head), Some(rest), &mut inlined_at);
        Some(rest)
    };

    let mut results = SmallVec::<[(Value, Block); 2]>::new();
    for ret in returns.into_iter().filter_map(|ret| cloner.inst(ret)) {
        results.extend(ed.operands(ret).first().map(|&value| (value, ed.block_of(ret))));
        match rest {
            Some(rest) => ed.rewrite(ret, InstData { op: Op::Br, ..*ed.inst(ret) }, &[rest.into()]),
            None => ed.erase(ret),
        }
    }
    match results[..] {
        [] => ed.erase(call),
        [(only, _)] => ed.replace_and_erase(call, only),
        _ => ed.rewrite(call, InstData::new(Op::Phi, ed.ty(call)), &[]),
    }
    if results.len() > 1 {
        results.into_iter().for_each(|(value, block)| ed.add_incoming(call, value, block));
    }

    let is_slot = |&inst: &Inst| matches!(callee.op(inst), Op::Alloca { .. }) && is_static_slot(callee, inst);
    for slot in callee.insts_reversed(callee.entry()).filter(is_slot).filter_map(|slot| cloner.inst(slot)) {
        ed.move_to(slot, ed.position_at_top(ed.entry()));
    }
    work.extend(inner.filter_map(|inner| cloner.inst(inner)));
}

/// What stands for each parameter: the argument, or for `byval` a copy of what it points to.
fn arguments(ed: &mut Editor<'_>, call: Inst, callee: &Body) -> SmallVec<[Value; 8]> {
    let cx = ed.cx;
    let mut args: SmallVec<[Value; 8]> = ed.call_args(cx, call).into();
    let attributes = cx.global(callee.function()).function().map_or(AttrList::EMPTY, |function| function.attributes);
    let at_call = ed.op(call).signature().map_or(AttrList::EMPTY, |signature| cx.signature(signature).attributes);
    for (index, arg) in args.iter_mut().enumerate() {
        let sets = [attributes, at_call].map(|list| cx.attr_list(list).param(index));
        let Some(set) = sets.into_iter().find(|&set| cx.has_attr(set, "byval")) else { continue };
        let copied = match cx.attr(set, "byval") {
            Some(AttrValue::Type(ty)) => Some(ty),
            Some(AttrValue::Flag) => cx.pointee(ed.ty(*arg)),
            _ => None,
        };
        let Some(ty) = copied else { continue };
        let stated = if let Some(AttrValue::Int(bytes)) = cx.attr(set, "align") { Align::new(bytes) } else { None };
        let top = ed.position_at_top(ed.entry());
        let slot = ed.at(top).alloca(ty, stated.max(Some(cx.abi_align(ty))));
        copy_bytes(ed, call, slot.into(), *arg, cx.alloc_size(ty));
        let wanted = ed.ty(*arg);
        let in_same_space = cx.address_space(ed.ty(slot)) == cx.address_space(wanted);
        *arg = if in_same_space { slot } else { ed.before(call).cast(CastOp::AddrSpaceCast, slot, wanted) }.into();
    }
    args
}

/// Calls `llvm.memcpy` in the form that the dialect has.
fn copy_bytes(ed: &mut Editor<'_>, before: Inst, to: Value, from: Value, bytes: u64) {
    let cx = ed.cx;
    let [to, from] = [to, from].map(|pointer| ed.before(before).pointer_cast(pointer, Type::I8));
    let mut args = vec![to, from, cx.const_int(Type::I64, bytes.into()).into(), cx.const_bool(false).into()];
    if cx.dialect == waveopt_ir::Dialect::Dxil {
        args.insert(3, cx.const_i32(1).into());
    }
    let pointee = if cx.typed_pointers() { "i8" } else { "" };
    let [to_space, from_space] = [to, from].map(|pointer| cx.address_space(ed.ty(pointer)).unwrap_or(0));
    let name = format!("llvm.memcpy.p{to_space}{pointee}.p{from_space}{pointee}.i64");
    let params: Vec<Type> = args.iter().map(|&arg| ed.ty(arg)).collect();
    let memcpy = ed.declare_function(&name, cx.function_type(Type::VOID, &params), cx.function_attrs(&["nounwind"]));
    ed.before(before).call(memcpy, &args);
}
