//! Program generators and oracles for waveopt's property and differential tests.
//!
//! ```
//! use waveopt_test::{Config, Llvm, seeds};
//!
//! let module = Config::default().batch(seeds(2));
//! if let Some(llvm) = Llvm::find() {
//!     assert_eq!(llvm.lli(&module).unwrap().lines().count(), seeds(2).count());
//! }
//! ```
//!
//! | Variable | Meaning | When unset |
//! |---|---|---|
//! | `WAVEOPT_SEEDS` | `N` or `A..B`: the seeds of every seeded test | each test's own quick count |
//! | `WAVEOPT_LLVM_DIR` | LLVM 22's `bin` | `/usr/lib/llvm-22/bin`; if absent, skip, or fail when `CI` is set |
//! | `WAVEOPT_DXC_DIR` | DXC's `bin` | skip |
//! | `WAVEOPT_OFFLOAD_DIR` | a checkout of offload-test-suite | skip |
//! | `WAVEOPT_PUBLIC_SHADERS` | a folder of compiled shaders | skip |

pub mod check;
pub mod corpus;
pub mod fuzz;
mod generate;
pub mod generic_programs;
pub mod graphs;
pub mod mutation;
mod oracle;
pub mod text_mutation;

use std::ops::Range;

pub use generate::{Config, Memory, Shape, Syntax, batch};
pub use oracle::{Dxc, Llvm, run};

/// The seeds that a test tries: `0..quick`, unless `WAVEOPT_SEEDS` gives a count or a range.
pub fn seeds(quick: u64) -> Range<u64> {
    let Ok(text) = std::env::var("WAVEOPT_SEEDS") else { return 0..quick };
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    match (start.parse(), end.parse()) {
        (Ok(start), Ok(end)) => start..end,
        _ => panic!("WAVEOPT_SEEDS is `{text}`; expected a count such as 1000 or a range such as 40..41"),
    }
}

/// Cuts `seeds` into runs of at most `size`, one for each module given to an oracle.
pub fn chunks(seeds: Range<u64>, size: usize) -> Vec<Range<u64>> {
    let end = seeds.end;
    seeds.step_by(size).map(|start| start..end.min(start + size as u64)).collect()
}

/// Says why a test did less than it could. Bypasses the harness's capture, which hides a passing test's output.
pub fn skip<T>(reason: &str) -> Option<T> {
    use std::io::Write;
    let test = std::thread::current();
    let _ = writeln!(std::io::stderr(), "skipping in {}: {reason}", test.name().unwrap_or("a test"));
    None
}
