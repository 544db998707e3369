//! The small `Copy` values that name the parts of a [`Body`](super::Body).

use std::fmt;
use std::num::NonZeroU32;

/// A slot whose generation reaches this is never used again, so no handle is issued twice.
pub(super) const RETIRED: u8 = u8::MAX;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It means something only to the body that issued it. Using it after the erasure of what it names is a
        /// panic, or an [`EditError`](super::EditError) from an edit.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub(super) NonZeroU32);

        impl $name {
            #[inline(always)]
            #[track_caller]
            pub(super) fn new(index: usize, generation: u8) -> Self {
                if index > crate::limits::BODY_CAPACITY {
                    crate::limits::Exhausted::Body.raise();
                }
                Self(NonZeroU32::new((index as u32 + 1) << 8 | u32::from(generation)).expect("the index is in range"))
            }

            /// A dense index for side tables. After an erasure, something new may get the same one.
            #[inline(always)]
            pub fn index(self) -> usize {
                (self.0.get() >> 8) as usize - 1
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({}.{})", stringify!($name), self.index(), self.0.get() as u8)
            }
        }
    )*};
}

handles! {
    /// An operation.
    Op;
    /// A result of an op, or an argument of a block.
    Value;
    /// A list of ops, with arguments.
    Block;
    /// A list of blocks, owned by an op.
    Region;
}

impl Op {
    #[inline(always)]
    pub(super) fn generation(self) -> u8 {
        self.0.get() as u8
    }
}

impl Value {
    #[inline(always)]
    pub(super) fn generation(self) -> u8 {
        self.0.get() as u8
    }
}

/// Tells one body from every other of its context.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct BodyId(pub(crate) u64);

/// Where an op is put.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum InsertPoint {
    /// Just before this op.
    Before(Op),
    /// Just behind this op.
    After(Op),
    /// First in this block.
    Start(Block),
    /// Last in this block.
    End(Block),
}

/// What defines a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ValueDef {
    /// The result of this number.
    Result(Op, usize),
    /// The positional argument of this number.
    Argument(Block, usize),
    /// A keyword argument.
    Keyword(Block),
}

/// An operand that names a value, or a successor that names a block.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Use {
    /// The user.
    pub op: Op,
    /// The number of the operand or successor.
    pub index: usize,
}

impl Value {
    /// Fills the places of an array that hold no value yet.
    pub(crate) const FILLER: Self = Self(NonZeroU32::MAX);
}
