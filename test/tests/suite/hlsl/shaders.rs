//! DXIL shaders become HLSL that DXC compiles to the same shader.

use rayon::prelude::*;
use waveopt_ir::Module;
use waveopt_ir::dxil::{Metadata, Stage, Target};
use waveopt_ir::exec::{EquivOptions, Verdict, equiv};
use waveopt_test::{Config, Dxc, corpus, seeds};

use super::{emit, module, round_trip};

/// All that the pipeline and the neighbouring stages see of a shader.
fn interface(module: &Module) -> String {
    let (cx, metadata) = (&module.cx, Metadata::read(&module.cx).unwrap());
    let signatures = &metadata.entries[0].signatures;
    let elements = signatures.inputs.iter().chain(&signatures.outputs).map(|it| {
        let place = (it.rows, it.columns, it.start_row, it.start_column);
        format!("{} {:?} {:?} {:?} {place:?}\n", cx.str(it.name), it.indices, it.component_type, it.interpolation)
    });
    let resources =
        metadata.resources.iter().map(|it| format!("{:?} {:?} {:?}\n", it.binding(), it.kind, it.stride(cx)));
    elements.chain(resources).collect()
}

/// Whether `equiv` could tell that they are the same. A difference is an error.
fn is_same(first: &Module, second: &Module) -> Result<bool, String> {
    match equiv(first, second, &EquivOptions { runs: 2, step_limit: 2_000_000, ..EquivOptions::default() }).verdict {
        Verdict::Same => Ok(true),
        Verdict::Unknown(_) => Ok(false),
        Verdict::Different(difference) => Err(difference.to_string()),
    }
}

#[test]
fn compiled_shaders_survive_a_round_trip() {
    let Some(dxc) = Dxc::find() else { return };
    let check = |(path, text): &(std::path::PathBuf, String)| {
        let first = module(text);
        if !matches!(Target::of(&first.cx).stage, Some(Stage::Compute | Stage::Vertex | Stage::Pixel)) {
            assert!(emit(&first, None).is_err(), "{}", path.display());
            return None;
        }
        let second = round_trip(&dxc, &first, None).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert_eq!(interface(&first), interface(&second), "{}", path.display());
        Some(is_same(&first, &second).unwrap_or_else(|error| panic!("{}: {error}", path.display())))
    };
    let verdicts: Vec<bool> = corpus::sample("corpus/shaders/final", 10).par_iter().filter_map(check).collect();
    assert!(verdicts.iter().filter(|&&is_same| is_same).count() * 3 >= verdicts.len() * 2, "{verdicts:?}");
}

#[test]
fn generated_shaders_survive_a_round_trip() {
    let Some(dxc) = Dxc::find() else { return };
    let check = |seed| {
        let first = module(&Config::finished().shader(seed));
        let verdict = round_trip(&dxc, &first, None).and_then(|second| is_same(&first, &second));
        verdict.unwrap_or_else(|error| panic!("seed {seed}: {error}"))
    };
    let verdicts: Vec<bool> = seeds(6).into_par_iter().map(check).collect();
    assert!(verdicts.iter().filter(|&&is_same| is_same).count() * 2 >= verdicts.len(), "{verdicts:?}");
}

#[test]
fn a_signature_that_was_packed_tightly_asks_for_that_again() {
    let pixel = corpus::read(&corpus::repository().join("test/container/Inputs/pixel.ll"));
    let flags = |places: [(u32, u32); 3]| {
        let element = |(id, (columns, (row, column)))| {
            format!(
                "!{{i32 {id}, !\"{}\", i8 9, i8 0, !10, i8 2, i32 1, i8 {columns}, i32 {row}, i8 {column}, null}}",
                ["A", "B", "C"][id]
            )
        };
        let elements: Vec<String> = [2, 1, 2].into_iter().zip(places).enumerate().map(element).collect();
        let first = module(&pixel.replace("!6 = !{!8}", &format!("!6 = !{{{}}}", elements.join(", "))));
        if let Some(dxc) = Dxc::find() {
            assert_eq!(interface(&first), interface(&round_trip(&dxc, &first, None).unwrap()));
        }
        emit(&first, None).unwrap().bindings.entries.remove(0).flags
    };
    assert_eq!(flags([(0, 0), (0, 2), (1, 0)]), [""; 0]);
    assert_eq!(flags([(0, 0), (1, 0), (0, 2)]), ["-pack-optimized"]);
}

#[test]
fn an_array_of_structs_keeps_its_registers() {
    let Some(dxc) = Dxc::find() else { return };
    let first = module(&corpus::read(&corpus::repository().join("test/hlsl/pixel.ll")));
    let second = round_trip(&dxc, &first, None).unwrap();
    assert_eq!(interface(&first), interface(&second));
    assert_eq!(is_same(&first, &second), Ok(true));
}

#[test]
fn the_atomics_of_dxil_order_nothing() {
    let atomics = "  atomicrmw add i32 addrspace(3)* @shared, i32 1 seq_cst
        cmpxchg i32 addrspace(3)* @shared, i32 1, i32 2 seq_cst seq_cst
        ret void";
    let compute = corpus::read(&corpus::repository().join("test/container/Inputs/compute.ll"));
    let text = compute.replace("  ret void", atomics) + "@shared = addrspace(3) global i32 undef";
    let source = emit(&module(&text), None).unwrap().source;
    assert!(source.contains("InterlockedCompareExchange(") && !source.contains("Barrier"), "{source}");
}
