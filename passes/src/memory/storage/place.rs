//! Spelling an address as a pointer into a variable of a given type.

use smallvec::{SmallVec, smallvec};
use waveopt_ir::{
    Align, BinaryOp, Builder, CastOp, Const, Context, Editor, Flags, Inst, InstData, Op, Position, Type, Use, Value,
};

use super::{Address, Term, child_at, sequence};

/// A pointer to the start of some storage, and the type that is stored there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub base: Value,
    pub ty: Type,
}

/// Makes the pointers that stand in for an old one. It remembers what it made for the old pointer that it saw last.
#[derive(Default)]
pub struct Placer {
    /// The old address computation. Arithmetic on indices goes there, where it dominates every use.
    anchor: Option<Inst>,
    sums: Vec<(SmallVec<[Term; 2]>, Value)>,
    last: Option<(Slot, Option<Type>, Value)>,
    /// The cast that phis get for a whole local. Two edges from one block must bring the same value.
    for_phis: Option<Value>,
}

impl Placer {
    /// Turns to the pointer in this operand.
    pub fn start(&mut self, ed: &Editor<'_>, operand: Use) {
        let definition = ed.definition(ed.operand(operand.user, operand.index));
        let anchor = definition.filter(|(_, op)| matches!(op, Op::Gep(_) | Op::Cast(_))).map(|(inst, _)| inst);
        if anchor.is_none() || anchor != self.anchor {
            (self.anchor, self.last) = (anchor, None);
            self.sums.clear();
        }
    }

    /// Points an operand at `address` in `slot`, keeping its type. `accessed` is what is loaded or stored there.
    pub fn redirect(
        &mut self,
        ed: &mut Editor<'_>,
        operand: Use,
        slot: Slot,
        address: &Address,
        accessed: Option<Type>,
    ) {
        self.start(ed, operand);
        let user = operand.user;
        let old_type = ed.ty(ed.operand(user, operand.index));
        // Nothing can stand before these, but a local's address is known from its `alloca` on.
        let is_first = self.anchor.is_none() && (ed.op(user) == Op::Phi || ed.op(user).is_exception_pad());
        let pointer = match (self.last, slot.base.as_inst().filter(|_| is_first)) {
            (Some((last_slot, last_type, pointer)), _) if (last_slot, last_type) == (slot, accessed) => pointer,
            (_, Some(alloca)) => *self.for_phis.get_or_insert_with(|| cast(&mut ed.after(alloca), slot.base, old_type)),
            _ => {
                let mut b = ed.before(self.anchor.unwrap_or(user));
                let pointer = self.reach(&mut b, slot, address, accessed);
                let pointer = cast(&mut b, pointer, old_type);
                self.last = self.anchor.map(|_| (slot, accessed, pointer));
                pointer
            }
        };
        ed.set_operand(user, operand.index, pointer);
    }

    /// A pointer to a `ty` at `address` in `slot`, in the slot's address space.
    pub fn pointer_to(&mut self, b: &mut Builder<'_, '_>, slot: Slot, address: &Address, ty: Type) -> Value {
        let pointer = self.reach(b, slot, address, Some(ty));
        let (cx, pointer_type) = (b.editor.cx, b.editor.ty(pointer));
        if cx.pointee(pointer_type).is_none_or(|pointee| pointee == ty) {
            return pointer;
        }
        cast(b, pointer, cx.pointer_type(ty, cx.address_space(pointer_type).unwrap_or(0)))
    }

    /// Walks down the slot's type: to a `wanted` if there is one, or else until the address is used up.
    fn reach(&mut self, b: &mut Builder<'_, '_>, slot: Slot, address: &Address, wanted: Option<Type>) -> Value {
        let cx = b.editor.cx;
        let (mut ty, mut rest, size) = (slot.ty, address.clone(), cx.alloc_size(slot.ty));
        let mut indices: SmallVec<[Value; 6]> = smallvec![cx.const_i32(0).into()];
        let mut in_bounds = (rest.offset as u64) < size;
        if size > 0 && (!in_bounds || !rest.terms.is_empty() && cx.element_count(ty).is_none()) {
            indices[0] = self.index(b, rest.take_multiples(size), size);
        }
        let wanted_size = wanted.map_or(0, |wanted| cx.store_size(wanted));
        while !(rest.is_zero() && wanted.is_none_or(|wanted| wanted == ty)) {
            let (index, child) = match sequence(cx, ty) {
                Some((_, stride, _)) if rest.is_zero() && stride < wanted_size && cx.alloc_size(ty) == wanted_size => {
                    break;
                }
                Some((element, stride @ 1.., _)) => (self.index(b, rest.take_multiples(stride), size), element),
                _ => {
                    let Some((field, child, start)) = child_at(cx, ty, rest.offset as u64) else { break };
                    rest.offset -= start as i64;
                    (cx.const_i32(field as u32).into(), child)
                }
            };
            indices.push(index);
            ty = child;
        }
        in_bounds &= address.terms.is_empty();
        let pointer = if indices.len() == 1 && cx.is_zero(indices[0]) {
            slot.base
        } else {
            gep(b, slot, ty, &indices, in_bounds)
        };
        if rest.is_zero() {
            return pointer;
        }
        let bytes = cx.pointer_type(Type::I8, cx.address_space(b.editor.ty(pointer)).unwrap_or(0));
        let (base, offset) = (cast(b, pointer, bytes), self.index(b, rest, size));
        gep(b, Slot { base, ty: Type::I8 }, Type::I8, &[offset], false)
    }

