//! The digest in a container's header, which Direct3D checks before it loads a shader.
//!
//! It runs MD5's rounds over everything after the digest itself, and differs from MD5 only in its last block.

use md5::block_api::compress;

/// What stands in for the digest of a shader model that is still in preview.
pub(super) const PREVIEW_DIGEST: [u8; 16] = [2; 16];

const INITIAL_STATE: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];

pub(super) fn digest(bytes: &[u8]) -> [u8; 16] {
    let mut state = INITIAL_STATE;
    let (blocks, tail) = bytes.as_chunks::<64>();
    compress(&mut state, blocks);

    // The last block opens and closes with the length. The tail and its end mark go between the two if they fit,
    // and otherwise in a block of their own before it.
    let mut ending = [[0; 64]; 2];
    let (first_block, tail_start) = if tail.len() < 56 { (1, 64 + 4) } else { (0, 0) };
    let flat = ending.as_flattened_mut();
    flat[tail_start..][..tail.len()].copy_from_slice(tail);
    flat[tail_start + tail.len()] = 0x80;
    let length = bytes.len() as u32;
    ending[1][..4].copy_from_slice(&(length << 3).to_le_bytes());
    ending[1][60..].copy_from_slice(&(length << 1 | 1).to_le_bytes());
    compress(&mut state, &ending[first_block..]);

    std::array::from_fn(|index| state[index / 4].to_le_bytes()[index % 4])
}

#[cfg(test)]
mod tests {
    /// The expected values are from DXC's routine, on both sides of each place where the last blocks change form.
    #[test]
    fn matches_dxc_for_every_form_of_the_ending() {
        for (length, expected) in [
            (55, 0x842e55534ba93daa93e94bd5af9b0c03),
            (56, 0x00f9cc964ff2ec81959d4a3f092ce63f),
            (63, 0x4400d428a41d0e75dc98b936693f7bfb),
            (64, 0xf42eb06ca921c878e435e3b8d4f92b13),
            (200, 0x4f00219611b1e112f7e7cbd15d64269a),
        ] {
            let bytes: Vec<u8> = (0..length).collect();
            assert_eq!(u128::from_be_bytes(super::digest(&bytes)), expected, "{length} bytes");
        }
    }
}
