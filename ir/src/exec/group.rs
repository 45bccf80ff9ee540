//! Which lanes run together.
//!
//! Each lane runs alone until it reaches a convergent operation, so the order in which lanes touch memory does not
//! depend on how the blocks in between are arranged. A waiting lane has a *moment*: for each frame, the round of every
//! cycle that it is in, and then its step. The lanes of a wave with the earliest moment run their operation together,
//! since no other lane can still join them.

use super::code::{Action, Call};
use super::fault::{Fault, Trap};
use super::hash;
use super::machine::{Lane, Machine};
use super::program::Mode;
use super::wave::{self, Wave, lanes_of};
use crate::dxil::{DxOp, Traits};
use crate::eval::Scalar;

/// A lane at a convergent operation.
#[derive(Default)]
struct Waiting<'a> {
    call: Option<&'a Call>,
    moment: Vec<u64>,
}

/// A wave at a barrier.
struct Arrival {
    moment: Vec<u64>,
    lane: usize,
    count: usize,
}

impl Lane<'_> {
    fn write_moment(&self, block_order: usize, moment: &mut Vec<u64>) {
        moment.clear();
        for frame in &self.frames {
            let Some(Some((_, position))) = frame.code.origins.get((frame.step as usize).wrapping_sub(1)) else {
                continue;
            };
            let start = moment.len();
            moment.extend([u64::from(frame.step), position.ranks[block_order].into()]);
            let mut around = position.cycle;
            while let Some(cycle) = around.map(|index| frame.code.cycles[index as usize]) {
                moment.extend([
                    self.registers[(frame.base + cycle.counter) as usize].bits,
                    cycle.position.ranks[block_order].into(),
                ]);
                around = cycle.position.cycle;
            }
            // A call through a pointer can take lanes into different functions.
            moment.push(frame.code.function.into());
            moment[start..].reverse();
        }
    }
}

