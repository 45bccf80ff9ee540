//! What DXIL adds to LLVM IR: its operations, its shader models and its metadata.

mod op;
mod table;
mod target;

pub use op::{DeclaredMemory, OpInfo, Slot, Traits};
pub use table::DxOp;
pub use target::{BadShaderModel, Stage, Stages, Target, Version};
