//! Makes each test file under `test/` one named test: `cargo test --test lit vector/`.

#[path = "../src/commands/suite.rs"]
mod suite;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};
use waveopt_filecheck::runner::{discover, run_test, unsupported_reason};

fn main() -> std::io::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("test");
    let config = Arc::new(suite::config(env!("CARGO_BIN_EXE_waveopt").as_ref()));
    assert!(config.features["llvm"] || std::env::var_os("CI").is_none(), "CI needs LLVM 22; set WAVEOPT_LLVM_DIR");

    let trials = discover(&root, &config)?.into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        let is_unsupported = unsupported_reason(&path, &config).is_some();
        let config = Arc::clone(&config);
        let trial = Trial::test(name, move || match run_test(&path, &config) {
            report if report.outcome.is_failure() => Err(format!("{}\n{}", report.outcome, report.log).into()),
            _ => Ok(()),
        });
        trial.with_ignored_flag(is_unsupported)
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}
