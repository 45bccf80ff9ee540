//! The DXIL operation table, and what `effects` says about instructions.

use waveopt_ir::dxil::{DeclaredMemory, DxOp, Traits};
use waveopt_ir::effects::{Effect, Effects};
use waveopt_test::check::parse;
use waveopt_test::corpus;

#[test]
fn the_table_agrees_with_the_reference() {
    let Some(path) = corpus::shared("reference/dxil-ops.tsv") else { return };
    let (text, mut known) = (corpus::read(&path), 0);
    for row in text.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let op = DxOp::from_opcode(row[0].parse().unwrap());
        assert_eq!(op.is_none(), row[15] == "1", "{} is reserved or missing", row[1]);
        let Some(op) = op else { continue };
        let info = op.info();
        assert_eq!((info.name, &*format!("dx.op.{}", info.class)), (row[1], row[18]));
        assert_eq!(info.params.len(), row[9].matches(',').count(), "{op}");
        assert_eq!(info.memory == DeclaredMemory::None, row[3] == "readnone", "{op}");
        assert_eq!(
            [Traits::WAVE, Traits::GRADIENT, Traits::BARRIER].map(|t| op.has(t)),
            [4, 5, 12].map(|at| row[at] == "1")
        );
        // The reference gives 6.0 to three operations that exist only on native vectors.
        assert!(info.min_model.to_string() == row[8] || info.overloads.starts_with('<'), "{op}");
        known += 1;
    }
    assert_eq!(known, DxOp::ALL.len());
}

/// The effect of each named instruction of `@main`.
fn effects(text: &str) -> impl Fn(&str) -> Effect + use<> {
    let module = parse(text).unwrap();
    let effects = Effects::new(&module);
    move |name| {
        let body = module.body(module.cx.find_global("main").unwrap()).unwrap();
        effects.of(&module.cx, body, body.find_value(name).unwrap().as_inst().unwrap())
    }
}

#[test]
fn in_a_shader_convergence_comes_from_opcodes_and_from_what_a_call_can_reach() {
    let of = effects(
        r#"
target triple = "dxil-ms-dx"
declare float @dx.op.unary.f32(i32, float) nounwind readnone
declare float @imported(float) nounwind readnone
declare float @llvm.sqrt.f32(float)
define float @slope(float %x) nounwind readnone {
  %d = call float @dx.op.unary.f32(i32 85, float %x)
  ret float %d
}
define float @outer(float %x) nounwind readnone {
  %a = call float @outer(float %x)
  %b = call float @slope(float %a)
  ret float %b
}
define float @sine(float %x) nounwind readnone {
  %s = call float @dx.op.unary.f32(i32 13, float %x)
  ret float %s
}
define void @main(float %x, i32 %opcode) {
  %sin = call float @dx.op.unary.f32(i32 13, float %x)
  %ddx = call float @dx.op.unary.f32(i32 85, float %x)
  %unknown = call float @dx.op.unary.f32(i32 %opcode, float %x)
  %reaches = call float @outer(float %x)
  %plain = call float @sine(float %x)
  %imported = call float @imported(float %x)
  %sqrt = call float @llvm.sqrt.f32(float %x)
  ret void
}"#,
    );
    for name in ["ddx", "unknown", "reaches", "imported"] {
        assert!(of(name).is_convergent() && !of(name).is_deduplicated() && !of(name).is_movable(), "{name}");
    }
    assert!(of("sin").is_hoistable() && of("sqrt").is_hoistable());
    assert!(of("plain").is_deduplicated() && !of("plain").is_speculatable());
    assert!(!of("ddx").has_side_effects());
}

#[test]
fn elsewhere_effects_come_from_attributes_and_operands() {
    let of = effects(
        r#"
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @endless(i32) nounwind memory(none)
declare i32 @reader(ptr) nounwind willreturn memory(argmem: read)
declare i32 @vote(i32) convergent nounwind willreturn memory(none)
declare i32 @opaque()
define void @main(i32 %x, ptr %p) {
  %pure = call i32 @pure(i32 %x)
  %marked = call i32 @pure(i32 %x) convergent
  %endless = call i32 @endless(i32 %x)
  %reader = call i32 @reader(ptr %p)
  %vote = call i32 @vote(i32 %x)
  %pointer = call i32 %p(i32 %x)
  %opaque = call i32 @opaque()
  %third = sdiv i32 %x, 3
  %negated = sdiv i32 %x, -1
  %any = udiv i32 3, %x
  %load = load i32, ptr %p
  %volatile = load volatile i32, ptr %p
  ret void
}"#,
    );
    assert_eq!(of("pure"), Effect::DEDUPLICATED);
    assert_eq!(of("endless"), Effect::MAY_NOT_RETURN);
    assert_eq!(of("reader"), Effect::READS_MEMORY | Effect::THROUGH_OPERANDS);
    assert!(["marked", "vote", "pointer"].iter().all(|name| of(name).is_convergent()) && !of("opaque").is_convergent());
    assert!(of("third").is_speculatable() && !of("negated").is_speculatable() && !of("any").is_speculatable());
    assert!(of("opaque").clobbers(of("load")) && !of("reader").clobbers(of("load")));
    assert!(of("volatile").has_side_effects() && !of("load").has_side_effects());
}
