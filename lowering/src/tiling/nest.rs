//! Checks a schedule, and works out which tile each iteration runs.

use isopass_dialects::tensor::{self, DestinationStyle, Ranked, ResultSizes};
use isopass_ir::{AffineOp, Attr, Mixed, MixedList, NoMatch, Op, Rewriter, Value, ensure};

use super::indices::{self, application, dim, symbol};
use super::loops::{open_forall, open_fors};
use super::slices::erase_unused_indices;
use super::{LoopKind, Tile, Tileable};

/// Which loops run the tiles.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LoopStyle {
    /// An `scf.for` for each tiled loop, which counts through the offsets.
    For,
    /// One `scf.forall` that counts through the offsets.
    Forall,
    /// One `scf.forall` that counts the tiles.
    NumberedTiles,
    /// As `NumberedTiles`, but the sizes of the schedule say how many tiles there are.
    Threads,
}

/// How to tile an op.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// The size of a tile in each loop. A loop whose size is 0 or missing is not tiled.
    pub sizes: MixedList,
    /// The op's loops in the order in which they are to be nested. Those that are missing follow.
    pub order: Vec<i64>,
    /// Which loops to build.
    pub style: LoopStyle,
    /// The device mapping of an `scf.forall`.
    pub mapping: Option<Attr>,
}

/// What has become of a tiled op.
#[derive(Clone, Debug)]
pub struct Nest {
    /// The op that computes one tile.
    pub op: Op,
    /// The loops around it, from the outermost.
    pub loops: Vec<Op>,
    /// For each result, whether each element lies in just one tile.
    pub is_partitioned: Vec<bool>,
}

/// One loop of the op that is cut into tiles.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// Its number among the op's loops.
    position: usize,
    /// Its trip count.
    extent: Mixed,
    /// The size of a full tile.
    size: Mixed,
    /// The new loop's upper bound and step.
    pub(super) end: Mixed,
    pub(super) step: Mixed,
    /// Whether the new loop may count tiles that lie past the extent.
    may_overshoot: bool,
}

/// Replaces an op with loops over its tiles. The rewriter must stand before it.
///
/// # Errors
/// If the schedule does not suit the op, or would change what it computes.
pub fn tile(rewriter: &mut Rewriter<'_>, op: Op, schedule: &Schedule) -> Result<Nest, NoMatch> {
    let tileable = Tileable::of(rewriter, op).ok_or("it has no tiling interface")?;
    let kinds = (tileable.loops)(rewriter, op)?;
    let sizes = tile_sizes(rewriter, schedule, kinds.len())?;
    if sizes.is_empty() {
        return Ok(Nest { op, loops: Vec::new(), is_partitioned: vec![false; rewriter.results(op).len()] });
    }
    let start = rewriter.prev_op(op);
    let extents: MixedList = (0..kinds.len()).map(|it| (tileable.loop_size)(rewriter, op, it)).collect();
    let check = |&(position, size): &(usize, Mixed)| {
        check_cut(schedule.style, position, kinds[position], extents[position], size)
    };
    let destinations = sizes.iter().try_for_each(check).and_then(|()| destinations(rewriter, op));
    let destinations = destinations.inspect_err(|_| erase_unused_indices(rewriter, start, op))?;

    let takes_empty_tiles = (tileable.takes_empty_tiles)(rewriter, op);
    let cut = |&(position, size): &(usize, Mixed)| {
        Cut::new(rewriter, schedule.style, position, extents[position], size, takes_empty_tiles)
    };
    let cuts: Vec<Cut> = sizes.iter().map(cut).collect();
    let opened = match schedule.style {
        LoopStyle::For => open_fors(rewriter, &cuts, destinations),
        _ => open_forall(rewriter, &cuts, &destinations, schedule.mapping),
    };
    let mut tile = Tile::whole(&extents);
    for (cut, &counter) in cuts.iter().zip(&opened.counters) {
        if !matches!(kinds[cut.position], LoopKind::Whole(_)) {
            (tile.offsets[cut.position], tile.sizes[cut.position]) =
                cut.range(rewriter, schedule.style, counter);
        }
    }
    let tiled = (tileable.build)(rewriter, op, &tile, &opened.carried);
    opened.insert_parts(rewriter, &tiled);

    let is_partitioned = |result| {
        let loops = (tileable.result_loops)(rewriter, op, result);
        loops.is_some_and(|loops| cuts.iter().all(|cut| loops.contains(&cut.position) || cut.runs_once()))
    };
    let is_partitioned = (0..opened.carried.len()).map(is_partitioned).collect();
    erase_unused_indices(rewriter, None, opened.terminator);
    erase_unused_indices(rewriter, start, op);
    rewriter.replace_with(op, opened.loops[0]);
    Ok(Nest { op: tiled.op, loops: opened.loops, is_partitioned })
}

