//! Properties of the pipeline reader and the reducer.

use std::convert::Infallible;

use fastrand::Rng;
use waveopt_ir::{text, verify};
use waveopt_passes::manager::{PassInfo, Pipeline, Registry};
use waveopt_passes::reduce::{Candidate, reduce};
use waveopt_test::fuzz::{Outcome, pass_pipeline};
use waveopt_test::{Config, Llvm, Syntax, corpus, seeds};

#[test]
fn any_text_is_a_pipeline_that_reads_back_or_an_error() {
    const PIECES: &[&str] = &[
        "dce",
        "dce,",
        "scalarizer",
        "scalarizer<load-store>,",
        "function(",
        ")",
        "<",
        ">",
        ",",
        ";",
        "=",
        "0",
        "no-",
        " ",
        "\r\n",
        "é",
        "load-store",
        "\0",
    ];
    let (registry, mut accepted) = (Registry::builtin(), 0);
    for seed in seeds(3000) {
        let mut rng = Rng::with_seed(seed);
        let text: String = (0..rng.usize(1..8)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
        if pass_pipeline(text.as_bytes()) == Outcome::Valid {
            let steps = Pipeline::parse(&text, &registry).unwrap().steps().len();
            assert_eq!(steps, text.matches("dce").count() + text.matches("scalarizer").count());
            accepted += 1;
        }
    }
    assert!(accepted >= seeds(3000).count() / 100);
}

#[test]
fn deep_nesting_and_a_pipeline_that_names_itself_are_safe() {
    let registry = Registry::builtin().with(PassInfo::pipeline("again", "", "dce,again"));
    let deep = format!("{}dce{}", "loop(".repeat(20_000), ")".repeat(20_000));
    assert_eq!(Pipeline::parse(&deep, &registry).unwrap().to_string(), "dce");
    assert!(Pipeline::parse("again", &registry).unwrap_err().to_string().contains("`again` contains itself"));
}

#[test]
fn every_registered_name_is_unique_and_builds() {
    let registry = Registry::builtin();
    let mut names = std::collections::HashSet::new();
    for name in registry.passes().iter().flat_map(PassInfo::names) {
        assert!(names.insert(name), "{name}");
        assert!(!Pipeline::parse(name, &registry).unwrap().steps().is_empty());
    }
}

/// Reduces `source` while it has `word`, and returns the texts that were kept.
fn reduce_to(source: &str, word: &str) -> Vec<String> {
    let module = text::parse(source.as_bytes(), "source").unwrap();
    let mut kept = Vec::new();
    let best = reduce(Candidate::new(module).unwrap(), |candidate| {
        verify::verify(&text::parse(candidate.text.as_bytes(), "candidate").unwrap()).unwrap();
        kept.extend(candidate.text.contains(word).then(|| candidate.text.clone()));
        Ok::<_, Infallible>(candidate.text.contains(word))
    });
    assert_eq!(Some(&best.unwrap().text), kept.last());
    kept
}

fn assert_minimal(kept: &[String], most: usize, llvm: Option<&Llvm>) {
    let last = &kept[kept.len() - 1];
    assert!(text::parse(last.as_bytes(), "best").unwrap().inst_count() <= most, "{last}");
    for text in [&kept[kept.len() / 2], last] {
        llvm.iter().for_each(|llvm| llvm.verify(text).unwrap_or_else(|error| panic!("{error}\n{text}")));
    }
}

#[test]
fn a_value_that_must_stay_used_is_returned_instead_of_stored() {
    let source = "define void @f(ptr %p) {\n  %v = mul i32 0, 7\n  store i32 %v, ptr %p\n  ret void\n}";
    let module = text::parse(source.as_bytes(), "source").unwrap();
    let best = reduce(Candidate::new(module).unwrap(), |candidate| {
        let module = text::parse(candidate.text.as_bytes(), "candidate").unwrap();
        let is_used = |body: &waveopt_ir::Body| body.all_insts().any(|inst| body.is_used(inst));
        Ok::<_, Infallible>(candidate.text.contains(" mul ") && module.bodies().any(is_used))
    });
    assert_minimal(&[best.unwrap().text], 2, None);
}

#[test]
fn generated_programs_reduce_to_the_one_instruction_that_matters() {
    let llvm = Llvm::find();
    for seed in seeds(4) {
        let source = Config::mixed([Syntax::Llvm, Syntax::Dxil][seed as usize % 2], seed).program(seed);
        let (word, most) = [(" phi ", 3), (" store ", 2), (" xor ", 2), ("@trace", 0)][seed as usize % 4];
        if source.contains(word) {
            assert_minimal(&reduce_to(&source, word), most, llvm.as_ref());
        }
    }
}

#[test]
fn exceptions_and_debug_information_reduce() {
    let llvm = Llvm::find();
    for (file, word, most) in [("cpp_exceptions.O2.ll", " invoke ", 4), ("c_raster.O2-g.ll", " fmul ", 2)] {
        let Some(path) = corpus::shared(&format!("corpus/llvm/{file}")) else { return };
        assert_minimal(&reduce_to(&corpus::read(&path), word), most, llvm.as_ref());
    }
}
