//! Loads, stores and atomics on constant, typed, structured and raw buffers.

use super::code::Call;
use super::fault::Trap;
use super::machine::{Lane, Machine, atomic, exchange};
use super::resources::View;
use crate::AtomicOp;
use crate::dxil::{DxOp, ResourceKind};
use crate::eval::{Kind, Math, Scalar};

/// The stride of a structured buffer that no metadata describes.
const UNKNOWN_STRIDE: u32 = 256;

/// Consecutive components of a buffer.
#[derive(Clone, Copy)]
struct Components {
    start: Scalar,
    offset: u64,
    /// The bytes from one to the next.
    pitch: u64,
    /// How they are stored, and how many there are.
    stored: Kind,
    is_signed: bool,
    count: u64,
    /// Beyond this, loads give zero and stores are dropped.
    end: u64,
}

impl Components {
    fn plain(start: Scalar, view: View<'_>, offset: u64, kind: Kind) -> Components {
        let end = view.bound.map_or(u64::MAX, |bound| {
            (bound.buffer.bytes.len() as u64).min(bound.buffer.mapped_bytes.unwrap_or(u64::MAX))
        });
        Components { start, offset, pitch: kind.bytes().into(), stored: kind, is_signed: false, count: u64::MAX, end }
    }

    fn offset_of(&self, index: usize) -> Option<u64> {
        let offset = self.offset + index as u64 * self.pitch;
        ((index as u64) < self.count && offset + u64::from(self.stored.bytes()) <= self.end).then_some(offset)
    }

    fn convert(&self, value: Scalar, from: Kind, to: Kind) -> Scalar {
        match () {
            () if from.width() == to.width() => value,
            () if from.is_float() && to.is_float() => Math::Convert.apply(from, to, &[value]),
            () if self.is_signed => Scalar::derived(from.signed(value.bits) as u64, to, &[value]),
            () => Scalar::derived(value.bits, to, &[value]),
        }
    }
}

impl<'a> Machine<'a> {
    /// The element whose coordinates are the arguments from `first` on.
    fn element(&mut self, lane: &Lane<'a>, call: &Call, first: usize, kind: Kind) -> Result<Components, Trap> {
        let (start, view) = self.handle(lane, call)?;
        let index = self.number(lane, call, first)? & 0xffff_ffff;
        let at = |offset| Components::plain(start, view, offset, kind);
        let has_offset = call.arguments.get(first + 1).is_some_and(|offset| !offset.is_placeholder);
        Ok(match (view.kind, view.bound) {
            (ResourceKind::TypedBuffer, Some(bound)) => {
                let buffer = bound.buffer;
                // DXC reads and writes a 64-bit channel as two of 32 bits.
                let stored = if buffer.component.width() == 64 && kind.width() == 32 { kind } else { buffer.component };
                let pitch = u64::from(stored.bytes());
                let count = u64::from(buffer.channels) * u64::from(buffer.component.bytes()) / pitch;
                Components { pitch, stored, is_signed: buffer.is_signed, count, ..at(index * pitch * count) }
            }
            (ResourceKind::TypedBuffer | ResourceKind::TBuffer, _) => at(index * 16),
            (ResourceKind::StructuredBuffer, _) | (ResourceKind::Invalid, _) if view.stride.is_some() || has_offset => {
                let offset = self.number(lane, call, first + 1)? & 0xffff_ffff;
                at(index * u64::from(view.stride.unwrap_or(UNKNOWN_STRIDE)) % (1 << 62) + offset)
            }
            _ => at(index),
        })
    }

    fn read(&mut self, components: Components, index: usize, kind: Kind) -> Result<Scalar, Trap> {
        Ok(match components.offset_of(index) {
            Some(offset) => components.convert(
                self.memory.load(components.start, offset, components.stored)?,
                components.stored,
                kind,
            ),
            // A typed buffer without an alpha channel has one there.
            None if index == 3 && components.offset_of(0).is_some() && components.count < 4 => {
                Scalar::new(if kind.is_float() { kind.round(1.0) } else { 1 })
            }
            None => Scalar::ZERO,
        })
    }

