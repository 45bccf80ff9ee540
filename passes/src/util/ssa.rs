//! Puts a variable that is defined in several blocks into SSA form.
//!
//! Phis can stand only in the iterated dominance frontier of the definitions, and are made only when a read needs
//! one. Nothing walks the blocks between a definition and a read, so the cost of a variable follows the number of
//! its definitions, reads and phis, not the size of the function.

use std::sync::Arc;

use smallvec::SmallVec;
use waveopt_ir::analysis::{Analyses, Cfg, Dominators, Frontiers};
use waveopt_ir::{Block, Dialect, Editor, HandleMap, Inst, Op, Type, Value};

/// The most blocks in a live range that is searched for joins directly.
const SHORT_RANGE: usize = 32;

/// Resolves any number of variables of one function, while its CFG stays as it is.
pub struct SsaUpdater {
    cfg: Arc<Cfg>,
    dominators: Arc<Dominators>,
    frontiers: Option<Frontiers>,
    marks: HandleMap<Block, Marks>,
    variable: u32,
}

/// The last variable that was defined in a block, and the last found live at its start.
#[derive(Clone, Copy, Default)]
struct Marks {
    defined: u32,
    live: u32,
}

/// What [`SsaUpdater::resolve`] found and made.
pub struct Resolved {
    /// The variable's value at the start of each block that reads it.
    pub values: Vec<Value>,
    /// The new phis, unnamed, dominators first.
    pub phis: Vec<Inst>,
}

/// A block that defines the variable, may need a phi for it, or both.
struct Site {
    block: Block,
    last_value: Option<Value>,
    is_join: bool,
    phi: Option<Inst>,
}

struct Variable<'a> {
    dominators: &'a Dominators,
    ty: Type,
    /// In the preorder of the dominator tree.
    sites: Vec<Site>,
    /// From each of these places in that preorder on, the nearest dominating site.
    spans: Vec<(usize, Option<usize>)>,
    unfilled: Vec<Inst>,
}

impl SsaUpdater {
    /// An updater for the function that `ed` edits.
    pub fn new(ed: &Editor<'_>, analyses: &mut Analyses) -> Self {
        let (cfg, dominators) = (analyses.cfg(ed), analyses.dominators(ed));
        Self { cfg, dominators, frontiers: None, marks: HandleMap::default(), variable: 0 }
    }

    /// Finds a variable's value at the start of each of `reads`, making the phis that takes. `definitions` has its
    /// value at the end of each block that sets it, a block at most once. Where none reaches, it is `undef`.
    pub fn resolve(
        &mut self,
        ed: &mut Editor<'_>,
        ty: Type,
        definitions: &[(Block, Value)],
        reads: &[Block],
    ) -> Resolved {
        let joins = self.joins(definitions, reads);
        let defined = definitions.iter().map(|&(block, value)| (block, Some(value)));
        let all =
            defined.filter(|site| self.cfg.is_reachable(site.0)).chain(joins.into_iter().map(|join| (join, None)));
        let sites = all.map(|(block, last_value)| Site { block, last_value, is_join: last_value.is_none(), phi: None });
        let mut variable = Variable::new(&self.dominators, ty, sites.collect());
        let values = reads.iter().map(|&block| variable.at_start(ed, block)).collect();
        while let Some(phi) = variable.unfilled.pop() {
            let sources = self.cfg.predecessors(ed.block_of(phi)).iter();
            let operands: SmallVec<[Value; 8]> =
                sources.flat_map(|&from| [variable.at_end(ed, from), from.into()]).collect();
            ed.set_operands(phi, &operands);
        }
        Resolved { values, phis: variable.sites.iter().filter_map(|site| site.phi).collect() }
    }

    /// The blocks that may need a phi.
    fn joins(&mut self, definitions: &[(Block, Value)], reads: &[Block]) -> Vec<Block> {
        let Self { cfg, dominators, frontiers, marks, variable } = self;
        if let [(only, _)] = *definitions
            && reads.iter().all(|&read| dominators.strictly_dominates(only, read))
        {
            return Vec::new();
        }
        *variable += 1;
        definitions.iter().for_each(|&(block, _)| marks[block].defined = *variable);
        // A short live range keeps the frontier from climbing a deep nest. A long one is not worth walking.
        let mut allowance = 32 + 8 * (definitions.len() + reads.len());
        let (mut work, mut live) = (reads.to_vec(), Vec::new());
        let range_is_known = loop {
            let Some(block) = work.pop() else { break true };
            if std::mem::replace(&mut marks[block].live, *variable) != *variable {
                let sources = cfg.predecessors(block);
                let Some(left) = allowance.checked_sub(sources.len()) else { break false };
                allowance = left;
                live.push(block);
                work.extend(sources.iter().filter(|&&from| marks[from].defined != *variable));
            }
        };
        if range_is_known && live.len() <= SHORT_RANGE {
            return self.joins_among(live);
        }
        let frontiers = frontiers.get_or_insert_with(|| Frontiers::new(cfg, dominators));
        let blocks = definitions.iter().map(|definition| definition.0);
        frontiers.iterated(dominators, blocks, |block| !range_is_known || marks[block].live == *variable)
    }

