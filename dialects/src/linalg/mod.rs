//! The `linalg` dialect: loop nests over whole tensors and memrefs.
//!
//! Most of its ops are [`Structured`]: a *payload* block runs at each point of a box of loops, and an *indexing map*
//! for each operand says which element it sees there. A `generic` spells all that out. For the named ops it is in
//! a table, and their custom syntax hides the payload.
//!
//! A rewrite never leaves an op that would not verify, even where the program is undefined at run time.

mod attributes;
mod build;
mod contraction;
mod elementwise;
mod generic;
mod map_reduce;
mod named;
mod pack;
pub(crate) mod patterns;
mod payload;
mod rearrange;
mod softmax;
mod structured;
mod syntax;
mod table;
mod verify;
mod winograd;

use isopass_ir::def::Dialect;

pub use attributes::{Conversion, Function, IteratorType, WinogradSize, iterator_types_attr, maps_attr};
pub use build::{add_payload, broadcast, copy, fill, generic, named, transpose};
pub use contraction::{BatchMatmul, BatchReduceMatmul, Contract, Contraction, Matmul, has_fixed_payload};
pub use elementwise::Elementwise;
pub use generic::{Generic, Index, InsOuts, Yield};
pub use map_reduce::{Map, Reduce};
pub use named::{Copy, Fill, Windowed};
pub use pack::{Pack, Tiling, UnPack};
pub use rearrange::{Broadcast, Transpose};
pub use softmax::Softmax;
pub use structured::{IndexingMaps, IteratorTypes, Structure, Structured, element_type, operand_shape};
pub use verify::sizes_fit;
pub use winograd::{WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform};

/// The dialect's definition. Its payloads and patterns make ops of [`crate::arith`], [`crate::math`],
/// [`crate::complex`], [`crate::affine`] and [`crate::tensor`], so register those too.
pub fn dialect() -> Dialect {
    attributes::enumerations()
        .into_iter()
        .fold(Dialect::new("linalg"), Dialect::enumeration)
        .ops([Generic::definition(), Index::definition(), Yield::definition()])
        .ops([Map::definition(), Reduce::definition(), Transpose::definition(), Broadcast::definition()])
        .ops([Matmul::definition(), BatchMatmul::definition(), BatchReduceMatmul::definition()])
        .ops([Contract::definition(), Elementwise::definition(), Fill::definition(), Copy::definition()])
        .ops(table::ROWS.iter().map(named::define))
        .ops([Pack::definition(), UnPack::definition(), Softmax::definition()])
        .ops([WinogradFilterTransform::definition(), WinogradInputTransform::definition()])
        .op(WinogradOutputTransform::definition())
        .constants(crate::arith::materialize)
        .inlinable()
}
