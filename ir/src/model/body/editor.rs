//! The one way to change a body.

use std::ops::Deref;

use smallvec::SmallVec;

use super::uses::UseLink;
use super::{Body, InstData, InstEntry, Local};
use crate::{Attachments, AttrList, Block, Context, Flags, Global, Inst, Node, Op, Type, Value};

/// A place for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Just before this instruction.
    Before(Inst),
    /// At the end of this block.
    End(Block),
}

/// Changes one [`Body`], keeping its use lists, names and revisions right. It reads as the body that it edits.
pub struct Editor<'a> {
    /// The context of the module.
    pub cx: &'a Context,
    body: &'a mut Body,
}

impl Deref for Editor<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl<'a> Editor<'a> {
    /// An editor for a body that belongs to `cx`.
    pub fn new(cx: &'a Context, body: &'a mut Body) -> Self {
        Self { cx, body }
    }

    /// A shorter-lived editor of the same body.
    pub fn reborrow(&mut self) -> Editor<'_> {
        Editor { cx: self.cx, body: self.body }
    }

    #[inline]
    pub(super) fn touch(&mut self) -> &mut Body {
        self.body.revision += 1;
        self.body
    }

    fn touch_cfg(&mut self) -> &mut Body {
        self.body.cfg_revision += 1;
        self.touch()
    }

    /// The type of any value.
    #[inline]
    pub fn ty(&self, value: impl Into<Value>) -> Type {
        self.body.value_type(self.cx, value)
    }

    /// Makes room for this many more instructions, operands and blocks. Call it once, not for each addition.
    pub fn reserve(&mut self, insts: usize, operands: usize, blocks: usize) {
        let body = &mut *self.body;
        // Without some to spare, the first instruction that a pass adds would have every arena copied.
        let with_spare = |needed: usize, free: usize| if needed <= free { 0 } else { needed + needed / 4 };
        let insts = with_spare(insts, body.insts.capacity() - body.insts.len());
        let operands = with_spare(operands, body.operands.capacity() - body.operands.len());
        let blocks = with_spare(blocks, body.locals.blocks.capacity() - body.locals.blocks.len());
        body.insts.reserve_exact(insts);
        body.locals.insts.reserve_exact(insts);
        body.locals.blocks.reserve_exact(blocks);
        body.order.reserve(insts, blocks);
        body.operands.reserve_exact(operands);
        body.uses.links.reserve_exact(operands);
    }

    /// The global of this name, declared as a function of type `ty` if there is none. A new one can be called at once,
    /// and joins the module's list at [`Module::commit_declarations`](crate::Module::commit_declarations).
    pub fn declare_function(&mut self, name: &str, ty: Type, attributes: AttrList) -> Global {
        let global = self.cx.request_function(self.cx.symbol(name), ty, attributes);
        if !self.cx.is_listed(global) && !self.body.requests.contains(&global) {
            self.body.requests.push(global);
        }
        global
    }
}

