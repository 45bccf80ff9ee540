//! Sampling, gathering, loading and storing texels.

use waveopt_ir::Inst;
use waveopt_ir::dxil::{self, DxOp, ResourceKind};

use super::template::{convert, gather, operand};
use super::{Helper, Writer};
use crate::hlsl::resources::View;
use crate::hlsl::types::{Class, Ty, Width};

const INT: Ty = Ty { class: Class::Int, ..Ty::UINT };

/// How many of each kind of argument a resource takes.
pub(super) struct Shape {
    pub coordinates: usize,
    offsets: usize,
    gradients: usize,
    /// How many sizes it has.
    extents: usize,
}

impl Shape {
    pub fn of(kind: ResourceKind) -> Shape {
        use ResourceKind::*;
        let [coordinates, offsets, gradients, extents] = match kind {
            Texture1DArray => [2, 1, 1, 2],
            Texture2D | Texture2DMS | FeedbackTexture2D => [2, 2, 2, 2],
            Texture2DArray | Texture2DMSArray | FeedbackTexture2DArray => [3, 2, 2, 3],
            Texture3D => [3, 3, 3, 3],
            TextureCube => [3, 0, 3, 2],
            TextureCubeArray => [4, 0, 3, 3],
            _ => [1, 1, 1, 1],
        };
        Shape { coordinates, offsets, gradients, extents }
    }
}

fn floats(first: usize, count: usize) -> String {
    gather(Ty::FLOAT, first..first + count)
}

