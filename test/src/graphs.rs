//! Families of control-flow graphs of any size, as programs, for the tests and benchmarks of structurizers.

use std::fmt::Write;

use fastrand::Rng;
use waveopt_ir::Block;
use waveopt_ir::analysis::{Cfg, Dominators};

/// The successors of each block. The first of them is always a later block, so a run can be made to end.
#[derive(Clone, Debug)]
pub struct Graph(pub Vec<Vec<usize>>);

/// A kind of graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Each block branches to the next two.
    Ladder,
    /// One if/else after another.
    IfElseRun,
    /// Ifs, each inside the one before.
    DeepIfs,
    /// Loops, each inside the one before.
    DeepLoops,
    /// Such loops, whose innermost can leave for every level.
    DeepExits,
    /// One switch with a case for each block, of which every third falls into the next.
    BigSwitch,
    /// Edges between any two blocks, forward only.
    RandomAcyclic,
    /// Edges between any two blocks, which makes large irreducible cycles.
    Random,
    /// Edges between blocks that are close, which makes deeply nested irreducible cycles.
    RandomBand,
}

/// How the blocks of a program hand values on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// They do not.
    None,
    /// Each uses the value of its immediate dominator. There is no phi.
    Dominating,
    /// Each also takes the value of the block before it, through a phi.
    Phis,
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 9] = {
        use Family::*;
        [Ladder, IfElseRun, DeepIfs, DeepLoops, DeepExits, BigSwitch, RandomAcyclic, Random, RandomBand]
    };

    /// A graph of `blocks` blocks, at least four. The seed matters to the random families.
    pub fn graph(self, blocks: usize, seed: u64) -> Graph {
        let (last, half) = (blocks - 1, blocks / 2);
        let mut rng = Rng::with_seed(seed);
        let mut successors = |block: usize| match self {
            Self::Ladder => vec![block + 1, block + 2],
            Self::IfElseRun => [vec![block + 1, block + 2], vec![block + 2], vec![block + 1]][block % 3].clone(),
            Self::DeepIfs if block < half => vec![block + 1, last - block],
            Self::DeepExits if block == half - 1 => (half..blocks).collect(),
            Self::DeepLoops | Self::DeepExits if block >= half => vec![block + 1, last - block],
            Self::DeepIfs | Self::DeepLoops | Self::DeepExits => vec![block + 1],
            Self::BigSwitch if block == 0 => (1..blocks).rev().collect(),
            Self::BigSwitch => vec![if block.is_multiple_of(3) { block + 1 } else { last }],
            Self::RandomAcyclic => random_edges(&mut rng, block, block + 1..blocks),
            Self::Random => random_edges(&mut rng, block, 1..blocks),
            Self::RandomBand => random_edges(&mut rng, block, block.saturating_sub(6).max(1)..block + 8),
        };
        let within = |targets: Vec<usize>| targets.into_iter().map(|target| target.min(last)).collect();
        Graph((0..last).map(|block| within(successors(block))).chain([Vec::new()]).collect())
    }
}

fn random_edges(rng: &mut Rng, block: usize, targets: std::ops::Range<usize>) -> Vec<usize> {
    let more = [0, 1, 1, 1, 1, 1, 1, 3][rng.usize(..8)];
    std::iter::once(block + 1).chain((0..more).map(|_| rng.usize(targets.clone()))).collect()
}

impl Graph {
    /// A small graph with a mix of its own of joins, switches, returns, dead blocks and edges back to a dominator,
    /// and for every third seed edges back to any block.
    pub fn mixed(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (blocks, reach) = (rng.usize(3..40), rng.usize(2..24));
        let (widest, returns, loops) = (rng.usize(2..14), rng.u8(..40), rng.u8(..160));
        let mut graph = Self(vec![Vec::new(); blocks]);
        let mut is_reached = vec![false; blocks];
        for block in 0..blocks - 1 {
            let count = if rng.u8(..6) == 0 { rng.usize(2..=widest) } else { rng.usize(1..3) };
            let returns = block > 0 && rng.u8(..) < returns;
            for _ in 0..if returns { 0 } else { count } {
                // Preferring new blocks makes trees, which are the arms of scopes.
                let fresh = (block + 1..blocks).find(|&next| !is_reached[next]).filter(|_| rng.bool());
                let target = fresh.unwrap_or_else(|| (block + rng.usize(1..=reach)).min(blocks - 1));
                is_reached[target] = true;
                graph.0[block].push(target);
            }
        }
        let dominators = graph.dominators();
        for block in 1..blocks {
            if graph.0[block].is_empty() || rng.u8(..) >= loops {
                continue;
            }
            let above = std::iter::successors(Some(Block::from_index(block)), |&below| dominators.idom(below));
            let header = above.take(rng.usize(1..6)).map(Block::index).filter(|&header| header > 0).last();
            graph.0[block].extend(if seed.is_multiple_of(3) { Some(rng.usize(1..=block)) } else { header });
        }
        graph
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)))
    }

    fn cfg(&self) -> Cfg {
        let edges: Vec<_> = self.edges().map(|(from, to)| (Block::from_index(from), Block::from_index(to))).collect();
        Cfg::from_edges((0..self.0.len()).map(Block::from_index).collect(), &edges)
    }

    fn dominators(&self) -> Dominators {
        Dominators::new(&self.cfg())
    }

    /// The function `@NAME(i32 %seed)`. Each block is one convergent call to `@step`, which picks the edge.
    pub fn function(&self, name: &str, values: Values) -> String {
        let (cfg, dominators) = (self.cfg(), self.dominators());
        let mut text = format!("define i32 @{name}(i32 %seed) convergent {{\n");
        for (block, targets) in self.0.iter().enumerate() {
            let _ = writeln!(text, "b{block}:");
            if block == 0 {
                text.push_str("  %state = alloca [2 x i32]\n  call void @start([2 x i32]* %state, i32 %seed)\n");
            }
            let (mut before, mut above) = (block.to_string(), block.to_string());
            if let Some(idom) = dominators.idom(Block::from_index(block)).filter(|_| values != Values::None) {
                above = format!("%v{}", idom.index());
            }
            let sources = cfg.predecessors(Block::from_index(block));
            if values == Values::Phis && sources.len() > 1 {
                let pairs: Vec<_> = sources.iter().map(|from| format!("[ %v{0}, %b{0} ]", from.index())).collect();
                let _ = writeln!(text, "  %p{block} = phi i32 {}", pairs.join(", "));
                before = format!("%p{block}");
            }
            let count = targets.len().max(1);
            let call = format!("@step([2 x i32]* %state, i32 {block}, i32 {before}, i32 {above})");
            let _ = writeln!(text, "  %v{block} = call i32 {call}");
            let _ = match targets[..] {
                [] => writeln!(text, "  ret i32 %v{block}"),
                [only] => writeln!(text, "  br label %b{only}"),
                [first, second] => {
                    let _ = writeln!(text, "  %c{block} = icmp sge i32 %v{block}, 0");
                    writeln!(text, "  br i1 %c{block}, label %b{first}, label %b{second}")
                }
                [first, ..] => {
                    let cases: String =
                        (1..count).map(|key| format!("    i32 {key}, label %b{}\n", targets[key])).collect();
                    let _ = writeln!(text, "  %c{block} = urem i32 %v{block}, {count}");
                    writeln!(text, "  switch i32 %c{block}, label %b{first} [\n{cases}  ]")
                }
            };
        }
        text + "}\n\n"
    }

    /// A module for the interpreter, with this graph as `@f`. Every run ends, and each block makes a convergent call
    /// to a function that is only declared.
    pub fn for_lanes(&self, values: Values) -> String {
        self.function("f", values) + STEP + "declare void @observe(i32) convergent\n"
    }

    /// A module with this graph as `@f`, whose callees are only declared.
    pub fn module(&self, values: Values) -> String {
        self.function("f", values)
            + "declare void @start([2 x i32]*, i32)\ndeclare i32 @step([2 x i32]*, i32, i32, i32) convergent\n"
    }
}

