//! `dynamic-vector-to-array`: stores vectors as arrays, and removes run-time lane indices.
//!
//! ```text
//! %v = alloca <2 x float>                                      %0 = alloca [2 x float]
//! %p = getelementptr <2 x float>, ptr %v, i32 0, i32 %i   =>   %1 = getelementptr [2 x float], ptr %0, i32 0, i32 %i
//! %w = load <2 x float>, ptr %v                                ; two scalar loads and two inserts
//! ```
//!
//! The array has the vector's bytes, padding included, so code that is handed a pointer still finds each lane. A local
//! vector with constant indices alone stays a vector, and is made ready for promotion. On a value, a run-time index
//! becomes a chain of selects: that needs no memory, so it works for `i1` and no two inserts can share a buffer.

use std::iter::repeat;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use waveopt_ir::dxil::Target;
use waveopt_ir::{Builder, CastOp, Context, Editor, Inst, Module, Op, Type, TypeKind, Value};

use super::storage::expand::is_composite;
use super::storage::retype::{Retyping, retype};
use super::storage::{
    Address, MAX_DEPTH, Part, Placer, Reference, Role, Root, Slot, Storage, Transfer, innermost, is_shader,
    local_variable, map_functions,
};
use crate::manager::{ModuleContext, ModulePass, Pass, PassInfo, PassOption, PassResult};
use crate::util::bits::reinterpret;
use crate::util::lanes::{MAX_LANES, assemble, extract, lanes_are_addressable, replace_lane, select_lane};

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("dynamic-vector-to-array", "Store vectors as arrays, and remove run-time lane indices", |options| {
        Pass::module(VectorToArray { replace_all: options.flag("ReplaceAllVectors") })
    })
    .options(&[PassOption::flag("ReplaceAllVectors", "Convert local vectors that have only constant indices too")]);

struct VectorToArray {
    replace_all: bool,
}

impl ModulePass for VectorToArray {
    fn run(&self, module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
        let lowering = Lowering { target: pass.target, replace_all: self.replace_all, structs: Mutex::default() };
        retype(module, &lowering, pass.report);
        let lowered = map_functions(module, repeat(()), |ed, ()| lowering.finish_function(ed));
        pass.report.count("run-time lane indices lowered", lowered.into_iter().sum());
        Ok(())
    }
}

struct Lowering {
    target: Target,
    replace_all: bool,
    /// What each struct becomes, so that one that is used in many places is visited once.
    structs: Mutex<FxHashMap<Type, Option<Type>>>,
}

impl Retyping for Lowering {
    const SUFFIX: &str = ".v";

    fn new_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        self.lower(cx, ty, 0)
    }

    fn is_pinned(&self, ed: &Editor<'_>, ty: Type, storage: &Storage) -> bool {
        let cx = ed.cx;
        if cx.as_vector(ty).is_some() {
            let local = matches!(storage.root, Root::Local(_));
            return local && !self.replace_all && storage.references.iter().all(|r| suits_vector(ed, ty, r));
        }
        // A payload's or a record's type is part of the operation that takes it.
        let is_passed = |reference: &Reference| {
            let user = reference.operand.user;
            let pointee = cx.pointee(ed.ty(ed.operand(user, reference.operand.index)));
            let is_struct = pointee.is_none_or(|pointee| cx.fields(innermost(cx, pointee)).is_some());
            let is_operation = ed.callee(cx, user).is_some_and(|callee| cx.global_name(callee).starts_with("dx."));
            reference.role == Role::Escape && is_struct && is_operation
        };
        is_shader(cx) && cx.fields(innermost(cx, ty)).is_some() && storage.references.iter().any(is_passed)
    }

    fn rewrite(&self, ed: &mut Editor<'_>, placer: &mut Placer, slot: Slot, reference: &Reference) -> bool {
        let Some(transfer) = Transfer::of(ed, reference.operand.user) else { return false };
        let (cx, whole, address) = (ed.cx, transfer.whole(), &reference.address);
        if whole.ty != Type::I1 && self.lowered_vector(cx, whole.ty).is_none() {
            return false;
        }
        placer.start(ed, reference.operand);
        let mut move_scalar = |b: &mut Builder<'_, '_>, part| move_scalar(b, placer, &transfer, (slot, address), part);
        let mut b = ed.before(transfer.inst);
        let loaded = match cx.as_vector(whole.ty) {
            None => move_scalar(&mut b, whole),
            Some(_) if whole.has_lanes(cx) => whole.by_lanes(&mut b, move_scalar),
            // Packed bits move as the integer that they make.
            Some((_, lanes)) => {
                let ty = cx.int_type(lanes);
                let stored = whole.stored.map(|vector| reinterpret(&mut b, vector, ty));
                move_scalar(&mut b, Part { ty, stored, ..whole }).map(|bits| reinterpret(&mut b, bits, whole.ty))
            }
        };
        transfer.finish(ed, loaded);
        true
    }
}

