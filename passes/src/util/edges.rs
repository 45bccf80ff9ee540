//! Splitting edges and removing dead blocks, with phis kept right.
//!
//! A block that only branches changes no lane set, so all of this is wave-safe.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use waveopt_ir::analysis::Analyses;
use waveopt_ir::{Block, Body, Editor, IndexMap, Inst, InstData, Op, Use, Value};

/// Whether a block can be put on the edges from `from` to `to`.
pub fn can_split(body: &Body, from: Block, to: Block) -> bool {
    let is_plain = |inst| matches!(body.op(inst), Op::Br | Op::CondBr | Op::Switch);
    match body.terminator(from) {
        Some(invoke) if matches!(body.op(invoke), Op::Invoke(_)) => body.successors(from).next() == Some(to),
        other => other.is_some_and(is_plain),
    }
}

/// Sends the edges into `block` through the empty blocks that `detours` gives for their sources, each of which then
/// branches to `block`. Where sources that share a detour bring different values, it gets a phi named with `suffix`.
pub fn detour(ed: &mut Editor<'_>, block: Block, detours: &FxHashMap<Block, Block>, suffix: &str) {
    let is_edge = |used: &Use| ed.op(used.user).is_terminator();
    let moved = |used: Use| Some((used, *detours.get(&ed.block_of(used.user))?));
    let edges: Vec<(Use, Block)> = ed.uses(block).filter(is_edge).filter_map(moved).collect();
    for &(Use { user, index }, detour) in &edges {
        ed.set_operand(user, index, detour);
    }
    let phis: SmallVec<[Inst; 8]> = ed.phis(block).collect();
    let mut groups: IndexMap<Block, SmallVec<[(Value, Block); 2]>> = IndexMap::default();
    for phi in phis {
        for (value, from) in ed.incoming(phi) {
            if let Some(&detour) = detours.get(&from) {
                groups.entry(detour).or_default().push((value, from));
            }
        }
        ed.retain_incoming(phi, |_, from| !detours.contains_key(&from));
        for (detour, incoming) in groups.drain(..) {
            let mut value = incoming[0].0;
            if incoming.iter().any(|other| other.0 != value) {
                let data = *ed.inst(phi);
                value =
                    ed.at_end(detour).flags(data.flags).attachments(data.attachments).phi(data.ty, &incoming).into();
                ed.name_after(value, phi, suffix);
            }
            ed.add_incoming(phi, value, detour);
        }
    }
    for (used, detour) in edges.into_iter().rev() {
        if ed.terminator(detour).is_none() {
            let location = ed.inst(used.user).location;
            ed.at_end(detour).located(location).br(block);
        }
    }
}

/// Sends the edges from `sources` to `block` through one new block just before it, named after it with `suffix`.
/// There must be such an edge, and [`can_split`] must hold for each.
pub fn split_predecessors(ed: &mut Editor<'_>, block: Block, sources: &[Block], suffix: &str) -> Block {
    let new = ed.insert_block(Some(block), "");
    ed.name_after(new, block, suffix);
    detour(ed, block, &sources.iter().map(|&source| (source, new)).collect(), ".ph");
    new
}

/// Puts a block named `From.To_crit_edge` on each edge from a block with several edges out to one with several in,
/// where [`can_split`] allows. Returns how many it made.
pub fn split_critical_edges(ed: &mut Editor<'_>, analyses: &mut Analyses) -> usize {
    let cfg = analyses.cfg(ed);
    let mut count = 0;
    for &block in cfg.blocks().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        let mut detours = FxHashMap::default();
        for &from in cfg.predecessors(block) {
            if cfg.successors(from).len() > 1 && can_split(ed, from, block) && !detours.contains_key(&from) {
                let name = [ed.name(from), b".", ed.name(block), b"_crit_edge"].concat();
                let new = ed.insert_block_after(from, name);
                detours.insert(from, new);
            }
        }
        count += detours.len();
        if !detours.is_empty() {
            detour(ed, block, &detours, "");
        }
        for (&from, &new) in &detours {
            if cfg.rpo_number(block) <= cfg.rpo_number(from) {
                move_loop_hint(ed, [from], new);
            }
        }
    }
    count
}

