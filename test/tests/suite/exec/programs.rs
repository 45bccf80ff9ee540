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
fn printf_writes_as_the_c_library_does() {
    let Some(llvm) = Llvm::find() else { return };
    let (mut formats, mut calls) = (String::new(), String::new());
    for seed in seeds(600) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let flags: String = "-+ #0".chars().filter(|_| rng.u8(..4) == 0).collect();
        let width = if rng.bool() { rng.u8(1..24).to_string() } else { String::new() };
        let precision = if rng.bool() { format!(".{}", rng.u8(..18)) } else { String::new() };
        let integer = rng.i64(..) >> rng.u8(..64);
        let real =
            [0.0, 0.5, 2.5, 1e-5, 999999.5, 1e100, 5e-324, f64::INFINITY, rng.f64(), rng.f64() * 1e7][rng.usize(..10)];
        let (letters, argument) = match rng.u8(..3) {
            0 => (&["d", "i", "u", "x", "X", "o", "hd", "hhx"][..], format!("i32 {}", integer as i32)),
            1 => (&["lld", "lu", "llx", "zu"][..], format!("i64 {integer}")),
            _ => (
                &["f", "e", "g", "G", "E", "a"][..],
                format!("double {:#018x}", real.to_bits() | u64::from(rng.bool()) << 63),
            ),
        };
        // The C library drops the zeros of `%#g` when rounding changes the exponent, against the standard.
        let letter = rng.choice(letters).unwrap();
        let flags = if real == 999999.5 { flags.replace('#', "") } else { flags };
        let format = format!("{seed} [%{flags}{width}{precision}{letter}] 100%%");
        formats += &format!("@f{seed} = constant [{} x i8] c\"{format}\\0A\\00\"\n", format.len() + 2);
        calls += &format!("call i32 (ptr, ...) @printf(ptr @f{seed}, {argument})\n");
    }
    let text = format!("{formats}declare i32 @printf(ptr, ...)\ndefine i32 @main() {{\n{calls}ret i32 0\n}}");
    let (actual, expected) = (prints(&text).unwrap(), llvm.lli(&text).unwrap());
    assert_eq!(actual.lines().count(), seeds(600).count());
    actual
        .lines()
        .zip(expected.lines())
        .zip(formats.lines())
        .for_each(|((actual, expected), format)| assert_eq!(actual, expected, "{format}"));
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
