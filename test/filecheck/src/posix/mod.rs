//! POSIX extended regular expressions, which match leftmost-longest where Rust's match leftmost-first.
//!
//! A pattern is a sequence of [`Step`]s. Each regex among them is a lazy DFA that lists every place where it can end,
//! and [`Searcher`] picks among those places by POSIX's rule. Check files use the same few regexes over and over, so
//! each is compiled once, and a directive costs no compilation however its variables change.

mod search;
mod syntax;

use regex_automata::MatchKind;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::hir::{Class, Hir, HirKind};
use rustc_hash::FxHashMap;

pub(crate) use search::{Haystack, Searcher, Step, TooAmbiguous};

const MAX_AUTOMATON_BYTES: usize = 1 << 20;

/// A compiled regex in a [`Regexes`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RegexId(usize);

/// One of the consecutive parts of a regex.
#[derive(Debug, Clone)]
pub(crate) enum Piece {
    Literal(Box<[u8]>),
    Regex(RegexId),
}

#[derive(Debug)]
struct Automaton {
    dfa: DFA,
    crosses_lines: bool,
}

/// The regexes of one check file.
#[derive(Debug, Default)]
pub(crate) struct Regexes {
    ignore_case: bool,
    automata: Vec<Automaton>,
    by_text: FxHashMap<Box<[u8]>, RegexId>,
    pieces_by_text: FxHashMap<Box<str>, Vec<Piece>>,
}

impl Regexes {
    pub fn new(ignore_case: bool) -> Self {
        Regexes { ignore_case, ..Regexes::default() }
    }

    /// Compiles a regex that takes the longest match as a whole, as a group does.
    pub fn whole(&mut self, text: &str) -> Result<RegexId, &'static str> {
        match self.by_text.get(text.as_bytes()) {
            Some(&id) => Ok(id),
            None => self.intern(text.as_bytes(), &syntax::parse(text, self.ignore_case)?),
        }
    }

    /// Compiles a regex whose atoms each take their longest match in turn.
    pub fn pieces(&mut self, text: &str) -> Result<&[Piece], &'static str> {
        if !self.pieces_by_text.contains_key(text) {
            let pieces = if text.contains('|') { vec![Piece::Regex(self.whole(text)?)] } else { self.split(text)? };
            self.pieces_by_text.insert(text.into(), pieces);
        }
        Ok(&self.pieces_by_text[text])
    }

    fn split(&mut self, text: &str) -> Result<Vec<Piece>, &'static str> {
        let atoms = syntax::parse_atoms(text, self.ignore_case)?;
        let piece = |(text, atom): (&[u8], Hir)| match atom.kind() {
            HirKind::Literal(literal) if !self.ignore_case => Ok(Piece::Literal(literal.0.clone())),
            _ => self.intern(text, &atom).map(Piece::Regex),
        };
        atoms.into_iter().map(piece).collect()
    }

    fn intern(&mut self, text: &[u8], hir: &Hir) -> Result<RegexId, &'static str> {
        if let Some(&id) = self.by_text.get(text) {
            return Ok(id);
        }
        const TOO_LARGE: &str = "it needs more than 1 MiB once its repetitions are written out";
        let limits = thompson::Config::new().utf8(false).nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let nfa = thompson::Compiler::new().configure(limits.which_captures(WhichCaptures::None)).build_from_hir(hir);
        let every_end = DFA::config().match_kind(MatchKind::All).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(every_end).build_from_nfa(nfa.map_err(|_| TOO_LARGE)?);
        let id = RegexId(self.automata.len());
        self.automata.push(Automaton { dfa: dfa.map_err(|_| TOO_LARGE)?, crosses_lines: can_match_line_feed(hir) });
        self.by_text.insert(text.into(), id);
        Ok(id)
    }
}

fn can_match_line_feed(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Class(Class::Bytes(class)) => class.iter().any(|range| (range.start()..=range.end()).contains(&b'\n')),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&'\n'))
        }
        other => other.subs().iter().any(can_match_line_feed),
    }
}

/// One regex by itself, for asking whether it occurs in a text.
#[derive(Debug)]
pub(crate) struct Regex {
    regexes: Regexes,
    id: RegexId,
}

impl Regex {
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let mut regexes = Regexes::default();
        let id = regexes.whole(text)?;
        Ok(Regex { regexes, id })
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        let haystack = Haystack { folded: text.as_bytes(), exact: text.as_bytes() };
        matches!(Searcher::new(&self.regexes).find(&[Step::Regex(self.id)], haystack), Ok(Some(_)))
    }
}
