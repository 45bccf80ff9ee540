//! Finds the leftmost-longest match of a sequence of steps.
//!
//! From each start, a depth-first walk tries the longer end of each step first, so the first way found to reach an
//! end is the one to prefer. Whatever follows a (step, position) pair does not depend on how it was reached, so
//! no pair is tried twice, even from a later start, and the search is linear in the text. A [`Step::Repeat`] breaks
//! that independence for the steps it spans; work there is counted, and limited.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;
use regex_automata::Anchored;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::Cache;
use regex_automata::util::start;
use rustc_hash::FxHashSet;

use super::{RegexId, Regexes};

/// A scan records its state this often, and stops where an earlier scan was in the same state.
const CHECKPOINT_INTERVAL: usize = 16;
const REPEAT_BUDGET: usize = 10_000_000;
const REPEAT_BUDGET_PER_BYTE: usize = 64;

/// One part of a pattern.
#[derive(Debug)]
pub(crate) enum Step<'p> {
    Literal(Cow<'p, [u8]>),
    Regex(RegexId),
    /// The same text as these earlier steps matched.
    Repeat(Range<usize>),
}

/// The text to search. `folded` is `exact` in lower case when case is ignored.
#[derive(Clone, Copy)]
pub(crate) struct Haystack<'h> {
    pub folded: &'h [u8],
    pub exact: &'h [u8],
}

/// A pattern with a [`Step::Repeat`] can match in too many ways to try.
#[derive(Debug)]
pub(crate) struct TooAmbiguous;

/// The working memory of searches.
pub(crate) struct Searcher<'r> {
    regexes: &'r Regexes,
    caches: Vec<Option<Box<Cache>>>,
    /// (step, position) pairs still to try, the next one last.
    pending: Vec<(usize, usize)>,
    /// Where each step starts on the current path, then where the last one ends.
    path: Vec<usize>,
    best: Vec<usize>,
    /// Whether what follows the start of each step depends on text that an earlier step matched.
    depends_on_path: Vec<bool>,
    tried: Tried,
    budget: usize,
}

/// What has been tried at or after `base`.
#[derive(Default)]
struct Tried {
    base: usize,
    furthest: usize,
    /// For each step, one bit a position.
    starts: Vec<Vec<u64>>,
    /// (step, position, generation of the DFA's cache, state).
    checkpoints: FxHashSet<(usize, usize, usize, LazyStateID)>,
}

impl Tried {
    fn reset(&mut self, base: usize, steps: usize) {
        (self.base, self.furthest) = (base, base);
        self.starts.resize_with(self.starts.len().max(steps), Vec::new);
        self.starts[..steps].iter_mut().for_each(Vec::clear);
        if !self.checkpoints.is_empty() {
            self.checkpoints.clear();
            self.checkpoints.shrink_to(64);
        }
    }

    fn is_first_try(&mut self, step: usize, at: usize) -> bool {
        self.furthest = self.furthest.max(at);
        let (word, bit) = ((at - self.base) / 64, 1 << ((at - self.base) % 64));
        let bits = &mut self.starts[step];
        bits.resize(bits.len().max(word + 1), 0);
        let is_first = bits[word] & bit == 0;
        bits[word] |= bit;
        is_first
    }
}

impl<'r> Searcher<'r> {
    pub fn new(regexes: &'r Regexes) -> Self {
        Searcher {
            regexes,
            caches: vec![None; regexes.automata.len()],
            pending: Vec::new(),
            path: Vec::new(),
            best: Vec::new(),
            depends_on_path: Vec::new(),
            tried: Tried::default(),
            budget: 0,
        }
    }

    /// Returns where each step of the first match starts, followed by where the match ends.
    pub fn find(&mut self, steps: &[Step], haystack: Haystack) -> Result<Option<&[usize]>, TooAmbiguous> {
        let text = haystack.folded;
        self.best.clear();
        if let [Step::Literal(literal)] = steps {
            let Some(start) = memmem::find(text, literal) else { return Ok(None) };
            self.best.extend([start, start + literal.len()]);
            return Ok(Some(&self.best));
        }
        self.prepare(steps, text.len());

        // Every match holds the longest literal, so only the text leading up to one of its occurrences can start one.
        let (anchor_index, anchor) = longest_literal(steps);
        let starts_on_anchor_line = !steps[..anchor_index].iter().any(|step| self.crosses_lines(step));
        let anchor = memmem::Finder::new(anchor);
        let mut from = 0;
        while let Some(found) = text.get(from..).and_then(|rest| anchor.find(rest)) {
            let last = from + found;
            if anchor_index == 0 {
                from = last;
            } else if starts_on_anchor_line {
                from += memchr::memrchr(b'\n', &text[from..last]).map_or(0, |feed| feed + 1);
            }
            for start in from..=last {
                if can_start(steps.first(), text, start) && self.match_at(steps, haystack, start)? {
                    return Ok(Some(&self.best));
                }
            }
            from = last + 1;
        }
        Ok(None)
    }

