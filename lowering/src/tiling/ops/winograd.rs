//! Tiles of the Winograd transforms. The loops run over the filter, or else over the transformed image, which has the
//! layout (span, span, row of tiles, column of tiles, batch, channel).

use isopass_dialects::linalg::{WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform};
use isopass_dialects::tensor::Ranked;
use isopass_ir::{AffineExpr, AffineOp, Mixed, Op, Rewriter, Value};
use smallvec::smallvec;

use super::{size_of_init, size_of_input};
use crate::tiling::LoopKind::{self, Parallel};
use crate::tiling::slices::{copy_on, extract};
use crate::tiling::{Tile, Tileable, TiledOp, indices};

const SPAN: LoopKind = LoopKind::Whole("runs over elements that are transformed together");

pub(super) const FILTER: Tileable = Tileable {
    loops: |_, _| Ok(smallvec![Parallel, SPAN, SPAN, Parallel]),
    loop_size: size_of_input,
    result_loops: |_, _, _| None,
    takes_empty_tiles: |_, _| false,
    build: build_filter,
};

pub(super) const INPUT: Tileable = Tileable {
    loops: |_, _| Ok(smallvec![SPAN, SPAN, Parallel, Parallel, Parallel, Parallel]),
    loop_size: size_of_init,
    build: build_input,
    ..FILTER
};

pub(super) const OUTPUT: Tileable = Tileable { loop_size: size_of_input, build: build_output, ..INPUT };

fn build_filter(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, destinations: &[Value]) -> TiledOp {
    let filter = WinogradFilterTransform::new(rewriter, op).filter();
    let [high, wide] = [0, 1].map(|dimension| Tile::whole_range(rewriter, destinations[0], dimension));
    let place = [high, wide, tile.range(3), tile.range(0)].into_iter().collect();
    run_on(rewriter, op, (filter, tile), (destinations[0], place))
}

fn build_input(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, destinations: &[Value]) -> TiledOp {
    let this = WinogradInputTransform::new(rewriter, op);
    let (input, transformed, (stride, taps)) = (this.input(), this.output(), this.fmr().tile_and_filter());
    let pixels = image_part(rewriter, transformed, tile, stride, taps - 1);
    run_on(rewriter, op, (input, &pixels), (destinations[0], tile.clone()))
}

fn build_output(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, destinations: &[Value]) -> TiledOp {
    let this = WinogradOutputTransform::new(rewriter, op);
    let (transformed, (stride, _)) = (this.value(), this.fmr().tile_and_filter());
    let pixels = image_part(rewriter, transformed, tile, stride, 0);
    run_on(rewriter, op, (transformed, tile), (destinations[0], pixels))
}

/// The part of an image that a tile of the transformed one stands for. Neighbours share `overlap` pixels.
fn image_part(
    rewriter: &mut Rewriter<'_>,
    transformed: Value,
    tile: &Tile,
    stride: i64,
    overlap: i64,
) -> Tile {
    let [rows, columns] = [0, 1].map(|direction| {
        let (offset, size) = tile.range(2 + direction);
        if Ranked::of(rewriter, transformed).shape[direction] == 1 {
            return (offset, size);
        }
        let length = &indices::dim(0).by(AffineOp::Mul, stride) + &AffineExpr::constant(overlap);
        let start = indices::scale(rewriter, offset, AffineOp::Mul, Mixed::Static(stride));
        (start, indices::apply(rewriter, length, &[size], &[]))
    });
    [tile.range(4), rows, columns, tile.range(5)].into_iter().collect()
}

fn run_on(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    input: (Value, &Tile),
    (output, place): (Value, Tile),
) -> TiledOp {
    let operands = [extract(rewriter, input.0, input.1), extract(rewriter, output, &place)];
    let op = copy_on(rewriter, op, &operands);
    TiledOp { op, parts: smallvec![(rewriter.result(op, 0), place)] }
}
