//! The reserved functions of generic code. What they make is no memory: it is a number that stands for their operands.

use super::code::Call;
use super::fault::Trap;
use super::machine::{Lane, Machine};
use crate::IndexMap;
use crate::eval::{Kind, Scalar};
use crate::generics::Reserved;

/// Addresses between those of functions and those of memory.
const ADDRESSES: std::ops::Range<u64> = 0x0080_0000..0x0100_0000;

/// Each table and specialization that was asked for, by its operands, so that asking twice gives the same one.
#[derive(Default)]
pub(super) struct Requests(IndexMap<(bool, Vec<u64>), Vec<Scalar>>);

impl Requests {
    fn operands(&self, pointer: Scalar, is_table: bool) -> Option<&[Scalar]> {
        let (key, operands) = self.0.get_index(pointer.bits.checked_sub(ADDRESSES.start)? as usize)?;
        (key.0 == is_table).then_some(operands)
    }

    /// The function that a pointer leads to, and the arguments that specialization has put before the caller's.
    pub fn resolve(&self, callee: Scalar) -> (Scalar, Vec<Scalar>) {
        match self.operands(callee, false) {
            Some([generic, bound @ ..]) => (*generic, bound.to_vec()),
            _ => (callee, Vec::new()),
        }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn reserved(&mut self, lane: &Lane<'a>, call: &Call, function: Reserved) -> Scalar {
        let mut operands: Vec<Scalar> = (0..call.arguments.len()).map(|index| lane.argument(call, index)).collect();
        let made = match (function, &operands[..]) {
            _ if !operands.iter().all(|operand| operand.is_defined()) => None,
            (Reserved::Lookup, &[table, index]) => self.entry(table, index.bits).ok().flatten(),
            (Reserved::Specialize, &[generic, ..]) | (Reserved::Witness, &[generic, _, ..]) => {
                if function == Reserved::Specialize {
                    let (root, bound) = self.requests.resolve(generic);
                    operands.splice(..1, std::iter::once(root).chain(bound));
                }
                let key = (function == Reserved::Witness, operands.iter().map(|operand| operand.bits).collect());
                let address = ADDRESSES.start + self.requests.0.insert_full(key, operands).0 as u64;
                ADDRESSES.contains(&address).then(|| Scalar::new(address))
            }
            _ => None,
        };
        // These calls may be speculated, so a bad one is only poison.
        made.unwrap_or(Scalar { poison: true, ..Scalar::ZERO })
    }

    fn entry(&mut self, table: Scalar, index: u64) -> Result<Option<Scalar>, Trap> {
        if let Some([_, count, rest @ ..]) = self.requests.operands(table, true) {
            return Ok(rest.get(count.bits.saturating_add(index) as usize).copied());
        }
        let bits = self.program.module.cx.layout().pointer_bits(0);
        self.memory.load(table, index.saturating_mul(u64::from(bits / 8)), Kind::Pointer(bits as _)).map(Some)
    }
}
