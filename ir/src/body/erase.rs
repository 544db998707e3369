//! Erasing ops and blocks, with all that they own. Nothing that stays may use any of it.

use super::error::require;
use super::storage::{MARK, OpData};
use super::{Block, Body, Edit, EditError, Op, Region, Value, WalkOrder};

impl Body {
    /// Erases an op, which may be detached. Gives the op that followed it.
    #[inline]
    pub fn erase(&mut self, op: Op) -> Result<Option<Op>, EditError> {
        require(self.has_op(op), EditError::Stale)?;
        require(op != self.root(), EditError::Root)?;
        let next = self.next_op(op);
        if self.is_plain(op) && self.watchers.is_none() && !self.has_used_result(op) {
            self.erase_plain(op);
        } else {
            self.erase_together(&[op], &[])?;
        }
        Ok(next)
    }

    /// For an op that is [plain](Self::is_plain), unused and unwatched.
    #[inline]
    fn erase_plain(&mut self, op: Op) {
        self.unlink(op);
        self.drop_operands(op);
        self.destroy(op);
    }

    /// Erases all ops of a block.
    pub fn clear_block(&mut self, block: Block) -> Result<(), EditError> {
        require(self.has_block(block), EditError::Stale)?;
        self.erase_together(&self.ops(block).rev().collect::<Vec<_>>(), &[])
    }

    /// Gives the uses of the op's results to `values`, and erases it.
    #[inline]
    pub fn replace(&mut self, op: Op, values: &[Value]) -> Result<(), EditError> {
        if let [new] = *values
            && let Some(old) = self.lone_result(op).filter(|&old| old != new && self.has_value(new))
        {
            self.replace_uses(old, new);
            self.erase_plain(op);
            return Ok(());
        }
        self.replace_any(op, values)
    }

    /// The only result of a plain op that nobody watches.
    #[inline(always)]
    fn lone_result(&self, op: Op) -> Option<Value> {
        let data =
            (self.has_op(op) && op != self.root() && self.watchers.is_none()).then(|| self.op_data(op))?;
        data.first_result.filter(|_| data.extra == 0 && data.result_count() == 1)
    }

    fn replace_any(&mut self, op: Op, values: &[Value]) -> Result<(), EditError> {
        require(self.has_op(op) && values.iter().all(|&value| self.has_value(value)), EditError::Stale)?;
        require(op != self.root(), EditError::Root)?;
        require(self.results(op).len() == values.len(), EditError::CountMismatch)?;
        for (old, &new) in self.results(op).zip(values) {
            let goes =
                self.defining_op(new) == Some(op) || (!self.is_plain(op) && self.is_defined_within(new, op));
            require(!(goes && self.is_used(old)), EditError::ValueInUse)?;
        }
        if !self.regions(op).is_empty() {
            let doomed = self.doomed(&[op], &[]);
            self.check_unused_outside(&doomed, Some(op))?;
        }
        self.note_replaced(op, values);
        self.results(op).zip(values).for_each(|(old, &new)| self.replace_uses(old, new));
        self.erase(op).map(drop)
    }

    /// Erases a block, which may be detached.
    pub fn erase_block(&mut self, block: Block) -> Result<(), EditError> {
        self.erase_together(&[], &[block])
    }

    /// Erases all blocks of a region.
    pub fn clear_region(&mut self, region: Region) -> Result<(), EditError> {
        require(self.has_region(region), EditError::Stale)?;
        self.erase_together(&[], &self.blocks(region).collect::<Vec<_>>())
    }

    /// Erases ops and blocks that may use each other. None is listed twice or lies in another.
    pub fn erase_together(&mut self, ops: &[Op], blocks: &[Block]) -> Result<(), EditError> {
        let live = ops.iter().all(|&op| self.has_op(op)) && blocks.iter().all(|&block| self.has_block(block));
        require(live, EditError::Stale)?;
        require(!ops.contains(&self.root()), EditError::Root)?;
        let doomed = self.doomed(ops, blocks);
        self.check_unused_outside(&doomed, None)?;
        self.note_erasure(ops, &doomed.ops);
        ops.iter().for_each(|&op| self.unlink(op));
        blocks.iter().for_each(|&block| self.unlink_block(block));
        self.destroy_all(&doomed);
        Ok(())
    }

