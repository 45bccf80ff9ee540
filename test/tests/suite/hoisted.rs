//! The hoisted form holds through every edit.

use waveopt_ir::analysis::Analyses;
use waveopt_ir::effects::Effects;
use waveopt_ir::{BinaryOp, Inst, Module, Op, Type, Value, text, verify};
use waveopt_passes::hoist::shared::{Hoisted, Instance, check};
use waveopt_test::check::{optimize, parse};
use waveopt_test::{Config, Syntax, seeds};

/// Edits a function in the hoisted form, and checks that it is still valid and hoisted.
#[track_caller]
fn edit(module: &mut Module, name: &str, edits: impl FnOnce(&mut Hoisted<'_>, &waveopt_ir::Context)) -> String {
    let (effects, function) = (Effects::new(module), module.cx.find_global(name).unwrap());
    let mut analyses = Analyses::default();
    let ed = module.edit(function).unwrap();
    let cx = ed.cx;
    edits(&mut Hoisted::new(ed, &effects, &mut analyses), cx);
    verify::verify(module).unwrap_or_else(|errors| panic!("{errors}"));
    let body = module.body(function).unwrap();
    check(&module.cx, body, &effects, &analyses.dominators(body)).unwrap();
    text::print_function(module, function)
}

fn named(body: &Hoisted<'_>, name: &str) -> Value {
    body.find_value(name).unwrap()
}

const CASCADE: &str = "declare void @use(i32)
define void @f(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %then, label %end
then:
  %z = load i32, ptr null
  %z1 = add nsw i32 %z, 1
  %z2 = mul i32 %z1, %y
  call void @use(i32 %z2)
  br label %end
end:
  %x1 = add nuw i32 %x, 1
  %x2 = mul i32 %y, %x1
  call void @use(i32 %x2)
  ret void
}";

#[test]
fn parsing_merges_and_moves_nothing() {
    let source = CASCADE.replace("%z, 1", "%x, 1");
    assert_eq!(parse(&source).unwrap().inst_count(), 10);
    assert!(optimize(&source, "verify-hoisted").err().unwrap().contains("belongs in %entry"));
}

#[test]
fn the_builder_returns_the_instance_that_exists() {
    edit(&mut parse(CASCADE).unwrap(), "f", |f, cx| {
        let (x, first) = (named(f, "x"), f.first_inst(f.entry()).unwrap());
        let mut ask = |op, right| f.build(first, |b| b.binary(op, x, right));
        assert!(matches!(ask(BinaryOp::Add, cx.const_i32(2)), Instance::New(_)));
        assert!(matches!(ask(BinaryOp::Add, cx.const_i32(2)), Instance::Existing(_)));
        assert!(matches!(ask(BinaryOp::UDiv, cx.const_i32(0)), Instance::Ordinary(_)));
        assert_eq!(ask(BinaryOp::Add, cx.const_i32(1)).value(), named(f, "x1"));
        assert_eq!(f.ordinary(first), None);
    });
}

#[test]
fn replacing_an_operand_merges_in_cascade() {
    let printed = edit(&mut parse(CASCADE).unwrap(), "f", |f, _| f.replace_all_uses(named(f, "z"), named(f, "x")));
    assert!(printed.contains("entry:\n  %x1 = add i32 %x, 1\n  %x2 = mul i32 %y, %x1\n  br"), "{printed}");
    assert_eq!(printed.matches("@use(i32 %x2)").count(), 2, "{printed}");
}

#[test]
fn a_table_in_a_generic_stays_there_when_an_operand_is_replaced() {
    let source = "@family = external constant i8\n@int = external constant i8\ndeclare void @use(ptr)
declare ptr @waveopt.witness(ptr, i32, ...)
define void @generic(ptr %T, i1 %c) {
  br i1 %c, label %then, label %end
then:
  %table = call ptr (ptr, i32, ...) @waveopt.witness(ptr @family, i32 1, ptr %T)
  call void @use(ptr %table)
  br label %end
end:
  ret void
}";
    let printed = edit(&mut parse(source).unwrap(), "generic", |f, cx| {
        f.replace_all_uses(named(f, "T"), cx.address_of(cx.find_global("int").unwrap()).into());
        assert_eq!(f.ordinary(named(f, "table").as_inst().unwrap()), None);
    });
    let in_then = printed.split_once("then:").unwrap().1;
    assert!(
        in_then.contains("%table = call ptr (ptr, i32, ...) @waveopt.witness(ptr @family, i32 1, ptr @int)"),
        "{printed}"
    );
}

#[test]
fn random_edits_keep_the_form() {
    for seed in seeds(12) {
        let mut module = parse(&Config::mixed(Syntax::Llvm, seed).program(seed)).unwrap();
        let largest = module.bodies().max_by_key(|body| body.inst_count()).unwrap().function();
        let (name, mut random) = (module.cx.global_name(largest).to_owned(), fastrand::Rng::with_seed(seed));
        edit(&mut module, &name, |f, cx| {
            for _ in 0..60 {
                let is_number = |inst: &Inst| f.inst(*inst).ty == Type::I32 && f.op(*inst) != Op::Phi;
                let Some(inst) = random.choice(f.all_insts().filter(is_number).collect::<Vec<_>>()) else { return };
                let small = Value::from(cx.const_i32(random.u32(1..4)));
                let operand = f.operands(inst).iter().copied().find(|&operand| f.value_type(cx, operand) == Type::I32);
                match (random.u8(..3), f.ordinary(inst), f.op(inst)) {
                    (0, ..) => f.replace_all_uses(inst.into(), operand.unwrap_or(small)),
                    (1, Some(ordinary), Op::Binary(_)) => drop(f.set_operand(ordinary, 1, small)),
                    _ => drop(f.build(inst, |b| b.binary(BinaryOp::Xor, operand.unwrap_or(small), small))),
                }
            }
        });
    }
}
