//! A module made ready to run: its globals laid out, and its functions lowered when they are first called.

use std::cell::OnceCell;

use super::code::Code;
use super::fault::{Place, Site, Trap};
use super::memory::{FIRST_FUNCTION, LARGEST_REGION, Role, Space};
use super::shape::Shape;
use super::{hash, lower};
use crate::dxil::{self, DxOp, Resources};
use crate::effects::Effects;
use crate::eval::{DEEPEST, Rules, Scalar, Tape, scalar_kind};
use crate::{Const, ConstKind, Context, Global, GlobalKind, HandleMap, IndexMap, Module, text};

/// The room given to a declared global, whose type may not tell its size.
const LEAST_DECLARED_SIZE: u64 = 4096;

/// What a program's runs are for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Mode {
    Run,
    /// They have seeded inputs and keep a trace.
    Compare,
    /// They also make other choices wherever the IR leaves one open.
    Perturbed,
}

pub(super) struct Program<'m> {
    pub module: &'m Module,
    pub mode: Mode,
    pub rules: Rules,
    /// Whether a call to a declared function is convergent only if its attributes say so, even in DXIL.
    pub trusts_attributes: bool,
    pub effects: Effects,
    pub resources: Resources,
    pub addresses: HandleMap<Global, Option<Scalar>>,
    /// The variables by the hashes of their names.
    pub variables: IndexMap<u64, Global>,
    /// The variables that another module could write, in the order of their names.
    pub exported: Vec<Global>,
    /// Memory as a run starts.
    pub shared: Space,
    pub private: Space,
    /// The number of each function's first block among all the blocks, and how many there are.
    pub first_block: HandleMap<Global, u32>,
    pub block_count: usize,
    functions: Vec<Global>,
    code: Vec<OnceCell<Code>>,
}

impl<'m> Program<'m> {
    /// `other` is the module that it will be compared with. `is_watched` tells the variables whose stores are to be logged.
    pub(super) fn new(
        module: &'m Module,
        other: Option<&Module>,
        mode: Mode,
        resources: Resources,
        is_watched: impl Fn(Global) -> bool,
    ) -> Result<Program<'m>, Trap> {
        let cx = &module.cx;
        if cx.layout().is_big_endian() {
            return Err(Trap::unsupported("a big-endian data layout"));
        }
        let mut program = Program {
            module,
            mode,
            rules: Rules::of(cx),
            trusts_attributes: false,
            effects: Effects::new(module),
            resources,
            addresses: HandleMap::default(),
            variables: IndexMap::default(),
            exported: Vec::new(),
            shared: Space::shared(),
            private: Space::private(),
            first_block: HandleMap::default(),
            block_count: 0,
            functions: in_common_order(cx, cx.functions(), other),
            code: (0..cx.global_capacity()).map(|_| OnceCell::new()).collect(),
        };
        for (address, &function) in (program.first_function()..).zip(&program.functions) {
            program.addresses[function] = Some(Scalar::new(address));
            program.first_block[function] = program.block_count as u32;
            program.block_count += module.body(function).map_or(0, |body| body.block_capacity());
        }
        program.lay_out(in_common_order(cx, cx.variables(), other), is_watched)?;
        let mut tape = Tape::new(cx, program.rules, Some(&program.addresses));
        for global in cx.variables() {
            let initializer = cx.global(global).variable().and_then(|variable| variable.initializer);
            if let (Some(value), Some(address)) = (initializer, program.addresses[global]) {
                let space = if program.private.holds(address) { &mut program.private } else { &mut program.shared };
                initialize(&mut tape, space, space.index(address.bits), value, 0)?;
            }
        }
        other.into_iter().for_each(|other| program.agree_with(other));
        Ok(program)
    }

    /// Makes it agree with a module of another dialect on what the text leaves unsaid.
    fn agree_with(&mut self, other: &Module) {
        let theirs = Rules::of(&other.cx);
        self.trusts_attributes = self.rules != theirs;
        if self.module.cx.dialect == crate::Dialect::Neutral && !theirs.has_poison() {
            self.rules = theirs;
        }
    }

    /// A perturbed program has everything at other addresses, which shows what depends on them.
    fn first_function(&self) -> u64 {
        FIRST_FUNCTION + if self.mode == Mode::Perturbed { 0x1234 } else { 0 }
    }

    fn lay_out(&mut self, variables: Vec<Global>, is_watched: impl Fn(Global) -> bool) -> Result<(), Trap> {
        let cx = &self.module.cx;
        let makes_handles = format!("dx.op.{}", DxOp::CreateHandleForLib.info().class);
        let has_resource_variables =
            cx.functions().any(|function| cx.global_name(function).starts_with(&makes_handles));
        if self.mode == Mode::Perturbed {
            self.shared.allocate(0x1234, 1, Role::Freed, 0)?;
            self.private.allocate(0x1234, 1, Role::Freed, 0)?;
        }
        for global in variables {
            let data = cx.global(global);
            let GlobalKind::Variable(variable) = &data.kind else { continue };
            let mut size = cx.alloc_size(data.value_type);
            let is_declared = variable.initializer.is_none() && data.address_space != dxil::GROUPSHARED;
            let role = match () {
                () if is_declared => {
                    size = size.max(LEAST_DECLARED_SIZE);
                    let is_resource = has_resource_variables && cx.is_aggregate(data.value_type);
                    if is_resource { Role::Resource } else { Role::Declared }
                }
                () if variable.constant => Role::Constant,
                () if is_watched(global) => Role::Watched,
                () => Role::Plain,
            };
            let is_private = data.address_space == 0 && matches!(role, Role::Plain | Role::Watched);
            let space = if is_private { &mut self.private } else { &mut self.shared };
            let align = data.align.unwrap_or(cx.abi_align(data.value_type)).bytes().max(16);
            let key = hash::of_name(cx.global_name(global));
            self.addresses[global] = Some(space.allocate(size, align, role, key)?);
            self.variables.insert(key, global);
            self.exported.extend((role == Role::Watched && is_private && !data.linkage.is_local()).then_some(global));
        }
        self.exported.sort_by_key(|&global| cx.global_name(global));
        Ok(())
    }

    /// Refuses a group whose lanes' values and globals would not fit.
    pub(super) fn check_room(&self, shape: Shape, function: Global) -> Result<(), Trap> {
        let registers = size_of_val(&self.code(function).registers[..]) as u64;
        if (3 * self.private.used() + registers) * u64::from(shape.lanes) > 8 * LARGEST_REGION {
            return Err(Trap::limit(format!("the values and globals of {} lanes take over 2 GiB", shape.lanes)));
        }
        Ok(())
    }

    /// A shader is run as a GPU would, but compared as an optimizer sees it.
    pub(super) fn rules_of(&self, function: Global) -> Rules {
        let cx = &self.module.cx;
        let flushes = cx.string_attr(cx.attrs_of(function), "fp32-denorm-mode") != Some("preserve");
        if self.mode == Mode::Run && cx.has_dxil_triple() { Rules::Gpu { flushes } } else { self.rules }
    }

    /// The steps of a defined function.
    #[inline]
    pub(super) fn code(&self, function: Global) -> &Code {
        self.code[function.index()].get_or_init(|| lower::function(self, function))
    }

    pub(super) fn function_at(&self, address: u64) -> Option<Global> {
        self.functions.get(usize::try_from(address.checked_sub(self.first_function())?).ok()?).copied()
    }

    pub(super) fn place(&self, site: Site) -> Option<Place> {
        let (cx, function) = (&self.module.cx, Global::from_index(site.function as usize));
        let body = self.module.body(function)?;
        let (inst, _) = (*self.code(function).origins.get(site.step as usize)?)?;
        Some(Place {
            function: cx.global_name(function).to_owned(),
            block: text::operand_text(cx, body, body.block_of(inst)),
            instruction: text::describe(cx, body, inst),
        })
    }
}

