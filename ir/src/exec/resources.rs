//! Resource handles. A resource is known by its binding, whichever operation makes the handle.

use std::fmt;

use rustc_hash::FxHashMap;

use super::code::Call;
use super::fault::Trap;
use super::hash::{mix, mix_all};
use super::machine::{Lane, Machine};
use super::memory::{Role, Target, outside_pointer};
use crate::dxil::{DxOp, Properties, Resource, ResourceClass, ResourceKind};
use crate::eval::{Kind, Scalar};

/// How a shader reaches a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Binding {
    /// A register, such as `u0`.
    Register {
        /// The register's letter.
        class: ResourceClass,
        /// Its space.
        space: u32,
        /// Its number.
        register: u32,
    },
    /// An index into `ResourceDescriptorHeap`.
    Heap(u32),
    /// A root parameter. It goes to the resource of its buffer's name, or else to the only resource of this class
    /// that nothing else is bound to.
    Root(ResourceClass),
}

impl Binding {
    /// The binding of a later element of an array.
    pub(super) fn advanced(self, by: u32) -> Binding {
        match self {
            Binding::Register { class, space, register } => {
                Binding::Register { class, space, register: register.wrapping_add(by) }
            }
            Binding::Heap(index) => Binding::Heap(index.wrapping_add(by)),
            Binding::Root(_) => self,
        }
    }

    /// The first register of a resource.
    pub(super) fn of(resource: &Resource) -> Binding {
        Binding::Register { class: resource.class, space: resource.space, register: resource.lower_bound }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Binding::Register { class, space: 0, register } => write!(f, "{}{register}", class.register_letter()),
            Binding::Register { class, space, register } => {
                write!(f, "{}{register} of space {space}", class.register_letter())
            }
            Binding::Heap(index) => write!(f, "entry {index} of the descriptor heap"),
            Binding::Root(_) => f.write_str("a root parameter"),
        }
    }
}

/// Memory that a dispatch reads and writes.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// What to call it.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// As a typed buffer: the kind of each channel.
    pub component: Kind,
    /// As a typed buffer: whether its integers are signed.
    pub is_signed: bool,
    /// As a typed buffer: the channels of an element.
    pub channels: u32,
    /// As a structured buffer: the size of an element. Zero leaves it to the shader.
    pub stride: u32,
    /// Its hidden counter.
    pub counter: u32,
    /// For a reserved resource, how much of it has memory.
    pub mapped_bytes: Option<u64>,
}

impl Default for Buffer {
    fn default() -> Buffer {
        let (name, bytes) = Default::default();
        Buffer {
            name,
            bytes,
            component: Kind::I32,
            is_signed: false,
            channels: 1,
            stride: 0,
            counter: 0,
            mapped_bytes: None,
        }
    }
}

/// A launch's buffer in the interpreter's memory.
#[derive(Clone, Copy)]
pub(super) struct Bound<'a> {
    pub buffer: &'a Buffer,
    pub start: Scalar,
    pub counter: Scalar,
}

/// What is known of the resource behind a handle.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub kind: ResourceKind,
    pub stride: Option<u32>,
    /// Absent for a seeded resource.
    pub bound: Option<Bound<'a>>,
}

#[derive(Default)]
pub(super) struct Handles<'a> {
    pub bound: FxHashMap<Binding, Bound<'a>>,
    /// By the object that the handle points to.
    views: FxHashMap<u32, View<'a>>,
}

impl<'a> Machine<'a> {
    /// A call's first argument, as a handle.
    pub(super) fn handle(&mut self, lane: &Lane<'a>, call: &Call) -> Result<(Scalar, View<'a>), Trap> {
        let mut handle = self.memory.with_object(lane.argument(call, 0));
        if let Some(&view) = self.handles.views.get(&handle.object) {
            return Ok((self.settle(handle, "an access through a handle that is")?, view));
        }
        let inputs = self.memory.inputs.ok_or_else(|| Trap::undefined("an access through a handle to no resource"))?;
        if !matches!(self.memory.target(handle), Some(Target::Outside { .. })) {
            let key = self.identity(handle);
            handle = outside_pointer(inputs.borrow_mut().object(key, || "a resource".into()));
        }
        Ok((handle, View { kind: ResourceKind::Invalid, stride: None, bound: None }))
    }

