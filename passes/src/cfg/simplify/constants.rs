//! Folds branches on constants, unless that takes a convergent operation out of a loop.
//!
//! In `for (;;) if (mine) { wave_op(); if (true) break; }` the operation runs once for each group of lanes only
//! because its block can, on paper, reach the back edge. A shader's loop also keeps its last exit, since DXIL allows
//! no loop without one.

use rustc_hash::FxHashSet;
use waveopt_ir::analysis::{Cfg, Loop, Loops};
use waveopt_ir::{Block, ConstKind, Editor, IndexMap, Op, eval, text};

use super::phi_table::PhiTable;
use crate::manager::FunctionContext;
use crate::util::dead::erase_dead;
use crate::util::edges::make_unconditional;

pub fn fold_branches(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) {
    let mut folds: IndexMap<Block, Block> = ed.blocks().filter_map(|block| Some((block, taken(ed, block)?))).collect();
    if folds.is_empty() {
        return;
    }
    let (cfg, cycles) = (pass.analyses.cfg(ed), pass.analyses.cycles(ed));
    let is_convergent = |block| ed.insts(block).any(|inst| pass.effects.is_convergent(ed.cx, ed, inst));
    let in_loop = folds.keys().any(|&block| cycles.innermost(block).is_some());
    let mut pinned = FxHashSet::default();
    if in_loop {
        let folded = after_folds(&cfg, &folds);
        let after = Loops::cycles(&folded);
        pinned = nests_to_keep(&cycles, &after, is_convergent);
        if pass.target.stage.is_some() {
            let endless =
                after.iter().filter(|&id| after.parent(id).is_none() && after.exits(&folded, id).next().is_none());
            let nests: FxHashSet<_> = endless.filter_map(|id| outermost(&cycles, after.header(id))).collect();
            folds.retain(|&block, _| outermost(&cycles, block).is_none_or(|nest| !nests.contains(&nest)));
        }
    }
    let count = folds.len();
    folds.retain(|&block, &mut target| {
        let nest = outermost(&cycles, block).filter(|nest| pinned.contains(nest));
        !nest.is_some_and(|nest| cfg.successors(block).iter().any(|&to| to != target && cycles.contains(nest, to)))
    });
    if folds.len() < count {
        let header = || pinned.iter().min().map(|&nest| text::operand_text(ed.cx, ed, cycles.header(nest)));
        pass.report.missed(|| {
            format!("constant branches keep a convergent operation in the loop at {}", header().unwrap_or_default())
        });
    }
    let (mut table, mut conditions) = (PhiTable::default(), Vec::new());
    for (block, target) in folds {
        table.open(ed, target);
        for &dropped in cfg.successors(block).iter().filter(|&&to| to != target) {
            for phi in table.open(ed, dropped) {
                table.remove(ed, phi, block);
            }
        }
        conditions.extend(ed.terminator(block).and_then(|branch| ed.operand(branch, 0).as_inst()));
        make_unconditional(ed, block, target);
    }
    table.finish(ed);
    erase_dead(ed, &mut conditions);
}

/// Where a block that branches on a constant always goes.
fn taken(ed: &Editor<'_>, block: Block) -> Option<Block> {
    let terminator = ed.terminator(block).filter(|&inst| matches!(ed.op(inst), Op::CondBr | Op::Switch))?;
    let key = ed.operand(terminator, 0);
    let key = key.as_const().or_else(|| eval::fold_inst(ed.cx, ed, key.as_inst()?))?;
    if !matches!(ed.cx.const_kind(key), ConstKind::Int(_) | ConstKind::WideInt(_)) {
        return None;
    }
    if ed.op(terminator) == Op::CondBr {
        return ed.successors(block).nth(usize::from(ed.cx.is_zero(key)));
    }
    ed.cases(terminator).find(|case| case.0 == key).map(|case| case.1).or_else(|| ed.successors(block).next())
}

fn outermost(cycles: &Loops, block: Block) -> Option<Loop> {
    cycles.innermost(block).map(|inner| cycles.ancestor(inner, 1))
}

fn after_folds(cfg: &Cfg, folds: &IndexMap<Block, Block>) -> Cfg {
    let targets = |from: Block| folds.get(&from).map_or(cfg.successors(from), std::slice::from_ref);
    let edges: Vec<_> = cfg.rpo().iter().flat_map(|&from| targets(from).iter().map(move |&to| (from, to))).collect();
    Cfg::from_edges(cfg.rpo().to_vec(), &edges)
}

/// The outermost loops in which the folds would move a convergent block out of a loop that still repeats.
fn nests_to_keep(cycles: &Loops, after: &Loops, is_convergent: impl Fn(Block) -> bool) -> FxHashSet<Loop> {
    // A loop that loses all its back edges never had a second iteration, so leaving it changes nothing.
    let mut surviving_depth = Vec::with_capacity(cycles.len());
    for id in cycles.iter() {
        let outer = cycles.parent(id).map_or(0, |parent| surviving_depth[parent.index()]);
        surviving_depth.push(outer + u32::from(after.headed_by(cycles.header(id)).is_some()));
    }
    let moves = |&block: &Block| {
        cycles.innermost(block).is_some_and(|id| surviving_depth[id.index()] != after.block_depth(block))
    };
    let moved = after.order().iter().copied().filter(moves);
    moved.filter(|&block| is_convergent(block)).filter_map(|block| outermost(cycles, block)).collect()
}
