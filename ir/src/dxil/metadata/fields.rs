//! Reading and writing the positional records and tag lists that all `dx.*` metadata is made of.

use crate::{Const, Context, Md, Node, Symbol, Type};

/// A `dx.*` metadata node does not have the shape that DXIL gives it.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("malformed DXIL metadata: field {field} of {record} is not {expected}")]
pub struct MetadataError {
    record: &'static str,
    field: usize,
    expected: &'static str,
}

pub(super) type Result<T> = std::result::Result<T, MetadataError>;

/// The fields of one node, with what to call it in an error.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub cx: &'a Context,
    operands: &'a [Md],
    record: &'static str,
}

impl<'a> Fields<'a> {
    pub fn new(cx: &'a Context, node: Node, record: &'static str) -> Self {
        Self { cx, operands: cx.node_operands(node), record }
    }

    pub fn parse<T>(self, field: usize, expected: &'static str, parse: impl FnOnce(Md) -> Option<T>) -> Result<T> {
        self.operands.get(field).copied().and_then(parse).ok_or(MetadataError { record: self.record, field, expected })
    }

    pub fn uint(self, field: usize) -> Result<u32> {
        self.parse(field, "an integer of up to 32 bits", |md| self.cx.md_uint(md)?.try_into().ok())
    }

    pub fn numbered<T>(self, field: usize, expected: &'static str, from: fn(u32) -> Option<T>) -> Result<T> {
        let number = self.uint(field)?;
        self.parse(field, expected, |_| from(number))
    }

    pub fn string(self, field: usize) -> Result<Symbol> {
        self.parse(field, "a string", Md::as_string)
    }

    /// A constant, or nothing for `null`.
    pub fn constant(self, field: usize) -> Result<Option<Const>> {
        self.parse(field, "a constant", |md| if md == Md::Null { Some(None) } else { md.as_const().map(Some) })
    }

    /// A nested record. `null` reads as one with no fields.
    pub fn record(self, field: usize, record: &'static str) -> Result<Fields<'a>> {
        self.parse(field, "a node or null", |md| match md {
            Md::Null => Some(Fields { operands: &[], record, ..self }),
            _ => md.as_node().map(|node| Fields::new(self.cx, node, record)),
        })
    }

    pub fn is_empty(self) -> bool {
        self.operands.is_empty()
    }

    /// Every field, through `read`, which is given its number.
    pub fn each<T>(self, read: impl Fn(Self, usize) -> Result<T>) -> Result<Vec<T>> {
        (0..self.operands.len()).map(|field| read(self, field)).collect()
    }

    pub fn tags(self, field: usize) -> Result<Tags> {
        let list = self.record(field, "a list of tags and values")?;
        let pair = |field| Ok((list.uint(field)?, list.parse(field + 1, "a value", Some)?));
        (0..list.operands.len()).step_by(2).map(pair).collect::<Result<_>>().map(Tags)
    }
}

/// A list of numbered properties. Those that nothing here knows are carried through.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Tags(Vec<(u32, Md)>);

impl Tags {
    /// The tags and their values, in order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Md)> {
        self.0.iter().copied()
    }

    /// The value of a tag.
    pub fn get(&self, tag: u32) -> Option<Md> {
        self.iter().find(|entry| entry.0 == tag).map(|entry| entry.1)
    }

    /// The value of a tag that holds one integer.
    pub fn uint(&self, cx: &Context, tag: u32) -> Option<u32> {
        cx.md_uint(self.get(tag)?)?.try_into().ok()
    }

    /// The fields of a tag that holds a node. Empty if there is no such tag.
    pub fn fields<'a>(&self, cx: &'a Context, tag: u32) -> &'a [Md] {
        self.get(tag).and_then(Md::as_node).map_or(&[], |node| cx.node_operands(node))
    }

    /// Sets a tag in its place, or before the first higher one. `None` removes it.
    pub fn set(&mut self, tag: u32, value: Option<Md>) {
        let place = self.0.iter().position(|entry| entry.0 == tag);
        self.0.retain(|entry| entry.0 != tag);
        if let Some(value) = value {
            let place = place.or_else(|| self.0.iter().position(|entry| entry.0 > tag));
            self.0.insert(place.unwrap_or(self.0.len()), (tag, value));
        }
    }

    pub(super) fn to_md(&self, cx: &Context) -> Md {
        list(cx, self.iter().flat_map(|(tag, value)| [int(cx, tag), value]))
    }
}

/// `i32 value`
pub(super) fn int(cx: &Context, value: u32) -> Md {
    cx.const_i32(value).into()
}

/// `i8 value`
pub(super) fn byte(cx: &Context, value: u32) -> Md {
    cx.const_int(Type::I8, value.into()).into()
}

/// A tuple, or `null` in place of an empty one.
pub(super) fn list(cx: &Context, items: impl IntoIterator<Item = Md>) -> Md {
    let items: Vec<Md> = items.into_iter().collect();
    if items.is_empty() { Md::Null } else { cx.tuple(&items).into() }
}

/// A tuple, or `null` if all its fields are.
pub(super) fn record_or_null(cx: &Context, fields: &[Md]) -> Md {
    if fields.iter().all(|&field| field == Md::Null) { Md::Null } else { cx.tuple(fields).into() }
}
