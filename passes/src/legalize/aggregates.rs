//! `dxil-split-aggregates`: takes apart the structs and arrays that are held as values.
//!
//! ```llvm
//! %p = phi { i32, float } [ %a, %then ], [ %b, %else ]
//! %x = extractvalue { i32, float } %p, 1        =>      %x = phi float [ %a.1, %then ], [ %b.1, %else ]
//! ```
//!
//! DXIL has no `insertvalue`, and `extractvalue` only on the results of its operations; inlining a function that
//! returns a struct leaves both. Each extraction moves back to where its field comes from: an insertion, a constant or
//! a load. What is then unused is left to `adce`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waveopt_ir::dxil::is_object_type;
use waveopt_ir::{Align, Builder, Context, Editor, Flags, Inst, Op, Type, Value};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};

/// The pass.
pub const PASS: PassInfo =
    PassInfo::new("dxil-split-aggregates", "Splits struct and array values into their fields", |_| Pass::function(run));

/// A store of more fields than this is left whole.
const MOST_FIELDS: usize = 1 << 12;

type Path = SmallVec<[u32; 4]>;

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let is_assembled = |value| {
        let is_piecewise = |op| matches!(op, Op::InsertValue(_) | Op::ExtractValue(_) | Op::Phi | Op::Select);
        ed.definition(value).is_some_and(|(_, op)| is_piecewise(op)) && ed.cx.is_aggregate(ed.ty(value))
    };
    let is_candidate = |&inst: &Inst| match ed.op(inst) {
        Op::Store(_) => is_assembled(ed.operand(inst, 0)),
        Op::ExtractValue(_) => !matches!(ed.definition(ed.operand(inst, 0)), Some((_, Op::Call(_)))),
        _ => false,
    };
    let mut work: Vec<Inst> = ed.all_insts().filter(is_candidate).collect();
    if work.is_empty() {
        return Ok(());
    }
    // Unreachable code may define an aggregate by itself.
    let cfg = pass.analyses.cfg(ed);
    let mut fields = FxHashMap::default();
    while let Some(inst) = work.pop() {
        match ed.op(inst) {
            _ if !cfg.is_reachable(ed.block_of(inst)) => {}
            Op::ExtractValue(path) if is_leaf(ed.cx, ed.ty(inst)) => {
                let path = ed.cx.indices(path).into();
                if let Some(field) = trace(ed, inst, path, &mut fields, &mut work) {
                    ed.replace_and_erase(inst, field);
                    pass.report.count("fields traced", 1);
                }
            }
            Op::Store(_) => split_store(ed, inst, &mut work),
            _ => {}
        }
    }
    Ok(())
}

/// Whether a type is not taken apart: a scalar, a vector, a handle or a resource.
fn is_leaf(cx: &Context, ty: Type) -> bool {
    !cx.is_aggregate(ty) || is_object_type(cx, ty)
}

/// A value for the field that `extract` takes, unless it is taken from the nearest possible aggregate already.
///
/// The answer may be a new extraction. `fields` remembers those that stand for a field of a phi, a select or a load.
fn trace(
    ed: &mut Editor<'_>,
    extract: Inst,
    mut path: Path,
    fields: &mut FxHashMap<(Inst, Path), Inst>,
    work: &mut Vec<Inst>,
) -> Option<Value> {
    let (cx, ty, mut aggregate) = (ed.cx, ed.ty(extract), ed.operand(extract, 0));
    loop {
        if let Some(constant) = aggregate.as_const() {
            return path
                .iter()
                .try_fold(constant, |outer, &index| cx.const_element(outer, index.into()))
                .map(Value::from);
        }
        let Some((source, op)) = ed.definition(aggregate).filter(|_| !path.is_empty()) else { break };
        match op {
            Op::ExtractValue(outer) => {
                path.insert_from_slice(0, cx.indices(outer));
                aggregate = ed.operand(source, 0);
            }
            Op::InsertValue(at) if path.starts_with(cx.indices(at)) => {
                path.drain(..cx.indices(at).len());
                aggregate = ed.operand(source, 1);
            }
            Op::InsertValue(at) if !cx.indices(at).starts_with(&path) => aggregate = ed.operand(source, 0),
            Op::Load(_) if ed.inst(source).flags.contains(Flags::VOLATILE) => break,
            Op::Phi | Op::Select | Op::Load(_) => {
                let entry = fields.entry((source, path.clone()));
                return Some((*entry.or_insert_with(|| field_of(ed, source, &path, ty, work))).into());
            }
            _ => break,
        }
    }
    match aggregate {
        _ if path.is_empty() => Some(aggregate),
        _ if aggregate == ed.operand(extract, 0) => None,
        _ => Some(ed.before(extract).extract_value(aggregate, &path).into()),
    }
}

