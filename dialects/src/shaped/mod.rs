//! What the ops on memrefs and on tensors share: sizes that may be dynamic, slices, and groups of dimensions.

mod index_values;
mod reassociation;
mod sizes;
mod slice;

pub use index_values::{index_value, index_values, mixed_list_of, multiply};
#[cfg(test)]
pub(crate) use reassociation::groupings;
pub use reassociation::{Groups, REASSOCIATION};
pub use sizes::{LEAST_STATIC, all_compatible, are_natural, compatible, count_dynamic, plus, product, times};
pub use slice::Slice;
