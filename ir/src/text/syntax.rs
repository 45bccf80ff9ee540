//! Parse trees, flattened so that one tree serves every line of its shape.

use pest::Token;
use pest::iterators::Pairs;
pub(super) use waveopt_grammar::Rule;

/// A node, followed in its slice by its descendants. Positions count from the start of the parsed piece.
#[derive(Clone, Copy)]
pub(super) struct FlatNode {
    rule: Rule,
    /// The number of nodes in the subtree, this one included.
    size: u32,
    start: u32,
    end: u32,
}

/// Flattens pest's pairs, without comments.
pub(super) fn flatten(pairs: Pairs<'_, Rule>) -> Vec<FlatNode> {
    let tokens = pairs.tokens();
    let mut nodes: Vec<FlatNode> = Vec::with_capacity(tokens.len() / 2);
    // While a node is open, its `size` holds the index of its parent.
    let mut open = 0;
    for token in tokens {
        match token {
            Token::Start { rule: Rule::comment | Rule::EOI, .. }
            | Token::End { rule: Rule::comment | Rule::EOI, .. } => {}
            Token::Start { rule, pos } => {
                let parent = std::mem::replace(&mut open, nodes.len());
                nodes.push(FlatNode { rule, size: parent as u32, start: pos.pos() as u32, end: 0 });
            }
            Token::End { pos, .. } => {
                let size = (nodes.len() - open) as u32;
                nodes[open].end = pos.pos() as u32;
                open = std::mem::replace(&mut nodes[open].size, size) as usize;
            }
        }
    }
    nodes
}

/// A subtree, with the text that it applies to.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    /// The text from the start of the piece on.
    piece: &'a str,
    nodes: &'a [FlatNode],
}

impl<'a> Syntax<'a> {
    #[inline]
    pub fn new(piece: &'a str, nodes: &'a [FlatNode]) -> Self {
        Self { piece, nodes }
    }

    #[inline]
    pub fn rule(self) -> Rule {
        self.nodes[0].rule
    }

    #[inline]
    pub fn text(self) -> &'a str {
        &self.piece[self.range()]
    }

    pub fn nodes(self) -> &'a [FlatNode] {
        self.nodes
    }

    /// Where it is, from the start of the piece.
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.nodes[0].start as usize..self.nodes[0].end as usize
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
    piece: &'a str,
    rest: &'a [FlatNode],
}

impl<'a> Children<'a> {
    #[inline]
    pub fn new(piece: &'a str, nodes: &'a [FlatNode]) -> Self {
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
