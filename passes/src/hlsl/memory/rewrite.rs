//! Turns each pointer into an offset, and each access into those that its storage takes.

use rustc_hash::FxHashMap;
use waveopt_ir::BinaryOp::{Add, And, LShr, Mul, Or, Shl, Sub, Xor};
use waveopt_ir::{
    Access, AtomicOp, AtomicOrdering, BinaryOp, Builder, CastOp, Editor, Flags, Inst, InstData, IntPredicate, Op, Type,
    Value, eval,
};

use super::{Pointers, Storage, access, constant_address, terms};
use crate::hlsl::Error;
use crate::hlsl::types::Language;
use crate::hlsl::variables::Root;
use crate::util::dead::erase_dead;

/// `is_ordered` says that the orderings of atomic accesses count. DXC writes `seq_cst` for those that order nothing.
pub(super) fn run(
    ed: &mut Editor<'_>,
    language: Language,
    pointers: &Pointers,
    storages: &FxHashMap<Root, Storage>,
    is_ordered: bool,
) -> Result<(), Error> {
    let (cx, function) = (ed.cx, ed.function());
    let (mut offsets, mut spent) = (FxHashMap::<Value, Value>::default(), Vec::new());
    let offset_of = |offsets: &FxHashMap<Value, Value>, pointer: Value, scale: u64| {
        let constant = || constant_address(cx, pointer).map_or(0, |(_, offset)| offset / scale);
        offsets.get(&pointer).copied().unwrap_or_else(|| cx.const_i32(constant() as u32).into())
    };
    let mut phis = Vec::new();
    for &inst in &pointers.insts {
        let (operands, access) = (ed.operands(inst).to_vec(), access(cx, ed, inst));
        let pointer = access.map_or(inst.into(), |(address, ..)| operands[address]);
        let root = pointers.root(cx, ed, pointer).expect("the survey found every root");
        let storage = storages[&Root::of(cx, function, root)];
        let offset = |index: usize| offset_of(&offsets, operands[index], storage.scale);
        if let Some((address, ty, access)) = access {
            if storage.is_shared {
                add_fences(ed, inst, access, is_ordered);
            }
            let align = access.align.unwrap_or_else(|| cx.abi_align(ty)).bytes();
            let place = Place { root, storage, language, offset: offset(address), align };
            place.rewrite(ed, inst, ty, access).map_err(|problem| Error::at(cx, ed, inst, problem))?;
            continue;
        }
        let (op, b) = (ed.op(inst), &mut ed.before(inst));
        let value = match op {
            Op::Gep(source) => {
                let (constant, scaled) = terms(cx, source, &operands[1..]);
                let sum = scaled.into_iter().fold(offset(0), |sum, (index, stride)| {
                    let index = narrow(b, index, 4);
                    let product = by(b, Mul, index, (stride / storage.scale) as u32);
                    combine(b, Add, sum, product)
                });
                by(b, Add, sum, (constant / storage.scale) as u32)
            }
            Op::Select => b.select(operands[0], offset(1), offset(2)).into(),
            Op::Phi => {
                let phi = b.phi(Type::I32, &[]);
                phis.push((phi, operands.clone(), storage.scale));
                phi.into()
            }
            Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) => {
                b.editor.set_operands(inst, &[offset(0), offset(1)]);
                continue;
            }
            // An offset just below its root wraps around, so their distance decides which pointer is the lower.
            Op::ICmp(predicate) => {
                let distance = combine(b, Sub, offset(0), offset(1));
                let data = InstData { op: Op::ICmp(as_signed(predicate)), flags: Flags::empty(), ..*ed.inst(inst) };
                ed.rewrite(inst, data, &[distance, cx.const_i32(0).into()]);
                continue;
            }
            _ => offset(0),
        };
        if value.as_inst().is_some() && ed.name(value).is_empty() {
            ed.take_name(value, inst);
        }
        offsets.insert(inst.into(), value);
        spent.push(inst);
    }
    for (phi, mut operands, scale) in phis {
        operands.iter_mut().step_by(2).for_each(|value| *value = offset_of(&offsets, *value, scale));
        ed.set_operands(phi, &operands);
    }
    for &inst in &spent {
        if let Some(user) = ed.users(inst).find(|&user| !offsets.contains_key(&Value::from(user))) {
            return Err(Error::at(
                cx,
                ed,
                user,
                "HLSL has no pointers, so one can only be offset, compared or accessed",
            ));
        }
    }
    let mut indices = spent.iter().flat_map(|&inst| ed.operands(inst)).filter_map(|value| value.as_inst()).collect();
    spent.into_iter().for_each(|inst| ed.replace_and_erase(inst, cx.const_undef(ed.ty(inst))));
    erase_dead(ed, &mut indices);
    Ok(())
}

