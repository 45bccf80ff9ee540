//! Addresses that are constants, and loads of constants.

use smallvec::SmallVec;
use waveopt_ir::{Body, CastOp, Const, Context, Dialect, Flags, Global, Inst, Op, Value};

use super::Rules;
use crate::util::place::{Object, Place, object_of};

/// DXC keeps work inside a waterfall loop with a test of this constant, which must not be folded.
const BREAK_CONDITION: &str = "dx.break.cond";

/// What a global holds whenever it is read, if that is known and may be used.
pub fn known_contents(cx: &Context, global: Global) -> Option<Const> {
    let data = cx.global(global);
    let variable = data.variable().filter(|variable| variable.constant && !variable.externally_initialized)?;
    // DXC declares the members of a constant buffer as visible constants, with values that mean nothing.
    let is_shader = cx.dialect == Dialect::Dxil && cx.has_dxil_triple();
    let is_final = if is_shader { data.linkage.is_local() } else { !data.linkage.is_interposable() };
    variable.initializer.filter(|_| is_final && cx.global_name(global) != BREAK_CONDITION)
}

/// Whether a condition is DXC's always-true guard of a waterfall loop. All such loops of a function share one.
pub fn holds_loop_together(cx: &Context, body: &Body, condition: Inst) -> bool {
    let is_guard = |(inst, op)| match op {
        Op::Call(_) => body.callee(cx, inst).is_some_and(|callee| cx.global_name(callee) == "dx.break"),
        Op::Load(_) => {
            matches!(object_of(cx, body, body.operand(inst, 0)), Object::Global(global) if cx.global_name(global) == BREAK_CONDITION)
        }
        _ => false,
    };
    let tested = body.operands(condition).iter().take(2).copied();
    tested.chain([condition.into()]).filter_map(|value| body.definition(value)).any(is_guard)
}

impl Rules<'_> {
    /// Only one step from a global becomes a constant expression, so a long chain makes no deep one.
    pub(super) fn address(&self, op: Op, operands: &[Value]) -> Option<Value> {
        let (&base, indices) = operands.split_first()?;
        if !indices.iter().all(|&index| index.is_const() && self.cx.as_int(index).is_some()) {
            return None;
        }
        if self.type_of(base) == self.ty && indices.iter().all(|&index| self.cx.is_zero(index)) {
            return Some(base);
        }
        self.cx.as_global(base)?;
        let constants = operands.iter().map(|operand| operand.as_const()).collect::<Option<SmallVec<[_; 4]>>>()?;
        Some(self.cx.const_expr(op, self.flags, self.ty, &constants).into())
    }

    pub(super) fn cast_address(&self, op: CastOp, pointer: Value) -> Option<Value> {
        let constant = pointer.as_const().filter(|_| matches!(op, CastOp::Bitcast | CastOp::AddrSpaceCast))?;
        self.cx
            .as_global(constant)
            .map(|_| self.cx.const_expr(Op::Cast(op), Flags::empty(), self.ty, &[constant]).into())
    }

    pub(super) fn load(&self, load: Inst) -> Option<Value> {
        let (cx, pointer) = (self.cx, self.body.operand(load, 0));
        let Object::Global(global) = object_of(cx, self.body, pointer) else { return None };
        let is_plain = !self.flags.contains(Flags::VOLATILE) && self.body.op(load).access()?.ordering.is_none();
        let mut contents = known_contents(cx, global).filter(|_| is_plain)?;
        let is_number = |ty| cx.int_bits(ty).is_some() || cx.float_kind(ty).is_some();
        if cx.is_zero(contents) && is_number(cx.scalar_type(self.ty)) {
            return Some(cx.const_zero(self.ty).into());
        }
        let mut offset = Place::new(cx, self.body, pointer, None).fixed_offset(cx, self.body)?;
        while offset != 0 || cx.const_type(contents) != self.ty {
            let ty = cx.const_type(contents);
            let (index, start) = if cx.fields(ty).is_some() {
                cx.field_at_offset(ty, offset).map(|field| (field as u64, cx.field_offset(ty, field)))?
            } else {
                let element = cx.element_type(ty, 0)?;
                let stride = cx.alloc_size(element);
                let is_packed = cx.as_vector(ty).is_some() && cx.lane_stride_bits(element) != 8 * stride;
                offset.checked_div(stride).filter(|_| !is_packed).map(|index| (index, index * stride))?
            };
            (contents, offset) = (cx.const_element(contents, index)?, offset - start);
        }
        Some(contents.into())
    }
}
