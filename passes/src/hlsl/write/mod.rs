//! Writes the file: declarations, helper functions, then each shader.

mod arithmetic;
mod atomics;
mod buffers;
mod interface;
mod intrinsics;
mod operations;
mod rays;
mod statements;
mod template;
mod textures;

use std::collections::BTreeSet;
use std::fmt::Display;

use rustc_hash::FxHashMap;
use waveopt_ir::dxil::plain_name;
use waveopt_ir::{Body, Context, Global, HandleMap, Inst, Op, Type, Value};

use self::interface::Ports;
use super::bindings::Bindings;
use super::names::{Name, Names};
use super::outline::Outline;
use super::plan::Plan;
use super::prepare::Prepared;
use super::resources::{Views, lanes_read};
use super::shader::{Interface, Shader};
use super::types::{Language, Ty};
use super::variables::{Root, Variables};
use super::{Error, Hlsl};

/// A function that the output defines for itself. Their names are reserved.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Helper {
    Halves,
    JoinHalves,
    Double,
    SplitLong,
    RayDesc,
}

impl Helper {
    fn definition(self) -> &'static str {
        match self {
            Self::Halves => "uint2 as_halves(double x) { uint2 h; asuint(x, h.x, h.y); return h; }",
            Self::JoinHalves => "uint64_t join_halves(uint2 h) { return (uint64_t)h.x | ((uint64_t)h.y << 32); }",
            Self::Double => "double as_double(uint64_t x) { return asdouble((uint)x, (uint)(x >> 32)); }",
            Self::SplitLong => "uint2 split_halves(uint64_t x) { return uint2((uint)x, (uint)(x >> 32)); }",
            Self::RayDesc => {
                "RayDesc ray_desc(float3 o, float from, float3 d, float to) { RayDesc r = { o, from, d, to }; return r; }"
            }
        }
    }
}

/// What the shaders of a file share.
struct File<'a> {
    names: Names,
    globals: FxHashMap<Global, String>,
    variables: &'a Variables,
    views: Views<'a>,
}

/// Writes one shader.
struct Writer<'a> {
    cx: &'a Context,
    body: &'a Body,
    language: Language,
    file: &'a File<'a>,
    ports: &'a Ports,
    outline: &'a Outline,
    plan: Plan,
    names: Names,
    name_of: HandleMap<Inst, Option<Name>>,
    /// How many lanes the variable of a struct has, once that is known.
    rows: FxHashMap<Inst, u32>,
    /// The variables that say whether a resource access hit mapped memory.
    statuses: FxHashMap<Inst, String>,
    arguments: Vec<String>,
    /// The parameters that carry system values, each with its type, semantic and name.
    system_values: Vec<(&'static str, &'static str, String)>,
    helpers: &'a mut BTreeSet<Helper>,
    uses_16_bits: bool,
    /// Declarations that go at the top of the function.
    prologue: String,
    /// The finished statements, and the one being written.
    out: String,
    line: String,
    depth: usize,
    /// The instruction to blame. Writing goes on after a failure, and the first one is reported.
    current: Inst,
    error: Option<Error>,
}

pub(super) fn module(prepared: &Prepared) -> Result<Hlsl, Error> {
    let Prepared { module, metadata, language, shaders, variables } = prepared;
    let (cx, language) = (&module.cx, *language);
    let body = |shader: &Shader| module.body(shader.function).expect("a shader has a body");
    let mut names = Names::default();
    let entry_names: Vec<String> = shaders.iter().map(|shader| names.global(plain_name(&shader.name))).collect();
    let (mut declarations, mut resources) = (String::new(), Vec::new());
    let mut views = match shaders.iter().find(|shader| matches!(shader.interface, Interface::Dxil(_))) {
        Some(shader) if shaders.len() == 1 => Views::new(cx, body(shader), &metadata.resources, language)?,
        Some(_) => return Err(Error::new("a module with a DXIL entry point cannot have a second shader")),
        None => Views::default(),
    };
    for view in &mut views.list {
        resources.extend(view.declare(cx, language, &mut names, &mut declarations)?);
    }
    let declare = |(shader, name): (&Shader, &String)| {
        Ports::declare(cx, body(shader), shader, name, language, &mut names, &mut declarations)
    };
    let ports: Vec<Ports> = shaders.iter().zip(&entry_names).map(declare).collect::<Result<_, _>>()?;
    let mut globals = FxHashMap::default();
    for (root, variable) in variables {
        if let &Root::Global(global) = root {
            let name = names.global(plain_name(cx.global_name(global)));
            variable.declare_global(cx, global, &name, &mut declarations)?;
            globals.insert(global, name);
        }
    }
    let file = File { names, globals, variables, views };
    let (mut helpers, mut functions, mut entries) = (BTreeSet::new(), Vec::new(), Vec::new());
    let mut uses_16_bits = declarations.contains("16_t");
    for ((shader, name), ports) in shaders.iter().zip(&entry_names).zip(&ports) {
        let (body, outline) = (body(shader), Outline::new(cx, body(shader))?);
        let mut writer = Writer {
            cx,
            body,
            language,
            file: &file,
            ports,
            plan: Plan::new(cx, body, &outline),
            outline: &outline,
            names: Names::default(),
            name_of: body.inst_map(None),
            rows: FxHashMap::default(),
            statuses: FxHashMap::default(),
            arguments: Vec::new(),
            system_values: Vec::new(),
            helpers: &mut helpers,
            uses_16_bits: false,
            prologue: String::new(),
            out: String::with_capacity(32 * body.inst_count()),
            line: String::new(),
            depth: 1,
            current: body.first_inst(body.entry()).expect("a block has a terminator"),
            error: None,
        };
        writer.read_arguments();
        writer.statements();
        let head = writer.head(shader, name, metadata)?;
        uses_16_bits |= writer.uses_16_bits;
        writer.error.map_or(Ok(()), Err)?;
        functions.extend([head, writer.prologue, writer.out, "}\n".into()]);
        entries.push(ports.entry(cx, shader, name, language, metadata, std::mem::take(&mut resources)));
    }
    let mut source = String::new();
    for entry in &mut entries {
        // The compiler reads the whole file, whichever entry point it is asked for.
        if uses_16_bits && language.has_native_16() {
            entry.flags.push("-enable-16bit-types".into());
        }
        let flags: String = entry.flags.iter().flat_map(|flag| [" ", flag]).collect();
        source += &match language.has(0) {
            true => format!("// dxc -T {} -E {}{flags}\n", entry.profile, entry.name),
            false => format!("// fxc /T {} /E {}{flags}\n", entry.profile, entry.name),
        };
    }
    source.extend(["\n", &declarations]);
    source.extend(helpers.iter().flat_map(|helper| ["\n", helper.definition(), "\n"]));
    source.reserve(functions.iter().map(String::len).sum());
    source.extend(functions);
    Ok(Hlsl { source, bindings: Bindings { entries } })
}

