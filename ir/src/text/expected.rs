//! Says in a user's words why a statement does not parse.

use std::sync::{Mutex, PoisonError};

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use waveopt_grammar::Grammar;

use super::MAX_NESTING;
use super::error::Fault;
use super::syntax::Rule;

/// The literals worth naming. The rest only start something that has a name of its own.
const PUNCTUATION: &[&str] = &[",", "=", ")", "]", "}", ">", "x", "to", "unwind", "within", "from"];
const OPENERS: &[&str] = &["(", "[", "{"];

/// The first error in `text`, which does not parse.
#[cold]
pub(super) fn explain(text: &str) -> Fault {
    // pest records the literals that it tried only under a process-wide switch, which slows it down.
    static DETAIL: Mutex<()> = Mutex::new(());
    let guard = DETAIL.lock().unwrap_or_else(PoisonError::into_inner);
    pest::set_error_detail(true);
    let result = Grammar::parse(Rule::piece, text);
    pest::set_error_detail(false);
    drop(guard);

    let start = text.len() - text.trim_start().len();
    let too_deep = || Fault::new(token_at(text, start), format!("this nests deeper than the limit of {MAX_NESTING}"));
    let Err(error) = result else { return too_deep() };
    let (ErrorVariant::ParsingError { positives, .. }, InputLocation::Pos(rule_position)) =
        (&error.variant, &error.location)
    else {
        return too_deep();
    };
    let mut position = *rule_position;
    let mut wanted: Vec<String> = positives.iter().filter_map(|&rule| describe(rule)).map(String::from).collect();
    if let Some(attempts) = error.parse_attempts() {
        let tried: Vec<String> = attempts.expected_tokens().iter().map(ToString::to_string).collect();
        let among = |literals: &[&str]| -> Vec<String> {
            literals
                .iter()
                .filter(|literal| tried.iter().any(|token| token == *literal))
                .map(|l| format!("`{l}`"))
                .collect()
        };
        let reached = attempts.max_position;
        if reached == text.len() && text.matches('"').count() % 2 == 1 {
            return Fault::new(&text[text.rfind('"').unwrap_or(start)..][..1], "this string has no closing quote");
        }
        // Literals tried inside a word only show how far a keyword matched.
        let further = reached > position && text[position..reached].contains(|c| !is_word_char(c));
        if further {
            (position, wanted) = (reached, Vec::new());
        }
        if position == reached {
            wanted.extend(among(PUNCTUATION));
        }
        if wanted.is_empty() {
            wanted = if tried.iter().any(|token| token == "float") { vec!["a type".into()] } else { among(OPENERS) };
        }
    }
    wanted.sort_by_key(|what| what.starts_with('`'));
    let mut seen = rustc_hash::FxHashSet::default();
    wanted.retain(|what| seen.insert(what.clone()));
    if positives.contains(&Rule::instruction) && position == *rule_position {
        wanted = vec!["an instruction, a label or a top-level definition".into()];
    }

    let token = token_at(text, position);
    let with_next = &text[position..text.ceil_char_boundary(position + token.len() + 1)];
    if let Some((at, stray)) = with_next.char_indices().find(|&(_, c)| is_invisible(c)) {
        let message = format!("the invisible character U+{:04X} is not a space here; retype it", u32::from(stray));
        return Fault::new(&with_next[at..][..stray.len_utf8()], message);
    }
    let before = text[..position].trim_end();
    let (place, found) = if token.is_empty() {
        (&before[before.len()..], "the end of the file".into())
    } else if !positives.contains(&Rule::instruction) && text[before.len()..position].contains('\n') {
        (&before[before.len()..], format!("`{token}` on a later line"))
    } else {
        (token, format!("`{token}`"))
    };
    Fault::new(
        place,
        match wanted.split_last() {
            None => format!("did not expect {found}"),
            Some((only, [])) => format!("expected {only}, found {found}"),
            Some((last, others)) => format!("expected {} or {last}, found {found}", others.join(", ")),
        },
    )
}

/// What text copied from a web page has for spaces.
fn is_invisible(c: char) -> bool {
    !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || "_.%@$".contains(c)
}

/// The word or the one character at a position.
fn token_at(text: &str, position: usize) -> &str {
    let rest = &text[position..];
    let rest = &rest[..rest.floor_char_boundary(60)];
    let len = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
    &rest[..rest.ceil_char_boundary(len.max(1))]
}

fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::ty | Rule::primitive | Rule::source_type | Rule::result_type | Rule::parameter => "a type",
        Rule::literal => "a value",
        Rule::pair_word | Rule::pair => "an instruction",
        Rule::global_kind => "`global`, `constant` or `alias`",
        Rule::string => "a quoted string",
        Rule::count => "a number",
        Rule::node_name | Rule::tuple => "metadata",
        Rule::attachment | Rule::kind_name => "a metadata attachment",
        Rule::alignment => "an alignment",
        Rule::call_arguments | Rule::parameters => "`(`",
        Rule::function_start => "`{`",
        Rule::ordering => "an atomic ordering",
        Rule::group_name => "an attribute group",
        Rule::comdat_name => "a comdat",
        _ => return None,
    })
}
