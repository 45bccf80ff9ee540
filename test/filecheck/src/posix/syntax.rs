//! Reads POSIX extended regular expressions over bytes, accepting and refusing what LLVM does.

use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, Look, Repetition};

const MAX_DEPTH: usize = 50;
const MAX_COUNT: u32 = 255;
const NOTHING_TO_REPEAT: &str = "a repetition has nothing to repeat";
const UNBALANCED_PARENTHESES: &str = "its parentheses are not balanced";
const UNCLOSED_BRACKET: &str = "a '[' is never closed";
const BAD_RANGE: &str = "a character range is invalid";

type Parsed<T> = Result<T, &'static str>;

/// A character, a class, an anchor, a group or a set of alternatives, with its repetition.
#[derive(Clone)]
pub(super) struct Atom<'t> {
    /// Without the repetition.
    pub text: &'t [u8],
    hir: Hir,
    is_group: bool,
    pub min: u32,
    pub max: Option<u32>,
}

impl<'t> Atom<'t> {
    /// The text within the parentheses, if it is a group.
    pub fn group(&self) -> Option<&'t [u8]> {
        self.is_group.then(|| &self.text[1..self.text.len() - 1])
    }

    pub fn times(&self, min: u32, max: Option<u32>) -> Self {
        Atom { min, max, ..self.clone() }
    }

    pub fn repeated(&self) -> Hir {
        Hir::repetition(Repetition { min: self.min, max: self.max, greedy: true, sub: Box::new(self.hir.clone()) })
    }
}

/// The atoms of a regex, in order. Alternatives outside any group make it one atom.
pub(super) fn parse(text: &[u8], ignore_case: bool) -> Parsed<Vec<Atom<'_>>> {
    let parser = || Parser { rest: text, ignore_case, depth: 0 };
    let mut first_branch = parser();
    let atoms = first_branch.sequence()?;
    if first_branch.rest.is_empty() {
        return Ok(atoms);
    }
    Ok(vec![Atom { text, hir: parser().alternatives()?, is_group: false, min: 1, max: Some(1) }])
}

