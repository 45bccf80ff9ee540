//! What DXIL adds to LLVM IR: its operations, its shader models and its metadata.

mod barrier;
mod call;
pub mod container;
mod derived;
mod flags;
mod handle;
mod kernel;
mod kinds;
mod metadata;
mod objects;
mod op;
mod table;
mod target;

pub use barrier::Barrier;
pub use call::{GROUPSHARED, Overloads, is_op_function, op_args, op_of, overload_of};
pub use derived::Derived;
pub use flags::ShaderFlags;
pub use handle::{Binding, HandleSource, Origin, Properties, trace_handle};
pub use kernel::{Kernel, Parameter, kernels, op_of_intrinsic};
pub use kinds::{ComponentType, Interpolation, ResourceClass, ResourceKind, SemanticKind};
pub use metadata::{
    EntryPoint, Metadata, MetadataError, Resource, Resources, SignatureElement, Signatures, Tags, WrongStage,
    entry_tag, is_high_level, resource_tag, validator_version,
};
pub use objects::{is_handle_type, is_object_type};
pub use op::{DeclaredMemory, OpInfo, Slot, Traits};
pub use table::DxOp;
pub use target::{BadShaderModel, Stage, Stages, Target, Version};

use crate::{Context, Dialect};

/// Whether a module is DXIL: by its triple, or by its dialect if it has none. There a pointer never leaves the array or
/// the field that it was made for, and an undefined function may do anything with the wave.
pub fn is_shader(cx: &Context) -> bool {
    cx.has_dxil_triple() || cx.triple().is_none() && cx.dialect == Dialect::Dxil
}

/// The name in the source of one that DXC has mangled: `Blend` for `\01?Blend@@YAMM@Z`.
pub fn plain_name(name: &str) -> &str {
    name.strip_prefix("\u{1}?").and_then(|mangled| mangled.split('@').next()).unwrap_or(name)
}
