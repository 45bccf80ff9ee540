//! The values that tell tests where a lane is bound.
//!
//! A lane notes its destination as it leaves an original block, and only if a test lies ahead. Tests that one
//! note can reach share a numbering of their destinations; with just two, the note is an `i1`.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use waveopt_ir::{BinaryOp, Block, Context, Editor, HandleMap, Inst, IntPredicate, Type, Value};

use super::{Carrier, Label, Plan, Rerouted, StepId, Test};
use crate::util::slots::Slot;

pub struct Selectors {
    /// For each helper that a note must reach or cross, its numbering. Empty if nothing is tested.
    class_of: Vec<Option<u32>>,
    classes: FxHashMap<u32, Numbering>,
    /// The note at the end of each block that has it as a value.
    notes: HandleMap<Block, Option<Value>>,
    /// Without phis, one slot for each type serves all, since a lane has one destination at a time.
    slots: [Option<Slot>; 2],
}

#[derive(Default)]
struct Numbering {
    /// Sorted.
    labels: Vec<Label>,
    first_tested: Option<Label>,
}

impl Numbering {
    fn is_flag(&self) -> bool {
        self.labels.len() <= 2
    }

    fn ty(&self) -> Type {
        if self.is_flag() { Type::I1 } else { Type::I32 }
    }

    fn name(&self) -> &'static str {
        if self.is_flag() { "dx.Taken" } else { "dx.Target" }
    }

    fn value(&self, cx: &Context, label: Label) -> Value {
        if self.is_flag() {
            cx.const_bool(self.first_tested == Some(label)).into()
        } else {
            cx.const_i32(self.labels.partition_point(|&other| other < label) as u32).into()
        }
    }
}

impl Selectors {
    pub fn new(plan: &Plan) -> Self {
        let (classes, notes) = (FxHashMap::default(), HandleMap::default());
        let mut this = Self { class_of: Vec::new(), classes, notes, slots: [None; 2] };
        if plan.steps.iter().all(|step| step.test.is_none()) {
            return this;
        }
        let mut chooses = vec![false; plan.steps.len()];
        plan.choices.iter().for_each(|choice| chooses[choice.at as usize] = true);
        let mut is_live = vec![false; plan.steps.len()];
        let mut sets = UnionFind::new(plan.steps.len());
        for &id in plan.flow.iter().rev().filter(|&&id| plan[id].is_helper() && !chooses[id as usize]) {
            is_live[id as usize] = plan[id].test.is_some();
            for &target in &plan[id].targets {
                if is_live[target as usize] {
                    is_live[id as usize] = true;
                    sets.union(id, target);
                }
            }
        }
        this.class_of = sets.into_labeling().into_iter().zip(is_live).map(|(set, live)| live.then_some(set)).collect();
        for choice in &plan.choices {
            if let Some(class) = this.class_of[choice.toward as usize] {
                this.classes
                    .entry(class)
                    .or_default()
                    .labels
                    .extend(choice.otherwise.into_iter().chain([choice.label]));
            }
        }
        for &id in &plan.flow {
            if let (Some(Test::Equal(labels)), Some(class)) = (plan[id].test.as_deref(), this.class_of[id as usize]) {
                this.classes.entry(class).or_default().first_tested.get_or_insert(labels[0]);
            }
        }
        for numbering in this.classes.values_mut() {
            numbering.labels.sort_unstable();
            numbering.labels.dedup();
        }
        this
    }

    fn numbering(&self, step: StepId) -> Option<&Numbering> {
        self.classes.get(self.class_of.get(step as usize)?.as_ref()?)
    }

