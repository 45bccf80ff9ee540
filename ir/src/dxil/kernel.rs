//! Plain kernels: compute shaders as LLVM marks them, with buffers and scalars as arguments.
//!
//! ```llvm
//! define void @scale(ptr %data, float %by) "hlsl.shader"="compute" "hlsl.numthreads"="64,1,1"
//! ```
//!
//! Direct3D has no such arguments, so each gets a register. The HLSL emitter and the interpreter both ask here.

use super::{DxOp, Metadata, ResourceClass};
use crate::eval::intrinsic_stem;
use crate::{Global, Module};

/// Where a kernel finds one argument. Every register is in [`Kernel::space`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Parameter {
    /// A pointer, which is the start of a byte-address buffer.
    Buffer {
        /// An SRV if the pointer is `readonly` and `noalias`, else a UAV.
        class: ResourceClass,
        /// Its register.
        register: u32,
    },
    /// Anything else, which lies in the kernel's constant buffer, in a multiple of four bytes.
    Scalar {
        /// The register of the constant buffer.
        register: u32,
        /// The offset in bytes.
        offset: u32,
    },
}

/// A kernel and the registers of its arguments. No two kernels of a module share a register.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Kernel {
    /// Its function.
    pub function: Global,
    /// The first register space that the module's declared resources leave free.
    pub space: u32,
    /// One for each argument.
    pub parameters: Vec<Parameter>,
}

/// The kernels of a module, in order.
pub fn kernels(module: &Module, metadata: &Metadata) -> Vec<Kernel> {
    let cx = &module.cx;
    let space = (0..).find(|&space| metadata.resources.iter().all(|resource| resource.space != space)).unwrap_or(0);
    let mut next = [0; 4];
    let mut take = |class: ResourceClass| {
        next[class as usize] += 1;
        next[class as usize] - 1
    };
    let is_kernel = |&function: &Global| {
        cx.string_attr(cx.attrs_of(function), "hlsl.shader") == Some("compute") && metadata.entry_of(function).is_none()
    };
    let kernel = |function: Global| {
        let data = cx.global(function);
        let attributes = cx.attr_list(data.function()?.attributes);
        let (mut constants, mut end) = (None, 0u32);
        let parameter = |(index, &ty)| {
            if cx.is_pointer(ty) {
                // An SRV may not be bound to memory that a UAV writes.
                let is_input = ["readonly", "noalias"].iter().all(|key| cx.has_attr(attributes.param(index), key));
                let class = if is_input { ResourceClass::Srv } else { ResourceClass::Uav };
                return Parameter::Buffer { class, register: take(class) };
            }
            let size = if cx.primitive_bits(ty).is_some_and(|bits| bits > 32) { 8 } else { 4 };
            let offset = end.next_multiple_of(size);
            end = offset + size;
            Parameter::Scalar { register: *constants.get_or_insert_with(|| take(ResourceClass::CBuffer)), offset }
        };
        let parameters = cx.as_function(data.value_type)?.params.iter().enumerate().map(parameter).collect();
        Some(Kernel { function, space, parameters })
    };
    module.defined_functions().into_iter().filter(is_kernel).filter_map(kernel).collect()
}

/// The DXIL operation that one of LLVM's `llvm.dx.*` intrinsics is, and the constants that follow its arguments.
pub fn op_of_intrinsic(name: &str) -> Option<(DxOp, &'static [u32])> {
    use DxOp::*;
    Some(match intrinsic_stem(name)?.strip_prefix("dx.")? {
        "thread.id" => (ThreadId, &[]),
        "group.id" => (GroupId, &[]),
        "thread.id.in.group" => (ThreadIdInGroup, &[]),
        "flattened.thread.id.in.group" => (FlattenedThreadIdInGroup, &[]),
        "group.memory.barrier" => (Barrier, &[8]),
        "device.memory.barrier" => (Barrier, &[2]),
        "all.memory.barrier" => (Barrier, &[10]),
        "group.memory.barrier.with.group.sync" => (Barrier, &[9]),
        "device.memory.barrier.with.group.sync" => (Barrier, &[3]),
        "all.memory.barrier.with.group.sync" => (Barrier, &[11]),
        "discard" => (Discard, &[]),
        "wave.is.first.lane" => (WaveIsFirstLane, &[]),
        "wave.getlaneindex" => (WaveGetLaneIndex, &[]),
        "wave.get.lane.count" => (WaveGetLaneCount, &[]),
        "wave.any" => (WaveAnyTrue, &[]),
        "wave.all" => (WaveAllTrue, &[]),
        "wave.all.equal" => (WaveActiveAllEqual, &[]),
        "wave.ballot" => (WaveActiveBallot, &[]),
        "wave.readlane" => (WaveReadLaneAt, &[]),
        "wave.active.countbits" => (WaveAllBitCount, &[]),
        "wave.prefix.bit.count" => (WavePrefixBitCount, &[]),
        "wave.reduce.sum" => (WaveActiveOp, &[0, 0]),
        "wave.reduce.usum" => (WaveActiveOp, &[0, 1]),
        "wave.reduce.min" => (WaveActiveOp, &[2, 0]),
        "wave.reduce.umin" => (WaveActiveOp, &[2, 1]),
        "wave.reduce.max" => (WaveActiveOp, &[3, 0]),
        "wave.reduce.umax" => (WaveActiveOp, &[3, 1]),
        "wave.prefix.sum" => (WavePrefixOp, &[0, 0]),
        "wave.prefix.usum" => (WavePrefixOp, &[0, 1]),
        "ddx.coarse" => (DerivCoarseX, &[]),
        "ddy.coarse" => (DerivCoarseY, &[]),
        "ddx.fine" => (DerivFineX, &[]),
        "ddy.fine" => (DerivFineY, &[]),
        _ => return None,
    })
}