fn as_signed(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    match predicate {
        Ugt => Sgt,
        Uge => Sge,
        Ult => Slt,
        Ule => Sle,
        other => other,
    }
}

/// HLSL's atomic operations order nothing, and it has no volatile access, so barriers stand in for both.
fn add_fences(ed: &mut Editor<'_>, inst: Inst, access: Access, is_ordered: bool) {
    use AtomicOrdering::*;
    let (op, is_volatile) = (ed.op(inst), ed.inst(inst).flags.contains(Flags::VOLATILE));
    let fence = Op::Fence(Access { ordering: Some(SeqCst), ..Access::default() });
    let orderings = [access.ordering, if let Op::CmpXchg(_, failure) = op { Some(failure) } else { None }];
    let orders = |side| is_ordered && orderings.iter().flatten().any(|it| [side, AcqRel, SeqCst].contains(it));
    if orders(Release) || is_volatile && matches!(op, Op::Load(_)) {
        ed.before(inst).typed(fence, Type::VOID, &[]);
    }
    if orders(Acquire) || is_volatile && matches!(op, Op::Store(_)) {
        ed.after(inst).typed(fence, Type::VOID, &[]);
    }
}

/// An operation, unless its result is known.
fn combine(b: &mut Builder<'_, '_>, op: BinaryOp, left: Value, right: Value) -> Value {
    let cx = b.editor.cx;
    let constants = left.as_const().zip(right.as_const());
    let fold = |(x, y)| eval::fold(cx, Op::Binary(op), Flags::empty(), cx.const_type(x), &[x, y]);
    match (constants.and_then(fold), op, cx.as_uint(right)) {
        (Some(folded), ..) => folded.into(),
        (_, Add | Sub | Or | Shl | LShr, Some(0)) | (_, Mul, Some(1)) => left,
        (_, Add | Or, _) if cx.is_zero(left) => right,
        _ => b.binary(op, left, right).into(),
    }
}

fn by(b: &mut Builder<'_, '_>, op: BinaryOp, value: Value, number: u32) -> Value {
    let number = b.editor.cx.const_int(b.editor.ty(value), number.into());
    combine(b, op, value, number.into())
}

/// An index in 32 bits. It looks through a few 64-bit operations, so that a kernel needs none only to address memory.
fn narrow(b: &mut Builder<'_, '_>, index: Value, depth: u32) -> Value {
    let cx = b.editor.cx;
    if let Some(number) = cx.as_int(index) {
        return cx.const_i32(number as u32).into();
    }
    let is_wide = cx.int_bits(b.editor.ty(index)).is_some_and(|bits| bits > 32);
    let Some((inst, op)) = b.editor.definition(index).filter(|_| is_wide) else {
        return b.resize(index, Type::I32, true);
    };
    let (first, last) = (b.editor.operands(inst).first().copied(), b.editor.operands(inst).last().copied());
    match (op, first.zip(last)) {
        (Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), Some((source, _))) => {
            b.resize(source, Type::I32, cast == CastOp::SExt)
        }
        (Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor | Shl)), Some((left, right)))
            if depth > 0 && (op != Shl || cx.as_uint(right).is_some_and(|amount| amount < 32)) =>
        {
            let [left, right] = [left, right].map(|operand| narrow(b, operand, depth - 1));
            b.binary(op, left, right).into()
        }
        _ => b.resize(index, Type::I32, true),
    }
}

/// The same bits as another scalar type, cut or extended with zeros.
fn convert(b: &mut Builder<'_, '_>, mut value: Value, to: Type) -> Value {
    let (cx, from) = (b.editor.cx, b.editor.ty(value));
    let integer = |ty| cx.float_kind(ty).map_or(ty, |kind| cx.int_type(kind.bits()));
    if from == to {
        return value;
    } else if from != integer(from) {
        value = b.cast(CastOp::Bitcast, value, integer(from)).into();
    }
    value = b.resize(value, integer(to), false);
    if to == integer(to) { value } else { b.cast(CastOp::Bitcast, value, to).into() }
}

