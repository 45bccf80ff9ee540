//! Turning a copy, a fill, or a load or store of a whole aggregate into one access for each scalar or vector in it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waveopt_ir::effects::Intrinsic;
use waveopt_ir::{
    Align, AttrValue, Builder, CastOp, Const, ConstKind, Context, Editor, Inst, Op, Type, Use, Value, truncate,
};

use super::{Address, MAX_DEPTH, Part, Placer, Slot, Transfer, child_at, child_offset, is_object, is_shader};
use crate::util::bits::plain_bits;
use crate::util::dead::erase_dead;
use crate::util::fragments::Description;

/// An access of more parts than this stays whole.
pub const MAX_PARTS: usize = 4096;

/// Whether a type is an array or a struct that can be taken apart.
pub fn is_composite(cx: &Context, ty: Type) -> bool {
    cx.is_aggregate(ty) && cx.element_count(ty).is_some() && !is_object(cx, ty)
}

/// A scalar, a vector or an object inside an aggregate.
struct Leaf {
    offset: u64,
    ty: Type,
    path: SmallVec<[u32; 4]>,
}

/// The leaves of `ty` that lie wholly in a range of its bytes, in order. `None` past [`MAX_PARTS`].
fn leaves(cx: &Context, ty: Type, start: u64, end: u64, keep: impl Fn(Type) -> bool) -> Option<Vec<Leaf>> {
    let (mut found, mut work) = (Vec::new(), vec![Leaf { offset: 0, ty, path: SmallVec::new() }]);
    while let Some(leaf) = work.pop() {
        if !is_composite(cx, leaf.ty) {
            let inside = start <= leaf.offset && leaf.offset.saturating_add(cx.store_size(leaf.ty)) <= end;
            found.extend(inside.then_some(leaf));
        } else if keep(leaf.ty) && cx.alloc_size(leaf.ty) > 0 {
            let first = child_at(cx, leaf.ty, start.saturating_sub(leaf.offset)).map_or(0, |child| child.0);
            let children = (first..cx.element_count(leaf.ty)?).map_while(|index| {
                let offset = leaf.offset.saturating_add(child_offset(cx, leaf.ty, index));
                let path = leaf.path.iter().copied().chain([index as u32]).collect();
                Some(Leaf { offset, ty: cx.element_type(leaf.ty, index)?, path }).filter(|_| offset < end)
            });
            let before = work.len();
            work.extend(children.take(MAX_PARTS + 1));
            work[before..].reverse();
            if work.len() + found.len() > MAX_PARTS || leaf.path.len() > MAX_DEPTH {
                return None;
            }
        }
    }
    Some(found)
}

/// The storage that an operand points to, as well as its type tells. An opaque pointer's is taken to be an `opaque`.
fn slot_of(ed: &Editor<'_>, pointer: Value, opaque: Type) -> Slot {
    let cx = ed.cx;
    let source = match (ed.definition(pointer), cx.as_expr(pointer)) {
        (Some((cast, Op::Cast(CastOp::Bitcast))), _) => ed.operand(cast, 0),
        (_, Some(expr)) if expr.op == Op::Cast(CastOp::Bitcast) => expr.operands[0].into(),
        _ => pointer,
    };
    let base = if cx.pointee(ed.ty(source)).is_some_and(|pointee| cx.is_sized(pointee)) { source } else { pointer };
    Slot { base, ty: cx.pointee(ed.ty(base)).unwrap_or(opaque) }
}

/// Expands these loads and stores of aggregates, and those that they exchange whole values with.
/// Returns how many it expanded.
pub fn expand_transfers(ed: &mut Editor<'_>, mut work: Vec<Inst>) -> usize {
    let (mut expanded, mut dead) = (0, Vec::new());
    // The leaves of each aggregate that stands in for an expanded load.
    let mut loaded = FxHashMap::<Value, Vec<Value>>::default();
    while let Some(inst) = work.pop() {
        let Some(transfer) = (!ed.is_erased(inst)).then(|| Transfer::of(ed, inst)).flatten() else { continue };
        let (cx, ty) = (ed.cx, transfer.ty);
        let Some(leaves) = leaves(cx, ty, 0, u64::MAX, |_| true).filter(|_| is_composite(cx, ty)) else { continue };
        if let Some(load) = transfer.stored.and_then(Value::as_inst).filter(|&load| may_follow(ed, load)) {
            // The load goes first.
            work.extend([inst, load]);
            continue;
        }
        let Some(pointer) = ed.accessed_pointer(inst) else { continue };
        let (mut placer, mut b) = (Placer::default(), ed.before(inst));
        let mut values = Vec::new();
        for (number, leaf) in leaves.iter().enumerate() {
            let stored = transfer.stored.map(|whole| match loaded.get(&whole) {
                Some(known) => known[number],
                None => field(&mut b, whole, &leaf.path),
            });
            let part = Part { offset: leaf.offset, ty: leaf.ty, stored };
            values.extend(transfer.move_part(
                &mut b,
                &mut placer,
                (Slot { base: pointer, ty }, &Address::default()),
                part,
            ));
        }
        expanded += 1;
        if let Some(stored) = transfer.stored {
            dead.extend(stored.as_inst());
            transfer.finish(ed, None);
            continue;
        }
        let blank = Value::from(cx.const_undef(ty));
        let whole = leaves
            .iter()
            .zip(&values)
            .fold(blank, |whole, (leaf, &value)| b.insert_value(whole, value, &leaf.path).into());
        work.extend(ed.users(inst).filter(|&user| matches!(ed.op(user), Op::Store(_)) && may_follow(ed, user)));
        forward_fields(ed, inst, &leaves, &values, &mut dead);
        for description in Description::all_of(cx, ed, inst) {
            for (leaf, &value) in leaves.iter().zip(&values) {
                description.describe_part(ed, value, leaf.offset * 8, cx.store_size(leaf.ty) * 8);
            }
            ed.erase(description.inst);
        }
        transfer.finish(ed, Some(whole));
        dead.extend(whole.as_inst());
        loaded.insert(whole, values);
    }
    erase_dead(ed, &mut dead);
    expanded
}

