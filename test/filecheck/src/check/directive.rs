//! Finds the directives in a check file.

use memchr::memmem::Finder;

use super::options::{Options, is_prefix_byte};
use crate::diagnostic::{SyntaxError, refuse};

/// What a directive asks of its pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Plain,
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
    Count(u32),
}

/// The suffixes other than `COUNT-n`.
pub(crate) const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
    ("EMPTY", Kind::Empty),
];

/// A directive as written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Directive<'t> {
    pub prefix: &'t str,
    /// From the prefix up to the colon.
    pub name: &'t str,
    pub kind: Kind,
    pub is_literal: bool,
    /// The rest of the line.
    pub pattern: &'t str,
    pub line: usize,
}

/// The directives of a text, in order.
pub(crate) struct Directives<'t, 'o> {
    text: &'t str,
    at: usize,
    line: usize,
    /// Longest first, so that `CHECK-A` wins over `CHECK` at the same place.
    prefixes: Vec<Prefix<'o>>,
}

struct Prefix<'o> {
    finder: Finder<'o>,
    is_comment: bool,
    /// The first occurrence not known to be behind the scan, so that no text is searched twice.
    next: Option<usize>,
}

impl<'t, 'o> Directives<'t, 'o> {
    pub fn new(text: &'t str, options: &'o Options) -> Self {
        let checks = options.effective_check_prefixes().into_iter().map(|name| (name, false));
        let comments = options.effective_comment_prefixes().into_iter().map(|name| (name, true));
        let prefix = |(name, is_comment): (&'o str, bool)| {
            let finder = Finder::new(name);
            Prefix { next: finder.find(text.as_bytes()), finder, is_comment }
        };
        let mut prefixes: Vec<_> = checks.chain(comments).filter(|(name, _)| !name.is_empty()).map(prefix).collect();
        prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.finder.needle().len()));
        Directives { text, at: 0, line: 1, prefixes }
    }

    fn advance(&mut self, to: usize) {
        let bytes = self.text.as_bytes();
        self.line += memchr::memchr_iter(b'\n', &bytes[self.at..to]).count();
        self.at = to;
        for prefix in self.prefixes.iter_mut().filter(|prefix| prefix.next.is_some_and(|next| next < to)) {
            prefix.next = prefix.finder.find(&bytes[to..]).map(|found| to + found);
        }
    }

    /// Takes the rest of the line from `start`.
    fn take_line(&mut self, start: usize) -> &'t str {
        let rest = &self.text[start..];
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
        self.advance(start + line.len());
        line
    }
}

impl<'t> Iterator for Directives<'t, '_> {
    type Item = Result<Directive<'t>, SyntaxError<'t>>;

    fn next(&mut self) -> Option<Self::Item> {
        let text = self.text;
        loop {
            let occurrences = self.prefixes.iter().filter_map(|prefix| Some((prefix.next?, prefix)));
            let (start, prefix) = occurrences.min_by_key(|&(start, _)| start)?;
            let (end, is_comment) = (start + prefix.finder.needle().len(), prefix.is_comment);
            let starts_word = !text[..start].bytes().next_back().is_some_and(is_prefix_byte);
            let word_end = end + text[end..].bytes().take_while(|&byte| is_prefix_byte(byte)).count();
            self.advance(word_end);
            if !starts_word {
                continue;
            }
            if is_comment {
                if text[end..].starts_with(':') {
                    self.take_line(end);
                }
                continue;
            }
            match suffix(&text[start..word_end], &text[end..]) {
                Ok(None) => {}
                Ok(Some((kind, is_literal, rest))) => {
                    let colon = text.len() - rest.len() - 1;
                    let (prefix, name, pattern) = (&text[start..end], &text[start..colon], self.take_line(colon + 1));
                    return Some(Ok(Directive { prefix, name, kind, is_literal, pattern, line: self.line }));
                }
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

/// Reads what follows a prefix in `word`: the kind, whether it is literal, and the text after the colon.
fn suffix<'t>(word: &'t str, text: &'t str) -> Result<Option<(Kind, bool, &'t str)>, SyntaxError<'t>> {
    let (kind, rest) = match text.strip_prefix(['-', '_']) {
        None => (Kind::Plain, text),
        Some(name) => match named_kind(word, name)? {
            Some(found) => found,
            None => return Ok(None),
        },
    };
    let Some((is_literal, rest)) = modifiers(rest) else { return Ok(None) };
    if text.starts_with('_') {
        return refuse(word, format!("misspelt directive '{word}': its parts are joined by '-'"));
    }
    Ok(Some((kind, is_literal, rest)))
}

fn named_kind<'t>(word: &'t str, text: &'t str) -> Result<Option<(Kind, &'t str)>, SyntaxError<'t>> {
    if let Some(count) = text.strip_prefix("COUNT-") {
        let rest = count.trim_start_matches(|c: char| c.is_ascii_digit());
        return match count[..count.len() - rest.len()].parse::<i32>() {
            Ok(count @ 1..) if rest.starts_with([':', '{']) => Ok(Some((Kind::Count(count.unsigned_abs()), rest))),
            _ => refuse(word, "COUNT needs a count from 1 to 2147483647 and a colon, as in -COUNT-3:"),
        };
    }
    let Some((kind, rest)) = strip_suffix_name(text) else { return Ok(None) };
    if let Some((second, after)) = rest.strip_prefix('-').and_then(strip_suffix_name)
        && let (Kind::Not, other) | (other, Kind::Not) = (kind, second)
        && !matches!(other, Kind::Not | Kind::Label)
        && after.starts_with(':')
    {
        return refuse(word, "NOT cannot be combined with another suffix");
    }
    Ok(Some((kind, rest)))
}

fn strip_suffix_name(text: &str) -> Option<(Kind, &str)> {
    SUFFIXES.iter().find_map(|&(name, kind)| Some((kind, text.strip_prefix(name)?)))
}

/// Reads `:` or `{LITERAL}:`.
fn modifiers(text: &str) -> Option<(bool, &str)> {
    if let Some(rest) = text.strip_prefix(':') {
        return Some((false, rest));
    }
    let mut rest = text.strip_prefix('{')?;
    loop {
        rest = rest.trim_ascii_start().strip_prefix("LITERAL")?.trim_ascii_start();
        match rest.strip_prefix(',') {
            Some(more) => rest = more,
            None => return Some((true, rest.strip_prefix("}:")?)),
        }
    }
}
