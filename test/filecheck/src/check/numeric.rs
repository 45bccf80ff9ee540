//! Numeric blocks: `[[#FORMAT,NAME: == EXPRESSION]]`, each part optional.

use super::BLANKS;
use super::format::Format;
use super::variables::{Value, Values, VariableId, Variables, split_name};
use crate::diagnostic::{SyntaxError, refuse};

const MAX_DEPTH: usize = 100;
pub(super) const OUT_OF_RANGE: &str = "a number does not fit in 128 signed bits";

type Operator = fn(i128, i128) -> Option<i128>;
type Parsed<'t, T> = Result<T, SyntaxError<'t>>;

const FUNCTIONS: [(&str, Operator); 6] = [
    ("add", i128::checked_add),
    ("sub", i128::checked_sub),
    ("mul", i128::checked_mul),
    ("div", i128::checked_div),
    ("max", |a, b| Some(a.max(b))),
    ("min", |a, b| Some(a.min(b))),
];

#[derive(Debug)]
enum Term {
    Number(i128),
    Variable(VariableId),
    Apply(Operator),
}

/// An expression in postfix order, so that a long one needs no recursion.
#[derive(Debug)]
pub(super) struct Expression(Vec<Term>);

impl Expression {
    pub fn evaluate(&self, values: &Values, variables: &Variables) -> Result<i128, String> {
        let (mut top, mut below) = (0, Vec::new());
        for term in &self.0 {
            let operand = match *term {
                Term::Number(number) => number,
                Term::Variable(id) => match values.get(id) {
                    Some(&Value::Number(number)) => number,
                    _ => return Err(format!("undefined numeric variable '{}'", variables.name(id))),
                },
                Term::Apply(operator) => {
                    let result = below.pop().and_then(|left| operator(left, top));
                    top = result.ok_or(if top == 0 { "division by zero" } else { OUT_OF_RANGE })?;
                    continue;
                }
            };
            below.push(std::mem::replace(&mut top, operand));
        }
        Ok(top)
    }

    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.0.iter().filter_map(|term| if let Term::Variable(id) = term { Some(*id) } else { None })
    }
}

#[derive(Debug)]
pub(super) struct NumericBlock {
    pub format: Format,
    pub defines: Option<VariableId>,
    pub expression: Option<Expression>,
}

impl NumericBlock {
    /// Reads the text after `#`. A block from the command line has no `line`.
    pub fn parse<'t>(mut text: &'t str, line: Option<usize>, variables: &mut Variables) -> Parsed<'t, Self> {
        let (mut format, mut is_explicit) = (Format::default(), false);
        if let Some((spec, rest)) = text.split_once(',').filter(|(spec, _)| !spec.contains('(')) {
            (format, is_explicit) = Format::parse(spec)?;
            text = rest;
        }
        let (name, text) = text.split_once(':').map_or((None, text), |(name, rest)| (Some(name), rest));
        let text = text.trim_matches(BLANKS);

        let mut expression = None;
        if !text.is_empty() {
            let rest = text.strip_prefix("==").unwrap_or(text);
            let mut parser = Parser { rest, line, variables, terms: Vec::new(), formats: Vec::new(), depth: 0 };
            parser.sum()?;
            if !parser.rest.is_empty() {
                return refuse(parser.rest, "expected '+', '-' or the end of the expression");
            }
            if let (false, [first, others @ ..]) = (is_explicit, &parser.formats[..]) {
                if others.iter().any(|other| other != first) {
                    return refuse(text, "these variables have different formats, so the expression needs its own");
                }
                format = *first;
            }
            expression = Some(Expression(parser.terms));
        }
        let defines = name.map(|name| define(name.trim_matches(BLANKS), format, line, variables)).transpose()?;
        Ok(NumericBlock { format, defines, expression })
    }

    /// Reads the older `@LINE`, `@LINE+n` or `@LINE-n`.
    pub fn parse_line_offset(text: &str, line: Option<usize>) -> Parsed<'_, Self> {
        let invalid = || SyntaxError::new(text, "expected @LINE, @LINE+n or @LINE-n");
        let offset = text.strip_prefix("@LINE").ok_or_else(invalid)?;
        let mut terms = vec![line_term(text, line)?];
        if !offset.is_empty() {
            let number = offset.strip_prefix(['+', '-']).filter(|number| !number.starts_with('+'));
            let number = number.and_then(|number| number.parse().ok()).ok_or_else(invalid)?;
            let operator = if offset.starts_with('+') { i128::checked_add } else { i128::checked_sub };
            terms.extend([Term::Number(number), Term::Apply(operator)]);
        }
        Ok(NumericBlock { format: Format::default(), defines: None, expression: Some(Expression(terms)) })
    }
}

