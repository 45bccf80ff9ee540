//! Names the variables of new check lines, keeping the names that the old lines had.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp};

use super::block::{Block, Token};
use super::ownership::Existing;
use crate::check::pattern::variable_block_end;

/// Past this, the rest of two unrelated sequences is taken to differ.
const DIFF_PATIENCE: Duration = Duration::from_secs(5);

/// The pairs of indices at which a longest common subsequence lies in `old` and in `new`.
pub(super) fn common_indices<T: Ord + std::hash::Hash>(
    old: &[T],
    new: &[T],
) -> impl Iterator<Item = (usize, usize)> + use<T> {
    let deadline = Some(Instant::now() + DIFF_PATIENCE);
    let runs = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline).into_iter();
    runs.filter(|run| matches!(run, DiffOp::Equal { .. })).flat_map(|run| run.old_range().zip(run.new_range()))
}

/// For each block of one prefix, the name of each variable.
///
/// Old and new lines are aligned with their variables left out, and a line that stays passes its names on.
pub(super) fn variable_names(blocks: &[&Block], prefix: &str, existing: &Existing) -> Vec<Vec<String>> {
    let old = existing.patterns_of(prefix);
    let (old_shapes, old_variables): (Vec<_>, Vec<_>) = old.iter().map(|pattern| take_out_variables(pattern)).unzip();
    let lines: Vec<_> = blocks
        .iter()
        .enumerate()
        .flat_map(|(index, block)| block.lines.iter().map(move |line| (index, line)))
        .collect();
    let new_shapes: Vec<_> = lines.iter().map(|(_, line)| take_out_variables(&line.pattern(|_| "V")).0).collect();

    let mut names: Vec<_> = blocks.iter().map(|block| vec![String::new(); block.values.len()]).collect();
    let mut taken = vec![FxHashSet::default(); blocks.len()];
    for (old_index, new_index) in common_indices(&old_shapes, &new_shapes) {
        let (block, line) = lines[new_index];
        let values = line
            .tokens
            .iter()
            .filter_map(|token| if let Token::Variable(value, _) = token { Some(*value) } else { None });
        for (value, &Variable { name, .. }) in values.zip(&old_variables[old_index]) {
            if names[block][value].is_empty() && taken[block].insert(name.to_owned()) {
                names[block][value] = name.to_owned();
            }
        }
    }
    for ((block, names), taken) in blocks.iter().zip(&mut names).zip(&mut taken) {
        for (value, name) in block.values.iter().zip(names).filter(|(_, name)| name.is_empty()) {
            *name = fresh_name(value, taken, existing);
        }
    }
    names
}

/// A string variable's block. A use has an empty regex.
pub(super) struct Variable<'p> {
    pub name: &'p str,
    pub regex: &'p str,
}

/// The pattern with each string variable's block emptied, and what was in them.
pub(super) fn take_out_variables(pattern: &str) -> (String, Vec<Variable<'_>>) {
    let (mut shape, mut variables, mut rest) = (String::new(), Vec::new(), pattern.trim());
    while let Some((before, inner)) = rest.split_once("[[")
        && let Ok(end) = variable_block_end(inner)
    {
        let block = &inner[..end];
        let (name, regex) = block.split_once(':').unwrap_or((block, ""));
        let is_variable = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        shape.extend([before, "[[", if is_variable { "" } else { block }, "]]"]);
        variables.extend(is_variable.then_some(Variable { name, regex }));
        rest = &inner[end + 2..];
    }
    (shape + rest, variables)
}

fn fresh_name(value: &str, taken: &mut FxHashSet<String>, existing: &Existing) -> String {
    let letters = value.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
    let letters: String = letters.collect();
    let stem = match letters.trim_matches('_') {
        stem if stem.starts_with(|c: char| c.is_ascii_alphabetic()) => stem.to_owned(),
        stem => format!("TMP{stem}"),
    };
    let (mut name, mut number) = (stem.clone(), 0);
    while existing.reserves(&name) || !taken.insert(name.clone()) {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}
