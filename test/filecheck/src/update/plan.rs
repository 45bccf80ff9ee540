//! Decides which prefix checks each function, and where in the test file its block goes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::block::{Block, Surroundings};
use super::items::{Item, Key, items, type_names};
use super::naming::common_indices;
use crate::Diagnostic;

/// What one FileCheck command is to check.
pub(super) struct Expectation<'t> {
    /// Those of its prefixes that may be written.
    pub prefixes: Vec<&'t str>,
    order: Vec<Key<'t>>,
    blocks: FxHashMap<Key<'t>, Block<'t>>,
}

/// A block with its prefix and its place.
pub(super) struct Placed<'p> {
    pub prefix: &'p str,
    pub block: &'p Block<'p>,
    /// The index of the test file's line that it goes above, or none for the end of the file.
    pub above: Option<usize>,
}

impl<'t> Expectation<'t> {
    /// `sources` are the items of the test file, and `paths` those to keep out of the checks.
    pub fn new(
        prefixes: Vec<&'t str>,
        output: &'t str,
        sources: &[Item<'t>],
        paths: &[String],
        matches_full_lines: bool,
    ) -> Self {
        let items = items(output);
        if items.is_empty() {
            let blocks = [(Key::WHOLE_OUTPUT, Block::of_text(output, paths))].into_iter().collect();
            return Expectation { prefixes, order: vec![Key::WHOLE_OUTPUT], blocks };
        }
        let surroundings = Surroundings { type_names: type_names(output), matches_full_lines };
        let mut blocks: FxHashMap<_, _> =
            items.iter().map(|item| (item.key, Block::of_item(item, &surroundings))).collect();
        for source in sources.iter().filter(|source| source.key.occurrence == 0) {
            blocks.entry(source.key).or_insert_with(|| Block::of_absence(source));
        }
        Expectation { prefixes, order: items.iter().map(|item| item.key).collect(), blocks }
    }
}

/// The blocks to write, in the order of the output.
pub(super) fn plan<'p>(
    expectations: &'p [Expectation<'p>],
    sources: &[Item<'p>],
) -> Result<Vec<Placed<'p>>, Diagnostic> {
    let source_order: Vec<_> = sources.iter().map(|item| item.key).collect();
    // An item that is gone is looked for where it would be printed: globals come before functions.
    let (functions, globals): (Vec<_>, Vec<_>) = sources.iter().partition(|item| item.is_function);
    let printed_order: Vec<_> = globals.iter().chain(&functions).map(|item| item.key).collect();
    let orders = expectations.iter().map(|expectation| &expectation.order);
    let order = orders.chain([&printed_order]).fold(Vec::new(), |merged, more| merge(merged, more));

    // Blocks must stay in the output's order, so one that cannot sit above its own item goes with the next that can.
    let mut places = vec![None; order.len()];
    for (source, index) in common_indices(&source_order, &order) {
        places[index] = Some(sources[source].start);
    }
    for index in (1..order.len()).rev() {
        places[index - 1] = places[index - 1].or(places[index]);
    }

    let mut placed = Vec::new();
    for (key, above) in order.into_iter().zip(places) {
        placed.extend(choose_prefixes(expectations, key)?.into_iter().map(|(prefix, block)| Placed {
            prefix,
            block,
            above,
        }));
    }
    Ok(placed)
}

/// Adds the keys that `merged` lacks, each after the key that it follows in `more`.
fn merge<'k>(merged: Vec<Key<'k>>, more: &[Key<'k>]) -> Vec<Key<'k>> {
    let known: FxHashSet<_> = merged.iter().copied().collect();
    let mut followers = FxHashMap::<Option<Key>, Vec<Key>>::default();
    let mut previous = None;
    for &key in more {
        if known.contains(&key) {
            previous = Some(key);
        } else {
            followers.entry(previous).or_default().push(key);
        }
    }
    let mut result = followers.remove(&None).unwrap_or_default();
    for key in merged {
        result.push(key);
        result.extend(followers.remove(&Some(key)).unwrap_or_default());
    }
    result
}

/// Gives each command one block for `key`, under the prefix that it shares with most commands that agree with it.
fn choose_prefixes<'p>(all: &'p [Expectation<'p>], key: Key<'p>) -> Result<Vec<(&'p str, &'p Block<'p>)>, Diagnostic> {
    let mut chosen: Vec<(&str, &Block)> = Vec::new();
    for expectation in all {
        let is_covered = |other: &Expectation| chosen.iter().any(|(prefix, _)| other.prefixes.contains(prefix));
        let Some(block) = expectation.blocks.get(&key).filter(|_| !is_covered(expectation)) else { continue };
        let users = |prefix: &'p str| all.iter().filter(move |other| other.prefixes.contains(&prefix));
        let agrees = |other: &Expectation<'p>| {
            !is_covered(other) && other.blocks.get(&key).is_some_and(|own| own.lines == block.lines)
        };
        let usable = expectation.prefixes.iter().rev().filter(|prefix| users(prefix).all(agrees));
        let Some(prefix) = usable.max_by_key(|prefix| users(prefix).count()) else {
            let message =
                format!("the RUN lines that use {} disagree about {}", expectation.prefixes.join(" and "), key.name);
            return Err(Diagnostic::new(message).note("give each a prefix of its own too: --check-prefixes=CHECK,OWN"));
        };
        chosen.push((prefix, block));
    }
    Ok(chosen)
}
