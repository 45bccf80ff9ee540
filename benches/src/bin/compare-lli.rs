//! Times `waveopt run` beside `lli -force-interpreter`, as whole processes, on programs that must print the same.
//!
//! `cargo build --release --workspace --bins && target/release/compare-lli`

#[path = "compare/measure.rs"]
#[allow(dead_code, reason = "only whole processes are timed here")]
mod measure;

use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use waveopt_test::{Llvm, corpus};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Time waveopt's interpreter beside LLVM's
#[derive(Parser)]
struct Args {
    /// The programs [default: those in benches/programs]
    programs: Vec<PathBuf>,
    /// The executable to time [default: the waveopt beside this one]
    #[arg(long)]
    waveopt: Option<PathBuf>,
    #[command(flatten)]
    repeats: measure::Repeats,
}

fn main() -> Result<()> {
    let mut args = Args::parse();
    let beside = std::env::current_exe()?.with_file_name("waveopt").with_extension(std::env::consts::EXE_EXTENSION);
    let waveopt = args.waveopt.unwrap_or(beside);
    let llvm = Llvm::find().ok_or("LLVM 22 is needed; set WAVEOPT_LLVM_DIR")?;
    if args.programs.is_empty() {
        args.programs = corpus::walk(&corpus::repository().join("benches/programs"), "ll");
    }
    let folder = tempfile::tempdir()?;
    let [our_output, their_output] = ["ours", "theirs"].map(|name| folder.path().join(name));
    println!("| Program | waveopt CPU (ms) | lli CPU (ms) | Speed-up |\n|---|---:|---:|---:|");
    for program in &args.programs {
        let name = program.file_stem().unwrap_or_default().display();
        let [ours, theirs] = args.repeats.in_turn(
            || measure::process(Command::new(&waveopt).arg("run").arg(program), &our_output),
            || measure::process(llvm.tool("lli").arg("-force-interpreter").arg(program), &their_output),
        )?;
        if std::fs::read(&our_output)? != std::fs::read(&their_output)? {
            return Err(format!("{name}: the two print different things").into());
        }
        println!("| {name} | {:.0} | {:.0} | {:.1}x |", ours.cpu * 1e3, theirs.cpu * 1e3, theirs.cpu / ours.cpu);
    }
    Ok(())
}
