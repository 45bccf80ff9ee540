//! The modules to time.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use waveopt_benches::{Layout, module, shapes};
use waveopt_test::{Syntax, corpus};

use crate::Result;

const CORPUS: [&str; 3] = ["corpus/llvm", "corpus/shaders/final", "corpus/shaders/before"];

pub struct Input {
    pub name: String,
    pub path: PathBuf,
    pub bytes: u64,
    pub dialect: Dialect,
    /// Whether it defines a function, without which most passes have nothing to look at.
    pub has_code: bool,
    /// The pass that DXC was about to run on it.
    pub comes_before: Option<String>,
}

/// Which peers can read a module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Only LLVM.
    Llvm,
    /// DXC, and LLVM if it is given another data layout.
    Dxil,
    /// Only DXC: its modules between passes, and generated ones that LLVM gets in its own dialect.
    DxcOnly,
}

/// `files` if there are any; otherwise the corpus, and modules generated into `scratch`.
pub fn gather(files: &[PathBuf], scratch: &Path, largest_kb: usize) -> Result<Vec<Input>> {
    let mut paths = files.to_vec();
    if files.is_empty() {
        paths.extend(CORPUS.into_iter().filter_map(corpus::shared).flat_map(|folder| corpus::walk(&folder, "ll")));
        // A child starts with its parent's peak memory as its own, so this process must stay small.
        let folder = scratch.join("generated");
        let mut generator = Command::new(std::env::current_exe()?);
        if !generator.arg(format!("--largest={largest_kb}")).arg("--generate").arg(&folder).status()?.success() {
            return Err("cannot generate the modules".into());
        }
        paths.extend(corpus::walk(&folder, "ll"));
    }
    let mut inputs = paths.into_iter().map(describe).collect::<Result<Vec<_>>>()?;
    inputs.sort_by_key(|input| input.bytes);
    Ok(inputs)
}

fn describe(path: PathBuf) -> Result<Input> {
    let bytes = path.metadata().map_err(|error| format!("{}: {error}", path.display()))?.len();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let has_line = |start: &[u8]| -> Result<bool> {
        // A line may be most of a huge file, and this process must stay small.
        let (mut file, mut line) = (BufReader::new(File::open(&path)?), Vec::new());
        while (&mut file).take(start.len() as u64).read_until(b'\n', &mut line)? > 0 && line != start {
            if !line.ends_with(b"\n") {
                file.skip_until(b'\n')?;
            }
            line.clear();
        }
        Ok(line == start)
    };
    let folder = |up| path.ancestors().nth(up).and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let comes_before = (folder(2) == "before").then(|| folder(1).into_owned());
    let dialect = match stem.starts_with("dxil-") || comes_before.is_some() {
        true => Dialect::DxcOnly,
        false if has_line(b"target triple = \"dxil-ms-dx\"")? => Dialect::Dxil,
        false => Dialect::Llvm,
    };
    let has_code = has_line(b"define ")?;
    Ok(Input { name: format!("{}/{stem}", folder(1)), path, bytes, dialect, has_code, comes_before })
}

/// Writes modules of 10 KB, 100 KB and so on, in both dialects and both layouts, and from 1 MB on in each odd shape.
pub fn generate(folder: &Path, largest_kb: usize) -> Result<()> {
    fs::create_dir_all(folder)?;
    for kb in std::iter::successors(Some(10), |kb| Some(kb * 10)).take_while(|&kb| kb <= largest_kb) {
        for (shape, text) in (kb >= 1000).then(|| shapes(kb * 1000)).into_iter().flatten() {
            fs::write(folder.join(format!("llvm-{shape}-{kb}k.ll")), text)?;
        }
        for (syntax, dialect) in [(Syntax::Llvm, "llvm"), (Syntax::Dxil, "dxil")] {
            for (layout, functions) in [(Layout::ManyFunctions, "many"), (Layout::OneFunction, "one")] {
                fs::write(folder.join(format!("{dialect}-{functions}-{kb}k.ll")), module(syntax, layout, kb * 1000))?;
            }
        }
    }
    Ok(())
}
