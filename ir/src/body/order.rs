//! The list of a block's ops: linking, unlinking, and the labels that answer "is A before B" at once.
//!
//! Labels rise along a block and leave gaps. When a gap is used up, the smallest aligned range of labels around
//! it that is sparse enough is spread out again, which costs O(log n) amortised even for the worst pattern.

use std::num::NonZeroU32;

use super::error::require;
use super::{Block, Body, EditError, InsertPoint, Op, WalkOrder};

const FIRST_LABEL: u32 = 1 << 30;
const STRIDE: u32 = 256;

impl Body {
    /// Whether `a` comes before `b`, which is in the same block.
    #[inline]
    #[track_caller]
    pub fn is_before(&self, a: Op, b: Op) -> bool {
        let (a, b) = (self.op_data(a), self.op_data(b));
        assert!(a.block.is_some() && a.block == b.block, "the ops are not in one block");
        a.order < b.order
    }

    /// A number that rises along a block, and is above that of the block's arguments.
    #[inline(always)]
    pub(crate) fn rank(&self, op: Op) -> u64 {
        u64::from(self.ops[op.index()].order) + 1
    }

    /// The block that defines a value, and the [rank](Self::rank) of the definition.
    #[inline(always)]
    pub(crate) fn rank_of_definition(&self, value: crate::Value) -> Option<(Block, u64)> {
        let data = &self.values[value.index()];
        if data.tag & super::storage::MARK != 0 {
            return Some((Block(data.owner), 0));
        }
        Some((self.ops[Op(data.owner).index()].block?, self.rank(Op(data.owner))))
    }

    /// Puts a detached op in a block.
    #[inline]
    pub fn insert(&mut self, op: Op, at: InsertPoint) -> Result<(), EditError> {
        require(self.has_op(op), EditError::Stale)?;
        require(self.block_of(op).is_none(), EditError::AlreadyLinked)?;
        let (block, next) = self.landing(op, at)?;
        self.link_and_note(op, block, next);
        Ok(())
    }

    /// [`Self::insert`] for an op without regions that has just been made.
    #[inline]
    pub(crate) fn insert_new(&mut self, op: Op, at: InsertPoint) -> Result<(), EditError> {
        let (block, next) = self.locate(at)?;
        self.link_and_note(op, block, next);
        Ok(())
    }

    /// Unlinks an op from its block and leaves it alive.
    pub fn take(&mut self, op: Op) -> Result<(), EditError> {
        require(self.has_op(op), EditError::Stale)?;
        require(self.block_of(op).is_some(), EditError::Detached)?;
        self.note_removed(op);
        self.unlink(op);
        Ok(())
    }

    /// Moves an op, which may be detached.
    #[inline]
    pub fn move_op(&mut self, op: Op, to: InsertPoint) -> Result<(), EditError> {
        require(self.has_op(op), EditError::Stale)?;
        let (block, next) = self.landing(op, to)?;
        if self.block_of(op).is_some() {
            if next == Some(op) || (self.block_of(op), self.next_op(op)) == (Some(block), next) {
                return Ok(());
            }
            self.note_removed(op);
            self.unlink(op);
        }
        self.link_and_note(op, block, next);
        Ok(())
    }

    /// Gives the block's ops a new order, in which each value that they define comes before its users.
    pub fn reorder(&mut self, block: Block, order: &[Op]) -> Result<(), EditError> {
        require(self.has_block(block), EditError::Stale)?;
        let places: hashbrown::HashMap<Op, usize> = order.iter().copied().zip(0..).collect();
        let complete =
            order.len() == self.block_len(block) && self.ops(block).all(|op| places.contains_key(&op));
        require(complete, EditError::NotAPermutation)?;
        for (place, &op) in order.iter().enumerate() {
            let operands = self.walk(op, WalkOrder::Pre).flat_map(|user| self.operands(user));
            let mut definitions = operands.filter_map(|value| places.get(&self.defining_op(value)?));
            require(definitions.all(|&defined| defined < place), EditError::UseBeforeDefinition)?;
        }
        let mut at = InsertPoint::Start(block);
        for &op in order {
            self.move_op(op, at)?;
            at = InsertPoint::After(op);
        }
        Ok(())
    }

    pub(super) fn require_in(&self, block: Block, op: Op) -> Result<(), EditError> {
        require(self.has_block(block) && self.has_op(op), EditError::Stale)?;
        require(self.block_of(op) == Some(block), EditError::WrongBlock)
    }

