//! `loop-simplify`: gives each natural loop a preheader, exit blocks of its own and one back edge.
//!
//! ```text
//! a: br %p, head, out             a:              br %p, head.preheader, out
//! head: br %q, head, out    =>    head.preheader: br head
//!                                 head:           br %q, head, out.loopexit
//!                                 out.loopexit:   br out
//! ```
//!
//! It only adds blocks that branch. Unlike LLVM's, it never splits a loop with several back edges into two nested
//! ones, since that changes which lanes are in the same iteration.

use rustc_hash::FxHashMap;
use waveopt_ir::analysis::Analyses;
use waveopt_ir::{Block, Editor};

use crate::manager::{FunctionContext, Pass, PassInfo, PassResult};
use crate::util::edges::{self, can_split};

pub const PASS: PassInfo =
    PassInfo::new("loop-simplify", "Give each loop a preheader, dedicated exits and one back edge", |_| {
        Pass::function(run)
    });

fn run(ed: &mut Editor<'_>, pass: &mut FunctionContext<'_>) -> PassResult {
    if pass.analyses.loops(ed).is_empty() {
        return Ok(());
    }
    edges::remove_unreachable_blocks(ed, pass.analyses);
    let blocks = ed.block_count();
    edges::ensure_preheaders(ed, pass.analyses);
    dedicate_exits(ed, pass.analyses);
    join_back_edges(ed, pass.analyses);
    pass.report.count("blocks added", ed.block_count() - blocks);
    Ok(())
}

/// An exit block that serves the innermost loop left serves the outer ones too, so each edge is split at most once.
fn dedicate_exits(ed: &mut Editor<'_>, analyses: &mut Analyses) {
    let (cfg, loops) = (analyses.cfg(ed), analyses.loops(ed));
    for &block in cfg.rpo() {
        let left = |from: Block| loops.innermost(from).filter(|&id| !loops.contains(id, block));
        let sources = cfg.predecessors(block);
        if sources.iter().all(|&from| left(from) == left(sources[0])) {
            continue;
        }
        let (mut exits, mut detours) = (FxHashMap::default(), FxHashMap::default());
        for &from in sources {
            if let Some(id) = left(from).filter(|_| can_split(ed, from, block)) {
                let exit = *exits.entry(id).or_insert_with(|| {
                    let exit = ed.insert_block(Some(block), "");
                    ed.name_after(exit, block, ".loopexit");
                    exit
                });
                detours.insert(from, exit);
            }
        }
        edges::detour(ed, block, &detours, ".ph");
    }
}

fn join_back_edges(ed: &mut Editor<'_>, analyses: &mut Analyses) {
    let (cfg, loops) = (analyses.cfg(ed), analyses.loops(ed));
    for id in loops.iter().rev() {
        let (header, latches): (Block, Vec<Block>) = (loops.header(id), loops.latches(&cfg, id).collect());
        if let [_, .., last] = latches[..]
            && latches.iter().all(|&from| can_split(ed, from, header))
        {
            let latch = ed.insert_block_after(last, "");
            ed.name_after(latch, header, ".backedge");
            edges::detour(ed, header, &latches.iter().map(|&from| (from, latch)).collect(), ".be");
            edges::move_loop_hint(ed, latches, latch);
        }
    }
}
