//! Pipeline files: what they may hold, what is wrong with those that are refused, and their rules.

use waveopt_ir::exec::Pipeline;

const HEAD: &str = "Shaders: [{ Stage: Compute, Entry: main }]\nDescriptorSets: []\nBuffers:\n";

fn parse(buffers: &str) -> Result<Pipeline, String> {
    Pipeline::parse(format!("{HEAD}{buffers}\n").as_bytes()).map_err(|error| error.to_string())
}

#[test]
fn numbers_keep_their_exact_bits() {
    let floats = [-0.0, f32::INFINITY, f32::NEG_INFINITY, 3.0, f32::from_bits(1), f32::from_bits(0x3f80_0001), 0.5];
    for (format, data, expected) in [
        (
            "Float32",
            "-0, inf, -.inf, 0x1.8p+1, 1e-45, 1.00000005960464478, '.5'",
            floats.map(f32::to_le_bytes).concat(),
        ),
        ("Int16", "-32768, 0x7fff, 010", vec![0, 0x80, 0xff, 0x7f, 8, 0]),
        ("UInt64", "18446744073709551615", vec![0xff; 8]),
        ("Float16", "0x3C00", vec![0, 0x3c]),
    ] {
        let pipeline = parse(&format!("- {{ Name: é, Format: {format}, Data: [{data}] }}")).unwrap();
        assert_eq!(pipeline.launch.buffers[0].bytes, expected, "{data}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = format!("# é\n{HEAD}- Name: A\n  Format: Float32\n  Data: [ -0, 1.5,\n    2 ]\n");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = clean.replace('\n', "\r\n");
    let saved: [Vec<u8>; 4] =
        [format!("\u{feff}{clean}").into(), utf16(&windows), clean.trim_end().into(), windows.into()];
    let printed = Pipeline::parse(clean.as_bytes()).unwrap().to_string();
    assert!(printed.contains("    Data:            [ -0, 1.5, 2 ]\n"), "{printed}");
    saved.iter().for_each(|bytes| assert_eq!(Pipeline::parse(bytes).unwrap().to_string(), printed));
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let rule = |rule: &str| format!("- {{ Name: A, Format: Int32, Data: [1] }}\nResults: [{{ Result: r, {rule} }}]");
    for (buffers, expected) in [
        ("- { Name: A, Format: Int16, Data: [1, 70000] }", "4:39: `70000` is not a Int16"),
        ("- { Name: A, Format: Float16, Data: [1.5] }", "4:38: `1.5` is not a Float16 (a half is written as its bits"),
        ("- { Name: A, Format: Int32, Dta: [1] }", "4:29: unknown field `Dta`"),
        ("- { Name: A, Format: Int33, Data: [1] }", "4:22: unknown variant `Int33`"),
        ("- { Name: A, Format: Int32 }", "4:11: buffer `A` needs either `Data` or a `FillSize`"),
        ("- { Name: A, Format: Int32, FillSize: 99999999999999 }", "4:11: buffer `A` goes past the limit"),
        (
            "- { Name: A, Format: Int32, ArraySize: 2, Data: [[1], [2, 3]] }",
            "4:11: buffer `A` has lists of data of different",
        ),
        ("- { Name: A, Format: Int32, Data: [[1]] }", "4:36: expected a number; is an `ArraySize` missing?"),
        (
            "- { Name: A, Format: Int32, Data: [] }\n- { Name: A, Format: Int32, Data: [] }",
            "5:11: buffer `A` is defined twice",
        ),
        (&rule("Rule: BufferExact, Actual: A, Expected: B"), "5:64: no buffer is named `B`"),
        (
            &rule("Rule: BufferFloatULP, ULPT: 1, Actual: A, Expected: A"),
            "5:30: this rule compares two buffers of the same",
        ),
        (&format!("- {{ Name: A, Format: Int32, Data: {} }}", "[".repeat(100_000)), "4:"),
    ] {
        let message = parse(buffers).map(drop).expect_err(buffers);
        assert!(message.starts_with(expected) && !message.contains(" at line "), "{message}");
    }
}

#[test]
fn each_rule_accepts_what_is_close_enough_and_no_more() {
    for (rule, actual, expected, passes) in [
        ("BufferExact", "0", "-0", false),
        ("BufferExact", "1, 2", "1", false),
        ("BufferFloatULP, ULPT: 1", "0x1.000002p0, nan, 0", "1, nan, -0", true),
        ("BufferFloatULP, ULPT: 1", "0x1.000004p0", "1", false),
        ("BufferFloatULP, ULPT: 1", "nan", "1", false),
        ("BufferFloatULP, ULPT: 0", "0", "1e-40", true),
        ("BufferFloatULP, ULPT: 0, DenormMode: Preserve", "0", "1e-40", false),
        ("BufferFloatULP, ULPT: 0, ZeroTolerance: 0.01", "0.005", "0", true),
        ("BufferFloatEpsilon, Epsilon: 0.1", "1.05", "1", true),
        ("BufferFloatEpsilon, Epsilon: 0.1", "1.2", "1", false),
    ] {
        let buffer = |name, data| format!("- {{ Name: {name}, Format: Float32, Data: [{data}] }}\n");
        let results = format!("Results: [{{ Result: r, Rule: {rule}, Actual: A, Expected: E }}]");
        let failures = parse(&(buffer("A", actual) + &buffer("E", expected) + &results)).unwrap().failures();
        assert_eq!(failures.is_empty(), passes, "{rule}: {actual} for {expected}: {failures:?}");
    }
}
