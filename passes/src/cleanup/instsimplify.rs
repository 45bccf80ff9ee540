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

use waveopt_ir::Editor;

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::dead::erase_dead;
use crate::util::simplify::simplify;

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("instsimplify", "Fold constants and remove identities", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let dominators = pass.analyses.dominators(ed);
    let mut settled = ed.inst_map(false);
    // A queue, so that a wide phi is read again once for each round of changes and not once for each input.
    let mut pending: VecDeque<_> = pass.analyses.cfg(ed).rpo().iter().flat_map(|&block| ed.insts(block)).collect();
    let (mut unused, mut simplified) = (Vec::new(), 0);
    while let Some(inst) = pending.pop_front() {
        settled[inst] = true;
        if !ed.is_used(inst) {
            unused.push(inst);
        } else if let Some(value) = simplify(ed.cx, ed, Some(&dominators), inst) {
            pending.extend(ed.users(inst).filter(|&user| user != inst && std::mem::take(&mut settled[user])));
            unused.extend(ed.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            ed.replace_and_erase(inst, value);
            simplified += 1;
        }
    }
    pass.report.count("instructions simplified", simplified);
    pass.report.count("dead instructions erased", erase_dead(ed, &mut unused));
    Ok(())
}
