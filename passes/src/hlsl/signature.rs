//! The structs that hold a shader's inputs and outputs.
//!
//! Each element must come back as one element, or DXC would give it other registers than the neighbouring stage has.
//! Elements whose semantic indices interleave were the fields of an array of structs, and are declared so again.

use std::fmt::Write;

use waveopt_ir::dxil::{ComponentType, Interpolation, SemanticKind, SignatureElement};
use waveopt_ir::{Context, Type};

use super::Error;
use super::names::Names;
use super::types::{Class, Language, Ty};

/// The rows of a signature, each of four columns.
pub(super) const ROWS: usize = 32;

/// The members that lead to an element, outermost first, each with its length. One of length 1 is no array.
type Path = Vec<(String, usize)>;

/// One element.
pub(super) struct Port {
    pub id: u32,
    pub kind: SemanticKind,
    pub ty: Ty,
    path: Path,
}

#[derive(Default)]
pub(super) struct Signature {
    /// The name of the struct.
    pub name: String,
    pub ports: Vec<Port>,
}

impl Port {
    /// A row of the element, as a template. A row that is not known is operand 1.
    pub fn member(&self, owner: &str, row: Option<u64>) -> String {
        let rows: usize = self.path.iter().map(|step| step.1).product();
        let (mut text, mut inner) = (owner.to_owned(), rows);
        for (name, length) in &self.path {
            let is_outermost = inner == rows;
            inner /= length;
            _ = match (row, inner) {
                _ if *length == 1 => write!(text, ".{name}"),
                (Some(row), _) => write!(text, ".{name}[{}]", row as usize / inner % length),
                (None, 1) if is_outermost => write!(text, ".{name}[$1]"),
                (None, 1) => write!(text, ".{name}[#1 % {length}u]"),
                (None, _) if is_outermost => write!(text, ".{name}[#1 / {inner}u]"),
                (None, _) => write!(text, ".{name}[#1 / {inner}u % {length}u]"),
            };
        }
        text
    }
}

impl Signature {
    pub fn declare(
        cx: &Context,
        mut elements: &[SignatureElement],
        language: Language,
        wanted: &str,
        names: &mut Names,
        out: &mut String,
    ) -> Result<Signature, Error> {
        let signature = Signature { name: names.global(wanted), ports: Vec::new() };
        let mut declarer = Declarer { cx, language, names, out, signature };
        let (mut scope, mut members) = (Names::default(), String::new());
        while let Some(first) = elements.first() {
            let span = first_index(first)..first.indices.last().copied().unwrap_or(0);
            let is_interleaved = |it: &&SignatureElement| it.name == first.name && span.contains(&first_index(it));
            let group;
            (group, elements) = elements.split_at(1 + elements[1..].iter().take_while(is_interleaved).count());
            let semantic = semantic(cx, first)?;
            let member =
                declarer.member(&rows_in_order(group).ok_or_else(|| scattered(cx, first))?, &mut scope, &[])?;
            _ = writeln!(members, "    {member} : {semantic};");
        }
        if !members.is_empty() {
            _ = writeln!(declarer.out, "struct {} {{\n{members}}};", declarer.signature.name);
        }
        Ok(declarer.signature)
    }
}

fn first_index(element: &SignatureElement) -> u32 {
    element.indices.first().copied().unwrap_or(0)
}

fn scattered(cx: &Context, element: &SignatureElement) -> Error {
    Error::new(format!(
        "no HLSL declaration has the indices {:?} of the semantic {:?}",
        element.indices,
        cx.str(element.name)
    ))
}

fn semantic(cx: &Context, element: &SignatureElement) -> Result<String, Error> {
    let (name, index) = (cx.str(element.name), first_index(element));
    let is_edge = |letter: char| !letter.is_ascii_digit();
    // Any other spelling would no longer match the neighbouring stage, and a macro would expand.
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        || name.starts_with("__")
        || !(name.starts_with(is_edge) && name.ends_with(is_edge))
    {
        return Err(Error::new(format!("the semantic {name:?} cannot be spelled in HLSL")));
    }
    let is_numbered = index > 0 || matches!(element.kind, SemanticKind::Arbitrary | SemanticKind::Target);
    Ok(if is_numbered { format!("{name}{index}") } else { name.to_owned() })
}

