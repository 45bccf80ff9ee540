//! Builds a module from bitcode.
//!
//! The reader guarantees what the data model takes for granted: every id names something of the right kind, every block
//! ends in a terminator, and types and constants are finite. Whether the module is valid is the verifier's question.

mod attributes;
mod body;
mod constants;
mod globals;
mod instruction;
mod metadata;
mod types;

use super::error::{ReadError, Result, ensure, fault};
use super::records::{Fields, IdentificationRecord, Record, block};
use super::stream::{Entry, StreamReader};
use crate::{Context, Dialect, Module, Type, Value};

/// How deep types, and constants, may nest.
const MOST_DEPTH: u32 = crate::text::MAX_NESTING as u32;

/// Reads a module of DXIL's bitcode. It is not verified.
pub fn read(bytes: &[u8]) -> Result<Module, ReadError> {
    if bytes.starts_with(&super::WRAPPER_MAGIC) {
        return Err(ReadError::new(0, newer_bitcode("").cause()));
    }
    let stream = StreamReader::new(bytes).map_err(|fault| ReadError::new(0, fault.cause()))?;
    let mut input = Input { stream, operands: Vec::new(), revisited: None };
    let module = read_file(&mut input);
    module.map_err(|fault| ReadError::new(input.revisited.unwrap_or(input.stream.offset()), fault.cause()))
}

fn read_file(input: &mut Input<'_>) -> Result<Module> {
    match input.next()? {
        Entry::Block(block::MODULE) => globals::read_module(input, Module::new(Context::new(Dialect::Dxil))),
        Entry::Block(block::IDENTIFICATION) => match input.next_record()? {
            Some(IdentificationRecord::Producer { name }) => Err(newer_bitcode(&format!(" ({})", name.escape_ascii()))),
            None => Err(newer_bitcode("")),
        },
        _ => Err(fault!("the bitcode does not start with a module")),
    }
}

fn newer_bitcode(producer: &str) -> super::error::Fault {
    fault!("this bitcode is from a newer LLVM{producer} than DXIL's 3.7: run `llvm-dis` on it and pass the text")
}

/// The stream, with its latest record.
struct Input<'a> {
    stream: StreamReader<'a>,
    operands: Vec<u64>,
    /// The offset of an earlier record that is being resolved, which an error then names.
    revisited: Option<usize>,
}

impl Input<'_> {
    #[inline]
    fn next(&mut self) -> Result<Entry> {
        self.revisited = None;
        self.stream.next(&mut self.operands)
    }

    /// The code of the next record of a block, skipping any blocks inside it.
    fn next_code(&mut self) -> Result<Option<u32>> {
        loop {
            match self.next()? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => self.stream.skip_block()?,
                Entry::End => return Ok(None),
            }
        }
    }

    fn next_record<R: Record>(&mut self) -> Result<Option<R>> {
        self.next_code()?.map(|code| self.decode(code, 0)).transpose()
    }

    #[inline]
    fn decode<R: Record>(&self, code: u32, next_value: u32) -> Result<R> {
        R::decode(code, Fields::new(&self.operands, next_value))
    }
}

/// What the ids of a module stand for. A function adds its own values and metadata, which go when it ends.
#[derive(Default)]
struct Tables {
    types: Vec<Type>,
    values: Vec<Value>,
    attributes: attributes::AttributeTable,
    extents: constants::Extents,
    metadata: metadata::MetadataTable,
}

#[inline]
fn lookup<T: Copy>(table: &[T], id: u32, what: &str) -> Result<T> {
    table.get(id as usize).copied().ok_or_else(|| fault!("{what} {id} is not defined"))
}

impl Tables {
    #[inline]
    fn ty(&self, id: u32) -> Result<Type> {
        lookup(&self.types, id, "type")
    }

    fn constant(&self, id: u32) -> Result<crate::Const> {
        lookup(&self.values, id, "value")?.as_const().ok_or_else(|| fault!("value {id} is not a constant"))
    }
}

/// How much text a type or a constant takes. Bitcode shares what text repeats, so a few records can stand for more
/// text than any machine holds.
#[derive(Clone, Copy)]
struct Extent {
    depth: u32,
    size: u32,
}

impl Extent {
    const LEAF: Self = Self { depth: 1, size: 1 };

    /// Adds one part of a `what`, whose size may be up to `most`.
    fn include(&mut self, part: Self, what: &str, most: u32) -> Result<()> {
        *self = Self { depth: self.depth.max(part.depth + 1), size: self.size + part.size };
        ensure!(self.depth <= MOST_DEPTH, "a {what} is nested more than {MOST_DEPTH} deep");
        ensure!(self.size <= most, "a {what} has more than {most} parts when written out");
        Ok(())
    }
}
