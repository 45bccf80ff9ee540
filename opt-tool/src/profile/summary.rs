//! Sums records into one row for each phase, pass and analysis, with medians over repeated runs.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use waveopt_ir::timing::Interval;
use waveopt_passes::manager::{Size, Stage, StageKind};

use super::FileRecord;

/// How many of its costliest functions a row lists.
const COSTLIEST: usize = 5;

/// What `-time-passes`, `profile`, `-json` and the page show.
#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    pub pipeline: String,
    pub files: Vec<String>,
    pub repeats: usize,
    pub threads: usize,
    /// The sum of the rows' own times.
    pub total: Estimate,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Phase,
    Pass,
    Analysis,
}

/// The cost of one phase, pass or analysis over all the files.
#[derive(Debug, Serialize, Deserialize)]
pub struct Row {
    pub kind: Kind,
    /// A pass that the pipeline runs again is `dce #2` the second time.
    pub name: String,
    /// Time on the clock without the analyses it asked for.
    pub own: Estimate,
    /// Time on the clock with them.
    pub total: Estimate,
    /// Once a function for a function pass; once a module otherwise.
    pub runs: u64,
    /// The instructions that those runs were given.
    pub instructions: u64,
    /// Bytes, without the analyses it asked for.
    pub allocated: u64,
    pub before: Size,
    pub after: Size,
    pub costliest: Vec<FunctionCost>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FunctionCost {
    pub file: String,
    pub function: String,
    pub instructions: usize,
    pub seconds: f64,
}

/// A time in seconds, from repeated runs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Estimate {
    pub median: f64,
    /// The median distance from the median.
    pub spread: f64,
}

impl Estimate {
    fn of(samples: impl Iterator<Item = f64> + Clone) -> Self {
        let middle = median(samples.clone());
        Self { median: middle, spread: median(samples.map(|sample| (sample - middle).abs())) }
    }
}

/// The median, or zero of no samples.
pub fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    match samples.len() {
        0 => 0.0,
        count => f64::midpoint(samples[(count - 1) / 2], samples[count / 2]),
    }
}

/// How reports name the `nth` use of a pass, counting from 1.
pub fn step_name(pass: &str, nth: usize) -> String {
    if nth > 1 { format!("{pass} #{nth}") } else { pass.to_owned() }
}

