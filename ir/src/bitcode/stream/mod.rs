//! LLVM's bitstream: nested blocks of records, each a code and a list of numbers. It knows nothing of the IR.

mod bits;
mod reader;
mod writer;

pub(crate) use reader::{Entry, StreamReader};
pub(crate) use writer::StreamWriter;

/// The first bytes of a bitcode file.
pub(crate) const MAGIC: [u8; 4] = *b"BC\xC0\xDE";

// Every entry of a block starts with one of these ids, or with that of an abbreviation.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The width of an entry's id outside any block.
const OUTER_ID_WIDTH: u32 = 2;
/// The block that defines abbreviations for other blocks, and its record that says for which.
const BLOCK_INFO: u32 = 0;
const SELECT_BLOCK: u32 = 1;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How an abbreviation stores one number of a record. The record's code is its first number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Always this value, in no bits.
    Literal(u64),
    /// In this many bits.
    Fixed(u32),
    /// In chunks of this many bits, the top one saying that more follow.
    Vbr(u32),
    /// A letter, digit, `.` or `_` in six bits.
    Char6,
}

/// A compact layout for records of one shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Abbreviation {
    fields: Vec<Encoding>,
    /// The encoding of any number of further values.
    array: Option<Encoding>,
}

impl Abbreviation {
    pub(crate) fn new(code: u32, operands: &[Encoding], array: Option<Encoding>) -> Self {
        Self { fields: [&[Encoding::Literal(code.into())], operands].concat(), array }
    }
}

#[cfg(test)]
mod tests {
    use super::Encoding::*;
    use super::*;

    #[test]
    fn random_records_come_back_whichever_abbreviation_fits() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let records: Vec<(u32, Vec<u64>)> = (0..rng.usize(..40))
                .map(|_| {
                    let bits = [1, 7, 33, 64][rng.usize(..4)];
                    let letters = rng.bool();
                    let length = rng.usize(..5);
                    let value = |_| if letters { rng.alphanumeric() as u64 } else { rng.u64(..) >> (64 - bits) };
                    let operands = (0..length).map(value).collect();
                    (rng.u32(1..4), operands)
                })
                .collect();
            let mut writer = StreamWriter::new();
            writer.enter(8, 3);
            writer.share(vec![(9, vec![Abbreviation::new(1, &[], Some(Char6))])]);
            writer.enter(9, 4);
            writer.define(Abbreviation::new(2, &[Fixed(7), Vbr(3)], None));
            writer.define(Abbreviation::new(3, &[Literal(1)], Some(Fixed(32))));
            records.iter().for_each(|(code, operands)| writer.record(*code, operands));
            writer.exit();
            writer.exit();
            let bytes = writer.finish();

            let mut reader = StreamReader::new(&bytes).unwrap();
            let mut operands = Vec::new();
            for block in [8, 9] {
                assert_eq!(reader.next(&mut operands).unwrap(), Entry::Block(block));
            }
            for (code, expected) in &records {
                assert_eq!(reader.next(&mut operands).unwrap(), Entry::Record(*code), "seed {seed}");
                assert_eq!(&operands, expected, "seed {seed}");
            }
            assert_eq!(reader.next(&mut operands).unwrap(), Entry::End);
        }
    }
}
