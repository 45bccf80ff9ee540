//! Use lists: each operand that names an instruction, an argument or a block is linked to the others that name it.
//!
//! Constants have none, since they are shared between functions. Their uses are found by a sweep of the operand pool.

use rustc_hash::FxHashMap;

use super::Body;
use crate::model::handle::handle;
use crate::{Block, Const, Inst, Op, Value};

handle! {
    /// A place in the operand pool.
    Slot
}

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The instruction.
    pub user: Inst,
    /// Which of its operands.
    pub index: usize,
}

#[derive(Clone, Copy)]
pub(super) struct UseLink {
    pub user: Inst,
    previous: Option<Slot>,
    next: Option<Slot>,
}

impl UseLink {
    #[inline]
    pub fn unlinked(user: Inst) -> Self {
        Self { user, previous: None, next: None }
    }
}

#[derive(Clone, Default)]
pub(super) struct UseLists {
    /// One for each place in the operand pool.
    pub links: Vec<UseLink>,
    /// Few values have debug uses, so the heads of those lists are not kept with every value.
    first_debug_use: FxHashMap<Value, Option<Slot>>,
}

impl Body {
    #[inline(never)]
    fn debug_list_head(&mut self, value: Value) -> &mut Option<Slot> {
        self.uses.first_debug_use.entry(value).or_default()
    }

    /// The head of the list that a use of `value` by `user` belongs to, if it belongs to one.
    #[inline(always)]
    fn list_head(&mut self, user: Inst, value: Value) -> Option<&mut Option<Slot>> {
        if value.is_const() {
            return None;
        }
        let op = self.op(user);
        if op.is_debug() {
            return Some(self.debug_list_head(value));
        }
        if value.as_block().is_some() {
            if matches!(op, Op::Phi) {
                return None;
            }
            self.cfg_revision += 1;
        }
        Some(&mut self.locals.get_mut(value)?.first_use)
    }

    /// Puts the operand in a place of the pool on its value's list.
    #[inline(always)]
    pub(super) fn link(&mut self, place: usize) {
        let (slot, user) = (Slot::from_index(place), self.uses.links[place].user);
        let Some(head) = self.list_head(user, self.operands[place]) else { return };
        let next = head.replace(slot);
        self.uses.links[place] = UseLink { user, previous: None, next };
        if let Some(next) = next {
            self.uses.links[next.index()].previous = Some(slot);
        }
    }

    /// Takes the operand in a place of the pool off its value's list.
    #[inline]
    pub(super) fn unlink(&mut self, place: usize) {
        let UseLink { user, previous, next } = self.uses.links[place];
        let Some(head) = self.list_head(user, self.operands[place]) else { return };
        match previous {
            Some(previous) => self.uses.links[previous.index()].next = next,
            None => *head = next,
        }
        if let Some(next) = next {
            self.uses.links[next.index()].previous = previous;
        }
    }

    #[inline]
    pub(super) fn first_use(&self, value: Value) -> Option<Slot> {
        self.locals.get(value)?.first_use
    }

    #[inline]
    pub(super) fn first_debug_use(&self, value: Value) -> Option<Slot> {
        *self.uses.first_debug_use.get(&value)?
    }

    #[inline]
    fn list(&self, first: Option<Slot>) -> impl Iterator<Item = Use> + Clone {
        std::iter::successors(first, |slot| self.uses.links[slot.index()].next).map(|slot| self.use_at(slot))
    }

    /// The operand in a place of the pool.
    #[inline]
    pub fn use_at(&self, slot: Slot) -> Use {
        let user = self.uses.links[slot.index()].user;
        Use { user, index: slot.index() - self.insts[user.index()].start as usize }
    }

    /// Calls `visit` with each operand that is a constant, those of debug instructions too. One instruction's come
    /// together and in order.
    #[inline]
    pub fn visit_constants(&self, mut visit: impl FnMut(Const, Slot)) {
        const RUN: usize = u32::BITS as usize;
        // Which operands are constants is hard to predict, so a run of them is sorted out without a branch.
        let mut sweep = |start: usize, run: &[Value; RUN]| {
            let mut constants = 0;
            for (index, &value) in run.iter().enumerate() {
                constants |= u32::from(value.is_const() & (value != Value::HOLE)) << index;
            }
            while constants != 0 {
                let index = constants.trailing_zeros() as usize;
                run[index].as_const().into_iter().for_each(|constant| visit(constant, Slot::from_index(start + index)));
                constants &= constants - 1;
            }
        };
        let (runs, rest) = self.operands.as_chunks();
        let mut last = [Value::HOLE; RUN];
        last[..rest.len()].copy_from_slice(rest);
        for (number, run) in runs.iter().chain([&last]).enumerate() {
            sweep(number * RUN, run);
        }
    }

    /// The uses of a value, most recent first, without those by debug instructions. A constant has none.
    #[inline]
    pub fn uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + Clone {
        self.list(self.first_use(value.into()))
    }

    /// The user of each of [`Body::uses`].
    #[inline]
    pub fn users(&self, value: impl Into<Value>) -> impl Iterator<Item = Inst> + Clone {
        self.uses(value).map(|used| used.user)
    }

    /// The uses of a value by debug instructions.
    pub fn debug_uses(&self, value: impl Into<Value>) -> impl Iterator<Item = Use> + Clone {
        self.list(self.first_debug_use(value.into()))
    }

    /// Whether anything but a debug instruction uses a value.
    #[inline]
    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.first_use(value.into()).is_some()
    }

    /// The use of a value that has exactly one.
    #[inline]
    pub fn only_use(&self, value: impl Into<Value>) -> Option<Use> {
        let mut uses = self.uses(value);
        uses.next().filter(|_| uses.next().is_none())
    }

    /// The block in which a use reads its value: for a phi, the predecessor that it comes from.
    #[inline]
    pub fn block_of_use(&self, used: Use) -> Block {
        match self.op(used.user) {
            Op::Phi => self.operand(used.user, used.index | 1).as_block().expect("a block follows each value"),
            _ => self.block_of(used.user),
        }
    }
}
