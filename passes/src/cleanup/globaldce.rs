//! `globaldce`: removes the functions, variables and declarations that nothing reaches.
//!
//! ```llvm
//! @table = internal constant [2 x i32] [i32 1, i32 2]     ; only @unused reads it
//! define internal i32 @unused() { ... }
//! define void @main() { ... }                             ; all that stays
//! ```
//!
//! The roots are the definitions that another module could name, and what the `dx.*` metadata needs.

use waveopt_ir::Module;

use crate::manager::{ModuleContext, Pass, PassInfo, PassResult};
use crate::util::globals::{remove_globals, unreached};

/// The pass.
pub const PASS: PassInfo =
    PassInfo::new("globaldce", "Removes unused functions, variables and declarations", |_| Pass::module(run));

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let cx = &module.cx;
    let dead = unreached(module);
    let functions = dead.iter().filter(|&&global| cx.global(global).function().is_some()).count();
    pass.report.count("functions removed", functions);
    pass.report.count("variables removed", dead.len() - functions);
    remove_globals(module, &dead);
    Ok(())
}
