//! The resources of a DXIL shader: which one each handle stands for, and how it is declared.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use waveopt_ir::dxil::{
    self, ComponentType, DxOp, HandleSource, Origin, Properties, Resource, ResourceClass, ResourceKind, Slot,
    resource_tag,
};
use waveopt_ir::{Body, Context, Inst, Type, Value};

use super::bindings::Binding;
use super::layout::{Access, Constants, Element, MemberNames};
use super::names::Names;
use super::plan::{fields_read, status_field};
use super::types::{Class, Language, Ty};
use super::{Error, MODEL_5_1};

/// A declared resource, or one way of seeing the descriptor heap.
pub(super) struct View<'a> {
    /// `None` for the heap.
    pub resource: Option<&'a Resource>,
    pub properties: Properties,
    pub name: String,
    /// Its HLSL type.
    pub ty: String,
    /// The element of a texture or a typed buffer.
    pub texel: Ty,
    pub element: Element,
    pub constants: Constants,
    accesses: Vec<Access>,
    /// How many components are read, and whether an operation needs them as one 64-bit integer.
    components: u32,
    is_long: bool,
    /// An atomic operation reads it as signed, which the metadata of a 64-bit resource does not say.
    is_signed: bool,
}

#[derive(Default)]
pub(super) struct Views<'a> {
    pub list: Vec<View<'a>>,
    /// For each handle that an operation takes.
    pub handles: FxHashMap<Value, (usize, HandleSource)>,
}

/// The parts of a load, a store or an atomic operation on a buffer.
pub(super) struct BufferAccess {
    /// The argument with the offset within a structure.
    pub offset: usize,
    pub ty: Type,
    /// How many values of that type.
    pub count: u32,
}

impl BufferAccess {
    pub fn of(cx: &Context, body: &Body, inst: Inst, op: DxOp) -> Option<BufferAccess> {
        use DxOp::*;
        let (args, result) = (dxil::op_args(body, inst), body.inst(inst).ty);
        let (index, ty, count) = match op {
            BufferLoad | RawBufferLoad | RawBufferVectorLoad => {
                (1, cx.element_type(result, 0)?, lanes_read(cx, body, inst, Some(op)))
            }
            BufferStore | RawBufferStore => (1, body.value_type(cx, args[3]), cx.as_uint(args[7])?.count_ones()),
            RawBufferVectorStore => (1, body.value_type(cx, args[3]), 1),
            AtomicBinOp => (2, result, 1),
            AtomicCompareExchange => (1, result, 1),
            _ => return None,
        };
        Some(BufferAccess { offset: index + 1, ty, count: count.clamp(1, 4) })
    }

    pub fn value_type(&self, cx: &Context, language: Language) -> Result<Ty, String> {
        language.ty(cx, self.ty).map(|ty| if ty.lanes.is_some() { ty } else { ty.times(self.count) })
    }
}

/// How many leading fields of a struct hold all that is taken from it, but for the status.
pub(super) fn lanes_read(cx: &Context, body: &Body, inst: Inst, op: Option<DxOp>) -> u32 {
    let status = status_field(cx, op, body.inst(inst).ty);
    fields_read(cx, body, inst).filter(|&field| Some(field) != status).max().map_or(1, |last| last + 1)
}

/// Whether an `AtomicBinOp` of this kind compares as signed.
pub(super) fn is_signed_atomic(kind: Option<u64>) -> bool {
    matches!(kind, Some(4 | 5))
}

