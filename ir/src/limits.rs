//! The sizes past which input is refused.

/// How deep regions may nest, and so may types and attributes.
pub const MAX_NESTING: usize = 4096;

/// How many operators deep an affine expression may be. A sum of `n` terms is `n - 1` deep.
pub const MAX_AFFINE_DEPTH: usize = 1024;

/// How many bytes one type or attribute may grow to, beyond eight times the size of its file, when its aliases
/// are written out or its elements are stored.
pub const MAX_EXPANSION: usize = 16 << 20;

/// How many bytes, beyond eight times its size, a file may fill with what takes far more room than its text: integers
/// of over 256 bits, and the results and arguments of ops that have many.
pub const MAX_STORED: usize = 128 << 20;

/// How many ops one isolated op in a text may hold directly, and so how many values, and how many regions.
pub const MAX_BODY_ENTITIES: usize = 1 << 22;

/// How many blocks one isolated op in a text may hold directly.
pub const MAX_BLOCKS: usize = 1 << 20;

/// How many results one op in a text may have, and how many arguments one block.
pub const MAX_RESULTS: usize = 1 << 20;

/// The last index of a handle. Passes may grow a body past the limits on a text, up to this.
pub(crate) const BODY_CAPACITY: usize = (1 << 24) - 2;

/// How many results an op has room for, and how many arguments a block.
pub(crate) const RESULT_CAPACITY: usize = (1 << 23) - 1;

/// Runs one level of a recursion over nested IR, on a new stack segment if little is left of this one.
#[inline]
pub fn with_stack<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
