//! Finds the test files under a path.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::Config;
use crate::walk::{Listing, files_below};

/// Folders with these names hold files that tests read or write.
const SKIPPED_FOLDERS: [&str; 2] = ["Inputs", "Output"];

/// Lists the tests in a folder and below, in order. A path that is a file is a test whatever its name.
pub fn discover(root: &Path, config: &Config) -> io::Result<Vec<PathBuf>> {
    let about = |path: &Path, error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
    if !root.metadata().map_err(|error| about(root, error))?.is_dir() {
        return Ok(vec![root.to_owned()]);
    }
    let is_skipped = |name: &OsStr| {
        name.as_encoded_bytes().starts_with(b".") || SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped)
    };
    let Listing { mut files, unreadable } = files_below(root, is_skipped);
    if let Some((folder, cause)) = unreadable.into_iter().next() {
        return Err(about(&folder, cause));
    }
    files.retain(|path| config.extensions.iter().any(|extension| path.extension() == Some(extension.as_ref())));
    Ok(files)
}

/// Selects tests by a regex on their paths.
#[derive(Debug, Clone)]
pub struct Filter(std::sync::Arc<crate::posix::Regex>);

impl std::str::FromStr for Filter {
    type Err = &'static str;

    fn from_str(regex: &str) -> Result<Self, Self::Err> {
        Ok(Filter(crate::posix::Regex::new(regex)?.into()))
    }
}

impl Filter {
    /// Whether the regex occurs in the path, written with `/`.
    pub fn selects(&self, path: &Path) -> bool {
        self.0.occurs_in(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }
}
