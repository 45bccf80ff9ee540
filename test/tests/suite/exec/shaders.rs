//! `equiv` on the corpus of finished shaders: it reaches their code, and sees single changes to it.

use rayon::prelude::*;
use waveopt_ir::dxil::{self, DxOp};
use waveopt_ir::exec::{EquivOptions, Verdict, equiv};
use waveopt_ir::{BinaryOp, ConstKind, Editor, Inst, Op, text};
use waveopt_test::{corpus, seeds};

use super::module;

/// Without `WAVEOPT_SEEDS` only these are run, since the largest take seconds in a debug build.
const QUICK: [&str; 6] = ["cs_saxpy", "vs_sprite", "ps_waterfall", "cs_switch_fall", "gs_cube", "link_skin.a"];

fn shaders() -> Vec<(String, String)> {
    let named = corpus::modules("corpus/shaders/final")
        .into_iter()
        .map(|(path, text)| (path.file_name().unwrap().display().to_string(), text));
    named.filter(|(name, _)| !seeds(0).is_empty() || QUICK.iter().any(|quick| name.starts_with(quick))).collect()
}

#[test]
fn every_shader_is_the_same_as_itself() {
    let compare = |(name, text): &(String, String)| {
        let report = equiv(&module(text), &module(text), &EquivOptions::default());
        println!("{name}: {report}");
        (matches!(report.verdict, Verdict::Same), report.coverage.reached.len(), report.coverage.reachable)
    };
    let reports: Vec<_> = shaders().par_iter().map(compare).collect();
    let (reached, reachable) = reports.iter().fold((0, 0), |sum, report| (sum.0 + report.1, sum.1 + report.2));
    println!("{reached} of {reachable} blocks");
    assert!(reports.iter().all(|report| report.0) && 10 * reached >= 8 * reachable);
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
            ed.set_flags(inst, ed.inst(inst).flags & waveopt_ir::Flags::FAST);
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
        Op::Call(_) if ed.ty(inst) == waveopt_ir::Type::VOID && dxil::op_of(cx, ed, inst).is_some() => ed.erase(inst),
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

/// DXC leaves no dead code in a finished shader, so every instruction of a reached block is a candidate.
#[test]
fn single_changes_to_reached_code_are_caught() {
    let hunt = |(name, source): &(String, String)| {
        let original = module(source);
        let reached = equiv(&original, &original, &EquivOptions::default()).coverage.reached;
        let insts =
            |&(function, block)| original.body(function).unwrap().insts(block).map(move |inst| (function, inst));
        let candidates: Vec<_> = reached.iter().flat_map(insts).collect();
        let is_caught = |seed| {
            let mut rng = fastrand::Rng::with_seed(seed + source.len() as u64);
            let mut mutant = original.clone();
            let mut picks = std::iter::repeat_with(|| candidates[rng.usize(..candidates.len())])
                .take(1000)
                .collect::<Vec<_>>()
                .into_iter();
            let (function, inst) =
                picks.find(|&(function, inst)| mutate(&mut mutant.edit(function).unwrap(), inst, &mut rng))?;
            let verdict = equiv(&original, &mutant, &EquivOptions::default()).verdict;
            let is_caught = matches!(verdict, Verdict::Different(_));
            if !is_caught {
                let [before, after] = [&original, &mutant].map(|module| match module.body(function).unwrap() {
                    body if body.is_erased(inst) => "nothing".into(),
                    body => text::describe(&module.cx, body, inst),
                });
                println!("{name}, seed {seed}: {verdict}\n  {before}\n  {after}");
            }
            Some(is_caught)
        };
        seeds(5).filter_map(is_caught).collect::<Vec<_>>()
    };
    let outcomes: Vec<bool> = shaders().par_iter().flat_map_iter(hunt).collect();
    let caught = outcomes.iter().filter(|&&caught| caught).count();
    println!("{caught} of {} caught", outcomes.len());
    assert!(10 * caught >= 9 * outcomes.len());
}
