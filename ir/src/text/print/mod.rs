//! Prints a module as the peer of its dialect does: the same layout, numbers and spelling.
//!
//! `survey` first decides every number, so that the text can then be made in parallel pieces.

mod constants;
mod globals;
mod instructions;
mod metadata;
mod survey;
mod types;

use std::io;
use std::ops::Range;

use super::escape::{is_bare, push_quoted};
use crate::{Body, Const, Context, Dialect, Global, HandleMap, Module, Symbol, Type, Value, ValueKind, parallel};
pub use survey::Locals;
use survey::{Numbers, Outline, Survey};

/// Modules with fewer instructions and nodes than this are printed on one thread.
const PARALLEL_ITEMS: usize = 3000;
/// The instructions or nodes in one piece of work.
const PIECE_ITEMS: usize = 1000;
/// The pieces that are held in memory at once.
const PIECES_AT_ONCE: usize = 64;

/// Writes a module's text.
pub fn write(module: &Module, out: &mut dyn io::Write) -> io::Result<()> {
    let survey = Survey::of_module(module);
    let (cx, numbers) = (&module.cx, &survey.numbers);
    let mut pieces = vec![Piece::Header];
    pieces.extend(survey.data.chunks(PIECE_ITEMS).map(Piece::Data));
    let segments: Vec<_> =
        survey.outlines.iter().flat_map(|outline| (0..outline.segments()).map(move |n| (outline, n))).collect();
    pieces.extend(parallel::runs(&segments, PIECE_ITEMS, |(outline, _)| outline.weight()).into_iter().map(Piece::Code));
    pieces.push(Piece::Lists);
    pieces.extend(numbers.node_order.chunks(PIECE_ITEMS).map(Piece::Nodes));
    pieces.push(Piece::Trailer);

    let worth_it = survey.instructions + numbers.node_order.len() >= PARALLEL_ITEMS;
    for batch in pieces.chunks(PIECES_AT_ONCE) {
        let print = |printer: &mut Printer<'_>, piece: &Piece<'_>| {
            printer.piece(module, &survey, piece);
            let next = Vec::with_capacity(printer.out.len().min(1 << 17));
            std::mem::replace(&mut printer.out, next)
        };
        for text in parallel::map_with(batch, worth_it, || Printer::new(cx, Some(numbers)), print) {
            out.write_all(&text)?;
        }
    }
    Ok(())
}

/// A module's text.
pub fn print(module: &Module) -> String {
    let mut text = Vec::new();
    write(module, &mut text).expect("writing to memory succeeds");
    into_string(text)
}

/// The text of one function, in time proportional to it alone. Attributes are spelt out, and metadata is numbered as
/// if the function were the whole module, so the text changes only when the function does.
pub fn print_function(module: &Module, function: Global) -> String {
    let (outline, numbers) = Survey::of_function(module, function);
    let mut printer = Printer::new(&module.cx, Some(&numbers));
    (0..outline.segments()).for_each(|segment| printer.segment(module, &outline, segment));
    into_string(printer.out).trim_start().to_owned()
}

/// For a message: an instruction's line without its metadata, or any other value as an operand with its type.
pub fn describe(cx: &Context, body: &Body, value: impl Into<Value>) -> String {
    let (value, locals) = (value.into(), Locals::of(body));
    let code = Code { body, locals: &locals };
    brief(cx, |printer| match value.as_inst().filter(|&inst| !body.is_erased(inst)) {
        Some(inst) => printer.instruction(code, inst),
        None => printer.typed(code, value),
    })
}

/// For a message: a value as an operand, without its type.
pub fn operand_text(cx: &Context, body: &Body, value: impl Into<Value>) -> String {
    let value = value.into();
    let locals = if value.is_const() || !body.name(value).is_empty() { Locals::default() } else { Locals::of(body) };
    brief(cx, |printer| printer.value(Code { body, locals: &locals }, value))
}

/// For a message: a type.
pub fn type_text(cx: &Context, ty: Type) -> String {
    brief(cx, |printer| printer.ty(ty))
}

/// For a message: a constant, without its type.
pub fn const_text(cx: &Context, constant: Const) -> String {
    brief(cx, |printer| printer.constant(constant))
}

/// For a message: a global's name, with its `@`.
pub fn global_text(cx: &Context, global: Global) -> String {
    brief(cx, |printer| printer.global_name(global))
}