/// Where an access goes.
#[derive(Clone, Copy)]
struct Place {
    root: Value,
    storage: Storage,
    language: Language,
    offset: Value,
    align: u64,
}

impl Place {
    fn rewrite(self, ed: &mut Editor<'_>, inst: Inst, ty: Type, access: Access) -> Result<(), String> {
        let (cx, data, operands) = (ed.cx, *ed.inst(inst), ed.operands(inst).to_vec());
        let b = &mut ed.before(inst);
        if access.ordering.is_none() || !self.storage.is_shared && matches!(data.op, Op::Load(_) | Op::Store(_)) {
            match data.op {
                Op::Load(_) => {
                    let value = self.load(b, ty);
                    if value.as_inst().is_some() {
                        ed.take_name(value, inst);
                    }
                    ed.replace_and_erase(inst, value);
                }
                _ => {
                    self.store(b, operands[0]);
                    ed.erase(inst);
                }
            }
            return Ok(());
        }
        let bits = cx.primitive_bits(ty).filter(|bits| matches!(bits, 32 | 64) && cx.as_vector(ty).is_none());
        let unit = cx.int_type(bits.ok_or("HLSL has atomic operations on 32 and 64 bits only")? as u32);
        if unit == Type::I64 {
            self.language.require(6, "a 64-bit atomic operation")?;
        }
        if !self.storage.is_shared || self.storage.unit.is_some_and(|own| own != unit) {
            return Err("HLSL has atomic operations only on buffers and on groupshared arrays of that type".into());
        }
        let (op, operand) = match data.op {
            Op::CmpXchg(..) => {
                let address = self.address(b, unit);
                ed.set_operand(inst, 0, address);
                return Ok(());
            }
            Op::Load(_) => (AtomicOp::Or, cx.const_zero(unit).into()),
            Op::AtomicRmw(op, _) if op == AtomicOp::Xchg || ty == unit => (op, operands[1]),
            Op::AtomicRmw(op, _) => return Err(format!("atomicrmw {} has no HLSL form", op.keyword())),
            _ => (AtomicOp::Xchg, operands[0]),
        };
        let operand = convert(b, operand, unit);
        let old = self.atomic(b, op, operand);
        if data.ty == Type::VOID {
            ed.erase(inst);
        } else {
            let old = convert(b, old.into(), ty);
            ed.take_name(old, inst);
            ed.replace_and_erase(inst, old);
        }
        Ok(())
    }

    /// The type in which the storage takes this access whole, if it does.
    fn whole(self, b: &Builder<'_, '_>, ty: Type) -> Option<Type> {
        let cx = b.editor.cx;
        let (scalar, size) = (cx.scalar_type(ty), cx.store_size(cx.scalar_type(ty)));
        match self.storage.unit {
            Some(unit) => {
                let is_aligned = self.align.max(self.storage.scale) >= cx.alloc_size(unit);
                let fits = is_aligned && cx.store_size(unit) == size && (ty == scalar || unit == scalar);
                fits.then(|| cx.with_element(ty, unit))
            }
            None => {
                let is_native = match scalar {
                    Type::I16 | Type::HALF => self.language.has_native_16(),
                    other => matches!(other, Type::I32 | Type::FLOAT | Type::I64 | Type::DOUBLE),
                };
                (is_native && self.align >= size.min(4)).then_some(ty)
            }
        }
    }

    fn advanced(self, b: &mut Builder<'_, '_>, bytes: u64) -> Place {
        let align = if bytes == 0 { self.align } else { self.align.min(1 << bytes.trailing_zeros()) };
        if bytes.is_multiple_of(self.storage.scale) {
            return Place { offset: by(b, Add, self.offset, (bytes / self.storage.scale) as u32), align, ..self };
        }
        let offset = by(b, Mul, self.offset, self.storage.scale as u32);
        Place { offset: by(b, Add, offset, bytes as u32), align, storage: Storage { scale: 1, ..self.storage }, ..self }
    }

    fn address(self, b: &mut Builder<'_, '_>, ty: Type) -> Inst {
        let cx = b.editor.cx;
        let (unit, size) = self.storage.unit.map_or((Type::I8, 1), |unit| (unit, cx.alloc_size(unit)));
        let index = by(b, LShr, self.offset, (size / self.storage.scale).ilog2());
        let pointer = cx.pointer_type(ty, cx.address_space(b.editor.ty(self.root)).unwrap_or(0));
        b.typed(Op::Gep(unit), pointer, &[self.root, index])
    }

