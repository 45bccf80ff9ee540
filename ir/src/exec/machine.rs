//! Runs one lane until it ends or must wait for others.

use std::io::Write;

use super::code::{Action, Call, Code, Step};
use super::fault::{FaultKind, Site, Trap};
use super::memory::{Memory, Role, Space};
use super::perturb::Perturbation;
use super::program::Program;
use super::resources::Handles;
use super::shape::Shape;
use super::trace::{LaneTrace, Trace};
use super::{hash, packed};
use crate::eval::{Integer, Kind, Math, Real, Rules, Scalar};
use crate::{AtomicOp, Global};

/// The deepest chain of calls, and the most registers in the frames of all lanes.
const DEEPEST_STACK: usize = 1 << 17;
const MOST_REGISTERS: usize = 1 << 25;

#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub code: &'a Code,
    /// The next step.
    pub step: u32,
    /// Where its registers start.
    pub base: u32,
    /// The lane's stack as the function found it.
    mark: u32,
    /// The caller's registers for the result.
    result: (u32, u32),
}

pub(super) struct Lane<'a> {
    /// Its number in the group.
    pub index: u32,
    /// Empty once it has ended.
    pub frames: Vec<Frame<'a>>,
    pub registers: Vec<Scalar>,
    /// While the lane runs, this is in [`Memory`].
    pub private: Space,
    pub steps_left: i64,
    pub trace: LaneTrace,
    /// The result of the function that it started in, or the argument of `exit`.
    pub result: Vec<Scalar>,
}

impl<'a> Lane<'a> {
    pub(super) fn new(index: u32, lanes: u32, mut private: Space, steps_left: i64) -> Lane<'a> {
        let (frames, registers, trace, result) = Default::default();
        private.share_with(lanes);
        Lane { index, frames, registers, private, steps_left, trace, result }
    }

    /// Starts a function that returns to nobody. The last one started runs first.
    pub(super) fn start(&mut self, code: &'a Code, arguments: &[Scalar]) {
        let base = self.registers.len();
        self.registers.extend_from_slice(&code.registers);
        for (register, &argument) in code.parameters.iter().flat_map(|row| row.range()).zip(arguments) {
            self.registers[base + register] = argument;
        }
        self.frames.push(Frame { code, step: 0, base: base as u32, mark: u32::MAX, result: (0, 0) });
    }

    /// The step that it ran last.
    pub(super) fn site(&self) -> Site {
        self.frames.last().map_or(self.trace.last_site, |frame| Site {
            function: frame.code.function,
            step: frame.step.saturating_sub(1),
        })
    }

    #[inline(always)]
    fn base(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.base as usize)
    }

    #[inline(always)]
    fn copy(&mut self, to: usize, from: usize, count: usize) {
        for i in 0..count {
            let value = self.registers[from + i].get();
            self.registers[to + i].set(value);
        }
    }

    pub(super) fn register(&self, register: usize) -> Scalar {
        self.registers[self.base() + register]
    }

    /// The first scalar of an argument, or zero if the call has too few.
    pub(super) fn argument(&self, call: &Call, index: usize) -> Scalar {
        let first = call.arguments.get(index).and_then(|argument| argument.scalars().next());
        first.map_or(Scalar::ZERO, |(register, _)| self.register(register))
    }

    /// Sets a scalar of a call's result, if it has so many.
    pub(super) fn set_result(&mut self, call: &Call, index: usize, value: Scalar) {
        if let Some(leaf) = call.result.leaves.get(index) {
            let (at, mask) = (self.base() + call.result.start as usize + index, leaf.kind.mask());
            self.registers[at] = Scalar { bits: value.bits & mask, undef: value.undef & mask, ..value };
        }
    }

    pub(super) fn end(&mut self) {
        self.trace.last_site = self.site();
        (self.frames, self.registers) = Default::default();
    }
}

