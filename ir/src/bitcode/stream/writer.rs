//! Writes a bitstream. Each record takes the first abbreviation in scope that can hold it.

use super::bits::BitWriter;
use super::*;

const CHAR6_CODES: [Option<u8>; 128] = {
    let mut codes = [None; 128];
    let mut code = 0;
    while code < CHAR6.len() {
        codes[CHAR6[code] as usize] = Some(code as u8);
        code += 1;
    }
    codes
};

fn char6(value: u64) -> Option<u8> {
    *CHAR6_CODES.get(usize::try_from(value).ok()?)?
}

impl Encoding {
    fn holds(self, value: u64) -> bool {
        match self {
            Self::Literal(literal) => value == literal,
            Self::Fixed(width) => value >> width == 0,
            Self::Vbr(_) => true,
            Self::Char6 => char6(value).is_some(),
        }
    }

    #[inline]
    fn write(self, bits: &mut BitWriter, value: u64) {
        match self {
            Self::Literal(_) => {}
            Self::Fixed(width) => bits.fixed(value, width),
            Self::Vbr(width) => bits.vbr(value, width),
            Self::Char6 => bits.fixed(char6(value).unwrap_or_default().into(), 6),
        }
    }

    fn define(self, bits: &mut BitWriter) {
        // The low bit marks a literal; the three above it give any other kind.
        let (tag, tag_width, data) = match self {
            Self::Literal(value) => (1, 1, Some((value, 8))),
            Self::Fixed(width) => (1 << 1, 4, Some((width.into(), 5))),
            Self::Vbr(width) => (2 << 1, 4, Some((width.into(), 5))),
            Self::Char6 => (4 << 1, 4, None),
        };
        bits.fixed(tag, tag_width);
        if let Some((value, width)) = data {
            bits.vbr(value, width);
        }
    }
}

impl Abbreviation {
    #[inline]
    fn holds(&self, code: u32, operands: &[u64]) -> bool {
        if self.fields[0] != Encoding::Literal(code.into()) {
            return false;
        }
        let Some((fixed, rest)) = operands.split_at_checked(self.fields.len() - 1) else { return false };
        self.fields[1..].iter().zip(fixed).all(|(field, &value)| field.holds(value))
            && self.array.map_or(rest.is_empty(), |element| rest.iter().all(|&value| element.holds(value)))
    }
}

struct Scope {
    id_width: u32,
    /// The offset of the block's first entry, which follows its length.
    start: usize,
    abbreviations: Vec<Abbreviation>,
}

pub(crate) struct StreamWriter {
    bits: BitWriter,
    scope: Scope,
    outer: Vec<Scope>,
    shared: Vec<(u32, Vec<Abbreviation>)>,
}

impl StreamWriter {
    pub(crate) fn new() -> Self {
        let mut bits = BitWriter::default();
        bits.fixed(u32::from_le_bytes(MAGIC).into(), 32);
        let scope = Scope { id_width: OUTER_ID_WIDTH, start: 0, abbreviations: Vec::new() };
        Self { bits, scope, outer: Vec::new(), shared: Vec::new() }
    }

    pub(crate) fn enter(&mut self, block: u32, id_width: u32) {
        self.bits.fixed(ENTER_BLOCK, self.scope.id_width);
        self.bits.vbr(block.into(), 8);
        self.bits.vbr(id_width.into(), 4);
        let start = self.bits.align() + 4;
        self.bits.fixed(0, 32);
        let shared = self.shared.iter().find(|(id, _)| *id == block);
        let abbreviations = shared.map(|(_, list)| list.clone()).unwrap_or_default();
        self.outer.push(std::mem::replace(&mut self.scope, Scope { id_width, start, abbreviations }));
    }

    pub(crate) fn exit(&mut self) {
        self.bits.fixed(END_BLOCK, self.scope.id_width);
        let words = (self.bits.align() - self.scope.start) / 4;
        self.bits.patch(self.scope.start - 4, words as u32);
        self.scope = self.outer.pop().expect("every exit follows an enter");
    }

    /// Defines an abbreviation for the rest of the current block.
    pub(crate) fn define(&mut self, abbreviation: Abbreviation) {
        self.write_definition(&abbreviation);
        self.scope.abbreviations.push(abbreviation);
        debug_assert!(self.scope.abbreviations.len() as u64 + FIRST_ABBREVIATION <= 1 << self.scope.id_width);
    }

    /// Defines abbreviations for every later block of the given kinds.
    pub(crate) fn share(&mut self, abbreviations: Vec<(u32, Vec<Abbreviation>)>) {
        self.enter(BLOCK_INFO, 2);
        for (block, list) in &abbreviations {
            self.record(SELECT_BLOCK, &[(*block).into()]);
            list.iter().for_each(|abbreviation| self.write_definition(abbreviation));
        }
        self.exit();
        self.shared = abbreviations;
    }

    fn write_definition(&mut self, abbreviation: &Abbreviation) {
        let count = abbreviation.fields.len() + abbreviation.array.map_or(0, |_| 2);
        self.bits.fixed(DEFINE_ABBREVIATION, self.scope.id_width);
        self.bits.vbr(count as u64, 5);
        abbreviation.fields.iter().for_each(|field| field.define(&mut self.bits));
        if let Some(element) = abbreviation.array {
            self.bits.fixed(3 << 1, 4);
            element.define(&mut self.bits);
        }
    }

    pub(crate) fn record(&mut self, code: u32, operands: &[u64]) {
        let Self { bits, scope, .. } = self;
        let Some(index) = scope.abbreviations.iter().position(|candidate| candidate.holds(code, operands)) else {
            bits.fixed(PLAIN_RECORD, scope.id_width);
            bits.vbr(code.into(), 6);
            bits.vbr(operands.len() as u64, 6);
            operands.iter().for_each(|&value| bits.vbr(value, 6));
            return;
        };
        let abbreviation = &scope.abbreviations[index];
        bits.fixed(FIRST_ABBREVIATION + index as u64, scope.id_width);
        let (fixed, rest) = operands.split_at(abbreviation.fields.len() - 1);
        abbreviation.fields[1..].iter().zip(fixed).for_each(|(field, &value)| field.write(bits, value));
        if let Some(element) = abbreviation.array {
            bits.vbr(rest.len() as u64, 6);
            rest.iter().for_each(|&value| element.write(bits, value));
        }
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.bits.finish()
    }
}
