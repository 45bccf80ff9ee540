//! Little-endian fields of a container's headers and tables.

use crate::bitcode::ReadError;

/// Bytes of an input file, which know where in it they lie so that errors can say.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) start: usize,
}

impl<'a> Span<'a> {
    /// An offset that points past these bytes is reported at their end.
    pub(super) fn error(self, offset: usize, cause: impl Into<String>) -> ReadError {
        ReadError::new(self.start + offset.min(self.bytes.len()), cause)
    }

    /// The `length` bytes at `offset`, which hold `what`.
    pub(super) fn slice(self, offset: usize, length: usize, what: &str) -> Result<Self, ReadError> {
        match self.bytes.get(offset..).and_then(|rest| rest.get(..length)) {
            Some(bytes) => Ok(Self { bytes, start: self.start + offset }),
            None if offset > self.bytes.len() => {
                let start = self.start.saturating_add(offset);
                Err(self.error(offset, format!("{what} is said to start at byte {start}, past the end")))
            }
            None => {
                let left = self.bytes.len() - offset;
                Err(self.error(offset, format!("{what} is cut short: it needs {length} bytes, {left} are left")))
            }
        }
    }

    pub(super) fn words<const N: usize>(self, offset: usize, what: &str) -> Result<[u32; N], ReadError> {
        let (words, _) = self.slice(offset, N * 4, what)?.bytes.as_chunks();
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }
}

/// Appending fields to a part.
pub(super) trait Put {
    fn words(&mut self, words: &[u32]);
    fn pad_to_word(&mut self);
}

impl Put for Vec<u8> {
    fn words(&mut self, words: &[u32]) {
        self.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn pad_to_word(&mut self) {
        self.resize(self.len().next_multiple_of(4), 0);
    }
}