/// The element that has each semantic index, if there is no gap between those.
fn rows_in_order(group: &[SignatureElement]) -> Option<Vec<&SignatureElement>> {
    let mut rows: Vec<_> = group.iter().flat_map(|it| it.indices.iter().map(move |&index| (index, it))).collect();
    rows.sort_by_key(|row| row.0);
    let is_dense = rows.len() <= 4 * ROWS
        && group.iter().all(|it| it.indices.len().max(1) == it.rows as usize)
        && rows.windows(2).all(|pair| pair[1].0 - pair[0].0 == 1);
    // Old modules leave out the 0 of a system value.
    is_dense.then(|| if rows.is_empty() { vec![&group[0]] } else { rows.into_iter().map(|row| row.1).collect() })
}

struct Declarer<'a> {
    cx: &'a Context,
    language: Language,
    names: &'a mut Names,
    out: &'a mut String,
    signature: Signature,
}

impl Declarer<'_> {
    /// The type and the declarator of one member that holds these rows. They at least halve with each level.
    fn member(
        &mut self,
        rows: &[&SignatureElement],
        scope: &mut Names,
        outer: &[(String, usize)],
    ) -> Result<String, Error> {
        let (cx, element) = (self.cx, rows[0]);
        let repeats = |&period: &usize| rows.chunks(period).all(|chunk| chunk == &rows[..period]);
        let period = (1..rows.len()).find(repeats).or((rows.len() == 1).then_some(1));
        let period = period.ok_or_else(|| scattered(cx, element))?;
        let name = scope.global(&semantic(cx, element)?.to_ascii_lowercase().replace("sv_", ""));
        let length = rows.len() / period;
        let declarator = if length == 1 { name.clone() } else { format!("{name}[{length}]") };
        let path = [outer, &[(name.clone(), length)]].concat();
        if period == 1 {
            let ty = self.type_of(element)?;
            self.signature.ports.push(Port { id: element.id, kind: element.kind, ty, path });
            return Ok(format!("{}{ty} {declarator}", modifier(element)));
        }
        let (mut rest, mut scope, mut members) = (&rows[..period], Names::default(), String::new());
        while !rest.is_empty() {
            let field = rest.split_off(..field_length(rest)).unwrap_or_default();
            _ = writeln!(members, "    {};", self.member(field, &mut scope, &path)?);
        }
        let ty = self.names.global(&format!("{}_{name}", self.signature.name));
        _ = writeln!(self.out, "struct {ty} {{\n{members}}};");
        Ok(format!("{ty} {declarator}"))
    }

    fn type_of(&self, element: &SignatureElement) -> Result<Ty, Error> {
        use ComponentType::*;
        let scalar = match element.component_type {
            I1 => Type::I1,
            I16 | U16 => Type::I16,
            F16 | SNormF16 | UNormF16 => Type::HALF,
            F32 | SNormF32 | UNormF32 => Type::FLOAT,
            _ => Type::I32,
        };
        let refuse = |problem| Error::new(format!("{}: {problem}", self.cx.str(element.name)));
        let ty = self.language.ty(self.cx, scalar).map_err(refuse)?.times(element.columns.into());
        Ok(if matches!(element.component_type, I16 | I32) { ty.with(Class::Int) } else { ty })
    }
}

/// How many rows the first field of a struct has: the fewest that share no element with the rest.
fn field_length(rows: &[&SignatureElement]) -> usize {
    (1..rows.len()).find(|&length| !rows[length..].iter().any(|row| rows[..length].contains(row))).unwrap_or(rows.len())
}

fn modifier(element: &SignatureElement) -> &'static str {
    match element.interpolation {
        Interpolation::Constant if element.kind == SemanticKind::Arbitrary => "nointerpolation ",
        Interpolation::LinearCentroid => "centroid ",
        Interpolation::LinearNoperspective if element.kind != SemanticKind::Position => "noperspective ",
        Interpolation::LinearNoperspectiveCentroid => "noperspective centroid ",
        Interpolation::LinearSample => "sample ",
        Interpolation::LinearNoperspectiveSample => "noperspective sample ",
        _ => "",
    }
}
