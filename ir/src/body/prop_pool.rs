//! The properties of the ops that have several.
//!
//! Each such op refers to a *run* of slots. Most loads of a function have the same ten properties, so a new op shares
//! the run of a recent one that is equal, and gets a run of its own when it is first changed. Runs are never freed.

use super::storage::Growth;
use crate::Attr;
use crate::limits::Exhausted;

/// A reference to a run is its start plus one, with this bit if other ops may have the run too. Zero is no run.
const SHARED: u32 = 1 << 31;
const RECENT_RUNS: usize = 32;
/// A smaller pool has too little to share to be worth a table.
const LEAST_SHARING_SLOTS: usize = 64;

#[derive(Clone, Default)]
pub(super) struct PropPool {
    pub(super) slots: Vec<Option<Attr>>,
    /// Shared runs and their lengths, by a hash of their slots.
    recent: Option<Box<[(u32, u32); RECENT_RUNS]>>,
}

impl PropPool {
    #[inline(always)]
    pub(super) fn get(&self, run: u32, slot: usize) -> Option<Attr> {
        self.slots[start_of(run) + slot]
    }

    #[inline(always)]
    pub(super) fn run(&self, run: u32, len: usize) -> &[Option<Attr>] {
        &self.slots[start_of(run)..][..len]
    }

    /// A run of `len` slots that starts with `given`. A slot that is then empty takes its default.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        len: usize,
        given: &[Option<Attr>],
        defaults: &[(usize, Attr)],
        growth: &mut Growth,
    ) -> u32 {
        let run = self.make_room(len, growth);
        let start = start_of(run);
        self.slots.extend_from_slice(given);
        self.slots.resize(start + len, None);
        defaults.iter().for_each(|&(slot, default)| _ = self.slots[start + slot].get_or_insert(default));
        if start < LEAST_SHARING_SLOTS { run } else { self.share_last(run) }
    }

    /// Gives up the last run if a recent one is equal to it.
    #[inline(always)]
    fn share_last(&mut self, run: u32) -> u32 {
        let (earlier, last) = self.slots.split_at(start_of(run));
        let sum = last.iter().fold(0_u32, |sum, &prop| sum.wrapping_add(bits_of(prop)));
        let place = sum.wrapping_mul(0x9e37_79b9) >> (u32::BITS - RECENT_RUNS.ilog2());
        let (known, len) = &mut self.recent.get_or_insert_default()[place as usize];
        if *len as usize == last.len() && earlier[start_of(*known)..].starts_with(last) {
            self.slots.truncate(start_of(run));
        } else {
            (*known, *len) = (run | SHARED, last.len() as u32);
        }
        *known
    }

    /// Changes a slot of an op that has `len` of them, and gives the op's run from now on.
    #[inline]
    pub(super) fn set(
        &mut self,
        (mut run, len): (u32, usize),
        slot: usize,
        value: Option<Attr>,
        growth: &mut Growth,
    ) -> u32 {
        if run == 0 {
            run = self.make_room(len, growth);
            self.slots.resize(start_of(run) + len, None);
        } else if run & SHARED != 0 {
            let shared = start_of(run);
            run = self.make_room(len, growth);
            self.slots.extend_from_within(shared..shared + len);
        }
        self.slots[start_of(run) + slot] = value;
        run
    }

    /// Frees the table of a body that is complete.
    pub(super) fn forget_recent(&mut self) {
        self.recent = None;
    }

    /// The run that the next `len` slots will be.
    #[inline(always)]
    fn make_room(&mut self, len: usize, growth: &mut Growth) -> u32 {
        if self.slots.len() + len >= SHARED as usize {
            Exhausted::Body.raise();
        }
        if self.slots.capacity() - self.slots.len() < len {
            growth.grow(&mut self.slots, len);
        }
        self.slots.len() as u32 + 1
    }
}

#[inline(always)]
fn start_of(run: u32) -> usize {
    (run & !SHARED) as usize - 1
}

/// Zero for an empty slot.
#[inline(always)]
pub(super) fn bits_of(prop: Option<Attr>) -> u32 {
    prop.map_or(0, |attr| attr.0.to_bits())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::intern::Handle;

    #[test]
    fn ops_that_share_a_run_do_not_see_each_others_changes() {
        let attr = |bits: u32| Handle::from_bits(bits).map(Attr);
        let (mut pool, mut growth, mut random) = (PropPool::default(), Growth::default(), 7_u32);
        let mut below = |bound: usize| {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (random >> 16) as usize % bound
        };
        let mut ops: Vec<(u32, Vec<Option<Attr>>)> = Vec::new();
        for turn in 0..4000 {
            let props: Vec<_> = (0..2 + below(2)).map(|_| attr(below(2) as u32)).collect();
            ops.push((pool.add(props.len(), &props, &[], &mut growth), props));
            if turn % 10 == 0 {
                let changed = below(ops.len());
                let ((run, props), slot, value) = (&mut ops[changed], below(2), attr(below(9) as u32));
                (*run, props[slot]) = (pool.set((*run, props.len()), slot, value, &mut growth), value);
            }
        }
        assert!(ops.iter().all(|(run, props)| pool.run(*run, props.len()) == props));
        assert!(pool.slots.len() < ops.iter().map(|(_, props)| props.len()).sum(), "nothing is shared");
    }
}
