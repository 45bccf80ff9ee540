//! Check files and the matcher.

use waveopt_filecheck::{CheckFile, Options, Source};

use super::Outcome;

/// Matches a check file against an input. Every refusal must be explained.
///
/// The bytes are the check file, a zero and the input; without a zero the file is its own input, as a test nearly is.
/// The bits of the last byte are the options.
pub fn check_file(bytes: &[u8]) -> Outcome {
    let Some((&flags, bytes)) = bytes.split_last() else { return Outcome::Unreadable };
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let checks = Source::decode("checks", parts.next().unwrap_or_default());
    let input = Source::decode("input", parts.next().unwrap_or(bytes));
    let file = match CheckFile::parse(&checks, &options(flags)) {
        Ok(file) => file,
        Err(error) => {
            assert!(error.status() != 0 && error.to_string().starts_with("error"), "{error}");
            return Outcome::Unreadable;
        }
    };
    let verdict = file.check(&input);
    assert_eq!(verdict.to_string().is_empty(), verdict.passed(), "a failure, and only that, has a report");
    for context in [None, Some(1)] {
        assert!(verdict.annotated_input(context).starts_with("Input input:"));
    }
    if verdict.passed() { Outcome::Valid } else { Outcome::Invalid }
}

fn options(flags: u8) -> Options {
    // A line feed, which ends most files, sets none.
    let is_set = |bit: u8| (flags ^ b'\n') >> bit & 1 != 0;
    let if_set = |bit, words: &[&str]| words.iter().filter(|_| is_set(bit)).map(|&word| word.to_owned()).collect();
    Options {
        match_full_lines: is_set(0),
        strict_whitespace: is_set(1),
        ignore_case: is_set(2),
        enable_var_scope: is_set(3),
        allow_empty: is_set(4),
        allow_deprecated_dag_overlap: is_set(5),
        implicit_check_not: if_set(6, &["{{un[a-z]+}}"]),
        definitions: if_set(7, &["X=a", "#N=1"]),
        ..Options::default()
    }
}
