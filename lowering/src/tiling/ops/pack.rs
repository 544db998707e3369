//! Tiles of `linalg.pack`, whose loops run over the outer dimensions of the packed tensor, and of `linalg.unpack`,
//! whose loops run over the plain one. Here the packed tensor's own tiles are called *blocks*.

use isopass_dialects::arith;
use isopass_dialects::linalg::{Pack, UnPack};
use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{self, Ranked};
use isopass_ir::{AffineOp, Mixed, MixedList, Op, Rewriter, Value};
use smallvec::smallvec;

use super::{parallel_loops, rank, size_of_init};
use crate::tiling::indices::{self, scale};
use crate::tiling::slices::{copy_on, extract};
use crate::tiling::{Tile, Tileable, TiledOp};

pub(super) const PACK: Tileable = Tileable {
    loops: |body, op| Ok(parallel_loops(rank(body, Pack::new(body, op).source()))),
    loop_size: size_of_init,
    result_loops: |body, op, _| Some((0..rank(body, Pack::new(body, op).source())).collect()),
    takes_empty_tiles: |_, _| false,
    build: build_pack,
};

pub(super) const UNPACK: Tileable = Tileable {
    loops: |body, op| Ok(parallel_loops(rank(body, UnPack::new(body, op).dest()))),
    loop_size: size_of_init,
    result_loops: |body, op, _| Some((0..rank(body, UnPack::new(body, op).dest())).collect()),
    takes_empty_tiles: |_, _| false,
    build: build_unpack,
};

fn build_pack(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, destinations: &[Value]) -> TiledOp {
    let this = Pack::new(rewriter, op);
    let (source, dest, tiling, pads) =
        (this.source(), this.dest(), this.tiling(), this.padding_value().is_some());
    let mut plain = tile.clone();
    for (&dimension, range) in tiling.outer_order.iter().zip(tile.ranges()) {
        (plain.offsets[dimension as usize], plain.sizes[dimension as usize]) = range;
    }
    for (dimension, block) in tiling.tiled() {
        plain.offsets[dimension] = scale(rewriter, plain.offsets[dimension], AffineOp::Mul, block);
        plain.sizes[dimension] = scale(rewriter, plain.sizes[dimension], AffineOp::Mul, block);
    }
    for dimension in (0..plain.sizes.len()).filter(|_| pads) {
        let extent = tensor::size(rewriter, source, dimension);
        let rest = indices::sub(rewriter, extent, plain.offsets[dimension]);
        plain.sizes[dimension] = indices::min(rewriter, plain.sizes[dimension], rest);
    }
    let mut operands = rewriter.operands(op).to_vec();
    operands[Pack::SOURCE] = extract(rewriter, source, &plain);
    let packed = with_whole_blocks(rewriter, tile, destinations[0]);
    operands[Pack::DEST] = extract(rewriter, destinations[0], &packed);
    let op = copy_on(rewriter, op, &operands);
    TiledOp { op, parts: smallvec![(rewriter.result(op, 0), with_whole_blocks(rewriter, tile, dest))] }
}

fn with_whole_blocks(rewriter: &mut Rewriter<'_>, outer: &Tile, packed: Value) -> Tile {
    let inner = outer.sizes.len()..rank(rewriter, packed);
    outer.ranges().chain(inner.map(|dimension| Tile::whole_range(rewriter, packed, dimension))).collect()
}

/// A tile that starts or ends inside a block is cut out of all the blocks that it touches: with blocks of 8, the
/// tile at 6 of size 4 unpacks the blocks 0 and 1 to 16 elements, and takes 4 of those from 6.
fn build_unpack(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, destinations: &[Value]) -> TiledOp {
    let this = UnPack::new(rewriter, op);
    let (source, tiling, element) = (this.source(), this.tiling(), Ranked::of(rewriter, this.dest()).element);
    let (mut blocks, mut wanted) = (tile.clone(), Tile::whole(&tile.sizes));
    let (mut unpacked_sizes, mut is_aligned): (MixedList, _) = (tile.sizes.clone(), true);
    for (dimension, block) in tiling.tiled() {
        let (offset, size) = tile.range(dimension);
        let first = scale(rewriter, offset, AffineOp::FloorDiv, block);
        blocks.offsets[dimension] = first;
        if let Some(count) = aligned_block_count(rewriter, offset, size, block) {
            blocks.sizes[dimension] = count;
            continue;
        }
        let count = touched_block_count(rewriter, offset, size, block, first);
        let [factor, block_size] = [count, block].map(|entry| index_value(rewriter, entry));
        is_aligned = false;
        blocks.sizes[dimension] = count;
        wanted.offsets[dimension] = scale(rewriter, offset, AffineOp::Mod, block);
        unpacked_sizes[dimension] = arith::binary(rewriter, arith::MULI, factor, block_size).into();
    }
    let outer = tiling.outer_order.iter().map(|&dimension| blocks.range(dimension as usize));
    let packed: Tile = outer.chain(Tile::whole(&tiling.tiles).ranges()).collect();
    let mut operands = rewriter.operands(op).to_vec();
    operands[UnPack::SOURCE] = extract(rewriter, source, &packed);
    operands[UnPack::DEST] = match is_aligned {
        true => extract(rewriter, destinations[0], tile),
        false => tensor::empty(rewriter, &unpacked_sizes, element),
    };
    let op = copy_on(rewriter, op, &operands);
    let unpacked = rewriter.result(op, 0);
    let part = if is_aligned { unpacked } else { extract(rewriter, unpacked, &wanted) };
    TiledOp { op, parts: smallvec![(part, tile.clone())] }
}

/// How many blocks a tile has, if it starts where a block starts and a full tile ends where one ends.
fn aligned_block_count(
    rewriter: &mut Rewriter<'_>,
    offset: Mixed,
    size: Mixed,
    block: Mixed,
) -> Option<Mixed> {
    let (full, length) =
        (indices::upper_bound(rewriter, size)?, block.constant(rewriter).filter(|&it| it > 0)?);
    if full % length != 0 || !indices::is_multiple(rewriter, offset, length) {
        return None;
    }
    Some(if full == length { Mixed::Static(1) } else { scale(rewriter, size, AffineOp::CeilDiv, block) })
}

fn touched_block_count(
    rewriter: &mut Rewriter<'_>,
    offset: Mixed,
    size: Mixed,
    block: Mixed,
    first: Mixed,
) -> Mixed {
    let one = Mixed::Static(1);
    let end = indices::add(rewriter, offset, size);
    let last_element = indices::sub(rewriter, end, one);
    let last = scale(rewriter, last_element, AffineOp::FloorDiv, block);
    let further = indices::sub(rewriter, last, first);
    indices::add(rewriter, further, one)
}
