//! Containers and bitcode.

use waveopt_ir::dxil::container;
use waveopt_ir::{Module, bitcode, text, verify};

use super::Outcome;

/// Reads a container or bitcode, and writes it back if it is valid. Panics if anything but an error goes wrong.
///
/// A container's digest is cleared first, or nearly every change would stop there.
pub fn binary_input(bytes: &[u8]) -> Outcome {
    let mut bytes = bytes.to_vec();
    let read = if container::is_container(&bytes) {
        bytes.iter_mut().skip(4).take(16).for_each(|byte| *byte = 0);
        container::read(&bytes).map(|(module, container)| (module, Some(container)))
    } else {
        bitcode::read(&bytes).map(|module| (module, None))
    };
    let (module, container) = match read {
        Ok(read) => read,
        Err(error) => {
            assert!(error.offset <= bytes.len() && !error.cause.is_empty(), "an error names no place: {error}");
            return Outcome::Unreadable;
        }
    };
    if verify::verify(&module).is_err() {
        return Outcome::Invalid;
    }
    survives_rewriting(&module);
    if let Some(stored) = container {
        // As after a link, so that no part is kept just because the module has not changed.
        let mut container = container::Container::default();
        container.merge(stored);
        if let Ok(written) = container.write(&module, waveopt_passes::legalize::verify::verify) {
            container::read(&written.bytes).expect("a container that was written can be read");
        }
    }
    Outcome::Valid
}

fn survives_rewriting(module: &Module) {
    let printed = text::print(module);
    let Ok(written) = bitcode::write(module) else { return };
    let again = bitcode::read(&written).expect("bitcode that was written can be read");
    // Damaged input can hold what no writer keeps, such as an unused comdat, so only the code is compared.
    assert_eq!(again.inst_count(), module.inst_count(), "rewriting changed\n{printed}");
    assert_eq!(
        bitcode::write(&again).as_ref().map(Vec::len),
        Ok(written.len()),
        "rewriting does not settle\n{printed}"
    );
}
