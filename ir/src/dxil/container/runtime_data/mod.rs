//! The `RDAT` part: a library's resources, functions and subobjects, from which the runtime builds state objects.
//!
//! The validator builds the part again and compares bytes. So the order in which strings and rows are added is part of
//! the format.

mod nodes;
mod requirements;
mod stages;
mod subobjects;
mod tables;

pub(super) use subobjects::Subobject;

use requirements::Requirements;
use tables::{NULL, Section, Tables};

use super::program::version_word;
use super::shader::{Shader, packed};
use crate::dxil::{EntryPoint, ResourceClass, Stage, entry_tag, is_op_function, plain_name, resource_tag};
use crate::{Body, Const, Context, Global, HandleMap, IndexSet, Linkage};

pub(super) fn build(shader: Shader<'_>, subobjects: &[Subobject]) -> Vec<u8> {
    let mut uses = HandleMap::default();
    for body in shader.module.bodies() {
        uses[body.function()] = globals_used_by(shader.cx, body);
    }
    let mut builder = Builder { shader, tables: Tables::new(shader.since(7)), uses };
    builder.add_resources();
    builder.add_functions(subobjects);
    if shader.since(4) {
        subobjects.iter().for_each(|subobject| subobject.add_to(&mut builder.tables));
    }
    builder.tables.finish()
}

struct Builder<'a> {
    shader: Shader<'a>,
    tables: Tables,
    /// The globals that each function names.
    uses: HandleMap<Global, IndexSet<Global>>,
}

/// The globals that a function names, also through constant expressions and the initializers of variables.
fn globals_used_by(cx: &Context, body: &Body) -> IndexSet<Global> {
    let operands = body.all_insts().flat_map(|inst| body.operands(inst)).filter_map(|operand| operand.as_const());
    let has_globals = |&constant: &Const| cx.as_global(constant).is_some() || !cx.const_operands(constant).is_empty();
    let (mut constants, mut next): (IndexSet<Const>, _) = (operands.filter(has_globals).collect(), 0);
    while let Some(&constant) = constants.get_index(next) {
        let held = cx.as_global(constant).into_iter().flat_map(|global| cx.global(global).constants());
        constants.extend(cx.const_operands(constant).iter().copied().chain(held).filter(has_globals));
        next += 1;
    }
    constants.into_iter().filter_map(|constant| cx.as_global(constant)).collect()
}

/// A word with a bit set for each condition that holds, the first lowest.
fn bits<const N: usize>(conditions: [bool; N]) -> u32 {
    conditions.iter().rev().fold(0, |word, &condition| word << 1 | u32::from(condition))
}

impl<'a> Builder<'a> {
    fn name_of(&self, global: Global) -> &'a [u8] {
        self.shader.cx.global(global).name.map_or(&[], |name| self.shader.cx.bytes(name))
    }

    fn add_resources(&mut self) {
        let cx = self.shader.cx;
        for resource in self.shader.resources() {
            let has = |tag| resource.class == ResourceClass::Uav && resource.tags.uint(cx, tag) > Some(0);
            let (atomic_64, reorder_coherent) = (has(resource_tag::ATOMIC_64), has(resource_tag::REORDER_COHERENT));
            let flags = bits([
                resource.globally_coherent,
                resource.has_counter,
                resource.rasterizer_ordered,
                false,
                atomic_64,
                reorder_coherent,
            ]);
            let name = self.tables.string(cx.bytes(resource.name));
            // An array that has no register yet starts at the largest number, and DXC lets its end wrap around.
            let upper_bound = match resource.range_size {
                u32::MAX => u32::MAX,
                size => resource.lower_bound.wrapping_add(size).wrapping_sub(1),
            };
            let row = [
                resource.class as u32,
                resource.kind as u32,
                resource.id,
                resource.space,
                resource.lower_bound,
                upper_bound,
                name,
                flags,
            ];
            self.tables.row(Section::Resources, &row);
        }
    }

    fn add_functions(&mut self, subobjects: &[Subobject]) {
        let Shader { module, cx, metadata, .. } = self.shader;
        // Resources are named by their rows. Imports are named by their strings, which are added first, in order.
        let (mut rows, mut imports) =
            (HandleMap::<Global, Vec<u32>>::default(), HandleMap::<Global, Option<(usize, u32)>>::default());
        for (row, resource) in (0..).zip(self.shader.resources()) {
            resource.global(cx).into_iter().for_each(|global| rows[global].push(row));
        }
        let used: IndexSet<Global> = module.bodies().flat_map(|body| &self.uses[body.function()]).copied().collect();
        for (place, function) in cx.functions().enumerate().filter(|(_, function)| used.contains(function)) {
            let is_builtin = is_op_function(cx, function) || cx.global_name(function).starts_with("llvm.");
            if cx.is_declaration(function) && cx.global(function).linkage == Linkage::External && !is_builtin {
                imports[function] = Some((place, self.tables.string(self.name_of(function))));
            }
        }
        let mut entries = HandleMap::<Global, Option<&EntryPoint>>::default();
        metadata.shaders().for_each(|(function, entry)| entries[function] = Some(entry));
        let requirements = Requirements::of_functions(self.shader, &entries, subobjects);

        for function in module.defined_functions() {
            let name = self.name_of(function);
            let plain = str::from_utf8(name).map_or(name, |name| plain_name(name).as_bytes());
            let mut row = vec![self.tables.string(name), self.tables.string(plain)];
            let mut resources: Vec<u32> =
                self.uses[function].iter().flat_map(|&global| &rows[global]).copied().collect();
            let mut imported: Vec<_> = self.uses[function].iter().filter_map(|&global| imports[global]).collect();
            resources.sort_unstable();
            imported.sort_unstable();
            for list in [resources, imported.into_iter().map(|import| import.1).collect()] {
                row.push(if list.is_empty() { NULL } else { self.tables.array(&list) });
            }
            let (entry, needs) = (entries[function], requirements[function]);
            let stage = entry.and_then(|entry| entry.stage(cx)).unwrap_or(Stage::Library);
            let size = |tag, stages: &[Stage]| {
                entry.filter(|_| stages.contains(&stage)).and_then(|entry| entry.properties.uint(cx, tag)).unwrap_or(0)
            };
            let features = needs.flags.features();
            row.extend([
                stage as u32,
                size(entry_tag::PAYLOAD_SIZE, &[Stage::ClosestHit, Stage::AnyHit, Stage::Miss, Stage::Callable]),
                size(entry_tag::ATTRIBUTE_SIZE, &[Stage::ClosestHit, Stage::AnyHit]),
                features as u32,
                (features >> 32) as u32,
                needs.stages.bits().into(),
                version_word(stage, needs.model),
            ]);
            if self.shader.since(8) {
                let (flags, details) = match entry {
                    Some(entry) if stage == Stage::Node => self.add_node(function, entry),
                    Some(entry) if self.shader.has_preview_tables() => {
                        self.add_stage(function, entry, stage, needs.flags)
                    }
                    _ => (0, NULL),
                };
                let [least, most] = entry.and_then(|entry| self.shader.wave_range(entry)).unwrap_or_default();
                row.extend([packed([least, most, flags, 0]), details]);
            }
            self.tables.row(Section::Functions, &row);
        }
    }

    /// The groupshared memory that a function uses, itself or through its calls.
    fn groupshared_size(&self, function: Global) -> u32 {
        let (mut reached, mut next) = (IndexSet::from_iter([function]), 0);
        while let Some(&global) = reached.get_index(next) {
            reached.extend(&self.uses[global]);
            next += 1;
        }
        self.shader.groupshared_size(reached.into_iter())
    }
}
