//! The code motion and clean-up passes keep what programs do.

use waveopt_test::check::{self, Optimized, optimize, parse};
use waveopt_test::{Config, Dxc, Llvm, Shape, Syntax, batch, chunks, corpus, seeds};

const PASSES: [&str; 7] = ["early-cse", "licm", "gvn-hoist", "hlsl-hca", "instsimplify", "adce", "constmerge"];

#[test]
fn each_pass_keeps_what_programs_print() {
    let Some(llvm) = Llvm::find() else { return };
    let mut busy = [false; PASSES.len()];
    for (index, chunk) in chunks(seeds(24), if seeds(24).count() > 100 { 50 } else { 12 }).into_iter().enumerate() {
        let syntax = [Syntax::Llvm, Syntax::Dxil][index % 2];
        let text = batch(chunk.clone().map(|seed| (Config::mixed(syntax, seed), seed)));
        let (module, expected) = (parse(&text).unwrap(), llvm.lli(&text).unwrap());
        for (pass, busy) in PASSES.into_iter().zip(&mut busy) {
            let optimized = Optimized::new(module.clone(), pass).unwrap_or_else(|error| panic!("{chunk:?}: {error}"));
            optimized.prints(&llvm, &expected).unwrap_or_else(|error| panic!("{pass}, {syntax:?}: {error}"));
            *busy |= !optimized.findings.statistics.is_empty();
        }
    }
    assert_eq!(busy, [true; PASSES.len()], "a pass found nothing to do");
}

/// Runs each pass on the module, and counts the runs that changed it and those that the interpreter could judge.
fn judge_each_pass(name: &str, text: &str, passes: &[&str], tally: &mut [usize; 2]) {
    let module = parse(text).unwrap_or_else(|error| panic!("{name}: {error}"));
    for pass in passes {
        let optimized = Optimized::new(module.clone(), pass).unwrap_or_else(|error| panic!("{name}: {error}"));
        if !optimized.findings.statistics.is_empty() {
            let is_same = optimized.same_behaviour().unwrap_or_else(|error| panic!("{name}, {pass}: {error}"));
            *tally = [tally[0] + 1, tally[1] + usize::from(is_same)];
        }
    }
}

fn assert_mostly_judged([changed, judged]: [usize; 2], percent: usize) {
    println!("{judged} of {changed} changed modules were judged the same");
    assert!(100 * judged >= percent * changed, "only {judged} of {changed} changed modules could be judged");
}

#[test]
fn each_pass_keeps_what_shaders_do() {
    let mut tally = [0; 2];
    for seed in seeds(8) {
        judge_each_pass(&format!("seed {seed}"), &Config::mixed(Syntax::Dxil, seed).shader(seed), &PASSES, &mut tally);
    }
    assert!(tally[0] > 0);
    assert_mostly_judged(tally, 80);
}

/// Small shaders that are mostly loops and branches reach guarded divisions and invariant wave operations sooner.
#[test]
fn hoisting_neither_traps_nor_changes_lanes() {
    let mut tally = [0; 2];
    for seed in seeds(80) {
        let shader = Config { statements: 3, ..Config::control_flow(Shape::Reducible, 8) }.shader(seed);
        judge_each_pass(&format!("seed {seed}"), &shader, &["licm,gvn-hoist,early-cse"], &mut tally);
    }
    assert!(tally[0] > 0);
    assert_mostly_judged(tally, 80);
}

#[test]
fn each_pass_keeps_what_the_shader_corpus_does() {
    let mut tally = [0; 2];
    for (path, text) in corpus::sample("corpus/shaders", 5) {
        judge_each_pass(&path.display().to_string(), &text, &PASSES, &mut tally);
    }
    assert_mostly_judged(tally, 50);
}

#[test]
fn inputs_of_dxcs_passes_stay_equivalent() {
    let mut tally = [0; 2];
    for pass in ["hlsl-hca", "dxil-gvn-hoist"] {
        for (path, text) in corpus::sample(&format!("corpus/shaders/before/{pass}"), 4) {
            judge_each_pass(&path.display().to_string(), &text, &[pass], &mut tally);
        }
    }
    assert_mostly_judged(tally, 50);
}

#[test]
fn tests_of_llvms_passes_stay_valid_and_equivalent() {
    let (dxc, mut tally) = (Dxc::find(), [0; 2]);
    for (path, text) in corpus::sample("corpus/dxc-tests/cleanup-passes", 30) {
        judge_each_pass(&path.display().to_string(), &text, &PASSES, &mut tally);
        for pass in PASSES.into_iter().chain([&*PASSES.join(",")]) {
            let optimized = optimize(&text, pass).unwrap();
            if let Some(dxc) = dxc.as_ref().filter(|_| !optimized.findings.statistics.is_empty()) {
                dxc.verify(&optimized.text()).unwrap_or_else(|error| panic!("{}, {pass}: {error}", path.display()));
            }
        }
    }
    assert_mostly_judged(tally, 25);
}

#[test]
fn current_llvm_stays_valid() {
    let Some(llvm) = Llvm::find() else { return };
    for (path, text) in corpus::sample("corpus/llvm", 2) {
        for pass in PASSES.into_iter().chain([&*PASSES.join(",")]) {
            let verdict = optimize(&text, pass).and_then(|optimized| llvm.verify(&optimized.text()));
            verdict.unwrap_or_else(|error| panic!("{}, {pass}: {error}", path.display()));
        }
    }
}

#[test]
fn dxcs_own_test_of_constant_arrays_passes() {
    let Some(path) = corpus::shared("corpus/dxc-tests/passes/hoist_constant_array_15.ll") else { return };
    let test = corpus::read(&path);
    optimize(&test, "hlsl-hca").and_then(|output| output.satisfies(&test)).unwrap();
}

#[test]
fn shared_cases_hold() {
    check::cases("hoist");
}
