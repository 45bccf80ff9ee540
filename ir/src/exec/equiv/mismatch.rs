//! Everything in which the second run fails to refine the first.

use rustc_hash::FxHashSet;

use super::execution::{Execution, Probe};
use crate::eval::{Kind, Scalar};
use crate::exec::fault::{FaultKind, Place};
use crate::exec::memory::Area;
use crate::exec::trace::{LaneTrace, Seen};
use crate::exec::wave::lanes_of;

pub(super) struct Mismatch {
    pub lane: u32,
    pub subject: Subject,
}

pub(super) enum Subject {
    /// The second run was cut short.
    Fault,
    /// The second run's meeting of this index has other lanes.
    Meeting(usize),
    /// The lane's events part ways at this index.
    Events(usize),
    Value {
        probe: Probe,
        first: Seen,
        second: Seen,
    },
}

/// Whether `second` is one of the values that `first` could be. DXIL does not tell poison from `undef`.
fn refines(first: Seen, second: Seen, has_poison: bool) -> bool {
    let (kind, a, b) = (first.kind, first.value, second.value);
    let is_nan = |value: Scalar| kind.is_float() && value.is_defined() && kind.to_f64(value.bits).is_nan();
    match (a.poison, b.poison) {
        (true, _) => true,
        (_, true) => !has_poison && a.undef == kind.mask(),
        _ => (a.bits ^ b.bits | b.undef) & !a.undef == 0 || is_nan(a) && is_nan(b),
    }
}

/// The mismatches, the most telling first. `is_compared` picks the memory that matters.
pub(super) fn find(a: &mut Execution<'_>, b: &mut Execution<'_>, is_compared: impl Fn(Area) -> bool) -> Vec<Mismatch> {
    if let Some(fault) = &b.fault {
        return vec![Mismatch { lane: fault.lane.unwrap_or(0), subject: Subject::Fault }];
    }
    let (mut found, mut probes) = (Vec::new(), Vec::new());
    for (lane, (x, y)) in (0..).zip(a.lanes.iter().zip(&b.lanes)) {
        let (results, x, y) = (x.result.len(), &x.trace, &y.trace);
        found.extend(stray_meeting(x, y).map(|index| Mismatch { lane, subject: Subject::Meeting(index) }));
        let alike = x.events.iter().zip(&y.events).take_while(|(x, y)| (x.key, x.together) == (y.key, y.together));
        let mut count = 0;
        for (event, (x, y)) in alike.enumerate() {
            probes.extend(
                (0..x.values.len().min(y.values.len())).map(|index| (lane, Probe::Event { lane, event, index })),
            );
            count += 1;
        }
        if count != x.events.len().max(y.events.len()) {
            found.push(Mismatch { lane, subject: Subject::Events(count) });
        }
        probes.extend((0..results).map(|index| (lane, Probe::Result { lane, index })));
        probes.extend(x.outputs.keys().map(|&key| (lane, Probe::Output { lane, key })));
    }
    found.sort_by_key(|mismatch| !matches!(mismatch.subject, Subject::Meeting(_)));
    let is_new = |place, kind: Kind| a.memory.stores.get(place).is_none_or(|stored| stored.kind.width() < kind.width());
    let stores =
        a.memory.stores.iter().chain(b.memory.stores.iter().filter(|(place, stored)| is_new(*place, stored.kind)));
    for (&(area, offset), stored) in stores.filter(|((area, _), _)| is_compared(*area)) {
        probes.push((stored.lane, Probe::Memory { area, offset, kind: stored.kind }));
    }

    let has_poison = a.program.rules.has_poison() && b.program.rules.has_poison();
    for (lane, probe) in probes {
        let Some(first) = a.read(probe) else { continue };
        let second = b.read(probe).unwrap_or(Seen { kind: first.kind, value: Scalar::undef(first.kind) });
        let without_padding =
            || Seen { value: Scalar { undef: first.value.undef | padding_bits(a, probe), ..first.value }, ..first };
        if !refines(first, second, has_poison) && !refines(without_padding(), second, has_poison) {
            found.push(Mismatch { lane, subject: Subject::Value { probe, first, second } });
        }
    }
    found
}

/// The bits of a probe that lie between the fields of a shader's variable, where HLSL can keep nothing.
fn padding_bits(run: &Execution<'_>, probe: Probe) -> u64 {
    let cx = &run.program.module.cx;
    let Probe::Memory { area: Area::Global(key, _), offset, kind } = probe else { return 0 };
    let Some(&global) = run.program.variables.get(&key).filter(|_| cx.has_dxil_triple()) else { return 0 };
    let padding = (0..8).filter(|byte| cx.is_padding(cx.global(global).value_type, offset as u64 + byte));
    padding.fold(0, |bits, byte| bits | 0xff << (8 * byte)) & kind.mask()
}

