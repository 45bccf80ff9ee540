//! Bytes that know whether they are undefined or poison.

use std::ops::Range;

use crate::eval::{Kind, Scalar};

/// A load may read a whole word, so this many spare bytes follow the last one.
const SLACK: usize = 8;

/// A stretch of memory, as three planes with a bit for each bit.
#[derive(Clone, Debug)]
pub(super) struct Bytes {
    bits: Vec<u8>,
    undef: Vec<u8>,
    poison: Vec<u8>,
}

#[inline(always)]
fn word(plane: &[u8], at: usize, size: u32) -> u64 {
    let bytes = &plane[at..];
    // A word that overlaps a narrower store, or a neighbour's, would stall the processor.
    match size {
        4 => bytes.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes).into()),
        1 => bytes[0].into(),
        _ => bytes.first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes)),
    }
}

#[inline(always)]
fn put(plane: &mut [u8], at: usize, size: u32, value: u64) {
    match size {
        4 => plane[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes()),
        8 => plane[at..at + 8].copy_from_slice(&value.to_le_bytes()),
        1 => plane[at] = value as u8,
        _ => plane[at..at + size as usize].copy_from_slice(&value.to_le_bytes()[..size as usize]),
    }
}

/// Ones in the whole bytes that a value of this kind takes.
#[inline(always)]
pub(super) fn byte_mask(kind: Kind) -> u64 {
    u64::MAX >> (64 - 8 * kind.bytes())
}

impl Default for Bytes {
    fn default() -> Bytes {
        Bytes { bits: vec![0; SLACK], undef: vec![0xff; SLACK], poison: vec![0; SLACK] }
    }
}

impl Bytes {
    /// Makes room for at least `length` bytes.
    pub(super) fn grow(&mut self, length: usize) {
        if self.bits.len() < length + SLACK {
            self.bits.resize(length + SLACK, 0);
            self.undef.resize(length + SLACK, 0xff);
            self.poison.resize(length + SLACK, 0);
        }
    }

    #[inline(always)]
    pub(super) fn read(&self, at: usize, kind: Kind) -> Scalar {
        let (mask, size) = (kind.mask(), kind.bytes());
        Scalar {
            bits: word(&self.bits, at, size) & mask,
            undef: word(&self.undef, at, size) & mask,
            object: 0,
            poison: word(&self.poison, at, size) & mask != 0,
        }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, at: usize, kind: Kind, value: Scalar) {
        let size = kind.bytes();
        put(&mut self.bits, at, size, value.bits);
        put(&mut self.undef, at, size, value.undef);
        put(&mut self.poison, at, size, if value.poison { u64::MAX } else { 0 });
    }

    pub(super) fn fill(&mut self, range: Range<usize>, byte: Scalar) {
        self.bits[range.clone()].fill(byte.bits as u8);
        self.undef[range.clone()].fill(byte.undef as u8);
        self.poison[range].fill(if byte.poison { 0xff } else { 0 });
    }

    /// The bits alone.
    pub(super) fn plain(&self, range: Range<usize>) -> &[u8] {
        &self.bits[range]
    }

    pub(super) fn write_plain(&mut self, at: usize, bytes: &[u8]) {
        self.fill(at..at + bytes.len(), Scalar::ZERO);
        self.bits[at..at + bytes.len()].copy_from_slice(bytes);
    }

    pub(super) fn copy_within(&mut self, from: Range<usize>, to: usize) {
        for plane in [&mut self.bits, &mut self.undef, &mut self.poison] {
            plane.copy_within(from.clone(), to);
        }
    }

    pub(super) fn copy_from(&mut self, source: &Bytes, from: Range<usize>, to: usize) {
        let to = to..to + from.len();
        self.bits[to.clone()].copy_from_slice(&source.bits[from.clone()]);
        self.undef[to.clone()].copy_from_slice(&source.undef[from.clone()]);
        self.poison[to].copy_from_slice(&source.poison[from]);
    }
}
