//! The help, with the list of passes.

use std::path::Path;

use clap::CommandFactory;
use waveopt_passes::manager::{OptionValue, PassInfo, PassOption, Registry, closest};

const SPELLING: &str = "Long options take one dash or two. A pass can also be an option, as in DXC: -scalarizer -dce.";

/// The whole command line, with the passes after the options.
pub fn command(registry: &Registry) -> clap::Command {
    crate::Cli::command().after_help(format!("{}\n{SPELLING}", passes(registry)))
}

/// What was probably meant, if `file` does not exist and looks like a subcommand.
pub fn subcommand_hint(file: &Path) -> Option<String> {
    let word =
        file.to_str().filter(|_| file.extension().is_none() && !crate::input::is_stdin(file) && !file.exists())?;
    let command = crate::Cli::command();
    let advice = match closest(word, command.get_subcommands().map(clap::Command::get_name).chain(["help"]))? {
        "help" => "`waveopt -help` lists the options and subcommands".to_owned(),
        name if name == word => format!("a subcommand comes first, as in `waveopt {name} ...`"),
        name => format!("did you mean `waveopt {name}`?"),
    };
    Some(format!("there is no file `{word}`; {advice}"))
}

/// Every pass with its options, then every named pipeline with its passes.
pub fn passes(registry: &Registry) -> String {
    let (pipelines, passes): (Vec<_>, Vec<_>) = registry.passes().iter().partition(|pass| pass.expansion().is_some());
    let section = |title: &str, passes: Vec<&PassInfo>| match passes.into_iter().map(describe).collect::<String>() {
        lines if lines.is_empty() => lines,
        lines => format!("{title}:\n{lines}"),
    };
    section("Passes", passes) + &section("\nPipelines", pipelines)
}

fn describe(pass: &PassInfo) -> String {
    let aliases = if pass.aliases.is_empty() { String::new() } else { format!(" (also {})", pass.aliases.join(", ")) };
    let mut text = format!("  {:<26} {}{aliases}\n", pass.name, pass.summary);
    text.extend(pass.options.iter().map(describe_option));
    text.extend(pass.expansion().map(|passes| format!("    = {passes}\n")));
    text
}

fn describe_option(option: &PassOption) -> String {
    let (spelling, default) = match option.default {
        OptionValue::Flag(false) => (format!("<{}>", option.name), String::new()),
        OptionValue::Flag(true) => (format!("<[no-]{}>", option.name), " [default: on]".to_owned()),
        OptionValue::Number(default) => (format!("<{}=N>", option.name), format!(" [default: {default}]")),
    };
    let switch = option.switch.map(|switch| format!(" (also -{switch})")).unwrap_or_default();
    format!("    {spelling:<24}   {}{default}{switch}\n", option.help)
}
