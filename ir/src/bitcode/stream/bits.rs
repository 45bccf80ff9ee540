//! Numbers at bit granularity, least significant bit first.

use crate::bitcode::error::{Fault, Result, ensure, fault};

pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl<'a> BitReader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    pub(super) fn remaining(&self) -> u64 {
        self.bytes.len() as u64 * 8 - self.position
    }

    /// Reads up to 32 bits.
    #[inline]
    pub(super) fn fixed(&mut self, width: u32) -> Result<u64> {
        let rest = &self.bytes[(self.position / 8) as usize..];
        let window = match rest.first_chunk() {
            Some(window) => u64::from_le_bytes(*window),
            None if u64::from(width) > self.remaining() => return Err(truncated()),
            None => rest.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte)),
        };
        let value = window >> (self.position % 8) & ((1 << width) - 1);
        self.position += u64::from(width);
        Ok(value)
    }

    #[inline]
    pub(super) fn vbr(&mut self, width: u32) -> Result<u64> {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width)?;
        let mut value = chunk & (more - 1);
        let mut shift = 0;
        while chunk & more != 0 {
            shift += width - 1;
            ensure!(shift < 64, "a number is wider than 64 bits");
            chunk = self.fixed(width)?;
            value |= (chunk & (more - 1)) << shift;
        }
        Ok(value)
    }

    pub(super) fn skip(&mut self, bits: u64) -> Result<()> {
        if bits > self.remaining() {
            return Err(truncated());
        }
        self.position += bits;
        Ok(())
    }

    pub(super) fn align(&mut self) -> Result<()> {
        self.skip(self.position.wrapping_neg() % 32)
    }
}

#[cold]
fn truncated() -> Fault {
    fault!("the bitcode is cut short")
}

#[derive(Default)]
pub(super) struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    /// Writes a value that fits in `width` bits, at most 32.
    #[inline]
    pub(super) fn fixed(&mut self, value: u64, width: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    pub(super) fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    /// Pads to a whole word, and returns the length in bytes.
    pub(super) fn align(&mut self) -> usize {
        self.fixed(0, self.pending_bits.wrapping_neg() % 32);
        self.bytes.len()
    }

    pub(super) fn patch(&mut self, offset: usize, word: u32) {
        self.bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }
}
