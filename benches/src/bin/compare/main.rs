//! Times waveopt beside LLVM's and DXC's `opt`: whole processes with their peak memory, then single passes.
//!
//! ```text
//! cargo build --release && target/release/compare
//! ```

mod containers;
mod inputs;
mod measure;
mod peer;
mod table;

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::Parser;
use waveopt_passes::manager::Registry;

use inputs::Input;
use measure::{Cost, Repeats};
use peer::Peer;
use table::{Row, Table};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Time waveopt beside opt-22 (WAVEOPT_LLVM_DIR) and DXC's opt (WAVEOPT_DXC_DIR), and print Markdown tables
#[derive(Parser)]
struct Args {
    /// Modules to time, in place of the corpus and the generated ones
    files: Vec<PathBuf>,
    /// The executable to time [default: the waveopt beside this program]
    #[arg(long, value_name = "PATH")]
    waveopt: Option<PathBuf>,
    /// A pipeline to time as a whole process; "" only reads, verifies and prints
    #[arg(long, value_name = "PIPELINE", default_values = ["", "scalarizer"])]
    passes: Vec<String>,
    /// A pass to time alone, on one thread; "all" is every pass that a peer has too
    #[arg(long, value_name = "PASS", default_value = "all")]
    single: Vec<String>,
    /// Print one kind of table only; those of containers appear only so
    #[arg(long, value_name = "WHAT", value_parser = ["processes", "passes", "containers"])]
    only: Option<String>,
    /// The largest generated module, in KB; they start at 10 KB and grow tenfold
    #[arg(long, value_name = "KB", default_value_t = 100_000)]
    largest: usize,
    /// Give waveopt this -j in whole processes
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    repeats: Repeats,
    /// Write the generated modules to this folder, and stop
    #[arg(long, value_name = "DIR")]
    generate: Option<PathBuf>,
}

/// Below this, start-up decides a process's time.
const LARGE_BYTES: u64 = 100_000;
/// Timing every pass on larger modules takes hours.
const LARGEST_FOR_SINGLE_PASSES: u64 = 2_000_000;

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("compare: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Result<()> {
    if let Some(folder) = &args.generate {
        return inputs::generate(folder, args.largest);
    }
    let beside =
        || std::env::current_exe().map(|this| this.with_file_name(format!("waveopt{}", std::env::consts::EXE_SUFFIX)));
    let waveopt = args.waveopt.clone().map_or_else(beside, Ok)?;
    if !waveopt.is_file() {
        return Err(format!("{} does not exist; run `cargo build --release`", waveopt.display()).into());
    }
    let peers = Peer::installed();
    if peers.is_empty() {
        return Err("neither peer was found".into());
    }
    let scratch = tempfile::tempdir()?;
    let bench = Bench { args, waveopt, scratch: scratch.path().join("output") };
    if args.only.as_deref() == Some("containers") {
        return bench.containers(&waveopt_test::Dxc::find().ok_or("DXC was not found")?);
    }
    let inputs = inputs::gather(&args.files, scratch.path(), args.largest)?;
    for peer in &peers {
        let inputs: Vec<_> = inputs.iter().filter(|input| peer.reads(input)).collect();
        if args.only.as_deref() != Some("passes") {
            args.passes.iter().try_for_each(|pipeline| bench.processes(peer, &inputs, pipeline))?;
        }
        if args.only.as_deref() != Some("processes") {
            bench.single_passes(peer, &inputs)?;
        }
    }
    Ok(())
}

struct Bench<'a> {
    args: &'a Args,
    waveopt: PathBuf,
    /// Where both tools write.
    scratch: PathBuf,
}

impl Bench<'_> {
    fn ours(&self, input: &Input, pipeline: &str) -> Command {
        let mut command = Command::new(&self.waveopt);
        command.arg(&input.path).arg(format!("-passes={pipeline}"));
        command
    }

    fn processes(&self, peer: &Peer, inputs: &[&Input], pipeline: &str) -> Result<()> {
        let task = if pipeline.is_empty() { "no pass" } else { pipeline };
        let mut table = Table::processes(&format!("Whole process beside {peer}: {task}"));
        for input in inputs.iter().filter(|input| input.comes_before.as_ref().is_none_or(|next| next == "scalarizer")) {
            let (mut ours, mut theirs) = (self.ours(input, pipeline), peer.command(input, pipeline));
            ours.args(self.args.jobs.map(|jobs| format!("-j{jobs}"))).arg("-S");
            theirs.arg("-S");
            let costs = self.args.repeats.in_turn(
                || measure::process(&mut ours, &self.scratch),
                || measure::process(&mut theirs, &self.scratch),
            );
            table.add(Row { name: &input.name, bytes: input.bytes, costs }, input.bytes >= LARGE_BYTES);
        }
        table.finish();
        Ok(())
    }

    fn single_passes(&self, peer: &Peer, inputs: &[&Input]) -> Result<()> {
        let registry = Registry::builtin();
        let is_all = self.args.single == ["all"];
        let all = registry.passes().iter().filter(|pass| pass.expansion().is_none()).map(|pass| pass.name);
        let passes: Vec<_> = if is_all { all.collect() } else { self.args.single.iter().map(String::as_str).collect() };
        let limit = if is_all { LARGEST_FOR_SINGLE_PASSES } else { u64::MAX };
        for pass in passes.into_iter().filter(|pass| peer.has(pass)) {
            let mut table = Table::passes(&format!("One pass on one thread beside {peer}: {pass}"));
            let suits = |input: &Input| match &input.comes_before {
                Some(next) if next.ends_with(pass) => true,
                Some(next) if next != "scalarizer" => false,
                _ => input.has_code && (LARGE_BYTES..limit).contains(&input.bytes),
            };
            for input in inputs.iter().filter(|input| suits(input)) {
                let costs = self.single_pass(peer, input, pass);
                table.add(Row { name: &input.name, bytes: input.bytes, costs }, true);
            }
            table.finish();
        }
        Ok(())
    }

    fn single_pass(&self, peer: &Peer, input: &Input, pass: &str) -> Result<[Cost; 2]> {
        let (mut ours, mut theirs) = (self.ours(input, pass), peer.command(input, pass));
        ours.args(["-j1", "-time-trace=-"]);
        // The totals are kept, whatever the granularity.
        theirs.args(["-time-trace", "-time-trace-file=-", "-time-trace-granularity=1000000000"]);
        for command in [&mut ours, &mut theirs] {
            command.args(["-disable-output", "-disable-verify"]);
        }
        self.args.repeats.in_turn(
            || measure::our_passes(&mut ours).map(Cost::of_pass),
            || measure::their_passes(&mut theirs).map(Cost::of_pass),
        )
    }
}
