//! The sizes past which input is refused, and those at which a quicker way takes over.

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

/// What a body or a context unwinds with when it has no handle left to give. It is no panic, so no hook prints it.
/// The task that runs the edit reports it as an error.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Exhausted {
    /// A body has too many ops, values, blocks, regions or uses.
    Body,
    /// An op has too many results, or a block too many arguments.
    List,
    /// A context has too many types, attributes or names.
    Context,
}

impl Exhausted {
    #[cold]
    #[inline(never)]
    pub(crate) fn raise(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }
}

impl std::fmt::Display for Exhausted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Body => {
                write!(f, "the IR outgrew the limit of {BODY_CAPACITY} ops or values in one isolated op")
            }
            Self::List => write!(
                f,
                "the IR outgrew the limit of {RESULT_CAPACITY} results of an op or arguments of a block"
            ),
            Self::Context => f.write_str("the IR outgrew the limit on distinct types, attributes and names"),
        }
    }
}

/// Where the parser, the verifier, the printer and the greedy driver change their ways. Tests move these, so that small
/// files take the ways of large ones.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Thresholds {
    /// After this many ops, lines that differ only in their names are read from memory. Before that, the
    /// table of lines would cost more than it saves.
    pub lines_before_memory: usize,
    /// Up to this many ops, the greedy driver visits a body in MLIR's order, which gives its very bytes where
    /// patterns do not commute, but is quadratic.
    pub most_ops_in_mlir_order: usize,
    /// A large function is verified and written in stretches of about this many ops, each a job.
    pub ops_in_a_stretch: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { lines_before_memory: 256, most_ops_in_mlir_order: 128, ops_in_a_stretch: 4096 }
    }
}

/// So many levels fit any stack. Asking how much is left reads `/proc/self/maps`, which a tiny run would notice.
const UNCHECKED_LEVELS: u32 = 8;

thread_local! {
    static LEVELS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

/// Restores the count of levels, also after a panic.
struct OuterLevels(u32);

impl Drop for OuterLevels {
    #[inline]
    fn drop(&mut self) {
        LEVELS.set(self.0);
    }
}

/// Runs one level of a recursion over nested IR, on a new stack segment if little is left of this one.
#[inline]
pub fn with_stack<R>(level: impl FnOnce() -> R) -> R {
    const MARGIN: usize = 256 << 10;
    let outer = OuterLevels(LEVELS.replace(LEVELS.get() + 1));
    let has_room =
        outer.0 < UNCHECKED_LEVELS || stacker::remaining_stack().is_some_and(|left| left >= MARGIN);
    if has_room { level() } else { stacker::grow(4 << 20, level) }
}
