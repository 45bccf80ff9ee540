//! Times `waveopt filecheck` beside LLVM's FileCheck, and `waveopt test` beside lit, as whole processes.
//!
//! `cargo build --release --workspace --bins && target/release/compare-filecheck`

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use clap::Parser;
use waveopt_test::{Llvm, corpus};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FUNCTIONS: usize = 2000;
/// With this many, the input is 10 MB.
const UNCHECKED_LINES_PER_FUNCTION: usize = 92;

/// Ten directives a function each, so 20,000 in all. `N` is the function's number.
const STYLES: [(&str, &str, &[&str]); 3] = [
    (
        "fixed text",
        "CHECK-LABEL: define float @fN(\nCHECK: %x = load float\nCHECK-NEXT: %y = fmul fast float %x, %a\n\
         CHECK-NEXT: %z = fadd fast float %y, %x\nCHECK-NEXT: %w = call float @dx.op.unary.f32(i32 13,\n\
         CHECK-SAME: float %z)\nCHECK-NEXT: store float %w\nCHECK-NOT: undef\nCHECK: ret float %w\nCHECK-NEXT: }\n",
        &[],
    ),
    (
        "variables",
        "CHECK-LABEL: define float @fN(\nCHECK-SAME: float [[A:%.*]], ptr [[P:%.*]])\n\
         CHECK: [[X:%.*]] = load float, ptr [[P]], align [[#ALIGN:]]\nCHECK-NEXT: [[Y:%.*]] = fmul fast float [[X]], [[A]]\n\
         CHECK-NEXT: [[Z:%.*]] = fadd {{.*}}float [[Y]], [[X]]\nCHECK-NEXT: [[W:%.*]] = call float @dx.op.unary.f32(\n\
         CHECK-SAME: i32 {{[0-9]+}}, float [[Z]])\nCHECK-NEXT: store float [[W]], ptr [[P]], align [[#ALIGN]]\n\
         CHECK-NEXT: ret float [[W]]\nCHECK-NEXT: }\n",
        &[],
    ),
    (
        "DAG and NOT",
        "CHECK-LABEL: define float @fN(\nCHECK-NOT: {{alloca|extractelement}}\nCHECK-DAG: [[X:%[a-z]+]] = load\n\
         CHECK-DAG: fadd fast float {{.*}}, [[X]]\nCHECK-DAG: fmul fast float [[X]]\nCHECK-DAG: @dx.op.unary\n\
         CHECK-NOT: <{{[0-9]+}} x float>\nCHECK-DAG: store\nCHECK: ret\nCHECK-NEXT: }\n",
        &["--implicit-check-not=poison"],
    ),
];

/// Time waveopt's FileCheck and test runner beside LLVM's
#[derive(Parser)]
struct Args {
    /// The executable to time [default: the waveopt beside this one]
    #[arg(long)]
    waveopt: Option<PathBuf>,
    /// The tests to run under both runners [default: the project's]
    #[arg(long)]
    suite: Option<PathBuf>,
    /// How many times each side runs; the two take turns
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let beside = std::env::current_exe()?.with_file_name("waveopt").with_extension(std::env::consts::EXE_EXTENSION);
    let waveopt = std::path::absolute(args.waveopt.unwrap_or(beside))?;
    let llvm = Llvm::find().ok_or("LLVM 22 is needed; set WAVEOPT_LLVM_DIR")?;
    let both = |checks: &Path, input: &Path, flags: &[&str]| {
        let mut commands = [Command::new(&waveopt), llvm.tool("FileCheck")];
        commands[0].arg("filecheck");
        commands.iter_mut().for_each(|command| _ = command.arg(checks).arg("--input-file").arg(input).args(flags));
        commands
    };
    println!("| Work | waveopt (ms) | LLVM (ms) | Speed-up | waveopt CPU (ms) | LLVM CPU (ms) | Speed-up |");
    println!("|---|---:|---:|---:|---:|---:|---:|");

