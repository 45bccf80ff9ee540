//! Passes that split vector values and vector operations.

mod lane_table;
pub mod scalarizer;
