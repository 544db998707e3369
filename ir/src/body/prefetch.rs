//! Asks the processor for memory that is about to be read. Lists and handles make each read wait for the one
//! before, so a body that is not in cache is otherwise fetched one line at a time.
//!
//! The argument for `unsafe`: a prefetch is a hint that reads nothing and cannot fault, whatever its address, and
//! every x86-64 processor has the instruction.
#![allow(unsafe_code)]

use std::mem::offset_of;

use super::{Body, Op};

const LINE: usize = 64;
/// A body with more op slots than this does not stay in cache, and is fetched as it is walked.
const CACHED_OPS: usize = 1 << 11;
/// Erased ops leave gaps, so each step of a walk asks for several lines, this many slots ahead.
const OPS_AHEAD: usize = 24;
const LINES_FOR_EACH_STEP: usize = 4;
const BODIES_AHEAD: usize = 8;
const BYTES_AHEAD: usize = 512;

impl Body {
    /// A hint that all of this body is about to be read.
    #[doc(hidden)]
    pub fn prefetch(&self) {
        if !self.outgrows_cache() {
            self.prefetch_outline();
            all_of(&self.values);
            all_of(&self.links);
        }
    }

    /// A hint that the ops are about to be walked, but not their operands and results.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_outline(&self) {
        if !self.outgrows_cache() {
            all_of(&self.regions);
            all_of(&self.extras);
            all_of(&self.prop_pool.slots);
            all_of(&self.blocks);
            all_of(&self.ops);
        }
    }

    /// Whether the body is too large for [`Self::prefetch`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn outgrows_cache(&self) -> bool {
        self.ops.len() > CACHED_OPS
    }

    /// A hint that `later` will be read after a while, and the operands and results of `sooner` before that.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch_ops(&self, sooner: Op, later: Op) {
        lines(self.ops.as_ptr().wrapping_add(later.index()), 2);
        if let Some(data) = self.ops.get(sooner.index()) {
            lines(self.links.as_ptr().wrapping_add(data.operands.start as usize), 1);
            lines(self.values.as_ptr().wrapping_add(data.first_result.map_or(0, |value| value.index())), 1);
        }
    }

    /// Ops mostly lie in the order of a walk.
    #[inline(always)]
    pub(super) fn prefetch_after(&self, op: Op) {
        if self.outgrows_cache() {
            lines(self.ops.as_ptr().wrapping_add(op.index() + OPS_AHEAD), LINES_FOR_EACH_STEP);
            let data = &self.ops[op.index()];
            lines(self.links.as_ptr().wrapping_add(data.operands.start as usize + 2 * OPS_AHEAD), 2);
            lines(self.values.as_ptr().wrapping_add(op.index() + OPS_AHEAD), 1);
        }
    }
}

/// Whoever asks for one of many nested bodies mostly goes on to the next, and reads only its head.
#[inline(always)]
pub(super) fn bodies_after(slots: &[Option<Box<Body>>], slot: usize) {
    if let Some(Some(later)) = slots.get(slot + BODIES_AHEAD) {
        lines(&raw const **later, offset_of!(Body, ctx).div_ceil(LINE) + 1);
    }
}

/// A hint that a text is being read on from `offset`.
#[inline(always)]
pub(crate) fn text_after(text: &[u8], offset: usize) {
    lines(text.as_ptr().wrapping_add(offset + BYTES_AHEAD), 2);
}

#[inline(always)]
fn all_of<T>(items: &[T]) {
    lines(items.as_ptr(), size_of_val(items).div_ceil(LINE));
}

#[inline(always)]
fn lines<T>(start: *const T, count: usize) {
    for _address in (0..count).map(|line| start.cast::<i8>().wrapping_add(line * LINE)) {
        // SAFETY: see the module's comment.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address);
        }
    }
}