    fn prepare(&mut self, steps: &[Step], text_length: usize) {
        self.path.resize(steps.len() + 1, 0);
        self.depends_on_path.clear();
        self.depends_on_path.resize(steps.len() + 1, false);
        for (index, step) in steps.iter().enumerate() {
            if let Step::Repeat(earlier) = step {
                self.depends_on_path[earlier.start + 1..index + 1].fill(true);
            }
        }
        self.budget = REPEAT_BUDGET.saturating_add(text_length.saturating_mul(REPEAT_BUDGET_PER_BYTE));
        self.tried.reset(0, steps.len());
    }

    fn crosses_lines(&self, step: &Step) -> bool {
        match step {
            Step::Literal(literal) => literal.contains(&b'\n'),
            Step::Regex(id) => self.regexes.automata[id.0].crosses_lines,
            // The steps that it repeats answer for it.
            Step::Repeat(_) => false,
        }
    }

    fn match_at(&mut self, steps: &[Step], haystack: Haystack, start: usize) -> Result<bool, TooAmbiguous> {
        if start > self.tried.furthest {
            self.tried.reset(start, steps.len());
        }
        self.pending.clear();
        self.pending.push((0, start));
        while let Some((index, at)) = self.pending.pop() {
            self.path[index] = at;
            match steps.get(index) {
                None if self.best.last().is_none_or(|&end| at > end) => self.best.clone_from(&self.path),
                Some(Step::Literal(literal)) if haystack.folded[at..].starts_with(literal) => {
                    self.pending.push((index + 1, at + literal.len()));
                }
                Some(Step::Repeat(earlier)) => {
                    let text = &haystack.exact[self.path[earlier.start]..self.path[earlier.end]];
                    self.spend(1 + text.len() / 64)?;
                    if haystack.exact[at..].starts_with(text) {
                        self.pending.push((index + 1, at + text.len()));
                    }
                }
                Some(&Step::Regex(id)) if self.depends_on_path[index] || self.tried.is_first_try(index, at) => {
                    let reached = self.push_ends(id, index, steps.get(index + 1), haystack.folded, at);
                    let reached = reached.ok_or(TooAmbiguous)?;
                    self.tried.furthest = self.tried.furthest.max(reached);
                    if self.depends_on_path[index + 1] {
                        self.spend(1 + reached - at)?;
                    }
                }
                _ => {}
            }
        }
        Ok(!self.best.is_empty())
    }

    fn spend(&mut self, work: usize) -> Result<(), TooAmbiguous> {
        self.budget = self.budget.checked_sub(work).ok_or(TooAmbiguous)?;
        Ok(())
    }

    /// Queues `next` at each place where the regex of step `index` can end. Returns how far it read, or nothing if
    /// the DFA gives up.
    fn push_ends(&mut self, id: RegexId, index: usize, next: Option<&Step>, text: &[u8], from: usize) -> Option<usize> {
        let dfa = &self.regexes.automata[id.0].dfa;
        let cache = self.caches[id.0].get_or_insert_with(|| Box::new(dfa.create_cache()));
        let context = start::Config::new().anchored(Anchored::Yes).look_behind(text[..from].last().copied());
        let mut state = dfa.start_state(cache, &context).ok()?;
        let shares_scans = !self.depends_on_path[index + 1];
        for (at, &byte) in (from..).zip(&text[from..]) {
            // The DFA reports a match one byte late, having seen what follows it.
            state = dfa.next_state(cache, state, byte).ok()?;
            if state.is_dead() {
                return Some(at);
            }
            if state.is_match() && can_start(next, text, at) {
                self.pending.push((index + 1, at));
            }
            let is_checkpoint = at % CHECKPOINT_INTERVAL == 0 && shares_scans;
            if is_checkpoint && !self.tried.checkpoints.insert((index, at, cache.clear_count(), state)) {
                return Some(at);
            }
        }
        if dfa.next_eoi_state(cache, state).ok()?.is_match() {
            self.pending.push((index + 1, text.len()));
        }
        Some(text.len())
    }
}

/// A quick test that rules out most places before a literal.
fn can_start(step: Option<&Step>, text: &[u8], at: usize) -> bool {
    match step {
        Some(Step::Literal(literal)) => literal.is_empty() || text.get(at) == literal.first(),
        _ => true,
    }
}

/// The longest literal and its index. A pattern with none has an empty one at its start.
fn longest_literal<'s>(steps: &'s [Step]) -> (usize, &'s [u8]) {
    let mut longest = (0, &[][..]);
    for (index, step) in steps.iter().enumerate() {
        if let Step::Literal(literal) = step
            && literal.len() > longest.1.len()
        {
            longest = (index, literal);
        }
    }
    longest
}
