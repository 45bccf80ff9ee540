//! Shrinks a module while a test still holds of it.
//!
//! Each kind of cut lists its targets, and is tried on a run of them at a time. The runs start as the whole list and
//! halve down to single targets. Every kind is tried at one length before any goes on to the next, so that a long
//! chain which one kind cannot cut costs it only a few tests before another kind can.
//!
//! A candidate reaches the test only if it is smaller than the best so far, new, and valid IR once printed and read
//! back. What the test saw is therefore exactly what a file of that text gives.

mod control;
mod globals;
mod signatures;
mod trimmings;
mod values;

use std::hash::BuildHasher;

use rustc_hash::FxHashSet;
use waveopt_ir::{Body, Context, Editor, Global, Module, Type, text, verify};

use crate::manager::Size;

/// A valid module and its text.
pub struct Candidate {
    /// The text.
    pub text: String,
    /// What the text parses to.
    pub module: Module,
}

impl Candidate {
    /// Prints `module` and reads it back. `None` if that is not valid IR.
    pub fn new(mut module: Module) -> Option<Self> {
        module.cx.header.module_id = None;
        verify::verify(&module).ok()?;
        Self::of_text(text::print(&module))
    }

    fn of_text(text: String) -> Option<Self> {
        let mut module = text::parse(text.as_bytes(), "").ok()?;
        module.cx.header.module_id = None;
        verify::verify(&module).is_ok().then_some(Self { text, module })
    }
}

/// Returns the smallest module found for which `test` holds, which it must of `start`.
///
/// Each candidate for which `test` holds is the best so far. An error from `test` ends the search.
pub fn reduce<E>(start: Candidate, mut test: impl FnMut(&Candidate) -> Result<bool, E>) -> Result<Candidate, E> {
    let weight = weigh(&start.module, &start.text);
    let mut search = Search { best: start, weight, tried: FxHashSet::default(), test: &mut test };
    // Debug information and the like would slow every later test, and seldom matter.
    search.try_cuts(TRIMMINGS, 1)?;
    while search.sweep(STRUCTURE)? | search.sweep(TRIMMINGS)? {}
    Ok(search.best)
}

/// The cuts that remove code, those that remove most first.
const STRUCTURE: &[&dyn Cut] = &[
    &globals::BODIES,
    &globals::UNUSED,
    &values::DEAD,
    &control::TAKE_FIRST,
    &control::TAKE_LAST,
    &control::RETURN,
    &control::MERGE,
    &values::TO_ZERO,
    &values::TO_FIRST_OPERAND,
    &values::TO_LAST_OPERAND,
    &values::TO_NEAREST,
    &values::TO_ONE,
    &signatures::TO_ARGUMENTS,
];

/// The cuts that leave the number of instructions as it is.
const TRIMMINGS: &[&dyn Cut] = &[
    &trimmings::DEBUG_INFO,
    &trimmings::NAMED_METADATA,
    &trimmings::INSTRUCTIONS,
    &trimmings::PROPERTIES,
    &trimmings::HEADER,
    &globals::INITIALIZERS,
    &globals::UNUSED,
    &control::CASES,
    &values::OPERANDS,
    &signatures::EARLY_RETURNS,
    &signatures::RESULTS,
    &signatures::ARGUMENTS,
    &trimmings::NAMES,
];

/// One kind of cut.
trait Cut {
    fn count(&self, module: &Module) -> usize;
    /// Cuts these of the targets, as counted in `module`.
    fn apply(&self, module: &mut Module, targets: std::ops::Range<usize>);
}

/// A cut of things that belong to the module.
struct ModuleCut<T> {
    targets: fn(&Module) -> Vec<T>,
    cut: fn(&mut Module, &[T]),
}

impl<T> Cut for ModuleCut<T> {
    fn count(&self, module: &Module) -> usize {
        (self.targets)(module).len()
    }

    fn apply(&self, module: &mut Module, targets: std::ops::Range<usize>) {
        let all = (self.targets)(module);
        (self.cut)(module, &all[targets]);
    }
}

