//! Runs a command and finds what it cost.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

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

fn output(command: &mut Command) -> Result<std::process::Output> {
    let output = command.output()?;
    if output.status.success() { Ok(output) } else { Err(output.status.to_string().into()) }
}

/// The seconds in passes and their analyses, from the trace that waveopt writes to stdout.
pub fn our_passes(command: &mut Command) -> Result<f64> {
    let trace: serde_json::Value = serde_json::from_slice(&output(command)?.stdout)?;
    let events = trace["traceEvents"].as_array().ok_or("the trace has no events")?;
    Ok(events.iter().filter(|event| event["cat"] == "pass").filter_map(|event| event["dur"].as_f64()).sum::<f64>()
        / 1e6)
}

/// The seconds in passes and their analyses, from a peer's `-time-passes` report.
pub fn their_passes(command: &mut Command) -> Result<f64> {
    let report = String::from_utf8_lossy(&output(command)?.stderr).into_owned();
    timing_report(&report).filter(|&seconds| seconds > 0.0).ok_or_else(|| "too fast for its timer".into())
}

fn timing_report(report: &str) -> Option<f64> {
    let wall = |section: &str| section.split_once('(')?.1.split_once(" wall clock)")?.0.parse::<f64>().ok();
    report.split("execution timing report").skip(1).map(wall).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_peers_time_has_passes_and_analyses_but_not_parsing() {
        let report = "Analysis execution timing report\nTotal Execution Time: 9 seconds (0.25 wall clock)\n\
                      ... Pass execution timing report ...\nTotal Execution Time: 9 seconds (0.5 wall clock)\n\
                      LLVM IR Parsing\nTotal Execution Time: 9 seconds (4.0 wall clock)\n";
        assert_eq!(super::timing_report(report), Some(0.75));
    }
}
