use serde_json::Value;

use crate::{MODULE, workspace};

const BRANCH: &str = "define void @g(i1 %c) {\n  %slot = alloca i32\n  br i1 %c, label %a, label %b\n\
                      a:\n  store i32 1, ptr %slot\n  br label %b\nb:\n  %v = load i32, ptr %slot\n  ret void\n}\n";

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn json_has_the_runs_and_sizes_of_every_row() {
    let w = workspace();
    w.write("in/a.ll", MODULE).write("in/b.ll", format!("{MODULE}{BRANCH}"));
    let profile = json(&w.succeeds("profile in -passes=mem2reg,dce,dce -repeat=3 -json").stdout);
    let rows = profile["rows"].as_array().unwrap();
    let row =
        |name: &str| rows.iter().find(|row| row["name"] == name).unwrap_or_else(|| panic!("no {name} in {profile}"));
    let figures = |name| {
        ["/runs", "/before/instructions", "/after/instructions", "/after/blocks"]
            .map(|at| row(name).pointer(at).unwrap())
    };
    assert_eq!(figures("read"), [2, 0, 10, 5]);
    assert_eq!(figures("mem2reg")[..2], [3, 10]);
    assert_eq!(figures("dce")[2..], [5, 5]);
    assert_eq!(figures("dce #2"), [3, 5, 5, 5]);
    assert_eq!(figures("write"), [2, 5, 5, 5]);
    assert_eq!(row("dominators")["kind"], "analysis");
    assert!(row("read")["allocated"].as_u64().unwrap() > 0);
    assert!(row("mem2reg")["own"]["median"].as_f64() < row("mem2reg")["total"]["median"].as_f64());
    assert_eq!(row("dce")["costliest"].as_array().unwrap().len(), 3);
}

#[test]
fn a_bad_file_is_reported_and_the_rest_are_profiled() {
    let w = workspace();
    let run = w
        .write("a.ll", MODULE)
        .write("b.ll", "define")
        .fails("profile a.ll b.ll -dce -repeat=1", "1 of 2 files failed");
    assert!(run.stdout.starts_with("Time by pass: 1 file, 1 thread\n") && run.stderr.contains("b.ll:1:"), "{run:?}");
}

#[test]
fn a_baseline_fails_the_run_only_when_it_was_faster() {
    let w = workspace();
    let body: String = (0..2000).map(|n| format!("  %v{n} = add i32 %x, {n}\n")).collect();
    w.write("a.ll", format!("define void @f(i32 %x) {{\n{body}  ret void\n}}\n"));
    let mut profile = json(&w.succeeds("profile a.ll -dce -repeat=1 -json").stdout);
    let mut save_with_times = |seconds: f64| {
        profile["total"]["median"] = seconds.into();
        profile["rows"].as_array_mut().unwrap().iter_mut().for_each(|row| row["own"]["median"] = seconds.into());
        // As PowerShell's `>` saves it.
        w.write("old.json", format!("\u{feff}{profile}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    };
    let compare = "profile a.ll -dce -repeat=1 -baseline=old.json";
    save_with_times(1e4);
    assert!(w.succeeds(&format!("{compare} -fail-above=10")).stdout.contains("-100%"));
    save_with_times(1e-9);
    w.succeeds(compare);
    w.fails(&format!("{compare} -fail-above=10"), "(read) is slower than the baseline");
    w.write("old.json", "{}").fails(compare, "old.json is not what `profile -json` prints");
}

#[test]
fn the_trace_nests_functions_in_passes_under_bare_names() {
    let w = workspace();
    w.write("a.ll", format!("{MODULE}{BRANCH}"))
        .succeeds("a.ll '-passes=scalarizer<load-store>,dce' -time-trace=t.json");
    let trace = json(&w.read("t.json"));
    let events = trace["traceEvents"].as_array().unwrap();
    let of = |category: &'static str| events.iter().filter(move |event| event["cat"] == category && event["ph"] == "X");
    assert_eq!(of("pass").map(|event| &event["name"]).collect::<Vec<_>>(), ["scalarizer", "dce"]);
    assert_eq!(of("function").map(|event| &event["args"]["detail"]).collect::<Vec<_>>(), ["f", "g", "f", "g"]);
    let span =
        |event: &Value| (event["ts"].as_f64().unwrap(), event["ts"].as_f64().unwrap() + event["dur"].as_f64().unwrap());
    for inner in of("function") {
        let outer = of("pass").find(|pass| pass["name"] == inner["name"]).unwrap();
        assert!(span(outer).0 <= span(inner).0 && span(inner).1 <= span(outer).1);
        assert!(events.iter().any(|event| event["name"] == "thread_name" && event["tid"] == inner["tid"]));
    }
}
