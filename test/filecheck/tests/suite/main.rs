//! Tests that need no LLVM. Those that compare with its FileCheck are in the `waveopt-test` crate.

mod hard_inputs;
mod lint;
mod matcher;
mod runner;
mod update;

use std::path::PathBuf;

use tempfile::TempDir;
use waveopt_filecheck::cli::FileCheck;
use waveopt_filecheck::runner::{Config, Report, run_test};

/// A folder of files, whose name a shell would misread.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Folder(TempDir::with_prefix("it's %t & more; ").unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}

/// Runs FileCheck's command line, and returns its status and its messages.
fn file_check(checks: impl AsRef<[u8]>, input: impl AsRef<[u8]>, flags: &str) -> (u8, String) {
    let folder = Folder::new();
    folder.write("checks", checks);
    let words: Vec<_> = ["FileCheck", "checks"].into_iter().chain(flags.split_whitespace()).map(String::from).collect();
    let mut report = Vec::new();
    let status = FileCheck::from_words(&words).unwrap().run(folder.0.path(), &mut input.as_ref(), &mut report);
    (status, String::from_utf8(report).unwrap())
}

fn run(test: impl AsRef<[u8]>) -> Report {
    run_test(&Folder::new().write("test.ll", test), &Config::default())
}

/// The same text as editors and shells save it. Each `é` must be in a comment.
fn as_saved(text: &str) -> [Vec<u8>; 5] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.chars().map(|symbol| u8::try_from(symbol).unwrap()).collect(),
    ]
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