impl<'a> Machine<'a> {
    /// Runs the lanes of a group to their ends.
    pub(super) fn run_group(&mut self, lanes: &mut [Lane<'a>]) -> Result<(), Fault> {
        let size = self.shape.wave_size as usize;
        let mut waiting: Vec<Waiting<'a>> = lanes.iter().map(|_| Waiting::default()).collect();
        loop {
            let mut arrivals = Vec::new();
            for wave in self.order(lanes.len().div_ceil(size)) {
                let range = wave * size..lanes.len().min((wave + 1) * size);
                arrivals.extend(self.run_wave(&mut lanes[range.clone()], &mut waiting[range])?);
            }
            let Some(first) = arrivals.first() else { return Ok(()) };
            let together = arrivals.iter().filter(|arrival| arrival.moment == first.moment);
            let count: usize = together.map(|arrival| arrival.count).sum();
            // A compared run goes on: both modules must then bring the same lanes to it.
            if count != lanes.len() && self.program.mode == Mode::Run {
                let message =
                    format!("a divergent barrier, which {count} of the group's {} lanes reach together", lanes.len());
                return Err(self.fault(&lanes[first.lane], Trap::undefined(message)));
            }
        }
    }

    fn order(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        if let Some(perturbation) = &mut self.perturbation {
            perturbation.reorder(&mut order);
        }
        order
    }

    fn fault(&self, lane: &Lane<'a>, trap: Trap) -> Fault {
        Fault {
            place: self.program.place(lane.site()),
            lane: (self.shape.lanes > 1).then_some(lane.index),
            ..trap.into()
        }
    }

    /// A perturbed run only shows what could be otherwise, so a lane that goes wrong in one simply ends.
    fn survive(&mut self, lane: &mut Lane<'a>, trap: Trap) -> Result<(), Fault> {
        if self.perturbation.is_none() {
            return Err(self.fault(lane, trap));
        }
        lane.trace.trail = !lane.trace.trail;
        lane.end();
        Ok(())
    }

    /// Runs a wave until it ends or some of its lanes pass a barrier.
    fn run_wave(&mut self, lanes: &mut [Lane<'a>], waiting: &mut [Waiting<'a>]) -> Result<Option<Arrival>, Fault> {
        let order = self.order(lanes.len());
        let block_order = self.perturbation.as_ref().map_or(0, |perturbation| perturbation.block_order());
        loop {
            for &index in &order {
                let (lane, waiting) = (&mut lanes[index], &mut waiting[index]);
                if waiting.call.is_none() && !lane.frames.is_empty() {
                    match self.resume(lane) {
                        Ok(call) => waiting.call = call,
                        Err(trap) => self.survive(lane, trap)?,
                    }
                    lane.write_moment(block_order, &mut waiting.moment);
                    lane.steps_left -= waiting.moment.len() as i64 / 4;
                }
            }
            let held =
                || waiting.iter().enumerate().filter_map(|(index, lane)| Some((index, lane.call?, &lane.moment)));
            let Some((first, call, earliest)) = held().min_by_key(|lane| lane.2) else { return Ok(None) };
            let active = held().filter(|lane| lane.2 == earliest).fold(0u128, |mask, lane| mask | 1 << lane.0);
            lanes_of(active).for_each(|index| waiting[index].call = None);
            let is_barrier = synchronizes(&lanes[first], call);
            self.run_together(lanes, active, call)?;
            if is_barrier {
                let (moment, lane) = (waiting[first].moment.clone(), lanes[first].index as usize);
                return Ok(Some(Arrival { moment, lane, count: active.count_ones() as usize }));
            }
        }
    }

    fn run_together(&mut self, lanes: &mut [Lane<'a>], active: u128, call: &'a Call) -> Result<(), Fault> {
        let active_hash = hash::mix(active as u64, (active >> 64) as u64);
        self.memory.phase = hash::mix(self.memory.phase, active_hash);
        self.trace.depends_on_lane = true;
        if self.program.mode != Mode::Run {
            for index in lanes_of(active) {
                lanes[index].trace.trail = hash::mix(lanes[index].trace.trail, active_hash);
                self.as_lane(&mut lanes[index], |machine, lane| machine.note_meeting(lane, call, active));
            }
        }
        match call.action {
            Action::Dx(op) if wave::is_modelled(op) => run_wave_op(lanes, active, call, op),
            Action::Dx(op) if op.has(Traits::BARRIER) && self.program.mode == Mode::Run => {}
            _ => {
                for index in lanes_of(active) {
                    let outcome = self.as_lane(&mut lanes[index], |machine, lane| match call.action {
                        // These keep their place, but each lane's outcome is its own.
                        Action::Dx(op @ (DxOp::IsHelperLane | DxOp::Discard)) => machine.dx_op(lane, call, op),
                        _ => machine.unmodelled(lane, call, call.key, Some(active)),
                    });
                    outcome.or_else(|trap| self.survive(&mut lanes[index], trap))?;
                }
            }
        }
        Ok(())
    }
}

/// Whether a call is a barrier at which the whole group waits.
fn synchronizes(lane: &Lane<'_>, call: &Call) -> bool {
    match call.action {
        Action::Dx(DxOp::Barrier) => lane.argument(call, 0).bits & 1 != 0,
        Action::Dx(op) if op.has(Traits::BARRIER) => lane.argument(call, 1).bits & 1 != 0,
        _ => false,
    }
}

fn run_wave_op(lanes: &mut [Lane<'_>], active: u128, call: &Call, op: DxOp) {
    let registers = || call.arguments.iter().flat_map(|argument| argument.scalars()).map(|(register, _)| register);
    let operands: Vec<Scalar> = lanes_of(active)
        .flat_map(|index| {
            let lane = &lanes[index];
            registers().map(move |register| lane.register(register))
        })
        .collect();
    let first = call.arguments.first().unwrap_or(&call.result);
    let wave = Wave {
        active,
        stride: registers().count(),
        operands: &operands,
        kind: first.kind(),
        elements: first.leaves.len(),
    };
    for (element, leaf) in call.result.leaves.iter().enumerate() {
        let result = |index| wave.result(op, index, element, leaf.kind);
        let uniform = wave::is_uniform(op).then(|| result(active.trailing_zeros() as usize));
        for index in lanes_of(active) {
            lanes[index].set_result(call, element, uniform.unwrap_or_else(|| result(index)));
        }
    }
}
