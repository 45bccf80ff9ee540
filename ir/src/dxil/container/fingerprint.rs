//! Tells whether a debug program still is the program that runs.
//!
//! A tool that knows nothing of debug programs may have changed only the other one. The two have their own contexts, so
//! they are compared by a hash of what both must hold: code, initializers, bindings and properties, but no names.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::shader::numbers;
use crate::dxil::{Metadata, Target};
use crate::text::{const_text, type_text};
use crate::{Body, Const, Context, HandleMap, IndexSet, Module, Op, Type, ValueKind};

pub(super) fn of(module: &Module) -> u64 {
    let cx = &module.cx;
    let mut print =
        Fingerprint { cx, hasher: DefaultHasher::new(), constants: IndexSet::default(), types: IndexSet::default() };
    module.bodies().for_each(|body| print.add_body(body));
    print.finish()
}

/// Constants and types count by their place in the order of first use, and by their text once.
struct Fingerprint<'a> {
    cx: &'a Context,
    hasher: DefaultHasher,
    constants: IndexSet<Const>,
    types: IndexSet<Type>,
}

impl Fingerprint<'_> {
    fn add_body(&mut self, body: &Body) {
        let code = || body.all_insts().filter(|&inst| !body.op(inst).is_debug());
        let mut places = HandleMap::filled(body.inst_capacity(), 0);
        code().enumerate().for_each(|(place, inst)| places[inst] = place);
        for inst in code() {
            let data = body.inst(inst);
            (data.op.keyword(), data.flags, self.types.insert_full(data.ty).0).hash(&mut self.hasher);
            match data.op {
                Op::ICmp(_) | Op::FCmp(_) | Op::AtomicRmw(..) => data.op.hash(&mut self.hasher),
                Op::ExtractValue(indices) | Op::InsertValue(indices) => self.cx.indices(indices).hash(&mut self.hasher),
                _ => {}
            }
            for operand in body.operands(inst) {
                let key = match operand.kind() {
                    ValueKind::Inst(inst) => (0, places[inst]),
                    ValueKind::Arg(arg) => (1, arg.index()),
                    ValueKind::Block(block) => (2, block.index()),
                    ValueKind::Const(constant) => (3, self.constants.insert_full(constant).0),
                };
                key.hash(&mut self.hasher);
            }
        }
    }

    fn finish(self) -> u64 {
        let Self { cx, mut hasher, mut constants, types } = self;
        let mut next = 0;
        while let Some(&constant) = constants.get_index(next) {
            const_text(cx, constant).hash(&mut hasher);
            constants.extend(cx.as_expr(constant).into_iter().flat_map(|expr| &expr.operands));
            constants.extend(cx.as_global(constant).into_iter().flat_map(|global| cx.global(global).constants()));
            next += 1;
        }
        types.into_iter().for_each(|ty| type_text(cx, ty).hash(&mut hasher));

        Target::of(cx).model.hash(&mut hasher);
        let metadata = Metadata::read(cx).unwrap_or_default();
        for resource in metadata.resources.iter() {
            (resource.kind, resource.space, resource.lower_bound, resource.range_size).hash(&mut hasher);
        }
        for entry in &metadata.entries {
            for (tag, value) in entry.properties.iter() {
                (tag, cx.md_uint(value), numbers::<8>(cx, entry.properties.fields(cx, tag))).hash(&mut hasher);
            }
            let signatures = &entry.signatures;
            for element in [&signatures.inputs, &signatures.outputs, &signatures.patch_constants].into_iter().flatten()
            {
                (cx.bytes(element.name), &element.indices, element.start_row, element.start_column).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
