//! Fuses into a new nest all the producers that it can, and then theirs.
//!
//! The first slice in the block is always taken next. So each tile that is finished comes before the slices that wait,
//! and an equal slice can share it.

use hashbrown::HashMap;
use isopass_dialects::tensor::{DestinationStyle, ExtractSlice};
use isopass_ir::{Block, Body, MatchResult, Op, Rewriter, Value, ensure};
use isopass_runtime::{Failure, Rewrite, Tag, Task};

use super::MAX_TILES;
use super::producer::Fusible;
use crate::tiling::{Nest, Tile, slice_patterns};

static FUSE: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "FuseProducerOfSlice");
static SIMPLIFY: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "MoveSliceTowardProducer");

/// Computes the slices that a tiled op uses inside its loops. With `looks_through`, slices also move up through casts,
/// other slices and reshapes. The producers stay, though they may be dead.
///
/// # Errors
/// If the run is cancelled.
pub fn fuse_producers(
    task: &mut Task<'_>,
    body: &mut Body,
    nest: &Nest,
    looks_through: bool,
) -> Result<(), Failure> {
    let Some(&innermost) = nest.loops.last() else { return Ok(()) };
    let block = body.entry_block(body.region(innermost, 0)).expect("a loop has its block");
    let mut fusion = Fusion { nest, block, pending: Vec::new(), finished: HashMap::new() };
    fusion.await_operands(body, nest.op);
    for _ in 0..MAX_TILES {
        let Some(slice) = fusion.pending.pop() else { break };
        if looks_through {
            let simplify = |body: &mut Body| {
                let moved = slice_patterns::move_up(&mut Rewriter::before(body, slice), slice)?;
                fusion.pending.push(moved);
                MatchResult::Ok(())
            };
            if let Some(Ok(())) = task.rewrite(&SIMPLIFY, body, slice, simplify) {
                continue;
            }
        }
        task.rewrite(&FUSE, body, slice, |body: &mut Body| fusion.fuse(body, slice));
        task.check_cancelled()?;
    }
    Ok(())
}

struct Fusion<'n> {
    nest: &'n Nest,
    /// That of the innermost loop.
    block: Block,
    /// The first slice of the block is on top.
    pending: Vec<Op>,
    /// The parts of each tensor that the block computes.
    finished: HashMap<Value, Vec<(Tile, Value)>>,
}

impl Fusion<'_> {
    fn await_operands(&mut self, body: &Body, tile: Op) {
        let first = self.pending.len();
        for slice in body.operands(tile).filter_map(|operand| body.defined_by(operand, ExtractSlice::KEY)) {
            if body.is_within(slice, self.nest.loops[0]) && !self.pending[first..].contains(&slice) {
                self.pending.push(slice);
            }
        }
        self.pending[first..].reverse();
    }

    fn fuse(&mut self, body: &mut Body, slice: Op) -> MatchResult {
        let source = ExtractSlice::new(body, slice).source();
        let carried = &body.args(self.block)[body.args(self.block).len() - self.nest.is_partitioned.len()..];
        if let Some(number) = carried.iter().position(|&it| it == source) {
            return self.fuse_destination(body, slice, number);
        }
        let fusible = Fusible::new(body, slice, source)?;
        let ty = body.ty(body.result(slice, 0));
        let finished = self.finished.entry(source).or_default();
        if let Some(&(_, part)) =
            finished.iter().find(|(tile, it)| *tile == fusible.wanted && body.ty(*it) == ty)
        {
            Rewriter::before(body, slice).replace_op(slice, &[part]);
            return Ok(());
        }
        let is_unconditional = body.block_of(slice) == Some(self.block);
        let fused = fusible.fuse(body, None);
        finished.extend(is_unconditional.then_some((fusible.wanted, fused.replacement)));
        self.await_operands(body, fused.op);
        Ok(())
    }

    /// The loops start from the producer's init instead, and each tile runs the producer on its own part of that.
    fn fuse_destination(&mut self, body: &mut Body, slice: Op, number: usize) -> MatchResult {
        // A `fill` under a tiled reduction would wipe out the sum so far.
        ensure(
            self.nest.is_partitioned[number],
            "the tiles do not each have a part of the result to themselves",
        )?;
        let (outermost, carried) = (self.nest.loops[0], ExtractSlice::new(body, slice).source());
        // The loops' outputs are their last operands.
        let operand = body.operands(outermost).len() - self.nest.is_partitioned.len() + number;
        let fusible = Fusible::new(body, slice, body.operand(outermost, operand))?;
        let fused = fusible.fuse(body, Some(carried));
        if let Some(init) = DestinationStyle::tied_init(body, fusible.result) {
            body.set_operand(outermost, operand, init);
        }
        self.await_operands(body, fused.op);
        Ok(())
    }
}
