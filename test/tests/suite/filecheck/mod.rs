//! Our matcher beside LLVM's FileCheck: both must exit with the same status.

mod generated;
mod invented;
mod mutation;

use std::collections::BTreeMap;
use std::process::Stdio;

use fastrand::Rng;
use rayon::prelude::*;
use waveopt_filecheck::cli::FileCheck;
use waveopt_test::{Llvm, corpus, seeds};

#[derive(Debug, Clone, Default)]
struct Case {
    checks: String,
    input: String,
    flags: Vec<String>,
}

impl Case {
    /// Returns the status that both give.
    fn compare(&self, llvm: &Llvm) -> Result<u8, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("checks"), &self.checks).unwrap();
        std::fs::write(folder.path().join("input"), &self.input).unwrap();
        let fixed = ["FileCheck", "checks", "-input-file=input", "-dump-input=never"].map(String::from);
        let words = [&fixed[..], &self.flags].concat();

        let mut report = Vec::new();
        let ours = FileCheck::from_words(&words).unwrap().run(folder.path(), &mut std::io::empty(), &mut report);
        let theirs =
            llvm.tool("FileCheck").args(&words[1..]).current_dir(&folder).stdin(Stdio::null()).output().unwrap();
        if theirs.status.code() == Some(ours.into()) {
            return Ok(ours);
        }
        let Case { checks, input, flags } = self;
        let (report, their_report) = (String::from_utf8_lossy(&report), String::from_utf8_lossy(&theirs.stderr));
        Err(format!(
            "{flags:?}\n{checks:.6000}\n-- input\n{input:.3000}\n-- ours: {ours}\n{report}-- {}\n{their_report}",
            theirs.status
        ))
    }
}

/// Compares a case for each seed, and returns how many gave each status.
fn compare_all(llvm: &Llvm, seeds: std::ops::Range<u64>, case: impl Fn(u64) -> Case + Sync) -> BTreeMap<u8, usize> {
    let results: Vec<_> = seeds.into_par_iter().map(|seed| (seed, case(seed).compare(llvm))).collect();
    let (mut statuses, mut differences) = (BTreeMap::new(), Vec::new());
    for (seed, result) in results {
        match result {
            Ok(status) => *statuses.entry(status).or_default() += 1,
            Err(difference) => differences.push(format!("== case {seed}: {difference}")),
        }
    }
    println!("cases by exit status: {statuses:?}");
    assert!(
        differences.is_empty(),
        "{} differ\n{}",
        differences.len(),
        differences[..differences.len().min(8)].join("\n")
    );
    statuses
}

/// A generator whose cases all pass, or all fail, would prove little.
fn assert_varied(statuses: &BTreeMap<u8, usize>) {
    let total: usize = statuses.values().sum();
    let is_common = |status| statuses.get(&status).is_some_and(|&count| count * 10 >= total);
    assert!(total < 50 || (is_common(0) && is_common(1)), "{statuses:?}");
}

fn corpus_pairs() -> Vec<Case> {
    let pair = |(path, checks): (std::path::PathBuf, String)| Case {
        checks,
        input: corpus::read(&path.with_extension("out")),
        flags: Vec::new(),
    };
    corpus::modules("corpus/dxc-tests/filecheck").into_iter().map(pair).collect()
}

#[test]
fn agrees_on_every_corpus_pair() {
    let (Some(llvm), pairs) = (Llvm::find(), corpus_pairs()) else { return };
    compare_all(&llvm, 0..pairs.len() as u64, |index| pairs[index as usize].clone());
}

#[test]
fn agrees_on_mutated_corpus_pairs() {
    let (Some(llvm), pairs) = (Llvm::find(), corpus_pairs()) else { return };
    if !pairs.is_empty() {
        let case = |seed| mutation::mutate(pairs[seed as usize % pairs.len()].clone(), &mut Rng::with_seed(seed));
        assert_varied(&compare_all(&llvm, seeds(100), case));
    }
}

#[test]
fn agrees_on_invented_check_files() {
    let Some(llvm) = Llvm::find() else { return };
    assert_varied(&compare_all(&llvm, seeds(150), |seed| invented::check_file(&mut Rng::with_seed(seed))));
}

#[test]
fn captures_what_posix_captures() {
    let Some(llvm) = Llvm::find() else { return };
    let statuses = compare_all(&llvm, seeds(20), |seed| invented::captures(&mut Rng::with_seed(seed)));
    assert!(statuses.keys().all(|&status| status == 0), "{statuses:?}");
}
