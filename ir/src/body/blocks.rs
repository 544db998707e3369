//! Blocks and regions.

use super::error::require;
use super::storage::BlockData;
use super::{Block, Blocks, Body, EditError, InsertPoint, Op, Ops, Region, Value};
use crate::definition::Traits;

/// Reading blocks and regions. Parents are absent for what is detached.
impl Body {
    /// The block's ops, in either direction.
    #[inline(always)]
    #[track_caller]
    pub fn ops(&self, block: Block) -> Ops<'_> {
        let data = self.block_data(block);
        Ops { body: self, ends: data.first.zip(data.last) }
    }

    /// The number of ops directly in the block.
    #[inline]
    #[track_caller]
    pub fn block_len(&self, block: Block) -> usize {
        self.block_data(block).len as usize
    }

    /// The block's first op.
    #[inline(always)]
    #[track_caller]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.block_data(block).first
    }

    /// The block's last op.
    #[inline(always)]
    #[track_caller]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.block_data(block).last
    }

    /// The block's last op, if that is a terminator or, being unregistered, may be one.
    #[inline]
    #[track_caller]
    pub fn terminator(&self, block: Block) -> Option<Op> {
        self.last_op(block).filter(|&op| self.info(op).might_have(Traits::TERMINATOR))
    }

    /// The region that holds the block.
    #[inline(always)]
    #[track_caller]
    pub fn block_region(&self, block: Block) -> Option<Region> {
        self.block_data(block).region
    }

    /// The op that owns the block's region.
    #[inline]
    #[track_caller]
    pub fn block_op(&self, block: Block) -> Option<Op> {
        self.region_op(self.block_region(block)?)
    }

    /// The next block of its region.
    #[inline]
    #[track_caller]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.block_data(block).next
    }

    /// The previous block of its region.
    #[inline]
    #[track_caller]
    pub fn prev_block(&self, block: Block) -> Option<Block> {
        self.block_data(block).prev
    }

    /// The region's blocks, in either direction.
    #[inline]
    #[track_caller]
    pub fn blocks(&self, region: Region) -> Blocks<'_> {
        let data = self.region_data(region);
        Blocks { body: self, ends: data.first.zip(data.last) }
    }

    /// The region's first block.
    #[inline(always)]
    #[track_caller]
    pub fn entry_block(&self, region: Region) -> Option<Block> {
        self.region_data(region).first
    }

    /// The region's block, if it has exactly one.
    #[inline]
    #[track_caller]
    pub fn only_block(&self, region: Region) -> Option<Block> {
        let data = self.region_data(region);
        data.first.filter(|_| data.first == data.last)
    }

    /// The op that owns the region.
    #[inline(always)]
    #[track_caller]
    pub fn region_op(&self, region: Region) -> Option<Op> {
        self.region_data(region).op
    }

    /// The regions that have several blocks, in the order of their making. It does not walk the ops.
    pub fn branching_regions(&self) -> impl Iterator<Item = Region> {
        let regions =
            self.regions.iter().enumerate().filter(|(_, data)| !data.erased && data.first != data.last);
        regions.map(|(index, _)| Region::new(index, 0))
    }

    /// The region's place among those of its op.
    #[inline]
    #[track_caller]
    pub fn region_number(&self, region: Region) -> usize {
        self.region_data(region).number as usize
    }
}

/// Editing the list of a region's blocks.
impl Body {
    /// Makes an empty, detached block.
    #[inline]
    pub fn new_block(&mut self) -> Block {
        self.growth.push(&mut self.blocks, BlockData::default());
        Block::new(self.blocks.len() - 1, 0)
    }

    /// Makes an empty block at the end of a region.
    #[track_caller]
    pub fn add_block(&mut self, region: Region) -> Block {
        self.region_data(region);
        let block = self.new_block();
        self.link_block(block, region, None);
        block
    }

    /// Moves a block, which may be detached, into `region`: before another block, or else last.
    pub fn move_block(
        &mut self,
        block: Block,
        region: Region,
        before: Option<Block>,
    ) -> Result<(), EditError> {
        let live = self.has_block(block)
            && self.has_region(region)
            && before.is_none_or(|next| self.has_block(next));
        require(live, EditError::Stale)?;
        require(before.is_none_or(|next| self.block_region(next) == Some(region)), EditError::WrongBlock)?;
        require(!self.region_lies_in(region, |around| around == block), EditError::InsideItself)?;
        if before != Some(block) {
            self.relink_block(block, region, before);
        }
        Ok(())
    }