    /// Carries out an operation for which [`DxOp::creates_handle`] holds.
    pub(super) fn create_handle(&mut self, lane: &Lane<'a>, call: &Call, op: DxOp) -> Result<Scalar, Trap> {
        let (cx, resources) = (&self.program.module.cx, &self.program.resources);
        let class = |bits: u64| {
            ResourceClass::from_number(bits as u32).ok_or_else(|| Trap::undefined("no such resource class"))
        };
        let (binding, resource) = match op {
            DxOp::CreateHandle => {
                let (class, id) = (class(lane.argument(call, 0).bits)?, lane.argument(call, 1).bits as u32);
                let resource = resources.iter().find(|resource| (resource.class, resource.id) == (class, id));
                let space = resource.map_or(id, |resource| resource.space);
                (Binding::Register { class, space, register: self.number(lane, call, 2)? as u32 }, resource)
            }
            DxOp::CreateHandleFromBinding => {
                let field = |index| {
                    call.arguments[0].scalars().nth(index).map_or(0, |(register, _)| lane.register(register).bits)
                };
                let (class, space) = (class(field(3))?, field(2) as u32);
                let first = Binding::Register { class, space, register: field(0) as u32 };
                let resource = resources.iter().find(|resource| Binding::of(resource) == first);
                (Binding::Register { class, space, register: self.number(lane, call, 1)? as u32 }, resource)
            }
            DxOp::CreateHandleFromHeap => (Binding::Heap(self.number(lane, call, 0)? as u32), None),
            _ => {
                let variable = lane.argument(call, 0);
                let Some(Target::Inside { object, offset, .. }) = self.memory.target(variable) else {
                    return Ok(variable);
                };
                let Some(&global) = self.program.variables.get(&object.key).filter(|_| object.role == Role::Resource)
                else {
                    return Ok(variable);
                };
                let mut element = cx.global(global).value_type;
                while let Some((inner, _)) = cx.as_array(element) {
                    element = inner;
                }
                // The loaded address was cut to the width of the variable's first field.
                let offset = offset as u64 & call.arguments[0].kind().mask().min(u32::MAX.into());
                let index = (offset / cx.alloc_size(element).max(1)) as u32;
                match resources.iter().find(|resource| resource.global(cx) == Some(global)) {
                    Some(resource) if resource.lower_bound != u32::MAX => {
                        (Binding::of(resource).advanced(index), Some(resource))
                    }
                    resource => {
                        return self.open(
                            mix(object.key, index.into()),
                            None,
                            cx.global_name(global).escape_debug(),
                            resource,
                        );
                    }
                }
            }
        };
        let key = match binding {
            Binding::Register { class, space, register } => mix_all(1, [class as u64, space.into(), register.into()]),
            _ => mix_all(2, [lane.argument(call, 0).bits, lane.argument(call, 1).bits]),
        };
        self.open(key, Some(binding), binding, resource)
    }

    fn open(
        &mut self,
        key: u64,
        binding: Option<Binding>,
        name: impl fmt::Display,
        resource: Option<&Resource>,
    ) -> Result<Scalar, Trap> {
        let bound = binding.and_then(|binding| self.handles.bound.get(&binding)).copied();
        let handle = match (bound, self.memory.inputs) {
            (Some(bound), _) => bound.start,
            (_, Some(inputs)) => outside_pointer(inputs.borrow_mut().object(key, || name.to_string())),
            _ => return Err(Trap::failed(format!("no buffer is bound to {name}; a pipeline file binds them"))),
        };
        let kind = resource.map_or(ResourceKind::Invalid, |resource| resource.kind);
        let stride = resource.and_then(|resource| resource.stride(&self.program.module.cx));
        if resource.is_some() || !self.handles.views.contains_key(&handle.object) {
            self.handles.views.insert(handle.object, View { kind, stride, bound });
        }
        Ok(handle)
    }

    /// Only a handle that says nothing yet, such as one from the heap, learns from its annotation.
    pub(super) fn annotate_handle(&mut self, lane: &Lane<'a>, call: &Call) -> Result<Scalar, Trap> {
        let (mut handle, view) = self.handle(lane, call)?;
        if view.kind == ResourceKind::Invalid {
            let mut words = call.arguments[1].scalars().map(|(register, _)| lane.register(register).bits as u32);
            let properties = Properties(words.next().unwrap_or(0), words.next().unwrap_or(0));
            let (kind, stride) = (properties.kind(), properties.stride());
            // Seeded indices collide, and one heap entry must not be a texture in one place and a buffer in another.
            if let (Some(inputs), Some(Target::Outside { object, .. })) =
                (self.memory.inputs, self.memory.target(handle))
            {
                let key = mix_all(self.identity(handle), [kind as u64, stride.unwrap_or(0).into()]);
                let name = inputs.borrow().describe(object).map(|(_, name)| name.to_owned());
                handle = outside_pointer(inputs.borrow_mut().object(key, || name.unwrap_or_default()));
            }
            self.handles.views.insert(handle.object, View { kind, stride, ..view });
        }
        Ok(handle)
    }
}
