//! One run of one module on a seed's inputs.

use std::cell::RefCell;

use crate::Global;
use crate::eval::{Kind, Scalar, Tape};
use crate::exec::fault::{Fault, Site};
use crate::exec::hash::{mix, mix_all, of_name};
use crate::exec::inputs::Inputs;
use crate::exec::machine::{Lane, Machine};
use crate::exec::memory::{Area, Memory};
use crate::exec::perturb::Perturbation;
use crate::exec::program::Program;
use crate::exec::shape::Shape;
use crate::exec::trace::{self, Seen, Trace};

/// What the runs of one seed have in common.
pub(super) struct Setup<'a> {
    pub inputs: &'a RefCell<Inputs<'a>>,
    pub shape: Shape,
    pub group: [u32; 3],
    /// The scalars of each lane's arguments.
    pub arguments: Vec<Vec<Scalar>>,
}

impl<'a> Setup<'a> {
    /// The lanes of a kernel get the same arguments. Those of a function each get their own.
    pub(super) fn new(
        program: &Program<'_>,
        function: Global,
        is_kernel: bool,
        shape: Shape,
        seed: u64,
        inputs: &'a RefCell<Inputs<'a>>,
    ) -> Self {
        let cx = &program.module.cx;
        let attributes = cx.global(function).function().map(|function| cx.attr_list(function.attributes));
        let mut tape = Tape::new(cx, program.rules, None);
        let mut scalars = Vec::new();
        for (index, parameter) in program.code(function).parameters.iter().enumerate() {
            let is_alone = |key| attributes.is_some_and(|list| cx.has_attr(list.param(index), key));
            // One seed in four passes the same memory for the pointers that allow it.
            let is_shared =
                seed % 4 == 2 && cx.is_pointer(parameter.ty) && !["noalias", "sret", "byval"].into_iter().any(is_alone);
            let leaves = tape.leaves(parameter.ty).unwrap_or_default();
            for (leaf, position) in leaves.iter().zip(0..) {
                let key = if is_shared {
                    cx.address_space(parameter.ty).unwrap_or(0).into()
                } else {
                    mix(index as u64 + 1, position)
                };
                scalars.push((index, key, leaf.kind));
            }
        }
        let arguments_of = |lane: u32| {
            let (owner, of_lane) = if is_kernel { (0, String::new()) } else { (lane + 1, format!(" of lane {lane}")) };
            let argument = |&(index, key, kind): &(usize, u64, Kind)| {
                // Some seeds give all lanes the same value for some numbers, as uniform control flow needs.
                let is_uniform = seed % 3 == 2 && !matches!(kind, Kind::Pointer(_)) && mix(seed, key).is_multiple_of(2);
                let key = mix_all(of_name("argument"), [key, if is_uniform { 0 } else { owner.into() }]);
                inputs.borrow_mut().value(key, kind, || format!("what argument {}{of_lane} points to", index + 1))
            };
            scalars.iter().map(argument).collect()
        };
        let group = [0, 1, 2].map(|axis| if seed % 4 == 3 && axis < 2 { (mix(seed, axis) % 3) as u32 } else { 0 });
        Setup { inputs, shape, group, arguments: (0..shape.lanes).map(arguments_of).collect() }
    }
}

/// The most steps for one lane, and for all together.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub lane: i64,
    pub total: i64,
}

pub(super) struct Execution<'a> {
    pub program: &'a Program<'a>,
    pub memory: Memory<'a>,
    pub lanes: Vec<Lane<'a>>,
    pub trace: Trace,
    pub fault: Option<Fault>,
    pub spent: Budget,
    result_kinds: Vec<Kind>,
}

/// A value that a run leaves behind.
#[derive(Clone, Copy, Debug)]
pub(super) enum Probe {
    Result { lane: u32, index: usize },
    Event { lane: u32, event: usize, index: usize },
    Output { lane: u32, key: u64 },
    Memory { area: Area, offset: i64, kind: Kind },
}