impl Writer<'_> {
    fn fail(&mut self, problem: impl Display) {
        if self.error.is_none() {
            self.error = Some(Error::at(self.cx, self.body, self.current, problem));
        }
    }

    fn require(&mut self, minor: u32, what: impl Display) {
        if let Err(problem) = self.language.require(minor, what) {
            self.fail(problem);
        }
    }

    #[inline]
    fn ty(&mut self, ty: Type) -> Ty {
        match ty {
            Type::I32 => Ty::UINT,
            Type::FLOAT => Ty::FLOAT,
            Type::I1 => Ty::BOOL,
            _ => self.rare_type(ty),
        }
    }

    fn rare_type(&mut self, ty: Type) -> Ty {
        let found = self.language.ty(self.cx, ty).unwrap_or_else(|problem| {
            self.fail(problem);
            Ty::UINT
        });
        self.uses_16_bits |= found.size() == 2;
        if found.lanes.is_some() {
            self.require(9, "a vector");
        }
        found
    }

    fn type_of(&mut self, value: impl Into<Value>) -> Ty {
        self.ty(self.body.value_type(self.cx, value))
    }

    /// The type of an instruction's variable. The fields of a struct become the lanes of a vector.
    fn result_type(&mut self, inst: Inst) -> Ty {
        let (cx, body, data) = (self.cx, self.body, self.body.inst(inst));
        let first = matches!(data.op, Op::Call(_) | Op::CmpXchg(..)).then(|| cx.fields(data.ty)?.first()).flatten();
        let Some(&first) = first else { return self.ty(data.ty) };
        let (ty, operation) = (self.ty(first), self.plan.facts[inst].operation);
        let count = || match operation {
            Some(waveopt_ir::dxil::DxOp::GetDimensions) => 4,
            None if matches!(data.op, Op::CmpXchg(..)) => 2,
            _ => lanes_read(cx, body, inst, operation),
        };
        if ty.lanes.is_some() { ty } else { ty.times(*self.rows.entry(inst).or_insert_with(count)) }
    }

    /// The name of an instruction's variable: its own, or that of the source's variable that it stands for.
    #[inline]
    fn name(&mut self, inst: Inst) -> Name {
        self.name_of[inst].unwrap_or_else(|| self.choose_name(inst))
    }

    fn choose_name(&mut self, inst: Inst) -> Name {
        let (cx, body) = (self.cx, self.body);
        let described = || {
            let operands = body.operands(body.debug_uses(inst).next()?.user).iter();
            operands.filter_map(|&at| cx.md_str(cx.field(cx.as_metadata(at)?.as_node()?, "name")?)).next()
        };
        let wanted = match body.name(inst) {
            [] => described().unwrap_or_default().as_bytes(),
            own => own,
        };
        *self.name_of[inst].insert(self.names.local(wanted, !body.name(inst).is_empty(), &self.file.names))
    }

    fn name_text(&mut self, inst: Inst) -> String {
        let name = self.name(inst);
        self.names.get(name).to_owned()
    }

    /// A name for something that the IR does not have.
    fn fresh(&mut self, wanted: &str) -> String {
        let name = self.names.local(wanted.as_bytes(), false, &self.file.names);
        self.names.get(name).to_owned()
    }

    fn helper(&mut self, helper: Helper) {
        self.helpers.insert(helper);
    }
}
