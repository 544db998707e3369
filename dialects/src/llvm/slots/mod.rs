//! What mem2reg and sroa may do with an `llvm.alloca` and its users. Slots are measured in bytes.

mod accesses;
mod addresses;
mod allocation;
mod bits;
mod bulk;
mod shapes;
mod variables;

pub(super) use accesses::{LOAD, STORE};
pub(super) use addresses::{ALIAS, ELEMENT_POINTER, INVARIANT_START, MARKER};
pub(super) use allocation::ALLOCA;
pub(super) use bulk::BULK;
pub(super) use variables::{DECLARE, MENTION};
