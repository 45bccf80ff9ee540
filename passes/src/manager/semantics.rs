//! `-check-semantics`: runs the module before and after each pass, and blames the first that changes its behaviour.

use waveopt_ir::Module;
use waveopt_ir::exec::{EquivOptions, Verdict, equiv};

use super::{Observer, PassError, PassResult, Step};

/// An [`Observer`] that fails a pass whose output does not behave as its input.
pub struct SemanticsCheck {
    options: EquivOptions,
    before: Option<Module>,
    /// One for each pass of which it could not tell.
    pub warnings: Vec<String>,
}

impl Default for SemanticsCheck {
    fn default() -> Self {
        Self::new(EquivOptions::default())
    }
}

impl SemanticsCheck {
    /// A check that looks as hard as `options` say, at the functions that each pass affects.
    pub fn new(options: EquivOptions) -> Self {
        Self { options: EquivOptions { only_changed: true, ..options }, before: None, warnings: Vec::new() }
    }
}

impl Observer for SemanticsCheck {
    fn before(&mut self, _step: &Step, module: &Module) -> PassResult {
        self.before = Some(module.clone());
        Ok(())
    }

    fn after(&mut self, step: &Step, module: &Module) -> PassResult {
        let Some(before) = self.before.take().filter(|before| before.bodies().next().is_some()) else { return Ok(()) };
        match equiv(&before, module, &self.options).verdict {
            Verdict::Same => {}
            Verdict::Unknown(reason) => {
                self.warnings
                    .push(format!("could not tell whether pass `{}` kept the behaviour: {reason}", step.name()));
            }
            Verdict::Different(difference) => {
                return Err(PassError::internal(format!("it changed the behaviour of {difference}")));
            }
        }
        Ok(())
    }
}
