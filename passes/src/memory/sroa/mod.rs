//! `sroa`: splits locals, statics and groupshared variables into their parts, and promotes the locals that it can.
//!
//! ```text
//! %s = alloca { i32, [8 x float] }                 %s.1 = alloca [8 x float]
//! store i32 %x, ptr %s                       =>    ; field 0 is now the value %x
//! %p = getelementptr ... %s, i32 0, i32 1, i32 %i  %0 = getelementptr [8 x float], ptr %s.1, i32 0, i32 %i
//! ```
//!
//! First each copy and each access of a whole aggregate becomes one access for each part, where it stood. No memory is
//! ever replaced by the memory that it was copied from, so the order of reads and writes holds by construction. Then a
//! variable is split only where every access is known to stay within one piece, or can itself be split.

mod pieces;
mod plan;

use std::iter::repeat;

use waveopt_ir::analysis::Analyses;
use waveopt_ir::dxil::{GROUPSHARED, Target};
use waveopt_ir::{Context, Editor, Global, HandleMap, IndexMap, Inst, Module, Op, Type, Use};

use self::pieces::Pieces;
use self::plan::{Plan, Policy, Touch};
use super::storage::expand::{Fill, expand_transfers, is_composite};

use super::storage::{
    GlobalIndex, Hidden, Reference, Role, Root, Storage, Transfer, innermost, is_own_variable, is_shader,
    local_variable, map_functions,
};
use crate::manager::{ModuleContext, Pass, PassInfo, PassResult};
use crate::util::promote::{is_promotable, promote};

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("sroa", "Split aggregates in memory, and promote the parts", |_| Pass::module(run)).aliases(&[
        "scalarrepl",
        "scalarrepl-ssa",
        "scalarrepl-param-hlsl",
    ]);

/// Outside shaders a copy is a good instruction, and one of more bytes than this is not worth taking apart.
const MOST_COPIED_BYTES: u64 = 1024;

/// Promoting a pointer can uncover the variable that it pointed to. This bounds how often that is followed.
const ROUNDS: usize = 4;

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let target = pass.target;
    let mut candidates: Vec<_> =
        module.cx.variables().filter(|&global| may_split(&module.cx, global, target)).collect();
    let index = GlobalIndex::new(&module.cx, &candidates);
    let mut touches = HandleMap::<Global, Option<Vec<Touch>>>::default();
    candidates.iter().for_each(|&global| touches[global] = Some(Vec::new()));

    let found = map_functions(module, repeat(()), |ed, ()| {
        let counts = split_locals(ed, target, index.as_ref());
        let mut storages = Storage::of_globals(ed.cx, ed, index.as_ref());
        let touches: Vec<_> = storages.iter_mut().map(|storage| touches_of(ed, storage)).collect();
        (counts, storages, touches)
    });
    let mut storages = Vec::new();
    for (counts, of_function, touched) in found {
        pass.report.count("copies expanded", counts.expanded);
        pass.report.count("locals split", counts.split);
        pass.report.count("locals promoted", counts.promoted);
        for (storage, more) in of_function.iter().zip(touched) {
            let Root::Global(global) = storage.root else { continue };
            touches[global] = touches[global].take().zip(more).map(|(mut all, more)| {
                all.extend(more);
                all
            });
        }
        storages.push(of_function);
    }

    // Promotion may have put the address of a global in a debug instruction, so this is asked only now.
    if let Some(hidden) = index.map(|index| index.hidden_uses(module)) {
        candidates.retain(|&global| hidden[global] == Hidden::Nowhere);
    }
    let mut split = IndexMap::default();
    for global in candidates {
        let Some(touches) = touches[global].take().filter(|touches| !touches.is_empty()) else { continue };
        let data = module.cx.global(global);
        // Threads read neighbouring elements of shared arrays and of tables, so those stay interleaved.
        let is_table = data.address_space == GROUPSHARED || data.variable().is_some_and(|variable| variable.constant);
        let policy = Policy {
            target,
            is_local: false,
            keeps_vectors: is_table && module.cx.as_array(data.value_type).is_some(),
        };
        let plan = Plan::new(&module.cx, data.value_type, touches, policy);
        if !plan.changes_nothing(data.value_type) {
            split.extend(Pieces::of_global(&mut module.cx, global, plan).map(|pieces| (global, pieces)));
        }
    }
    if !split.is_empty() {
        map_functions(module, storages, |ed, storages| {
            for storage in &storages {
                if let Root::Global(global) = storage.root
                    && let Some(pieces) = split.get(&global)
                {
                    pieces.adopt(ed, storage);
                }
            }
        });
    }
    pass.report.count("globals split", split.len());
    split.keys().for_each(|&global| module.remove_global(global));
    Ok(())
}

