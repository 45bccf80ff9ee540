//! The names of instructions, arguments and blocks.
//!
//! They live in one buffer for each function, so naming a value takes no lock and no allocation of its own.
//! A clash is settled as the peers settle it: by a number from one counter for each function.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Write;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHashSet;

use super::{Body, Editor, Locals};
use crate::model::intern::{short_hash, widen};
use crate::{Dialect, Value};

/// A range of the name buffer. An unnamed value's is empty.
#[derive(Clone, Copy, Default)]
pub(super) struct NameSpan {
    start: u32,
    len: u32,
}

#[derive(Clone, Default)]
pub(super) struct Names {
    text: Vec<u8>,
    /// Each named value, with the hash of its name. An entry outlives its name, so a match compares the text too.
    table: HashTable<(Value, u32)>,
    /// Values whose names were known to be free, and join the table only when another name has to be checked.
    unlisted: Vec<Value>,
    clashes: u32,
}

#[inline]
fn name_in<'a>(text: &'a [u8], locals: &Locals, value: Value) -> &'a [u8] {
    let span = locals.get(value).map_or_else(NameSpan::default, |local| local.name);
    &text[span.start as usize..][..span.len as usize]
}

impl Body {
    /// A value's exact name, without `%`. Empty for a numbered value and for a constant.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> &[u8] {
        name_in(&self.names.text, &self.locals, value.into())
    }

    /// A value's name as text.
    pub fn name_str(&self, value: impl Into<Value>) -> Cow<'_, str> {
        String::from_utf8_lossy(self.name(value))
    }

    /// The value of this name.
    #[inline]
    pub fn find_value(&self, name: impl AsRef<[u8]>) -> Option<Value> {
        let (name, hash) = (name.as_ref(), short_hash(name.as_ref()));
        let listed = self.names.table.find(widen(hash), |entry| entry.1 == hash && self.name(entry.0) == name);
        let unlisted =
            || self.names.unlisted.iter().copied().find(|&value| !name.is_empty() && self.name(value) == name);
        listed.map(|entry| entry.0).or_else(unlisted)
    }

    /// Frees a value's name, and returns where its text is.
    #[inline]
    pub(super) fn release_name(&mut self, value: Value) -> NameSpan {
        self.locals.get_mut(value).map_or_else(NameSpan::default, |local| std::mem::take(&mut local.name))
    }

    /// Gives an unnamed value the name in `span`, unless another has it.
    fn claim_name(&mut self, value: Value, span: NameSpan) -> bool {
        if !self.names.unlisted.is_empty() {
            self.list_names();
        }
        self.list_name(value, span)
    }

    #[cold]
    fn list_names(&mut self) {
        let unlisted = std::mem::take(&mut self.names.unlisted);
        self.names.table.reserve(unlisted.len(), |entry| widen(entry.1));
        for value in unlisted {
            if let Some(span) = self.locals.get(value).map(|local| local.name).filter(|span| span.len > 0) {
                self.list_name(value, span);
            }
        }
    }

    /// Gives an unnamed value a name that no other has.
    #[inline]
    fn give_free_name(&mut self, value: Value, span: NameSpan) {
        if let Some(local) = self.locals.get_mut(value) {
            local.name = span;
            self.names.unlisted.push(value);
        }
    }

    #[inline]
    fn list_name(&mut self, value: Value, span: NameSpan) -> bool {
        let Names { text, table, .. } = &mut self.names;
        let name = &text[span.start as usize..][..span.len as usize];
        let hash = short_hash(name);
        let (mut met_hash, mut met_own) = (false, false);
        let same = |entry: &(Value, u32)| {
            met_hash |= entry.1 == hash;
            met_own |= *entry == (value, hash);
            entry.1 == hash && name_in(text, &self.locals, entry.0) == name
        };
        let Entry::Vacant(entry) = table.entry(widen(hash), same, |entry| widen(entry.1)) else { return false };
        if !met_own {
            entry.insert((value, hash));
        }
        // A name that is given and freed again and again must not pile up entries.
        let is_stale = |&(other, other_hash): &(Value, u32)| {
            other != value && other_hash == hash && short_hash(name_in(text, &self.locals, other)) != hash
        };
        if met_hash && let Ok(stale) = table.find_entry(widen(hash), is_stale) {
            stale.remove();
        }
        if let Some(local) = self.locals.get_mut(value) {
            local.name = span;
        }
        true
    }

    /// The text from `start` to the end of the buffer.
    fn span_from(&self, start: usize) -> NameSpan {
        NameSpan { start: start as u32, len: (self.names.text.len() - start) as u32 }
    }
}

