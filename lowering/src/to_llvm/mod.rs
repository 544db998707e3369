//! Conversions to the `llvm` dialect, with the ABI of mlir-opt's.
//!
//! Each source dialect has a set of patterns, and each pass applies some of those sets. A set for another dialect
//! is built from the same parts: [`LlvmTypes`] says what types become, [`LlvmTypes::one_to_one`] and [`elementwise`]
//! convert arithmetic, and [`Descriptor`] and [`UnrankedDescriptor`] reach into memrefs.

mod arith;
mod cf;
mod complex;
mod counterpart;
mod descriptor;
mod division;
mod elementwise;
pub mod emit;
mod func;
mod index;
mod library;
mod math;
mod memref;
mod passes;
mod types;
mod ub;
mod unranked;
mod vector;

pub use counterpart::Counterpart;
pub use descriptor::{Descriptor, Fields, MemRefLayout};
pub use elementwise::elementwise;
pub(crate) use passes::register;
pub use passes::{PatternSet, conversion, pattern_set};
pub use types::{LlvmTypes, Options};
pub use unranked::{UnrankedDescriptor, UnrankedLayout};
