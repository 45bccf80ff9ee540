//! The entry points of a module: DXIL's shader, or its plain kernels.

use waveopt_ir::dxil::{self, EntryPoint, Kernel, Metadata, Stage, Target};
use waveopt_ir::text::global_text;
use waveopt_ir::{Context, Global, Module, Type};

use super::Error;

pub(super) struct Shader {
    pub function: Global,
    pub name: String,
    pub stage: Stage,
    pub threads: Option<[u32; 3]>,
    /// The least, the most and the preferred. The last two may be zero.
    pub wave_size: Option<[u32; 3]>,
    pub interface: Interface,
}

/// How a shader gets its inputs.
pub(super) enum Interface {
    Dxil(EntryPoint),
    Kernel(Kernel),
}

pub(super) fn find(module: &Module, metadata: &Metadata) -> Result<Vec<Shader>, Error> {
    let cx = &module.cx;
    if dxil::is_high_level(cx) {
        return Err(Error::new("DXC's high-level IR has no HLSL form; compile the shader to DXIL"));
    }
    let refuse = |function, stage: &str| {
        let name = global_text(cx, function);
        Err(Error::new(format!("{name} is a {stage} shader; only compute, vertex and pixel shaders become HLSL")))
    };
    let mut shaders = Vec::new();
    for (function, entry) in metadata.shaders() {
        let stage = match entry.stage(cx) {
            Some(stage @ (Stage::Compute | Stage::Vertex | Stage::Pixel)) => stage,
            other => return refuse(function, other.map_or("stageless", Stage::name)),
        };
        let (threads, wave_size) = (entry.threads(cx), entry.wave_size(cx));
        let name = cx.str(entry.name).to_owned();
        shaders.push(Shader { function, name, stage, threads, wave_size, interface: Interface::Dxil(entry.clone()) });
    }
    if Target::of(cx).is_library() {
        return Err(Error::new("a library has no HLSL form; make a shader of it with `waveopt link -entry=NAME`"));
    }
    for function in module.defined_functions() {
        match cx.string_attr(cx.attrs_of(function), "hlsl.shader") {
            Some(stage) if stage != "compute" && metadata.entry_of(function).is_none() => {
                return refuse(function, &format!("plain {}", stage.escape_debug()));
            }
            _ => {}
        }
    }
    for kernel in dxil::kernels(module, metadata) {
        let function = kernel.function;
        shaders.push(Shader {
            function,
            name: cx.global_name(function).to_owned(),
            stage: Stage::Compute,
            threads: numbers(cx, function, "hlsl.numthreads", 1)?.or(Some([1; 3])),
            wave_size: numbers(cx, function, "hlsl.wavesize", 0)?,
            interface: Interface::Kernel(kernel),
        });
    }
    shaders.iter().try_for_each(|shader| shader.check(module))?;
    if shaders.is_empty() {
        return Err(Error::new("the module has no shader: no dx.entryPoints, and no \"hlsl.shader\"=\"compute\""));
    }
    Ok(shaders)
}

/// An attribute such as `"8,8,1"`.
fn numbers(cx: &Context, function: Global, key: &str, default: u32) -> Result<Option<[u32; 3]>, Error> {
    let Some(text) = cx.string_attr(cx.attrs_of(function), key) else { return Ok(None) };
    match text.split(',').map(|part| part.trim().parse()).collect::<Result<Vec<u32>, _>>() {
        Ok(given) if given.len() <= 3 => Ok(Some([0, 1, 2].map(|index| given.get(index).copied().unwrap_or(default)))),
        _ => Err(Error::new(format!("\"{key}\" of {} is {text:?}, not three numbers", global_text(cx, function)))),
    }
}

impl Shader {
    pub fn kernel(&self) -> Option<&Kernel> {
        if let Interface::Kernel(kernel) = &self.interface { Some(kernel) } else { None }
    }

    fn check(&self, module: &Module) -> Result<(), Error> {
        let cx = &module.cx;
        let ty = cx.as_function(cx.global(self.function).value_type);
        let fits = |[x, y, z]: [u32; 3]| z <= 64 && (1..=1024).contains(&x.saturating_mul(y).saturating_mul(z));
        let problem = match (ty.filter(|_| module.body(self.function).is_some()), &self.interface) {
            (None, _) => "has no body",
            (Some(ty), _) if ty.result != Type::VOID => "returns a value",
            (Some(ty), Interface::Dxil(_)) if !ty.params.is_empty() => "has parameters, which DXIL does not allow",
            _ if self.stage == Stage::Compute && !self.threads.is_some_and(fits) => {
                "needs a group of 1 to 1024 threads, at most 64 deep"
            }
            _ => return Ok(()),
        };
        Err(Error::new(format!("the shader {} {problem}", global_text(cx, self.function))))
    }
}
