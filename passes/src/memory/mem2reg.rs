//! `mem2reg`: turns the entry block's stack slots into SSA values.
//!
//! ```text
//! %x = alloca i32
//! a: store 1, %x; br c               c: %x.0 = phi [1, a], [2, b]
//! b: store 2, %x; br c         =>       ret %x.0
//! c: %v = load %x; ret %v
//! ```
//!
//! A slot is private to its lane and no block changes, so lane sets stay as they are.

use waveopt_ir::{Editor, Inst};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::promote::{is_promotable, promote};

pub const PASS: PassInfo = PassInfo::new("mem2reg", "Promote stack slots to SSA values", |_| Pass::function(run));

/// Promoting a slot frees those whose address it held. Each round is linear, and undoes one level of that.
const MOST_ROUNDS: usize = 32;

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    for _ in 0..MOST_ROUNDS {
        let slots: Vec<Inst> = ed.insts(ed.entry()).filter(|&inst| is_promotable(ed.cx, ed, inst)).collect();
        if slots.is_empty() {
            break;
        }
        pass.report.count("slots promoted", slots.len());
        promote(ed, pass.analyses, &slots);
    }
    Ok(())
}
