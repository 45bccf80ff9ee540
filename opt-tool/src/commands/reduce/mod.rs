//! `waveopt reduce`.

mod external;
mod symptom;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use waveopt_passes::manager::{Registry, Size};
use waveopt_passes::reduce::{Candidate, reduce};

use crate::emit::Emit;
use crate::error::Error;
use crate::recipe::{RecipeArgs, command_line};
use crate::threads::Jobs;
use crate::{batch, input, output, progress};
use external::UserTest;
use symptom::Fault;

/// Shrink a module while a test holds, or while a pipeline still fails on it
#[derive(clap::Args)]
pub struct Args {
    /// The module
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// A command that is given a candidate's path, and exits with 0 if it is still interesting
    #[arg(long, value_name = "COMMAND", conflicts_with = "passes", required_unless_present = "passes")]
    test: Option<String>,
    #[command(flatten)]
    recipe: RecipeArgs,
    /// Keep the best result so far in this file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also write the result as a test that fails until the fault is fixed
    #[arg(long, value_name = "FILE")]
    write_test: Option<PathBuf>,
    /// Stop a test after this long; a pipeline that needs longer hangs [default: 60, or 10 times the first -test]
    #[arg(long, value_name = "SECONDS", value_parser = crate::arguments::seconds)]
    time_limit: Option<Duration>,
}

/// What makes a candidate interesting.
trait Oracle {
    fn holds(&mut self, candidate: &Candidate) -> Result<bool, Error>;
    /// A comment for the top of the result.
    fn heading(&self) -> String;
    /// The words of a RUN line that fails on an interesting module, before the module's path.
    fn run_line(&self) -> Vec<String>;
}

pub fn run(args: &Args, registry: &Registry) -> Result<ExitCode, Error> {
    let recipe = args.recipe.read(registry)?;
    if !matches!(Emit::for_path(&args.output), Emit::Text | Emit::Bitcode) {
        let output = args.output.display();
        return Err(Error::new(format!("cannot write {output}: a reduced module is IR, not a whole shader; use .ll")));
    }
    args.write_test.iter().try_for_each(|test| batch::keep_apart("-write-test", test, [&args.file, &args.output]))?;
    Jobs::default().start(input::size(&args.file));
    let name = input::name(&args.file);
    let start = Candidate::new(recipe.load(&args.file)?);
    let start = start.ok_or_else(|| Error::new(format!("internal error: {name} does not read back once printed")))?;

    let mut keeper = Keeper::new(&args.output, &start);
    let (best, oracle): (_, Box<dyn Oracle>) = match &args.test {
        Some(command) => {
            let mut test = UserTest::new(command, &start, &name, args.time_limit)?;
            (keeper.shrink(start, &mut test)?, Box::new(test))
        }
        None => {
            // Candidates are expected to make the pass panic.
            std::panic::set_hook(Box::new(|_| {}));
            let mut fault = Fault::find(recipe.pipeline, &start, &name, args.time_limit)?;
            keeper.bar.suspend(|| output::note(format!("reducing while {}\n", fault.symptom)));
            let mut best = keeper.shrink(start, &mut fault)?;
            while fault.widen() | fault.shrink_pipeline(&mut best)? {
                best = keeper.shrink(best, &mut fault)?;
            }
            (best, Box::new(fault))
        }
    };
    keeper.finish(&best, &*oracle)?;
    if let Some(path) = &args.write_test {
        // lit reads `%` as the start of a substitution, and a RUN line cannot hold a line break.
        let command = command_line(oracle.run_line()).replace('%', "%%").replace(['\n', '\r'], " ");
        output::write_all(path, format!("; RUN: {command} %s\n{}", best.text))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Shows progress, and keeps the best candidate on disk, so that an interrupt loses nothing.
struct Keeper<'a> {
    path: &'a Path,
    bar: ProgressBar,
    first: Size,
    best: Size,
    tests: usize,
    start: Instant,
}

impl<'a> Keeper<'a> {
    fn new(path: &'a Path, start: &Candidate) -> Self {
        let size = Size::of(&start.module);
        Self { path, bar: progress::spinner(), first: size, best: size, tests: 0, start: Instant::now() }
    }

    fn shrink(&mut self, start: Candidate, oracle: &mut dyn Oracle) -> Result<Candidate, Error> {
        self.keep(&start, oracle)?;
        reduce(start, |candidate| {
            let holds = oracle.holds(candidate)?;
            if holds {
                self.keep(candidate, oracle)?;
            }
            self.tests += 1;
            self.bar.set_message(self.status());
            Ok(holds)
        })
    }

    fn keep(&mut self, candidate: &Candidate, oracle: &dyn Oracle) -> Result<(), Error> {
        self.best = Size::of(&candidate.module);
        // A stream takes only the last.
        if output::is_stream(self.path) { Ok(()) } else { self.write(candidate, oracle) }
    }

    fn write(&self, candidate: &Candidate, oracle: &dyn Oracle) -> Result<(), Error> {
        let emit = Emit::for_path(self.path);
        if emit == Emit::Text {
            output::write_all(self.path, oracle.heading() + &candidate.text)
        } else {
            let source = input::Source { name: "the reduced module".to_owned(), ..Default::default() };
            emit.write(&candidate.module, &source, self.path, &|text| output::note(text))
        }
    }

    fn status(&self) -> String {
        let (first, best) = (self.first, self.best);
        let sizes = format!(
            "{} -> {} instructions, {} -> {} blocks",
            first.instructions, best.instructions, first.blocks, best.blocks
        );
        format!("{sizes}; {} tests in {:.1?}", self.tests, self.start.elapsed())
    }

    fn finish(self, best: &Candidate, oracle: &dyn Oracle) -> Result<(), Error> {
        self.bar.finish_and_clear();
        self.write(best, oracle)?;
        output::note(format!("{}\n{}", self.status(), oracle.heading().trim_start_matches("; ")));
        Ok(())
    }
}
