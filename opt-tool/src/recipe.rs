//! The arguments that say which passes to run, shared by every command that runs some.

use std::path::Path;

use waveopt_ir::Module;
use waveopt_ir::dxil::{BadShaderModel, Stage, Target, Version};
use waveopt_passes::hlsl::MODEL_5_1;
use waveopt_passes::manager::{Pipeline, Registry, RunError};

use crate::error::Error;
use crate::input;

#[derive(clap::Args)]
pub struct RecipeArgs {
    /// The passes to run, as in a,b<option;key=value>
    #[arg(short, long, value_name = "PIPELINE")]
    passes: Vec<String>,
    /// Compile for this model, as in 6.6, and rewrite the module's version to match; HLSL also has 5.1
    #[arg(long, value_name = "MODEL", value_parser = parse_model)]
    shader_model: Option<Target>,
    /// Where `arguments::respell` puts a switch such as -scalarize-load-store.
    #[arg(long, hide = true)]
    pass_switch: Vec<String>,
}

/// What to do to each module.
pub struct Recipe {
    pub pipeline: Pipeline,
    pub target: Option<Target>,
}

fn parse_model(text: &str) -> Result<Target, BadShaderModel> {
    let old = |stage| Target { stage, model: MODEL_5_1 };
    match text.replace('.', "_").strip_suffix("5_1") {
        Some("") => Ok(old(None)),
        Some(prefix) if let Some(stage) = prefix.strip_suffix('_').and_then(Stage::from_prefix) => Ok(old(Some(stage))),
        _ => text.parse(),
    }
}

impl RecipeArgs {
    /// Shader model 5.1, if it was asked for. DXIL has no such model, so the passes then work for 6.0.
    pub fn model_before_dxil(&self) -> Option<Version> {
        self.shader_model.map(|target| target.model).filter(|&model| model == MODEL_5_1)
    }

    pub fn read(&self, registry: &Registry) -> Result<Recipe, Error> {
        match self.model_before_dxil() {
            Some(model) => Err(Error::new(format!("shader model {model} is only for -emit=hlsl; DXIL starts at 6.0"))),
            None => self.read_for_hlsl(registry),
        }
    }

    pub fn read_for_hlsl(&self, registry: &Registry) -> Result<Recipe, Error> {
        let parts = self.passes.iter().map(|text| Pipeline::parse(text, registry)).collect::<Result<Vec<_>, _>>()?;
        let mut pipeline: Pipeline = parts.iter().flat_map(Pipeline::steps).cloned().collect();
        for switch in &self.pass_switch {
            let (name, value) =
                switch.split_once('=').map_or((switch.as_str(), None), |(name, value)| (name, Some(value)));
            pipeline.set_switch(name, value).map_err(Error::because(format!("-{name}")))?;
        }
        let as_dxil = |target: Target| Target { model: target.model.max(Target::default().model), ..target };
        Ok(Recipe { pipeline, target: self.shader_model.map(as_dxil) })
    }
}

impl Recipe {
    /// Reads and verifies a module, and gives it the target.
    pub fn load(&self, file: &Path) -> Result<Module, Error> {
        let mut module = input::load(file)?;
        self.retarget(file, &mut module)?;
        Ok(module)
    }

    /// Applies `-shader-model` to the module of `file`.
    pub fn retarget(&self, file: &Path, module: &mut Module) -> Result<(), Error> {
        let Some(target) = self.target else { return Ok(()) };
        target.apply(&mut module.cx).map(drop).map_err(Error::because(input::name(file)))
    }

    /// The argument that asks for the target.
    pub fn target_argument(&self) -> Option<String> {
        self.target.map(|target| format!("-shader-model={target}"))
    }

    /// Reports a failure on `file`. For a bug, that includes the command which shrinks the file.
    pub fn explain(&self, file: &Path, error: &RunError) -> Error {
        let mut message = format!("{}: {}", input::name(file), error.to_string().trim_end());
        if error.is_internal() {
            let pipeline: Pipeline = self.pipeline.steps()[..=error.step].iter().cloned().collect();
            let (preface, file) = match input::name(file) {
                _ if input::is_stdin(file) => (", save it as input.ll and", "input.ll".to_owned()),
                name if name.starts_with('-') => (",", format!("./{name}")),
                name => (",", name),
            };
            let program =
                std::env::args_os().next().map_or("waveopt".into(), |name| name.to_string_lossy().into_owned());
            let words = [program, "reduce".to_owned(), file, format!("-passes={pipeline}")];
            let command = command_line(words.into_iter().chain(self.target_argument()));
            message += &format!("\nThis is a bug in the pass. To shrink the input to a small case{preface} run:\n");
            message += &format!("  {command} -o reduced.ll");
        }
        Error::Message(message)
    }
}

/// `words` as one line that the platform's shell reads back as they are.
pub fn command_line(words: impl IntoIterator<Item = String>) -> String {
    words.into_iter().map(|word| quote(&word)).collect::<Vec<_>>().join(" ")
}

fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./=,:+".contains(c) || (cfg!(windows) && c == '\\');
    match word {
        _ if word.chars().all(is_plain) => word.to_owned(),
        // A Windows path cannot hold a double quote, and neither can a pipeline.
        _ if cfg!(windows) => format!("\"{word}\""),
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
