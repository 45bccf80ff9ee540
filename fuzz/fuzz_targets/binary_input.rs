//! Feeds the container and bitcode readers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    waveopt_test::fuzz::binary_input(bytes);
});
