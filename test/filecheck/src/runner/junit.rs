//! Writes reports as JUnit XML, which CI services display.

use std::fmt::Write;

use super::{Outcome, Report};

/// The reports as one JUnit test suite.
pub fn junit(suite: &str, reports: &[Report]) -> String {
    let failures = reports.iter().filter(|report| report.outcome.is_failure()).count();
    let skipped = reports.iter().filter(|report| report.outcome == Outcome::Unsupported).count();
    let seconds: f64 = reports.iter().map(|report| report.duration.as_secs_f64()).sum();
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"{}\" tests=\"{}\" \
         failures=\"{failures}\" skipped=\"{skipped}\" time=\"{seconds:.3}\">\n",
        escape(suite),
        reports.len(),
    );
    for Report { path, outcome, log, duration } in reports {
        let folder = escape(&path.parent().unwrap_or(path).to_string_lossy());
        let name = escape(&path.file_name().unwrap_or_default().to_string_lossy());
        _ = write!(xml, "<testcase classname=\"{folder}\" name=\"{name}\" time=\"{:.3}\">", duration.as_secs_f64());
        if outcome.is_failure() {
            _ = write!(xml, "<failure message=\"{outcome}\">{}</failure>", escape(log));
        } else if *outcome == Outcome::Unsupported {
            _ = write!(xml, "<skipped message=\"{}\"/>", escape(log.trim_end()));
        }
        xml.push_str("</testcase>\n");
    }
    xml + "</testsuite>\n</testsuites>\n"
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for symbol in text.chars() {
        match symbol {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '"' => escaped.push_str("&quot;"),
            '\n' | '\r' | '\t' => escaped.push(symbol),
            // XML cannot hold these in any form.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.extend(symbol.escape_unicode()),
            _ => escaped.push(symbol),
        }
    }
    escaped
}