    /// Erases an op that now lives on in another body, with no word to listeners.
    pub(super) fn erase_moved(&mut self, op: Op) {
        let doomed = self.doomed(&[op], &[]);
        self.unlink(op);
        self.destroy_all(&doomed);
    }

    pub(super) fn doomed(&self, ops: &[Op], blocks: &[Block]) -> Doomed {
        let tops = ops.iter().copied().chain(blocks.iter().flat_map(|&block| self.ops(block)));
        let ops: Vec<Op> = tops.flat_map(|op| self.walk(op, WalkOrder::Post)).collect();
        let inner = ops.iter().flat_map(|&op| self.regions(op)).flat_map(|&region| self.blocks(region));
        Doomed { blocks: blocks.iter().copied().chain(inner).collect(), ops }
    }

    /// Checks that only doomed ops use what is doomed. The results of `replaced` do not count.
    pub(super) fn check_unused_outside(
        &mut self,
        doomed: &Doomed,
        replaced: Option<Op>,
    ) -> Result<(), EditError> {
        let mut repeated = false;
        for op in &doomed.ops {
            let tag = &mut self.ops[op.index()].tag;
            repeated |= *tag & MARK != 0;
            *tag |= MARK;
        }
        for block in &doomed.blocks {
            repeated |= std::mem::replace(&mut self.blocks[block.index()].marked, true);
        }
        let goes = |op: Op| self.ops[op.index()].tag & MARK != 0;
        let results = doomed.ops.iter().filter(|&&op| Some(op) != replaced).flat_map(|&op| self.results(op));
        let values = results.chain(doomed.blocks.iter().flat_map(|&block| self.all_args(block)));
        let values_free = values.flat_map(|value| self.users(value)).all(goes);
        let blocks_free =
            doomed.blocks.iter().flat_map(|&block| self.block_uses(block)).all(|found| goes(found.op));
        doomed.ops.iter().for_each(|op| self.ops[op.index()].tag &= !MARK);
        doomed.blocks.iter().for_each(|block| self.blocks[block.index()].marked = false);
        require(!repeated, EditError::InsideItself)?;
        require(blocks_free, EditError::BlockInUse)?;
        require(values_free, EditError::ValueInUse)
    }

    pub(super) fn destroy_all(&mut self, doomed: &Doomed) {
        doomed.ops.iter().for_each(|&op| self.drop_references(op));
        for &op in &doomed.ops {
            for number in 0..self.regions(op).len() {
                self.region_data_mut(self.region(op, number)).erased = true;
            }
            self.discard_nested(op);
            self.destroy(op);
        }
        for &block in &doomed.blocks {
            let data = std::mem::take(self.block_data_mut(block));
            let keywords = self.keyword_args.remove(&block).unwrap_or_default();
            data.args
                .into_iter()
                .chain(keywords.iter().map(|arg| arg.value))
                .for_each(|value| self.free_value(value));
            self.blocks[block.index()].erased = true;
        }
    }

    #[inline(always)]
    fn drop_operands(&mut self, op: Op) {
        let operands = self.op_data(op).operands;
        operands.range().for_each(|position| self.unlink_operand(position));
        self.free_links(operands);
    }

    fn drop_references(&mut self, op: Op) {
        self.drop_operands(op);
        let successors = self.successor_span(op);
        successors.range().for_each(|position| self.unlink_successor(position));
        self.free_links(successors);
    }

    #[inline(always)]
    fn destroy(&mut self, op: Op) {
        match self.op_data(op) {
            data @ &OpData { first_result: Some(only), .. } if data.result_count() == 1 => {
                self.free_value(only)
            }
            _ => self.results(op).for_each(|value| self.free_value(value)),
        }
        self.free_op(op);
        self.live_ops -= 1;
        self.changes.erased = self.changes.erased.wrapping_add(1);
        self.count_edit();
        self.record(Edit::Erased(op));
    }
}

/// All that an erasure takes with it. The ops are in post-order.
pub(super) struct Doomed {
    pub(super) ops: Vec<Op>,
    blocks: Vec<Block>,
}
