//! The verifier gives LLVM's verdict on small mutations of valid modules.

use rayon::prelude::*;
use waveopt_ir::{text, verify};
use waveopt_test::text_mutation::mutate;
use waveopt_test::{Config, Llvm, Syntax, seeds};

#[test]
fn verdicts_agree_with_llvm() {
    let Some(llvm) = Llvm::find() else { return };
    let verdicts: Vec<Result<bool, String>> = seeds(60)
        .into_par_iter()
        .map(|seed| {
            let config = Config { blocks: 6, statements: 3, lanes: 4, ..Config::mixed(Syntax::Llvm, seed / 8) };
            let mutant = mutate(&config.program(seed / 8), &mut fastrand::Rng::with_seed(seed));
            let parsed = text::parse(mutant.as_bytes(), "mutant.ll").map_err(|error| error.to_string());
            let ours = parsed.and_then(|module| verify::verify(&module).map_err(|errors| errors.to_string()));
            match (ours, llvm.verify(&mutant)) {
                (Ok(()), Err(theirs)) => Err(format!("seed {seed}: only LLVM refuses: {theirs:.400}")),
                (Err(ours), Ok(())) => Err(format!("seed {seed}: only we refuse: {ours}")),
                (ours, _) => Ok(ours.is_ok()),
            }
        })
        .collect();
    let disagreements: Vec<&str> =
        verdicts.iter().filter_map(|verdict| verdict.as_ref().err()).map(String::as_str).collect();
    assert!(disagreements.is_empty(), "{} of {}:\n{}", disagreements.len(), verdicts.len(), disagreements.join("\n"));
    assert!(verdicts.contains(&Ok(true)) && verdicts.contains(&Ok(false)));
}
