//! Passes by name.

use std::borrow::Cow;

use super::{Options, Pass, PassOption};

/// What the registry knows of a pass or a named pipeline.
#[derive(Clone, Copy, Debug)]
pub struct PassInfo {
    /// The name in pipelines and reports.
    pub name: &'static str,
    /// One line for `--help`.
    pub summary: &'static str,
    /// Other names that select it.
    pub aliases: &'static [&'static str],
    /// The options it accepts.
    pub options: &'static [PassOption],
    pub(super) recipe: Recipe,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Recipe {
    Pass(fn(&Options) -> Pass),
    Pipeline(&'static str),
}

impl PassInfo {
    /// Describes a pass that `build` makes from its options.
    pub const fn new(name: &'static str, summary: &'static str, build: fn(&Options) -> Pass) -> Self {
        Self { name, summary, aliases: &[], options: &[], recipe: Recipe::Pass(build) }
    }

    /// Describes a name that stands for the pipeline `text`.
    pub const fn pipeline(name: &'static str, summary: &'static str, text: &'static str) -> Self {
        Self { name, summary, aliases: &[], options: &[], recipe: Recipe::Pipeline(text) }
    }

    /// Declares the options.
    pub const fn options(mut self, options: &'static [PassOption]) -> Self {
        self.options = options;
        self
    }

    /// Declares other names.
    pub const fn aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    /// The text that a named pipeline stands for; `None` for a pass.
    pub fn expansion(&self) -> Option<&'static str> {
        match self.recipe {
            Recipe::Pass(_) => None,
            Recipe::Pipeline(text) => Some(text),
        }
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}

/// The passes that a pipeline can name.
#[derive(Clone, Debug)]
pub struct Registry {
    passes: Cow<'static, [PassInfo]>,
}

impl Registry {
    /// The passes of this crate.
    pub const fn builtin() -> Self {
        Self { passes: Cow::Borrowed(crate::registry::PASSES) }
    }

    /// Adds a pass. One that has the name of an earlier pass replaces it, in named pipelines too.
    #[must_use]
    pub fn with(mut self, pass: PassInfo) -> Self {
        let passes = self.passes.to_mut();
        passes.retain(|other| other.name != pass.name);
        passes.push(pass);
        self
    }

    /// Every pass and named pipeline.
    pub fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    /// The pass with this name or alias.
    pub fn find(&self, name: &str) -> Option<&PassInfo> {
        self.passes.iter().rfind(|pass| pass.names().any(|other| other == name))
    }

    /// Whether `-NAME` on a command line sets an option of some pass.
    pub fn has_switch(&self, name: &str) -> bool {
        self.passes.iter().flat_map(|pass| pass.options).any(|option| option.switch == Some(name))
    }

    /// Says that no pass has this name, and which was probably meant.
    pub fn unknown(&self, name: &str) -> String {
        match closest(name, self.passes.iter().flat_map(PassInfo::names)) {
            Some(meant) => format!("unknown pass `{name}`; did you mean `{meant}`?"),
            None => format!("unknown pass `{name}`; `-print-passes` lists the passes"),
        }
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 100;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let name = name.to_ascii_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&name, candidate), candidate))
        .filter(|&(distance, candidate)| distance <= (candidate.len() / 3).max(1))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
