//! Cuts the text into statements and has pest parse them.
//!
//! Most statements are a line, so each line is tried as a piece on its own, by way of its [`Shape`]. Where a line does
//! not parse alone, pest reads on from the last statement with no limit: how the text is cut never changes what it means.

use std::ops::Range;

use pest::Parser;
use rustc_hash::FxHashMap;
use waveopt_grammar::Grammar;

use super::error::{Result, fail};
use super::shape::{LONGEST_PIECE, Shape};
use super::syntax::{Children, FlatNode, Piece, Rule, Syntax, flatten};
use super::{MAX_TEXT_LEN, expected};
use crate::parallel;

/// Texts shorter than this are scanned on one thread.
const PARALLEL_LEN: usize = 96 << 10;
/// How the peers indent the later lines of `invoke` and `landingpad`.
const CONTINUATION: &[u8] = b"          ";

/// Owns what statements point to.
#[derive(Default)]
pub(super) struct Arenas {
    trees: boxcar::Vec<Vec<FlatNode>>,
    shifts: boxcar::Vec<Vec<u16>>,
}

/// A tree, and the piece that it applies to.
pub(super) struct Statement<'a> {
    nodes: &'a [FlatNode],
    piece: Piece<'a>,
}

impl Statement<'_> {
    #[inline]
    pub fn syntax(&self) -> Syntax<'_> {
        Syntax::new(&self.piece, self.nodes)
    }

    #[inline]
    pub fn rule(&self) -> Rule {
        self.syntax().rule()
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
    fn observe(&mut self, statement: Syntax<'_>) {
        let is_number = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
        for node in statement.descendants() {
            match node.rule() {
                Rule::typed_pointer => self.typed_pointers = true,
                Rule::opaque_pointer => self.opaque_pointers = true,
                Rule::poison | Rule::splat | Rule::debug_record => self.newer = true,
                Rule::plain_word => self.newer |= matches!(node.text(), "fneg" | "freeze"),
                Rule::platform_word => self.newer |= node.text() == "source_filename",
                Rule::label => self.newer |= is_number(node.text().trim_end_matches(':')),
                Rule::parameter => {
                    self.newer |= node.child(Rule::local).is_some_and(|name| is_number(&name.text()[1..]))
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
    pub text: &'a str,
    /// Whether decoding replaced some bytes by U+FFFD.
    pub lossy: bool,
    pub statements: Vec<Statement<'a>>,
    pub evidence: Evidence,
}

pub(super) fn scan<'a>(text: &'a str, lossy: bool, arenas: &'a Arenas) -> Result<Scanned<'a>> {
    if text.len() > MAX_TEXT_LEN {
        fail!(text[..0], "the text is longer than the limit of {} MiB", MAX_TEXT_LEN >> 20);
    }
    let scanner = || Scanner { text, arenas, known: FxHashMap::default(), shape: Shape::default() };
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
    let count = results.iter().flatten().map(|chunk| chunk.found.len()).sum();
    let mut scanned = Scanned { text, lossy, statements: Vec::with_capacity(count), evidence: Evidence::default() };
    for chunk in results {
        let Chunk { found, shifts, evidence, .. } = chunk?;
        let shifts = &arenas.shifts[arenas.shifts.push(shifts)];
        scanned.statements.extend(found.into_iter().map(|Found { nodes, start, first_shift }| Statement {
            nodes,
            piece: Piece { text: &text[start as usize..], shifts: &shifts[first_shift as usize..] },
        }));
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

/// A statement of a chunk whose shifts are still growing.
struct Found<'a> {
    nodes: &'a [FlatNode],
    start: u32,
    first_shift: u32,
}

#[derive(Default)]
struct Chunk<'a> {
    found: Vec<Found<'a>>,
    /// Those of each piece, after a zero.
    shifts: Vec<u16>,
    evidence: Evidence,
    /// Where the last statement ended, which may be past the range that was asked for.
    end: usize,
}

impl<'a> Chunk<'a> {
    #[inline]
    fn push(&mut self, start: usize, first_shift: usize, tree: &'a [FlatNode]) {
        let found =
            |syntax: Syntax<'a>| Found { nodes: syntax.nodes(), start: start as u32, first_shift: first_shift as u32 };
        self.found.extend(Children::new(const { &Piece::uncut("") }, tree).map(found));
    }
}

struct Scanner<'a> {
    text: &'a str,
    arenas: &'a Arenas,
    known: FxHashMap<Box<[u8]>, &'a [FlatNode]>,
    /// That of the current piece.
    shape: Shape,
}

impl<'a> Scanner<'a> {
    fn chunk(&mut self, range: Range<usize>) -> Result<Chunk<'a>> {
        let mut chunk = Chunk { found: Vec::with_capacity(range.len() / 48), ..Chunk::default() };
        chunk.shifts.reserve(range.len() / 8);
        chunk.shifts.push(0);
        let mut position = range.start;
        // The start of the last piece and the statements before it: the next line may turn out to continue it.
        let mut last_piece = (position, 0);
        while position < range.end {
            let end = self.piece_end(position);
            let (piece, first_shift) = (&self.text[position..end], chunk.shifts.len());
            position = match piece.trim_ascii_start().as_bytes() {
                [] | [b';', ..] => end,
                _ => match self.tree(piece, &mut chunk) {
                    Some(tree) => {
                        last_piece = (position, chunk.found.len());
                        chunk.push(position, first_shift, tree);
                        end
                    }
                    None => {
                        chunk.found.truncate(last_piece.1);
                        let end = self.read_on(last_piece.0, end, &mut chunk)?;
                        last_piece = (end, chunk.found.len());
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
        if piece.len() > LONGEST_PIECE || self.shape.read(piece.as_bytes(), &mut chunk.shifts).is_none() {
            return self.parse(Rule::piece, piece, &[], &mut chunk.evidence);
        }
        if let Some(tree) = self.known.get(self.shape.text.as_slice()) {
            return Some(tree);
        }
        let tree = self.parse(
            Rule::piece,
            std::str::from_utf8(&self.shape.text).ok()?,
            &self.shape.cuts,
            &mut chunk.evidence,
        )?;
        self.known.insert(self.shape.text.as_slice().into(), tree);
        Some(tree)
    }

    #[inline(never)]
    fn parse(&self, rule: Rule, text: &str, cuts: &[u32], evidence: &mut Evidence) -> Option<&'a [FlatNode]> {
        let trees = &self.arenas.trees;
        let tree = &trees[trees.push(flatten(Grammar::parse(rule, text).ok()?, cuts))];
        let piece = Piece { text, shifts: &vec![0; cuts.len() + 1] };
        Children::new(&piece, tree).for_each(|statement| evidence.observe(statement));
        Some(tree)
    }

    /// Reads statement after statement from `position`, until one ends at `past` or ends a later line.
    #[cold]
    fn read_on(&self, mut position: usize, past: usize, chunk: &mut Chunk<'a>) -> Result<usize> {
        // A statement may stop short of a faulty part that is optional, so an error is sought from the one before.
        let mut previous = position;
        loop {
            let rest = Piece::uncut(&self.text[position..]);
            let tree = self.parse(Rule::next_statement, rest.text, &[], &mut chunk.evidence);
            let tree = tree.ok_or_else(|| expected::explain(&self.text[previous..]))?;
            let Some(statement) = Children::new(&rest, tree).next() else { return Ok(self.text.len()) };
            chunk.push(position, 0, tree);
            previous = position;
            position += statement.range().end;
            let after = self.text[position..].trim_start_matches([' ', '\t', '\r']);
            if after.starts_with(['\n', ';']) && self.line_end(position) >= past {
                return Ok(self.line_end(position));
            }
        }
    }
}
