//! How passes grow on the shapes that are hard for them. Linear cost shows as equal throughput at every size.
//!
//! `cargo bench -p waveopt-benches --bench growth -- licm/nest` runs one pass on one shape.

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput};
use waveopt_ir::Module;
use waveopt_passes::manager::{PassManager, Pipeline, Registry};
use waveopt_test::Config;
use waveopt_test::check::parse;
use waveopt_test::graphs::{Family, Values};

fn function(parts: impl Iterator<Item = String>, end: &str) -> String {
    format!("@g = global i32 0\ndefine i32 @f(i32 %x, i1 %c, ptr %p) {{\n{}{end}\n}}\n", parts.collect::<String>())
}

/// Loops inside each other, each with a load and a division that leave them all.
fn nest(depth: usize) -> String {
    let open = |i| format!("br label %h{i}\nh{i}:\n%l{i} = load i32, ptr @g\n%d{i} = udiv i32 %l{i}, %x\n");
    let close = |i| format!("br i1 %c, label %h{i}, label %t{i}\nt{i}:\n");
    function((0..depth).map(open).chain((0..depth).rev().map(close)), "ret i32 %d0")
}

/// A chain of `else if` whose every arm has the same load, which climbs to the top.
fn chain(length: usize) -> String {
    let arm =
        |i| format!("br i1 %c, label %a{i}, label %b{i}\na{i}:\n%l{i} = load i32, ptr %p\nret i32 %l{i}\nb{i}:\n");
    function((0..length).map(arm), "%l = load i32, ptr %p\nret i32 %l")
}

/// A local array that is filled with constants.
fn table(length: usize) -> String {
    let fill = |i| format!("%p{i} = getelementptr i32, ptr %a, i32 {i}\nstore i32 {i}, ptr %p{i}\n");
    let alloca = format!("%a = alloca [{length} x i32]\n");
    function([alloca].into_iter().chain((0..length).map(fill)), "%r = load i32, ptr %a\nret i32 %r")
}

fn random(size: usize) -> String {
    Config { blocks: size / 10, ..Config::default() }.program(1)
}

fn grow(criterion: &mut Criterion, pass: &str, name: &str, shape: impl Fn(usize) -> String) {
    let pipeline = Pipeline::parse(pass, &Registry::builtin()).expect("the pass is registered");
    let run = |module: &mut Module| PassManager::new(&pipeline).run(module).expect("it takes any valid module");
    let mut group = criterion.benchmark_group(format!("{pass}/{name}"));
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for size in [1_000, 10_000, 100_000] {
        let module = LazyCell::new(|| parse(&shape(size)).expect("the shapes are valid"));
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
            bencher.iter_batched_ref(|| module.clone(), run, BatchSize::PerIteration);
        });
    }
}

fn main() {
    let criterion = Criterion::default().warm_up_time(Duration::from_millis(100));
    let criterion = &mut criterion.measurement_time(Duration::from_secs(1)).configure_from_args();
    for family in Family::ALL {
        grow(criterion, "scopenested", &format!("{family:?}"), |blocks| family.graph(blocks, 1).module(Values::Phis));
    }
    for pass in ["early-cse", "licm", "gvn-hoist", "hlsl-hca", "instsimplify", "adce", "constmerge", "default"] {
        for (name, shape) in [("nest", nest as fn(_) -> _), ("chain", chain), ("table", table), ("random", random)] {
            grow(criterion, pass, name, shape);
        }
    }
    for pass in ["scalarizer", "dynamic-vector-to-array", "multi-dim-one-dim", "sroa", "always-inline", "legalize-dxil"]
    {
        grow(criterion, pass, "random", random);
    }
    criterion.final_summary();
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
