//! Walks the directives over the input.
//!
//! LABELs are found first and cut the input into regions, so one failure does not hide those in later regions. Within
//! a region, each positive directive is preceded by a group of DAG and NOT directives, which may be empty.

use std::borrow::Cow;
use std::ops::Range;

use super::canonical::Canonical;
use super::directive::Kind;
use super::numeric::OUT_OF_RANGE;
use super::pattern::Part;
use super::variables::{Value, Values};
use super::verdict::{Failure, Problem, Verdict};
use super::{Check, CheckFile};
use crate::posix::{Haystack, Searcher, Step, TooAmbiguous};

type Span = Range<usize>;
type Matched<'c, T> = Result<T, Box<Failure<'c>>>;

pub(super) fn run<'c>(file: &'c CheckFile<'c>, input: Canonical<'c>) -> Verdict<'c> {
    let exact = input.text.as_bytes();
    let folded = if file.options.ignore_case { Cow::Owned(exact.to_ascii_lowercase()) } else { Cow::Borrowed(exact) };
    let mut matcher = Matcher {
        file,
        input: Haystack { folded: &folded, exact },
        searcher: Searcher::new(&file.reader.regexes),
        values: file.predefined.clone(),
        matches: Vec::new(),
    };
    let is_refused = exact.is_empty() && !file.options.allow_empty;
    let failures = if is_refused { Vec::new() } else { matcher.match_regions() };
    let matches = matcher.matches;
    Verdict { file, input, is_refused, matches, failures }
}