impl Writer<'_> {
    /// An element of a typed resource as the lanes that are read of it.
    pub(super) fn texel(&mut self, view: &View<'_>, text: String, ty: Ty) -> String {
        if view.texel.width == Width::Long {
            self.helper(Helper::SplitLong);
            let halves = format!("split_halves({})", convert(text, view.texel, Ty::of_size(8)));
            return convert(halves, Ty::UINT.times(2), ty);
        }
        let same_class = Ty { lanes: ty.lanes, ..view.texel };
        self.reinterpret(convert(text, view.texel, same_class), same_class, ty)
    }

    /// The element of a typed resource that the operands from `first` make.
    pub(super) fn stored_texel(&mut self, view: &View<'_>, scalar: Ty, first: usize) -> String {
        if view.texel.width == Width::Long {
            self.helper(Helper::JoinHalves);
            return convert(format!("join_halves({})", gather(scalar, first..first + 2)), Ty::of_size(8), view.texel);
        }
        let text = match view.texel.lanes {
            Some(lanes) => gather(scalar, first..first + lanes as usize),
            None => operand('#', first),
        };
        self.reinterpret(text, Ty { lanes: view.texel.lanes, ..scalar }, view.texel)
    }

    /// The arguments that may be left out from the end: the offset, the clamp and the status.
    fn optional(&mut self, inst: Inst, offsets: std::ops::Range<usize>, clamp: Option<usize>) -> String {
        let (cx, args) = (self.cx, dxil::op_args(self.body, inst));
        let status = self.status_argument(inst);
        let has_clamp = clamp.filter(|&clamp| !status.is_empty() || !cx.is_undefined(args[clamp]));
        let is_given = |index: usize| !cx.is_undefined(args[index]) && !cx.is_zero(args[index]);
        let mut text = String::new();
        if !offsets.is_empty() && (offsets.clone().any(is_given) || has_clamp.is_some() || !status.is_empty()) {
            text += &format!(", {}", gather(INT, offsets));
        }
        text.extend(has_clamp.map(|clamp| format!(", {}", operand('$', clamp))));
        text + &status
    }

    pub(super) fn texture_read(&mut self, inst: Inst, op: DxOp) -> String {
        use DxOp::*;
        let (args, ty) = (dxil::op_args(self.body, inst), self.result_type(inst));
        let Some(view) = self.view(args[0]) else { return String::new() };
        let shape = Shape::of(view.kind());
        let (at, offsets) = (floats(2, shape.coordinates), 6..6 + shape.offsets);
        let gradients = |first| format!(", {}, {}", floats(first, shape.gradients), floats(first + 3, shape.gradients));
        let (extra, clamp) = match op {
            TextureLoad => {
                let text = self.texture_load(inst, view);
                return self.texel(view, text, ty);
            }
            CalculateLOD => {
                let suffix = if self.cx.is_zero(args[5]) { "Unclamped" } else { "" };
                return format!("@0.CalculateLevelOfDetail{suffix}($1, {})", floats(2, shape.gradients));
            }
            TextureGather | TextureGatherCmp | TextureGatherRaw => {
                let channel = args.get(8).and_then(|&channel| self.cx.as_uint(channel));
                let channel = channel.map_or("Raw", |channel| ["Red", "Green", "Blue", "Alpha"][channel as usize % 4]);
                let (kind, compared) = if op == TextureGatherCmp { ("Cmp", ", $9") } else { ("", "") };
                let rest = self.optional(inst, 6..6 + shape.offsets.min(2), None);
                let text = format!("@0.Gather{kind}{channel}($1, {at}{compared}{rest})");
                return convert(text, if op == TextureGatherRaw { ty } else { view.texel }.times(4), ty);
            }
            Sample => (String::new(), Some(9)),
            SampleBias | SampleCmp => (", $9".into(), Some(10)),
            SampleLevel | SampleCmpLevelZero => (", $9".into(), None),
            SampleCmpLevel => (", $9, $a".into(), None),
            SampleCmpBias => (", $9, $a".into(), Some(11)),
            SampleGrad => (gradients(9), Some(15)),
            _ => (format!(", $9{}", gradients(10)), Some(16)),
        };
        let text = format!("@0.{op}($1, {at}{extra}{})", self.optional(inst, offsets, clamp));
        if op.name().starts_with("SampleCmp") { convert(text, Ty::FLOAT, ty) } else { self.texel(view, text, ty) }
    }

    fn texture_load(&mut self, inst: Inst, view: &View<'_>) -> String {
        let shape = Shape::of(view.kind());
        let (coordinates, offsets) = (2..2 + shape.coordinates.min(3), 5..5 + shape.offsets);
        match (view.is_writable(), view.kind().is_multisampled()) {
            (true, false) => format!("@0.Load({}{})", gather(INT, coordinates), self.status_argument(inst)),
            (true, true) => format!("@0.Load({}, `1{})", gather(INT, coordinates), self.status_argument(inst)),
            (false, true) => format!("@0.Load({}, `1{})", gather(INT, coordinates), self.optional(inst, offsets, None)),
            (false, false) => {
                format!("@0.Load({}{})", gather(INT, coordinates.chain([1])), self.optional(inst, offsets, None))
            }
        }
    }

    pub(super) fn texture_write(&mut self, inst: Inst, op: DxOp) {
        let args = dxil::op_args(self.body, inst);
        let Some(view) = self.view(args[0]) else { return };
        let shape = Shape::of(view.kind());
        let template = if op.has(dxil::Traits::FEEDBACK) {
            let (extra, clamp) = match op {
                DxOp::WriteSamplerFeedback => (String::new(), Some(7)),
                DxOp::WriteSamplerFeedbackBias => (", $7".into(), Some(8)),
                DxOp::WriteSamplerFeedbackLevel => (", $7".into(), None),
                _ => (format!(", {}, {}", floats(7, 2), floats(10, 2)), Some(13)),
            };
            format!("@0.{op}($1, $2, {}{extra}{});", floats(3, shape.coordinates), self.optional(inst, 0..0, clamp))
        } else {
            let (scalar, sample) =
                (self.type_of(args[4]), if op == DxOp::TextureStoreSample { ".sample[$9]" } else { "" });
            let at = gather(Ty::UINT, 1..1 + shape.coordinates.min(3));
            format!("@0{sample}[{at}] = {};", self.stored_texel(view, scalar, 4))
        };
        self.say(&template, args);
    }

    /// The sizes come first, and the number of levels or samples last.
    pub(super) fn dimensions(&mut self, inst: Inst) {
        let args = dxil::op_args(self.body, inst);
        let Some(view) = self.view(args[0]) else { return };
        let (result, kind) = (self.result_variable(inst), view.kind());
        let has_levels = kind.is_texture() && !kind.is_multisampled() && !view.is_writable();
        let count = if kind == ResourceKind::StructuredBuffer { 2 } else { Shape::of(kind).extents };
        let lanes = "xyz".chars().take(count).chain((has_levels || kind.is_multisampled()).then_some('w'));
        let outputs: Vec<String> = lanes.map(|lane| format!("{result}.{lane}")).collect();
        self.say(&format!("{result} = 0u;"), &[]);
        self.say(&format!("@0.GetDimensions({}{});", if has_levels { "$1, " } else { "" }, outputs.join(", ")), args);
    }
}
