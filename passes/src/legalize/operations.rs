//! `dxil-lower-ops`: rewrites the operations that the target lacks in terms of those that it has.
//!
//! ```llvm
//! %n = call i1 @dx.op.isSpecialFloat.f16(i32 8, half %x)     ; 6.9
//! =>
//! %w = fpext half %x to float
//! %n = call i1 @dx.op.isSpecialFloat.f32(i32 8, float %w)
//! ```
//!
//! Each older form gives the same value from the same lanes; an older barrier may fence more. An operation with no such
//! form is an error.

use waveopt_ir::dxil::{self, DxOp, Metadata, Stage, Target, Traits, Version, op_args, op_of, overload_of};
use waveopt_ir::text::type_text;
use waveopt_ir::{
    BinaryOp, Builder, CastOp, Context, Editor, FloatPredicate, Global, GlobalData, GlobalKind, Inst, IntPredicate,
    Linkage, Module, Op, Type, Value, Variable,
};

use super::{instructions, raw_buffers, refusal};
use crate::manager::{ModuleContext, Pass, PassError, PassInfo, PassResult};

/// The pass.
pub const PASS: PassInfo =
    PassInfo::new("dxil-lower-ops", "Rewrites instructions and operations that the target lacks", |_| {
        Pass::module(run)
    });

/// Whether this pass or `dxil-lower-handles` knows an older form of an operation, for some arguments at least.
pub(super) fn has_older_form(op: DxOp) -> bool {
    use DxOp::*;
    matches!(op, IsNaN | IsInf | IsFinite | IsNormal | RawBufferLoad | RawBufferStore | QuadVote | IsHelperLane)
        || matches!(op, BarrierByMemoryType | BarrierByMemoryHandle | AllocateRayQuery2 | SampleCmpLevel)
        || matches!(op, Pack4x8 | Unpack4x8 | Dot4AddI8Packed | Dot4AddU8Packed)
}

/// Whether a call's declaration has the type that the table gives its overloads.
pub(super) fn is_well_typed(cx: &Context, body: &waveopt_ir::Body, call: Inst, op: DxOp) -> bool {
    body.op(call).signature().is_some_and(|signature| {
        let declared = cx.signature(signature).ty;
        let overloads = op.overloads_in(cx, declared);
        op.accepts(cx, &overloads) && op.function_type(cx, &overloads) == declared
    })
}

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let target = pass.target;
    // With no version declared, nothing says which operations are too new.
    let knows_model = Version::of_dxil(&module.cx).is_some() || target.stage.is_some();
    if knows_model && !target.has_op(DxOp::IsHelperLane) {
        track_helper_lanes(module, target)?;
    }
    for mut ed in module.editors() {
        let cx = ed.cx;
        for inst in ed.all_insts().collect::<Vec<_>>() {
            if ed.is_erased(inst) {
                continue;
            }
            let Some(op) = op_of(cx, &ed, inst) else {
                pass.report.count("instructions rewritten", instructions::lower(&mut ed, inst, target).into());
                continue;
            };
            instructions::define_stored_lanes(&mut ed, inst, op);
            let is_handle_op = op.creates_handle() || op == DxOp::AnnotateHandle;
            let overload = overload_of(cx, &ed, inst, op);
            if !knows_model || is_handle_op || target.has_overload(op, overload) {
                continue;
            }
            if !has_older_form(op) || !is_well_typed(cx, &ed, inst, op) || lower(&mut ed, inst, op, target).is_none() {
                return Err(refusal(cx, &ed, inst, no_older_form(cx, op, overload, target)));
            }
            pass.report.count("operations rewritten", 1);
        }
    }
    Ok(())
}

/// "`op` needs shader model N", with the overload where that is the cause.
pub(super) fn requirement(cx: &Context, op: DxOp, overload: Type) -> String {
    match op.min_model_on(overload) {
        needed if needed == op.info().min_model => format!("{op} needs shader model {needed}"),
        needed => format!("{op} on {} needs shader model {needed}", type_text(cx, overload)),
    }
}

pub(super) fn no_older_form(cx: &Context, op: DxOp, overload: Type, target: Target) -> String {
    let this_use = if has_older_form(op) { "this use of it has" } else { "has" };
    format!("{}, and {this_use} no form in {}", requirement(cx, op, overload), target.model)
}

