//! Resources that several libraries declare. As in HLSL, one name is one resource.

use waveopt_ir::dxil::{Metadata, Resource, Resources, resource_tag};
use waveopt_ir::{Context, Global, HandleMap, IndexMap};

use super::symbols::Source;
use super::{Library, LinkError};

const UNSET: u32 = u32::MAX;

pub(super) fn read(library: &Library) -> Result<Metadata, LinkError> {
    Metadata::read(&library.module.cx).map_err(|error| LinkError(format!("{}: {error}", library.name)))
}

/// What identifies a resource across libraries: its name, or its global's where that was stripped.
fn key<'c>(cx: &'c Context, resource: &Resource) -> Option<&'c [u8]> {
    let of_global = || Some(cx.bytes(cx.global(resource.global(cx)?).name?));
    Some(cx.bytes(resource.name)).filter(|name| !name.is_empty()).or_else(of_global)
}

/// For each input, the global that stands for each of its resources' globals: that of the first input to declare it.
pub(super) fn owners(libraries: &[Library]) -> Result<Vec<HandleMap<Global, Option<Source>>>, LinkError> {
    let (mut first, mut all) = (IndexMap::default(), Vec::new());
    for (library, input) in libraries.iter().enumerate() {
        let (cx, mut owners) = (&input.module.cx, HandleMap::default());
        for resource in read(input)?.resources.iter() {
            let Some((name, global)) = key(cx, resource).zip(resource.global(cx)) else { continue };
            let owner = *first.entry(name).or_insert(Source { library, global });
            // Two namespaces of one library may each have a resource of the name.
            owners[global] = Some(if owner.library == library { Source { library, global } } else { owner });
        }
        all.push(owners);
    }
    Ok(all)
}

/// Joins the lists of all inputs, each given with the input's name and already in the merged context.
pub(super) fn merge(cx: &Context, lists: Vec<(&str, Resources)>) -> Result<Resources, LinkError> {
    let (mut merged, mut known, mut problems) = (Vec::<Resource>::new(), IndexMap::default(), Vec::new());
    for (library, (file, list)) in lists.into_iter().enumerate() {
        for resource in list.0 {
            let name = key(cx, &resource).unwrap_or_default();
            match *known.entry(name).or_insert((merged.len(), library, file)) {
                (at, owner, first_file) if owner != library && !name.is_empty() => {
                    if let Err([here, there]) = absorb(cx, &mut merged[at], &resource) {
                        let name = String::from_utf8_lossy(name);
                        let name = name.escape_debug();
                        problems
                            .push(format!("the resource `{name}` is {here} in {first_file}, but {there} in {file}"));
                    }
                }
                _ => merged.push(resource),
            }
        }
    }
    LinkError::from_all(problems)?;
    merged.sort_by_key(|resource| resource.class);
    for class in merged.chunk_by_mut(|left, right| left.class == right.class) {
        class.iter_mut().zip(0..).for_each(|(resource, id)| resource.id = id);
    }
    Ok(Resources(merged))
}

/// Adds what a second declaration knows to the first, or says how each differs from the other.
fn absorb(cx: &Context, first: &mut Resource, second: &Resource) -> Result<(), [String; 2]> {
    let pair = [&*first, second];
    let same = |descriptions: [String; 2]| if descriptions[0] == descriptions[1] { Ok(()) } else { Err(descriptions) };
    same(pair.map(|resource| shape(cx, resource)))?;
    // DXC lays matrices out afresh for every model but 6.x, so only types of one origin can be compared.
    if let [Some(one), Some(other)] = pair.map(|resource| resource.hlsl_type(cx)) {
        let [one_is_laid_out, other_is] =
            [one, other].map(|ty| cx.struct_name(ty).is_some_and(|n| n.starts_with("hostlayout.")));
        if one != other && one_is_laid_out == other_is && first.class == waveopt_ir::dxil::ResourceClass::CBuffer {
            same([one, other].map(|ty| waveopt_ir::text::type_text(cx, cx.struct_body(ty).unwrap_or(ty))))?;
        }
    }
    if pair.iter().all(|resource| resource.lower_bound != UNSET) {
        same(pair.map(|resource| format!("at {}{}", resource.class.register_letter(), resource.lower_bound)))?;
    }
    if pair.iter().all(|resource| resource.space != UNSET) {
        same(pair.map(|resource| format!("in space{}", resource.space)))?;
    }
    first.lower_bound = first.lower_bound.min(second.lower_bound);
    first.space = first.space.min(second.space);
    first.has_counter |= second.has_counter;
    first.globally_coherent |= second.globally_coherent;
    for (tag, value) in second.tags.iter() {
        if first.tags.get(tag).is_none() || matches!(tag, resource_tag::ATOMIC_64) && cx.md_uint(value) == Some(1) {
            first.tags.set(tag, Some(value));
        }
    }
    Ok(())
}

fn shape(cx: &Context, resource: &Resource) -> String {
    let mut text = format!("a {:?} in {} registers", resource.kind, resource.class.register_letter());
    let details = [
        resource.stride(cx).map(|stride| format!("stride {stride}")),
        resource.component_type(cx).map(|ty| format!("{} x {ty:?}", resource.component_count(cx))),
        (resource.size != 0).then(|| format!("{} bytes", resource.size)),
        (resource.range_size != 1).then(|| format!("array of {}", resource.range_size as i32)),
        (resource.sampler_kind == 1).then(|| "comparison".to_owned()),
        resource.rasterizer_ordered.then(|| "rasterizer-ordered".to_owned()),
    ];
    text.extend(details.into_iter().flatten().map(|detail| format!(", {detail}")));
    text
}
