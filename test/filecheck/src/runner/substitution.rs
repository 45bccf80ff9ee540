//! The `%` names of a RUN line.
//!
//! `DEFINE` names and `%if` choose the text of the command, so they expand before it is parsed. Paths expand after,
//! within their word, so that no character of a file's name is ever read as shell syntax.

use std::path::Path;

use super::Config;
use super::condition::Conditions;

const MAX_COMMAND_BYTES: usize = 1 << 20;
const MAX_IF_DEPTH: usize = 100;

/// The names that stand for paths and tools, longest first.
pub(super) struct Paths(Vec<(String, String)>);

impl Paths {
    pub fn new(test: &Path, scratch: &Path, config: &Config) -> Self {
        let folder = test.parent().unwrap_or(test);
        let file_name = test.file_name().unwrap_or_default().display().to_string();
        let temporary = scratch.join(format!("{file_name}.tmp"));
        let separator = if cfg!(windows) { ";" } else { ":" };
        let fixed = [("%%", "%"), ("%basename_t", &file_name), ("%{pathsep}", separator)];
        let mut names = fixed.map(|(name, text)| (name.to_owned(), text.to_owned())).to_vec();
        for (letter, path) in [("s", test), ("S", folder), ("p", folder), ("t", &temporary), ("T", scratch)] {
            let path = path.display().to_string();
            names.push((format!("%/{letter}"), path.replace(std::path::MAIN_SEPARATOR, "/")));
            names.push((format!("%{letter}"), path));
        }
        names.extend(config.substitutions.clone());
        names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        Paths(names)
    }

    pub fn expand(&self, mut word: &str) -> String {
        let mut expanded = String::new();
        while let Some(at) = word.find('%') {
            let known = self.0.iter().find(|(name, _)| !name.is_empty() && word[at..].starts_with(name));
            let (length, text) = known.map_or((1, "%"), |(name, text)| (name.len(), text));
            expanded.extend([&word[..at], text]);
            word = &word[at + length..];
        }
        expanded + word
    }
}

/// The names that DEFINE lines have given, in order.
#[derive(Default)]
pub(super) struct Definitions(Vec<(String, String)>);

impl Definitions {
    /// Reads `%{name} = text`.
    pub fn define(&mut self, line: &str, is_new: bool) -> Result<(), String> {
        let parts = line.split_once('=').map(|(name, text)| (name.trim(), text.trim().to_owned()));
        let parts = parts.filter(|(name, _)| name.starts_with("%{") && name.ends_with('}'));
        let (name, text) = parts.ok_or("expected %{NAME} = TEXT")?;
        match (self.0.iter_mut().find(|(known, _)| known == name), is_new) {
            (None, true) => self.0.push((name.to_owned(), text)),
            (Some((_, old)), false) => *old = text,
            (None, false) => return Err(format!("{name} has no DEFINE to replace")),
            (Some(_), true) => return Err(format!("{name} is already defined; use REDEFINE")),
        }
        Ok(())
    }

    /// Later names expand first, so each may use those before it.
    pub fn expand(&self, line: &str) -> Result<String, String> {
        self.0.iter().rev().try_fold(line.to_owned(), |line, (name, text)| {
            if line.len() + line.matches(name).count().saturating_mul(text.len()) > MAX_COMMAND_BYTES {
                return Err(format!("with {name} expanded, the command is longer than 1 MiB"));
            }
            Ok(line.replace(name, text))
        })
    }
}

/// Expands `%(line)`, `%(line+n)` and `%(line-n)`.
pub(super) fn expand_line_numbers(mut text: &str, line: usize) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("%(line") {
        expanded += before;
        let number = after.split_once(')').and_then(|(offset, rest)| {
            let offset = if offset.is_empty() { 0 } else { offset.replace(' ', "").parse().ok()? };
            Some((line.checked_add_signed(offset)?.to_string(), rest))
        });
        let (number, rest) = number.unwrap_or(("%(line".to_owned(), after));
        expanded += &number;
        text = rest;
    }
    expanded + text
}

/// Expands each `%if CONDITION %{ ... %} %else %{ ... %}`.
pub(super) fn expand_ifs(mut text: &str, conditions: &mut Conditions) -> Result<String, String> {
    branch(&mut text, conditions, 0)
}

/// Reads to the end of the text or, within an `%if`, past the closing `%}`.
fn branch(text: &mut &str, conditions: &mut Conditions, depth: usize) -> Result<String, String> {
    if depth > MAX_IF_DEPTH {
        return Err("%if nests more than 100 deep".into());
    }
    let mut expanded = String::new();
    while let Some(at) = text.find('%') {
        expanded += &text[..at];
        *text = &text[at..];
        if let Some(rest) = text.strip_prefix("%}").filter(|_| depth > 0) {
            *text = rest;
            return Ok(expanded);
        } else if let Some(rest) = text.strip_prefix("%if ") {
            let (condition, rest) = rest.split_once("%{").ok_or("expected '%{' after the condition of %if")?;
            *text = rest;
            let (then, mut otherwise) = (branch(text, conditions, depth + 1)?, String::new());
            if let Some(rest) = text.trim_start().strip_prefix("%else") {
                *text = rest.trim_start().strip_prefix("%{").ok_or("expected '%{' after %else")?;
                otherwise = branch(text, conditions, depth + 1)?;
            }
            expanded += if conditions.holds(condition)? { &then } else { &otherwise };
        } else {
            let (kept, rest) = text.split_at(if text.starts_with("%%") { 2 } else { 1 });
            expanded += kept;
            *text = rest;
        }
    }
    if depth > 0 { Err("a '%{' has no closing '%}'".into()) } else { Ok(expanded + *text) }
}
