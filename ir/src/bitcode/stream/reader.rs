//! Reads a bitstream one entry at a time. Every number it returns costs the input a bounded share of its bits.

use super::bits::BitReader;
use super::*;
use crate::bitcode::error::{Result, ensure, fault};

/// Literals take no bits, so an abbreviation of unlimited length would let a small file stand for a huge one.
const MOST_ABBREVIATION_FIELDS: u64 = 32;
/// LLVM 3.7 has 19 kinds of block. Abbreviations for others can go unrecorded, since those blocks are skipped.
const KNOWN_BLOCKS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    /// A block with this id has been entered.
    Block(u32),
    /// A record with this code.
    Record(u32),
    /// The current block has been left.
    End,
}

struct Scope {
    block: u32,
    id_width: u32,
    /// The bit at which the block says it ends.
    end: u64,
    /// How many of the block kind's shared abbreviations were defined on entry; its own come after those.
    shared: usize,
    own: Vec<Abbreviation>,
}

pub(crate) struct StreamReader<'a> {
    bits: BitReader<'a>,
    scope: Scope,
    outer: Vec<Scope>,
    shared: [Vec<Abbreviation>; KNOWN_BLOCKS],
    /// The block kind that a block-info block is describing.
    described: Option<u64>,
    entry_start: u64,
}

