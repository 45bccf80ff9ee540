//! The records of debug metadata, described once for the reader and the writer.
//!
//! A record is a "distinct" bit and then every field in a fixed order. The data model holds a node as the text does:
//! fields by name, in another order, and without those that have their default.

use smallvec::SmallVec;

use super::dwarf::{self, Names};
use super::error::{Result, ensure, fault};
use crate::{Context, Md, Node, NodeData, Schema, SchemaData};

/// How a field's number is shown.
#[derive(Clone, Copy)]
enum Form {
    Unsigned,
    Signed,
    /// Signed, with the sign in the low bit.
    Rotated,
    Bool,
    Named(&'static Names),
    Flags,
    /// The id of a string, plus one. Zero is the empty string.
    Text,
    /// The id of any metadata, plus one.
    Reference,
}

#[derive(Clone, Copy)]
struct Field {
    key: &'static str,
    /// Its place in the record.
    place: usize,
    form: Form,
    /// Its number when the text leaves it out.
    default: u64,
    /// Whether the text shows even the default.
    always: bool,
}

impl Field {
    const fn always(self) -> Self {
        Self { always: true, ..self }
    }

    const fn or(self, default: u64) -> Self {
        Self { default, ..self }
    }
}

const fn field(key: &'static str, place: usize, form: Form) -> Field {
    Field { key, place, form, default: 0, always: false }
}

const fn number(key: &'static str, place: usize) -> Field {
    field(key, place, Form::Unsigned)
}

const fn text(key: &'static str, place: usize) -> Field {
    field(key, place, Form::Text)
}

const fn link(key: &'static str, place: usize) -> Field {
    field(key, place, Form::Reference)
}

const fn boolean(key: &'static str, place: usize) -> Field {
    field(key, place, Form::Bool).always()
}

const TAG: Field = field("tag", 1, Form::Named(&dwarf::TAGS));

/// One kind of node.
pub(super) struct Layout {
    pub(super) code: u32,
    kind: &'static str,
    /// In the order of the text.
    fields: &'static [Field],
}

pub(super) const LOCATION: &Layout = &LAYOUTS[0];
const LOCAL_VARIABLE: u32 = 28;
/// Holds any number of unnamed numbers instead of fields.
const EXPRESSION: u32 = 29;

#[rustfmt::skip]
const LAYOUTS: &[Layout] = &[
    Layout { code: 7, kind: "DILocation", fields: &[
        number("line", 1).always(), number("column", 2), link("scope", 3).always(), link("inlinedAt", 4),
    ] },
    Layout { code: 13, kind: "DISubrange", fields: &[
        field("count", 1, Form::Signed).always(), field("lowerBound", 2, Form::Rotated),
    ] },
    Layout { code: 14, kind: "DIEnumerator", fields: &[
        text("name", 2).always(), field("value", 1, Form::Rotated).always(),
    ] },
    Layout { code: 15, kind: "DIBasicType", fields: &[
        TAG.or(dwarf::TAG_BASE_TYPE), text("name", 2), number("size", 3), number("align", 4),
        field("encoding", 5, Form::Named(&dwarf::ENCODINGS)),
    ] },
    Layout { code: 16, kind: "DIFile", fields: &[text("filename", 1).always(), text("directory", 2).always()] },
    Layout { code: 17, kind: "DIDerivedType", fields: &[
        TAG.always(), text("name", 2), link("scope", 5), link("file", 3), number("line", 4),
        link("baseType", 6).always(), number("size", 7), number("align", 8), number("offset", 9),
        field("flags", 10, Form::Flags), link("extraData", 11),
    ] },
    Layout { code: 18, kind: "DICompositeType", fields: &[
        TAG.always(), text("name", 2), link("scope", 5), link("file", 3), number("line", 4), link("baseType", 6),
        number("size", 7), number("align", 8), number("offset", 9), field("flags", 10, Form::Flags),
        link("elements", 11), field("runtimeLang", 12, Form::Named(&dwarf::LANGUAGES)), link("vtableHolder", 13),
        link("templateParams", 14), text("identifier", 15),
    ] },
    Layout { code: 19, kind: "DISubroutineType", fields: &[field("flags", 1, Form::Flags), link("types", 2).always()] },
    Layout { code: 20, kind: "DICompileUnit", fields: &[
        field("language", 1, Form::Named(&dwarf::LANGUAGES)), link("file", 2).always(), text("producer", 3),
        boolean("isOptimized", 4), text("flags", 5), number("runtimeVersion", 6).always(),
        text("splitDebugFilename", 7), number("emissionKind", 8).always(), link("enums", 9), link("retainedTypes", 10),
        link("subprograms", 11), link("globals", 12), link("imports", 13), number("dwoId", 14),
    ] },
    Layout { code: 21, kind: "DISubprogram", fields: &[
        text("name", 2), text("linkageName", 3), link("scope", 1).always(), link("file", 4), number("line", 5),
        link("type", 6), boolean("isLocal", 7), boolean("isDefinition", 8).or(1), number("scopeLine", 9),
        link("containingType", 10), field("virtuality", 11, Form::Named(&dwarf::VIRTUALITIES)),
        number("virtualIndex", 12), field("flags", 13, Form::Flags), boolean("isOptimized", 14), link("function", 15),
        link("templateParams", 16), link("declaration", 17), link("variables", 18),
    ] },
    Layout { code: 22, kind: "DILexicalBlock", fields: &[
        link("scope", 1).always(), link("file", 2), number("line", 3), number("column", 4),
    ] },
    Layout { code: 23, kind: "DILexicalBlockFile", fields: &[
        link("scope", 1).always(), link("file", 2), number("discriminator", 3).always(),
    ] },
    Layout { code: 24, kind: "DINamespace", fields: &[
        text("name", 3), link("scope", 1).always(), link("file", 2), number("line", 4),
    ] },
    Layout { code: 25, kind: "DITemplateTypeParameter", fields: &[text("name", 1), link("type", 2).always()] },
    Layout { code: 26, kind: "DITemplateValueParameter", fields: &[
        TAG.or(dwarf::TAG_TEMPLATE_VALUE), text("name", 2), link("type", 3), link("value", 4).always(),
    ] },
    Layout { code: 27, kind: "DIGlobalVariable", fields: &[
        text("name", 2), text("linkageName", 3), link("scope", 1).always(), link("file", 4), number("line", 5),
        link("type", 6), boolean("isLocal", 7), boolean("isDefinition", 8).or(1), link("variable", 9),
        link("declaration", 10),
    ] },
    Layout { code: LOCAL_VARIABLE, kind: "DILocalVariable", fields: &[
        TAG.always(), text("name", 3), number("arg", 7), link("scope", 2).always(), link("file", 4), number("line", 5),
        link("type", 6), field("flags", 8, Form::Flags),
    ] },
    Layout { code: EXPRESSION, kind: "DIExpression", fields: &[] },
    Layout { code: 31, kind: "DIImportedEntity", fields: &[
        TAG.always(), text("name", 5), link("scope", 2).always(), link("entity", 3), number("line", 4),
    ] },
    Layout { code: 32, kind: "DIModule", fields: &[
        link("scope", 1).always(), text("name", 2), text("configMacros", 3), text("includePath", 4),
        text("isysroot", 5),
    ] },
];

/// A location's scope cannot be null, so its record alone stores that id without adding one.
pub(super) const LOCATION_SCOPE: usize = 3;

impl Form {
    fn show(self, cx: &Context, number: u64) -> Md {
        let word = |text: &str| Md::Word(cx.symbol(text));
        let integer = |value: i128| u32::try_from(value).map_or_else(|_| word(&value.to_string()), Md::Int);
        let name = match self {
            Self::Signed => return integer((number as i64).into()),
            Self::Rotated => return integer(((number >> 1) as i64 ^ -((number & 1) as i64)).into()),
            Self::Bool => return word(if number == 0 { "false" } else { "true" }),
            Self::Named(names) => names.name(number),
            Self::Flags => dwarf::flags_text(number),
            Self::Unsigned | Self::Text | Self::Reference => None,
        };
        name.map_or_else(|| integer(number.into()), |name| word(&name))
    }

