//! The one way in: every command reads its modules here, and their kind is told from their content.

use std::io::Read;
use std::path::{Path, PathBuf};

use waveopt_filecheck::walk::files_below;
use waveopt_ir::dxil::container::{self, Container};
use waveopt_ir::{Module, bitcode, text};

use crate::error::Error;

/// The files that a folder contributes.
const EXTENSIONS: [&str; 5] = ["ll", "bc", "dxil", "dxo", "cso"];

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages name an input.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The bytes of a file, or of stdin for `-`.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read =
        if is_stdin(path) { std::io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) };
    read.map_err(|error| Error::new(format!("cannot read {}: {error}", name(path))))
}

/// Where a module came from, for writing it.
#[derive(Default)]
pub struct Source {
    /// How messages name it.
    pub name: String,
    /// What its container holds besides it. Empty for text and bitcode.
    pub container: Container,
}

/// Reads, parses and verifies a module.
pub fn load(path: &Path) -> Result<Module, Error> {
    Ok(load_with_source(path)?.0)
}

pub fn load_with_source(path: &Path) -> Result<(Module, Source), Error> {
    let bytes = read(path)?;
    let (module, source) = parse_with_source(&name(path), &bytes)?;
    verify(&source.name, Some(&bytes), &module)?;
    Ok((module, source))
}

/// Builds the module that `bytes` hold, whatever their kind.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Module, Error> {
    Ok(parse_with_source(name, bytes)?.0)
}

pub fn parse_with_source(name: &str, bytes: &[u8]) -> Result<(Module, Source), Error> {
    let (module, container) = if container::is_container(bytes) {
        container::read(bytes).map_err(Error::because(name))?
    } else {
        (parse_module(name, bytes)?, Container::default())
    };
    Ok((module, Source { name: name.to_owned(), container }))
}

fn parse_module(name: &str, bytes: &[u8]) -> Result<Module, Error> {
    let refuse = |what: &str| Err(Error::new(format!("{name} is {what}")));
    match bytes {
        [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => {
            refuse("SPIR-V, not LLVM IR or DXIL; compile the shader without -spirv")
        }
        _ if bytes.starts_with(b"Microsoft C/C++ MSF") => {
            refuse("a PDB, not a shader; pass the container that it describes")
        }
        _ if bitcode::is_bitcode(bytes) => bitcode::read(bytes).map_err(Error::because(name)),
        _ => text::parse(bytes, name).or_else(|error| match source_language(bytes) {
            Some(what) => refuse(what),
            None => Err(Error::Rendered(error.to_string())),
        }),
    }
}

/// What text that failed to parse is instead, if its lines start as no line of IR can.
fn source_language(bytes: &[u8]) -> Option<&'static str> {
    const SAMPLE_BYTES: usize = 64 * 1024;
    const IR: &[&str] = &["define ", "declare ", "target ", "source_filename", "attributes #", "@", "!0 "];
    const SPIRV: &[&str] = &["OpCapability ", "OpMemoryModel "];
    const C_ARRAY: &[&str] = &["const unsigned char ", "const BYTE "];
    const HLSL: &[&str] = &[
        "#include",
        "#define",
        "#pragma",
        "[numthreads",
        "[shader(",
        "[RootSignature",
        "cbuffer ",
        "struct ",
        "float4 ",
        "void ",
        "Texture2D",
        "RWTexture",
        "StructuredBuffer",
        "RWStructuredBuffer",
        "RWBuffer",
        "RWByteAddressBuffer",
    ];
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(SAMPLE_BYTES)]);
    let has =
        |starts: &[&str]| text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)));
    // A header opens with its disassembly, inside `#if 0`.
    if (text.starts_with("#if 0") && has(&["; "])) || has(C_ARRAY) {
        Some("a C header, as from `dxc -Fh`; pass the container that `dxc -Fo` writes, or the text from `dxc -Fc`")
    } else if has(IR) {
        None
    } else if has(SPIRV) {
        Some("SPIR-V assembly, not LLVM IR or DXIL; compile the shader without -spirv")
    } else {
        has(HLSL).then_some("HLSL source, not IR; compile it first, as in `dxc -T cs_6_6 shader.hlsl -Fc shader.ll`")
    }
}

/// Runs the verifier. If the module is just as it was read from the text `source`, errors point into that.
pub fn verify(name: &str, source: Option<&[u8]>, module: &Module) -> Result<(), Error> {
    waveopt_ir::verify::verify(module).map_err(|errors| {
        match source.and_then(|text| text::locate(text, name, &errors)) {
            Some(located) => Error::Rendered(located.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")),
            None => Error::new(format!("{name} is not valid IR:\n{errors}")),
        }
    })
}

/// `paths`, with each folder replaced by the modules below it in the order of their names.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        let listing = files_below(path, |_| false);
        files.extend(listing.files.into_iter().filter(|file| has_extension(file, &EXTENSIONS)));
        // These fail again when their turn comes, which does not stop the rest.
        files.extend(listing.unreadable.into_iter().map(|(folder, _)| folder));
        if files.len() == before {
            return Err(Error::new(format!("{} holds no .{} file", path.display(), EXTENSIONS.join(", ."))));
        }
    }
    Ok(files)
}

/// Whether `path` ends in one of `extensions`, in either case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The size of a file, or zero if that is not known.
pub fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}
