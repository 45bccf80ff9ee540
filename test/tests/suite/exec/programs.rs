//! Whole programs print what they print under `lli`.

use rayon::prelude::*;
use waveopt_test::{Config, Llvm, Syntax, batch, chunks, corpus, seeds};

use super::prints;

#[test]
fn generated_programs_print_as_under_lli() {
    let Some(llvm) = Llvm::find() else { return };
    for syntax in [Syntax::Llvm, Syntax::Dxil] {
        chunks(seeds(25), 50).into_par_iter().for_each(|chunk| {
            let text = batch(chunk.clone().map(|seed| (Config::mixed(syntax, seed), seed)));
            let expected = llvm.lli(&text).unwrap();
            let actual = prints(&text).unwrap_or_else(|fault| panic!("{syntax:?}, seeds {chunk:?}: {fault}"));
            assert_eq!(
                (actual.lines().count(), expected.lines().count()),
                (chunk.clone().count(), chunk.clone().count())
            );
            for ((actual, expected), seed) in actual.lines().zip(expected.lines()).zip(chunk) {
                assert_eq!(actual, expected, "{syntax:?}, seed {seed}");
            }
        });
    }
}

#[test]
fn compiled_c_programs_print_as_under_lli() {
    let Some(llvm) = Llvm::find() else { return };
    for (path, text) in corpus::modules("corpus/llvm") {
        if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("c_")) {
            let actual = prints(&text).unwrap_or_else(|fault| panic!("{}: {fault}", path.display()));
            assert_eq!(actual, llvm.lli(&text).unwrap(), "{}", path.display());
        }
    }
}

#[test]
fn shared_cases_print_what_they_promise() {
    for (path, text) in corpus::modules("cases") {
        if let Some(expected) = text.lines().find_map(|line| line.strip_prefix("; PRINTS: ")) {
            let actual = prints(&text).unwrap_or_else(|fault| panic!("{}: {fault}", path.display()));
            assert_eq!(actual.trim_end(), expected, "{}", path.display());
        }
    }
}
