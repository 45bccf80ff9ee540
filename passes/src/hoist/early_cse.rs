//! `early-cse`: reuses what a dominating instruction has already computed, loaded or stored.
//!
//! ```text
//!   %x = add i32 %a, %b                 %x = add i32 %a, %b
//!   store i32 %x, ptr %p        =>      store i32 %x, ptr %p
//!   %y = add i32 %b, %a                 ret i32 0
//!   %z = load i32, ptr %p
//!   %r = sub i32 %y, %z
//! ```
//!
//! One walk down the dominator tree simplifies each instruction, then looks it up by its key and the version of memory
//! that it reads. It also drops dead instructions, stores that change nothing or are overwritten at once, and tests
//! that a dominating branch has decided. A convergent operation is never reused: the earlier one had other lanes.

use waveopt_ir::analysis::{Cfg, Dominators};
use waveopt_ir::dxil::GROUPSHARED;
use waveopt_ir::effects::Effect;
use waveopt_ir::{Block, Editor, Flags, HandleMap, Inst, Op, Value};

use super::key::{Key, ValueTable, merge};
use super::memory::{Memory, Version};
use super::motion::{Obstacle, is_value};
use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::dead::erase_dead;
use crate::util::place::Place;
use crate::util::simplify::{holds_loop_together, simplify};

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("early-cse", "Reuse values that were already computed, loaded or stored", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let (cfg, dominators) = (pass.analyses.cfg(ed), pass.analyses.dominators(ed));
    let mut walk = Walk {
        memory: Memory::new(ed.cx, ed, pass.effects, &cfg, &dominators),
        dominators: &dominators,
        values: ValueTable::with_capacity(ed.inst_count()),
        decided: HandleMap::default(),
        unread_store: None,
        counts: [0; _],
        unused: Vec::new(),
    };
    for &block in dominators.preorder() {
        walk.enter(ed, &cfg, block);
        let mut next = ed.first_inst(block);
        while let Some(inst) = next {
            next = ed.next_inst(inst);
            let effect = pass.effects.of(ed.cx, ed, inst);
            if let Some(outcome) = walk.visit(ed, inst, effect) {
                walk.counts[outcome as usize] += 1;
            }
        }
    }
    let names = ["instructions simplified", "values reused", "loads reused", "stores removed"];
    names.into_iter().zip(walk.counts).for_each(|(name, count)| pass.report.count(name, count));
    pass.report.count("dead instructions erased", erase_dead(ed, &mut walk.unused));
    Ok(())
}

enum Outcome {
    Simplified,
    ValueReused,
    LoadReused,
    StoreRemoved,
}

/// What besides their keys two instructions must share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Memory(Version),
    Phis(Block),
}

struct Walk<'a> {
    memory: Memory<'a>,
    dominators: &'a Dominators,
    /// In preorder, an entry that does not dominate the current block never will again, so none is ever taken out.
    values: ValueTable<Scope>,
    /// For a condition, a block below which its value is known.
    decided: HandleMap<Inst, Option<(Block, bool)>>,
    /// The last store of this block, if nothing since can have seen it.
    unread_store: Option<Inst>,
    counts: [usize; 4],
    /// What may be dead once the walk is over.
    unused: Vec<Inst>,
}

