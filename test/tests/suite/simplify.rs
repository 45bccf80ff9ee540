//! Every rule of `instsimplify` gives a refinement, checked on all inputs of short random expressions.

use fastrand::Rng;
use waveopt_ir::eval::fold;
use waveopt_ir::{Body, Const, ConstKind, Context, Op, Value, ValueKind, text};
use waveopt_test::check::optimize;
use waveopt_test::seeds;

struct Domain {
    ty: &'static str,
    operations: &'static [&'static str],
    comparison: &'static str,
    predicates: &'static [&'static str],
    constants: &'static [&'static str],
    inputs: fn(&Context) -> Vec<Const>,
}

const INTEGERS: Domain = Domain {
    ty: "i3",
    operations: &[
        "add",
        "sub",
        "mul",
        "and",
        "or",
        "xor",
        "and",
        "or",
        "xor",
        "udiv",
        "sdiv",
        "urem",
        "srem",
        "shl",
        "lshr",
        "ashr",
        "shl nuw",
        "shl nsw",
        "lshr exact",
        "ashr exact",
        "mul nuw",
        "mul nsw",
    ],
    comparison: "icmp",
    predicates: &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"],
    constants: &["0", "1", "-1", "2", "3", "-4", "-2"],
    inputs: |cx| (0..8).map(|value| cx.const_int(cx.int_type(3), value)).collect(),
};

const FLOATS: Domain = Domain {
    ty: "float",
    operations: &["fadd", "fsub", "fmul", "fdiv", "fsub nnan", "fdiv nnan", "fmul nnan"],
    comparison: "fcmp",
    predicates: &["oeq", "one", "olt", "oge", "ord", "uno", "ueq", "une", "ugt", "nnan ord", "nnan oeq"],
    constants: &["0.0", "-0.0", "1.0", "-1.0", "0x7FF8000000000000"],
    inputs: |cx| {
        [0.0, -0.0, 1.0, -2.5, f64::INFINITY, f64::NAN]
            .map(|value| cx.const_float(waveopt_ir::Type::FLOAT, value))
            .into()
    },
};

/// Two operations, then perhaps a comparison, then perhaps a select on it.
fn expression(domain: &Domain, seed: u64) -> String {
    let Domain { ty, comparison, .. } = domain;
    let mut rng = Rng::with_seed(seed);
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let (operations, k, l) = (domain.operations, pick(domain.constants), pick(domain.constants));
    let mut lines = format!(
        "%a = {} {ty} {}, {}\n",
        pick(operations),
        pick(&["%x", "%x", "%x", k]),
        pick(&["%y", "%y", k, k, "%x"])
    );
    let other = pick(&["%x", "%y", "%y", k, l]);
    let pair = if pick(&["in order", "in order", "swapped"]) == "swapped" {
        format!("{other}, %a")
    } else {
        format!("%a, {other}")
    };
    let result = pick(&[ty, ty, ty, "i1", "select"]);
    lines += &if result == *ty {
        format!("%r = {} {ty} {pair}\nret {ty} %r", pick(operations))
    } else if result == "i1" {
        format!("%r = {comparison} {} {ty} {pair}\nret i1 %r", pick(domain.predicates))
    } else {
        let predicate = pick(&domain.predicates[..3]);
        format!("%c = {comparison} {predicate} {ty} {pair}\n%r = select i1 %c, {ty} %a, {ty} {other}\nret {ty} %r")
    };
    format!("define {} @f{seed}({ty} %x, {ty} %y) {{\n{lines}\n}}\n", if result == "i1" { "i1" } else { ty })
}

/// The result of a function of one block. `None` for undefined behaviour or poison, which anything refines.
fn evaluate(cx: &Context, body: &Body, arguments: [Const; 2]) -> Option<Const> {
    let mut results = body.inst_map(None);
    for inst in body.all_insts() {
        let constant = |value: &Value| match value.kind() {
            ValueKind::Inst(inst) => results[inst],
            ValueKind::Arg(arg) => Some(arguments[arg.index()]),
            _ => value.as_const(),
        };
        let (data, operands) = (body.inst(inst), body.operands(inst).iter().map(constant).collect::<Option<Vec<_>>>()?);
        if data.op == Op::Ret {
            return Some(operands[0]).filter(|&result| *cx.const_kind(result) != ConstKind::Poison);
        }
        results[inst] = Some(fold(cx, data.op, data.flags, data.ty, &operands)?);
    }
    None
}

fn check(domain: &Domain, quick: u64) {
    // The opaque pointer selects the dialect that has poison.
    let module = seeds(quick).map(|seed| expression(domain, seed)).collect::<String>() + "@dialect = global ptr null\n";
    let optimized = optimize(&module, "instsimplify").unwrap();
    let (cx, mut simplified) = (&optimized.before.cx, 0);
    let inputs = (domain.inputs)(cx);
    let is_nan = |result| cx.as_float(result).is_some_and(f64::is_nan);
    for (before, after) in optimized.before.bodies().zip(optimized.after.bodies()) {
        if before.inst_count() == after.inst_count() {
            continue;
        }
        simplified += 1;
        for arguments in inputs.iter().flat_map(|&x| inputs.iter().map(move |&y| [x, y])) {
            let Some(expected) = evaluate(cx, before, arguments) else { continue };
            assert!(
                evaluate(cx, after, arguments)
                    .is_some_and(|found| found == expected || is_nan(found) && is_nan(expected)),
                "on {:?}\n{}became\n{}",
                arguments.map(|argument| text::const_text(cx, argument)),
                text::print_function(&optimized.before, before.function()),
                text::print_function(&optimized.after, after.function()),
            );
        }
    }
    assert!(10 * simplified >= seeds(quick).count(), "only {simplified} expressions were simplified");
}

#[test]
fn integer_rules_refine() {
    check(&INTEGERS, 2000);
}

#[test]
fn float_rules_refine() {
    check(&FLOATS, 500);
}