impl<'a> StreamReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self> {
        ensure!(bytes.starts_with(&MAGIC), "this is not LLVM bitcode, which starts with 'BC' C0 DE");
        let mut bits = BitReader::new(bytes);
        bits.skip(32)?;
        let scope = Scope { block: u32::MAX, id_width: OUTER_ID_WIDTH, end: 0, shared: 0, own: Vec::new() };
        Ok(Self { bits, scope, outer: Vec::new(), shared: Default::default(), described: None, entry_start: 0 })
    }

    /// The byte in which the latest entry starts.
    pub(crate) fn offset(&self) -> usize {
        (self.entry_start / 8) as usize
    }

    /// How many bits of the current block are unread: a bound on any count that the block declares.
    pub(crate) fn bits_left_in_block(&self) -> u64 {
        self.scope.end.saturating_sub(self.bits.position())
    }

    /// Reads the next entry, and a record's numbers into `operands`. Abbreviations are dealt with here.
    pub(crate) fn next(&mut self, operands: &mut Vec<u64>) -> Result<Entry> {
        loop {
            self.entry_start = self.bits.position();
            operands.clear();
            let in_block_info = self.scope.block == BLOCK_INFO;
            let code = match self.bits.fixed(self.scope.id_width)? {
                END_BLOCK if in_block_info => {
                    self.exit()?;
                    continue;
                }
                END_BLOCK => return self.exit().map(|()| Entry::End),
                ENTER_BLOCK => match self.enter()? {
                    BLOCK_INFO => continue,
                    block => return Ok(Entry::Block(block)),
                },
                DEFINE_ABBREVIATION => {
                    self.define()?;
                    continue;
                }
                PLAIN_RECORD => self.plain_record(operands)?,
                id => self.abbreviated_record((id - FIRST_ABBREVIATION) as usize, operands)?,
            };
            let code = u32::try_from(code).map_err(|_| fault!("{code} is no record code"))?;
            if !in_block_info {
                return Ok(Entry::Record(code));
            }
            if code == SELECT_BLOCK {
                self.described = operands.first().copied();
            }
        }
    }

    /// Leaves the current block without reading the rest of it.
    pub(crate) fn skip_block(&mut self) -> Result<()> {
        self.bits.skip(self.bits_left_in_block())?;
        self.exit()
    }

    fn enter(&mut self) -> Result<u32> {
        ensure!(self.scope.block != BLOCK_INFO, "a block starts inside the block-info block");
        let block = self.bits.vbr(8)?.min(u32::MAX.into()) as u32;
        let id_width = self.bits.vbr(4)?;
        ensure!((2..=32).contains(&id_width), "a block's entry ids are {id_width} bits wide");
        self.bits.align()?;
        let length = self.bits.fixed(32)? * 32;
        let left = self.bits.remaining();
        ensure!(length <= left, "the bitcode is cut short: a block needs {} bytes, {} are left", length / 8, left / 8);
        let shared = self.shared.get(block as usize).map_or(0, Vec::len);
        let end = self.bits.position() + length;
        let scope = Scope { block, id_width: id_width as u32, end, shared, own: Vec::new() };
        self.outer.push(std::mem::replace(&mut self.scope, scope));
        Ok(block)
    }

    fn exit(&mut self) -> Result<()> {
        let outer = self.outer.pop().ok_or_else(|| fault!("a block ends where none is open"))?;
        self.bits.align()?;
        ensure!(self.bits.position() == self.scope.end, "a block does not end where its header says");
        self.scope = outer;
        Ok(())
    }

    fn define(&mut self) -> Result<()> {
        let count = self.bits.vbr(5)?;
        ensure!(
            count <= MOST_ABBREVIATION_FIELDS,
            "an abbreviation has {count} fields, over {MOST_ABBREVIATION_FIELDS}"
        );
        let mut abbreviation = Abbreviation { fields: Vec::new(), array: None };
        for index in 0..count {
            let Some(field) = self.encoding()? else {
                ensure!(index + 2 == count, "an abbreviation has an array before its end");
                abbreviation.array = self.encoding()?.filter(|element| !matches!(element, Encoding::Literal(_)));
                ensure!(abbreviation.array.is_some(), "an abbreviation's array has no element that takes bits");
                break;
            };
            abbreviation.fields.push(field);
        }
        ensure!(!abbreviation.fields.is_empty(), "an abbreviation has no field for the record's code");
        if self.scope.block != BLOCK_INFO {
            self.scope.own.push(abbreviation);
            return Ok(());
        }
        let block = self.described.ok_or_else(|| fault!("a shared abbreviation names no block"))?;
        if block < KNOWN_BLOCKS as u64 {
            self.shared[block as usize].push(abbreviation);
        }
        Ok(())
    }

    /// One field of an abbreviation, or `None` for the mark of an array.
    fn encoding(&mut self) -> Result<Option<Encoding>> {
        if self.bits.fixed(1)? == 1 {
            return Ok(Some(Encoding::Literal(self.bits.vbr(8)?)));
        }
        Ok(Some(match self.bits.fixed(3)? {
            kind @ (1 | 2) => match (kind, self.bits.vbr(5)?) {
                (_, 0) => Encoding::Literal(0),
                (1, width @ 1..=32) => Encoding::Fixed(width as u32),
                (2, width @ 2..=32) => Encoding::Vbr(width as u32),
                (_, width) => return Err(fault!("an abbreviation has a field {width} bits wide")),
            },
            3 => return Ok(None),
            4 => Encoding::Char6,
            kind => return Err(fault!("an abbreviation uses encoding {kind}, which DXIL does not")),
        }))
    }

    fn plain_record(&mut self, operands: &mut Vec<u64>) -> Result<u64> {
        let code = self.bits.vbr(6)?;
        read_array(&mut self.bits, Encoding::Vbr(6), operands)?;
        Ok(code)
    }

    fn abbreviated_record(&mut self, index: usize, operands: &mut Vec<u64>) -> Result<u64> {
        let abbreviation = match index.checked_sub(self.scope.shared) {
            None => &self.shared[self.scope.block as usize][index],
            Some(own) => self.scope.own.get(own).ok_or_else(|| fault!("abbreviation {index} is not defined"))?,
        };
        let code = read_value(&mut self.bits, abbreviation.fields[0])?;
        for &field in &abbreviation.fields[1..] {
            operands.push(read_value(&mut self.bits, field)?);
        }
        if let Some(element) = abbreviation.array {
            read_array(&mut self.bits, element, operands)?;
        }
        Ok(code)
    }
}

#[inline(always)]
fn read_value(bits: &mut BitReader<'_>, encoding: Encoding) -> Result<u64> {
    match encoding {
        Encoding::Literal(value) => Ok(value),
        Encoding::Fixed(width) => bits.fixed(width),
        Encoding::Vbr(width) => bits.vbr(width),
        Encoding::Char6 => Ok(CHAR6[bits.fixed(6)? as usize].into()),
    }
}

#[inline(always)]
fn read_array(bits: &mut BitReader<'_>, element: Encoding, operands: &mut Vec<u64>) -> Result<()> {
    let length = bits.vbr(6)?;
    ensure!(length <= bits.remaining(), "a record has {length} operands, more than the file can hold");
    for _ in 0..length {
        operands.push(read_value(bits, element)?);
    }
    Ok(())
}
