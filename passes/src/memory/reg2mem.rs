//! `reg2mem` and `reg2mem_hlsl`: replace phis by stack slots.
//!
//! ```text
//! a: br c                              a: store 1, %x.reg2mem; br c
//! b: br c                        =>    b: store 2, %x.reg2mem; br c
//! c: %x = phi [1, a], [2, b]           c: %x.reload = load %x.reg2mem
//! ```
//!
//! `reg2mem` also gives a slot to each value that is used outside its block. `reg2mem_hlsl` does so only for those
//! that a phi uses, and reads a phi's slot before each user; critical edges are split first, so that no store to
//! that slot can come between the phi's block and a user. A value that DXIL allows in no slot is recomputed instead.

use std::convert::Infallible;

use waveopt_ir::analysis::Cfg;
use waveopt_ir::{Body, CastOp, Editor, Inst, Op, Position, Type, Use};

use crate::manager::{FunctionContext, FunctionPass, Pass, PassInfo, PassResult};
use crate::util::edges::{remove_unreachable_blocks, split_critical_edges};
use crate::util::slots::{Slot, position_past_phis};
use crate::util::storable::{can_store, for_far_uses};

pub const PASS: PassInfo =
    PassInfo::new("reg2mem", "Demote phis and values that leave their block to stack slots", |_| {
        Pass::function(Demote::All)
    });

pub const HLSL_PASS: PassInfo =
    PassInfo::new("reg2mem_hlsl", "Demote phis to stack slots, as DXC does", |_| Pass::function(Demote::Phis));

#[derive(Clone, Copy, PartialEq, Eq)]
enum Demote {
    All,
    Phis,
}

impl FunctionPass for Demote {
    fn run(&self, ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
        remove_unreachable_blocks(ed, pass.analyses);
        split_critical_edges(ed, pass.analyses);
        let cfg = pass.analyses.cfg(ed);
        // A store for one of these would stand before a branch that can also go elsewhere.
        for &block in cfg.rpo().iter().filter(|&&block| cfg.predecessors(block).len() == 1) {
            for phi in ed.phis(block).collect::<Vec<_>>() {
                ed.replace_and_erase(phi, ed.operand(phi, 0));
            }
        }
        let (slots, before) = (self.mark_entry(ed), ed.inst_count());
        let mut insts = Vec::new();
        // In a lone block no value is far from its uses.
        for block in cfg.postorder().filter(|_| cfg.edge_count() > 0) {
            insts.extend(ed.insts_reversed(block));
        }
        let Ok(()) = for_far_uses::<Infallible>(
            ed,
            insts.iter().copied(),
            |body, inst, used| self.is_far(body, inst, used),
            |ed, inst, _| {
                if can_store(ed.cx, ed.ty(inst)) && !is_near_catchswitch(ed, inst) {
                    let uses: Vec<Use> = ed.uses(inst).collect();
                    Slot::for_value(ed, slots, inst).hold_value(ed, inst, &uses);
                }
                Ok(())
            },
        );
        for phi in insts {
            if matches!(ed.op(phi), Op::Phi) && !is_near_catchswitch(ed, phi) {
                self.demote_phi(ed, phi, slots, &cfg);
            }
        }
        pass.report.count("instructions added", ed.inst_count().saturating_sub(before));
        Ok(())
    }
}

impl Demote {
    /// Adds the marker that both peers leave after the entry block's slots, and returns the place before it.
    fn mark_entry(self, ed: &mut Editor<'_>) -> Position {
        let first = ed.insts(ed.entry()).find(|&inst| !matches!(ed.op(inst), Op::Alloca { .. }));
        let (position, zero) = (first.map_or(Position::End(ed.entry()), Position::Before), ed.cx.const_i32(0));
        let marker = ed.at(position).cast(CastOp::Bitcast, zero, Type::I32);
        ed.set_name(marker, if self == Self::All { "reg2mem alloca point" } else { "reg2mem_hlsl alloca point" });
        Position::Before(marker)
    }

    fn is_far(self, body: &Body, inst: Inst, used: Use) -> bool {
        let is_slot = || matches!(body.op(inst), Op::Alloca { .. }) && body.block_of(inst) == body.entry();
        let leaves_block = self == Self::All && body.block_of(used.user) != body.block_of(inst);
        (leaves_block || matches!(body.op(used.user), Op::Phi)) && !is_slot()
    }

    fn demote_phi(self, ed: &mut Editor<'_>, phi: Inst, slots: Position, cfg: &Cfg) {
        if !ed.is_used(phi) {
            return ed.erase(phi);
        }
        let slot = Slot::for_value(ed, slots, phi);
        let uses: Vec<Use> = ed.uses(phi).collect();
        // An edge that could not be split, or a value that has no slot of its own, would see a store too early.
        let is_safe_later = ed.incoming(phi).all(|(_, from)| cfg.successors(from).len() == 1)
            && uses.iter().all(|used| ed.op(used.user) != Op::Phi)
            && can_store(ed.cx, ed.ty(phi));
        if self == Self::Phis && is_safe_later {
            slot.reload(ed, &uses, None);
            slot.store_incoming(ed, phi);
            ed.erase(phi);
        } else {
            slot.replace_phi(ed, phi, position_past_phis(ed, phi));
        }
    }
}

/// Whether a load or a store for `inst` would have to stand in a `catchswitch` block, which can hold neither.
fn is_near_catchswitch(ed: &Editor<'_>, inst: Inst) -> bool {
    if ed.cx.global(ed.function()).function().is_some_and(|function| function.personality.is_none()) {
        return false;
    }
    let body: &Body = ed;
    let is_closed = |block| body.terminator(block).is_some_and(|last| body.op(last) == Op::CatchSwitch);
    is_closed(body.block_of(inst))
        || body.uses(inst).any(|used| is_closed(body.block_of_use(used)) || is_closed(body.block_of(used.user)))
        || (body.op(inst) == Op::Phi && body.incoming(inst).any(|(_, from)| is_closed(from)))
}
