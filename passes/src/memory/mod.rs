//! Passes that move values between memory and SSA form, or change how memory is laid out.

pub(crate) mod mem2reg;
pub(crate) mod reg2mem;