/// Whether an access may be expanded along with another. A volatile one stays whole, except in a shader, where it cannot.
fn may_follow(ed: &Editor<'_>, access: Inst) -> bool {
    Transfer::of(ed, access).is_some_and(|transfer| !transfer.is_volatile() || is_shader(ed.cx))
}

/// Replaces each `extractvalue` that reaches a leaf of a load with that leaf.
fn forward_fields(ed: &mut Editor<'_>, load: Inst, leaves: &[Leaf], values: &[Value], dead: &mut Vec<Inst>) {
    let mut work = vec![(load, SmallVec::<[u32; 4]>::new())];
    while let Some((aggregate, prefix)) = work.pop() {
        for user in ed.users(aggregate).collect::<Vec<_>>() {
            let Op::ExtractValue(indices) = ed.op(user) else { continue };
            let path: SmallVec<[u32; 4]> = prefix.iter().chain(ed.cx.indices(indices)).copied().collect();
            dead.push(user);
            match leaves.binary_search_by(|leaf| leaf.path.cmp(&path)) {
                Ok(number) => ed.replace_all_uses(user, values[number]),
                Err(_) => work.push((user, path)),
            }
        }
    }
}

/// A part of an aggregate value, looked up in a constant or a short chain of `insertvalue`, or else extracted.
fn field(b: &mut Builder<'_, '_>, mut whole: Value, mut path: &[u32]) -> Value {
    const FURTHEST: usize = 256;
    let cx = b.editor.cx;
    for _ in 0..FURTHEST {
        let Some(&first) = path.first() else { break };
        if let Some(element) = whole.as_const().and_then(|constant| cx.const_element(constant, first.into())) {
            (whole, path) = (element.into(), &path[1..]);
            continue;
        }
        let Some((insert, Op::InsertValue(indices))) = b.editor.definition(whole) else { break };
        match path.strip_prefix(cx.indices(indices)) {
            Some(rest) => (whole, path) = (b.editor.operand(insert, 1), rest),
            None if cx.indices(indices).starts_with(path) => break,
            None => whole = b.editor.operand(insert, 0),
        }
    }
    if path.is_empty() { whole } else { b.extract_value(whole, path).into() }
}

/// A call to `llvm.memcpy`, `llvm.memmove` or `llvm.memset` of a constant length that is not volatile.
pub struct Fill {
    call: Inst,
    kind: Intrinsic,
    pub size: u64,
}

impl Fill {
    pub fn of(ed: &Editor<'_>, call: Inst) -> Option<Self> {
        let (cx, kind) = (ed.cx, Intrinsic::of(ed.cx, ed, call).filter(|kind| kind.fills_memory())?);
        let &[to, from, size, .., volatile] = ed.call_args(cx, call) else { return None };
        let source_suits = if kind == Intrinsic::Memset {
            ed.ty(from) == Type::I8 && cx.as_uint(from).is_some()
        } else {
            cx.is_pointer(ed.ty(from))
        };
        (cx.is_zero(volatile) && source_suits && cx.is_pointer(ed.ty(to))).then_some(Self {
            call,
            kind,
            size: cx.as_uint(size)?,
        })
    }

    /// The alignment that the call promises for argument 0 or 1.
    fn align(&self, ed: &Editor<'_>, argument: usize) -> Align {
        let cx = ed.cx;
        let promised = match (ed.call_args(cx, self.call), ed.op(self.call).signature()) {
            (&[_, _, _, align, _], _) => cx.as_uint(align),
            (_, Some(signature)) => {
                match cx.attr(cx.attr_list(cx.signature(signature).attributes).param(argument), "align") {
                    Some(AttrValue::Int(bytes)) => Some(bytes),
                    _ => None,
                }
            }
            _ => None,
        };
        promised.and_then(Align::new).unwrap_or(Align::ONE)
    }