/// What the lanes of a group share.
pub(super) struct Machine<'a> {
    pub program: &'a Program<'a>,
    pub shape: Shape,
    pub group: [u32; 3],
    pub memory: Memory<'a>,
    pub handles: Handles<'a>,
    /// Where `printf` writes. Without it, printing is noted in the trace.
    pub output: Option<&'a mut dyn Write>,
    pub perturbation: Option<Perturbation>,
    pub requests: super::generics::Requests,
    pub trace: Trace,
    pub steps_left: i64,
}

impl<'a> Machine<'a> {
    /// Returns the convergent call at which the lane waits, or nothing if it has ended.
    pub(super) fn resume(&mut self, lane: &mut Lane<'a>) -> Result<Option<&'a Call>, Trap> {
        self.as_lane(lane, |machine, lane| {
            let allowed = lane.steps_left.min(machine.steps_left);
            let mut left = allowed;
            let outcome = machine.run_frames(lane, &mut left);
            lane.steps_left -= allowed - left;
            machine.steps_left -= allowed - left;
            outcome
        })
    }

    /// Does something with the lane's private memory in place.
    pub(super) fn as_lane<T>(&mut self, lane: &mut Lane<'a>, work: impl FnOnce(&mut Self, &mut Lane<'a>) -> T) -> T {
        self.memory.lane = lane.index;
        self.memory.site = lane.site();
        std::mem::swap(&mut self.memory.private, &mut lane.private);
        std::mem::swap(&mut self.memory.trail, &mut lane.trace.trail);
        let outcome = work(self, lane);
        std::mem::swap(&mut self.memory.private, &mut lane.private);
        std::mem::swap(&mut self.memory.trail, &mut lane.trace.trail);
        outcome
    }

