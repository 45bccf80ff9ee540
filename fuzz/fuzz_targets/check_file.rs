//! Feeds the reader of check files and the matcher.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    waveopt_test::fuzz::check_file(bytes);
});
