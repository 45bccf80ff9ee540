//! The DXIL operations that a lane runs by itself: its place in the dispatch, its outputs and its resources.

use super::code::Call;
use super::fault::Trap;
use super::hash::mix;
use super::machine::{Lane, Machine};
use super::trace::Output;
use crate::dxil::DxOp;
use crate::eval::{Kind, Scalar};

impl<'a> Machine<'a> {
    pub(super) fn dx_op(&mut self, lane: &mut Lane<'a>, call: &Call, op: DxOp) -> Result<(), Trap> {
        use DxOp::*;
        let is_compared = self.memory.inputs.is_some();
        let result = match op {
            _ if let Some(number) = self.position(lane, call, op) => {
                self.trace.depends_on_lane = true;
                Scalar::new(number.into())
            }
            _ if op.creates_handle() => self.create_handle(lane, call, op)?,
            AnnotateHandle => self.annotate_handle(lane, call)?,
            IsHelperLane => Scalar::new(lane.trace.is_discarded.into()),
            // No lane starts as a helper, so each covers a sample. Before 6.6 that is how a shader tells.
            Coverage if let Some(inputs) = self.memory.inputs => {
                self.trace.depends_on_lane = true;
                Scalar::new(inputs.borrow_mut().number(mix(call.key, lane.index.into()), Kind::I32).max(1))
            }
            ExperimentalNop => Scalar::ZERO,
            // The lane goes on, as a helper does, and what it does later is still compared.
            Discard if is_compared => {
                if self.number(lane, call, 0)? != 0 && !std::mem::replace(&mut lane.trace.is_discarded, true) {
                    lane.note(call, call.key, Vec::new());
                }
                Scalar::ZERO
            }
            StoreOutput | StorePatchConstant | StoreVertexOutput | StorePrimitiveOutput if is_compared => {
                return self.store_output(lane, call, 3..4);
            }
            EmitIndices if is_compared => return self.store_output(lane, call, 1..4),
            _ if self.buffer_op(lane, call, op)? => return Ok(()),
            _ => {
                lane.trace.vertices += u64::from(matches!(op, EmitStream | EmitThenCutStream));
                return self.unmodelled(lane, call, call.key, None);
            }
        };
        lane.set_result(call, 0, result);
        Ok(())
    }

    fn position(&self, lane: &Lane<'a>, call: &Call, op: DxOp) -> Option<u32> {
        let shape = &self.shape;
        let axis = || lane.argument(call, 0).bits.min(2) as usize;
        Some(match op {
            DxOp::ThreadId => {
                self.group[axis()].wrapping_mul(shape.threads[axis()]).wrapping_add(shape.thread(lane.index)[axis()])
            }
            DxOp::GroupId => self.group[axis()],
            DxOp::ThreadIdInGroup => shape.thread(lane.index)[axis()],
            DxOp::FlattenedThreadIdInGroup => {
                let [x, y, z] = shape.thread(lane.index);
                (z * shape.threads[1] + y) * shape.threads[0] + x
            }
            DxOp::WaveGetLaneIndex => lane.index % shape.wave_size,
            DxOp::WaveGetLaneCount => shape.wave_size,
            DxOp::GetGroupWaveIndex => lane.index / shape.wave_size,
            DxOp::GetGroupWaveCount => shape.threads.iter().product::<u32>().div_ceil(shape.wave_size),
            _ => return None,
        })
    }

    /// Outputs are memory, not events: their order does not matter. The arguments outside `values` name the place.
    fn store_output(&mut self, lane: &mut Lane<'a>, call: &Call, values: std::ops::Range<usize>) -> Result<(), Trap> {
        let place = (0..call.arguments.len()).filter(|index| !values.contains(index));
        let place: Vec<u64> = place.map(|index| self.number(lane, call, index)).collect::<Result<_, _>>()?;
        let key = place.iter().copied().fold(mix(call.key, lane.trace.vertices), mix);
        self.memory.trail = mix(self.memory.trail, key);
        for index in values {
            let value = self.seen(call.arguments[index].kind(), lane.argument(call, index));
            let output = Output { name: format!("{} {place:?}", call.name), site: lane.site(), value };
            lane.trace.outputs.insert(mix(key, index as u64), output);
        }
        self.memory.bulk_work += 16;
        Ok(())
    }
}
