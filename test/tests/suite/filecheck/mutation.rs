//! Damages a real check file or its input in small ways.

use fastrand::Rng;

use super::Case;

pub const SWITCHES: [&str; 7] = [
    "--match-full-lines",
    "-strict-whitespace",
    "--ignore-case",
    "--enable-var-scope",
    "--allow-empty",
    "--allow-unused-prefixes",
    "--allow-deprecated-dag-overlap",
];
const VALUED_FLAGS: [&str; 5] = [
    "--implicit-check-not=undef",
    "--implicit-check-not={{br|ret}} void",
    "--check-prefixes=CHECK,RUN2",
    "--comment-prefixes=NOTE",
    "-check-prefix=CHECK-NEXT",
];
const SUFFIXES: [&str; 10] =
    ["", "-NEXT", "-SAME", "-NOT", "-DAG", "-DAG", "-LABEL", "-COUNT-2", "{LITERAL}", "-EMPTY"];
const FRAGMENTS: [&str; 24] = [
    " ", "\t", "\r", "\n", "x", "0", "{", "}", "[", "]", ":", "-", "_", "\\", "*", "(", "|", "é", "{{.*}}", "{{^}}",
    "{{$}}", "[[V:.*]]", "[[V]]", "COM: ",
];

pub fn mutate(mut case: Case, rng: &mut Rng) -> Case {
    for _ in 0..rng.usize(1..=3) {
        match rng.u8(..10) {
            0 => case.flags.push(SWITCHES[rng.usize(..SWITCHES.len())].into()),
            1 => case.flags.push(VALUED_FLAGS[rng.usize(..VALUED_FLAGS.len())].into()),
            2..6 => case.input = mutate_line(&case.input, "", rng),
            _ => case.checks = mutate_line(&case.checks, "CHECK", rng),
        }
    }
    case.flags.sort();
    case.flags.dedup();
    case
}

/// Changes one of the lines that contain `mark`.
fn mutate_line(text: &str, mark: &str, rng: &mut Rng) -> String {
    let mut lines: Vec<_> = text.split('\n').map(String::from).collect();
    let marked: Vec<_> = (0..lines.len()).filter(|&index| lines[index].contains(mark)).collect();
    let Some(place) = rng.choice(0..marked.len()) else { return text.into() };
    let (index, next) = (marked[place], marked[(place + 1) % marked.len()]);
    let line = &mut lines[index];
    match rng.u8(..9) {
        0 => drop(lines.remove(index)),
        1 => *line = format!("{line}\n{line}"),
        2 => lines.swap(index, next),
        3..5 if !mark.is_empty() => change_suffix(line, rng),
        5 if !mark.is_empty() => generalise_word(line, rng),
        3 => *line = line.to_uppercase(),
        _ => damage(line, rng),
    }
    lines.join("\n")
}

/// Inserts a fragment or removes a character.
pub fn damage(line: &mut String, rng: &mut Rng) {
    let at = line.floor_char_boundary(rng.usize(..=line.len()));
    if at < line.len() && rng.u8(..3) == 0 {
        line.remove(at);
    } else {
        line.insert_str(at, FRAGMENTS[rng.usize(..FRAGMENTS.len())]);
    }
}

fn change_suffix(line: &mut String, rng: &mut Rng) {
    if let Some((_, pattern)) = line.split_once(':') {
        *line = format!("; CHECK{}:{pattern}", SUFFIXES[rng.usize(..SUFFIXES.len())]);
    }
}

fn generalise_word(line: &mut String, rng: &mut Rng) {
    const BLOCKS: [&str; 6] = ["{{.*}}", "{{[^ ]+}}", "[[V:[^ ]+]]", "[[V]]", "i[[#N:]]", "i[[#N]]"];
    let mut words: Vec<_> = line.split(' ').collect();
    if let Some(index) = rng.choice(2..words.len()) {
        words[index] = BLOCKS[rng.usize(..BLOCKS.len())];
    }
    *line = words.join(" ");
}
