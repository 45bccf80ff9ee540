//! How a pipeline goes wrong on a module, and whether it goes wrong in the same way on a smaller one.

use std::ffi::OsString;
use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use waveopt_ir::Module;
use waveopt_ir::exec::{self, EquivOptions, Verdict};
use waveopt_passes::manager::observers::VerifyEach;
use waveopt_passes::manager::{PassManager, Pipeline, RunError};
use waveopt_passes::reduce::Candidate;

use super::Oracle;
use super::external::Scratch;
use crate::error::Error;
use crate::recipe::command_line;

const DEFAULT_LIMIT: Duration = Duration::from_secs(60);
const FEWER_STEPS: [u64; 3] = [50_000, 500_000, 5_000_000];

pub enum Symptom {
    /// A pass returns an error, panics or leaves invalid IR.
    Fails(RunError),
    /// The interpreter sees a difference.
    ChangesBehaviour {
        options: EquivOptions,
        /// The seed that first showed it. Trying no other makes the tests of large candidates much quicker.
        seed: Option<u64>,
    },
    /// The process dies, as it does of a stack overflow.
    Crashes(ExitStatus),
    Hangs,
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fails(error) => write!(f, "this happens: {}", error.to_string().trim_end()),
            Self::ChangesBehaviour { .. } => f.write_str("the passes change the module's behaviour"),
            Self::Crashes(status) => write!(f, "the passes crash ({status})"),
            Self::Hangs => f.write_str("the passes exceed the time limit"),
        }
    }
}

/// A pipeline and what is wrong with it.
pub struct Fault {
    pipeline: Pipeline,
    pub symptom: Symptom,
    limit: Duration,
    scratch: Scratch,
}

impl Fault {
    pub fn find(pipeline: Pipeline, start: &Candidate, name: &str, limit: Option<Duration>) -> Result<Self, Error> {
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        let mut fault = Self { pipeline, symptom: Symptom::Hangs, limit, scratch: Scratch::new()? };
        // A crash or a hang would take this process with it, so the first run is in another.
        fault.symptom = match fault.run_apart(&fault.pipeline, start)? {
            None => Symptom::Hangs,
            Some(status) if !matches!(status.code(), Some(0 | 1)) => Symptom::Crashes(status),
            Some(_) => Self::examine(&fault.pipeline, start, name)?,
        };
        Ok(fault)
    }

    fn examine(pipeline: &Pipeline, start: &Candidate, name: &str) -> Result<Symptom, Error> {
        let after = match transform(pipeline, start) {
            Ok(after) => after,
            Err(error) => return Ok(Symptom::Fails(error)),
        };
        let options = EquivOptions { only_changed: true, ..EquivOptions::default() };
        let seen = match exec::equiv(&start.module, &after, &options).verdict {
            Verdict::Same => "no change in behaviour is seen".to_owned(),
            Verdict::Unknown(why) => format!("the interpreter cannot judge the result: {why}"),
            Verdict::Different(difference) => {
                let seed = Some(difference.seed).filter(|&seed| seed < options.runs.into());
                // Cuts make loops endless, and each such candidate costs all the steps that it is allowed.
                let mut fewer =
                    FEWER_STEPS.into_iter().map(|step_limit| EquivOptions { step_limit, ..options.clone() });
                let options = fewer.find(|fewer| differs(start, &after, fewer, seed)).unwrap_or(options.clone());
                return Ok(Symptom::ChangesBehaviour { options, seed });
            }
        };
        Err(Error::new(format!("nothing to reduce: the passes succeed on {name}, and {seen}")))
    }

    fn run_apart(&self, pipeline: &Pipeline, candidate: &Candidate) -> Result<Option<ExitStatus>, Error> {
        let program = std::env::current_exe().map_err(Error::because("cannot find this program"))?;
        let words: [OsString; 4] =
            [program.into(), format!("-passes={pipeline}").into(), "-verify-each".into(), "-disable-output".into()];
        self.scratch.run(&words, &candidate.text, self.limit)
    }

