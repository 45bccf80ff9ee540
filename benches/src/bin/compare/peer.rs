//! The tools to compare with, and how each spells a pipeline.

use std::fmt;
use std::process::{Command, Stdio};

use waveopt_test::{Dxc, Llvm};

use crate::inputs::{Dialect, Input};

pub enum Peer {
    Llvm(Llvm),
    Dxc(Dxc),
}

impl Peer {
    pub fn installed() -> Vec<Self> {
        Llvm::find().map(Self::Llvm).into_iter().chain(Dxc::find().map(Self::Dxc)).collect()
    }

    pub fn reads(&self, input: &Input) -> bool {
        match self {
            Self::Llvm(_) => input.dialect != Dialect::DxcOnly,
            Self::Dxc(_) => input.dialect != Dialect::Llvm,
        }
    }

    /// Whether the peer runs a pass of this name on an empty module.
    pub fn has(&self, pass: &str) -> bool {
        // These do nothing: the one in a release build of DXC, the others in waveopt.
        if matches!((self, pass), (Self::Dxc(_), "verify" | "hlsl-passes-resume" | "hlsl-passes-pause")) {
            return false;
        }
        let mut command = self.opt(pass);
        command.arg("-disable-output").stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
    }

    pub fn command(&self, input: &Input, pipeline: &str) -> Command {
        let mut command = self.opt(pipeline);
        command.arg(&input.path);
        if matches!(self, Self::Llvm(_)) && input.dialect == Dialect::Dxil {
            // LLVM rejects DXC's own layout string.
            command.arg("-data-layout=e-p:32:32");
        }
        command
    }

    fn opt(&self, pipeline: &str) -> Command {
        let (mut command, arguments) = match self {
            Self::Llvm(llvm) => (llvm.tool("opt"), vec![format!("-passes={pipeline}")]),
            Self::Dxc(dxc) => (dxc.tool("opt"), pipeline.split(',').map(|pass| format!("-{pass}")).collect()),
        };
        if !pipeline.is_empty() {
            command.args(arguments);
        }
        command
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Llvm(_) => "opt-22",
            Self::Dxc(_) => "DXC's opt",
        })
    }
}