/// Puts first the globals that the other module has too, in an order that both share. Each then has one address in both
/// runs, however many others a pass has removed, and an address that is kept as a number compares equal.
fn in_common_order(cx: &Context, globals: impl Iterator<Item = Global>, other: Option<&Module>) -> Vec<Global> {
    let mut globals: Vec<Global> = globals.collect();
    let Some(other) = other.map(|module| &module.cx) else { return globals };
    let size = |cx: &Context, global| cx.global(global).variable().map(|_| cx.alloc_size(cx.global(global).value_type));
    globals.sort_by_cached_key(|&global| {
        let name = cx.global_name(global);
        (other.find_global(name).is_none_or(|twin| size(other, twin) != size(cx, global)), name)
    });
    globals
}

/// Writes a global's initializer. Large ones never become registers.
fn initialize(tape: &mut Tape<'_>, space: &mut Space, at: usize, value: Const, depth: u32) -> Result<(), Trap> {
    let cx = tape.cx;
    let ty = cx.const_type(value);
    let whole = at..at + cx.alloc_size(ty) as usize;
    match cx.const_kind(value) {
        _ if depth > DEEPEST => return Err(Trap::unsupported("a constant nested more than 128 deep")),
        ConstKind::Undef => space.bytes.fill(whole, Scalar::undef(crate::eval::Kind::Int(8))),
        ConstKind::Poison if tape.rules.has_poison() => space.bytes.fill(whole, Scalar::POISON),
        ConstKind::Zero => space.bytes.fill(whole, Scalar::ZERO),
        ConstKind::Bytes(bytes) if whole.len() == bytes.len() => space.bytes.write_plain(at, bytes),
        &(ConstKind::Int(bits) | ConstKind::Float(bits)) if let Some(kind) = scalar_kind(cx, ty) => {
            space.bytes.write(at, kind, Scalar::new(bits as u64));
        }
        ConstKind::Aggregate(elements) if cx.is_aggregate(ty) => {
            for (index, &element) in elements.iter().enumerate() {
                let offset = match cx.as_array(ty) {
                    Some((element, _)) => index as u64 * cx.alloc_size(element),
                    None => cx.field_offset(ty, index),
                };
                initialize(tape, space, at + offset as usize, element, depth + 1)?;
            }
        }
        _ => {
            let row = tape.constant(value)?;
            for (leaf, &scalar) in tape.leaves(ty)?.iter().zip(&tape.registers[row.range()]) {
                let (skip, kind) = super::packed::window(leaf)?;
                let at = at + skip as usize;
                space.bytes.write(at, kind, super::packed::insert(leaf, space.bytes.read(at, kind), scalar));
            }
        }
    }
    Ok(())
}
