//! Cuts of what decorates the code: metadata, attributes, flags and names.

use waveopt_ir::{
    Attachments, AttrList, Flags, Global, GlobalData, GlobalKind, Inst, Module, Op, SignatureData, Symbol, Value,
};

use super::{BodyCut, ModuleCut};

/// All debug information at once, since its parts are invalid without each other.
pub const DEBUG_INFO: ModuleCut<()> = ModuleCut { targets: |_| vec![()], cut: |module, _| strip_debug_info(module) };

pub const NAMED_METADATA: ModuleCut<Symbol> = ModuleCut {
    targets: |module| module.cx.named_metadata.keys().copied().collect(),
    cut: |module, names| names.iter().for_each(|name| _ = module.cx.named_metadata.shift_remove(name)),
};

/// The flags, attachments and call attributes of instructions.
pub const INSTRUCTIONS: BodyCut<Inst> = BodyCut {
    targets: |_, body| body.all_insts().filter(|&inst| !body.op(inst).is_debug()).collect(),
    cut: |ed, insts| {
        for &inst in insts {
            // This one says how to read the operands.
            ed.set_flags(inst, ed.inst(inst).flags & Flags::UNWINDS_TO_CALLER);
            ed.set_attachments(inst, Attachments::EMPTY);
            if let Op::Call(signature) = ed.op(inst) {
                let plain = SignatureData { attributes: AttrList::EMPTY, ..ed.cx.signature(signature).clone() };
                ed.set_op(inst, Op::Call(ed.cx.intern_signature(plain)));
            }
        }
    },
};

/// The linkage, section, attributes and other properties of globals.
pub const PROPERTIES: ModuleCut<Global> = ModuleCut {
    targets: |module| module.cx.globals().collect(),
    cut: |module, globals| {
        for &global in globals {
            let old = module.cx.global_mut(global);
            let mut kind = old.kind.clone();
            if let GlobalKind::Function(function) = &mut kind {
                function.attributes = AttrList::EMPTY;
            }
            *old = GlobalData { address_space: old.address_space, ..GlobalData::new(old.name, old.value_type, kind) };
        }
    },
};

/// The lines at the top and the bottom of a module.
pub const HEADER: ModuleCut<fn(&mut Module)> = ModuleCut {
    targets: |_| {
        vec![
            |module| _ = module.cx.set_platform(None, None),
            |module| module.cx.header.source_filename = None,
            |module| module.cx.header.assembly.clear(),
            |module| module.cx.header.comdats.clear(),
            |module| module.cx.header.trailer.clear(),
        ]
    },
    cut: |module, cuts| cuts.iter().for_each(|cut| cut(module)),
};

/// The names in a function, if numbers are shorter.
pub const NAMES: BodyCut<()> = BodyCut {
    targets: |_, _| vec![()],
    cut: |ed, _| {
        let values =
            ed.args().map(Value::from).chain(ed.blocks().map(Value::from)).chain(ed.all_insts().map(Value::from));
        values.collect::<Vec<_>>().into_iter().for_each(|value| ed.set_name(value, ""));
    },
};

fn strip_debug_info(module: &mut Module) {
    for mut ed in module.editors() {
        for inst in ed.all_insts().collect::<Vec<_>>() {
            if ed.op(inst).is_debug() {
                ed.erase(inst);
            } else {
                ed.set_location(inst, None);
                // These hold locations and types of their own.
                ["llvm.loop", "DIAssignID", "heapallocsite"]
                    .into_iter()
                    .for_each(|kind| ed.set_attachment(inst, kind, None));
            }
        }
    }
    for global in module.cx.globals().collect::<Vec<_>>() {
        let rest = module.cx.with_attachment(module.cx.global(global).attachments, "dbg", None);
        module.cx.global_mut(global).attachments = rest;
    }
    module.cx.set_named_nodes("llvm.dbg.cu", Vec::new());
}
