//! `constmerge`: keeps one of each set of equal constant globals.
//!
//! ```text
//! @a = private unnamed_addr constant i32 7      =>      @a = private unnamed_addr constant i32 7
//! @b = private unnamed_addr constant i32 7
//! ```
//!
//! A global may go only if it is local and `unnamed_addr`, so that nothing can tell. Contents are compared after the
//! globals that they point to, so tables of equal strings merge in the same run, at any depth.

use rustc_hash::FxHashMap;
use waveopt_ir::generics::listed_tables;
use waveopt_ir::remap::replace_globals;
use waveopt_ir::{Const, ConstExpr, ConstKind, Context, Global, HandleMap, Linkage, Module, UnnamedAddr};

use crate::manager::{ModuleContext, Pass, PassInfo, PassResult};
use crate::util::simplify::known_contents;

/// The registry entry.
pub const PASS: PassInfo = PassInfo::new("constmerge", "Merge equal constant globals", |_| Pass::module(run));

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let cx = &module.cx;
    if !cx.variables().any(|global| can_go(cx, global)) {
        return Ok(());
    }
    let mut merger = Merger {
        cx,
        marked_used: marked_used(cx),
        canonical: HandleMap::default(),
        by_contents: FxHashMap::default(),
        sets: Vec::new(),
    };
    cx.variables().for_each(|global| merger.visit(cx.address_of(global)));
    let mut replacements = Vec::new();
    for Set { kept, others, .. } in merger.sets {
        for other in others {
            let cx = &mut module.cx;
            let (ours, theirs) = (cx.global(kept), cx.global(other));
            if ours.align != theirs.align {
                let natural = cx.abi_align(ours.value_type);
                cx.global_mut(kept).align = Some(ours.align.unwrap_or(natural).max(theirs.align.unwrap_or(natural)));
            }
            replacements.push((other, cx.address_of(kept)));
        }
    }
    if !replacements.is_empty() {
        replace_globals(module, &replacements);
        replacements.iter().for_each(|&(global, _)| module.remove_global(global));
    }
    pass.report.count("constants merged", replacements.len());
    Ok(())
}

fn can_go(cx: &Context, global: Global) -> bool {
    let data = cx.global(global);
    data.linkage.is_local() && data.unnamed_addr == Some(UnnamedAddr::Everywhere)
}

/// The globals that `llvm.used` and `llvm.compiler.used` list, and witness tables, whose identity is not their contents.
fn marked_used(cx: &Context) -> HandleMap<Global, bool> {
    let lists = ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(|name| cx.find_global(name));
    let mut work: Vec<_> = lists.flat_map(|list| cx.global(list).constants()).collect();
    work.extend(listed_tables(cx).map(|(table, _)| cx.address_of(table)));
    let mut marked = HandleMap::default();
    while let Some(constant) = work.pop() {
        work.extend(cx.const_operands(constant));
        cx.as_global(constant).into_iter().for_each(|global| marked[global] = true);
    }
    marked
}

/// Globals with equal contents.
struct Set {
    /// Stands for all of them when contents are compared.
    first: Global,
    kept: Global,
    others: Vec<Global>,
}

struct Merger<'a> {
    cx: &'a Context,
    marked_used: HandleMap<Global, bool>,
    /// Each constant with every global replaced by the first of its set. Within a cycle, the constant itself.
    canonical: HandleMap<Const, Option<Const>>,
    by_contents: FxHashMap<(Const, u32), usize>,
    sets: Vec<Set>,
}

impl Merger<'_> {
    /// The contents of a global that nothing else sets apart. Metadata can: it identifies a witness table.
    fn contents(&self, global: Global) -> Option<Const> {
        let (cx, data) = (self.cx, self.cx.global(global));
        let is_plain = (data.section, data.comdat, data.partition, data.thread_local) == (None, None, None, None)
            && (data.linkage.is_local() || data.linkage == Linkage::External)
            && data.variable().is_some_and(|variable| variable.attributes.is_none() && variable.extras.is_empty())
            && cx.attachments(data.attachments).iter().all(|&(kind, _)| cx.str(kind) == "dbg")
            && !["llvm.", "dx."].iter().any(|prefix| cx.global_name(global).starts_with(prefix));
        known_contents(cx, global).filter(|_| is_plain && !self.marked_used[global])
    }

    fn visit(&mut self, root: Const) {
        let cx = self.cx;
        let mut stack = vec![(root, false)];
        while let Some((constant, parts_are_done)) = stack.pop() {
            if parts_are_done {
                self.canonical[constant] = Some(self.finish(constant));
            } else if self.canonical[constant].is_none() {
                self.canonical[constant] = Some(constant);
                stack.push((constant, true));
                let contents = cx.as_global(constant).and_then(|global| self.contents(global));
                let parts = cx.const_operands(constant).iter().rev().copied().chain(contents);
                stack.extend(parts.filter(|&part| cx.may_name_global(part)).map(|part| (part, false)));
            }
        }
    }

    fn finish(&mut self, constant: Const) -> Const {
        let (cx, ty) = (self.cx, self.cx.const_type(constant));
        let canonical = |part: Const| self.canonical[part].unwrap_or(part);
        let parts = cx.const_operands(constant).iter().map(|&part| canonical(part));
        match cx.const_kind(constant) {
            &ConstKind::Global(global) => match self.contents(global).map(canonical) {
                Some(contents) => cx.address_of(self.join(global, contents)),
                None => constant,
            },
            ConstKind::Aggregate(old) if !parts.clone().eq(old.iter().copied()) => {
                cx.const_aggregate(ty, &parts.collect::<Vec<_>>())
            }
            ConstKind::Expr(expr) => {
                cx.intern_const(ty, ConstKind::Expr(Box::new(ConstExpr { operands: parts.collect(), ..**expr })))
            }
            _ => constant,
        }
    }

    /// Adds a global to the set with its contents, and gives the global that now stands for it.
    fn join(&mut self, global: Global, contents: Const) -> Global {
        let cx = self.cx;
        let index = *self.by_contents.entry((contents, cx.global(global).address_space)).or_insert(self.sets.len());
        let Some(set) = self.sets.get_mut(index) else {
            self.sets.push(Set { first: global, kept: global, others: Vec::new() });
            return global;
        };
        match (can_go(cx, global), can_go(cx, set.kept)) {
            (true, _) => set.others.push(global),
            (false, true) => set.others.push(std::mem::replace(&mut set.kept, global)),
            (false, false) => return global,
        }
        set.first
    }
}