/// Gives each natural loop a preheader, where [`can_split`] allows. Returns whether it made any.
pub fn ensure_preheaders(ed: &mut Editor<'_>, analyses: &mut Analyses) -> bool {
    let (cfg, loops) = (analyses.cfg(ed), analyses.loops(ed));
    let mut changed = false;
    for id in loops.iter().filter(|&id| loops.preheader(&cfg, id).is_none()) {
        let header = loops.header(id);
        let outside = cfg.predecessors(header).iter().copied().filter(|&from| !loops.contains(id, from));
        let outside: SmallVec<[Block; 4]> = outside.collect();
        if outside.iter().all(|&from| can_split(ed, from, header)) {
            split_predecessors(ed, header, &outside, ".preheader");
            changed = true;
        }
    }
    changed
}

/// Erases the blocks that the entry does not reach. One that a `blockaddress` names stays, as `unreachable`.
/// Returns whether anything changed.
pub fn remove_unreachable_blocks(ed: &mut Editor<'_>, analyses: &mut Analyses) -> bool {
    let cfg = analyses.cfg(ed);
    if cfg.rpo().len() == cfg.blocks().len() {
        return false;
    }
    let is_stub = |block| ed.is_address_taken(block) && ed.insts(block).all(|inst| ed.op(inst) == Op::Unreachable);
    let dead: Vec<Block> = cfg.blocks().iter().copied().filter(|&b| !cfg.is_reachable(b) && !is_stub(b)).collect();
    let mut mended = FxHashSet::default();
    for &target in dead.iter().flat_map(|&block| cfg.successors(block)) {
        if cfg.is_reachable(target) && mended.insert(target) {
            for phi in ed.phis(target).collect::<SmallVec<[Inst; 8]>>() {
                ed.retain_incoming(phi, |_, from| cfg.is_reachable(from));
            }
        }
    }
    for &block in &dead {
        if ed.is_address_taken(block) {
            while let Some(inst) = ed.last_inst(block) {
                ed.erase(inst);
            }
            ed.at_end(block).unreachable();
        } else {
            ed.erase_block(block);
        }
    }
    !dead.is_empty()
}

/// Takes the `llvm.loop` hint off the terminators of `latches`, and puts it on that of `latch`, which replaces them.
pub fn move_loop_hint(ed: &mut Editor<'_>, latches: impl IntoIterator<Item = Block>, latch: Block) {
    const HINT: &str = "llvm.loop";
    let mut found = None;
    for block in latches {
        let Some(terminator) = ed.terminator(block) else { continue };
        if let Some(hint) = ed.cx.attachment(ed.inst(terminator).attachments, HINT) {
            found.get_or_insert(hint);
            ed.set_attachment(terminator, HINT, None);
        }
    }
    if let (Some(terminator), Some(_)) = (ed.terminator(latch), found) {
        ed.set_attachment(terminator, HINT, found);
    }
}

/// Makes the conditional branch or the switch that ends `block` a branch to `target`. Phis are left alone.
pub fn make_unconditional(ed: &mut Editor<'_>, block: Block, target: Block) {
    const ABOUT_THE_CHOICE: [&str; 4] = ["prof", "dx.controlflow.hints", "unpredictable", "make.implicit"];
    let Some(terminator) = ed.terminator(block) else { return };
    let data = *ed.inst(terminator);
    let attachments = ed.cx.filter_attachments(data.attachments, |kind, _| !ABOUT_THE_CHOICE.contains(&kind));
    ed.rewrite(terminator, InstData { op: Op::Br, attachments, ..data }, &[target.into()]);
}