/// A row's name, and which use of a pass it is.
type Key = (Kind, &'static str, usize);

/// One row's figures in one repeat.
#[derive(Default)]
struct Tally {
    own: f64,
    total: f64,
    runs: u64,
    instructions: u64,
    allocated: u64,
    before: Size,
    after: Size,
    /// The time on each function, by file and then in function order, which is the same in every repeat.
    functions: Vec<f64>,
}

impl Summary {
    /// Each of `repeats` has the same files in the same order.
    pub fn of(pipeline: String, repeats: &[Vec<FileRecord>]) -> Self {
        let tallies: Vec<_> = repeats.iter().map(|files| tally(files)).collect();
        let first = repeats.first().map_or(&[][..], Vec::as_slice);
        let mut rows = Vec::new();
        for (key, counts) in tallies.first().into_iter().flatten() {
            let samples: Vec<_> = tallies.iter().filter_map(|tallies| tallies.get(key)).collect();
            rows.push(Row {
                kind: key.0,
                name: step_name(key.1, key.2),
                own: Estimate::of(samples.iter().map(|tally| tally.own)),
                total: Estimate::of(samples.iter().map(|tally| tally.total)),
                runs: counts.runs,
                instructions: counts.instructions,
                allocated: counts.allocated,
                before: counts.before,
                after: counts.after,
                costliest: costliest(*key, first, &samples),
            });
        }
        rows.sort_by_key(|row| row.kind == Kind::Analysis);
        Self {
            pipeline,
            files: first.iter().map(|file| file.file.clone()).collect(),
            repeats: repeats.len(),
            threads: rayon::current_num_threads(),
            total: Estimate::of(tallies.iter().map(|tallies| tallies.values().map(|tally| tally.own).sum())),
            rows,
        }
    }
}

/// A file's stages with their rows' keys, and whether each is the row's first in this file.
fn keyed(file: &FileRecord) -> impl Iterator<Item = (Key, bool, &Stage)> {
    let mut seen = HashMap::new();
    file.record.stages().iter().map(move |stage| {
        let kind = if stage.kind == StageKind::Pass { Kind::Pass } else { Kind::Phase };
        let count = *seen.entry((kind, stage.name)).and_modify(|count| *count += 1).or_insert(1);
        let key = (kind, stage.name, if kind == Kind::Pass { count } else { 1 });
        (key, key.2 == count, stage)
    })
}

fn tally(files: &[FileRecord]) -> IndexMap<Key, Tally> {
    let mut tallies = IndexMap::<Key, Tally>::new();
    for (key, is_first, stage) in files.iter().flat_map(keyed) {
        let total = stage.time.as_secs_f64();
        let mut inner = add_analyses(&mut tallies, &stage.analyses, 1.0, stage.before);
        // Threads overlap. Scaling their times to the stage's keeps the column's sum equal to the clock.
        let busy: f64 = stage.functions.iter().map(|work| work.whole.time.as_secs_f64()).sum();
        let scale = if busy > 0.0 { ((total - inner.0) / busy).min(1.0) } else { 1.0 };
        for work in &stage.functions {
            let (time, allocated) = add_analyses(&mut tallies, &work.analyses, scale, work.before);
            inner = (inner.0 + time, inner.1 + allocated);
        }
        let row = tallies.entry(key).or_default();
        row.own += (total - inner.0).max(0.0);
        row.total += total;
        row.runs += stage.functions.len().max(1) as u64;
        // Reading is given no instructions, so its cost is spread over those it makes.
        row.instructions +=
            if stage.before == Size::default() { stage.after } else { stage.before }.instructions as u64;
        row.allocated += stage.allocated.saturating_sub(inner.1);
        row.functions.extend(stage.functions.iter().map(|work| work.whole.time.as_secs_f64()));
        if is_first {
            row.before += stage.before;
            row.after += stage.after;
        }
    }
    tallies
}

/// Adds each interval to its analysis' row, and returns the seconds and bytes that they take together.
fn add_analyses(tallies: &mut IndexMap<Key, Tally>, intervals: &[Interval], scale: f64, size: Size) -> (f64, u64) {
    // The cost of the finished intervals at each depth whose parent is still to come.
    let mut pending = vec![(0.0, 0); 2];
    for interval in intervals {
        let (depth, time) = (interval.depth as usize, interval.time.as_secs_f64() * scale);
        pending.resize(pending.len().max(depth + 2), (0.0, 0));
        let inner = std::mem::take(&mut pending[depth + 1]);
        pending[depth] = (pending[depth].0 + time, pending[depth].1 + interval.allocated);
        let row = tallies.entry((Kind::Analysis, interval.name, 1)).or_default();
        row.own += time - inner.0;
        row.total += time;
        row.runs += 1;
        row.instructions += size.instructions as u64;
        row.allocated += interval.allocated.saturating_sub(inner.1);
    }
    pending[1]
}

fn costliest(key: Key, files: &[FileRecord], samples: &[&Tally]) -> Vec<FunctionCost> {
    let works = files.iter().flat_map(|file| {
        let stages = keyed(file).filter(|(other, ..)| *other == key);
        stages.flat_map(|(.., stage)| &stage.functions).map(move |work| (file, work))
    });
    let time = |index: usize| median(samples.iter().filter_map(|tally| tally.functions.get(index).copied()));
    let mut costs: Vec<_> = works.enumerate().map(|(index, (file, work))| (time(index), file, work)).collect();
    if costs.len() > COSTLIEST {
        costs.select_nth_unstable_by(COSTLIEST, |a, b| b.0.total_cmp(&a.0));
        costs.truncate(COSTLIEST);
    }
    costs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let cost = |(seconds, file, work): (f64, &FileRecord, &waveopt_passes::manager::FunctionWork)| FunctionCost {
        file: file.file.clone(),
        function: work.function.clone(),
        instructions: work.before.instructions,
        seconds,
    };
    costs.into_iter().map(cost).collect()
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn an_outlier_moves_neither_median_nor_spread() {
        let estimate = Estimate::of([10.0, 11.0, 9.0, 500.0, 10.0].into_iter());
        assert_eq!((estimate.median, estimate.spread), (10.0, 1.0));
    }

    #[test]
    fn own_time_leaves_out_inner_analyses() {
        let interval = |name, depth, seconds, allocated| Interval {
            name,
            depth,
            start: Instant::now(),
            time: Duration::from_secs(seconds),
            allocated,
        };
        let intervals = [
            interval("cfg", 3, 1, 10),
            interval("dom", 2, 3, 30),
            interval("loops", 1, 7, 70),
            interval("cfg", 1, 2, 5),
        ];
        let mut tallies = IndexMap::new();
        assert_eq!(add_analyses(&mut tallies, &intervals, 1.0, Size::default()), (9.0, 75));
        let rows: Vec<_> =
            tallies.iter().map(|(key, row)| (key.1, row.own, row.total, row.runs, row.allocated)).collect();
        assert_eq!(rows, [("cfg", 3.0, 3.0, 2, 15), ("dom", 2.0, 3.0, 1, 20), ("loops", 4.0, 7.0, 1, 40)]);
    }
}
