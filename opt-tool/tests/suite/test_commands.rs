//! `waveopt test` and `waveopt update-checks`.

use crate::workspace;

const TEST: &str = "; RUN: waveopt %s -passes=scalarizer,dce -S | FileCheck %s

define float @f(<2 x float> %a, <2 x float> %b) {
  %sum = fadd <2 x float> %a, %b
  %x = extractelement <2 x float> %sum, i32 1
  ret float %x
}
";

#[test]
fn generated_checks_are_stable_and_fail_when_a_pass_does_nothing() {
    let w = workspace();
    w.write("t.ll", TEST).fails("update-checks -check t.ll", "t.ll: out of date");
    assert_eq!(w.read("t.ll"), TEST);
    assert_eq!(w.succeeds("update-checks t.ll").stderr, "t.ll: updated\n");
    let generated = w.read("t.ll");
    assert_eq!(w.succeeds("update-checks t.ll").stderr, "");
    assert_eq!(w.read("t.ll"), generated);
    w.succeeds("test t.ll");

    for weakened in ["scalarizer", "dce"] {
        let run = w.write("t.ll", generated.replace("scalarizer,dce", weakened)).run("test t.ll");
        assert!(run.status == Some(1) && run.stdout.contains("error: CHECK-NEXT"), "{run:?}");
    }
}

#[test]
fn a_file_whose_run_line_fails_is_left_as_it_was() {
    let (w, broken) = (workspace(), TEST.replace("%a, %b", "%a, %undefined"));
    w.write("tests/bad.ll", &broken).write("tests/good.ll", TEST).fails("update-checks tests", "%undefined");
    assert_eq!(w.read("tests/bad.ll"), broken);
    w.succeeds("test tests/good.ll");
}

#[test]
fn a_tree_is_filtered_summarised_and_written_as_junit() {
    let w = workspace();
    w.write("tests/good.ll", "; RUN: %dxopt %s -hlsl-passes-resume -dce -S | opt -S\n; REQUIRES: dxil-1-9");
    w.write("tests/bad.ll", "; RUN: false").write("tests/dead.ll", "; RUN: true\n; CHECK: a");
    let run = w.run("test tests -j2 -junit=out.xml");
    assert!(run.status == Some(1) && run.stdout.contains("1 PASS, 1 FAIL, 1 UNRESOLVED"), "{run:?}");
    assert!(w.read("out.xml").contains("tests=\"3\" failures=\"2\""));

    assert!(w.succeeds("test tests -filter-out bad -no-lint -vv").stdout.contains("$ true\n"));
    assert!(w.succeeds("test tests --filter=good").stdout.starts_with("1 PASS in"));
    w.fails("test tests --filter=nothing", "none of the 3 tests");
    w.fails("test absent", "absent");
}

#[test]
fn filecheck_takes_definitions_and_patterns_that_look_like_options() {
    let w = workspace();
    w.write("checks", "CHECK: [[WORD]] [[#COUNT]]").write("input", "a 2 -dce");
    w.succeeds("filecheck checks -input-file input -DWORD=a -D#COUNT=2 -vv");
    w.fails("filecheck checks -input-file input -DWORD=a -D#COUNT=2 -implicit-check-not -dce", "excluded string");
    assert_eq!(w.run("filecheck absent").status, Some(2));
}