    fn parse(self, cx: &Context, md: Md) -> Option<u64> {
        let value: i128 = match (self, md) {
            (_, Md::Int(number)) => number.into(),
            (Self::Bool, Md::Word(word)) => cx.str(word).parse::<bool>().ok()?.into(),
            (Self::Flags, Md::Word(word)) => dwarf::parse_flags(cx.str(word))?.into(),
            (Self::Named(names), Md::Word(word)) => names.number(cx.str(word)).or_else(|| cx.md_uint(md))?.into(),
            (_, Md::Word(word)) => cx.str(word).parse().ok()?,
            _ => return None,
        };
        match self {
            Self::Signed => i64::try_from(value).ok().map(|value| value as u64),
            Self::Rotated => i64::try_from(value).ok().map(|value| (value << 1 ^ value >> 63) as u64),
            _ => value.try_into().ok(),
        }
    }
}

/// The schemas made so far, by record code and the set of fields that are shown.
pub(super) type Schemas = rustc_hash::FxHashMap<(u32, u32), Schema>;

impl Layout {
    pub(super) fn with_code(code: u32) -> Option<&'static Self> {
        LAYOUTS.iter().find(|layout| layout.code == code)
    }

    pub(super) fn of(cx: &Context, node: Node) -> Result<&'static Self> {
        let kind = cx.node_kind(node).unwrap_or("{}");
        LAYOUTS.iter().find(|layout| layout.kind == kind).ok_or_else(|| fault!("DXIL has no !{kind}"))
    }

    /// The ids, plus one, of the metadata that a record refers to.
    pub(super) fn references<'a>(&'a self, record: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
        let fields = self.fields.iter().filter(|field| matches!(field.form, Form::Text | Form::Reference));
        fields.filter_map(|field| record.get(field.place).copied())
    }

    /// The node that a record describes. `resolve` gives the metadata for an id plus one.
    pub(super) fn decode(
        &self,
        cx: &Context,
        record: &[u64],
        schemas: &mut Schemas,
        resolve: impl Fn(u64) -> Result<Md>,
    ) -> Result<NodeData> {
        let complete = record.len() == self.fields.len() + 1 || self.code == EXPRESSION && !record.is_empty();
        ensure!(complete, "a !{} record has {} operands", self.kind, record.len());
        let (mut operands, mut shown) = (SmallVec::<[Md; 18]>::new(), 0);
        for (index, field) in self.fields.iter().enumerate() {
            let number = record[field.place];
            let is_parameter_number =
                self.code == LOCAL_VARIABLE && field.key == "arg" && record[TAG.place] != dwarf::TAG_AUTO_VARIABLE;
            if number == field.default && !field.always && !is_parameter_number {
                continue;
            }
            shown |= 1 << index;
            operands.push(match field.form {
                Form::Reference => resolve(number)?,
                Form::Text => match resolve(number)? {
                    Md::Null => Md::String(cx.symbol("")),
                    text @ Md::String(_) => text,
                    _ => return Err(fault!("the {} of a !{} is not a string", field.key, self.kind)),
                },
                form => form.show(cx, number),
            });
        }
        if self.code == EXPRESSION {
            operands.extend(show_expression(cx, &record[1..]));
        }
        let schema = *schemas.entry((self.code, shown)).or_insert_with(|| {
            let fields = self.fields.iter().enumerate().filter(|(index, _)| shown >> index & 1 == 1);
            let keys = fields.map(|(_, field)| cx.symbol(field.key)).collect();
            cx.intern_schema(SchemaData { kind: cx.symbol(self.kind), keys })
        });
        Ok(NodeData { distinct: record[0] != 0, schema: Some(schema), operands: operands[..].into() })
    }

    /// Fills `record` for a node of this kind. `id` gives any metadata's id plus one.
    pub(super) fn encode(&self, cx: &Context, node: Node, record: &mut Vec<u64>, id: impl Fn(Md) -> u64) -> Result<()> {
        let data = cx.node(node);
        record.clear();
        record.resize(self.fields.len() + 1, data.distinct.into());
        self.fields.iter().for_each(|field| record[field.place] = field.default);
        let keys = data.schema.map_or(&[][..], |schema| &cx.schema(schema).keys);
        for (index, &value) in data.operands.iter().enumerate() {
            let Some(key) = keys.get(index).map(|&key| cx.str(key)) else {
                let number = Form::Named(&dwarf::OPERATIONS).parse(cx, value).filter(|_| self.code == EXPRESSION);
                record.push(number.ok_or_else(|| fault!("a !{} holds an operation that DXIL lacks", self.kind))?);
                continue;
            };
            let field = self.fields.iter().find(|field| field.key == key);
            let field = field.ok_or_else(|| fault!("DXIL's !{} has no field `{key}`", self.kind))?;
            let number = match (field.form, value) {
                (Form::Text, Md::String(text)) if cx.bytes(text).is_empty() => Some(0),
                (Form::Text, Md::String(_)) => Some(id(value)),
                (Form::Reference, Md::Int(_) | Md::Word(_)) | (Form::Text, _) => None,
                (Form::Reference, _) => Some(id(value)),
                (form, _) => form.parse(cx, value),
            };
            record[field.place] =
                number.ok_or_else(|| fault!("the `{key}` of a !{} has a value that DXIL lacks", self.kind))?;
        }
        Ok(())
    }
}

/// Names the operations of a well-formed expression. Any other is shown as bare numbers.
fn show_expression<'a>(cx: &'a Context, numbers: &'a [u64]) -> impl Iterator<Item = Md> + 'a {
    let (mut is_operation, mut place) = (vec![false; numbers.len()], 0);
    while place < numbers.len() {
        is_operation[place] = true;
        place += match numbers[place..] {
            [dwarf::OP_DEREF, ..] => 1,
            [dwarf::OP_PLUS, _, ..] => 2,
            [dwarf::OP_BIT_PIECE, _, _] => 3,
            _ => {
                is_operation.fill(false);
                break;
            }
        };
    }
    let form = |is_operation| if is_operation { Form::Named(&dwarf::OPERATIONS) } else { Form::Unsigned };
    numbers.iter().zip(is_operation).map(move |(&number, is_operation)| form(is_operation).show(cx, number))
}
