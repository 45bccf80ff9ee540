//! Brings the `STAT` part up to date.
//!
//! The part is a module without bodies. It alone holds the names of a shader's resources and the layouts of its
//! buffers, which applications read at run time, so it is mended instead of dropped.

use super::bytes::Span;
use super::shader::{Shader, array_in};
use super::{counters, program};
use crate::dxil::derived::{VIEW_ID_STATE, node_of_words};
use crate::dxil::{Metadata, Resource, Stage, Target};
use crate::{Context, Md, bitcode};

/// The new part, or why the old one does not describe this shader.
pub(super) fn update(stored: &[u8], shader: Shader<'_>) -> Result<Vec<u8>, &'static str> {
    const UNREADABLE: &str = "it cannot be read";
    let mut module = program::read(Span { bytes: stored, start: 0 }).map_err(|_| UNREADABLE)?;
    crate::verify::verify(&module).map_err(|_| UNREADABLE)?;
    let cx = &mut module.cx;
    let mut metadata = Metadata::read(cx).map_err(|_| UNREADABLE)?;

    let names = |cx: &'_ Context, metadata: &Metadata| -> Vec<_> {
        metadata.entries.iter().map(|entry| cx.bytes(entry.name).to_vec()).collect()
    };
    if Target::of(cx).stage != Some(shader.stage) || names(cx, &metadata) != names(shader.cx, shader.metadata) {
        return Err("it describes other entry points");
    }
    // Reflection looks up each function of a library here, and crashes on one that is missing.
    let is_described =
        |function| shader.cx.global(function).name.and_then(|name| cx.find_global(shader.cx.bytes(name))).is_some();
    if shader.stage == Stage::Library && !shader.module.defined_functions().into_iter().all(is_described) {
        return Err("it describes other functions");
    }
    for (entry, current) in metadata.entries.iter_mut().zip(&shader.metadata.entries) {
        entry.set_flag_bits(cx, current.flag_bits(shader.cx));
    }
    let described = |current: &Resource| {
        // A library's resources may have no registers yet, but they keep their names.
        let name = shader.cx.bytes(current.name);
        let is_same =
            |old: &&Resource| old.binding() == current.binding() && (name.is_empty() || name == cx.bytes(old.name));
        Some(Resource { id: current.id, ..metadata.resources.iter().find(is_same)?.clone() })
    };
    let resources = shader.metadata.resources.iter().map(described).collect::<Option<_>>();
    metadata.resources.0 = resources.ok_or("it describes other resources")?;
    metadata.write(cx);
    shader.target.write(cx);
    if let Some(words) = shader.cx.named_nodes(VIEW_ID_STATE).first().and_then(|&node| array_in(shader.cx, node)) {
        cx.set_named_nodes(VIEW_ID_STATE, vec![node_of_words(cx, &words)]);
    }

    let counter = |(name, count)| [Md::String(cx.symbol(name)), cx.const_i32(count).into()];
    let counters: Vec<_> = counters::count(shader.module).into_iter().flat_map(counter).collect();
    cx.set_named_nodes("dx.counters", Vec::from_iter((!counters.is_empty()).then(|| cx.tuple(&counters))));
    Ok(program::wrap(&bitcode::write(&module).map_err(|_| UNREADABLE)?, shader.stage, shader.target))
}
