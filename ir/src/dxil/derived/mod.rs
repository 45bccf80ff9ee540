//! The metadata that follows from a shader's code: its flags, the masks of its signatures, and `dx.viewIdState`.

mod io;
mod view_id;

use super::{Metadata, ShaderFlags, Target, Version, validator_version};
use crate::{Context, Module, Node, Type};

pub(super) const VIEW_ID_STATE: &str = "dx.viewIdState";

/// A module's metadata, brought up to date with its code and its validator version.
pub struct Derived {
    /// The resources and entry points.
    pub metadata: Metadata,
    view_id_state: Vec<Node>,
}

impl Derived {
    /// Completes `metadata`, which is that of `module`.
    pub fn of(module: &Module, mut metadata: Metadata) -> Self {
        let cx = &module.cx;
        let (declared, flags) = (ShaderFlags::declared(cx, &metadata), ShaderFlags::of_module(module, &metadata));
        if let Some(first) = metadata.entries.first_mut().filter(|_| flags != declared) {
            first.set_flag_bits(cx, flags.bits());
        }
        let mut view_id_state = cx.named_nodes(VIEW_ID_STATE).to_vec();
        if let ([entry], false) = (&mut metadata.entries[..], Target::of(cx).is_library()) {
            io::mark_used_columns(module, &mut entry.signatures);
            // The table has masks for the view only while the flag is set, so one that outlived it would be misread.
            let is_stale = view_id_state.is_empty() || (flags ^ declared).contains(ShaderFlags::VIEW_ID);
            if is_stale && validator_version(cx) != Version::new(1, 0) {
                view_id_state = Vec::from_iter(view_id::table(module, entry, flags.contains(ShaderFlags::VIEW_ID)));
            }
        }
        Self { metadata, view_id_state }
    }

    /// Whether the module says all this already.
    pub(super) fn is_stored(&self, cx: &Context) -> bool {
        cx.named_nodes(VIEW_ID_STATE) == self.view_id_state && Metadata::read(cx).as_ref() == Ok(&self.metadata)
    }

    /// Stores it in the module.
    pub fn write(&self, cx: &mut Context) {
        if !self.is_stored(cx) {
            self.metadata.write(cx);
            cx.set_named_nodes(VIEW_ID_STATE, self.view_id_state.clone());
        }
    }
}

/// A node whose only operand is an array of these words.
pub(super) fn node_of_words(cx: &Context, words: &[u32]) -> Node {
    let elements: Vec<_> = words.iter().map(|&word| cx.const_i32(word)).collect();
    cx.tuple(&[cx.const_aggregate(cx.array_type(Type::I32, elements.len() as u64), &elements).into()])
}
