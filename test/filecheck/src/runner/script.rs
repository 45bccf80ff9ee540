//! Reads a test's RUN, DEFINE, REDEFINE, REQUIRES, UNSUPPORTED and XFAIL lines.

use std::ops::Range;

use super::Config;
use super::condition::Conditions;
use super::substitution::{Definitions, Paths, expand_ifs, expand_line_numbers};
use crate::shell::CommandLine;
use crate::source::span_in;
use crate::{Diagnostic, Source};

pub(super) const KEYWORDS: [&str; 6] = ["RUN", "DEFINE", "REDEFINE", "REQUIRES", "UNSUPPORTED", "XFAIL"];

/// What a test asks of the runner.
#[derive(Debug, Default)]
pub(crate) struct Script {
    pub runs: Vec<Run>,
    /// Why the test does not apply here.
    pub unsupported: Option<String>,
    pub expects_failure: bool,
    /// Features that the suite does not declare, each with the statement that names it.
    pub unknown_features: Vec<(String, Range<usize>)>,
}

#[derive(Debug)]
pub(crate) struct Run {
    pub line: usize,
    /// The command as a person would type it.
    pub shown: String,
    pub command: CommandLine,
}

/// A keyword and its text, with continuation lines joined.
struct Statement {
    keyword: &'static str,
    text: String,
    line: usize,
    span: Range<usize>,
}

impl Script {
    pub(super) fn parse(source: &Source, paths: &Paths, config: &Config) -> Result<Self, Diagnostic> {
        let mut script = Script::default();
        let mut conditions = Conditions::new(&config.features);
        let mut definitions = Definitions::default();
        let mut has_run = false;
        for statement in statements(source)? {
            has_run |= statement.keyword == "RUN";
            let added = match statement.keyword {
                "RUN" => script.add_run(&statement, &definitions, &mut conditions, paths),
                "DEFINE" | "REDEFINE" => definitions.define(&statement.text, statement.keyword == "DEFINE"),
                _ => script.add_conditions(&statement, &mut conditions),
            };
            added.map_err(|cause| Diagnostic::new(cause).at(source, statement.span.clone(), ""))?;
            script.unknown_features.extend(conditions.unknown.drain(..).map(|name| (name, statement.span.clone())));
        }
        if has_run { Ok(script) } else { Err(Diagnostic::new(format!("{} has no RUN line", source.name()))) }
    }

    fn add_run(
        &mut self,
        statement: &Statement,
        definitions: &Definitions,
        conditions: &mut Conditions,
        paths: &Paths,
    ) -> Result<(), String> {
        let text = expand_ifs(&definitions.expand(&statement.text)?, conditions)?;
        // An `%if` may leave nothing to run.
        if statement.text.is_empty() || !text.trim().is_empty() {
            let mut command = CommandLine::parse(&text)?;
            command.rewrite(|word| paths.expand(word));
            self.runs.push(Run { line: statement.line, shown: paths.expand(text.trim()), command });
        }
        Ok(())
    }

    fn add_conditions(&mut self, statement: &Statement, conditions: &mut Conditions) -> Result<(), String> {
        for condition in statement.text.split(',').map(str::trim).filter(|condition| !condition.is_empty()) {
            let holds = (statement.keyword == "XFAIL" && condition == "*") || conditions.holds(condition)?;
            match (statement.keyword, holds) {
                ("REQUIRES", false) => self.unsupported = Some(format!("requires {condition}")),
                ("UNSUPPORTED", true) => self.unsupported = Some(format!("unsupported with {condition}")),
                ("XFAIL", true) => self.expects_failure = true,
                _ => {}
            }
        }
        Ok(())
    }
}

fn statements(source: &Source) -> Result<Vec<Statement>, Diagnostic> {
    let mut statements = Vec::new();
    let mut unfinished: Option<Statement> = None;
    for (number, (_, line)) in (1..).zip(source.lines()) {
        if line.trim_end().ends_with("END.") && keyword_in(line).is_none() {
            break;
        }
        let Some((keyword, text)) = keyword_in(line) else { continue };
        let span = span_in(source.text(), text);
        if source.lost_bytes_in(text) {
            return Err(Diagnostic::new("this line has bytes that are not UTF-8").at(source, span, ""));
        }
        let mut statement = match unfinished.take() {
            Some(earlier) if earlier.keyword == keyword => earlier,
            Some(earlier) => return Err(not_continued(source, earlier)),
            None => Statement { keyword, text: String::new(), line: number, span },
        };
        statement.text += &expand_line_numbers(text, number);
        if statement.text.ends_with('\\') {
            statement.text.pop();
            statement.text.push(' ');
            unfinished = Some(statement);
        } else {
            statements.push(statement);
        }
    }
    unfinished.map_or(Ok(statements), |statement| Err(not_continued(source, statement)))
}

fn not_continued(source: &Source, statement: Statement) -> Diagnostic {
    let message = format!("this line ends with '\\', but no {} line continues it", statement.keyword);
    Diagnostic::new(message).at(source, statement.span, "")
}

/// The first keyword that has a colon, anywhere in the line as in lit, and the text after it.
pub(crate) fn keyword_in(line: &str) -> Option<(&'static str, &str)> {
    memchr::memchr_iter(b':', line.as_bytes()).find_map(|colon| {
        let keyword = KEYWORDS.into_iter().rfind(|keyword| line[..colon].ends_with(keyword))?;
        Some((keyword, line[colon + 1..].trim()))
    })
}