    /// The type that a typed pointer shows for the bytes in this operand.
    pub fn pointee(ed: &Editor<'_>, operand: Use) -> Type {
        slot_of(ed, ed.operand(operand.user, operand.index), Type::I8).ty
    }

    /// Replaces the call with accesses that follow the layout of `ty` from `start` on. Returns whether it did.
    pub fn expand(self, ed: &mut Editor<'_>, ty: Type, start: u64) -> bool {
        let (cx, to, from) = (ed.cx, ed.operand(self.call, 1), ed.operand(self.call, 2));
        let Some(tiles) = tiles(cx, ty, start, self.size) else { return false };
        let byte = cx.as_uint(from).filter(|_| self.kind == Intrinsic::Memset);
        let pattern = |&(_, ty): &(u64, Type)| repeated_byte(cx, byte? as u8, ty).map(Value::from);
        let mut values: Vec<Value> = tiles.iter().map_while(pattern).collect();
        if byte.is_some() && values.len() < tiles.len() {
            return false;
        }
        let opaque = if start == 0 { ty } else { Type::I8 };
        let sides = [0, 1].map(|side| (slot_of(ed, [to, from][side], opaque), self.align(ed, side)));
        let (mut placer, mut b) = (Placer::default(), ed.before(self.call));
        let mut place = |b: &mut Builder<'_, '_>, side: usize, (offset, ty): (u64, Type)| {
            let (slot, promised) = sides[side];
            // DXC promises an alignment of 1 for every copy, yet HLSL has no misaligned object.
            let align = if cx.has_dxil_triple() {
                promised.at_offset(offset).max(cx.abi_align(ty))
            } else {
                promised.at_offset(offset)
            };
            (placer.pointer_to(b, slot, &Address::at(offset), ty), Some(align))
        };
        for (number, &tile) in tiles.iter().enumerate() {
            // The ranges of a move may overlap, so all of it is read before any is written.
            let needed = if self.kind == Intrinsic::Memmove { tiles.len() } else { number + 1 };
            for &tile in tiles.iter().take(needed).skip(values.len()) {
                let (pointer, align) = place(&mut b, 1, tile);
                values.push(b.load(tile.1, pointer, align).into());
            }
            let (pointer, align) = place(&mut b, 0, tile);
            b.store(values[number], pointer, align);
        }
        ed.erase(self.call);
        for cast in [to, from].into_iter().filter_map(Value::as_inst) {
            if !ed.is_erased(cast) && !ed.is_used(cast) && matches!(ed.op(cast), Op::Cast(_)) {
                ed.erase(cast);
            }
        }
        true
    }
}

/// Offsets and types that cover `size` bytes of `ty` from `start` on.
fn tiles(cx: &Context, ty: Type, start: u64, size: u64) -> Option<Vec<(u64, Type)>> {
    let end = start.checked_add(size).filter(|_| cx.alloc_size(ty) > 0)?;
    let is_typed = |ty| cx.as_array(ty).is_none_or(|(element, _)| element != Type::I8);
    // A pointer to the first of several stands for all of them.
    let count = end.div_ceil(cx.alloc_size(ty));
    let ty = if count > 1 { cx.array_type(ty, count) } else { ty };
    let mut leaves = leaves(cx, ty, start, end, is_typed)?;
    // A C union can keep data in what one member calls padding, or in the spare bits of an `i1`. HLSL cannot.
    let skips_padding = cx.has_dxil_triple();
    leaves.retain(|leaf| skips_padding || cx.size_in_bits(leaf.ty).is_multiple_of(8));
    let (mut tiles, mut covered) = (Vec::new(), start);
    for (offset, leaf) in leaves.iter().map(|leaf| (leaf.offset, Some(leaf.ty))).chain([(end, None)]) {
        while covered < offset {
            if skips_padding && cx.is_padding(ty, covered) {
                covered += 1;
                continue;
            }
            let bytes = 1 << (offset - covered).ilog2().min(covered.trailing_zeros()).min(3);
            tiles.push((covered - start, cx.int_type(bytes as u32 * 8)));
            covered += bytes;
            if tiles.len() > MAX_PARTS {
                return None;
            }
        }
        if let Some(leaf) = leaf {
            tiles.push((offset - start, leaf));
            covered = offset + cx.store_size(leaf);
        }
    }
    Some(tiles)
}

/// The constant of this type whose bytes are all `byte`.
fn repeated_byte(cx: &Context, byte: u8, ty: Type) -> Option<Const> {
    if byte == 0 {
        return Some(cx.const_zero(ty));
    }
    let (scalar, pattern) = (cx.scalar_type(ty), u128::from_ne_bytes([byte; 16]));
    let bits = plain_bits(cx, scalar).filter(|bits| bits % 8 == 0)?;
    let bits = truncate(pattern, bits);
    let lane = cx.intern_const(
        scalar,
        if cx.float_kind(scalar).is_some() { ConstKind::Float(bits) } else { ConstKind::Int(bits) },
    );
    Some(if scalar == ty { lane } else { cx.const_splat(ty, lane) })
}
