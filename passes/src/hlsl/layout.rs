//! Members for structured and constant buffers. DXIL addresses both by offset, so members are made to fit the accesses.

use std::collections::BTreeMap;
use std::fmt::Write;

use waveopt_ir::{Context, Type};

use super::names::Names;
use super::types::{Class, Ty, swizzle};

/// One access to an element of a structured buffer.
#[derive(Clone, Copy)]
pub(super) struct Access {
    /// `None` if it is chosen at run time.
    pub offset: Option<u32>,
    /// Signed only for an atomic operation that reads it so.
    pub ty: Ty,
}

pub(super) struct Field {
    pub offset: u32,
    pub ty: Ty,
    /// Empty if the field is the whole element.
    pub name: String,
}

/// The element of a structured buffer.
pub(super) enum Element {
    /// In the order of their offsets.
    Fields(Vec<Field>),
    /// An array of this scalar, called `items`.
    Items(Ty),
}

/// The source's names for the members of a struct, by offset.
#[derive(Default)]
pub(super) struct MemberNames(BTreeMap<u32, String>);

impl MemberNames {
    /// Reads `dx.typeAnnotations`, which a module has until its reflection is stripped.
    pub fn of(cx: &Context, ty: Option<Type>, is_constant_buffer: bool) -> MemberNames {
        const NAME: u64 = 6;
        const OFFSET: u64 = 3;
        let read = || {
            let lists = cx.named_nodes("dx.typeAnnotations").iter().map(|&list| cx.node_operands(list));
            let mut pairs = lists.flat_map(|list| list.get(1..).unwrap_or_default().chunks_exact(2));
            let pair = pairs.find(|pair| pair[0].as_const().map(|value| cx.const_type(value)) == ty)?;
            let fields = cx.node_operands(pair[1].as_node()?).iter().skip(1).take(cx.fields(ty?)?.len());
            let member = |(index, field): (usize, &waveopt_ir::Md)| {
                let tags = cx.node_operands(field.as_node()?);
                let tag = |tag| tags.chunks_exact(2).find(|pair| cx.md_uint(pair[0]) == Some(tag)).map(|pair| pair[1]);
                let offset = if is_constant_buffer { cx.md_uint(tag(OFFSET)?)? } else { cx.field_offset(ty?, index) };
                Some((offset as u32, cx.md_str(tag(NAME)?)?.to_owned()))
            };
            Some(fields.enumerate().filter_map(member).collect())
        };
        MemberNames(ty.and_then(|_| read()).unwrap_or_default())
    }

    /// The member that holds this offset, with the number of the word within it.
    pub fn at(&self, offset: u32) -> Option<String> {
        let (start, name) = self.0.range(..=offset).next_back()?;
        Some(if *start == offset { name.clone() } else { format!("{name}_{}", (offset - start) / 4) })
    }
}

impl Field {
    fn end(&self) -> u64 {
        u64::from(self.offset) + u64::from(self.ty.size() * self.ty.count())
    }
}

/// The type that serves two ways of reading the same bytes. Atomic operations need an integer.
fn common(own: Class, other: Class) -> Class {
    [Class::Int, Class::Uint].into_iter().find(|class| [own, other].contains(class)).unwrap_or(own)
}

impl Element {
    pub fn new(accesses: &[Access], stride: u32, members: &MemberNames) -> Element {
        if let Some(mut fields) = Self::fields(accesses, stride) {
            let mut names = Names::default();
            let is_whole = matches!(&fields[..], [only] if only.offset == 0 && only.end() == u64::from(stride));
            for field in fields.iter_mut().filter(|_| !is_whole) {
                field.name = names.global(&members.at(field.offset).unwrap_or_else(|| format!("at{}", field.offset)));
            }
            return Element::Fields(fields);
        }
        let scalars = || accesses.iter().map(|access| access.ty.scalar());
        let size = scalars().map(Ty::size).min().unwrap_or(4).min(1 << stride.trailing_zeros().clamp(1, 3));
        let class = scalars().map(|ty| ty.class).reduce(common).unwrap_or(Class::Uint);
        Element::Items(match scalars().next() {
            Some(first) if scalars().all(|ty| ty.width == first.width && ty.size() == size) => first.with(class),
            _ => Ty::of_size(size).with(common(class, Class::Uint)),
        })
    }

