//! `instsimplify`: folds constants, and replaces an instruction by a value that already exists.
//!
//! ```text
//!   %a = mul i32 6, 7
//!   %b = xor i32 %x, %x         =>      ret i32 42
//!   %c = add i32 %a, %b
//!   ret i32 %c
//! ```
//!
//! The rules are in [`crate::util::simplify`]. No instruction is added and no edge changes, so no operation changes
//! its lanes. Blocks are visited with definitions first; only what a change reaches through a phi is visited again.

use std::collections::VecDeque;

use waveopt_ir::analysis::Dominators;
use waveopt_ir::{Editor, HandleMap, Inst, Type};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::dead::erase_dead;
use crate::util::simplify::simplify;

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("instsimplify", "Fold constants and remove identities", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let dominators = pass.analyses.dominators(ed);
    let mut walk = Walk {
        dominators: &dominators,
        settled: ed.inst_map(false),
        again: VecDeque::new(),
        unused: Vec::new(),
        simplified: 0,
    };
    for &block in pass.analyses.cfg(ed).rpo() {
        let mut next = ed.first_inst(block);
        while let Some(inst) = next {
            next = ed.next_inst(inst);
            walk.visit(ed, inst);
        }
    }
    while let Some(inst) = walk.again.pop_front() {
        walk.visit(ed, inst);
    }
    pass.report.count("instructions simplified", walk.simplified);
    pass.report.count("dead instructions erased", erase_dead(ed, &mut walk.unused));
    Ok(())
}

struct Walk<'a> {
    dominators: &'a Dominators,
    /// Visited, and not waiting in `again`.
    settled: HandleMap<Inst, bool>,
    /// A queue, so that a wide phi is read again once for each round of changes and not once for each input.
    again: VecDeque<Inst>,
    unused: Vec<Inst>,
    simplified: usize,
}

impl Walk<'_> {
    #[inline]
    fn visit(&mut self, ed: &mut Editor<'_>, inst: Inst) {
        self.settled[inst] = true;
        if !ed.is_used(inst) {
            self.unused.extend((ed.inst(inst).ty != Type::VOID).then_some(inst));
        } else if let Some(value) = simplify(ed.cx, ed, Some(self.dominators), inst) {
            self.again.extend(ed.users(inst).filter(|&user| user != inst && std::mem::take(&mut self.settled[user])));
            self.unused.extend(ed.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            ed.replace_and_erase(inst, value);
            self.simplified += 1;
        }
    }
}
