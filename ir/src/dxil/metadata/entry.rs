//! `dx.entryPoints`: each shader's function, signatures and properties.

use super::fields::{Fields, Result, Tags, byte, int, list, record_or_null};
use crate::dxil::{ComponentType, Interpolation, SemanticKind, Stage, Target};
use crate::{Context, Global, Md, Node, Symbol, Type};

/// The tags of [`EntryPoint::properties`].
pub mod entry_tag {
    /// The shader flags, an `i64`.
    pub const FLAGS: u32 = 0;
    /// Input primitive, most vertices, stream mask, output topology, instances.
    pub const GEOMETRY: u32 = 1;
    /// Domain, input control points.
    pub const DOMAIN: u32 = 2;
    /// Patch-constant function, input and output control points, domain, partitioning, output primitive, most factor.
    pub const HULL: u32 = 3;
    /// The size of a thread group in X, Y and Z.
    pub const THREADS: u32 = 4;
    /// The space for resources with no register.
    pub const AUTO_BINDING_SPACE: u32 = 5;
    /// The size of the ray payload.
    pub const PAYLOAD_SIZE: u32 = 6;
    /// The size of the hit attributes.
    pub const ATTRIBUTE_SIZE: u32 = 7;
    /// The stage of an entry in a library.
    pub const STAGE: u32 = 8;
    /// Threads, most vertices, most primitives, output topology, payload size.
    pub const MESH: u32 = 9;
    /// Threads, payload size.
    pub const AMPLIFICATION: u32 = 10;
    /// One wave size, before shader model 6.8.
    pub const WAVE_SIZE: u32 = 11;
    /// The serialised root signature of an entry in a library.
    pub const ROOT_SIGNATURE: u32 = 12;
    /// Least, most and preferred wave size, from 6.8. The last two are zero if only one size will do.
    pub const WAVE_SIZE_RANGE: u32 = 23;
    /// The most groupshared memory, in bytes.
    pub const GROUPSHARED_LIMIT: u32 = 24;
}

/// One value that a shader takes from the stage before it or hands to the next.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct SignatureElement {
    /// The number that `LoadInput` and `StoreOutput` name.
    pub id: u32,
    /// The semantic's name.
    pub name: Symbol,
    /// The type of a component.
    pub component_type: ComponentType,
    /// The system value.
    pub kind: SemanticKind,
    /// The semantic index of each row.
    pub indices: Vec<u32>,
    /// How it is interpolated.
    pub interpolation: Interpolation,
    /// The number of rows.
    pub rows: u32,
    /// The number of columns.
    pub columns: u8,
    /// The first register, or -1 if it takes none.
    pub start_row: i32,
    /// The first component, or -1.
    pub start_column: i8,
    /// Further properties.
    pub tags: Tags,
}

impl SignatureElement {
    /// The tag of a geometry shader's output stream.
    pub const STREAM: u32 = 0;
    /// The tag of the mask of columns whose row is chosen at run time.
    pub const DYNAMIC_MASK: u32 = 2;
    /// The tag of the mask of columns that are read or written.
    pub const USAGE_MASK: u32 = 3;

    fn read(fields: Fields<'_>) -> Result<SignatureElement> {
        Ok(SignatureElement {
            id: fields.uint(0)?,
            name: fields.string(1)?,
            component_type: fields.numbered(2, "a component type", ComponentType::from_number)?,
            kind: fields.numbered(3, "a semantic kind", SemanticKind::from_number)?,
            indices: fields.record(4, "a list of semantic indices")?.each(Fields::uint)?,
            interpolation: fields.numbered(5, "an interpolation mode", Interpolation::from_number)?,
            rows: fields.uint(6)?,
            columns: fields.numbered(7, "a count of up to 4 columns", |count| (count <= 4).then_some(count as u8))?,
            start_row: fields.uint(8)? as i32,
            start_column: fields.uint(9)? as i8,
            tags: fields.tags(10)?,
        })
    }

    fn to_md(&self, cx: &Context) -> Md {
        let indices: Vec<_> = self.indices.iter().map(|&index| int(cx, index)).collect();
        Md::Node(cx.tuple(&[
            int(cx, self.id),
            Md::String(self.name),
            byte(cx, self.component_type as u32),
            byte(cx, self.kind as u32),
            cx.tuple(&indices).into(),
            byte(cx, self.interpolation as u32),
            int(cx, self.rows),
            byte(cx, self.columns.into()),
            int(cx, self.start_row as u32),
            byte(cx, self.start_column as u32),
            self.tags.to_md(cx),
        ]))
    }

