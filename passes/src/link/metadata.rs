//! Joining the named metadata of the inputs.

use waveopt_ir::dxil::{EntryPoint, Metadata, ResourceClass, ShaderFlags, Target, entry_tag};
use waveopt_ir::remap::Importer;
use waveopt_ir::{Const, Context, IndexMap, IndexSet, Md, Node};

use super::{Library, LinkError, resources};

/// What describes one module as a whole, and is made afresh for the result.
const REMADE: [&str; 8] = [
    "dx.version",
    "dx.valver",
    "dx.shaderModel",
    "dx.resources",
    "dx.entryPoints",
    "dx.viewIdState",
    "dx.counters",
    "dx.intermediateOptions",
];

/// Lists of nodes that each hold a tag and then pairs of a subject and what is said about it.
const ANNOTATIONS: [&str; 2] = ["dx.typeAnnotations", "dx.dxrPayloadAnnotations"];

/// Writes the named metadata into `cx`, but for the resources and entry points, which it returns.
pub(super) fn merge(
    cx: &mut Context,
    libraries: &[Library],
    importers: &mut [Importer<'_>],
) -> Result<Metadata, LinkError> {
    let mut named = IndexMap::<&str, IndexMap<Node, &str>>::default();
    let mut views = Vec::new();
    for (library, importer) in libraries.iter().zip(importers) {
        let from = &library.module.cx;
        for (&name, nodes) in &from.named_metadata {
            let (name, nodes) = (from.str(name), nodes.iter().map(|&node| importer.node(cx, node)).collect::<Vec<_>>());
            if !REMADE.contains(&name) {
                let list = named.entry(name).or_default();
                nodes.into_iter().for_each(|node| _ = list.entry(node).or_insert(&library.name));
            } else if matches!(name, "dx.resources" | "dx.entryPoints") {
                cx.set_named_nodes(name, nodes);
            }
        }
        // Read from the merged context, the view holds that context's names and constants.
        views.push(Metadata::read(cx).map_err(|error| LinkError(format!("{}: {error}", library.name)))?);
        ["dx.resources", "dx.entryPoints"].into_iter().for_each(|name| cx.set_named_nodes(name, Vec::new()));
    }
    for (name, nodes) in named {
        let nodes = match name {
            "llvm.module.flags" => module_flags(cx, nodes)?,
            _ if ANNOTATIONS.contains(&name) => annotations(cx, nodes.into_keys()),
            _ => nodes.into_keys().collect(),
        };
        cx.set_named_nodes(name, nodes);
    }

    let mut entries = vec![library_record(cx, libraries, &views)];
    let mut seen = IndexSet::default();
    let shaders = views.iter().flat_map(Metadata::shaders).filter(|shader| seen.insert(shader.0));
    entries.extend(shaders.map(|shader| shader.1.clone()));
    let lists = libraries.iter().zip(views).map(|(library, view)| (library.name.as_str(), view.resources));
    Ok(Metadata { resources: resources::merge(cx, lists.collect())?, entries })
}

/// The first entry of the result, with the options that hold for all of it.
fn library_record(cx: &Context, libraries: &[Library], views: &[Metadata]) -> EntryPoint {
    let shaders = || views.iter().zip(libraries).filter(|pair| Target::of(&pair.1.module.cx).stage.is_some());
    let declared = |view| ShaderFlags::declared(cx, view);
    let any: ShaderFlags = views.iter().map(declared).collect();
    // A promise holds for the result only if each input that it could concern made it.
    let is_promised =
        |flag, concerns: fn(&Metadata) -> bool| shaders().all(|(v, _)| !concerns(v) || declared(v).contains(flag));
    let mut flags = any & (ShaderFlags::OPTIONS | ShaderFlags::UAVS_DO_NOT_ALIAS);
    if !is_promised(ShaderFlags::UAVS_DO_NOT_ALIAS, |view| view.resources.of_class(ResourceClass::Uav).next().is_some())
    {
        flags -= ShaderFlags::UAVS_DO_NOT_ALIAS;
    }
    if !is_promised(ShaderFlags::ALL_RESOURCES_BOUND, |view| !view.resources.is_empty()) {
        flags -= ShaderFlags::ALL_RESOURCES_BOUND;
    }
    let (signatures, properties) = Default::default();
    let mut record = EntryPoint { function: None, name: cx.symbol(""), signatures, properties };
    record.set_flag_bits(cx, flags.bits());
    let space = views.iter().find_map(|view| view.entries.first()?.properties.get(entry_tag::AUTO_BINDING_SPACE));
    record.properties.set(entry_tag::AUTO_BINDING_SPACE, space);
    record
}

/// One node for each tag, with the first thing said about each subject.
fn annotations(cx: &Context, nodes: impl Iterator<Item = Node>) -> Vec<Node> {
    let mut by_tag = IndexMap::<Md, IndexMap<Const, Md>>::default();
    for (&tag, pairs) in nodes.filter_map(|node| cx.node_operands(node).split_first()) {
        for &[subject, annotation] in pairs.as_chunks().0 {
            subject
                .as_const()
                .into_iter()
                .for_each(|subject| _ = by_tag.entry(tag).or_default().entry(subject).or_insert(annotation));
        }
    }
    by_tag.sort_by_cached_key(|&tag, _| cx.md_uint(tag));
    let node = |(tag, pairs): (Md, IndexMap<Const, Md>)| {
        let pairs = pairs.into_iter().flat_map(|(subject, annotation)| [subject.into(), annotation]);
        cx.tuple(&std::iter::once(tag).chain(pairs).collect::<Vec<_>>())
    };
    by_tag.into_iter().map(node).collect()
}

/// One flag for each key, chosen as its behaviour says.
fn module_flags(cx: &Context, nodes: IndexMap<Node, &str>) -> Result<Vec<Node>, LinkError> {
    const MUST_AGREE: u64 = 1;
    const OVERRIDES: u64 = 4;
    const APPENDS: [u64; 2] = [5, 6];
    const GREATEST: u64 = 7;
    const LEAST: u64 = 8;
    let mut flags = IndexMap::<Md, ([Md; 3], &str)>::default();
    for (node, file) in nodes {
        let &[behaviour, key, value] = cx.node_operands(node) else { continue };
        let (kept, first_file) = flags.entry(key).or_insert(([behaviour, key, value], file));
        let is_greater = cx.md_uint(value) > cx.md_uint(kept[2]);
        match cx.md_uint(behaviour).unwrap_or(0) {
            _ if kept[2] == value || cx.md_uint(kept[0]) == Some(OVERRIDES) => {}
            MUST_AGREE => {
                let key = cx.md_str(key).unwrap_or_default().escape_debug();
                return Err(LinkError(format!("the module flag `{key}` differs between {first_file} and {file}")));
            }
            OVERRIDES => *kept = [behaviour, key, value],
            GREATEST if is_greater => kept[2] = value,
            LEAST if !is_greater => kept[2] = value,
            appends if APPENDS.contains(&appends) => {
                let items =
                    [kept[2], value].into_iter().filter_map(Md::as_node).flat_map(|list| cx.node_operands(list));
                let mut seen = IndexSet::default();
                kept[2] = cx
                    .tuple(
                        &items.copied().filter(|&item| seen.insert(item) || appends == APPENDS[0]).collect::<Vec<_>>(),
                    )
                    .into();
            }
            _ => {}
        }
    }
    Ok(flags.into_values().map(|(flag, _)| cx.tuple(&flag)).collect())
}
