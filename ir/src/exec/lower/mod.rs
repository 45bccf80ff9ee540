//! From a function's body to its steps.
//!
//! An instruction that cannot be lowered becomes a trap, so it only stops the runs that reach it.

mod calls;
mod control;

use super::code::{Action, Code, Cycle, Position, Step};
use super::fault::Trap;
use super::program::{Mode, Program};
use crate::analysis::{Cfg, Loops};
use crate::eval::{self, Row, Scalar, Tape};
use crate::{Block, Body, Flags, Global, HandleMap, Inst, Op, Value, ValueKind};

struct Lowerer<'a> {
    program: &'a Program<'a>,
    body: &'a Body,
    cycles: Loops,
    tape: Tape<'a>,
    code: Code,
    rows: HandleMap<Inst, Option<Row>>,
    origin: Option<(Inst, Position)>,
    /// The step that each label stands for. The first ones are the blocks'.
    labels: Vec<u32>,
    /// Absent unless the function is convergent.
    live: Option<HandleMap<Inst, bool>>,
    /// The second of each block's [`Position::ranks`]. Only a perturbed run uses it.
    other_ranks: HandleMap<Block, u32>,
    zero: eval::Register,
    one: eval::Register,
}

/// Lowers a defined function.
pub(super) fn function(program: &Program<'_>, function: Global) -> Code {
    let body = program.module.body(function).expect("only defined functions are called");
    let mut tape = Tape::new(&program.module.cx, program.rules, Some(&program.addresses));
    let mut lowerer = Lowerer {
        program,
        body,
        cycles: Loops::cycles(&Cfg::new(body)),
        zero: tape.literal(Scalar::ZERO),
        one: tape.literal(Scalar::new(1)),
        tape,
        code: Code { function: function.index() as u32, rules: program.rules_of(function), ..Code::default() },
        rows: body.inst_map(None),
        origin: None,
        labels: vec![0; body.block_capacity()],
        live: None,
        other_ranks: HandleMap::default(),
    };
    match lowerer.prologue() {
        Ok(()) => lowerer.cycles.order().to_vec().into_iter().for_each(|block| lowerer.block(block)),
        Err(trap) => lowerer.trap(trap),
    }
    lowerer.resolve_labels();
    Code { registers: lowerer.tape.registers, lists: lowerer.tape.lists, ..lowerer.code }
}

