//! The loops around a tile.

use isopass_dialects::scf::{For, Forall, InParallel};
use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{
    self, DestinationStyle, InsertSlice, ParallelInsertSlice, Ranked, ResultSizes, SliceInsertion,
};
use isopass_ir::{
    AffineOp, Attr, Block, InsertPoint, Mixed, MixedList, NoMatch, Op, Rewriter, Type, TypeList, Value,
    ensure,
};

use super::indices::{self, application, dim, symbol};
use super::slices::erase_unused_indices;
use super::{LoopKind, Tile, Tileable, TiledOp};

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
struct Cut {
    /// Its number among the op's loops.
    position: usize,
    /// Its trip count.
    extent: Mixed,
    /// The size of a full tile.
    size: Mixed,
    /// The new loop's upper bound and step.
    end: Mixed,
    step: Mixed,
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

/// Loops that wait for their tile. The rewriter stands before the innermost terminator.
struct Opened {
    loops: Vec<Op>,
    counters: Vec<Value>,
    /// What stands for the destinations in the innermost block.
    carried: Vec<Value>,
    terminator: Op,
}

fn open_fors(rewriter: &mut Rewriter<'_>, cuts: &[Cut], mut carried: Vec<Value>) -> Opened {
    let zero = index_value(rewriter, Mixed::Static(0));
    let bounds: Vec<[Value; 3]> = cuts
        .iter()
        .map(|cut| [zero, index_value(rewriter, cut.end), index_value(rewriter, cut.step)])
        .collect();
    let (mut loops, mut counters, mut terminator) = (Vec::new(), Vec::new(), None);
    for bounds in bounds {
        let op = For::build_with_block(rewriter, bounds, &carried);
        if let Some(outer) = terminator {
            let results = rewriter.results(op).to_vec();
            rewriter.set_operands(outer, &results);
        }
        let this = For::new(rewriter, op);
        let end = this.terminator();
        loops.push(op);
        counters.push(this.induction_variable());
        (carried, terminator) = (this.iter_args().to_vec(), Some(end));
        rewriter.set_point(InsertPoint::Before(end));
    }
    Opened { loops, counters, carried, terminator: terminator.expect("some loop is cut") }
}

fn open_forall(
    rewriter: &mut Rewriter<'_>,
    cuts: &[Cut],
    outputs: &[Value],
    mapping: Option<Attr>,
) -> Opened {
    let list = |entry: fn(&Cut) -> Mixed| cuts.iter().map(entry).collect::<MixedList>();
    let (starts, ends, steps) = (list(|_| Mixed::Static(0)), list(|cut| cut.end), list(|cut| cut.step));
    let results: TypeList = outputs.iter().map(|&output| rewriter.ty(output)).collect();
    let arguments: TypeList = cuts.iter().map(|_| Type::INDEX).chain(results.iter().copied()).collect();
    let builder = Forall::build(rewriter, &starts, &ends, &steps, outputs).results(results);
    let op = builder.prop(Forall::MAPPING, mapping).finish();
    let block = add_block(rewriter, op, &arguments);
    let terminator = InParallel::build(&mut rewriter.at(InsertPoint::End(block))).finish();
    add_block(rewriter, terminator, &[]);
    rewriter.set_point(InsertPoint::Before(terminator));
    let this = Forall::new(rewriter, op);
    let (counters, carried) = (this.induction_variables().to_vec(), this.shared_outputs().to_vec());
    Opened { loops: vec![op], counters, carried, terminator }
}

fn add_block(rewriter: &mut Rewriter<'_>, op: Op, arguments: &[Type]) -> Block {
    let region = rewriter.region(op, 0);
    rewriter.add_block_with(region, arguments)
}

impl Opened {
    fn insert_parts(&self, rewriter: &mut Rewriter<'_>, tiled: &TiledOp) {
        let updates = InParallel::of(rewriter, self.terminator).map(InParallel::block);
        for (number, ((part, place), &whole)) in tiled.parts.iter().zip(&self.carried).enumerate() {
            let (slice, ty) = (place.to_slice(), rewriter.ty(whole));
            let [offsets, sizes, strides] = slice.lists();
            if let Some(updates) = updates {
                let mut rewriter = rewriter.at(InsertPoint::End(updates));
                SliceInsertion::build(
                    &mut rewriter,
                    ParallelInsertSlice::KEY,
                    *part,
                    whole,
                    offsets,
                    sizes,
                    strides,
                )
                .finish();
            } else {
                let updated =
                    SliceInsertion::build(rewriter, InsertSlice::KEY, *part, whole, offsets, sizes, strides)
                        .result(ty)
                        .value();
                rewriter.set_operand(self.terminator, number, updated);
            }
        }
    }
}
