//! Measures how much `equiv` sees: changes one instruction of reached code at a time, and asks for the verdict.

use std::ops::Range;

use waveopt_ir::dxil::{self, DxOp};
use waveopt_ir::exec::{EquivOptions, Report, Verdict, equiv};
use waveopt_ir::{BinaryOp, ConstKind, Editor, Flags, Inst, Module, Op, Type, text};

/// What `equiv` made of one module.
pub struct Survey {
    /// The module compared with itself.
    pub report: Report,
    /// How many mutants were called different.
    pub caught: usize,
    /// The verdict and the change for each of the others. Some behave just as the original does.
    pub missed: Vec<String>,
}

/// Tries a mutant for each seed. The module must have no dead code, as DXC leaves none in a finished shader.
pub fn survey(original: &Module, seeds: Range<u64>) -> Survey {
    let options = EquivOptions::default();
    let mut survey = Survey { report: equiv(original, original, &options), caught: 0, missed: Vec::new() };
    let body = |function| original.body(function).expect("reached functions are defined");
    let insts = |&(function, block)| body(function).insts(block).map(move |inst| (function, inst));
    let mut candidates: Vec<_> = survey.report.coverage.reached.iter().flat_map(insts).collect();
    for seed in seeds {
        let (mut rng, mut mutant) = (fastrand::Rng::with_seed(seed << 32 | candidates.len() as u64), original.clone());
        rng.shuffle(&mut candidates);
        let is_mutated =
            |&&(function, inst): &&_| mutant.edit(function).is_some_and(|mut ed| mutate(&mut ed, inst, &mut rng));
        let Some(&(function, inst)) = candidates.iter().find(is_mutated) else { break };
        match equiv(original, &mutant, &options).verdict {
            Verdict::Different(_) => survey.caught += 1,
            verdict => {
                let [before, after] = [original, &mutant].map(|module| match module.body(function) {
                    Some(body) if !body.is_erased(inst) => text::describe(&module.cx, body, inst),
                    _ => "nothing".into(),
                });
                survey.missed.push(format!("{verdict}\n  before: {before}\n  after:  {after}"));
            }
        }
    }
    survey
}

/// Changes what an instruction does, keeping the module valid. Returns false if it knows no way to.
fn mutate(ed: &mut Editor<'_>, inst: Inst, rng: &mut fastrand::Rng) -> bool {
    use BinaryOp::*;
    let (cx, operands) = (ed.cx, ed.operands(inst).to_vec());
    let bumped = |index: usize| {
        let constant = operands[index].as_const()?;
        match *cx.const_kind(constant) {
            ConstKind::Int(value) => Some(cx.const_int(cx.const_type(constant), value as i128 + 1)),
            ConstKind::Float(_) => Some(cx.const_float(cx.const_type(constant), cx.as_float(constant)? * 1.5 + 0.25)),
            _ => None,
        }
    };
    match ed.op(inst) {
        Op::Binary(_) if let Some(constant) = bumped(1).filter(|_| rng.bool()) => ed.set_operand(inst, 1, constant),
        Op::Binary(op) => {
            let cycles = [
                &[Add, Sub, Mul][..],
                &[And, Or, Xor],
                &[Shl, LShr, AShr],
                &[UDiv, URem],
                &[SDiv, SRem],
                &[FAdd, FSub, FMul, FDiv, FRem],
            ];
            let others: Vec<_> =
                cycles.iter().find(|cycle| cycle.contains(&op)).unwrap().iter().filter(|&&other| other != op).collect();
            ed.set_op(inst, Op::Binary(*others[rng.usize(..others.len())]));
            ed.set_flags(inst, ed.inst(inst).flags & Flags::FAST);
        }
        Op::ICmp(predicate) => ed.set_op(inst, Op::ICmp(predicate.inverse())),
        Op::FCmp(predicate) => ed.set_op(inst, Op::FCmp(predicate.inverse())),
        Op::Select | Op::CondBr if operands[1] != operands[2] => {
            ed.set_operands(inst, &[operands[0], operands[2], operands[1]])
        }
        Op::Phi if let Some(constant) = bumped(0) => ed.set_operand(inst, 0, constant),
        Op::Store(_) => ed.erase(inst),
        Op::ExtractValue(indices) => {
            let other = [cx.indices(indices)[0] ^ 1];
            if cx.extracted_type(ed.ty(operands[0]), &other) != Some(ed.ty(inst)) {
                return false;
            }
            ed.set_op(inst, Op::ExtractValue(cx.intern_indices(&other)));
        }
        Op::Call(_) if ed.ty(inst) == Type::VOID && dxil::op_of(cx, ed, inst).is_some() => ed.erase(inst),
        Op::Call(_) if let Some(op) = dxil::op_of(cx, ed, inst) => {
            let is_sibling = |other: &&DxOp| {
                **other != op && (other.info().class, other.info().overloads) == (op.info().class, op.info().overloads)
            };
            let siblings: Vec<_> = DxOp::ALL.iter().filter(is_sibling).collect();
            let numbers: Vec<_> = (2..operands.len())
                .filter(|&index| cx.float_kind(ed.ty(operands[index])).is_some() && !cx.is_undefined(operands[index]))
                .collect();
            match (rng.choice(siblings), rng.choice(numbers)) {
                (Some(sibling), _) => ed.set_operand(inst, 1, cx.const_i32(sibling.opcode())),
                (_, Some(index)) => ed.set_operand(inst, index, cx.const_float(ed.ty(operands[index]), 0.375)),
                _ => return false,
            }
        }
        _ => return false,
    }
    true
}
