//! The blocks of a region, numbered so that those which a block dominates follow it.

use isopass_ir::{Block, Body, DominatorTree, Region};

use super::frontiers::Frontiers;

/// The place of a block that the entry does not reach.
pub(super) const UNREACHED: u32 = u32::MAX;

/// A block's *place* is its number in the pre-order of the dominator tree.
pub(super) struct Flow<'a> {
    region: Region,
    blocks: Vec<Block>,
    /// For each place, the one just past the blocks that it dominates.
    ends: Vec<u32>,
    /// By the index of a block.
    places: &'a [u32],
    /// By place. Each is found out when it is first asked for.
    takes_arguments: Vec<Option<bool>>,
    frontiers: Option<Frontiers>,
}

impl<'a> Flow<'a> {
    /// The regions of a body share `places`, which starts as all [`UNREACHED`].
    pub(super) fn new(body: &Body, region: Region, places: &'a mut [u32]) -> Self {
        let (blocks, ends): (Vec<Block>, Vec<u32>) = match body.only_block(region) {
            Some(block) => (vec![block], vec![1]),
            None => {
                DominatorTree::new(body, region).preorder().map(|(block, end)| (block, end as u32)).unzip()
            }
        };
        blocks.iter().zip(0..).for_each(|(block, place)| places[block.index()] = place);
        Self { region, takes_arguments: vec![None; blocks.len()], blocks, ends, places, frontiers: None }
    }

    #[inline]
    pub(super) fn has(&self, body: &Body, block: Block) -> bool {
        body.block_region(block) == Some(self.region)
    }

    #[inline]
    pub(super) fn place(&self, block: Block) -> u32 {
        self.places[block.index()]
    }

    pub(super) fn block(&self, place: u32) -> Block {
        self.blocks[place as usize]
    }

    /// The place just past the blocks that this one dominates.
    #[inline]
    pub(super) fn end(&self, place: u32) -> u32 {
        self.ends[place as usize]
    }

    /// Whether each branch to the block can be given another operand for it.
    pub(super) fn takes_arguments(&mut self, body: &Body, place: u32) -> bool {
        let block = self.block(place);
        *self.takes_arguments[place as usize]
            .get_or_insert_with(|| body.block_uses(block).all(|edge| body.info(edge.op).branch().is_some()))
    }

    /// The blocks strictly below `top` in which different ones of `writes` may meet. One may be listed twice.
    pub(super) fn meeting_places(&mut self, body: &Body, top: u32, writes: &[u32]) -> Vec<u32> {
        let successors = |place: usize| {
            let targets = body.last_op(self.blocks[place]).into_iter().flat_map(|op| body.successors(op));
            targets.map(|target| self.places[target.index()])
        };
        let frontiers = self.frontiers.get_or_insert_with(|| Frontiers::new(&self.ends, successors));
        frontiers.iterated(&self.ends, top, writes)
    }
}
