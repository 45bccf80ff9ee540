//! The sections of a runtime data part: pools of strings, arrays and bytes, and tables of fixed-size rows.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::bitcode::ReadError;
use crate::dxil::container::bytes::{Put, Span};

const VERSION: u32 = 0x10;
/// A reference to nothing.
pub(super) const NULL: u32 = u32::MAX;

/// The kinds of section, numbered as in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Section {
    Strings = 1,
    Arrays = 2,
    Resources = 3,
    Functions = 4,
    Bytes = 5,
    Subobjects = 6,
    NodeIds = 7,
    NodePortAttributes = 8,
    NodeAttributes = 9,
    NodePorts = 10,
    Nodes = 11,
    SignatureElements = 13,
    VertexShaders = 14,
    PixelShaders = 15,
    HullShaders = 16,
    DomainShaders = 17,
    GeometryShaders = 18,
    ComputeShaders = 19,
    MeshShaders = 20,
    AmplificationShaders = 21,
}

/// The validator rebuilds the part and compares bytes, so the order of sections is fixed.
const ORDER: [Section; 20] = {
    use Section::*;
    [
        Strings,
        Resources,
        Functions,
        Arrays,
        Bytes,
        Subobjects,
        NodeIds,
        NodeAttributes,
        NodePortAttributes,
        NodePorts,
        Nodes,
        SignatureElements,
        VertexShaders,
        PixelShaders,
        HullShaders,
        DomainShaders,
        GeometryShaders,
        ComputeShaders,
        MeshShaders,
        AmplificationShaders,
    ]
};

#[derive(Default)]
struct Contents {
    bytes: Vec<u8>,
    /// The reference to each entry stored so far.
    known: FxHashMap<Vec<u8>, u32>,
    /// How many rows a table has. A pool has none.
    rows: u32,
}

pub(super) struct Tables {
    sections: IndexMap<Section, Contents, FxBuildHasher>,
    /// Whether equal rows of a table are stored once, as equal entries of a pool always are.
    share_rows: bool,
}

impl Tables {
    pub(super) fn new(share_rows: bool) -> Self {
        let sections = ORDER.iter().map(|&section| (section, Contents::default())).collect();
        let mut tables = Self { sections, share_rows };
        tables.string(b"");
        tables
    }

    fn pooled(&mut self, section: Section, entry: Vec<u8>) -> u32 {
        let Contents { bytes, known, .. } = &mut self.sections[&section];
        *known.entry(entry).or_insert_with_key(|entry| {
            bytes.extend_from_slice(entry);
            (bytes.len() - entry.len()) as u32
        })
    }

    pub(super) fn string(&mut self, text: &[u8]) -> u32 {
        self.pooled(Section::Strings, [text, &[0]].concat())
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) -> u32 {
        self.pooled(Section::Bytes, bytes.to_vec())
    }

    pub(super) fn array(&mut self, words: &[u32]) -> u32 {
        let mut entry = Vec::new();
        entry.words(&[words.len() as u32]);
        entry.words(words);
        self.pooled(Section::Arrays, entry) / 4
    }

    pub(super) fn row(&mut self, table: Section, words: &[u32]) -> u32 {
        let mut row = Vec::new();
        row.words(words);
        let Contents { bytes, known, rows } = &mut self.sections[&table];
        if let Some(&index) = known.get(&row).filter(|_| self.share_rows) {
            return index;
        }
        bytes.extend_from_slice(&row);
        known.insert(row, *rows);
        *rows += 1;
        *rows - 1
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.sections.retain(|_, contents| !contents.bytes.is_empty());
        let count = self.sections.len();
        let (mut part, mut body) = (Vec::new(), Vec::new());
        part.words(&[VERSION, count as u32]);
        for (section, Contents { mut bytes, rows, .. }) in self.sections {
            part.words(&[(8 + 4 * count + body.len()) as u32]);
            bytes.pad_to_word();
            let size = bytes.len() as u32;
            match size.checked_div(rows) {
                Some(stride) => body.words(&[section as u32, size + 8, rows, stride]),
                None => body.words(&[section as u32, size]),
            }
            body.extend(bytes);
        }
        part.extend(body);
        part
    }
}

/// The contents of one section of a stored part, or no bytes if it has no such section.
pub(super) fn find(part: Span<'_>, wanted: Section) -> Result<Span<'_>, ReadError> {
    let [_, count] = part.words(0, "the runtime data's header")?;
    for index in 0..count as usize {
        let [offset] = part.words(8 + 4 * index, "the runtime data's table of sections")?;
        let [section, size] = part.words(offset as usize, "a runtime data section's header")?;
        if section == wanted as u32 {
            return part.slice(offset as usize + 8, size as usize, "a runtime data section");
        }
    }
    Ok(Span { bytes: &[], start: part.start })
}
