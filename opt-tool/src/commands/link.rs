//! `waveopt link`: joins libraries into one library or a finished shader.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use waveopt_ir::dxil::Target;
use waveopt_passes::legalize;
use waveopt_passes::link::{Library, Options, link};
use waveopt_passes::manager::Registry;

use crate::emit::Emit;
use crate::error::Error;
use crate::threads::Jobs;
use crate::{batch, input};

/// Link libraries into one library, or into a finished shader
#[derive(clap::Args)]
pub struct Args {
    /// The libraries; - is stdin
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Make a finished shader of this entry point
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Link for this model, as in 6.6 or cs_6_6 [default: the newest among the inputs]
    #[arg(long, value_name = "MODEL")]
    shader_model: Option<Target>,
    /// Write to this file [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write [default: by the extension of -o, else text]
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,
    /// Write text, whatever the extension of -o
    #[arg(short = 'S')]
    text: bool,
    /// Write the result even if it is not valid DXIL
    #[arg(long)]
    disable_verify: bool,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: &Args, registry: &Registry) -> Result<ExitCode, Error> {
    let output = args.output.as_deref().unwrap_or(Path::new("-"));
    let emit = args.emit.unwrap_or(if args.text { Emit::Text } else { Emit::for_path(output) });
    if !input::is_stdin(output) {
        batch::keep_apart("-o", output, &args.files)?;
    } else if !emit.is_text() && std::io::stdout().is_terminal() {
        return Err(Error::new("this output is binary, and stdout is a terminal; use -o"));
    }
    args.jobs.start(args.files.iter().map(|file| input::size(file)).sum());
    let mut linked = input::Source { name: "the linked module".to_owned(), ..Default::default() };
    let load = |file: &PathBuf| {
        let (module, input::Source { name, container }) = input::load_with_source(file)?;
        linked.container.merge(container);
        Ok(Library { name, module })
    };
    let libraries = args.files.iter().map(load).collect::<Result<Vec<_>, Error>>()?;

    let options = Options { entry: args.entry.clone(), target: args.shader_model };
    let module = link(&libraries, &options, registry).map_err(Error::new)?;
    if !args.disable_verify || !emit.is_text() {
        input::verify(&linked.name, None, &module)?;
        let target = Target::of(&module.cx);
        if target.stage.is_some() {
            legalize::verify::verify(&module, target).map_err(Error::because("after linking"))?;
        }
    }
    emit.write(&module, &linked, output, &|text| crate::output::note(text))?;
    Ok(ExitCode::SUCCESS)
}
