//! Invents check files over a tiny vocabulary, where features meet far more often than in real ones.

use std::fmt::Write;

use fastrand::Rng;
use waveopt_filecheck::{CheckFile, Options, Source};

use super::Case;
use super::mutation::{SWITCHES, damage};

fn pick<'w>(words: &[&'w str], rng: &mut Rng) -> &'w str {
    words[rng.usize(..words.len())]
}

/// The checks are mostly drawn from the input's own lines, so that many cases pass.
pub fn check_file(rng: &mut Rng) -> Case {
    const WORDS: [&str; 12] = ["a", "b", "ab", "A", "ba", "1", "2", "3", "-1", "0x0a", "010", "f"];
    const KINDS: [&str; 16] = [
        "",
        "",
        "",
        "",
        "-NEXT",
        "-NEXT",
        "-SAME",
        "-NOT",
        "-DAG",
        "-DAG",
        "-DAG",
        "-LABEL",
        "-COUNT-2",
        "-COUNT-1",
        "{LITERAL}",
        "-EMPTY",
    ];
    const DEFINITIONS: [&str; 10] = [
        "-DX=b",
        "-DX=",
        "-D#%x,H=10",
        "-D#M=N+1",
        "-D#N=2",
        "-DN=1",
        "-D#X=1",
        "-D1=2",
        "--implicit-check-not=f",
        "--implicit-check-not=[[X]]{{$}}",
    ];
    let mut case = Case { flags: ["-DX=a", "-D$G=b", "-D#N=1"].map(String::from).into(), ..Case::default() };
    case.flags.truncate(rng.usize(..12));
    case.flags.extend(SWITCHES.iter().filter(|_| rng.u8(..9) == 0).map(|&flag| flag.into()));
    case.flags.extend(DEFINITIONS.iter().filter(|_| rng.u8(..40) == 0).map(|&flag| flag.into()));
    for _ in 0..rng.usize(2..7) {
        let words: Vec<_> = (0..rng.usize(..4)).map(|_| pick(&WORDS, rng)).collect();
        case.input += &words.join(pick(&[" ", " ", " ", " ", " ", " ", " \t", ""], rng));
        case.input += pick(&["\n", "\n", "\n", "\n", "\n", "\r\n", " \n", "\n\n", "\r"], rng);
        if words.is_empty() || (!case.checks.is_empty() && rng.u8(..3) == 0) {
            continue;
        }
        let kind = pick(if case.checks.is_empty() { &["", "", "-DAG", "-LABEL"] } else { &KINDS }, rng);
        let pattern: Vec<_> = words.iter().filter(|_| kind != "-EMPTY").map(|word| block_for(word, rng)).collect();
        let mut line = format!("CHECK{kind}:{}", pattern.join(" "));
        if rng.u8(..8) == 0 {
            damage(&mut line, rng);
        }
        _ = writeln!(case.checks, "{line}");
    }
    case
}

fn block_for(word: &str, rng: &mut Rng) -> String {
    const FORMATS: [&str; 12] = ["", "", "", "", "%d,", "%u, ", "%x,", "%X,", "%#x,", "%#.2x,", "%.3d,", "%.3,"];
    const EXPRESSIONS: [&str; 16] = [
        "",
        "",
        "N",
        "N+1",
        "== N",
        "N - 2",
        "@LINE",
        "@LINE+1",
        "mul(N, 2)",
        "div(6,N)",
        "max(M,N)",
        "min(0x0a, 012)",
        "(N-(1--1))+3",
        "add(H,0)",
        "H+N",
        "sub(0b11,N)",
    ];
    let is_number = word.ends_with(|c: char| c.is_ascii_digit()) || word.starts_with('0');
    match rng.u8(..12) {
        0..4 if is_number => {
            let name = pick(&["", "", "", "N:", "M:", " H :", "$K:"], rng);
            format!("[[#{}{name}{}]]", pick(&FORMATS, rng), pick(&EXPRESSIONS, rng))
        }
        0 => format!("{{{{({})}}}}", regex(2, rng)),
        1 => format!("[[{}:{}]]", pick(&["X", "Y", "$G"], rng), regex(1, rng)),
        2 => pick(&["[[X]]", "[[X]]", "[[Y]]", "[[$G]]"], rng).into(),
        4 => pick(&["{{.*}}", "{{[^ ]+}}", "[[X:[^ ]+]]", "[[Y:.*]]", "[[@LINE]]", "[[@LINE-1]]", "[[#]]"], rng).into(),
        _ => word.into(),
    }
}

