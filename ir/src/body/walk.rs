//! Walks. They follow parent links, so they need no stack however deep the IR is.

use std::ops::ControlFlow;

use super::error::require;
use super::{Block, Body, EditError, Op, Region};
use crate::definition::OpInfo;
use crate::limits::with_stack;

/// Whether a walk gives an op before or after the ops under it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum WalkOrder {
    /// Before.
    Pre,
    /// After.
    #[default]
    Post,
}

/// Some neighbouring ops and all that are under them in the same body.
#[derive(Clone)]
pub struct Walk<'a> {
    body: &'a Body,
    order: WalkOrder,
    next: Option<Op>,
    /// The last of the outermost ops.
    last: Op,
}

impl Iterator for Walk<'_> {
    type Item = Op;

    #[inline(always)]
    fn next(&mut self) -> Option<Op> {
        let (body, op) = (self.body, self.next?);
        body.prefetch_after(op);
        let data = body.op_data(op);
        self.next = match self.order {
            WalkOrder::Pre if data.extra == 0 && data.next.is_some() && op != self.last => data.next,
            WalkOrder::Pre => body.first_inside(op).or_else(|| body.next_outside(op, self.last)),
            WalkOrder::Post if op == self.last => None,
            WalkOrder::Post => {
                body.next_beside(op).map(|next| body.innermost(next)).or_else(|| body.parent_op(op))
            }
        };
        Some(op)
    }
}

/// These stay in this body: an op with a nested body is a leaf. To edit on the way, collect the ops first.
impl Body {
    /// The op and all under it.
    #[inline]
    pub fn walk(&self, op: Op, order: WalkOrder) -> Walk<'_> {
        self.walk_between(Some((op, op)), order)
    }

    /// The block's ops and all under them.
    #[inline]
    pub fn walk_block(&self, block: Block, order: WalkOrder) -> Walk<'_> {
        self.walk_between(self.ops(block).ends, order)
    }

    /// The region's ops and all under them.
    pub fn walk_region(&self, region: Region, order: WalkOrder) -> impl Iterator<Item = Op> {
        self.blocks(region).flat_map(move |block| self.walk_block(block, order))
    }

    /// The ops of a block from `start` up to but without `end`, and all under them. `None` is the block's end.
    pub fn walk_range(
        &self,
        block: Block,
        start: Option<Op>,
        end: Option<Op>,
        order: WalkOrder,
    ) -> Result<Walk<'_>, EditError> {
        require(self.has_block(block), EditError::Stale)?;
        start.into_iter().chain(end).try_for_each(|op| self.require_in(block, op))?;
        require(
            end.is_none_or(|end| start.is_some_and(|start| !self.is_before(end, start))),
            EditError::OutOfRange,
        )?;
        let last = end.map_or(self.last_op(block), |end| self.prev_op(end));
        Ok(self.walk_between(start.filter(|_| start != end).zip(last), order))
    }

    /// Visits the op and all under it, through nested bodies too. An op with one is visited as its root.
    pub fn walk_deep<B>(
        &self,
        op: Op,
        order: WalkOrder,
        visit: &mut impl FnMut(&Body, Op) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.walk(op, order).try_for_each(|op| match self.nested(op) {
            Some(body) => with_stack(|| body.walk_deep(body.root(), order, visit)),
            None => visit(self, op),
        })
    }

    /// The first op in the op's regions.
    #[inline(always)]
    pub fn first_inside(&self, op: Op) -> Option<Op> {
        if self.is_plain(op) || self.regions(op).is_empty() { None } else { self.first_in(self.regions(op)) }
    }

    /// The op that follows `op` and all under it in pre-order, in a walk that ends with `last` and all under it.
    #[inline(always)]
    pub fn next_outside(&self, op: Op, last: Op) -> Option<Op> {
        match self.next_op(op) {
            Some(next) if op != last => Some(next),
            _ => self.next_further_out(op, last),
        }
    }

    #[inline(never)]
    fn next_further_out(&self, mut op: Op, last: Op) -> Option<Op> {
        while op != last {
            match self.next_beside(op) {
                None => op = self.parent_op(op)?,
                next => return next,
            }
        }
        None
    }

    /// Whether the body might have an op of such a kind. It is much quicker than a walk, and may count erased ops.
    #[inline]
    pub fn may_have_op(&self, is_of_kind: impl Fn(&OpInfo) -> bool) -> bool {
        self.ops.iter().any(|data| is_of_kind(data.info.get()))
    }

    /// Every live op, detached ones too, in no particular order.
    pub(super) fn live_ops(&self) -> impl Iterator<Item = Op> {
        let free = self.free_op_slots();
        let live = self.ops.iter().enumerate().filter(move |(index, _)| !free[*index]);
        live.map(|(index, data)| Op::new(index, data.tag as u8))
    }

    #[inline]
    fn walk_between(&self, ends: Option<(Op, Op)>, order: WalkOrder) -> Walk<'_> {
        let next = ends.map(|(first, _)| if order == WalkOrder::Pre { first } else { self.innermost(first) });
        Walk { body: self, order, next, last: ends.map_or(self.root(), |(_, last)| last) }
    }

    fn first_in(&self, regions: &[Region]) -> Option<Op> {
        regions.iter().find_map(|&region| self.blocks(region).find_map(|block| self.first_op(block)))
    }

    #[inline]
    fn innermost(&self, mut op: Op) -> Op {
        while let Some(inner) = self.first_inside(op) {
            op = inner;
        }
        op
    }

    /// The next op that has the same parent.
    #[inline(always)]
    fn next_beside(&self, op: Op) -> Option<Op> {
        self.next_op(op).or_else(|| self.first_after(self.block_of(op)?))
    }

    fn first_after(&self, block: Block) -> Option<Op> {
        let mut later = std::iter::successors(self.next_block(block), |&block| self.next_block(block));
        later.find_map(|block| self.first_op(block)).or_else(|| {
            let region = self.block_region(block)?;
            self.first_in(&self.regions(self.region_op(region)?)[self.region_number(region) + 1..])
        })
    }
}
