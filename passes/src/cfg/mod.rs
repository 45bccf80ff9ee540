//! Passes that reshape control flow. None clones a block or changes the lanes that run an operation together.

pub mod dot;
pub(crate) mod fix_irreducible;
pub(crate) mod lcssa;
pub(crate) mod loop_simplify;
mod names;
pub(crate) mod nest;
pub(crate) mod nest_info;
pub(crate) mod reducibility;
mod reroute;
pub(crate) mod simplify;

use waveopt_ir::{Block, Editor, Op, text};

use crate::manager::{PassError, PassResult};

/// Refuses a block whose edges cannot be redirected through helper blocks.
fn check_terminator(ed: &Editor<'_>, block: Block, goal: &str) -> PassResult {
    let Some(op) = ed.terminator(block).map(|terminator| ed.op(terminator)) else { return Ok(()) };
    if matches!(op, Op::Br | Op::CondBr | Op::Switch | Op::Ret | Op::Unreachable | Op::Resume) {
        return Ok(());
    }
    let (block, keyword) = (text::operand_text(ed.cx, ed, block), op.keyword());
    Err(PassError::new(format!("cannot {goal}: block {block} ends in `{keyword}`, whose edges cannot be redirected")))
}