impl Editor<'_> {
    /// Names a value with what `write` adds to the buffer, and a number if that is taken.
    fn name_with(&mut self, value: Value, dotted: bool, write: impl FnOnce(&mut Body)) {
        let dotted = dotted && self.cx.dialect != Dialect::Llvm;
        let body = self.touch();
        let start = body.names.text.len();
        write(body);
        body.release_name(value);
        let end = body.names.text.len();
        while start < end && !body.claim_name(value, body.span_from(start)) {
            let Names { text, clashes, .. } = &mut body.names;
            *clashes += 1;
            text.truncate(end);
            text.extend(dotted.then_some(b'.'));
            text.extend_from_slice(itoa::Buffer::new().format(*clashes).as_bytes());
        }
    }

    /// Names a value, or with an empty name leaves it numbered. A taken name gets a number; in DXC's dialect a
    /// block's gets a dot first.
    pub fn set_name(&mut self, value: impl Into<Value>, name: impl AsRef<[u8]>) {
        let value = value.into();
        self.name_with(value, value.as_block().is_some(), |body| body.names.text.extend_from_slice(name.as_ref()));
    }

    /// Names the copy of a value from another place. In DXC's dialect a taken name gets a dot and a number.
    pub fn set_cloned_name(&mut self, value: impl Into<Value>, name: impl AsRef<[u8]>) {
        self.name_with(value.into(), true, |body| body.names.text.extend_from_slice(name.as_ref()));
    }

    /// Names an unnamed value exactly so. Returns false, leaving it unnamed, if the name is taken.
    pub fn try_set_name(&mut self, value: impl Into<Value>, name: &[u8]) -> bool {
        let body = self.touch();
        let start = body.names.text.len();
        body.names.text.extend_from_slice(name);
        name.is_empty() || body.claim_name(value.into(), body.span_from(start))
    }

    /// Names a value `base` + `suffix`, as in `name_after(lane, vector, format_args!(".i{index}"))`.
    /// An unnamed base counts as empty, and a global gives its own name.
    pub fn name_after(&mut self, value: impl Into<Value>, base: impl Into<Value>, suffix: impl Display) {
        let (value, base, cx) = (value.into(), base.into(), self.cx);
        self.name_with(value, value.as_block().is_some(), |body| {
            let text = &mut body.names.text;
            if let Some(&super::Local { name: NameSpan { start, len }, .. }) = body.locals.get(base) {
                text.extend_from_within(start as usize..(start + len) as usize);
            } else if let Some(name) = cx.as_global(base).and_then(|global| cx.global(global).name) {
                text.extend_from_slice(cx.bytes(name));
            }
            write!(text, "{suffix}").expect("writing to memory succeeds");
        });
    }

    /// Moves the name of `from` to `value`.
    pub fn take_name(&mut self, value: impl Into<Value>, from: impl Into<Value>) {
        let (value, body) = (value.into(), self.touch());
        let span = body.release_name(from.into());
        body.release_name(value);
        if span.len > 0 {
            body.give_free_name(value, span);
        }
    }

    /// Makes room for this many more names.
    pub fn reserve_names(&mut self, names: usize) {
        self.touch().names.table.reserve(names, |entry| widen(entry.1));
    }
}

/// Names many parts of values, as in `x.i3`, without looking each name up.
///
/// Such a name is free if no name of that form was made from `x` before, which is checked once for the whole function.
/// So while this is in use, ask for each part once, and give out such names in no other way.
#[derive(Default)]
pub struct PartNames {
    /// The values that something was already named after.
    crowded: FxHashSet<Value>,
}

impl PartNames {
    /// Prepares for parts with these infixes, which start with a dot and end with neither a digit nor each other.
    pub fn new(editor: &mut Editor<'_>, infixes: &[&str]) -> Self {
        let text = &editor.names.text;
        let follows =
            |dot: usize| infixes.iter().any(|infix| infix.bytes().eq(text[dot..].iter().copied().take(infix.len())));
        if !memchr::memchr_iter(b'.', text).any(follows) {
            return Self::default();
        }
        if !editor.names.unlisted.is_empty() {
            editor.touch().list_names();
        }
        let base_of = |&(value, _): &(Value, u32)| {
            let name = editor.name(value);
            let stem = &name[..=name.iter().rposition(|byte| !byte.is_ascii_digit())?];
            let mut likely =
                infixes.iter().filter(|infix| stem.len() < name.len() && infix.as_bytes().last() == stem.last());
            editor.find_value(likely.find_map(|infix| stem.strip_suffix(infix.as_bytes()))?)
        };
        Self { crowded: editor.names.table.iter().filter_map(base_of).collect() }
    }

    /// Names an unnamed value `base` + `infix` + `number`. The parts of a numbered value stay numbered.
    #[inline]
    pub fn name(&self, editor: &mut Editor<'_>, part: impl Into<Value>, base: Value, infix: &str, number: usize) {
        let Some(&super::Local { name: NameSpan { start, len: len @ 1.. }, .. }) = editor.locals.get(base) else {
            return;
        };
        if self.crowded.contains(&base) {
            return editor.name_after(part, base, format_args!("{infix}{number}"));
        }
        let body = editor.touch();
        let (first, text) = (body.names.text.len(), &mut body.names.text);
        text.extend_from_within(start as usize..(start + len) as usize);
        text.extend_from_slice(infix.as_bytes());
        match number {
            ..10 => text.push(b'0' + number as u8),
            _ => text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        }
        body.give_free_name(part.into(), body.span_from(first));
    }
}
