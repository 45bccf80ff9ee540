//! Passes that split vector values and vector operations.

pub mod dx_ops;
pub mod elim_vector;
mod lane_table;
pub mod scalarizer;
