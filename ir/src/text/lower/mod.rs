//! Turns statements into a module.
//!
//! Anything may be used before it is defined, so the kinds of statement are taken in the order in which they depend on
//! each other: types, the names of globals, metadata, the rest of each global, and last the bodies.

mod attributes;
mod body;
mod calls;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod numbered;
mod outline;
mod types;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::error::{Fault, Result, fail};
use super::escape::unescape;
use super::scan::{Scanned, Statement};
use super::syntax::{Rule, Syntax};
use crate::{Comdat, Context, Dialect, Global, Module, Symbol, Type, parallel};
use numbered::Numbered;

/// Modules with fewer statements than this are lowered on one thread.
const PARALLEL_STATEMENTS: usize = 2000;

/// A global, function or alias, with the statements of its body.
#[derive(Clone, Copy)]
struct GlobalSyntax<'a> {
    header: Syntax<'a>,
    /// From after the opening brace to the closing one, which is included.
    body: &'a [Statement<'a>],
}

/// The top-level statements, by kind.
#[derive(Default)]
struct TopLevel<'a> {
    header: Vec<Syntax<'a>>,
    types: Vec<Syntax<'a>>,
    globals: Vec<GlobalSyntax<'a>>,
    groups: Vec<Syntax<'a>>,
    nodes: Vec<&'a Statement<'a>>,
    named_nodes: Vec<Syntax<'a>>,
}

/// What the names and numbers of the top level stand for.
struct Scope<'a> {
    source: &'a Scanned<'a>,
    /// By the handle that the name has as a struct. It maps to another type where the name is only an alias.
    types: FxHashMap<Type, Type>,
    /// By the index of the [`Global`].
    globals: &'a [GlobalSyntax<'a>],
    numbered_globals: Numbered<Global>,
    groups: Numbered<attributes::Group<'a>>,
    nodes: Numbered<metadata::Slot<'a>>,
    /// False while the globals are being declared, when a constant is lowered only to learn its type.
    declared: bool,
}

/// What one thread remembers, mostly by the text that it came from.
#[derive(Default)]
struct Cache<'a> {
    types: FxHashMap<&'a str, Type>,
    constants: FxHashMap<(Type, &'a str), crate::Const>,
    attributes: FxHashMap<&'a str, attributes::Qualifiers>,
    signatures: calls::Signatures,
    schemas: FxHashMap<usize, crate::Schema>,
    kinds: FxHashMap<&'a str, Symbol>,
    attachments: FxHashMap<smallvec::SmallVec<[(Symbol, crate::Node); 2]>, crate::Attachments>,
    outlines: FxHashMap<Global, outline::BlockNames>,
    /// The blocks that `blockaddress` constants named.
    addresses: Vec<(Global, crate::Block)>,
    depth: usize,
}

/// Lowers what does not depend on a function: types, constants, attributes and metadata.
struct Lowering<'a, 'l> {
    cx: &'l Context,
    scope: &'l Scope<'a>,
    cache: &'l mut Cache<'a>,
}

pub(super) fn module(source: &Scanned<'_>) -> Result<Module> {
    let top = TopLevel::sort(source)?;
    let evidence = source.evidence;
    let newer = evidence.newer || evidence.opaque_pointers;
    let dialect = match (newer, evidence.typed_pointers) {
        (true, _) => Dialect::Llvm,
        (false, true) => Dialect::Dxil,
        (false, false) => Dialect::Neutral,
    };
    let typed_pointers = !evidence.opaque_pointers && (evidence.typed_pointers || !newer);
    let mut cx = top.context(source, dialect, typed_pointers)?;
    if cx.has_dxil_triple() && dialect == Dialect::Neutral {
        cx.dialect = Dialect::Dxil;
    }
    let may_be_opaque = typed_pointers && !cx.has_dxil_triple();
    top.lower(source, cx).or_else(|fault| {
        // Current LLVM reads `T*` as `ptr`, so it accepts a file whose pointee types disagree.
        let as_opaque = || top.lower(source, top.context(source, Dialect::Llvm, false)?);
        if may_be_opaque { as_opaque().map_err(|_| fault) } else { Err(fault) }
    })
}