    fn run_frames(&mut self, lane: &mut Lane<'a>, left: &mut i64) -> Result<Option<&'a Call>, Trap> {
        while let Some(frame) = lane.frames.last_mut() {
            let (code, base) = (frame.code, frame.base as usize);
            self.memory.site.function = code.function;
            match *self.run_steps(code, &mut frame.step, &mut lane.registers[base..], left)? {
                Step::Return { first, count } => self.leave(lane, base + first as usize, count as usize),
                Step::Call(index) => {
                    let call = &code.calls[index as usize];
                    if let Action::Function(function) = call.action {
                        self.enter(lane, function, &[], call)?;
                    } else if call.effect.is_convergent() {
                        return Ok(Some(call));
                    } else {
                        self.memory.site = lane.site();
                        self.call(lane, call)?;
                    }
                    *left -= std::mem::take(&mut self.memory.bulk_work) as i64;
                }
                _ => return Err(Trap::new(FaultKind::OutOfSteps, "the step limit was reached")),
            }
        }
        Ok(None)
    }

    /// Runs up to a call or a return, which it gives back.
    #[inline(always)]
    fn run_steps(
        &mut self,
        code: &'a Code,
        next: &mut u32,
        registers: &mut [Scalar],
        left: &mut i64,
    ) -> Result<&'a Step, Trap> {
        let (rules, steps, lists) = (code.rules, &code.steps[..], &code.lists[..]);
        // Steps are counted a straight stretch at a time.
        let (mut at, mut stretch, mut budget) = (*next, *next, *left);
        macro_rules! attempt {
            ($outcome:expr) => {
                match $outcome {
                    Ok(value) => value,
                    Err(trap) => break Err(trap.into()),
                }
            };
        }
        macro_rules! settled {
            ($register:expr, $what:literal) => {
                match registers[$register as usize].get() {
                    value if value.is_defined() => value,
                    _ => attempt!(self.settle(registers[$register as usize], $what)).get(),
                }
            };
        }
        macro_rules! go {
            ($target:expr) => {{
                budget -= i64::from(at - stretch);
                stretch = at;
                if budget < 0 {
                    break Ok(&Step::Exhausted);
                }
                at = $target;
                stretch = at;
            }};
        }
        let outcome = loop {
            let step = &steps[at as usize];
            at += 1;
            match *step {
                Step::Pure(ref step) => attempt!(step.run(registers, lists, rules)),
                Step::Load { kind, to, pointer, skip } => {
                    let pointer = settled!(pointer, "a load from an address that is");
                    let value = attempt!(self.memory.load(pointer, skip.into(), kind));
                    registers[to as usize].set(value);
                }
                Step::Store { kind, value, pointer, skip } => {
                    let pointer = settled!(pointer, "a store to an address that is");
                    self.memory.site.step = at - 1;
                    attempt!(self.memory.store(pointer, skip.into(), kind, registers[value as usize].get()));
                }
                Step::Jump { target, first_move, moves } => {
                    for &(to, from) in &code.moves[first_move as usize..(first_move + moves) as usize] {
                        let value = registers[from as usize].get();
                        registers[to as usize].set(value);
                    }
                    budget -= i64::from(moves / 8);
                    go!(target);
                }
                Step::Branch { condition, yes, no } => {
                    let condition = settled!(condition, "a branch on a value that is");
                    go!(if condition.bits != 0 { yes } else { no });
                }
                Step::Switch { value, table } => {
                    let table = &code.tables[table as usize];
                    let mut bits = u128::from(settled!(value, "a branch on a value that is").bits);
                    if table.is_wide {
                        bits |= u128::from(settled!(value + 1, "a branch on a value that is").bits) << 64;
                    }
                    go!(table
                        .cases
                        .binary_search_by_key(&bits, |case| case.0)
                        .map_or(table.default, |case| table.cases[case].1));
                }
                Step::Alloca { to, count, align_log2, size } => {
                    let size = size.saturating_mul(settled!(count, "an allocation whose size is").bits);
                    registers[to as usize] =
                        attempt!(self.memory.private.allocate(size, 1 << align_log2, Role::Plain, 0));
                    budget -= (size / 64) as i64;
                }
                Step::Return { .. } | Step::Call(_) | Step::Exhausted => {
                    break Ok(if budget < 0 { &Step::Exhausted } else { step });
                }
                Step::Trap(index) => break Err(code.traps[index as usize].clone()),
                Step::Enter(block) => {
                    if !std::mem::replace(&mut self.trace.is_reached[block as usize], true) {
                        self.trace.reached.push(block);
                    }
                    self.memory.trail = hash::mix(self.memory.trail, block.into());
                }
                Step::Perturb => {
                    if let (Some(perturbation), Step::Pure(step)) = (&mut self.perturbation, &steps[at as usize - 2]) {
                        perturbation.apply(step, registers, lists);
                    }
                }
            }
        };
        (*next, *left) = (at, budget - i64::from(at - stretch));
        outcome
    }

    /// The value by which the program makes a decision. `what` leads up to "undefined" or "poison" in a message.
    #[inline(never)]
    pub(super) fn settle(&mut self, value: Scalar, what: &str) -> Result<Scalar, Trap> {
        match self.program.rules {
            _ if value.is_defined() => Ok(value),
            Rules::Llvm => {
                Err(Trap::undefined(format!("{what} {}", if value.poison { "poison" } else { "undefined" })))
            }
            _ => {
                let flipped = self.perturbation.as_mut().map_or(0, |perturbation| perturbation.flips() & value.undef);
                Ok(Scalar { object: value.object, ..Scalar::new(value.bits ^ flipped) })
            }
        }
    }

    /// The bits of an argument that decides what a call does.
    pub(super) fn number(&mut self, lane: &Lane<'a>, call: &Call, index: usize) -> Result<u64, Trap> {
        Ok(self.pointer(lane, call, index)?.bits)
    }

