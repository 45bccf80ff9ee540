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

/// A piece of the text.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    /// From the start of the piece on.
    pub text: &'a str,
    /// After so many cuts, how far right of its shape the piece lies. The first is zero.
    pub shifts: &'a [u16],
}

impl<'a> Piece<'a> {
    /// A text that pest saw as it is.
    pub const fn uncut(text: &'a str) -> Self {
        Self { text, shifts: &[0] }
    }
}

/// Flattens pest's pairs, without comments.
pub(super) fn flatten(pairs: Pairs<'_, Rule>, cuts: &[u32]) -> Vec<FlatNode> {
    let tokens = pairs.tokens();
    let mut nodes: Vec<FlatNode> = Vec::with_capacity(tokens.len() / 2);
    // While a node is open, its `size` holds the index of its parent.
    let mut open = 0;
    let cuts_before = |position: usize| cuts.partition_point(|&cut| cut as usize <= position) as u16;
    for token in tokens {
        match token {
            Token::Start { rule: Rule::comment | Rule::EOI, .. }
            | Token::End { rule: Rule::comment | Rule::EOI, .. } => {}
            Token::Start { rule, pos } => {
                let parent = std::mem::replace(&mut open, nodes.len());
                let (start, cuts_before_start) = (pos.pos() as u32, cuts_before(pos.pos()));
                nodes.push(FlatNode {
                    rule,
                    size: parent as u32,
                    start,
                    end: 0,
                    cuts_before_start,
                    cuts_before_end: 0,
                });
            }
            Token::End { pos, .. } => {
                let size = (nodes.len() - open) as u32;
                (nodes[open].end, nodes[open].cuts_before_end) = (pos.pos() as u32, cuts_before(pos.pos()));
                open = std::mem::replace(&mut nodes[open].size, size) as usize;
            }
        }
    }
    nodes
}

/// A subtree, with the text that it applies to.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    piece: &'a Piece<'a>,
    nodes: &'a [FlatNode],
}

impl<'a> Syntax<'a> {
    #[inline]
    pub fn new(piece: &'a Piece<'a>, nodes: &'a [FlatNode]) -> Self {
        Self { piece, nodes }
    }

    #[inline]
    pub fn rule(self) -> Rule {
        self.nodes[0].rule
    }

    #[inline]
    pub fn text(self) -> &'a str {
        &self.piece.text[self.range()]
    }

    pub fn nodes(self) -> &'a [FlatNode] {
        self.nodes
    }

    /// Where it is, from the start of the piece.
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        let (node, shift) = (self.nodes[0], |cuts: u16| usize::from(self.piece.shifts[usize::from(cuts)]));
        node.start as usize + shift(node.cuts_before_start)..node.end as usize + shift(node.cuts_before_end)
    }

    #[inline]
    pub fn children(self) -> Children<'a> {
        Children::new(self.piece, &self.nodes[1..])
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
        (0..self.nodes.len()).map(move |index| Self::new(self.piece, subtree(index)))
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
    piece: &'a Piece<'a>,
    rest: &'a [FlatNode],
}

impl<'a> Children<'a> {
    #[inline]
    pub fn new(piece: &'a Piece<'a>, nodes: &'a [FlatNode]) -> Self {
        Self { piece, rest: nodes }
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
        Some(Syntax::new(self.piece, subtree))
    }
}
