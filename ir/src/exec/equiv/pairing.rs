//! What corresponds to what in two modules: functions to run, variables to compare, resources to bind alike.

use rustc_hash::FxHashSet;

use crate::analysis::{CallGraph, Cfg};
use crate::dxil::{self, Metadata, Resources};
use crate::eval::{Kind, Rules, Tape};
use crate::exec::inputs::Constants;
use crate::exec::shape::{Entry, entries};
use crate::{Block, ConstKind, Global, IndexSet, Module, Op, Type};

/// A function to run in both modules.
pub(super) struct Root {
    /// As the first module has it.
    pub entry: Entry,
    pub second: Global,
    pub is_shader: bool,
}

impl Root {
    /// Whether nothing runs after it, so that what it leaves in the module's own variables does not matter.
    pub(super) fn is_whole_program(&self) -> bool {
        self.is_shader || self.entry.name == "main"
    }
}

/// The global of the same name in another module.
fn namesake(global: Global, from: &Module, to: &Module) -> Option<Global> {
    match from.cx.global(global).name {
        Some(name) => to.cx.find_global(from.cx.bytes(name)),
        // Unnamed functions go by their order.
        None => {
            fn unnamed(module: &Module) -> impl Iterator<Item = Global> {
                module.cx.functions().filter(|&function| module.cx.global(function).name.is_none())
            }
            unnamed(from).zip(unnamed(to)).find(|pair| pair.0 == global).map(|pair| pair.1)
        }
    }
}

/// The scalars that a function takes and gives, with pointers of every width alike.
fn interface(module: &Module, function: Global) -> Option<(Vec<Kind>, usize)> {
    let cx = &module.cx;
    let (ty, mut tape) = (cx.as_function(cx.global(function).value_type)?, Tape::new(cx, Rules::of(cx), None));
    let mut kinds = Vec::new();
    for &ty in ty.params.iter().chain([&ty.result]) {
        kinds.extend(
            tape.leaves(ty)
                .ok()?
                .iter()
                .map(|leaf| if let Kind::Pointer(_) = leaf.kind { Kind::Pointer(64) } else { leaf.kind }),
        );
    }
    Some((kinds, tape.count(ty.result).ok()? as usize))
}

/// The entry points that the modules share, with a library's exports; or with none, all the functions that they share.
pub(super) fn roots(modules: [&Module; 2], metadata: [&Metadata; 2], only: Option<&str>) -> Result<Vec<Root>, String> {
    let [a, b] = modules;
    let (first, second) = (entries(a, metadata[0]), entries(b, metadata[1]));
    let defined = |function| namesake(function, a, b).filter(|&function| b.body(function).is_some());
    let mut roots = Vec::new();
    for entry in &first {
        let other = second.iter().find(|other| other.name == entry.name || first.len() == 1 && second.len() == 1);
        let Some(function) = other.map(|other| other.function).or_else(|| defined(entry.function)) else { continue };
        if let Some((x, y)) = entry.threads.zip(other.and_then(|other| other.threads)).filter(|(x, y)| x != y) {
            return Err(format!("`{}` has groups of {x:?} threads in one module and {y:?} in the other", entry.name));
        }
        roots.push(Root { entry: entry.clone(), second: function, is_shader: true });
        if let Some((function, second)) =
            entry.patch_constant_function.zip(other.and_then(|other| other.patch_constant_function))
        {
            roots.extend(a.body(function).and(b.body(second)).map(|_| Root {
                entry: Entry::plain(a, function),
                second,
                is_shader: true,
            }));
        }
    }
    let shaders: FxHashSet<Global> = roots.iter().map(|root| root.entry.function).collect();
    for function in a.defined_functions().into_iter().filter(|function| !shaders.contains(function)) {
        let Some(second) = defined(function) else { continue };
        let is_exported = !a.cx.global(function).linkage.is_local() && !b.cx.global(second).linkage.is_local();
        // A pass may give a local function other parameters.
        if only.is_some() || is_exported || shaders.is_empty() && interface(a, function) == interface(b, second) {
            roots.push(Root { entry: Entry::plain(a, function), second, is_shader: false });
        }
    }
    roots.retain(|root| {
        only.is_none_or(|name| name == root.entry.name || name == a.cx.global_name(root.entry.function))
    });
    match (roots.iter().find(|root| interface(a, root.entry.function) != interface(b, root.second)), only) {
        (Some(root), _) => {
            Err(format!("`{}` has other parameters or another result in the second module", root.entry.name))
        }
        (_, Some(name)) if roots.is_empty() => Err(format!("the modules do not both define `{name}`")),
        _ if roots.is_empty() => Err("the modules define no function in common".into()),
        _ => Ok(roots),
    }
}

/// Whether a variable's contents can be compared with its namesake's. `with_locals` takes in those that only a later
/// call into the module could see.
pub(super) fn is_comparable(global: Global, from: &Module, to: &Module, with_locals: bool) -> bool {
    let facts = |module: &Module, global: Global| {
        let data = module.cx.global(global);
        let is_stored = data.variable().is_some_and(|variable| {
            !variable.constant && (variable.initializer.is_some() || data.address_space == dxil::GROUPSHARED)
        });
        let is_visible = with_locals || !data.linkage.is_local() && data.address_space != dxil::GROUPSHARED;
        (is_stored && is_visible).then(|| (module.cx.alloc_size(data.value_type), data.address_space == 0))
    };
    let other = from.cx.global(global).name.and_then(|_| namesake(global, from, to));
    facts(from, global).is_some_and(|own| other.and_then(|other| facts(to, other)) == Some(own))
}

