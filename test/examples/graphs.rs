//! Writes each family of control-flow graphs at the given sizes, to time waveopt and its peers on the same files.
//!
//! `cargo run -p waveopt-test --example graphs -- DIR 1000 10000` writes `DIR/Ladder-Phis-1000.ll` and so on.

use std::error::Error;
use std::path::PathBuf;

use waveopt_test::graphs::{Family, Values};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().ok_or("usage: graphs DIR BLOCKS...")?);
    std::fs::create_dir_all(&folder)?;
    for blocks in arguments {
        let blocks = blocks.parse().ok().filter(|&blocks| blocks >= 4).ok_or("a graph has at least 4 blocks")?;
        for family in Family::ALL {
            for values in [Values::Dominating, Values::Phis] {
                let path = folder.join(format!("{family:?}-{values:?}-{blocks}.ll"));
                std::fs::write(path, family.graph(blocks, 1).module(values))?;
            }
        }
    }
    Ok(())
}
