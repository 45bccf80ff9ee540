//! The signature parts, by which the runtime matches one stage's outputs with the next one's inputs.

use std::borrow::Cow;

use super::bytes::Put;
use super::shader::{Shader, indices_of, mask_of, place_of};
use crate::dxil::{ComponentType, EntryPoint, SemanticKind, ShaderFlags, SignatureElement, Stage, entry_tag};
use crate::{Context, IndexMap};

const HEADER_SIZE: usize = 8;
const ROW_SIZE: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    In,
    Out,
}

/// Direct3D's number for a component type.
pub(super) fn component_code(shader: Shader<'_>, ty: ComponentType) -> u32 {
    use ComponentType::*;
    let ty = if ty == I1 && shader.since(5) { U32 } else { ty };
    [U32, I32, F32, U16, I16, F16, U64, I64, F64]
        .iter()
        .position(|&known| known == ty)
        .map_or(0, |index| index as u32 + 1)
}

/// Direct3D's number for a system value, in the `row`th row of its element.
fn system_value(kind: SemanticKind, domain: u32, row: usize) -> u32 {
    use SemanticKind::*;
    const ISOLINE: u32 = 1;
    const TRIANGLE: u32 = 2;
    const QUAD: u32 = 3;
    match (kind, domain) {
        (Position, _) => 1,
        (ClipDistance, _) => 2,
        (CullDistance, _) => 3,
        (RenderTargetArrayIndex, _) => 4,
        (ViewPortArrayIndex, _) => 5,
        (VertexID, _) => 6,
        (PrimitiveID, _) => 7,
        (InstanceID, _) => 8,
        (IsFrontFace, _) => 9,
        (SampleIndex, _) => 10,
        (TessFactor, QUAD) => 11,
        (InsideTessFactor, QUAD) => 12,
        (TessFactor, TRIANGLE) => 13,
        (InsideTessFactor, TRIANGLE) => 14,
        (TessFactor, ISOLINE) if row > 0 => 15,
        (TessFactor, ISOLINE) => 16,
        (Barycentrics, _) => 23,
        (ShadingRate, _) => 24,
        (CullPrimitive, _) => 25,
        (Target, _) => 64,
        (Depth, _) => 65,
        (Coverage, _) => 66,
        (DepthGreaterEqual, _) => 67,
        (DepthLessEqual, _) => 68,
        (StencilRef, _) => 69,
        (InnerCoverage, _) => 70,
        _ => 0,
    }
}

/// A system value has one spelling here, however the source wrote it.
pub(super) fn semantic_name<'a>(cx: &'a Context, element: &SignatureElement) -> Cow<'a, [u8]> {
    match element.kind {
        SemanticKind::Arbitrary => cx.bytes(element.name).into(),
        SemanticKind::ViewPortArrayIndex => b"SV_ViewportArrayIndex".into(),
        kind => format!("SV_{kind:?}").into_bytes().into(),
    }
}

/// Whether two parts differ only in the order of rows that share a register and a name. DXC leaves that order to its
/// C++ library, and its validator expects the same again, so the order of a stored part is the one to keep.
pub(super) fn is_reordering(built: &[u8], stored: &[u8]) -> bool {
    let count = built.first_chunk().map_or(0, |&count| u32::from_le_bytes(count) as usize);
    let rows = HEADER_SIZE..HEADER_SIZE + count * ROW_SIZE;
    let settled = |part: &[u8]| {
        let mut part = part.to_vec();
        let is_tied = |a: &[u8; ROW_SIZE], b: &[u8; ROW_SIZE]| a[..8] == b[..8] && a[20..24] == b[20..24];
        part[rows.clone()].as_chunks_mut().0.chunk_by_mut(is_tied).for_each(<[_]>::sort_unstable);
        part
    };
    built.len() == stored.len() && built != stored && settled(built) == settled(stored)
}

pub(super) fn build(
    shader: Shader<'_>,
    entry: &EntryPoint,
    elements: &[SignatureElement],
    direction: Direction,
) -> Vec<u8> {
    let cx = shader.cx;
    let domain = match shader.stage {
        Stage::Hull => shader.property::<4>(entry, entry_tag::HULL)[3],
        _ => shader.property::<1>(entry, entry_tag::DOMAIN)[0],
    };
    let count: usize = elements.iter().map(|element| indices_of(element).len()).sum();
    let (mut rows, mut names, mut offsets) = (Vec::new(), Vec::<u8>::new(), IndexMap::default());
    for (index, element) in elements.iter().enumerate() {
        // Validators before 1.7 share only the names of system values.
        let owner = (!shader.since(7) && element.kind == SemanticKind::Arbitrary).then_some(index);
        let name = *offsets.entry((semantic_name(cx, element), owner)).or_insert_with_key(|(name, _)| {
            let offset = HEADER_SIZE + count * ROW_SIZE + names.len();
            names.extend(name.iter().chain(&[0]));
            offset as u32
        });
        let place = place_of(element);
        let column = place.map_or(0, |place| place.1);
        let mask = ((1 << element.columns) - 1) << column & 0xf;
        let used = mask_of(cx, element, SignatureElement::USAGE_MASK) << column;
        // An input lists what is always read, and an output what is never written.
        let usage = match (direction, shader.since(5)) {
            (Direction::In, true) => used,
            (Direction::Out, true) => !used & 0xf,
            (Direction::In, false) => 0,
            (Direction::Out, false) => !mask & 0xff,
        };
        let precision = match element.component_type {
            _ if shader.flags.contains(ShaderFlags::NATIVE_LOW_PRECISION) => 0,
            ComponentType::F16 => 1,
            ComponentType::I16 => 4,
            ComponentType::U16 => 5,
            _ => 0,
        };
        let component = component_code(shader, element.component_type);
        for (row, &index) in indices_of(element).iter().enumerate() {
            let register = place.map_or(u32::MAX, |place| place.0 + row as u32);
            let system_value = system_value(element.kind, domain, row);
            rows.push([
                element.stream(cx),
                name,
                index,
                system_value,
                component,
                register,
                mask | usage << 8,
                precision,
            ]);
        }
    }
    rows.sort_by_key(|&[stream, name, _, _, _, register, ..]| (stream, register, name));
    let mut part = Vec::new();
    part.words(&[count as u32, HEADER_SIZE as u32]);
    part.words(rows.as_flattened());
    part.extend(names);
    if shader.since(7) {
        part.pad_to_word();
    }
    part
}
