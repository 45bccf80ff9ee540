//! From a resource handle to the resource that it stands for.

use super::{
    ComponentType, DxOp, Resource, ResourceClass, ResourceKind, Resources, Slot, op_args, op_of, resource_tag,
};
use crate::{Body, CastOp, Const, Context, Global, Inst, Op, Type, Value};

/// A range of registers, as `CreateHandleFromBinding` names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Binding {
    /// The class of the registers.
    pub class: ResourceClass,
    /// Their space.
    pub space: u32,
    /// The first register.
    pub lower_bound: u32,
    /// The last register. `u32::MAX` for an unbounded array.
    pub upper_bound: u32,
}

fn field(cx: &Context, aggregate: Value, index: u64) -> Option<u32> {
    cx.as_uint(cx.const_element(aggregate.as_const()?, index)?)?.try_into().ok()
}

impl Binding {
    /// Reads a `%dx.types.ResBind` constant.
    pub fn from_value(cx: &Context, value: Value) -> Option<Binding> {
        let (lower_bound, upper_bound, space) = (field(cx, value, 0)?, field(cx, value, 1)?, field(cx, value, 2)?);
        Some(Binding { class: ResourceClass::from_number(field(cx, value, 3)?)?, space, lower_bound, upper_bound })
    }

    /// As a `%dx.types.ResBind` constant.
    pub fn to_const(self, cx: &Context) -> Const {
        let [lower, upper, space] = [self.lower_bound, self.upper_bound, self.space].map(|value| cx.const_i32(value));
        cx.const_aggregate(
            Slot::ResBind.ty(cx, &[]),
            &[lower, upper, space, cx.const_int(Type::I8, self.class as i128)],
        )
    }
}

/// What `AnnotateHandle` says about a resource: the two words of a `%dx.types.ResourceProperties`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Properties(pub u32, pub u32);

impl Properties {
    const UAV: u32 = 1 << 12;
    const RASTERIZER_ORDERED: u32 = 1 << 13;
    const GLOBALLY_COHERENT: u32 = 1 << 14;
    const COUNTER_OR_COMPARISON: u32 = 1 << 15;
    const REORDER_COHERENT: u32 = 1 << 16;

    /// Reads the constant.
    pub fn from_value(cx: &Context, value: Value) -> Option<Properties> {
        Some(Properties(field(cx, value, 0)?, field(cx, value, 1)?))
    }

    /// As a constant.
    pub fn to_const(self, cx: &Context) -> Const {
        cx.const_aggregate(Slot::Properties.ty(cx, &[]), &[cx.const_i32(self.0), cx.const_i32(self.1)])
    }

    /// The properties of a declared resource.
    pub fn of(cx: &Context, resource: &Resource) -> Properties {
        let is_uav = resource.class == ResourceClass::Uav;
        let tag = |tag| resource.tags.uint(cx, tag).unwrap_or(0);
        let flags = [
            (Self::UAV, is_uav),
            (Self::RASTERIZER_ORDERED, resource.rasterizer_ordered),
            (Self::GLOBALLY_COHERENT, resource.globally_coherent),
            (Self::COUNTER_OR_COMPARISON, resource.has_counter || resource.sampler_kind == 1),
            (Self::REORDER_COHERENT, is_uav && tag(resource_tag::REORDER_COHERENT) != 0),
        ];
        let first = flags.iter().filter(|flag| flag.1).fold(resource.kind as u32, |word, flag| word | flag.0);
        let second = match resource.kind {
            ResourceKind::CBuffer => resource.size,
            ResourceKind::StructuredBuffer => tag(resource_tag::STRIDE),
            kind if kind.is_feedback() => tag(resource_tag::FEEDBACK_KIND),
            kind if kind.is_typed() => {
                tag(resource_tag::ELEMENT_TYPE) | resource.component_count(cx) << 8 | resource.sample_count << 16
            }
            _ => 0,
        };
        Properties(first, second)
    }

    /// The shape of the resource.
    pub fn kind(self) -> ResourceKind {
        ResourceKind::from_number(self.0 & 0xff).unwrap_or(ResourceKind::Invalid)
    }

    /// How it is bound.
    pub fn class(self) -> ResourceClass {
        match self.kind() {
            ResourceKind::CBuffer => ResourceClass::CBuffer,
            ResourceKind::Sampler => ResourceClass::Sampler,
            _ if self.0 & Self::UAV != 0 => ResourceClass::Uav,
            _ => ResourceClass::Srv,
        }
    }

    /// Whether it is rasterizer-ordered.
    pub fn is_rasterizer_ordered(self) -> bool {
        self.0 & Self::RASTERIZER_ORDERED != 0
    }

    /// Whether it is `globallycoherent`.
    pub fn is_globally_coherent(self) -> bool {
        self.0 & Self::GLOBALLY_COHERENT != 0
    }

    /// With `reordercoherent`, which came with shader model 6.9, widened to `globallycoherent`.
    pub fn without_reordering(self) -> Properties {
        match self.0 & Self::REORDER_COHERENT {
            0 => self,
            bit => Properties(self.0 & !bit | Self::GLOBALLY_COHERENT, self.1),
        }
    }

