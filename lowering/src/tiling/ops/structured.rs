//! Tiles of structured ops.
//!
//! A tile keeps the op's maps, and counts its loops from 0. That is right where an index is a sum of loops with
//! factors that are not negative: for `2 * i + j + 1`, the tile at `(4, 0)` of size `(2, 3)` gets the slice that
//! starts at `2 * 4 + 0` and has `2 * 1 + 2 + 1 + 1` elements.

use isopass_dialects::linalg::{Index, IteratorType, Structured};
use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{self, Ranked};
use isopass_ir::{AffineExpr, AffineMap, Body, InsertPoint, Mixed, Op, Rewriter, Value};
use smallvec::SmallVec;

use crate::tiling::slices::{copy_on, extract, is_sliceable};
use crate::tiling::{LoopKind, LoopKinds, ResultLoops, Tile, Tileable, TiledOp, indices};

pub(super) const STRUCTURED: Tileable = Tileable { loops, loop_size, result_loops, takes_empty_tiles, build };

fn loops(body: &Body, op: Op) -> Result<LoopKinds, &'static str> {
    let this = Structured::new(body, op);
    let (maps, types) = (this.indexing_maps(), this.iterator_types());
    let ranks = maps.iter().map(|map| map.results().len());
    if !this.operands().zip(ranks).all(|(operand, rank)| rank == 0 || is_sliceable(body, operand, rank)) {
        return Err("a memref has a layout without strides");
    }
    if body.result_types(op).any(|ty| Ranked::new(body.ctx(), ty).is_none()) {
        return Err("a result has no rank");
    }
    let indices = maps.iter().flat_map(|map| map.results());
    let irregular: Vec<_> = indices.filter(|index| !is_ascending(index, types.len())).collect();
    let kind = |(position, &iterator): (u32, &IteratorType)| {
        let is_indexed =
            |map: &&AffineMap| map.results().iter().any(|index| index.as_dim() == Some(position));
        if irregular.iter().any(|index| index.uses_dim(position)) {
            LoopKind::Whole("is in an index that does not grow steadily with it")
        } else if iterator == IteratorType::Parallel && maps[this.init_numbers()].iter().all(is_indexed) {
            LoopKind::Parallel
        } else {
            LoopKind::Sequential
        }
    };
    Ok((0..).zip(&types).map(kind).collect())
}

fn is_ascending(index: &AffineExpr, loops: usize) -> bool {
    index.as_dim().is_some()
        || index.linear_factors(loops as u32, 0).is_some_and(|factors| factors.iter().all(|&it| it >= 0))
}

fn loop_size(rewriter: &mut Rewriter<'_>, op: Op, position: usize) -> Mixed {
    let (operand, dimension) = Structured::new(rewriter, op).loop_sources()[position];
    let shaped = rewriter.operand(op, operand);
    tensor::size(rewriter, shaped, dimension)
}

fn result_loops(body: &Body, op: Op, result: usize) -> Option<ResultLoops> {
    let this = Structured::new(body, op);
    let map = this.indexing_maps()[this.init_numbers().nth(result)?];
    let loops = map.results().iter().filter_map(AffineExpr::as_dim).map(|position| position as usize);
    map.is_projected_permutation().then(|| loops.collect())
}

fn takes_empty_tiles(body: &Body, op: Op) -> bool {
    let maps = Structured::new(body, op).indexing_maps();
    maps.iter().flat_map(|map| map.results()).all(|index| index.as_dim().is_some() || index.is_symbolic())
}

fn build(rewriter: &mut Rewriter<'_>, op: Op, tile: &Tile, destinations: &[Value]) -> TiledOp {
    let this = Structured::new(rewriter, op);
    let (mut wholes, first_init) = (this.operands().to_vec(), this.init_numbers().start);
    let maps: SmallVec<[AffineMap; 4]> = this.indexing_maps().into_iter().cloned().collect();
    wholes[first_init..][..destinations.len()].copy_from_slice(destinations);

    let (mut operands, mut places) = (SmallVec::<[Value; 4]>::new(), Vec::new());
    for (number, (&whole, map)) in wholes.iter().zip(&maps).enumerate() {
        let has_result = number >= first_init && !destinations.is_empty();
        if !has_result && map.results().iter().all(AffineExpr::is_symbolic) {
            operands.push(whole);
            continue;
        }
        let is_alike = |&earlier: &usize| !has_result && wholes[earlier] == whole && maps[earlier] == *map;
        if let Some(earlier) = (0..number).find(is_alike) {
            operands.push(operands[earlier]);
            continue;
        }
        let place = reached(rewriter, whole, map, tile);
        operands.push(extract(rewriter, whole, &place));
        places.extend(has_result.then_some(place));
    }
    let copy = copy_on(rewriter, op, &operands);
    shift_counters(rewriter, copy, &tile.offsets);
    TiledOp { op: copy, parts: rewriter.results(copy).zip(places).collect() }
}

/// The part of an operand that a tile of the loops reaches through a map.
fn reached(rewriter: &mut Rewriter<'_>, operand: Value, map: &AffineMap, tile: &Tile) -> Tile {
    let (loops, one) = (tile.sizes.len(), AffineExpr::constant(1));
    let range = |(dimension, index): (usize, &AffineExpr)| {
        if let Some(position) = index.as_dim() {
            return tile.range(position as usize);
        }
        if index.is_symbolic() || !is_ascending(index, loops) {
            return Tile::whole_range(rewriter, operand, dimension);
        }
        let first = index.substitute(&vec![AffineExpr::constant(0); loops], &[]);
        let last_point: Vec<_> = (0..loops as u32).map(|it| &indices::dim(it) - &one).collect();
        let offset = indices::apply(rewriter, index - &first, &tile.offsets, &[]);
        match indices::apply(rewriter, &index.substitute(&last_point, &[]) + &one, &tile.sizes, &[]) {
            Mixed::Static(..0) => (offset, Mixed::Static(0)),
            size => (offset, size),
        }
    };
    map.results().iter().enumerate().map(range).collect()
}

/// Makes each `linalg.index` in the payload of a tile give what it gave in the whole op.
fn shift_counters(rewriter: &mut Rewriter<'_>, op: Op, offsets: &[Mixed]) {
    let payload = rewriter.ops(Structured::new(rewriter, op).payload());
    let counters = payload.filter_map(|inner| Index::of(rewriter, inner));
    let counters: Vec<_> = counters.map(|it| (it.op, it.result(), offsets[it.dim() as usize])).collect();
    for (index, counter, offset) in counters.into_iter().filter(|&(.., offset)| offset != Mixed::Static(0)) {
        let uses: Vec<_> = rewriter.uses(counter).collect();
        let next = rewriter.next_op(index).expect("a payload ends with a yield");
        let mut rewriter = rewriter.at(InsertPoint::Before(next));
        let shifted = indices::add(&mut rewriter, counter.into(), offset);
        let shifted = index_value(&mut rewriter, shifted);
        uses.into_iter().for_each(|found| rewriter.set_operand(found.op, found.index, shifted));
    }
}
