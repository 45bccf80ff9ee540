use waveopt_filecheck::runner::{Config, Outcome, run_test};

use crate::{Folder, assert_contains, run};

const PASSING: &str = "; RUN: echo a | FileCheck %s\n; CHECK: a\n";

#[test]
fn a_line_that_can_never_fail_is_an_error_unless_the_lint_is_off() {
    for (line, advice) in [
        ("; CHECK-NXT: b", "did you mean 'CHECK-NEXT:'"),
        ("; CHECK-next: b", "did you mean 'CHECK-NEXT:'"),
        ("; CHEKC: b", "did you mean 'CHECK:'"),
        ("; check: %b = add", "did you mean 'CHECK:'"),
        ("; CHECK : b", "followed at once by ':'"),
        ("; CHECK-NOT b", "followed at once by ':'"),
        ("; CHECK-COUNT: b", "prefix 'CHECK-COUNT'"),
        ("; CHECK ret void", "followed at once by ':'"),
        ("; CHECK{LITTERAL}: b", "followed at once by ':'"),
        ("; CHECK-LOCAL: b", "no RUN line uses the prefix 'CHECK-LOCAL'"),
        ("; SM69-NEXT: b", "no RUN line uses the prefix 'SM69'"),
        ("; WIDE: b\n; WIDE: c", "no RUN line uses the prefix 'WIDE'"),
        ("  call void @f() #0 ; WIDE: [[X]]", "no RUN line uses the prefix 'WIDE'"),
        ("// RUN : false", "followed at once by ':'"),
        ("; RUN waveopt %s", "followed at once by ':'"),
        ("; REQUIRE: llvm", "did you mean 'REQUIRES:'"),
        ("; UNSUPPORTED: sytem-linux", "no feature is named 'sytem-linux'"),
    ] {
        let report = run(format!("{PASSING}{line}"));
        assert_eq!(report.outcome, Outcome::Invalid, "{line}");
        assert_contains(&report.log, advice);
        assert_contains(&report.log, "test.ll:3:");

        let path = Folder::new();
        let report =
            run_test(&path.write("test.ll", format!("{PASSING}{line}")), &Config { lints: false, ..Config::default() });
        assert_eq!(report.outcome, Outcome::Passed, "{line}");
    }
}

#[test]
fn checks_without_a_file_check_command_are_an_error() {
    assert_contains(&run("; RUN: echo a\n; CHECK: b").log, "no RUN line uses the prefix 'CHECK'");
    assert_contains(&run("; RUN: echo a | FileCheck %s -check-prefix=A\n; A: a\n; B: b").log, "'B'");
}

#[test]
fn prose_and_code_are_not_mistaken_for_directives() {
    for line in [
        "; NOTE: this is fine\n; NOTE: twice",
        "; COM: CHECK-NXT: switched off",
        "; CHECK lines follow.",
        "; PR18726: once\n; PR18726: twice",
        "; Check: the loop stays.",
        "; Function Attrs: nounwind",
        "; Before: %a = add i32 1, 2",
        "; SOURCE: https://example.com/a\n; PASSES: dce\n; PRINTS: 1",
        "; SSA: each value has one definition.",
        "check:\nLOOP:\nLOOP-NEXT:",
        "@s = constant [12 x i8] c\"; CHECK-X: a\"",
    ] {
        let report = run(format!("{PASSING}{line}"));
        assert_eq!(report.outcome, Outcome::Passed, "{}", report.log);
    }
}
