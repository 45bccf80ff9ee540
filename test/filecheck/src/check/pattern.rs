//! Reads the pattern of a directive: fixed text, `{{regex}}` blocks and `[[variable]]` blocks.

use std::ops::Range;

use super::directive::{Directive, Kind};
use super::format::Format;
use super::numeric::{Expression, NumericBlock};
use super::variables::{VariableId, Variables, split_name};
use super::{BLANKS, Options};
use crate::diagnostic::{SyntaxError, refuse};
use crate::posix::{Piece, RegexId, Regexes};

type Parsed<'t, T> = Result<T, SyntaxError<'t>>;

#[derive(Debug)]
pub(super) enum Part {
    Literal(Vec<u8>),
    Regex(RegexId),
    /// The value of a string variable from an earlier directive.
    Variable(VariableId),
    /// What earlier parts of this pattern matched.
    Repeat(Range<usize>),
    Number(Expression, Format),
}

/// A variable that takes its value from what some parts matched.
#[derive(Debug)]
pub(super) struct Capture {
    pub parts: Range<usize>,
    pub variable: VariableId,
    /// Present for a numeric variable.
    pub format: Option<Format>,
}

#[derive(Debug, Default)]
pub(super) struct Pattern {
    pub parts: Vec<Part>,
    pub captures: Vec<Capture>,
    /// Where a capture last began or ended. Literals do not merge across it.
    boundary: usize,
}

impl Pattern {
    fn push_literal(&mut self, text: &[u8]) {
        match self.parts[self.boundary..].last_mut() {
            Some(Part::Literal(last)) => last.extend_from_slice(text),
            _ => self.parts.push(Part::Literal(text.to_vec())),
        }
    }

    fn begin_capture(&mut self) {
        self.boundary = self.parts.len();
    }

    fn end_capture(&mut self, variable: Option<VariableId>, format: Option<Format>) {
        let parts = std::mem::replace(&mut self.boundary, self.parts.len())..self.parts.len();
        self.captures.extend(variable.map(|variable| Capture { parts, variable, format }));
    }

    fn has_variables(&self) -> bool {
        self.captures.iter().any(|capture| capture.format.is_none())
            || self.parts.iter().any(|part| matches!(part, Part::Variable(_) | Part::Number(..)))
    }
}

/// What the patterns of one file share.
#[derive(Debug)]
pub(super) struct PatternReader {
    pub regexes: Regexes,
    pub variables: Variables,
}

