//! Turns output into check lines that survive the renaming and renumbering of values.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::items::{Item, name_length, without_comment};

/// How LLVM 3.7 prints the label of an unnamed block.
const OLD_LABEL: &str = "; <label>:";

/// The checks of one function or global.
#[derive(Debug, Default)]
pub(super) struct Block<'t> {
    pub lines: Vec<Line>,
    /// The name of the value behind each variable, in order of appearance.
    pub values: IndexSet<&'t str>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Line {
    pub suffix: &'static str,
    pub tokens: Vec<Token>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Token {
    Text(String),
    Regex(&'static str),
    /// An index into the block's values, and where it first appears, its regex.
    Variable(usize, Option<&'static str>),
}

/// What is known about the output that an item is part of.
pub(super) struct Surroundings<'t> {
    pub type_names: FxHashSet<&'t str>,
    pub matches_full_lines: bool,
}

/// The local names of one function, without their `%`.
#[derive(Default)]
struct Locals<'t> {
    values: FxHashSet<&'t str>,
    labels: FxHashSet<&'t str>,
}

impl<'t> Block<'t> {
    pub fn of_item(item: &Item<'t>, surroundings: &Surroundings) -> Self {
        let locals = if item.is_function { Locals::of(item, surroundings) } else { Locals::default() };
        let mut block = Block::default();
        for (index, &line) in item.lines.iter().enumerate() {
            let mut code = without_comment(line).trim();
            let suffix = if index == 0 { "" } else { "-NEXT" };
            if line.is_empty() {
                block.start_line("-EMPTY");
                continue;
            } else if index == 0 && item.is_function && !surroundings.matches_full_lines {
                let name_end = code.find(item.key.name).map_or(0, |at| at + item.key.name.len());
                let (head, parameters) = code.split_at(code.ceil_char_boundary(name_end + 1));
                block.start_line("-LABEL");
                block.push_code(head, &Locals::default());
                if parameters.contains('%') {
                    block.start_line("-SAME");
                }
                block.push_code(parameters, &locals);
            } else if let Some(label) = label_of(line) {
                block.start_line(suffix);
                block.push_text(if code.is_empty() { OLD_LABEL } else { "" });
                block.push_variable(label, name_regex(label, false));
                block.push_text(if code.is_empty() { "" } else { ":" });
            } else {
                code = if code.is_empty() { line.trim() } else { code };
                block.start_line(suffix);
                block.push_code(code, &locals);
            }
            if code.len() == line.trim().len() && !code.is_empty() {
                block.anchor_end();
            } else if surroundings.matches_full_lines || block.is_line_empty() {
                block.push(Token::Regex(".*"));
            }
        }
        block
    }

    /// Checks every line as it is, but for `paths`, which differ from one machine to the next.
    pub fn of_text(text: &str, paths: &[String]) -> Self {
        let mut block = Block::default();
        for (index, mut line) in text.trim().lines().enumerate() {
            if line.is_empty() {
                block.start_line("-EMPTY");
                continue;
            }
            block.start_line(if index == 0 { "" } else { "-NEXT" });
            line = line.trim();
            while let Some((before, after)) = paths.iter().find_map(|path| line.split_once(path)) {
                block.push_text(before);
                block.push(Token::Regex(".*"));
                line = after;
            }
            block.push_text(line);
            if block.is_line_empty() {
                block.push(Token::Regex("[[:blank:]]+"));
            }
            block.anchor_end();
        }
        block
    }

    /// Checks that an item of the test file is gone from the output.
    pub fn of_absence(item: &Item) -> Self {
        let name = item.key.name;
        let tokens = match item.is_function {
            true => vec![Token::Text("define ".into()), Token::Regex(".*"), Token::Text(format!("{name}("))],
            false => vec![Token::Text(format!("{name} ="))],
        };
        Block { lines: vec![Line { suffix: "-NOT", tokens }], values: IndexSet::new() }
    }

    fn start_line(&mut self, suffix: &'static str) {
        self.lines.push(Line { suffix, tokens: Vec::new() });
    }

    fn is_line_empty(&self) -> bool {
        self.lines.last().is_none_or(|line| line.tokens.is_empty())
    }

    fn push(&mut self, token: Token) {
        if let Some(line) = self.lines.last_mut() {
            match (line.tokens.last_mut(), token) {
                (Some(Token::Text(last)), Token::Text(text)) => *last += &text,
                (_, token) => line.tokens.push(token),
            }
        }
    }

