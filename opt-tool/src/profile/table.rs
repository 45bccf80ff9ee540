//! The cost table as text.

use super::summary::{Estimate, Kind, Row, Summary};
use super::units::{bytes, columns, seconds};

/// How many of a row's costliest functions the text shows. `-json` and the page have more.
const FUNCTIONS_SHOWN: usize = 3;

/// The table, then each pass's costliest functions.
pub fn render(summary: &Summary) -> String {
    let count = |number: usize, what: &str| format!("{number} {what}{}", if number == 1 { "" } else { "s" });
    let mut text =
        format!("Time by pass: {}, {}", count(summary.files.len(), "file"), count(summary.threads, "thread"));
    if summary.repeats > 1 {
        text += &format!(", median of {} runs", summary.repeats);
    }
    let time = |estimate: Estimate| match summary.repeats {
        1 => seconds(estimate.median),
        _ => format!("{} ±{:>2.0}%", seconds(estimate.median), percent(estimate.spread, estimate.median)),
    };

    let heading = ["", "own", "share", "total", "runs", "per inst", "allocated", "instructions", "blocks"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    rows.extend(summary.rows.iter().map(|row| {
        let mut cells = vec![
            label(row),
            time(row.own),
            format!("{:.1}%", percent(row.own.median, summary.total.median)),
            seconds(row.total.median),
            row.runs.to_string(),
            if row.instructions == 0 { "-".to_owned() } else { seconds(row.own.median / row.instructions as f64) },
            bytes(row.allocated),
        ];
        if row.kind != Kind::Analysis {
            cells.push(change(row.before.instructions, row.after.instructions));
            cells.push(change(row.before.blocks, row.after.blocks));
        }
        cells
    }));
    rows.push(vec!["total".to_owned(), time(summary.total)]);
    text + "\n" + &columns(&rows, &[0]) + &costliest(summary)
}

/// The row's name, marked if it is no pass.
pub fn label(row: &Row) -> String {
    match row.kind {
        Kind::Pass => row.name.clone(),
        Kind::Phase => format!("({})", row.name),
        Kind::Analysis => format!("analysis: {}", row.name),
    }
}

fn costliest(summary: &Summary) -> String {
    let mut rows = Vec::new();
    for row in &summary.rows {
        for (index, cost) in row.costliest.iter().take(FUNCTIONS_SHOWN).enumerate() {
            let file = if summary.files.len() > 1 { format!(" in {}", cost.file) } else { String::new() };
            rows.push(vec![
                if index == 0 { row.name.clone() } else { String::new() },
                seconds(cost.seconds),
                format!("{} instructions", cost.instructions),
                format!("@{}{file}", cost.function.escape_debug()),
            ]);
        }
    }
    if rows.is_empty() { String::new() } else { format!("\nCostliest functions\n{}", columns(&rows, &[0, 3])) }
}

fn change(before: usize, after: usize) -> String {
    if before == after { before.to_string() } else { format!("{before} -> {after}") }
}

/// `part` as a percentage of `whole`, which may be zero.
pub fn percent(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { 100.0 * part / whole } else { 0.0 }
}
