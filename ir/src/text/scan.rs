//! Cuts the text into statements and has pest parse them.
//!
//! Most statements are a line, so each line is tried as a piece on its own, by way of its [`Shape`]. Where a line does
//! not parse alone, pest reads on from the last statement with no limit: how the text is cut never changes what it means.

use std::ops::Range;

use pest::Parser;
use pest::iterators::Pairs;
use rustc_hash::FxHashMap;
use waveopt_grammar::Grammar;

use super::error::{Result, fail};
use super::repeats::Abridged;
use super::shape::Shape;
use super::syntax::{Edge, FlatNode, Piece, Rule, Source, Syntax, edges, flatten, roots, rule_of};
use super::{MAX_TEXT_LEN, expected};
use crate::parallel;

/// Texts shorter than this are scanned on one thread.
const PARALLEL_LEN: usize = 96 << 10;
/// How the peers indent the later lines of `invoke` and `landingpad`.
const CONTINUATION: &[u8] = b"          ";

/// Owns the trees that statements point to.
pub(super) type Trees = boxcar::Vec<Vec<FlatNode>>;

/// A tree, and the piece that it applies to.
pub(super) struct Statement<'a> {
    nodes: &'a [FlatNode],
    piece: Piece,
}

impl Statement<'_> {
    #[inline]
    pub fn rule(&self) -> Rule {
        rule_of(self.nodes)
    }
}

/// What a text shows of its dialect.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    pub typed_pointers: bool,
    pub opaque_pointers: bool,
    /// Something that LLVM 3.7 cannot read.
    pub newer: bool,
}

impl Evidence {
    /// Has pest parse a text, and notes what it shows.
    fn parse<'t>(&mut self, rule: Rule, text: &'t str) -> Option<impl Iterator<Item = Edge> + use<'t>> {
        let pairs = Grammar::parse(rule, text).ok()?;
        self.observe(pairs.clone());
        Some(edges(pairs))
    }

    fn observe(&mut self, pairs: Pairs<'_, Rule>) {
        let is_number = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
        for node in pairs.flatten() {
            match node.as_rule() {
                Rule::typed_pointer => self.typed_pointers = true,
                Rule::opaque_pointer => self.opaque_pointers = true,
                Rule::poison | Rule::splat | Rule::debug_record => self.newer = true,
                Rule::plain_word => self.newer |= matches!(node.as_str(), "fneg" | "freeze"),
                Rule::platform_word => self.newer |= node.as_str() == "source_filename",
                Rule::label => self.newer |= is_number(node.as_str().trim_end_matches(':')),
                Rule::parameter => {
                    self.newer |=
                        node.into_inner().any(|name| name.as_rule() == Rule::local && is_number(&name.as_str()[1..]))
                }
                _ => {}
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.typed_pointers |= other.typed_pointers;
        self.opaque_pointers |= other.opaque_pointers;
        self.newer |= other.newer;
    }
}

/// A parsed text.
pub(super) struct Scanned<'a> {
    source: Source<'a>,
    /// Whether decoding replaced some bytes by U+FFFD.
    pub lossy: bool,
    pub statements: Vec<Statement<'a>>,
    pub evidence: Evidence,
}

impl<'a> Scanned<'a> {
    pub fn text(&self) -> &'a str {
        self.source.text
    }

    #[inline]
    pub fn syntax(&self, statement: &Statement<'a>) -> Syntax<'_> {
        Syntax::new(&self.source, statement.piece, statement.nodes)
    }
}

