//! The hash behind every seeded choice. It is the same on every host, so a seed names one run.

/// Folds `value` into `state`.
pub(super) const fn mix(state: u64, value: u64) -> u64 {
    let product = (state ^ 0x9e37_79b9_7f4a_7c15) as u128 * 0xd6e8_feb8_6659_fd93;
    let folded = (product as u64 ^ (product >> 64) as u64).wrapping_add(value) as u128 * 0xa076_1d64_78bd_642f;
    folded as u64 ^ (folded >> 64) as u64
}

pub(super) fn mix_all(state: u64, values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(state, mix)
}

pub(super) fn of_name(name: impl AsRef<[u8]>) -> u64 {
    mix_all(0, name.as_ref().iter().map(|&byte| byte.into()))
}

/// A number in `0.0..1.0`.
pub(super) fn fraction(hash: u64) -> f64 {
    (hash >> 11) as f64 / (1u64 << 53) as f64
}
