//! Computing a slice of a tensor where it is used, by a tile of the op that produces the tensor.

mod container;
mod coverage;
mod greedy;
mod producer;

pub use container::Container;
pub use greedy::fuse_producers;

/// How many tiles one fusion may build. Paths that part and meet again can double their number at each step.
const MAX_TILES: usize = 1 << 16;