/// Instructions.
impl Editor<'_> {
    /// The position just after an instruction.
    #[inline]
    pub fn position_after(&self, inst: Inst) -> Position {
        self.next_inst(inst).map_or_else(|| Position::End(self.block_of(inst)), Position::Before)
    }

    /// The first position of a block, where a phi goes.
    pub fn position_at_top(&self, block: Block) -> Position {
        self.first_inst(block).map_or(Position::End(block), Position::Before)
    }

    /// The first position of a block that follows its phis and its exception pad.
    pub fn position_after_phis(&self, block: Block) -> Position {
        match self.first_non_phi(block) {
            Some(pad) if self.op(pad).is_exception_pad() && self.op(pad) != Op::CatchSwitch => self.position_after(pad),
            other => other.map_or(Position::End(block), Position::Before),
        }
    }

    /// The position before a block's terminator, or at its end if it has none yet.
    pub fn position_before_terminator(&self, block: Block) -> Position {
        self.terminator(block).map_or(Position::End(block), Position::Before)
    }

    #[inline]
    fn place(&mut self, inst: Inst, position: Position) {
        let (block, next) = match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::End(block) => (block, None),
        };
        self.body.cfg_revision += u64::from(self.op(inst).is_terminator());
        self.touch().order.insert_inst(inst, block, next);
    }

    /// Adds an instruction. Its operands must exist already: give a forward reference later, by [`Self::set_operand`].
    #[inline]
    pub fn insert(&mut self, position: Position, data: InstData, operands: &[Value]) -> Inst {
        let body = &mut *self.body;
        let inst = Inst::from_index(body.insts.len());
        body.insts.push(InstEntry { data, start: body.operands.len() as u32, len: 0 });
        body.locals.insts.push(Local::default());
        body.order.allocate_inst();
        self.place(inst, position);
        self.write_at_end(inst, operands);
        inst
    }

    /// Gives an instruction that holds no operands these, at the end of the pool.
    #[inline]
    fn write_at_end(&mut self, inst: Inst, operands: &[Value]) {
        let body = &mut *self.body;
        let start = body.operands.len();
        let entry = &mut body.insts[inst.index()];
        (entry.start, entry.len) = (start as u32, operands.len() as u32);
        body.operands.extend_from_slice(operands);
        body.uses.links.resize(body.operands.len(), UseLink::unlinked(inst));
        for place in start..body.operands.len() {
            body.link(place);
        }
    }

    /// Adds a copy of an instruction, with the same operands and no name.
    pub fn insert_copy(&mut self, position: Position, original: Inst) -> Inst {
        let operands: SmallVec<[Value; 8]> = self.operands(original).into();
        self.insert(position, *self.inst(original), &operands)
    }

    /// Moves an instruction.
    pub fn move_to(&mut self, inst: Inst, position: Position) {
        if position != Position::Before(inst) {
            self.body.order.remove_inst(inst);
            self.place(inst, position);
        }
    }

    /// Erases an instruction. Whatever still uses it, a debug instruction for instance, then uses `undef` or `poison`.
    pub fn erase(&mut self, inst: Inst) {
        self.truncate_operands(inst, 0);
        if self.is_used(inst) || self.first_debug_use(inst.into()).is_some() {
            self.replace_all_uses(inst, self.cx.const_poison(self.ty(inst)));
        }
        self.body.cfg_revision += u64::from(self.op(inst).is_terminator());
        self.body.release_name(inst.into());
        self.body.order.remove_inst(inst);
    }

    /// Makes the users of an instruction use `value`, and erases it.
    pub fn replace_and_erase(&mut self, inst: Inst, value: impl Into<Value>) {
        self.replace_all_uses(inst, value);
        self.erase(inst);
    }

    /// Changes all of an instruction but its name, its place and its users.
    pub fn rewrite(&mut self, inst: Inst, data: InstData, operands: &[Value]) {
        self.truncate_operands(inst, 0);
        self.body.cfg_revision += u64::from(self.op(inst).is_terminator() || data.op.is_terminator());
        *self.data_mut(inst) = data;
        self.set_operands(inst, operands);
    }

    #[inline]
    fn data_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.touch().insts[inst.index()].data
    }

    /// Changes the handles inside an instruction, which stays the same kind of operation.
    pub(crate) fn translate(&mut self, inst: Inst, data: InstData) {
        *self.data_mut(inst) = data;
    }

    /// Changes what an instruction does, keeping its operands.
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        let operands: SmallVec<[Value; 8]> = self.operands(inst).into();
        self.rewrite(inst, InstData { op, ..*self.inst(inst) }, &operands);
    }

    /// Changes the type of an instruction's result. The caller mends its users.
    pub fn set_type(&mut self, inst: Inst, ty: Type) {
        self.data_mut(inst).ty = ty;
    }

    /// Sets an instruction's flags.
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.data_mut(inst).flags = flags;
    }

    /// Sets an instruction's debug location.
    pub fn set_location(&mut self, inst: Inst, location: Option<Node>) {
        self.data_mut(inst).location = location;
    }

    /// Sets all of an instruction's attachments but its debug location.
    pub fn set_attachments(&mut self, inst: Inst, attachments: Attachments) {
        self.data_mut(inst).attachments = attachments;
    }

    /// Sets or removes one attachment.
    pub fn set_attachment(&mut self, inst: Inst, kind: &str, node: Option<Node>) {
        self.set_attachments(inst, self.cx.with_attachment(self.inst(inst).attachments, kind, node));
    }
}

