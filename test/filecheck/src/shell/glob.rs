//! Expands `*` and `?` in the last part of a path.

use std::path::{Path, is_separator};

use super::syntax::Word;
use crate::posix::Regex;

/// A pattern that matches no file stays as it is.
pub(super) fn expand(words: &[Word], directory: &Path) -> Vec<String> {
    let expand = |word: &Word| {
        let paths = word.is_glob.then(|| matching_paths(&word.text, directory)).flatten();
        paths.filter(|paths| !paths.is_empty()).unwrap_or_else(|| vec![word.text.clone()])
    };
    words.iter().flat_map(expand).collect()
}

fn matching_paths(glob: &str, directory: &Path) -> Option<Vec<String>> {
    let (folder, pattern) = glob.split_at(glob.rfind(is_separator).map_or(0, |separator| separator + 1));
    let translate = |symbol| match symbol {
        '*' => ".*".to_owned(),
        '?' => ".".to_owned(),
        _ if symbol.is_ascii_punctuation() => format!("\\{symbol}"),
        _ => symbol.to_string(),
    };
    let regex = Regex::new(&format!("^{}$", pattern.chars().map(translate).collect::<String>())).ok()?;
    let names = directory.join(folder).read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let is_match = |name: &String| regex.occurs_in(name) && (pattern.starts_with('.') || !name.starts_with('.'));
    let mut paths: Vec<_> = names.filter(is_match).map(|name| format!("{folder}{name}")).collect();
    paths.sort();
    Some(paths)
}
