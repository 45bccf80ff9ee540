//! FileCheck's options.

use crate::Diagnostic;

/// How a check file is read and matched. Each field is the FileCheck flag of the same name.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Options {
    /// Prefixes of the directives to use [default: CHECK]
    #[arg(long, visible_alias = "check-prefix", value_name = "PREFIX", value_delimiter = ',')]
    pub check_prefixes: Vec<String>,
    /// Prefixes that hide the rest of their line [default: COM,RUN]
    #[arg(long, value_name = "PREFIX", value_delimiter = ',')]
    pub comment_prefixes: Vec<String>,
    /// Define a string variable, or with #NAME=EXPRESSION a numeric one
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub definitions: Vec<String>,
    /// Forbid a pattern wherever no directive matches it
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    pub implicit_check_not: Vec<String>,
    /// Make each positive directive match a whole line
    #[arg(long)]
    pub match_full_lines: bool,
    /// Tell one run of spaces and tabs from another
    #[arg(long)]
    pub strict_whitespace: bool,
    /// Match ASCII letters in either case
    #[arg(long)]
    pub ignore_case: bool,
    /// At each LABEL, forget the variables whose names do not start with $
    #[arg(long)]
    pub enable_var_scope: bool,
    /// Accept an empty input
    #[arg(long)]
    pub allow_empty: bool,
    /// Accept a prefix that no directive has
    #[arg(long)]
    pub allow_unused_prefixes: bool,
    /// Let the matches of consecutive DAG directives overlap
    #[arg(long)]
    pub allow_deprecated_dag_overlap: bool,
}

impl Options {
    pub(crate) fn effective_check_prefixes(&self) -> Vec<&str> {
        or_default(&self.check_prefixes, &["CHECK"])
    }

    pub(crate) fn effective_comment_prefixes(&self) -> Vec<&str> {
        or_default(&self.comment_prefixes, &["COM", "RUN"])
    }

    pub(crate) fn add_prefixes_of(&mut self, other: &Options) {
        let add = |own: &mut Vec<String>, more: Vec<&str>| {
            own.extend(more.into_iter().map(str::to_owned));
            own.sort();
            own.dedup();
        };
        add(&mut self.check_prefixes, other.effective_check_prefixes());
        add(&mut self.comment_prefixes, other.effective_comment_prefixes());
    }

    /// Whether the spaces around a pattern are part of it.
    pub(crate) fn keeps_margins(&self) -> bool {
        self.strict_whitespace && self.match_full_lines
    }

    pub(super) fn validate_prefixes(&self) -> Result<(), Diagnostic> {
        let all = [self.effective_check_prefixes(), self.effective_comment_prefixes()].concat();
        for (index, prefix) in all.iter().enumerate() {
            if prefix.is_empty() || !prefix.bytes().all(is_prefix_byte) {
                return Err(Diagnostic::new(format!("the prefix '{prefix}' must be letters, digits, '-' and '_'")));
            }
            if all[..index].contains(prefix) {
                return Err(Diagnostic::new(format!("'{prefix}' is given twice among check and comment prefixes")));
            }
        }
        Ok(())
    }
}

fn or_default<'o>(given: &'o [String], default: &[&'o str]) -> Vec<&'o str> {
    if given.is_empty() { default.to_vec() } else { given.iter().map(String::as_str).collect() }
}

pub(crate) fn is_prefix_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}
