//! Derives the program that runs from the debug program.

use crate::dxil::Metadata;
use crate::{Body, Context, Module, Node, Value};

/// Which reflection data a program holds. DXC's `-Qkeep_reflect_in_dxil` and its libraries keep some of it.
#[derive(Clone, Copy)]
pub(super) struct Kept {
    local_names: bool,
    resource_names: bool,
    /// Those of structs, and those of functions.
    annotations: [bool; 2],
}

impl Kept {
    pub const EVERYTHING: Self = Self { local_names: true, resource_names: true, annotations: [true; 2] };

    pub fn by(program: &Module) -> Self {
        let cx = &program.cx;
        let resources = Metadata::read(cx).map(|metadata| metadata.resources).unwrap_or_default();
        Self {
            local_names: program.bodies().any(|body| named_locals(body).next().is_some()),
            resource_names: resources.iter().any(|resource| !cx.bytes(resource.name).is_empty()),
            annotations: [0, 1]
                .map(|kind| cx.named_nodes(ANNOTATIONS).iter().any(|&node| annotation_kind(cx, node) == Some(kind))),
        }
    }
}

const ANNOTATIONS: &str = "dx.typeAnnotations";

fn annotation_kind(cx: &Context, node: Node) -> Option<usize> {
    cx.md_uint(*cx.node_operands(node).first()?)?.try_into().ok()
}

fn named_locals(body: &Body) -> impl Iterator<Item = Value> {
    let locals = body.blocks().map(Value::from).chain(body.all_insts().map(Value::from));
    locals.filter(|&value| !body.name(value).is_empty())
}

fn is_debug_flag(cx: &Context, flag: Node) -> bool {
    let key = cx.node_operands(flag).get(1).and_then(|&key| cx.md_str(key));
    matches!(key, Some("Debug Info Version" | "Dwarf Version"))
}

pub(super) fn has_debug_info(cx: &Context) -> bool {
    !cx.named_nodes("llvm.dbg.cu").is_empty()
        || cx.named_nodes("llvm.module.flags").iter().any(|&flag| is_debug_flag(cx, flag))
}

/// A copy of a module without debug information or sources, and with only the reflection data in `kept`.
pub(super) fn stripped(debug: &Module, metadata: &Metadata, kept: Kept) -> Module {
    let mut module = debug.clone();
    for mut ed in module.editors() {
        for inst in ed.all_insts().collect::<Vec<_>>() {
            if ed.op(inst).is_debug() { ed.erase(inst) } else { ed.set_location(inst, None) }
        }
        for value in named_locals(&ed).filter(|_| !kept.local_names).collect::<Vec<_>>() {
            ed.set_name(value, "");
        }
    }
    let cx = &debug.cx;
    cx.functions()
        .filter(|&function| cx.global_name(function).starts_with("llvm.dbg."))
        .for_each(|function| module.remove_global(function));
    module
        .cx
        .named_metadata
        .retain(|&name, _| !["llvm.dbg.", "dx.source."].iter().any(|prefix| cx.str(name).starts_with(prefix)));
    let is_kept = |&node: &Node| annotation_kind(cx, node).and_then(|kind| kept.annotations.get(kind)) != Some(&false);
    module.cx.set_named_nodes(ANNOTATIONS, cx.named_nodes(ANNOTATIONS).iter().copied().filter(is_kept).collect());
    let flags = cx.named_nodes("llvm.module.flags").iter().copied().filter(|&flag| !is_debug_flag(cx, flag));
    module.cx.set_named_nodes("llvm.module.flags", flags.collect());
    if !kept.resource_names {
        let mut metadata = metadata.clone();
        metadata.resources.0.iter_mut().for_each(|resource| resource.name = cx.symbol(""));
        metadata.write(&mut module.cx);
    }
    module
}
