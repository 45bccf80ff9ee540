//! `licm`: computes before a loop what does not change in it.
//!
//! ```text
//! loop:                                 %k = mul i32 %a, %b
//!   %i = phi i32 ...                    br label %loop
//!   %k = mul i32 %a, %b         =>    loop:
//!   %j = add i32 %i, %k                 %i = phi i32 ...
//!                                       %j = add i32 %i, %k
//! ```
//!
//! An instruction leaves every loop that holds none of its operands and no write that it may see. One that may trap
//! leaves only the loops whose first iteration is sure to reach it. A convergent one stays: in each iteration it has
//! other lanes. Nothing is regrouped and nothing sinks, so flags stay true and no work leaves a waterfall loop's end.
//!
//! Blocks are visited in an order that keeps each loop together, so a value is inside a loop around its user exactly
//! if it comes no earlier than the header. Each instruction moves once, however deep the nest.

use waveopt_ir::analysis::{Cfg, Loop, Loops};
use waveopt_ir::effects::Effect;
use waveopt_ir::{Block, Editor, HandleMap, Inst, Op};

use super::memory::{Memory, Version};
use super::motion::{Obstacle, can_speculate, forget_guarded_promises, is_value};
use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::edges::{can_split, split_predecessors};

/// The registry entry.
pub const PASS: PassInfo = PassInfo::new("licm", "Hoist loop-invariant code out of loops", |_| Pass::function(run));

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    let cfg = pass.analyses.cfg(ed);
    if !cfg.has_cycle() {
        return Ok(());
    }
    let loops = pass.analyses.loops(ed);
    let moves = plan(ed, pass, &cfg, &loops);
    let mut preheaders = vec![None; loops.len()];
    for &Move { inst, out_of, speculated } in &moves {
        let preheader = *preheaders[out_of.index()].get_or_insert_with(|| preheader(ed, &cfg, &loops, out_of));
        ed.move_to(inst, ed.position_before_terminator(preheader));
        if speculated {
            forget_guarded_promises(ed, inst);
        }
    }
    pass.report.count("instructions hoisted", moves.len());
    Ok(())
}

struct Move {
    inst: Inst,
    out_of: Loop,
    speculated: bool,
}

/// A loop around the block being visited.
struct Open {
    of: Loop,
    header: usize,
    /// The furthest place that the first iteration can have skipped to, or [`ANYWHERE`].
    skips_to: usize,
    /// The depth of the outermost loop whose first iteration is sure to enter this one.
    sure_from: usize,
    /// Whether it has a preheader or can be given one.
    accepts: bool,
}

/// Control may have left the loop, gone round again or stopped.
const ANYWHERE: usize = usize::MAX;

fn plan(ed: &Editor<'_>, pass: &mut FunctionContext<'_>, cfg: &Cfg, loops: &Loops) -> Vec<Move> {
    let (cx, dominators) = (ed.cx, pass.analyses.dominators(ed));
    let place_of = |block| loops.position(block).unwrap_or(0);
    let mut reads: Option<(Memory<'_>, HandleMap<Inst, Version>)> = None;
    // One more than the place of an instruction's block; for a hoisted one, the place of the header it precedes.
    let mut ends = ed.inst_map(0);
    let (mut moves, mut open) = (Vec::new(), Vec::<Open>::new());
    for (place, &block) in loops.order().iter().enumerate() {
        while open.pop_if(|last| !loops.contains(last.of, block)).is_some() {}
        if let Some(of) = loops.headed_by(block) {
            let depth = open.len();
            let sure_from = open.last_mut().map_or(depth, |outer| {
                if std::mem::replace(&mut outer.skips_to, ANYWHERE) <= place { outer.sure_from } else { depth }
            });
            let accepts = cfg.predecessors(block).iter().all(|&from| can_split(ed, from, block));
            open.push(Open { of, header: place, skips_to: place, sure_from, accepts });
        }
        let Some(innermost) = open.len().checked_sub(1) else { continue };
        for inst in ed.insts(block) {
            ends[inst] = place + 1;
            let operands = ed.operands(inst).iter().filter_map(|operand| operand.as_inst());
            let mut after = operands.map(|operand| ends[operand]).max().unwrap_or(0);
            let is_invariant = after <= open[innermost].header;
            if !is_invariant && ed.op(inst).signature().is_none() {
                continue;
            }
            let effect = pass.effects.of(cx, ed, inst);
            if effect.intersects(Effect::MAY_NOT_RETURN | Effect::ORDERED) {
                open[innermost].skips_to = ANYWHERE;
            }
            if !is_invariant || !is_value(ed, inst, effect) {
                continue;
            }
            let mut obstacle = Obstacle::of(effect);
            if obstacle.is_none() && effect.reads() {
                let (memory, versions) = &*reads.get_or_insert_with(|| {
                    let mut memory = Memory::new(cx, ed, pass.effects, cfg, &dominators);
                    let versions = memory.versions(ed, pass.effects, &dominators);
                    (memory, versions)
                });
                let cause = memory.cause(versions[inst]);
                after = after.max(place_of(cause.block) + 1);
                if after > open[innermost].header {
                    obstacle = Some(Obstacle::Clobbered(cause));
                } else if memory.aliases.may_be_coherent(cx, ed, inst, effect) {
                    obstacle = Some(Obstacle::Coherent);
                }
            }
            let sure_from = if open[innermost].skips_to <= place { open[innermost].sure_from } else { open.len() };
            let mut depth = open.partition_point(|open| open.header < after);
            if depth < sure_from && !can_speculate(cx, ed, inst, effect) {
                depth = sure_from;
            }
            match (obstacle, open.get(depth)) {
                (None, Some(outermost)) if outermost.accepts => {
                    ends[inst] = outermost.header;
                    moves.push(Move { inst, out_of: outermost.of, speculated: depth < sure_from });
                }
                (None, Some(_)) => {}
                (obstacle, _) => pass.report.missed(|| obstacle.unwrap_or(Obstacle::MayTrap).remark(cx, ed, inst)),
            }
        }
        let targets = cfg.successors(block).iter().map(|&target| place_of(target));
        let furthest = targets.map(|target| if target > place { target } else { ANYWHERE }).max().unwrap_or(ANYWHERE);
        open[innermost].skips_to = open[innermost].skips_to.max(furthest);
    }
    moves
}

fn preheader(ed: &mut Editor<'_>, cfg: &Cfg, loops: &Loops, of: Loop) -> Block {
    let only_jumps = |&block: &Block| ed.terminator(block).is_some_and(|branch| ed.op(branch) == Op::Br);
    loops.preheader(cfg, of).filter(only_jumps).unwrap_or_else(|| {
        let header = loops.header(of);
        let entries: Vec<_> =
            cfg.predecessors(header).iter().copied().filter(|&from| !loops.contains(of, from)).collect();
        split_predecessors(ed, header, &entries, ".preheader")
    })
}
