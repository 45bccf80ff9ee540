//! Passes that move values between memory and SSA form, or change how memory is laid out.

pub(crate) mod matrix_cast;
pub(crate) mod mem2reg;
pub(crate) mod multi_dim;
pub(crate) mod reg2mem;
pub(crate) mod sroa;
mod storage;
pub(crate) mod vector_to_array;