/// A phi, select or load of one field, beside that of the whole.
fn field_of(ed: &mut Editor<'_>, whole: Inst, path: &[u32], ty: Type, work: &mut Vec<Inst>) -> Inst {
    let (operands, data) = (ed.operands(whole).to_vec(), *ed.inst(whole));
    let mut extract = |mut b: Builder<'_, '_>, aggregate: Value| {
        work.push(b.extract_value(aggregate, path));
        Value::from(work[work.len() - 1])
    };
    let field = match data.op {
        Op::Load(access) => {
            let (pointer, align) = address(&mut ed.before(whole), data.ty, operands[0], access.align, path);
            ed.before(whole).load(ty, pointer, align)
        }
        Op::Select => {
            let [yes, no] = [operands[1], operands[2]].map(|side| extract(ed.before(whole), side));
            ed.before(whole).select(operands[0], yes, no)
        }
        _ => {
            let mut by_block = FxHashMap::default();
            let mut incoming: Vec<_> = ed.incoming(whole).collect();
            for (value, block) in &mut incoming {
                // What an `invoke` yields exists only past the end of its block.
                let end = match value.as_inst().map(|inst| ed.op(inst)) {
                    Some(Op::Invoke(_)) => return ed.after(whole).extract_value(whole, path),
                    _ => ed.position_before_terminator(*block),
                };
                *value = *by_block.entry(*block).or_insert_with(|| extract(ed.at(end), *value));
            }
            ed.before(whole).phi(ty, &incoming)
        }
    };
    ed.set_attachments(field, ed.cx.filter_attachments(data.attachments, |kind, _| kind == "dx.precise"));
    field
}

/// The address and the alignment of a field.
fn address(
    b: &mut Builder<'_, '_>,
    whole: Type,
    base: Value,
    align: Option<Align>,
    path: &[u32],
) -> (Inst, Option<Align>) {
    let cx = b.editor.cx;
    let indices: Vec<Value> = [&[0], path].concat().into_iter().map(|index| cx.const_i32(index).into()).collect();
    let (_, offset) = path.iter().fold((whole, 0), |(outer, offset), &index| {
        let inner = cx.element_type(outer, index.into()).unwrap_or(outer);
        let step = match cx.fields(outer) {
            Some(_) => cx.field_offset(outer, index as usize),
            None => u64::from(index).wrapping_mul(cx.alloc_size(inner)),
        };
        (inner, step.wrapping_add(offset))
    });
    let pointer = b.gep(whole, base, &indices);
    b.editor.set_flags(pointer, Flags::INBOUNDS);
    (pointer, Some(align.unwrap_or_else(|| cx.abi_align(whole)).at_offset(offset)))
}

fn split_store(ed: &mut Editor<'_>, store: Inst, work: &mut Vec<Inst>) {
    let (cx, data, value, pointer) = (ed.cx, *ed.inst(store), ed.operand(store, 0), ed.operand(store, 1));
    let whole = ed.ty(value);
    let (mut leaves, mut open) = (Vec::new(), vec![(whole, Path::new())]);
    while let Some((ty, path)) = open.pop() {
        let count = cx.element_count(ty).unwrap_or(0).min(MOST_FIELDS as u64 + 1);
        if is_leaf(cx, ty) {
            leaves.push(path);
        } else {
            let inner = |index| Some((cx.element_type(ty, index)?, [&path[..], &[index as u32]].concat().into()));
            open.extend((0..count).rev().filter_map(inner));
        }
        if leaves.len() + open.len() > MOST_FIELDS || is_leaf(cx, whole) {
            return;
        }
    }
    for path in leaves {
        let b = &mut ed.before(store);
        let field = b.extract_value(value, &path);
        let (pointer, align) = address(b, whole, pointer, data.op.access().and_then(|access| access.align), &path);
        let part = b.store(field, pointer, align);
        ed.set_flags(part, data.flags);
        work.push(field);
    }
    ed.erase(store);
}