/// A cut of things inside functions.
struct BodyCut<T> {
    targets: fn(&Context, &Body) -> Vec<T>,
    cut: fn(&mut Editor<'_>, &[T]),
}

impl<T> Cut for BodyCut<T> {
    fn count(&self, module: &Module) -> usize {
        module.bodies().map(|body| (self.targets)(&module.cx, body).len()).sum()
    }

    fn apply(&self, module: &mut Module, targets: std::ops::Range<usize>) {
        let mut passed = 0;
        for mut ed in module.editors() {
            let own = (self.targets)(ed.cx, &ed);
            let place = |index: usize| index.saturating_sub(passed).min(own.len());
            let chosen = &own[place(targets.start)..place(targets.end)];
            if !chosen.is_empty() {
                (self.cut)(&mut ed, chosen);
            }
            passed += own.len();
        }
    }
}

/// Instructions, blocks, operands that are not constants, and bytes. Each accepted candidate weighs less than the
/// last, so the search ends.
type Weight = (usize, usize, usize, usize);

fn weigh(module: &Module, text: &str) -> Weight {
    let Size { instructions, blocks } = Size::of(module);
    let operands = module.bodies().flat_map(|body| body.all_insts().flat_map(|inst| body.operands(inst)));
    (instructions, blocks, operands.filter(|operand| !operand.is_const()).count(), text.len())
}

struct Search<'a, E> {
    best: Candidate,
    weight: Weight,
    /// Hashes of the texts that have been judged.
    tried: FxHashSet<u64>,
    test: &'a mut dyn FnMut(&Candidate) -> Result<bool, E>,
}

impl<E> Search<'_, E> {
    /// Tries `cuts` on ever shorter runs of targets, and says whether anything was gained.
    fn sweep(&mut self, cuts: &[&dyn Cut]) -> Result<bool, E> {
        let before = self.weight;
        for parts in (0..usize::BITS).map(|doublings| 1 << doublings) {
            if self.try_cuts(cuts, parts)? <= 1 {
                break;
            }
        }
        Ok(self.weight < before)
    }

    /// Tries each cut on each of about `parts` runs, and returns the length of the longest run.
    fn try_cuts(&mut self, cuts: &[&dyn Cut], parts: usize) -> Result<usize, E> {
        let mut longest = 0;
        for cut in cuts {
            let mut end = cut.count(&self.best.module);
            let length = end.div_ceil(parts);
            longest = longest.max(length);
            // Backwards, so that users go before what they use and earlier targets keep their numbers.
            while end > 0 {
                let start = end.saturating_sub(length);
                let mut module = self.best.module.clone();
                cut.apply(&mut module, start..end);
                end = if self.consider(&module)? { start.min(cut.count(&self.best.module)) } else { start };
            }
        }
        Ok(longest)
    }

    fn consider(&mut self, module: &Module) -> Result<bool, E> {
        if verify::verify(module).is_err() {
            return Ok(false);
        }
        let text = text::print(module);
        let weight = weigh(module, &text);
        if weight >= self.weight || !self.tried.insert(rustc_hash::FxBuildHasher.hash_one(&text)) {
            return Ok(false);
        }
        let Some(candidate) = Candidate::of_text(text) else { return Ok(false) };
        let holds = (self.test)(&candidate)?;
        if holds {
            (self.best, self.weight) = (candidate, weight);
        }
        Ok(holds)
    }
}

/// Whether a `blockaddress` names one of the function's blocks, which must then stay.
fn has_address_taken(module: &Module, function: Global) -> bool {
    module.body(function).is_some_and(|body| body.blocks().any(|block| body.is_address_taken(block)))
}

/// Whether a value of this type can be replaced by zero.
fn has_zero(cx: &Context, ty: Type) -> bool {
    let scalar = cx.scalar_type(ty);
    cx.int_bits(scalar).is_some() || cx.float_kind(scalar).is_some() || cx.is_pointer(scalar) || cx.is_aggregate(ty)
}
