//! Attributes, and the words that stand among them.

use smallvec::SmallVec;

use super::numbered::{Numbered, as_number};
use super::{Lowering, count};
use crate::text::error::{Fault, Result, fail};
use crate::text::syntax::{Rule, Syntax};
use crate::{Attr, AttrSet, AttrValue, Flags, Symbol};

/// `attributes #N = { ... }`
pub(super) struct Group<'a>(Syntax<'a>);

/// What a list of words around a call or a parameter says.
#[derive(Clone, Copy)]
pub(super) struct Qualifiers {
    pub attrs: AttrSet,
    pub flags: Flags,
    pub convention: Option<Symbol>,
    pub address_space: Option<u32>,
}

impl Qualifiers {
    pub const NONE: Self = Self { attrs: AttrSet::EMPTY, flags: Flags::empty(), convention: None, address_space: None };
}

pub(super) fn groups<'a>(definitions: &[Syntax<'a>]) -> Result<Numbered<Group<'a>>> {
    let entry = |&group: &Syntax<'a>| Ok((count(&group.first().text()[1..])?, Group(group)));
    Numbered::from_unordered(definitions.iter().map(entry).collect::<Result<_>>()?)
        .map_err(|Group(again)| Fault::new(again.first().text(), "this attribute group is defined twice"))
}

/// The text between the parentheses after an attribute's word.
pub(super) fn arguments(attribute: Syntax<'_>) -> Option<&str> {
    attribute.child(Rule::arguments).map(|arguments| &arguments.text()[1..arguments.text().len() - 1])
}

fn is_convention(word: &str) -> bool {
    const PREFIXES: &[&str] = &["amdgpu_", "spir_", "ptx_", "aarch64_", "riscv_", "hhvm", "intel_ocl"];
    word.ends_with("cc")
        || word.strip_prefix("cc").is_some_and(|number| as_number(number.trim_start()).is_some())
        || PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

impl<'a> Lowering<'a, '_> {
    /// A list that the grammar gives only where it is not empty.
    #[inline]
    pub(super) fn qualifiers(&mut self, list: Option<Syntax<'a>>) -> Result<Qualifiers> {
        let Some(list) = list else { return Ok(Qualifiers::NONE) };
        if let Some(&known) = self.cache.attributes.get(list.text()) {
            return Ok(known);
        }
        let qualifiers = self.sort_qualifiers(list.children())?;
        self.cache.attributes.insert(list.text(), qualifiers);
        Ok(qualifiers)
    }

    pub(super) fn sort_qualifiers(&mut self, attributes: impl Iterator<Item = Syntax<'a>>) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        let mut attrs = SmallVec::<[Attr; 8]>::new();
        for attribute in attributes {
            let (head, text) = (attribute.first(), attribute.text());
            if head.rule() == Rule::group_name {
                attrs.extend_from_slice(self.cx.attrs(self.group(head.text())?));
            } else if let Some(flags) = Flags::from_keyword(text).filter(|&flags| Flags::FAST.contains(flags)) {
                qualifiers.flags |= flags;
            } else if let ("addrspace", Some(space)) = (head.text(), arguments(attribute)) {
                qualifiers.address_space = Some(self.address_space(space)?);
            } else if head.rule() != Rule::string && is_convention(text) {
                qualifiers.convention = (text != "ccc").then(|| self.cx.symbol(text.replace(' ', "")));
            } else {
                attrs.push(self.attribute(attribute)?);
            }
        }
        qualifiers.attrs = self.attr_set(&attrs);
        Ok(qualifiers)
    }

    /// Interns attributes as the peers order them: each once, and the quoted ones last and sorted.
    fn attr_set(&self, attrs: &[Attr]) -> AttrSet {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut attrs: SmallVec<[Attr; 8]> = attrs.iter().copied().filter(|attr| seen.insert(*attr)).collect();
        attrs.sort_by_key(|attr| matches!(attr.value, AttrValue::String(_)).then(|| self.cx.bytes(attr.key)));
        self.cx.intern_attrs(&attrs)
    }

    /// The attributes of `#N`. The peers read a group that is never defined as empty.
    fn group(&mut self, name: &'a str) -> Result<AttrSet> {
        let Some(&Group(group)) = self.scope.groups.get(count(&name[1..])?) else { return Ok(AttrSet::EMPTY) };
        if let Some(known) = self.cache.attributes.get(name) {
            return Ok(known.attrs);
        }
        let attrs = group.children().skip(1).map(|attribute| self.attribute(attribute)).collect::<Result<Vec<_>>>()?;
        let attrs = self.attr_set(&attrs);
        self.cache.attributes.insert(name, Qualifiers { attrs, ..Qualifiers::NONE });
        Ok(attrs)
    }

    fn attribute(&mut self, attribute: Syntax<'a>) -> Result<Attr> {
        let mut parts = attribute.children();
        let head = parts.expect();
        let value = match (head.rule(), arguments(attribute), parts.next()) {
            (Rule::group_name, ..) => fail!(head, "an attribute group cannot hold another"),
            (Rule::string, _, value) => AttrValue::String(self.symbol(value.map_or("", Syntax::text))?),
            (_, Some(text), _) => match head.text() {
                "byval" | "sret" | "byref" | "inalloca" | "preallocated" | "elementtype" => {
                    AttrValue::Type(self.type_of_text(text.trim())?)
                }
                _ => text.parse().map_or_else(|_| AttrValue::Arguments(self.cx.symbol(text)), AttrValue::Int),
            },
            (_, None, Some(number)) => AttrValue::Int(count(number.text())?),
            (_, None, None) => AttrValue::Flag,
        };
        if head.text() == "align" && !matches!(value, AttrValue::Int(bytes) if crate::Align::new(bytes).is_some()) {
            fail!(attribute, "an alignment is a power of two up to 4294967296");
        }
        if head.text() == "alignstack" && !matches!(value, AttrValue::Int(_)) {
            fail!(attribute, "a stack alignment is a number, as in `alignstack(16)`");
        }
        Ok(Attr { key: self.symbol(head.text())?, value })
    }
}
