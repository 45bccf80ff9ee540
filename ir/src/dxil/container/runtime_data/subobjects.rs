//! A library's subobjects: root signatures, hit groups and configurations.
//!
//! DXC moves them from `dx.subobjects` into the runtime data, so a container holds them only there.

use super::tables::{Section, Tables, find};
use crate::bitcode::ReadError;
use crate::dxil::container::bytes::Span;
use crate::dxil::container::shader::bytes_in;
use crate::{Context, Md, Node};

const STATE_OBJECT_CONFIG: u32 = 0;
const ALLOW_ADDITIONS: u32 = 4;
const PIPELINE_CONFIG_1: u32 = 12;

/// A row has a kind, a name and this many more words.
const FIELD_WORDS: usize = 4;

#[derive(Clone, Copy)]
enum Form {
    Number,
    Text,
    Texts,
    Bytes,
}

/// The fields of each kind of subobject in the order of its row, each with its place in the metadata.
fn fields_of(kind: u32) -> Option<&'static [(Form, usize)]> {
    use Form::*;
    Some(match kind {
        STATE_OBJECT_CONFIG | 10 => &[(Number, 2)],
        // A global or a local root signature.
        1 | 2 => &[(Bytes, 2)],
        // An association of a subobject with exports.
        8 => &[(Text, 2), (Texts, 3)],
        9 | PIPELINE_CONFIG_1 => &[(Number, 2), (Number, 3)],
        // A hit group: its type, then its any-hit, closest-hit and intersection shaders.
        11 => &[(Number, 2), (Text, 4), (Text, 5), (Text, 3)],
        _ => return None,
    })
}

#[derive(Clone, PartialEq)]
enum Field {
    Number(u32),
    Text(Vec<u8>),
    Texts(Vec<Vec<u8>>),
    Bytes(Vec<u8>),
}

#[derive(Clone, PartialEq)]
pub(in crate::dxil::container) struct Subobject {
    kind: u32,
    pub name: Vec<u8>,
    fields: Vec<Field>,
}

impl Subobject {
    pub(super) fn needs_tier_1_1(&self) -> bool {
        let allows_additions = matches!(self.fields[..], [Field::Number(flags)] if flags & ALLOW_ADDITIONS != 0);
        self.kind == PIPELINE_CONFIG_1 || self.kind == STATE_OBJECT_CONFIG && allows_additions
    }

    /// One node of `dx.subobjects`, if it is well formed.
    pub fn from_node(cx: &Context, node: Node) -> Option<Self> {
        let operands = cx.node_operands(node);
        let text = |md: &Md| Some(cx.bytes(md.as_string()?).to_vec());
        let field = |&(form, place): &(Form, usize)| {
            let md = operands.get(place)?;
            Some(match form {
                Form::Number => Field::Number(cx.md_uint(*md)? as u32),
                Form::Text => Field::Text(text(md)?),
                Form::Texts => Field::Texts(cx.node_operands(md.as_node()?).iter().map(text).collect::<Option<_>>()?),
                Form::Bytes => Field::Bytes(bytes_in(cx, md.as_node()?)?),
            })
        };
        let kind = cx.md_uint(*operands.get(1)?)? as u32;
        Some(Self {
            kind,
            name: text(&operands[0])?,
            fields: fields_of(kind)?.iter().map(field).collect::<Option<_>>()?,
        })
    }

    pub(super) fn add_to(&self, tables: &mut Tables) {
        let mut row = vec![self.kind, tables.string(&self.name)];
        for field in &self.fields {
            match field {
                Field::Number(number) => row.push(*number),
                Field::Text(text) => row.push(tables.string(text)),
                Field::Texts(texts) => {
                    let strings: Vec<_> = texts.iter().map(|text| tables.string(text)).collect();
                    row.push(tables.array(&strings));
                }
                Field::Bytes(bytes) => row.extend([tables.bytes(bytes), bytes.len() as u32]),
            }
        }
        row.resize(2 + FIELD_WORDS, 0);
        tables.row(Section::Subobjects, &row);
    }

    /// The subobjects of a stored runtime data part.
    pub fn read_all(part: Span<'_>) -> Result<Vec<Self>, ReadError> {
        let table = find(part, Section::Subobjects)?;
        if table.bytes.is_empty() {
            return Ok(Vec::new());
        }
        let [strings, arrays, bytes] = [Section::Strings, Section::Arrays, Section::Bytes].map(|pool| find(part, pool));
        let mut pools = Pools { strings: strings?, arrays: arrays?, bytes: bytes?, budget: MOST_BYTES };
        let [count, stride] = table.words(0, "the table of subobjects")?;
        let rows = table.slice(8, (count as usize).saturating_mul(stride as usize), "the table of subobjects")?;
        (0..count as usize)
            .map(|index| pools.subobject(rows.slice(index * stride as usize, stride as usize, "a subobject")?))
            .collect()
    }
}

/// Rows can share one long string, so what is copied out of the pools needs a bound of its own.
const MOST_BYTES: usize = 1 << 26;

struct Pools<'a> {
    strings: Span<'a>,
    arrays: Span<'a>,
    bytes: Span<'a>,
    budget: usize,
}

impl Pools<'_> {
    fn subobject(&mut self, row: Span<'_>) -> Result<Subobject, ReadError> {
        let [kind, name, words @ ..] = row.words::<{ 2 + FIELD_WORDS }>(0, "a subobject")?;
        let forms = fields_of(kind).ok_or_else(|| row.error(0, format!("{kind} is no kind of subobject")))?;
        let field = |(&(form, _), word): (&(Form, usize), u32)| {
            Ok(match form {
                Form::Number => Field::Number(word),
                Form::Text => Field::Text(self.string(word)?),
                Form::Texts => {
                    let (start, what) = ((word as usize).saturating_mul(4), "a list of exports");
                    let [count] = self.arrays.words(start, what)?;
                    let list =
                        self.arrays.slice(start + 4, (count as usize).saturating_mul(4), what)?.bytes.as_chunks().0;
                    Field::Texts(
                        list.iter().map(|&offset| self.string(u32::from_le_bytes(offset))).collect::<Result<_, _>>()?,
                    )
                }
                Form::Bytes => Field::Bytes(self.copy(self.bytes.slice(
                    word as usize,
                    words[1] as usize,
                    "a root signature",
                )?)?),
            })
        };
        let fields = forms.iter().zip(words).map(field).collect::<Result<_, _>>()?;
        Ok(Subobject { kind, name: self.string(name)?, fields })
    }

    fn string(&mut self, offset: u32) -> Result<Vec<u8>, ReadError> {
        let length = self.strings.bytes.get(offset as usize..).and_then(|rest| memchr::memchr(0, rest));
        let length = length.ok_or_else(|| self.strings.error(offset as usize, "a subobject's string has no end"))?;
        self.copy(self.strings.slice(offset as usize, length, "a string")?)
    }

    fn copy(&mut self, span: Span<'_>) -> Result<Vec<u8>, ReadError> {
        let left = self.budget.checked_sub(span.bytes.len() + size_of::<Vec<u8>>());
        self.budget = left.ok_or_else(|| span.error(0, format!("the subobjects hold more than {MOST_BYTES} bytes")))?;
        Ok(span.bytes.to_vec())
    }
}