    /// Carries out an operation on a buffer. Returns false, having done nothing, for any other.
    pub(super) fn buffer_op(&mut self, lane: &mut Lane<'a>, call: &Call, op: DxOp) -> Result<bool, Trap> {
        use DxOp::*;
        let (kind, fields) = (call.result.kind(), call.result.leaves.len());
        // Seeded memory suits the type that it is first read as, so what is not used is not read, and the bits of a
        // float are read as one.
        let is_used = |field: usize| call.used_fields.unbounded_shr(field as u32) & 1 != 0;
        let suited = |components: Components, field: usize| match components.stored {
            Kind::I32 if kind == Kind::I32 && call.float_fields.unbounded_shr(field as u32) & 1 != 0 => {
                Components { stored: Kind::Float, ..components }
            }
            _ => components,
        };
        match op {
            CBufferLoad | CBufferLoadLegacy => {
                let (start, view) = self.handle(lane, call)?;
                let offset = (self.number(lane, call, 1)? & 0xffff_ffff) * if op == CBufferLoad { 1 } else { 16 };
                // Without native 16-bit types, a row holds four 32-bit numbers.
                let is_widened = op == CBufferLoadLegacy && fields == 4 && kind.width() == 16;
                let stored = if !is_widened {
                    kind
                } else if kind.is_float() {
                    Kind::Float
                } else {
                    Kind::I32
                };
                for field in (0..fields).filter(|&field| is_used(field)) {
                    lane.set_result(
                        call,
                        field,
                        self.read(suited(Components::plain(start, view, offset, stored), field), field, kind)?,
                    );
                }
            }
            BufferLoad | RawBufferLoad | RawBufferVectorLoad => {
                let (element, status) = (self.element(lane, call, 1, kind)?, fields.saturating_sub(1));
                let mask = if op == RawBufferLoad { lane.argument(call, 3).bits } else { u64::MAX };
                for field in (0..status).filter(|&field| op == RawBufferVectorLoad || is_used(field)) {
                    let is_loaded = op != RawBufferLoad || mask.unbounded_shr(field as u32) & 1 != 0;
                    lane.set_result(
                        call,
                        field,
                        if is_loaded { self.read(suited(element, field), field, kind)? } else { Scalar::undef(kind) },
                    );
                }
                let mapped = self.handle(lane, call)?.1.bound.and_then(|bound| bound.buffer.mapped_bytes);
                lane.set_result(call, status, Scalar::new(mapped.is_none_or(|mapped| element.offset < mapped).into()));
            }
            CheckAccessFullyMapped => {
                let status = lane.argument(call, 0);
                lane.set_result(call, 0, Scalar::derived((status.bits != 0).into(), Kind::BOOL, &[status]));
            }
            BufferStore | RawBufferStore | RawBufferVectorStore => {
                let (values, mask) = match op {
                    RawBufferVectorStore => (&call.arguments[3..4], u64::MAX),
                    _ => (&call.arguments[3..7], lane.argument(call, 7).bits),
                };
                let element = self.element(lane, call, 1, values[0].kind())?;
                for (index, (register, kind)) in values.iter().flat_map(|value| value.scalars()).enumerate() {
                    if let Some(offset) = element.offset_of(index).filter(|_| mask >> index.min(63) & 1 != 0) {
                        let value = element.convert(lane.register(register), kind, element.stored);
                        self.memory.store(element.start, offset, element.stored, value)?;
                    }
                }
            }
            AtomicBinOp | AtomicCompareExchange if !self.handle(lane, call)?.1.kind.is_texture() => {
                use AtomicOp::*;
                let element = self.element(lane, call, if op == AtomicBinOp { 2 } else { 1 }, kind)?;
                let (which, expected, operand) =
                    (lane.argument(call, 1).bits as usize, lane.argument(call, 4), lane.argument(call, 5));
                let new = |old| match [Add, And, Or, Xor, Min, Max, UMin, UMax].get(which) {
                    _ if op == AtomicCompareExchange => exchange(old, expected, operand),
                    which => atomic(*which.unwrap_or(&Xchg), kind, old, operand),
                };
                let offset = Components { stored: kind, ..element }.offset_of(0);
                let old = offset.map(|offset| self.update(element.start, offset, kind, new)).transpose()?;
                lane.set_result(call, 0, old.unwrap_or(Scalar::undef(kind)));
            }
            BufferUpdateCounter => {
                let (start, view) = self.handle(lane, call)?;
                // A seeded buffer keeps its counter just before its first byte.
                let (counter, skip) = view.bound.map_or((start, -4i64 as u64), |bound| (bound.counter, 0));
                let step = Scalar::new(Kind::Int(8).signed(lane.argument(call, 1).bits) as u32 as u64);
                let add = |old| atomic(AtomicOp::Add, Kind::I32, old, step);
                let old = self.update(counter, skip, Kind::I32, add)?;
                lane.set_result(call, 0, if step.bits == 1 { old } else { add(old) });
            }
            GetDimensions => {
                let (_, view) = self.handle(lane, call)?;
                let Some(buffer) = view.bound.map(|bound| bound.buffer) else { return Ok(false) };
                let element = match view.kind {
                    ResourceKind::TypedBuffer => {
                        buffer.channels.saturating_mul(buffer.component.bytes()).max(buffer.stride)
                    }
                    _ if buffer.stride != 0 && view.stride.is_some() => buffer.stride,
                    _ => view.stride.unwrap_or(1),
                };
                lane.set_result(call, 0, Scalar::new(buffer.bytes.len() as u64 / u64::from(element.max(1))));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
