//! Rewrites LLVM's and DXC's spellings of arguments into those that clap reads.

use std::ffi::OsString;
use std::time::Duration;

use waveopt_filecheck::cli::double_dashes;
use waveopt_passes::manager::{PassInfo, Registry, closest};

use crate::error::Error;

/// Gives long options their second dash. If `command` takes a pipeline, turns DXC's `-pass,Option=0` into
/// `--passes=pass<Option=0>`, in place, so that the order holds.
pub fn respell(command: &clap::Command, registry: &Registry, words: &[OsString]) -> Result<Vec<OsString>, Error> {
    let longs = || command.get_arguments().filter_map(clap::Arg::get_long).chain(["help", "version"]);
    let takes_passes = longs().any(|long| long == "passes");
    let has_output = command.get_arguments().any(|argument| argument.get_short() == Some('o'));
    let mut words = double_dashes(command, words.iter().cloned());
    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        let text = word.to_string_lossy();
        let Some(body) = text.strip_prefix("--").or(text.strip_prefix('-')) else { continue };
        let name = body.split([',', '=', '<']).next().unwrap_or_default();
        // `-j8` and `-o=out` are short options; `-1` is a value.
        let is_short = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len() <= 1;
        if body == "version" {
            *word = "--version".into();
        } else if is_short || longs().any(|long| long == name) {
            continue;
        } else if takes_passes && registry.find(name).is_some() {
            *word = format!("--passes={}", pass_with_options(body)).into();
        } else if takes_passes && registry.has_switch(name) {
            *word = format!("--pass-switch={body}").into();
        } else if takes_passes || (has_output && !text.starts_with("--")) {
            // Left to clap, a misspelt `-opt-bisect-limit` would name the output file `pt-bisect-limit`.
            let passes = registry.passes().iter().flat_map(PassInfo::names).filter(|_| takes_passes);
            let advice = match closest(name, longs().chain(passes.map(|name| -> &str { name }))) {
                Some(meant) => format!("did you mean `-{meant}`?"),
                None => "`-help` lists them".to_owned(),
            };
            return Err(Error::new(format!(
                "unknown option{} `-{name}`; {advice}",
                if takes_passes { " or pass" } else { "" }
            )));
        }
    }
    Ok(words)
}

fn pass_with_options(dxc_spelling: &str) -> String {
    match dxc_spelling.split_once(',') {
        Some((name, options)) => format!("{name}<{}>", options.replace(',', ";")),
        None => dxc_spelling.to_owned(),
    }
}

/// Reads a positive number of seconds, for clap.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}
