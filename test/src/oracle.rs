//! LLVM's and DXC's tools, as judges of our output.

use std::path::PathBuf;
use std::process::Command;

use crate::{corpus, skip};

/// Runs a tool with `module` in a file as its last argument. Gives what it printed, or why it failed.
pub fn run(command: &mut Command, module: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let path = folder.path().join("input.ll");
    std::fs::write(&path, module).map_err(|error| error.to_string())?;
    let name = command.get_program().display().to_string();
    let output = command.arg(&path).output().map_err(|error| format!("{name}: {error}"))?;
    let printed = String::from_utf8_lossy(&output.stdout).replace("\r\n", "\n");
    if output.status.success() {
        Ok(printed)
    } else {
        Err(format!("{name}: {}\n{}{printed}", output.status, String::from_utf8_lossy(&output.stderr)))
    }
}

/// An installation of LLVM 22.
#[derive(Clone, Debug)]
pub struct Llvm(PathBuf);

impl Llvm {
    /// Looks in `WAVEOPT_LLVM_DIR` or Debian's place. Absence is a skip, except in CI.
    pub fn find() -> Option<Self> {
        if std::env::var_os("WAVEOPT_LLVM_DIR").is_some() {
            return corpus::named_by("WAVEOPT_LLVM_DIR").map(Self);
        }
        let folder = PathBuf::from("/usr/lib/llvm-22/bin");
        if folder.join("lli").exists() {
            return Some(Self(folder));
        }
        assert!(std::env::var_os("CI").is_none(), "CI needs LLVM 22: install it or set WAVEOPT_LLVM_DIR");
        skip("LLVM 22 was not found; set WAVEOPT_LLVM_DIR")
    }

    /// A command for one of its tools.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.0.join(name))
    }

    /// What the module's `main` prints. `lli` verifies the module first.
    pub fn lli(&self, module: &str) -> Result<String, String> {
        run(self.tool("lli").arg("-O0"), module)
    }

    /// The module as `opt -S` prints it, given further arguments.
    pub fn opt(&self, arguments: &[&str], module: &str) -> Result<String, String> {
        run(self.tool("opt").arg("-S").args(arguments), module)
    }

    /// Whether LLVM's verifier accepts the module.
    pub fn verify(&self, module: &str) -> Result<(), String> {
        let mut opt = self.tool("opt");
        if module.contains("target triple = \"dxil-ms-dx\"") {
            // LLVM rejects DXC's own layout string.
            opt.arg("-data-layout=e-p:32:32");
        }
        run(opt.args(["-passes=verify", "-disable-output"]), module).map(drop)
    }
}

/// A build of DXC.
#[derive(Clone, Debug)]
pub struct Dxc(PathBuf);

impl Dxc {
    /// Looks in `WAVEOPT_DXC_DIR`. Absence is a skip.
    pub fn find() -> Option<Self> {
        corpus::named_by("WAVEOPT_DXC_DIR").map(Self)
    }

    /// A command for one of its tools.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.0.join(name))
    }

    /// The module as DXC's `opt -S` prints it, given further arguments.
    pub fn opt(&self, arguments: &[&str], module: &str) -> Result<String, String> {
        run(self.tool("opt").arg("-S").args(arguments), module)
    }

    /// Whether the module is well formed for LLVM 3.7.
    pub fn verify(&self, module: &str) -> Result<(), String> {
        run(self.tool("opt").args(["-verify", "-disable-output"]), module).map(drop)
    }

    /// Whether the validator accepts the module as a finished shader.
    pub fn validate(&self, module: &str) -> Result<(), String> {
        run(&mut self.tool("dxv"), module).map(drop)
    }
}
