//! The built-in passes, one a line, in the order that `--help` lists them.

use crate::manager::{self, PassInfo};

#[rustfmt::skip]
pub const PASSES: &[PassInfo] = &[
    // Control flow
    crate::cfg::nest::PASS,
    crate::cfg::nest_info::PASS,
    crate::cfg::reducibility::PASS,
    crate::cfg::fix_irreducible::PASS,
    crate::cfg::simplify::PASS,
    crate::cfg::loop_simplify::PASS,
    crate::cfg::lcssa::PASS,

    // Vectors
    crate::vector::scalarizer::PASS,
    crate::vector::dx_ops::PASS,
    crate::vector::elim_vector::PASS,

    // Memory
    crate::memory::sroa::PASS,
    crate::memory::vector_to_array::PASS,
    crate::memory::multi_dim::PASS,
    crate::memory::matrix_cast::PASS,
    crate::memory::mem2reg::PASS,
    crate::memory::reg2mem::PASS,
    crate::memory::reg2mem::HLSL_PASS,

    // Hoisting
    crate::hoist::early_cse::PASS,
    crate::hoist::licm::PASS,
    crate::hoist::gvn_hoist::PASS,
    crate::hoist::constant_arrays::PASS,
    crate::hoist::shared::PASS,

    // Clean-up
    crate::cleanup::instsimplify::PASS,
    crate::cleanup::adce::PASS,
    crate::cleanup::dce::PASS,
    crate::cleanup::constmerge::PASS,
    crate::cleanup::globaldce::PASS,

    // Legalizing
    crate::link::inline::FOR_TARGET,
    crate::legalize::statics::PASS,
    crate::legalize::address_spaces::PASS,
    crate::legalize::aggregates::PASS,
    crate::legalize::operations::PASS,
    crate::legalize::handles::PASS,
    crate::legalize::finalize::PASS,

    // Linking and generics
    crate::link::inline::PASS,
    crate::generics::specialize::PASS,

    // Checks
    crate::legalize::verify::PASS,
    manager::builtin::VERIFY,
    crate::hoist::shared::VERIFY,
    manager::builtin::RESUME,
    manager::builtin::PAUSE,

    // Pipelines
    crate::legalize::PIPELINE,
    crate::default::PIPELINE,
];
