//! Writes a module as HLSL that compiles and does the same.
//!
//! ```
//! let ir = r#"define void @twice(ptr %data) "hlsl.shader"="compute" "hlsl.numthreads"="64,1,1" {
//!   %old = load float, ptr %data
//!   %new = fmul fast float %old, 2.0
//!   store float %new, ptr %data
//!   ret void
//! }"#;
//! let module = waveopt_ir::text::parse(ir.as_bytes(), "twice.ll").unwrap();
//! let hlsl = waveopt_passes::hlsl::emit(module, None).unwrap();
//! assert!(hlsl.source.contains("twice_data.Store(0u, asuint(asfloat(twice_data.Load(0u)) * 2.0f));"));
//! ```
//!
//! `prepare` brings the IR close to HLSL: no calls, nested scopes, and through `memory` no pointers. `resources` and
//! `layout` decide how buffers are declared. For each shader, `outline` lists the statements that hold its control
//! flow, `plan` decides which values get a variable and where, and `write` visits each value once.

mod bindings;
mod flags;
mod layout;
mod memory;
mod names;
mod outline;
mod plan;
mod prepare;
mod resources;
mod shader;
mod signature;
mod types;
mod variables;
mod write;

pub use bindings::{Binding, Bindings, Entry, Member};
use waveopt_ir::dxil::Version;
use waveopt_ir::text::{describe, global_text};
use waveopt_ir::{Body, Context, Inst, Module};

/// Shader model 5.1, which FXC compiles.
pub const MODEL_5_1: Version = Version::new(5, 1);

/// A module as HLSL.
#[derive(Clone, Debug)]
pub struct Hlsl {
    /// One file with every entry point.
    pub source: String,
    /// How to compile each entry point, and what to bind to it.
    pub bindings: Bindings,
}

/// What has no HLSL form, and where it is.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn new(problem: impl std::fmt::Display) -> Self {
        Self(problem.to_string())
    }

    fn at(cx: &Context, body: &Body, inst: Inst, problem: impl std::fmt::Display) -> Self {
        Self(format!("{problem}\n  in {}: {}", global_text(cx, body.function()), describe(cx, body, inst).trim()))
    }
}

/// Writes a valid module for a shader model, by default its own.
pub fn emit(module: Module, model: Option<Version>) -> Result<Hlsl, Error> {
    write::module(&prepare::prepare(module, model)?)
}
