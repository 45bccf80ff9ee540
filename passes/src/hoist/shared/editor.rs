//! Editing a function without leaving the hoisted form.

use std::ops::Deref;
use std::sync::Arc;

use waveopt_ir::analysis::{Analyses, Cfg, Dominators};
use waveopt_ir::effects::Effects;
use waveopt_ir::{Body, Builder, Editor, HandleMap, Inst, Position, Value};

use super::order::Order;
use super::{holds_code, home, shared_effect};
use crate::hoist::key::{ValueTable, merge};
use crate::hoist::motion::forget_guarded_promises;

/// The one instance of a computation. It can be used, but nothing takes it to change it:
///
/// ```compile_fail,E0308
/// # use waveopt_passes::hoist::shared::{Hoisted, Shared};
/// fn change(function: &mut Hoisted<'_>, table: Shared, entry: waveopt_ir::Value) {
///     function.set_operand(table, 3, entry);
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shared(Inst);

/// An instruction that is not shared, and so may be changed in place. A change uses the handle up, since it may make
/// the instruction a shared one.
#[derive(Debug, PartialEq, Eq)]
pub struct Ordinary(Inst);

/// What stands for an instruction that was asked for.
#[derive(Debug, PartialEq, Eq)]
pub enum Instance {
    /// It is shared, and did not exist before.
    New(Shared),
    /// It is shared, and this one already existed.
    Existing(Shared),
    /// It is not shared.
    Ordinary(Ordinary),
}

impl From<Shared> for Value {
    fn from(shared: Shared) -> Self {
        shared.0.into()
    }
}

impl Instance {
    /// Its result.
    pub fn value(&self) -> Value {
        let (Self::New(Shared(inst)) | Self::Existing(Shared(inst)) | Self::Ordinary(Ordinary(inst))) = *self;
        inst.into()
    }
}

/// A function in the hoisted form. It holds the only editor, so every change goes through it; it reads as the body.
/// The CFG stays as it is. Any edit may merge shared instructions, which erases all but one.
pub struct Hoisted<'a> {
    ed: Editor<'a>,
    effects: &'a Effects,
    cfg: Arc<Cfg>,
    dominators: Arc<Dominators>,
    order: Order,
    instances: ValueTable,
    /// Whether an instruction is in `instances`.
    is_instance: HandleMap<Inst, bool>,
    /// Instructions whose operands changed or moved.
    unsettled: Vec<Inst>,
    pub(super) merged: usize,
    pub(super) moved: usize,
}

impl Deref for Hoisted<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.ed
    }
}

impl<'a> Hoisted<'a> {
    /// Brings a function into the form.
    pub fn new(ed: Editor<'a>, effects: &'a Effects, analyses: &mut Analyses) -> Self {
        let (cfg, dominators) = (analyses.cfg(&ed), analyses.dominators(&ed));
        let in_order: Vec<Inst> = dominators.preorder().iter().flat_map(|&block| ed.insts(block)).collect();
        let (order, instances, is_instance) =
            (Order::new(&ed), ValueTable::with_capacity(in_order.len()), ed.inst_map(false));
        let mut hoisted = Self {
            ed,
            effects,
            cfg,
            dominators,
            order,
            instances,
            is_instance,
            unsettled: Vec::new(),
            merged: 0,
            moved: 0,
        };
        for inst in in_order {
            hoisted.settle_from(inst);
        }
        hoisted
    }

    /// Asks for the instruction that `make` builds, for use at `user`. `make` adds exactly one, and no terminator.
    pub fn build(&mut self, user: Inst, make: impl FnOnce(&mut Builder<'_, '_>) -> Inst) -> Instance {
        let inst = make(&mut self.ed.before(user));
        self.order.placed(&self.ed, inst);
        self.admit(inst)
    }

    /// The instruction as one that may be changed, unless it is shared.
    pub fn ordinary(&self, inst: Inst) -> Option<Ordinary> {
        (!self.is_instance[inst] && !self.is_erased(inst)).then_some(Ordinary(inst))
    }

    /// Changes an operand, which must not be a block.
    pub fn set_operand(&mut self, Ordinary(inst): Ordinary, index: usize, value: Value) -> Instance {
        self.withdraw(inst);
        self.ed.set_operand(inst, index, value);
        self.admit(inst)
    }

