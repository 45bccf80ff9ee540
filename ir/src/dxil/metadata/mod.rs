//! Typed views of the `dx.*` metadata. Reading and then writing gives the same nodes back.

mod entry;
mod fields;
mod resource;
mod version;

pub use entry::{EntryPoint, SignatureElement, Signatures, entry_tag};
use fields::Fields;
pub use fields::{MetadataError, Tags};
pub use resource::{Resource, Resources, resource_tag};
pub use version::{WrongStage, validator_version};

use crate::{Context, Global, Md};

/// The resources and entry points of a module.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Metadata {
    /// The resources, which all entry points share.
    pub resources: Resources,
    /// One entry for a shader. A library's first has no function, and holds the properties of the whole module.
    pub entries: Vec<EntryPoint>,
}

impl Metadata {
    /// Reads `dx.resources` and `dx.entryPoints`. What is absent reads as empty.
    pub fn read(cx: &Context) -> Result<Metadata, MetadataError> {
        let entries = cx.named_nodes("dx.entryPoints").iter().map(|&node| Fields::new(cx, node, "an entry point"));
        // High-level modules list their resources only in the first entry point.
        let resources = match (cx.named_nodes("dx.resources").first(), entries.clone().next()) {
            (Some(&node), _) => Resources::read(Fields::new(cx, node, "dx.resources"))?,
            (None, Some(entry)) => Resources::read(entry.record(3, "an entry point's resources")?)?,
            (None, None) => Resources::default(),
        };
        Ok(Metadata { resources, entries: entries.map(EntryPoint::read).collect::<Result<_, _>>()? })
    }

    /// Replaces `dx.resources` and `dx.entryPoints`.
    pub fn write(&self, cx: &mut Context) {
        let resources = self.resources.to_md(cx);
        let entry =
            |(index, entry): (usize, &EntryPoint)| entry.to_node(cx, if index == 0 { resources } else { Md::Null });
        let entries = self.entries.iter().enumerate().map(entry).collect();
        cx.set_named_nodes("dx.resources", resources.as_node().into_iter().collect());
        cx.set_named_nodes("dx.entryPoints", entries);
    }

    /// The entry point that is this function.
    pub fn entry_of(&self, function: Global) -> Option<&EntryPoint> {
        self.entries.iter().find(|entry| entry.function == Some(function))
    }

    /// The entry points that have a function.
    pub fn shaders(&self) -> impl Iterator<Item = (Global, &EntryPoint)> {
        self.entries.iter().filter_map(|entry| Some((entry.function?, entry)))
    }
}

/// Whether a module is DXC's high-level form, whose metadata and resources are not yet DXIL's.
pub fn is_high_level(cx: &Context) -> bool {
    !cx.named_nodes("dx.options").is_empty()
}
