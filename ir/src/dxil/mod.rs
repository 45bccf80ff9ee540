//! What DXIL adds to LLVM IR: its operations, its shader models and its metadata.

mod call;
mod flags;
mod handle;
mod kinds;
mod metadata;
mod op;
mod table;
mod target;

pub use call::{GROUPSHARED, Overloads, is_handle_type, is_op_function, op_args, op_of, overload_of};
pub use flags::{ShaderFlags, barrier_needs_group};
pub use handle::{Binding, HandleSource, Origin, Properties, trace_handle};
pub use kinds::{ComponentType, Interpolation, ResourceClass, ResourceKind, SemanticKind};
pub use metadata::{
    EntryPoint, Metadata, MetadataError, Resource, Resources, SignatureElement, Signatures, Tags, WrongStage,
    entry_tag, resource_tag, validator_version,
};
pub use op::{DeclaredMemory, OpInfo, Slot, Traits};
pub use table::DxOp;
pub use target::{BadShaderModel, Stage, Stages, Target, Version};
