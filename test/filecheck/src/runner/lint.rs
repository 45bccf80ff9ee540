//! Finds lines that look as if they test something but can never fail.

use rustc_hash::FxHashMap;

use super::script::{KEYWORDS, Script, keyword_in};
use crate::check::directive::{Directives, SUFFIXES};
use crate::check::options::is_prefix_byte;
use crate::cli::FileCheck;
use crate::source::span_in;
use crate::{Diagnostic, Options, Source};

/// Capitalised words that head ordinary comments.
const NOTES: [&str; 18] = [
    "BUG",
    "COM",
    "DXIL",
    "FIXME",
    "HACK",
    "HLSL",
    "IR",
    "LLVM",
    "NB",
    "NOTE",
    "PASSES",
    "PRINTS",
    "SEE",
    "SOURCE",
    "TODO",
    "WARNING",
    "XXX",
    "SPDX-License-Identifier",
];
const MAX_REPORTED: usize = 20;

/// A comment that starts with a word, as a directive does.
struct Heading<'t> {
    word: &'t str,
    /// What follows the word.
    rest: &'t str,
}

pub(super) fn lint(source: &Source, script: &Script) -> Vec<Diagnostic> {
    let options = combined_options(script);
    let directives = Directives::new(source.text(), &options).flatten();
    let live_lines: Vec<_> = directives.map(|directive| directive.line).collect();
    let dead_lines = (1..).zip(source.text().lines()).filter(|(number, _)| live_lines.binary_search(number).is_err());
    let headings: Vec<_> = dead_lines.filter_map(|(_, line)| heading(line)).collect();

    let mut linter = Linter { options: &options, counts: FxHashMap::default() };
    for heading in headings.iter().filter(|heading| heading.rest.starts_with(':')) {
        *linter.counts.entry(heading.word).or_default() += 1;
    }
    let dead = headings.iter().filter_map(|heading| {
        Some(Diagnostic::new(linter.fault(heading)?).at(source, span_in(source.text(), heading.word), "has no effect"))
    });
    let unknown = script.unknown_features.iter().map(|(name, span)| {
        Diagnostic::new(format!("no feature is named '{name}', so it is never present")).at(source, span.clone(), "")
    });
    dead.chain(unknown).take(MAX_REPORTED).collect()
}

/// The prefixes of all the test's FileCheck commands together. With no such command, the one prefix is empty.
fn combined_options(script: &Script) -> Options {
    let mut all = Options { check_prefixes: vec![String::new()], ..Options::default() };
    for command in script.runs.iter().flat_map(|run| run.command.commands()) {
        let words = command.words.iter().map(|word| word.text.clone());
        let is_file_check =
            |word: &str| word.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("FileCheck"));
        let words: Vec<_> = words.skip_while(|word| !is_file_check(word) && word != "filecheck").collect();
        if words.is_empty() {
            continue;
        }
        // A command that cannot be read fails when it runs, with a better message.
        let options = FileCheck::from_words(&words).map(|command| command.options).unwrap_or_default();
        all.add_prefixes_of(&options);
    }
    all
}

fn heading(line: &str) -> Option<Heading<'_>> {
    let start = line.find([';', '#']).into_iter().chain(line.find("//")).min();
    let is_quoted = |&start: &usize| line[..start].matches('"').count() % 2 == 1;
    let comment = match start {
        // `#0` is an attribute group, and a comment may follow it.
        Some(start) if line[start..].starts_with('#') && !line[..start].trim().is_empty() => line.find(';'),
        other => other,
    };
    let text =
        line[comment.filter(|start| !is_quoted(start)).unwrap_or(0)..].trim_start_matches([';', '#', '/', ' ', '\t']);
    let (word, rest) = text.split_at(text.bytes().take_while(|&byte| is_prefix_byte(byte)).count());
    // Outside a comment, `loop:` is a label.
    let could_be_directive = comment.is_some() || word.starts_with("CHECK");
    (could_be_directive && !word.is_empty() && keyword_in(line).is_none()).then_some(Heading { word, rest })
}

