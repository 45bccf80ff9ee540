//! The order of blocks, and of the instructions in each, kept apart from their contents.

use super::{Body, InstData};
use crate::{Block, Handle, Inst, Op};

#[derive(Clone, Copy)]
struct Link<T> {
    previous: Option<T>,
    next: Option<T>,
}

/// The two ends of a doubly linked list.
#[derive(Clone, Copy)]
struct Ends<T> {
    first: Option<T>,
    last: Option<T>,
}

impl<T> Default for Ends<T> {
    fn default() -> Self {
        Self { first: None, last: None }
    }
}

impl<T: Handle> Ends<T> {
    /// Links `item` before `next`, or at the end.
    #[inline]
    fn insert<N: AsMut<Link<T>>>(&mut self, nodes: &mut [N], item: T, next: Option<T>) {
        let after = match next {
            Some(next) => &mut nodes[next.index()].as_mut().previous,
            None => &mut self.last,
        };
        let previous = after.replace(item);
        *previous.map_or(&mut self.first, |previous| &mut nodes[previous.index()].as_mut().next) = Some(item);
        *nodes[item.index()].as_mut() = Link { previous, next };
    }

    #[inline]
    fn remove<N: AsMut<Link<T>>>(&mut self, nodes: &mut [N], item: T) {
        let Link { previous, next } = *nodes[item.index()].as_mut();
        *previous.map_or(&mut self.first, |previous| &mut nodes[previous.index()].as_mut().next) = next;
        *next.map_or(&mut self.last, |next| &mut nodes[next.index()].as_mut().previous) = previous;
    }
}

#[derive(Clone, Copy)]
struct InstNode {
    link: Link<Inst>,
    /// `None` once erased.
    block: Option<Block>,
}

#[derive(Clone, Copy)]
struct BlockNode {
    link: Link<Block>,
    insts: Ends<Inst>,
    erased: bool,
}

impl AsMut<Link<Inst>> for InstNode {
    fn as_mut(&mut self) -> &mut Link<Inst> {
        &mut self.link
    }
}

impl AsMut<Link<Block>> for BlockNode {
    fn as_mut(&mut self) -> &mut Link<Block> {
        &mut self.link
    }
}

#[derive(Clone, Default)]
pub(super) struct Order {
    insts: Vec<InstNode>,
    blocks: Vec<BlockNode>,
    ends: Ends<Block>,
    inst_count: u32,
    block_count: u32,
}

impl Order {
    pub fn reserve(&mut self, insts: usize, blocks: usize) {
        self.insts.reserve_exact(insts);
        self.blocks.reserve_exact(blocks);
    }

    #[inline]
    pub fn allocate_inst(&mut self) {
        self.insts.push(InstNode { link: Link { previous: None, next: None }, block: None });
    }

    pub fn allocate_block(&mut self) {
        self.blocks.push(BlockNode { link: Link { previous: None, next: None }, insts: Ends::default(), erased: true });
    }

    #[inline]
    pub fn insert_inst(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        self.blocks[block.index()].insts.insert(&mut self.insts, inst, next);
        self.insts[inst.index()].block = Some(block);
        self.inst_count += 1;
    }

    #[inline]
    pub fn remove_inst(&mut self, inst: Inst) {
        let block = self.insts[inst.index()].block.take().expect("the instruction is in a block");
        self.blocks[block.index()].insts.remove(&mut self.insts, inst);
        self.inst_count -= 1;
    }

    pub fn insert_block(&mut self, block: Block, next: Option<Block>) {
        self.ends.insert(&mut self.blocks, block, next);
        self.blocks[block.index()].erased = false;
        self.block_count += 1;
    }

    pub fn remove_block(&mut self, block: Block) {
        self.ends.remove(&mut self.blocks, block);
        self.blocks[block.index()].erased = true;
        self.block_count -= 1;
    }
}

impl Body {
    /// The number of instructions.
    pub fn inst_count(&self) -> usize {
        self.order.inst_count as usize
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.order.block_count as usize
    }

    /// The first block.
    #[inline]
    pub fn entry(&self) -> Block {
        self.order.ends.first.expect("a body has a block")
    }

    /// The blocks, in order.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone {
        std::iter::successors(self.order.ends.first, |&block| self.next_block(block))
    }

    /// The block after this one in the text.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.order.blocks[block.index()].link.next
    }

    /// The instructions of a block, in order.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// The instructions of a block, last first.
    #[inline]
    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        std::iter::successors(self.last_inst(block), |&inst| self.previous_inst(inst))
    }

    /// Every instruction, in the order of the text.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + Clone {
        // Not a `flat_map`, whose `next` takes three times as long.
        let mut next = self.first_inst_from(self.order.ends.first);
        std::iter::from_fn(move || {
            let inst = next?;
            let node = &self.order.insts[inst.index()];
            next = node.link.next.or_else(|| self.first_inst_from(self.next_block(node.block?)));
            Some(inst)
        })
    }

    fn first_inst_from(&self, block: Option<Block>) -> Option<Inst> {
        std::iter::successors(block, |&block| self.next_block(block)).find_map(|block| self.first_inst(block))
    }

    /// The instructions that pass `test`, in the order in which they were made. That is faster than [`Body::all_insts`].
    #[inline]
    pub fn find_insts(&self, test: impl Fn(&InstData) -> bool) -> impl Iterator<Item = Inst> {
        let mut rest = self.insts.iter();
        let found =
            std::iter::from_fn(move || rest.find(|entry| test(&entry.data)).map(|_| self.insts.len() - rest.len() - 1));
        found.map(Inst::from_index).filter(|&inst| !self.is_erased(inst))
    }

    /// The phis of a block.
    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts(block).take_while(|&inst| matches!(self.op(inst), Op::Phi))
    }

    /// The first instruction of a block.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.order.blocks[block.index()].insts.first
    }

    /// The last instruction of a block.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.order.blocks[block.index()].insts.last
    }

    /// The first instruction of a block that is not a phi.
    pub fn first_non_phi(&self, block: Block) -> Option<Inst> {
        self.insts(block).find(|&inst| !matches!(self.op(inst), Op::Phi))
    }

    /// The terminator of a block. `None` only while the block is being built.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.last_inst(block).filter(|&inst| self.op(inst).is_terminator())
    }

    /// The next instruction in the same block.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.order.insts[inst.index()].link.next
    }

    /// The previous instruction in the same block.
    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.order.insts[inst.index()].link.previous
    }

    /// The block that holds an instruction.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.order.insts[inst.index()].block.expect("the instruction was erased")
    }

    /// Whether an instruction was erased.
    #[inline]
    pub fn is_erased(&self, inst: Inst) -> bool {
        self.order.insts[inst.index()].block.is_none()
    }

    /// Whether a block was erased.
    #[inline]
    pub fn is_block_erased(&self, block: Block) -> bool {
        self.order.blocks[block.index()].erased
    }
}