fn may_split(cx: &Context, global: Global, target: Target) -> bool {
    // Another library may name the same groupshared variable, and would split it by its own accesses.
    let is_private = cx.global(global).linkage.is_local() || is_shader(cx) && !target.is_library();
    let ty = innermost(cx, cx.global(global).value_type);
    is_private && is_own_variable(cx, global) && (is_composite(cx, ty) || cx.as_vector(ty).is_some() || is_shader(cx))
}

#[derive(Default)]
struct Counts {
    expanded: usize,
    split: usize,
    promoted: usize,
}

/// The variables in the entry block, which live as long as the call.
fn locals(ed: &Editor<'_>) -> Vec<Inst> {
    ed.insts(ed.entry()).filter(|&inst| local_variable(ed.cx, ed, inst).is_some()).collect()
}

fn split_locals(ed: &mut Editor<'_>, target: Target, globals: Option<&GlobalIndex>) -> Counts {
    let (cx, mut counts, mut analyses) = (ed.cx, Counts::default(), Analyses::default());
    for _ in 0..ROUNDS {
        let accesses = ed.find_insts(|data| matches!(data.op, Op::Load(_) | Op::Store(_) | Op::Call(_)));
        let copies: Vec<_> = accesses.filter(|&inst| is_copy(ed, inst)).collect();
        if !copies.is_empty() {
            let mut storages = Storage::of_globals(cx, ed, globals);
            storages.extend(locals(ed).into_iter().map(|local| Storage::of_local(cx, ed, local)));
            counts.expanded += expand_copies(ed, &storages, &copies);
        }
        let whole = locals(ed);
        if whole.is_empty() {
            break;
        }
        for local in whole {
            // One that is ready for promotion, and no aggregate, needs no closer look.
            let is_aggregate = local_variable(cx, ed, local).is_some_and(|(ty, _)| is_composite(cx, ty));
            if is_aggregate || !is_promotable(cx, ed, local) {
                counts.split += usize::from(split_local(ed, local, target).is_some());
            }
        }

        let mut ready = locals(ed);
        ready.retain(|&local| is_promotable(cx, ed, local));
        let holds_pointer = |&local: &Inst| local_variable(cx, ed, local).is_some_and(|(ty, _)| cx.is_pointer(ty));
        let may_uncover = ready.iter().any(holds_pointer);
        promote(ed, &mut analyses, &ready);
        counts.promoted += ready.len();
        if !may_uncover {
            break;
        }
    }
    counts
}

fn split_local(ed: &mut Editor<'_>, alloca: Inst, target: Target) -> Option<()> {
    let (cx, storage) = (ed.cx, &mut Storage::of_local(ed.cx, ed, alloca));
    let variable = local_variable(cx, ed, alloca)?;
    let touches = touches_of(ed, storage)?;
    // A vector or a scalar is its own only piece, yet its accesses may have to change for it to be promoted.
    let is_plain = |touch: &Touch| touch.divisible && touch.address.terms.is_empty();
    let is_direct =
        |r: &Reference| ed.operand(r.operand.user, r.operand.index) == alloca && r.role == Role::Transfer(variable.0);
    let gains_nothing =
        cx.is_aggregate(variable.0) || !touches.iter().all(is_plain) || storage.references.iter().all(is_direct);
    let plan = Plan::new(cx, variable.0, touches, Policy { target, is_local: true, keeps_vectors: false });
    if gains_nothing && plan.changes_nothing(variable.0) {
        return None;
    }
    Pieces::of_local(ed, alloca, variable, plan).adopt(ed, storage);
    ed.erase(alloca);
    Some(())
}