impl Walk<'_> {
    fn enter(&mut self, ed: &Editor<'_>, cfg: &Cfg, block: Block) {
        self.memory.enter(self.dominators, block);
        self.unread_store = None;
        if let &[from] = cfg.predecessors(block)
            && let Some(branch) = ed.terminator(from).filter(|&branch| ed.op(branch) == Op::CondBr)
            && let Some(condition) = ed.operand(branch, 0).as_inst()
            && !holds_loop_together(ed.cx, ed, condition)
        {
            self.decided[condition] = Some((block, ed.operand(branch, 1) == block));
        }
    }

    fn decision(&self, ed: &Editor<'_>, condition: Inst, user: Inst) -> Option<Value> {
        let (below, value) = self.decided[condition]?;
        self.dominators.dominates(below, ed.block_of(user)).then(|| ed.cx.const_bool(value).into())
    }

    fn visit(&mut self, ed: &mut Editor<'_>, inst: Inst, effect: Effect) -> Option<Outcome> {
        let op = ed.op(inst);
        if let Op::CondBr | Op::Select = op
            && let Some(value) = ed.operand(inst, 0).as_inst().and_then(|condition| self.decision(ed, condition, inst))
        {
            ed.set_operand(inst, 0, value);
        }
        if effect.has_side_effects() {
            return self.side_effect(ed, inst, effect);
        }
        if op.is_terminator() || op.is_debug() {
            return None;
        }
        if !ed.is_used(inst) {
            self.unused.push(inst);
            return None;
        }
        if let Some(value) = simplify(ed.cx, ed, Some(self.dominators), inst) {
            self.unused.extend(ed.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            ed.replace_and_erase(inst, value);
            return Some(Outcome::Simplified);
        }
        if op == Op::Phi {
            return self.reuse(ed, inst, Scope::Phis(ed.block_of(inst))).then_some(Outcome::ValueReused);
        }
        let reusable = is_value(ed, inst, effect) && !matches!(Obstacle::of(effect), Some(Obstacle::Convergent));
        if !effect.reads() {
            return (reusable && self.reuse(ed, inst, Scope::Memory(Version::INITIAL))).then_some(Outcome::ValueReused);
        }
        if reusable && self.reuse_read(ed, inst, effect) {
            return Some(Outcome::LoadReused);
        }
        self.unread_store = None;
        None
    }

    fn reuse(&mut self, ed: &mut Editor<'_>, inst: Inst, scope: Scope) -> bool {
        let leader = self.values.leader(ed, inst, scope);
        if *leader == inst || !self.dominators.dominates(ed.block_of(*leader), ed.block_of(inst)) {
            *leader = inst;
            return false;
        }
        let leader = *leader;
        match self.decision(ed, leader, inst) {
            Some(value) => ed.replace_and_erase(inst, value),
            None => merge(ed, leader, inst),
        }
        true
    }

    fn reuse_read(&mut self, ed: &mut Editor<'_>, inst: Inst, effect: Effect) -> bool {
        let Some(place) = Place::of(ed.cx, ed, inst) else {
            return self.reuse(ed, inst, Scope::Memory(self.memory.read(ed, inst, effect)));
        };
        let version = self.memory.read_place(ed, &place);
        match self.stored_value(ed, inst, &place, version).filter(|&value| ed.ty(value) == ed.ty(inst)) {
            Some(value) => {
                self.unused.extend(ed.operand(inst, 0).as_inst());
                ed.replace_and_erase(inst, value);
            }
            None => return self.reuse(ed, inst, Scope::Memory(version)),
        }
        true
    }

    /// What was put at the place of a plain access by the store that made `version`.
    fn stored_value(&self, ed: &Editor<'_>, access: Inst, place: &Place, version: Version) -> Option<Value> {
        let cause = self.memory.cause(version);
        let (store, stored) = (cause.inst.filter(|&store| !ed.is_erased(store))?, cause.place.as_ref()?);
        let same_place = || ed.accessed_pointer(store) == ed.accessed_pointer(access) || stored.coincides(place);
        (matches!(ed.op(store), Op::Store(_)) && is_plain(ed, access) && same_place()).then(|| ed.operand(store, 0))
    }

    fn side_effect(&mut self, ed: &mut Editor<'_>, inst: Inst, effect: Effect) -> Option<Outcome> {
        // Other lanes' stores to groupshared memory can come between any two of this lane's.
        let is_removable = matches!(ed.op(inst), Op::Store(_))
            && is_plain(ed, inst)
            && ed.cx.address_space(ed.ty(ed.operand(inst, 1))) != Some(GROUPSHARED);
        if is_removable && self.changes_nothing(ed, inst) {
            ed.erase(inst);
            return Some(Outcome::StoreRemoved);
        }
        self.memory.write(ed, inst, effect);
        let earlier = std::mem::replace(&mut self.unread_store, is_removable.then_some(inst))?;
        let covers = |earlier| {
            ed.operand(earlier, 1) == ed.operand(inst, 1) && ed.ty(ed.operand(earlier, 0)) == ed.ty(ed.operand(inst, 0))
        };
        (is_removable && covers(earlier)).then(|| {
            ed.erase(earlier);
            Outcome::StoreRemoved
        })
    }

    /// Whether a store writes what is already there.
    fn changes_nothing(&self, ed: &Editor<'_>, store: Inst) -> bool {
        let (value, Some(place)) = (ed.operand(store, 0), Place::of(ed.cx, ed, store)) else { return false };
        let version = self.memory.read_place(ed, &place);
        let is_reloaded = |(load, op)| {
            let pointer = [ed.operand(store, 1)];
            matches!(op, Op::Load(_))
                && self.values.find(ed, Key::new(op, ed.ty(value), &pointer), Scope::Memory(version)) == Some(load)
        };
        self.stored_value(ed, store, &place, version) == Some(value) || ed.definition(value).is_some_and(is_reloaded)
    }
}

fn is_plain(ed: &Editor<'_>, access: Inst) -> bool {
    let data = ed.inst(access);
    !data.flags.contains(Flags::VOLATILE) && data.op.access().is_some_and(|access| access.ordering.is_none())
}
