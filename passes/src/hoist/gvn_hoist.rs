//! `gvn-hoist`: computes before a branch what every arm computes.
//!
//! ```text
//!   br i1 %c, label %a, label %b        %x = mul i32 %p, %q
//! a:                                    br i1 %c, label %a, label %b
//!   %x = mul i32 %p, %q         =>    a:
//! b:                                  b:
//!   %y = mul i32 %q, %p
//! ```
//!
//! An arm is a successor whose immediate dominator is the branch, so the join after a lone `if` is one too. Equal
//! operands and an equal version of memory in two arms can only come from above the branch. Every path ran the
//! instruction anyway, so nothing is speculated unless a call before it may not return. A convergent one stays, since
//! each arm's lanes run it apart. Branches are visited from the bottom up, so a value climbs many levels in one run.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use waveopt_ir::analysis::{Cfg, Dominators};
use waveopt_ir::effects::Effect;
use waveopt_ir::{Block, Editor, HandleMap, Inst, Op};

use super::key::{Key, ValueTable, merge};
use super::memory::{Memory, Version};
use super::motion::{Obstacle, can_speculate, forget_guarded_promises, is_value};
use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};

/// The registry entry.
pub const PASS: PassInfo =
    PassInfo::new("gvn-hoist", "Hoist what all arms of a branch compute", |_| Pass::function(run))
        .aliases(&["dxil-gvn-hoist"]);

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    if ed.block_count() < 3 {
        return Ok(());
    }
    let (cfg, dominators) = (pass.analyses.cfg(ed), pass.analyses.dominators(ed));
    let mut hoister = Hoister { cfg: &cfg, dominators: &dominators, table: ValueTable::with_capacity(0), reads: None };
    for &block in dominators.preorder().iter().rev() {
        if let Some(arms) = hoister.arms(ed, block) {
            hoister.hoist_from(ed, pass, block, &arms);
        }
    }
    Ok(())
}

struct Hoister<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// The first instruction of each key in each arm but the first.
    table: ValueTable<Block>,
    /// Made when reads first match, which in most functions is never.
    reads: Option<(Memory<'a>, HandleMap<Inst, Version>)>,
}

/// Whether an instruction uses nothing from its own block.
fn is_free(ed: &Editor<'_>, inst: Inst) -> bool {
    let block = ed.block_of(inst);
    ed.operands(inst).iter().all(|operand| operand.as_inst().is_none_or(|operand| ed.block_of(operand) != block))
}

impl<'a> Hoister<'a> {
    fn arms(&self, ed: &Editor<'_>, block: Block) -> Option<SmallVec<[Block; 4]>> {
        let (successors, branch) = (self.cfg.successors(block), ed.op(ed.terminator(block)?));
        if !matches!(branch, Op::CondBr | Op::Switch)
            || successors.iter().any(|&arm| self.dominators.idom(arm) != Some(block))
        {
            return None;
        }
        // What is hoisted takes its name and its order from the first successor.
        let mut arms: SmallVec<[Block; 4]> = successors.iter().copied().filter(|&arm| arm != successors[0]).collect();
        arms.sort_unstable();
        arms.dedup();
        arms.insert(0, successors[0]);
        (arms.len() > 1).then_some(arms)
    }

