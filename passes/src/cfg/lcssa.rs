//! `lcssa`: makes each value leave its loop through a phi in an exit block.
//!
//! ```text
//! loop: %x = ...; br %c, loop, out        loop: %x = ...; br %c, loop, out
//! out:  use %x                       =>   out:  %x.lcssa = phi [%x, loop]; use %x.lcssa
//! ```
//!
//! Values that no phi may hold, such as tokens and DXIL's handles, are left as they are.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use waveopt_ir::analysis::{Cfg, Dominators, Loop, Loops};
use waveopt_ir::{Block, Editor, Inst, Use, Value};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::ssa::SsaUpdater;
use crate::util::storable::can_store;

pub const PASS: PassInfo =
    PassInfo::new("lcssa", "Pass values out of loops through phis in the exit blocks", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let (cfg, loops) = (pass.analyses.cfg(ed), pass.analyses.loops(ed));
    let mut work = Vec::new();
    for &block in loops.order() {
        let Some(id) = loops.innermost(block) else { continue };
        let leaves = |used: Use| ed.block_of_use(used) != block && !loops.contains(id, ed.block_of_use(used));
        work.extend(ed.insts(block).filter(|&inst| ed.uses(inst).any(leaves)));
    }
    let (mut updater, mut all_exits, before) = (None, vec![None; loops.len()], ed.inst_count());
    while let Some(inst) = work.pop() {
        let Some(id) = loops.innermost(ed.block_of(inst)) else { continue };
        let is_outside = |block| cfg.is_reachable(block) && !loops.contains(id, block);
        let uses: Vec<Use> = ed.uses(inst).filter(|&used| is_outside(ed.block_of_use(used))).collect();
        if uses.is_empty() || !can_store(ed.cx, ed.ty(inst)) {
            continue;
        }
        let dominators = pass.analyses.dominators(ed);
        let updater = updater.get_or_insert_with(|| SsaUpdater::new(ed, pass.analyses));
        let reads = uses.iter().map(|&used| ed.block_of_use(used)).collect();
        let exits = exits_toward(&cfg, &loops, id, reads, &mut all_exits[id.index()]);
        let mut closer = Closer { cfg: &cfg, dominators: &dominators, updater, uses };
        // The new phis may lie in other loops, which they must leave in the same way.
        work.extend(closer.close(ed, inst, &exits, is_outside));
    }
    pass.report.count("phis added", ed.inst_count() - before);
    Ok(())
}

/// The exit blocks through which lanes can come from the loop to `reads`, or else all of them.
///
/// Listing all costs the size of the loop, which adds up in a deep nest. Searching back costs the distance, which
/// adds up in a long function. So the search gets as many steps as the list would take.
fn exits_toward(cfg: &Cfg, loops: &Loops, id: Loop, mut reads: Vec<Block>, all: &mut Option<Vec<Block>>) -> Vec<Block> {
    let mut allowance = all.as_ref().map_or(loops.range(id).len(), Vec::len);
    let (mut seen, mut exits) = (FxHashSet::default(), Vec::new());
    while let Some(block) = reads.pop() {
        if !seen.insert(block) {
            continue;
        }
        let sources = cfg.predecessors(block);
        let Some(left) = allowance.checked_sub(sources.len()) else {
            let list = || loops.exits(cfg, id).map(|edge| edge.1).collect::<BTreeSet<_>>().into_iter().collect();
            return all.get_or_insert_with(list).clone();
        };
        allowance = left;
        exits.extend(sources.iter().any(|&from| loops.contains(id, from)).then_some(block));
        reads.extend(sources.iter().filter(|&&from| cfg.is_reachable(from) && !loops.contains(id, from)));
    }
    exits.sort_unstable();
    exits
}

struct Closer<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    updater: &'a mut SsaUpdater,
    uses: Vec<Use>,
}

impl Closer<'_> {
    /// Reroutes the uses of `inst` outside its loop, and returns the phis that took.
    fn close(
        &mut self,
        ed: &mut Editor<'_>,
        inst: Inst,
        exits: &[Block],
        is_outside: impl Fn(Block) -> bool,
    ) -> Vec<Inst> {
        let (ty, block) = (ed.ty(inst), ed.block_of(inst));
        // The result of an `invoke` exists only from its normal successor on.
        let start = ed.successors(block).next().filter(|_| ed.op(inst).is_terminator()).unwrap_or(block);
        let (mut phis, mut definitions) = (Vec::new(), Vec::new());
        for &exit in exits.iter().filter(|&&exit| self.dominators.dominates(start, exit)) {
            let sources = self.cfg.predecessors(exit);
            let incoming: Vec<(Value, Block)> = sources.iter().map(|&from| (inst.into(), from)).collect();
            let phi = ed.at(ed.position_at_top(exit)).phi(ty, &incoming);
            let from_outside = (0..sources.len()).filter(|&edge| is_outside(sources[edge]));
            self.uses.extend(from_outside.map(|edge| Use { user: phi, index: 2 * edge }));
            phis.push(phi);
            definitions.push((exit, phi.into()));
        }
        let defined: FxHashMap<Block, Value> = definitions.iter().copied().collect();
        let reads = self.uses.iter().map(|&used| ed.block_of_use(used)).filter(|block| !defined.contains_key(block));
        let reads: Vec<Block> = reads.collect();
        let resolved = self.updater.resolve(ed, ty, &definitions, &reads);
        let mut values = resolved.values.into_iter();
        for &used in &self.uses {
            let value = defined.get(&ed.block_of_use(used)).copied().or_else(|| values.next());
            ed.set_operand(used.user, used.index, value.expect("each read was resolved"));
        }
        phis.retain(|&phi| {
            let is_used = ed.is_used(phi);
            if is_used {
                ed.name_after(phi, inst, ".lcssa")
            } else {
                ed.erase(phi)
            }
            is_used
        });
        phis.extend(resolved.phis);
        phis
    }
}