    /// Makes every user of `old` use `new`, which must not depend on `old`. Users that become equal merge, and so on.
    /// A shared `new` moves up if it must; any other has to dominate the users already.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        let uses: Vec<_> = self.uses(old).collect();
        uses.iter().for_each(|used| self.unsettle(used.user));
        self.ed.replace_all_uses(old, new);
        for used in uses {
            self.make_operands_available(used.user);
        }
        self.settle();
    }

    fn admit(&mut self, inst: Inst) -> Instance {
        self.make_operands_available(inst);
        match self.settle_from(inst) {
            None => Instance::Ordinary(Ordinary(inst)),
            Some(instance) if instance == inst => Instance::New(Shared(inst)),
            Some(instance) => Instance::Existing(Shared(instance)),
        }
    }

    /// Settles an instruction and all that this disturbs. Returns its instance, if it is shared.
    fn settle_from(&mut self, inst: Inst) -> Option<Inst> {
        let instance = self.settle_one(inst);
        self.settle();
        instance
    }

    fn settle(&mut self) {
        while let Some(inst) = self.unsettled.pop() {
            self.settle_one(inst);
        }
    }

    fn settle_one(&mut self, inst: Inst) -> Option<Inst> {
        if self.is_erased(inst) || !self.cfg.is_reachable(self.block_of(inst)) {
            return None;
        }
        let Some(effect) = shared_effect(self.ed.cx, &self.ed, self.effects, inst) else {
            self.withdraw(inst);
            return None;
        };
        let instance = *self.instances.leader(&self.ed, inst, ());
        if instance != inst {
            if !self.make_available(instance, inst) {
                return None;
            }
            for user in self.users(inst).filter(|&user| self.is_instance[user]).collect::<Vec<_>>() {
                self.unsettle(user);
            }
            merge(&mut self.ed, instance, inst);
            self.merged += 1;
            return Some(instance);
        }
        self.is_instance[inst] = true;
        let home = home(&self.ed, &self.dominators, inst);
        if let Some(end) = self.terminator(home).filter(|_| effect.is_hoistable() && home != self.block_of(inst)) {
            self.move_before(inst, end);
        }
        Some(inst)
    }

    /// Takes an instruction out of the table, before its key changes.
    fn withdraw(&mut self, inst: Inst) {
        if std::mem::take(&mut self.is_instance[inst]) {
            self.instances.forget(&self.ed, inst, ());
        }
    }

    fn unsettle(&mut self, inst: Inst) {
        self.withdraw(inst);
        self.unsettled.push(inst);
    }

    fn move_before(&mut self, inst: Inst, next: Inst) {
        if self.block_of(inst) != self.block_of(next) {
            forget_guarded_promises(&mut self.ed, inst);
            self.moved += 1;
            // Their homes may have moved too.
            self.unsettled.extend(self.ed.users(inst).filter(|&user| self.is_instance[user]));
        }
        self.ed.move_to(inst, Position::Before(next));
        self.order.placed(&self.ed, inst);
    }

    fn make_operands_available(&mut self, user: Inst) {
        for index in 0..self.operands(user).len() {
            if let Some(operand) = self.operand(user, index).as_inst() {
                let block = self.block_of_use(waveopt_ir::Use { user, index });
                let place = if self.op(user) == waveopt_ir::Op::Phi { self.terminator(block) } else { Some(user) };
                if let Some(place) = place.filter(|_| self.cfg.is_reachable(block)) {
                    self.make_available(operand, place);
                }
            }
        }
    }

    /// Moves a shared instruction, and the shared ones that it needs, just far enough to dominate `place`.
    /// Returns false if there is nowhere to put it.
    fn make_available(&mut self, wanted: Inst, place: Inst) -> bool {
        let mut pending = smallvec::SmallVec::<[_; 8]>::from_slice(&[(wanted, place)]);
        while let Some((inst, place)) = pending.pop() {
            let (from, to) = (self.block_of(inst), self.block_of(place));
            let dominates =
                if from == to { self.order.precedes(inst, place) } else { self.dominators.dominates(from, to) };
            if dominates || shared_effect(self.ed.cx, &self.ed, self.effects, inst).is_none() {
                continue;
            }
            let meeting = self.dominators.common_dominator(from, to);
            match self.terminator(meeting).filter(|_| holds_code(self, meeting)) {
                Some(end) => self.move_before(inst, if meeting == to { place } else { end }),
                None => return false,
            }
            pending.extend(self.operands(inst).iter().filter_map(|operand| Some((operand.as_inst()?, inst))));
        }
        true
    }
}