    /// `None` if an offset is not known, or if accesses of different sizes overlap.
    fn fields(accesses: &[Access], stride: u32) -> Option<Vec<Field>> {
        let field = |access: &Access| Some(Field { offset: access.offset?, ty: access.ty, name: String::new() });
        let mut wanted: Vec<Field> = accesses.iter().map(field).collect::<Option<_>>()?;
        wanted.sort_by_key(|field| (field.offset, std::cmp::Reverse(field.end())));
        let mut fields: Vec<Field> = Vec::new();
        for mut next in wanted {
            let size = next.ty.size();
            if next.offset % size != 0 || !stride.is_multiple_of(size) || next.end() > u64::from(stride) {
                return None;
            }
            let covered = fields.last().map_or(0, Field::end);
            for field in fields.iter_mut().rev().take_while(|field| field.end() > u64::from(next.offset)) {
                if field.ty.width != next.ty.width {
                    return None;
                }
                field.ty.class = common(field.ty.class, next.ty.class);
            }
            if next.end() > covered {
                if covered > u64::from(next.offset) {
                    (next.ty, next.offset) = (next.ty.times((next.end() - covered) as u32 / size), covered as u32);
                }
                fields.push(next);
            }
        }
        Some(fields)
    }

    /// Declares a struct if one is needed, and gives the element's type.
    pub fn declare(&self, stride: u32, name: impl FnOnce() -> String, out: &mut String) -> String {
        let mut members = String::new();
        match self {
            Element::Fields(fields) if matches!(&fields[..], [only] if only.name.is_empty()) => {
                return fields[0].ty.to_string();
            }
            Element::Items(unit) => _ = writeln!(members, "    {unit} items[{}];", (stride / unit.size()).max(1)),
            Element::Fields(fields) => {
                let mut end = 0;
                for field in fields.iter().map(Some).chain([None]) {
                    let gap = field.map_or(stride, |field| field.offset) - end;
                    let unit = Ty::of_size(if (gap | end) % 4 == 0 { 4 } else { 2 });
                    if gap > 0 {
                        // No name from the input starts with an underscore.
                        _ = writeln!(members, "    {unit} _unused{end}[{}];", gap / unit.size());
                    }
                    if let Some(field) = field {
                        _ = writeln!(members, "    {} {};", field.ty, field.name);
                        end = field.end() as u32;
                    }
                }
            }
        }
        let name = name();
        _ = writeln!(out, "struct {name} {{\n{members}}};");
        name
    }
}

/// The contents of a constant buffer, in 32-bit words. One that is read as two types is a `uint`.
#[derive(Default)]
pub(super) struct Constants {
    /// Each word that is read at a known place, with its type and its name.
    pub words: BTreeMap<u32, (Ty, String)>,
    /// It is an array of rows of four of this type instead, since a row is chosen at run time.
    pub rows: Option<Ty>,
    /// The name of that array.
    pub rows_name: String,
}

impl Constants {
    /// Notes a read of a value of this type from a word, or from any.
    pub fn read(&mut self, word: Option<u32>, ty: Ty) {
        let ty = match ty.size() {
            // DXC takes no vector at the last word of a row, however narrow.
            2 if word.is_some_and(|word| word % 4 != 3) => ty.times(2),
            4 if ty.class == Class::Float => Ty::FLOAT,
            _ => Ty::UINT,
        };
        let own = match word {
            Some(word) => &mut self.words.entry(word).or_insert((ty, String::new())).0,
            None => self.rows.get_or_insert(ty),
        };
        if *own != ty {
            *own = Ty::UINT;
        }
    }

    /// Makes rows of it, which a struct needs since `packoffset` is only for a `cbuffer`.
    pub fn use_rows(&mut self) {
        let is_real = self.words.values().map(|word| word.0).chain(self.rows).all(|ty| ty == Ty::FLOAT);
        self.rows = Some(if is_real { Ty::FLOAT } else { Ty::UINT });
    }

    pub fn declare_members(&self, size: u32, out: &mut String) {
        if let Some(ty) = self.rows {
            let rows = size.div_ceil(16).max(self.words.last_key_value().map_or(0, |(word, _)| word / 4) + 1);
            _ = writeln!(out, "    {} {}[{rows}];", ty.times(4), self.rows_name);
            return;
        }
        for (word, (ty, name)) in &self.words {
            _ = writeln!(out, "    {ty} {name} : packoffset(c{}{});", word / 4, swizzle(word % 4, 1, 4));
        }
    }
}
