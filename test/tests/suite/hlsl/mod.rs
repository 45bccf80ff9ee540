//! The HLSL emitter, judged by compiling what it writes and running that.

mod kernels;
mod limits;
mod shaders;
mod vulkan;

use waveopt_ir::Module;
use waveopt_ir::dxil::Version;
use waveopt_passes::hlsl::{self, Entry, Hlsl};
use waveopt_test::Dxc;
use waveopt_test::check::parse;

fn module(text: &str) -> Module {
    parse(text).unwrap_or_else(|error| panic!("{error}"))
}

fn emit(module: &Module, model: Option<Version>) -> Result<Hlsl, String> {
    hlsl::emit(module.clone(), model).map_err(|error| error.to_string())
}

/// Compiles one entry point as its bindings say. A warning is an error.
fn compile(dxc: &Dxc, hlsl: &Hlsl, entry: &Entry) -> Result<Module, String> {
    let mut command = dxc.tool("dxc");
    command.args(["-WX", "-T", &entry.profile.replace("5_1", "6_0"), "-E", &entry.name]).args(&entry.flags);
    parse(&waveopt_test::run(&mut command, &hlsl.source)?)
}

/// What DXC makes of a shader's HLSL.
pub fn round_trip(dxc: &Dxc, module: &Module, model: Option<Version>) -> Result<Module, String> {
    let hlsl = emit(module, model)?;
    compile(dxc, &hlsl, &hlsl.bindings.entries[0])
}
