//! What a shader needs that HLSL cannot say, and the compiler's command line must.

use waveopt_ir::Context;
use waveopt_ir::dxil::{
    Kernel, Metadata, Parameter, ResourceClass, SemanticKind, ShaderFlags, SignatureElement, Stage,
};

use super::shader::{Interface, Shader};
use super::signature::ROWS;
use super::types::Language;

pub(super) fn of(cx: &Context, shader: &Shader, language: Language, metadata: &Metadata) -> Vec<String> {
    let (declared, mut flags) = (ShaderFlags::declared(cx, metadata), Vec::new());
    if let Some(mode @ ("ftz" | "preserve")) = cx.string_attr(cx.attrs_of(shader.function), "fp32-denorm-mode")
        && language.has(2)
    {
        flags.extend(["-denorm", mode]);
    }
    if declared.contains(ShaderFlags::ALL_RESOURCES_BOUND) {
        flags.push("-all_resources_bound");
    }
    let may_alias = match &shader.interface {
        Interface::Kernel(kernel) => has_aliasing_buffers(cx, kernel),
        Interface::Dxil(_) => {
            let has_uavs = metadata.resources.of_class(ResourceClass::Uav).next().is_some();
            (has_uavs || declared.contains(ShaderFlags::RESOURCE_HEAP))
                && !declared.contains(ShaderFlags::UAVS_DO_NOT_ALIAS)
        }
    };
    // From 6.7 DXC promises the driver that no two UAVs overlap.
    if may_alias && language.has(7) {
        flags.push("-res-may-alias");
    }
    let between_stages = match (&shader.interface, shader.stage) {
        (Interface::Dxil(entry), Stage::Vertex) => &entry.signatures.outputs[..],
        (Interface::Dxil(entry), Stage::Pixel) => &entry.signatures.inputs[..],
        _ => &[],
    };
    if !is_packed_in_order(between_stages) && language.has(0) {
        flags.push("-pack-optimized");
    }
    flags.into_iter().map(String::from).collect()
}

fn has_aliasing_buffers(cx: &Context, kernel: &Kernel) -> bool {
    let Some(function) = cx.global(kernel.function).function() else { return false };
    let may_alias = |&(index, parameter): &(usize, &Parameter)| {
        matches!(parameter, Parameter::Buffer { class: ResourceClass::Uav, .. })
            && !cx.has_attr(cx.attr_list(function.attributes).param(index), "noalias")
    };
    kernel.parameters.iter().enumerate().filter(may_alias).count() > 1
}

/// By default DXC gives each element in turn the first place that fits.
fn is_packed_in_order(elements: &[SignatureElement]) -> bool {
    let placed: Vec<_> = elements.iter().filter(|element| element.start_row >= 0).take(4 * ROWS).collect();
    placed.iter().enumerate().all(|(index, element)| is_first_fit(element, &placed[..index]))
}

fn is_first_fit(element: &SignatureElement, earlier: &[&SignatureElement]) -> bool {
    let rows = |it: &SignatureElement| it.start_row..it.start_row.saturating_add_unsigned(it.rows);
    let end = |it: &SignatureElement| i32::from(it.start_column) + i32::from(it.columns);
    let in_row = |row: i32| earlier.iter().filter(move |it| rows(it).contains(&row));
    // System values, arrays and other types or interpolations have rules of their own.
    let may_share = |it: &SignatureElement| {
        (it.kind, it.rows, it.component_type, it.interpolation)
            == (SemanticKind::Arbitrary, 1, element.component_type, element.interpolation)
    };
    let had_room = |row| in_row(row).all(|it| may_share(it) && end(it) + i32::from(element.columns) <= 4);
    let is_beside = |it: &&SignatureElement| {
        end(it) == i32::from(element.start_column)
            && it.start_row < rows(element).end
            && element.start_row < rows(it).end
    };
    (element.start_row == 0 || in_row(element.start_row - 1).next().is_some())
        && (element.start_column == 0 || earlier.iter().any(is_beside))
        && !(may_share(element) && (0..element.start_row).take(ROWS).any(had_room))
}
