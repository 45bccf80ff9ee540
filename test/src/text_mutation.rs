//! Small changes to the text of a module.

/// Words that can stand in for each other.
const FAMILIES: &[&[&str]] = &[
    &["i1", "i8", "i16", "i32", "i64", "float", "double", "half", "ptr", "void"],
    &["add", "sub", "mul", "udiv", "srem", "shl", "lshr", "and", "or", "xor", "fadd", "fmul", "fdiv"],
    &["trunc", "zext", "sext", "bitcast", "sitofp", "fptoui", "fpext", "fptrunc", "ptrtoint", "inttoptr"],
    &["eq", "ne", "ult", "sgt", "oeq", "olt", "uno"],
    &["nsw", "nuw", "exact", "fast", "inbounds", "volatile", "disjoint"],
    &["0", "1", "2", "3", "4", "7", "-1", "undef", "poison", "true", "null", "zeroinitializer", "1.0"],
    &["internal", "private", "external", "common", "appending", "weak"],
];

/// Deletes, repeats or moves a line, or changes one word. The result is often invalid.
pub fn mutate(source: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<String> =
        source.lines().filter(|line| !line.is_empty() && !line.starts_with(';')).map(String::from).collect();
    if lines.is_empty() {
        return String::new();
    }
    let line = random.usize(..lines.len());
    let near = (line + random.usize(1..8)) % lines.len();
    let is_separator = |c: char| " ,()[]<>".contains(c);
    match random.u8(..10) {
        0 => drop(lines.remove(line)),
        1 => lines.insert(near, lines[line].clone()),
        2 | 3 => lines.swap(line, near),
        _ => {
            let locals: Vec<&str> =
                source.split(|c| is_separator(c) || c == '\n').filter(|word| word.starts_with('%')).collect();
            let family_of = |word: &str| match word.starts_with('%') {
                true => Some(&locals[..]),
                false => FAMILIES.iter().copied().find(|family| family.contains(&word)),
            };
            let words: Vec<&str> = lines[line].split(is_separator).filter(|word| family_of(word).is_some()).collect();
            let Some(&word) = random.choice(&words) else { return mutate(source, random) };
            let start = word.as_ptr().addr() - lines[line].as_ptr().addr();
            let (range, other) = (start..start + word.len(), *random.choice(family_of(word).unwrap()).unwrap());
            lines[line].replace_range(range, other);
        }
    }
    lines.join("\n")
}
