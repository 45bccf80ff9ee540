//! `dxil-finalize`: makes the metadata say what the code now does, in the form that the target reads.
//!
//! It removes the attachments that the validator rejects, such as `dx.BranchKind`, and works out the shader flags and
//! the tables that describe how the shader uses its signatures. A feature that the target lacks is an error.

use waveopt_ir::dxil::{
    ComponentType, Derived, EntryPoint, Metadata, SemanticKind, ShaderFlags, Stage, Target, Version, entry_tag,
    is_high_level, validator_version,
};
use waveopt_ir::{Attachments, Context, Md, Module};

use super::instructions::allows_attachment;

use crate::manager::{ModuleContext, Pass, PassError, PassInfo, PassResult};

/// The pass.
pub const PASS: PassInfo =
    PassInfo::new("dxil-finalize", "Brings the shader flags and other metadata up to date", |_| Pass::module(run));

/// The named metadata that came with a later shader model.
const NEWER_METADATA: [(&str, Version); 2] =
    [("dx.dxrPayloadAnnotations", Version::new(6, 6)), ("dx.targetTypes", Version::new(6, 10))];

fn run(module: &mut Module, pass: &mut ModuleContext<'_>) -> PassResult {
    let target = pass.target;
    for mut ed in module.editors() {
        let marked: Vec<_> = ed.all_insts().filter(|&inst| ed.inst(inst).attachments != Attachments::EMPTY).collect();
        for inst in marked {
            let data = *ed.inst(inst);
            let kept = ed.cx.filter_attachments(data.attachments, |kind, _| allows_attachment(kind, data.op, target));
            if kept != data.attachments {
                ed.set_attachments(inst, kept);
            }
        }
    }
    if target.stage.is_none() || is_high_level(&module.cx) {
        return Ok(());
    }

    let mut metadata = Metadata::read(&module.cx).map_err(PassError::new)?;

    if let Some(problem) = missing_features(module, &metadata, target).into_iter().next() {
        return Err(PassError::new(problem));
    }
    metadata.entries.iter_mut().for_each(|entry| restate_properties(&module.cx, entry, target));
    Derived::of(module, metadata).write(&mut module.cx);
    let too_new = NEWER_METADATA.iter().filter(|newer| target.model < newer.1).map(|newer| newer.0);
    too_new.chain(["pauseresume"]).for_each(|name| module.cx.set_named_nodes(name, Vec::new()));
    Ok(())
}

/// A sentence for each stage or feature that the module has and the target lacks.
pub(super) fn missing_features(module: &Module, metadata: &Metadata, target: Target) -> Vec<String> {
    let (cx, flags) = (&module.cx, ShaderFlags::of_functions(module, metadata));
    let mut needs = Vec::new();
    for function in module.defined_functions() {
        needs.extend(flags[function].newest_feature().map(|(what, model)| (function, what.to_owned(), model)));
    }
    for (function, entry) in metadata.shaders() {
        let Some(stage) = entry.stage(cx) else { continue };
        let mut need = |what: &str, model| needs.push((function, what.to_owned(), model));
        need(&format!("the {stage} stage"), stage.min_model());
        if flags[function].contains(ShaderFlags::USES_DERIVATIVES) && stage == Stage::Compute {
            need("derivatives in a compute shader", Version::new(6, 6));
        }
        match entry.wave_size(cx) {
            Some([_, 0, _]) => need("a fixed wave size", Version::new(6, 6)),
            Some(_) => need("a range of wave sizes", Version::new(6, 8)),
            None => {}
        }
        if entry.properties.get(entry_tag::GROUPSHARED_LIMIT).is_some() {
            need("a groupshared limit", Version::new(6, 10));
        }
    }
    let sentence = |(function, what, model): (_, String, Version)| {
        let name = waveopt_ir::text::global_text(cx, function);
        format!("{name} uses {what}, which needs shader model {model} and has no form in {}", target.model)
    };
    let is_early_library = target.is_library() && target.model < Stage::Library.min_model();
    let of_module = is_early_library.then(|| format!("a library needs shader model 6.3, not {}", target.model));
    of_module.into_iter().chain(needs.into_iter().filter(|need| need.2 > target.model).map(sentence)).collect()
}

/// From 6.8 a wave size is written as a range. And only a `lib_6_x` keeps `SV_IsFrontFace` a bool.
fn restate_properties(cx: &Context, entry: &mut EntryPoint, target: Target) {
    let is_strict = validator_version(cx) >= Version::new(1, 2);
    for element in entry.signatures.inputs.iter_mut().chain(&mut entry.signatures.outputs) {
        if is_strict && (element.kind, element.component_type) == (SemanticKind::IsFrontFace, ComponentType::I1) {
            element.component_type = ComponentType::U32;
        }
    }
    let Some(sizes) = entry.wave_size(cx) else { return };
    let (tag, old, fields) = match target.model >= Version::new(6, 8) {
        true => (entry_tag::WAVE_SIZE_RANGE, entry_tag::WAVE_SIZE, 3),
        false => (entry_tag::WAVE_SIZE, entry_tag::WAVE_SIZE_RANGE, 1),
    };
    let sizes = sizes.map(|size| Md::Const(cx.const_i32(size)));
    entry.properties.set(tag, Some(cx.tuple(&sizes[..fields]).into()));
    entry.properties.set(old, None);
}
