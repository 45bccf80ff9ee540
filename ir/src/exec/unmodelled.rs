//! Stand-ins for what the interpreter does not model: a fixed pseudo-random function of the call's arguments and of
//! the writes that it could observe.
//!
//! The function is continuous in its floating-point arguments, so that a texture coordinate that is rounded
//! differently gives almost the same texel.

use super::code::{Action, Call, Operand};
use super::fault::Trap;
use super::hash::{fraction, mix};
use super::machine::{Lane, Machine};
use super::memory::{Role, Target, looks_like_address};
use super::trace::{Event, Seen};
use crate::dxil::{DeclaredMemory, DxOp};
use crate::effects::Effect;
use crate::eval::{Kind, Scalar};

/// How much a call reads behind a pointer that has no pointee type.
const UNTYPED_BYTES: u64 = 64;
/// How many of the module's exported variables a declared function touches.
const MOST_VARIABLES: usize = 16;

/// What a result depends on.
#[derive(Clone, Copy, Default, Debug)]
pub(super) struct Influence {
    exact: u64,
    smooth: f64,
}

impl Influence {
    fn add(&mut self, Seen { kind, value }: Seen) {
        match kind.to_f64(value.bits & kind.mask()) {
            number if kind.is_float() && number.is_finite() => {
                self.exact = mix(self.exact, 0);
                self.smooth += (0.5 + fraction(self.exact)) * number.asinh();
            }
            number if kind.is_float() && number.is_nan() => self.exact = mix(self.exact, 1),
            _ => self.exact = mix(self.exact, value.bits),
        }
    }

    /// The state after a write. The continuous part shrinks, so that rounding errors do not grow from write to write.
    fn after(self, write: Influence) -> Influence {
        let joined = self.join(write);
        Influence { smooth: joined.smooth / 3.0, ..joined }
    }

    fn join(self, other: Influence) -> Influence {
        Influence { exact: mix(self.exact, other.exact), smooth: self.smooth + other.smooth }
    }
}

/// A scalar in memory that a call can reach.
struct Reachable {
    pointer: Scalar,
    skip: u64,
    kind: Kind,
    is_writable: bool,
    is_untyped: bool,
}

impl<'a> Machine<'a> {
    pub(super) fn unmodelled(
        &mut self,
        lane: &mut Lane<'a>,
        call: &Call,
        key: u64,
        together: Option<u128>,
    ) -> Result<(), Trap> {
        if self.memory.inputs.is_none() {
            return Err(Trap::unsupported(match call.action {
                Action::Dx(op) => format!("the operation {op}, except when it compares modules"),
                Action::Declared => format!("`{}`, which has no body", call.name.escape_debug()),
                _ => "a function that has no body".into(),
            }));
        }
        let dx_op = if let Action::Dx(op) = call.action { Some(op) } else { None };
        let mut effect =
            if matches!(call.action, Action::Indirect(_)) { call.effect | Effect::OPAQUE } else { call.effect };
        if dx_op.is_some_and(|op| op.info().memory == DeclaredMemory::None) {
            effect -= Effect::READS;
        }
        let reachable = self.reachable_memory(lane, call, effect);
        let (mut influence, mut values) = (Influence { exact: key, smooth: 0.0 }, Vec::new());
        for argument in &call.arguments {
            for (register, kind) in argument.scalars() {
                let seen = self.seen(kind, lane.register(register));
                influence.add(if argument.is_placeholder {
                    Seen { value: Scalar::ZERO, ..seen }
                } else {
                    self.chosen(seen)
                });
                values.push(seen);
            }
        }
        for place in reachable.iter().filter(|_| effect.contains(Effect::READS_MEMORY)) {
            let mut value = self.memory.load(place.pointer, place.skip, place.kind)?;
            // Read as a number, a stored pointer would show where the run has put things.
            if place.is_untyped && looks_like_address(value.bits) {
                value.bits = 1;
            }
            let seen = self.seen(place.kind, value);
            influence.add(self.chosen(seen));
            values.push(seen);
        }
        self.memory.bulk_work += 4 * values.len() as u64;
        // A barrier is seen in its oldest form, so that a shader can be compared with itself for an older model.
        let barrier = dx_op.and_then(|op| crate::dxil::Barrier::of(op, |index| Some(values.get(index)?.value.bits)));
        if let Some((mode, &last)) = barrier.and_then(crate::dxil::Barrier::old_mode).zip(values.last()) {
            values = vec![Seen { value: Scalar::new(mode.into()), ..last }];
        }

        // A DXIL operation works on the resource of its first handle. One without a handle reads the lane's inputs.
        let handle = call.arguments.first().filter(|first| dx_op.is_some() && matches!(first.kind(), Kind::Pointer(_)));
        let resource = handle.and(values.first()).map(|handle| handle.value.bits);
        if resource.is_none() && dx_op.is_some_and(|op| !is_uniform(op)) || effect.contains(Effect::READS_STATE) {
            self.trace.depends_on_lane = true;
            influence.exact = mix(influence.exact, lane.index.into());
        }
        if effect.contains(Effect::READS_STATE) {
            influence = influence.join(lane.trace.state);
        }
        if let Some(resource) = resource.filter(|_| effect.contains(Effect::READS_RESOURCES)) {
            influence = influence.join(lane.trace.resource_states.get(&resource).copied().unwrap_or_default());
        }
        // `dx.hl.*` and DXIL's samples may be merged with an equal call that more lanes ran.
        if let Some(lanes) = together.filter(|_| dx_op.is_none() && !call.name.starts_with("dx.hl.")) {
            influence.exact = mix(mix(influence.exact, lanes as u64), (lanes >> 64) as u64);
        }

        if effect.writes() || call.ends_lane {
            lane.trace.events.push(Event { name: call.name.clone(), key, site: lane.site(), values, together });
        }
        if effect.contains(Effect::WRITES_STATE) && !dx_op.is_some_and(|op| op.has(crate::dxil::Traits::BARRIER)) {
            lane.trace.state = lane.trace.state.after(influence);
        }
        if let Some(resource) = resource.filter(|_| effect.contains(Effect::WRITES_RESOURCES)) {
            let state = lane.trace.resource_states.entry(resource).or_default();
            *state = state.after(influence);
        }
        if effect.contains(Effect::WRITES_MEMORY) {
            for (index, place) in reachable.iter().enumerate().filter(|(_, place)| place.is_writable) {
                let value = self.invent(influence, !(index as u64), place.kind, call);
                self.memory.store(place.pointer, place.skip, place.kind, value)?;
            }
        }
        for (index, leaf) in call.result.leaves.iter().enumerate() {
            let value = self.invent(influence, index as u64, leaf.kind, call);
            lane.set_result(call, index, value);
        }
        if call.ends_lane {
            lane.end();
        }
        Ok(())
    }

