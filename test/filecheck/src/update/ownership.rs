//! Tells the checks that were generated from those written by hand.

use crate::check::directive::{Directive, Directives, Kind};
use crate::runner::script::keyword_in;
use crate::{Options, Source};

/// The comment that lists the generated prefixes.
pub(super) const MARKER: &str = "NOTE: waveopt update-checks rewrites the lines of these prefixes:";

/// The directives that a test file has now.
pub(super) struct Existing<'t> {
    /// What starts a comment in this file, as its first RUN line shows.
    pub leader: &'t str,
    /// The index of the line with the marker.
    pub marker: Option<usize>,
    pub generated: Vec<&'t str>,
    pub directives: Vec<Directive<'t>>,
    lines: Vec<&'t str>,
}

impl<'t> Existing<'t> {
    /// `used` has the prefixes of all the RUN lines.
    pub fn read(source: &'t Source, used: &Options) -> Self {
        let lines: Vec<_> = source.text().lines().collect();
        let run_line = lines.iter().find(|line| keyword_in(line).is_some_and(|(keyword, _)| keyword == "RUN"));
        let leader = run_line.and_then(|line| line.split_once("RUN:")).map_or("", |(leader, _)| leader.trim());
        let marker = lines.iter().enumerate().find_map(|(index, line)| Some((index, line.split_once(MARKER)?.1)));
        let generated: Vec<_> = marker.iter().flat_map(|(_, prefixes)| prefixes.split_whitespace()).collect();

        // A generated prefix that no RUN line uses any more has lines to remove.
        let mut options = used.clone();
        options.check_prefixes.extend(generated.iter().map(|&prefix| prefix.to_owned()));
        let directives = Directives::new(source.text(), &options).flatten().collect();
        Existing { leader, marker: marker.map(|(index, _)| index), generated, directives, lines }
    }

    /// The first directive of `prefix` that was not generated.
    pub fn hand_written(&self, prefix: &str) -> Option<&Directive<'t>> {
        let is_generated = |directive: &Directive| {
            let text = self.lines[directive.line - 1].strip_prefix(self.leader).unwrap_or_default();
            let has_generated_form = match directive.kind {
                Kind::Dag | Kind::Count(_) => false,
                Kind::Not => is_generated_exclusion(directive.pattern.trim()),
                _ => !directive.is_literal,
            };
            self.generated.contains(&prefix) && has_generated_form && text.trim_start().starts_with(directive.name)
        };
        self.directives.iter().find(|directive| directive.prefix == prefix && !is_generated(directive))
    }
}

/// FileCheck refuses a prefix that has no directive, so one that needs none gets this.
pub(super) const PLACEHOLDER: &str = "(nothing is particular to this prefix)";

fn is_generated_exclusion(pattern: &str) -> bool {
    pattern == PLACEHOLDER
        || pattern.starts_with("define {{.*}}@")
        || (pattern.starts_with('@') && pattern.ends_with(" ="))
}
