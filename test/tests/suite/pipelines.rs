//! Passes keep behaviour in any order, and `default` takes valid DXIL to valid DXIL.

use std::path::Path;

use fastrand::Rng;
use waveopt_passes::manager::Registry;
use waveopt_test::check::{Optimized, optimize, parse};
use waveopt_test::{Config, Dxc, Llvm, Syntax, batch, chunks, corpus, seeds};

/// These judge a module, and refuse most.
const NOT_FOR_EVERY_MODULE: [&str; 4] = ["scopenestinfo", "red", "dxil-verify", "verify-hoisted"];

fn random_order(seed: u64) -> String {
    let (registry, mut rng) = (Registry::builtin(), Rng::with_seed(seed));
    let mut names: Vec<_> = registry.passes().iter().map(|pass| pass.name).collect();
    names.retain(|name| !NOT_FOR_EVERY_MODULE.contains(name));
    rng.shuffle(&mut names);
    names.truncate(rng.usize(6..=names.len()));
    names.join(",")
}

#[test]
fn random_orders_keep_what_programs_print() {
    let Some(llvm) = Llvm::find() else { return };
    for chunk in chunks(seeds(15), 5) {
        let syntax = [Syntax::Llvm, Syntax::Dxil][chunk.start as usize % 2];
        let text = batch(chunk.clone().map(|seed| (Config::mixed(syntax, seed), seed)));
        let (module, expected) = (parse(&text).unwrap(), llvm.lli(&text).unwrap());
        for pipeline in [&*random_order(chunk.start), "default"] {
            let verdict = Optimized::new(module.clone(), pipeline).and_then(|output| output.prints(&llvm, &expected));
            verdict.unwrap_or_else(|error| panic!("seeds {chunk:?}, {pipeline}: {error}"));
        }
    }
}

#[test]
fn random_orders_keep_what_shaders_do() {
    let generated = seeds(8).map(|seed| (format!("seed {seed}"), Config::mixed(Syntax::Dxil, seed).shader(seed)));
    let real =
        corpus::sample("corpus/shaders/final", 3).into_iter().map(|(path, text)| (path.display().to_string(), text));
    let mut judged = Vec::new();
    for ((name, text), order) in generated.chain(real).zip(seeds(0).start..) {
        let pipeline = random_order(order);
        let verdict = optimize(&text, &pipeline).and_then(|output| output.same_behaviour());
        judged.push(verdict.unwrap_or_else(|error| panic!("{name}, {pipeline}: {error}")));
    }
    assert!(2 * judged.iter().filter(|&&judged| judged).count() > judged.len(), "{judged:?}");
}

fn run_default(name: &str, text: &str, dxc: Option<&Dxc>) -> Optimized {
    let checked = || {
        let output = optimize(text, "default")?;
        output.same_behaviour()?;
        dxc.map_or(Ok(()), |dxc| dxc.validate(&output.text()))?;
        Ok::<_, String>(output)
    };
    checked().unwrap_or_else(|error| panic!("{name}: {error}"))
}

#[test]
fn default_makes_generated_shaders_valid() {
    let dxc = Dxc::find();
    for seed in seeds(6) {
        let output =
            run_default(&format!("seed {seed}"), &Config::mixed(Syntax::Dxil, seed).shader(seed), dxc.as_ref());
        assert_eq!(output.after.defined_functions().len(), 1, "seed {seed} keeps a helper");
    }
}

#[test]
fn default_never_grows_a_finished_shader_by_more_than_two_percent() {
    let dxc = Dxc::find();
    for (path, text) in corpus::sample("corpus/shaders/final", 4) {
        let output = run_default(&path.display().to_string(), &text, dxc.as_ref());
        let (before, after) = (output.before.inst_count(), output.after.inst_count());
        assert!(100 * after <= 102 * before, "{} grew from {before} to {after}", path.display());
    }
}

#[test]
fn default_comes_within_a_tenth_of_dxc() {
    let dxc = Dxc::find();
    for (path, text) in corpus::sample("corpus/shaders/unoptimized", 3) {
        let ours = run_default(&path.display().to_string(), &text, dxc.as_ref()).after.inst_count();
        let twin = path.with_file_name(Path::new("../final").join(path.file_name().unwrap()));
        let theirs = parse(&corpus::read(&twin)).unwrap().inst_count();
        assert!(10 * ours <= 11 * theirs, "{}: {ours} instructions against DXC's {theirs}", path.display());
    }
}