fn line_term(at: &str, line: Option<usize>) -> Parsed<'_, Term> {
    let line = line.ok_or_else(|| SyntaxError::new(at, "@LINE has no value on the command line"))?;
    Ok(Term::Number(line as i128))
}

fn define<'t>(name: &'t str, format: Format, line: Option<usize>, variables: &mut Variables) -> Parsed<'t, VariableId> {
    if name.starts_with('@') || !split_name(name)?.1.is_empty() {
        return refuse(name, "expected only a variable's name before ':'");
    }
    let (id, variable) = variables.entry(name);
    if variable.is_string {
        return refuse(name, format!("'{name}' is already a string variable"));
    }
    match variable.format {
        Some(earlier) if earlier != format => return refuse(name, format!("'{name}' had another format earlier")),
        Some(_) => {}
        None => (variable.format, variable.introduced_on) = (Some(format), line),
    }
    Ok(id)
}

struct Parser<'t, 'v> {
    rest: &'t str,
    line: Option<usize>,
    variables: &'v mut Variables,
    terms: Vec<Term>,
    /// The formats of the variables read so far.
    formats: Vec<Format>,
    depth: usize,
}

impl<'t> Parser<'t, '_> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start_matches(BLANKS);
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Parsed<'t, ()> {
        if self.eat(symbol) { Ok(()) } else { refuse(self.rest, format!("expected '{symbol}'")) }
    }

    fn sum(&mut self) -> Parsed<'t, ()> {
        if self.depth == MAX_DEPTH {
            return refuse(self.rest, "the expression nests more than 100 deep");
        }
        self.depth += 1;
        self.operand()?;
        while let Some(sign) = ['+', '-'].into_iter().find(|&sign| self.eat(sign)) {
            self.operand()?;
            self.terms.push(Term::Apply(if sign == '+' { i128::checked_add } else { i128::checked_sub }));
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Parsed<'t, ()> {
        if self.eat('(') {
            self.sum()?;
            return self.expect(')');
        }
        let Ok((name, rest)) = split_name(self.rest) else { return self.number() };
        self.rest = rest;
        if self.eat('(') { self.call(name) } else { self.variable(name) }
    }

    fn call(&mut self, name: &'t str) -> Parsed<'t, ()> {
        let Some(&(_, operator)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
            return refuse(name, format!("unknown function '{name}'; there are add, sub, mul, div, min and max"));
        };
        self.sum()?;
        self.expect(',')?;
        self.sum()?;
        self.terms.push(Term::Apply(operator));
        self.expect(')')
    }

    fn variable(&mut self, name: &'t str) -> Parsed<'t, ()> {
        if name == "@LINE" {
            self.terms.push(line_term(name, self.line)?);
            self.formats.push(Format::default());
            return Ok(());
        }
        if name.starts_with('@') {
            return refuse(name, "the only name that starts with '@' is @LINE");
        }
        let (id, variable) = self.variables.entry(name);
        if self.line.is_some() && variable.introduced_on == self.line {
            return refuse(name, format!("numeric variable '{name}' is defined earlier in the same directive"));
        }
        self.formats.push(*variable.format.get_or_insert_default());
        self.terms.push(Term::Variable(id));
        Ok(())
    }

    fn number(&mut self) -> Parsed<'t, ()> {
        let (sign, text) = self.rest.strip_prefix('-').map_or((1, self.rest), |text| (-1, text));
        let (radix, digits) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &text[2..]),
            [b'0', b'b' | b'B', ..] => (2, &text[2..]),
            [b'0', b'o', ..] => (8, &text[2..]),
            [b'0', b'0'..=b'9', ..] => (8, &text[1..]),
            _ => (10, text),
        };
        let (digits, rest) = digits.split_at(digits.find(|c: char| !c.is_digit(radix)).unwrap_or(digits.len()));
        if digits.is_empty() {
            return refuse(self.rest, "expected a number, a variable or '('");
        }
        let size = i128::from_str_radix(digits, radix).map_err(|_| SyntaxError::new(digits, OUT_OF_RANGE))?;
        self.terms.push(Term::Number(sign * size));
        self.rest = rest;
        Ok(())
    }
}
