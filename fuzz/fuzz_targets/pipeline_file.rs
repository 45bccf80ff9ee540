//! Feeds the reader of `run -pipeline` files.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    waveopt_test::fuzz::pipeline_file(bytes);
});
