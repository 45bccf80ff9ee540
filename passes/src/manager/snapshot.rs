//! The text of each function at one moment, to compare with a later one.

use std::time::Duration;

use waveopt_ir::{Global, IndexMap, Module, text};

use super::Step;

/// The text of each defined function, with the revision of its body.
pub struct Snapshot(IndexMap<Global, (String, u64)>);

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
        let entry = |body: &waveopt_ir::Body| {
            (body.function(), (text::print_function(module, body.function()), body.revision()))
        };
        Self(module.bodies().map(entry).collect())
    }

    /// Catches up with `module` after `step`, and returns what changed: in function order, then the deleted.
    pub fn update(&mut self, module: &Module, step: &Step) -> Vec<Change> {
        let mut changes = Vec::new();
        for body in module.bodies() {
            let function = body.function();
            let (text, revision) = self.0.entry(function).or_default();
            // A module pass can change a function's text without editing its body.
            if !step.is_function_pass() || *revision != body.revision() {
                let new = text::print_function(module, function);
                *revision = body.revision();
                if *text != new {
                    changes.push(Change { function, old: std::mem::replace(text, new.clone()), new });
                }
            }
        }
        let deleted = self.0.extract_if(.., |&function, _| module.body(function).is_none());
        changes.extend(deleted.map(|(function, (old, _))| Change { function, old, new: String::new() }));
        changes
    }
}

/// A unified diff of two texts. Where finding the shortest would take long, it is a longer one.
pub fn diff(old: &str, new: &str) -> String {
    let mut config = similar::TextDiff::configure();
    config.timeout(Duration::from_millis(500)).diff_lines(old, new).unified_diff().to_string()
}