    /// The same for a variable that is live only at the start of the blocks `live`, looking at no others.
    fn joins_among(&mut self, mut live: Vec<Block>) -> Vec<Block> {
        let Self { cfg, dominators, marks, variable, .. } = self;
        let mut joins = Vec::new();
        loop {
            let known = joins.len();
            live.retain(|&block| {
                // The value changes on the way from the block's dominator wherever it is defined, joined or dead.
                let changes = |above: Block| marks[above].defined == *variable || marks[above].live != *variable;
                let is_join = cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)).any(|&from| {
                    let path = std::iter::successors(Some(from), |&below| dominators.idom(below));
                    path.take_while(|&above| Some(above) != dominators.idom(block)).any(changes)
                });
                if is_join {
                    marks[block].defined = *variable;
                    joins.push(block);
                }
                !is_join
            });
            if joins.len() == known {
                return joins;
            }
        }
    }

    /// Removes those of `phis` that choose between one value and themselves, and those that then do.
    pub fn remove_trivial_phis(&self, ed: &mut Editor<'_>, phis: &[Inst]) {
        let mut is_pending: HandleMap<Inst, Option<bool>> = HandleMap::default();
        phis.iter().for_each(|&phi| is_pending[phi] = Some(true));
        let mut work: std::collections::VecDeque<Inst> = phis.iter().copied().collect();
        while let Some(phi) = work.pop_front() {
            is_pending[phi] = Some(false);
            let Some(value) = self.only_value(ed, phi) else { continue };
            for user in ed.users(phi).filter(|&user| user != phi) {
                if is_pending[user] == Some(false) {
                    is_pending[user] = Some(true);
                    work.push_back(user);
                }
            }
            ed.replace_and_erase(phi, value);
        }
    }

    fn only_value(&self, ed: &Editor<'_>, phi: Inst) -> Option<Value> {
        let others = ed.incoming(phi).map(|pair| pair.0).filter(|&value| value != phi);
        let mut defined = others.clone().filter(|&value| !ed.cx.is_undefined(value));
        let Some(value) = defined.next() else { return Some(ed.cx.const_undef(ed.ty(phi)).into()) };
        if defined.any(|other| other != value) {
            return None;
        }
        // Current LLVM lets no `undef` turn into poison, which any computed value might be.
        let covers_undef =
            ed.cx.dialect == Dialect::Dxil || ed.cx.as_uint(value).is_some() || ed.cx.as_float(value).is_some();
        let dominates = value.as_inst().is_none_or(|inst| {
            !matches!(ed.op(inst), Op::Invoke(_) | Op::CallBr(_))
                && self.dominators.strictly_dominates(ed.block_of(inst), ed.block_of(phi))
        });
        (dominates && (covers_undef || others.clone().all(|other| other == value))).then_some(value)
    }
}

impl<'a> Variable<'a> {
    fn new(dominators: &'a Dominators, ty: Type, mut sites: Vec<Site>) -> Self {
        sites.sort_unstable_by_key(|site| (dominators.range(site.block).start, site.is_join));
        sites.dedup_by(|join, definition| {
            definition.is_join |= join.block == definition.block;
            join.block == definition.block
        });
        let mut spans = vec![(0, None)];
        let mut open: Vec<(usize, usize)> = Vec::new();
        let ranges = sites.iter().map(|site| dominators.range(site.block));
        for (site, range) in ranges.chain(std::iter::once(usize::MAX..usize::MAX)).enumerate() {
            while let Some((_, end)) = open.pop_if(|&mut (_, end)| end <= range.start) {
                spans.push((end, open.last().map(|outer| outer.0)));
            }
            spans.push((range.start, Some(site)));
            open.push((site, range.end));
        }
        Self { dominators, ty, sites, spans, unfilled: Vec::new() }
    }

    fn nearest_site(&self, block: Block) -> Option<usize> {
        let place = self.dominators.range(block).next()?;
        self.spans[self.spans.partition_point(|span| span.0 <= place) - 1].1
    }

    fn at_start(&mut self, ed: &mut Editor<'_>, block: Block) -> Value {
        match (self.nearest_site(block), self.dominators.idom(block)) {
            (Some(site), _) if self.sites[site].block == block && self.sites[site].is_join => self.phi(ed, site),
            (_, Some(idom)) => self.at_end(ed, idom),
            (_, None) => ed.cx.const_undef(self.ty).into(),
        }
    }

    fn at_end(&mut self, ed: &mut Editor<'_>, block: Block) -> Value {
        match self.nearest_site(block) {
            Some(site) => self.sites[site].last_value.unwrap_or_else(|| self.phi(ed, site)),
            None => ed.cx.const_undef(self.ty).into(),
        }
    }

    fn phi(&mut self, ed: &mut Editor<'_>, site: usize) -> Value {
        let Site { block, phi, .. } = &mut self.sites[site];
        let phi = phi.get_or_insert_with(|| {
            let phi = ed.at(ed.position_at_top(*block)).phi(self.ty, &[]);
            self.unfilled.push(phi);
            phi
        });
        (*phi).into()
    }
}
