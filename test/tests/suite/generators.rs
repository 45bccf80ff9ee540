//! The generators keep their promises, as judged by the peers.

use waveopt_test::{Config, Dxc, Llvm, Shape, Syntax, batch, chunks, seeds};

#[test]
fn a_seed_always_gives_the_same_program() {
    let config = Config::default();
    assert_eq!(config.program(7), config.program(7));
    assert_ne!(config.shader(7), config.shader(8));
}

/// LLVM's optimizer exploits undefined behaviour, so a program that had any would tend to change.
#[test]
fn programs_print_the_same_after_llvm_optimizes_them() {
    let Some(llvm) = Llvm::find() else { return };
    for syntax in [Syntax::Dxil, Syntax::Llvm] {
        for chunk in chunks(seeds(10), 50) {
            let module = batch(chunk.clone().map(|seed| (Config::mixed(syntax, seed), seed)));
            let printed = llvm.lli(&module).unwrap();
            assert_eq!(printed.lines().count(), chunk.count());
            let optimized = llvm.opt(&["-passes=always-inline,sroa,sccp,early-cse,gvn,simplifycfg"], &module).unwrap();
            for (before, after) in printed.lines().zip(llvm.lli(&optimized).unwrap().lines()) {
                assert_eq!(before, after, "{syntax:?}");
            }
        }
    }
}

#[test]
fn long_vectors_and_large_graphs_are_well_formed() {
    let Some(llvm) = Llvm::find() else { return };
    let wide = Config { lanes: 1024, blocks: 3, ..Config::default() }.batch(0..30);
    assert!(wide.contains("<1024 x") && wide.contains("<1 x"));
    llvm.verify(&wide).unwrap();
    llvm.verify(&Config::control_flow(Shape::Irreducible, 1000).program(0)).unwrap();
}

#[test]
fn shaders_are_well_formed() {
    let Some(llvm) = Llvm::find() else { return };
    for seed in seeds(6) {
        llvm.verify(&Config::mixed(Syntax::Dxil, seed).shader(seed))
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn dxc_accepts_the_shaders() {
    let Some(dxc) = Dxc::find() else { return };
    for seed in seeds(8) {
        let mixed = Config::mixed(Syntax::Dxil, seed);
        let finished = Config { minor: mixed.minor, ..Config::finished() };
        let verdict = dxc.verify(&mixed.shader(seed)).and(dxc.validate(&finished.shader(seed)));
        verdict.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}
