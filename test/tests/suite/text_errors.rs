//! Bad text gets an error with its place and its cause, and never a panic.

use waveopt_ir::{text, verify};
use waveopt_test::fuzz::text_input;
use waveopt_test::seeds;

/// `line:column: message` of the first error, the verifier's included.
fn error_of(source: &[u8]) -> String {
    let error = match text::parse(source, "bad.ll") {
        Err(error) => error,
        Ok(module) => {
            text::locate(source, "bad.ll", &verify::verify(&module).expect_err("an error")).unwrap().remove(0)
        }
    };
    format!("{}:{}: {}", error.line, error.column, error.message)
}

#[test]
fn errors_in_a_body_name_place_and_cause() {
    let cases = [
        ("%y = add i32 %x 1", "2:17: expected `,`, found `1`"),
        ("%y = add i32 %x,", "2:17: expected a value, found `ret` on a later line"),
        ("%y = plus i32 %x, 1", "2:6: expected an instruction, found `plus`"),
        ("%y = zext i32 %x i64", "2:18: expected `to`, found `i64`"),
        ("%y = load i32, ptr", "2:19: expected a value, found `ret` on a later line"),
        ("%y = add i32 %z, 1", "2:14: `%z` is not defined"),
        ("%y = add i64 %x, 1", "2:14: `%x` has type `i32`, not `i64`"),
        ("%y = fadd i32 %x, 1", "2:6: `fadd` needs floating-point operands, not `i32`"),
        ("%y = icmp less i32 %x, 1", "2:11: expected a predicate such as `eq` after `icmp`"),
        ("%y = xor nsw i32 %x, 1", "2:6: this `xor` cannot be `nsw`"),
        ("%y = trunc i32 %x to i64", "2:6: `trunc` cannot turn `i32` into `i64`"),
        ("%x = add i32 1, 1", "2:2: `%x` is defined twice"),
        ("%y = call i32 @g()", "2:15: `@g` is not defined"),
        ("%y = alloca %T", "2:13: the type `%T` is not defined"),
        ("%y = add i32 %x, 1, !note !3", "2:27: `!3` is not defined"),
        ("br label %nowhere", "2:10: there is no block `%nowhere`"),
        (
            "%y = add i32 %x, 1\nnext:",
            "3:1: the block before this does not end with a terminator, such as `br` or `ret`",
        ),
        (
            "%y = fadd float 0.1, 1.0",
            "2:17: `0.1` is not a constant of type `float`: it needs a decimal point, and must be exact",
        ),
        (
            "%a = add i32 %b, 1\n%b = add i32 1, 1",
            "2:1: `%b` does not dominate this use: it is not defined on every path to here",
        ),
        ("ret i32 %x", "2:1: this function returns `void`, not `i32`"),
    ];
    let found =
        cases.map(|(line, _)| error_of(format!("define void @f(i32 %x) {{\n{line}\nret void\n}}\n").as_bytes()));
    assert_eq!(found.join("\n"), cases.map(|case| case.1).join("\n"));
}

#[test]
fn errors_at_the_top_level_name_place_and_cause() {
    let cases: [(&[u8], &str); 9] = [
        (b"define void @f() {\n  ret void\n", "1:1: this function has no closing `}`"),
        (b"hello world", "1:1: expected an instruction, a label or a top-level definition, found `hello`"),
        (b"@g = global [2 x i8] c\"ab\n", "1:23: this string has no closing quote"),
        (
            b"@g = global [1 x i8] c\"\xE9\"",
            "1:24: this string has a byte that is not valid text: write it as an escape, such as `\\E9`",
        ),
        (b"@g = global [2 x i32] [i32 1]", "1:23: this has 1 elements, which does not suit `[2 x i32]`"),
        (b"@g = global i32 0\n@g = global i32 1", "2:1: `@g` is defined twice"),
        (b"%T = type { %T }", "1:1: a type here holds itself, or nests deeper than the limit of 256"),
        (b"@g = external global <4000000000 x i32>", "1:22: a vector has from 1 to 65536 lanes"),
        (b"declare internal void @f()", "1:1: a declaration cannot be `internal`"),
    ];
    assert_eq!(cases.map(|case| error_of(case.0)).join("\n"), cases.map(|case| case.1).join("\n"));
}