impl<'a> Views<'a> {
    pub fn new(cx: &Context, body: &Body, resources: &'a dxil::Resources, language: Language) -> Result<Self, Error> {
        let mut views = Views::default();
        views.list.extend(resources.iter().map(|resource| View::new(Some(resource), Properties::of(cx, resource))));
        let mut known = FxHashMap::default();
        for inst in body.all_insts() {
            let Some(op) = dxil::op_of(cx, body, inst).filter(|&op| op != DxOp::AnnotateHandle) else { continue };
            let args = dxil::op_args(body, inst);
            for (_, &handle) in op.info().params.iter().zip(args).filter(|(slot, _)| **slot == Slot::Handle) {
                if views.handles.contains_key(&handle) {
                    continue;
                }
                let mut find = || {
                    let source = dxil::trace_handle(cx, body, handle)?;
                    let heap = source.properties.filter(|_| matches!(source.origin, Origin::Heap { .. }));
                    let view = *known.entry((source.origin, heap)).or_insert_with(|| match heap {
                        Some(properties) => {
                            views.list.push(View::new(None, properties));
                            Some(views.list.len() - 1)
                        }
                        None => resources.position(cx, source.origin),
                    });
                    Some((view?, source)).filter(|_| !matches!(source.origin, Origin::Symbol(_)))
                };
                let found = find().ok_or_else(|| Error::at(cx, body, inst, "a handle leads to no one resource"))?;
                views.handles.insert(handle, found);
            }
            if let Some(&(view, _)) = args.first().and_then(|first| views.handles.get(first)) {
                let noted = views.list[view].note(cx, body, inst, op, language);
                noted.map_err(|problem| Error::at(cx, body, inst, problem))?;
            }
        }
        Ok(views)
    }
}

impl<'a> View<'a> {
    fn new(resource: Option<&'a Resource>, properties: Properties) -> Self {
        View {
            resource,
            properties,
            name: String::new(),
            ty: String::new(),
            texel: Ty::FLOAT,
            element: Element::Fields(Vec::new()),
            constants: Constants::default(),
            accesses: Vec::new(),
            components: 1,
            is_long: false,
            is_signed: false,
        }
    }

    pub fn kind(&self) -> ResourceKind {
        self.properties.kind()
    }

    pub fn is_writable(&self) -> bool {
        self.properties.class() == ResourceClass::Uav
    }

    pub fn is_array(&self) -> bool {
        self.resource.is_some_and(|resource| resource.range_size != 1)
    }

    /// Whether it is a `cbuffer`, whose members are global names.
    pub fn is_block(&self) -> bool {
        self.kind() == ResourceKind::CBuffer && self.resource.is_some() && !self.is_array()
    }

    fn note(&mut self, cx: &Context, body: &Body, inst: Inst, op: DxOp, language: Language) -> Result<(), String> {
        let (args, result) = (dxil::op_args(body, inst), body.inst(inst).ty);
        let number = |index: usize| cx.as_uint(args[index]).map(|number| number as u32);
        if op == DxOp::CBufferLoadLegacy {
            let ty = language.ty(cx, cx.element_type(result, 0).unwrap_or(result))?;
            let per_row = cx.element_count(result).unwrap_or(4).max(1) as u32;
            for field in fields_read(cx, body, inst) {
                let first = number(1).filter(|&row| row < 4096).map(|row| 4 * row + 4 * field / per_row);
                for word in 0..ty.size().div_ceil(4) {
                    self.constants.read(first.map(|first| first + word), ty);
                }
            }
        } else if self.kind().is_typed() {
            self.is_signed |= op == DxOp::AtomicBinOp && is_signed_atomic(cx.as_uint(args[1]));
            self.is_long |= matches!(op, DxOp::AtomicBinOp | DxOp::AtomicCompareExchange) && result == Type::I64;
            self.is_long |= op == DxOp::TextureGatherRaw && cx.element_type(result, 0) == Some(Type::I64);
            if op.info().result == Slot::ResRet && !op.name().starts_with("TextureGather") {
                self.components = self.components.max(lanes_read(cx, body, inst, Some(op)));
            }
        } else if let Some(access) = BufferAccess::of(cx, body, inst, op) {
            let ty = access.value_type(cx, language)?;
            let is_signed = op == DxOp::AtomicBinOp && is_signed_atomic(cx.as_uint(args[1]));
            let offset = if cx.is_undefined(args[access.offset]) { Some(0) } else { number(access.offset) };
            self.accesses.push(Access { offset, ty: if is_signed { ty.with(Class::Int) } else { ty } });
        }
        Ok(())
    }

