//! Properties of generated graphs and programs.

use waveopt_ir::analysis::nest::{Nest, Node};
use waveopt_ir::analysis::{Analyses, Cfg, irreducible_cycle};
use waveopt_ir::effects::Effects;
use waveopt_ir::{Body, Module, Op, text};
use waveopt_test::graphs::{self, Family, Graph, Values};
use waveopt_test::{Config, Llvm, Shape, Syntax, batch, chunks, seeds};

use super::checker::assert_nested;
use super::{assert_same_lanes, parse, run};

fn values(seed: u64) -> Values {
    [Values::Phis, Values::Dominating][(seed % 2) as usize]
}

/// Mostly mixed graphs, and now and then a small one of a family.
fn graph(seed: u64) -> Graph {
    if seed % 5 == 4 {
        Family::ALL[(seed / 5 % 9) as usize].graph(8 + (seed % 31) as usize, seed)
    } else {
        Graph::mixed(seed)
    }
}

fn program_config(syntax: Syntax, seed: u64) -> Config {
    let shape = [Shape::Irreducible, Shape::Reducible, Shape::Acyclic, Shape::Reducible][(seed % 4) as usize];
    Config { syntax, ..Config::control_flow(shape, 4 + (seed % 23) as usize) }
}

/// Modules whose `main` prints a line for each seed: half bare graphs, half programs with arithmetic.
fn programs(quick: u64) -> impl Iterator<Item = String> {
    chunks(seeds(quick), 50).into_iter().flat_map(|chunk| {
        let syntax = [Syntax::Dxil, Syntax::Llvm][(chunk.start / 50 % 2) as usize];
        let some = chunk.clone().step_by(5).map(move |seed| (program_config(syntax, seed), seed));
        [graphs::program(chunk.map(|seed| (seed, graph(seed), values(seed)))), batch(some)]
    })
}

fn has_phi(body: &Body) -> bool {
    body.all_insts().any(|inst| body.op(inst) == Op::Phi)
}

/// The convergent calls that can run. A handle names the same instruction before and after a pass.
fn convergent_calls(module: &Module, effects: &Effects, body: &Body) -> Vec<waveopt_ir::Inst> {
    let cfg = Cfg::new(body);
    let insts = cfg.postorder().flat_map(|block| body.insts(block));
    let mut calls: Vec<_> = insts.filter(|&inst| effects.is_convergent(&module.cx, body, inst)).collect();
    calls.sort();
    calls
}

/// Nests a module, and checks all that does not need running it.
pub fn nest(before: &Module, pipeline: &str) -> Module {
    let (after, _) = run(before, pipeline);
    assert_nested(&after, pipeline.contains("fallthrough"));
    let effects = Effects::new(before);
    for (old, new) in before.bodies().zip(after.bodies()) {
        let name = before.cx.global_name(old.function());
        assert_eq!(convergent_calls(before, &effects, old), convergent_calls(&after, &effects, new), "in {name}");
        assert!(has_phi(old) || !has_phi(new), "{name} gained a phi");
        assert!(new.inst_count() <= 6 * old.inst_count(), "{name}: {} to {}", old.inst_count(), new.inst_count());
    }
    after
}

pub fn assert_prints_the_same(llvm: Option<&Llvm>, source: &str, results: &[(&str, Module)]) {
    let Some(llvm) = llvm else { return };
    let expected = llvm.lli(source).unwrap();
    for (pipeline, module) in results {
        let found = llvm.lli(&text::print(module)).unwrap_or_else(|error| panic!("after {pipeline}: {error}"));
        assert_eq!(found.lines().count(), expected.lines().count());
        found
            .lines()
            .zip(expected.lines())
            .for_each(|(found, expected)| assert_eq!(found, expected, "after {pipeline}"));
    }
}

#[test]
fn any_graph_is_nested_and_prints_the_same() {
    let llvm = Llvm::find();
    for source in programs(100) {
        let module = parse(&source);
        let results = ["scopenested", "scopenested<fallthrough>"].map(|pipeline| (pipeline, nest(&module, pipeline)));
        assert_prints_the_same(llvm.as_ref(), &source, &results);
    }
}

#[test]
fn nesting_keeps_the_lanes_of_every_call() {
    for seed in seeds(40) {
        let before = parse(&graph(seed).for_lanes(values(seed)));
        let pipeline =
            ["scopenested", "scopenested", "scopenested<fallthrough>", "fix-irreducible"][(seed / 2 % 4) as usize];
        assert_same_lanes(&before, &run(&before, pipeline).0, &format!("seed {seed}, {pipeline}"));
    }
}

/// Empty blocks and constant branches are what could move a call into or out of a loop.
#[test]
fn the_supporting_passes_keep_the_lanes_of_every_call() {
    for seed in seeds(30).filter(|seed| !seed.is_multiple_of(3)) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let source = Graph::mixed(seed).for_lanes(Values::None);
        let simpler = source.lines().map(|line| match line.split_once(" = ") {
            Some((name, rest)) if rest.starts_with("icmp sge") && rng.u8(..3) == 0 => {
                format!("{name} = icmp eq i32 0, 0\n")
            }
            Some((name, rest)) if rest.starts_with("call i32 @step") && rng.u8(..3) == 0 => {
                format!("{name} = add i32 0, 0\n")
            }
            _ => format!("{line}\n"),
        });
        let before = parse(&simpler.collect::<String>());
        let after = run(&before, "dce,simplifycfg,loop-simplify,lcssa,reg2mem,mem2reg,simplifycfg").0;
        assert_same_lanes(&before, &after, &format!("seed {seed}"));
    }
}