/// Loads or stores one scalar. An `i1` that was given a wider slot is widened to it.
fn move_scalar(
    b: &mut Builder<'_, '_>,
    placer: &mut Placer,
    transfer: &Transfer,
    place: (Slot, &Address),
    part: Part,
) -> Option<Value> {
    let cx = b.editor.cx;
    let is_widened = |wide| place.1.plus(part.offset).locate(cx, place.0.ty, 1, None) == Some((wide, 0));
    let Some(ty) = (part.ty == Type::I1).then(|| bool_slot(cx)).filter(|&wide| is_widened(wide)) else {
        return transfer.move_part(b, placer, place, part);
    };
    let stored = part.stored.map(|truth| match cx.as_uint(truth) {
        Some(known) => cx.const_int(ty, known.into()).into(),
        None if cx.is_undefined(truth) => cx.const_undef(ty).into(),
        None => b.cast(CastOp::ZExt, truth, ty).into(),
    });
    let loaded = transfer.move_part(b, placer, place, Part { ty, stored, ..part })?;
    Some(b.cast(CastOp::Trunc, loaded, Type::I1).into())
}

/// The integer that fills the room of an `i1`.
fn bool_slot(cx: &Context) -> Type {
    cx.int_type(cx.alloc_size(Type::I1) as u32 * 8)
}

/// Whether a reference needs no more of a local than that it is a vector.
fn suits_vector(ed: &Editor<'_>, vector: Type, reference: &Reference) -> bool {
    let pointee = ed.cx.pointee(ed.ty(ed.operand(reference.operand.user, reference.operand.index)));
    match reference.role {
        Role::Transfer(ty) if ty != vector => constant_lane(ed, vector, reference).is_some(),
        Role::Escape if pointee == Some(ed.cx.scalar_type(vector)) => false,
        Role::Update(_) => false,
        _ => reference.address.is_zero(),
    }
}

/// A plain load or store of one known lane.
fn constant_lane(ed: &Editor<'_>, vector: Type, reference: &Reference) -> Option<(Transfer, u64)> {
    let lane = reference.address.lane(ed.cx, vector, reference.role.accessed()?)?;
    Some((Transfer::of(ed, reference.operand.user).filter(|transfer| !transfer.is_volatile())?, lane))
}

impl Lowering {
    /// The element and the lane count of a vector that the target does not keep.
    fn lowered_vector(&self, cx: &Context, ty: Type) -> Option<(Type, u32)> {
        cx.as_vector(ty).filter(|&(element, lanes)| {
            let storable = lanes_are_addressable(cx, element) || element == Type::I1 && !cx.layout().is_big_endian();
            storable && lanes <= MAX_LANES && !self.target.keeps_vector(lanes.into())
        })
    }

    fn lower(&self, cx: &Context, ty: Type, depth: usize) -> Option<Type> {
        if let Some((element, _)) = self.lowered_vector(cx, ty) {
            let element = match element {
                Type::I1 if lanes_are_addressable(cx, element) => bool_slot(cx),
                Type::I1 => Type::I8,
                _ => element,
            };
            let (size, stride) = (cx.alloc_size(ty), cx.alloc_size(element));
            return size.is_multiple_of(stride).then(|| cx.array_type(element, size / stride));
        }
        if depth > MAX_DEPTH || !is_composite(cx, ty) {
            return None;
        }
        if let Some((element, len)) = cx.as_array(ty) {
            return Some(cx.array_type(self.lower(cx, element, depth + 1)?, len));
        }
        let structs = || self.structs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = structs().get(&ty) {
            return known;
        }
        let lowered = self.lower_struct(cx, ty, depth);
        structs().insert(ty, lowered);
        lowered
    }

