//! Cuts of functions and variables.

use rustc_hash::FxHashSet;
use waveopt_ir::{Attachments, Const, Global, GlobalData, Linkage, Md, Module};

use super::{ModuleCut, has_address_taken};

/// Leaves only a function's declaration.
pub const BODIES: ModuleCut<Global> = ModuleCut {
    targets: |module| {
        module.defined_functions().into_iter().filter(|&function| !has_address_taken(module, function)).collect()
    },
    cut: |module, functions| {
        for &function in functions {
            module.take_body(function);
            declare(module.cx.global_mut(function));
        }
    },
};

/// Leaves only a variable's declaration.
pub const INITIALIZERS: ModuleCut<Global> = ModuleCut {
    targets: |module| module.cx.variables().filter(|&variable| !module.cx.is_declaration(variable)).collect(),
    cut: |module, variables| variables.iter().for_each(|&variable| declare(module.cx.global_mut(variable))),
};

pub const UNUSED: ModuleCut<Global> = ModuleCut {
    targets: unused,
    cut: |module, globals| globals.iter().for_each(|&global| module.remove_global(global)),
};

fn declare(global: &mut GlobalData) {
    (global.linkage, global.comdat, global.attachments) = (Linkage::External, None, Attachments::EMPTY);
    if let Some(variable) = global.variable_mut() {
        variable.initializer = None;
    }
    if let Some(function) = global.function_mut() {
        (function.personality, function.prefix, function.prologue) = (None, None, None);
    }
}

/// The globals that nothing names, not even metadata. One with a body waits until that has been cut.
fn unused(module: &Module) -> Vec<Global> {
    let used = constants_in_use(module);
    let is_unused = |&global: &Global| module.body(global).is_none() && !used.contains(&module.cx.address_of(global));
    module.cx.globals().filter(is_unused).collect()
}

pub fn constants_in_use(module: &Module) -> FxHashSet<Const> {
    let cx = &module.cx;
    let attached = |list| cx.attachments(list).iter().map(|&(_, node)| Md::Node(node));
    let mut pending: Vec<_> = cx.named_metadata.values().flatten().map(|&node| Md::Node(node)).collect();
    for global in cx.globals().map(|global| cx.global(global)) {
        pending.extend(global.constants().map(Md::Const).chain(attached(global.attachments)));
    }
    for (body, inst) in module.bodies().flat_map(|body| body.all_insts().map(move |inst| (body, inst))) {
        pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_const()).map(Md::Const));
        pending.extend(attached(body.inst(inst).attachments).chain(body.inst(inst).location.map(Md::Node)));
    }
    let (mut constants, mut nodes) = (FxHashSet::default(), FxHashSet::default());
    while let Some(next) = pending.pop() {
        match next {
            Md::Node(node) if nodes.insert(node) => pending.extend(cx.node_operands(node)),
            Md::Const(constant) if constants.insert(constant) => {
                pending
                    .extend(cx.const_operands(constant).iter().copied().map(Md::Const).chain(cx.as_metadata(constant)));
            }
            _ => {}
        }
    }
    constants
}