    /// The element type of a texture or a typed buffer, as it is declared.
    fn choose_texel(&mut self, cx: &Context, language: Language) -> Result<String, String> {
        use ComponentType::*;
        let (component, mut count) = self.properties.components().ok_or("its component type is unknown")?;
        // Two 32-bit components hold a 64-bit one.
        let declared = self.resource.and_then(|resource| cx.element_type(resource.hlsl_type(cx)?, 0));
        if declared.is_some_and(|ty| matches!(cx.scalar_type(ty), Type::I64 | Type::DOUBLE)) {
            count *= 2;
        }
        self.is_long |=
            self.resource.is_some_and(|at| at.tags.uint(cx, resource_tag::ATOMIC_64).is_some_and(|on| on != 0));
        let scalar = match component {
            _ if self.is_long => Type::I64,
            I16 | U16 => Type::I16,
            F16 | SNormF16 | UNormF16 => Type::HALF,
            F32 | SNormF32 | UNormF32 => Type::FLOAT,
            _ => Type::I32,
        };
        let count = if self.is_long { 1 } else { count.max(self.components).min(4) };
        self.texel = language.ty(cx, scalar)?.times(count);
        if matches!(component, I16 | I32 | I64) || self.is_long && self.is_signed {
            self.texel.class = Class::Int;
        }
        let norm = match component {
            SNormF16 | SNormF32 => "snorm ",
            UNormF16 | UNormF32 => "unorm ",
            _ => "",
        };
        Ok(match self.properties.1 >> 16 & 0xff {
            samples @ 1.. if self.kind().is_multisampled() => format!("{norm}{}, {samples}", self.texel),
            _ => format!("{norm}{}", self.texel),
        })
    }

    /// The name that the source gave it, or else one that says what and where it is.
    fn wanted_name(&self, cx: &Context) -> String {
        let Some(resource) = self.resource else { return "heap".into() };
        let from_type = resource.hlsl_type(cx).and_then(|ty| cx.struct_name(ty)).filter(|_| self.is_block());
        match (dxil::plain_name(cx.str(resource.name)), from_type) {
            ("", Some(name)) => name.rsplit('.').next().unwrap_or(name).to_owned(),
            ("", None) => {
                let stem = match self.kind() {
                    ResourceKind::Sampler => "sampler",
                    kind if kind.is_texture() => "texture",
                    _ => "buffer",
                };
                format!("{stem}_{}{}", resource.class.register_letter(), resource.lower_bound)
            }
            (name, _) => name.to_owned(),
        }
    }

    /// Names it and its members, and writes its declaration and the struct that this needs.
    pub fn declare(
        &mut self,
        cx: &Context,
        language: Language,
        names: &mut Names,
        out: &mut String,
    ) -> Result<Option<Binding>, Error> {
        self.name = names.global(&self.wanted_name(cx));
        let refuse = |name: &str, problem: String| Error::new(format!("the resource `{name}`: {problem}"));
        self.ty = self.declare_type(cx, language, names, out).map_err(|problem| refuse(&self.name, problem))?;
        let Some(resource) = self.resource else {
            // DXC crashes on a cast of a descriptor, and converts one that is returned.
            let heap = if self.kind() == ResourceKind::Sampler { "Sampler" } else { "Resource" };
            _ = writeln!(out, "{} {}(uint index) {{ return {heap}DescriptorHeap[index]; }}", self.ty, self.name);
            return Ok(None);
        };
        if resource.lower_bound == u32::MAX {
            return Err(refuse(&self.name, "it has no register".into()));
        }
        let binding = Binding {
            name: self.name.clone(),
            ty: self.ty.clone(),
            class: resource.class.register_letter(),
            register: resource.lower_bound,
            space: resource.space,
            count: Some(resource.range_size).filter(|&count| count != u32::MAX),
            argument: None,
            members: Vec::new(),
        };
        out.push_str(&declarator(&binding));
        if self.is_block() {
            out.push_str(" {\n");
            self.constants.declare_members(resource.size, out);
            out.push('}');
        }
        out.push_str(";\n");
        Ok(Some(binding))
    }

