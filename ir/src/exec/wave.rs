//! The wave, quad and derivative operations, as functions of every active lane's operands.

use crate::dxil::DxOp;
use crate::eval::{Integer, Kind, Math, Real, Scalar};

/// The operands, after the opcode, of the lanes that run an operation together.
pub(super) struct Wave<'a> {
    /// A bit for each active lane.
    pub active: u128,
    /// How many scalars each lane passes.
    pub stride: usize,
    /// The operands of the active lanes, in order.
    pub operands: &'a [Scalar],
    /// The kind and the number of the scalars in the first operand.
    pub kind: Kind,
    pub elements: usize,
}

/// The set bits of `mask`, lowest first.
pub(super) fn lanes_of(mut mask: u128) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Whether [`Wave::result`] knows the operation.
pub(super) fn is_modelled(op: DxOp) -> bool {
    use DxOp::*;
    let is_per_lane = matches!(op, WaveGetLaneIndex | WaveGetLaneCount | GetGroupWaveIndex | GetGroupWaveCount);
    op.has(crate::dxil::Traits::WAVE) && !is_per_lane || is_derivative(op)
}

pub(super) fn is_derivative(op: DxOp) -> bool {
    matches!(op, DxOp::DerivCoarseX | DxOp::DerivCoarseY | DxOp::DerivFineX | DxOp::DerivFineY)
}

/// Whether every active lane gets the same result.
pub(super) fn is_uniform(op: DxOp) -> bool {
    use DxOp::*;
    matches!(
        op,
        WaveAnyTrue
            | WaveAllTrue
            | WaveActiveAllEqual
            | WaveActiveBallot
            | WaveActiveOp
            | WaveActiveBit
            | WaveAllBitCount
    )
}

impl Wave<'_> {
    /// An operand of a lane. That of an inactive lane is undefined.
    fn at(&self, lane: usize, index: usize) -> Scalar {
        if lane >= 128 || self.active >> lane & 1 == 0 || index >= self.stride {
            return Scalar::undef(self.kind);
        }
        let rank = (self.active & ((1 << lane) - 1)).count_ones() as usize;
        self.operands[rank * self.stride + index]
    }

    fn column(&self, lanes: u128, index: usize) -> Vec<Scalar> {
        lanes_of(lanes).map(|lane| self.at(lane, index)).collect()
    }

    fn lanes_where(&self, test: impl Fn(usize) -> bool) -> u128 {
        lanes_of(self.active).filter(|&lane| test(lane)).fold(0, |mask, lane| mask | 1 << lane)
    }

    /// Scalar number `element`, of kind `to`, of what `lane` gets from `op`.
    pub(super) fn result(&self, op: DxOp, lane: usize, element: usize, to: Kind) -> Scalar {
        use DxOp::*;
        let extra = |index: usize| self.at(lane, self.elements + index);
        let below = self.active & ((1 << lane) - 1);
        let partition = || (0..4).fold(0, |mask, word| mask | u128::from(extra(word).bits as u32) << (32 * word));
        let quad = lane & !3;
        let from = |lanes: u128, bits: u64| Scalar::derived(bits, to, &self.column(lanes, 0));
        let true_lanes = || self.lanes_where(|lane| self.at(lane, 0).bits != 0);
        let count = |lanes: u128| from(lanes, (true_lanes() & lanes).count_ones().into());
        let word = |lanes: u128| from(self.active, lanes.unbounded_shr(32 * element as u32) as u64);
        let read = |source: u64, chosen_by: Scalar| match self.at(source.min(128) as usize, element) {
            value if chosen_by.is_defined() => value,
            value => Scalar { undef: to.mask(), ..value },
        };
        let combine = |lanes: u128, math: Math| self.combine(math, &self.column(lanes, element));
        let bitwise = |kind: u64| Math::Integer([Integer::And, Integer::Or, Integer::Xor][kind.min(2) as usize]);
        let difference = |to_lane: usize, from_lane: usize| {
            let pair = [self.at(to_lane, element), self.at(from_lane, element)];
            let quad_is_whole = self.active >> quad & 15 == 15;
            let result = Scalar::derived(to.round(to.to_f64(pair[0].bits) - to.to_f64(pair[1].bits)), to, &pair);
            if quad_is_whole { result } else { Scalar { undef: to.mask(), ..result } }
        };
        match op {
            WaveIsFirstLane => Scalar::new((below == 0).into()),
            WaveAnyTrue => from(self.active, (true_lanes() != 0).into()),
            WaveAllTrue => from(self.active, (true_lanes() == self.active).into()),
            WaveActiveAllEqual => {
                let values = self.column(self.active, element);
                let equal = |a: u64, b: u64| match self.kind {
                    kind if kind.is_float() => kind.to_f64(a) == kind.to_f64(b),
                    _ => a == b,
                };
                Scalar::derived(values.windows(2).all(|pair| equal(pair[0].bits, pair[1].bits)).into(), to, &values)
            }
            WaveActiveBallot => word(true_lanes()),
            WaveMatch => {
                let matches = |other| (0..self.elements).all(|i| self.at(other, i).bits == self.at(lane, i).bits);
                word(self.lanes_where(matches))
            }
            WaveReadLaneAt => read(extra(0).bits, extra(0)),
            WaveReadLaneFirst => self.at(self.active.trailing_zeros() as usize, element),
            WaveActiveOp => combine(self.active, self.arithmetic(extra(0).bits, extra(1).bits)),
            WavePrefixOp => combine(below, self.arithmetic(extra(0).bits, extra(1).bits)),
            WaveActiveBit => combine(self.active, bitwise(extra(0).bits)),
            WaveAllBitCount => count(self.active),
            WavePrefixBitCount => count(below),
            WaveMultiPrefixBitCount => count(below & partition()),
            WaveMultiPrefixOp => match extra(4).bits {
                kind @ 1..=3 => combine(below & partition(), bitwise(kind - 1)),
                kind => combine(below & partition(), self.arithmetic(kind.min(1), 0)),
            },
            QuadReadLaneAt => read(quad as u64 + extra(0).bits % 4, extra(0)),
            QuadOp => read(lane as u64 ^ (extra(0).bits % 3 + 1), extra(0)),
            QuadVote => {
                let vote = Math::Integer(if extra(0).bits == 0 { Integer::Or } else { Integer::And });
                combine(self.active & 15 << quad, vote)
            }
            DerivCoarseX => difference(quad + 1, quad),
            DerivCoarseY => difference(quad + 2, quad),
            DerivFineX => difference(lane | 1, lane & !1),
            DerivFineY => difference(lane | 2, lane & !2),
            _ => Scalar::undef(to),
        }
    }

    /// Sum, product, minimum or maximum, as DXIL numbers them.
    fn arithmetic(&self, operation: u64, is_unsigned: u64) -> Math {
        let operation = operation.min(3) as usize;
        match is_unsigned {
            _ if self.kind.is_float() => Math::Real([Real::Sum, Real::Product, Real::MinNum, Real::MaxNum][operation]),
            0 => Math::Integer([Integer::Sum, Integer::Product, Integer::SMin, Integer::SMax][operation]),
            _ => Math::Integer([Integer::Sum, Integer::Product, Integer::UMin, Integer::UMax][operation]),
        }
    }

    fn combine(&self, math: Math, values: &[Scalar]) -> Scalar {
        match math {
            Math::Real(Real::Product) if values.is_empty() => Scalar::new(self.kind.round(1.0)),
            _ => math.apply(self.kind, self.kind, values),
        }
    }
}
