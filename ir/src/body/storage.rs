//! The records in a body's arenas, and the reuse of their slots.
//!
//! A typical op costs 56 bytes, 16 for each operand and 16 for each result, and no allocation. Freed op, value
//! and link slots are chained through themselves. Blocks and regions are few, and their slots are not reused.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::handles::RETIRED;
use super::info_ref::InfoRef;
use super::{Block, Body, Op, Region, Value};
use crate::{Attr, Ident, Loc, Type};

#[derive(Clone)]
pub(super) struct OpData {
    pub(super) info: InfoRef,
    pub(super) loc: Loc,
    /// From the lowest bit: 8 of generation, [`MARK`], and the number of results.
    pub(super) tag: u32,
    pub(super) block: Option<Block>,
    pub(super) prev: Option<Op>,
    pub(super) next: Option<Op>,
    /// In a block, the position label. Detached, the block that the op left. Freed, the next free slot.
    pub(super) order: u32,
    pub(super) operands: Span,
    /// The others follow it, with the same generation.
    pub(super) first_result: Option<Value>,
    /// The attribute if the op has one property, else its run in the pool. Zero if none is set.
    pub(super) props: u32,
    /// An index into `extras`, plus one, or zero.
    pub(super) extra: u32,
}

/// Set on ops for the length of one edit, and on values that are block arguments.
pub(super) const MARK: u32 = 1 << 8;
pub(super) const COUNT_SHIFT: u32 = 9;

