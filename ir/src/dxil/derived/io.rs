//! The calls that read and write a shader's signatures.

use crate::dxil::{DxOp, SignatureElement, Signatures, Stage, Target, Version, op_args, op_of, validator_version};
use crate::{Body, Context, Inst, Md, Module};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Signature {
    Inputs,
    Outputs,
    PatchConstants,
}

/// One column of one signature element, as a call names it.
pub(super) struct Access {
    pub op: DxOp,
    pub signature: Signature,
    pub is_store: bool,
    element: usize,
    /// `None` if it is chosen at run time.
    row: Option<u64>,
    column: u32,
}

impl Access {
    pub fn of(cx: &Context, body: &Body, inst: Inst, stage: Option<Stage>) -> Option<Access> {
        use DxOp::*;
        let op = op_of(cx, body, inst)?;
        let (signature, is_store) = match op {
            LoadOutputControlPoint if stage == Some(Stage::Hull) => (Signature::Outputs, false),
            LoadInput | LoadOutputControlPoint => (Signature::Inputs, false),
            EvalSnapped | EvalSampleIndex | EvalCentroid | AttributeAtVertex => (Signature::Inputs, false),
            LoadPatchConstant => (Signature::PatchConstants, false),
            StoreOutput | StoreVertexOutput => (Signature::Outputs, true),
            StorePatchConstant | StorePrimitiveOutput => (Signature::PatchConstants, true),
            _ => return None,
        };
        let args = op_args(body, inst);
        let (element, column) =
            (cx.as_uint(args[0])? as usize, cx.as_uint(args[2]).filter(|&column| column < 4)? as u32);
        Some(Access { op, signature, is_store, element, row: cx.as_uint(args[1]), column })
    }

    pub fn element<'s>(&self, signatures: &'s Signatures) -> Option<&'s SignatureElement> {
        [&signatures.inputs, &signatures.outputs, &signatures.patch_constants][self.signature as usize]
            .get(self.element)
    }

    /// The scalars that it may touch, numbered four to a register. None for a value that takes no register.
    pub fn scalars(&self, element: &SignatureElement) -> impl Iterator<Item = usize> + use<> {
        let rows = u64::from(if element.start_row < 0 { 0 } else { element.rows.min(32) });
        let rows = self.row.map_or(0..rows, |row| row.min(rows)..row.saturating_add(1).min(rows));
        let first = element.start_row.max(0) as usize * 4 + element.start_column.max(0) as usize + self.column as usize;
        rows.map(move |row| first + row as usize * 4).filter(|&scalar| scalar < 128)
    }
}

/// Adds to each element's masks the columns that the code uses, and those whose row it chooses at run time.
pub(super) fn mark_used_columns(module: &Module, signatures: &mut Signatures) {
    let cx = &module.cx;
    if *signatures == Signatures::default() {
        return;
    }
    let (stage, has_usage_masks) = (Target::of(cx).stage, validator_version(cx) >= Version::new(1, 5));
    for access in module.bodies().flat_map(|body| body.all_insts().filter_map(move |i| Access::of(cx, body, i, stage)))
    {
        let lists = [&mut signatures.inputs, &mut signatures.outputs, &mut signatures.patch_constants];
        let Some(element) =
            lists.into_iter().nth(access.signature as usize).and_then(|list| list.get_mut(access.element))
        else {
            continue;
        };
        // As in DXC, an input that is only evaluated, or read as a control point, does not count.
        let is_used =
            has_usage_masks && (access.is_store || matches!(access.op, DxOp::LoadInput | DxOp::LoadPatchConstant));
        let masks = [(SignatureElement::DYNAMIC_MASK, access.row.is_none()), (SignatureElement::USAGE_MASK, is_used)];
        for (tag, _) in masks.into_iter().filter(|mask| mask.1) {
            let mask = element.tags.uint(cx, tag).unwrap_or(0) | 1 << access.column;
            element.tags.set(tag, Some(Md::Const(cx.const_i32(mask))));
        }
    }
}
