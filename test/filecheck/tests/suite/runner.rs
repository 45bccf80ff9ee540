use std::num::NonZero;

use waveopt_filecheck::runner::Outcome::*;
use waveopt_filecheck::runner::{Config, Filter, discover, junit, run_tests};

use crate::{Folder, as_saved, assert_contains, run};

#[test]
fn outcomes_follow_lit() {
    for (test, outcome) in [
        ("RUN: true\nRUN: true", Passed),
        ("RUN: false\nRUN: true", Failed),
        ("RUN: false | true", Failed),
        ("RUN: not false | not not true", Passed),
        ("RUN: not true", Failed),
        ("RUN: not --crash false", Failed),
        ("RUN: not no-such-program-anywhere", Failed),
        ("RUN: not FileCheck %s --no-such-flag", Failed),
        ("RUN: true && false", Failed),
        ("RUN: false && false || true", Passed),
        ("RUN: false; true;", Passed),
        ("RUN: cat < %t.absent", Failed),
        ("RUN: not cat %t.absent 2>&1 >/dev/null | count 1", Passed),
        ("RUN: not cat %t.absent >/dev/null 2>&1 | count 0", Passed),
        ("RUN: not cat %t.absent &> %t && count 1 < %t", Passed),
        ("RUN: echo a > %t && echo b | diff %t -", Failed),
        ("RUN: echo a > %t && echo -e 'a\\r' | diff --strip-trailing-cr %t -", Passed),
        ("RUN: mkdir -p a/b && cd a\nRUN: cp %s b && diff %s b/test.ll && rm -r b && not cd b", Passed),
        ("RUN: not cp %s %S && cat %s | count 0 && not rm -rf ''", Passed),
        ("RUN: split-file %s %t\n;--- ../outside", Failed),
        ("RUN: split-file --leading-lines %s %t && count 3 < %t/a/b\n//--- a/b\nx\n", Passed),
        ("RUN: true\nEND.\nRUN: false", Passed),
        ("XFAIL: *\nRUN: false", ExpectedFailure),
        ("XFAIL: *\nRUN: true", UnexpectedPass),
        ("XFAIL: system-linux && system-windows\nRUN: false", Failed),
        ("REQUIRES: true, system-linux && system-windows\nRUN: false", Unsupported),
        ("REQUIRES: !(false || false) && system-{{.+}}\nRUN: true", Passed),
        ("UNSUPPORTED: false, true\nRUN: false", Unsupported),
    ] {
        let report = run(test);
        assert_eq!(report.outcome, outcome, "{test}\n{}", report.log);
    }
}

#[test]
fn a_malformed_test_names_its_line_and_the_cause() {
    for (test, cause) in [
        ("RUN: echo 'a", "never closed"),
        ("RUN: echo \\", "no RUN line continues it"),
        ("RUN: echo |", "expected a command"),
        ("RUN:", "expected a command"),
        ("RUN: echo >", "needs a file"),
        ("RUN: echo &", "background"),
        ("RUN: %if true %{ echo", "no closing"),
        ("REQUIRES: a b\nRUN: true", "expected '&&'"),
        ("REDEFINE: %{a} = b\nRUN: true", "has no DEFINE"),
    ] {
        let report = run(format!("\n; {test}"));
        assert_eq!(report.outcome, Invalid, "{test}");
        assert_contains(&report.log, "test.ll:2:");
        assert_contains(&report.log, cause);
    }
    assert_contains(&run("; CHECK: a").log, "has no RUN line");
}

#[test]
fn files_as_saved_give_the_clean_result() {
    for (word, outcome) in [("good", Passed), ("bad", Failed)] {
        let test = format!("; RUN: echo \\\n; RUN: {word} | FileCheck %s\n; caf\u{e9}\n; CHECK: good{{{{$}}}}\n");
        for saved in as_saved(&test) {
            assert_eq!(run(saved).outcome, outcome);
        }
    }
}

#[cfg(unix)]
#[test]
fn programs_get_their_input_and_environment_and_are_stopped_at_the_limit() {
    use waveopt_filecheck::runner::run_test;

    let passes = |test: &str| assert_eq!(run(test).outcome, Passed, "{}", run(test).log);
    passes(
        "RUN: export A=1\nRUN: env B=2 sh -c 'echo $A; echo $B >&2; echo 3' 2>&1 | tr -d '\\n' | FileCheck %s\nCHECK: 123",
    );
    passes("RUN: head -c 3000000 /dev/zero | tr '\\0' '\\n' | count 3000000");
    passes("RUN: not --crash sh -c 'kill -9 $$'");
    assert_eq!(run("RUN: not sh -c 'kill -9 $$'").outcome, Failed);

    let config = Config { time_limit: Some(std::time::Duration::from_millis(50)), ..Config::default() };
    for test in ["XFAIL: *\nRUN: not sleep 1000", "RUN: sh -c 'exec sleep 1000 >&- 2>&-'"] {
        assert_eq!(run_test(&Folder::new().write("test.ll", test), &config).outcome, TimedOut);
    }
}

#[test]
fn a_tree_runs_in_parallel_and_is_reported_in_order() {
    let (folder, config) = (Folder::new(), Config::default());
    folder.write("a/1.ll", "RUN: true");
    folder.write("a/2&.ll", "RUN: echo '</failure>\u{1}' && false");
    folder.write("b.test", "REQUIRES: false\nRUN: true");
    folder.write("Inputs/data.ll", "");
    folder.write("notes.md", "");
    let tests = discover(folder.0.path(), &config).unwrap();
    let mut seen = 0;
    let reports = run_tests(&tests, &config, NonZero::new(3).unwrap(), |_| seen += 1);
    assert_eq!(reports.iter().map(|report| report.outcome).collect::<Vec<_>>(), [Passed, Failed, Unsupported]);
    assert_eq!(seen, 3);

    let filter: Filter = "a/[0-9]\\.ll$".parse().unwrap();
    assert_eq!(tests.iter().map(|test| filter.selects(test)).collect::<Vec<_>>(), [true, false, false]);

    let xml = junit("suite", &reports);
    assert_contains(&xml, "tests=\"3\" failures=\"1\" skipped=\"1\"");
    assert_contains(&xml, "name=\"2&amp;.ll\"");
    assert_contains(&xml, "&lt;/failure&gt;\\u{1}");
    assert_eq!(xml.matches("</failure>").count(), 1);
}