fn regex(depth: u32, rng: &mut Rng) -> String {
    const ATOMS: [&str; 16] = [
        "a",
        "a",
        "b",
        "b",
        "a",
        "b",
        ".",
        "[ab]",
        "[^a]",
        "[[:alpha:]]",
        "[]a-]",
        "\\b",
        "[[:space:]]",
        "()",
        "[A-a]",
        " ",
    ];
    let mut text = String::new();
    for index in 0..rng.usize(1..4) {
        if index > 0 && rng.u8(..4) == 0 {
            text.push('|');
        }
        match rng.u8(..24) {
            0 => {
                text += pick(&["^", "$", "[[:<:]]", "[[:>:]]"], rng);
                continue;
            }
            1..8 if depth > 0 => _ = write!(text, "({})", regex(depth - 1, rng)),
            _ => text += pick(&ATOMS, rng),
        }
        text += pick(&["", "", "", "*", "*", "+", "?", "?", "{1,2}", "{2}", "{0,}"], rng);
    }
    text
}

/// Many ambiguous patterns, each followed by a check that its variables took the values that our matcher gives them.
pub fn captures(rng: &mut Rng) -> Case {
    let mut case = Case::default();
    for index in 0..100 {
        // LLVM takes exponential time on a repeated variable beside nested repetitions.
        let (repeat, depth, longest) = if index % 3 == 0 { ("[[X]]", 0, 10) } else { ("", 1, 40) };
        let text: String = (0..rng.usize(..longest)).map(|_| pick(&["a", "b"], rng)).collect();
        let mut part = || regex(depth, rng).replace("[[:space:]]", "b").replace("[]a-]", "[a-]");
        let (first, between, second) = (part(), part(), part());
        if [&first, &between, &second].iter().any(|part| strays_from_posix(part, !repeat.is_empty())) {
            continue;
        }
        let pattern = format!("[[X:{first}]]{{{{{between}a?}}}}[[Y:{second}]]{repeat}");
        // The label keeps the search from starting anywhere but on the line of text.
        let (checks, input) =
            (format!("CHECK-LABEL: @{index}=\nCHECK-SAME: {pattern}\n"), format!("@{index}={text}\n"));
        if let Some([x, y]) = captured(&checks, &input) {
            _ = writeln!(case.checks, "{checks}CHECK: <[[X]]|[[Y]]>");
            _ = writeln!(case.input, "{input}<{x}|{y}>");
        }
    }
    case
}

/// Reads X and Y from the notes of a directive that cannot match.
fn captured(checks: &str, input: &str) -> Option<[String; 2]> {
    let (checks, input) = (Source::new("", format!("{checks}CHECK: ![[X]][[Y]]")), Source::new("", input));
    let report = CheckFile::parse(&checks, &Options::default()).unwrap().check(&input).to_string();
    let value = |name| Some(report.split_once(&format!("{name} is \""))?.1.split_once('"')?.0.to_owned());
    Some([value("X")?, value("Y")?]).filter(|_| report.contains("CHECK: !"))
}

/// Whether LLVM's engine may miss the leftmost-longest match. It cannot pass two anchors at one place, may start too
/// late when an alternative can be empty, and beside a repeated variable prefers the first alternative to the longest.
fn strays_from_posix(regex: &str, is_beside_repeat: bool) -> bool {
    let has_anchor = regex.replace("[^", "[").contains(['^', '$', '<', '>']);
    let may_be_empty = regex.contains(['?', '*']) || regex.contains("{0") || regex.contains("()");
    has_anchor || (regex.contains('|') && (may_be_empty || is_beside_repeat))
}
