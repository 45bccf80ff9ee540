//! What a barrier asks for, in the form that came with shader model 6.8 and in the one before.

use super::{DxOp, Traits};

const UAV: u64 = 1;
const GROUPSHARED: u64 = 2;
const NODE_RECORDS: u64 = 12;
const ALL_MEMORY: u64 = 15;

const WAIT: u64 = 1;
const GROUP_SCOPE: u64 = 2;
const DEVICE_SCOPE: u64 = 4;

const FENCE_UAVS_FOR_DEVICE: u32 = 2;
const FENCE_UAVS_FOR_GROUP: u32 = 4;
const FENCE_GROUPSHARED: u32 = 8;

/// The arguments of a barrier.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Barrier {
    /// [`DxOp::Barrier`], with its mode.
    Mode(u32),
    /// Any of the newer operations.
    Scoped {
        /// The kinds of memory to fence.
        memory: u64,
        /// How far the fence reaches, and whether the group waits.
        semantics: u64,
    },
}

impl Barrier {
    /// Reads a call, given the value of each argument that is known. `None` for an operation that is no barrier.
    pub fn of(op: DxOp, argument: impl Fn(usize) -> Option<u64>) -> Option<Barrier> {
        let memory = match op {
            _ if !op.has(Traits::BARRIER) => return None,
            DxOp::Barrier => return Some(Barrier::Mode(argument(0)? as u32)),
            DxOp::BarrierByMemoryType => argument(0)?,
            DxOp::BarrierByMemoryHandle => UAV,
            _ => NODE_RECORDS,
        };
        Some(Barrier::Scoped { memory, semantics: argument(1)? })
    }

    /// Whether it needs a thread group: it waits for one, or fences for one.
    pub fn needs_group(self) -> bool {
        match self {
            Barrier::Mode(mode) => mode != FENCE_UAVS_FOR_DEVICE,
            Barrier::Scoped { memory, semantics } => {
                memory != ALL_MEMORY && memory & GROUPSHARED != 0 || semantics & (WAIT | GROUP_SCOPE) != 0
            }
        }
    }

    /// The mode of a [`DxOp::Barrier`] that does at least as much, if there is one. Zero if there is nothing to do.
    pub fn old_mode(self) -> Option<u32> {
        let (memory, semantics) = match self {
            Barrier::Mode(mode) => return Some(mode),
            Barrier::Scoped { memory: ALL_MEMORY, semantics } if self.needs_group() => (UAV | GROUPSHARED, semantics),
            Barrier::Scoped { memory: ALL_MEMORY, semantics } => (UAV, semantics),
            Barrier::Scoped { memory, semantics } => (memory, semantics),
        };
        if memory > (UAV | GROUPSHARED) || semantics > (WAIT | GROUP_SCOPE | DEVICE_SCOPE) {
            return None;
        }
        let uav_fence = match memory & UAV != 0 {
            true if semantics & DEVICE_SCOPE != 0 => FENCE_UAVS_FOR_DEVICE,
            true if semantics & GROUP_SCOPE != 0 => FENCE_UAVS_FOR_GROUP,
            _ => 0,
        };
        // The old barrier cannot wait without fencing something.
        let waits = semantics & WAIT != 0;
        let fences_groupshared = memory & GROUPSHARED != 0 || waits && uav_fence == 0;
        Some(u32::from(waits) | uav_fence | if fences_groupshared { FENCE_GROUPSHARED } else { 0 })
    }
}