    /// The block and the following op that a point stands for.
    #[inline]
    pub(super) fn locate(&self, at: InsertPoint) -> Result<(Block, Option<Op>), EditError> {
        match at {
            InsertPoint::Before(op) | InsertPoint::After(op) => {
                require(self.has_op(op), EditError::Stale)?;
                let block = self.block_of(op).ok_or(EditError::Detached)?;
                Ok((block, if at == InsertPoint::Before(op) { Some(op) } else { self.next_op(op) }))
            }
            InsertPoint::Start(block) | InsertPoint::End(block) => {
                require(self.has_block(block), EditError::Stale)?;
                Ok((block, self.first_op(block).filter(|_| at == InsertPoint::Start(block))))
            }
        }
    }

    #[inline]
    pub(super) fn landing(&self, op: Op, at: InsertPoint) -> Result<(Block, Option<Op>), EditError> {
        require(op != self.root(), EditError::Root)?;
        let (block, next) = self.locate(at)?;
        let inside =
            !self.regions(op).is_empty() && self.block_op(block).is_some_and(|at| self.is_within(at, op));
        require(!inside, EditError::InsideItself).map(|()| (block, next))
    }

    #[inline]
    pub(super) fn link_and_note(&mut self, op: Op, block: Block, next: Option<Op>) {
        let from = NonZeroU32::new(self.ops[op.index()].order).map(Block);
        self.link(op, block, next);
        self.note_inserted(op, from);
    }

    /// Appends a new op to a block that nobody watches.
    #[inline(always)]
    pub(crate) fn append_quietly(&mut self, block: Block, op: Op) {
        self.link(op, block, None);
    }

    #[inline(always)]
    pub(super) fn link(&mut self, op: Op, block: Block, next: Option<Op>) {
        let list = &mut self.blocks[block.index()];
        list.len += 1;
        let (prev, above) = match next {
            Some(next) => (self.ops[next.index()].prev.replace(op), Some(self.ops[next.index()].order)),
            None => (list.last.replace(op), None),
        };
        let below = prev.map(|prev| {
            let data = &mut self.ops[prev.index()];
            data.next = Some(op);
            data.order
        });
        if prev.is_none() {
            list.first = Some(op);
        }
        let label = match (below, above) {
            (None, None) => Some(FIRST_LABEL),
            (Some(below), None) => below.checked_add(STRIDE),
            (None, Some(above)) => above.checked_sub(STRIDE),
            (Some(below), Some(above)) => Some(below.midpoint(above)).filter(|&label| label != below),
        };
        let data = &mut self.ops[op.index()];
        (data.block, data.prev, data.next) = (Some(block), prev, next);
        match label {
            Some(label) => data.order = label,
            None => self.spread_labels(op, below.or(above).unwrap_or(FIRST_LABEL)),
        }
    }

    #[inline(always)]
    pub(super) fn unlink(&mut self, op: Op) {
        let data = &mut self.ops[op.index()];
        let Some(block) = data.block.take() else { return };
        data.order = block.0.get();
        let (prev, next) = (data.prev.take(), data.next.take());
        let list = &mut self.blocks[block.index()];
        list.len -= 1;
        *prev.map_or(&mut list.first, |prev| &mut self.ops[prev.index()].next) = next;
        *next.map_or(&mut list.last, |next| &mut self.ops[next.index()].prev) = prev;
    }

    /// Makes room for `op`, whose neighbour has the label `near`.
    #[cold]
    fn spread_labels(&mut self, op: Op, near: u32) {
        let (mut first, mut last, mut count) = (op, op, 1u64);
        for bits in 4..=32 {
            let (low, width) = (u64::from(near) >> bits << bits, 1u64 << bits);
            let in_range = |op: &Op| (low..low + width).contains(&u64::from(self.ops[op.index()].order));
            while let Some(prev) = self.prev_op(first).filter(in_range) {
                (first, count) = (prev, count + 1);
            }
            while let Some(next) = self.next_op(last).filter(in_range) {
                (last, count) = (next, count + 1);
            }
            // A wider range must be sparser, so that spreading it leaves room in all the narrower ones.
            if count <= 1 << (bits * 3 / 4) {
                let (step, mut current) = (width / count, Some(first));
                for label in (0..count).map(|place| low + step / 2 + step * place) {
                    let data = &mut self.ops[current.expect("the range was counted").index()];
                    (data.order, current) = (label as u32, data.next);
                }
                return;
            }
        }
        unreachable!("a block holds fewer than 2^24 ops");
    }
}
