//! `red`: says whether a function's control flow is reducible.

use waveopt_ir::{Editor, text};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};

pub const PASS: PassInfo = PassInfo::new("red", "Print whether the control flow is reducible", |_| Pass::function(run))
    .aliases(&["reducibility"]);

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let (function, cycles) = (ed.cx.global_name(pass.function), pass.analyses.cycles(ed));
    let verdict = match cycles.iter().find(|&cycle| !cycles.is_reducible(cycle)) {
        None => "reducible".to_owned(),
        Some(cycle) => {
            let header = text::operand_text(ed.cx, ed, cycles.header(cycle));
            format!("irreducible: the cycle through {header} has another entry")
        }
    };
    pass.report.print(format!("@{} is {verdict}\n", function.escape_debug()));
    Ok(())
}
