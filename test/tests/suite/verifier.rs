//! The verifier gives LLVM's verdict on small mutations of valid modules.

use rayon::prelude::*;
use waveopt_ir::{text, verify};
use waveopt_test::{Config, Llvm, Syntax, seeds};

/// Words that can stand in for each other.
const FAMILIES: &[&[&str]] = &[
    &["i1", "i8", "i16", "i32", "i64", "float", "double", "half", "ptr", "void"],
    &["add", "sub", "mul", "udiv", "srem", "shl", "lshr", "and", "or", "xor", "fadd", "fmul", "fdiv"],
    &["trunc", "zext", "sext", "bitcast", "sitofp", "fptoui", "fpext", "fptrunc", "ptrtoint", "inttoptr"],
    &["eq", "ne", "ult", "sgt", "oeq", "olt", "uno"],
    &["nsw", "nuw", "exact", "fast", "inbounds", "volatile", "disjoint"],
    &["0", "1", "2", "3", "4", "7", "-1", "undef", "poison", "true", "null", "zeroinitializer", "1.0"],
    &["internal", "private", "external", "common", "appending", "weak"],
];

fn mutate(source: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<String> = source.lines().filter(|line| !line.is_empty()).map(String::from).collect();
    let line = random.usize(..lines.len());
    let near = (line + random.usize(1..8)) % lines.len();
    let is_separator = |c: char| " ,()[]<>".contains(c);
    match random.u8(..10) {
        0 => drop(lines.remove(line)),
        1 => lines.insert(near, lines[line].clone()),
        2 | 3 => lines.swap(line, near),
        _ => {
            let locals: Vec<&str> =
                source.split(|c| is_separator(c) || c == '\n').filter(|word| word.starts_with('%')).collect();
            let family_of = |word: &str| match word.starts_with('%') {
                true => Some(&locals[..]),
                false => FAMILIES.iter().copied().find(|family| family.contains(&word)),
            };
            let words: Vec<&str> = lines[line].split(is_separator).filter(|word| family_of(word).is_some()).collect();
            let Some(&word) = random.choice(&words) else { return mutate(source, random) };
            let start = word.as_ptr().addr() - lines[line].as_ptr().addr();
            let (range, other) = (start..start + word.len(), *random.choice(family_of(word).unwrap()).unwrap());
            lines[line].replace_range(range, other);
        }
    }
    lines.join("\n")
}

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