/// What most ops do not have.
#[derive(Clone, Default)]
pub(super) struct Extra {
    pub(super) attrs: Option<Attr>,
    pub(super) successors: Span,
    /// An index into `nested`, plus one, or zero.
    pub(super) nested: u32,
    pub(super) regions: SmallVec<[Region; 4]>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

#[derive(Clone, Copy)]
pub(super) struct ValueData {
    pub(super) ty: Type,
    /// A link, plus one, or zero. Freed, the next free slot.
    pub(super) first_use: u32,
    /// An op or a block.
    pub(super) owner: NonZeroU32,
    /// From the lowest bit: 8 of generation, [`MARK`], and the number of the result or argument.
    pub(super) tag: u32,
}

/// The number of a keyword argument.
pub(super) const KEYWORD: u32 = u32::MAX >> COUNT_SHIFT;

/// An operand or a successor, in the list of its target's uses.
#[derive(Clone, Copy)]
pub(super) struct Link {
    /// A value or a block.
    pub(super) target: NonZeroU32,
    pub(super) owner: Op,
    /// Links, plus one, or zero.
    pub(super) prev: u32,
    pub(super) next: u32,
}

#[derive(Clone, Default)]
pub(super) struct BlockData {
    pub(super) region: Option<Region>,
    pub(super) prev: Option<Block>,
    pub(super) next: Option<Block>,
    pub(super) first: Option<Op>,
    pub(super) last: Option<Op>,
    pub(super) len: u32,
    pub(super) first_use: u32,
    pub(super) erased: bool,
    pub(super) marked: bool,
    pub(super) args: SmallVec<[Value; 4]>,
    pub(super) arg_locs: SmallVec<[Loc; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct KeywordArg {
    pub(super) name: Ident,
    pub(super) value: Value,
    pub(super) loc: Loc,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RegionData {
    pub(super) op: Option<Op>,
    pub(super) number: u32,
    pub(super) first: Option<Block>,
    pub(super) last: Option<Block>,
    pub(super) erased: bool,
}

/// The heads of the chains of free slots: an index plus one, or zero.
#[derive(Clone, Default)]
pub(super) struct FreeSlots {
    ops: u32,
    values: u32,
    extras: u32,
    /// Runs of one to four links.
    links: [u32; 4],
}

impl OpData {
    /// The property of an op that has just one.
    #[inline(always)]
    pub(super) fn inline_prop(&self) -> Option<Attr> {
        crate::intern::Handle::from_bits(self.props).filter(|_| self.info.get().prop_slots() == 1).map(Attr)
    }

    #[inline(always)]
    pub(super) fn result_count(&self) -> usize {
        (self.tag >> COUNT_SHIFT) as usize
    }
}

impl Span {
    #[inline(always)]
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[cold]
#[track_caller]
fn stale(handle: &dyn std::fmt::Debug) -> ! {
    panic!("{handle:?} was erased, or belongs to another body")
}

macro_rules! checked_access {
    ($($get:ident $get_mut:ident $live:ident $arena:ident $handle:ty => $data:ty, |$d:ident, $h:ident| $test:expr;)*) => {
        impl Body {$(
            /// Whether the handle names something that has not been erased.
            #[inline(always)]
            pub fn $live(&self, $h: $handle) -> bool {
                self.$arena.get($h.index()).is_some_and(|$d| $test)
            }

            #[inline(always)]
            #[track_caller]
            pub(super) fn $get(&self, $h: $handle) -> &$data {
                match self.$arena.get($h.index()) {
                    Some($d) if $test => $d,
                    _ => stale(&{ $h }),
                }
            }

            #[inline(always)]
            #[track_caller]
            pub(super) fn $get_mut(&mut self, $h: $handle) -> &mut $data {
                match self.$arena.get_mut($h.index()) {
                    Some($d) if $test => $d,
                    _ => stale(&{ $h }),
                }
            }
        )*}
    };
}

checked_access! {
    op_data op_data_mut has_op ops Op => OpData, |data, op| data.tag as u8 == op.generation();
    value_data value_data_mut has_value values Value => ValueData, |data, value| data.tag as u8 == value.generation();
    block_data block_data_mut has_block blocks Block => BlockData, |data, block| !data.erased;
    region_data region_data_mut has_region regions Region => RegionData, |data, region| !data.erased;
}

impl Body {
    /// The handle that the next [`Self::store_op`] gives.
    #[inline(always)]
    pub(super) fn next_op_slot(&self) -> Op {
        match self.free.ops.checked_sub(1) {
            Some(index) => Op::new(index as usize, self.ops[index as usize].tag as u8),
            None => Op::new(self.ops.len(), 0),
        }
    }

    #[inline(always)]
    pub(super) fn store_op(&mut self, op: Op, data: OpData) {
        match self.ops.get_mut(op.index()) {
            Some(slot) => self.free.ops = std::mem::replace(slot, data).order,
            None => self.growth.push(&mut self.ops, data),
        }
    }

    #[inline(always)]
    pub(super) fn free_op(&mut self, op: Op) {
        let data = &mut self.ops[op.index()];
        data.tag = u32::from(if self.reuses_slots { op.generation() + 1 } else { RETIRED });
        if let Some(index) = std::mem::take(&mut data.extra).checked_sub(1) {
            free_extra(&mut self.extras[index as usize], std::mem::replace(&mut self.free.extras, index + 1));
        }
        if data.tag < u32::from(RETIRED) {
            data.order = std::mem::replace(&mut self.free.ops, op.index() as u32 + 1);
        }
    }

    /// Makes a value. With `reuse` off it directly follows the previous such value.
    #[inline(always)]
    pub(super) fn new_value(&mut self, ty: Type, owner: NonZeroU32, tag: u32, reuse: bool) -> Value {
        self.note_handle(Some(ty.0));
        let mut data = ValueData { ty, first_use: 0, owner, tag };
        if reuse && let Some(index) = self.free.values.checked_sub(1) {
            let slot = &mut self.values[index as usize];
            data.tag |= slot.tag;
            self.free.values = std::mem::replace(slot, data).first_use;
            return Value::new(index as usize, data.tag as u8);
        }
        self.growth.push(&mut self.values, data);
        Value::new(self.values.len() - 1, 0)
    }

    #[inline(always)]
    pub(super) fn free_value(&mut self, value: Value) {
        let data = &mut self.values[value.index()];
        data.tag = u32::from(if self.reuses_slots { value.generation() + 1 } else { RETIRED });
        if data.tag < u32::from(RETIRED) {
            data.first_use = std::mem::replace(&mut self.free.values, value.index() as u32 + 1);
        }
    }

    /// Room for `len` links, which the caller fills.
    #[inline(always)]
    pub(super) fn new_links(&mut self, len: usize, owner: Op) -> Span {
        if let Some(head) = self.free.links.get_mut(len.wrapping_sub(1))
            && let Some(start) = head.checked_sub(1)
        {
            *head = self.links[start as usize].next;
            return Span { start, len: len as u32 };
        }
        let Ok(end) = u32::try_from(self.links.len() + len) else { crate::limits::Exhausted::Body.raise() };
        let start = end - len as u32;
        if self.links.capacity() - self.links.len() < len {
            self.growth.grow(&mut self.links, len);
        }
        (0..len).for_each(|_| self.links.push(Link { target: owner.0, owner, prev: 0, next: 0 }));
        Span { start, len: len as u32 }
    }

    /// Takes back links that are in no use list.
    #[inline]
    pub(super) fn free_links(&mut self, Span { mut start, mut len }: Span) {
        while len > 0 {
            let run = if len <= 4 { len } else { 2 };
            self.links[start as usize].next =
                std::mem::replace(&mut self.free.links[run as usize - 1], start + 1);
            (start, len) = (start + run, len - run);
        }
    }

    #[inline(always)]
    pub(super) fn extra(&self, data: &OpData) -> Option<&Extra> {
        self.extras.get((data.extra as usize).wrapping_sub(1))
    }

    pub(super) fn extra_mut(&mut self, op: Op) -> &mut Extra {
        if self.op_data(op).extra == 0 {
            self.ops[op.index()].extra = match self.free.extras.checked_sub(1) {
                Some(index) => {
                    self.free.extras = std::mem::take(&mut self.extras[index as usize].nested);
                    index + 1
                }
                None => {
                    self.growth.push(&mut self.extras, Extra::default());
                    self.extras.len() as u32
                }
            };
        }
        &mut self.extras[self.ops[op.index()].extra as usize - 1]
    }

    /// For each op slot, whether it is empty.
    pub(super) fn free_op_slots(&self) -> Vec<bool> {
        let mut free: Vec<bool> = self.ops.iter().map(|data| data.tag as u8 == RETIRED).collect();
        let mut next = self.free.ops as usize;
        while let Some(index) = next.checked_sub(1) {
            (free[index], next) = (true, self.ops[index].order as usize);
        }
        free
    }

    /// After a rollback to this state, keeps every handle that `newer` has issued since from being issued again.
    pub(super) fn burn_handles_of(&mut self, newer: &Body) {
        let retired = u32::from(RETIRED);
        let (mut op, mut value) = (std::mem::take(&mut self.free.ops), std::mem::take(&mut self.free.values));
        while let Some(slot) = self.ops.get_mut((op as usize).wrapping_sub(1)) {
            (slot.tag, op) = (retired, slot.order);
        }
        while let Some(slot) = self.values.get_mut((value as usize).wrapping_sub(1)) {
            (slot.tag, value) = (retired, slot.first_use);
        }
        let ops = newer.ops.iter().skip(self.ops.len());
        self.ops.extend(ops.map(|data| OpData { tag: retired, extra: 0, ..data.clone() }));
        let values = newer.values.iter().skip(self.values.len());
        self.values.extend(values.map(|data| ValueData { tag: retired, ..*data }));
        self.blocks.resize(
            newer.blocks.len().max(self.blocks.len()),
            BlockData { erased: true, ..Default::default() },
        );
        let regions = newer.regions.len().max(self.regions.len());
        self.regions.resize(regions, RegionData { erased: true, ..Default::default() });
        // What is alive here may have been erased in `newer`, which then went on to later generations.
        self.reuses_slots = false;
    }

    /// Moves into roomy arenas, to be filled without growing, and leaves its own in their place.
    pub(crate) fn move_into(&mut self, spare: &mut SpareArenas) {
        self.exchange(spare, false);
    }

    /// Moves into arenas of exactly its size, and leaves its own for the next body that is filled.
    pub(crate) fn settle(&mut self, spare: &mut SpareArenas) {
        self.exchange(spare, true);
        self.growth = Growth::default();
        self.prop_pool.forget_recent();
    }

    fn exchange(&mut self, spare: &mut SpareArenas, exact: bool) {
        fn one<T>(own: &mut Vec<T>, spare: &mut Vec<T>, exact: bool) {
            if exact && own.len() > LARGEST_COPIED_ARENA {
                return own.shrink_to_fit();
            }
            if exact {
                *spare = Vec::with_capacity(own.len());
            }
            spare.append(own);
            std::mem::swap(own, spare);
        }
        one(&mut self.ops, &mut spare.ops, exact);
        one(&mut self.values, &mut spare.values, exact);
        one(&mut self.links, &mut spare.links, exact);
        one(&mut self.blocks, &mut spare.blocks, exact);
        one(&mut self.regions, &mut spare.regions, exact);
        one(&mut self.extras, &mut spare.extras, exact);
        one(&mut self.prop_pool.slots, &mut spare.prop_pool, exact);
    }
}

#[inline(never)]
fn free_extra(extra: &mut Extra, next_free: u32) {
    *extra = Extra { nested: next_free, ..Extra::default() };
}

const LARGEST_COPIED_ARENA: usize = 1 << 14;

/// Empty arenas that the parser fills one body after another in. They stay in cache, and no body keeps spare room.
#[derive(Default)]
pub(crate) struct SpareArenas {
    ops: Vec<OpData>,
    values: Vec<ValueData>,
    links: Vec<Link>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    extras: Vec<Extra>,
    prop_pool: Vec<Option<Attr>>,
}

/// How often a body's arenas have grown.
///
/// Parsed bodies fit exactly, and most passes add little to them, so at first an arena grows by an eighth. A body that
/// keeps growing is being lowered, and would be copied too often that way.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth(u8);

impl Growth {
    const SMALL_STEPS: u8 = 8;

    #[inline(always)]
    pub(super) fn push<T>(&mut self, arena: &mut Vec<T>, item: T) {
        if arena.len() == arena.capacity() {
            self.grow(arena, 1);
        }
        arena.push(item);
    }

    #[cold]
    pub(super) fn grow<T>(&mut self, arena: &mut Vec<T>, least: usize) {
        let share = if self.0 < Self::SMALL_STEPS { 8 } else { 2 };
        self.0 = self.0.saturating_add(1);
        arena.reserve_exact(least + 3 + arena.len() / share);
    }
}

const _: () = assert!(size_of::<OpData>() <= 56 && size_of::<ValueData>() == 16 && size_of::<Link>() == 16);