impl PatternReader {
    /// A directive from the command line has no `line`.
    pub fn read<'t>(
        &mut self,
        directive: &Directive<'t>,
        line: Option<usize>,
        options: &Options,
    ) -> Parsed<'t, Pattern> {
        let Directive { name, kind, pattern: text, .. } = *directive;
        let mut pattern = Pattern::default();
        if text.is_empty() != (kind == Kind::Empty) {
            let problem = if text.is_empty() { "has no pattern" } else { "takes no pattern" };
            return refuse(name, format!("{name} {problem}"));
        }
        if kind == Kind::Empty {
            pattern.push_literal(b"\n");
            self.regex_block(&mut pattern, "$")?;
        } else if directive.is_literal {
            pattern.push_literal(text.as_bytes());
        } else if options.match_full_lines && kind != Kind::Not {
            let (start, end) = if options.strict_whitespace { ("^", "$") } else { ("^ *", " *$") };
            self.regex_block(&mut pattern, start)?;
            self.blocks(&mut pattern, text, line)?;
            self.regex_block(&mut pattern, end)?;
        } else {
            self.blocks(&mut pattern, text, line)?;
        }
        if kind == Kind::Label && pattern.has_variables() {
            return refuse(text, format!("{name} cannot define or use a variable"));
        }
        Ok(pattern)
    }

    fn blocks<'t>(&mut self, pattern: &mut Pattern, mut text: &'t str, line: Option<usize>) -> Parsed<'t, ()> {
        while !text.is_empty() {
            if let Some(inner) = text.strip_prefix("{{") {
                let end = inner.as_bytes().windows(2).position(|pair| pair == b"}}");
                let end = end.ok_or_else(|| SyntaxError::new(text, "'{{' has no closing '}}'"))?;
                self.regex_block(pattern, &inner[..end])?;
                text = &inner[end + 2..];
            } else if let Some(inner) = text.strip_prefix("[[").filter(|inner| !inner.starts_with('[')) {
                let end = variable_block_end(inner)?;
                self.variable_block(pattern, &inner[..end], line)?;
                text = &inner[end + 2..];
            } else {
                let next_block = text.as_bytes()[1..].windows(2).position(|pair| pair == b"{{" || pair == b"[[");
                let (fixed, rest) = text.split_at(next_block.map_or(text.len(), |offset| offset + 1));
                pattern.push_literal(fixed.as_bytes());
                text = rest;
            }
        }
        Ok(())
    }

    fn regex_block<'t>(&mut self, pattern: &mut Pattern, regex: &'t str) -> Parsed<'t, ()> {
        for piece in
            self.regexes.pieces(regex).map_err(|cause| SyntaxError::new(regex, format!("invalid regex: {cause}")))?
        {
            match piece {
                Piece::Literal(text) => pattern.push_literal(text),
                Piece::Regex(id) => pattern.parts.push(Part::Regex(*id)),
            }
        }
        Ok(())
    }

    fn variable_block<'t>(&mut self, pattern: &mut Pattern, text: &'t str, line: Option<usize>) -> Parsed<'t, ()> {
        if let Some(numeric) = text.strip_prefix('#') {
            let block = NumericBlock::parse(numeric, line, &mut self.variables)?;
            return self.numeric_block(pattern, text, block);
        }
        if let Some((name, regex)) = text.split_once(':') {
            let variable = self.variables.define_string(name)?;
            pattern.begin_capture();
            if !regex.is_empty() {
                self.regex_block(pattern, regex)?;
            }
            pattern.end_capture(Some(variable), None);
            return Ok(());
        }
        if text.contains(BLANKS) {
            return refuse(text, "a variable's name cannot hold spaces");
        }
        if text.starts_with('@') {
            return self.numeric_block(pattern, text, NumericBlock::parse_line_offset(text, line)?);
        }
        let (name, rest) = split_name(text)?;
        if !rest.is_empty() {
            return refuse(rest, "expected ':' or ']]' after the variable's name");
        }
        let id = self.variables.entry(name).0;
        let on_this_line = pattern.captures.iter().rfind(|capture| capture.variable == id && capture.format.is_none());
        pattern.parts.push(on_this_line.map_or(Part::Variable(id), |capture| Part::Repeat(capture.parts.clone())));
        Ok(())
    }

    fn numeric_block<'t>(&mut self, pattern: &mut Pattern, text: &'t str, block: NumericBlock) -> Parsed<'t, ()> {
        pattern.begin_capture();
        match block.expression {
            Some(expression) => pattern.parts.push(Part::Number(expression, block.format)),
            None => self
                .regex_block(pattern, &block.format.regex())
                .map_err(|error| SyntaxError::new(text, error.message))?,
        }
        pattern.end_capture(block.defines, Some(block.format));
        Ok(())
    }
}

/// Finds the `]]` that is outside every bracket of the block's regex.
pub(crate) fn variable_block_end(text: &str) -> Parsed<'_, usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..).unwrap_or_default() {
            [] => return refuse(text, "'[[' has no closing ']]'"),
            [b']', b']', ..] if depth == 0 => return Ok(at),
            [b']', ..] if depth == 0 => {
                // The one malformed pattern on which LLVM's FileCheck exits with 1.
                return Err(SyntaxError { status: 1, ..SyntaxError::new(&text[at..=at], "this ']' closes no '['") });
            }
            [b']', ..] => depth -= 1,
            [b'[', ..] => depth += 1,
            [b'\\', ..] => at += 1,
            _ => {}
        }
        at += 1;
    }
}
