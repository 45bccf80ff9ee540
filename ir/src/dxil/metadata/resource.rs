//! `dx.resources`: the buffers, textures and samplers that a module binds.

use super::fields::{Fields, Result, Tags, int, list, record_or_null};
use crate::dxil::{Binding, ComponentType, ResourceClass, ResourceKind};
use crate::{Const, Context, Global, Md, Symbol, Type};

/// The tags of an SRV's or a UAV's [`Resource::tags`].
pub mod resource_tag {
    /// The [`ComponentType`](crate::dxil::ComponentType) of a typed resource.
    pub const ELEMENT_TYPE: u32 = 0;
    /// The stride of a structured buffer.
    pub const STRIDE: u32 = 1;
    /// What a feedback texture records.
    pub const FEEDBACK_KIND: u32 = 2;
    /// Set when 64-bit atomics are used on it.
    pub const ATOMIC_64: u32 = 3;
    /// `reordercoherent`
    pub const REORDER_COHERENT: u32 = 4;
}

/// One range of registers. A field that its class lacks is zero or false.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Resource {
    /// How it is bound.
    pub class: ResourceClass,
    /// Its number within its class, which `CreateHandle` names.
    pub id: u32,
    /// A pointer to its HLSL type: its global in a library, `undef` in a finished shader.
    pub symbol: Option<Const>,
    /// Its name. Empty once reflection is stripped.
    pub name: Symbol,
    /// Its register space. `u32::MAX` if not yet chosen.
    pub space: u32,
    /// Its first register. `u32::MAX` if not yet chosen.
    pub lower_bound: u32,
    /// The number of registers. `u32::MAX` for an unbounded array.
    pub range_size: u32,
    /// Its shape.
    pub kind: ResourceKind,
    /// The samples of a multisampled SRV, if declared.
    pub sample_count: u32,
    /// `globallycoherent`
    pub globally_coherent: bool,
    /// Whether a structured UAV has a counter.
    pub has_counter: bool,
    /// Whether a UAV is rasterizer-ordered.
    pub rasterizer_ordered: bool,
    /// The size of a constant buffer in bytes.
    pub size: u32,
    /// 0 for a plain sampler, 1 for a comparison sampler, 2 for a monochrome one.
    pub sampler_kind: u32,
    /// Further properties.
    pub tags: Tags,
}

impl Resource {
    fn read(class: ResourceClass, fields: Fields<'_>) -> Result<Resource> {
        use ResourceClass::*;
        let of = |owner, field| if class == owner { fields.uint(field) } else { Ok(0) };
        Ok(Resource {
            class,
            id: fields.uint(0)?,
            symbol: fields.constant(1)?,
            name: fields.string(2)?,
            space: fields.uint(3)?,
            lower_bound: fields.uint(4)?,
            range_size: fields.uint(5)?,
            kind: match class {
                Srv | Uav => fields.numbered(6, "a resource kind", ResourceKind::from_number)?,
                CBuffer => ResourceKind::CBuffer,
                Sampler => ResourceKind::Sampler,
            },
            sample_count: of(Srv, 7)?,
            globally_coherent: of(Uav, 7)? != 0,
            has_counter: of(Uav, 8)? != 0,
            rasterizer_ordered: of(Uav, 9)? != 0,
            size: of(CBuffer, 6)?,
            sampler_kind: of(Sampler, 6)?,
            tags: fields.tags([8, 10, 7, 7][class as usize])?,
        })
    }

    fn to_md(&self, cx: &Context) -> Md {
        let mut fields = vec![int(cx, self.id), self.symbol.map_or(Md::Null, Md::Const), Md::String(self.name)];
        fields.extend([self.space, self.lower_bound, self.range_size].map(|value| int(cx, value)));
        match self.class {
            ResourceClass::Srv => fields.extend([int(cx, self.kind as u32), int(cx, self.sample_count)]),
            ResourceClass::Uav => {
                fields.push(int(cx, self.kind as u32));
                let flags = [self.globally_coherent, self.has_counter, self.rasterizer_ordered];
                fields.extend(flags.map(|flag| Md::Const(cx.const_bool(flag))));
            }
            ResourceClass::CBuffer => fields.push(int(cx, self.size)),
            ResourceClass::Sampler => fields.push(int(cx, self.sampler_kind)),
        }
        fields.push(self.tags.to_md(cx));
        cx.tuple(&fields).into()
    }

