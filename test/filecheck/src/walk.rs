//! Lists the files below a folder.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

/// What lies below a folder.
#[derive(Debug, Default)]
pub struct Listing {
    /// All that is not a folder, broken links too, in the order of their paths.
    pub files: Vec<PathBuf>,
    /// The folders that could not be listed.
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// Lists what is below `root`, without the files and folders whose name `is_skipped`.
///
/// Links are followed, and each folder is listed once. A link to a folder inside or above `root` adds nothing.
pub fn files_below(root: &Path, is_skipped: impl Fn(&OsStr) -> bool) -> Listing {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (real_root, mut seen) = (real(root), HashSet::new());
    let mut is_new = |folder: &Path| {
        let place = real(folder);
        let leads_back = folder.is_symlink() && (place.starts_with(&real_root) || real_root.starts_with(&place));
        !leads_back && seen.insert(place)
    };
    let (mut listing, mut pending) = (Listing::default(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            listing.files.push(path);
        } else if path == root || is_new(&path) {
            match sorted_entries(&path) {
                Ok(entries) => pending
                    .extend(entries.into_iter().rev().filter(|entry| !entry.file_name().is_some_and(&is_skipped))),
                Err(cause) => listing.unreadable.push((path, cause)),
            }
        }
    }
    listing
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}