pub(super) fn scan<'a>(text: &'a str, lossy: bool, trees: &'a Trees) -> Result<Scanned<'a>> {
    if text.len() > MAX_TEXT_LEN {
        fail!(text[..0], "the text is longer than the limit of {} MiB", MAX_TEXT_LEN >> 20);
    }
    let scanner = || Scanner { text, trees, known: FxHashMap::default(), shape: Shape::default() };
    let chunks = chunks(text);
    let mut results = parallel::map_with(&chunks, true, scanner, |scanner, chunk| scanner.chunk(chunk.clone()));
    // A chunk may have begun inside a statement. Then the rest is read again from the last sure place.
    let is_clean =
        |(result, chunk): (&Result<Chunk<'_>>, &Range<usize>)| result.as_ref().is_ok_and(|c| c.end == chunk.end);
    if let Some(unsure) = results.iter().zip(&chunks).position(|pair| !is_clean(pair)).filter(|_| chunks.len() > 1) {
        let restart = unsure.saturating_sub(1);
        results.truncate(restart);
        results.push(scanner().chunk(chunks[restart].start..text.len()));
    }
    let total = |len: fn(&Chunk<'_>) -> usize| results.iter().flatten().map(len).sum();
    let source = Source { text, shifts: Vec::with_capacity(total(|chunk| chunk.shifts.len())) };
    let statements = Vec::with_capacity(total(|chunk| chunk.statements.len()));
    let mut scanned = Scanned { source, lossy, statements, evidence: Evidence::default() };
    for chunk in results {
        let Chunk { mut statements, shifts, evidence, .. } = chunk?;
        statements.iter_mut().for_each(|statement| statement.piece.first_shift += scanned.source.shifts.len() as u32);
        scanned.statements.append(&mut statements);
        scanned.source.shifts.extend(shifts);
        scanned.evidence.merge(evidence);
    }
    Ok(scanned)
}

/// Ranges that cover the text, each starting at a line that the peers would print as the start of a statement.
fn chunks(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let target_len =
        if bytes.len() < PARALLEL_LEN { bytes.len() } else { (bytes.len() / 16).clamp(16 << 10, 256 << 10) };
    let starts_statement =
        |line: &[u8]| matches!(line, [b' ', b' ', b'%' | b'a'..=b'z', ..] | [b'!' | b'@' | b'd', ..]);
    let mut chunks = Vec::new();
    let mut start = 0;
    while start < bytes.len() {
        let from = (start + target_len).min(bytes.len());
        let mut lines = memchr::memchr_iter(b'\n', &bytes[from..]).map(|newline| from + newline + 1);
        let end = lines.find(|&line| starts_statement(&bytes[line..])).unwrap_or(bytes.len());
        chunks.push(start..end);
        start = end;
    }
    chunks
}

#[derive(Default)]
struct Chunk<'a> {
    statements: Vec<Statement<'a>>,
    /// Those of each piece, after a zero.
    shifts: Vec<u16>,
    evidence: Evidence,
    /// Where the last statement ended, which may be past the range that was asked for.
    end: usize,
}

impl<'a> Chunk<'a> {
    #[inline]
    fn push(&mut self, start: usize, first_shift: usize, tree: &'a [FlatNode]) {
        let piece = Piece { start: start as u32, first_shift: first_shift as u32 };
        self.statements.extend(roots(tree).map(|nodes| Statement { nodes, piece }));
    }
}

struct Scanner<'a> {
    text: &'a str,
    trees: &'a Trees,
    known: FxHashMap<Box<[u8]>, &'a [FlatNode]>,
    /// That of the current piece.
    shape: Shape,
}

