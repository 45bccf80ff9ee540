//! Test inputs that live outside the repository. Each function says so and gives nothing when they are absent.

use std::path::{Path, PathBuf};

use crate::skip;

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the test crate is inside the workspace")
}

/// A file or folder of `../shared`, such as `corpus/shaders/final`.
pub fn shared(path: &str) -> Option<PathBuf> {
    let root = repository().join("../shared");
    if root.is_dir() { Some(root.join(path)) } else { skip("../shared is absent") }
}

/// The path and text of each `.ll` file below a folder of `../shared`.
pub fn modules(folder: &str) -> Vec<(PathBuf, String)> {
    let Some(folder) = shared(folder) else { return Vec::new() };
    let files = walk(&folder, "ll");
    assert!(!files.is_empty(), "{} holds no modules", folder.display());
    files.into_iter().map(|path| (path.clone(), read(&path))).collect()
}

/// `quick` of the smaller [`modules`], or all of them when `WAVEOPT_SEEDS` asks for a long run.
pub fn sample(folder: &str, quick: usize) -> Vec<(PathBuf, String)> {
    let mut modules = modules(folder);
    if std::env::var_os("WAVEOPT_SEEDS").is_none() {
        modules.sort_by_key(|module| module.1.len());
        // The very smallest tend to be empty of interest, so take every other one.
        modules = modules.into_iter().skip(1).step_by(2).take(quick).collect();
    }
    modules
}

/// The text of a file.
pub fn read(path: &Path) -> String {
    let bytes = std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The files below `folder` that have the extension, sorted.
pub fn walk(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display())) {
            let path = entry.expect("a readable folder").path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|found| found == extension) {
                found.push(path);
            }
        }
    }
    found.sort();
    found
}

/// The checkout of offload-test-suite that `WAVEOPT_OFFLOAD_DIR` names.
pub fn offload_suite() -> Option<PathBuf> {
    named_by("WAVEOPT_OFFLOAD_DIR")
}

/// The folder of compiled shaders that `WAVEOPT_PUBLIC_SHADERS` names.
pub fn public_shaders() -> Option<PathBuf> {
    named_by("WAVEOPT_PUBLIC_SHADERS")
}

pub(crate) fn named_by(variable: &str) -> Option<PathBuf> {
    let Some(folder) = std::env::var_os(variable).map(PathBuf::from) else {
        return skip(&format!("{variable} is not set"));
    };
    assert!(folder.is_dir(), "{variable} names {}, which is not a folder", folder.display());
    Some(folder)
}
