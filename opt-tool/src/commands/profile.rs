//! `waveopt profile`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;
use waveopt_passes::manager::{Record, Registry};

use crate::error::Error;
use crate::profile::baseline::{self, Difference};
use crate::profile::growth::{self, Limits, Series};
use crate::profile::summary::Summary;
use crate::profile::{FileRecord, html, table, trace};
use crate::recipe::{Recipe, RecipeArgs};
use crate::session::{Session, Watch};
use crate::threads::Jobs;
use crate::{batch, input, output, progress};

/// Show where the time of a pipeline goes, and how it grows
#[derive(clap::Args)]
#[command(after_help = "Exit status: 1 if a file fails, -growth flags a pass, or -fail-above is exceeded.")]
pub struct Args {
    /// Modules, or folders of them
    #[arg(value_name = "FILE", required_unless_present_any = ["growth", "growth_worker"])]
    files: Vec<PathBuf>,
    #[command(flatten)]
    recipe: RecipeArgs,
    /// Run this many times after a first run that is not counted, and give medians
    #[arg(long, value_name = "N", default_value = "7")]
    repeat: NonZeroUsize,
    /// Use N threads; with one, a pass's time is the work it does
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
    /// Compare with what an earlier -json printed
    #[arg(long, value_name = "OLD.json", conflicts_with = "growth")]
    baseline: Option<PathBuf>,
    /// Fail if a row is slower than the baseline beyond the noise, by more than this
    #[arg(long, value_name = "PERCENT", requires = "baseline")]
    fail_above: Option<f64>,
    /// Write a Chrome trace of the last run, which Perfetto opens
    #[arg(long, value_name = "FILE", requires = "files")]
    time_trace: Option<PathBuf>,
    /// Write a page with the costs, a timeline, growth plots and what each pass did to each function
    #[arg(long, value_name = "FILE", requires = "files")]
    html: Option<PathBuf>,
    /// Put these functions in the page before all others, and draw their larger graphs too
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "html")]
    function: Vec<String>,
    /// Find passes whose time or output grows faster than their input
    #[arg(long)]
    growth: bool,
    #[command(flatten)]
    limits: Limits,
    /// Be the process in which -growth measures a pass.
    #[arg(long, hide = true)]
    growth_worker: bool,
}

/// What `-json` prints.
#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    summary: Option<&'a Summary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    differences: Option<&'a [Difference]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    growth: &'a [Series],
}

pub fn run(args: &Args, registry: &Registry) -> Result<ExitCode, Error> {
    let recipe = args.recipe.read(registry)?;
    Jobs { count: Some(args.jobs) }.start(0);
    if args.growth_worker {
        return growth::worker::run(&recipe, args.limits).map(|()| ExitCode::SUCCESS);
    }
    if args.growth && recipe.pipeline.steps().is_empty() {
        return Err(Error::new("-growth needs the passes to measure; name them with -passes"));
    }
    let old = args.baseline.as_deref().map(read_baseline).transpose()?;
    let mut files = input::expand(&args.files)?;
    args.check_paths(&files)?;

    // The first run warms the caches, and weeds out the files that fail. A pass that may run away is not run here.
    let is_timed = !args.growth || args.html.is_some() || args.time_trace.is_some();
    let watch = Watch::default();
    let session = Session::new(&recipe, &watch, registry)?;
    let given = files.len();
    retain_reporting(&mut files, given, |file| recipe.load(file).map(drop))?;
    let series =
        if args.growth || args.html.is_some() { growth::measure(&recipe, &files, args.limits)? } else { Vec::new() };
    let runs_away = series.iter().any(|series| series.family == growth::GIVEN && series.is_cut_short);

    let mut summary = None;
    if is_timed && !runs_away {
        retain_reporting(&mut files, given, |file| time(&session, file).map(drop))?;
        summary = Some(args.measure(&session, &recipe, &files, &series)?);
    }
    let differences = old.zip(summary.as_ref()).map(|(old, new)| {
        if old.files.len() != new.files.len() || old.threads != new.threads {
            output::note("warning: the baseline was measured on another number of files or threads\n");
        }
        baseline::compare(&old, new)
    });
    let report = Report { summary: summary.as_ref(), differences: differences.as_deref(), growth: &series };
    output::unless_unread(output::print(args.render(&report)))?;

    let too_slow =
        |difference: &&Difference| difference.percent().zip(args.fail_above).is_some_and(|(by, limit)| by > limit);
    if let Some(slower) = differences.iter().flatten().find(too_slow) {
        Err(Error::new(format!("{} is slower than the baseline by more than -fail-above allows", slower.name)))
    } else if is_timed && runs_away {
        Err(Error::new("a pass does not finish on the given files, so they were not profiled; see -time-limit"))
    } else if args.growth && series.iter().any(|series| series.flag.is_some()) {
        Err(Error::new("a pass grows faster than its input"))
    } else if files.len() < given {
        Err(Error::new(format!("{} of {given} files failed, and are left out", given - files.len())))
    } else {
        Ok(ExitCode::SUCCESS)
    }
}

