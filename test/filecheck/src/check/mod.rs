//! The matcher: reads a check file once, then judges inputs by it.

mod canonical;
pub(crate) mod directive;
mod dump;
mod format;
mod matching;
mod numeric;
pub(crate) mod options;
pub(crate) mod pattern;
mod variables;
mod verdict;

use std::ops::Range;

use canonical::Canonical;
use directive::{Directive, Directives, Kind};
use numeric::NumericBlock;
pub use options::Options;
use pattern::{Pattern, PatternReader};
use variables::{Value, Values};
pub use verdict::Verdict;

use crate::diagnostic::{SyntaxError, refuse};
use crate::posix::Regexes;
use crate::source::span_in;
use crate::{Diagnostic, Source};

const BLANKS: [char; 2] = [' ', '\t'];

/// The directives of a check file, ready to match.
#[derive(Debug)]
pub struct CheckFile<'s> {
    text: Canonical<'s>,
    options: Options,
    reader: PatternReader,
    predefined: Values,
    implicit_nots: Vec<Check>,
    checks: Vec<Check>,
}

/// A directive whose pattern has been read.
#[derive(Debug)]
struct Check {
    kind: Kind,
    pattern: Pattern,
    origin: Origin,
}

#[derive(Debug)]
enum Origin {
    File { name: Range<usize>, pattern: Range<usize>, line: usize },
    ImplicitNot(String),
}

impl<'s> CheckFile<'s> {
    /// Reads the directives of `source`.
    pub fn parse(source: &'s Source<'s>, options: &Options) -> Result<Self, Diagnostic> {
        options.validate_prefixes()?;
        let mut file = CheckFile {
            text: Canonical::new(source, options.strict_whitespace),
            options: options.clone(),
            reader: PatternReader { regexes: Regexes::new(options.ignore_case), variables: Default::default() },
            predefined: Values::default(),
            implicit_nots: Vec::new(),
            checks: Vec::new(),
        };
        options.definitions.iter().try_for_each(|definition| file.define(definition))?;
        options.implicit_check_not.iter().try_for_each(|pattern| file.forbid(pattern))?;
        file.read_directives()?;
        Ok(file)
    }

    /// Matches the directives against `input`.
    pub fn check<'c>(&'c self, input: &'c Source<'c>) -> Verdict<'c> {
        matching::run(self, Canonical::new(input, self.options.strict_whitespace))
    }

    fn define(&mut self, definition: &str) -> Result<(), Diagnostic> {
        let invalid = |cause: String| Diagnostic::new(format!("-D{definition}: {cause}"));
        let (name, value) = definition.split_once('=').ok_or_else(|| invalid("expected NAME=VALUE".into()))?;
        let variables = &mut self.reader.variables;
        let Some(name) = name.strip_prefix('#') else {
            let id = variables.define_string(name).map_err(|error| invalid(error.message))?;
            if self.predefined.get(id).is_none() {
                self.predefined.set(id, Value::Text(value.into()));
            }
            return Ok(());
        };
        let text = format!("{name}:{value}");
        let block = NumericBlock::parse(&text, None, variables).map_err(|error| invalid(error.message))?;
        let (id, expression) = block.defines.zip(block.expression).ok_or_else(|| invalid("it has no value".into()))?;
        let number = expression.evaluate(&self.predefined, variables).map_err(invalid)?;
        self.predefined.set(id, Value::Number(number));
        Ok(())
    }

    fn forbid(&mut self, text: &str) -> Result<(), Diagnostic> {
        let pattern = if self.options.keeps_margins() { text } else { text.trim_end_matches(BLANKS) };
        let directive = Directive { prefix: "", name: "it", kind: Kind::Not, is_literal: false, pattern, line: 0 };
        let pattern = self.reader.read(&directive, None, &self.options).map_err(|error| {
            Diagnostic::new(format!("--implicit-check-not='{text}': {}", error.message)).with_status(error.status)
        })?;
        self.implicit_nots.push(Check { kind: Kind::Not, pattern, origin: Origin::ImplicitNot(text.to_owned()) });
        Ok(())
    }

    fn read_directives(&mut self) -> Result<(), Diagnostic> {
        let (text, options) = (&self.text, &self.options);
        let mut unused = options.effective_check_prefixes();
        let mut has_position = false;
        for directive in Directives::new(&text.text, options) {
            let check = directive.and_then(|directive| {
                unused.retain(|prefix| *prefix != directive.prefix);
                read_check(&mut self.reader, directive, text, options, has_position)
            });
            let check = check.map_err(|error| text.explain(error))?;
            has_position |= !matches!(check.kind, Kind::Not | Kind::Dag);
            self.checks.push(check);
        }
        let lacks_directives = self.checks.is_empty() || !(unused.is_empty() || options.allow_unused_prefixes);
        let needs_none = options.check_prefixes.is_empty() && !self.implicit_nots.is_empty();
        if lacks_directives && !needs_none {
            let (file, unused) = (text.source.name(), unused.join(":', '"));
            return Err(Diagnostic::new(format!("{file} has no directive with the prefix '{unused}:'")));
        }
        Ok(())
    }
}

/// `has_position` says whether an earlier directive gives a line to be next to.
fn read_check<'t>(
    reader: &mut PatternReader,
    mut directive: Directive<'t>,
    text: &Canonical,
    options: &Options,
    has_position: bool,
) -> Result<Check, SyntaxError<'t>> {
    if !options.keeps_margins() {
        directive.pattern = directive.pattern.trim_matches(BLANKS);
    }
    let Directive { name, kind, line, .. } = directive;
    if text.source.lost_bytes_in(directive.pattern) {
        return refuse(directive.pattern, "this pattern has bytes that are not UTF-8; save the file as UTF-8");
    }
    let pattern = reader.read(&directive, Some(line), options)?;
    if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && !has_position {
        return refuse(name, format!("{name} needs an earlier {}: to follow", directive.prefix));
    }
    let origin =
        Origin::File { name: span_in(&text.text, name), pattern: span_in(&text.text, directive.pattern), line };
    Ok(Check { kind, pattern, origin })
}
