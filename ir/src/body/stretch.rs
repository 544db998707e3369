//! Cuts a large region into stretches, which several threads can verify or write at once.

use super::{Block, Body, Op, Ops, Region};

/// A region that is not its body's outermost is cut only if it holds this many stretches' worth of ops directly.
const STRETCHES_IN_AN_INNER_REGION: usize = 2;
/// A body is large if it has this many stretches' worth of ops.
const STRETCHES_IN_A_LARGE_BODY: usize = 4;

/// Ops that follow each other in a region, perhaps through several blocks.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    first: Op,
    last: Op,
    /// A guess at how many ops it holds, with those in their regions.
    pub weight: usize,
}

/// The part of a stretch that lies in one block.
pub struct Run<'a> {
    /// The block.
    pub block: Block,
    /// The ops.
    pub ops: Ops<'a>,
    /// Whether the block's first op is among them.
    pub starts_block: bool,
    /// Whether its last op is.
    pub ends_block: bool,
}

impl Stretch {
    /// Its part of each block, in order.
    pub fn runs(self, body: &Body) -> impl Iterator<Item = Run<'_>> {
        let (first_block, last_block) = (body.block_of(self.first), body.block_of(self.last));
        let next = move |&block: &Block| body.next_block(block).filter(|_| Some(block) != last_block);
        std::iter::successors(first_block, next).map(move |block| {
            let (start, end) = (body.first_op(block), body.last_op(block));
            let first = if Some(block) == first_block { Some(self.first) } else { start };
            let last = if Some(block) == last_block { Some(self.last) } else { end };
            Run {
                block,
                ops: Ops { body, ends: first.zip(last) },
                starts_block: first == start,
                ends_block: last == end,
            }
        })
    }
}

impl Body {
    /// Whether it is worth cutting into [stretches](Self::stretches).
    #[inline]
    pub fn is_large(&self) -> bool {
        !self.has_nested()
            && self.op_count() >= STRETCHES_IN_A_LARGE_BODY * self.ctx().thresholds().ops_in_a_stretch
    }

    /// Two or more stretches that cover a region of a [large](Self::is_large) body, or `None` if it has too few ops or
    /// an empty block. The cuts depend only on the IR.
    pub fn stretches(&self, region: Region) -> Option<Vec<Stretch>> {
        let size = self.ctx().thresholds().ops_in_a_stretch;
        let lengths = self.blocks(region).map(|block| Some(self.block_len(block)).filter(|&len| len > 0));
        let direct: usize = lengths.sum::<Option<_>>()?;
        let is_outermost = self.region_op(region) == Some(self.root());
        let total = if is_outermost { self.op_count() } else { direct };
        let len = direct.div_ceil((total / size).max(1));
        // A few ops that hold all the others, such as one loop, are cut further in.
        let holds_enough =
            if is_outermost { direct * 64 >= total } else { direct >= STRETCHES_IN_AN_INNER_REGION * size };
        if !holds_enough || len >= direct {
            return None;
        }
        let weight = total * len / direct;
        let (mut stretches, mut open, mut room) = (Vec::new(), None, len);
        for block in self.blocks(region) {
            let (mut ops, mut left) = (self.ops(block), self.block_len(block));
            while left >= room {
                let first = open.take().or(ops.clone().next())?;
                stretches.push(Stretch { first, last: ops.nth(room - 1)?, weight });
                (left, room) = (left - room, len);
            }
            open = open.or(ops.next());
            room -= left;
        }
        let last = self.last_op(self.blocks(region).next_back()?)?;
        stretches.extend(open.map(|first| Stretch { first, last, weight }));
        Some(stretches)
    }
}
