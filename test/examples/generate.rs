//! Writes generated programs to a folder, for tools that read files.
//!
//! ```text
//! WAVEOPT_SEEDS=1000 cargo run -p waveopt-test --example generate -- programs|vectors|shaders FOLDER
//! ```
//!
//! A file of programs has fifty, in the dialects by turns. A file is named after its first seed.

use std::path::Path;

use waveopt_test::{Config, Syntax, batch, chunks, seeds};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (size, folder) = match &arguments[..] {
        [kind, folder] if kind == "programs" || kind == "vectors" => (50, Path::new(folder)),
        [kind, folder] if kind == "shaders" => (1, Path::new(folder)),
        _ => return Err("usage: generate programs|vectors|shaders FOLDER".into()),
    };
    std::fs::create_dir_all(folder)?;
    for (chunk, syntax) in chunks(seeds(100), size).into_iter().zip([Syntax::Llvm, Syntax::Dxil].into_iter().cycle()) {
        let first = chunk.start;
        let text = match size {
            1 => Config::mixed(Syntax::Dxil, first).shader(first),
            _ if arguments[0] == "vectors" => batch(chunk.map(|seed| (Config::vectors(syntax, seed), seed))),
            _ => batch(chunk.map(|seed| (Config::mixed(syntax, seed), seed))),
        };
        std::fs::write(folder.join(format!("{first}.ll")), text)?;
    }
    Ok(())
}
