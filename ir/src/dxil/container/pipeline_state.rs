//! The `PSV0` part: what the runtime checks of a shader when it builds a pipeline, without reading the bitcode.
//!
//! It holds the stage's properties, the resource bindings, the signatures, and which outputs depend on which inputs.
//! Newer validators add to the properties, so the module's validator version decides how many there are.

use super::bytes::Put;
use super::shader::*;
use super::signature::component_code;
use crate::dxil::derived::VIEW_ID_STATE;
use crate::dxil::{
    EntryPoint, Resource, ResourceClass, ResourceKind, SemanticKind, ShaderFlags, SignatureElement, Stage, entry_tag,
    resource_tag,
};

const ELEMENT_SIZE: u32 = 16;

pub(super) fn build(shader: Shader<'_>, entry: &EntryPoint) -> Vec<u8> {
    let (cx, signatures) = (shader.cx, &entry.signatures);
    let mut elements = Elements { names: vec![0], indices: Vec::new(), rows: Vec::new() };
    let all = [&signatures.inputs, &signatures.outputs, &signatures.patch_constants];
    all.into_iter().flatten().for_each(|element| elements.add(shader, element));
    let registers = Registers::of(shader, entry);

    let mut properties = stage_properties(shader, entry).to_vec();
    properties.extend(shader.wave_range(entry).filter(|_| shader.stage == Stage::Compute).unwrap_or([0, u32::MAX]));
    if shader.since(1) {
        let [inputs, outputs, patch_constants] = all.map(|elements| elements.len() as u32);
        let own = match shader.stage {
            Stage::Geometry => shader.property::<2>(entry, entry_tag::GEOMETRY)[1],
            _ => registers.patch_constants | shader.property::<4>(entry, entry_tag::MESH)[3] << 8,
        };
        let uses_view_id = shader.flags.contains(ShaderFlags::VIEW_ID).into();
        properties.push(packed([shader.stage as u32, uses_view_id, own, own >> 8]));
        properties.extend([[inputs, outputs, patch_constants, registers.inputs], registers.outputs].map(packed));
    }
    let threads = entry.threads(cx);
    if shader.since(6) {
        properties.extend(threads.unwrap_or_default());
    }
    if shader.since(8) {
        properties.push(elements.add_name(cx.bytes(entry.name)));
    }
    if shader.since(10) {
        properties.push(threads.map_or(0, |_| shader.groupshared_size(cx.variables())));
    }

    let mut part = Vec::new();
    part.words(&[4 * properties.len() as u32]);
    part.words(&properties);
    write_bindings(shader, &mut part);
    if shader.since(1) {
        elements.write(&mut part);
        part.words(&dependencies(shader, &registers));
    }
    part
}

fn stage_properties(shader: Shader<'_>, entry: &EntryPoint) -> [u32; 4] {
    let signatures = &entry.signatures;
    let position = has_position(&signatures.outputs).into();
    match shader.stage {
        Stage::Vertex => [position, 0, 0, 0],
        Stage::Pixel => {
            [packed([has_depth(&signatures.outputs).into(), is_per_sample(&signatures.inputs).into(), 0, 0]), 0, 0, 0]
        }
        Stage::Hull => {
            let [_, input_points, output_points, domain, _, primitive] = shader.property(entry, entry_tag::HULL);
            [input_points, output_points, domain, primitive]
        }
        Stage::Domain => {
            let [domain, input_points] = shader.property(entry, entry_tag::DOMAIN);
            [input_points, position, domain, 0]
        }
        Stage::Geometry => {
            let [primitive, _, streams, topology] = shader.property(entry, entry_tag::GEOMETRY);
            [primitive, topology, streams.max(1), position]
        }
        Stage::Mesh => {
            let [_, vertices, primitives, _, payload] = shader.property(entry, entry_tag::MESH);
            [shader.groupshared_size(shader.cx.variables()), 0, payload, vertices & 0xffff | primitives << 16]
        }
        Stage::Amplification => [shader.property::<2>(entry, entry_tag::AMPLIFICATION)[1], 0, 0, 0],
        _ => [0; 4],
    }
}

fn binding_type(resource: &Resource) -> u32 {
    let first = if resource.class == ResourceClass::Uav { 6 } else { 3 };
    match resource.kind {
        ResourceKind::Sampler => 1,
        ResourceKind::CBuffer => 2,
        ResourceKind::RawBuffer | ResourceKind::RTAccelerationStructure => first + 1,
        ResourceKind::StructuredBuffer => first + 2 + u32::from(resource.has_counter),
        _ => first,
    }
}

fn write_bindings(shader: Shader<'_>, part: &mut Vec<u8>) {
    let (count, words) = (shader.metadata.resources.len() as u32, if shader.since(6) { 6 } else { 4 });
    part.words(&[count, 4 * words as u32][..if count == 0 { 1 } else { 2 }]);
    for resource in shader.resources() {
        let binding = resource.binding();
        let atomic_64 =
            resource.class == ResourceClass::Uav && resource.tags.uint(shader.cx, resource_tag::ATOMIC_64) > Some(0);
        let row = [
            binding_type(resource),
            binding.space,
            binding.lower_bound,
            binding.upper_bound,
            resource.kind as u32,
            atomic_64.into(),
        ];
        part.words(&row[..words]);
    }
}