    fn push_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.push(Token::Text(text.to_owned()));
        }
    }

    fn push_variable(&mut self, name: &'t str, regex: &'static str) {
        let (index, is_new) = self.values.insert_full(name);
        self.push(Token::Variable(index, is_new.then_some(regex)));
    }

    /// Without this, `ret i32 1` would match `ret i32 10`.
    fn anchor_end(&mut self) {
        let last = self.lines.last().and_then(|line| line.tokens.last());
        if !matches!(last, Some(Token::Text(text)) if text.ends_with([')', '[', ']', '{', '}', ':'])) {
            self.push(Token::Regex("$"));
        }
    }

    fn push_code(&mut self, code: &'t str, locals: &Locals) {
        for (index, (word, is_name)) in words(code).enumerate() {
            let (sigil, name) = word.split_at(usize::from(is_name));
            match sigil {
                "%" if locals.labels.contains(name) => {
                    self.push_text("%");
                    self.push_variable(name, name_regex(name, false));
                }
                "%" if locals.values.contains(name) => {
                    self.push_variable(name, if index == 0 { "%.*" } else { name_regex(name, true) });
                }
                "!" | "#" if name.bytes().all(|byte| byte.is_ascii_digit()) => {
                    self.push_text(sigil);
                    self.push(Token::Regex("[0-9]+"));
                }
                _ => self.push_text(word),
            }
        }
    }
}

impl<'t> Locals<'t> {
    fn of(function: &Item<'t>, surroundings: &Surroundings) -> Self {
        let mut locals = Locals::default();
        for &line in &function.lines {
            locals.labels.extend(label_of(line));
            let names =
                words(without_comment(line)).filter_map(|(word, is_name)| word.strip_prefix('%').filter(|_| is_name));
            locals.values.extend(names);
        }
        locals.values.retain(|name| !surroundings.type_names.contains(name));
        locals.labels.retain(|name| !surroundings.type_names.contains(name));
        locals
    }
}

fn label_of(line: &str) -> Option<&str> {
    let (text, end) = line.strip_prefix(OLD_LABEL).map_or((line, ":"), |text| (text, ""));
    let (name, rest) = text.split_at(name_length(text));
    (!name.is_empty() && rest.starts_with(end)).then_some(name)
}

fn name_regex(name: &str, with_percent: bool) -> &'static str {
    let regex = if name.starts_with('"') { "%\"[^\"]*\"" } else { "%[^ ,)]+" };
    &regex[usize::from(!with_percent)..]
}

/// Cuts code into pieces, and says of each whether it is a name after one of `%@!#`.
fn words(mut code: &str) -> impl Iterator<Item = (&str, bool)> {
    const STARTS: [char; 5] = ['%', '@', '!', '#', '"'];
    std::iter::from_fn(move || {
        let (length, is_name) = match code.chars().next()? {
            '"' => (name_length(code).max(1), false),
            first if STARTS.contains(&first) => (1 + name_length(&code[1..]), name_length(&code[1..]) > 0),
            _ => (code.find(STARTS).unwrap_or(code.len()), false),
        };
        let word;
        (word, code) = code.split_at(length);
        Some((word, is_name))
    })
}

impl Line {
    /// The pattern, with `name` giving each variable's name.
    pub fn pattern<'n>(&self, name: impl Fn(usize) -> &'n str) -> String {
        let mut pattern = String::new();
        for (index, token) in self.tokens.iter().enumerate() {
            match *token {
                Token::Text(ref text) => escape(text, self.tokens.get(index + 1), &mut pattern),
                Token::Regex(regex) => pattern.extend(["{{", regex, "}}"]),
                Token::Variable(value, None) => pattern.extend(["[[", name(value), "]]"]),
                Token::Variable(value, Some(regex)) => pattern.extend(["[[", name(value), ":", regex, "]]"]),
            }
        }
        pattern
    }
}

/// Keeps text from being read as a block of the pattern, or as another prefix's directive or a RUN line.
fn escape(text: &str, next: Option<&Token>, pattern: &mut String) {
    for (at, symbol) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + symbol.len_utf8()..]);
        let is_doubled = after.starts_with(symbol) || (after.is_empty() && next.is_some());
        match symbol {
            '[' if is_doubled => pattern.push_str("{{\\[}}"),
            '{' if is_doubled => pattern.push_str("{{[{]}}"),
            ':' if before
                .trim_end_matches(|c: char| c.is_ascii_digit())
                .ends_with(|c: char| c.is_ascii_uppercase()) =>
            {
                pattern.push_str("{{:}}")
            }
            '.' if before.ends_with("END") => pattern.push_str("{{\\.}}"),
            _ => pattern.push(symbol),
        }
    }
}
