//! Tests of what the tool does about faulty passes.
//!
//! With `WAVEOPT_PLANTED` set, this program is the tool with those passes added, as a user's own program would be.

mod passes;
#[path = "../suite/workspace.rs"]
mod workspace;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use waveopt_test::Config;
use workspace::Workspace;

#[global_allocator]
static ALLOCATOR: waveopt::Allocator = waveopt::Allocator;

macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(Trial::test(stringify!($test), || {
            $test(&Workspace::new(std::env::current_exe()?));
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    if std::env::var_os("WAVEOPT_PLANTED").is_some() {
        return waveopt::main(&passes::registry());
    }
    let trials = trials![
        a_panic_names_the_pass_and_the_function_and_its_command_reduces,
        invalid_output_is_blamed_on_the_pass_that_made_it,
        a_refusal_is_not_called_a_bug,
        a_miscompile_in_a_shader_reduces_to_a_few_instructions,
        the_pipeline_shrinks_past_a_pass_that_prepares_the_fault,
        a_crash_and_a_hang_reduce,
        a_test_command_guides_the_reduction,
        an_interrupted_reduction_leaves_its_best,
        growth_flags_quadratic_and_exponential_passes,
        growth_stops_a_runaway_pass_and_survives_a_crash,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A generated program with one function that sets the planted faults off.
fn program() -> String {
    let trigger = format!(
        "define i32 @trigger(i32 %a) {{\n  %b = add i32 %a, 1\n  %c = mul i32 %b, {}\n  ret i32 %c\n}}\n",
        passes::TRIGGER
    );
    Config { blocks: 2, calls: false, ..Config::default() }.program(1) + &trigger
}

fn instructions(text: &str) -> usize {
    waveopt_ir::text::parse(text.as_bytes(), "reduced").unwrap().inst_count()
}

fn a_panic_names_the_pass_and_the_function_and_its_command_reduces(w: &Workspace) {
    w.write("it's $(a).ll", program()).write("out.ll", "old");
    let failing = r#""it's $(a).ll" '-passes=scalarizer<load-store>,panic,dce' -o out.ll"#;
    let run = w.fails(failing, "internal error in pass `panic` on @trigger: planted");
    assert_eq!(w.read("out.ll"), "old");
    let advice = &run.stderr[run.stderr.rfind(" reduce ").unwrap()..];
    w.succeeds(&format!("{advice} -write-test=test.ll"));
    let reduced = w.read("reduced.ll");
    assert!(
        reduced.starts_with("; Fails with: waveopt -passes=panic -verify-each") && instructions(&reduced) == 2,
        "{reduced}"
    );
    assert!(w.fails("test test.ll", "").stdout.contains("internal error in pass `panic`"));
    w.write("test.ll", w.read("test.ll").replace("=panic", "=dce")).succeeds("test test.ll");
}

fn invalid_output_is_blamed_on_the_pass_that_made_it(w: &Workspace) {
    w.write("a.ll", program());
    for more in ["", "-verify-each"] {
        let run =
            w.fails(&format!("a.ll -dce -invalid -hlsl-passes-pause {more}"), "pass `invalid`: it left invalid IR");
        assert!(
            run.stdout.is_empty() && run.stderr.contains("@trigger") && run.stderr.contains("-passes=dce,invalid -o"),
            "{run:?}"
        );
    }
    w.succeeds("reduce a.ll -dce -invalid -o b.ll");
    assert_eq!(instructions(&w.read("b.ll")), 3);
    w.fails("b.ll -invalid", "it left invalid IR");
}

fn a_refusal_is_not_called_a_bug(w: &Workspace) {
    let run = w.write("a.ll", program()).fails("a.ll -refuse", "");
    assert_eq!(run.stderr, "error: a.ll: pass `refuse` on @trigger: %c is planted\n");
    w.succeeds("reduce a.ll -refuse -o b.ll");
    assert_eq!(instructions(&w.read("b.ll")), 2);
    w.fails("reduce a.ll -dce -o c.ll", "nothing to reduce");
}

fn a_miscompile_in_a_shader_reduces_to_a_few_instructions(w: &Workspace) {
    let (blocks, least) = if std::env::var_os("WAVEOPT_SEEDS").is_some() { (60, 5000) } else { (4, 300) };
    let mut shader = Config { blocks, statements: 50, ..Config::finished() }.shader(1);
    // One step of the hash that the shader stores becomes the trigger.
    let step = shader.match_indices(", 33\n").nth(10).unwrap().0;
    shader.replace_range(step..step + ", 33".len(), &format!(", {}", passes::TRIGGER));
    assert!(instructions(&shader) >= least, "{}", instructions(&shader));
    let run = w.write("a.ll", shader).succeeds("reduce a.ll -passes=dce,miscompile,dce -o b.ll");
    assert!(run.stderr.contains("change the module's behaviour") && instructions(&w.read("b.ll")) < 20, "{run:?}");
    w.fails("b.ll -miscompile -check-semantics", "pass `miscompile`: it changed the behaviour");
}

fn the_pipeline_shrinks_past_a_pass_that_prepares_the_fault(w: &Workspace) {
    let vector = format!("<2 x i32> %v, <i32 3, i32 {}>", passes::TRIGGER);
    w.write("a.ll", format!("define <2 x i32> @f(<2 x i32> %v) {{\n  %p = mul {vector}\n  ret <2 x i32> %p\n}}\n"));
    w.succeeds("reduce a.ll -passes=dce,scalarizer,dce,panic,dce -o b.ll");
    let reduced = w.read("b.ll");
    assert!(reduced.starts_with("; Fails with: waveopt -passes=panic ") && instructions(&reduced) == 2, "{reduced}");
}

fn a_crash_and_a_hang_reduce(w: &Workspace) {
    let run = w.write("a.ll", program()).succeeds("reduce a.ll -crash -o b.ll");
    assert!(run.stderr.contains("the passes crash") && instructions(&w.read("b.ll")) == 2, "{run:?}");
    w.write("c.ll", w.read("b.ll") + "declare void @unused()\n");
    let run = w.succeeds("reduce c.ll -hang -time-limit=1 -o d.ll");
    assert!(
        run.stderr.contains("exceed the time limit") && w.read("d.ll").contains(&passes::TRIGGER.to_string()),
        "{run:?}"
    );
}

/// The words for `-test` that ask for a module with the trigger in it.
fn test_option(w: &Workspace) -> String {
    w.write("a check.txt", format!("CHECK: {}\n", passes::TRIGGER));
    let program = std::env::current_exe().unwrap();
    format!("\"-test='{}' filecheck 'a check.txt' -input-file\"", program.display().to_string().replace('\\', "/"))
}

fn a_test_command_guides_the_reduction(w: &Workspace) {
    let test = test_option(w);
    w.write("a.ll", program()).succeeds(&format!("reduce a.ll {test} -o b.ll -write-test=test.ll"));
    assert_eq!(instructions(&w.read("b.ll")), 2);
    w.fails("test test.ll", "");
    w.write("a.ll", "").fails(&format!("reduce a.ll {test} -o c.ll"), "the test must exit with 0 on a.ll itself");
    w.fails("reduce a.ll -test=no-such-program -o c.ll", "cannot run no-such-program");
    assert!(!w.path("c.ll").exists());
}

fn an_interrupted_reduction_leaves_its_best(w: &Workspace) {
    let mut command = w.write("a.ll", program()).command(&format!("reduce a.ll {} -o b.ll", test_option(w)));
    let mut child = command.stderr(std::process::Stdio::null()).env("TMPDIR", w.path("")).spawn().unwrap();
    let whole = instructions(&program());
    while !(w.path("b.ll").exists() && instructions(&w.read("b.ll")) < whole) {
        assert!(child.try_wait().unwrap().is_none_or(|status| status.success()));
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(w.succeeds("b.ll").stdout.contains(&passes::TRIGGER.to_string()));
}

/// One flagged family of the fourteen is enough, so load cannot hide a quadratic pass.
fn growth_flags_quadratic_and_exponential_passes(w: &Workspace) {
    let run =
        w.fails("profile -growth -passes=quadratic,exponential,unshare -growth-size=400 -time-limit=2", "grows faster");
    for flag in ["\nquadratic on ", "\nexponential on shared-operands: ", "\nunshare on shared-operands: output grows"]
    {
        assert!(run.stdout.contains(flag), "{}", run.stdout);
    }
}

fn growth_stops_a_runaway_pass_and_survives_a_crash(w: &Workspace) {
    let run =
        w.write("a.ll", program()).fails("profile a.ll -growth -hang -crash -growth-size=0 -time-limit=0.5", "grows");
    assert!(run.stdout.contains("hang on given functions: stopped after 500ms"), "{}", run.stdout);
    assert!(run.stdout.contains("crash on given functions: crashed"), "{}", run.stdout);
}
