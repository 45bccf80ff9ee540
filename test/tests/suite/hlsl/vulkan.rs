//! A second opinion that needs no DXC: glslang compiles the HLSL, and Mesa's lavapipe runs it on the CPU.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use waveopt_passes::hlsl::{Entry, Hlsl};
use waveopt_test::{corpus, skip};

/// Vulkan has one row of bindings, so each class of registers starts at a place of its own.
const CLASSES: [(char, &str, u32); 3] = [('t', "--stb", 0), ('u', "--suavb", 32), ('b', "--scb", 64)];

pub struct Vulkan {
    driver: PathBuf,
    runner: PathBuf,
}

fn succeed(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(()) } else { Err(format!("{command:?}: {}\n{printed}", output.status)) }
}

impl Vulkan {
    /// Absence is a skip, except in CI.
    pub fn find() -> Option<&'static Vulkan> {
        static FOUND: OnceLock<Result<Vulkan, String>> = OnceLock::new();
        match FOUND.get_or_init(Vulkan::build) {
            Ok(vulkan) => Some(vulkan),
            Err(cause) => {
                assert!(std::env::var_os("CI").is_none(), "CI needs glslang, lavapipe and Vulkan's headers: {cause}");
                skip(cause)
            }
        }
    }

    fn build() -> Result<Vulkan, String> {
        succeed(Command::new("glslangValidator").arg("--version"))?;
        let drivers = Path::new("/usr/share/vulkan/icd.d").read_dir().into_iter().flatten().flatten();
        let driver = drivers.map(|entry| entry.path()).find(|path| path.to_string_lossy().contains("lvp_icd"));
        let runner = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dispatch");
        let source = corpus::repository().join("test/tests/suite/hlsl/dispatch.c");
        succeed(Command::new("cc").arg(source).arg("-lvulkan").arg("-o").arg(&runner))?;
        Ok(Vulkan { driver: driver.ok_or("lavapipe was not found")?, runner })
    }

    /// Runs one group. There is a buffer for each resource of the entry point.
    pub fn run(&self, hlsl: &Hlsl, entry: &Entry, buffers: &[Vec<u8>]) -> Result<Vec<Vec<u8>>, String> {
        let folder = tempfile::tempdir().unwrap();
        let (source, binary) = (folder.path().join("kernel.hlsl"), folder.path().join("kernel.spv"));
        std::fs::write(&source, &hlsl.source).unwrap();
        let mut compiler = Command::new("glslangValidator");
        compiler.args(["-V", "-D", "-Od", "--hlsl-iomap", "-S", "comp", "-e", &entry.name]);
        for (_, option, first) in CLASSES {
            compiler.args([option, &first.to_string()]);
        }
        succeed(compiler.arg("-o").arg(&binary).arg(source))?;
        let mut runner = Command::new(&self.runner);
        runner.env("VK_ICD_FILENAMES", &self.driver).env("MESA_SHADER_CACHE_DISABLE", "true");
        runner.arg(binary).arg(&entry.name);
        let path = |index: usize| folder.path().join(index.to_string());
        for (index, (resource, bytes)) in entry.resources.iter().zip(buffers).enumerate() {
            let (class, _, first) = CLASSES.into_iter().find(|class| class.0 == resource.class).unwrap();
            std::fs::write(path(index), bytes).unwrap();
            runner.arg(class.to_string()).arg((first + resource.register).to_string()).arg(path(index));
        }
        succeed(&mut runner)?;
        Ok((0..buffers.len()).map(|index| std::fs::read(path(index)).unwrap()).collect())
    }
}
