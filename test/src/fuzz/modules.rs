//! Modules as text, and the passes on them.

use std::hash::{DefaultHasher, Hash, Hasher};

use waveopt_ir::{Module, text, verify};
use waveopt_passes::manager::observers::VerifyEach;
use waveopt_passes::manager::{OptionValue, PassManager, Pipeline, Registry};

use super::Outcome;

const NAME: &str = "input.ll";

/// Reads and verifies text. A valid module must print as text that is valid and prints the same again.
pub fn text_input(bytes: &[u8]) -> Outcome {
    let module = match read(bytes) {
        Ok(module) => module,
        Err(outcome) => return outcome,
    };
    let printed = text::print(&module);
    let again = crate::check::parse(&printed).unwrap_or_else(|error| panic!("{error}\nin the printed text\n{printed}"));
    let reprinted = text::print(&again);
    assert!(reprinted == printed, "printing does not settle\n{printed}\nbecame\n{reprinted}");
    Outcome::Valid
}

/// Runs a few passes on text that is a valid module. A hash of the text picks them, so each input has its own.
pub fn passes(bytes: &[u8]) -> Outcome {
    let module = match read(bytes) {
        Ok(module) => module,
        Err(outcome) => return outcome,
    };
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let pipeline = some_pipeline(&mut fastrand::Rng::with_seed(hasher.finish()));
    run_passes(module, &pipeline).unwrap_or_else(|fault| panic!("-passes={pipeline}: {fault}"))
}

/// Runs a pipeline on a valid module. A pass may refuse it; the error is a bug in a pass.
pub fn run_passes(mut module: Module, pipeline: &str) -> Result<Outcome, String> {
    let pipeline = Pipeline::parse(pipeline, &Registry::builtin()).map_err(|error| error.to_string())?;
    let mut verifier = VerifyEach;
    match PassManager::new(&pipeline).remarks(true).observe(&mut verifier).run(&mut module) {
        Err(error) if error.is_internal() => Err(error.to_string()),
        Err(_) => Ok(Outcome::Invalid),
        Ok(_) => crate::check::parse(&text::print(&module)).map(|_| Outcome::Valid),
    }
}

fn read(bytes: &[u8]) -> Result<Module, Outcome> {
    let module = text::parse(bytes, NAME).map_err(|error| {
        assert!(error.line > 0 && error.column > 0 && !error.message.is_empty(), "an error names no place: {error}");
        Outcome::Unreadable
    })?;
    verify::verify(&module).map_err(|errors| {
        assert!(text::locate(bytes, NAME, &errors).is_some(), "no place was found for {errors}");
        Outcome::Invalid
    })?;
    Ok(module)
}

fn some_pipeline(random: &mut fastrand::Rng) -> String {
    let registry = Registry::builtin();
    let steps = (0..random.usize(1..=6)).map(|_| {
        let pass = random.choice(registry.passes()).expect("there are passes");
        let flags = pass.options.iter().filter(|option| matches!(option.default, OptionValue::Flag(_)));
        let flags: Vec<_> = flags.map(|flag| format!("{}={}", flag.name, random.bool())).collect();
        if flags.is_empty() { pass.name.to_owned() } else { format!("{}<{}>", pass.name, flags.join(";")) }
    });
    steps.collect::<Vec<_>>().join(",")
}
