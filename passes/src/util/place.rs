//! From an address to its allocation and its offset in it.

use smallvec::SmallVec;
use waveopt_ir::{
    Align, Arg, BinaryOp, Body, CastOp, Context, Flags, Global, Inst, Linkage, Op, Type, TypeKind, Value, ValueKind,
};

/// The most steps from an address to its allocation that are followed.
pub const LONGEST_CHAIN: usize = 32;

/// The allocation that an address lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    /// An alloca.
    Local(Inst),
    /// A global variable.
    Global(Global),
    /// Whatever an argument points to.
    Argument(Arg),
    /// Any memory whose address has escaped.
    Unknown,
}

/// The bytes of one access: `size` of them, at `root + index * scale + offset`.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The allocation.
    pub object: Object,
    root: Value,
    /// The sum is right only modulo 2^32 if there is an index, whose extensions and additions are looked through.
    index: Option<(Value, i64)>,
    offset: i64,
    size: Option<u64>,
    /// How many low bits of the sum are right: at most 32, and fewer where addresses are narrower.
    exact_bits: u32,
}

/// The operation and operands of an instruction or constant expression that computes one address from another.
fn address_step(cx: &Context, body: &Body, pointer: Value) -> Option<(Op, SmallVec<[Value; 4]>)> {
    let is_step = |op| matches!(op, Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast));
    match body.definition(pointer) {
        Some((inst, op)) => is_step(op).then(|| (op, body.operands(inst).into())),
        None => {
            let expr = cx.as_expr(pointer).filter(|expr| is_step(expr.op))?;
            Some((expr.op, expr.operands.iter().map(|&operand| operand.into()).collect()))
        }
    }
}

fn object_at(cx: &Context, body: &Body, base: Value) -> Object {
    match base.kind() {
        ValueKind::Inst(inst) if matches!(body.op(inst), Op::Alloca { .. }) => Object::Local(inst),
        ValueKind::Arg(arg) => Object::Argument(arg),
        _ => cx
            .as_global(base)
            .filter(|&global| cx.global(global).variable().is_some())
            .map_or(Object::Unknown, Object::Global),
    }
}

/// The allocation that `pointer` lies in.
pub fn object_of(cx: &Context, body: &Body, mut pointer: Value) -> Object {
    for _ in 0..LONGEST_CHAIN {
        let Some((_, operands)) = address_step(cx, body, pointer) else { break };
        pointer = operands[0];
    }
    object_at(cx, body, pointer)
}

fn is_fixed(cx: &Context, ty: Type) -> bool {
    let scalable = |ty| matches!(cx.kind(ty), TypeKind::ScalableVector { .. } | TypeKind::Target(_));
    !scalable(ty) && !cx.fields(ty).is_some_and(|fields| fields.iter().copied().any(scalable))
}

/// Splits an index into a value and a constant whose sum equals it modulo 2^32.
fn peel(cx: &Context, body: &Body, mut index: Value) -> (Value, i64) {
    let is_wide = |value| cx.int_bits(body.value_type(cx, value)).is_some_and(|bits| bits >= 32);
    let mut sum = 0i64;
    for _ in 0..4 {
        let Some((inst, op)) = body.definition(index) else { break };
        let adds = op == Op::Binary(BinaryOp::Add) || body.inst(inst).flags.contains(Flags::DISJOINT);
        let addend = match op {
            Op::Cast(CastOp::SExt | CastOp::ZExt) => Some(0),
            _ if adds => cx.as_int(body.operand(inst, 1)),
            _ => None,
        };
        let Some(addend) = addend.filter(|_| is_wide(body.operand(inst, 0))) else { break };
        (index, sum) = (body.operand(inst, 0), sum.wrapping_add(addend));
    }
    (index, sum)
}

impl Place {
    /// The place of an access of type `ty` through `pointer`; with no type, of any size.
    pub fn new(cx: &Context, body: &Body, pointer: Value, ty: Option<Type>) -> Self {
        let size = ty.filter(|&ty| is_fixed(cx, ty)).map(|ty| cx.store_size(ty));
        let mut place =
            Self { object: object_of(cx, body, pointer), root: pointer, index: None, offset: 0, size, exact_bits: 32 };
        for _ in 0..LONGEST_CHAIN {
            let Some((op, operands)) = address_step(cx, body, place.root) else { break };
            let moved =
                if let Op::Gep(source) = op { place.plus(cx, body, source, &operands[1..]) } else { Some(place) };
            let Some(moved) = moved else { break };
            let space = cx.address_space(body.value_type(cx, place.root)).unwrap_or(0);
            place =
                Self { root: operands[0], exact_bits: moved.exact_bits.min(cx.layout().index_bits(space)), ..moved };
        }
        place
    }

