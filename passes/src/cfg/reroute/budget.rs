//! Keeps the repair of SSA form linear.
//!
//! Many values that each cross many new joins would need a quadratic number of phis. A stack slot costs the same
//! however far its value travels. So each value may cost about what its slot would, plus what is left of a reserve
//! in proportion to the function, and beyond that it gets the slot.

use waveopt_ir::Body;

use super::Carrier;

/// Steps of work, which also bound phi operands, and new phis.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub steps: usize,
    pub phis: usize,
}

pub struct Budget {
    reserve: Cost,
    allows_phis: bool,
}

impl Budget {
    pub fn new(body: &Body, carrier: Carrier) -> Self {
        let size = body.inst_count();
        Self { reserve: Cost { steps: 1024 + 8 * size, phis: 16 + size / 4 }, allows_phis: carrier == Carrier::Phis }
    }

    fn own(uses: usize) -> Cost {
        Cost { steps: 16 + 8 * uses, phis: 1 + uses }
    }

    /// Whether a value with this many uses or incoming edges may cost so much.
    pub fn allows(&self, uses: usize, cost: Cost) -> bool {
        let own = Self::own(uses);
        self.allows_phis && cost.steps <= own.steps + self.reserve.steps && cost.phis <= own.phis + self.reserve.phis
    }

    pub fn spend(&mut self, uses: usize, cost: Cost) {
        let own = Self::own(uses);
        self.reserve.steps = self.reserve.steps.saturating_sub(cost.steps.saturating_sub(own.steps));
        self.reserve.phis = self.reserve.phis.saturating_sub(cost.phis.saturating_sub(own.phis));
    }
}
