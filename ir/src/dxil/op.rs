//! What the table says about a DXIL operation.

use std::fmt;

use bitflags::bitflags;

use super::table::DxOp;
use super::target::{Stages, Version};
use crate::Type;

/// One row of the operation table.
#[derive(Debug)]
pub struct OpInfo {
    /// The specification's name, such as `FMad`.
    pub name: &'static str,
    /// The middle of the function's name: `tertiary` in `dx.op.tertiary.f32`. Operations of a class share declarations.
    pub class: &'static str,
    /// The memory attribute of the declaration.
    pub memory: DeclaredMemory,
    /// How the operation depends on other lanes and on control flow.
    pub traits: Traits,
    /// The first shader model that has the operation.
    pub min_model: Version,
    /// The stages that may use it.
    pub stages: Stages,
    /// The types it is overloaded on: `h`, `f`, `d` for floats, `1`, `8`, `w`, `i`, `l` for integers, `u` for a pointer
    /// to a user's struct and `o` for an object. Letters after `<` are vector elements; commas part several overloads.
    pub overloads: &'static str,
    /// The result type.
    pub result: Slot,
    /// The parameter types after the opcode.
    pub params: &'static [Slot],
}

/// The memory attribute that DXIL puts on an operation's declaration.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DeclaredMemory {
    /// `readnone`
    None,
    /// `readonly`
    Read,
    /// `argmemonly`
    Arguments,
    /// No attribute.
    Any,
}

bitflags! {
    /// How an operation depends on other lanes and on control flow.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Traits: u8 {
        /// Works across the wave.
        const WAVE = 1;
        /// Works across a quad; also `WAVE`.
        const QUAD = 1 << 1;
        /// Takes derivatives, openly or to choose a mip level.
        const GRADIENT = 1 << 2;
        /// A barrier.
        const BARRIER = 1 << 3;
        /// Has no flag in the specification, yet depends on where it stands or on which lanes reach it.
        const COLLECTIVE = 1 << 4;
        /// Writes sampler feedback.
        const FEEDBACK = 1 << 5;
        /// Declared `noduplicate`.
        const NO_DUPLICATE = 1 << 6;
        /// Declared `noreturn`.
        const NO_RETURN = 1 << 7;
    }
}

/// A type in an operation's signature.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "the scalars and the `dx.types` structs explain themselves")]
pub enum Slot {
    Void,
    I1,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// `float*`
    F32Ptr,
    /// `<2 x i32>`
    Int2,
    /// The overload, or the first of several.
    O,
    /// The second overload.
    O1,
    /// The third overload.
    O2,
    /// The fourth overload.
    O3,
    /// A groupshared pointer to the second overload.
    SharedO1,
    /// The overload's shape with `i1` lanes.
    OBool,
    /// The overload's shape with `i32` lanes.
    OInt,
    /// A lane of the overload.
    Lane,
    /// `%dx.types.ResRet.*`: four of the overload, or one vector, and a status.
    ResRet,
    /// `%dx.types.CBufRet.*`: a 16-byte row of the overload.
    CBufRet,
    /// A struct of four of the overload.
    Four,
    /// A vector of nine of the overload.
    Nine,
    Handle,
    Properties,
    ResBind,
    Dimensions,
    SamplePos,
    WithCarry,
    TwoI32,
    FourI32,
    SplitDouble,
    HitObject,
    NodeHandle,
    NodeInfo,
    RecordHandle,
    RecordInfo,
}

impl DxOp {
    /// The first argument of a call to this operation.
    pub const fn opcode(self) -> u32 {
        self as u32
    }

    /// The specification's name.
    pub const fn name(self) -> &'static str {
        self.info().name
    }

    /// Whether the operation has any of these traits.
    pub const fn has(self, traits: Traits) -> bool {
        self.info().traits.intersects(traits)
    }

    /// Whether the set of lanes that run the operation together matters.
    pub const fn is_convergent(self) -> bool {
        self.has(Traits::WAVE.union(Traits::GRADIENT).union(Traits::BARRIER).union(Traits::COLLECTIVE))
    }

    /// The first shader model that has the operation on this scalar type.
    pub fn min_model_on(self, overload: Type) -> Version {
        use DxOp::*;
        match (self, overload) {
            (RawBufferLoad | RawBufferStore, Type::I64 | Type::DOUBLE) => Version::new(6, 3),
            (AtomicBinOp | AtomicCompareExchange, Type::I64) => Version::new(6, 6),
            (Sample | SampleBias | SampleLevel | SampleGrad, Type::I16 | Type::I32) => Version::new(6, 7),
            (IsNaN | IsInf | IsFinite | IsNormal, Type::HALF) => Version::new(6, 9),
            _ => self.info().min_model,
        }
    }

    /// How many types the operation is overloaded on.
    pub fn overload_count(self) -> usize {
        self.info().overloads.split_terminator(',').count()
    }

    /// Whether the operation has a vector overload, which needs shader model 6.9.
    pub fn has_vector_overloads(self) -> bool {
        self.info().overloads.contains('<')
    }

    /// Whether the operation makes a resource handle out of something that is not one.
    pub const fn creates_handle(self) -> bool {
        use DxOp::*;
        matches!(self, CreateHandle | CreateHandleForLib | CreateHandleFromBinding | CreateHandleFromHeap)
    }
}

impl fmt::Display for DxOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opcodes_round_trip_in_order() {
        assert!(DxOp::ALL.is_sorted());
        assert!(DxOp::ALL.iter().all(|&op| DxOp::from_opcode(op.opcode()) == Some(op)));
        assert_eq!(DxOp::from_opcode(226), None);
        assert_eq!(DxOp::from_opcode(-2147483647i32 as u32), Some(DxOp::GetGroupWaveIndex));
    }

    #[test]
    fn convergence_follows_the_opcode_not_the_class() {
        assert_eq!(DxOp::Sin.info().class, DxOp::DerivFineX.info().class);
        assert!(DxOp::DerivFineX.is_convergent() && !DxOp::Sin.is_convergent());
        assert!(DxOp::Sample.is_convergent() && !DxOp::SampleLevel.is_convergent());
        let flagged = DxOp::ALL.iter().filter(|op| op.has(Traits::WAVE | Traits::GRADIENT | Traits::BARRIER));
        assert_eq!(flagged.count(), 37);
    }
}