/// Replaces a call, or changes nothing and gives `None`.
fn lower(ed: &mut Editor<'_>, call: Inst, op: DxOp, target: Target) -> Option<()> {
    use DxOp::*;
    let (cx, overload) = (ed.cx, overload_of(ed.cx, ed, call, op));
    let (args, attachments) = (op_args(ed, call).to_vec(), ed.inst(call).attachments);
    if cx.as_vector(overload).is_some() {
        return None;
    }
    match op {
        RawBufferLoad | RawBufferStore => return raw_buffers::lower(ed, call, op, target),
        Unpack4x8 => {
            let signed = cx.as_uint(args[0])? == 1;
            return replace_fields(ed, call, |b, index| {
                let byte = byte_of(b, args[1], index, signed);
                b.resize(byte, overload, signed)
            });
        }
        _ => {}
    }
    let b = &mut ed.before(call);
    let result: Value = match op {
        IsNaN | IsInf | IsFinite | IsNormal => classify_half(b, op, args[0]),
        QuadVote => quad_vote(b, args[0], if cx.as_uint(args[1])? == 0 { BinaryOp::Or } else { BinaryOp::And }),
        Pack4x8 => pack(b, cx.as_uint(args[0])?, &args[1..]),
        Dot4AddI8Packed | Dot4AddU8Packed => (0..4).fold(args[0], |sum, index| {
            let [left, right] = [args[1], args[2]].map(|packed| byte_of(b, packed, index, op == Dot4AddI8Packed));
            let product = b.binary(BinaryOp::Mul, left, right);
            b.binary(BinaryOp::Add, sum, product).into()
        }),
        AllocateRayQuery2 if cx.is_zero(args[1]) && target.has_op(AllocateRayQuery) => {
            b.dx_op(AllocateRayQuery, Type::VOID, &args[..1]).into()
        }
        SampleCmpLevel if cx.is_zero(args[10]) => b.dx_op(SampleCmpLevelZero, overload, &args[..10]).into(),
        _ if op.has(Traits::BARRIER) => match dxil::Barrier::of(op, |index| cx.as_uint(args[index]))?.old_mode()? {
            0 => cx.const_undef(Type::VOID).into(),
            mode => b.dx_op(Barrier, Type::VOID, &[cx.const_i32(mode).into()]).into(),
        },
        _ => return None,
    };
    if let Some(last) = result.as_inst() {
        ed.set_attachments(last, attachments);
        ed.take_name(last, call);
    }
    ed.replace_and_erase(call, result);
    Some(())
}

/// Replaces each field that is taken from a call's result, and erases the call. `None` if it is used as a whole.
pub(super) fn replace_fields(
    ed: &mut Editor<'_>,
    call: Inst,
    mut field: impl FnMut(&mut Builder<'_, '_>, u32) -> Value,
) -> Option<()> {
    let field_of =
        |user| if let Op::ExtractValue(at) = ed.op(user) { Some((ed.cx.indices(at)[0], user)) } else { None };
    let mut users = ed.users(call).map(field_of).collect::<Option<Vec<_>>>()?;
    users.sort_unstable();
    for same_field in users.chunk_by(|left, right| left.0 == right.0) {
        let value = field(&mut ed.before(call), same_field[0].0);
        same_field.iter().for_each(|&(_, user)| ed.replace_and_erase(user, value));
    }
    ed.erase(call);
    Some(())
}

fn classify_half(b: &mut Builder<'_, '_>, op: DxOp, half: Value) -> Value {
    let wide = b.cast(CastOp::FpExt, half, Type::FLOAT).into();
    let class = b.dx_op(op, Type::FLOAT, &[wide]);
    if op != DxOp::IsNormal {
        return class.into();
    }
    // A subnormal half is a normal float.
    let least_normal = b.editor.cx.const_float(Type::FLOAT, 1.0 / 16384.0);
    let magnitude = b.dx_op(DxOp::FAbs, Type::FLOAT, &[wide]);
    let is_large = b.fcmp(FloatPredicate::Oge, magnitude, least_normal);
    b.binary(BinaryOp::And, class, is_large).into()
}

fn quad_vote(b: &mut Builder<'_, '_>, condition: Value, join: BinaryOp) -> Value {
    let cx = b.editor.cx;
    let own = b.resize(condition, Type::I32, false);
    let joined = (0..3).fold(own, |joined, direction| {
        let other = b.dx_op(DxOp::QuadOp, Type::I32, &[own, cx.const_int(Type::I8, direction).into()]);
        b.binary(join, joined, other).into()
    });
    b.icmp(IntPredicate::Ne, joined, cx.const_i32(0)).into()
}