    if let Some(folder) = corpus::shared("corpus/dxc-tests/filecheck") {
        let pairs = corpus::walk(&folder, "ll");
        let commands = pairs.iter().map(|checks| both(checks, &checks.with_extension("out"), &[])).collect();
        compare(&format!("{} small files from DXC and LLVM", pairs.len()), commands, args.rounds)?;
    }

    let folder = tempfile::tempdir()?;
    let (checks, input) = (folder.path().join("checks"), folder.path().join("input"));
    fs::write(&input, (0..FUNCTIONS).map(function).collect::<String>())?;
    for (style, directives, flags) in STYLES {
        let numbered = |number: usize| directives.replace("@fN", &format!("@f{number}"));
        fs::write(&checks, (0..FUNCTIONS).map(numbered).collect::<String>())?;
        let size = input.metadata()?.len() as f64 / 1e6;
        let name = format!("{size:.1} MB, {} directives: {style}", FUNCTIONS * directives.lines().count());
        compare_passing(&name, both(&checks, &input, flags), args.rounds)?;
    }

    let suite = args.suite.unwrap_or_else(|| corpus::repository().join("test"));
    let mut runners = [Command::new(&waveopt), llvm.tool("lit")];
    runners[0].arg("test").arg(&suite);
    runners[1].arg(&suite).arg(format!("-Dwaveopt={}", waveopt.display()));
    compare_passing("the test suite, beside lit", runners, args.rounds)
}

fn function(number: usize) -> String {
    let mut text = format!("define float @f{number}(float %a, ptr %p) {{\nentry:\n");
    for line in 0..UNCHECKED_LINES_PER_FUNCTION {
        _ = writeln!(text, "  %v{line} = getelementptr inbounds i32, ptr %p, i32 {}", (number + line * 37) % 1000);
    }
    text + "  %x = load float, ptr %p, align 4\n  %y = fmul fast float %x, %a\n  %z = fadd fast float %y, %x\n  \
            %w = call float @dx.op.unary.f32(i32 13, float %z)\n  store float %w, ptr %p, align 4\n  ret float %w\n}\n\n"
}

/// A failure may end early, so its time would mean nothing.
fn compare_passing(name: &str, mut commands: [Command; 2], rounds: u32) -> Result<()> {
    let output = commands[0].output()?;
    if !output.status.success() {
        return Err(
            format!("{name} fails:\n{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat())).into()
        );
    }
    compare(name, vec![commands], rounds)
}

/// Prints the median wall time and the mean CPU time of running all of one side's commands.
fn compare(name: &str, mut commands: Vec<[Command; 2]>, rounds: u32) -> Result<()> {
    let (mut wall, mut cpu) = ([Vec::new(), Vec::new()], [0.0; 2]);
    for _ in 0..rounds {
        let mut statuses = [Vec::new(), Vec::new()];
        for side in 0..2 {
            let (start, cpu_start) = (Instant::now(), children_cpu_ms());
            for pair in &mut commands {
                statuses[side].push(pair[side].stdout(Stdio::null()).stderr(Stdio::null()).status()?.code());
            }
            wall[side].push(start.elapsed());
            cpu[side] += (children_cpu_ms() - cpu_start) / f64::from(rounds);
        }
        if statuses[0] != statuses[1] {
            return Err(format!("{name}: the two sides give different verdicts").into());
        }
    }
    let wall = wall.map(|mut times| times.select_nth_unstable(rounds as usize / 2).1.as_secs_f64() * 1e3);
    let columns = |[ours, theirs]: [f64; 2]| format!("{ours:.0} | {theirs:.0} | {:.1}x", theirs / ours);
    println!("| {name} | {} | {} |", columns(wall), columns(cpu));
    Ok(())
}

/// The user and system time of finished child processes, in steps of 10 ms. Only Linux tells; elsewhere it is NaN.
fn children_cpu_ms() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let Some((_, fields)) = stat.rsplit_once(')') else { return f64::NAN };
    fields.split_whitespace().skip(13).take(2).map(|ticks| ticks.parse().unwrap_or(f64::NAN) * 10.0).sum()
}
