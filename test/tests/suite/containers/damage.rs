//! Damaged and foreign input.

use rayon::prelude::*;
use waveopt_ir::bitcode;
use waveopt_ir::dxil::container::{self, Part, PartName};
use waveopt_test::fuzz::{Outcome, binary_input};
use waveopt_test::seeds;

use super::{SHADERS, built, fixture, parse, unsigned};

fn refusal(bytes: &[u8]) -> String {
    container::read(bytes).err().expect("an error").to_string()
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut fastrand::Rng) {
    let place = rng.usize(..bytes.len() - 4);
    match rng.u8(..8) {
        0 => bytes[place & !3..][..4].copy_from_slice(&[0, 1, i32::MAX, -1][rng.usize(..4)].to_le_bytes()),
        1 => bytes[place] = rng.u8(..),
        2 => {
            let from = rng.usize(..bytes.len() - 4);
            bytes.copy_within(from..from + 4, place);
        }
        3 if rng.u8(..8) == 0 => _ = bytes.drain(place..place + 4),
        _ => bytes[place] ^= 1 << rng.u8(..8),
    }
}

#[test]
fn mutations_give_an_error_or_a_module() {
    let mut inputs = SHADERS.map(built).to_vec();
    inputs.push(bitcode::write(&parse(&fixture("every-record"))).unwrap());
    let outcome = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut bytes = inputs[rng.usize(..inputs.len())].clone();
        (0..rng.usize(1..4)).for_each(|_| mutate(&mut bytes, &mut rng));
        std::panic::catch_unwind(|| binary_input(&bytes)).unwrap_or_else(|_| panic!("seed {seed}"))
    };
    let outcomes: Vec<_> = seeds(2000).into_par_iter().map(outcome).collect();
    // Mutations that all stopped at the header would prove little.
    for reached in [Outcome::Unreadable, Outcome::Invalid, Outcome::Valid] {
        assert!(outcomes.len() < 2000 || outcomes.contains(&reached), "no mutation was {reached:?}");
    }
}

#[test]
fn every_truncation_is_refused_with_its_place() {
    let bytes = built("vertex");
    let code = bitcode::write(&parse(&fixture("vertex"))).unwrap();
    for length in 4..bytes.len() {
        assert!(refusal(&bytes[..length]).contains("cut short"), "{length}");
    }
    for length in 4..code.len() {
        let error = bitcode::read(&code[..length]).err().unwrap();
        assert!(error.offset <= length && error.cause.contains("cut short"), "{length}: {error}");
    }
    let expected = format!("at byte 0 (0x0): the container is cut short: it needs {} bytes, 100 are left", bytes.len());
    assert_eq!(refusal(&bytes[..100]), expected);
}

#[test]
fn no_flipped_bit_goes_unnoticed() {
    let bytes = built("vertex");
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        assert!(container::read(&damaged).is_err(), "byte {place}");
    }
}

#[test]
fn an_error_in_the_bitcode_counts_from_the_start_of_the_file() {
    let mut bytes = built("vertex");
    let start = bytes.windows(4).position(|word| word == b"BC\xC0\xDE").unwrap();
    bytes[start + 8..][..4].fill(0xff);
    let error = container::read(&bytes).err().unwrap();
    assert_eq!(error.offset, start + 4, "{error}");
}

#[test]
fn a_container_without_a_digest_or_with_padding_reads_the_same() {
    let bytes = built("vertex");
    let expected = super::printed(&container::read(&bytes).unwrap().0);
    for variant in [unsigned(&container::parts(&bytes).unwrap()), [&bytes[..], &[0; 100]].concat()] {
        let (module, container) = container::read(&variant).unwrap();
        assert_eq!(super::printed(&module), expected);
        assert_eq!(super::write(&container, module).unwrap().bytes, bytes);
    }
}

#[test]
fn other_containers_are_refused_by_name() {
    let holding = |name: &[u8; 4]| unsigned(&[Part { name: PartName(*name), data: vec![0; 8] }]);
    assert_eq!(
        refusal(&holding(b"SHEX")),
        "at byte 44 (0x2c): part SHEX holds a DXBC shader, for shader model 5.1 or older: compile it with DXC to get DXIL"
    );
    assert!(refusal(&holding(b"RTS0")).ends_with("the container holds no DXIL program, only the parts [RTS0]"));
}

#[test]
fn parts_cannot_share_their_bytes() {
    let mut bytes = unsigned(&[vec![0; 400], vec![]].map(|data| Part { name: PartName::PRIVATE, data }));
    bytes.copy_within(32..36, 36);
    assert_eq!(refusal(&bytes), "at byte 40 (0x28): part PRIV overlaps another");
}
