//! One self-contained page. The data goes in as JSON, and the page's script makes text nodes of its strings.

mod drawing;
mod functions;

use std::io::{self, Write};

use serde::Serialize;

pub use functions::Functions;

use super::growth::Series;
use super::summary::Summary;
use super::{FileRecord, trace};

/// More events than this would make the timeline slow to draw.
const MOST_EVENTS: usize = 20_000;

#[derive(Serialize)]
struct Data<'a> {
    summary: &'a Summary,
    events: Vec<trace::Event<'a>>,
    events_left_out: usize,
    growth: &'a [Series],
    #[serde(flatten)]
    functions: &'a Functions,
}

pub fn write(
    summary: &Summary,
    records: &[FileRecord],
    growth: &[Series],
    functions: &Functions,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut events = trace::events(records);
    let events_left_out = events.len().saturating_sub(MOST_EVENTS);
    if events_left_out > 0 {
        let mut times: Vec<_> = events.iter().map(|event| event.dur).collect();
        let shortest = *times.select_nth_unstable_by(events_left_out, f64::total_cmp).1;
        events.retain(|event| event.dur >= shortest);
    }
    // JSON has `<` only inside strings. With none left, no name can end the script element.
    let data =
        serde_json::to_string(&Data { summary, events, events_left_out, growth, functions })?.replace('<', "\\u003c");
    let page = include_str!("page.html").replace("{{style}}", include_str!("page.css"));
    // The data goes in last, so that nothing in it is taken for a placeholder.
    out.write_all(page.replace("{{script}}", include_str!("page.js")).replacen("{{data}}", &data, 1).as_bytes())
}
