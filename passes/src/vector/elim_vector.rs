//! `dxil-elim-vector`: removes the inserts and extracts that only carry scalars through a vector.
//!
//! ```text
//! %v = insertelement <2 x float> undef, float %x, i32 0
//! %w = shufflevector <2 x float> %v, <2 x float> undef, <2 x i32> zeroinitializer    =>    ret float %x
//! %r = extractelement <2 x float> %w, i32 1
//! ret float %r
//! ```
//!
//! It is a clean-up for any shader model. Vector locals are promoted first. No arithmetic is split, and the only new
//! instructions are the phis of that promotion.

use waveopt_ir::eval::{fold, fold_inst};
use waveopt_ir::{Editor, Inst, Op, Value};

use super::lane_table::LaneTable;
use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::lanes::MAX_LANES;
use crate::util::promote::{is_promotable, promote};
use crate::util::simplify::known_contents;

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("dxil-elim-vector", "Forward scalars through inserts and extracts", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let cx = ed.cx;
    if !ed.all_insts().any(|inst| matches!(ed.op(inst), Op::InsertElement | Op::ExtractElement)) {
        return Ok(());
    }
    let is_vector_local =
        |inst| matches!(ed.op(inst), Op::Alloca { allocated, .. } if cx.as_vector(allocated).is_some());
    let locals: Vec<_> = ed.all_insts().filter(|&inst| is_vector_local(inst) && is_promotable(cx, ed, inst)).collect();
    promote(ed, pass.analyses, &locals);
    pass.report.count("vector locals promoted", locals.len());

    let (mut table, mut movers, mut forwarded) = (LaneTable::new(ed, 0), Vec::new(), 0);
    for &block in pass.analyses.cfg(ed).rpo() {
        let mut next = ed.first_inst(block);
        while let Some(inst) = next {
            next = ed.next_inst(inst);
            if let Some(lane) = known_extract(ed, &table, inst) {
                ed.replace_and_erase(inst, lane);
                forwarded += 1;
            } else {
                record_lanes(ed, &mut table, inst);
                movers.extend(
                    matches!(ed.op(inst), Op::InsertElement | Op::ExtractElement | Op::ShuffleVector).then_some(inst),
                );
            }
        }
    }
    for inst in movers.into_iter().rev() {
        if !ed.is_used(inst) {
            table.retire(ed, inst);
        }
    }
    pass.report.count("extracts forwarded", forwarded);
    Ok(())
}

fn known_extract(ed: &Editor<'_>, table: &LaneTable, inst: Inst) -> Option<Value> {
    let (Op::ExtractElement, &[vector, index]) = (ed.op(inst), ed.operands(inst)) else { return None };
    let lane = ed.cx.as_uint(index).filter(|&lane| Some(lane) < ed.cx.element_count(ed.ty(vector)))?;
    table.peek(ed, vector, lane as usize)
}

/// Notes the lanes of a vector that some scalar holds already.
fn record_lanes(ed: &Editor<'_>, table: &mut LaneTable, inst: Inst) {
    let cx = ed.cx;
    let Some((element, count @ ..=MAX_LANES)) = cx.as_vector(ed.ty(inst)) else { return };
    let count = count as usize;
    let lanes: Vec<_> = match (ed.op(inst), ed.operands(inst)) {
        (Op::InsertElement, &[_, _, index]) => {
            let lane = cx.as_uint(index).filter(|&lane| lane < count as u64);
            return lane.into_iter().for_each(|lane| table.define_insert(ed, inst, lane as usize, count));
        }
        (Op::ShuffleVector, &[left, right, mask]) => {
            let width = cx.element_count(ed.ty(left)).unwrap_or(0) as usize;
            let pick = |lane| match cx.as_uint(cx.const_element(mask.as_const()?, lane as u64)?).map(|i| i as usize) {
                Some(index) if index < width => table.peek(ed, left, index),
                Some(index) if index < 2 * width => table.peek(ed, right, index - width),
                _ => Some(cx.const_poison(element).into()),
            };
            (0..count).map(pick).collect()
        }
        // Only a constant is sure to be available on every edge. A back edge's lanes are not known yet.
        (Op::Phi, _) => {
            let agreed = |lane| {
                let mut incoming = ed.incoming(inst).map(|(vector, _)| table.peek(ed, vector, lane));
                incoming
                    .next()
                    .flatten()
                    .filter(|&first| first.is_const() && incoming.all(|other| other == Some(first)))
            };
            (0..count).map(agreed).collect()
        }
        (Op::Load(_), &[pointer]) => {
            let contents = cx.as_global(pointer).and_then(|global| known_contents(cx, global));
            let is_plain = ed.inst(inst).flags.is_empty();
            let Some(contents) = contents.filter(|&c| is_plain && cx.const_type(c) == ed.ty(inst)) else { return };
            (0..count).map(|lane| table.peek(ed, contents.into(), lane)).collect()
        }
        (Op::Call(_), _) => match fold_inst(cx, ed, inst) {
            Some(folded) => (0..count).map(|lane| table.peek(ed, folded.into(), lane)).collect(),
            None => return,
        },
        (op @ (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Cast(_)), operands) => {
            if operands.iter().any(|&operand| cx.element_count(ed.ty(operand)) != Some(count as u64)) {
                return;
            }
            let folded = |lane| {
                let first = table.peek(ed, operands[0], lane)?.as_const()?;
                let last = table.peek(ed, *operands.last()?, lane)?.as_const()?;
                fold(cx, op, ed.inst(inst).flags, element, &[first, last][..operands.len()]).map(Value::from)
            };
            (0..count).map(folded).collect()
        }
        _ => return,
    };
    table.define_some(inst, &lanes);
}
