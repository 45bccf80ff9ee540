//! Making the merged library into what was asked for: a library for some target, or one finished shader.

use waveopt_ir::dxil::{
    EntryPoint, GROUPSHARED, Metadata, Stage, Target, Version, entry_tag, is_op_function, plain_name, validator_version,
};
use waveopt_ir::{Context, Global, Linkage, Md, Module};

use super::merge::Merged;
use super::symbols::label;
use super::{Library, LinkError, Options};
use crate::manager::closest;
use crate::util::globals::{Reached, remove_globals};

/// The model of a shader that is linked from `lib_6_x` inputs alone, which may hold native vectors.
const DEFAULT_MODEL: Version = Version::new(6, 9);

pub(super) fn select(merged: &mut Merged, libraries: &[Library], options: &Options) -> Result<(), LinkError> {
    let targets = libraries.iter().map(|library| Target::of(&library.module.cx));
    if targets.clone().all(|target| target.stage.is_none()) {
        return select_plain(&mut merged.module, options);
    }
    let wanted_stage = options.target.and_then(|target| target.stage).filter(|&stage| stage != Stage::Library);
    let entry = choose_entry(&merged.module.cx, &merged.metadata, options.entry.as_deref(), wanted_stage)?;
    let stays_library = options.target.is_some_and(Target::is_library);
    let stage = entry.as_ref().and_then(|entry| entry.stage(&merged.module.cx));
    let stage = stage.filter(|stage| !stage.lives_in_library() && !stays_library).unwrap_or(Stage::Library);
    let newest = targets.map(|target| target.model).max().unwrap_or(DEFAULT_MODEL);
    let newest = if newest == Version::OFFLINE_MODEL && entry.is_some() { DEFAULT_MODEL } else { newest };
    let target = Target { stage: Some(stage), model: options.target.map_or(newest, |target| target.model) };
    if target.is_offline() && !target.is_library() {
        return Err(LinkError::new("only a library can have the shader model 6.x; choose another for a shader"));
    }

    if let Some(entry) = &entry {
        merged.metadata.entries.retain(|other| other.function.is_none() || other.function == entry.function);
    }
    call_constructors(merged);
    if let Some(entry) = entry {
        let roots: Vec<Global> =
            entry.function.into_iter().chain(entry.patch_constant_function(&merged.module.cx)).collect();
        keep_only(&mut merged.module, &roots);
        LinkError::from_all(undefined_symbols(merged, libraries, &roots))?;
        if !target.is_library() {
            merged.metadata.entries = vec![finished(&mut merged.module.cx, entry, &merged.metadata.entries[0])];
        }
    }
    let validator = libraries.iter().map(|library| &library.module.cx).map(validator_version).max();
    target.write_for(&mut merged.module.cx, validator.filter(|validator| validator.major != 0));
    merged.metadata.write(&mut merged.module.cx);
    Ok(())
}

/// Modules with no `dx.*` metadata: the entry is any function, and other symbols may come from elsewhere.
fn select_plain(module: &mut Module, options: &Options) -> Result<(), LinkError> {
    if let Some(name) = &options.entry {
        let function = module.cx.find_global(name).filter(|&function| module.body(function).is_some());
        let function = function.ok_or_else(|| LinkError(format!("no input defines the function {}", label(name))))?;
        internalize(&mut module.cx, &[function]);
    }
    options.target.into_iter().for_each(|target| Target { stage: None, ..target }.write(&mut module.cx));
    Ok(())
}

fn choose_entry(
    cx: &Context,
    metadata: &Metadata,
    name: Option<&str>,
    stage: Option<Stage>,
) -> Result<Option<EntryPoint>, LinkError> {
    let all = || metadata.entries.iter().filter(|entry| entry.function.is_some());
    let names = |entry: &EntryPoint| [cx.str(entry.name), plain_name(cx.str(entry.name))];
    let kind = |entry: &EntryPoint| entry.stage(cx).map_or("unknown", Stage::name);
    let list = || match all()
        .map(|entry| format!("`{}` ({})", names(entry)[1].escape_debug(), kind(entry)))
        .collect::<Vec<_>>()
    {
        found if found.is_empty() => "the inputs have no entry point; mark one with [shader(\"...\")]".to_owned(),
        found => format!("the entry points are {}", found.join(", ")),
    };
    let found: Vec<&EntryPoint> = match (name, stage) {
        (None, None) => return Ok(None),
        (Some(name), _) => all().filter(|entry| names(entry).contains(&name)).collect(),
        (None, Some(_)) => all().filter(|entry| entry.stage(cx) == stage).collect(),
    };
    Err(LinkError(match (&found[..], name, stage) {
        ([entry], _, Some(stage)) if entry.stage(cx) != Some(stage) => {
            format!("{} is a {} shader, not a {stage} shader", label(cx.str(entry.name)), kind(entry))
        }
        ([entry], ..) => return Ok(Some((*entry).clone())),
        ([], Some(name), _) => match closest(name, all().map(|entry| names(entry)[1])) {
            Some(meant) => format!("there is no entry point {}; did you mean {}?", label(name), label(meant)),
            None => format!("there is no entry point {}; {}", label(name), list()),
        },
        _ => format!("name one entry point with -entry; {}", list()),
    }))
}

