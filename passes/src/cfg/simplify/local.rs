//! The rewrites that look at one block and its neighbours. None moves a block into or out of a loop.

use std::sync::Arc;

use smallvec::SmallVec;
use waveopt_ir::analysis::nest::BranchKind;
use waveopt_ir::analysis::{Cfg, Loops};
use waveopt_ir::effects::Effects;
use waveopt_ir::{Block, Editor, Inst, InstData, IntPredicate, Op, Position, Value};

use super::phi_table::PhiTable;
use crate::util::dead::erase_dead;
use crate::util::edges::make_unconditional;
use crate::util::storable::can_store;

/// The most instructions of an arm that may run on both paths, and the most selects that may replace a branch.
const MOST_SPECULATED: usize = 2;
const MOST_SELECTS: usize = 3;

/// The most phi operands that removing one empty block may add.
const MOST_NEW_OPERANDS: usize = 256;

pub struct Simplifier<'a> {
    cycles: Arc<Loops>,
    effects: &'a Effects,
    table: PhiTable,
}

impl<'a> Simplifier<'a> {
    pub fn new(cycles: Arc<Loops>, effects: &'a Effects) -> Self {
        Self { cycles, effects, table: PhiTable::default() }
    }

    /// Edges move only toward blocks already visited, and instructions toward the head of a chain, so each moves once.
    pub fn run(mut self, ed: &mut Editor<'_>, cfg: &Cfg) {
        for block in cfg.postorder() {
            if !ed.is_block_erased(block) {
                self.reduce_branch(ed, block);
                self.branch_to_selects(ed, block);
                self.bypass(ed, block);
            }
        }
        for &block in cfg.rpo() {
            while !ed.is_block_erased(block) && self.absorb_successor(ed, block).is_some() {}
        }
        self.table.finish(ed);
    }

    fn jump(&mut self, ed: &mut Editor<'_>, block: Block, branch: Inst, target: Block) {
        let condition = ed.operand(branch, 0);
        self.table.open(ed, target);
        make_unconditional(ed, block, target);
        erase_dead(ed, &mut condition.as_inst().into_iter().collect());
    }

    /// Drops the cases that go to the default, and uses the simplest terminator for what is left.
    fn reduce_branch(&mut self, ed: &mut Editor<'_>, block: Block) -> Option<()> {
        let branch = ed.terminator(block).filter(|&inst| matches!(ed.op(inst), Op::CondBr | Op::Switch))?;
        let first = ed.successors(block).next()?;
        if ed.successors(block).all(|target| target == first) {
            self.jump(ed, block, branch, first);
        } else if ed.op(branch) == Op::Switch {
            let (key, mut data) = (ed.operand(branch, 0), *ed.inst(branch));
            let cases: Vec<(Value, Block)> = ed.cases(branch).filter(|case| case.1 != first).collect();
            if cases.len() > 1 && cases.len() == ed.cases(branch).len() {
                return None;
            }
            self.table.open(ed, first);
            data.attachments = ed.cx.with_attachment(data.attachments, "prof", None);
            if let [(value, target)] = cases[..] {
                let condition = ed.before(branch).icmp(IntPredicate::Eq, key, value);
                ed.set_name(condition, "cond");
                ed.rewrite(
                    branch,
                    InstData { op: Op::CondBr, ..data },
                    &[condition.into(), target.into(), first.into()],
                );
            } else {
                let pairs = std::iter::once((key, first)).chain(cases);
                ed.rewrite(branch, data, &pairs.flat_map(|(value, to)| [value, to.into()]).collect::<Vec<_>>());
            }
        }
        Some(())
    }

    /// Where `arm` leads, if it is short, entered by one edge, and harmless to run on the other path too.
    fn speculable_arm(&self, ed: &Editor<'_>, arm: Block) -> Option<Block> {
        let (branch, target) = plain_jump(ed, arm)?;
        let is_harmless = |inst| {
            ed.op(inst).signature().is_none()
                && ed.op(inst) != Op::Phi
                && self.effects.of(ed.cx, ed, inst).is_speculatable()
        };
        let mut work = ed.insts(arm).filter(|&inst| inst != branch && !ed.op(inst).is_debug()).enumerate();
        let is_short = work.all(|(index, inst)| index < MOST_SPECULATED && is_harmless(inst));
        (is_short && ed.only_use(arm).is_some() && !ed.is_address_taken(arm)).then_some(target)
    }

