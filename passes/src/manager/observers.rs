//! The observers behind `-verify-each`, `-opt-bisect-limit` and the `-print-*` options.

use waveopt_ir::{Module, text, verify};

use super::snapshot::{Change, Snapshot, diff};
use super::{Observer, PassError, PassResult, Step};

/// Verifies the module after every step, so that invalid IR is blamed on the pass that made it.
pub struct VerifyEach;

impl Observer for VerifyEach {
    fn after(&mut self, _: &Step, module: &Module) -> PassResult {
        verify::verify(module).map_err(|errors| PassError::internal(format!("it left invalid IR:\n{errors}")))
    }
}

/// Numbers each run of a pass on a function or the module from 1, and skips those past a limit.
pub struct Bisect<'a> {
    limit: Option<u64>,
    runs: u64,
    log: &'a dyn Fn(&str),
}

impl<'a> Bisect<'a> {
    /// Tells `log` of each decision, in LLVM's words.
    pub fn new(limit: Option<u64>, log: &'a dyn Fn(&str)) -> Self {
        Self { limit, runs: 0, log }
    }
}

impl Observer for Bisect<'_> {
    fn allows(&mut self, step: &Step, function: Option<&str>) -> bool {
        self.runs += 1;
        let runs = self.limit.is_none_or(|limit| self.runs <= limit);
        let (not, unit) = (if runs { "" } else { "NOT " }, function.unwrap_or("[module]").escape_debug());
        (self.log)(&format!("BISECT: {not}running pass ({}) {} on {unit}\n", self.runs, step.name()));
        runs
    }
}

/// What a [`Printer`] prints.
#[derive(Clone, Debug, Default)]
pub struct Print {
    /// The passes before which to print.
    pub before: Vec<&'static str>,
    /// The passes after which to print.
    pub after: Vec<&'static str>,
    /// Whether and how to print what each pass changed.
    pub changes: Option<Changes>,
    /// The functions to print. If empty, all are, and a module pass shows the whole module.
    pub functions: Vec<String>,
}

/// How to show a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    /// The function or module as it now is.
    Whole,
    /// A unified diff.
    Diff,
}

/// Prints IR between passes, under LLVM's headings.
pub struct Printer<'a> {
    print: &'a Print,
    log: &'a dyn Fn(&str),
    old: Old,
}

/// The text before the current step, when changes are printed.
enum Old {
    Nothing,
    Functions(Snapshot),
    Module(String),
}

impl<'a> Printer<'a> {
    /// Prints to `log`.
    pub fn new(print: &'a Print, log: &'a dyn Fn(&str)) -> Self {
        Self { print, log, old: Old::Nothing }
    }

    fn by_function(&self, step: &Step) -> bool {
        step.is_function_pass() || !self.print.functions.is_empty()
    }

    fn show(&self, when: &str, step: &Step, function: Option<&str>, text: &str) {
        let wanted = &self.print.functions;
        if function.is_none_or(|function| wanted.is_empty() || wanted.iter().any(|name| name == function)) {
            let unit = function.unwrap_or("[module]").escape_debug();
            (self.log)(&format!("; *** IR Dump {when} {} on {unit} ***\n{text}", step.name()));
        }
    }

    fn dump(&self, when: &str, step: &Step, module: &Module) {
        if !self.by_function(step) {
            return self.show(when, step, None, &text::print(module));
        }
        for function in module.defined_functions() {
            self.show(when, step, Some(&module.cx.global_label(function)), &text::print_function(module, function));
        }
    }

    fn show_change(&self, step: &Step, function: Option<&str>, old: &str, new: &str) {
        match self.print.changes {
            Some(Changes::Diff) => self.show("After", step, function, &diff(old, new)),
            _ if new.is_empty() => self.show("After", step, function, "; The body is deleted.\n"),
            _ => self.show("After", step, function, new),
        }
    }
}

impl Observer for Printer<'_> {
    fn before(&mut self, step: &Step, module: &Module) -> PassResult {
        match (&self.old, self.by_function(step)) {
            _ if self.print.changes.is_none() => {}
            (Old::Functions(_), true) | (Old::Module(_), false) => {}
            (_, true) => self.old = Old::Functions(Snapshot::new(module)),
            (_, false) => self.old = Old::Module(text::print(module)),
        }
        if self.print.before.contains(&step.name()) {
            self.dump("Before", step, module);
        }
        Ok(())
    }

    fn after(&mut self, step: &Step, module: &Module) -> PassResult {
        match &mut self.old {
            Old::Nothing => {}
            Old::Functions(snapshot) => {
                for Change { function, old, new } in snapshot.update(module) {
                    self.show_change(step, Some(&module.cx.global_label(function)), &old, &new);
                }
            }
            Old::Module(text) => {
                let new = text::print(module);
                let old = std::mem::replace(text, new.clone());
                if old != new {
                    self.show_change(step, None, &old, &new);
                }
            }
        }
        if self.print.after.contains(&step.name()) {
            self.dump("After", step, module);
        }
        Ok(())
    }
}
