//! What a comparison found.

use std::fmt;

use crate::exec::Place;
use crate::{Block, Global};

/// The outcome of [`equiv`](super::equiv).
#[derive(Debug)]
pub struct Report {
    /// The answer.
    pub verdict: Verdict,
    /// How much of the first module the runs that agreed went through.
    pub coverage: Coverage,
    /// How many runs agreed.
    pub agreed: u32,
    /// How many seeds were discarded, because the first module's run was cut short or left the result open.
    pub discarded: u32,
}

/// Whether the second module behaves as the first.
#[derive(Debug)]
pub enum Verdict {
    /// No difference was seen.
    Same,
    /// It does not.
    Different(Box<Difference>),
    /// The runs showed too little, for this reason.
    Unknown(String),
}

/// Something that the second module did and the first could not have.
#[derive(Debug)]
pub struct Difference {
    /// The entry point or function that was run.
    pub function: String,
    /// The seed of the inputs.
    pub seed: u64,
    /// The lane's index in its group.
    pub lane: u32,
    /// What differs.
    pub what: String,
    /// The instruction in the first module.
    pub first: Option<Place>,
    /// The instruction in the second.
    pub second: Option<Place>,
}

/// The blocks of the first module that were run.
#[derive(Debug, Default)]
pub struct Coverage {
    /// Those that were.
    pub reached: Vec<(Global, Block)>,
    /// How many there are that the compared functions could lead to.
    pub reachable: usize,
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reached = self.reached.len();
        write!(f, "{reached} of {} blocks reached ({}%)", self.reachable, 100 * reached / self.reachable.max(1))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}, seed {}, lane {}: {}", self.function.escape_debug(), self.seed, self.lane, self.what)?;
        self.first.iter().try_for_each(|place| write!(f, "\n  first:  {place}"))?;
        self.second.iter().try_for_each(|place| write!(f, "\n  second: {place}"))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Same => f.write_str("same"),
            Verdict::Different(difference) => write!(f, "different: {difference}"),
            Verdict::Unknown(reason) => write!(f, "could not tell: {reason}"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { verdict, coverage, agreed, discarded } = self;
        let runs = if *agreed == 1 { "run" } else { "runs" };
        match verdict {
            Verdict::Different(_) => write!(f, "{verdict}"),
            _ => write!(f, "{verdict}\n  {agreed} {runs} agreed, {discarded} discarded; {coverage}"),
        }
    }
}