fn brief(cx: &Context, print: impl FnOnce(&mut Printer<'_>)) -> String {
    let mut printer = Printer::new(cx, None);
    print(&mut printer);
    into_string(printer.out)
}

fn into_string(text: Vec<u8>) -> String {
    String::from_utf8(text).expect("the printer escapes every byte that is not text")
}

enum Piece<'a> {
    /// Up to the comdats.
    Header,
    /// Variables and aliases, each with whether it starts its group.
    Data(&'a [(Global, bool)]),
    Code(&'a [(&'a Outline, usize)]),
    /// Attribute groups and named metadata.
    Lists,
    Nodes(&'a [crate::Node]),
    Trailer,
}

/// The function whose instructions are being printed.
#[derive(Clone, Copy)]
struct Code<'a> {
    body: &'a Body,
    locals: &'a Locals,
}

/// Text that was printed before, since types and constants recur.
#[derive(Default)]
struct Remembered {
    text: Vec<u8>,
    types: HandleMap<Type, Range<u32>>,
    constants: HandleMap<Const, Range<u32>>,
}

impl Remembered {
    #[inline]
    fn get(&self, span: &Range<u32>) -> Option<&[u8]> {
        self.text.get(span.start as usize..span.end as usize).filter(|text| !text.is_empty())
    }

    /// What a huge table holds seldom recurs.
    fn is_full(&self) -> bool {
        self.text.len() > 1 << 20
    }

    fn keep(&mut self, text: &[u8]) -> Range<u32> {
        let start = self.text.len() as u32;
        if text.len() <= 1024 && !self.is_full() {
            self.text.extend_from_slice(text);
        }
        start..self.text.len() as u32
    }
}

struct Printer<'a> {
    cx: &'a Context,
    /// `None` in a message, where nothing is remembered and metadata is not numbered.
    numbers: Option<&'a Numbers>,
    /// Whether to write current LLVM's spelling where LLVM 3.7 has another.
    current: bool,
    out: Vec<u8>,
    remembered: Remembered,
}

impl<'a> Printer<'a> {
    fn new(cx: &'a Context, numbers: Option<&'a Numbers>) -> Self {
        Self { cx, numbers, current: cx.dialect == Dialect::Llvm, out: Vec::new(), remembered: Remembered::default() }
    }

    fn piece(&mut self, module: &Module, survey: &Survey, piece: &Piece<'_>) {
        match *piece {
            Piece::Header => self.header(survey),
            Piece::Data(globals) => globals.iter().for_each(|&(global, first)| self.data(global, first)),
            Piece::Code(segments) => {
                segments.iter().for_each(|&(outline, segment)| self.segment(module, outline, segment))
            }
            Piece::Lists => {
                self.attribute_groups(&survey.numbers);
                self.named_metadata();
                self.text_if(!survey.numbers.node_order.is_empty(), "\n");
            }
            Piece::Nodes(nodes) => nodes.iter().for_each(|&node| self.node_definition(node)),
            Piece::Trailer => self.paragraph(&self.cx.header.trailer, |this, &entry| this.symbol(entry)),
        }
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn text_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.text(text);
        }
    }

    /// A word and a space, if there is a word.
    fn word(&mut self, word: Option<&str>) {
        if let Some(word) = word {
            self.text(word);
            self.text(" ");
        }
    }

    #[inline]
    fn number(&mut self, number: impl itoa::Integer) {
        self.text(itoa::Buffer::new().format(number));
    }

    /// A symbol that holds syntax.
    fn symbol(&mut self, symbol: Symbol) {
        self.text(self.cx.str(symbol));
    }

    fn quoted(&mut self, symbol: Symbol) {
        push_quoted(&mut self.out, self.cx.bytes(symbol), self.current);
    }

    #[inline]
    fn name(&mut self, sigil: &str, name: &[u8]) {
        self.text(sigil);
        if is_bare(name) { self.out.extend_from_slice(name) } else { push_quoted(&mut self.out, name, self.current) }
    }

    /// Items with commas between them.
    #[inline]
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.text_if(index > 0, ", ");
            print(self, item);
        }
    }

    /// A blank line and then a line for each item, if there are any.
    fn paragraph<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.text_if(index == 0, "\n");
            print(self, item);
            self.text("\n");
        }
    }

    #[inline]
    fn value(&mut self, code: Code<'_>, value: Value) {
        match value.kind() {
            ValueKind::Const(constant) => self.constant(constant),
            _ => self.local(code, "%", value),
        }
    }

    #[inline]
    fn local(&mut self, code: Code<'_>, sigil: &str, value: Value) {
        match code.body.name(value) {
            [] => {
                self.text(sigil);
                match code.locals.number(code.body, value) {
                    Some(number) => self.number(number),
                    None => self.text("<erased>"),
                }
            }
            name => self.name(sigil, name),
        }
    }

    #[inline]
    fn typed(&mut self, code: Code<'_>, value: Value) {
        self.ty(code.body.value_type(self.cx, value));
        self.text(" ");
        self.value(code, value);
    }
}
