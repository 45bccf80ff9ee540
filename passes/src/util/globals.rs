//! Which globals are in use, and removing those that are not.

use rustc_hash::FxHashMap;
use waveopt_ir::dxil::GROUPSHARED;
use waveopt_ir::{
    CastOp, Const, ConstKind, Context, Flags, Global, HandleMap, Md, Module, Node, Op, Symbol, Type, Use,
};

/// The globals that can be reached from some roots through bodies, initializers and comdats.
/// Metadata and debug instructions keep nothing alive.
pub struct Reached<'m> {
    module: &'m Module,
    globals: HandleMap<Global, bool>,
    constants: HandleMap<Const, bool>,
    comdats: FxHashMap<Symbol, Vec<Global>>,
}

impl<'m> Reached<'m> {
    /// All that `roots` reach.
    pub fn from(module: &'m Module, roots: impl IntoIterator<Item = Global>) -> Self {
        let cx = &module.cx;
        let mut comdats = FxHashMap::<Symbol, Vec<Global>>::default();
        for (comdat, member) in cx.globals().filter_map(|global| Some((cx.global(global).comdat?, global))) {
            comdats.entry(comdat).or_default().push(member);
        }
        let mut reached = Self { module, globals: HandleMap::default(), constants: HandleMap::default(), comdats };
        reached.extend(roots);
        reached
    }

    /// Adds all that more roots reach.
    pub fn extend(&mut self, roots: impl IntoIterator<Item = Global>) {
        let (module, cx) = (self.module, &self.module.cx);
        let mut work = Vec::new();
        let seen = &mut self.constants;
        enqueue(seen, &mut work, roots.into_iter().map(|root| cx.address_of(root)));
        while let Some(constant) = work.pop() {
            let global = match *cx.const_kind(constant) {
                ConstKind::Global(global) => global,
                ConstKind::BlockAddress(function, _) => {
                    enqueue(seen, &mut work, [cx.address_of(function)]);
                    continue;
                }
                _ if !cx.may_name_global(constant) => continue,
                _ => {
                    enqueue(seen, &mut work, cx.const_operands(constant).iter().copied());
                    continue;
                }
            };
            self.globals[global] = true;
            let data = cx.global(global);
            enqueue(seen, &mut work, data.constants());
            let members = data.comdat.and_then(|comdat| self.comdats.remove(&comdat)).unwrap_or_default();
            enqueue(seen, &mut work, members.into_iter().map(|member| cx.address_of(member)));
            let Some(body) = module.body(global) else { continue };
            body.visit_constants(|constant, slot| {
                let is_real = |Use { user, index }| {
                    !body.op(user).is_debug() || index == 0 && body.op(user).signature().is_some()
                };
                if !seen[constant] && is_real(body.use_at(slot)) {
                    enqueue(seen, &mut work, [constant]);
                }
            });
        }
    }

    /// Whether a global was reached.
    pub fn contains(&self, global: Global) -> bool {
        self.globals[global]
    }
}

fn enqueue(seen: &mut HandleMap<Const, bool>, work: &mut Vec<Const>, constants: impl IntoIterator<Item = Const>) {
    work.extend(constants.into_iter().filter(|&constant| !std::mem::replace(&mut seen[constant], true)));
}

/// The globals that the `dx.*` metadata needs: entry points, patch-constant functions and resources.
pub fn named_by_dxil(cx: &Context) -> Vec<Global> {
    let names = ["dx.entryPoints", "dx.resources", "dx.fnprops"];
    let mut work: Vec<Md> = names.iter().flat_map(|name| cx.named_nodes(name)).map(|&node| node.into()).collect();
    let (mut seen, mut globals) = (HandleMap::<Node, bool>::default(), Vec::new());
    while let Some(md) = work.pop() {
        match md {
            Md::Node(node) if !std::mem::replace(&mut seen[node], true) => work.extend(cx.node_operands(node)),
            Md::Const(constant) => {
                globals.extend(cx.as_global(constant));
                work.extend(cx.const_operands(constant).iter().map(|&operand| Md::Const(operand)));
            }
            _ => {}
        }
    }
    globals
}

/// Whether a global must stay even if nothing in the module uses it.
pub fn is_exported(cx: &Context, global: Global) -> bool {
    let data = cx.global(global);
    // Each library that uses a groupshared variable has it, and the validator rejects one that is unused.
    let is_groupshared = data.address_space == GROUPSHARED && cx.has_dxil_triple();
    !cx.is_declaration(global) && !data.linkage.is_discardable() && !is_groupshared
}

/// A constant address as one of a `pointee`: a `bitcast` where pointers are typed and it points to something else.
pub fn cast_address(cx: &Context, address: Const, pointee: Type) -> Const {
    cast_pointer(cx, address, cx.pointer_type(pointee, cx.address_space(cx.const_type(address)).unwrap_or(0)))
}

/// A constant pointer as one of the pointer type `to`.
pub fn cast_pointer(cx: &Context, pointer: Const, to: Type) -> Const {
    let from = cx.const_type(pointer);
    let cast = if cx.address_space(from) == cx.address_space(to) { CastOp::Bitcast } else { CastOp::AddrSpaceCast };
    if from == to { pointer } else { cx.const_expr(Op::Cast(cast), Flags::empty(), to, &[pointer]) }
}

/// The globals that nothing exported, and nothing that the `dx.*` metadata needs, reaches.
pub fn unreached(module: &Module) -> Vec<Global> {
    let cx = &module.cx;
    let reached =
        Reached::from(module, cx.globals().filter(|&global| is_exported(cx, global)).chain(named_by_dxil(cx)));
    cx.globals().filter(|&global| !reached.contains(global)).collect()
}

/// Keeps the pairs in `dx.typeAnnotations` whose subject, a function or the `undef` of a struct, passes `keep`.
fn retain_type_annotations(cx: &mut Context, mut keep: impl FnMut(&Context, Const) -> bool) {
    let mut filter = |&node: &Node| {
        let Some((&tag, pairs)) = cx.node_operands(node).split_first() else { return Some(node) };
        let kept = pairs.chunks(2).filter(|pair| pair[0].as_const().is_none_or(|subject| keep(cx, subject)));
        let operands: Vec<Md> = std::iter::once(tag).chain(kept.flatten().copied()).collect();
        (operands.len() > 1).then(|| cx.tuple(&operands))
    };
    let nodes = cx.named_nodes("dx.typeAnnotations").iter().filter_map(&mut filter).collect();
    cx.set_named_nodes("dx.typeAnnotations", nodes);
}

/// Removes globals that only metadata, debug instructions and each other still name.
pub fn remove_globals(module: &mut Module, dead: &[Global]) {
    if dead.is_empty() {
        return;
    }
    let comdats: Vec<Symbol> = dead.iter().filter_map(|&global| module.cx.global(global).comdat).collect();
    dead.iter().for_each(|&global| module.remove_global(global));
    let cx = &mut module.cx;
    if !comdats.is_empty() {
        let mut unused: rustc_hash::FxHashSet<Symbol> = comdats.into_iter().collect();
        cx.globals().filter_map(|global| cx.global(global).comdat).for_each(|comdat| _ = unused.remove(&comdat));
        cx.header.comdats.retain(|name, _| !unused.contains(name));
    }
    retain_type_annotations(cx, |cx, subject| cx.as_global(subject).is_none_or(|function| cx.is_listed(function)));
    waveopt_ir::remap::forget_globals(module, dead);
}
