//! Runs a command and finds what it cost.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use wait4::Wait4;

use crate::Result;

/// Seconds, and bytes of peak resident memory.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub memory: u64,
}

impl Cost {
    pub fn of_pass(seconds: f64) -> Self {
        Self { wall: seconds, cpu: seconds, memory: 0 }
    }

    /// Other load only ever adds time, so the least of several runs is the steadiest figure.
    fn least(self, other: Self) -> Self {
        Self { wall: self.wall.min(other.wall), cpu: self.cpu.min(other.cpu), memory: self.memory.min(other.memory) }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct Repeats {
    /// Run each tool this many times on an input, and keep its best
    #[arg(long, value_name = "N", default_value_t = 9)]
    runs: usize,
    /// Repeat an input no further once it has taken this long
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    patience: u64,
}

impl Repeats {
    /// Runs the two alternately, so that both meet the same load.
    pub fn in_turn(
        self,
        mut ours: impl FnMut() -> Result<Cost>,
        mut theirs: impl FnMut() -> Result<Cost>,
    ) -> Result<[Cost; 2]> {
        let mut both = || -> Result<_> {
            Ok([
                ours().map_err(|error| format!("waveopt: {error}"))?,
                theirs().map_err(|error| format!("peer: {error}"))?,
            ])
        };
        let start = Instant::now();
        let mut best = both()?;
        for _ in (1..self.runs).take_while(|_| start.elapsed() < Duration::from_secs(self.patience)) {
            let again = both()?;
            best = [best[0].least(again[0]), best[1].least(again[1])];
        }
        Ok(best)
    }
}

/// The whole process, with stdout going to the file `output`.
pub fn process(command: &mut Command, output: &Path) -> Result<Cost> {
    command.stdin(Stdio::null()).stdout(File::create(output)?).stderr(Stdio::null());
    let start = Instant::now();
    let end = command.spawn()?.wait4()?;
    let wall = start.elapsed().as_secs_f64();
    if !end.status.success() {
        return Err(end.status.to_string().into());
    }
    Ok(Cost { wall, cpu: (end.rusage.utime + end.rusage.stime).as_secs_f64(), memory: end.rusage.maxrss })
}

/// The Chrome trace that a command writes to stdout.
fn trace(command: &mut Command) -> Result<Vec<Value>> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(output.status.to_string().into());
    }
    Ok(serde_json::from_value(serde_json::from_slice::<Value>(&output.stdout)?["traceEvents"].take())?)
}

fn seconds(event: &Value) -> f64 {
    event["dur"].as_f64().unwrap_or(0.0) / 1e6
}

/// The seconds that waveopt spends in passes and their analyses.
pub fn our_passes(command: &mut Command) -> Result<f64> {
    Ok(trace(command)?.iter().filter(|event| event["cat"] == "pass").map(seconds).sum())
}

/// The seconds that a peer spends in passes and their analyses.
pub fn their_passes(command: &mut Command) -> Result<f64> {
    outermost_pass(&trace(command)?).ok_or_else(|| "too fast for its timer".into())
}

/// A pass's total includes its analyses, and an adaptor's includes its passes.
fn outermost_pass(events: &[Value]) -> Option<f64> {
    let is_pass = |name: &str| name.starts_with("Total ") && (name.contains("Pass") || name.ends_with("OptModule"));
    let passes = events.iter().filter(|event| event["name"].as_str().is_some_and(is_pass));
    passes.map(seconds).filter(|&seconds| seconds > 0.0).reduce(f64::max)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_peers_time_is_that_of_its_outermost_pass_without_parsing() {
        let totals = [("Upgrade debug info", 9e6), ("DCEPass", 25e4), ("ModuleToFunctionPassAdaptor", 5e5)];
        let events = totals.map(|(name, dur)| serde_json::json!({ "name": format!("Total {name}"), "dur": dur }));
        assert_eq!(super::outermost_pass(&events), Some(0.5));
    }
}
