//! Constant folding: runs an operation's steps on constants.

use smallvec::SmallVec;

use super::shape::scalar_kind;
use super::tape::{Row, Tape};
use super::{Builtin, Kind, Math, Rules, Scalar};
use crate::{Body, CastOp, Const, ConstKind, Context, Flags, Inst, Op, Type, Value};

/// Larger values are not worth a constant of their own.
const MOST_SCALARS: u32 = 4096;

/// The result, of type `ty`, of an operation on constants. For a call see [`fold_builtin`].
///
/// `None` if the operation has effects, needs the address of a global, or is undefined (a division by zero).
/// Arithmetic reads `undef` as zero, which is always a legal choice. In DXIL nothing gives poison.
pub fn fold(cx: &Context, op: Op, flags: Flags, ty: Type, operands: &[Const]) -> Option<Const> {
    let moved = match op {
        Op::Gep(_) => return None,
        Op::Select => 1..3,
        Op::ExtractElement | Op::ExtractValue(_) | Op::Cast(CastOp::Bitcast) => 0..1,
        Op::InsertElement | Op::InsertValue(_) => 0..2,
        Op::ShuffleVector => 0..3,
        _ => 0..0,
    };
    let makes_nans = matches!(op, Op::Binary(_) | Op::Cast(CastOp::FpTrunc | CastOp::FpExt));
    evaluate(cx, ty, operands, moved, makes_nans, |tape, result, rows| {
        tape.expand(op, flags, result, rows, |_| true).ok()
    })
}

/// The result of a builtin on constants. Those of a DXIL operation leave out the opcode.
pub fn fold_builtin(cx: &Context, builtin: Builtin, flags: Flags, ty: Type, arguments: &[Const]) -> Option<Const> {
    let makes_nans = matches!(builtin, Builtin::Each(Math::Real(_)) | Builtin::Across(_));
    evaluate(cx, ty, arguments, 0..0, makes_nans, |tape, result, rows| {
        tape.expand_builtin(builtin, flags, result, rows).ok()
    })
}

/// The constant that an instruction gives, if its operands are all constants. This covers calls to LLVM's arithmetic
/// intrinsics and to DXIL's arithmetic operations.
pub fn fold_inst(cx: &Context, body: &Body, inst: Inst) -> Option<Const> {
    let constants =
        |values: &[Value]| values.iter().map(|value| value.as_const()).collect::<Option<SmallVec<[_; 4]>>>();
    let data = body.inst(inst);
    let operands = constants(body.operands(inst))?;
    match data.op {
        Op::Call(_) => {
            let (builtin, arguments) = Builtin::of_call(cx, body, inst)?;
            fold_builtin(cx, builtin, data.flags, data.ty, &constants(arguments)?)
        }
        op => fold(cx, op, data.flags, data.ty, &operands),
    }
}

/// The operands in `moved` only pass through, and so stay undefined where they are.
fn evaluate(
    cx: &Context,
    ty: Type,
    operands: &[Const],
    moved: std::ops::Range<usize>,
    makes_nans: bool,
    expand: impl FnOnce(&mut Tape<'_>, Row, &[Row]) -> Option<()>,
) -> Option<Const> {
    let mut tape = Tape::new(cx, Rules::of(cx), None);
    tape.registers.reserve(operands.len() + 1);
    let small_row = |tape: &mut Tape<'_>, ty| {
        tape.count(ty).ok().filter(|&count| count <= MOST_SCALARS).and_then(|_| tape.row(ty).ok())
    };
    let mut rows = SmallVec::<[Row; 4]>::new();
    for (index, &operand) in operands.iter().enumerate() {
        let row = small_row(&mut tape, cx.const_type(operand))?;
        tape.fill(row.start, operand, 0).ok()?;
        if !moved.contains(&index) {
            tape.registers[row.range()].iter_mut().for_each(|scalar| scalar.undef = 0);
        }
        rows.push(row);
    }
    let result = small_row(&mut tape, ty)?;
    expand(&mut tape, result, &rows)?;
    tape.run_from(0).ok()?;
    if moved.is_empty() {
        // DXC's `fast` is on everything, so in DXIL a NaN or an infinity keeps the value that hardware gives it.
        tape.registers[result.range()].iter_mut().for_each(|scalar| scalar.undef = 0);
    }
    rebuild(&mut tape, result, makes_nans)
}

fn rebuild(tape: &mut Tape<'_>, row: Row, makes_nans: bool) -> Option<Const> {
    let (cx, ty) = (tape.cx, row.ty);
    if let Some(count) = cx.element_count(ty) {
        if count > MOST_SCALARS.into() || row.count == 0 {
            return None;
        }
        let mut start = row.start;
        let elements = (0..count).map(|index| {
            let ty = cx.element_type(ty, index)?;
            let count = tape.count(ty).ok()?;
            start += count;
            rebuild(tape, Row { start: start - count, count, ty }, makes_nans)
        });
        return Some(cx.const_aggregate(ty, &elements.collect::<Option<Vec<_>>>()?));
    }
    let scalars = &tape.registers[row.range()];
    let first: Scalar = *scalars.first()?;
    match scalar_kind(cx, ty) {
        _ if scalars.iter().any(|scalar| scalar.poison) => Some(cx.const_poison(ty)),
        Some(kind) if first.undef == kind.mask() => Some(cx.const_undef(ty)),
        Some(Kind::Pointer(_)) => (first.bits == 0).then(|| cx.const_zero(ty)),
        Some(Kind::Int(_)) => cx.int_bits(ty).map(|_| cx.const_int(ty, first.bits.into())),
        Some(kind) => {
            // The sign of a computed NaN depends on the host.
            let is_nan = makes_nans && kind.to_f64(first.bits).is_nan();
            Some(cx.intern_const(ty, ConstKind::Float(if is_nan { kind.round(f64::NAN) } else { first.bits }.into())))
        }
        None => cx.int_bits(ty).map(|_| cx.const_wide_int(ty, scalars.iter().map(|scalar| scalar.bits).collect())),
    }
}
