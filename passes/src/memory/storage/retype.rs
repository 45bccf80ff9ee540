//! Giving variables a new type that has the same bytes at the same offsets.
//!
//! Since no byte moves, any pointer can be kept as a cast of a pointer into the new variable. So no use, be it a call, a
//! phi or arithmetic on bytes, stops the change or is broken by it.

use std::iter::repeat;

use waveopt_ir::remap::replace_globals;
use waveopt_ir::{CastOp, Context, Editor, Flags, Global, GlobalData, HandleMap, Inst, Module, Op, Type};

use super::expand::{expand_transfers, is_composite};

use super::{
    GlobalIndex, Hidden, Placer, Reference, Role, Root, Slot, Storage, is_own_variable, local_variable, map_functions,
    read_constant, replace_alloca, stated,
};
use crate::manager::Report;

/// What one pass makes of the variables.
pub trait Retyping: Sync {
    /// What the name of a new global ends with.
    const SUFFIX: &str;

    /// The type that a variable should get, if it is another.
    fn new_type(&self, cx: &Context, ty: Type) -> Option<Type>;

    /// Whether a variable that is used so must keep its type.
    fn is_pinned(&self, _ed: &Editor<'_>, _ty: Type, _storage: &Storage) -> bool {
        false
    }

    /// Replaces a load or a store whose type has no place in the new variable. Returns whether it did.
    fn rewrite(&self, _ed: &mut Editor<'_>, _placer: &mut Placer, _slot: Slot, _reference: &Reference) -> bool {
        false
    }
}

/// Retypes the locals, statics and groupshared variables of a module.
pub fn retype<R: Retyping>(module: &mut Module, retyping: &R, report: &mut Report) {
    let cx = &module.cx;
    let mut new_types = HandleMap::<Global, Option<Type>>::default();
    for global in cx.variables().filter(|&global| is_own_variable(cx, global)) {
        new_types[global] = retyping.new_type(cx, cx.global(global).value_type);
    }
    let candidates: Vec<_> = cx.variables().filter(|&global| new_types[global].is_some()).collect();
    let index = GlobalIndex::new(cx, &candidates);
    let found = map_functions(module, repeat(()), |ed, ()| {
        let locals = retype_locals(ed, retyping);
        let find = |ed: &Editor<'_>| Storage::of_globals(ed.cx, ed, index.as_ref());
        let mut storages = find(ed);
        let is_pinned = |storage: &Storage| match storage.root {
            Root::Global(global) => retyping.is_pinned(ed, ed.cx.global(global).value_type, storage).then_some(global),
            Root::Local(_) => None,
        };
        let pinned: Vec<_> = storages.iter().filter_map(is_pinned).collect();
        if expand_aggregates(ed, retyping, &storages) {
            storages = find(ed);
        }
        (locals, pinned, storages)
    });
    report.count("locals retyped", found.iter().map(|function| function.0).sum());
    for &global in found.iter().flat_map(|function| &function.1) {
        new_types[global] = None;
    }

    let mut slots = HandleMap::<Global, Option<Slot>>::default();
    let mut replaced = Vec::new();
    for old in candidates {
        let Some(ty) = new_types[old] else { continue };
        match add_retyped_global(&mut module.cx, old, ty, R::SUFFIX) {
            Some(new) => {
                slots[old] = Some(Slot { base: module.cx.address_of(new).into(), ty });
                replaced.push((old, new));
            }
            None => report.missed(|| format!("the initializer of @{} cannot be reshaped", module.cx.global_name(old))),
        }
    }
    let Some(index) = index.filter(|_| !replaced.is_empty()) else { return };
    map_functions(module, found, |ed, (_, _, storages)| {
        for storage in storages {
            if let Root::Global(global) = storage.root
                && let Some(slot) = slots[global]
            {
                move_references(ed, retyping, &storage, slot);
            }
        }
    });
    report.count("globals retyped", replaced.len());
    retire_globals(module, &index, &replaced);
}