    /// The global that stands for the resource in a library.
    pub fn global(&self, cx: &Context) -> Option<Global> {
        let symbol = self.symbol?;
        cx.as_global(cx.as_expr(symbol).and_then(|cast| cast.operands.first().copied()).unwrap_or(symbol))
    }

    /// The HLSL type of one resource of the range, such as `%"class.Texture2D<float>"`.
    pub fn hlsl_type(&self, cx: &Context) -> Option<Type> {
        let declared = cx.pointee(cx.const_type(self.symbol?));
        let mut ty = declared.or_else(|| Some(cx.global(self.global(cx)?).value_type))?;
        while let Some((element, _)) = cx.as_array(ty) {
            ty = element;
        }
        Some(ty)
    }

    /// The component type of a typed buffer or a texture.
    pub fn component_type(&self, cx: &Context) -> Option<ComponentType> {
        ComponentType::from_number(self.tags.uint(cx, resource_tag::ELEMENT_TYPE).filter(|_| self.kind.is_typed())?)
    }

    /// How many components an element of a typed buffer or a texture has.
    pub fn component_count(&self, cx: &Context) -> u32 {
        // A struct that holds itself is invalid, yet can be written, so the walk is bounded.
        let (mut count, mut work) = (0u64, Vec::new());
        work.extend(self.hlsl_type(cx).and_then(|ty| cx.element_type(ty, 0)).map(|element| (element, 1u64)));
        for _ in 0..64 {
            let Some((ty, times)) = work.pop() else { break };
            match (cx.fields(ty), cx.element_count(ty).zip(cx.element_type(ty, 0))) {
                (Some(fields), _) => work.extend(fields.iter().map(|&field| (field, times))),
                (None, Some((len, element))) => work.push((element, times.saturating_mul(len))),
                (None, None) => count = count.saturating_add(times),
            }
        }
        count.clamp(1, 255) as u32
    }

    /// The stride of a structured buffer.
    pub fn stride(&self, cx: &Context) -> Option<u32> {
        self.tags.uint(cx, resource_tag::STRIDE).filter(|_| self.kind == ResourceKind::StructuredBuffer)
    }

    /// The registers of the range.
    pub fn binding(&self) -> Binding {
        let upper_bound = match self.range_size {
            u32::MAX => u32::MAX,
            size => self.lower_bound.saturating_add(size.saturating_sub(1)),
        };
        Binding { class: self.class, space: self.space, lower_bound: self.lower_bound, upper_bound }
    }
}

/// The resources of a module: SRVs, then UAVs, constant buffers and samplers. It reads as a list.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Resources(pub Vec<Resource>);

impl std::ops::Deref for Resources {
    type Target = [Resource];

    fn deref(&self) -> &[Resource] {
        &self.0
    }
}

impl Resources {
    pub(super) fn read(fields: Fields<'_>) -> Result<Resources> {
        let mut all = Vec::new();
        for &class in ResourceClass::ALL.iter().filter(|_| !fields.is_empty()) {
            let list = fields.record(class as usize, "a list of resources")?;
            all.extend(list.each(|list, index| Resource::read(class, list.record(index, "a resource")?))?);
        }
        Ok(Resources(all))
    }

    pub(super) fn to_md(&self, cx: &Context) -> Md {
        let of_class = |&class| list(cx, self.of_class(class).map(|resource| resource.to_md(cx)));
        record_or_null(cx, &ResourceClass::ALL.iter().map(of_class).collect::<Vec<_>>())
    }

    /// The resources of one class.
    pub fn of_class(&self, class: ResourceClass) -> impl Iterator<Item = &Resource> + Clone {
        self.iter().filter(move |resource| resource.class == class)
    }
}
