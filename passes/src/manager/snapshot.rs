//! The text of each function at one moment, to compare with a later one.

use std::time::Duration;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use waveopt_ir::{Global, IndexMap, Module, Value, text};

/// The text of each defined function.
pub struct Snapshot(IndexMap<Global, String>);

/// A function that a step changed. Its text is empty while it has no body.
pub struct Change {
    /// The function.
    pub function: Global,
    /// Its text before.
    pub old: String,
    /// Its text after.
    pub new: String,
}

impl Snapshot {
    /// Prints the functions of `module`.
    pub fn new(module: &Module) -> Self {
        Self(module.bodies().map(|body| (body.function(), text::print_function(module, body.function()))).collect())
    }

    /// Catches up with `module`, and returns what changed: in function order, then the deleted.
    pub fn update(&mut self, module: &Module) -> Vec<Change> {
        let Self(mut old) = std::mem::replace(self, Self::new(module));
        let mut changes = Vec::new();
        for (&function, new) in &self.0 {
            let old = old.get_mut(&function).map(std::mem::take).unwrap_or_default();
            changes.extend((old != *new).then(|| Change { function, old, new: new.clone() }));
        }
        let deleted = old.into_iter().filter(|(function, _)| !self.0.contains_key(function));
        changes.extend(deleted.map(|(function, old)| Change { function, old, new: String::new() }));
        changes
    }
}

/// Names unnamed values after the number that they first had, as in `%_12`.
///
/// Erasing one instruction renumbers all that follow, so a diff of the plain text marks nearly every line.
#[derive(Default)]
pub struct StableNames(FxHashMap<Global, IndexSet<Value>>);

impl StableNames {
    /// A copy of `module` in which every value of a function has a name, the same as in the earlier copies.
    pub fn apply(&mut self, module: &Module) -> Module {
        let mut copy = module.clone();
        for mut ed in copy.editors() {
            let (numbers, locals) = (self.0.entry(ed.function()).or_default(), text::Locals::of(&ed));
            let in_blocks =
                ed.blocks().flat_map(|block| std::iter::once(block.into()).chain(ed.insts(block).map(Value::from)));
            let values = ed.args().map(Value::from).chain(in_blocks);
            for value in values.filter(|&value| locals.number(&ed, value).is_some()).collect::<Vec<_>>() {
                ed.set_name(value, format!("_{}", numbers.insert_full(value).0));
            }
        }
        copy
    }
}

/// A unified diff of two texts. Where finding the shortest would take long, it is a longer one.
pub fn diff(old: &str, new: &str) -> String {
    let mut config = similar::TextDiff::configure();
    config.timeout(Duration::from_millis(500)).diff_lines(old, new).unified_diff().to_string()
}