/// Operands.
impl Editor<'_> {
    #[inline]
    fn overwrite(&mut self, place: usize, value: Value) {
        let body = self.touch();
        body.unlink(place);
        body.operands[place] = value;
        body.link(place);
    }

    /// Changes one operand.
    #[inline]
    pub fn set_operand(&mut self, inst: Inst, index: usize, value: impl Into<Value>) {
        let value = value.into();
        if self.operand(inst, index) != value {
            self.overwrite(self.body.insts[inst.index()].start as usize + index, value);
        }
    }

    /// Passes each operand through `map`.
    pub fn map_operands(&mut self, inst: Inst, mut map: impl FnMut(Value) -> Value) {
        for index in 0..self.operands(inst).len() {
            self.set_operand(inst, index, map(self.operand(inst, index)));
        }
    }

    /// Replaces the list of operands.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.truncate_operands(inst, 0);
        self.push_operands(inst, operands);
    }

    /// Drops the operands from `len` on.
    #[inline]
    pub fn truncate_operands(&mut self, inst: Inst, len: usize) {
        let body = self.touch();
        let InstEntry { start, len: old_len, .. } = body.insts[inst.index()];
        for place in start as usize + len..(start + old_len) as usize {
            body.unlink(place);
            body.operands[place] = Value::HOLE;
        }
        body.insts[inst.index()].len = old_len.min(len as u32);
    }

    /// Adds operands at the end, in amortised constant time for each.
    pub fn push_operands(&mut self, inst: Inst, more: &[Value]) {
        let InstEntry { start, len, .. } = self.body.insts[inst.index()];
        let end = (start + len) as usize;
        let room = self.body.operands.get(end..end + more.len());
        if room.is_some_and(|room| room.iter().all(|&value| value == Value::HOLE)) {
            let body = self.touch();
            body.insts[inst.index()].len += more.len() as u32;
            for (place, &value) in (end..).zip(more) {
                (body.operands[place], body.uses.links[place]) = (value, UseLink::unlinked(inst));
                body.link(place);
            }
            return;
        }
        // The list moves to the end of the pool, with as much room again behind it.
        let all: SmallVec<[Value; 8]> = self.operands(inst).iter().chain(more).copied().collect();
        self.truncate_operands(inst, 0);
        self.write_at_end(inst, &all);
        let body = &mut *self.body;
        body.operands.resize(body.operands.len() + len as usize, Value::HOLE);
        body.uses.links.resize(body.operands.len(), UseLink::unlinked(inst));
    }

    /// Makes every user of `old`, debug instructions included, use `new`. For a block, that redirects the branches to
    /// it and leaves phis alone. Constants have no use lists: the `remap` module replaces those.
    pub fn replace_all_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        if old == new {
            return;
        }
        while let Some(slot) = self.first_use(old).or_else(|| self.first_debug_use(old)) {
            self.overwrite(slot.index(), new);
        }
    }

    /// Adds an incoming value to a phi.
    pub fn add_incoming(&mut self, phi: Inst, value: impl Into<Value>, block: Block) {
        self.push_operands(phi, &[value.into(), block.into()]);
    }

    /// Keeps the incoming values of a phi for which `keep` holds, in order.
    pub fn retain_incoming(&mut self, phi: Inst, mut keep: impl FnMut(Value, Block) -> bool) {
        let kept = self.incoming(phi).filter(|&(value, block)| keep(value, block));
        let kept: SmallVec<[Value; 8]> = kept.flat_map(|(value, block)| [value, block.into()]).collect();
        if kept.len() != self.operands(phi).len() {
            self.set_operands(phi, &kept);
        }
    }

    /// In the phis of `block`, makes what came from `old` come from `new`. This searches each phi.
    pub fn replace_phi_predecessor(&mut self, block: Block, old: Block, new: Block) {
        let mut next = self.first_inst(block);
        while let Some(phi) = next.filter(|&inst| self.op(inst) == Op::Phi) {
            self.map_operands(phi, |operand| if operand == old { new.into() } else { operand });
            next = self.next_inst(phi);
        }
    }
}

/// Blocks.
impl Editor<'_> {
    /// Adds an empty block before `next`, or at the end.
    pub fn insert_block(&mut self, next: Option<Block>, name: impl AsRef<[u8]>) -> Block {
        let body = self.touch_cfg();
        let block = Block::from_index(body.locals.blocks.len());
        body.locals.blocks.push(Local::default());
        body.order.allocate_block();
        body.order.insert_block(block, next);
        self.set_name(block, name);
        block
    }

    /// Adds an empty block at the end.
    pub fn append_block(&mut self, name: impl AsRef<[u8]>) -> Block {
        self.insert_block(None, name)
    }

    /// Adds an empty block just after another.
    pub fn insert_block_after(&mut self, previous: Block, name: impl AsRef<[u8]>) -> Block {
        self.insert_block(self.next_block(previous), name)
    }

    /// Moves a block to before `next`, or to the end.
    pub fn move_block(&mut self, block: Block, next: Option<Block>) {
        if next != Some(block) {
            let order = &mut self.touch_cfg().order;
            order.remove_block(block);
            order.insert_block(block, next);
        }
    }

    /// Erases a block and its instructions. The caller mends the branches to it and the phis of its successors.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(inst) = self.last_inst(block) {
            self.erase(inst);
        }
        self.body.release_name(block.into());
        self.touch_cfg().order.remove_block(block);
    }

    /// Moves `first` and all that follows it in its block to the end of `to`. Phis are left alone.
    pub fn move_tail(&mut self, first: Inst, to: Block) {
        assert_ne!(self.block_of(first), to, "a tail moves to another block");
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.move_to(inst, Position::End(to));
        }
    }

    /// Moves `first` and all that follows it to a new block after its own, which then branches there.
    /// The phis of the successors are updated.
    pub fn split_block(&mut self, first: Inst, name: impl AsRef<[u8]>) -> Block {
        let (head, location) = (self.block_of(first), self.inst(first).location);
        let tail = self.insert_block_after(head, name);
        self.move_tail(first, tail);
        let mut successors: SmallVec<[Block; 4]> = self.successors(tail).collect();
        successors.sort_unstable();
        successors.dedup();
        for successor in successors {
            self.replace_phi_predecessor(successor, head, tail);
        }
        self.at_end(head).located(location).br(tail);
        tail
    }

    /// Records that a `blockaddress` constant names this block.
    pub fn mark_address_taken(&mut self, block: Block) {
        if let Err(place) = self.body.address_taken.binary_search(&block) {
            self.body.address_taken.insert(place, block);
        }
    }
}