    pub(super) fn pointer(&mut self, lane: &Lane<'a>, call: &Call, index: usize) -> Result<Scalar, Trap> {
        match call.arguments.get(index) {
            Some(argument) if argument.is_placeholder && matches!(call.action, Action::Dx(_)) => Ok(Scalar::ZERO),
            _ => self.settle(lane.argument(call, index), "a call with an argument that is"),
        }
    }

    #[inline(always)]
    fn enter(&mut self, lane: &mut Lane<'a>, function: Global, bound: &[Scalar], call: &Call) -> Result<(), Trap> {
        let (code, caller, base) = (self.program.code(function), lane.base(), lane.registers.len());
        if lane.frames.len() >= DEEPEST_STACK || base * self.shape.lanes as usize > MOST_REGISTERS {
            return Err(Trap::limit(format!("the stack is full after {} nested calls", lane.frames.len())));
        }
        lane.registers.extend_from_slice(&code.registers);
        self.memory.bulk_work += code.registers.len() as u64 / 16;
        for (index, parameter) in code.parameters.iter().enumerate() {
            let (to, count) = (base + parameter.start as usize, parameter.count as usize);
            if index < bound.len() {
                lane.registers[to..to + count].fill(bound[index]);
            } else if let Some(argument) = call.arguments.get(index - bound.len()) {
                lane.copy(to, caller + argument.start as usize, argument.leaves.len().min(count));
            }
        }
        let result = (caller as u32 + call.result.start, call.result.leaves.len() as u32);
        lane.frames.push(Frame { code, step: 0, base: base as u32, mark: self.memory.private.mark(), result });
        Ok(())
    }

    #[inline(always)]
    fn leave(&mut self, lane: &mut Lane<'a>, first: usize, count: usize) {
        if lane.frames.len() == 1 {
            lane.result = lane.registers[first..first + count].to_vec();
            return lane.end();
        }
        let Some(frame) = lane.frames.pop() else { return };
        lane.copy(frame.result.0 as usize, first, count.min(frame.result.1 as usize));
        lane.registers.truncate(frame.base as usize);
        self.memory.private.release(frame.mark);
    }

    /// Carries out a call that does not involve other lanes.
    #[inline(never)]
    fn call(&mut self, lane: &mut Lane<'a>, call: &'a Call) -> Result<(), Trap> {
        match call.action {
            Action::Function(function) => self.enter(lane, function, &[], call)?,
            Action::Indirect(register) => {
                let cx = &self.program.module.cx;
                let callee = self.settle(lane.register(register as usize), "a call through a pointer that is")?;
                let (callee, bound) = self.requests.resolve(callee);
                match self.program.function_at(callee.bits) {
                    Some(function) if !cx.is_declaration(function) => self.enter(lane, function, &bound, call)?,
                    Some(function) => match super::library::Library::named(cx.global_name(function)) {
                        Some(function) => self.library(lane, call, function)?,
                        None => self.unmodelled(lane, call, hash::of_name(cx.global_name(function)), None)?,
                    },
                    None => match self.memory.target(callee) {
                        Some(super::memory::Target::Outside { .. }) => {
                            self.unmodelled(lane, call, self.identity(callee), None)?
                        }
                        _ => return Err(Trap::undefined("a call through a pointer to no function")),
                    },
                }
            }
            Action::Library(function) => self.library(lane, call, function)?,
            Action::Dx(op) => self.dx_op(lane, call, op)?,
            Action::Declared => self.unmodelled(lane, call, call.key, None)?,
            Action::Atomic(op) => {
                let pointer = self.pointer(lane, call, 0)?;
                for (index, leaf) in call.result.leaves.iter().enumerate() {
                    let operand = lane.register(call.arguments[1].start as usize + index);
                    let old = self
                        .update(pointer, leaf.bit_offset / 8, leaf.kind, |old| atomic(op, leaf.kind, old, operand))?;
                    lane.set_result(call, index, old);
                }
            }
            Action::CompareExchange if call.result.leaves.len() != 2 => {
                return Err(Trap::unsupported("so wide a `cmpxchg`"));
            }
            Action::CompareExchange => {
                let (pointer, expected, new) =
                    (self.pointer(lane, call, 0)?, lane.argument(call, 1), lane.argument(call, 2));
                let old = self.update(pointer, 0, call.result.kind(), |old| exchange(old, expected, new))?;
                lane.set_result(call, 0, old);
                lane.set_result(
                    call,
                    1,
                    Scalar::derived((old.bits == expected.bits).into(), Kind::BOOL, &[old, expected]),
                );
            }
            Action::LoadPacked | Action::StorePacked => {
                let (pointer, value) = (self.pointer(lane, call, 0)?, &call.arguments[1]);
                for (index, leaf) in value.leaves.iter().enumerate() {
                    let (skip, kind) = packed::window(leaf)?;
                    let window = self.memory.load(pointer, skip, kind)?;
                    if call.action == Action::LoadPacked {
                        lane.set_result(call, index, packed::extract(leaf, window));
                    } else {
                        let scalar = lane.register(value.start as usize + index);
                        self.memory.store(pointer, skip, kind, packed::insert(leaf, window, scalar))?;
                    }
                }
            }
            // One event for each scalar, so that a vector access equals its lanes'.
            Action::Volatile => {
                for (register, kind) in call.arguments[0].scalars() {
                    let value = self.seen(kind, lane.register(register));
                    lane.note(call, call.key, vec![value]);
                }
            }
        }
        Ok(())
    }

