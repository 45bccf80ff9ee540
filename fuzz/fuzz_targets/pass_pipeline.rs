//! Feeds the reader of `-passes=` strings.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    waveopt_test::fuzz::pass_pipeline(bytes);
});