#[test]
fn the_supporting_passes_keep_what_is_printed() {
    const PIPELINES: [&str; 4] = [
        "fix-irreducible,loop-simplify,lcssa",
        "lcssa,simplifycfg",
        "reg2mem,mem2reg",
        "simplifycfg,loop-simplify,reg2mem_hlsl,scopenested,mem2reg,simplifycfg",
    ];
    let llvm = Llvm::find();
    for source in programs(40) {
        let module = parse(&source);
        assert_prints_the_same(llvm.as_ref(), &source, &PIPELINES.map(|pipeline| (pipeline, run(&module, pipeline).0)));
    }
}

#[test]
fn the_supporting_passes_reach_their_forms() {
    for source in programs(100) {
        let module = parse(&source);
        for body in run(&module, "fix-irreducible").0.bodies() {
            assert_eq!(irreducible_cycle(&Cfg::new(body)), None);
        }
        for pipeline in ["reg2mem", "reg2mem_hlsl"] {
            assert!(!run(&module, pipeline).0.bodies().any(has_phi), "{pipeline} left a phi");
        }
        for body in run(&module, "loop-simplify,lcssa").0.bodies() {
            let mut analyses = Analyses::default();
            let (cfg, loops) = (analyses.cfg(body), analyses.loops(body));
            for id in loops.iter() {
                assert!(loops.preheader(&cfg, id).is_some());
                assert_eq!(loops.latches(&cfg, id).count(), 1);
                let mut into_exits = loops.exits(&cfg, id).flat_map(|(_, exit)| cfg.predecessors(exit));
                assert!(into_exits.all(|&from| loops.contains(id, from)));
                let mut uses =
                    loops.blocks(id).iter().flat_map(|&block| body.insts(block)).flat_map(|inst| body.uses(inst));
                assert!(uses.all(|used| loops.contains(id, body.block_of_use(used))));
            }
        }
    }
}

#[test]
fn the_tree_holds_each_block_once_and_nesting_again_changes_nothing() {
    let source = graphs::program(seeds(100).map(|seed| (seed, graph(seed), values(seed))));
    for pipeline in ["scopenested", "scopenested<fallthrough>"] {
        let nested = run(&parse(&source), pipeline).0;
        assert!(text::print(&run(&nested, pipeline).0) == text::print(&nested));
        for body in nested.bodies() {
            let nest = Nest::new(&nested.cx, body).unwrap();
            let (mut blocks, mut sequences) = (Vec::new(), vec![nest.root()]);
            while let Some(sequence) = sequences.pop() {
                for node in sequence.iter() {
                    let (own, parts) = match node {
                        Node::Block(block) => ([Some(block), None, None], vec![]),
                        Node::Jump(_, block) => ([block, None, None], vec![]),
                        Node::If { head, then, otherwise, end } => ([Some(head), end, None], vec![then, otherwise]),
                        Node::Switch { head, cases, end } => {
                            ([Some(head), end, None], cases.iter().map(|case| case.1).collect())
                        }
                        Node::Loop { preheader, body, latch, exit } => {
                            ([Some(preheader), Some(latch), exit], vec![body])
                        }
                    };
                    blocks.extend(own.into_iter().flatten());
                    sequences.extend(parts);
                }
            }
            let mut expected: Vec<_> = body.blocks().collect();
            blocks.sort();
            expected.sort();
            assert_eq!(blocks, expected);
        }
    }
}

/// Of the first 10,000 graphs these grow most: they are irreducible, and have more edges than instructions.
#[test]
fn the_densest_graphs_stay_within_the_size_bound() {
    for seed in [651, 2202, 2268, 3471, 4860, 8883, 9621] {
        nest(&parse(&graph(seed).module(values(seed))), "scopenested");
    }
}

#[test]
fn a_ladder_keeps_its_thirty_calls() {
    let nested = nest(&parse(&Family::Ladder.graph(30, 0).module(Values::None)), "scopenested");
    assert_eq!(text::print(&nested).matches("call i32 @step").count(), 30);
}

/// The stack is too small for a recursion as deep as these graphs.
#[test]
fn large_graphs_need_little_stack_and_grow_linearly() {
    let operands = |module: &Module| -> usize {
        module.bodies().flat_map(|body| body.all_insts().map(|inst| body.operands(inst).len())).sum()
    };
    for (family, values) in Family::ALL.into_iter().zip([Values::Phis, Values::Dominating].into_iter().cycle()) {
        let before = parse(&family.graph(2000, 1).module(values));
        let input = before.clone();
        let thread = std::thread::Builder::new().stack_size(192 << 10);
        let (after, _) = thread.spawn(move || run(&input, "scopenested,scopenestinfo")).unwrap().join().unwrap();
        assert!(after.inst_count() <= 6 * before.inst_count(), "{family:?} grew to {}", after.inst_count());
        assert!(operands(&after) <= 6 * operands(&before), "{family:?} grew to {} operands", operands(&after));
    }
}
