//! Carries the incoming values of each original phi along the helper blocks that now lead to it.
//!
//! Between an old predecessor and the phi a lane runs only helpers, so only those need looking at. Any other way
//! into them is one that no lane bound for this phi takes, and supplies `undef`.

use std::ops::Range;

use smallvec::SmallVec;
use waveopt_ir::analysis::Analyses;
use waveopt_ir::{Block, Editor, HandleMap, Inst, InstData, Position, Value};

use super::budget::{Budget, Cost};
use super::{Origin, Rerouted};
use crate::util::slots::Slot;

#[derive(Clone, Copy, Default)]
struct Place {
    /// The index in the plan's flow.
    rank: u32,
    is_helper: bool,
    /// The last block whose paths were traced through this one.
    traced_for: Option<Block>,
    /// The old predecessor or the join whose value is current at the end of this block.
    source: Option<Block>,
    /// That value, for the phi at hand.
    value: Option<Value>,
}

/// A block where different sources meet, with its part of [`Paths::inputs`].
struct Join {
    block: Block,
    inputs: Range<usize>,
}

#[derive(Default)]
struct Paths {
    places: HandleMap<Block, Place>,
    helpers: Vec<Block>,
    /// In flow order. The last is the block of the phis itself.
    joins: Vec<Join>,
    /// Each edge into a join: where it comes from, and the source of its value.
    inputs: Vec<(Block, Option<Block>)>,
}

pub fn mend(ed: &mut Editor<'_>, analyses: &mut Analyses, graph: &Rerouted<'_>, budget: &mut Budget) {
    let mut paths = Paths { places: ed.block_map(Place::default()), ..Paths::default() };
    for (rank, &step) in (0..).zip(&graph.plan.flow) {
        paths.places[graph.block(step)] = Place { rank, is_helper: graph.plan[step].is_helper(), ..Place::default() };
    }
    for &step in &graph.plan.flow {
        let Origin::Original(block) = graph.plan[step].origin else { continue };
        let phis: SmallVec<[Inst; 8]> = ed.phis(block).collect();
        let Some(&first) = phis.first() else { continue };
        let edges = ed.incoming(first).len();
        if graph.sources(block).len() == edges && !graph.sources(block).iter().any(|&from| paths.places[from].is_helper)
        {
            continue;
        }
        let is_traced = paths.trace(ed, graph, block, first, budget);
        let most = Cost { steps: paths.inputs.len(), phis: paths.joins.len().saturating_sub(1) };
        let mut after_phis = ed.position_after_phis(block);
        for phi in phis.into_iter().rev() {
            let stores = ed.incoming(phi).filter(|pair| !ed.cx.is_undefined(pair.0)).count();
            if is_traced && budget.allows(stores, most) {
                let phis = paths.carry(ed, analyses, phi);
                budget.spend(stores, Cost { phis, ..most });
            } else {
                let slot = Slot::for_value(ed, ed.position_at_top(ed.entry()), phi);
                after_phis = Position::Before(slot.replace_phi(ed, phi, after_phis));
            }
        }
    }
}

