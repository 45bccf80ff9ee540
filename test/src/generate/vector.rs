//! Statements that move values between lanes.

use super::Syntax;
use super::function::Function;
use super::types::{Scalar, Ty};

impl Function<'_> {
    pub fn move_lanes(&mut self, ty: Ty) {
        let (lanes, element) = (ty.lanes.unwrap_or(1), ty.element());
        let vector = self.operand(ty);
        match self.rng.u8(..7) {
            0 | 1 => {
                let lane = self.index(lanes);
                self.define(element, format_args!("extractelement {ty} {vector}, i32 {lane}"));
            }
            2 | 3 => {
                let (value, lane) = (self.operand(element), self.index(lanes));
                self.define(ty, format_args!("insertelement {ty} {vector}, {element} {value}, i32 {lane}"));
            }
            4 if self.syntax == Syntax::Llvm && !ty.is_float() => {
                let name = format!("llvm.vector.reduce.{}.{}", self.pick(&["add", "xor", "umax"]), ty.suffix());
                let value = self.call(element, &name, "nounwind willreturn memory(none)", &[(&ty, &vector)]);
                self.keep(element, value);
            }
            _ => {
                let width = self.pick(&self.program.palette).lanes.unwrap_or(lanes);
                let (other, mask) = (self.operand(ty), Scalar::I32.times(width));
                let picks = mask.constant(|| self.rng.u32(..2 * lanes).to_string());
                self.define(
                    ty.scalar.times(width),
                    format_args!("shufflevector {ty} {vector}, {ty} {other}, {mask} {picks}"),
                );
            }
        }
    }

    /// A vector made from scalars: lane by lane if it is short, or else a splat plus a constant.
    pub fn build_vector(&mut self, ty: Ty) -> String {
        let (lanes, element) = (ty.lanes.unwrap_or(1), ty.element());
        let blank = if self.syntax == Syntax::Llvm { "poison" } else { "undef" };
        let lane_by_lane = lanes <= 4 && self.rng.bool();
        let mut vector = blank.to_owned();
        for lane in 0..if lane_by_lane { lanes } else { 1 } {
            let value = self.variable(element);
            vector = self.emit(format_args!("insertelement {ty} {vector}, {element} {value}, i32 {lane}"));
        }
        if lane_by_lane {
            return vector;
        }
        let splat =
            self.emit(format_args!("shufflevector {ty} {vector}, {ty} {blank}, <{lanes} x i32> zeroinitializer"));
        let offsets = ty.random(&mut self.rng);
        self.emit(format_args!("{} {ty} {splat}, {offsets}", if ty.is_float() { "fadd" } else { "add" }))
    }
}
