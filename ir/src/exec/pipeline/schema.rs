//! The keys of a pipeline file that a compute dispatch uses.

use std::fmt;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use super::format::Format;

/// Declares a mapping whose keys are the fields' names in `PascalCase`, and no others.
macro_rules! mappings {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase", deny_unknown_fields)]
        pub(super) struct $name { $($(#[$attribute])* pub $field: $type,)* }
    )*};
}

/// A key that only matters to Vulkan or to graphics.
type Unused = Option<IgnoredAny>;

mappings! {
    File {
        shaders: Spanned<Vec<Shader>>,
        buffers: Vec<Buffer>,
        descriptor_sets: Vec<DescriptorSet>,
        #[serde(default)] results: Vec<Check>,
        runtime_settings: Option<RuntimeSettings>,
        dispatch_parameters: Option<DispatchParameters>,
        _samplers: Unused,
        _bindings: Unused,
        #[serde(default)] push_constants: Vec<PushConstants>,
        _acceleration_structures: Unused,
    }
    Shader {
        stage: Spanned<String>,
        entry: String,
        // Where older files give the number of groups.
        dispatch_size: Option<[u32; 3]>,
        _specialization_constants: Unused,
    }
    DispatchParameters {
        dispatch_group_count: Option<[u32; 3]>,
    }
    Buffer {
        name: Spanned<String>,
        format: Format,
        channels: Option<u32>,
        #[serde(default)] stride: u32,
        array_size: Option<u32>,
        data: Option<Spanned<Data>>,
        #[serde(default, alias = "ZeroInitSize")] fill_size: u64,
        fill_value: Option<Spanned<String>>,
        #[serde(default)] output_props: OutputProps,
    }
    PushConstants {
        _stage: Unused,
        values: Vec<PushConstant>,
    }
    PushConstant {
        format: Format,
        offset: u16,
        data: Spanned<Data>,
    }
    DescriptorSet {
        resources: Vec<Resource>,
    }
    Resource {
        name: Spanned<String>,
        kind: Spanned<String>,
        #[serde(default)] has_counter: bool,
        direct_x_binding: Option<DirectXBinding>,
        heap_index: Option<u32>,
        tiles_mapped: Option<u64>,
        _is_reserved: Unused,
        _vulkan_binding: Unused,
    }
    DirectXBinding {
        register: u32,
        space: u32,
    }
    RuntimeSettings {
        direct_x: Option<DirectXSettings>,
    }
    DirectXSettings {
        #[serde(default)] root_parameters: Vec<RootParameter>,
    }
    RootParameter {
        kind: Spanned<RootKind>,
        name: Option<Spanned<String>>,
        resource: Option<Resource>,
    }
    Check {
        result: String,
        rule: Spanned<Rule>,
        actual: Spanned<String>,
        expected: Spanned<String>,
        #[serde(rename = "ULPT")] ulps: Option<u64>,
        epsilon: Option<f64>,
        #[serde(default)] zero_tolerance: f64,
        denorm_mode: Option<DenormMode>,
    }
}

#[derive(Deserialize, Default, Clone, Copy, Debug)]
#[serde(rename_all = "PascalCase")]
pub(super) struct OutputProps {
    pub height: u32,
    pub width: u32,
    pub depth: u32,
}

#[derive(Deserialize, Clone, Copy)]
pub(super) enum RootKind {
    Constant,
    RootDescriptor,
    DescriptorTable,
}

#[derive(Deserialize, Clone, Copy)]
pub(super) enum Rule {
    #[serde(rename = "BufferExact")]
    Exact,
    #[serde(rename = "BufferFloatULP")]
    Ulp,
    #[serde(rename = "BufferFloatEpsilon")]
    Epsilon,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
pub(super) enum DenormMode {
    Any,
    #[serde(rename = "FTZ")]
    FlushToZero,
    Preserve,
}

/// A list of numbers, or a list of such lists.
pub(super) enum Data {
    /// A number, to be read from its place in the source: YAML's own reading would lose `-0` and round twice.
    Number,
    Text(String),
    List(Vec<Spanned<Data>>),
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Data, D::Error> {
        deserializer.deserialize_any(Data::Number)
    }
}

impl<'de> Visitor<'de> for Data {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a list of numbers")
    }

    fn visit_i64<E>(self, _: i64) -> Result<Data, E> {
        Ok(Data::Number)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Data, E> {
        Ok(Data::Number)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Data, E> {
        Ok(Data::Number)
    }

    fn visit_str<E>(self, text: &str) -> Result<Data, E> {
        Ok(Data::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Data, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Data::List)
    }
}
