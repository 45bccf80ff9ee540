//! What a run leaves behind to be compared.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::Call;
use super::fault::Site;
use super::hash::{mix, of_name};
use super::machine::{Lane, Machine};
use super::memory::{Memory, Role, Target};
use super::program::Program;
use super::unmodelled::Influence;
use crate::IndexMap;
use crate::eval::{Kind, Scalar};

/// A value in a form that does not depend on where a run put its objects.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seen {
    pub kind: Kind,
    pub value: Scalar,
}

/// A side effect.
#[derive(Debug)]
pub(super) struct Event {
    pub name: Rc<str>,
    pub key: u64,
    pub site: Site,
    pub values: Vec<Seen>,
    /// For a convergent one, the lanes that ran it together.
    pub together: Option<u128>,
}

/// A lane's part in a convergent operation. A vector operation makes one for each element.
#[derive(Debug)]
pub(super) struct Meeting {
    pub name: Rc<str>,
    pub key: u64,
    pub site: Site,
    /// The hash of the operands, unless one is not defined.
    pub operands: Option<u64>,
    pub together: u128,
}

/// The last value written to an output of the shader.
#[derive(Debug)]
pub(super) struct Output {
    pub name: String,
    pub site: Site,
    pub value: Seen,
}

#[derive(Default)]
pub(super) struct LaneTrace {
    /// A hash of the blocks, the stored places and the companions that the lane has met.
    pub trail: u64,
    pub events: Vec<Event>,
    pub meetings: Vec<Meeting>,
    pub outputs: IndexMap<u64, Output>,
    /// How many vertices it has emitted.
    pub vertices: u64,
    pub is_discarded: bool,
    /// The writes that an unmodelled operation could observe: to each resource, and elsewhere.
    pub resource_states: FxHashMap<u64, Influence>,
    pub state: Influence,
    pub last_site: Site,
}

#[derive(Default)]
pub(super) struct Trace {
    /// The blocks that were reached, and a flag for each block.
    pub reached: Vec<u32>,
    pub is_reached: Vec<bool>,
    /// Whether anything asked which lane it is in.
    pub depends_on_lane: bool,
}

impl Lane<'_> {
    pub(super) fn note(&mut self, call: &Call, key: u64, values: Vec<Seen>) {
        let (name, site) = (call.name.clone(), self.site());
        self.trace.events.push(Event { name, key, site, values, together: None });
    }
}

/// A number for what a pointer points to. All of the module's own objects share one: a pass may split or rename them.
pub(super) fn identity(program: &Program<'_>, memory: &Memory<'_>, pointer: Scalar) -> u64 {
    let cx = &program.module.cx;
    match (memory.target(pointer), memory.inputs) {
        (Some(Target::Outside { object, offset }), Some(inputs)) => {
            mix(inputs.borrow().describe(object).map_or(0, |(key, _)| key), offset as u64)
        }
        (Some(Target::Inside { object, offset, .. }), _)
            if matches!(object.role, Role::Declared | Role::Resource | Role::Watched) =>
        {
            mix(object.key, offset as u64)
        }
        (Some(_), _) => 1,
        (None, _) if pointer.object != 0 => 1,
        (None, _) => {
            program.function_at(pointer.bits).map_or(pointer.bits, |function| of_name(cx.global_name(function)))
        }
    }
}

pub(super) fn seen(program: &Program<'_>, memory: &Memory<'_>, kind: Kind, value: Scalar) -> Seen {
    match kind {
        Kind::Pointer(_) => {
            let undef = if value.undef == 0 { 0 } else { u64::MAX };
            Seen {
                kind: Kind::Pointer(64),
                value: Scalar { bits: identity(program, memory, value), undef, object: 0, ..value },
            }
        }
        _ => Seen { kind, value },
    }
}

impl<'a> Machine<'a> {
    pub(super) fn identity(&self, pointer: Scalar) -> u64 {
        identity(self.program, &self.memory, pointer)
    }

    pub(super) fn seen(&self, kind: Kind, value: Scalar) -> Seen {
        seen(self.program, &self.memory, kind, value)
    }

    pub(super) fn note_meeting(&mut self, lane: &mut Lane<'a>, call: &Call, together: u128) {
        let is_elementwise = matches!(call.action, super::code::Action::Dx(op) if super::wave::is_modelled(op));
        let elements = call.arguments.first().filter(|_| is_elementwise).map_or(1, |argument| argument.leaves.len());
        for element in 0..elements {
            let arguments = call.arguments.iter().enumerate().filter(|(_, argument)| !argument.is_placeholder);
            let mut scalars = arguments.flat_map(|(index, argument)| {
                let (skip, take) = if index == 0 && is_elementwise { (element, 1) } else { (0, usize::MAX) };
                argument.scalars().skip(skip).take(take)
            });
            let operands = scalars.try_fold(0, |hash, (register, kind)| {
                let Seen { value, .. } = self.seen(kind, lane.register(register));
                value.is_defined().then(|| mix(hash, value.bits))
            });
            let meeting = Meeting { name: call.name.clone(), key: call.key, site: lane.site(), operands, together };
            lane.trace.meetings.push(meeting);
        }
        lane.steps_left -= 8 * elements as i64;
        self.steps_left -= 8 * elements as i64;
    }
}
