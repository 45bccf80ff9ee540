//! Cuts LLVM-style text into the functions and globals that get a block of checks each.

use rustc_hash::{FxHashMap, FxHashSet};

/// Names an item across the test file and every output. A tool may print a function more than once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key<'t> {
    /// With its `@`.
    pub name: &'t str,
    pub occurrence: usize,
}

impl Key<'_> {
    /// Stands for an output that has no functions or globals, such as an analysis or an error.
    pub const WHOLE_OUTPUT: Key<'static> = Key { name: "the output", occurrence: 0 };
}

#[derive(Debug)]
pub(super) struct Item<'t> {
    pub key: Key<'t>,
    pub is_function: bool,
    /// The index of its first line.
    pub start: usize,
    pub lines: Vec<&'t str>,
}

pub(super) fn items(text: &str) -> Vec<Item<'_>> {
    let mut items: Vec<Item> = Vec::new();
    let mut occurrences = FxHashMap::<&str, usize>::default();
    let mut is_in_body = false;
    for (index, line) in text.lines().enumerate() {
        let code = without_comment(line).trim();
        let is_function = code.starts_with("define ");
        if let Some(function) = items.last_mut().filter(|_| is_in_body && !is_function) {
            function.lines.push(line);
            is_in_body = code != "}";
        } else if let Some(at) = code.find('@').filter(|&at| is_function || at == 0) {
            let (name, rest) = code[at..].split_at(1 + name_length(&code[at + 1..]));
            if is_function || rest.trim_start().starts_with('=') {
                let occurrence = *occurrences.entry(name).and_modify(|seen| *seen += 1).or_default();
                items.push(Item { key: Key { name, occurrence }, is_function, start: index, lines: vec![line] });
                is_in_body = is_function && !code.ends_with('}');
            }
        }
    }
    items
}

/// The names, without `%`, of the types that a text defines. They look like values but are not to be generalised.
pub(super) fn type_names(text: &str) -> FxHashSet<&str> {
    text.lines().filter_map(|line| Some(line.strip_prefix('%')?.split_once(" = type ")?.0)).collect()
}

/// The length of the bare or quoted name that starts `text`.
pub(super) fn name_length(text: &str) -> usize {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map_or(0, |end| end + 2),
        None => text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte)).count(),
    }
}

pub(super) fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let start = line.find(|symbol| {
        is_quoted ^= symbol == '"';
        symbol == ';' && !is_quoted
    });
    &line[..start.unwrap_or(line.len())]
}
