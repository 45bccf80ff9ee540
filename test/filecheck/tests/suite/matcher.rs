use crate::{as_saved, assert_contains, file_check};

#[test]
fn each_feature_accepts_one_input_and_refuses_another() {
    for (checks, flags, good, bad) in [
        ("CHECK: a\nCHECK: b", "", "a\nb", "b\na"),
        ("CHECK: a\nCHECK-NEXT: b", "", "a\nb", "a\n\nb"),
        ("CHECK: a\nCHECK-SAME: b", "", "a b", "a\nb"),
        ("CHECK: a\nCHECK-EMPTY:", "", "a\n\nb", "a\n \nb"),
        ("CHECK: a\nCHECK-NOT: x\nCHECK: b", "", "x a b x", "a x b"),
        ("CHECK-DAG: a\nCHECK-DAG: a\nCHECK-DAG: b", "", "b a a", "b a"),
        ("CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "", "a b", "b a"),
        ("CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g", "", "f a g", "f g a g"),
        ("CHECK-COUNT-3: a", "", "aaa", "aa"),
        ("CHECK{LITERAL}: [[a]] {{.}}", "", "[[a]] {{.}}", "[[a]] x"),
        ("COM: CHECK: x\nCHECK: a", "", "a", "x"),
        ("CHECK: [[X:a|ab]]\nCHECK: <[[X]]>", "", "ab <ab>", "ab <a>"),
        ("CHECK: [[X:ab?(bb)+]]{{b*}};[[X]];", "", "abbbb;abbb;", "abbbb;ab;"),
        ("CHECK: [[X:a?(ab)?]]{{b?}}\nCHECK: <[[X]]>", "", "ab <a>", "ab <ab>"),
        ("CHECK: {{a[^x]b}}", "", "a b", "a\nb"),
        ("CHECK: a{{[[:space:]]}}b", "", "a\nb", "ab"),
        ("CHECK: {{\\d}}", "", "d", "1"),
        ("CHECK: [[X:r[0-9]+]], [[X]];", "", "r1, r2; r12, r12;", "r1, r12;"),
        ("CHECK: [[#%#.4x,A:]]\nCHECK: [[#A+mul(2,3)]]", "", "0x000a 0x0010", "0x000a 16"),
        ("CHECK: [[#%d,N:]]\nCHECK: [[#N-5]]", "", "1 -4", "1 4"),
        ("CHECK: [[#N:]]\nCHECK: [[#N+1]]", "", "18446744073709551615 18446744073709551616", "18446744073709551615 0"),
        ("\nCHECK: [[@LINE+1]] [[#@LINE]]", "", "3 2", "2 1"),
        ("A: a\nB: b\nCHECK: x", "-check-prefixes=A,B", "a b", "a x"),
        ("NO: CHECK: x\nCOM: CHECK: a", "-comment-prefixes NO", "a", "x"),
        ("CHECK: [[S]] [[#N]]", "-DS=a -D#N=1+2", "a 3", "a 1+2"),
        ("CHECK: a", "--implicit-check-not -x", "a x", "a -x"),
        ("CHECK: a b", "-match-full-lines", " a  b ", "a b c"),
        ("CHECK: a  b", "--strict-whitespace", "a  b", "a b"),
        ("CHECK: a  b", "--strict-whitespace -strict-whitespace=false", "a\tb", "ab"),
        ("CHECK: a{{[b]}}", "-ignore-case", "AB", "AC"),
        ("CHECK: [[$G:a]]\nCHECK-LABEL: f\nCHECK: [[$G]]", "-enable-var-scope", "a f a", "a f"),
        ("CHECK-NOT: a", "-allow-empty", "", "a"),
        ("A: a", "-check-prefix=A -check-prefix=B -allow-unused-prefixes", "a", "b"),
    ] {
        assert_eq!(file_check(checks, good, flags), (0, String::new()), "{checks}");
        assert_eq!(file_check(checks, bad, flags).0, 1, "{checks}");
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    for (checks, flags, status, place, cause) in [
        ("\n  CHECK:\t  a {{b**}}", "", 2, "checks:2:16", "nothing to repeat"),
        ("CHECK: {{a", "", 2, "checks:1:8", "no closing '}}'"),
        ("CHECK: [[a", "", 2, "checks:1:10", "no closing ']]'"),
        ("CHECK-NEXT: a", "", 2, "checks:1:1", "needs an earlier CHECK:"),
        ("CHECK_NOT: a", "", 2, "checks:1:1", "misspelt"),
        ("CHECK-COUNT-0: a", "", 2, "checks:1:1", "count from 1"),
        ("CHECK-LABEL: [[X:a]]", "", 2, "checks:1:14", "cannot define or use"),
        ("CHECK: [[#N:]] [[#N]]", "", 2, "checks:1:19", "same directive"),
        ("CHECK: [[X]]", "", 1, "checks:1:8", "undefined variable 'X'"),
        ("CHECK: [[X:a]]\nCHECK-LABEL: 1\nCHECK: [[X]]", "-enable-var-scope", 1, "checks:3:8", "undefined"),
        ("CHECK: [[#div(1,0)]]", "", 1, "checks:1:8", "division by zero"),
        ("CHECK: [[#1-2]]", "", 1, "checks:1:8", "negative"),
        ("CHECK: a", "-check-prefixes=CHECK,B", 2, "checks", "prefix 'B:'"),
        ("CHECK: a", "-DX", 2, "-DX", "NAME=VALUE"),
        ("CHECK: a", "-input-file=absent", 2, "absent", "cannot read"),
    ] {
        let (actual, report) = file_check(checks, "a 1 a", flags);
        assert_eq!(actual, status, "{report}");
        assert_contains(&report, place);
        assert_contains(&report, cause);
    }
    assert_eq!(file_check("CHECK-NOT: a", "", "").0, 2);
}

#[test]
fn a_failure_in_one_region_does_not_hide_the_next() {
    let (_, report) = file_check("CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g\nCHECK-NOT: b", "f\ng\n\t b", "");
    assert_contains(&report, "CHECK: expected string not found");
    assert_contains(&report, "CHECK-NOT: excluded string found");
    assert_contains(&report, "<stdin>:3:3");
}

#[test]
fn the_dump_shows_the_lines_near_a_failure_or_all_of_them() {
    let input: String = (1..=40).map(|number| format!("line {number}\n")).collect();
    let dump = |flags| file_check("CHECK: line 20\nCHECK-NOT: 21", &input, flags).1;
    assert_contains(&dump(""), "    20 | line 20\n       = CHECK (line 1) matches\n");
    assert_contains(&dump(""), "    26 | line 26\n   ...\n");
    assert_contains(&dump("-dump-input=always"), "    40 | line 40\n");
    assert!(!dump("-dump-input=never").contains("line 26"));
}

#[test]
fn files_as_saved_give_the_clean_result() {
    let checks = "CHECK: [[X:a+]]{{$}}\n; caf\u{e9}\nCHECK-NEXT: b [[X]]\n";
    for input in ["aa\nb aa\n", "aa\nb a\n"] {
        let clean = file_check(checks, input, "");
        assert_eq!(clean.0 == 0, input.ends_with("aa\n"));
        for (checks, input) in as_saved(checks).into_iter().zip(as_saved(input)) {
            assert_eq!(file_check(checks, input, ""), clean);
        }
    }
}

#[test]
fn two_different_undecodable_bytes_are_not_taken_to_match() {
    let (status, report) = file_check(b"CHECK: caf\xe9", b"caf\xe8", "");
    assert_eq!(status, 2);
    assert_contains(&report, "not UTF-8");
}