    /// The value of a sum, in a type that is wide enough to index `size` bytes.
    fn index(&mut self, b: &mut Builder<'_, '_>, mut sum: Address, size: u64) -> Value {
        let cx = b.editor.cx;
        let small = size < 1 << 31 && i32::try_from(sum.offset).is_ok();
        if sum.terms.is_empty() {
            return cx.const_int(if small { Type::I32 } else { Type::I64 }, sum.offset.into()).into();
        }
        let operand = |term: &Term| b.editor.operand(term.index.user, term.index.index);
        if let ([term @ Term { stride: 1, .. }], 0) = (&sum.terms[..], sum.offset) {
            return operand(term);
        }
        // Addresses wrap at the width of a pointer, so wider arithmetic would gain nothing.
        let is_wide = |term| cx.int_bits(b.editor.ty(operand(term))).is_some_and(|bits| bits > 32);
        let wide = cx.layout().index_bits(0) > 32 && (!small || sum.terms.iter().any(is_wide));
        let ty = if wide { Type::I64 } else { Type::I32 };
        sum.terms.sort_by_key(|term| std::cmp::Reverse(term.stride));
        let known = self.sums.iter().find(|(terms, total)| *terms == sum.terms && b.editor.ty(*total) == ty);
        let total = known.map(|entry| entry.1).unwrap_or_else(|| {
            let anchor = self.anchor.expect("a run-time index comes from an address computation");
            let total = horner(&mut b.editor.before(anchor), &sum.terms, ty);
            self.sums.push((sum.terms, total));
            total
        });
        if sum.offset == 0 { total } else { b.binary(BinaryOp::Add, cx.const_int(ty, sum.offset.into()), total).into() }
    }
}

/// Adds up terms whose strides descend, as `(i * 9 + j) * 3 + k`.
fn horner(b: &mut Builder<'_, '_>, terms: &[Term], ty: Type) -> Value {
    let cx = b.editor.cx;
    let scale = |b: &mut Builder<'_, '_>, value: Value, factor: u64| match factor {
        1 => value,
        _ => b.binary(BinaryOp::Mul, value, cx.const_int(ty, factor.into())).into(),
    };
    // The total so far counts units of `unit`.
    let mut so_far: Option<(Value, u64)> = None;
    for term in terms {
        let index = b.resize(b.editor.operand(term.index.user, term.index.index), ty, true);
        so_far = Some(so_far.map_or((index, term.stride), |(total, unit)| {
            let common = if unit % term.stride == 0 { term.stride } else { 1 };
            let (total, index) = (scale(b, total, unit / common), scale(b, index, term.stride / common));
            (b.binary(BinaryOp::Add, index, total).into(), common)
        }));
    }
    so_far.map_or_else(|| cx.const_int(ty, 0).into(), |(total, unit)| scale(b, total, unit))
}

/// A `getelementptr` that reaches a `reached`: a constant if its operands are.
fn gep(b: &mut Builder<'_, '_>, slot: Slot, reached: Type, indices: &[Value], in_bounds: bool) -> Value {
    let (cx, base_type) = (b.editor.cx, b.editor.ty(slot.base));
    let ty = if cx.typed_pointers() {
        cx.pointer_type(reached, cx.address_space(base_type).unwrap_or(0))
    } else {
        base_type
    };
    let flags = if in_bounds { Flags::INBOUNDS } else { Flags::empty() };
    let operands: SmallVec<[Value; 8]> = std::iter::once(slot.base).chain(indices.iter().copied()).collect();
    if let Some(constants) = operands.iter().map(|operand| operand.as_const()).collect::<Option<SmallVec<[Const; 8]>>>()
    {
        return cx.const_expr(Op::Gep(slot.ty), flags, ty, &constants).into();
    }
    let gep = b.typed(Op::Gep(slot.ty), ty, &operands);
    b.editor.set_flags(gep, flags);
    gep.into()
}

/// The cast from one pointer type to another.
fn cast_op(cx: &Context, from: Type, to: Type) -> CastOp {
    if cx.address_space(from) == cx.address_space(to) { CastOp::Bitcast } else { CastOp::AddrSpaceCast }
}

fn cast(b: &mut Builder<'_, '_>, pointer: Value, to: Type) -> Value {
    let (cx, from) = (b.editor.cx, b.editor.ty(pointer));
    match pointer.as_const() {
        _ if from == to => pointer,
        Some(constant) => cx.const_expr(Op::Cast(cast_op(cx, from, to)), Flags::empty(), to, &[constant]).into(),
        None => b.cast(cast_op(cx, from, to), pointer, to).into(),
    }
}

/// An `alloca` of another type, with the place and the metadata of `old`.
pub fn replace_alloca(ed: &mut Editor<'_>, old: Inst, allocated: Type, align: Option<Align>) -> Inst {
    let (cx, data) = (ed.cx, *ed.inst(old));
    let ty = cx.pointer_type(allocated, cx.address_space(data.ty).unwrap_or(0));
    ed.insert(Position::Before(old), InstData { op: Op::Alloca { allocated, align }, ty, ..data }, &[])
}