impl Args {
    fn check_paths(&self, files: &[PathBuf]) -> Result<(), Error> {
        if let Some(stream) = files.iter().find(|file| input::is_stdin(file) || (file.exists() && !file.is_file())) {
            return Err(Error::new(format!(
                "profile reads each input many times, and cannot with {}",
                input::name(stream)
            )));
        }
        let used = || files.iter().chain(&self.baseline);
        self.html.iter().try_for_each(|page| batch::keep_apart("-html", page, used().chain(&self.time_trace)))?;
        self.time_trace.iter().try_for_each(|trace| batch::keep_apart("-time-trace", trace, used()))
    }

    /// Times the files, and writes the trace and the page.
    fn measure(
        &self,
        session: &Session<'_>,
        recipe: &Recipe,
        files: &[PathBuf],
        series: &[Series],
    ) -> Result<Summary, Error> {
        let bar = progress::bar(self.repeat.get() * files.len(), "timing");
        let once = |_| files.iter().map(|file| time(session, file).inspect(|_| bar.inc(1))).collect();
        let repeats: Vec<Vec<_>> = (0..self.repeat.get()).map(once).collect::<Result<_, _>>()?;
        bar.finish_and_clear();
        let (summary, last) = (Summary::of(recipe.pipeline.to_string(), &repeats), &repeats[repeats.len() - 1]);
        if let Some(path) = &self.time_trace {
            output::write(path, |out| trace::write(last, out))?;
        }
        if let Some(path) = &self.html {
            let functions = html::Functions::trace(recipe, files, last, &self.function)?;
            output::write(path, |out| html::write(&summary, last, series, &functions, out))?;
        }
        Ok(summary)
    }

    fn render(&self, report: &Report<'_>) -> String {
        if self.json {
            return serde_json::to_string_pretty(report).expect("the report is plain data") + "\n";
        }
        let growth = (!report.growth.is_empty()).then(|| growth::render(report.growth));
        let parts = [report.summary.map(table::render), report.differences.map(baseline::render), growth];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}

/// Keeps the files for which `check` succeeds, and reports the others. It is an error if none of `given` is left.
fn retain_reporting(
    files: &mut Vec<PathBuf>,
    given: usize,
    check: impl Fn(&Path) -> Result<(), Error>,
) -> Result<(), Error> {
    files.retain(|file| check(file).inspect_err(|error| output::note(error.line())).is_ok());
    if files.is_empty() && given > 0 { Err(Error::new("no file is left to profile")) } else { Ok(()) }
}

/// Does all that a plain run does, but throws the text away.
fn time(session: &Session<'_>, file: &Path) -> Result<FileRecord, Error> {
    let mut record = Record::on();
    let module = session.transform(file, Jobs::default(), &mut record, &|_| {})?.module;
    record.phase("write", || _ = waveopt_ir::text::write(&module, &mut std::io::sink()));
    record.phase("free", || drop(module));
    Ok(FileRecord { file: input::name(file), record })
}

fn read_baseline(path: &Path) -> Result<Summary, Error> {
    let bytes = input::read(path)?;
    // PowerShell's `>` saves UTF-16.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    serde_json::from_str(&text)
        .map_err(Error::because(format!("{} is not what `profile -json` prints", path.display())))
}
