//! What a pass is, and what it is given.

use waveopt_ir::analysis::Analyses;
use waveopt_ir::dxil::Target;
use waveopt_ir::effects::Effects;
use waveopt_ir::{Editor, Global, Module};

use super::{PassError, Report};

/// An error stops the pipeline, and nothing is written.
pub type PassResult = Result<(), PassError>;

/// A pass that changes one function at a time. It runs on many functions at once.
///
/// A plain function with the signature of [`FunctionPass::run`] is one.
pub trait FunctionPass: Send + Sync {
    /// Runs on the function that `ed` edits.
    fn run(&self, ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult;
}

/// A pass that sees the whole module.
///
/// A plain function with the signature of [`ModulePass::run`] is one.
pub trait ModulePass: Send + Sync {
    /// Runs on the module.
    fn run(&self, module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult;
}

impl<F: Fn(&mut Editor<'_>, &mut FunctionContext<'_>) -> PassResult + Send + Sync> FunctionPass for F {
    fn run(&self, ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
        self(ed, pass)
    }
}

impl<F: Fn(&mut Module, &mut ModuleContext<'_>) -> PassResult + Send + Sync> ModulePass for F {
    fn run(&self, module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
        self(module, pass)
    }
}

/// What a function pass has besides its editor.
#[non_exhaustive]
pub struct FunctionContext<'a> {
    /// The function.
    pub function: Global,
    /// Its analyses, kept from pass to pass while they hold.
    pub analyses: &'a mut Analyses,
    /// What instructions and calls may do, and whether they are convergent.
    pub effects: &'a Effects,
    /// What the module is compiled for.
    pub target: Target,
    /// Takes statistics and remarks.
    pub report: &'a mut Report,
}

/// What a module pass has besides the module.
#[non_exhaustive]
pub struct ModuleContext<'a> {
    /// What the module is compiled for.
    pub target: Target,
    /// Takes statistics and remarks.
    pub report: &'a mut Report,
}

/// A pass of either kind, with its options applied.
pub enum Pass {
    /// Runs on each defined function.
    Function(Box<dyn FunctionPass>),
    /// Runs once.
    Module(Box<dyn ModulePass>),
}

impl Pass {
    /// Wraps a function pass.
    pub fn function(pass: impl FunctionPass + 'static) -> Self {
        Self::Function(Box::new(pass))
    }

    /// Wraps a module pass.
    pub fn module(pass: impl ModulePass + 'static) -> Self {
        Self::Module(Box::new(pass))
    }
}
