//! Why a run stopped early.

use std::fmt;

use crate::eval::{Undefined, Unsupported};

/// The kinds of reason for which a run stops.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FaultKind {
    /// The program's behaviour is undefined.
    Undefined,
    /// The program does something that the interpreter does not model.
    Unsupported,
    /// The program took too many steps.
    OutOfSteps,
    /// The program needs too much memory or too deep a stack.
    Limit,
    /// The program aborted, or the launch does not suit it.
    Failed,
}

/// A fault that has no place yet.
#[derive(Clone, Debug)]
pub(super) struct Trap(pub Box<(FaultKind, String)>);

impl Trap {
    #[cold]
    pub(super) fn new(kind: FaultKind, message: impl Into<String>) -> Trap {
        Trap(Box::new((kind, message.into())))
    }

    pub(super) fn undefined(message: impl Into<String>) -> Trap {
        Trap::new(FaultKind::Undefined, message)
    }

    pub(super) fn unsupported(message: impl Into<String>) -> Trap {
        Trap::new(FaultKind::Unsupported, message)
    }

    pub(super) fn limit(message: impl Into<String>) -> Trap {
        Trap::new(FaultKind::Limit, message)
    }

    pub(super) fn failed(message: impl Into<String>) -> Trap {
        Trap::new(FaultKind::Failed, message)
    }
}

impl From<Unsupported> for Trap {
    fn from(Unsupported(what): Unsupported) -> Trap {
        Trap::unsupported(what)
    }
}

impl From<Undefined> for Trap {
    fn from(undefined: Undefined) -> Trap {
        Trap::undefined(match undefined {
            Undefined::DivisionByZero => "a division by zero, or by a value that could be zero",
            Undefined::DivisionOverflow => "a division of the least integer by -1",
        })
    }
}

/// A step of a function, by the indices of both.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(super) struct Site {
    pub function: u32,
    pub step: u32,
}

/// An instruction, for a message.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Place {
    /// The name of its function.
    pub function: String,
    /// Its block, as an operand.
    pub block: String,
    /// Its text.
    pub instruction: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}  (in @{}, block {})", self.instruction.trim(), self.function.escape_debug(), self.block)
    }
}

/// Why and where a run stopped.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The kind of reason.
    pub kind: FaultKind,
    /// The reason.
    pub message: String,
    /// The instruction, unless the run could not start.
    pub place: Option<Place>,
    /// The lane's index in its group, if there are several.
    pub lane: Option<u32>,
}

impl From<Trap> for Fault {
    fn from(trap: Trap) -> Fault {
        let (kind, message) = *trap.0;
        Fault { kind, message, place: None, lane: None }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            FaultKind::Undefined => "undefined behaviour: ",
            FaultKind::Unsupported => "the interpreter does not model ",
            FaultKind::OutOfSteps | FaultKind::Limit => "past a limit: ",
            FaultKind::Failed => "",
        })?;
        f.write_str(&self.message)?;
        if let Some(lane) = self.lane {
            write!(f, ", in lane {lane}")?;
        }
        self.place.iter().try_for_each(|place| write!(f, "\n  at {place}"))
    }
}

impl std::error::Error for Fault {}