    fn shows(&self, pipeline: &Pipeline, candidate: &Candidate) -> Result<bool, Error> {
        Ok(match &self.symptom {
            Symptom::Hangs => self.run_apart(pipeline, candidate)?.is_none(),
            Symptom::Crashes(status) => self.run_apart(pipeline, candidate)? == Some(*status),
            Symptom::ChangesBehaviour { options, seed } => {
                transform(pipeline, candidate).is_ok_and(|after| differs(candidate, &after, options, *seed))
            }
            Symptom::Fails(wanted) => transform(pipeline, candidate).is_err_and(|error| gist(&error) == gist(wanted)),
        })
    }

    /// Makes later tests thorough instead of quick, and says whether they were not already.
    pub fn widen(&mut self) -> bool {
        if let Symptom::ChangesBehaviour { seed, .. } = &mut self.symptom { seed.take().is_some() } else { false }
    }

    /// Drops the passes that are not needed, and moves `best` on past those that only prepare the ground.
    /// Says whether the pipeline is now shorter.
    pub fn shrink_pipeline(&mut self, best: &mut Candidate) -> Result<bool, Error> {
        let before = self.pipeline.steps().len();
        for index in (0..before).rev() {
            let rest = self.without(index);
            if self.shows(&rest, best)? {
                self.pipeline = rest;
            }
        }
        let is_safe_here = matches!(self.symptom, Symptom::Fails(_) | Symptom::ChangesBehaviour { .. });
        while is_safe_here && self.pipeline.steps().len() > 1 {
            let (first, rest) = (self.pipeline.steps()[..1].iter().cloned().collect(), self.without(0));
            match transform(&first, best).ok().and_then(Candidate::new) {
                Some(next) if self.shows(&rest, &next)? => (*best, self.pipeline) = (next, rest),
                _ => break,
            }
        }
        Ok(self.pipeline.steps().len() < before)
    }

    fn without(&self, index: usize) -> Pipeline {
        let steps = self.pipeline.steps();
        steps[..index].iter().chain(&steps[index + 1..]).cloned().collect()
    }
}

/// What must stay for a failure to be the same one: the pass, and the plain words of the message's start. Names,
/// numbers and quotations change as the module shrinks.
fn gist(error: &RunError) -> (&'static str, bool, Vec<String>) {
    let message = error.cause.to_string();
    // After a heading, the first of a verifier's complaints is on the second line.
    let lines = if message.lines().next().is_some_and(|line| line.ends_with(':')) { 2 } else { 1 };
    let unquoted = message.lines().take(lines).flat_map(|line| line.split('`').step_by(2));
    let words = unquoted.flat_map(str::split_whitespace).filter(|word| word.chars().all(char::is_alphabetic));
    (error.pass, error.is_internal(), words.map(str::to_owned).collect())
}

fn transform(pipeline: &Pipeline, candidate: &Candidate) -> Result<Module, RunError> {
    let mut module = candidate.module.clone();
    PassManager::new(pipeline).observe(&mut VerifyEach).run(&mut module)?;
    Ok(module)
}

fn differs(before: &Candidate, after: &Module, options: &EquivOptions, only_seed: Option<u64>) -> bool {
    let narrowed = only_seed.map(|seed| EquivOptions { seed, runs: 1, ..options.clone() });
    let verdict = exec::equiv(&before.module, after, narrowed.as_ref().unwrap_or(options)).verdict;
    // A later seed is one that `-check-semantics` might never come to.
    matches!(verdict, Verdict::Different(difference) if only_seed.is_none() || difference.seed < options.runs.into())
}

impl Oracle for Fault {
    fn holds(&mut self, candidate: &Candidate) -> Result<bool, Error> {
        self.shows(&self.pipeline, candidate)
    }

    fn heading(&self) -> String {
        format!("; Fails with: {}\n", command_line(self.run_line()))
    }

    fn run_line(&self) -> Vec<String> {
        let check =
            if matches!(self.symptom, Symptom::ChangesBehaviour { .. }) { "-check-semantics" } else { "-verify-each" };
        ["waveopt", &format!("-passes={}", self.pipeline), check, "-disable-output"].map(str::to_owned).into()
    }
}