/// The number and the tile size of each loop that is tiled, from the outermost new loop.
fn tile_sizes(
    rewriter: &Rewriter<'_>,
    schedule: &Schedule,
    rank: usize,
) -> Result<Vec<(usize, Mixed)>, NoMatch> {
    let known = |&size: &Mixed| size.constant(rewriter).map_or(size, Mixed::Static);
    let sizes: MixedList = schedule.sizes.iter().map(known).collect();
    ensure(!sizes.iter().any(|size| matches!(size, Mixed::Static(..0))), "a size is negative")?;
    if sizes.iter().skip(rank).any(|&size| size != Mixed::Static(0)) {
        return Err(format!("it has {rank} loops, but there are {} sizes", sizes.len()).into());
    }
    let order: Vec<i64> =
        schedule.order.iter().copied().chain(schedule.order.len() as i64..rank as i64).collect();
    let mut sorted = order.clone();
    sorted.sort_unstable();
    ensure(sorted.into_iter().eq(0..order.len() as i64), "the interchange is no permutation of its loops")?;
    let size_of = |position: i64| Some((position as usize, *sizes.get(position as usize)?));
    let tiled: Vec<_> =
        order.into_iter().filter_map(size_of).filter(|&(_, it)| it != Mixed::Static(0)).collect();
    let ctx = rewriter.ctx();
    let mapping = schedule.mapping.and_then(|mapping| ctx.as_array(mapping)).unwrap_or_default();
    let mapped = mapping.iter().filter(|&&one| !ctx.attr_to_string(one).starts_with("#gpu.mask<")).count();
    ensure(mapping.is_empty() || mapped == tiled.len(), "the mapping needs an entry for each tiled loop")?;
    Ok(tiled)
}

fn check_cut(
    style: LoopStyle,
    position: usize,
    kind: LoopKind,
    extent: Mixed,
    size: Mixed,
) -> Result<(), NoMatch> {
    let is_one_tile = match (style, extent, size) {
        (LoopStyle::Threads, _, threads) => threads == Mixed::Static(1),
        (_, Mixed::Static(extent), Mixed::Static(size)) => extent <= size,
        _ => false,
    };
    match kind {
        _ if is_one_tile => Ok(()),
        LoopKind::Whole(reason) => Err(format!("loop {position} {reason}").into()),
        LoopKind::Sequential if style != LoopStyle::For => {
            Err(format!("the tiles of loop {position} update the same elements, and cannot run in parallel")
                .into())
        }
        _ => Ok(()),
    }
}

/// For each result, the tensor that the tiles are put into.
fn destinations(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Vec<Value>, NoMatch> {
    let results = rewriter.results(op).to_vec();
    let destination = |result| {
        if let Some(init) = DestinationStyle::tied_init(rewriter, result) {
            return Ok(init);
        }
        let sizes = ResultSizes::reify_all(rewriter, result).ok_or("it does not tell its sizes")?;
        let (ty, element) = (rewriter.ty(result), Ranked::of(rewriter, result).element);
        let empty = tensor::empty(rewriter, &sizes, element);
        Ok(tensor::cast(rewriter, empty, ty))
    };
    results.into_iter().map(destination).collect()
}

impl Cut {
    fn new(
        rewriter: &mut Rewriter<'_>,
        style: LoopStyle,
        position: usize,
        extent: Mixed,
        given: Mixed,
        takes_empty_tiles: bool,
    ) -> Self {
        let one = Mixed::Static(1);
        let by_offsets =
            Self { position, extent, size: given, end: extent, step: given, may_overshoot: false };
        let quotient = |rewriter: &mut Rewriter<'_>, divisor| {
            indices::apply(rewriter, symbol(0).ceil_div(&symbol(1)), &[], &[extent, divisor])
        };
        match style {
            LoopStyle::For | LoopStyle::Forall => by_offsets,
            LoopStyle::NumberedTiles => Self { end: quotient(rewriter, given), step: one, ..by_offsets },
            LoopStyle::Threads => {
                // 9 points on 4 threads make tiles of 3, and leave the last thread nothing.
                let size = quotient(rewriter, given);
                let may_overshoot = match (extent, size, given) {
                    (Mixed::Static(extent), Mixed::Static(size), Mixed::Static(threads)) => {
                        size.saturating_mul(threads - 1) >= extent
                    }
                    _ => true,
                };
                if takes_empty_tiles || !may_overshoot {
                    return Self { size, end: given, step: one, may_overshoot, ..by_offsets };
                }
                let size = indices::max(rewriter, size, one);
                Self { size, end: quotient(rewriter, size), step: one, ..by_offsets }
            }
        }
    }

    fn runs_once(&self) -> bool {
        matches!((self.end, self.step), (Mixed::Static(end @ 1..), Mixed::Static(step)) if end <= step)
    }

    /// Builds the offset and the size of the tile that a counter stands for.
    fn range(&self, rewriter: &mut Rewriter<'_>, style: LoopStyle, counter: Value) -> (Mixed, Mixed) {
        let offset = match style {
            LoopStyle::For | LoopStyle::Forall => counter.into(),
            _ => indices::scale(rewriter, counter.into(), AffineOp::Mul, self.size),
        };
        let is_always_full = match (self.extent, self.size) {
            (_, Mixed::Static(0)) => true,
            _ if self.may_overshoot => false,
            (Mixed::Static(extent), Mixed::Static(size)) => extent % size == 0,
            (_, size) => size == Mixed::Static(1),
        };
        if is_always_full {
            return (offset, self.size);
        }
        let limits = [&symbol(0) - &dim(0), symbol(1)];
        let size = application(&limits, &[offset], &[self.extent, self.size]).build_min(rewriter);
        (offset, if self.may_overshoot { indices::max(rewriter, Mixed::Static(0), size) } else { size })
    }
}
