//! Mends the values that a loop makes and that are used after it.
//!
//! A value made just before one of several exits dominated what followed that exit. Once all exits meet in one
//! block it no longer does, so it passes through a phi there. No other dominance is lost by nesting.

use smallvec::SmallVec;
use waveopt_ir::analysis::{Dominators, Loops};
use waveopt_ir::{Block, Editor, Inst, Type, Use, Value, text};

use super::Rerouted;
use super::budget::{Budget, Cost};
use crate::manager::{PassError, PassResult};
use crate::util::slots::Slot;
use crate::util::storable::for_far_uses;

/// The loops of the old graph, and the block through which each is now left.
pub struct LoopExits<'a> {
    pub loops: &'a Loops,
    pub exits: Vec<Option<Block>>,
}

pub fn mend(
    ed: &mut Editor<'_>,
    graph: &Rerouted<'_>,
    dominators: &Dominators,
    exits: &LoopExits<'_>,
    budget: &mut Budget,
) -> PassResult {
    let blocks = exits.loops.order().iter().rev().filter(|&&block| exits.loops.innermost(block).is_some());
    let insts: Vec<Inst> = blocks.flat_map(|&block| ed.insts_reversed(block)).collect();
    let is_broken = |body: &_, inst, used| !dominators.reaches(body, inst, used);
    for_far_uses(ed, insts, is_broken, |ed, inst, uses| {
        if ed.ty(inst) == Type::TOKEN {
            let token = text::describe(ed.cx, ed, inst);
            return Err(PassError::new(format!(
                "cannot nest a loop with several exit targets, because a token made in it is used after it: {token}"
            )));
        }
        match joins_needed(ed, graph, dominators, exits, inst, uses, budget) {
            Some(joins) => carry(ed, graph, dominators, inst, uses, &joins),
            None => Slot::for_value(ed, ed.position_at_top(ed.entry()), inst).hold_value(ed, inst, uses),
        }
        Ok(())
    })
}

/// The exit blocks that need a phi for `inst`, innermost first, if the budget allows them.
fn joins_needed(
    ed: &Editor<'_>,
    graph: &Rerouted<'_>,
    dominators: &Dominators,
    LoopExits { loops, exits }: &LoopExits<'_>,
    inst: Inst,
    uses: &[Use],
    budget: &mut Budget,
) -> Option<SmallVec<[Block; 2]>> {
    let mut unreached: Vec<Block> = uses.iter().map(|&used| ed.block_of_use(used)).collect();
    let (mut joins, mut cost, mut holder) = (SmallVec::new(), Cost::default(), ed.block_of(inst));
    for id in std::iter::successors(loops.innermost(holder), |&id| loops.parent(id)) {
        cost.steps += 1;
        if let Some(exit) = exits[id.index()].filter(|&exit| !dominators.dominates(holder, exit)) {
            cost.phis += 1;
            cost.steps += unreached.len() + graph.sources(exit).len();
            holder = exit;
            joins.push(exit);
            unreached.retain(|&block| !dominators.dominates(exit, block));
        }
        if !budget.allows(uses.len(), cost) {
            break;
        }
        if unreached.is_empty() {
            budget.spend(uses.len(), cost);
            return Some(joins);
        }
    }
    budget.spend(uses.len(), Cost { phis: 0, ..cost });
    None
}

fn carry(
    ed: &mut Editor<'_>,
    graph: &Rerouted<'_>,
    dominators: &Dominators,
    inst: Inst,
    uses: &[Use],
    joins: &[Block],
) {
    let (ty, mut uses, mut holder) = (ed.ty(inst), uses.to_vec(), inst);
    let undef = Value::from(ed.cx.const_undef(ty));
    for &exit in joins {
        let value_from = |from| if dominators.dominates(ed.block_of(holder), from) { holder.into() } else { undef };
        let incoming: Vec<_> = graph.sources(exit).iter().map(|&from| (value_from(from), from)).collect();
        holder = ed.at(ed.position_at_top(exit)).phi(ty, &incoming);
        if !ed.name(inst).is_empty() {
            ed.name_after(holder, inst, ".lcssa");
        }
        uses.retain(|&used| {
            let is_reached = dominators.dominates(exit, ed.block_of_use(used));
            if is_reached {
                ed.set_operand(used.user, used.index, holder);
            }
            !is_reached
        });
    }
}