    /// Replaces a value in memory, and returns the old one.
    pub(super) fn update(
        &mut self,
        pointer: Scalar,
        skip: u64,
        kind: Kind,
        new: impl FnOnce(Scalar) -> Scalar,
    ) -> Result<Scalar, Trap> {
        let old = self.memory.load(pointer, skip, kind)?;
        self.memory.store(pointer, skip, kind, new(old))?;
        Ok(old)
    }
}

/// What a compare-and-exchange leaves in memory.
pub(super) fn exchange(old: Scalar, expected: Scalar, new: Scalar) -> Scalar {
    let chosen = if old.bits == expected.bits { new } else { old };
    if old.is_defined() && expected.is_defined() { chosen } else { Scalar { undef: u64::MAX, ..chosen } }
}

/// What an atomic operation leaves in memory.
pub(super) fn atomic(op: AtomicOp, kind: Kind, old: Scalar, operand: Scalar) -> Scalar {
    use AtomicOp::*;
    let (a, b) = (old.bits, operand.bits);
    let plain = |bits| Scalar::derived(bits, kind, &[old, operand]);
    let math = match op {
        Xchg => return operand,
        Nand => return plain(!(a & b)),
        UIncWrap => return plain(if a >= b { 0 } else { a + 1 }),
        UDecWrap => return plain(if a == 0 || a > b { b } else { a - 1 }),
        USubCond => return plain(a.checked_sub(b).unwrap_or(a)),
        FSub => return plain(kind.round(kind.to_f64(a) - kind.to_f64(b))),
        Add => Math::Integer(Integer::Sum),
        Sub => Math::Integer(Integer::Difference),
        And => Math::Integer(Integer::And),
        Or => Math::Integer(Integer::Or),
        Xor => Math::Integer(Integer::Xor),
        Max => Math::Integer(Integer::SMax),
        Min => Math::Integer(Integer::SMin),
        UMax => Math::Integer(Integer::UMax),
        UMin => Math::Integer(Integer::UMin),
        USubSat => Math::Integer(Integer::USubSat),
        FAdd => Math::Real(Real::Sum),
        FMax => Math::Real(Real::MaxNum),
        FMin => Math::Real(Real::MinNum),
        FMaximum => Math::Real(Real::Maximum),
        FMinimum => Math::Real(Real::Minimum),
    };
    math.apply(kind, kind, &[old, operand])
}
