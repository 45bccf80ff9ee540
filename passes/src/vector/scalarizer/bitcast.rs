//! Bitcasts to and from vectors. Where the lane count changes, shifts move the bits, so no short vector is left.

use waveopt_ir::{CastOp, Inst, Type, Value};

use super::{Shape, Splitter};
use crate::util::bits::{as_integer, join, plain_bits, reinterpret};

/// The longest vector of `i1` that HLSL has, as one integer.
const WIDEST_MASK: u32 = 1024;

impl Splitter<'_> {
    /// A vector that is split, or anything else as its own only lane.
    fn side(&self, ty: Type) -> Shape {
        self.shape(ty).unwrap_or(Shape { element: ty, count: 1 })
    }

    pub(super) fn bitcast(&mut self, inst: Inst) {
        let (cx, source) = (self.ed.cx, self.ed.operand(inst, 0));
        let (from_type, to_type) = (self.ed.ty(source), self.ed.ty(inst));
        let (from, to) = (self.side(from_type), self.side(to_type));
        let (splits_source, splits_result) = (from.element != from_type, to.element != to_type);
        if splits_source && splits_result && from.count == to.count {
            return self.elementwise(inst, to);
        }
        let bits = |ty| plain_bits(cx, ty).or(cx.int_bits(ty).filter(|&bits| bits <= WIDEST_MASK));
        let widths = bits(from.element).zip(bits(to.element));
        if !(splits_source || splits_result) || from.count != to.count && widths.is_none() {
            return;
        }
        self.inputs.clear();
        self.outputs.clear();
        if splits_source {
            self.table.gather(&mut self.ed, source, from.count, &mut self.inputs);
        } else {
            self.inputs.push(source);
        }
        let first_new = self.ed.inst_capacity();
        match widths.filter(|_| from.count != to.count) {
            Some((from_bits, to_bits)) => self.repack(inst, from_bits.into(), to_bits.into(), to),
            None if from.element == to.element || widths.is_some() => {
                self.outputs.push(reinterpret(&mut self.ed.before(inst), self.inputs[0], to.element));
            }
            None => self.outputs.push(self.ed.before(inst).cast(CastOp::Bitcast, self.inputs[0], to.element).into()),
        }
        let if_new = |value: Value| value.as_inst().filter(|inst| inst.index() >= first_new);
        if !splits_result {
            if let Some(scalar) = if_new(self.outputs[0]) {
                self.ed.take_name(scalar, inst);
            }
            return self.ed.replace_and_erase(inst, self.outputs[0]);
        }
        for (lane, &output) in self.outputs.iter().enumerate() {
            if let Some(scalar) = if_new(output) {
                self.table.name_lane(&mut self.ed, scalar, inst, lane);
            }
        }
        self.define(inst);
    }

    /// Fills `outputs` with the bits of `inputs`.
    fn repack(&mut self, inst: Inst, from_bits: i64, to_bits: i64, to: Shape) {
        // Lane 0 has the lowest address: the lowest bits, or on a big-endian target the highest.
        let big_endian = self.ed.cx.layout().is_big_endian();
        let mut b = self.ed.before(inst);
        for input in &mut self.inputs {
            *input = as_integer(&mut b, *input);
        }
        for start in (0..to.count as i64).map(|lane| lane * to_bits) {
            let parts = (start / from_bits..=(start + to_bits - 1) / from_bits).map(|part| {
                let offset = part * from_bits - start;
                (self.inputs[part as usize], if big_endian { to_bits - from_bits - offset } else { offset })
            });
            self.outputs.push(join(&mut b, parts, to.element));
        }
    }
}
