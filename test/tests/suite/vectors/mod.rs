//! The vector and storage passes against `lli`, the interpreter and DXC, on generated programs and real shaders.

mod punning;

use std::path::{Path, PathBuf};

use waveopt_ir::dxil::Target;
use waveopt_ir::exec::{self, EquivOptions, Launch, Verdict};
use waveopt_ir::{Context, Module, Op, Type, text};
use waveopt_test::check::{Optimized, optimize, parse};
use waveopt_test::{Config, Dxc, Llvm, Memory, Syntax, batch, chunks, corpus, run, seeds};

use self::punning::Form;

const LOWER: &str = "hlsl-dxil-scalarize-vector-intrinsics,matrixbitcastlower,sroa,\
    dynamic-vector-to-array<ReplaceAllVectors>,multi-dim-one-dim,scalarizer<load-store>,dce";

/// Mostly short vectors, and now and then the longest.
fn config(syntax: Syntax, seed: u64) -> Config {
    let (lanes, blocks) = match seed % 50 {
        49 => (1024, 2),
        n if n % 10 == 7 => (70, 3),
        n => ([1, 4, 4, 9][n as usize % 4], 1 + n as usize % 8),
    };
    Config { lanes, blocks, memory: Memory::Nested, ..Config::mixed(syntax, seed) }
}

fn programs_print_the_same(quick: u64, pipelines: &[(&str, &str)]) {
    let Some(llvm) = Llvm::find() else { return };
    let mut counts = vec![0; pipelines.len()];
    for seeds in chunks(seeds(quick), 25) {
        for syntax in [Syntax::Llvm, Syntax::Dxil] {
            let text = batch(seeds.clone().map(|seed| (config(syntax, seed), seed)));
            let (expected, module) = (llvm.lli(&text).unwrap(), parse(&text).unwrap());
            for (&(pipeline, statistic), count) in pipelines.iter().zip(&mut counts) {
                let result = Optimized::new(module.clone(), pipeline)
                    .and_then(|optimized| optimized.prints(&llvm, &expected).map(|()| optimized.count(statistic)));
                *count += result.unwrap_or_else(|error| panic!("{pipeline} on {syntax:?} seeds {seeds:?}: {error}"));
            }
        }
    }
    assert!(!counts.contains(&0), "a pass found nothing to do: {pipelines:?} counted {counts:?}");
}

#[test]
fn scalarized_programs_print_the_same() {
    let split = "vector operations split";
    programs_print_the_same(6, &[("scalarizer,dce", split), ("scalarizer<load-store>", split)]);
}

#[test]
fn reshaped_programs_print_the_same() {
    let pipelines = [
        ("sroa", "locals split"),
        ("dynamic-vector-to-array,multi-dim-one-dim", "globals retyped"),
        ("multi-dim-one-dim,dxil-elim-vector", "extracts forwarded"),
        (LOWER, "run-time lane indices lowered"),
    ];
    programs_print_the_same(6, &pipelines);
}

fn interpret(module: &Module) -> Result<String, String> {
    let mut printed = Vec::new();
    exec::run(module, &mut Launch::default(), &mut printed).map_err(|fault| fault.to_string())?;
    Ok(String::from_utf8_lossy(&printed).into())
}

#[test]
fn punned_memory_keeps_its_bytes() {
    let Some(llvm) = Llvm::find() else { return };
    let mut split = 0;
    for seeds in chunks(seeds(20), 100) {
        for form in [Form::Opaque, Form::Typed, Form::Shader] {
            let module = parse(&punning::module(form, seeds.clone())).unwrap();
            // Only the interpreter knows DXC's layout.
            let execute = |module: &Module| match form {
                Form::Shader => interpret(module),
                _ => llvm.lli(&text::print(module)),
            };
            let expected = execute(&module).unwrap();
            for pipeline in ["sroa", "dynamic-vector-to-array,multi-dim-one-dim", LOWER] {
                let result = Optimized::new(module.clone(), pipeline).and_then(|optimized| {
                    split += optimized.count("locals split");
                    let printed = execute(&optimized.after)?;
                    let wrong = expected.lines().find(|&line| !printed.lines().any(|other| other == line));
                    wrong.map_or(Ok(()), |line| Err(format!("`{line}` was not printed")))
                });
                result.unwrap_or_else(|error| panic!("{pipeline} on {form:?} seeds {seeds:?}: {error}"));
            }
        }
    }
    assert!(split > 0);
}

fn has_illegal_vector(cx: &Context, target: Target, ty: Type) -> bool {
    let inner = |ty| has_illegal_vector(cx, target, ty);
    cx.as_vector(ty).is_some_and(|(_, lanes)| !target.keeps_vector(lanes.into()))
        || cx.contained_types(cx.struct_body(ty).unwrap_or(ty)).any(inner)
}

/// The first variable or instruction whose type the module's target does not allow.
fn first_illegal(module: &Module) -> Option<String> {
    let (cx, target) = (&module.cx, Target::of(&module.cx));
    let is_nested = |ty| cx.as_array(ty).is_some_and(|(element, _)| cx.as_array(element).is_some());
    let is_illegal = |ty| is_nested(ty) || has_illegal_vector(cx, target, ty);
    let global = cx.variables().find(|&global| is_illegal(cx.global(global).value_type));
    global.map(|global| cx.global_name(global).into()).or_else(|| {
        module.bodies().find_map(|body| {
            let inst = body.all_insts().find(|&inst| match body.op(inst) {
                Op::Alloca { allocated, .. } => is_illegal(allocated),
                _ => is_illegal(body.inst(inst).ty),
            });
            inst.map(|inst| text::describe(cx, body, inst))
        })
    })
}