/// A convergent operation that the second run did with lanes that the first did not do it with. The first may have more
/// of them: a pass can drop one whose result it has already, or does not need.
fn stray_meeting(first: &LaneTrace, second: &LaneTrace) -> Option<usize> {
    let facts = |trace: &'_ LaneTrace| {
        trace.meetings.iter().map(|meeting| (meeting.key, meeting.operands, meeting.together)).collect::<Vec<_>>()
    };
    let (first, second) = (facts(first), facts(second));
    if first == second {
        return None;
    }
    let whole: FxHashSet<_> = first.iter().copied().collect();
    let lanes: FxHashSet<_> = first.iter().map(|&(key, _, together)| (key, together)).collect();
    let operands: FxHashSet<_> = first.iter().map(|&(key, operands, _)| (key, operands)).collect();
    second.iter().position(|&(key, values, together)| {
        // Operands that the first run never had are not held against it here: they may be rounded differently.
        let has_moved = values.is_some()
            && operands.contains(&(key, values))
            && !whole.contains(&(key, values, together))
            && !whole.contains(&(key, None, together));
        has_moved || !lanes.contains(&(key, together))
    })
}

fn show(Seen { kind, value }: Seen) -> String {
    match kind {
        _ if value.poison => "poison".into(),
        _ if value.undef == kind.mask() => "undef".into(),
        _ if value.undef != 0 => format!("{:#x} with the bits {:#x} undefined", value.bits, value.undef),
        Kind::Int(1) => (value.bits != 0).to_string(),
        Kind::Int(_) => kind.signed(value.bits).to_string(),
        Kind::Pointer(_) => format!("#{:04x}", value.bits & 0xffff),
        Kind::Double => format!("{:?}", f64::from_bits(value.bits)),
        _ => format!("{:?}", kind.to_f64(value.bits) as f32),
    }
}

/// Writes a set of lanes as ranges: `0-3, 6`.
fn show_lanes(lanes: u128) -> String {
    let starts = lanes_of(lanes & !(lanes << 1));
    let ranges = starts
        .zip(lanes_of(lanes & !(lanes >> 1)))
        .map(|(start, end)| if start == end { start.to_string() } else { format!("{start}-{end}") });
    format!("{{{}}}", ranges.collect::<Vec<_>>().join(", "))
}

impl Mismatch {
    /// What differs, and where in each module.
    pub(super) fn describe(&self, a: &Execution<'_>, b: &Execution<'_>) -> (String, Option<Place>, Option<Place>) {
        if let (Subject::Fault, Some(fault)) = (&self.subject, &b.fault) {
            let what = match fault.kind {
                FaultKind::OutOfSteps => "the first module ends, and the second runs on".into(),
                _ => format!("only the second module has undefined behaviour: {}", fault.message),
            };
            return (what, None, fault.place.clone());
        }
        let (x, y) = (&a.lanes[self.lane as usize].trace, &b.lanes[self.lane as usize].trace);
        let (what, first, second) = match self.subject {
            Subject::Fault => (String::new(), None, None),
            Subject::Meeting(index) => {
                let stray = &y.meetings[index];
                let mut alike = x.meetings.iter().filter(|meeting| meeting.key == stray.key);
                let original = alike.clone().find(|meeting| meeting.operands == stray.operands).or(alike.next());
                let before = original.map_or("does not run".into(), |meeting| {
                    format!("runs with the wave's lanes {}", show_lanes(meeting.together))
                });
                let what = format!(
                    "{} {before} in the first module, and with {} in the second",
                    stray.name,
                    show_lanes(stray.together)
                );
                (what, original.map(|meeting| meeting.site), Some(stray.site))
            }
            Subject::Events(index) => {
                let [first, second] = [x, y].map(|trace| trace.events.get(index));
                let [before, after] =
                    [first, second].map(|event| match event.map(|event| (&event.name, event.together)) {
                        Some((name, Some(lanes))) => format!("{name} with the wave's lanes {}", show_lanes(lanes)),
                        Some((name, None)) => name.to_string(),
                        None => "missing".into(),
                    });
                let what =
                    format!("side effect {} is {before} in the first module, and {after} in the second", index + 1);
                (what, first.map(|event| event.site), second.map(|event| event.site))
            }
            Subject::Value { probe, first, second } => {
                let subject = match probe {
                    Probe::Result { index: 0, .. } => "the result".into(),
                    Probe::Result { index, .. } => format!("scalar {index} of the result"),
                    Probe::Event { event, index, .. } => {
                        format!("value {} of side effect {} ({})", index + 1, event + 1, x.events[event].name)
                    }
                    Probe::Output { key, .. } => x.outputs[&key].name.clone(),
                    Probe::Memory { area: Area::Global(key, _), offset, .. } => {
                        let name =
                            a.program.variables.get(&key).map_or("", |&global| a.program.module.cx.global_name(global));
                        format!("byte {offset} of @{}", name.escape_debug())
                    }
                    Probe::Memory { area: Area::Outside(object), offset, .. } => {
                        let name =
                            a.memory.inputs.and_then(|inputs| Some(inputs.borrow().describe(object)?.1.to_owned()));
                        format!("byte {offset} of {}", name.unwrap_or_default())
                    }
                };
                let what = match first.kind {
                    Kind::Pointer(_) if second.value.is_defined() => {
                        format!("{subject} is another pointer or text in the second module")
                    }
                    _ => {
                        format!("{subject} is {} in the first module, and {} in the second", show(first), show(second))
                    }
                };
                (what, a.site(probe), b.site(probe))
            }
        };
        (what, first.and_then(|site| a.program.place(site)), second.and_then(|site| b.program.place(site)))
    }
}
