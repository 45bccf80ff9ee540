//! Finds the pass whose cost or output grows faster than its input.
//!
//! Each pass is measured alone, in a copy of this process, since a runaway pass can be stopped in no other way.

mod families;
mod fit;
pub mod worker;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use indexmap::IndexSet;
use serde::Serialize;
use waveopt_passes::manager::Step;

use super::units::columns;
use crate::error::Error;
use crate::progress;
use crate::recipe::Recipe;
use fit::Point;
use worker::Message;

/// The family of the user's own files.
pub const GIVEN: &str = "given functions";

/// How far to go.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Limits {
    /// Grow the built-in families to about this many instructions; 0 leaves them out
    #[arg(long = "growth-size", value_name = "N", default_value_t = 16_000)]
    pub size: usize,
    /// Stop a pass that takes longer than this on one input
    #[arg(long = "time-limit", value_name = "SECONDS", default_value = "5", value_parser = crate::arguments::seconds)]
    pub time: std::time::Duration,
}

/// One pass on one family of inputs.
#[derive(Debug, Default, Serialize)]
pub struct Series {
    pub pass: String,
    pub family: String,
    pub points: Vec<Point>,
    pub time_exponent: Option<f64>,
    pub output_exponent: Option<f64>,
    /// Why the pass is flagged.
    pub flag: Option<String>,
    /// Whether a run was stopped or crashed.
    pub is_cut_short: bool,
    /// The error with which the pass turned the input down.
    pub refusal: Option<String>,
}

/// Measures each distinct pass of `recipe` on the functions of `files` and on the built-in families.
pub fn measure(recipe: &Recipe, files: &[PathBuf], limits: Limits) -> Result<Vec<Series>, Error> {
    let passes: IndexSet<_> = recipe.pipeline.steps().iter().map(Step::to_string).collect();
    let bar = progress::bar(passes.len(), "measuring growth");
    let mut all = Vec::new();
    for pass in passes {
        all.extend(measure_pass(&pass, recipe, files, limits).map_err(Error::because("cannot measure growth"))?);
        bar.inc(1);
    }
    Ok(all)
}

fn measure_pass(pass: &str, recipe: &Recipe, files: &[PathBuf], limits: Limits) -> std::io::Result<Vec<Series>> {
    let mut child = Command::new(std::env::current_exe()?)
        .args(["profile", "--growth-worker", &format!("--passes={pass}"), &format!("--growth-size={}", limits.size)])
        .arg(format!("--time-limit={}", limits.time.as_secs_f64()))
        .args(recipe.target_argument())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    // A folder's worth of paths would not fit on a Windows command line.
    let files: Vec<_> = files.iter().map(|file| file.as_os_str()).collect();
    serde_json::to_writer(child.stdin.take().expect("stdin is piped"), &files)?;
    let output = child.wait_with_output()?;

    let mut all: Vec<Series> = Vec::new();
    let mut running = 0;
    // The pass may print too, so lines that are no message are passed over.
    for message in output.stdout.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
        match (message, all.last_mut()) {
            (Message::Family(family), _) => all.push(Series { pass: pass.to_owned(), family, ..Series::default() }),
            (Message::Running(instructions), _) => running = instructions,
            (Message::Points(points), Some(series)) => series.points = points,
            (Message::Refused(why), Some(series)) => series.refusal = Some(why),
            (Message::TimeLimit, Some(series)) => {
                series.flag = Some(format!("stopped after {:?} on {running} instructions", limits.time));
            }
            (_, None) => {}
        }
    }
    match all.last_mut() {
        _ if output.status.success() => {}
        Some(series) => series.flag = Some(format!("crashed on {running} instructions ({})", output.status)),
        None => return Err(std::io::Error::other(format!("the worker ended with {}", output.status))),
    }
    all.iter_mut().for_each(Series::judge);
    Ok(all)
}

impl Series {
    fn judge(&mut self) {
        self.is_cut_short = self.flag.is_some();
        self.time_exponent = fit::time_exponent(&self.points);
        self.output_exponent = fit::output_exponent(&self.points);
        let too_steep = |what, exponent: Option<f64>| {
            exponent
                .filter(|&exponent| exponent > fit::LIMIT)
                .map(|exponent| format!("{what} grows as n^{exponent:.1}"))
        };
        let steep = too_steep("output", self.output_exponent).or(too_steep("time", self.time_exponent));
        self.flag = self.flag.take().or(steep);
    }
}

/// Each pass's steepest exponents, then everything that is flagged.
pub fn render(all: &[Series]) -> String {
    let mut rows = vec![["", "time", "on", "output", "on", ""].map(str::to_owned).to_vec()];
    for series in all.chunk_by(|a, b| a.pass == b.pass) {
        let steepest = |exponent: fn(&Series) -> Option<f64>| {
            let fitted = series.iter().filter_map(|series| Some((exponent(series)?, &series.family)));
            match fitted.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((exponent, family)) => [format!("n^{exponent:.2}"), family.clone()],
                None => ["-".to_owned(), String::new()],
            }
        };
        let refused = series.iter().filter(|series| series.refusal.is_some()).count();
        let verdict = match refused {
            _ if series.iter().any(|series| series.flag.is_some()) => "FLAGGED".to_owned(),
            0 => "ok".to_owned(),
            _ => format!("ok; turned down {refused} of {} families", series.len()),
        };
        let exponents = [steepest(|series| series.time_exponent), steepest(|series| series.output_exponent)].concat();
        rows.push([vec![series[0].pass.clone()], exponents, vec![verdict]].concat());
    }
    let flags = all.iter().filter_map(|one| Some(format!("{} on {}: {}\n", one.pass, one.family, one.flag.as_ref()?)));
    format!("Steepest growth of each pass\n{}{}", columns(&rows, &[0, 2, 4, 5]), flags.collect::<String>())
}