/// A library leaves its resources unbound until it is linked. Each gets the binding of its namesake in the other
/// module or, where linking has dropped the names, that of the first spare resource of its class and kind.
pub(super) fn bind_alike(module: &Module, own: &Resources, other_module: &Module, other: &Resources) -> Resources {
    let mut own = own.clone();
    let place = |resource: &dxil::Resource| (resource.class, resource.space, resource.lower_bound);
    let mut spare: Vec<_> = other
        .iter()
        .filter(|other| other.lower_bound != u32::MAX && own.iter().all(|own| place(own) != place(other)))
        .collect();
    for resource in own.0.iter_mut().filter(|resource| resource.lower_bound == u32::MAX) {
        let fits = |other: &&dxil::Resource| {
            let name = other_module.cx.bytes(other.name);
            (other.class, other.kind) == (resource.class, resource.kind)
                && (name.is_empty() || name == module.cx.bytes(resource.name))
        };
        if let Some(other) = spare.iter().position(fits).map(|index| spare.remove(index)) {
            (resource.space, resource.lower_bound) = (other.space, other.lower_bound);
        }
    }
    own
}

/// A function and all that it calls by name.
pub(super) fn callees(calls: &CallGraph, roots: impl IntoIterator<Item = Global>) -> IndexSet<Global> {
    closure(roots, |function| calls.callees(function))
}

fn closure<I: Iterator<Item = Global>>(
    roots: impl IntoIterator<Item = Global>,
    neighbours: impl Fn(Global) -> I,
) -> IndexSet<Global> {
    let mut found: IndexSet<Global> = roots.into_iter().collect();
    let mut next = 0;
    while let Some(&function) = found.get_index(next) {
        found.extend(neighbours(function));
        next += 1;
    }
    found
}

/// The blocks of a function that a run could get through.
pub(super) fn reachable_blocks(module: &Module, function: Global) -> Vec<Block> {
    let Some(body) = module.body(function) else { return Vec::new() };
    let can_run = |&block: &Block| {
        body.first_non_phi(block)
            .is_some_and(|first| body.op(first) != Op::Unreachable && !body.op(first).is_exception_pad())
    };
    Cfg::new(body).rpo().iter().copied().filter(can_run).collect()
}

/// The numbers that these functions test their values against, and their floating-point constants.
pub(super) fn constants(module: &Module, functions: &IndexSet<Global>) -> Constants {
    let cx = &module.cx;
    let (mut integers, mut floats) = (IndexSet::default(), IndexSet::default());
    for body in functions.iter().filter_map(|&function| module.body(function)) {
        for inst in body.all_insts() {
            let is_test =
                matches!(body.op(inst), Op::ICmp(_) | Op::FCmp(_) | Op::Switch | Op::Binary(crate::BinaryOp::And));
            for constant in body.operands(inst).iter().filter_map(|operand| operand.as_const()).filter(|_| is_test) {
                let lane = if let &ConstKind::Splat(lane) = cx.const_kind(constant) { lane } else { constant };
                integers.extend(cx.as_int(lane).filter(|_| cx.const_type(lane) != Type::I1));
                floats.extend(cx.as_float(lane).filter(|value| value.abs() < 1e9).map(f64::to_bits));
            }
        }
    }
    Constants { integers: integers.into_iter().collect(), floats: floats.into_iter().map(f64::from_bits).collect() }
}

/// Whether a function's instructions are the same in a module and in a changed clone of it.
fn is_unchanged(a: &Module, b: &Module, function: Global) -> bool {
    match (a.body(function), b.body(function)) {
        (Some(x), Some(y)) => {
            let facts = |body: &crate::Body, inst| {
                (inst, body.block_of(inst), body.op(inst), body.inst(inst).ty, body.inst(inst).flags)
            };
            x.inst_count() == y.inst_count()
                && x.all_insts()
                    .zip(y.all_insts())
                    .all(|(i, j)| facts(x, i) == facts(y, j) && x.operands(i) == y.operands(j))
        }
        (x, y) => x.is_none() && y.is_none(),
    }
}

/// The functions that can reach one that differs between a module and a changed clone of it.
pub(super) fn affected(a: &Module, b: &Module, calls: &CallGraph) -> IndexSet<Global> {
    let changed: Vec<Global> = a.cx.functions().filter(|&function| !is_unchanged(a, b, function)).collect();
    let indirect = a.cx.functions().filter(|&function| !changed.is_empty() && calls.calls_unknown(function));
    closure(indirect.chain(changed.iter().copied()), |function| calls.callers(function))
}

/// Whether the globals that a module shares with a changed clone of it, and its resources, are still as they were.
pub(super) fn has_same_globals(a: &Module, b: &Module) -> bool {
    let facts = |module: &Module, global| {
        let data = module.cx.global(global);
        (
            data.value_type,
            data.address_space,
            data.constants().collect::<Vec<_>>(),
            data.function().map(|function| function.attributes),
        )
    };
    a.cx.named_nodes("dx.resources") == b.cx.named_nodes("dx.resources")
        && a.cx.globals().filter(|&global| b.cx.is_listed(global)).all(|global| facts(a, global) == facts(b, global))
}
