//! The checks that `update-checks` writes for whole programs, judged by both matchers.

use fastrand::Rng;
use waveopt_filecheck::runner;
use waveopt_filecheck::update::{HandWritten, Update, regenerate};
use waveopt_test::{Config, Llvm, Syntax, seeds};

use super::Case;

/// Returns the test file that checks `module`, after confirming that a second update leaves it alone.
fn with_checks(module: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (path, config) = (folder.path().join("test.ll"), runner::Config::default());
    std::fs::write(folder.path().join("output"), module).unwrap();
    std::fs::write(&path, format!("; RUN: FileCheck %s < %S/output\n{module}")).unwrap();
    let update = || regenerate(&path, &config, HandWritten::Keep).unwrap_or_else(|error| panic!("{error}"));
    let Update::Stale(contents) = update() else { panic!("no checks were written") };
    std::fs::write(&path, &contents).unwrap();
    assert_eq!(update(), Update::Current);
    String::from_utf8(contents).unwrap()
}

#[test]
fn generated_checks_accept_the_program_and_refuse_it_less_any_instruction() {
    let Some(llvm) = Llvm::find() else { return };
    for seed in seeds(6) {
        let module = Config::mixed(if seed % 2 == 0 { Syntax::Dxil } else { Syntax::Llvm }, seed).program(seed);
        let mut case = Case { checks: with_checks(&module), input: module.clone(), flags: Vec::new() };
        assert_eq!(case.compare(&llvm), Ok(0), "seed {seed}");

        let mut lines: Vec<_> = module.lines().collect();
        let instructions: Vec<_> = (0..lines.len()).filter(|&index| lines[index].starts_with("  ")).collect();
        let removed = lines.remove(Rng::with_seed(seed).choice(instructions).unwrap());
        case.input = lines.join("\n");
        assert_eq!(case.compare(&llvm), Ok(1), "seed {seed}, without `{removed}`");
    }
}
