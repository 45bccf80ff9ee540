//! Registers for values and constants, and the steps recorded over them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shape::{DEEPEST, Leaf, Shapes, scalar_kind};
use super::step::{Register, Step};
use super::{Rules, Scalar, Unsupported};
use crate::{Const, ConstKind, Context, Global, HandleMap, Type};

/// The most registers of one function.
const MOST_REGISTERS: usize = 1 << 22;

/// A value: its scalars are in consecutive registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub start: Register,
    pub count: u32,
    pub ty: Type,
}

impl Row {
    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.count) as usize
    }
}

pub(crate) struct Tape<'a> {
    pub cx: &'a Context,
    pub rules: Rules,
    /// The registers as they start: constants have their values.
    pub registers: Vec<Scalar>,
    pub steps: Vec<Step>,
    pub lists: Vec<Register>,
    /// Where the globals are, when that is known.
    addresses: Option<&'a HandleMap<Global, Option<Scalar>>>,
    shapes: Shapes,
    constants: FxHashMap<Const, Row>,
}

impl<'a> Tape<'a> {
    pub(crate) fn new(cx: &'a Context, rules: Rules, addresses: Option<&'a HandleMap<Global, Option<Scalar>>>) -> Self {
        let (registers, steps, lists, shapes, constants) = Default::default();
        Tape { cx, rules, registers, steps, lists, addresses, shapes, constants }
    }

    pub(crate) fn leaves(&mut self, ty: Type) -> Result<Rc<[Leaf]>, Unsupported> {
        self.shapes.leaves(self.cx, ty)
    }

    /// The number of scalars in a value of this type.
    pub(crate) fn count(&mut self, ty: Type) -> Result<u32, Unsupported> {
        if scalar_kind(self.cx, ty).is_some() { Ok(1) } else { Ok(self.leaves(ty)?.len() as u32) }
    }

    /// New registers for a value.
    pub(crate) fn row(&mut self, ty: Type) -> Result<Row, Unsupported> {
        let row = Row { start: self.registers.len() as u32, count: self.count(ty)?, ty };
        if row.range().end > MOST_REGISTERS {
            return Err(Unsupported("a function whose values take more than 4194304 scalars"));
        }
        self.registers.resize(row.range().end, Scalar::ZERO);
        Ok(row)
    }

    /// A new register that starts with this value.
    pub(crate) fn literal(&mut self, value: Scalar) -> Register {
        self.registers.push(value);
        self.registers.len() as u32 - 1
    }

    pub(crate) fn copy(&mut self, to: Register, from: Register, count: u32) {
        match count {
            0 => {}
            1 => self.steps.push(Step::Copy { to, from }),
            _ => self.steps.push(Step::CopyMany { to, from, count }),
        }
    }

    /// Runs the steps recorded from `first` on, and forgets them.
    pub(crate) fn run_from(&mut self, first: usize) -> Result<(), Unsupported> {
        let outcome =
            self.steps.drain(first..).try_for_each(|step| step.run(&mut self.registers, &self.lists, self.rules));
        outcome.map_err(|_| Unsupported("a constant whose division is undefined"))
    }

    /// The registers that hold a constant.
    pub(crate) fn constant(&mut self, constant: Const) -> Result<Row, Unsupported> {
        self.constant_at_depth(constant, 0)
    }

    fn constant_at_depth(&mut self, constant: Const, depth: u32) -> Result<Row, Unsupported> {
        if let Some(&row) = self.constants.get(&constant) {
            return Ok(row);
        }
        let row = self.row(self.cx.const_type(constant))?;
        self.fill(row.start, constant, depth)?;
        self.constants.insert(constant, row);
        Ok(row)
    }

    /// Writes a constant's scalars from `start` on.
    pub(super) fn fill(&mut self, start: Register, constant: Const, depth: u32) -> Result<(), Unsupported> {
        let ty = self.cx.const_type(constant);
        let row = Row { start, count: self.count(ty)?, ty };
        let mut set = |words: &mut dyn Iterator<Item = u64>| {
            self.registers[row.range()]
                .iter_mut()
                .zip(words)
                .for_each(|(register, word)| *register = Scalar::new(word));
        };
        match self.cx.const_kind(constant) {
            _ if depth > DEEPEST => return Err(Unsupported("a constant nested more than 128 deep")),
            _ if row.count == 0 => {}
            ConstKind::Zero | ConstKind::Metadata(_) => {}
            &(ConstKind::Int(bits) | ConstKind::Float(bits)) => {
                set(&mut [bits as u64, (bits >> 64) as u64].into_iter())
            }
            ConstKind::WideInt(words) => set(&mut words.iter().copied()),
            ConstKind::Bytes(bytes) => set(&mut bytes.iter().map(|&byte| byte.into())),
            ConstKind::Poison if self.rules.has_poison() => self.registers[row.range()].fill(Scalar::POISON),
            ConstKind::Undef | ConstKind::Poison => {
                for (register, leaf) in row.range().zip(self.leaves(ty)?.iter()) {
                    self.registers[register] = Scalar::undef(leaf.kind);
                }
            }
            ConstKind::Aggregate(elements) => {
                let mut next = start;
                for &element in elements {
                    self.fill(next, element, depth + 1)?;
                    next += self.count(self.cx.const_type(element))?;
                }
            }
            &ConstKind::Splat(lane) => {
                let stride = self.count(self.cx.const_type(lane))?;
                row.range().step_by(stride as usize).try_for_each(|next| self.fill(next as u32, lane, depth + 1))?;
            }
            &ConstKind::Global(global) => {
                self.registers[start as usize] = match (self.addresses, &self.cx.global(global).kind) {
                    (Some(_), &crate::GlobalKind::Alias(target)) => return self.fill(start, target, depth + 1),
                    (addresses, _) => {
                        addresses.and_then(|addresses| addresses[global]).ok_or(Unsupported("this global"))?
                    }
                };
            }
            ConstKind::Expr(expr) => {
                let operands = expr.operands.iter().map(|&operand| self.constant_at_depth(operand, depth + 1));
                let operands: SmallVec<[Row; 4]> = operands.collect::<Result<_, _>>()?;
                let first = self.steps.len();
                self.expand(expr.op, expr.flags, row, &operands, |_| true)?;
                self.run_from(first)?;
            }
            // Only `indirectbr` makes sense of it.
            &ConstKind::BlockAddress(_, block) => set(&mut [block.index() as u64 + 1].into_iter()),
            ConstKind::Wrapped(_, operands) if !operands.is_empty() => self.fill(start, operands[0], depth + 1)?,
            ConstKind::Wrapped(..) | ConstKind::InlineAsm(_) => return Err(Unsupported("inline assembly")),
        }
        Ok(())
    }
}
