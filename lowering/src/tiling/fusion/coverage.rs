//! Proves that the threads of an `scf.forall` cut a tensor into slices with no gap and no overlap.

use isopass_dialects::affine::{Application, Max, Min};
use isopass_dialects::scf::{Forall, LoopRange};
use isopass_dialects::tensor::{DestinationStyle, Dim, Ranked};
use isopass_ir::{AffineExpr, AffineMap, Body, DYNAMIC, Mixed, Value};

use crate::tiling::{Tile, indices};

/// Whether each element of a tensor lies in the tile of just one thread.
pub(super) fn is_partition(forall: Forall<'_>, tensor: Value, tile: &Tile) -> bool {
    let body = forall.body;
    let mut unused: Vec<_> = forall.induction_variables().iter().copied().zip(forall.ranges()).collect();
    let mut is_covered = |(dimension, (offset, size)): (usize, (Mixed, Mixed))| {
        if offset.is(body, 0) && indices::is_size_of(body, size, tensor, dimension) {
            return true;
        }
        let extents = known_sizes(body, tensor, dimension);
        let cuts = |&(counter, range): &(Value, LoopRange)| {
            extents.iter().any(|&extent| steps_through(body, counter, range, (offset, size), extent))
        };
        unused.iter().position(cuts).map(|found| unused.remove(found)).is_some()
    };
    tile.ranges().enumerate().all(&mut is_covered) && unused.is_empty()
}

/// The number, or else the values, that give one size of a tensor.
fn known_sizes(body: &Body, tensor: Value, dimension: usize) -> Vec<Mixed> {
    match Ranked::of(body, tensor).shape[dimension] {
        DYNAMIC => {
            let alike = [Some(tensor), DestinationStyle::tied_init(body, tensor)].into_iter().flatten();
            let sizes = alike.flat_map(|it| body.users(it)).filter_map(|user| Dim::of(body, user));
            let sizes = sizes.map(|size| Mixed::Dynamic(size.result()));
            sizes.filter(|&size| indices::is_size_of(body, size, tensor, dimension)).collect()
        }
        size => vec![Mixed::Static(size)],
    }
}

/// Whether, as a counter runs, the ranges follow each other from 0 up to the extent.
fn steps_through(
    body: &Body,
    counter: Value,
    range: LoopRange,
    (offset, size): (Mixed, Mixed),
    extent: Mixed,
) -> bool {
    let size = unclamped(body, size).unwrap_or(size);
    let limits = indices::computed_by(body, size, Min::KEY).unwrap_or_else(|| Application::of_entry(size));
    let entries = [counter.into(), range.upper, range.step, offset, extent];
    // In one map, equal values become equal expressions.
    let all = Application::of_mixed(&AffineMap::identity(5), &entries).joined(&limits);
    let all = all.composed(body).canonical(body);
    let [counter, end, step, offset, extent, limits @ ..] = all.map.results() else { return false };

    let rest = extent - offset;
    let mut full_sizes = limits.iter().filter(|limit| !are_equal(limit, &rest));
    let (Some(full), None) = (full_sizes.next(), full_sizes.next()) else { return false };
    let counts_offsets = are_equal(offset, counter) && are_equal(step, full) && are_equal(end, extent);
    let has_enough_tiles = are_equal(end, &extent.ceil_div(full)) || are_equal(full, &extent.ceil_div(end));
    let counts_tiles =
        step.as_constant() == Some(1) && are_equal(offset, &(counter * full)) && has_enough_tiles;
    range.lower.is(body, 0) && (counts_offsets || counts_tiles)
}

/// The `x` of `max(0, x)`.
fn unclamped(body: &Body, size: Mixed) -> Option<Mixed> {
    let clamp = indices::computed_by(body, size, Max::KEY)?;
    match clamp.map.results() {
        [zero, other] | [other, zero] if zero.as_constant() == Some(0) => {
            clamp.operand_for(other).map(Mixed::Dynamic)
        }
        _ => None,
    }
}

fn are_equal(a: &AffineExpr, b: &AffineExpr) -> bool {
    a == b || (a - b).simplified().as_constant() == Some(0)
}
