//! `dce`: erases instructions whose results are unused and that have no side effect.
//!
//! ```text
//! %a = add i32 %x, 1
//! %b = mul i32 %a, %a      =>      ret i32 %x
//! ret i32 %x
//! ```
//!
//! The control flow stays as it is, so no operation that remains changes its set of lanes. Values that only keep each
//! other alive, around a loop, are left to `adce`.

use waveopt_ir::Editor;

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::dead::erase_all_dead;

/// The registry entry.
pub const PASS: PassInfo = PassInfo::new("dce", "Erase unused instructions", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    pass.report.count("instructions erased", erase_all_dead(ed));
    Ok(())
}
