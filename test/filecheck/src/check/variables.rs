//! Variables: their names while a file is read, and their values while it is matched.

use rustc_hash::FxHashMap;

use super::format::Format;
use crate::diagnostic::{SyntaxError, refuse};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct VariableId(usize);

#[derive(Debug)]
pub(super) struct Variable {
    pub name: String,
    /// Whether a `[[NAME:regex]]` or a `-D` has been read for it.
    pub is_string: bool,
    /// Set once the name has been used or defined as a number.
    pub format: Option<Format>,
    /// The line of the numeric definition that introduced it.
    pub introduced_on: Option<usize>,
}

/// Every variable that a check file names.
#[derive(Debug, Default)]
pub(super) struct Variables {
    ids: FxHashMap<String, VariableId>,
    all: Vec<Variable>,
}

impl Variables {
    pub fn entry(&mut self, name: &str) -> (VariableId, &mut Variable) {
        let id = self.ids.get(name).copied().unwrap_or_else(|| {
            let id = VariableId(self.all.len());
            self.ids.insert(name.to_owned(), id);
            self.all.push(Variable { name: name.to_owned(), is_string: false, format: None, introduced_on: None });
            id
        });
        (id, &mut self.all[id.0])
    }

    pub fn name(&self, id: VariableId) -> &str {
        &self.all[id.0].name
    }

    pub fn define_string<'t>(&mut self, name: &'t str) -> Result<VariableId, SyntaxError<'t>> {
        if name.starts_with('@') || !split_name(name)?.1.is_empty() {
            return refuse(name, "a variable's name is letters, digits and '_', after an optional '$'");
        }
        let (id, variable) = self.entry(name);
        if variable.format.is_some() {
            return refuse(name, format!("'{name}' is already a numeric variable"));
        }
        variable.is_string = true;
        Ok(id)
    }
}

/// Splits a variable's name, with its `$` or `@`, from the start of `text`.
pub(super) fn split_name(text: &str) -> Result<(&str, &str), SyntaxError<'_>> {
    let body = text.strip_prefix(['$', '@']).unwrap_or(text);
    if !body.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        return refuse(text, "expected a variable's name, which starts with a letter or '_'");
    }
    let rest = body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    Ok(text.split_at(text.len() - rest.len()))
}

#[derive(Debug, Clone)]
pub(super) enum Value {
    Text(Vec<u8>),
    Number(i128),
}

/// The variables' current values.
#[derive(Debug, Clone, Default)]
pub(super) struct Values {
    by_id: Vec<Option<Value>>,
    /// Those that have a value, so that leaving a scope does not visit every variable of the file.
    assigned: Vec<VariableId>,
}

impl Values {
    pub fn get(&self, id: VariableId) -> Option<&Value> {
        self.by_id.get(id.0)?.as_ref()
    }

    pub fn set(&mut self, id: VariableId, value: Value) {
        if self.by_id.len() <= id.0 {
            self.by_id.resize(id.0 + 1, None);
        }
        if self.by_id[id.0].replace(value).is_none() {
            self.assigned.push(id);
        }
    }

    pub fn forget_locals(&mut self, variables: &Variables) {
        for id in self.assigned.drain(..).filter(|&id| !variables.name(id).starts_with('$')) {
            self.by_id[id.0] = None;
        }
    }
}
