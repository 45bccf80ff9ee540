//! The tools and features that waveopt offers to RUN lines. `test/lit.cfg.py` offers the same to LLVM's lit.

use std::env;
use std::path::{Path, PathBuf};

use waveopt_filecheck::runner::Config;

const DEFAULT_LLVM_DIR: &str = "/usr/lib/llvm-22/bin";
/// DXC's tests name the DXIL version that they need.
const NEWEST_DXIL_MINOR: u32 = 10;

/// The settings for tests that run the executable at `waveopt`.
pub fn config(waveopt: &Path) -> Config {
    let mut config = Config::default();
    config.programs.extend(["waveopt", "opt"].map(|name| (name.to_owned(), waveopt.to_owned())));
    let aliases = ["%waveopt", "%opt", "%opt-exe", "%dxopt"];
    config.substitutions.extend(aliases.map(|name| (name.to_owned(), "waveopt".to_owned())));
    config.features.extend((0..=NEWEST_DXIL_MINOR).map(|minor| (format!("dxil-1-{minor}"), true)));

    let llvm = env::var_os("WAVEOPT_LLVM_DIR").unwrap_or(DEFAULT_LLVM_DIR.into());
    offer(&mut config, "llvm", Some(llvm.into()), &[("%lli", "lli"), ("%llvm-opt", "opt")]);
    offer(&mut config, "dxc", env::var_os("WAVEOPT_DXC_DIR").map(PathBuf::from), &[("%dxc", "dxc"), ("%dxv", "dxv")]);
    config
}

/// Names each of `tools`, and makes `feature` present if `folder` has them all.
fn offer(config: &mut Config, feature: &str, folder: Option<PathBuf>, tools: &[(&str, &str)]) {
    let folder = folder.and_then(|folder| std::path::absolute(folder).ok());
    let mut is_present = true;
    for (name, tool) in tools {
        let file = format!("{tool}{}", env::consts::EXE_SUFFIX);
        let places = folder.iter().flat_map(|folder| [folder.join(&file), folder.join("bin").join(&file)]);
        match places.into_iter().find(|path| path.is_file()) {
            Some(path) => _ = config.substitutions.insert((*name).to_owned(), path.display().to_string()),
            None => is_present = false,
        }
    }
    config.features.insert(feature.to_owned(), is_present);
}