/// The elements of all three signatures, with the pools that they point into.
struct Elements {
    names: Vec<u8>,
    indices: Vec<u32>,
    rows: Vec<[u32; 4]>,
}

impl Elements {
    fn add_name(&mut self, name: &[u8]) -> u32 {
        let offset = self.names.len() as u32;
        self.names.extend(name.iter().chain(&[0]));
        offset
    }

    fn add(&mut self, shader: Shader<'_>, element: &SignatureElement) {
        let (cx, own) = (shader.cx, indices_of(element));
        let name =
            Some(cx.bytes(element.name)).filter(|name| element.kind == SemanticKind::Arbitrary && !name.is_empty());
        let name = name.map_or(0, |name| self.add_name(name));
        let indices = self.indices.windows(own.len().max(1)).position(|run| run == own).unwrap_or_else(|| {
            self.indices.extend(own);
            self.indices.len() - own.len()
        });
        let (row, start) = place_of(element).map_or((0, 0), |(row, column)| (row, 0x40 | column << 4));
        let dynamic = mask_of(cx, element, SignatureElement::DYNAMIC_MASK) | (element.stream(cx) & 3) << 4;
        self.rows.push([
            name,
            indices as u32,
            packed([element.rows, row, u32::from(element.columns) | start, element.kind as u32]),
            packed([component_code(shader, element.component_type), element.interpolation as u32, dynamic, 0]),
        ]);
    }

    fn write(mut self, part: &mut Vec<u8>) {
        self.names.pad_to_word();
        part.words(&[self.names.len() as u32]);
        part.extend(self.names);
        part.words(&[self.indices.len() as u32]);
        part.words(&self.indices);
        if !self.rows.is_empty() {
            part.words(&[ELEMENT_SIZE]);
            part.words(self.rows.as_flattened());
        }
    }
}

/// How many four-component registers each signature takes.
struct Registers {
    inputs: u32,
    /// For each stream of a geometry shader.
    outputs: [u32; 4],
    patch_constants: u32,
}

impl Registers {
    fn of(shader: Shader<'_>, entry: &EntryPoint) -> Self {
        let count = |elements: &[SignatureElement], stream: usize| {
            let in_stream = elements.iter().filter(|element| element.stream(shader.cx) as usize == stream);
            let ends = in_stream.filter_map(|element| Some(place_of(element)?.0.saturating_add(element.rows)));
            ends.max().unwrap_or(0) & 0xff
        };
        Self {
            inputs: count(&entry.signatures.inputs, 0),
            outputs: std::array::from_fn(|stream| count(&entry.signatures.outputs, stream)),
            patch_constants: count(&entry.signatures.patch_constants, 0),
        }
    }
}

/// Lays out `dx.viewIdState` for the runtime: first the masks of outputs that depend on the view, then for each input
/// component the mask of outputs that depend on it. The metadata counts in components, and the part in registers.
fn dependencies(shader: Shader<'_>, registers: &Registers) -> Vec<u32> {
    let stored = shader.cx.named_nodes(VIEW_ID_STATE).first().and_then(|&node| array_in(shader.cx, node));
    let mut state = State { words: stored.as_deref().unwrap_or_default(), masks: Vec::new(), tables: Vec::new() };
    let uses_view_id = shader.flags.contains(ShaderFlags::VIEW_ID);
    let inputs = Size { components: state.count(), registers: registers.inputs };
    let mut first_outputs = None;
    for &registers in &registers.outputs[..if shader.stage == Stage::Geometry { 4 } else { 1 }] {
        let outputs = Size { components: state.count(), registers };
        state.copy(uses_view_id, inputs, outputs);
        first_outputs.get_or_insert(outputs);
    }
    let patch_constants = Size { components: state.count(), registers: registers.patch_constants };
    match (shader.stage, first_outputs) {
        (Stage::Hull | Stage::Mesh, _) => state.copy(uses_view_id, inputs, patch_constants),
        (Stage::Domain, Some(outputs)) => state.copy(false, patch_constants, outputs),
        _ => {}
    }
    [state.masks, state.tables].concat()
}

#[derive(Clone, Copy)]
struct Size {
    components: u32,
    registers: u32,
}

struct State<'a> {
    /// What is left of the metadata.
    words: &'a [u32],
    masks: Vec<u32>,
    tables: Vec<u32>,
}

impl State<'_> {
    fn count(&mut self) -> u32 {
        self.words.split_off_first().copied().unwrap_or(0)
    }

    fn copy(&mut self, with_view_mask: bool, from: Size, to: Size) {
        let (stored_width, width) = (to.components.div_ceil(32) as usize, to.registers.div_ceil(8) as usize);
        let mut copy_rows = |out: &mut Vec<u32>, stored_rows: u32, rows: u32| {
            let length = stored_width.saturating_mul(stored_rows as usize).min(self.words.len());
            let stored = self.words.split_off(..length).unwrap_or_default();
            out.extend(stored.iter().chain(std::iter::repeat(&0)).take(width * rows as usize));
        };
        copy_rows(&mut self.masks, with_view_mask.into(), with_view_mask.into());
        copy_rows(&mut self.tables, from.components, 4 * from.registers);
    }
}
