//! Spares pest the items of a long list that have the same shape as an earlier one.
//!
//! A table of 100,000 structs, or a switch with as many cases, is one line with a handful of different items. pest
//! parses the line without its repeats, and each then gets a copy of the nodes of the item that it repeats.

use rustc_hash::FxHashMap;

use super::syntax::{Edge, Rule};

/// A shorter shape has too little to gain.
const SHORTEST_SHAPE: usize = 200;
/// Each list keeps this many items at its start, so that a rule that takes a fixed number never gets fewer.
const KEPT_ITEMS: usize = 3;
/// Lists nest, and an item is hashed once for each list around it.
const LONGEST_ITEM: usize = 4096;

/// An item of a list, with the comma before it, that was left out.
struct Repeat {
    /// Where it belongs in the abridged text.
    gap: u32,
    /// Where the item that it repeats starts in the whole text.
    source: u32,
    len: u32,
}

/// A shape without its repeats.
pub(super) struct Abridged {
    pub text: Vec<u8>,
    repeats: Vec<Repeat>,
}

/// What lies between two brackets, or outside all.
#[derive(Default)]
struct List<'s> {
    commas: usize,
    /// It holds the types and then the numbers of a `target(...)`, which no node tells apart.
    is_ordered: bool,
    /// Where the current item starts: in the whole text, in the abridged one and in its repeats.
    item: (usize, usize, usize),
    starts: FxHashMap<&'s [u8], usize>,
}

impl Abridged {
    /// `None` if nothing is left out. The last item of a list never is.
    pub fn new(shape: &[u8]) -> Option<Self> {
        if shape.len() < SHORTEST_SHAPE {
            return None;
        }
        let (mut text, mut repeats, mut copied) = (Vec::new(), Vec::new(), 0);
        let (mut list, mut outer) = (List::default(), Vec::new());
        for (position, &byte) in shape.iter().enumerate() {
            match byte {
                b'[' | b'{' | b'<' | b'(' if outer.len() > 4 * super::MAX_NESTING => return None,
                b'[' | b'{' | b'<' | b'(' => {
                    outer.push(std::mem::take(&mut list));
                    list.is_ordered = shape[..position].trim_ascii_end().ends_with(b"target");
                }
                b']' | b'}' | b'>' | b')' => list = outer.pop()?,
                b',' => {
                    text.extend_from_slice(&shape[std::mem::replace(&mut copied, position)..position]);
                    let (start, gap, earlier) = list.item;
                    // Outside brackets only a phi has a long list, and attachments may follow its last item.
                    let goes_on = !outer.is_empty() || shape[position..].starts_with(b", [");
                    if list.commas >= KEPT_ITEMS && goes_on && !list.is_ordered && position - start <= LONGEST_ITEM {
                        let source = *list.starts.entry(&shape[start..position]).or_insert(start);
                        if source != start {
                            text.truncate(gap);
                            repeats.truncate(earlier);
                            let [gap, source, len] = [gap, source, position - start].map(|number| number as u32);
                            repeats.push(Repeat { gap, source, len });
                        }
                    }
                    list.commas += 1;
                    list.item = (position, text.len(), repeats.len());
                }
                _ => {}
            }
        }
        repeats.first()?;
        text.extend_from_slice(&shape[copied..]);
        Some(Self { text, repeats })
    }

    /// The parse of the whole shape, from that of the abridged one. `None` if a repeat is not an item of a list.
    pub fn expand(&self, abridged: impl Iterator<Item = Edge>) -> Option<Vec<Edge>> {
        let (mut edges, mut open) = (Vec::new(), Vec::new());
        let (mut repeats, mut shift) = (self.repeats.iter().peekable(), 0);
        for edge in abridged {
            while let Some(repeat) = repeats.next_if(|repeat| repeat.gap < edge.position) {
                repeat.copy_edges(&mut edges, *open.last()?, repeat.gap + shift)?;
                shift += repeat.len;
            }
            let edge = Edge { position: edge.position + shift, ..edge };
            if edge.opens {
                open.push(edge);
            } else {
                open.pop();
            }
            edges.push(edge);
        }
        repeats.next().is_none().then_some(edges)
    }
}

