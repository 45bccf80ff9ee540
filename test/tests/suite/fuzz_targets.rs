//! A quick seeded run of the fuzz targets that no other test shares.

use std::collections::BTreeSet;

use waveopt_test::fuzz::{Outcome, check_file, passes, pipeline_file};
use waveopt_test::seeds;

/// Damages `sample` for each seed. Inputs that all stopped at the reader would prove little.
fn reaches_every_outcome(target: fn(&[u8]) -> Outcome, sample: &str) {
    let outcome = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<_> = sample.split_inclusive([' ', '\n', ',', '[', ']', '{', '}']).collect();
        let (place, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
        words[place] = if random.bool() { other } else { &words[place][random.usize(..words[place].len())..] };
        std::panic::catch_unwind(|| target(words.concat().as_bytes())).unwrap_or_else(|_| panic!("seed {seed}"))
    };
    let reached: BTreeSet<_> = seeds(1000).map(outcome).collect();
    assert!(seeds(1000).count() < 1000 || reached.len() == 3, "only {reached:?}");
}

#[test]
fn damaged_pipeline_files() {
    reaches_every_outcome(
        pipeline_file,
        "Shaders: [{ Stage: Compute, Entry: main }]
Buffers:
  - { Name: A, Format: Float32, Data: [ 1.5, -0, 0x1p3 ] }
  - { Name: B, Format: Float32, Data: [ 1.5, -0, 8 ] }
DescriptorSets:
  - Resources: [{ Name: A, Kind: RWBuffer, DirectXBinding: { Register: 0, Space: 0 } }]
Results: [{ Result: r, Rule: BufferFloatULP, ULPT: 1, Actual: A, Expected: B }]
",
    );
}

#[test]
fn damaged_check_files() {
    reaches_every_outcome(
        check_file,
        "CHECK-LABEL: f\nCHECK-NEXT: [[X:%[a-z]+]] = {{add|sub}} [[#N:]]\nCHECK-NOT: mul\nCHECK-DAG: [[X]], [[#N+1]]
\0f\n%x = add 1\nret %x, 2\n",
    );
}

#[test]
fn damaged_modules_under_any_passes() {
    reaches_every_outcome(
        passes,
        "define i32 @f(<2 x i32> %v, i1 %c) {
entry:
  %slot = alloca <2 x i32>
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store <2 x i32> %v, ptr %slot
  %lane = extractelement <2 x i32> %v, i32 %i
  %next = add i32 %i, %lane
  %square = mul i32 %next, %next
  %cube = mul i32 %square, %next
  br i1 %c, label %loop, label %end
end:
  ret i32 %cube
}
",
    );
}