impl<'a> Scanner<'a> {
    fn chunk(&mut self, range: Range<usize>) -> Result<Chunk<'a>> {
        let mut chunk = Chunk { statements: Vec::with_capacity(range.len() / 48), ..Chunk::default() };
        chunk.shifts.reserve(range.len() / 8);
        chunk.shifts.push(0);
        let mut position = range.start;
        // The start of the last piece and the statements before it: the next line may turn out to continue it.
        let mut last_piece = (position, 0);
        while position < range.end {
            let end = self.piece_end(position);
            let (piece, first_shift) = (self.text[position..end].trim_ascii_start(), chunk.shifts.len());
            position = match piece.as_bytes() {
                [] | [b';', ..] => end,
                _ => match self.tree(piece, &mut chunk) {
                    Some(tree) => {
                        last_piece = (position, chunk.statements.len());
                        chunk.push(end - piece.len(), first_shift, tree);
                        end
                    }
                    None => {
                        chunk.statements.truncate(last_piece.1);
                        let end = self.read_on(last_piece.0, end, &mut chunk)?;
                        last_piece = (end, chunk.statements.len());
                        end
                    }
                },
            };
        }
        chunk.end = position;
        Ok(chunk)
    }

    #[inline]
    fn line_end(&self, position: usize) -> usize {
        let rest = &self.text.as_bytes()[position..];
        position + memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1)
    }

    /// The end of the line, or of the lines over which the peers print a `switch`, an `invoke` or a `landingpad`.
    #[inline]
    fn piece_end(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut end = self.line_end(start);
        let line = bytes[start..end].trim_ascii();
        if line.starts_with(b";") || line.is_empty() {
            return end;
        }
        let continuation = if line.ends_with(b"[") { &CONTINUATION[..4] } else { CONTINUATION };
        while bytes[end..].starts_with(continuation) {
            end = self.line_end(end);
        }
        if bytes[end..].starts_with(b"  ]") { self.line_end(end) } else { end }
    }

    /// The tree of a piece, if it is a whole number of statements. Adds the piece's shifts to the chunk.
    #[inline]
    fn tree(&mut self, piece: &str, chunk: &mut Chunk<'a>) -> Option<&'a [FlatNode]> {
        chunk.shifts.push(0);
        if self.shape.read(piece.as_bytes()).is_none() {
            return self.parse_uncut(Rule::piece, piece, &mut chunk.evidence);
        }
        let shape = &self.shape;
        let mut cuts_before = shape.cut_counter();
        if piece.len() > usize::from(u16::MAX) {
            // Its shifts do not fit, so its tree is its own and holds its true positions.
            let mut shift = |position| shape.cuts[..cuts_before(position)].last().map_or(0, |cut| cut.shift);
            return self.parse_shape(&mut chunk.evidence, |position| (position + shift(position), 0));
        }
        chunk.shifts.extend(shape.cuts.iter().map(|cut| cut.shift as u16));
        if let Some(tree) = self.known.get(shape.text.as_slice()) {
            return Some(tree);
        }
        let tree = self.parse_shape(&mut chunk.evidence, move |position| (position, cuts_before(position) as u16))?;
        self.known.insert(shape.text.as_slice().into(), tree);
        Some(tree)
    }

    #[inline(never)]
    fn parse_shape(&self, evidence: &mut Evidence, place: impl FnMut(u32) -> (u32, u16)) -> Option<&'a [FlatNode]> {
        let mut parse = |text| evidence.parse(Rule::piece, str::from_utf8(text).ok()?);
        let abridged = Abridged::new(&self.shape.text);
        let nodes = match abridged.as_ref().and_then(|abridged| abridged.expand(parse(&abridged.text)?)) {
            Some(expanded) => flatten(expanded.into_iter(), place),
            None => flatten(parse(&self.shape.text)?, place),
        };
        Some(&self.trees[self.trees.push(nodes)])
    }

    #[inline(never)]
    fn parse_uncut(&self, rule: Rule, text: &str, evidence: &mut Evidence) -> Option<&'a [FlatNode]> {
        let nodes = flatten(evidence.parse(rule, text)?, |position| (position, 0));
        Some(&self.trees[self.trees.push(nodes)])
    }

    /// Reads statement after statement from `position`, until one ends at `past` or ends a later line.
    #[cold]
    fn read_on(&self, mut position: usize, past: usize, chunk: &mut Chunk<'a>) -> Result<usize> {
        // A statement may stop short of a faulty part that is optional, so an error is sought from the one before.
        let mut previous = position;
        loop {
            let tree = self.parse_uncut(Rule::next_statement, &self.text[position..], &mut chunk.evidence);
            let tree = tree.ok_or_else(|| expected::explain(&self.text[previous..]))?;
            if tree.is_empty() {
                return Ok(self.text.len());
            }
            chunk.push(position, 0, tree);
            previous = position;
            position += Syntax::new(&Source::uncut(""), Piece::default(), tree).range().end;
            let after = self.text[position..].trim_start_matches([' ', '\t', '\r']);
            if after.starts_with(['\n', ';']) && self.line_end(position) >= past {
                return Ok(self.line_end(position));
            }
        }
    }
}
