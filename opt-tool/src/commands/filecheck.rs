//! `waveopt filecheck`.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use waveopt_filecheck::cli::FileCheck;

/// Check an input against a file's CHECK lines, as LLVM's FileCheck does
#[derive(clap::Args)]
#[command(args_override_self = true)]
#[command(after_help = "Exit status: 0 if the input matches, 1 if it does not, 2 if it could not be checked.")]
pub struct Args {
    #[command(flatten)]
    file_check: FileCheck,
}

pub fn run(args: Args) -> ExitCode {
    args.file_check.run(Path::new(""), &mut io::stdin().lock(), &mut io::stderr().lock()).into()
}