    /// Whether a structured buffer has a counter, or a sampler compares.
    pub fn has_counter_or_compares(self) -> bool {
        self.0 & Self::COUNTER_OR_COMPARISON != 0
    }

    /// The stride of a structured buffer.
    pub fn stride(self) -> Option<u32> {
        (self.kind() == ResourceKind::StructuredBuffer).then_some(self.1)
    }

    /// The type and the number of the components of a typed resource.
    pub fn components(self) -> Option<(ComponentType, u32)> {
        Some((ComponentType::from_number(self.1 & 0xff).filter(|_| self.kind().is_typed())?, self.1 >> 8 & 0xff))
    }
}

/// How the call that makes a handle names its resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Origin {
    /// `CreateHandle`: by its class and its [`Resource::id`].
    Id(ResourceClass, u32),
    /// `CreateHandleFromBinding`
    Binding(Binding),
    /// `CreateHandleForLib`: by the global that it is loaded from.
    Symbol(Global),
    /// `CreateHandleFromHeap`. Only the annotation says what it is, and it may be any resource.
    Heap {
        /// Whether it is the heap of samplers.
        sampler: bool,
    },
}

/// Where a handle comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct HandleSource {
    /// The call that makes it.
    pub creation: Inst,
    /// The range that it belongs to.
    pub origin: Origin,
    /// The register or heap slot, counted from zero and not from the range's start.
    /// For [`Origin::Symbol`], the pointer that the resource is loaded from.
    pub index: Value,
    /// The last annotation on the way from the creation, if any.
    pub properties: Option<Properties>,
}

/// One step from an address to what it is computed from.
fn address_base(cx: &Context, body: &Body, pointer: Value) -> Option<Value> {
    let (op, base) = match body.definition(pointer) {
        Some((inst, op)) => (op, *body.operands(inst).first()?),
        None => cx.as_expr(pointer).and_then(|expr| Some((expr.op, (*expr.operands.first()?).into())))?,
    };
    matches!(op, Op::Gep(_) | Op::Cast(CastOp::Bitcast)).then_some(base)
}

/// Follows a handle through its annotations to the call that makes it.
/// `None` if it comes from anywhere else: a phi, an argument, a local variable.
pub fn trace_handle(cx: &Context, body: &Body, mut handle: Value) -> Option<HandleSource> {
    // Unreachable code may define a value by itself, so both walks are bounded.
    const LONGEST_CHAIN: usize = 256;
    let mut properties = None;
    for _ in 0..LONGEST_CHAIN {
        let creation = handle.as_inst()?;
        let (op, args) = (op_of(cx, body, creation)?, op_args(body, creation));
        let number = |index: usize| cx.as_uint(args[index]).and_then(|number| u32::try_from(number).ok());
        let (origin, index) = match op {
            DxOp::AnnotateHandle => {
                (properties, handle) = (properties.or_else(|| Properties::from_value(cx, args[1])), args[0]);
                continue;
            }
            DxOp::CreateHandle => (Origin::Id(ResourceClass::from_number(number(0)?)?, number(1)?), args[2]),
            DxOp::CreateHandleFromBinding => (Origin::Binding(Binding::from_value(cx, args[0])?), args[1]),
            DxOp::CreateHandleFromHeap => (Origin::Heap { sampler: number(1)? != 0 }, args[0]),
            DxOp::CreateHandleForLib => match body.definition(args[0])? {
                (load, Op::Load(_)) => {
                    let pointer = body.operand(load, 0);
                    let bases = std::iter::successors(Some(pointer), |&pointer| address_base(cx, body, pointer));
                    (Origin::Symbol(cx.as_global(bases.take(LONGEST_CHAIN).last()?)?), pointer)
                }
                // From 6.6 a library passes handles from a heap through this call too.
                _ => {
                    handle = args[0];
                    continue;
                }
            },
            _ => return None,
        };
        return Some(HandleSource { creation, origin, index, properties });
    }
    None
}

impl Resources {
    /// The position in the list of the resource that an origin names.
    pub fn position(&self, cx: &Context, origin: Origin) -> Option<usize> {
        self.iter().position(|resource| match origin {
            Origin::Id(class, id) => (resource.class, resource.id) == (class, id),
            Origin::Binding(binding) => resource.binding() == binding,
            Origin::Symbol(global) => resource.global(cx) == Some(global),
            Origin::Heap { .. } => false,
        })
    }

    /// The resource that an origin names.
    pub fn find(&self, cx: &Context, origin: Origin) -> Option<&Resource> {
        Some(&self[self.position(cx, origin)?])
    }

    /// What is known of a handle's resource, from its annotation or else from its declaration.
    pub fn properties(&self, cx: &Context, source: &HandleSource) -> Option<Properties> {
        source.properties.or_else(|| Some(Properties::of(cx, self.find(cx, source.origin)?)))
    }
}
