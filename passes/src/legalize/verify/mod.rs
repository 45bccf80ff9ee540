//! `dxil-verify`: checks a module against the rules of DXC's validator that a pass can break or mend.
//!
//! Each rule has the validator's name for it. A module with no `dx.shaderModel` is held only to the rules on vectors,
//! arrays, instructions, operations and reducibility. A `lib_6_x`, which is never validated, need only be reducible.

mod body;
mod module;
mod types;

use std::fmt;

use waveopt_ir::dxil::Target;
use waveopt_ir::text::{describe, global_text};
use waveopt_ir::{Global, Inst, Module};

use crate::manager::{ModuleContext, Pass, PassError, PassInfo};

/// The pass.
pub const PASS: PassInfo = PassInfo::new("dxil-verify", "Checks that the target allows the module", |_| {
    Pass::module(|module: &mut Module, pass: &mut ModuleContext<'_>| {
        verify(module, pass.target).map_err(PassError::new)
    })
});

/// Only so many violations are spelled out.
const MOST_SHOWN: usize = 20;

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The validator's name for the rule, such as `Types.NoVector`.
    pub rule: &'static str,
    /// What is wrong.
    pub problem: String,
    /// The function and the instruction, the global, or nothing for the module as a whole.
    pub place: String,
    /// The pass that would mend it, if there is one.
    pub fix: Option<&'static str>,
}

/// Why a module is not valid DXIL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Violations {
    /// What it was checked against.
    pub target: Target,
    /// The first few, in the order of the text.
    pub shown: Vec<Violation>,
    /// How many there are in all.
    pub count: usize,
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the module is not valid DXIL for {}", self.target)?;
        for Violation { rule, problem, place, fix } in &self.shown {
            write!(f, "\n{problem} [{rule}]")?;
            if !place.is_empty() {
                write!(f, "\n  in {place}")?;
            }
            if let Some(fix) = fix {
                write!(f, "\n  fix: run `{fix}`")?;
            }
        }
        match self.count - self.shown.len() {
            0 => Ok(()),
            more => write!(f, "\n... and {more} more"),
        }
    }
}

#[derive(Clone, Copy)]
enum Place {
    Module,
    Global(Global),
    Inst(Global, Inst),
}

/// A rule's name, and the pass that mends what breaks it.
#[derive(Clone, Copy)]
struct Rule(&'static str, Option<&'static str>);

struct Checker<'m> {
    module: &'m Module,
    target: Target,
    /// Whether the module says that it is DXIL, so that all the rules apply.
    is_shader: bool,
    found: Violations,
}

impl Checker<'_> {
    fn report(&mut self, place: Place, Rule(rule, fix): Rule, problem: impl FnOnce() -> String) {
        self.found.count += 1;
        if self.found.shown.len() == MOST_SHOWN {
            return;
        }
        let cx = &self.module.cx;
        let name = |global| global_text(cx, global);
        let place = match place {
            Place::Module => String::new(),
            Place::Global(global) => name(global),
            Place::Inst(function, inst) => {
                let line = self.module.body(function).map(|body| describe(cx, body, inst)).unwrap_or_default();
                format!("{}: {}", name(function), line.trim())
            }
        };
        self.found.shown.push(Violation { rule, problem: problem(), place, fix });
    }
}

/// Checks a module that the IR verifier accepts.
pub fn verify(module: &Module, target: Target) -> Result<(), Violations> {
    let found = Violations { target, shown: Vec::new(), count: 0 };
    let mut checker = Checker { module, target, is_shader: target.stage.is_some(), found };
    checker.check_module();
    if checker.found.count == 0 { Ok(()) } else { Err(checker.found) }
}
