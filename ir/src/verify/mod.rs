//! The verifier. It accepts what either peer accepts, and reports every fault that it finds.
//!
//! * `operation`: each instruction has the right number and types of operands, and only flags that suit it.
//! * `body`: each block ends with its only terminator; phis come first and match the predecessors; a definition
//!   dominates its uses; calls suit their callees; exceptions enter only pads.
//! * `globals`: linkage suits the kind of global, and nothing refers to a global that was removed.
//! * `attributes`: an attribute that LLVM knows suits the type that it is on.

mod attributes;
mod body;
mod globals;
mod operation;

use std::fmt;

pub use operation::check_operation;

use crate::{Body, Context, Global, Inst, Module, parallel, text};

/// Modules with fewer instructions than this are verified on one thread.
const PARALLEL_INSTRUCTIONS: usize = 8000;
/// The most faults reported for one function. Each costs time in proportion to the function.
const MOST_PER_FUNCTION: usize = 20;

/// One broken rule.
#[derive(Clone, Debug)]
pub struct Error {
    /// The function or variable that breaks it.
    pub global: Global,
    /// The instruction that breaks it, if one does.
    pub inst: Option<Inst>,
    /// The cause.
    pub message: String,
    /// The global's name, and the instruction's text.
    place: String,
}

impl Error {
    #[cold]
    fn new(cx: &Context, global: Global, at: Option<(&Body, Inst)>, message: String) -> Self {
        let mut place = format!("in {}", text::global_text(cx, global));
        if let Some((body, inst)) = at {
            place += &format!(
                ", block {}:\n    {}",
                text::operand_text(cx, body, body.block_of(inst)),
                text::describe(cx, body, inst)
            );
        }
        Self { global, inst: at.map(|at| at.1), message, place }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  {}", self.message, self.place)
    }
}

/// Every fault that was found, in the order of the module. There is at least one.
#[derive(Clone, Debug)]
pub struct Errors(pub Vec<Error>);

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Error::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Errors {}

/// Checks a whole module.
pub fn verify(module: &Module) -> Result<(), Errors> {
    let cx = &module.cx;
    let globals: Vec<Global> = cx.globals().collect();
    let runs = parallel::runs(&globals, 2000, |&global| module.body(global).map_or(0, Body::inst_count) + 2);
    let worth_it = module.inst_count() >= PARALLEL_INSTRUCTIONS;
    let errors = parallel::map_with(&runs, worth_it, Checked::default, |checked, run| {
        let mut errors = Vec::new();
        for &global in *run {
            errors
                .extend(globals::check(cx, global, checked).err().map(|message| Error::new(cx, global, None, message)));
            errors.extend(module.body(global).map(|body| body::check(cx, body, checked)).unwrap_or_default());
        }
        errors
    });
    let errors: Vec<Error> = errors.into_iter().flatten().collect();
    if errors.is_empty() { Ok(()) } else { Err(Errors(errors)) }
}

/// The interned things that one thread has already found to be sound.
#[derive(Default)]
struct Checked {
    constants: crate::HandleMap<crate::Const, bool>,
    signatures: crate::HandleMap<crate::Signature, bool>,
}

/// Returns a sentence for the user, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use ensure;
