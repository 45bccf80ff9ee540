//! Other choices, wherever the IR leaves one open: the last digits of approximate arithmetic, the sign of a NaN,
//! undefined bits, and the order of lanes. What changes under them is not a result that a pass must keep.

use smallvec::SmallVec;

use super::hash::{fraction, mix};
use crate::eval::{Binary, Kind, Math, Real, Register, Scalar, Step};
use crate::{BinaryOp, Flags};

/// The flags that allow a differently rounded result.
const INEXACT: Flags = Flags::REASSOC.union(Flags::CONTRACT).union(Flags::ARCP).union(Flags::AFN);

pub(super) struct Perturbation {
    round: u64,
    state: u64,
    reorders_lanes: bool,
    /// About the largest error of the last few inexact results.
    recent_error: f64,
}

pub(super) fn has_choice(step: &Step) -> bool {
    matches!(step, Step::Float(_) | Step::CompareFloats(_) | Step::Freeze { .. })
        || matches!(step, Step::Math { kind, .. } if kind.is_float())
}

impl Perturbation {
    /// Rounds `2n` and `2n + 1` err in opposite directions, so that between them they tip any tie.
    pub(super) fn new(round: u64, reorders_lanes: bool) -> Perturbation {
        Perturbation { round, state: round / 2, reorders_lanes, recent_error: 0.0 }
    }

    fn next(&mut self) -> u64 {
        self.state = mix(self.state, 1);
        if self.round.is_multiple_of(2) { self.state } else { !self.state }
    }

    /// The undefined bits to invert.
    pub(super) fn flips(&mut self) -> u64 {
        self.next()
    }

    /// Which of a block's two ranks decides its turn.
    pub(super) fn block_order(&self) -> usize {
        usize::from(self.reorders_lanes && self.round % 4 >= 2)
    }

    pub(super) fn reorder(&mut self, order: &mut [usize]) {
        match self.round {
            _ if !self.reorders_lanes => {}
            0 => order.reverse(),
            round => fastrand::Rng::with_seed(round).shuffle(order),
        }
    }

    /// Changes the result of the step that has just run.
    pub(super) fn apply(&mut self, step: &Step, registers: &mut [Scalar], lists: &[Register]) {
        let values = |kind: Kind, operands: &[Register]| -> SmallVec<[f64; 8]> {
            operands.iter().map(|&operand| kind.to_f64(registers[operand as usize].bits & kind.mask())).collect()
        };
        // `terms` are what a sum adds up: regrouping them errs in proportion to the largest, however small the sum.
        let (to, kind, flags, is_inexact, terms): (_, _, _, _, SmallVec<[f64; 8]>) = match *step {
            Step::Freeze { to, a } => {
                let open = if registers[a as usize].poison { 1 } else { registers[a as usize].undef };
                registers[to as usize].bits ^= self.next() & open;
                return;
            }
            // Noise alone would never make two numbers equal.
            Step::CompareFloats(Binary { op: predicate, ty: kind, to, a, b, .. }) => {
                let operands = values(kind, &[a, b]);
                let near = (operands[0].abs() + 1.0 / 64.0) / (1u64 << (kind.fraction_bits() * 2 / 3)) as f64;
                let distance = (operands[0] - operands[1]).abs();
                if self.recent_error > 0.0 && self.round % 4 == 3 && distance < near.max(4.0 * self.recent_error) {
                    registers[to as usize].bits = predicate as u64 & 1;
                }
                return;
            }
            Step::Float(Binary { op, flags, ty: kind, to, a, b }) => {
                let operands = values(kind, &[a, b]);
                let divides_inexactly = op == BinaryOp::FDiv && operands[1].to_bits() << 12 != 0;
                let is_exact =
                    !divides_inexactly && values(kind, &[a, b, to]).iter().all(|&value| is_short(kind, value));
                let terms = if matches!(op, BinaryOp::FMul | BinaryOp::FDiv) { SmallVec::new() } else { operands };
                (to, kind, flags, flags.intersects(INEXACT) && !is_exact, terms)
            }
            Step::Math { math, flags, from, kind, to, list, count } => {
                let operands =
                    values(if from.is_float() { from } else { kind }, &lists[list as usize..(list + count) as usize]);
                let (left, right) = operands.split_at(operands.len() / 2);
                let terms = match (math, &operands[..]) {
                    (Math::Real(Real::MulAdd | Real::Fma), &[a, b, c]) => [a * b, c].into_iter().collect(),
                    (Math::Real(Real::Dot), _) => left.iter().zip(right).map(|(a, b)| a * b).collect(),
                    (Math::Real(Real::Sum), _) => operands.clone(),
                    _ => SmallVec::new(),
                };
                let is_exact = !terms.is_empty()
                    && operands.iter().chain(&values(kind, &[to])).all(|&value| is_short(kind, value));
                let may_regroup = matches!(math, Math::Real(Real::Sqrt | Real::Fma | Real::Sum | Real::Product));
                (
                    to,
                    kind,
                    flags,
                    (math.is_approximate() || may_regroup && flags.intersects(INEXACT)) && !is_exact,
                    terms,
                )
            }
            _ => return,
        };
        let random = self.next();
        let result = &mut registers[to as usize];
        let value = kind.to_f64(result.bits);
        let scale = terms.iter().fold(value.abs(), |scale, term| scale.max(term.abs()));
        if value.is_nan() || scale == 0.0 && flags.contains(Flags::NSZ) {
            result.bits ^= random & kind.sign_bit();
        } else if is_inexact && scale.is_finite() {
            let size = 1.0 + (2.0 * fraction(random) - 1.0).abs();
            let units = if kind.width() == 16 { size } else { 2.0 * size };
            let error = scale * units / (1u64 << kind.fraction_bits()) as f64;
            self.recent_error = error.max(self.recent_error / 2.0).max(f64::MIN_POSITIVE);
            result.bits = kind.round(if random >> 63 == 0 { value + error } else { value - error });
        }
    }
}

/// Whether the lower half of a number's digits are zero. Sums and products of such numbers, as of a loop counter, come
/// out the same in any order.
fn is_short(kind: Kind, value: f64) -> bool {
    value.to_bits() << (12 + kind.fraction_bits() / 2) == 0
}
