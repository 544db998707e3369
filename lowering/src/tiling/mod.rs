//! Tiling: an op becomes loops around a smaller copy of itself, which works on slices of its operands. Fusion then
//! computes such a slice inside the loops, from slices of its producer's operands.
//!
//! An op takes part through [`Tileable`]. Whatever is refused leaves the IR as it was.

mod fusion;
mod indices;
mod interface;
mod loops;
mod nest;
mod ops;
pub mod slice_patterns;
mod slices;

pub use fusion::{Container, fuse_producers};
pub use interface::{LoopKind, LoopKinds, ResultLoops, Tile, Tileable, TiledOp};
pub use nest::{LoopStyle, Nest, Schedule, tile};