    fn atomic(self, b: &mut Builder<'_, '_>, op: AtomicOp, operand: Value) -> Inst {
        let ty = b.editor.ty(operand);
        let access = Access { ordering: Some(AtomicOrdering::Monotonic), ..Access::default() };
        let address = self.address(b, ty);
        b.typed(Op::AtomicRmw(op, access), ty, &[address.into(), operand])
    }

    /// The size of the parts of a scalar that each lie within one word.
    fn piece(self, size: u64) -> u64 {
        self.align.max(self.storage.scale).min(4).min(1 << size.trailing_zeros())
    }

    /// The word around this place, and how many of its bits lie below it.
    fn word(self, b: &mut Builder<'_, '_>) -> (Place, Value) {
        if self.align.max(self.storage.scale) >= 4 {
            return (self, b.editor.cx.const_i32(0).into());
        }
        let within = by(b, And, self.offset, 4 / self.storage.scale as u32 - 1);
        let shift = by(b, Mul, within, 8 * self.storage.scale as u32);
        let offset = if self.storage.unit.is_none() { by(b, And, self.offset, !3) } else { self.offset };
        (Place { offset, ..self }, shift)
    }

    fn load(self, b: &mut Builder<'_, '_>, ty: Type) -> Value {
        let cx = b.editor.cx;
        if let Some(whole) = self.whole(b, ty) {
            let address = self.address(b, whole);
            let value = b.load(whole, address, None);
            return convert(b, value.into(), ty);
        } else if let Some((element, lanes)) = cx.as_vector(ty) {
            return (0..lanes).fold(cx.const_undef(ty).into(), |vector: Value, lane| {
                let value = self.advanced(b, u64::from(lane) * cx.alloc_size(element)).load(b, element);
                b.insert_element(vector, value, cx.const_i32(lane)).into()
            });
        }
        let (size, piece) = (cx.store_size(ty), self.piece(cx.store_size(ty)));
        let wide = if size > 4 { Type::I64 } else { Type::I32 };
        let bits = (0..size).step_by(piece as usize).fold(cx.const_zero(wide).into(), |low: Value, at| {
            let (word, shift) = self.advanced(b, at).word(b);
            let address = word.address(b, Type::I32);
            let word = b.load(Type::I32, address, None);
            let mut part = combine(b, LShr, word.into(), shift);
            if piece < size.min(4) || size > 4 && piece < 4 {
                part = by(b, And, part, u32::MAX >> (32 - 8 * piece));
            }
            let part = b.resize(part, wide, false);
            let part = by(b, Shl, part, 8 * at as u32);
            combine(b, Or, low, part)
        });
        convert(b, bits, ty)
    }

    fn store(self, b: &mut Builder<'_, '_>, value: Value) {
        let (cx, ty) = (b.editor.cx, b.editor.ty(value));
        if let Some(whole) = self.whole(b, ty) {
            let value = convert(b, value, whole);
            let address = self.address(b, whole);
            b.store(value, address, None);
            return;
        } else if let Some((element, lanes)) = cx.as_vector(ty) {
            for lane in 0..lanes {
                let value = b.extract_element(value, cx.const_i32(lane));
                self.advanced(b, u64::from(lane) * cx.alloc_size(element)).store(b, value.into());
            }
            return;
        }
        let (size, piece) = (cx.store_size(ty), self.piece(cx.store_size(ty)));
        let bits = convert(b, value, if size > 4 { Type::I64 } else { Type::I32 });
        for at in (0..size).step_by(piece as usize) {
            let (word, shift) = self.advanced(b, at).word(b);
            let part = by(b, LShr, bits, 8 * at as u32);
            let mut part = b.resize(part, Type::I32, false);
            if piece < 4 {
                let mask = u32::MAX >> (32 - 8 * piece);
                part = if piece < size { by(b, And, part, mask) } else { part };
                part = combine(b, Shl, part, shift);
                let own = combine(b, Shl, cx.const_i32(mask).into(), shift);
                let others = by(b, Xor, own, u32::MAX);
                if self.storage.is_shared {
                    word.atomic(b, AtomicOp::And, others);
                    word.atomic(b, AtomicOp::Or, part);
                    continue;
                }
                let address = word.address(b, Type::I32);
                let old = b.load(Type::I32, address, None);
                let kept = combine(b, And, old.into(), others);
                part = combine(b, Or, kept, part);
            }
            let address = word.address(b, Type::I32);
            b.store(part, address, None);
        }
    }
}
