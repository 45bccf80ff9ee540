//! What the builders of several parts ask about the module that they describe.

use super::layout::Seal;
use crate::dxil::{
    EntryPoint, GROUPSHARED, Interpolation, Metadata, Resource, ResourceClass, SemanticKind, ShaderFlags,
    SignatureElement, Stage, Target, Version, validator_version,
};
use crate::{Context, Global, Md, Module, Node};

/// A verified module with its metadata.
#[derive(Clone, Copy)]
pub(super) struct Shader<'a> {
    pub module: &'a Module,
    pub cx: &'a Context,
    pub metadata: &'a Metadata,
    pub target: Target,
    pub stage: Stage,
    pub flags: ShaderFlags,
    validator: Version,
}

impl<'a> Shader<'a> {
    pub fn new(module: &'a Module, metadata: &'a Metadata, stage: Stage) -> Self {
        let cx = &module.cx;
        let (target, flags) = (Target::of(cx), ShaderFlags::declared(cx, metadata));
        Self { module, cx, metadata, target, stage, flags, validator: validator_version(cx) }
    }

    /// Whether parts take the form of validator 1.`minor` or later. A module that names 0.0 gets the newest.
    pub fn since(self, minor: u32) -> bool {
        self.validator.major == 0 || self.validator >= Version::new(1, minor)
    }

    /// Whether the shader model is one that Direct3D runs only in its preview mode.
    fn is_preview(self) -> bool {
        self.target.model == Version::new(6, 10)
    }

    /// A module that names validator 0.0, such as a `lib_6_x`, is not fit to run.
    pub fn seal(self) -> Seal {
        match self.validator.major {
            0 => Seal::None,
            _ if self.is_preview() => Seal::Preview,
            _ => Seal::Digest,
        }
    }

    /// Whether the runtime data has its unreleased tables, which describe a library's graphics and compute shaders.
    pub fn has_preview_tables(self) -> bool {
        self.validator.major == 0 || self.since(10) && self.is_preview()
    }

    /// The resources in the order in which parts list them.
    pub fn resources(self) -> impl Iterator<Item = &'a Resource> {
        use ResourceClass::*;
        [CBuffer, Sampler, Srv, Uav].into_iter().flat_map(move |class| self.metadata.resources.of_class(class))
    }

    /// The first `N` numbers of an entry's property. A field that is absent, or no number, reads as zero.
    pub fn property<const N: usize>(self, entry: &EntryPoint, tag: u32) -> [u32; N] {
        numbers(self.cx, entry.properties.fields(self.cx, tag))
    }

    /// The least and the most lanes that an entry's waves may have.
    pub fn wave_range(self, entry: &EntryPoint) -> Option<[u32; 2]> {
        entry.wave_size(self.cx).filter(|size| size[0] != 0).map(|[least, most, _]| [least, most.max(least)])
    }

    /// How many bytes of groupshared memory these globals take.
    pub fn groupshared_size(self, globals: impl Iterator<Item = Global>) -> u32 {
        let shared = globals.map(|global| self.cx.global(global)).filter(|data| data.address_space == GROUPSHARED);
        shared.fold(0, |size: u32, data| size.wrapping_add(self.cx.alloc_size(data.value_type) as u32))
    }
}

pub(super) fn numbers<const N: usize>(cx: &Context, fields: &[Md]) -> [u32; N] {
    std::array::from_fn(|index| fields.get(index).and_then(|&field| cx.md_uint(field)).unwrap_or(0) as u32)
}

/// The elements of the constant array that is a node's only operand.
pub(super) fn array_in(cx: &Context, node: Node) -> Option<Vec<u32>> {
    const MOST_ELEMENTS: u64 = 1 << 20;
    let array = cx.node_operands(node).first()?.as_const()?;
    let length = cx.element_count(cx.const_type(array)).filter(|&length| length <= MOST_ELEMENTS)?;
    (0..length).map(|index| Some(cx.as_uint(cx.const_element(array, index)?)? as u32)).collect()
}

/// The same for an array of bytes, which is how metadata holds a root signature.
pub(super) fn bytes_in(cx: &Context, node: Node) -> Option<Vec<u8>> {
    Some(array_in(cx, node)?.into_iter().map(|byte| byte as u8).collect())
}

/// Four small numbers in one word, the first lowest.
pub(super) fn packed(bytes: [u32; 4]) -> u32 {
    u32::from_le_bytes(bytes.map(|byte| byte as u8))
}

/// The first register and component of an element, if it has any.
pub(super) fn place_of(element: &SignatureElement) -> Option<(u32, u32)> {
    Some((element.start_row.try_into().ok()?, u32::try_from(element.start_column).ok()? & 3))
}

/// The semantic index of each row. Old modules leave out the 0 of a system value.
pub(super) fn indices_of(element: &SignatureElement) -> &[u32] {
    if element.indices.is_empty() && element.kind != SemanticKind::Arbitrary { &[0] } else { &element.indices }
}

/// One of an element's masks of columns, by its tag.
pub(super) fn mask_of(cx: &Context, element: &SignatureElement, tag: u32) -> u32 {
    element.tags.uint(cx, tag).unwrap_or(0) & 0xf
}

pub(super) fn has_position(elements: &[SignatureElement]) -> bool {
    elements.iter().any(|element| element.kind == SemanticKind::Position)
}

pub(super) fn has_depth(elements: &[SignatureElement]) -> bool {
    use SemanticKind::*;
    elements.iter().any(|element| matches!(element.kind, Depth | DepthLessEqual | DepthGreaterEqual))
}

/// Whether these inputs make a pixel shader run once for each sample.
pub(super) fn is_per_sample(elements: &[SignatureElement]) -> bool {
    elements.iter().any(|element| {
        element.kind == SemanticKind::SampleIndex
            || matches!(element.interpolation, Interpolation::LinearSample | Interpolation::LinearNoperspectiveSample)
    })
}
