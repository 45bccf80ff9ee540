//! The process that measures one pass. It reports as it goes, so that what it learnt outlives it.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use cpu_time::ThreadTime;
use serde::{Deserialize, Serialize};
use waveopt_ir::Module;
use waveopt_passes::manager::{PassManager, Record, RunError, Size, Stage, StageKind};

use super::families::{FAMILIES, Family};
use super::fit::{self, Point};
use super::{GIVEN, Limits};
use crate::error::Error;
use crate::input;
use crate::recipe::Recipe;

/// Every series is measured this many times and the fastest runs kept; a steep one, up to `MOST_ROUNDS` times.
const LEAST_ROUNDS: usize = 2;
const MOST_ROUNDS: usize = 6;
const SUSPICIOUS: f64 = 1.3;
/// Output that grows this fast is evidence enough, and one more doubling could exhaust memory.
const EXPLODING: f64 = 2.5;
/// How far a thread's CPU clock can lag.
const CPU_CLOCK_TICK: Duration = Duration::from_millis(if cfg!(windows) { 16 } else { 0 });

/// One line of the worker's output.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// A series begins.
    Family(String),
    /// The pass begins on this many instructions.
    Running(usize),
    /// The series so far.
    Points(Vec<Point>),
    Refused(String),
    TimeLimit,
}

fn send(message: &Message) {
    let line = serde_json::to_string(message).expect("messages are plain data");
    if writeln!(std::io::stdout(), "\n{line}").is_err() {
        // The parent has gone.
        std::process::exit(1);
    }
}

/// Measures the one pass of `recipe`, on the files listed on stdin and then on the families.
pub fn run(recipe: &Recipe, limits: Limits) -> Result<(), Error> {
    let files: Vec<OsString> =
        serde_json::from_reader(std::io::stdin()).map_err(Error::because("cannot read the list of files"))?;
    let worker = Worker { recipe, limits, watchdog: watchdog(limits.time) };
    if !files.is_empty() {
        send(&Message::Family(GIVEN.to_owned()));
        worker.given_functions(&files)?;
    }
    for family in FAMILIES.iter().filter(|_| limits.size > 0) {
        send(&Message::Family(family.name.to_owned()));
        worker.family(family)?;
    }
    Ok(())
}

/// Ends the process if `limit` passes between one signal, which starts a run, and the next, which ends it.
fn watchdog(limit: Duration) -> mpsc::Sender<()> {
    let (sender, signals) = mpsc::channel();
    std::thread::spawn(move || {
        while signals.recv().is_ok() {
            if signals.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                send(&Message::TimeLimit);
                std::process::exit(0);
            }
        }
    });
    sender
}

struct Worker<'a> {
    recipe: &'a Recipe,
    limits: Limits,
    watchdog: mpsc::Sender<()>,
}

impl Worker<'_> {
    /// Runs the pass. `None` means that it turned the module down.
    fn time(&self, mut module: Module) -> Result<Option<Timed>, RunError> {
        send(&Message::Running(Size::of(&module).instructions));
        let mut record = Record::on();
        _ = self.watchdog.send(());
        let clock = ThreadTime::now();
        let result = PassManager::new(&self.recipe.pipeline).record(&mut record).run(&mut module);
        let busy = clock.elapsed() + CPU_CLOCK_TICK;
        _ = self.watchdog.send(());
        match result {
            Ok(_) => Ok(record
                .stages()
                .iter()
                .find(|stage| stage.kind == StageKind::Pass)
                .map(|stage| Timed::new(stage, busy))),
            Err(error) if error.is_internal() => Err(error),
            Err(error) => {
                send(&Message::Refused(error.to_string()));
                Ok(None)
            }
        }
    }

    fn given_functions(&self, files: &[OsString]) -> Result<(), Error> {
        let mut fastest = Vec::new();
        for round in 0..MOST_ROUNDS {
            let mut points = Vec::new();
            for file in files {
                points.extend(self.time(self.recipe.load(Path::new(file))?)?.into_iter().flat_map(|timed| timed.parts));
            }
            keep_fastest(&mut fastest, points);
            let bins = fit::by_doubling(fastest.clone());
            send(&Message::Points(bins.clone()));
            if is_settled(round, &bins) {
                break;
            }
        }
        Ok(())
    }

    fn family(&self, family: &Family) -> Result<(), Error> {
        let measure = |doublings: usize| -> Result<_, Error> {
            let timed = self.time(input::parse(family.name, (family.module)(2 << doublings).as_bytes())?)?;
            Ok(timed.map(|timed| timed.whole))
        };
        let mut fastest = Vec::new();
        while let Some(last) = measure(fastest.len())? {
            fastest.push(last);
            send(&Message::Points(fastest.clone()));
            // A merely quadratic pass should end with an exponent, well before the time limit.
            let is_slow = fastest.len() > 3 && last.seconds * 32.0 > self.limits.time.as_secs_f64();
            let explodes = fit::output_exponent(&fastest).is_some_and(|exponent| exponent > EXPLODING);
            if last.input * 3 / 2 > self.limits.size || is_slow || explodes {
                break;
            }
        }
        for round in 1..MOST_ROUNDS {
            let again =
                (0..fastest.len()).filter_map(|doublings| measure(doublings).transpose()).collect::<Result<_, _>>()?;
            keep_fastest(&mut fastest, again);
            send(&Message::Points(fastest.clone()));
            if is_settled(round, &fastest) {
                break;
            }
        }
        Ok(())
    }
}

/// One run of the pass.
struct Timed {
    whole: Point,
    /// Each function for a function pass, and otherwise the whole.
    parts: Vec<Point>,
}

impl Timed {
    /// On a busy machine only the longer runs are interrupted, which looks like growth. None can have taken more than
    /// the time for which the thread was `busy`.
    fn new(stage: &Stage, busy: Duration) -> Self {
        let point = |before: Size, after: Size, time: Duration| Point {
            input: before.instructions,
            output: after.instructions,
            seconds: time.min(busy).as_secs_f64(),
        };
        // What the manager computes before a function pass is linear, and would flatten the pass's own curve.
        let in_functions = stage.functions.iter().map(|work| work.whole.time).reduce(|a, b| a + b);
        let whole = point(stage.before, stage.after, in_functions.unwrap_or(stage.time));
        let functions = stage.functions.iter().map(|work| point(work.before, work.after, work.whole.time));
        Self { whole, parts: functions.chain(in_functions.is_none().then_some(whole)).collect() }
    }
}

fn keep_fastest(fastest: &mut Vec<Point>, again: Vec<Point>) {
    if fastest.is_empty() {
        *fastest = again;
    } else {
        fastest.iter_mut().zip(again).for_each(|(point, again)| point.seconds = point.seconds.min(again.seconds));
    }
}

fn is_settled(round: usize, points: &[Point]) -> bool {
    round + 1 >= LEAST_ROUNDS && fit::time_exponent(points).is_none_or(|exponent| exponent < SUSPICIOUS)
}
