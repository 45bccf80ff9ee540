//! Criterion benchmarks of parsing, verifying, printing and every registered pass, on one thread.
//!
//! `cargo bench -p waveopt-benches -- scalarizer` runs those whose name has the word.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use waveopt_benches::{Layout, module};
use waveopt_ir::{Module, text, verify};
use waveopt_passes::manager::{PassManager, Pipeline, Registry, Size};
use waveopt_test::{Config, Syntax, corpus};

const BYTES: usize = 500_000;

fn inputs() -> Vec<(&'static str, String)> {
    let mut inputs = vec![
        ("many-functions", module(Syntax::Llvm, Layout::ManyFunctions, BYTES)),
        ("one-function", module(Syntax::Llvm, Layout::OneFunction, BYTES)),
        ("shader", Config { blocks: 200, minor: 6, ..Config::default() }.shader(1)),
    ];
    for (name, path) in
        [("halide", "corpus/llvm/halide_demosaic.ll"), ("ubershader", "corpus/shaders/final/ps_ubershader.ll")]
    {
        inputs.extend(corpus::shared(path).map(|path| (name, corpus::read(&path))));
    }
    inputs
}

fn parse(text: &str) -> Module {
    text::parse(text.as_bytes(), "input").expect("the inputs are valid")
}

fn text_stages(criterion: &mut Criterion, name: &str, text: &str) {
    let module = parse(text);
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("parse", |bencher| bencher.iter_with_large_drop(|| parse(black_box(text))));
    group.bench_function("verify", |bencher| bencher.iter(|| verify::verify(black_box(&module)).is_ok()));
    group.bench_function("print", |bencher| bencher.iter(|| text::print(black_box(&module))));
}

fn passes(criterion: &mut Criterion, name: &str, text: &str) {
    let registry = Registry::builtin();
    let mut group = criterion.benchmark_group(format!("{name}/pass"));
    group.throughput(Throughput::Elements(Size::of(&parse(text)).instructions as u64));
    for pass in registry.passes() {
        let pipeline = Pipeline::parse(pass.name, &registry).expect("the name is registered");
        // A pass that turns the input down, as a verifier may, is timed up to its verdict.
        let run = |module: &mut Module| PassManager::new(&pipeline).run(module).is_ok();
        group.bench_function(pass.name, |bencher| bencher.iter_batched_ref(|| parse(text), run, BatchSize::LargeInput));
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no pool exists yet");
    let second = std::time::Duration::from_secs(1);
    let criterion = Criterion::default().sample_size(20).warm_up_time(second / 4).measurement_time(second);
    let mut criterion = criterion.configure_from_args();
    for (name, text) in inputs() {
        text_stages(&mut criterion, name, &text);
        passes(&mut criterion, name, &text);
    }
    criterion.final_summary();
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