/// Each entry point runs the constructors of its own library already. It gets calls to those of others whose
/// variables it uses.
fn call_constructors(merged: &mut Merged) {
    let (module, cx) = (&merged.module, &merged.module.cx);
    let Some(list) = cx.find_global("llvm.global_ctors").and_then(|list| cx.global(list).constants().next()) else {
        return;
    };
    let records = (0..).map_while(|index| cx.const_element(list, index));
    let is_callable = |&function: &Global| module.body(function).is_some_and(|body| body.args().len() == 0);
    let constructors = records.filter_map(|record| cx.as_global(cx.const_element(record, 1)?)).filter(is_callable);
    let is_state =
        |&variable: &Global| cx.global(variable).variable().is_some_and(|v| !v.constant && v.initializer.is_some());
    let with_variables = |constructor| {
        let reached = Reached::from(module, [constructor]);
        (
            constructor,
            cx.variables().filter(is_state).filter(|&variable| reached.contains(variable)).collect::<Vec<_>>(),
        )
    };
    let constructors: Vec<_> = constructors.map(with_variables).collect();

    let mut calls = Vec::new();
    let roots = merged
        .metadata
        .shaders()
        .flat_map(|(function, entry)| entry.patch_constant_function(cx).into_iter().chain([function]));
    for root in roots {
        let mut reached = Reached::from(module, [root]);
        // A later constructor may read what an earlier one set, so they are chosen from the last.
        for (constructor, variables) in constructors.iter().rev() {
            let is_foreign = merged.origins[*constructor] != merged.origins[root] && !reached.contains(*constructor);
            if is_foreign && variables.iter().any(|&variable| reached.contains(variable)) {
                reached.extend([*constructor]);
                calls.push((root, *constructor));
            }
        }
    }
    for (root, constructor) in calls {
        let Some(mut ed) = merged.module.edit(root) else { continue };
        let location = ed.all_insts().find_map(|inst| ed.inst(inst).location);
        ed.at(ed.position_at_top(ed.entry())).located(location).call(constructor, &[]);
    }
}

fn internalize(cx: &mut Context, roots: &[Global]) {
    let is_hidden = |global: &Global| !cx.is_declaration(*global) && !roots.contains(global);
    for global in cx.globals().filter(is_hidden).collect::<Vec<_>>() {
        let data = cx.global_mut(global);
        if data.linkage != Linkage::Appending && !data.linkage.is_local() {
            (data.linkage, data.visibility, data.dll_storage) = (Linkage::Internal, None, None);
        }
    }
}

/// Leaves nothing that keeps code alive but the roots.
fn keep_only(module: &mut Module, roots: &[Global]) {
    internalize(&mut module.cx, roots);
    let lists: Vec<Global> =
        module.cx.globals().filter(|&g| module.cx.global(g).linkage == Linkage::Appending).collect();
    remove_globals(module, &lists);
}

/// A message for each symbol that the roots reach and no input defines.
fn undefined_symbols(merged: &Merged, libraries: &[Library], roots: &[Global]) -> Vec<String> {
    let (module, cx) = (&merged.module, &merged.module.cx);
    let reached = Reached::from(module, roots.iter().copied());
    let resources: waveopt_ir::IndexSet<Global> =
        merged.metadata.resources.iter().filter_map(|r| r.global(cx)).collect();
    let is_provided = |global| {
        let is_builtin = is_op_function(cx, global) || cx.global_name(global).starts_with("llvm.");
        !cx.is_declaration(global)
            || is_builtin
            || resources.contains(&global)
            || cx.global(global).address_space == GROUPSHARED
    };
    let missing = cx.globals().filter(|&global| reached.contains(global) && !is_provided(global));
    let file = |global| libraries[merged.origins[global]].name.as_str();
    let message = |(index, global): (usize, Global)| {
        let name = cx.global_name(global);
        // Finding a user takes a pass over the module, and only the first few messages are shown.
        let mut bodies = module.bodies().filter(|body| index < 20 && reached.contains(body.function()));
        let user = bodies
            .find(|body| body.all_insts().any(|inst| body.operands(inst).contains(&cx.address_of(global).into())));
        let place = match user.map(|body| body.function()) {
            Some(user) => format!("`{}` in {}", plain_name(cx.global_name(user)).escape_debug(), file(user)),
            None => file(global).to_owned(),
        };
        let files: Vec<&str> = libraries.iter().map(|library| library.name.as_str()).collect();
        let mut others = cx.globals().filter(|&other| index < 20 && !cx.is_declaration(other));
        let near = others.find(|&other| plain_name(cx.global_name(other)) == plain_name(name));
        let hint = near.map(|near| {
            format!(
                "\n  {} defines {}, which is not exported or has other parameters",
                file(near),
                label(cx.global_name(near))
            )
        });
        format!(
            "{} is used by {place}, but is not defined in {}{}",
            label(name),
            files.join(" or "),
            hint.unwrap_or_default()
        )
    };
    missing.enumerate().map(message).collect()
}

/// A library's entry as the only one of a shader, with the options of the library as a whole.
fn finished(cx: &mut Context, mut entry: EntryPoint, record: &EntryPoint) -> EntryPoint {
    entry.set_flag_bits(cx, entry.flag_bits(cx) | record.flag_bits(cx));
    entry.properties.set(entry_tag::STAGE, None);
    entry.properties.set(entry_tag::AUTO_BINDING_SPACE, record.properties.get(entry_tag::AUTO_BINDING_SPACE));
    let root_signature = entry.properties.get(entry_tag::ROOT_SIGNATURE).and_then(Md::as_node);
    entry.properties.set(entry_tag::ROOT_SIGNATURE, None);
    cx.set_named_nodes("dx.rootSignature", root_signature.into_iter().collect());
    ["dx.subobjects", "dx.dxrPayloadAnnotations"].into_iter().for_each(|name| cx.set_named_nodes(name, Vec::new()));
    entry
}
