//! Tiles of `linalg.softmax`, whose loops run over its input.

use isopass_dialects::linalg::Softmax;
use isopass_ir::{Body, Op, Rewriter, Value};

use super::{parallel_loops, rank, size_of_input};
use crate::tiling::slices::{copy_on, extract, is_sliceable};
use crate::tiling::{LoopKind, LoopKinds, Tile, Tileable, TiledOp};

pub(super) const SOFTMAX: Tileable = Tileable {
    loops,
    loop_size: size_of_input,
    result_loops: |body, op, _| Some((0..rank(body, Softmax::new(body, op).input())).collect()),
    takes_empty_tiles: |_, _| true,
    build,
};

fn loops(body: &Body, op: Op) -> Result<LoopKinds, &'static str> {
    let this = Softmax::new(body, op);
    let count = rank(body, this.input());
    let fits = |operand| count > 0 && rank(body, operand) == count && is_sliceable(body, operand, count);
    let mut loops = parallel_loops(count);
    let summed = loops.get_mut(this.dimension() as usize).filter(|_| body.operands(op).all(fits));
    *summed.ok_or("an operand is no ranked tensor or strided memref")? =
        LoopKind::Whole("is the one whose elements must sum to 1");
    Ok(loops)
}

fn build(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, destinations: &[Value]) -> TiledOp {
    let this = Softmax::new(rewriter, op);
    let wholes = [this.input(), destinations.first().copied().unwrap_or(this.output())];
    let operands = wholes.map(|whole| extract(rewriter, whole, tile));
    let op = copy_on(rewriter, op, &operands);
    TiledOp { op, parts: rewriter.results(op).map(|part| (part, tile.clone())).collect() }
}
