//! Bitcode and containers.

mod compiled;
mod damage;
mod modules;
mod parts;

use waveopt_ir::dxil::container::{self, Container, Part, PartName, Written};
use waveopt_ir::{Md, Module, bitcode, text};
use waveopt_test::check::Optimized;
use waveopt_test::corpus;

type Verdict = Result<(), String>;

fn parse(source: &str) -> Module {
    waveopt_test::check::parse(source).unwrap_or_else(|error| panic!("{error}"))
}

/// A module's text without its comments, which show the order of uses and the name of the file.
fn printed(module: &Module) -> String {
    let text = text::print(module);
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("; ModuleID"));
    lines.flat_map(|line| [line.split_once("; preds =").map_or(line, |(label, _)| label), "\n"]).collect()
}

fn same_text(actual: &str, expected: &str) -> Verdict {
    match actual.lines().chain([""]).zip(expected.lines().chain([""])).find(|(actual, expected)| actual != expected) {
        Some((actual, expected)) => Err(format!("found\n  {actual:.300}\nin place of\n  {expected:.300}")),
        None => Ok(()),
    }
}

fn optimize(module: &mut Module, passes: &str) -> Verdict {
    *module = Optimized::new(module.clone(), passes)?.after;
    Ok(())
}

fn write(container: &Container, module: Module) -> Result<Written, String> {
    container.write(&module, waveopt_passes::legalize::verify::verify).map_err(|error| error.to_string())
}

fn part(bytes: &[u8], name: PartName) -> Option<Vec<u8>> {
    container::parts(bytes).unwrap().into_iter().find(|part| part.name == name).map(|part| part.data)
}

const PROGRAM_HEADER_SIZE: usize = 24;

fn module_in(bytes: &[u8], name: PartName) -> Option<Module> {
    Some(bitcode::read(&part(bytes, name)?[PROGRAM_HEADER_SIZE..]).unwrap())
}

/// Changes a module in a way that no part reflects.
fn touch(module: &mut Module) {
    let producer = module.cx.tuple(&[Md::String(module.cx.symbol("touched"))]);
    module.cx.set_named_nodes("llvm.ident", vec![producer]);
}

/// The fixtures that are whole shaders.
const SHADERS: [&str; 4] = ["compute", "vertex", "pixel", "library"];

fn fixture(name: &str) -> String {
    corpus::read(&corpus::repository().join(format!("test/container/Inputs/{name}.ll")))
}

/// The container for a fixture.
fn built(name: &str) -> Vec<u8> {
    write(&Container::default(), parse(&fixture(name))).unwrap().bytes
}

/// A container of these parts, with no digest.
fn unsigned(parts: &[Part]) -> Vec<u8> {
    let (mut offsets, mut contents) = (Vec::new(), Vec::new());
    let start = 32 + 4 * parts.len();
    for part in parts {
        offsets.extend(((start + contents.len()) as u32).to_le_bytes());
        contents.extend([&part.name.0[..], &(part.data.len() as u32).to_le_bytes(), &part.data].concat());
    }
    let header = [1, (start + contents.len()) as u32, parts.len() as u32].map(u32::to_le_bytes);
    [&b"DXBC"[..], &[0; 16], header.as_flattened(), &offsets, &contents].concat()
}
