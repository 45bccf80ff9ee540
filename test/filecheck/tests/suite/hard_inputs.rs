//! Inputs on which a backtracking or recursive matcher would not finish.

use fastrand::Rng;

use crate::{assert_contains, file_check, run};

#[test]
fn ambiguous_patterns_take_linear_time() {
    let line = "a".repeat(100_000);
    for pattern in
        ["{{(a*)*}}{{[b]}}", "{{.*}}a{{.*}}a{{.*}}a{{.*}}b", "{{(aa)*(aaa)*[b]}}", "[[X:(a|aa)+]][[Y:.*]]{{[b]}}"]
    {
        assert_eq!(file_check(format!("CHECK: {pattern}"), &line, "").0, 1, "{pattern}");
        assert_eq!(file_check(format!("CHECK: {pattern}"), format!("{line}b"), "").0, 0, "{pattern}");
    }
}

#[test]
fn a_regex_with_millions_of_states_is_not_built_ahead() {
    let mut rng = Rng::with_seed(1);
    let line: String = (0..3000).map(|_| if rng.bool() { 'a' } else { 'b' }).collect();
    let checks = "CHECK: [[X:[ab]*a[ab]{24}c]]";
    assert_eq!(file_check(checks, format!("{line}a{}c", "b".repeat(24)), "").0, 0);
    assert_eq!(file_check(checks, format!("{line}{}c", "b".repeat(25)), "").0, 1);
}

#[test]
fn repeats_with_too_many_ways_to_match_are_refused() {
    let (status, report) =
        file_check("CHECK: [[A:.*]][[B:.*]][[C:.*]]x[[A]][[B]][[C]]", format!("x{}", "a".repeat(2000)).repeat(2), "");
    assert_eq!(status, 1);
    assert_contains(&report, "too many ways");
}

#[test]
fn a_huge_count_of_nothing_ends() {
    assert_eq!(file_check("CHECK-COUNT-2147483647: {{x*}}", "a", "").0, 0);
}

#[test]
fn deep_or_huge_patterns_are_refused() {
    let open = "(".repeat(100_000);
    for (pattern, cause) in [
        (format!("{{{{{open}}}}}"), "50 deep"),
        (format!("[[#{open}1]]"), "100 deep"),
        ("{{(((a{255}){255}){255})}}".into(), "too large"),
        ("{{(((a{255}){255}){255})*}}".into(), "too large"),
        ("[[#%.999999999999u,]]".into(), "up to 255"),
        (format!("[[#{}]]", "9".repeat(50)), "128"),
    ] {
        let (status, report) = file_check(format!("CHECK: {pattern}"), "a", "");
        assert_eq!(status, 2);
        assert_contains(&report, cause);
    }
    assert_eq!(file_check(format!("CHECK: [[#0{}]]", "+1".repeat(100_000)), "100000", "").0, 0);
    assert_contains(&run(format!("; REQUIRES: {open}\n; RUN: true")).log, "100 deep");
    assert_contains(&run(format!("; RUN: {}", "%if true %{ ".repeat(100_000))).log, "100 deep");
    let doubling: String = (1..60).map(|n| format!("; DEFINE: %{{a{n}}} = %{{a{0}}} %{{a{0}}}\n", n - 1)).collect();
    assert_contains(&run(format!("{doubling}; RUN: %{{a59}}")).log, "1 MiB");
}

#[test]
fn any_check_file_gets_a_verdict_or_an_explanation() {
    const PIECES: [&str; 30] = [
        "\nCHECK:",
        "\nCHECK-NEXT:",
        "\nCHECK-DAG:",
        "\nCHECK-NOT:",
        "\nCHECK-EMPTY:",
        "{{",
        "}}",
        "[[",
        "]]",
        "[[#",
        "[[X:.]]",
        "[[X]]",
        "{{.}}",
        "{{.*}}",
        "\\",
        "é",
        "語",
        "\r",
        "\t ",
        "(",
        ")",
        "[",
        "]",
        "%",
        ",",
        ":",
        "@LINE",
        "1",
        "a",
        "\0",
    ];
    let mut statuses = [0; 3];
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let mut text = |most| (0..rng.usize(1..most)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect::<String>();
        let (checks, input) = (format!("CHECK:{}", text(5)), text(40));
        let (status, report) = file_check(&checks, &input, "");
        assert_eq!(status != 0, report.starts_with("error: "), "seed {seed}");
        statuses[usize::from(status)] += 1;
    }
    assert!(statuses.iter().all(|&count| count > 100), "{statuses:?}");
}
