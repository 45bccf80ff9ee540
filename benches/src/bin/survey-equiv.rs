//! How much of a set of shaders `equiv` reaches, and how many single-instruction mutants of them it catches.
//!
//! `cargo run --release --bin survey-equiv -- SHADER.ll...`

use std::path::PathBuf;

use clap::Parser;
use waveopt_ir::exec::Verdict;
use waveopt_test::{check, corpus, mutation};

/// Compare each shader with itself and with mutants of it
#[derive(Parser)]
struct Args {
    /// Finished shaders, as text
    #[arg(required = true)]
    shaders: Vec<PathBuf>,
    /// How many mutants to make of each
    #[arg(long, default_value_t = 20)]
    mutants: u64,
    /// The seed of the first mutant
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<(), String> {
    let args = Args::parse();
    let (mut same, mut reached, mut reachable, mut caught, mut mutants) = (0, 0, 0, 0, 0);
    for path in &args.shaders {
        let survey = mutation::survey(&check::parse(&corpus::read(path))?, args.seed..args.seed + args.mutants);
        println!("{}: {}", path.display(), survey.report);
        survey.missed.iter().for_each(|miss| println!("missed: {miss}"));
        same += usize::from(matches!(survey.report.verdict, Verdict::Same));
        reached += survey.report.coverage.reached.len();
        reachable += survey.report.coverage.reachable;
        caught += survey.caught;
        mutants += survey.caught + survey.missed.len();
    }
    let share = |part: usize, whole: usize| format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole as f64);
    println!("\nthe same as themselves: {}", share(same, args.shaders.len()));
    println!("blocks reached: {}\nmutants caught: {}", share(reached, reachable), share(caught, mutants));
    Ok(())
}
