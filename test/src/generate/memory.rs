//! Variables in memory. Each is written before it is read, always at the type it was declared with.

use std::fmt::{self, Write};

use fastrand::Rng;

use super::function::{Function, Role};
use super::shader::THREADS;
use super::types::{Scalar, Ty};
use super::{Memory, Module, Program, Syntax, pick};

const GROUPSHARED: u32 = 3;

#[derive(Clone, PartialEq)]
enum Layout {
    Value(Ty),
    Array(u32, Box<Layout>),
    Struct(String, Vec<Layout>),
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(ty) => ty.fmt(f),
            Self::Array(length, element) => write!(f, "[{length} x {element}]"),
            Self::Struct(name, _) => f.write_str(name),
        }
    }
}

impl Layout {
    fn random(program: &Program, module: &mut Module, rng: &mut Rng, depth: u32) -> Self {
        let ty = pick(rng, &program.palette);
        if program.config.memory == Memory::Flat {
            let value = Self::Value(ty.element());
            return if rng.u8(..3) == 0 { value } else { Self::Array(rng.u32(2..5), value.into()) };
        }
        match rng.u8(..6) {
            0..=2 if depth < 2 => Self::Array(rng.u32(1..4), Self::random(program, module, rng, depth + 1).into()),
            3 if depth < 2 => {
                let fields: Vec<_> = (0..rng.u8(1..4)).map(|_| Self::random(program, module, rng, depth + 1)).collect();
                let name = format!("%struct.{}.{}", program.name, module.types.len());
                let list: Vec<_> = fields.iter().map(Self::to_string).collect();
                module.types.insert(format!("{name} = type {{ {} }}", list.join(", ")));
                Self::Struct(name, fields)
            }
            _ if ty.lanes.is_some() && rng.u8(..8) == 0 => Self::Value(ty.of(Scalar::I1)),
            _ => Self::Value(ty),
        }
    }

    fn children(&self) -> Vec<&Self> {
        match self {
            Self::Value(_) => Vec::new(),
            Self::Array(length, element) => vec![element; *length as usize],
            Self::Struct(_, fields) => fields.iter().collect(),
        }
    }

    fn constant(&self, rng: &mut Rng) -> String {
        let parts: Vec<_> = self.children().iter().map(|child| format!("{child} {}", child.constant(rng))).collect();
        match self {
            Self::Value(ty) => ty.random(rng),
            Self::Array(..) => format!("[{}]", parts.join(", ")),
            Self::Struct(..) => format!("{{ {} }}", parts.join(", ")),
        }
    }

    /// The indices and type of each value inside.
    fn leaves(&self) -> Vec<(String, Ty)> {
        if let Self::Value(ty) = self {
            return vec![(String::new(), *ty)];
        }
        let nested = self.children().into_iter().enumerate().flat_map(|(index, child)| {
            child.leaves().into_iter().map(move |(path, ty)| (format!(", i32 {index}{path}"), ty))
        });
        nested.collect()
    }

    /// Size and alignment, for layouts of 32-bit elements. LLVM pads a vector to a power of two; DXC does not.
    fn measure(&self, shader: bool) -> Option<(u32, u32)> {
        if let Self::Value(ty) = self {
            let size = 4 * ty.lanes.unwrap_or(1);
            let padded = size.next_power_of_two();
            return (ty.scalar.bits() == 32).then_some(if shader { (size, 4) } else { (padded, padded) });
        }
        let (mut size, mut alignment) = (0u32, 1);
        for child in self.children() {
            let (child_size, child_alignment) = child.measure(shader)?;
            size = size.next_multiple_of(child_alignment) + child_size;
            alignment = alignment.max(child_alignment);
        }
        Some((size.next_multiple_of(alignment), alignment))
    }
}

#[derive(Clone)]
pub struct Object {
    name: String,
    layout: Layout,
    space: u32,
    writable: bool,
    /// The variable is an array with one `layout` for each thread, so that threads do not race.
    per_thread: bool,
}

impl Object {
    pub fn word(name: &str) -> Self {
        Self::private(name.into(), Layout::Value(Ty::I32))
    }

    fn private(name: String, layout: Layout) -> Self {
        Self { name, layout, space: 0, writable: true, per_thread: false }
    }

    fn declared(&self) -> Layout {
        if self.per_thread { Layout::Array(THREADS, self.layout.clone().into()) } else { self.layout.clone() }
    }
}

