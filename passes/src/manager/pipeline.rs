//! Pipelines, and their text.

use std::fmt;
use std::sync::Arc;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use super::registry::Recipe;
use super::{Options, Pass, Registry};
use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "manager/pipeline.pest"]
    pub struct Grammar;
}

/// LLVM's words for the level at which passes run. Each pass here knows its own level, so they only group.
const ADAPTORS: [&str; 5] = ["module", "cgscc", "function", "loop", "loop-mssa"];

/// One use of a pass in a pipeline.
#[derive(Clone)]
pub struct Step {
    name: &'static str,
    options: Options,
    build: fn(&Options) -> Pass,
    pub(super) pass: Arc<Pass>,
}

impl Step {
    /// The pass's name, without options.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it runs on each function, and not on the module as a whole.
    pub fn is_function_pass(&self) -> bool {
        matches!(*self.pass, Pass::Function(_))
    }
}

/// Spells the step as a pipeline does, options included.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.options)
    }
}

/// Passes in the order they run, with named pipelines expanded.
#[derive(Clone, Default)]
pub struct Pipeline {
    steps: Vec<Step>,
}

impl Pipeline {
    /// Reads `a,b<option;key=value>`, with the passes of `registry`.
    pub fn parse(text: &str, registry: &Registry) -> Result<Self, PipelineError> {
        let mut reader = Reader { registry, steps: Vec::new(), expanding: Vec::new() };
        reader.read(text)?;
        Ok(Self { steps: reader.steps })
    }

    /// The steps.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Applies the command-line switch `-NAME[=VALUE]` to each step with an option that answers to it.
    pub fn set_switch(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        for step in &mut self.steps {
            step.options.set_switch(name, value)?;
            step.pass = Arc::new((step.build)(&step.options));
        }
        Ok(())
    }
}

impl FromIterator<Step> for Pipeline {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self { steps: steps.into_iter().collect() }
    }
}

/// Spells the pipeline so that [`Pipeline::parse`] reads it back.
impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<_> = self.steps.iter().map(Step::to_string).collect();
        f.write_str(&steps.join(","))
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pipeline({self})")
    }
}

/// A mistake in a pipeline's text. It displays the text with the place marked.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}\n  {excerpt}\n  {:>column$}", "^")]
pub struct PipelineError {
    message: String,
    excerpt: String,
    column: usize,
}

impl PipelineError {
    fn new(text: &str, offset: usize, message: impl Into<String>) -> Self {
        const SHOWN_EACH_SIDE: usize = 60;
        let (before, after) = text.split_at(offset);
        let skipped = before.chars().count().saturating_sub(SHOWN_EACH_SIDE);
        let before = before.chars().skip(skipped);
        let column = before.clone().count() + 1;
        let shown = before.chain(after.chars().take(SHOWN_EACH_SIDE));
        let excerpt = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self { message: message.into(), excerpt, column }
    }

    fn at(pair: &Pair<'_, Rule>, message: impl Into<String>) -> Self {
        Self::new(pair.get_input(), pair.as_span().start(), message)
    }

    fn syntax(text: &str, error: &pest::error::Error<Rule>) -> Self {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let wanted =
            |rule| matches!(&error.variant, ErrorVariant::ParsingError { positives, .. } if positives.contains(&rule));
        let expected = if wanted(Rule::value) {
            "a value"
        } else if wanted(Rule::options_end) || wanted(Rule::option) {
            "an option, `;` or `>`"
        } else if wanted(Rule::comma) {
            "`,` or the end of the pipeline"
        } else {
            "a name"
        };
        Self::new(text, offset, format!("expected {expected}"))
    }
}

struct Reader<'a> {
    registry: &'a Registry,
    steps: Vec<Step>,
    /// The named pipelines being expanded, to catch one that names itself.
    expanding: Vec<&'static str>,
}

impl Reader<'_> {
    fn read(&mut self, text: &str) -> Result<(), PipelineError> {
        let pairs = Grammar::parse(Rule::pipeline, text).map_err(|error| PipelineError::syntax(text, &error))?;
        let mut open = Vec::new();
        for pair in pairs {
            match pair.as_rule() {
                Rule::pass => self.pass(pair)?,
                Rule::open => {
                    let name = pair.as_str().trim_end_matches('(').trim_end();
                    if !ADAPTORS.contains(&name) {
                        let message = format!("`{name}` cannot hold passes; only {} can", ADAPTORS.join(", "));
                        return Err(PipelineError::at(&pair, message));
                    }
                    open.push(pair);
                }
                Rule::close => {
                    open.pop().ok_or_else(|| PipelineError::at(&pair, "this `)` closes nothing"))?;
                }
                _ => {}
            }
        }
        open.pop().map_or(Ok(()), |pair| Err(PipelineError::at(&pair, "this `(` is never closed")))
    }

    fn pass(&mut self, pair: Pair<'_, Rule>) -> Result<(), PipelineError> {
        let mut parts = pair.into_inner();
        let name = parts.next().expect("a pass starts with its name");
        let info = self.registry.find(name.as_str());
        let info = info.ok_or_else(|| PipelineError::at(&name, self.registry.unknown(name.as_str())))?;
        let mut options = Options::defaults(info.options);
        for option in parts.filter(|part| part.as_rule() == Rule::option) {
            let mut words = option.clone().into_inner().map(|word| word.as_str());
            let key = words.next().expect("an option starts with its name");
            options.set(info.name, key, words.next()).map_err(|message| PipelineError::at(&option, message))?;
        }
        match info.recipe {
            Recipe::Pass(build) => {
                self.steps.push(Step { name: info.name, pass: Arc::new(build(&options)), options, build });
            }
            Recipe::Pipeline(_) if self.expanding.contains(&info.name) => {
                return Err(PipelineError::at(&name, format!("the pipeline `{}` contains itself", info.name)));
            }
            Recipe::Pipeline(text) => {
                self.expanding.push(info.name);
                self.read(text)?;
                self.expanding.pop();
            }
        }
        Ok(())
    }
}
