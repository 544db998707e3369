//! Folds and canonicalization patterns.

pub(super) mod conditionals;
pub(super) mod indices;
pub(super) mod loops;
pub(super) mod maps;
