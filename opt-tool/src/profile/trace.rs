//! The record as timed events: a Chrome trace for Perfetto, and the page's timeline.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;
use waveopt_ir::timing::Interval;
use waveopt_passes::manager::StageKind;

use super::FileRecord;

/// A complete event of the Chrome trace format. Times are in microseconds.
#[derive(Serialize)]
#[serde(tag = "ph", rename = "X")]
pub struct Event<'a> {
    name: &'static str,
    /// `phase`, `pass` (over the module), `function` (a pass on one function) or `analysis`.
    cat: &'static str,
    pid: u32,
    tid: usize,
    ts: f64,
    pub dur: f64,
    args: Detail<'a>,
}

#[derive(Serialize)]
struct Detail<'a> {
    /// The function or the file, under the key that LLVM's traces use.
    detail: &'a str,
}

/// Every event, each before those inside it on its thread.
pub fn events(files: &[FileRecord]) -> Vec<Event<'_>> {
    let stages = || files.iter().flat_map(|file| file.record.stages().iter().map(move |stage| (file, stage)));
    let Some(origin) = stages().map(|(_, stage)| stage.start).min() else { return Vec::new() };
    let micros = |time: Duration| time.as_nanos() as f64 / 1000.0;
    let mut events = Vec::new();
    let mut add = |name, cat, tid, start: Instant, time, detail| {
        events.push(Event {
            name,
            cat,
            pid: 1,
            tid,
            ts: micros(start - origin),
            dur: micros(time),
            args: Detail { detail },
        });
    };
    for (file, stage) in stages() {
        let category = if stage.kind == StageKind::Pass { "pass" } else { "phase" };
        add(stage.name, category, stage.thread, stage.start, stage.time, file.file.as_str());
        for &Interval { name, start, time, .. } in stage.analyses.iter().rev() {
            add(name, "analysis", stage.thread, start, time, &file.file);
        }
        for work in &stage.functions {
            add(stage.name, "function", work.thread, work.whole.start, work.whole.time, &work.function);
            for &Interval { name, start, time, .. } in work.analyses.iter().rev() {
                add(name, "analysis", work.thread, start, time, &work.function);
            }
        }
    }
    events.sort_by(|a, b| a.ts.total_cmp(&b.ts));
    events
}

/// Writes the trace: an object with `traceEvents`, and a named row for each thread.
pub fn write(files: &[FileRecord], out: &mut dyn Write) -> io::Result<()> {
    let events = events(files);
    let threads: BTreeSet<_> = events.iter().map(|event| event.tid).collect();
    let process = json!({"ph": "M", "pid": 1, "tid": 0, "name": "process_name", "args": {"name": "waveopt"}});
    write!(out, "{{\"traceEvents\":[\n{process}")?;
    for tid in threads {
        let name = format!("thread {tid}");
        write!(out, ",\n{}", json!({"ph": "M", "pid": 1, "tid": tid, "name": "thread_name", "args": {"name": name}}))?;
    }
    for event in &events {
        out.write_all(b",\n")?;
        serde_json::to_writer(&mut *out, event)?;
    }
    out.write_all(b"\n]}\n")
}
