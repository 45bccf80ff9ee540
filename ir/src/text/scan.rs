//! Cuts the text into statements and has pest parse them.
//!
//! Most statements are a line, so each line is tried as a piece on its own. Lines that differ only in their digits have
//! the same *shape*, and the grammar gives them the same tree, so pest sees each shape once. Where a line does not parse
//! alone, pest reads on from the last statement with no limit: how the text is cut never changes what it means.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use pest::Parser;
use rustc_hash::FxBuildHasher;
use waveopt_grammar::Grammar;

use super::error::{Result, fail};
use super::syntax::{Children, FlatNode, Rule, Syntax, flatten};
use super::{MAX_TEXT_LEN, expected};
use crate::parallel;

/// Texts shorter than this are scanned on one thread.
const PARALLEL_LEN: usize = 96 << 10;
/// Longer pieces are not worth remembering.
const LONGEST_SHAPE: usize = 2048;
/// How the peers indent the later lines of `invoke` and `landingpad`.
const CONTINUATION: &[u8] = b"          ";

/// Owns the trees that statements point to.
pub(super) type Trees = boxcar::Vec<Vec<FlatNode>>;

/// A statement: a tree, and where its piece starts.
#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    nodes: &'a [FlatNode],
    piece_start: u32,
}

impl Statement<'_> {
    #[inline]
    pub fn rule(&self) -> Rule {
        Syntax::new("", self.nodes).rule()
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

impl<'a> Scanned<'a> {
    #[inline]
    pub fn syntax(&self, statement: &Statement<'a>) -> Syntax<'a> {
        Syntax::new(&self.text[statement.piece_start as usize..], statement.nodes)
    }
}

pub(super) fn scan<'a>(text: &'a str, lossy: bool, trees: &'a Trees) -> Result<Scanned<'a>> {
    if text.len() > MAX_TEXT_LEN {
        fail!(text[..0], "the text is longer than the limit of {} MiB", MAX_TEXT_LEN >> 20);
    }
    let scanner = || Scanner { text, trees, shapes: HashTable::new(), masked: Vec::new() };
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
    let count = results.iter().flatten().map(|chunk| chunk.statements.len()).sum();
    let mut scanned = Scanned { text, lossy, statements: Vec::with_capacity(count), evidence: Evidence::default() };
    for chunk in results {
        let chunk = chunk?;
        scanned.statements.extend(chunk.statements);
        scanned.evidence.merge(chunk.evidence);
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
    evidence: Evidence,
    /// Where the last statement ended, which may be past the range that was asked for.
    end: usize,
}

impl<'a> Chunk<'a> {
    #[inline]
    fn push(&mut self, piece_start: usize, tree: &'a [FlatNode]) {
        let statement = |syntax: Syntax<'a>| Statement { nodes: syntax.nodes(), piece_start: piece_start as u32 };
        self.statements.extend(Children::new("", tree).map(statement));
    }
}

struct Shape<'a> {
    hash: u64,
    example: &'a [u8],
    tree: &'a [FlatNode],
}

struct Scanner<'a> {
    text: &'a str,
    trees: &'a Trees,
    shapes: HashTable<Shape<'a>>,
    /// The shape of the current piece.
    masked: Vec<u8>,
}

#[inline]
fn mask(byte: u8) -> u8 {
    if byte.is_ascii_digit() { b'0' } else { byte }
}

impl<'a> Scanner<'a> {
    fn chunk(&mut self, range: Range<usize>) -> Result<Chunk<'a>> {
        let mut chunk = Chunk { statements: Vec::with_capacity(range.len() / 48), ..Chunk::default() };
        let mut position = range.start;
        // The start of the last piece and the statements before it: the next line may turn out to continue it.
        let mut last_piece = (position, 0);
        while position < range.end {
            let end = self.piece_end(position);
            let piece = &self.text[position..end];
            position = match piece.trim_ascii_start().as_bytes() {
                [] | [b';', ..] => end,
                _ => match self.tree(piece, &mut chunk.evidence) {
                    Some(tree) => {
                        last_piece = (position, chunk.statements.len());
                        chunk.push(position, tree);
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

    /// The tree of a piece, if it is a whole number of statements.
    #[inline]
    fn tree(&mut self, piece: &'a str, evidence: &mut Evidence) -> Option<&'a [FlatNode]> {
        if piece.len() > LONGEST_SHAPE {
            return self.parse(Rule::piece, piece, evidence);
        }
        self.masked.clear();
        self.masked.extend(piece.bytes().map(mask));
        let hash = FxBuildHasher.hash_one(&self.masked);
        // Without an early exit, the comparison is vectorised.
        let differences =
            |example: &[u8]| example.iter().zip(&self.masked).fold(0, |any, (&a, &b)| any | (mask(a) ^ b));
        let same = |shape: &Shape<'_>| shape.example.len() == piece.len() && differences(shape.example) == 0;
        if let Some(shape) = self.shapes.find(hash, same) {
            return Some(shape.tree);
        }
        let tree = self.parse(Rule::piece, piece, evidence)?;
        self.shapes.insert_unique(hash, Shape { hash, example: piece.as_bytes(), tree }, |shape| shape.hash);
        Some(tree)
    }

    #[inline(never)]
    fn parse(&self, rule: Rule, text: &'a str, evidence: &mut Evidence) -> Option<&'a [FlatNode]> {
        let tree = &self.trees[self.trees.push(flatten(Grammar::parse(rule, text).ok()?))];
        Children::new(text, tree).for_each(|statement| evidence.observe(statement));
        Some(tree)
    }

    /// Reads statement after statement from `position`, until one ends at `past` or ends a later line.
    #[cold]
    fn read_on(&self, mut position: usize, past: usize, chunk: &mut Chunk<'a>) -> Result<usize> {
        // A statement may stop short of a faulty part that is optional, so an error is sought from the one before.
        let mut previous = position;
        loop {
            let rest = &self.text[position..];
            let tree = self
                .parse(Rule::next_statement, rest, &mut chunk.evidence)
                .ok_or_else(|| expected::explain(&self.text[previous..]))?;
            let Some(statement) = Children::new(rest, tree).next() else { return Ok(self.text.len()) };
            chunk.push(position, tree);
            previous = position;
            position += statement.range().end;
            let after = self.text[position..].trim_start_matches([' ', '\t', '\r']);
            if after.starts_with(['\n', ';']) && self.line_end(position) >= past {
                return Ok(self.line_end(position));
            }
        }
    }
}