    fn declare_type(
        &mut self,
        cx: &Context,
        language: Language,
        names: &mut Names,
        out: &mut String,
    ) -> Result<String, String> {
        use ResourceKind::*;
        let (properties, name) = (self.properties, self.name.clone());
        let declared = self.resource.and_then(|resource| resource.hlsl_type(cx));
        if self.resource.is_none() {
            language.require(6, "the descriptor heap")?;
        }
        let ty = match self.kind() {
            Sampler if properties.has_counter_or_compares() => return Ok("SamplerComparisonState".into()),
            Sampler => return Ok("SamplerState".into()),
            RTAccelerationStructure => return Ok("RaytracingAccelerationStructure".into()),
            CBuffer => {
                if self.constants.rows.is_some() || self.constants.words.is_empty() || !self.is_block() {
                    self.constants.use_rows();
                }
                if self.is_block() {
                    let members = MemberNames::of(cx, declared, true);
                    for (&word, (_, member)) in &mut self.constants.words {
                        let by_place = || format!("{name}_{}{}", word / 4, ['x', 'y', 'z', 'w'][word as usize % 4]);
                        *member = names.global(&members.at(4 * word).unwrap_or_else(by_place));
                    }
                    self.constants.rows_name = names.global(&format!("{name}_rows"));
                    return Ok("cbuffer".into());
                }
                self.constants.rows_name = "rows".into();
                let ty = names.global(&format!("{name}_contents"));
                _ = writeln!(out, "struct {ty} {{");
                self.constants.declare_members(properties.1, out);
                out.push_str("};\n");
                return Ok(format!("ConstantBuffer<{ty}>"));
            }
            RawBuffer => "ByteAddressBuffer".to_owned(),
            StructuredBuffer => {
                let (stride, element) = (properties.1, declared.and_then(|ty| cx.element_type(ty, 0)));
                if stride % 4 != 0 && !language.has_native_16() || stride % 2 != 0 || stride == 0 {
                    return Err(format!("no struct takes {stride} bytes in shader model {}", language.model));
                }
                self.element = Element::new(&self.accesses, stride, &MemberNames::of(cx, element, false));
                let own = element.and_then(|ty| cx.struct_name(ty)).and_then(|name| name.split_once("struct."));
                let name = || names.global(&own.map_or_else(|| format!("{name}_element"), |own| own.1.to_owned()));
                format!("StructuredBuffer<{}>", self.element.declare(stride, name, out)).replace(">>", "> >")
            }
            // It is bound and read as a typed buffer of rows.
            TBuffer => {
                self.texel = Ty::UINT.times(4);
                "Buffer<uint4>".to_owned()
            }
            TypedBuffer => format!("Buffer<{}>", self.choose_texel(cx, language)?),
            kind if kind.is_texture() => format!("{kind:?}<{}>", self.choose_texel(cx, language)?),
            kind if kind.is_feedback() && language.model != MODEL_5_1 => {
                let what = if properties.1 == 0 { "MIN_MIP" } else { "MIP_REGION_USED" };
                return Ok(format!("{kind:?}<SAMPLER_FEEDBACK_{what}>"));
            }
            kind => return Err(format!("a resource of kind {kind:?} has no HLSL form")),
        };
        let is_coherent = properties.without_reordering().is_globally_coherent();
        let coherence = if is_coherent { "globallycoherent " } else { "" };
        Ok(match self.is_writable() {
            true if properties.is_rasterizer_ordered() => format!("{coherence}RasterizerOrdered{ty}"),
            true => format!("{coherence}RW{ty}"),
            false => ty,
        })
    }
}

/// A declaration up to its members or its semicolon.
pub(super) fn declarator(binding: &Binding) -> String {
    let Binding { name, ty, class, register, space, count, .. } = binding;
    let size = match count {
        Some(1) => String::new(),
        Some(count) => format!("[{count}]"),
        None => "[]".into(),
    };
    let space = if *space == 0 { String::new() } else { format!(", space{space}") };
    format!("{ty} {name}{size} : register({class}{register}{space})")
}