struct Linter<'l> {
    options: &'l Options,
    /// How many comments start with each word and a colon.
    counts: FxHashMap<&'l str, usize>,
}

impl Linter<'_> {
    fn fault(&self, &Heading { word, rest }: &Heading) -> Option<String> {
        if is_note(word) || (word != "RUN" && self.options.comment_prefixes.iter().any(|prefix| prefix == word)) {
            return None;
        }
        let after_modifier = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(_, after)| after);
        let has_colon = after_modifier.unwrap_or(rest).trim_start().starts_with(':');
        let is_capitals = !word.contains(|c: char| c.is_ascii_lowercase()) && word.starts_with(char::is_alphabetic);
        let (prefix, suffix) = split_suffix(word);

        if self.prefixes().any(|used| used == prefix) || KEYWORDS.contains(&word) {
            // Prose may start with a bare prefix, as in "CHECK lines follow".
            let is_prose = suffix.is_empty() && !has_colon && !looks_like_code(rest);
            return (!is_prose).then(|| format!("'{word}' must be followed at once by ':' or '{{LITERAL}}:'"));
        }
        if !has_colon {
            return None;
        }
        if let Some(intended) =
            self.nearest_directive(word).filter(|_| is_capitals || word.contains(['-', '_']) || looks_like_code(rest))
        {
            return Some(format!("'{word}:' is not a directive that a RUN line uses; did you mean '{intended}:'?"));
        }
        let uses_own_prefixes = self.prefixes().any(|used| used != "CHECK");
        let is_directive = word.starts_with("CHECK")
            || self.prefixes().any(|used| word.strip_prefix(used).is_some_and(|rest| rest.starts_with('-')))
            || !suffix.is_empty()
            || (is_capitals && (uses_own_prefixes || self.counts.get(word) > Some(&1) || looks_like_code(rest)));
        is_directive
            .then(|| format!("no RUN line uses the prefix '{prefix}'; if this is a comment, start it with COM:"))
    }

    fn prefixes(&self) -> impl Iterator<Item = &str> {
        self.options.check_prefixes.iter().map(String::as_str).filter(|prefix| !prefix.is_empty())
    }

    fn nearest_directive(&self, word: &str) -> Option<String> {
        let with_suffixes = |prefix| SUFFIXES.iter().map(move |(suffix, _)| format!("{prefix}-{suffix}"));
        let bare = self.prefixes().chain(KEYWORDS).map(str::to_owned);
        let upper = word.to_ascii_uppercase();
        let candidates = bare.chain(self.prefixes().flat_map(with_suffixes));
        let scored = candidates.filter(|name| name.len().abs_diff(word.len()) <= 1);
        let (distance, name) =
            scored.map(|name| (strsim::osa_distance(&upper, &name.to_ascii_uppercase()), name)).min()?;
        (distance <= usize::from(word.len() > 2)).then_some(name)
    }
}

/// Whether a word heads an ordinary comment, as `TODO` and the bug number `PR1234` do.
fn is_note(word: &str) -> bool {
    NOTES.contains(&word)
        || (word.len() > 2 && matches!(word.trim_end_matches(|c: char| c.is_ascii_digit()), "PR" | "GH"))
}

/// Splits `A-NEXT` into `A` and `-NEXT`.
fn split_suffix(word: &str) -> (&str, &str) {
    let named = SUFFIXES.iter().find_map(|(suffix, _)| word.strip_suffix(suffix)?.strip_suffix('-'));
    word.split_at(named.map(str::len).or(word.find("-COUNT-")).unwrap_or(word.len()))
}

/// Whether a comment's text is more like a pattern or a command than like prose.
fn looks_like_code(text: &str) -> bool {
    const OPENINGS: [&str; 9] = ["%", "@", "define ", "declare ", "ret ", "br ", "call ", "store ", "load "];
    let text = text.trim_start_matches([':', ' ', '\t']);
    ["[[", "{{", " = ", "%s"].iter().any(|mark| text.contains(mark))
        || OPENINGS.iter().any(|start| text.starts_with(start))
}
