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
    phis_per_use: usize,
}

impl Budget {
    pub fn new(body: &Body, carrier: Carrier) -> Self {
        let size = body.inst_count();
        Self {
            reserve: Cost { steps: 1024 + 8 * size, phis: 16 + size / 4 },
            allows_phis: carrier == Carrier::Phis,
            phis_per_use: 1,
        }
    }

    /// Allows a value one new phi, and no more.
    pub fn one_phi_each(self) -> Self {
        Self { reserve: Cost { phis: 0, ..self.reserve }, phis_per_use: 0, ..self }
    }

    fn own(&self, uses: usize) -> Cost {
        Cost { steps: 16 + 8 * uses, phis: 1 + self.phis_per_use * uses }
    }

    /// Whether a value with this many uses or defined incoming values may cost so much.
    pub fn allows(&self, uses: usize, cost: Cost) -> bool {
        let own = self.own(uses);
        self.allows_phis && cost.steps <= own.steps + self.reserve.steps && cost.phis <= own.phis + self.reserve.phis
    }

    pub fn spend(&mut self, uses: usize, cost: Cost) {
        let own = self.own(uses);
        self.reserve.steps = self.reserve.steps.saturating_sub(cost.steps.saturating_sub(own.steps));
        self.reserve.phis = self.reserve.phis.saturating_sub(cost.phis.saturating_sub(own.phis));
    }
}