impl Paths {
    /// Finds the joins between the old predecessors of `block` and it. Gives up if that takes too long.
    fn trace(&mut self, ed: &Editor<'_>, graph: &Rerouted<'_>, block: Block, phi: Inst, budget: &mut Budget) -> bool {
        let (edges, mut earliest) = (ed.incoming(phi).len(), u32::MAX);
        for (_, from) in ed.incoming(phi) {
            let place = &mut self.places[from];
            (place.traced_for, place.source) = (Some(block), Some(from));
            earliest = earliest.min(place.rank);
        }
        self.helpers.clear();
        self.helpers.push(block);
        let (mut cost, mut next) = (Cost::default(), 0);
        while let Some(&helper) = self.helpers.get(next) {
            next += 1;
            for &from in graph.sources(helper) {
                cost.steps += 1;
                if !budget.allows(edges, cost) {
                    budget.spend(edges, cost);
                    return false;
                }
                let place = &mut self.places[from];
                if place.is_helper && place.rank > earliest && place.traced_for.replace(block) != Some(block) {
                    self.helpers.push(from);
                }
            }
        }
        budget.spend(edges, cost);

        self.helpers.swap_remove(0);
        self.helpers.sort_unstable_by_key(|&helper| self.places[helper].rank);
        self.joins.clear();
        self.inputs.clear();
        for &helper in self.helpers.iter().chain([&block]) {
            let start = self.inputs.len();
            let source_of =
                |from: Block| self.places[from].source.filter(|_| self.places[from].traced_for == Some(block));
            self.inputs.extend(graph.sources(helper).iter().map(|&from| (from, source_of(from))));
            let mut source = self.inputs[start].1;
            if helper == block || self.inputs[start..].iter().any(|input| input.1 != source) {
                self.joins.push(Join { block: helper, inputs: start..self.inputs.len() });
                source = Some(helper);
            } else {
                self.inputs.truncate(start);
            }
            if helper != block {
                self.places[helper].source = source;
            }
        }
        true
    }

    /// Mends one phi of the traced block, and returns how many phis that adds.
    fn carry(&mut self, ed: &mut Editor<'_>, analyses: &mut Analyses, phi: Inst) -> usize {
        let data = InstData { location: None, ..*ed.inst(phi) };
        ed.incoming(phi).for_each(|(value, from)| self.places[from].value = Some(value));
        let Some((last, joins)) = self.joins.split_last() else { return 0 };
        // Where the block has one predecessor left, the phi itself moves up to the join that feeds it.
        let only_source = if last.inputs.len() == 1 { self.inputs[last.inputs.start].1 } else { None };
        let mut made = 0;
        for join in joins {
            let inputs = &self.inputs[join.inputs.clone()];
            self.places[join.block].value = match self.single_value(ed, analyses, join.block, inputs) {
                Some(value) => Some(value),
                None if only_source == Some(join.block) => {
                    let operands = self.operands(ed, phi, inputs);
                    ed.set_operands(phi, &operands);
                    ed.move_to(phi, ed.position_at_top(join.block));
                    return made;
                }
                None => {
                    let new = ed.insert(ed.position_at_top(join.block), data, &self.operands(ed, phi, inputs));
                    if !ed.name(phi).is_empty() {
                        ed.name_after(new, phi, ".flow");
                    }
                    made += 1;
                    Some(new.into())
                }
            };
        }
        let operands = self.operands(ed, phi, &self.inputs[last.inputs.clone()]);
        match operands[..] {
            [value, _] => ed.replace_and_erase(phi, value),
            _ => ed.set_operands(phi, &operands),
        }
        made
    }

    fn operands(&self, ed: &Editor<'_>, phi: Inst, inputs: &[(Block, Option<Block>)]) -> SmallVec<[Value; 8]> {
        let value_of = |source: Option<Block>| {
            source.and_then(|source| self.places[source].value).unwrap_or_else(|| ed.cx.const_undef(ed.ty(phi)).into())
        };
        inputs.iter().flat_map(|&(from, source)| [value_of(source), from.into()]).collect()
    }

    /// The value that a join can pass on without a phi.
    fn single_value(
        &self,
        ed: &Editor<'_>,
        analyses: &mut Analyses,
        block: Block,
        inputs: &[(Block, Option<Block>)],
    ) -> Option<Value> {
        let mut values = inputs.iter().filter_map(|input| self.places[input.1?].value);
        let value = values.next()?;
        let mut is_available = || match value.as_inst() {
            Some(inst) if inputs.iter().any(|input| input.1.is_none()) => {
                analyses.dominators(ed).strictly_dominates(ed.block_of(inst), block)
            }
            _ => true,
        };
        (values.all(|other| other == value) && is_available()).then_some(value)
    }
}
