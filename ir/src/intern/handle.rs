//! What a type or an attribute is made of: an interner's index, and the facts that save looking it up.

use std::num::NonZeroU32;

bitflags::bitflags! {
    /// What may be so of a value or of any part of it.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Marks: u32 {
        /// Its text depends on the rest of the module, through an alias, a `distinct` id or a resource.
        const CONTEXTUAL = 1;
        /// It holds a symbol reference.
        const REFERRING = 1 << 1;
    }
}

const MARK_BITS: u32 = Marks::all().bits().count_ones();

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Handle(NonZeroU32);

impl Handle {
    /// How many values of one kind a context can hold.
    pub(super) const COUNT: usize = (u32::MAX >> MARK_BITS) as usize;

    #[inline]
    pub(crate) const fn new(index: u32, marks: Marks) -> Self {
        Self(NonZeroU32::new((index + 1) << MARK_BITS | marks.bits()).expect("the index is in range"))
    }

    #[inline]
    pub(crate) fn index(self) -> u32 {
        (self.0.get() >> MARK_BITS) - 1
    }

    #[inline]
    pub(crate) fn marks(self) -> Marks {
        Marks::from_bits_truncate(self.0.get())
    }

    #[inline]
    pub(crate) fn is_contextual(self) -> bool {
        self.marks().contains(Marks::CONTEXTUAL)
    }

    #[inline]
    pub(crate) fn is_referring(self) -> bool {
        self.marks().contains(Marks::REFERRING)
    }

    #[inline]
    pub(crate) fn to_bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Option<Self> {
        NonZeroU32::new(bits).map(Self)
    }
}
