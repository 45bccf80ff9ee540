//! Rewrites constants and metadata, which have no use lists: to replace globals, or to move IR to another module.
//!
//! Both are one memoised walk, so each constant and each node is visited once however many things use it.

mod import;
mod walk;

pub use import::Importer;

use crate::{Attachments, Const, Context, Editor, Global, HandleMap, Module, Node};
use walk::{Leaves, Walk};

/// Makes everything that uses each global use its replacement, which has the same type and is not itself replaced.
/// That covers instructions, initializers, constant expressions and metadata. The old globals stay in the module.
/// The type may differ for a global that only metadata nodes and debug instructions name, and those directly.
pub fn replace_globals(module: &mut Module, replacements: &[(Global, Const)]) {
    rewrite(module, replacements.iter().map(|&(global, new)| (global, Some(new))));
}

/// Makes metadata that names these globals hold `null` instead, and anything else `undef`.
pub fn forget_globals(module: &mut Module, globals: &[Global]) {
    rewrite(module, globals.iter().map(|&global| (global, None)));
}

/// Gives the copy of a function debug scopes and variables of its own, since LLVM lets no two functions share a
/// subprogram. Takes the attachments of the original, and returns those of the copy.
pub fn fork_debug_scopes(copy: &mut Editor<'_>, attachments: Attachments) -> Attachments {
    let cx = copy.cx;
    let Some(subprogram) = cx.attachment(attachments, "dbg") else { return attachments };
    let mut walk = Walk::<LocalScopes>::default();
    walk.leaves.0 = Some(subprogram);
    walk.between(cx, cx).body(copy);
    walk.between(cx, cx).attachments(attachments)
}

/// The subprogram whose scopes are copied.
#[derive(Default)]
struct LocalScopes(Option<Node>);

impl Leaves for LocalScopes {
    const STAYS_IN_CONTEXT: bool = true;

    fn global(&self, source: &Context, global: Global) -> Option<Const> {
        Some(source.address_of(global))
    }

    fn must_copy(&self, source: &Context, node: Node) -> Option<bool> {
        match source.node_kind(node) {
            None | Some("DILocation" | "DILexicalBlock" | "DILexicalBlockFile" | "DILocalVariable" | "DILabel") => None,
            kind => Some(self.0 == Some(node) || kind == Some("DIAssignID")),
        }
    }
}

/// What each global becomes, where it changes.
#[derive(Default)]
struct Replacements(HandleMap<Global, Option<Option<Const>>>);

impl Leaves for Replacements {
    const STAYS_IN_CONTEXT: bool = true;

    fn global(&self, source: &Context, global: Global) -> Option<Const> {
        // The survey of nodes also meets those of the module's copies, which may have more globals.
        let is_known = global.index() < source.global_capacity();
        self.0[global].unwrap_or(is_known.then(|| source.address_of(global)))
    }
}

fn rewrite(module: &mut Module, changes: impl Iterator<Item = (Global, Option<Const>)>) {
    let mut walk = Walk::<Replacements>::default();
    changes.for_each(|(global, new)| walk.leaves.0[global] = Some(new));
    walk.between(&module.cx, &module.cx).survey_nodes();
    for mut editor in module.editors() {
        walk.between(editor.cx, editor.cx).body(&mut editor);
    }
    let cx = &mut module.cx;
    for global in cx.globals().collect::<Vec<_>>() {
        let mut data = cx.global(global).clone();
        walk.between(cx, cx).contents(&mut data);
        *cx.global_mut(global) = data;
    }
    let mut named = std::mem::take(&mut cx.named_metadata);
    for node in named.values_mut().flatten() {
        *node = walk.between(cx, cx).node(*node);
    }
    cx.named_metadata = named;
}