    fn lower_struct(&self, cx: &Context, ty: Type, depth: usize) -> Option<Type> {
        let (old, packed) = cx.as_struct(ty)?;
        let fields: Vec<_> = old.iter().map(|&field| self.lower(cx, field, depth + 1).unwrap_or(field)).collect();
        if fields == old {
            return None;
        }
        let mut literal = cx.intern_type(TypeKind::Struct { fields: fields[..].into(), packed });
        let moved = |field| cx.field_offset(literal, field) != cx.field_offset(ty, field);
        // In LLVM's layout an array is aligned less than its vector, so the padding has to be written out.
        if cx.alloc_size(literal) != cx.alloc_size(ty) || (0..fields.len()).any(moved) {
            let (mut padded, mut end) = (Vec::new(), 0);
            let starts = fields.iter().enumerate().map(|(index, &field)| (cx.field_offset(ty, index), Some(field)));
            for (start, field) in starts.chain([(cx.alloc_size(ty), None)]) {
                padded.extend((start > end).then(|| cx.array_type(Type::I8, start - end)));
                padded.extend(field);
                end = start + field.map_or(0, |field| cx.alloc_size(field));
            }
            literal = cx.intern_type(TypeKind::Struct { fields: padded.into(), packed: true });
        }
        let named = cx.struct_name(ty).map(|name| cx.named_struct(format!("{name}.v")));
        Some(named.filter(|&named| cx.define_struct(named, literal)).unwrap_or(literal))
    }

    /// Deals with the vectors that are left: locals that were kept, and values. Returns how many indices it lowered.
    fn finish_function(&self, ed: &mut Editor<'_>) -> usize {
        let cx = ed.cx;
        let is_lowered =
            |ty| cx.as_vector(ty).is_some_and(|(_, n)| n <= MAX_LANES && !self.target.keeps_vector(n.into()));
        let needs_work = |&inst: &Inst| match (ed.op(inst), ed.operands(inst)) {
            (Op::Alloca { allocated, .. }, _) => is_lowered(allocated),
            (Op::ExtractElement | Op::InsertElement, &[vector, .., index]) => {
                cx.as_uint(index).is_none() && is_lowered(ed.ty(vector))
            }
            _ => false,
        };
        let mut lowered = 0;
        let candidates =
            ed.find_insts(|data| matches!(data.op, Op::Alloca { .. } | Op::ExtractElement | Op::InsertElement));
        for inst in candidates.filter(needs_work).collect::<Vec<_>>() {
            if matches!(ed.op(inst), Op::Alloca { .. }) {
                remove_lane_addresses(ed, inst);
            } else {
                lower_run_time_index(ed, inst);
                lowered += 1;
            }
        }
        lowered
    }
}

fn remove_lane_addresses(ed: &mut Editor<'_>, alloca: Inst) {
    let Some((ty, align)) = local_variable(ed.cx, ed, alloca) else { return };
    let (storage, slot) = (Storage::of_local(ed.cx, ed, alloca), Slot { base: alloca.into(), ty });
    for reference in &storage.references {
        let operand = reference.operand;
        if let Some((transfer, lane)) = constant_lane(ed, ty, reference) {
            let loaded = transfer.whole().through_vector(&mut ed.before(transfer.inst), slot, align, lane);
            transfer.finish(ed, loaded);
        } else if reference.address.is_zero() && ed.ty(ed.operand(operand.user, operand.index)) == ed.ty(alloca) {
            ed.set_operand(operand.user, operand.index, alloca);
        }
    }
    storage.erase_unused_pointers(ed, Some(slot.base));
}

fn lower_run_time_index(ed: &mut Editor<'_>, inst: Inst) {
    let (cx, &[vector, ref element @ .., index]) = (ed.cx, ed.operands(inst)) else { return };
    let (element, ty) = (element.first().copied(), ed.ty(vector));
    if cx.is_undefined(index) || [Some(vector), element, Some(index)].contains(&Some(inst.into())) {
        return ed.erase(inst);
    }
    let mut b = ed.before(inst);
    let mut lanes: Vec<_> =
        (0..cx.element_count(ty).unwrap_or(0) as usize).map(|lane| extract(&mut b, vector, lane)).collect();
    let result = match element {
        Some(element) => {
            replace_lane(&mut b, &mut lanes, element, index);
            assemble(&mut b, ty, &lanes)
        }
        None => select_lane(&mut b, &lanes, index),
    };
    ed.take_name(result, inst);
    ed.replace_and_erase(inst, result);
}
