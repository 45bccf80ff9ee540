//! Edits to the incoming edges of phis, each in constant time however many edges a phi has.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use waveopt_ir::{Block, Editor, Inst, Value};

/// While a block is open, its phis list each predecessor once. [`PhiTable::finish`] lists each edge again.
#[derive(Default)]
pub struct PhiTable {
    open: Vec<Block>,
    is_open: FxHashSet<Block>,
    /// Which pair of a phi is that of a predecessor.
    pairs: FxHashMap<(Inst, Block), usize>,
}

impl PhiTable {
    /// The phis of `block`, ready for the other methods. Call this before changing the edges into it.
    pub fn open(&mut self, ed: &mut Editor<'_>, block: Block) -> SmallVec<[Inst; 8]> {
        let phis: SmallVec<[Inst; 8]> = ed.phis(block).collect();
        if !phis.is_empty() && self.is_open.insert(block) {
            self.open.push(block);
            for &phi in &phis {
                let mut count = 0;
                ed.retain_incoming(phi, |_, from| {
                    let is_first = *self.pairs.entry((phi, from)).or_insert(count) == count;
                    count += usize::from(is_first);
                    is_first
                });
            }
        }
        phis
    }

    pub fn get(&self, ed: &Editor<'_>, phi: Inst, from: Block) -> Option<Value> {
        self.pairs.get(&(phi, from)).map(|&pair| ed.operand(phi, 2 * pair))
    }

    pub fn set(&mut self, ed: &mut Editor<'_>, phi: Inst, from: Block, value: Value) {
        let count = ed.incoming(phi).len();
        match *self.pairs.entry((phi, from)).or_insert(count) {
            pair if pair == count => ed.add_incoming(phi, value, from),
            pair => ed.set_operand(phi, 2 * pair, value),
        }
    }

    pub fn remove(&mut self, ed: &mut Editor<'_>, phi: Inst, from: Block) -> Option<Value> {
        let pair = self.pairs.remove(&(phi, from))?;
        let (removed, last) = (ed.operand(phi, 2 * pair), ed.incoming(phi).len() - 1);
        let (value, block) = ed.incoming(phi).next_back()?;
        if pair != last {
            ed.set_operand(phi, 2 * pair, value);
            ed.set_operand(phi, 2 * pair + 1, block);
            self.pairs.insert((phi, block), pair);
        }
        ed.truncate_operands(phi, 2 * last);
        Some(removed)
    }

    /// Makes what came into `block` from `old` come from `new`, which was no predecessor.
    pub fn rename(&mut self, ed: &mut Editor<'_>, block: Block, old: Block, new: Block) {
        for phi in self.open(ed, block) {
            if let Some(pair) = self.pairs.remove(&(phi, old)) {
                ed.set_operand(phi, 2 * pair + 1, new);
                self.pairs.insert((phi, new), pair);
            }
        }
    }

    pub fn finish(self, ed: &mut Editor<'_>) {
        for block in self.open {
            let mut seen = FxHashSet::default();
            let repeated: Vec<Block> = ed.predecessors(block).filter(|&from| !seen.insert(from)).collect();
            for phi in ed.phis(block).collect::<SmallVec<[Inst; 8]>>() {
                for &from in &repeated {
                    let value = ed.operand(phi, 2 * self.pairs[&(phi, from)]);
                    ed.add_incoming(phi, value, from);
                }
            }
        }
    }
}
