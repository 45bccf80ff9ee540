//! `waveopt FILE...`: reads modules, runs passes on them and writes them.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use waveopt_passes::manager::{Record, Registry, Statistics};

use crate::batch::{self, Job};
use crate::emit::Emit;
use crate::error::Error;
use crate::profile::summary::Summary;
use crate::profile::{FileRecord, table, trace};
use crate::recipe::RecipeArgs;
use crate::session::{Product, Session, Transformed, Watch};
use crate::threads::Jobs;
use crate::{help, input, output};

#[derive(clap::Args)]
#[group(id = "opt")]
#[command(args_override_self = true)]
pub struct Args {
    /// Modules, or folders of them; - is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    recipe: RecipeArgs,
    /// Write to this file [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write each input's result into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    /// What to write [default: by the extension of -o, else text]
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,
    /// Write text, whatever the extension of -o
    #[arg(short = 'S')]
    text: bool,
    /// Write what analysis passes print, instead of the module
    #[arg(long)]
    analyze: bool,
    /// Write nothing
    #[arg(long)]
    disable_output: bool,
    #[command(flatten)]
    jobs: Jobs,
    /// List the passes and their options
    #[arg(long)]
    print_passes: bool,
    #[command(flatten, next_help_heading = "Checking and debugging")]
    watch: Watch,
    /// Print the cost of each pass to stderr
    #[arg(long, help_heading = "Reports")]
    time_passes: bool,
    /// Write a Chrome trace, which Perfetto opens
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    time_trace: Option<PathBuf>,
    /// Print what the passes counted to stderr
    #[arg(long, help_heading = "Reports")]
    stats: bool,
}

pub fn run(args: &Args, registry: &Registry) -> Result<ExitCode, Error> {
    if args.print_passes {
        return output::print(help::passes(registry)).map(|()| ExitCode::SUCCESS);
    }
    let product = args.product();
    let is_hlsl = matches!(product, Product::Module(emit) if emit.is_hlsl());
    let recipe = if is_hlsl { args.recipe.read_for_hlsl(registry) } else { args.recipe.read(registry) }?;
    let session = Session::new(&recipe, &args.watch, registry)?;
    let jobs = args.plan(product)?;

    let is_timed = args.time_passes || args.time_trace.is_some();
    let process = |job: &Job, log: &dyn Fn(&str)| {
        let mut record = if is_timed { Record::on() } else { Record::default() };
        let done = session.transform(&job.input, args.jobs, &mut record, log)?;
        if args.watch.disable_verify && matches!(product, Product::Module(emit) if !emit.is_text() || is_hlsl) {
            // Only IR text can hold an invalid module.
            input::verify(&done.source.name, None, &done.module)?;
        }
        if let Some(folder) = job.output.parent().filter(|_| args.out_dir.is_some() && product != Product::Nothing) {
            std::fs::create_dir_all(folder).map_err(Error::because(format!("cannot create {}", folder.display())))?;
        }
        record.phase("write", || product.write(&done, args.recipe.model_before_dxil(), &job.output, log))?;
        let Transformed { module, findings, .. } = done;
        if jobs.len() == 1 {
            // The process is about to end, which frees it faster.
            std::mem::forget(module);
        } else {
            record.phase("free", || drop(module));
        }
        Ok((FileRecord { file: input::name(&job.input), record }, findings.statistics))
    };
    let (results, failures) = match &jobs[..] {
        [job] => (vec![process(job, &|text| output::note(text))?], 0),
        _ => {
            args.jobs.start_for_batch();
            // Files that overlapped would be charged each other's time, or mix on stdout.
            batch::run(&jobs, !is_timed && (args.out_dir.is_some() || product == Product::Nothing), process)?
        }
    };

    let (records, statistics): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    if args.stats {
        output::note(render_statistics(statistics));
    }
    if let Some(path) = &args.time_trace {
        output::write(path, |out| trace::write(&records, out))?;
    }
    if args.time_passes {
        output::note(table::render(&Summary::of(recipe.pipeline.to_string(), &[records])));
    }
    match failures {
        0 => Ok(ExitCode::SUCCESS),
        _ => Err(Error::new(format!("{failures} of {} files failed", jobs.len()))),
    }
}

impl Args {
    fn product(&self) -> Product {
        match (self.emit, &self.output) {
            _ if self.disable_output => Product::Nothing,
            _ if self.analyze => Product::Analysis,
            (Some(emit), _) => Product::Module(emit),
            (None, Some(path)) if !self.text => Product::Module(Emit::for_path(path)),
            (None, _) => Product::Module(Emit::Text),
        }
    }

    fn plan(&self, product: Product) -> Result<Vec<Job>, Error> {
        let stdio = Path::new("-");
        if self.files.is_empty() && std::io::stdin().is_terminal() {
            return Err(Error::new("no input; name a file, or `-` to type one, or see `waveopt -help`"));
        }
        if let Some(hint) = self.files.first().and_then(|file| help::subcommand_hint(file)) {
            return Err(Error::new(hint));
        }
        let files = if self.files.is_empty() { vec![stdio.to_owned()] } else { input::expand(&self.files)? };
        let (extensions, is_text) = match product {
            Product::Module(emit) => (emit.extensions(), emit.is_text()),
            Product::Analysis | Product::Nothing => (&["txt"][..], true),
        };
        let output = self.output.as_deref().unwrap_or(stdio);
        let jobs = match &self.out_dir {
            Some(folder) if product != Product::Nothing => batch::plan(&self.files, &files, folder, extensions)?,
            _ if files.len() > 1 && product != Product::Nothing && (output != stdio || !is_text) => {
                return Err(Error::new(format!("{} inputs cannot share one output; use --out-dir", files.len())));
            }
            _ if output == stdio && !is_text && std::io::stdout().is_terminal() => {
                return Err(Error::new("this output is binary, and stdout is a terminal; use -o"));
            }
            _ => files.into_iter().map(|input| Job { input, output: output.to_owned() }).collect(),
        };
        if let Some(trace) = &self.time_trace {
            let outputs = jobs.iter().map(|job| &job.output).filter(|_| product != Product::Nothing);
            let inputs = jobs.iter().map(|job| &job.input).filter(|input| !input::is_stdin(input));
            batch::keep_apart("-time-trace", trace, inputs.chain(outputs))?;
        }
        Ok(jobs)
    }
}

fn render_statistics(files: Vec<Statistics>) -> String {
    let mut totals = Statistics::new();
    for (key, amount) in files.into_iter().flatten() {
        *totals.entry(key).or_default() += amount;
    }
    let lines = totals.iter().map(|((pass, what), amount)| format!("{amount:>8} {pass} - {what}\n"));
    format!("Statistics\n{}", lines.collect::<String>())
}