    /// Notes the destinations. The original terminators must still be in place.
    pub fn write_choices(&mut self, ed: &mut Editor<'_>, graph: &Rerouted<'_>) {
        for choice in &graph.plan.choices {
            let Some(numbering) = self.numbering(choice.toward) else { continue };
            let (block, ty, name) = (graph.block(choice.at), numbering.ty(), numbering.name());
            let mut note = numbering.value(ed.cx, choice.label);
            if let (Some(otherwise), Some(branch)) = (choice.otherwise, ed.terminator(block)) {
                let (condition, otherwise) = (ed.operand(branch, 0), numbering.value(ed.cx, otherwise));
                note = match (numbering.is_flag(), ed.cx.is_zero(note)) {
                    (true, false) => condition,
                    (true, true) => ed.before(branch).binary(BinaryOp::Xor, condition, otherwise).into(),
                    (false, _) => ed.before(branch).select(condition, note, otherwise).into(),
                };
                if note != condition {
                    ed.set_name(note, name);
                }
            }
            if graph.carrier == Carrier::Phis {
                self.notes[block] = Some(note);
                continue;
            }
            let slot = *self.slots[usize::from(ty == Type::I1)].get_or_insert_with(|| {
                let slot = Slot::new(ed, ed.position_at_top(ed.entry()), ty);
                ed.set_name(slot.address(), format!("{name}.slot"));
                slot
            });
            slot.store(ed, ed.position_before_terminator(block), note);
        }
    }

    /// Ends a helper with its branch, whose condition [`Selectors::write_tests`] supplies.
    pub fn write_branch(&self, ed: &mut Editor<'_>, graph: &Rerouted<'_>, step: StepId, test: &Test) -> Inst {
        let numbering = self.numbering(step).expect("a test has a numbering");
        let targets: SmallVec<[Block; 2]> = graph.plan[step].targets.iter().map(|&to| graph.block(to)).collect();
        let (cx, mut builder) = (ed.cx, ed.at_end(graph.block(step)));
        match test {
            Test::Equal(labels) if labels.len() > 1 => {
                let keys = labels.iter().map(|&label| numbering.value(cx, label));
                let cases: Vec<_> = keys.zip(targets.iter().copied()).collect();
                builder.switch(cx.const_undef(numbering.ty()), targets[labels.len()], &cases)
            }
            _ => builder.cond_br(cx.const_undef(Type::I1), targets[0], targets[1]),
        }
    }

    /// Brings the notes to the tests, once all edges are in place.
    pub fn write_tests(&mut self, ed: &mut Editor<'_>, graph: &Rerouted<'_>) {
        for &step in &graph.plan.flow {
            let Some(numbering) = self.numbering(step) else { continue };
            let (block, test) = (graph.block(step), graph.plan[step].test.as_deref());
            let note = match self.slots[usize::from(numbering.is_flag())] {
                Some(_) if test.is_none() => continue,
                Some(slot) => {
                    // In a chain of tests, the first load serves all.
                    let earlier = ed.only_use(block).and_then(|edge| self.notes[ed.block_of(edge.user)]);
                    earlier.unwrap_or_else(|| slot.load(ed, ed.position_at_top(block)).into())
                }
                None => self.join(ed, block, graph.sources(block), numbering),
            };
            if let (Some(test), Some(branch)) = (test, ed.terminator(block)) {
                let comparison = match test {
                    Test::Equal(labels) if labels.len() > 1 => None,
                    Test::Equal(labels) if numbering.is_flag() && numbering.first_tested == Some(labels[0]) => None,
                    Test::Equal(labels) => Some((IntPredicate::Eq, numbering.value(ed.cx, labels[0]))),
                    Test::Below(label) => Some((IntPredicate::Ult, numbering.value(ed.cx, *label))),
                };
                let condition = comparison.map_or(note, |(op, key)| ed.before(branch).icmp(op, note, key).into());
                ed.set_operand(branch, 0, condition);
            }
            self.notes[block] = Some(note);
        }
    }

    /// The note at the start of `block`.
    fn join(&self, ed: &mut Editor<'_>, block: Block, sources: &[Block], numbering: &Numbering) -> Value {
        let note_of = |from: Block| (self.notes[from].expect("a note is made or passed on toward each test"), from);
        let incoming: SmallVec<[(Value, Block); 4]> = sources.iter().copied().map(note_of).collect();
        if incoming.iter().all(|pair| pair.0 == incoming[0].0) {
            return incoming[0].0;
        }
        let phi = ed.at(ed.position_at_top(block)).phi(numbering.ty(), &incoming);
        ed.set_name(phi, numbering.name());
        phi.into()
    }
}