impl Repeat {
    /// Adds the edges of the source again, for an item at `start` directly inside the node that `parent` opens.
    fn copy_edges(&self, edges: &mut Vec<Edge>, parent: Edge, start: u32) -> Option<()> {
        let after = |position| edges.partition_point(|edge| edge.position <= position);
        let (source, first) = (after(self.source)..after(self.source + self.len), edges.len());
        let is_child = |edge: &Edge, opens| edge.opens == opens && edge.depth == parent.depth.wrapping_add(1);
        let is_whole = match &edges[source.clone()] {
            [first, .., last] => is_child(first, true) && is_child(last, false),
            few => few.is_empty(),
        };
        if !is_whole || parent.position > self.source || !takes_items_in_any_order(parent.rule) {
            return None;
        }
        edges.extend_from_within(source);
        edges[first..].iter_mut().for_each(|edge| edge.position += start - self.source);
        Some(())
    }
}

fn takes_items_in_any_order(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        array | vector | structure | numbers | tuple | specialized | switch | phi | call_arguments | parameters | ty
    )
}

#[cfg(test)]
mod tests {
    use pest::Parser;
    use waveopt_grammar::Grammar;

    use super::*;
    use crate::text::syntax::edges;

    const CONSTANTS: &[&str] =
        &["i0 0", "i0 -0", "ptr @a", "%a { i0 0, ptr null }", "[0 x i0] [i0 0, i0 0, i0 0, i0 0, i0 0, i0 0]"];
    /// What comes before a list, its items, its separator and what comes after it.
    const LISTS: &[(&str, &[&str], &str, &str)] = &[
        ("@a = global [0 x %a] [", CONSTANTS, ", ", "], align 0"),
        ("@a = global <0 x i0> <", &["i0 0", "i0 -0"], ", ", ">"),
        ("%a = type { ", &["i0", "i0*", "{ ptr, i0 }"], ", ", " }"),
        ("%a = phi i0 ", &["[ 0, %a ]", "[ %0, %0 ]", "[ undef, %a ]"], ", ", ", !dbg !0"),
        ("switch i0 %a, label %a [\n", &["i0 0, label %a", "i0 -0, label %0"], "\n", "\n]"),
        ("!0 = !{", &["!0", "null", "i0 0", "!\"\""], ", ", "}"),
        ("call void @a(", &["i0 %a", "ptr noundef @a"], ", ", ", ...)"),
    ];
    const STRAYS: &[&str] = &["0", "...", "!dbg !0", "%a", "i0 0", "[ 0, %a ]", "label %a", "]", "[", ""];

    fn parse(text: &[u8]) -> Option<Vec<Edge>> {
        Some(edges(Grammar::parse(Rule::piece, str::from_utf8(text).unwrap()).ok()?).collect())
    }

    /// Panics if the line is then read otherwise than pest reads all of it.
    fn is_read_abridged(line: &str) -> bool {
        let expanded = Abridged::new(line.as_bytes()).and_then(|short| short.expand(parse(&short.text)?.into_iter()));
        assert!(expanded.is_none() || expanded == parse(line.as_bytes()), "{line} is misread");
        expanded.is_some()
    }

    #[test]
    fn an_expanded_parse_is_what_pest_makes_of_the_whole_line() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..1400 {
            let (before, kinds, separator, after) = LISTS[round % LISTS.len()];
            let mut items: Vec<_> = (0..random.usize(60..90)).map(|_| *random.choice(kinds).unwrap()).collect();
            let strays = random.usize(..4);
            for _ in 0..strays {
                items.insert(random.usize(..items.len()), random.choice(STRAYS).unwrap());
            }
            let line = format!("{before}{}{after}", items.join(separator));
            assert!(is_read_abridged(&line) || strays > 0, "{line} is parsed whole");
        }
    }

    #[test]
    fn an_item_is_not_repeated_where_it_means_something_else() {
        let (start, phi) = ("i0 0, ".repeat(40), "[ 0, %a ], ".repeat(20));
        for line in [
            // Numbers come after the values or the types.
            format!("@a = global i0 extractvalue ({start}0, i0 0, 0)"),
            format!("@a = external global target(\"\", {}0, i0, 0)", "i0, ".repeat(60)),
            // The comma of an `asm` parts no items.
            format!("call void @a({start}ptr asm \"\", \"\", i0 0, \"\", i0 -0)"),
            // The item belongs to another instruction.
            format!("store {}[0 x i0] %a %a = phi i0 {phi}[0 x i0] %a, [ 0, %a ]", "[0 x i0] %a, ".repeat(4)),
        ] {
            assert!(!is_read_abridged(&line), "{line} is accepted");
        }
    }
}