/// One byte of an `i32`, extended to an `i32`.
fn byte_of(b: &mut Builder<'_, '_>, packed: Value, index: u32, signed: bool) -> Value {
    let cx = b.editor.cx;
    let at_top = if index == 3 { packed } else { b.binary(BinaryOp::Shl, packed, cx.const_i32(24 - 8 * index)).into() };
    b.binary(if signed { BinaryOp::AShr } else { BinaryOp::LShr }, at_top, cx.const_i32(24)).into()
}

fn pack(b: &mut Builder<'_, '_>, mode: u64, lanes: &[Value]) -> Value {
    let int = |value: i32| Value::from(b.editor.cx.const_i32(value as u32));
    let clamp = [None, Some([int(0), int(255)]), Some([int(-128), int(127)])].get(mode as usize).copied().flatten();
    let (mask, shifts) = (int(255), [0, 8, 16, 24].map(int));
    let mut packed = None;
    for (&lane, shift) in lanes.iter().zip(shifts) {
        let mut lane = b.resize(lane, Type::I32, true);
        if let Some([least, most]) = clamp {
            lane = b.dx_op(DxOp::IMax, Type::I32, &[lane, least]).into();
            lane = b.dx_op(DxOp::IMin, Type::I32, &[lane, most]).into();
        }
        let byte = b.binary(BinaryOp::And, lane, mask);
        packed = Some(packed.map_or(byte, |lower| {
            let shifted = b.binary(BinaryOp::Shl, byte, shift);
            b.binary(BinaryOp::Or, lower, shifted)
        }));
    }
    packed.map_or(mask, Value::from)
}

/// Replaces `IsHelperLane` by a variable: a pixel starts as a helper if it covers no sample, and becomes one by `Discard`.
fn track_helper_lanes(module: &mut Module, target: Target) -> PassResult {
    if module.cx.find_global("dx.op.isHelperLane.i1").is_none() {
        return Ok(());
    }
    let metadata = Metadata::read(&module.cx).map_err(PassError::new)?;
    let is_pixel = |entry: &waveopt_ir::dxil::EntryPoint| entry.stage(&module.cx) == Some(Stage::Pixel);
    let pixel_shaders: Vec<Global> = metadata.shaders().filter(|shader| is_pixel(shader.1)).map(|s| s.0).collect();
    let has_helpers = target.is_library() || !pixel_shaders.is_empty();
    let variable = has_helpers.then(|| helper_variable(&mut module.cx, target));
    for mut ed in module.editors() {
        let (cx, zero) = (ed.cx, ed.cx.const_i32(0));
        for call in ed.all_insts().collect::<Vec<_>>() {
            let op = op_of(cx, &ed, call).filter(|&op| matches!(op, DxOp::IsHelperLane | DxOp::Discard));
            match (op.filter(|&op| is_well_typed(cx, &ed, call, op)), variable) {
                (Some(DxOp::IsHelperLane), None) => ed.replace_and_erase(call, cx.const_bool(false)),
                (Some(op), Some(variable)) => {
                    let condition = op_args(&ed, call).first().copied();
                    let mut b = ed.before(call);
                    let state = b.load(Type::I32, variable, None);
                    if let (DxOp::Discard, Some(condition)) = (op, condition) {
                        let state = b.select(condition, cx.const_i32(1), state);
                        b.store(state, variable, None);
                    } else {
                        let is_helper = b.icmp(IntPredicate::Ne, state, zero);
                        ed.replace_and_erase(call, is_helper);
                    }
                }
                _ => {}
            }
        }
        if let Some(variable) = variable.filter(|_| pixel_shaders.contains(&ed.function())) {
            let top = ed.position_at_top(ed.entry());
            let mut b = ed.at(top);
            let coverage = b.dx_op(DxOp::Coverage, Type::I32, &[]);
            let is_helper = b.icmp(IntPredicate::Eq, coverage, zero);
            let state = b.resize(is_helper, Type::I32, false);
            b.store(state, variable, None);
        }
    }
    Ok(())
}

/// DXC's name for the variable, which libraries share so that an exported function sees its caller's state.
fn helper_variable(cx: &mut Context, target: Target) -> Value {
    const NAME: &str = "dx.ishelper";
    let global =
        cx.find_global(NAME).filter(|&global| cx.global(global).value_type == Type::I32).unwrap_or_else(|| {
            let kind = GlobalKind::Variable(Variable { initializer: Some(cx.const_i32(0)), ..Variable::default() });
            let linkage = if target.is_library() { Linkage::External } else { Linkage::Internal };
            cx.add_global(GlobalData { linkage, ..GlobalData::new(Some(cx.symbol(NAME)), Type::I32, kind) })
        });
    cx.address_of(global).into()
}