impl<'a> Execution<'a> {
    pub(super) fn run(
        program: &'a Program<'a>,
        function: Global,
        setup: &Setup<'a>,
        budget: Budget,
        perturbation: Option<Perturbation>,
    ) -> Self {
        let mut machine = Machine {
            requests: Default::default(),
            program,
            shape: setup.shape,
            group: setup.group,
            memory: Memory::new(program.shared.clone(), Some(setup.inputs)),
            handles: Default::default(),
            output: None,
            perturbation,
            trace: Trace { is_reached: vec![false; program.block_count], ..Trace::default() },
            steps_left: budget.total,
        };
        let start = |(index, arguments): (u32, &Vec<Scalar>)| {
            let mut lane = Lane::new(index, setup.shape.lanes, program.private.clone(), budget.lane);
            lane.start(program.code(function), arguments);
            lane
        };
        let mut lanes = Vec::new();
        let outcome = program.check_room(setup.shape, function).map_err(Fault::from).and_then(|()| {
            lanes = (0..).zip(&setup.arguments).map(start).collect();
            machine.run_group(&mut lanes)
        });
        let cx = &program.module.cx;
        let result = cx
            .as_function(cx.global(function).value_type)
            .and_then(|ty| Tape::new(cx, program.rules, None).leaves(ty.result).ok());
        let least_left = lanes.iter().map(|lane| lane.steps_left).min().unwrap_or(budget.lane);
        let preparation = (program.shared.used() + program.private.used() * lanes.len() as u64) as i64 / 16;
        Execution {
            program,
            memory: machine.memory,
            lanes,
            trace: machine.trace,
            fault: outcome.err(),
            spent: Budget { lane: budget.lane - least_left, total: budget.total - machine.steps_left + preparation },
            result_kinds: result.iter().flat_map(|leaves| leaves.iter().map(|leaf| leaf.kind)).collect(),
        }
    }

    /// The value at a probe, if the run has one there.
    pub(super) fn read(&mut self, probe: Probe) -> Option<Seen> {
        let (kind, value, lane) = match probe {
            Probe::Event { lane, event, index } => {
                return self.lanes.get(lane as usize)?.trace.events.get(event)?.values.get(index).copied();
            }
            Probe::Output { lane, key } => return Some(self.lanes.get(lane as usize)?.trace.outputs.get(&key)?.value),
            Probe::Result { lane, index } => {
                (*self.result_kinds.get(index)?, *self.lanes.get(lane as usize)?.result.get(index)?, lane)
            }
            Probe::Memory { area: Area::Outside(object), offset, kind } => {
                (kind, self.memory.load_outside(object, offset, kind), 0)
            }
            Probe::Memory { area: Area::Global(key, lane), offset, kind } => {
                let address = self.program.addresses[*self.program.variables.get(&key)?]?.bits + offset as u64;
                let space =
                    lane.map_or(Some(&self.memory.shared), |lane| Some(&self.lanes.get(lane as usize)?.private))?;
                (kind, space.bytes.read(space.index(address), kind), lane.unwrap_or(0))
            }
        };
        let private = &mut self.lanes.get_mut(lane as usize)?.private;
        std::mem::swap(&mut self.memory.private, private);
        let seen = trace::seen(self.program, &self.memory, kind, value);
        std::mem::swap(&mut self.memory.private, private);
        Some(seen)
    }

    /// The instruction that gave the value at a probe.
    pub(super) fn site(&self, probe: Probe) -> Option<Site> {
        let trace = |lane: u32| Some(&self.lanes.get(lane as usize)?.trace);
        Some(match probe {
            Probe::Result { lane, .. } => trace(lane)?.last_site,
            Probe::Event { lane, event, .. } => trace(lane)?.events.get(event)?.site,
            Probe::Output { lane, key } => trace(lane)?.outputs.get(&key)?.site,
            Probe::Memory { area, offset, .. } => self.memory.stores.get(&(area, offset))?.site,
        })
    }
}
