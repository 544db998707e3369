//! The `vector` dialect: values of several elements, their masks, and moving them to and from memory.
//!
//! A rewrite never leaves an op that would not verify. It never takes a scalable dimension for a fixed one, and
//! never forgets the [`Mask`] around an op.

mod broadcast;
mod casts;
mod constants;
mod contract;
mod elements;
mod extract;
mod extract_chains;
mod extract_slice;
mod gather;
mod insert;
mod insert_slice;
mod kinds;
mod masking;
mod masks;
mod memory;
mod position;
mod print;
mod products;
mod reduction;
mod scalable;
mod shape_cast;
mod shuffle;
mod transfer;
mod transfer_rewrites;
mod transfer_syntax;
mod transpose;
mod types;

use isopass_ir::def::Dialect;

pub use broadcast::{Broadcast, is_broadcastable};
pub use casts::{Bitcast, TypeCast};
pub use contract::Contract;
pub use elements::{FromElements, ToElements};
pub use extract::{Extract, extract};
pub use extract_slice::ExtractStridedSlice;
pub use gather::{Gather, Scatter};
pub use insert::Insert;
pub use insert_slice::InsertStridedSlice;
pub use kinds::{CombiningKind, IteratorType, Punctuation};
pub use masking::{Mask, Maskable, Yield};
pub use masks::{ConstantMask, CreateMask, uniform_mask};
pub use memory::{
    CompressStore, ExpandLoad, Load, LoadWithMask, MaskedLoad, MaskedStore, Store, StoreWithMask,
};
pub use position::POISON_INDEX;
pub use print::Print;
pub use products::{Fma, OuterProduct};
pub use reduction::{MultiReduction, Reduction, Scan};
pub(crate) use scalable::name_vscale_multiple;
pub use scalable::{ScalableExtract, ScalableInsert, Step, VScale};
pub use shape_cast::ShapeCast;
pub use shuffle::{Deinterleave, Interleave, Shuffle};
pub use transfer::{Transfer, TransferRead, TransferWrite};
pub use transpose::Transpose;
pub use types::{Dimension, Dimensions, Vector};

/// How many ops a rewrite follows up a chain before it gives up. Many readers of one long chain would otherwise
/// take quadratic time.
const MAX_CHAIN: usize = 512;

/// The dialect's definition. Its folds and patterns make ops of [`crate::arith`], [`crate::ub`] and
/// [`crate::tensor`], so register those too.
pub fn dialect() -> Dialect {
    Dialect::new("vector")
        .enumeration(CombiningKind::cases(kinds::KIND))
        .enumeration(IteratorType::cases(kinds::ITERATOR_TYPE))
        .enumeration(Punctuation::cases(kinds::PUNCTUATION))
        .ops([Broadcast::definition(), ShapeCast::definition(), Transpose::definition()])
        .ops([Bitcast::definition(), TypeCast::definition(), Print::definition()])
        .ops([Extract::definition(), Insert::definition()])
        .ops([ExtractStridedSlice::definition(), InsertStridedSlice::definition()])
        .ops([FromElements::definition(), ToElements::definition()])
        .ops([Shuffle::definition(), Interleave::definition(), Deinterleave::definition()])
        .ops([VScale::definition(), Step::definition()])
        .ops([ScalableExtract::definition(), ScalableInsert::definition()])
        .ops([ConstantMask::definition(), CreateMask::definition(), Mask::definition(), Yield::definition()])
        .ops([Load::definition(), MaskedLoad::definition(), ExpandLoad::definition(), Gather::definition()])
        .ops([Store::definition(), MaskedStore::definition(), CompressStore::definition()])
        .ops([Scatter::definition(), TransferRead::definition(), TransferWrite::definition()])
        .ops([Contract::definition(), OuterProduct::definition(), Fma::definition()])
        .ops([Reduction::definition(), MultiReduction::definition(), Scan::definition()])
        .constants(crate::arith::materialize)
        .inlinable()
}