/// The text of each instruction, or else of the global. Handles are given in the order of the text.
pub(super) fn places<'a>(
    source: &'a Scanned<'a>,
    wanted: impl Iterator<Item = (Global, Option<crate::Inst>)>,
) -> Result<Vec<&'a str>> {
    let top = TopLevel::sort(source)?;
    let place = |(global, inst): (Global, Option<crate::Inst>)| {
        let Some(syntax) = top.globals.get(global.index()) else { return &source.text()[..0] };
        let mut instructions = syntax.body.iter().filter(|statement| statement.rule() == Rule::instruction);
        inst.and_then(|inst| instructions.nth(inst.index())).map_or(syntax.header, |found| source.syntax(found)).text()
    };
    Ok(wanted.map(place).collect())
}

impl<'a> TopLevel<'a> {
    fn sort(source: &'a Scanned<'a>) -> Result<Self> {
        let mut top = Self::default();
        let mut rest = &source.statements[..];
        while let Some((statement, after)) = rest.split_first() {
            rest = after;
            let syntax = source.syntax(statement);
            match syntax.rule() {
                Rule::node_definition => top.nodes.push(statement),
                Rule::function if syntax.child(Rule::function_start).is_some() => {
                    let in_body = |rule| matches!(rule, Rule::instruction | Rule::label | Rule::use_list_order);
                    let end = rest.iter().position(|statement| !in_body(statement.rule()));
                    let Some(end) = end.filter(|&end| rest[end].rule() == Rule::function_end) else {
                        fail!(syntax, "this function has no closing `}}`");
                    };
                    top.globals.push(GlobalSyntax { header: syntax, body: &rest[..=end] });
                    rest = &rest[end + 1..];
                }
                Rule::function | Rule::global => top.globals.push(GlobalSyntax { header: syntax, body: &[] }),
                Rule::instruction if syntax.child(Rule::type_definition).is_some() => top.types.push(syntax),
                Rule::instruction | Rule::label | Rule::function_end => fail!(syntax, "this is outside any function"),
                Rule::attribute_group => top.groups.push(syntax),
                Rule::named_nodes => top.named_nodes.push(syntax),
                _ => top.header.push(syntax),
            }
        }
        Ok(top)
    }

    /// A context with the lines that depend on nothing.
    fn context(&self, source: &Scanned<'a>, dialect: Dialect, typed_pointers: bool) -> Result<Context> {
        let mut cx = Context::with_pointers(dialect, typed_pointers);
        let first_line = source.text().strip_prefix("; ModuleID = '").and_then(|rest| rest.lines().next());
        let module_id = first_line.and_then(|rest| rest.trim_end().strip_suffix('\''));
        cx.header.module_id = module_id.map(String::from);
        let (mut triple, mut layout) = (None, None);
        for &line in &self.header {
            let mut parts = line.children();
            match line.rule() {
                Rule::platform => match (parts.expect().text(), parts.expect().text()) {
                    ("triple", string) => triple = Some(cx.symbol(source.bytes(string)?)),
                    ("datalayout", string) => layout = Some(string),
                    (_, string) => cx.header.source_filename = Some(cx.symbol(source.bytes(string)?)),
                },
                Rule::module_asm => {
                    let text = source.bytes(parts.expect().text())?;
                    let lines: Vec<_> = text.split(|&byte| byte == b'\n').map(|line| cx.symbol(line)).collect();
                    cx.header.assembly.extend(lines);
                }
                Rule::comdat_definition => {
                    let name = cx.symbol(source.bytes(&parts.expect().text()[1..])?);
                    let comdat = Comdat { selection: cx.symbol(parts.expect().text()) };
                    if cx.header.comdats.insert(name, comdat).is_some() {
                        fail!(line.first(), "`{}` is defined twice", line.first().text());
                    }
                }
                Rule::summary_entry => {
                    let entry = cx.symbol(line.text().trim_end());
                    cx.header.trailer.push(entry);
                }
                _ => {}
            }
        }
        let triple = triple.map(|triple| cx.str(triple).to_owned());
        let layout_bytes = layout.map(|string| source.bytes(string)).transpose()?;
        cx.set_platform(triple.as_deref(), layout_bytes.as_deref().map(String::from_utf8_lossy).as_deref())
            .map_err(|error| Fault::new(layout.unwrap_or(source.text()), error.to_string()))?;
        Ok(cx)
    }

