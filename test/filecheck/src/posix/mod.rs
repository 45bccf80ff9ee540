//! POSIX extended regular expressions, which match leftmost-longest where Rust's match leftmost-first.
//!
//! A regex is cut into consecutive pieces. Each is fixed text, or a lazy DFA that lists every place where it can end,
//! and [`Searcher`] picks among those places. Check files use the same few pieces over and over, so each is compiled
//! once, and a directive costs no compilation however its variables change.

mod search;
mod syntax;

use regex_automata::MatchKind;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::hir::{Class, Hir, HirKind};
use rustc_hash::FxHashMap;

pub(crate) use search::{Haystack, Searcher, Step, TooAmbiguous};
use syntax::Atom;

const MAX_AUTOMATON_BYTES: usize = 1 << 20;
const MAX_UNROLLED_GROUPS: usize = 10_000;
const TOO_LARGE: &str = "it is too large once its repetitions are written out";

/// A compiled piece in a [`Regexes`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RegexId(usize);

/// One of the consecutive parts of a regex. Where a match can be divided in several ways, each takes all it can.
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

    pub fn pieces(&mut self, text: &str) -> Result<&[Piece], &'static str> {
        if !self.pieces_by_text.contains_key(text) {
            let pieces = self.cut(text.as_bytes())?;
            self.pieces_by_text.insert(text.into(), pieces);
        }
        Ok(&self.pieces_by_text[text])
    }

    /// Cuts where LLVM does, so that variables capture the same text: between atoms, also inside a group and between
    /// its counted repetitions, but not inside alternatives, `*`, `+` or `?`.
    fn cut(&mut self, text: &[u8]) -> Result<Vec<Piece>, &'static str> {
        let mut pending = syntax::parse(text, self.ignore_case)?;
        pending.reverse();
        let (mut pieces, mut unrolled) = (Vec::new(), 0);
        while let Some(atom) = pending.pop() {
            match (atom.group(), atom.min, atom.max) {
                (Some([]), 1, Some(1)) => {}
                (Some(inner), 1, Some(1)) => pending.extend(syntax::parse(inner, self.ignore_case)?.into_iter().rev()),
                (Some(_), 1, Some(max)) => pending.extend([atom.times(1, Some(max - 1)), atom.times(0, Some(1))]),
                (Some(_), 2.., max) => {
                    pending.extend([atom.times(atom.min - 1, max.map(|max| max - 1)), atom.times(1, Some(1))])
                }
                _ => pieces.push(self.piece(&atom)?),
            }
            unrolled += usize::from(atom.group().is_some());
            if unrolled > MAX_UNROLLED_GROUPS {
                return Err(TOO_LARGE);
            }
        }
        Ok(pieces)
    }

    fn piece(&mut self, atom: &Atom) -> Result<Piece, &'static str> {
        let hir = atom.repeated();
        if let (HirKind::Literal(literal), false) = (hir.kind(), self.ignore_case) {
            return Ok(Piece::Literal(literal.0.clone()));
        }
        let key = [atom.text, format!("{{{},{:?}}}", atom.min, atom.max).as_bytes()].concat();
        if let Some(&id) = self.by_text.get(&key[..]) {
            return Ok(Piece::Regex(id));
        }
        let limits = thompson::Config::new().utf8(false).nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let nfa = thompson::Compiler::new().configure(limits.which_captures(WhichCaptures::None)).build_from_hir(&hir);
        let every_end = DFA::config().match_kind(MatchKind::All).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(every_end).build_from_nfa(nfa.map_err(|_| TOO_LARGE)?);
        let id = RegexId(self.automata.len());
        self.automata.push(Automaton { dfa: dfa.map_err(|_| TOO_LARGE)?, crosses_lines: can_match_line_feed(&hir) });
        self.by_text.insert(key.into(), id);
        Ok(Piece::Regex(id))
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
    steps: Vec<Step<'static>>,
}

impl Regex {
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let mut regexes = Regexes::default();
        let steps = regexes.cut(text.as_bytes())?.into_iter().map(|piece| match piece {
            Piece::Literal(text) => Step::Literal(text.into_vec().into()),
            Piece::Regex(id) => Step::Regex(id),
        });
        Ok(Regex { steps: steps.collect(), regexes })
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        let haystack = Haystack { folded: text.as_bytes(), exact: text.as_bytes() };
        matches!(Searcher::new(&self.regexes).find(&self.steps, haystack), Ok(Some(_)))
    }
}
