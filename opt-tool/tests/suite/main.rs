//! Tests that need the executable.

mod batch;
mod command_line;
mod containers;
mod input;
mod manual;
mod output;
mod page;
mod profile;
mod test_commands;
mod workspace;

use workspace::Workspace;

fn workspace() -> Workspace {
    Workspace::new(env!("CARGO_BIN_EXE_waveopt"))
}

/// A function with one dead instruction.
const MODULE: &str = "define i32 @f(i32 %x) {\n  %dead = add i32 %x, 1\n  ret i32 %x\n}\n";
