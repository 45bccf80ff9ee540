//! `waveopt completions`.

use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser};
use waveopt_passes::manager::Registry;

use crate::error::Error;
use crate::{help, output};

/// Print a script that completes options and pass names in a shell
#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, registry: &Registry) -> Result<ExitCode, Error> {
    let names = || PossibleValuesParser::new(registry.passes().iter().map(|pass| PossibleValue::new(pass.name)));
    let offer_passes = |command: clap::Command| {
        command.mut_args(
            |argument| if argument.get_long() == Some("passes") { argument.value_parser(names()) } else { argument },
        )
    };
    let mut command = offer_passes(help::command(registry)).mut_subcommands(offer_passes);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "waveopt", &mut script);
    output::print(script).map(|()| ExitCode::SUCCESS)
}
