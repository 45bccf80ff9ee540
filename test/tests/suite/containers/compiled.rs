//! Containers that DXC compiled, with DXC as the judge of what is made of them.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use waveopt_ir::Module;
use waveopt_ir::dxil::container::{self, Container, PartName};
use waveopt_test::{Dxc, corpus};

use super::{Verdict, module_in, optimize, parse, printed, same_text, touch, write};

fn compiled_shaders() -> Vec<PathBuf> {
    let folders = [corpus::shared("corpus/shaders/containers"), corpus::public_shaders()];
    folders.iter().flatten().flat_map(|folder| corpus::walk(folder, "dxil")).collect()
}

/// Runs a check on every container, and reports each miss.
fn check_all(check: impl Fn(&Path, &[u8], Module, Container) -> Verdict + Sync) {
    let shaders = compiled_shaders();
    let miss = |path: &PathBuf| {
        let bytes = std::fs::read(path).unwrap();
        let verdict = container::read(&bytes).map_err(|error| error.to_string()).and_then(|(module, container)| {
            waveopt_ir::verify::verify(&module).map_err(|errors| errors.to_string())?;
            check(path, &bytes, module, container)
        });
        verdict.err().map(|why| format!("{}: {why}", path.display()))
    };
    let misses: Vec<_> = shaders.par_iter().filter_map(miss).collect();
    assert!(misses.is_empty(), "{} of {} containers:\n{}", misses.len(), shaders.len(), misses.join("\n"));
}

fn run(dxc: &Dxc, tool: &str, arguments: &[&Path]) -> Result<String, String> {
    let output = dxc.tool(tool).args(arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() { Ok(out) } else { Err(format!("{tool}: {}: {err}{out}", output.status)) }
}

/// `dxv` accepts the container and would give it the same digest, and DXC disassembles it to this module.
pub fn dxc_agrees(dxc: &Dxc, bytes: &[u8], module: &Module) -> Verdict {
    let folder = tempfile::tempdir().unwrap();
    let [ours, signed] = ["ours.dxil", "signed.dxil"].map(|name| folder.path().join(name));
    std::fs::write(&ours, bytes).unwrap();
    run(dxc, "dxv", &[&ours, "-o".as_ref(), &signed])?;
    if std::fs::read(signed).unwrap() != bytes {
        return Err("dxv computes another digest".into());
    }
    same_text(&printed(&parse(&run(dxc, "dxc", &["-dumpbin".as_ref(), &ours])?)), &printed(module))
}

#[test]
fn they_read_as_dxc_disassembles_them() {
    let Some(dxc) = Dxc::find() else { return };
    check_all(|path, _, module, _| {
        same_text(&printed(&module), &printed(&parse(&run(&dxc, "dxc", &["-dumpbin".as_ref(), path])?)))
    });
}

/// Every part that describes the module is built again, and so is the digest.
#[test]
fn unchanged_they_come_back_byte_for_byte() {
    check_all(|_, bytes, module, container| {
        let written = write(&container, module)?;
        let (old, new) = (container::parts(bytes).unwrap(), container::parts(&written.bytes).unwrap());
        match old.iter().zip(&new).find(|(old, new)| old != new) {
            Some((old, _)) => Err(format!("part {} differs", old.name)),
            None if written.bytes != bytes => Err("the header differs".into()),
            None => written.notices.first().cloned().map_or(Ok(()), Err),
        }
    });
}

#[test]
fn their_programs_and_statistics_are_derived_as_dxc_derives_them() {
    check_all(|_, bytes, mut module, container| {
        touch(&mut module);
        let written = write(&container, module)?;
        for name in [PartName::PROGRAM, PartName::DEBUG_PROGRAM, PartName::STATISTICS] {
            let [old, new] = [bytes, &written.bytes].map(|bytes| {
                let mut module = module_in(bytes, name)?;
                touch(&mut module);
                Some(printed(&module))
            });
            same_text(&new.unwrap_or_default(), &old.unwrap_or_default())
                .map_err(|why| format!("part {name}: {why}"))?;
        }
        Ok(())
    });
}

#[test]
fn dxc_accepts_them_rebuilt_from_text() {
    let Some(dxc) = Dxc::find() else { return };
    check_all(|path, bytes, module, _| {
        let module = parse(&waveopt_ir::text::print(&module));
        let built = write(&Container::default(), module.clone())?.bytes;
        if has_shuffled_signature(&built, bytes) {
            eprintln!("skipping {}: DXC's order of its tied signature rows depends on the platform", path.display());
            return Ok(());
        }
        dxc_agrees(&dxc, &built, &module)
    });
}

/// Whether an input signature has the same rows in another order, and too many for C++ to sort them stably.
fn has_shuffled_signature(ours: &[u8], theirs: &[u8]) -> bool {
    let [mut ours, mut theirs] = [ours, theirs].map(|bytes| {
        let part = container::parts(bytes).unwrap().into_iter().find(|part| part.name == PartName::INPUTS);
        part.map_or(Vec::new(), |part| part.data.to_vec())
    });
    let is_long_and_different = ours.first().is_some_and(|&rows| rows > 16) && ours != theirs;
    ours.sort_unstable();
    theirs.sort_unstable();
    is_long_and_different && ours == theirs
}

#[test]
fn dxc_accepts_them_after_default() {
    let Some(dxc) = Dxc::find() else { return };
    check_all(|_, bytes, mut module, container| {
        optimize(&mut module, "default")?;
        let written = write(&container, module.clone())?;
        if module_in(bytes, PartName::STATISTICS).is_some() && module_in(&written.bytes, PartName::STATISTICS).is_none()
        {
            return Err(written.notices.join("; "));
        }
        dxc_agrees(&dxc, &written.bytes, &module)
    });
}