/// The type that an operand points to, if it is handed to a shader's function, which cannot step outside that.
fn lent_type(ed: &Editor<'_>, operand: Use) -> Option<Type> {
    let cx = ed.cx;
    let pointee = cx.pointee(ed.ty(ed.operand(operand.user, operand.index)))?;
    let is_lent = cx.has_dxil_triple() && matches!(ed.op(operand.user), Op::Call(_));
    (is_lent && pointee != Type::I8 && cx.is_sized(pointee)).then_some(pointee)
}

/// What a function does to the bytes of a variable. `None` if it may do anything.
fn touches_of(ed: &Editor<'_>, storage: &mut Storage) -> Option<Vec<Touch>> {
    let is_trusted = ed.cx.has_dxil_triple();
    let references = storage.references.iter_mut().filter(|reference| reference.role != Role::Lifetime);
    let touch = |Reference { operand, address, role }: &mut Reference| {
        // LLVM lets an index run past its array into the next field. HLSL does not.
        if is_trusted {
            address.terms.retain(|term| term.len != Some(1));
        } else {
            address.terms.iter_mut().for_each(|term| term.len = None);
        }
        let ty = role.accessed().or_else(|| lent_type(ed, *operand).filter(|_| *role == Role::Escape))?;
        let transfer = Transfer::of(ed, operand.user).filter(|transfer| !transfer.is_volatile());
        let observes = transfer.is_none_or(|transfer| transfer.stored.is_none());
        Some(Touch { address: address.clone(), ty, divisible: transfer.is_some(), observes })
    };
    references.map(touch).collect()
}

/// Whether an instruction moves more than one scalar or vector.
#[inline]
fn is_copy(ed: &Editor<'_>, inst: Inst) -> bool {
    match (ed.op(inst), ed.ty(inst)) {
        (Op::Load(_), ty) => is_composite(ed.cx, ty),
        (Op::Store(_), _) => is_composite(ed.cx, ed.ty(ed.operand(inst, 0))),
        (Op::Call(_), Type::VOID) => Fill::of(ed, inst).is_some(),
        _ => false,
    }
}

/// Expands the copies, fills and whole-aggregate accesses that stand in the way. Returns how many it expanded.
fn expand_copies(ed: &mut Editor<'_>, storages: &[Storage], copies: &[Inst]) -> usize {
    let (cx, mut fills, mut transfers) = (ed.cx, Vec::new(), Vec::new());
    // DXIL has no `llvm.memcpy`, so there each is expanded, whatever comes of the variable.
    let expands_all = is_shader(cx);
    for storage in storages {
        let ty = match storage.root {
            Root::Global(global) => cx.global(global).value_type,
            Root::Local(local) => {
                local.as_inst().and_then(|alloca| local_variable(cx, ed, alloca)).map_or(Type::I8, |local| local.0)
            }
        };
        let is_known = |reference: &Reference| reference.role != Role::Escape && reference.address.terms.is_empty();
        if !expands_all && !storage.references.iter().all(is_known) {
            continue;
        }
        let is_small = |size| expands_all || size <= MOST_COPIED_BYTES;
        for Reference { operand, address, role } in &storage.references {
            match *role {
                Role::Transfer(ty) if is_composite(cx, ty) && is_small(cx.store_size(ty)) => {
                    transfers.extend(Transfer::of(ed, operand.user).filter(|t| !t.is_volatile()).map(|t| t.inst));
                }
                Role::Fill => {
                    let size = Fill::of(ed, operand.user).map(|fill| fill.size).filter(|&size| is_small(size));
                    fills.extend(
                        size.and_then(|size| address.locate(cx, ty, size, None)).map(|place| (operand.user, place)),
                    );
                }
                _ => {}
            }
        }
    }
    // Of the two sides of a copy, one that is more than bytes knows better what is copied.
    fills.sort_by_key(|&(_, (ty, _))| innermost(cx, ty) == Type::I8);
    if expands_all {
        let calls = copies.iter().copied().filter(|&inst| matches!(ed.op(inst), Op::Call(_)));
        fills.extend(calls.map(|user| (user, (Fill::pointee(ed, Use { user, index: 1 }), 0))));
    }
    let mut expanded = 0;
    for (call, (ty, start)) in fills {
        let fill = (!ed.is_erased(call)).then(|| Fill::of(ed, call)).flatten();
        expanded += usize::from(fill.is_some_and(|fill| fill.expand(ed, ty, start)));
    }
    expanded + expand_transfers(ed, transfers)
}