    /// Moves all blocks of `from` into `region`: before a block, or else last.
    pub fn move_blocks(
        &mut self,
        from: Region,
        region: Region,
        before: Option<Block>,
    ) -> Result<(), EditError> {
        let live = self.has_region(from)
            && self.has_region(region)
            && before.is_none_or(|next| self.has_block(next));
        require(live, EditError::Stale)?;
        require(before.is_none_or(|next| self.block_region(next) == Some(region)), EditError::WrongBlock)?;
        let inside =
            from == region || self.region_lies_in(region, |around| self.block_region(around) == Some(from));
        require(!inside, EditError::InsideItself)?;
        while let Some(block) = self.entry_block(from) {
            self.relink_block(block, region, before);
        }
        Ok(())
    }

    /// Moves the ops from `at` on to a new block, which follows theirs.
    pub fn split_block(&mut self, at: InsertPoint) -> Result<Block, EditError> {
        let (block, mut next) = self.locate(at)?;
        let region = self.block_region(block).ok_or(EditError::Detached)?;
        let tail = self.new_block();
        self.link_block(tail, region, self.next_block(block));
        while let Some(op) = next {
            next = self.next_op(op);
            self.relink(op, tail, None);
        }
        Ok(tail)
    }

    /// Moves a block's ops to `at`, gives the uses of its arguments to `arguments`, and erases it.
    pub fn inline_block(
        &mut self,
        block: Block,
        at: InsertPoint,
        arguments: &[Value],
    ) -> Result<(), EditError> {
        require(
            self.has_block(block) && arguments.iter().all(|&value| self.has_value(value)),
            EditError::Stale,
        )?;
        let (target, next) = self.locate(at)?;
        let inside =
            self.block_region(target).is_some_and(|at| self.region_lies_in(at, |around| around == block));
        require(target != block && !inside, EditError::InsideItself)?;
        require(arguments.len() == self.args(block).len(), EditError::CountMismatch)?;
        require(!self.is_block_used(block), EditError::BlockInUse)?;
        let own = |value: Value| self.defining_op(value).is_none() && self.value_block(value) == Some(block);
        let stays_used =
            self.args(block).iter().zip(arguments).any(|(&old, &new)| own(new) && self.is_used(old));
        require(
            !stays_used && self.keyword_args(block).all(|arg| !self.is_used(arg.1)),
            EditError::ValueInUse,
        )?;
        for (index, &value) in arguments.iter().enumerate() {
            self.replace_uses(self.args(block)[index], value);
        }
        while let Some(op) = self.first_op(block) {
            self.relink(op, target, next);
        }
        self.erase_block(block)
    }

    fn relink(&mut self, op: Op, block: Block, next: Option<Op>) {
        self.note_removed(op);
        self.unlink(op);
        self.link_and_note(op, block, next);
    }

    fn relink_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        self.unlink_block(block);
        self.link_block(block, region, before);
    }

    /// Whether a block around `region` passes the test.
    fn region_lies_in(&self, region: Region, test: impl FnMut(Block) -> bool) -> bool {
        self.region_op(region)
            .is_some_and(|op| self.ancestors(op).filter_map(|op| self.block_of(op)).any(test))
    }

    pub(crate) fn link_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        let list = &mut self.regions[region.index()];
        let prev = next.map_or(&mut list.last, |next| &mut self.blocks[next.index()].prev).replace(block);
        *prev.map_or(&mut list.first, |prev| &mut self.blocks[prev.index()].next) = Some(block);
        let data = &mut self.blocks[block.index()];
        (data.region, data.prev, data.next) = (Some(region), prev, next);
        self.count_edit();
    }

    pub(super) fn unlink_block(&mut self, block: Block) {
        let data = &mut self.blocks[block.index()];
        let Some(region) = data.region.take() else { return };
        let (prev, next) = (data.prev.take(), data.next.take());
        let list = &mut self.regions[region.index()];
        *prev.map_or(&mut list.first, |prev| &mut self.blocks[prev.index()].next) = next;
        *next.map_or(&mut list.last, |next| &mut self.blocks[next.index()].prev) = prev;
        self.count_edit();
    }
}
