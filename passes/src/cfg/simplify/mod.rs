//! `simplifycfg`: removes the blocks and branches that do nothing.
//!
//! ```text
//! a: br %c, b, d                       a: %x = select %c, 1, 2
//! b: br d                        =>       ret %x
//! d: %x = phi [1, b], [2, a]; ret %x
//! ```
//!
//! The lanes that run a block together depend only on the loops around it. So this never copies a block or threads
//! an edge past one, never removes a loop's header, and folds a constant branch only if no convergent operation
//! drops out of a loop by it.

mod constants;
mod local;
mod phi_table;

use waveopt_ir::Editor;
use waveopt_ir::analysis::nest::BranchKind;

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::edges::remove_unreachable_blocks;
use local::Simplifier;

pub const PASS: PassInfo =
    PassInfo::new("simplifycfg", "Remove empty blocks, dead blocks and needless branches", |_| Pass::function(run));

/// Each round is linear. Only a chain of constant branches, each decided by the one before, needs more than a few.
const MOST_ROUNDS: usize = 16;

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let (blocks, start) = (ed.block_count(), ed.cfg_revision());
    for _ in 0..MOST_ROUNDS {
        if ed.block_count() == 1 {
            break;
        }
        let revision = ed.revision();
        constants::fold_branches(ed, pass);
        remove_unreachable_blocks(ed, pass.analyses);
        Simplifier::new(pass.analyses.cycles(ed), pass.effects).run(ed, &pass.analyses.cfg(ed));
        if ed.revision() == revision {
            break;
        }
    }
    if ed.cfg_revision() != start {
        // What is left of a nest's annotations would mislead.
        for terminator in ed.blocks().filter_map(|block| ed.terminator(block)).collect::<Vec<_>>() {
            if BranchKind::of(ed.cx, ed, terminator) != Ok(None) {
                ed.set_attachment(terminator, BranchKind::ATTACHMENT, None);
            }
        }
    }
    pass.report.count("blocks removed", blocks - ed.block_count());
    Ok(())
}