/// A static, a groupshared variable, and two equal constant tables.
pub fn globals(program: &Program, module: &mut Module, rng: &mut Rng) -> Vec<Object> {
    if program.config.memory == Memory::None {
        return Vec::new();
    }
    let mut object =
        |name: &str| Object::private(format!("@{}.{name}", program.name), Layout::random(program, module, rng, 0));
    let fixed = object("static");
    let mut shared = Object { space: GROUPSHARED, per_thread: program.shader, ..object("shared") };
    let table = Object { writable: false, ..object("table") };
    let twin = Object { name: format!("{}.twin", table.name), ..table.clone() };
    let too_big = shared.declared().measure(true).is_none_or(|(size, _)| size > 16 << 10);
    if program.shader && (program.config.memory == Memory::Flat || too_big) {
        shared.layout = Layout::Value(Ty::I32);
    }
    let (out, entries) = (&mut module.globals, table.layout.constant(rng));
    let _ = writeln!(out, "{} = internal global {} {}", fixed.name, fixed.layout, fixed.layout.constant(rng));
    let _ = writeln!(out, "{} = addrspace(3) global {} undef", shared.name, shared.declared());
    for name in [&table.name, &twin.name] {
        let _ = writeln!(out, "{name} = internal unnamed_addr constant {} {entries}", table.layout);
    }
    vec![fixed, shared, table, twin]
}

