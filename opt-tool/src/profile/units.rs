//! Figures and columns as people read them.

/// Three significant digits and a unit.
pub fn seconds(seconds: f64) -> String {
    scaled(seconds * 1e9, 1000.0, &["ns", "us", "ms", "s"])
}

/// Three significant digits and a unit.
pub fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, 1000.0, &["B", "KB", "MB", "GB"])
}

fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.abs() >= step - 0.5 && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let decimals = match value.abs() {
        _ if unit == 0 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", units[unit])
}

/// Lines up `rows` under each other. The columns listed in `left` are flush left, the rest flush right.
pub fn columns(rows: &[Vec<String>], left: &[usize]) -> String {
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).collect();
    let mut text = String::new();
    for row in rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if left.contains(&column) { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        text += cells.collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits_across_unit_changes() {
        let times = [0.0, 12e-9, 999.6e-9, 9.996e-6, 0.012_34, 1234.0].map(seconds);
        assert_eq!(times, ["0 ns", "12 ns", "1.00 us", "10.0 us", "12.3 ms", "1234 s"]);
        assert_eq!(bytes(1_500_000), "1.50 MB");
    }
}
