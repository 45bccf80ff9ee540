//! Every pass takes any module that verifies: it gives a valid one or a plain error, and never an internal one.

use rayon::prelude::*;
use waveopt_passes::manager::Registry;
use waveopt_test::check::parse;
use waveopt_test::fuzz::run_passes;
use waveopt_test::text_mutation::mutate;
use waveopt_test::{Config, Syntax, corpus, seeds};

fn has_code(source: &str) -> bool {
    parse(source).is_ok_and(|module| module.inst_count() > 0)
}

/// What each pass got wrong on this module.
fn faults(source: &str) -> Vec<String> {
    let (Ok(module), registry) = (parse(source), Registry::builtin()) else { return Vec::new() };
    registry
        .passes()
        .iter()
        .filter_map(|pass| Some(format!("{}: {}", pass.name, run_passes(module.clone(), pass.name).err()?)))
        .collect()
}

#[test]
fn mutated_modules_break_no_pass() {
    let mut samples: Vec<String> =
        corpus::walk(&corpus::repository().join("test"), "ll").iter().map(|path| corpus::read(path)).collect();
    samples.retain(|source| source.len() < 12_000 && has_code(source));
    let found: Vec<String> = seeds(24)
        .into_par_iter()
        .flat_map(|seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let syntax = if random.bool() { Syntax::Dxil } else { Syntax::Llvm };
            let mut source = match random.u8(..4) {
                0 => Config { blocks: 5, statements: 2, lanes: 4, ..Config::mixed(syntax, seed) }.program(seed),
                _ => random.choice(&samples).unwrap().clone(),
            };
            for _ in 0..12 {
                let mutant = mutate(&source, &mut random);
                if has_code(&mutant) {
                    source = mutant;
                }
            }
            let found = faults(&source);
            if !found.is_empty() {
                std::fs::write(format!("{}/odd-{seed}.ll", env!("CARGO_TARGET_TMPDIR")), source).unwrap();
            }
            found.into_iter().map(|fault| format!("odd-{seed}.ll: {fault}")).collect::<Vec<_>>()
        })
        .collect();
    assert!(found.is_empty(), "in {}:\n{}", env!("CARGO_TARGET_TMPDIR"), found.join("\n"));
}

#[test]
fn every_construct_breaks_no_pass() {
    for source in [include_str!("../../text/Inputs/current.ll"), include_str!("../../text/Inputs/dxil.ll")] {
        assert!(parse(source).is_ok());
        assert_eq!(faults(source), [""; 0]);
    }
}
