//! `waveopt run`.

use std::path::PathBuf;
use std::process::ExitCode;

use waveopt_ir::exec::{self, Launch, Pipeline};

use crate::error::Error;
use crate::{input, output};

/// Run a program, or dispatch a compute shader on the buffers of a pipeline file
#[derive(clap::Args)]
pub struct Args {
    /// The module, or - for stdin
    file: PathBuf,
    /// The function to run [default: the pipeline's, the only entry point, or main]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Buffers, bindings and expected results, in the format of LLVM's offload-test-suite
    #[arg(long, value_name = "YAML")]
    pipeline: Option<PathBuf>,
    /// The lanes in a wave [default: what the shader asks for, or 32]
    #[arg(long, value_name = "N", value_parser = wave_size)]
    wave_size: Option<u32>,
    /// Stop after this many steps, each about one scalar instruction
    #[arg(long, value_name = "N", default_value_t = Launch::STEP_LIMIT)]
    step_limit: u64,
}

pub(super) fn wave_size(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|size| exec::WAVE_SIZES.contains(size)).ok_or("a wave has 4, 8, 16, 32, 64 or 128 lanes")
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let module = input::load(&args.file)?;
    let read = |path: &PathBuf| {
        Pipeline::parse(&input::read(path)?).map_err(|error| Error::new(format!("{}:{error}", input::name(path))))
    };
    let mut pipeline = args.pipeline.as_ref().map(read).transpose()?;
    let mut plain = Launch::default();
    let launch = pipeline.as_mut().map_or(&mut plain, |pipeline| &mut pipeline.launch);
    launch.entry = args.entry.clone().or(launch.entry.take());
    (launch.wave_size, launch.step_limit) = (args.wave_size, args.step_limit);

    let mut outcome = Ok(0);
    output::write("-".as_ref(), |out| {
        outcome = exec::run(&module, launch, out);
        Ok(())
    })?;
    let status = outcome.map_err(Error::because(input::name(&args.file)))?;
    let Some(pipeline) = pipeline else { return Ok((status as u8).into()) };
    output::unless_unread(output::print(pipeline.to_string()))?;
    let failures = pipeline.failures();
    failures.iter().for_each(|failure| output::note(Error::new(failure).line()));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
