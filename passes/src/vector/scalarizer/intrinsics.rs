//! Calls to LLVM's intrinsics: those that work lane by lane, and reductions.

use smallvec::SmallVec;
use waveopt_ir::effects::Intrinsic;
use waveopt_ir::{BinaryOp, Flags, Global, Inst, InstData, IntPredicate, Op, SignatureData, Type, Value};

use super::Splitter;

/// The elementwise intrinsics that [`Intrinsic::Arithmetic`] does not name.
#[rustfmt::skip]
const OTHER_ELEMENTWISE: &[&str] = &[
    "lrint", "llrint", "lround", "llround", "sincos", "sincospi", "modf", "minimumnum", "maximumnum",
    "smul.fix", "umul.fix", "sdiv.fix", "udiv.fix", "arithmetic.fence", "ptrmask",
    "dx.frac", "dx.rsqrt", "dx.saturate", "dx.isinf", "dx.isnan", "dx.imad", "dx.umad", "dx.asdouble", "dx.splitdouble",
    "dx.firstbitlow", "dx.firstbituhigh", "dx.firstbitshigh", "dx.wave.readlane", "dx.wave.reduce",
];

fn is_elementwise(name: &str) -> bool {
    let Some(rest) = name.strip_prefix("llvm.").filter(|rest| !rest.starts_with("vector.")) else { return false };
    Intrinsic::from_name(name) == Some(Intrinsic::Arithmetic)
        || OTHER_ELEMENTWISE.iter().any(|stem| rest.strip_prefix(stem).is_some_and(|end| end.starts_with('.')))
}

/// `llvm.powi.v4f32.i32` becomes `llvm.powi.f32.i32`.
fn scalar_name(name: &str) -> String {
    let parts = name.split('.').map(|part| match part.strip_prefix('v') {
        Some(rest) if rest.starts_with(|c: char| c.is_ascii_digit()) => {
            rest.trim_start_matches(|c: char| c.is_ascii_digit())
        }
        _ => part,
    });
    parts.collect::<Vec<_>>().join(".")
}

/// How a reduction joins two lanes: by an operator, or by keeping the first if a comparison holds.
fn reduction_step(name: &str) -> Option<Op> {
    Some(match name.strip_prefix("llvm.vector.reduce.")?.split('.').next()? {
        "smax" => Op::ICmp(IntPredicate::Sgt),
        "smin" => Op::ICmp(IntPredicate::Slt),
        "umax" => Op::ICmp(IntPredicate::Ugt),
        "umin" => Op::ICmp(IntPredicate::Ult),
        other => Op::Binary(BinaryOp::from_keyword(other)?),
    })
}

impl Splitter<'_> {
    pub(super) fn call(&mut self, inst: Inst) {
        let (cx, data) = (self.ed.cx, *self.ed.inst(inst));
        let Some(shape) = self.ed.call_args(cx, inst).iter().find_map(|&arg| self.shape(self.ed.ty(arg))) else {
            return;
        };
        let Some(callee) = self.ed.callee(cx, inst) else { return };
        if let Some(step) = reduction_step(cx.global_name(callee)) {
            return self.reduce(inst, step, shape.element, shape.count);
        }
        // A struct of vectors is never rebuilt, so each use must take a field and be visited after this.
        let is_field = |user| matches!(self.ed.op(user), Op::ExtractValue(_));
        if cx.as_vector(data.ty).is_none() && !self.ed.users(inst).all(is_field) {
            return;
        }
        let known = self.scalar_callees.get(&(callee, data.op)).copied();
        let scalar = known.unwrap_or_else(|| self.declare_scalar(callee, data.op, shape.count));
        self.scalar_callees.insert((callee, data.op), scalar);
        let Some((function, op @ Op::Call(signature))) = scalar else { return };
        self.gather_operands(inst, shape.count);
        self.inputs[..shape.count].fill(function);
        self.emit_lanes(inst, InstData { op, ty: cx.signature_type(signature).result, ..data }, shape.count);
    }

    /// The scalar form of an elementwise intrinsic, and how to call it.
    fn declare_scalar(&mut self, callee: Global, call: Op, count: usize) -> Option<(Value, Op)> {
        let (cx, signature) = (self.ed.cx, call.signature()?);
        let (name, ty) = (cx.global_name(callee), cx.signature_type(signature));
        if !is_elementwise(name) || ty.variadic || !cx.signature(signature).bundles.is_empty() {
            return None;
        }
        let lane =
            |ty: Type| cx.as_vector(ty).filter(|&(_, lanes)| lanes as usize == count).map(|(element, _)| element);
        let result = match cx.fields(ty.result) {
            Some(fields) => cx.struct_type(&fields.iter().map(|&field| lane(field)).collect::<Option<Vec<_>>>()?),
            None => lane(ty.result)?,
        };
        let params =
            ty.params.iter().map(|&param| if cx.as_vector(param).is_some() { lane(param) } else { Some(param) });
        let ty = cx.function_type(result, &params.collect::<Option<SmallVec<[Type; 4]>>>()?);
        let function = self.ed.declare_function(&scalar_name(name), ty, cx.global(callee).function()?.attributes);
        let signature = cx.intern_signature(SignatureData { ty, ..cx.signature(signature).clone() });
        (cx.global(function).value_type == ty).then(|| (cx.address_of(function).into(), Op::Call(signature)))
    }

    /// Joins the lanes from first to last, which is the order that a strict floating-point reduction has.
    fn reduce(&mut self, inst: Inst, step: Op, element: Type, count: usize) {
        let (cx, data) = (self.ed.cx, *self.ed.inst(inst));
        let Some((&vector, start)) = self.ed.call_args(cx, inst).split_last() else { return };
        let is_float = matches!(step, Op::Binary(op) if op.is_float());
        let well_formed = data.ty == element
            && cx.float_kind(element).is_some() == is_float
            && start.iter().all(|&start| self.ed.ty(start) == element)
            && cx.as_vector(self.ed.ty(vector)) == Some((element, count as u32));
        if !well_formed {
            return;
        }
        self.inputs.clear();
        self.inputs.extend_from_slice(start);
        self.table.gather(&mut self.ed, vector, count, &mut self.inputs);
        let mut b = self.ed.before(inst).flags(data.flags & Flags::FAST);
        let total = self.inputs[1..].iter().fold(self.inputs[0], |total, &lane| {
            let joined = b.build(step, &[total, lane]);
            if let Op::ICmp(_) = step { b.select(joined, total, lane) } else { joined }.into()
        });
        if self.inputs.len() > 1 {
            self.ed.take_name(total, inst);
        }
        self.ed.replace_and_erase(inst, total);
    }
}
