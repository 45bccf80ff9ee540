//! Which of two instructions in a block comes first, in constant time while they move.

use waveopt_ir::{Body, HandleMap, Inst};

/// The distance between neighbours that leaves room for many more.
const STEP: u64 = 1 << 24;

/// A rank for each instruction, rising through each block.
pub(super) struct Order(HandleMap<Inst, u64>);

impl Order {
    pub fn new(body: &Body) -> Self {
        let mut ranks = body.inst_map(0);
        for block in body.blocks() {
            for (position, inst) in (1..).zip(body.insts(block)) {
                ranks[inst] = if body.next_inst(inst).is_some() { position * STEP } else { u64::MAX };
            }
        }
        Self(ranks)
    }

    /// Both must be in one block.
    pub fn precedes(&self, first: Inst, second: Inst) -> bool {
        self.0[first] < self.0[second]
    }

    /// Ranks an instruction that was just placed before another. Where there is no room, a window around it grows until
    /// it is sparse, and is spread out again: that costs a logarithm, amortised.
    pub fn placed(&mut self, body: &Body, inst: Inst) {
        let (mut first, mut last, mut count) = (inst, inst, 1);
        loop {
            let low = body.previous_inst(first).map_or(0, |previous| self.0[previous]);
            let high = body.next_inst(last).map_or(u64::MAX, |next| self.0[next]);
            let step = (high - low) / (count + 1);
            if step >= count {
                let window = std::iter::successors(Some(first), |&inst| body.next_inst(inst));
                (1..=count).zip(window).for_each(|(position, inst)| self.0[inst] = low + position * step.min(STEP));
                return;
            }
            let widening = count;
            for _ in 0..widening {
                for (end, further) in [(body.previous_inst(first), &mut first), (body.next_inst(last), &mut last)] {
                    count += u64::from(end.is_some());
                    *further = end.unwrap_or(*further);
                }
            }
        }
    }
}
