//! What the ops on memrefs and on tensors share: sizes that may be dynamic, slices, and groups of dimensions.

pub(crate) mod compose;
mod index_values;
mod reassociation;
mod sizes;
mod slice;

pub use index_values::{index_value, index_values, mixed_list_of, multiply};
#[cfg(test)]
pub(crate) use reassociation::groupings;
pub use reassociation::{Groups, REASSOCIATION};
pub use sizes::{
    LEAST_STATIC, all_compatible, are_natural, compatible, count_dynamic, plus, product, settle_each_other,
    times,
};
pub use slice::Slice;
