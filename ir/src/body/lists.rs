//! Views of the lists in a body. Each is an iterator.

use std::num::NonZeroU32;
use std::ops::{Bound, RangeBounds};

use smallvec::SmallVec;

use super::storage::Link;
use super::{Block, Body, Op, Value};

/// Operands of an op.
#[derive(Clone)]
pub struct Operands<'a>(pub(super) std::slice::Iter<'a, Link>);

/// Successors of an op.
#[derive(Clone)]
pub struct Successors<'a>(pub(super) std::slice::Iter<'a, Link>);

/// `collect`, which costs several times as much for a few items.
#[inline(always)]
pub(crate) fn short_list<T: Copy>(mut items: impl ExactSizeIterator<Item = T>) -> SmallVec<[T; 4]> {
    let len = items.len();
    if len > 4 {
        return items.collect();
    }
    let Some(first) = items.next() else { return SmallVec::new() };
    let rest: [T; 3] = std::array::from_fn(|_| items.next().unwrap_or(first));
    SmallVec::from_buf_and_len([first, rest[0], rest[1], rest[2]], len)
}

macro_rules! link_views {
    ($($view:ident $item:ident;)*) => {$(
        impl $view<'_> {
            /// The one at this index.
            #[inline(always)]
            pub fn get(&self, index: usize) -> Option<$item> {
                self.0.as_slice().get(index).map(|link| $item(link.target))
            }

            /// Whether there are none.
            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.0.len() == 0
            }

            /// Those in a range.
            #[inline]
            #[must_use]
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
                Self(self.0.as_slice()[(range.start_bound().cloned(), range.end_bound().cloned())].iter())
            }

            /// A copy that does not borrow the body.
            #[inline]
            pub fn to_vec(&self) -> SmallVec<[$item; 4]> {
                short_list(self.clone())
            }
        }

        impl Iterator for $view<'_> {
            type Item = $item;

            #[inline(always)]
            fn next(&mut self) -> Option<$item> {
                self.0.next().map(|link| $item(link.target))
            }

            #[inline(always)]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }

            #[inline]
            fn nth(&mut self, n: usize) -> Option<$item> {
                self.0.nth(n).map(|link| $item(link.target))
            }
        }

        impl DoubleEndedIterator for $view<'_> {
            #[inline(always)]
            fn next_back(&mut self) -> Option<$item> {
                self.0.next_back().map(|link| $item(link.target))
            }
        }

        impl ExactSizeIterator for $view<'_> {}
    )*};
}

link_views! {
    Operands Value;
    Successors Block;
}

/// Results of an op. It does not borrow the body.
#[derive(Clone)]
pub struct Results {
    /// The bits of the first value.
    pub(super) first: u32,
    pub(super) len: u32,
}

impl Results {
    /// The one at this index.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Value> {
        (index < self.len as usize).then(|| NonZeroU32::new(self.first + ((index as u32) << 8)).map(Value))?
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Those in a range.
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end + 1,
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len as usize,
        };
        assert!(start <= end && end <= self.len as usize, "the range lies outside the results");
        Self { first: self.first.wrapping_add((start as u32) << 8), len: (end - start) as u32 }
    }

    /// The values as a list.
    #[inline]
    pub fn to_vec(&self) -> SmallVec<[Value; 4]> {
        short_list(self.clone())
    }
}

impl Iterator for Results {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        let value = self.get(0)?;
        (self.first, self.len) = (self.first.wrapping_add(1 << 8), self.len - 1);
        Some(value)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len as usize, Some(self.len as usize))
    }
}

impl DoubleEndedIterator for Results {
    fn next_back(&mut self) -> Option<Value> {
        let value = self.get((self.len as usize).checked_sub(1)?);
        self.len -= 1;
        value
    }
}

impl ExactSizeIterator for Results {}

macro_rules! chain_views {
    ($($(#[$doc:meta])* $view:ident $item:ident $arena:ident $($prefetch:ident)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $view<'a> {
            pub(super) body: &'a Body,
            /// The first and the last that are left.
            pub(super) ends: Option<($item, $item)>,
        }

        impl Iterator for $view<'_> {
            type Item = $item;

            #[inline(always)]
            fn next(&mut self) -> Option<$item> {
                let (first, last) = self.ends?;
                $(self.body.$prefetch(first);)?
                self.ends = self.body.$arena[first.index()].next.filter(|_| first != last).map(|next| (next, last));
                Some(first)
            }
        }

        impl DoubleEndedIterator for $view<'_> {
            #[inline(always)]
            fn next_back(&mut self) -> Option<$item> {
                let (first, last) = self.ends?;
                self.ends = self.body.$arena[last.index()].prev.filter(|_| first != last).map(|prev| (first, prev));
                Some(last)
            }
        }
    )*};
}

chain_views! {
    /// The ops of a block.
    Ops Op ops prefetch_after;
    /// The blocks of a region.
    Blocks Block blocks;
}