/// A module with a function for each graph, and a `main` that prints a line for each: a hash of the blocks that
/// several runs went through and of the values they saw. After 60 blocks a run takes only first edges.
pub fn program(graphs: impl IntoIterator<Item = (u64, Graph, Values)>) -> String {
    let (mut text, mut main) = ([REPORT, STEP].concat(), String::from("define i32 @main() convergent {\n"));
    for (seed, graph, values) in graphs {
        text += &graph.function(&format!("g{seed}"), values);
        for run in 0..8 {
            let _ = writeln!(main, "  %r{seed}.{run} = call i32 @g{seed}(i32 {run})");
        }
        let _ = writeln!(main, "  call void @report(i32 {})", seed as i32);
    }
    text + &main + "  ret i32 0\n}\n"
}

const REPORT: &str = r#"@trace = internal global i32 0
@format = private constant [8 x i8] c"%u: %x\0A\00"

declare i32 @printf(i8*, ...)

define void @report(i32 %seed) noinline {
  %trace = load i32, i32* @trace
  store i32 0, i32* @trace
  %text = getelementptr [8 x i8], [8 x i8]* @format, i32 0, i32 0
  %n = call i32 (i8*, ...) @printf(i8* %text, i32 %seed, i32 %trace)
  ret void
}

define void @observe(i32 %value) convergent noinline {
  %trace = load i32, i32* @trace
  %scaled = mul i32 %trace, 31
  %longer = add i32 %scaled, %value
  store i32 %longer, i32* @trace
  ret void
}

"#;

const STEP: &str = r#"define internal void @start([2 x i32]* %state, i32 %seed) noinline {
  %fresh = insertvalue [2 x i32] [i32 0, i32 60], i32 %seed, 0
  store [2 x i32] %fresh, [2 x i32]* %state
  ret void
}

define internal i32 @step([2 x i32]* %state, i32 %block, i32 %before, i32 %above) convergent noinline {
  %old = load [2 x i32], [2 x i32]* %state
  %hash = extractvalue [2 x i32] %old, 0
  %fuel = extractvalue [2 x i32] %old, 1
  %a = add i32 %hash, %block
  %b = mul i32 %a, 1664525
  %c = xor i32 %b, %before
  %d = mul i32 %c, 22695477
  %e = add i32 %d, %above
  %f = lshr i32 %e, 15
  %g = xor i32 %e, %f
  %h = mul i32 %g, 1103515245
  %next = add i32 %h, 12345
  %less = sub i32 %fuel, 1
  %half = insertvalue [2 x i32] %old, i32 %next, 0
  %new = insertvalue [2 x i32] %half, i32 %less, 1
  store [2 x i32] %new, [2 x i32]* %state
  call void @observe(i32 %next)
  %has.fuel = icmp sgt i32 %fuel, 0
  %choice = select i1 %has.fuel, i32 %next, i32 0
  ret i32 %choice
}

"#;

/// A kernel in which each value is used twice by the next. Written as one expression it would double at every step.
pub fn doubling_chain(values: usize) -> String {
    let mut text = String::from("define void @chain(ptr %out, i32 %x0) \"hlsl.shader\"=\"compute\" {\n");
    for at in 0..values {
        let _ = writeln!(text, "  %x{} = mul i32 %x{at}, %x{at}", at + 1);
    }
    text + &format!("  store i32 %x{values}, ptr %out\n  ret void\n}}\n")
}
