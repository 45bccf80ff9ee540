//! Feeds the text reader, the verifier and the printer.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    waveopt_test::fuzz::text_input(bytes);
});
