//! How `scopenested` grows with each family of graphs. Linear cost shows as equal throughput at every size.
//!
//! `cargo bench -p waveopt-benches --bench control_flow -- Ladder` runs one family.

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput};
use waveopt_ir::Module;
use waveopt_passes::manager::{PassManager, Pipeline, Registry};
use waveopt_test::check::parse;
use waveopt_test::graphs::{Family, Values};

fn scaling(criterion: &mut Criterion) {
    let pipeline = Pipeline::parse("scopenested", &Registry::builtin()).expect("the pass is registered");
    let nest = |module: &mut Module| PassManager::new(&pipeline).run(module).expect("any graph can be nested");
    for family in Family::ALL {
        let mut group = criterion.benchmark_group(format!("scopenested/{family:?}"));
        group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_millis(200));
        for blocks in [1_000, 10_000, 100_000] {
            group.throughput(Throughput::Elements(blocks as u64));
            group.bench_function(BenchmarkId::from_parameter(blocks), |bencher| {
                let module = parse(&family.graph(blocks, 1).module(Values::Phis)).expect("the graphs are valid");
                bencher.iter_batched_ref(|| module.clone(), nest, BatchSize::PerIteration);
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    scaling(&mut criterion);
    criterion.final_summary();
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