fn retype_locals(ed: &mut Editor<'_>, retyping: &impl Retyping) -> usize {
    let cx = ed.cx;
    let with_new_type = |inst| Some((inst, retyping.new_type(cx, local_variable(cx, ed, inst)?.0)?));
    let locals: Vec<(Inst, Type)> =
        ed.find_insts(|data| matches!(data.op, Op::Alloca { .. })).filter_map(with_new_type).collect();
    let mut count = 0;
    for (old, ty) in locals {
        let Some((old_type, align)) = (!ed.is_erased(old)).then(|| local_variable(cx, ed, old)).flatten() else {
            continue;
        };
        let mut storage = Storage::of_local(cx, ed, old);
        if retyping.is_pinned(ed, old_type, &storage) {
            continue;
        }
        if expand_aggregates(ed, retyping, std::slice::from_ref(&storage)) {
            if ed.is_erased(old) {
                continue;
            }
            storage = Storage::of_local(cx, ed, old);
        }
        let new = replace_alloca(ed, old, ty, stated(cx, align, align.unwrap_or_else(|| cx.abi_align(old_type)), ty));
        move_references(ed, retyping, &storage, Slot { base: new.into(), ty });
        ed.replace_and_erase(old, new);
        count += 1;
    }
    count
}

/// Expands the loads and stores of aggregates whose type is one that the pass removes. Returns whether there were any.
fn expand_aggregates(ed: &mut Editor<'_>, retyping: &impl Retyping, storages: &[Storage]) -> bool {
    let cx = ed.cx;
    let goes = |role| matches!(role, Role::Transfer(ty) if is_composite(cx, ty) && retyping.new_type(cx, ty).is_some());
    let references = storages.iter().flat_map(|storage| &storage.references);
    let transfers: Vec<_> =
        references.filter(|reference| goes(reference.role)).map(|reference| reference.operand.user).collect();
    !transfers.is_empty() && expand_transfers(ed, transfers) > 0
}

fn move_references(ed: &mut Editor<'_>, retyping: &impl Retyping, storage: &Storage, slot: Slot) {
    let mut placer = Placer::default();
    for reference in &storage.references {
        if !matches!(reference.role, Role::Transfer(_)) || !retyping.rewrite(ed, &mut placer, slot, reference) {
            placer.redirect(ed, reference.operand, slot, &reference.address, reference.role.accessed());
        }
    }
    storage.erase_unused_pointers(ed, Some(slot.base));
}

fn add_retyped_global(cx: &mut Context, old: Global, ty: Type, suffix: &str) -> Option<Global> {
    let data = cx.global(old);
    let initializer = match data.variable()?.initializer {
        Some(initializer) => read_constant(cx, initializer, 0, ty)?,
        None => cx.const_undef(ty),
    };
    let mut data = GlobalData {
        name: data.name.map(|name| cx.symbol([cx.bytes(name), suffix.as_bytes()].concat())),
        value_type: ty,
        align: stated(cx, data.align, data.align.unwrap_or_else(|| cx.abi_align(data.value_type)), ty),
        ..data.clone()
    };
    data.variable_mut()?.initializer = Some(initializer);
    Some(cx.add_global(data))
}

/// Removes the old globals. Initializers and metadata that name one get the new one instead.
fn retire_globals(module: &mut Module, index: &GlobalIndex, replaced: &[(Global, Global)]) {
    let (cx, hidden) = (&module.cx, index.hidden_uses(module));
    let cast = |&(old, new): &(Global, Global)| {
        let (ty, address) = (cx.const_type(cx.address_of(old)), cx.address_of(new));
        let same = cx.const_type(address) == ty || hidden[old] == Hidden::InMetadata;
        (old, if same { address } else { cx.const_expr(Op::Cast(CastOp::Bitcast), Flags::empty(), ty, &[address]) })
    };
    let replacements: Vec<_> = replaced.iter().filter(|(old, _)| hidden[*old] != Hidden::Nowhere).map(cast).collect();
    if !replacements.is_empty() {
        replace_globals(module, &replacements);
    }
    replaced.iter().for_each(|&(old, _)| module.remove_global(old));
}