struct Parser<'t> {
    rest: &'t [u8],
    ignore_case: bool,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn alternatives(&mut self) -> Parsed<Hir> {
        let mut branches = Vec::new();
        loop {
            branches.push(Hir::concat(self.sequence()?.iter().map(Atom::repeated).collect()));
            if !self.eat("|") {
                return Ok(Hir::alternation(branches));
            }
        }
    }

    fn sequence(&mut self) -> Parsed<Vec<Atom<'t>>> {
        let mut atoms = Vec::new();
        while let [first, ..] = *self.rest
            && first != b'|'
            && (first != b')' || self.depth == 0)
        {
            let start = self.rest;
            self.next();
            let hir = self.atom(first)?;
            let text = &start[..start.len() - self.rest.len()];
            if first == b'^' && self.at_repetition() {
                return Err(NOTHING_TO_REPEAT);
            }
            let (min, max) = if self.at_repetition() { self.repetition()? } else { (1, Some(1)) };
            atoms.push(Atom { text, hir, is_group: first == b'(', min, max });
        }
        if atoms.is_empty() { Err("it or one of its alternatives is empty") } else { Ok(atoms) }
    }

    fn atom(&mut self, first: u8) -> Parsed<Hir> {
        match first {
            b'(' => self.group(),
            b')' => Err(UNBALANCED_PARENTHESES),
            b'^' => Ok(Hir::look(Look::StartLF)),
            b'$' => Ok(Hir::look(Look::EndLF)),
            b'*' | b'+' | b'?' => Err(NOTHING_TO_REPEAT),
            b'{' if self.rest.first().is_some_and(u8::is_ascii_digit) => Err(NOTHING_TO_REPEAT),
            b'.' => Ok(self.class(ClassBytes::empty(), true)),
            b'[' if self.eat("[:<:]]") => Ok(Hir::look(Look::WordStartAscii)),
            b'[' if self.eat("[:>:]]") => Ok(Hir::look(Look::WordEndAscii)),
            b'[' => self.bracket(),
            b'\\' => match self.next() {
                None => Err("it ends with a backslash"),
                Some(b'1'..=b'9') => Err("back-references are written [[NAME:regex]] and then [[NAME]]"),
                Some(byte) => Ok(self.byte(byte)),
            },
            byte => Ok(self.byte(byte)),
        }
    }

    fn group(&mut self) -> Parsed<Hir> {
        if self.eat(")") {
            return Ok(Hir::empty());
        }
        if self.depth == MAX_DEPTH {
            return Err("its parentheses nest more than 50 deep");
        }
        self.depth += 1;
        let inner = self.alternatives()?;
        self.depth -= 1;
        if self.eat(")") { Ok(inner) } else { Err(UNBALANCED_PARENTHESES) }
    }

    fn at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn repetition(&mut self) -> Parsed<(u32, Option<u32>)> {
        match self.next() {
            Some(b'*') => return Ok((0, None)),
            Some(b'+') => return Ok((1, None)),
            Some(b'?') => return Ok((0, Some(1))),
            _ => {}
        }
        let min = self.count().unwrap_or(0);
        let max = if self.eat(",") { self.count() } else { Some(min) };
        if !self.eat("}") {
            return Err("a repetition count lacks its '}'; before '}}', put the regex in parentheses");
        }
        let in_order = (min..=MAX_COUNT).contains(&max.unwrap_or(min));
        if in_order { Ok((min, max)) } else { Err("repetition counts must be in order and at most 255") }
    }

    fn count(&mut self) -> Option<u32> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = self.rest.split_off(..length)?.iter().map(|digit| u32::from(digit - b'0'));
        digits.reduce(|count, digit| count.saturating_mul(10).saturating_add(digit))
    }

    fn bracket(&mut self) -> Parsed<Hir> {
        let negated = self.eat("^");
        let mut ranges = Vec::new();
        if let [first @ (b']' | b'-'), ..] = *self.rest {
            self.next();
            ranges.push((first, first));
        }
        while !self.eat("]") {
            if self.eat("-]") {
                ranges.push((b'-', b'-'));
                break;
            }
            self.bracket_term(&mut ranges)?;
        }
        Ok(self.class(ClassBytes::new(ranges.into_iter().map(|(low, high)| ClassBytesRange::new(low, high))), negated))
    }

    fn bracket_term(&mut self, ranges: &mut Vec<(u8, u8)>) -> Parsed<()> {
        if self.eat("[:") {
            let is_member = named_class(self.name_until(":]")?).ok_or("it names an unknown character class")?;
            ranges.extend((0..=127).filter(is_member).map(|byte| (byte, byte)));
        } else if self.eat("[=") {
            let byte = collating_element(self.name_until("=]")?)?;
            ranges.push((byte, byte));
        } else if self.eat("-") {
            return Err(BAD_RANGE);
        } else {
            let low = self.bracket_symbol()?;
            let is_range = !self.rest.starts_with(b"-]") && self.eat("-");
            let high = if is_range { self.bracket_symbol()? } else { low };
            if low > high {
                return Err(BAD_RANGE);
            }
            ranges.push((low, high));
        }
        Ok(())
    }

    fn bracket_symbol(&mut self) -> Parsed<u8> {
        if self.eat("[.") { collating_element(self.name_until(".]")?) } else { self.next().ok_or(UNCLOSED_BRACKET) }
    }

    fn name_until(&mut self, end: &str) -> Parsed<&'t [u8]> {
        let length = memchr::memmem::find(self.rest, end.as_bytes()).ok_or(UNCLOSED_BRACKET)?;
        let name = &self.rest[..length];
        self.rest = &self.rest[length + end.len()..];
        Ok(name)
    }

    fn byte(&self, byte: u8) -> Hir {
        self.class(ClassBytes::new([ClassBytesRange::new(byte, byte)]), false)
    }

    fn class(&self, mut class: ClassBytes, negated: bool) -> Hir {
        if self.ignore_case {
            class.case_fold_simple();
        }
        if negated {
            // Only a class that names the line feed matches it.
            class.push(ClassBytesRange::new(b'\n', b'\n'));
            class.negate();
        }
        Hir::class(Class::Bytes(class))
    }
}

fn named_class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| matches!(byte, b' ' | b'\t'),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}

fn collating_element(name: &[u8]) -> Parsed<u8> {
    Ok(match name {
        [byte] => *byte,
        b"newline" => b'\n',
        b"carriage-return" => b'\r',
        b"tab" => b'\t',
        b"space" => b' ',
        b"hyphen" => b'-',
        b"period" => b'.',
        b"circumflex" => b'^',
        b"backslash" => b'\\',
        b"left-square-bracket" => b'[',
        b"right-square-bracket" => b']',
        b"left-brace" => b'{',
        b"right-brace" => b'}',
        _ => return Err("it names an unknown collating element; write the character itself"),
    })
}
