//! Entry points, and how the threads of a group map to the lanes of waves.

use super::fault::Trap;
use crate::dxil::{self, Metadata, Traits};
use crate::{Global, Module};

/// The numbers of lanes that a wave can have.
pub const WAVE_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];
/// The most threads in a group.
const LARGEST_GROUP: u64 = 1024;

/// A shader's entry point.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub function: Global,
    pub name: String,
    /// Absent for the stages that have no thread group.
    pub threads: Option<[u32; 3]>,
    /// The least, the greatest and the preferred size of a wave, where the shader says.
    pub wave_sizes: Option<[u32; 3]>,
    /// A hull shader's second function.
    pub patch_constant_function: Option<Global>,
}

/// Those in DXIL's metadata, and the functions with an `"hlsl.shader"` attribute.
pub(super) fn entries(module: &Module, metadata: &Metadata) -> Vec<Entry> {
    let cx = &module.cx;
    let listed = metadata.shaders().map(|(function, entry)| Entry {
        function,
        name: cx.str(entry.name).to_owned(),
        threads: entry.threads(cx),
        wave_sizes: entry.wave_size(cx),
        patch_constant_function: entry.patch_constant_function(cx),
    });
    let marked = cx.functions().filter(|&function| metadata.entry_of(function).is_none()).filter_map(|function| {
        let attribute = |key| cx.string_attr(cx.attrs_of(function), key);
        let numbers = |key, default| {
            let mut parts = attribute(key)?.split(',').map(|part| part.trim().parse().ok());
            Some([(); 3].map(|()| parts.next().flatten().unwrap_or(default)))
        };
        let is_compute = attribute("hlsl.shader")? == "compute";
        Some(Entry {
            function,
            name: cx.global_name(function).to_owned(),
            threads: numbers("hlsl.numthreads", 1).or(is_compute.then_some([1; 3])),
            wave_sizes: numbers("hlsl.wavesize", 0),
            patch_constant_function: None,
        })
    });
    listed.chain(marked).filter(|entry| module.body(entry.function).is_some()).collect()
}

/// Whether any of a module's DXIL operations passes a test.
pub(super) fn uses_op(module: &Module, test: impl Fn(dxil::DxOp) -> bool) -> bool {
    module.bodies().any(|body| body.all_insts().any(|inst| dxil::op_of(&module.cx, body, inst).is_some_and(&test)))
}

impl Entry {
    /// A function that is no shader.
    pub(super) fn plain(module: &Module, function: Global) -> Entry {
        let name = module.cx.global_name(function).to_owned();
        Entry { function, name, threads: None, wave_sizes: None, patch_constant_function: None }
    }

    /// The wave size to run with: `wanted` if the shader allows it.
    pub(super) fn wave_size(&self, wanted: u32) -> u32 {
        match self.wave_sizes {
            Some([least, most, _]) if least != 0 => wanted.clamp(least, most.max(least)),
            _ => wanted,
        }
    }
}

/// The lanes of one run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub threads: [u32; 3],
    /// How many of the group's threads run.
    pub lanes: u32,
    pub wave_size: u32,
    /// Whether each four lanes are a 2 x 2 tile of threads instead of four in a row.
    pub has_square_quads: bool,
}

impl Shape {
    pub(super) fn new(threads: [u32; 3], wave_size: u32, uses_quads: bool) -> Result<Shape, Trap> {
        let [x, y, z] = threads;
        let lanes = u64::from(x).saturating_mul(y.into()).saturating_mul(z.into());
        if !(1..=LARGEST_GROUP).contains(&lanes) {
            return Err(Trap::failed(format!("a group has 1 to {LARGEST_GROUP} threads, not {x} x {y} x {z}")));
        } else if !WAVE_SIZES.contains(&wave_size) {
            return Err(Trap::failed(format!("a wave has 4, 8, 16, 32, 64 or 128 lanes, not {wave_size}")));
        }
        Ok(Shape { threads, lanes: lanes as u32, wave_size, has_square_quads: uses_quads && x % 2 == 0 && y % 2 == 0 })
    }

    /// Shader model 6.6 gives a compute shader square quads once it uses them.
    pub(super) fn uses_quads(module: &Module) -> bool {
        uses_op(module, |op| op.has(Traits::QUAD | Traits::GRADIENT))
    }

    /// A lane's `SV_GroupThreadID`.
    pub(super) fn thread(&self, lane: u32) -> [u32; 3] {
        let [x, y, _] = self.threads;
        let (in_layer, layer) = (lane % (x * y), lane / (x * y));
        if !self.has_square_quads {
            return [in_layer % x, in_layer / x, layer];
        }
        let quad = in_layer / 4;
        [quad % (x / 2) * 2 + (lane & 1), quad / (x / 2) * 2 + (lane >> 1 & 1), layer]
    }
}
