//! Cuts of edges and blocks.

use waveopt_ir::analysis::Analyses;
use waveopt_ir::{Block, Body, Context, Editor, Inst, InstData, Op, Type, Value};

use super::{BodyCut, has_zero};
use crate::util::edges::remove_unreachable_blocks;

pub const TAKE_FIRST: BodyCut<Block> =
    BodyCut { targets: forks, cut: |ed, blocks| redirect(ed, blocks, |ed, block| ed.successors(block).next()) };

pub const TAKE_LAST: BodyCut<Block> =
    BodyCut { targets: forks, cut: |ed, blocks| redirect(ed, blocks, |ed, block| ed.successors(block).next_back()) };

/// Returns early.
pub const RETURN: BodyCut<Block> = BodyCut {
    targets: |_, body| body.blocks().filter(|&block| body.successors(block).next().is_some()).collect(),
    cut: |ed, blocks| redirect(ed, blocks, |_, _| None),
};

/// Joins a block to the one before it, or skips it if it is empty.
pub const MERGE: BodyCut<Block> = BodyCut {
    targets: |_, body| {
        body.blocks().skip(1).filter(|&block| can_join(body, block) || skips_to(body, block).is_some()).collect()
    },
    cut: |ed, blocks| blocks.iter().for_each(|&block| merge(ed, block)),
};

/// Drops cases from switches.
pub const CASES: BodyCut<(Inst, usize)> = BodyCut {
    targets: |_, body| {
        let switches =
            body.blocks().filter_map(|block| body.terminator(block)).filter(|&inst| body.op(inst) == Op::Switch);
        switches.flat_map(|switch| (0..body.cases(switch).len()).map(move |case| (switch, case))).collect()
    },
    cut: |ed, cases| {
        for run in cases.chunk_by(|a, b| a.0 == b.0) {
            let (switch, first) = run[0];
            let mut operands = ed.operands(switch).to_vec();
            operands.drain(2 + 2 * first..2 + 2 * (first + run.len()));
            set_terminator(ed, switch, Op::Switch, &operands);
        }
        remove_unreachable_blocks(ed, &mut Analyses::default());
    },
};

fn forks(_: &Context, body: &Body) -> Vec<Block> {
    let is_jump = |block| body.terminator(block).is_some_and(|inst| body.op(inst) == Op::Br);
    body.blocks().filter(|&block| body.successors(block).next().is_some() && !is_jump(block)).collect()
}

/// Makes each block go straight to its `target`, or return if it has none.
fn redirect(ed: &mut Editor<'_>, blocks: &[Block], target: impl Fn(&Body, Block) -> Option<Block>) {
    let cx = ed.cx;
    let result = cx.as_function(cx.global(ed.function()).value_type).expect("a function").result;
    for &block in blocks {
        let terminator = ed.terminator(block).expect("the module is valid");
        if ed.is_used(terminator) && has_zero(cx, ed.ty(terminator)) {
            ed.replace_all_uses(terminator, cx.const_zero(ed.ty(terminator)));
        }
        match target(ed, block) {
            _ if ed.is_used(terminator) => {}
            Some(target) => set_terminator(ed, terminator, Op::Br, &[target.into()]),
            None if result == Type::VOID => set_terminator(ed, terminator, Op::Ret, &[]),
            None => {
                // Returning what the block computed keeps a wrong value in sight.
                let last = ed.insts_reversed(block).skip(1).find(|&inst| ed.ty(inst) == result);
                set_terminator(ed, terminator, Op::Ret, &[last.map_or(cx.const_zero(result).into(), Value::from)]);
            }
        }
    }
    remove_unreachable_blocks(ed, &mut Analyses::default());
}

/// Rewrites a terminator to one with no more edges to any block, and drops the phi inputs of the edges that go.
fn set_terminator(ed: &mut Editor<'_>, terminator: Inst, op: Op, operands: &[Value]) {
    let block = ed.block_of(terminator);
    let mut edges: waveopt_ir::IndexMap<_, _> = ed.successors(block).map(|successor| (successor, 0)).collect();
    ed.set_name(terminator, "");
    ed.rewrite(terminator, InstData::new(op, Type::VOID), operands);
    ed.successors(block).for_each(|successor| edges[&successor] += 1);
    for (successor, count) in edges {
        for phi in ed.phis(successor).collect::<Vec<_>>() {
            let mut left = 0..count;
            ed.retain_incoming(phi, |_, from| from != block || left.next().is_some());
        }
    }
}

fn can_join(body: &Body, block: Block) -> bool {
    let mut predecessors = body.predecessors(block);
    let (Some(only), None) = (predecessors.next(), predecessors.next()) else { return false };
    only != block && body.terminator(only).is_some_and(|inst| body.op(inst) == Op::Br) && !body.is_address_taken(block)
}

/// Where an empty block leads, if its predecessors can go there themselves.
fn skips_to(body: &Body, block: Block) -> Option<Block> {
    body.first_inst(block).filter(|&inst| body.op(inst) == Op::Br && !body.is_address_taken(block))?;
    body.successors(block).next().filter(|&next| next != block && body.phis(next).next().is_none())
}

fn merge(ed: &mut Editor<'_>, block: Block) {
    if can_join(ed, block) {
        let before = ed.predecessors(block).next().expect("it has one");
        for phi in ed.phis(block).collect::<Vec<_>>() {
            ed.replace_and_erase(phi, ed.operand(phi, 0));
        }
        for successor in ed.successors(block).collect::<Vec<_>>() {
            ed.replace_phi_predecessor(successor, block, before);
        }
        ed.erase(ed.terminator(before).expect("it branches here"));
        ed.move_tail(ed.first_inst(block).expect("it has a terminator"), before);
        ed.erase_block(block);
    } else if let Some(next) = skips_to(ed, block) {
        ed.replace_all_uses(block, next);
        ed.erase_block(block);
    }
}