/// These two print without parentheses, so any other text would not read back.
#[test]
fn an_alignment_attribute_is_a_number() {
    for (source, cause) in [
        ("declare void @f() alignstack(1X6)", "a stack alignment is a number"),
        ("declare void @f(i8* align(1X6))", "an alignment is a power of two"),
    ] {
        let error = error_of(source.as_bytes());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_invisible_character_is_named() {
    for (source, place, name) in [
        ("@t\u{a0}= global i32 0", ":1:3:", "U+00A0"),
        ("@t = global i32 \u{200b}0", ":1:17:", "U+200B"),
        ("define void @f() {\n\u{a0} ret void\n}", ":2:1:", "U+00A0"),
    ] {
        let error = text::parse(source.as_bytes(), "a.ll").err().unwrap().to_string();
        assert!(error.contains(place) && error.contains(name), "{error}");
    }
}

#[test]
fn an_error_shows_the_file_and_the_line() {
    let shown = text::parse(b"\n@g = global i32 @h\n", "dir/a.ll").err().unwrap().to_string();
    assert!(shown.starts_with("dir/a.ll:2:17: ") && shown.contains("2 | @g = global i32 @h"), "{shown}");
}

#[test]
fn deep_nesting_is_refused() {
    for depth in [300, 1_000_000] {
        let nest =
            |open: &str, middle: &str, close: &str| format!("{}{middle}{}", open.repeat(depth), close.repeat(depth));
        let chain: String =
            (0..depth.min(3000)).map(|index| format!("%t{index} = type {{ %t{} }}\n", index + 1)).collect();
        let sources = [
            format!("@g = external global {}", nest("[1 x ", "i8", "]")),
            format!("@g = external global {}", nest("", "i8", "*")),
            format!("@g = global i32 {}", nest("add (i32 1, i32 ", "1", ")")),
            format!("!0 = {}", nest("!{", "", "}")),
            format!("{chain}%t{} = type {{}}", depth.min(3000)),
        ];
        for source in sources {
            assert!(error_of(source.as_bytes()).contains("deeper than the limit of 256"), "{source:.60}");
        }
    }
}

#[test]
fn a_long_chain_of_metadata_needs_no_stack() {
    let nodes: String = (0..30_000).map(|index| format!("!{index} = !{{!{}}}\n", (index + 1) % 30_000)).collect();
    let source = format!("\n!root = !{{!0}}\n\n{nodes}");
    assert!(text::print(&text::parse(source.as_bytes(), "chain.ll").unwrap()) == source);
}

#[test]
fn a_huge_zero_costs_nothing() {
    let source = "\n@g = global [4000000000 x [4000000000 x i64]] zeroinitializer\n";
    assert_eq!(text::print(&text::parse(source.as_bytes(), "huge.ll").unwrap()), source);
}

/// Whatever survives damage must print as text that reads back the same.
#[test]
fn damaged_text_never_panics() {
    let samples = [include_str!("../../text/Inputs/current.ll"), include_str!("../../text/Inputs/dxil.ll")];
    for seed in seeds(300) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<&str> = samples[seed as usize % 2].split_inclusive([' ', '\n', '(', ')', ',']).collect();
        for _ in 0..random.usize(1..3) {
            let (place, other) = (random.usize(..words.len()), words[random.usize(..words.len())]);
            match random.u8(..4) {
                0 => drop(words.remove(place)),
                1 => words.insert(place, other),
                2 => words[place] = &words[place][..random.usize(..=words[place].len())],
                _ => words[place] = other,
            }
        }
        std::panic::catch_unwind(|| text_input(words.concat().as_bytes())).unwrap_or_else(|_| panic!("seed {seed}"));
    }
}
