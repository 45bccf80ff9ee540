//! Taking a module to what its target allows, and checking that it is there.

pub(crate) mod address_spaces;
pub(crate) mod aggregates;
pub(crate) mod finalize;
pub(crate) mod handles;
mod instructions;

mod locate;
pub(crate) mod operations;
mod raw_buffers;
mod registers;
pub(crate) mod statics;
pub mod verify;

use waveopt_ir::text::{describe, global_text};
use waveopt_ir::{Body, Context, Inst};

use crate::manager::{PassError, PassInfo};

/// `legalize-dxil`
pub(crate) const PIPELINE: PassInfo = PassInfo::pipeline(
    "legalize-dxil",
    "Takes a module to what its target allows",
    "dxil-inline,globaldce,dxil-localize-resources,hlsl-dxil-cleanup-addrspacecast,\
     hlsl-dxil-scalarize-vector-intrinsics,matrixbitcastlower,sroa,dxil-split-aggregates,\
     dynamic-vector-to-array<ReplaceAllVectors>,multi-dim-one-dim,matrixbitcastlower<all>,\
     scalarizer<load-store>,fix-irreducible,adce,dxil-lower-handles,dxil-lower-ops,adce,globaldce,dxil-finalize",
);

/// An error about one instruction.
fn refusal(cx: &Context, body: &Body, inst: Inst, problem: impl std::fmt::Display) -> PassError {
    let function = global_text(cx, body.function());
    PassError::new(format!("{problem}\n  in {function}: {}", describe(cx, body, inst).trim()))
}
