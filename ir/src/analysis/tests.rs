//! The fast algorithms against their definitions, on random graphs.

use std::collections::BTreeSet;

use petgraph::algo::dominators::simple_fast;
use petgraph::algo::{has_path_connecting, kosaraju_scc};
use petgraph::visit::NodeFiltered;

use super::*;
use crate::Block;

fn graph(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Cfg {
    let edges: Vec<_> = edges.into_iter().map(|(from, to)| (Block::from_index(from), Block::from_index(to))).collect();
    Cfg::from_edges((0..count).map(Block::from_index).collect(), &edges)
}

fn random_graphs() -> impl Iterator<Item = Cfg> {
    (0..600).map(|seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.usize(2..16);
        let sources: Vec<usize> =
            (0..count).flat_map(|from| vec![from; [0, 1, 1, 2, 2, 2, 3][rng.usize(..7)]]).collect();
        graph(count, sources.into_iter().map(|from| (from, rng.usize(1..count))))
    })
}

fn path_avoiding(cfg: &Cfg, from: Block, to: Block, avoided: Block) -> bool {
    from != avoided && has_path_connecting(&NodeFiltered::from_fn(cfg, |block| block != avoided), from, to, None)
}

#[test]
fn dominators_agree_with_petgraph() {
    for cfg in random_graphs() {
        let (ours, theirs) = (Dominators::new(&cfg), simple_fast(&cfg, cfg.blocks()[0]));
        for &block in cfg.rpo() {
            assert_eq!(ours.idom(block), theirs.immediate_dominator(block));
            assert!(ours.children(block).all(|child| ours.idom(child) == Some(block)));
            let above: Vec<Block> = theirs.dominators(block).unwrap().collect();
            for &other in cfg.rpo() {
                assert_eq!(ours.dominates(other, block), above.contains(&other));
                let common = theirs.dominators(other).unwrap().find(|candidate| above.contains(candidate));
                assert_eq!(Some(ours.common_dominator(block, other)), common);
            }
        }
    }
}

#[test]
fn a_post_dominator_is_on_every_path_to_an_end() {
    for cfg in random_graphs() {
        let ends: Vec<Block> = cfg.postorder().filter(|&block| cfg.successors(block).is_empty()).collect();
        if !cfg.postorder().all(|block| ends.iter().any(|&end| has_path_connecting(&cfg, block, end, None))) {
            continue;
        }
        let tree = PostDominators::new(&cfg);
        for (&a, &b) in cfg.rpo().iter().flat_map(|a| cfg.rpo().iter().map(move |b| (a, b))) {
            assert_eq!(tree.post_dominates(a, b), !ends.iter().any(|&end| path_avoiding(&cfg, b, end, a)));
        }
    }
}

#[test]
fn frontiers_follow_their_definition() {
    for cfg in random_graphs() {
        let dominators = Dominators::new(&cfg);
        let mut frontiers = Frontiers::new(&cfg, &dominators);
        for &start in cfg.rpo() {
            let (mut expected, mut work) = (BTreeSet::new(), vec![start]);
            while let Some(block) = work.pop() {
                let below = cfg.postorder().filter(|&from| dominators.dominates(block, from));
                let targets = below.flat_map(|from| cfg.successors(from)).copied();
                work.extend(targets.filter(|&to| !dominators.strictly_dominates(block, to) && expected.insert(to)));
            }
            assert_eq!(BTreeSet::from_iter(frontiers.iterated(&dominators, [start], |_| true)), expected);
        }
    }
}

#[test]
fn natural_loops_follow_their_definition() {
    for cfg in random_graphs() {
        let dominators = Dominators::new(&cfg);
        let loops = Loops::natural(&cfg, &dominators);
        for &header in cfg.rpo() {
            let sources = cfg.predecessors(header).iter().copied().filter(|&from| cfg.is_reachable(from));
            let latches: Vec<Block> = sources.filter(|&from| dominators.dominates(header, from)).collect();
            let inside = |&block: &Block| {
                latches.iter().any(|&latch| block == header || path_avoiding(&cfg, block, latch, header))
            };
            let found = loops.headed_by(header).map_or(&[][..], |id| loops.blocks(id));
            assert_eq!(BTreeSet::from_iter(found.iter().copied()), cfg.postorder().filter(inside).collect());
        }
    }
}

#[test]
fn cycles_are_the_components_left_without_their_parents_header() {
    let mut irreducible = 0;
    for cfg in random_graphs() {
        let cycles = Loops::cycles(&cfg);
        for parent in cycles.iter().map(Some).chain([None]) {
            let blocks = parent.map_or(cycles.order(), |id| &cycles.blocks(id)[1..]);
            let components = kosaraju_scc(&NodeFiltered::from_fn(&cfg, |block| blocks.contains(&block)));
            let cyclic = components.into_iter().filter(|all| all.len() > 1 || cfg.successors(all[0]).contains(&all[0]));
            let children = cycles.iter().filter(|&id| cycles.parent(id) == parent);
            assert_eq!(
                children.map(|id| cycles.blocks(id).iter().copied().collect()).collect::<BTreeSet<BTreeSet<_>>>(),
                cyclic.map(BTreeSet::from_iter).collect()
            );
        }
        for id in cycles.iter() {
            let mut sources = cycles.blocks(id)[1..].iter().flat_map(|&block| cfg.predecessors(block));
            assert_eq!(
                cycles.is_reducible(id),
                sources.all(|&from| cycles.contains(id, from) || !cfg.is_reachable(from))
            );
            irreducible += usize::from(!cycles.is_reducible(id));
        }
        for (from, to) in cfg.postorder().flat_map(|from| cfg.successors(from).iter().map(move |&to| (from, to))) {
            let closes = cycles.headed_by(to).is_some_and(|id| cycles.contains(id, from));
            assert_eq!(cycles.position(to) <= cycles.position(from), closes);
        }
    }
    assert!(irreducible > 100, "only {irreducible} irreducible cycles were generated");
}

#[test]
fn a_deep_nest_needs_no_stack() {
    let count = 100_001;
    let back_edges = (1..=count / 2).map(|header| (count - header, header));
    let cfg = graph(count, (1..count).map(|to| (to - 1, to)).chain(back_edges));
    let innermost = Block::from_index(count / 2);
    assert_eq!(Loops::cycles(&cfg).block_depth(innermost), 50_000);
    assert_eq!(Dominators::new(&cfg).depth(innermost), 50_000);
    assert!(PostDominators::new(&cfg).post_dominates(innermost, Block::from_index(0)));
}