impl Lowerer<'_> {
    fn prologue(&mut self) -> Result<(), Trap> {
        for argument in self.body.args() {
            let row = self.tape.row(self.body.value_type(self.tape.cx, argument))?;
            self.code.parameters.push(row);
        }
        if self.program.effects.is_function_convergent(self.body.function()) {
            self.live = Some(self.live_instructions());
            if self.program.mode == Mode::Perturbed {
                self.other_ranks = self.other_ranks();
            }
            for cycle in self.cycles.iter() {
                let cycle_around = self.cycles.parent(cycle).map(|parent| parent.index() as u32);
                let position = Position { ranks: self.ranks(self.cycles.header(cycle)), cycle: cycle_around };
                self.code.cycles.push(Cycle { position, counter: self.tape.literal(Scalar::ZERO) });
            }
        }
        self.copy_arguments_passed_by_value()
    }

    fn ranks(&self, block: Block) -> [u32; 2] {
        [self.cycles.position(block).unwrap_or(0) as u32, self.other_ranks[block]]
    }

    fn emit(&mut self, step: Step) {
        self.flush();
        self.code.steps.push(step);
        self.code.origins.push(self.origin);
    }

    /// Moves the tape's steps into the code.
    fn flush(&mut self) {
        for step in self.tape.steps.drain(..) {
            self.code.steps.push(Step::Pure(step));
            if self.program.mode == Mode::Perturbed && super::perturb::has_choice(&step) {
                self.code.steps.push(Step::Perturb);
            }
        }
        self.code.origins.resize(self.code.steps.len(), self.origin);
    }

    fn trap(&mut self, trap: Trap) {
        self.emit(Step::Trap(self.code.traps.len() as u32));
        self.code.traps.push(trap);
    }

    fn row(&mut self, value: impl Into<Value>) -> Result<Row, Trap> {
        Ok(match value.into().kind() {
            ValueKind::Const(constant) => self.tape.constant(constant)?,
            ValueKind::Arg(argument) => self.code.parameters[argument.index()],
            ValueKind::Inst(inst) => match self.rows[inst] {
                Some(row) => row,
                None => *self.rows[inst].insert(self.tape.row(self.body.inst(inst).ty)?),
            },
            ValueKind::Block(_) => return Err(Trap::unsupported("a block as a value")),
        })
    }

    fn rows(&mut self, values: &[Value]) -> Result<Vec<Row>, Trap> {
        values.iter().map(|&value| self.row(value)).collect()
    }

    fn block(&mut self, block: Block) {
        let ranks = self.ranks(block);
        let cycle = self.cycles.innermost(block).filter(|_| self.live.is_some()).map(|cycle| cycle.index() as u32);
        self.place_label(block.index() as u32);
        if self.program.mode != Mode::Run {
            self.emit(Step::Enter(self.program.first_block[self.body.function()] + block.index() as u32));
        }
        for inst in self.body.insts(block) {
            self.origin = Some((inst, Position { ranks, cycle }));
            if let Err(trap) = self.instruction(inst) {
                self.tape.steps.clear();
                return self.trap(trap);
            }
            self.flush();
        }
        if self.body.terminator(block).is_none() {
            self.trap(Trap::undefined("a block without a terminator"));
        }
    }

    fn instruction(&mut self, inst: Inst) -> Result<(), Trap> {
        let (data, operands) = (self.body.inst(inst), self.body.operands(inst));
        match data.op {
            Op::Phi | Op::Fence(_) | Op::DebugCall(_) | Op::DebugRecord(_) => {}
            Op::Call(_) => self.call(inst)?,
            op if op.is_terminator() => self.terminator(inst)?,
            Op::Alloca { allocated, align } => {
                let count = operands.first().map_or(Ok(self.one), |&count| self.row(count).map(|row| row.start))?;
                let align_log2 = align.unwrap_or(self.tape.cx.abi_align(allocated)).bytes().ilog2() as u8;
                let to = self.row(inst)?.start;
                self.emit(Step::Alloca { to, count, align_log2, size: self.tape.cx.alloc_size(allocated) });
            }
            Op::Load(_) => self.access(inst, operands[0], inst.into(), false)?,
            Op::Store(_) => self.access(inst, operands[1], operands[0], true)?,
            Op::AtomicRmw(op, _) => self.simple_call(inst, Action::Atomic(op), operands)?,
            Op::CmpXchg(..) => self.simple_call(inst, Action::CompareExchange, operands)?,
            op => {
                let (rows, is_new) = (self.rows(operands)?, self.rows[inst].is_none());
                let result = self.row(inst)?;
                self.tape.expand(op, data.flags, result, &rows, |index| operands[index].is_const())?;
                // A value that is only part of another needs no registers: the other cannot change while it is in use.
                if let [eval::Step::Copy { from, .. } | eval::Step::CopyMany { from, .. }] = self.tape.steps[..]
                    && is_new
                {
                    self.tape.steps.clear();
                    self.rows[inst] = Some(Row { start: from, ..result });
                    if result.range().end == self.tape.registers.len() {
                        self.tape.registers.truncate(result.start as usize);
                    }
                }
            }
        }
        Ok(())
    }

    fn access(&mut self, inst: Inst, address: Value, value: Value, is_store: bool) -> Result<(), Trap> {
        let (pointer, row) = (self.row(address)?.start, self.row(value)?);
        let leaves = self.tape.leaves(row.ty)?;
        if leaves.iter().any(|leaf| leaf.is_packed) {
            self.simple_call(inst, if is_store { Action::StorePacked } else { Action::LoadPacked }, &[address, value])?;
        } else {
            for (register, leaf) in (row.start..).zip(leaves.iter()) {
                let skip =
                    u32::try_from(leaf.bit_offset / 8).map_err(|_| Trap::unsupported("a value of over 4 GiB"))?;
                self.emit(match is_store {
                    true => Step::Store { kind: leaf.kind, value: register, pointer, skip },
                    false => Step::Load { kind: leaf.kind, to: register, pointer, skip },
                });
            }
        }
        if self.program.mode != Mode::Run && self.body.inst(inst).flags.contains(Flags::VOLATILE) {
            self.simple_call(inst, Action::Volatile, &[value])?;
        }
        Ok(())
    }
}
