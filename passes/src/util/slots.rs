//! Moves SSA values into stack slots.

use rustc_hash::{FxHashMap, FxHashSet};
use waveopt_ir::{Align, Editor, Inst, Op, Position, Type, Use, Value};

/// An `alloca` that is loaded and stored whole.
#[derive(Clone, Copy)]
pub struct Slot {
    alloca: Inst,
    ty: Type,
    align: Option<Align>,
}

impl Slot {
    /// An unnamed slot at `position`, which should be in the entry block.
    pub fn new(ed: &mut Editor<'_>, position: Position, ty: Type) -> Self {
        // DXC leaves the alignment out, and current LLVM always writes it.
        let align = (!ed.cx.typed_pointers()).then(|| ed.cx.abi_align(ty));
        Self { alloca: ed.at(position).alloca(ty, align), ty, align }
    }

    /// A slot for `value`, named after it.
    pub fn for_value(ed: &mut Editor<'_>, position: Position, value: Inst) -> Self {
        let slot = Self::new(ed, position, ed.ty(value));
        ed.name_after(slot.alloca, value, ".reg2mem");
        slot
    }

    /// The `alloca`.
    pub fn address(self) -> Inst {
        self.alloca
    }

    /// Reads the slot.
    pub fn load(self, ed: &mut Editor<'_>, position: Position) -> Inst {
        ed.at(position).load(self.ty, self.alloca, self.align)
    }

    /// Writes the slot.
    pub fn store(self, ed: &mut Editor<'_>, position: Position, value: impl Into<Value>) {
        ed.at(position).store(value, self.alloca, self.align);
    }

    /// Makes each of `uses` read the slot just before it: for a phi, at the end of the incoming block. The loads
    /// are named after `named_after`, if that is given.
    pub fn reload(self, ed: &mut Editor<'_>, uses: &[Use], named_after: Option<Inst>) {
        let mut loads = FxHashMap::default();
        for &used in uses.iter().rev() {
            let position = match ed.op(used.user) {
                Op::Phi => ed.position_before_terminator(ed.block_of_use(used)),
                _ => Position::Before(used.user),
            };
            let next = if let Position::Before(next) = position { next } else { used.user };
            let mut make = || {
                let load = self.load(ed, position);
                named_after.into_iter().for_each(|value| ed.name_after(load, value, ".reload"));
                load
            };
            let load = if uses.len() == 1 { make() } else { *loads.entry(next).or_insert_with(make) };
            ed.set_operand(used.user, used.index, load);
        }
    }

    /// Stores `value` as soon as it is made, and has `uses` read the slot instead. The value of an `invoke` is
    /// stored in its normal successor, which must have no other predecessor and no phi.
    pub fn hold_value(self, ed: &mut Editor<'_>, value: Inst, uses: &[Use]) {
        self.reload(ed, uses, Some(value));
        let block = ed.block_of(value);
        let position = match ed.successors(block).next() {
            Some(normal) if ed.op(value).is_terminator() => ed.position_after_phis(normal),
            _ if ed.op(value) == Op::Phi => position_past_phis(ed, value),
            _ => ed.position_after(value),
        };
        self.store(ed, position, value);
    }

    /// Stores each incoming value of `phi` at the end of the block it comes from.
    pub fn store_incoming(self, ed: &mut Editor<'_>, phi: Inst) {
        let mut done = FxHashSet::default();
        let incoming: Vec<_> = ed.incoming(phi).filter(|&(_, from)| done.insert(from)).collect();
        for (value, from) in incoming {
            if !ed.cx.is_undefined(value) {
                self.store(ed, ed.position_before_terminator(from), value);
            }
        }
    }

    /// Replaces `phi` by stores in its incoming blocks and one load at `position`, which it returns. The load must
    /// come before any use, and before any such store in its own block.
    pub fn replace_phi(self, ed: &mut Editor<'_>, phi: Inst, position: Position) -> Inst {
        let load = self.load(ed, position);
        ed.name_after(load, phi, ".reload");
        self.store_incoming(ed, phi);
        ed.replace_and_erase(phi, load);
        load
    }
}

/// The first position after `phi` that is past the block's other phis and its exception pad.
pub fn position_past_phis(ed: &Editor<'_>, phi: Inst) -> Position {
    let mut rest = std::iter::successors(Some(phi), |&inst| ed.next_inst(inst));
    let next = rest.find(|&inst| ed.op(inst) != Op::Phi && !ed.op(inst).is_exception_pad());
    next.map_or(Position::End(ed.block_of(phi)), Position::Before)
}
