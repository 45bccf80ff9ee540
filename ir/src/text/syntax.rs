//! Parse trees, flattened so that one tree serves every line of its shape.

use pest::Token;
use pest::iterators::Pairs;
pub(super) use waveopt_grammar::Rule;

/// A node, followed in its slice by its descendants. Positions are in the text that pest saw.
#[derive(Clone, Copy)]
pub(super) struct FlatNode {
    rule: Rule,
    /// The number of nodes in the subtree, this one included.
    size: u32,
    start: u32,
    end: u32,
    /// How many cuts of the shape lie before each position.
    cuts_before_start: u16,
    cuts_before_end: u16,
}

/// A text, with how its pieces lie against their shapes.
pub(super) struct Source<'a> {
    pub text: &'a str,
    /// For each piece a zero, and then after each cut how far right of its shape the piece lies.
    pub shifts: Vec<u16>,
}

impl<'a> Source<'a> {
    /// A text that pest saw as it is.
    pub fn uncut(text: &'a str) -> Self {
        Self { text, shifts: vec![0] }
    }
}

/// Where a piece starts in the text and in the shifts of its source.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece {
    pub start: u32,
    pub first_shift: u32,
}

/// The trees at the top of a flattened parse.
#[inline]
pub(super) fn roots(mut nodes: &[FlatNode]) -> impl Iterator<Item = &[FlatNode]> {
    std::iter::from_fn(move || nodes.split_off(..nodes.first()?.size as usize))
}

pub(super) fn rule_of(tree: &[FlatNode]) -> Rule {
    tree[0].rule
}

/// Where a node starts or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Edge {
    pub rule: Rule,
    pub opens: bool,
    /// How many nodes lie around this one.
    pub depth: u16,
    pub position: u32,
}

/// The edges of pest's pairs in the order of the text, without those of comments.
pub(super) fn edges(pairs: Pairs<'_, Rule>) -> impl Iterator<Item = Edge> {
    let mut around = 0u16;
    pairs.tokens().filter_map(move |token| {
        let (Token::Start { rule, ref pos } | Token::End { rule, ref pos }) = token;
        let (opens, before) = (matches!(token, Token::Start { .. }), around);
        around = around.wrapping_add_signed(if opens { 1 } else { -1 });
        let edge = Edge { rule, opens, depth: if opens { before } else { around }, position: pos.pos() as u32 };
        (rule != Rule::comment && rule != Rule::EOI).then_some(edge)
    })
}

/// The nodes of a parse. `place` gives each position in turn as it is to be stored, and the cuts before it.
pub(super) fn flatten(edges: impl Iterator<Item = Edge>, mut place: impl FnMut(u32) -> (u32, u16)) -> Vec<FlatNode> {
    let mut nodes: Vec<FlatNode> = Vec::with_capacity(edges.size_hint().1.unwrap_or(0) / 2);
    // While a node is open, its `size` holds the index of its parent.
    let mut open = 0;
    for Edge { rule, opens, position, .. } in edges {
        let (position, cuts) = place(position);
        if opens {
            let size = std::mem::replace(&mut open, nodes.len()) as u32;
            nodes.push(FlatNode { rule, size, start: position, end: 0, cuts_before_start: cuts, cuts_before_end: 0 });
        } else {
            let size = (nodes.len() - open) as u32;
            (nodes[open].end, nodes[open].cuts_before_end) = (position, cuts);
            open = std::mem::replace(&mut nodes[open].size, size) as usize;
        }
    }
    nodes
}

/// A subtree, with the text that it applies to.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    source: &'a Source<'a>,
    piece: Piece,
    nodes: &'a [FlatNode],
}

impl<'a> Syntax<'a> {
    #[inline]
    pub fn new(source: &'a Source<'a>, piece: Piece, nodes: &'a [FlatNode]) -> Self {
        Self { source, piece, nodes }
    }

    #[inline]
    pub fn rule(self) -> Rule {
        self.nodes[0].rule
    }

    #[inline(always)]
    pub fn text(self) -> &'a str {
        &self.source.text[self.range()]
    }

    /// About how many operands an operation has.
    #[inline]
    pub fn operand_count(self) -> usize {
        use Rule::*;
        let is_operand = |rule| {
            matches!(rule, local | number | global_name | literal | poison | node_name | specialized | numbers | splat)
        };
        self.nodes.iter().filter(|part| is_operand(part.rule)).count()
    }

    /// Where it is in the source.
    #[inline(always)]
    pub fn range(self) -> std::ops::Range<usize> {
        let (node, Piece { start, first_shift }) = (&self.nodes[0], self.piece);
        let place = |position: u32, cuts: u16| {
            (start + position) as usize + usize::from(self.source.shifts[first_shift as usize + usize::from(cuts)])
        };
        place(node.start, node.cuts_before_start)..place(node.end, node.cuts_before_end)
    }

    #[inline]
    pub fn children(self) -> Children<'a> {
        Children::new(self.source, self.piece, &self.nodes[1..])
    }

    /// The first child, which the grammar guarantees.
    #[inline]
    pub fn first(self) -> Syntax<'a> {
        self.children().expect()
    }

    pub fn child(self, rule: Rule) -> Option<Syntax<'a>> {
        self.children().find(|child| child.rule() == rule)
    }

    /// It and all below it, in the order of the text.
    pub fn descendants(self) -> impl Iterator<Item = Syntax<'a>> {
        let subtree = move |index: usize| &self.nodes[index..][..self.nodes[index].size as usize];
        (0..self.nodes.len()).map(move |index| Self::new(self.source, self.piece, subtree(index)))
    }

    /// The same for all lines of one shape, and different for others.
    pub fn shape(self) -> usize {
        self.nodes.as_ptr().addr()
    }
}

impl AsRef<str> for Syntax<'_> {
    fn as_ref(&self) -> &str {
        self.text()
    }
}

/// Sibling subtrees.
#[derive(Clone)]
pub(super) struct Children<'a> {
    source: &'a Source<'a>,
    piece: Piece,
    rest: &'a [FlatNode],
}

impl<'a> Children<'a> {
    #[inline]
    pub fn new(source: &'a Source<'a>, piece: Piece, nodes: &'a [FlatNode]) -> Self {
        Self { source, piece, rest: nodes }
    }

    /// The next one, which the grammar guarantees.
    #[inline]
    pub fn expect(&mut self) -> Syntax<'a> {
        self.next().expect("the grammar gives this node another child")
    }

    /// The next one, if it is of this rule.
    #[inline]
    pub fn accept(&mut self, rule: Rule) -> Option<Syntax<'a>> {
        if self.rest.first()?.rule == rule { self.next() } else { None }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Syntax<'a>;

    #[inline]
    fn next(&mut self) -> Option<Syntax<'a>> {
        let (subtree, rest) = self.rest.split_at(self.rest.first()?.size as usize);
        self.rest = rest;
        Some(Syntax::new(self.source, self.piece, subtree))
    }
}
