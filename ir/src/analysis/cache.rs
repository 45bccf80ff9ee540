//! The analyses of one function, kept until its CFG changes.

use std::sync::Arc;

use super::{Cfg, Dominators, Loops, PostDominators};
use crate::Body;
use crate::timing::measure;

/// Computes each analysis of one function when it is first asked for, and again after an edit to the CFG.
///
/// The results are shared snapshots, so a pass can hold one while it edits the body.
#[derive(Clone, Debug, Default)]
pub struct Analyses {
    revision: u64,
    cfg: Option<Arc<Cfg>>,
    dominators: Option<Arc<Dominators>>,
    post_dominators: Option<Arc<PostDominators>>,
    loops: Option<Arc<Loops>>,
    cycles: Option<Arc<Loops>>,
}

fn cached<T>(slot: &mut Option<Arc<T>>, name: &'static str, compute: impl FnOnce() -> T) -> Arc<T> {
    slot.get_or_insert_with(|| measure(name, || Arc::new(compute()))).clone()
}

impl Analyses {
    /// Forgets everything. That is needed only if the body is replaced by another.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// The edges and the depth-first orders.
    pub fn cfg(&mut self, body: &Body) -> Arc<Cfg> {
        if self.revision != body.cfg_revision() {
            *self = Self { revision: body.cfg_revision(), ..Self::default() };
        }
        cached(&mut self.cfg, "cfg", || Cfg::new(body))
    }

    /// The dominator tree.
    pub fn dominators(&mut self, body: &Body) -> Arc<Dominators> {
        let cfg = self.cfg(body);
        cached(&mut self.dominators, "dominators", || Dominators::new(&cfg))
    }

    /// The post-dominator tree.
    pub fn post_dominators(&mut self, body: &Body) -> Arc<PostDominators> {
        let cfg = self.cfg(body);
        cached(&mut self.post_dominators, "post-dominators", || PostDominators::new(&cfg))
    }

    /// The natural loops.
    pub fn loops(&mut self, body: &Body) -> Arc<Loops> {
        let cycles = self.cycles(body);
        if cycles.iter().all(|cycle| cycles.is_reducible(cycle)) {
            return cycles;
        }
        let (cfg, dominators) = (self.cfg(body), self.dominators(body));
        cached(&mut self.loops, "loops", || Loops::natural(&cfg, &dominators))
    }

    /// All cycles, irreducible ones included.
    pub fn cycles(&mut self, body: &Body) -> Arc<Loops> {
        let cfg = self.cfg(body);
        cached(&mut self.cycles, "cycles", || Loops::cycles(&cfg))
    }
}
