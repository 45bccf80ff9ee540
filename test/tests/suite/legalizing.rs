//! `legalize-dxil`, `dxil-verify` and `always-inline` on generated programs and on compiled shaders.

use std::path::Path;

use waveopt_ir::dxil::{Metadata, Target};
use waveopt_ir::{Module, text};
use waveopt_passes::legalize::verify::verify;
use waveopt_test::check::{Optimized, optimize, parse};
use waveopt_test::{Config, Dxc, Llvm, Memory, Shape, Syntax, batch, chunks, corpus, seeds};

/// Legalizes a module for a model, and checks that the result is legal there.
fn retarget(text: &str, model: &str) -> Result<Optimized, String> {
    let original = parse(text)?;
    let mut module = original.clone();
    model.parse::<Target>().unwrap().apply(&mut module.cx).map_err(|error| error.to_string())?;
    let after = Optimized::new(module, "legalize-dxil,dxil-verify")?;
    Ok(Optimized { before: original, ..after })
}

#[test]
fn generated_vector_programs_become_legal_and_print_the_same() {
    let Some(llvm) = Llvm::find() else { return };
    for chunk in chunks(seeds(16), 10) {
        let syntax = [Syntax::Llvm, Syntax::Dxil][chunk.start as usize / 10 % 2];
        let text = batch(chunk.clone().map(|seed| (Config::vectors(syntax, seed), seed)));
        let expected = llvm.lli(&text).unwrap();
        for model in ["6.0", "6.9"] {
            let checked = retarget(&text, model).and_then(|result| result.prints(&llvm, &expected));
            checked.unwrap_or_else(|error| panic!("seeds {chunk:?} at {model}: {error}"));
        }
    }
}

#[test]
fn generated_shaders_retarget_down_and_up() {
    let (dxc, mut compared, mut all) = (Dxc::find(), 0, 0);
    for seed in seeds(8) {
        let (from, to) = [(9, "6.0"), (9, "6.6"), (9, "6.9"), (0, "6.9"), (6, "6.2")][seed as usize % 5];
        let shape = if seed % 2 == 0 { Shape::Reducible } else { Shape::Acyclic };
        let text = Config { minor: from, lanes: 9, shape, blocks: 5, ..Config::default() }.shader(seed);
        let checked = retarget(&text, to).and_then(|result| {
            dxc.iter().try_for_each(|dxc| dxc.validate(&result.text()))?;
            result.same_behaviour()
        });
        compared += u32::from(checked.unwrap_or_else(|error| panic!("seed {seed}, 6.{from} to {to}: {error}")));
        all += 1;
    }
    assert!(compared * 10 >= all * 8, "only {compared} of {all} could be compared");
}

#[test]
fn inlining_keeps_results_and_lane_sets() {
    let mut inlined = 0;
    for seed in seeds(12) {
        let config = Config { lanes: 0, blocks: 6, memory: Memory::Flat, ..Config::default() };
        let result = optimize(&config.shader(seed), "always-inline,globaldce").unwrap();
        result.same_behaviour().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(result.after.bodies().count(), 1, "seed {seed}");
        inlined += result.count("calls inlined");
    }
    assert!(inlined > 0);
}

/// A chain of functions, each of which calls the next `calls` times.
fn call_chain(depth: usize, calls: usize) -> String {
    let function = |level: usize| {
        let call = |index| format!("  call void @f{}(i32 {index})\n", level + 1);
        let body: String = (0..calls).map(call).collect();
        format!("define internal void @f{level}(i32 %x) alwaysinline {{\n{body}  ret void\n}}\n")
    };
    let functions: String = (0..depth).map(function).collect();
    format!("{functions}declare void @f{depth}(i32)\ndefine void @main() {{\n  call void @f0(i32 0)\n  ret void\n}}\n")
}

#[test]
fn a_deep_chain_is_inlined_once_and_an_explosion_is_refused() {
    let chain = optimize(&call_chain(5_000, 1), "always-inline").unwrap();
    assert_eq!((chain.count("calls inlined"), chain.after.inst_count()), (5_000, 2));
    let error = optimize(&call_chain(200, 2), "always-inline").err().unwrap();
    assert!(error.contains("inlining into @main would add more than 16777216 instructions"), "{error}");
}

fn each_compiled_shader(quick: usize, mut check: impl FnMut(&Path, Module)) {
    let public = corpus::public_shaders().map(|folder| corpus::walk(&folder, "ll")).unwrap_or_default();
    let public = public.into_iter().map(|path| (corpus::read(&path), path)).map(|(text, path)| (path, text));
    for (path, text) in corpus::sample("corpus/shaders/final", quick).into_iter().chain(public) {
        check(&path, parse(&text).unwrap());
    }
}

/// That covers the shader flags, which must come out exactly as DXC declared them.
#[test]
fn what_dxc_compiled_is_valid_and_its_metadata_is_written_back_unchanged() {
    each_compiled_shader(24, |path, mut module| {
        verify(&module, Target::of(&module.cx)).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let before = module.cx.named_metadata.clone();
        Metadata::read(&module.cx).unwrap().write(&mut module.cx);
        assert!(module.cx.named_metadata == before, "{}", path.display());
    });
}

#[test]
fn the_view_table_equals_dxcs() {
    let words = |module: &Module| -> Vec<u64> {
        let cx = &module.cx;
        let array = cx.named_nodes("dx.viewIdState").first().and_then(|&node| cx.node_operands(node)[0].as_const());
        (0..).map_while(|index| cx.as_uint(cx.const_element(array?, index)?)).collect()
    };
    for (path, text) in corpus::modules("corpus/shaders/final") {
        if !text.contains("!dx.viewIdState") || text.len() > 100_000 {
            continue;
        }
        let mut module = parse(&text).unwrap();
        let expected = words(&module);
        module.cx.set_named_nodes("dx.viewIdState", Vec::new());
        assert_eq!(words(&Optimized::new(module, "dxil-finalize").unwrap().after), expected, "{}", path.display());
    }
}

#[test]
fn shaders_with_native_vectors_retarget_to_6_6_and_6_0() {
    let dxc = Dxc::find();
    for (path, text) in corpus::modules("corpus/shaders/final") {
        if !text.contains("!{!\"cs\", i32 6, i32 9}") {
            continue;
        }
        for model in ["6.6", "6.0"] {
            let checked = retarget(&text, model).and_then(|result| {
                assert!(!text::print(&result.after).contains(" x float> %"), "a vector is left");
                dxc.iter().try_for_each(|dxc| dxc.validate(&result.text()))?;
                result.same_behaviour()
            });
            assert_eq!(checked, Ok(true), "{} at {model}", path.display());
        }
    }
}