#[test]
fn shaders_come_out_legal_and_behave_the_same() {
    let (mut native, mut judged) = (0, 0);
    for seed in seeds(12) {
        let source = Config { minor: 9, calls: false, ..config(Syntax::Dxil, seed) }.shader(seed);
        for minor in [0, 9] {
            let mut module = parse(&source).unwrap();
            Target::model(minor).apply(&mut module.cx).unwrap();
            let result = Optimized::new(module, LOWER).and_then(|optimized| {
                judged += usize::from(optimized.same_behaviour()?);
                native += usize::from(minor == 9 && optimized.text().contains("<4 x"));
                first_illegal(&optimized.after).map_or(Ok(()), |place| Err(format!("illegal: {place}")))
            });
            result.unwrap_or_else(|error| panic!("seed {seed} at 6.{minor}: {error}"));
        }
    }
    assert!(native > 0, "no wide vector stayed native at 6.9");
    assert!(judged * 10 >= 2 * seeds(12).count() * 9, "the interpreter judged only {judged}");
}

/// Each pass that DXC has, with the shaders as they are just before DXC runs it.
const STAGES: [&str; 3] = ["scalarizer", "dynamic-vector-to-array", "multi-dim-one-dim"];

/// A pass, a shader's file, and what the pass makes of it. A quick run takes the smallest shaders.
fn staged_shaders(quick: u64) -> impl Iterator<Item = (&'static str, PathBuf, Optimized)> {
    STAGES.into_iter().flat_map(move |pass| {
        let mut modules = corpus::modules(&format!("corpus/shaders/before/{pass}"));
        modules.sort_by_key(|(_, text)| text.len());
        modules.into_iter().take(seeds(quick).count()).map(move |(path, text)| {
            let optimized = optimize(&text, pass).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            (pass, path, optimized)
        })
    })
}

#[test]
fn real_shaders_behave_the_same() {
    for (_, path, optimized) in staged_shaders(2) {
        // A few of them read out of bounds on most inputs, and need all the runs that the command would make.
        let in_full = || exec::equiv(&optimized.before, &optimized.after, &EquivOptions::default()).verdict;
        let is_same = optimized.same_behaviour().map(|is_sure| is_sure || matches!(in_full(), Verdict::Same));
        assert_eq!(is_same, Ok(true), "{}", path.display());
    }
}

/// Runs the passes that follow `pass` in DXC's compilation of `source`, and validates the result.
fn finish_in_dxc(dxc: &Dxc, source: &Path, pass: &str, module: &str) -> Result<(), String> {
    let hlsl = corpus::read(source);
    let flags = hlsl.lines().next().unwrap_or_default().trim_start_matches('/').split_whitespace();
    let pipeline = run(dxc.tool("dxc").args(flags).arg("-Odump"), &hlsl)?;
    let rest = pipeline.lines().skip_while(|line| !line.starts_with(&format!("-{pass}"))).skip(1);
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.ll"), folder.path().join("out.bc"));
    std::fs::write(&input, module).unwrap();
    let mut dxopt = dxc.tool("dxopt");
    dxopt
        .arg(format!("-o={}", output.display()))
        .arg(input)
        .arg("-hlsl-passes-resume")
        .args(rest.filter(|line| line.starts_with('-')));
    let finished = dxopt.output().unwrap();
    if !finished.status.success() {
        return Err(format!("dxopt: {finished:?}"));
    }
    let text = dxc.tool("llvm-dis").arg(output).arg("-o=-").output().unwrap().stdout;
    dxc.validate(&String::from_utf8_lossy(&text))
}

#[test]
fn the_rest_of_dxc_ends_in_a_valid_shader() {
    let Some((dxc, sources)) = Dxc::find().zip(corpus::shared("corpus/shaders/hlsl")) else { return };
    for (pass, path, optimized) in staged_shaders(2) {
        let source = sources.join(path.file_name().unwrap()).with_extension("hlsl");
        if let Err(error) = finish_in_dxc(&dxc, &source, pass, &optimized.text()) {
            // A resumed compilation forgets that 16-bit types are native, whoever ran the pass.
            let peer = dxc.opt(&[&format!("-{pass}")], &corpus::read(&path)).unwrap();
            let peer_fails = finish_in_dxc(&dxc, &source, pass, &peer).is_err();
            assert!(peer_fails && error.contains("minprecison"), "{}: {error}", path.display());
        }
    }
}

#[test]
fn llvm_accepts_lowered_programs() {
    let Some(llvm) = Llvm::find() else { return };
    let mut modules = corpus::modules("corpus/llvm");
    modules.sort_by_key(|(_, text)| text.len());
    for (path, text) in modules.into_iter().take(seeds(4).count()) {
        for pipeline in ["scalarizer,dce", LOWER] {
            let result = optimize(&text, pipeline).and_then(|optimized| llvm.verify(&optimized.text()));
            result.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        }
    }
}
