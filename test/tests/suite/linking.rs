//! The linker, on programs that are cut in two and on libraries that DXC has linked too.

use waveopt_ir::dxil::Target;
use waveopt_ir::{Linkage, Module, verify};
use waveopt_passes::legalize;
use waveopt_passes::link::{Library, Options, link};
use waveopt_passes::manager::{Findings, Registry};
use waveopt_test::check::{Optimized, parse};
use waveopt_test::{Config, Dxc, Llvm, Syntax, batch, chunks, corpus, seeds};

/// The library that defines every other global of a program, from the first or from the second, and declares the rest.
fn half(program: &str, parity: usize) -> Library {
    let mut module = parse(program).unwrap();
    for (index, global) in module.cx.globals().enumerate().collect::<Vec<_>>() {
        module.cx.global_mut(global).linkage = Linkage::External;
        if index % 2 != parity {
            module.take_body(global);
            module.cx.global_mut(global).variable_mut().into_iter().for_each(|variable| variable.initializer = None);
        }
    }
    Library { name: format!("half{parity}.ll"), module }
}

fn linked(libraries: &[Library], target: Option<Target>, reference: Module) -> Result<Optimized, String> {
    let options = Options { entry: Some("main".into()), target };
    let after = link(libraries, &options, &Registry::builtin()).map_err(|error| error.to_string())?;
    verify::verify(&after).map_err(|errors| errors.to_string())?;
    Ok(Optimized { before: reference, after, findings: Findings::default() })
}

#[test]
fn a_program_cut_in_two_prints_the_same_once_linked() {
    let Some(llvm) = Llvm::find() else { return };
    for (chunk, syntax) in chunks(seeds(12), 6).into_iter().zip([Syntax::Llvm, Syntax::Dxil].into_iter().cycle()) {
        let text = batch(chunk.clone().map(|seed| (Config::mixed(syntax, seed), seed)));
        let (halves, expected) = ([half(&text, 0), half(&text, 1)], llvm.lli(&text).unwrap());
        for target in [None, Some(Target::model(0))] {
            let checked =
                linked(&halves, target, parse(&text).unwrap()).and_then(|result| result.prints(&llvm, &expected));
            checked.unwrap_or_else(|error| panic!("seeds {chunk:?} for {target:?}: {error}"));
        }
    }
}

#[test]
fn library_pairs_link_to_valid_shaders_that_behave_like_dxcs() {
    let dxc = Dxc::find();
    for (path, reference) in corpus::modules("corpus/shaders/link") {
        let name = path.file_stem().unwrap().to_string_lossy();
        let Some((pair, profile)) = name.split_once(".linked-") else { continue };
        let library = |part| {
            let name = format!("{pair}.{part}.ll");
            Library { module: parse(&corpus::read(&path.with_file_name(&name))).unwrap(), name }
        };
        let target: Target = profile.parse().unwrap();
        let checked = linked(&["a", "b"].map(library), Some(target), parse(&reference).unwrap()).and_then(|result| {
            let text = result.text();
            assert_eq!(text.contains(" x float> %"), target.has_native_vectors(), "vectors in {name}");
            legalize::verify::verify(&result.after, target).map_err(|error| error.to_string())?;
            dxc.iter().try_for_each(|dxc| dxc.validate(&text))?;
            result.same_behaviour()
        });
        assert_eq!(checked, Ok(true), "{name}");
    }
}