impl Function<'_> {
    pub fn allocate_locals(&mut self) -> Vec<Object> {
        if self.program.config.memory == Memory::None {
            return Vec::new();
        }
        let mut layouts = vec![Layout::Value(Ty::I32), Layout::random(self.program, self.module, &mut self.rng, 0)];
        if self.role == Role::Main {
            // A second variable of some type gives copies somewhere to go.
            let twin = self.objects[self.rng.usize(..self.objects.len())].layout.clone();
            layouts.push(if self.rng.bool() { twin } else { layouts[1].clone() });
        }
        let allocate = |(index, layout)| {
            let object = Object::private(self.emit(format_args!("alloca {layout}")), layout);
            Object { writable: index == 0 || self.rng.u8(..4) != 0, ..object }
        };
        layouts.into_iter().enumerate().map(allocate).collect()
    }

    pub fn initialize_memory(&mut self, locals: Vec<Object>) {
        let shared = self.objects.iter().filter(|object| object.space == GROUPSHARED && self.role == Role::Main);
        for object in shared.chain(&locals).cloned().collect::<Vec<_>>() {
            for (path, ty) in object.layout.leaves() {
                let value = if object.writable { self.operand(ty) } else { ty.random(&mut self.rng) };
                let address = self.address(&object, &path);
                self.effect(format_args!("store {ty} {value}, {} {address}", self.pointer(&ty, object.space)));
            }
            if object.per_thread && self.program.config.waves {
                self.read_neighbour(&object);
            }
        }
        // The validator rejects a global that nothing uses.
        let is_entry = self.program.shader && self.role == Role::Main;
        for object in self.objects.clone().iter().filter(|_| is_entry) {
            let (address, ty) = self.random_address(object);
            self.load(ty, object.space, &address);
        }
        self.objects.extend(locals);
    }

    /// Reads another thread's element between two barriers, the only time that it is safe to.
    fn read_neighbour(&mut self, object: &Object) {
        let (path, ty) = object.layout.leaves().swap_remove(0);
        let neighbour = self.emit(format_args!("xor i32 {}, 5", self.thread()));
        let address =
            self.element_address(&object.declared(), object.space, &object.name, &format!(", i32 {neighbour}{path}"));
        self.barrier();
        self.load(ty, object.space, &address);
        self.barrier();
    }

    pub fn access_memory(&mut self) {
        let object = self.objects[self.rng.usize(..self.objects.len())].clone();
        if self.program.config.memory == Memory::Nested && self.rng.u8(..4) == 0 && self.copy_into(&object) {
            return;
        }
        let (address, ty, space, writable) = if !self.program.shader && self.rng.u8(..10) == 0 {
            let (condition, a, b) = (self.operand(Ty::BOOL), self.word_address(), self.word_address());
            let pointer = self.pointer(&Ty::I32, 0);
            (self.emit(format_args!("select i1 {condition}, {pointer} {a}, {pointer} {b}")), Ty::I32, 0, true)
        } else {
            let (address, ty) = self.random_address(&object);
            (address, ty, object.space, object.writable)
        };
        if writable && self.rng.u8(..5) < 2 {
            let value = self.operand(ty);
            self.effect(format_args!("store {ty} {value}, {} {address}", self.pointer(&ty, space)));
        } else {
            self.load(ty, space, &address);
        }
    }

    /// Hashes an element of each variable that may have been written.
    pub fn observe_memory(&mut self) {
        for object in self.objects.clone() {
            if object.writable && (self.role == Role::Main || object.name.starts_with('%')) {
                let (address, ty) = self.random_address(&object);
                let value = self.emit(format_args!("load {ty}, {} {address}", self.pointer(&ty, object.space)));
                self.observe(ty, &value);
            }
        }
    }

    /// The address of some writable `i32` in address space 0.
    pub fn word_address(&mut self) -> String {
        let private = self.objects.iter().filter(|object| object.writable && object.space == 0);
        let mut words: Vec<_> = private
            .filter_map(|object| {
                Some((object.clone(), object.layout.leaves().into_iter().rfind(|leaf| leaf.1 == Ty::I32)?.0))
            })
            .collect();
        let (object, path) = words.swap_remove(self.rng.usize(..words.len()));
        self.address(&object, &path)
    }

    fn load(&mut self, ty: Ty, space: u32, address: &str) {
        self.define(ty, format_args!("load {ty}, {} {address}", self.pointer(&ty, space)));
    }

    fn pointer(&self, pointee: &dyn fmt::Display, space: u32) -> String {
        self.syntax.pointer(&pointee.to_string(), space)
    }

    fn address(&mut self, object: &Object, path: &str) -> String {
        let thread = if object.per_thread { format!(", i32 {}", self.thread()) } else { String::new() };
        self.element_address(&object.declared(), object.space, &object.name, &(thread + path))
    }

    fn element_address(&mut self, layout: &Layout, space: u32, base: &str, path: &str) -> String {
        if path.is_empty() {
            return base.into();
        }
        let operands = format!("{layout}, {} {base}, i32 0{path}", self.pointer(layout, space));
        if base.starts_with('@') && !path.contains('%') {
            return format!("getelementptr inbounds ({operands})");
        }
        let flag = self.pick(&["", "inbounds "]);
        self.emit(format_args!("getelementptr {flag}{operands}"))
    }

    /// Walks down to a value or one lane of it, in one address computation or a chain of them.
    fn random_address(&mut self, object: &Object) -> (String, Ty) {
        let (mut base, mut path, mut layout) = (object.clone(), String::new(), &object.layout);
        loop {
            let index;
            (index, layout) = match layout {
                Layout::Array(length, element) => (self.index(*length), &**element),
                Layout::Struct(_, fields) => {
                    let field = self.rng.usize(..fields.len());
                    (field.to_string(), &fields[field])
                }
                &Layout::Value(ty) => {
                    let Some(lanes) = ty.lanes.filter(|_| ty.scalar != Scalar::I1 && self.rng.u8(..3) == 0) else {
                        return (self.address(&base, &path), ty);
                    };
                    let lane = self.index(lanes);
                    return (self.address(&base, &format!("{path}, i32 {lane}")), ty.element());
                }
            };
            let _ = write!(path, ", i32 {index}");
            if self.rng.u8(..4) == 0 {
                let name = self.address(&base, &std::mem::take(&mut path));
                base = Object { space: base.space, ..Object::private(name, layout.clone()) };
            }
        }
    }

    /// Copies another variable of the same type over `target`, if there is one.
    fn copy_into(&mut self, target: &Object) -> bool {
        let layout = &target.layout;
        let is_aggregate = !matches!(layout, Layout::Value(_));
        let source = self.objects.iter().find(|source| source.layout == *layout && source.name != target.name);
        let Some(source) = source.filter(|_| target.writable && is_aggregate).cloned() else { return false };
        let (to, from) = (self.address(target, ""), self.address(&source, ""));
        let (to_type, from_type) = (self.pointer(layout, target.space), self.pointer(layout, source.space));
        let Some((size, _)) = layout.measure(self.program.shader).filter(|_| self.rng.u8(..4) != 0) else {
            let value = self.emit(format_args!("load {layout}, {from_type} {from}"));
            self.effect(format_args!("store {layout} {value}, {to_type} {to}"));
            return true;
        };
        let (to_bytes, from_bytes) = (self.pointer(&"i8", target.space), self.pointer(&"i8", source.space));
        let size = size.to_string();
        if self.syntax == Syntax::Llvm {
            let name = format!("llvm.memcpy.p{}.p{}.i64", target.space, source.space);
            self.call(
                "void",
                &name,
                "nounwind",
                &[(&to_bytes, &to), (&from_bytes, &from), (&"i64", &size), (&"i1", "false")],
            );
        } else {
            let to = self.emit(format_args!("bitcast {to_type} {to} to {to_bytes}"));
            let from = self.emit(format_args!("bitcast {from_type} {from} to {from_bytes}"));
            let name = format!("llvm.memcpy.p{}i8.p{}i8.i64", target.space, source.space);
            let arguments: [(&dyn fmt::Display, &str); 5] =
                [(&to_bytes, &to), (&from_bytes, &from), (&"i64", &size), (&"i32", "4"), (&"i1", "false")];
            self.call("void", &name, "nounwind", &arguments);
        }
        true
    }
}
