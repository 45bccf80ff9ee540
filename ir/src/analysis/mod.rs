//! Facts about control flow. Each takes almost linear time, and none recurses.

mod adjacency;
mod cache;
mod calls;
mod cfg;
mod dominators;
mod forest;
mod frontier;
mod loops;
pub mod nest;
mod search;
#[cfg(test)]
mod tests;

pub use adjacency::Adjacency;
pub use cache::Analyses;
pub use calls::CallGraph;
pub use cfg::Cfg;
pub use dominators::{Dominators, PostDominators};
pub use forest::Forest;
pub use frontier::Frontiers;
pub use loops::{Loop, Loops, irreducible_cycle};