struct Matcher<'c, 'i> {
    file: &'c CheckFile<'c>,
    input: Haystack<'i>,
    searcher: Searcher<'c>,
    values: Values,
    matches: Vec<(&'c Check, Span)>,
}

impl<'c> Matcher<'c, '_> {
    fn match_regions(&mut self) -> Vec<Failure<'c>> {
        let (file, length) = (self.file, self.input.exact.len());
        let (mut checks, mut start) = (&file.checks[..], 0);
        let mut failures = Vec::new();
        loop {
            let label = checks.iter().position(|check| check.kind == Kind::Label);
            let end = match label.map(|label| self.require(&checks[label], start..length)) {
                None => length,
                Some(Ok(found)) => found.end,
                Some(Err(failure)) => {
                    failures.push(*failure);
                    return failures;
                }
            };
            if file.options.enable_var_scope && checks.len() < file.checks.len() {
                self.values.forget_locals(&file.reader.variables);
            }
            let (own, rest) = checks.split_at(label.map_or(checks.len(), |label| label + 1));
            failures.extend(self.match_region(own, start..end, label.is_none()).err().map(|failure| *failure));
            if label.is_none() {
                return failures;
            }
            (checks, start) = (rest, end);
        }
    }

    fn match_region(&mut self, mut checks: &'c [Check], mut rest: Span, is_last: bool) -> Matched<'c, ()> {
        while let Some(positive) = checks.iter().position(|check| !matches!(check.kind, Kind::Not | Kind::Dag)) {
            let nots = self.match_unordered(&checks[..positive], &mut rest)?;
            let found = self.match_positive(&checks[positive], rest.clone())?;
            self.exclude(&nots, rest.start..found.start)?;
            (checks, rest.start) = (&checks[positive + 1..], found.end);
        }
        if is_last {
            let nots = self.match_unordered(checks, &mut rest)?;
            self.exclude(&nots, rest)?;
        }
        Ok(())
    }

    fn match_positive(&mut self, check: &'c Check, within: Span) -> Matched<'c, Span> {
        let mut whole = self.require(check, within.clone())?;
        if check.kind == Kind::Empty {
            // The pattern is the line feed before the empty line.
            whole.start += 1;
        }
        let allowed_breaks = match check.kind {
            Kind::Next | Kind::Empty => Some(1),
            Kind::Same => Some(0),
            _ => None,
        };
        if let Some(allowed) = allowed_breaks {
            let breaks = count_line_breaks(&self.input.exact[within.start..whole.start]);
            if breaks != allowed {
                return Err(self.failure(check, within, Problem::WrongLine { found: whole, breaks }));
            }
        }
        self.matches.push((check, whole.clone()));
        if let Kind::Count(count) = check.kind {
            for done in 1..count {
                let rest = whole.end..within.end;
                let found = self.find(check, rest.clone())?;
                let found = found.ok_or_else(|| self.failure(check, rest, Problem::TooFew { found: done, count }))?;
                if found.end == whole.end {
                    // It matched nothing, and would do so every further time.
                    break;
                }
                whole.end = found.end;
                self.matches.push((check, found));
            }
        }
        Ok(whole)
    }

    /// Matches DAG and NOT directives, and moves `rest` past the DAGs. Returns the NOTs that follow the last DAG.
    fn match_unordered(&mut self, checks: &'c [Check], rest: &mut Span) -> Matched<'c, Vec<&'c Check>> {
        let mut nots: Vec<_> = self.file.implicit_nots.iter().collect();
        for group in checks.chunk_by(|a, b| a.kind == b.kind) {
            if group[0].kind == Kind::Not {
                nots.extend(group);
                continue;
            }
            let mut taken = Vec::new();
            for check in group {
                self.match_dag(check, rest.clone(), &mut taken)?;
            }
            self.exclude(&std::mem::take(&mut nots), rest.start..taken[0].start)?;
            rest.start = taken.iter().map(|span| span.end).max().unwrap_or(rest.start);
        }
        Ok(nots)
    }

    /// Adds the first match that overlaps none in `taken`, which is in order.
    fn match_dag(&mut self, check: &'c Check, mut within: Span, taken: &mut Vec<Span>) -> Matched<'c, ()> {
        let may_overlap = self.file.options.allow_deprecated_dag_overlap;
        let mut index = 0;
        loop {
            let found = self.require(check, within.clone())?;
            index += taken[index..]
                .partition_point(|other| (if may_overlap { other.start } else { other.end }) <= found.start);
            match taken.get(index) {
                Some(other) if other.start < found.end && !may_overlap => {
                    (within.start, index) = (other.end, index + 1)
                }
                _ => {
                    self.matches.push((check, found.clone()));
                    taken.insert(index, found);
                    return Ok(());
                }
            }
        }
    }

    fn exclude(&mut self, nots: &[&'c Check], within: Span) -> Matched<'c, ()> {
        for &check in nots {
            if let Some(found) = self.find(check, within.clone())? {
                return Err(self.failure(check, within, Problem::Excluded { found }));
            }
        }
        Ok(())
    }

    fn require(&mut self, check: &'c Check, within: Span) -> Matched<'c, Span> {
        self.find(check, within.clone())?.ok_or_else(|| self.failure(check, within, Problem::NotFound))
    }

    /// Finds the first match, and gives the variables that it defines their values.
    fn find(&mut self, check: &'c Check, within: Span) -> Matched<'c, Option<Span>> {
        self.search(check, within.clone()).map_err(|cause| self.failure(check, within, Problem::Unusable(cause)))
    }

    fn search(&mut self, check: &Check, within: Span) -> Result<Option<Span>, String> {
        let mut steps = Vec::with_capacity(check.pattern.parts.len());
        for part in &check.pattern.parts {
            steps.push(step(part, self.file, &self.values)?);
        }
        let haystack =
            Haystack { folded: &self.input.folded[within.clone()], exact: &self.input.exact[within.clone()] };
        let bounds = self.searcher.find(&steps, haystack).map_err(|TooAmbiguous| {
            "a variable that is defined and used on this line can match in too many ways; give it a narrower regex"
        })?;
        let Some(bounds) = bounds else { return Ok(None) };
        for capture in &check.pattern.captures {
            let text = &haystack.exact[bounds[capture.parts.start]..bounds[capture.parts.end]];
            let value = match capture.format {
                None => Value::Text(text.to_vec()),
                Some(format) => Value::Number(format.read(text).ok_or(OUT_OF_RANGE)?),
            };
            self.values.set(capture.variable, value);
        }
        Ok(Some(within.start + bounds[0]..within.start + bounds[bounds.len() - 1]))
    }

    fn failure(&self, check: &'c Check, searched: Span, problem: Problem) -> Box<Failure<'c>> {
        let variables = &self.file.reader.variables;
        let (mut used, mut expected) = (Vec::new(), Vec::new());
        for part in &check.pattern.parts {
            match part {
                Part::Variable(id) => used.push(*id),
                Part::Number(expression, _) => used.extend(expression.variables()),
                _ => {}
            }
            if let Ok(Step::Literal(text)) = step(part, self.file, &self.values) {
                expected.extend_from_slice(&text);
            }
        }
        let values =
            used.into_iter().filter_map(|id| Some((variables.name(id), self.values.get(id)?.clone()))).collect();
        Box::new(Failure { check, searched, problem, values, expected })
    }
}

/// Puts the variables' current values into one part of a pattern.
fn step<'p>(part: &'p Part, file: &CheckFile, values: &'p Values) -> Result<Step<'p>, String> {
    let variables = &file.reader.variables;
    let mut text = match part {
        Part::Regex(id) => return Ok(Step::Regex(*id)),
        Part::Repeat(earlier) => return Ok(Step::Repeat(earlier.clone())),
        Part::Literal(text) => Cow::Borrowed(&text[..]),
        Part::Variable(id) => match values.get(*id) {
            Some(Value::Text(text)) => Cow::Borrowed(&text[..]),
            _ => return Err(format!("undefined variable '{}'", variables.name(*id))),
        },
        Part::Number(expression, format) => {
            let value = expression.evaluate(values, variables)?;
            let text = format.write(value).ok_or_else(|| format!("{value} is negative, so its format must be %d"))?;
            Cow::Owned(text.into_bytes())
        }
    };
    if file.options.ignore_case {
        text.to_mut().make_ascii_lowercase();
    }
    Ok(Step::Literal(text))
}

/// A carriage return is a break too, unless it is paired with a line feed.
fn count_line_breaks(mut text: &[u8]) -> usize {
    let mut breaks = 0;
    while let Some(at) = memchr::memchr2(b'\n', b'\r', text) {
        let is_pair = matches!(text[at..], [b'\n', b'\r', ..] | [b'\r', b'\n', ..]);
        text = &text[at + 1 + usize::from(is_pair)..];
        breaks += 1;
    }
    breaks
}