    /// Turns a small diamond or triangle into straight code.
    fn branch_to_selects(&mut self, ed: &mut Editor<'_>, block: Block) -> Option<()> {
        let branch = ed.terminator(block).filter(|&inst| ed.op(inst) == Op::CondBr)?;
        if ed.cx.attachment(ed.inst(branch).attachments, "dx.controlflow.hints").is_some() {
            return None;
        }
        let (yes, no) = (ed.operand(branch, 1).as_block()?, ed.operand(branch, 2).as_block()?);
        let (join, sources) = match (self.speculable_arm(ed, yes), self.speculable_arm(ed, no)) {
            (Some(first), Some(second)) if first == second => (first, [yes, no]),
            (Some(join), _) if join == no => (join, [yes, block]),
            (_, Some(join)) if join == yes => (join, [block, no]),
            _ => return None,
        };
        let phis = self.table.open(ed, join);
        let mut differing =
            phis.iter().filter(|&&phi| self.table.get(ed, phi, sources[0]) != self.table.get(ed, phi, sources[1]));
        if differing.clone().count() > MOST_SELECTS || !differing.all(|&phi| can_store(ed.cx, ed.ty(phi))) {
            return None;
        }
        let arms = sources.into_iter().filter(|&source| source != block);
        for arm in arms.clone() {
            let is_work = |&inst: &Inst| !ed.op(inst).is_terminator() && !ed.op(inst).is_debug();
            for inst in ed.insts(arm).filter(is_work).collect::<SmallVec<[Inst; MOST_SPECULATED]>>() {
                ed.move_to(inst, Position::Before(branch));
            }
        }
        let condition = ed.operand(branch, 0);
        for phi in phis {
            let [Some(mut value), Some(other)] = sources.map(|from| self.table.remove(ed, phi, from)) else { continue };
            if value != other {
                let data = *ed.inst(phi);
                let precise = ed.cx.filter_attachments(data.attachments, |kind, _| kind == "dx.precise");
                value = ed.before(branch).flags(data.flags).attachments(precise).select(condition, value, other).into();
                if ed.operands(phi).is_empty() {
                    ed.take_name(value, phi);
                }
            }
            self.table.set(ed, phi, block, value);
        }
        self.jump(ed, block, branch, join);
        arms.for_each(|arm| ed.erase_block(arm));
        Some(())
    }

    /// Sends the predecessors of a block that only branches straight to its target.
    fn bypass(&mut self, ed: &mut Editor<'_>, block: Block) -> Option<()> {
        let (branch, target) = plain_jump(ed, block)?;
        let is_empty = ed.insts(block).all(|inst| inst == branch || ed.op(inst) == Op::Phi || ed.op(inst).is_debug());
        // Without its header, a loop could become one with the loop inside it.
        if !is_empty || block == ed.entry() || ed.is_address_taken(block) || self.cycles.headed_by(block).is_some() {
            return None;
        }
        let sources: SmallVec<[Block; 4]> = ed.predecessors(block).collect();
        let feeds_target = |used| ed.block_of_use(used) == block && ed.block_of(used.user) == target;
        if (sources.len() > 1 && self.cycles.headed_by(target).is_some())
            || !ed.users(block).all(|user| matches!(ed.op(user), Op::Br | Op::CondBr | Op::Switch))
            || !ed.phis(block).all(|phi| ed.uses(phi).all(feeds_target))
            || sources.len().saturating_sub(1) * ed.phis(target).count().saturating_sub(1) > MOST_NEW_OPERANDS
        {
            return None;
        }
        self.table.open(ed, block);
        let phis = self.table.open(ed, target);
        let mut incoming = Vec::with_capacity(phis.len() * sources.len());
        for &phi in &phis {
            let through = self.table.get(ed, phi, block)?;
            let own_phi = through.as_inst().filter(|&inst| ed.block_of(inst) == block);
            for &from in sources.iter().rev() {
                let value = own_phi.map_or(Some(through), |own| self.table.get(ed, own, from))?;
                if self.table.get(ed, phi, from).is_some_and(|direct| direct != value) {
                    return None;
                }
                incoming.push((phi, from, value));
            }
        }
        incoming.into_iter().for_each(|(phi, from, value)| self.table.set(ed, phi, from, value));
        for phi in phis {
            self.table.remove(ed, phi, block);
        }
        ed.replace_all_uses(block, target);
        ed.erase_block(block);
        Some(())
    }

    /// Appends to `block` its one successor, if nothing else leads there.
    fn absorb_successor(&mut self, ed: &mut Editor<'_>, block: Block) -> Option<()> {
        let (branch, next) = plain_jump(ed, block)?;
        if ed.only_use(next).is_none() || ed.is_address_taken(next) {
            return None;
        }
        for phi in self.table.open(ed, next) {
            ed.replace_and_erase(phi, ed.operand(phi, 0));
        }
        for target in ed.successors(next).collect::<SmallVec<[Block; 2]>>() {
            self.table.rename(ed, target, next, block);
        }
        ed.erase(branch);
        ed.move_tail(ed.first_inst(next)?, block);
        ed.erase_block(next);
        Some(())
    }
}

/// The unconditional branch to another block that ends `block`, if it carries no hint that would be lost with it.
fn plain_jump(ed: &Editor<'_>, block: Block) -> Option<(Inst, Block)> {
    let branch = ed.terminator(block).filter(|&inst| ed.op(inst) == Op::Br)?;
    let is_plain =
        ed.cx.attachments(ed.inst(branch).attachments).iter().all(|hint| ed.cx.str(hint.0) == BranchKind::ATTACHMENT);
    Some((branch, ed.operand(branch, 0).as_block().filter(|&target| is_plain && target != block)?))
}