    /// A value with its undefined bits chosen: zero, unless the run is perturbed.
    fn chosen(&mut self, seen: Seen) -> Seen {
        let open = if seen.value.poison { seen.kind.mask() } else { seen.value.undef };
        let filling = self.perturbation.as_mut().filter(|_| open != 0).map_or(0, |perturbation| perturbation.flips());
        Seen { value: Scalar::new(seen.value.bits & !open | filling & open), ..seen }
    }

    fn invent(&mut self, influence: Influence, index: u64, kind: Kind, call: &Call) -> Scalar {
        let Some(inputs) = self.memory.inputs else { return Scalar::undef(kind) };
        let mut inputs = inputs.borrow_mut();
        let key = mix(influence.exact, index);
        if kind.is_float() && influence.smooth != 0.0 {
            let wave = (influence.smooth * 3.0 + std::f64::consts::TAU * fraction(inputs.salted(key))).sin();
            return Scalar::new(kind.round(inputs.ordinary_float(0.5 + 0.5 * wave)));
        }
        let band = (influence.smooth * 16.0 + 0.382).floor() as i64;
        inputs.value(mix(key, band as u64), kind, || format!("the memory that `{}` returned", call.name.escape_debug()))
    }

    fn reachable_memory(&self, lane: &Lane<'a>, call: &Call, effect: Effect) -> Vec<Reachable> {
        let mut reachable = Vec::new();
        if !effect.intersects(Effect::READS_MEMORY | Effect::WRITES_MEMORY) {
            return reachable;
        }
        let is_dxil = matches!(call.action, Action::Dx(_)) || call.name.starts_with("dx.");
        for argument in &call.arguments {
            // In DXIL a pointer to nothing in particular is a handle.
            if let [leaf] = argument.leaves[..]
                && matches!(leaf.kind, Kind::Pointer(_))
                && (argument.pointee.is_some() || !is_dxil)
            {
                self.reach(lane.register(argument.start as usize), Some(argument), &mut reachable);
            }
        }
        if !is_dxil && !effect.contains(Effect::THROUGH_OPERANDS) {
            for &global in self.program.exported.iter().take(MOST_VARIABLES) {
                self.reach(self.program.addresses[global].unwrap_or_default(), None, &mut reachable);
            }
        }
        reachable
    }

    fn reach(&self, pointer: Scalar, argument: Option<&Operand>, reachable: &mut Vec<Reachable>) {
        let (room, may_write) = match self.memory.target(pointer).filter(|_| pointer.is_defined()) {
            Some(Target::Outside { .. }) => (u64::MAX, true),
            Some(Target::Inside { object, offset, .. })
                if matches!(object.role, Role::Plain | Role::Heap | Role::Watched | Role::Constant) =>
            {
                (object.size.saturating_sub(offset as u64), object.role != Role::Constant)
            }
            _ => return,
        };
        let is_writable = may_write && !argument.is_some_and(|argument| argument.is_read_only);
        match argument.and_then(|argument| argument.pointee.as_ref()) {
            Some(leaves) => {
                let inside = leaves.iter().filter(|leaf| leaf.bit_offset / 8 + u64::from(leaf.kind.bytes()) <= room);
                reachable.extend(inside.map(|leaf| Reachable {
                    pointer,
                    skip: leaf.bit_offset / 8,
                    kind: leaf.kind,
                    is_untyped: false,
                    is_writable,
                }));
            }
            // Without a type, seeded memory is left for the program to give one, and only a small number is written.
            None if room == u64::MAX => {}
            None => {
                let pieces = super::memory::pieces(room.min(UNTYPED_BYTES)).into_iter().flatten();
                reachable.extend(pieces.map(|(skip, kind)| Reachable {
                    pointer,
                    skip,
                    kind,
                    is_untyped: true,
                    is_writable: is_writable && skip == 0,
                }));
            }
        }
    }
}

/// Whether an operation without a handle gives every lane of a group the same answer.
fn is_uniform(op: DxOp) -> bool {
    matches!(op, DxOp::GetMeshPayload | DxOp::DispatchRaysDimensions | DxOp::RenderTargetGetSampleCount)
}
