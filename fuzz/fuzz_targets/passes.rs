//! Feeds the passes.

#![no_main]

use waveopt_test::text_mutation;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    waveopt_test::fuzz::passes(bytes);
});

// A changed byte seldom leaves a module valid, so most changes are to whole words and lines.
libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if random.u8(..4) == 0 {
        return libfuzzer_sys::fuzzer_mutate(buffer, length, most);
    }
    let mutant = text_mutation::mutate(&String::from_utf8_lossy(&buffer[..length]), &mut random);
    let length = mutant.len().min(most);
    buffer[..length].copy_from_slice(&mutant.as_bytes()[..length]);
    length
});
