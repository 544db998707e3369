//! Tiles of `tensor.pad`, whose loops run over its result. A tile is a slice of the source with padding of its own,
//! or nothing but padding.
//!
//! With 3 elements of padding before 7 of the source, the tile at 2 of size 4 has 1 of padding and the source's first
//! 3. That at 8 has the source's last 2, and then 2 of padding.

use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::scf::If;
use isopass_dialects::shaped::{index_value, plus};
use isopass_dialects::tensor::{self, Generate, Pad, Ranked, ResultSizes};
use isopass_ir::{Block, Body, InsertPoint, Mapping, Mixed, MixedList, Op, Rewriter, Shape, Type, Value};
use smallvec::smallvec;

use super::{parallel_loops, rank};
use crate::tiling::indices::{max, min, sub};
use crate::tiling::slices::{extract, tile_type};
use crate::tiling::{LoopKinds, Tile, Tileable, TiledOp};

pub(super) const PAD: Tileable = Tileable {
    loops,
    loop_size: |rewriter, op, dimension| {
        let result = rewriter.result(op, 0);
        ResultSizes::reify(rewriter, result, dimension).expect("a pad tells its sizes")
    },
    result_loops: |body, op, _| Some((0..rank(body, Pad::new(body, op).source())).collect()),
    takes_empty_tiles: |_, _| true,
    build,
};

const ZERO: Mixed = Mixed::Static(0);

/// What a tile consists of in one dimension.
#[derive(Clone, Copy)]
struct Stretch {
    low: Mixed,
    /// The offset and the size of the slice of the source.
    inner: (Mixed, Mixed),
    high: Mixed,
    is_padded: bool,
}

fn loops(body: &Body, op: Op) -> Result<LoopKinds, &'static str> {
    let this = Pad::new(body, op);
    this.constant_padding().ok_or("its padding is not the same everywhere")?;
    Ok(parallel_loops(rank(body, this.source())))
}

fn build(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, _: &[Value]) -> TiledOp {
    let ty = tile_type(rewriter, rewriter.result(op, 0), tile);
    let stretches: Vec<Stretch> = (0..tile.sizes.len()).map(|it| stretch(rewriter, op, tile, it)).collect();
    let lengths: MixedList = stretches.iter().filter(|it| it.is_padded).map(|it| it.inner.1).collect();
    let (op, part) = if lengths.contains(&ZERO) {
        only_padding(rewriter, op, tile, ty)
    } else if let Some(misses_source) = any_is_zero(rewriter, &lengths) {
        let choice = If::build_with_blocks(rewriter, misses_source, &[ty], true);
        let this = If::new(rewriter, choice);
        let (outside, inside) = (this.then_block(), this.else_block().expect("it was asked for"));
        yield_from(rewriter, outside, |rewriter| only_padding(rewriter, op, tile, ty));
        let pad = yield_from(rewriter, inside, |rewriter| padded_slice(rewriter, op, &stretches, ty));
        (pad, rewriter.result(choice, 0))
    } else {
        padded_slice(rewriter, op, &stretches, ty)
    };
    TiledOp { op, parts: smallvec![(part, tile.clone())] }
}

fn stretch(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, dimension: usize) -> Stretch {
    let this = Pad::new(rewriter, op);
    let (source, before, after) = (this.source(), this.low()[dimension], this.high()[dimension]);
    let (has_low, has_high) = (!before.is(rewriter, 0), !after.is(rewriter, 0));
    let (offset, size) = tile.range(dimension);
    if !has_low && !has_high {
        return Stretch { low: ZERO, inner: (offset, size), high: ZERO, is_padded: false };
    }
    let extent = tensor::size(rewriter, source, dimension);
    let (mut low, mut start) = (ZERO, offset);
    if has_low {
        let (ahead, past) = (sub(rewriter, before, offset), sub(rewriter, offset, before));
        (low, start) = (max(rewriter, ZERO, ahead), max(rewriter, past, ZERO));
    }
    let start = min(rewriter, start, extent);
    let (left_of_source, left_of_tile) = (sub(rewriter, extent, start), sub(rewriter, size, low));
    let length = min(rewriter, left_of_source, left_of_tile);
    let length = if has_low { max(rewriter, length, ZERO) } else { length };
    let padding = sub(rewriter, size, length);
    let high = if has_high { sub(rewriter, padding, low) } else { ZERO };
    Stretch { low, inner: (start, length), high, is_padded: true }
}

/// Builds the test, unless all the lengths are static.
fn any_is_zero(rewriter: &mut Rewriter<'_>, lengths: &MixedList) -> Option<Value> {
    lengths.values().fold(None, |earlier, length| {
        let zero = index_value(rewriter, ZERO);
        let is_zero = arith::cmpi(rewriter, IntPredicate::Eq, length, zero);
        Some(earlier.map_or(is_zero, |earlier| arith::binary(rewriter, arith::ORI, is_zero, earlier)))
    })
}

fn yield_from(
    rewriter: &mut Rewriter<'_>,
    block: Block,
    build: impl FnOnce(&mut Rewriter<'_>) -> (Op, Value),
) -> Op {
    let end = rewriter.last_op(block).expect("a new block of an 'if' has its yield");
    let (op, value) = build(&mut rewriter.at(InsertPoint::Before(end)));
    rewriter.set_operands(end, &[value]);
    op
}

fn only_padding(rewriter: &mut Rewriter<'_>, pad: Op, tile: &Tile, ty: Type) -> (Op, Value) {
    let sizes: Vec<Value> = tile.sizes.values().collect();
    let op = Generate::build(rewriter, &sizes).result(ty).finish();
    let copy = rewriter.add_clone(pad, &mut Mapping::new());
    let (from, into) = (rewriter.region(copy, 0), rewriter.region(op, 0));
    rewriter.take_blocks(from, into);
    rewriter.erase_op(copy);
    (op, rewriter.result(op, 0))
}

fn padded_slice(rewriter: &mut Rewriter<'_>, pad: Op, stretches: &[Stretch], ty: Type) -> (Op, Value) {
    let source = Pad::new(rewriter, pad).source();
    let slice = extract(rewriter, source, &stretches.iter().map(|it| it.inner).collect());
    let low: MixedList = stretches.iter().map(|it| it.low).collect();
    let high: MixedList = stretches.iter().map(|it| it.high).collect();
    let size = |it: &Stretch| plus(plus(it.low.number(), it.inner.1.number()), it.high.number());
    let shape: Shape = stretches.iter().map(size).collect();

    let op = rewriter.add_clone(pad, &mut Mapping::new());
    let result = rewriter.result(op, 0);
    let inferred = Ranked::of(rewriter, result).with_shape(rewriter.ctx(), &shape);
    rewriter.set_operand(op, Pad::SOURCE, slice);
    rewriter.set_mixed_list(op, Pad::LOW, Pad::STATIC_LOW, &low);
    rewriter.set_mixed_list(op, Pad::HIGH, Pad::STATIC_HIGH, &high);
    rewriter.set_type(result, inferred);
    (op, tensor::cast(rewriter, result, ty))
}
