//! Writing HLSL beside printing the same module as text. Linear cost shows as equal throughput at every size.

use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput};
use waveopt_ir::{Module, text};
use waveopt_passes::hlsl;
use waveopt_test::check::parse;
use waveopt_test::{Config, graphs};

fn compare(criterion: &mut Criterion, name: &str, sizes: [usize; 3], generate: impl Fn(usize) -> String) {
    let mut group = criterion.benchmark_group(format!("hlsl/{name}"));
    group.sampling_mode(SamplingMode::Flat).sample_size(10).warm_up_time(Duration::from_millis(200));
    for size in sizes {
        let module = parse(&generate(size)).expect("the input is valid");
        group.throughput(Throughput::Elements(module.inst_count() as u64));
        group.bench_function(BenchmarkId::new("print", size), |bencher| bencher.iter(|| text::print(&module)));
        group.bench_function(BenchmarkId::new("emit", size), |bencher| {
            let emit = |module: Module| hlsl::emit(module, None).expect("the input has an HLSL form");
            bencher.iter_batched(|| module.clone(), emit, BatchSize::PerIteration);
        });
    }
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    compare(criterion, "chain", [10_000, 100_000, 1_000_000], graphs::doubling_chain);
    compare(criterion, "shader", [10, 100, 1_000], |statements| Config { statements, ..Config::finished() }.shader(1));
    criterion.final_summary();
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
