//! Which mismatches the first module itself leaves open.
//!
//! The first module is run again with other choices wherever the IR allows one. A value that never changes must be
//! matched exactly. One that wobbles must be matched about as closely as it wobbles. A value that jumps, or a lane that
//! takes another path, proves nothing, and the seed is discarded.

use super::execution::Execution;
use super::mismatch::{Mismatch, Subject};
use crate::eval::Kind;
use crate::exec::trace::Seen;

/// How many perturbed runs it takes to call a mismatch a difference.
pub(super) const ROUNDS: u64 = 12;
/// A value may be off by this many times its widest wobble.
const MARGIN: f64 = 8.0;

/// A mismatch, and what the perturbed runs have shown of it.
pub(super) struct Doubt {
    pub mismatch: Mismatch,
    path_varies: bool,
    /// The farthest that the value has strayed, once it has.
    spread: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Judgement {
    Tolerated,
    Open,
    Different,
}

/// The kind in which a value is a number. Floats often go to memory as integers.
fn as_real(Seen { kind, value }: Seen) -> Option<Kind> {
    let real = match kind {
        Kind::Int(32) => Kind::Float,
        Kind::Int(64) => Kind::Double,
        _ => return kind.is_float().then_some(kind),
    };
    (1e-20..1e20).contains(&real.to_f64(value.bits).abs()).then_some(real)
}

/// Infinite unless both are finite numbers.
fn distance(first: Seen, other: Seen) -> f64 {
    let numbers = as_real(first).filter(|_| other.value.is_defined());
    let distance =
        numbers.map(|kind| (kind.to_f64(first.value.bits) - kind.to_f64(other.value.bits & kind.mask())).abs());
    distance.filter(|distance| distance.is_finite()).unwrap_or(f64::INFINITY)
}

impl Doubt {
    pub(super) fn new(mismatch: Mismatch) -> Doubt {
        Doubt { mismatch, path_varies: false, spread: None }
    }

    pub(super) fn learn(&mut self, original: &Execution<'_>, perturbed: &mut Execution<'_>) {
        let trail = |run: &Execution<'_>| run.lanes.get(self.mismatch.lane as usize).map(|lane| lane.trace.trail);
        self.path_varies |= trail(original) != trail(perturbed);
        if let Subject::Value { probe, first, .. } = self.mismatch.subject {
            let facts = |seen: Seen| (seen.value.bits, seen.value.undef, seen.value.poison);
            let is_nan = |seen: Seen| seen.kind.is_float() && seen.kind.to_f64(seen.value.bits).is_nan();
            let strayed = match perturbed.read(probe) {
                Some(other) if facts(other) == facts(first) || is_nan(first) && is_nan(other) => return,
                Some(other) => distance(first, other),
                None => f64::INFINITY,
            };
            self.spread = Some(self.spread.map_or(strayed, |spread| spread.max(strayed)));
        }
    }

    pub(super) fn judge(&self) -> Judgement {
        if let (&Subject::Value { first, second, .. }, Some(spread)) = (&self.mismatch.subject, self.spread) {
            let Some(kind) = as_real(first) else { return Judgement::Open };
            let (size, error) = (kind.to_f64(first.value.bits).abs(), distance(first, second));
            let last_digit = size / (1u64 << kind.fraction_bits()) as f64;
            // Past this a value is noise, and matching it would show nothing.
            let meaningful = size.max(1.0) * if kind.width() == 16 { 1.0 / 16.0 } else { 1.0 / 512.0 };
            if error <= (MARGIN * spread).max(MARGIN * last_digit) {
                return if error <= meaningful && error.is_finite() { Judgement::Tolerated } else { Judgement::Open };
            } else if spread > MARGIN * meaningful {
                // A few samples of such noise do not bound it.
                return Judgement::Open;
            }
        }
        if self.path_varies { Judgement::Open } else { Judgement::Different }
    }
}
