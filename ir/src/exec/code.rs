//! A function as the interpreter runs it: a flat list of steps over registers.

use std::rc::Rc;

use super::fault::Trap;
use super::library::Library;
use crate::dxil::DxOp;
use crate::effects::Effect;
use crate::eval::{self, Kind, Leaf, Register, Row, Rules, Scalar};
use crate::{AtomicOp, Global, Inst};

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Pure(eval::Step),
    Load {
        kind: Kind,
        to: Register,
        pointer: Register,
        skip: u32,
    },
    Store {
        kind: Kind,
        value: Register,
        pointer: Register,
        skip: u32,
    },
    Alloca {
        to: Register,
        count: Register,
        align_log2: u8,
        size: u64,
    },
    /// Makes the copies in this stretch of [`Code::moves`] first.
    Jump {
        target: u32,
        first_move: u32,
        moves: u32,
    },
    Branch {
        condition: Register,
        yes: u32,
        no: u32,
    },
    Switch {
        value: Register,
        table: u32,
    },
    /// Tells the caller of `run_steps` that the steps have run out. Never part of any code.
    Exhausted,
    Return {
        first: Register,
        count: u32,
    },
    /// By its index in [`Code::calls`].
    Call(u32),
    /// By its index in [`Code::traps`].
    Trap(u32),
    /// Notes that a block is reached. Only in runs that are compared.
    Enter(u32),
    /// Makes another choice for the result of the step before. Only in perturbed runs.
    Perturb,
}

/// The cases of a `switch`, sorted by value, and the step that each leads to.
#[derive(Debug)]
pub(super) struct Table {
    pub cases: Vec<(u128, u32)>,
    pub default: u32,
    pub is_wide: bool,
}

/// An argument or the result of a call.
#[derive(Clone, Debug)]
pub(super) struct Operand {
    pub start: Register,
    pub leaves: Rc<[Leaf]>,
    /// Whether it is written `undef`, as the arguments that an operation ignores are.
    pub is_placeholder: bool,
    /// For a pointer: what it is known to point to.
    pub pointee: Option<Rc<[Leaf]>>,
    /// For a pointer: whether the callee promises not to write through it.
    pub is_read_only: bool,
}

impl Operand {
    /// Each scalar's register and kind.
    pub(super) fn scalars(&self) -> impl Iterator<Item = (usize, Kind)> {
        (self.start as usize..).zip(self.leaves.iter().map(|leaf| leaf.kind))
    }

    /// The kind of its first scalar.
    pub(super) fn kind(&self) -> Kind {
        self.leaves.first().map_or(Kind::I32, |leaf| leaf.kind)
    }
}

/// A call, or an instruction too rare to have a step of its own.
#[derive(Debug)]
pub(super) struct Call {
    pub action: Action,
    pub arguments: Vec<Operand>,
    pub result: Operand,
    pub effect: Effect,
    /// What is called, for messages, and its hash.
    pub name: Rc<str>,
    pub key: u64,
    /// A bit for each field of the result that is used.
    pub used_fields: u64,
    /// A bit for each field whose bits become a floating-point number.
    pub float_fields: u64,
    /// Whether nothing can follow it.
    pub ends_lane: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Action {
    Function(Global),
    Indirect(Register),
    Library(Library),
    Dx(DxOp),
    /// A function that is only declared, of which nothing is known but its attributes.
    Declared,
    Atomic(AtomicOp),
    CompareExchange,
    /// A load or a store of lanes that share bytes.
    LoadPacked,
    StorePacked,
    /// Notes a volatile access.
    Volatile,
}

/// Where a block stands among the blocks and cycles of its function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    /// Its ranks in two orders in which only the edges to a cycle's header lead backward. They take the arms of a
    /// branch in opposite turns.
    pub ranks: [u32; 2],
    /// The innermost cycle around it.
    pub cycle: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cycle {
    /// The header's rank, and the cycle around this one.
    pub position: Position,
    /// Counts the times that a lane has gone round.
    pub counter: Register,
}

#[derive(Debug, Default)]
pub(super) struct Code {
    pub function: u32,
    pub rules: Rules,
    pub steps: Vec<Step>,
    /// The instruction that each step is part of.
    pub origins: Vec<Option<(Inst, Position)>>,
    /// The registers of a new frame.
    pub registers: Vec<Scalar>,
    pub parameters: Vec<Row>,
    pub lists: Vec<Register>,
    /// Each is a register to write and one to read.
    pub moves: Vec<(Register, Register)>,
    pub tables: Vec<Table>,
    pub calls: Vec<Call>,
    pub traps: Vec<Trap>,
    /// Empty unless the function is convergent.
    pub cycles: Vec<Cycle>,
}