    fn hoist_from<'e: 'a>(
        &mut self,
        ed: &mut Editor<'e>,
        pass: &mut FunctionContext<'_>,
        branch: Block,
        arms: &[Block],
    ) {
        self.table = ValueTable::with_capacity(0);
        for &arm in &arms[1..] {
            for inst in ed.insts(arm).filter(|&inst| is_free(ed, inst)) {
                self.table.leader(ed, inst, arm);
            }
        }
        let (mut unsure, mut users) = (None, None);
        let mut next = ed.first_non_phi(arms[0]);
        while let Some(inst) = next {
            next = ed.next_inst(inst);
            if !is_free(ed, inst) {
                continue;
            }
            let twin_in = |arm| self.table.find(ed, Key::of(ed, inst), arm).filter(|&twin| ed.block_of(twin) == arm);
            let twins = arms[1..].iter().copied().map(twin_in);
            let Some(mut copies) = twins.collect::<Option<SmallVec<[Inst; 4]>>>() else { continue };
            let effect = pass.effects.of(ed.cx, ed, inst);
            copies.insert(0, inst);
            // A key has no flags, so any one of them may be volatile or `musttail`.
            if !copies.iter().all(|&copy| is_value(ed, copy, pass.effects.of(ed.cx, ed, copy))) {
                continue;
            }
            let unsure = unsure.get_or_insert_with(|| after_stops(ed, pass, arms));
            let speculated = copies.iter().any(|copy| unsure.contains(copy));
            let obstacle = Obstacle::of(effect)
                .or_else(|| (speculated && !can_speculate(ed.cx, ed, inst, effect)).then_some(Obstacle::MayTrap))
                .or_else(|| if effect.reads() { self.clobber(ed, pass, branch, &copies) } else { None });
            if let Some(obstacle) = obstacle {
                pass.report.missed(|| obstacle.remark(ed.cx, ed, inst));
                continue;
            }
            let users = users.get_or_insert_with(|| local_users(ed, &arms[1..]));
            let hoisted = combine(ed, &copies, branch);
            if speculated {
                forget_guarded_promises(ed, hoisted);
            }
            // The users of the copies have new keys, which the users of `inst` may have too.
            for &user in copies.iter().filter_map(|copy| users.get(copy)).flatten() {
                if !ed.is_erased(user) && is_free(ed, user) {
                    self.table.leader(ed, user, ed.block_of(user));
                }
            }
            pass.report.count("instructions hoisted", 1);
            pass.report.count("instructions removed", copies.len() - 1);
        }
    }

    /// A write below the branch that one of the copies may see.
    fn clobber<'e: 'a>(
        &mut self,
        ed: &Editor<'e>,
        pass: &FunctionContext<'_>,
        branch: Block,
        copies: &[Inst],
    ) -> Option<Obstacle<'_>> {
        let (memory, versions) = &*self.reads.get_or_insert_with(|| {
            let mut memory = Memory::new(ed.cx, ed, pass.effects, self.cfg, self.dominators);
            let versions = memory.versions(ed, pass.effects, self.dominators);
            (memory, versions)
        });
        let mut causes = copies.iter().map(|&copy| memory.cause(versions[copy]));
        if let Some(cause) = causes.find(|cause| !self.dominators.dominates(cause.block, branch)) {
            return Some(Obstacle::Clobbered(cause));
        }
        // An arm that is a join may head a loop, which waits for another thread's write.
        let in_join = copies.iter().any(|&copy| self.cfg.unique_predecessor(ed.block_of(copy)).is_none());
        let effect = pass.effects.of(ed.cx, ed, copies[0]);
        (in_join && memory.aliases.may_be_coherent(ed.cx, ed, copies[0], effect)).then_some(Obstacle::Coherent)
    }
}

/// Makes one instruction of the copies, named like the first, at the end of `branch`.
fn combine(ed: &mut Editor<'_>, copies: &[Inst], branch: Block) -> Inst {
    // The one with most uses survives, or a value that climbs far would have them all rewritten at each level.
    let has_more_uses = |a: Inst, b: Inst| ed.uses(a).map(drop).gt(ed.uses(b).map(drop));
    let kept = copies.iter().fold(copies[0], |kept, &copy| if has_more_uses(copy, kept) { copy } else { kept });
    if kept != copies[0] {
        ed.take_name(kept, copies[0]);
    }
    ed.move_to(kept, ed.position_before_terminator(branch));
    copies.iter().filter(|&&copy| copy != kept).for_each(|&copy| merge(ed, kept, copy));
    kept
}

/// For each instruction of the arms, its users in the same arm.
fn local_users(ed: &Editor<'_>, arms: &[Block]) -> FxHashMap<Inst, SmallVec<[Inst; 2]>> {
    let mut users = FxHashMap::<Inst, SmallVec<_>>::default();
    for user in arms.iter().flat_map(|&arm| ed.insts(arm)) {
        let operands = ed.operands(user).iter().filter_map(|operand| operand.as_inst());
        for operand in operands.filter(|&operand| ed.block_of(operand) == ed.block_of(user)) {
            users.entry(operand).or_default().push(user);
        }
    }
    users
}

/// The instructions of the arms that follow one which may not return.
fn after_stops(ed: &Editor<'_>, pass: &FunctionContext<'_>, arms: &[Block]) -> FxHashSet<Inst> {
    let goes_on = |&inst: &Inst| !pass.effects.of(ed.cx, ed, inst).intersects(Effect::MAY_NOT_RETURN | Effect::ORDERED);
    arms.iter().flat_map(|&arm| ed.insts(arm).skip_while(goes_on)).collect()
}