    /// The output stream.
    pub fn stream(&self, cx: &Context) -> u32 {
        self.tags.uint(cx, Self::STREAM).unwrap_or(0)
    }
}

/// The three signatures of a shader.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Signatures {
    /// What it reads.
    pub inputs: Vec<SignatureElement>,
    /// What it writes.
    pub outputs: Vec<SignatureElement>,
    /// The patch constants of tessellation, or a mesh shader's outputs for each primitive.
    pub patch_constants: Vec<SignatureElement>,
}

impl Signatures {
    fn read(fields: Fields<'_>) -> Result<Signatures> {
        if fields.is_empty() {
            return Ok(Signatures::default());
        }
        let element = |list: Fields<'_>, index| SignatureElement::read(list.record(index, "a signature element")?);
        let signature = |field| fields.record(field, "a signature")?.each(element);
        Ok(Signatures { inputs: signature(0)?, outputs: signature(1)?, patch_constants: signature(2)? })
    }

    fn to_md(&self, cx: &Context) -> Md {
        let signature = |elements: &Vec<SignatureElement>| list(cx, elements.iter().map(|element| element.to_md(cx)));
        record_or_null(cx, &[&self.inputs, &self.outputs, &self.patch_constants].map(signature))
    }
}

/// A shader, or the record of a library as a whole.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct EntryPoint {
    /// `None` for the record of a library.
    pub function: Option<Global>,
    /// The name that a pipeline knows it by.
    pub name: Symbol,
    /// Its inputs and outputs.
    pub signatures: Signatures,
    /// Its properties, under the tags of [`entry_tag`].
    pub properties: Tags,
}

fn uints<const N: usize>(cx: &Context, fields: &[Md]) -> Option<[u32; N]> {
    let numbers: Option<Vec<u32>> = fields.iter().map(|&field| cx.md_uint(field)?.try_into().ok()).collect();
    numbers?.try_into().ok()
}

impl EntryPoint {
    pub(super) fn read(fields: Fields<'_>) -> Result<EntryPoint> {
        let function = |symbol| fields.parse(0, "a function or null", |_| fields.cx.as_global(symbol));
        Ok(EntryPoint {
            function: fields.constant(0)?.map(function).transpose()?,
            name: fields.string(1)?,
            signatures: Signatures::read(fields.record(2, "an entry point's signatures")?)?,
            properties: fields.tags(4)?,
        })
    }

    pub(super) fn to_node(&self, cx: &Context, resources: Md) -> Node {
        let function = self.function.map_or(Md::Null, |function| cx.address_of(function).into());
        cx.tuple(&[function, Md::String(self.name), self.signatures.to_md(cx), resources, self.properties.to_md(cx)])
    }

    /// Its own stage in a library, and otherwise the module's.
    pub fn stage(&self, cx: &Context) -> Option<Stage> {
        self.properties.uint(cx, entry_tag::STAGE).map_or_else(|| Target::of(cx).stage, Stage::from_number)
    }

    /// The size of its thread group, for any stage that has one.
    pub fn threads(&self, cx: &Context) -> Option<[u32; 3]> {
        let nested = |tag| Some(cx.node_operands(self.properties.fields(cx, tag).first()?.as_node()?));
        let fields = nested(entry_tag::MESH).or_else(|| nested(entry_tag::AMPLIFICATION));
        uints(cx, fields.unwrap_or_else(|| self.properties.fields(cx, entry_tag::THREADS)))
    }

    /// Its least, most and preferred wave size. The last two are zero if only one size will do.
    pub fn wave_size(&self, cx: &Context) -> Option<[u32; 3]> {
        let single = uints(cx, self.properties.fields(cx, entry_tag::WAVE_SIZE)).map(|[size]| [size, 0, 0]);
        single.or_else(|| uints(cx, self.properties.fields(cx, entry_tag::WAVE_SIZE_RANGE)))
    }

    /// A hull shader's patch-constant function.
    pub fn patch_constant_function(&self, cx: &Context) -> Option<Global> {
        cx.as_global(self.properties.fields(cx, entry_tag::HULL).first()?.as_const()?)
    }

    /// The bits of the shader flags that it declares.
    pub fn flag_bits(&self, cx: &Context) -> u64 {
        self.properties.get(entry_tag::FLAGS).and_then(|flags| cx.md_uint(flags)).unwrap_or(0)
    }

    /// Sets the bits of its shader flags.
    pub fn set_flag_bits(&mut self, cx: &Context, bits: u64) {
        self.properties.set(entry_tag::FLAGS, (bits != 0).then(|| cx.const_int(Type::I64, bits.into()).into()));
    }
}