    fn lower(&'a self, source: &'a Scanned<'a>, mut cx: Context) -> Result<Module> {
        let mut scope = Scope {
            source,
            types: FxHashMap::default(),
            globals: &self.globals,
            numbered_globals: Numbered::default(),
            groups: attributes::groups(&self.groups)?,
            nodes: metadata::slots(source, &self.nodes)?,
            declared: false,
        };
        let mut cache = Cache::default();
        types::define(&cx, &mut scope, &mut cache, &self.types)?;
        globals::declare(&mut cx, &mut scope, &mut cache)?;
        scope.declared = true;
        cache.constants.clear();
        Lowering { cx: &cx, scope: &scope, cache: &mut cache }.define_nodes()?;
        for &list in &self.named_nodes {
            let (name, nodes) = Lowering { cx: &cx, scope: &scope, cache: &mut cache }.named_nodes(list)?;
            cx.named_metadata.entry(name).or_default().extend(nodes);
        }

        let globals: Vec<Global> = cx.globals().collect();
        let runs = parallel::runs(&globals, 500, |global| self.globals[global.index()].body.len() + 4);
        let worth_it = source.statements.len() >= PARALLEL_STATEMENTS;
        let results = parallel::map_with(&runs, worth_it, Cache::default, |cache, run| -> Result<_> {
            let mut lowering = Lowering { cx: &cx, scope: &scope, cache };
            let define = |&global: &Global| Ok((global, lowering.global(global)?, lowering.body(global)?));
            Ok((run.iter().map(define).collect::<Result<Vec<_>>>()?, std::mem::take(&mut cache.addresses)))
        });
        let mut module = Module::new(cx);
        for result in results {
            let (definitions, addresses) = result?;
            cache.addresses.extend(addresses);
            for (global, data, body) in definitions {
                *module.cx.global_mut(global) = data;
                body.into_iter().for_each(|body| module.set_body(body));
            }
        }
        for (function, block) in cache.addresses {
            module.edit(function).into_iter().for_each(|mut editor| editor.mark_address_taken(block));
        }
        module.commit_declarations();
        Ok(module)
    }
}

impl Scanned<'_> {
    /// The bytes of a name without its sigil, or of a string with its quotes.
    #[inline]
    fn bytes<'t>(&self, text: &'t str) -> Result<Cow<'t, [u8]>> {
        let Some(quoted) = text.strip_prefix('"') else { return Ok(Cow::Borrowed(text.as_bytes())) };
        if self.lossy
            && let Some(place) = quoted.find(char::REPLACEMENT_CHARACTER)
        {
            fail!(
                quoted[place..],
                "this string has a byte that is not valid text: write it as an escape, such as `\\E9`"
            );
        }
        Ok(unescape(&quoted[..quoted.len() - 1]))
    }
}

impl Lowering<'_, '_> {
    /// Interns a name without its sigil, or a string with its quotes.
    fn symbol(&self, text: &str) -> Result<Symbol> {
        Ok(self.cx.symbol(self.scope.source.bytes(text)?))
    }

    /// Runs one step down into something nested.
    fn nested<T>(&mut self, at: &str, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.cache.depth >= super::MAX_NESTING {
            fail!(at, "this nests deeper than the limit of {}", super::MAX_NESTING);
        }
        self.cache.depth += 1;
        let result = step(self);
        self.cache.depth -= 1;
        result
    }

    /// A type in backticks, for a message.
    fn shown(&self, ty: Type) -> String {
        format!("`{}`", super::type_text(self.cx, ty))
    }
}

/// A run of digits as a number of the wanted size.
fn count<T: std::str::FromStr>(digits: &str) -> Result<T> {
    digits.trim().parse().map_err(|_| Fault::new(digits, format!("`{digits}` is not a number that fits here")))
}

fn alignment(digits: &str) -> Result<Option<crate::Align>> {
    match count(digits)? {
        0 => Ok(None),
        bytes => match crate::Align::new(bytes) {
            None => fail!(digits, "an alignment is a power of two up to 4294967296"),
            align => Ok(align),
        },
    }
}