    /// The place that a load, a store or an atomic accesses.
    pub fn of(cx: &Context, body: &Body, access: Inst) -> Option<Self> {
        let ty = match body.op(access) {
            Op::Load(_) => body.inst(access).ty,
            Op::Store(_) => body.value_type(cx, body.operand(access, 0)),
            Op::CmpXchg(..) | Op::AtomicRmw(..) => body.value_type(cx, body.operand(access, 1)),
            _ => return None,
        };
        Some(Self::new(cx, body, body.accessed_pointer(access)?, Some(ty)))
    }

    /// Adds the indices of an address computation. `None` if that would take a second variable.
    fn plus(mut self, cx: &Context, body: &Body, mut ty: Type, indices: &[Value]) -> Option<Self> {
        for (position, &index) in indices.iter().enumerate() {
            if position > 0
                && let Some(fields) = cx.fields(ty)
            {
                let field = cx.as_uint(index)? as usize;
                self.offset = self.offset.wrapping_add(cx.field_offset(ty, field) as i64);
                ty = *fields.get(field)?;
                continue;
            }
            let is_lane = position > 0 && cx.as_vector(ty).is_some();
            ty = if position > 0 { cx.element_type(ty, 0)? } else { ty };
            let constant = cx.as_int(index);
            if constant == Some(0) {
                continue;
            }
            if !is_fixed(cx, ty) || is_lane && cx.lane_stride_bits(ty) != 8 * cx.alloc_size(ty) {
                return None;
            }
            let scale = cx.alloc_size(ty) as i64;
            let steps = match constant {
                Some(steps) => steps,
                None if self.index.is_some() => return None,
                None => {
                    let (variable, steps) = peel(cx, body, index);
                    self.index = Some((variable, scale));
                    steps
                }
            };
            self.offset = self.offset.wrapping_add(steps.wrapping_mul(scale));
        }
        Some(self)
    }

    /// The distance in bytes from the start of the allocation, if it is a constant.
    pub fn fixed_offset(&self, cx: &Context, body: &Body) -> Option<u64> {
        let at_object = self.object != Object::Unknown && object_at(cx, body, self.root) == self.object;
        u64::try_from(self.offset).ok().filter(|_| at_object && self.index.is_none())
    }

    /// Whether both are certain to start at the same address.
    pub fn coincides(&self, other: &Self) -> bool {
        (self.root, self.offset) == (other.root, other.offset) && self.index.is_none() && other.index.is_none()
    }

    /// Whether a load of the place with this alignment is safe anywhere in the function.
    pub fn is_dereferenceable(&self, cx: &Context, body: &Body, align: Align) -> bool {
        let (ty, declared) = match self.object {
            Object::Local(alloca) => match body.op(alloca) {
                Op::Alloca { allocated, align } if body.operands(alloca).is_empty() => (allocated, align),
                _ => return false,
            },
            Object::Global(global) if cx.global(global).linkage != Linkage::ExternWeak => {
                (cx.global(global).value_type, cx.global(global).align)
            }
            _ => return false,
        };
        let (Some(offset), Some(size)) = (self.fixed_offset(cx, body), self.size) else { return false };
        cx.is_sized(ty)
            && offset.saturating_add(size) <= cx.store_size(ty)
            && declared.unwrap_or_else(|| cx.abi_align(ty)).at_offset(offset) >= align
    }

    /// Whether the two lie at distances from one address that keep them apart.
    pub fn is_beside(&self, other: &Self) -> bool {
        let (Some(size), Some(other_size)) = (self.size, other.size) else { return false };
        // Ranges that are apart modulo a power of two are apart.
        let mask = (1u64 << self.exact_bits.min(other.exact_bits)) - 1;
        let ahead = other.offset.wrapping_sub(self.offset) as u64;
        (self.root, self.index) == (other.root, other.index)
            && ahead & mask >= size
            && ahead.wrapping_neg() & mask >= other_size
    }
}
