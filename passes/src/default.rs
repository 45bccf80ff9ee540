//! `default`: the pipeline for general use.

use crate::manager::PassInfo;

/// The registry entry.
pub const PIPELINE: PassInfo = PassInfo::pipeline(
    "default",
    "Inline, specialize, promote, simplify, hoist, clean up and legalize",
    concat!(
        // Witness tables must be plain values, not the contents of stack slots, for `specialize` to see them.
        "always-inline,sroa,early-cse,specialize,always-inline,globaldce,",
        // What is dead or constant goes first, so that the target is not asked to support it.
        "sroa,early-cse,simplifycfg,",
        // Legalizing comes before hoisting, which then sees each lane and each flat index on its own.
        "legalize-dxil,early-cse,hlsl-hca,constmerge,sroa,",
        "licm,gvn-hoist,early-cse,",
        "instsimplify,adce,simplifycfg,globaldce,dxil-finalize",
    ),
);
