//! What tiling needs to know of an op.

use isopass_dialects::shaped::Slice;
use isopass_dialects::tensor;
use isopass_ir::{Body, Mixed, MixedList, Op, Rewriter, Value, interface};
use smallvec::SmallVec;

/// A box: in each dimension, `size` neighbouring points from `offset`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Tile {
    /// Where it starts.
    pub offsets: MixedList,
    /// How far it reaches from there.
    pub sizes: MixedList,
}

/// How the tiles of one loop of an op depend on each other.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LoopKind {
    /// They write different elements, and may run at once.
    Parallel,
    /// They update the same elements, and must run one after another.
    Sequential,
    /// The loop cannot be cut, for this reason.
    Whole(&'static str),
}

/// The kind of each loop of an op.
pub type LoopKinds = SmallVec<[LoopKind; 8]>;
/// For each of the first dimensions of a result, the loop that runs over it. Later dimensions are never cut.
pub type ResultLoops = SmallVec<[usize; 8]>;

/// The ops that compute one tile.
#[derive(Clone, Debug)]
pub struct TiledOp {
    /// The smaller copy of the op. Fusion goes on with the slices among its operands.
    pub op: Op,
    /// For each result of the whole op: the part that was computed, and where that belongs.
    pub parts: SmallVec<[(Value, Tile); 1]>,
}

/// The interface of an op that is a box of loops, each from 0 in steps of 1, and can run any part of that box.
///
/// Structured ops, `tensor.pad` and linalg's `pack`, `unpack`, `softmax` and Winograd transforms have it without
/// being given it. The results of an op must be ranked tensors. If it is not in
/// [destination style](tensor::DestinationStyle), it must [tell their sizes](tensor::ResultSizes).
#[derive(Clone, Copy, Debug)]
pub struct Tileable {
    /// Its loops, or why this op cannot be tiled at all.
    pub loops: fn(&Body, Op) -> Result<LoopKinds, &'static str>,
    /// Builds the trip count of the loop with this number.
    pub loop_size: fn(&mut Rewriter<'_>, Op, usize) -> Mixed,
    /// The loops of the result with this number, if each dimension has one of its own. Only then can it be fused.
    pub result_loops: fn(&Body, Op, usize) -> Option<ResultLoops>,
    /// Whether a tile of no points, at any offset, has only empty slices.
    pub takes_empty_tiles: fn(&Body, Op) -> bool,
    /// Builds one tile of the loops. In destination style, the values stand for the inits that are tensors.
    pub build: fn(&mut Rewriter<'_>, Op, &Tile, &[Value]) -> TiledOp,
}

interface!(Tileable);

impl Tileable {
    /// The interface of an op, if it has it.
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        body.info(op).interface().copied().or_else(|| super::ops::built_in(body, op))
    }
}

impl Tile {
    /// All of a box with these sizes.
    pub fn whole(sizes: &[Mixed]) -> Self {
        sizes.iter().map(|&size| (Mixed::Static(0), size)).collect()
    }

    /// The offset and the size in one dimension.
    pub fn range(&self, dimension: usize) -> (Mixed, Mixed) {
        (self.offsets[dimension], self.sizes[dimension])
    }

    /// The offset and the size in each dimension.
    pub fn ranges(&self) -> impl Iterator<Item = (Mixed, Mixed)> {
        self.offsets.iter().copied().zip(self.sizes.iter().copied())
    }

    /// Builds the range that takes all of one dimension of a tensor or memref.
    pub fn whole_range(rewriter: &mut Rewriter<'_>, shaped: Value, dimension: usize) -> (Mixed, Mixed) {
        (Mixed::Static(0), tensor::size(rewriter, shaped, dimension))
    }

    /// The tile that a slice selects, if its strides are 1.
    pub fn of_slice(body: &Body, slice: Slice) -> Option<Self> {
        slice.strides.all_are(body, 1).then_some(Self { offsets: slice.offsets, sizes: slice.sizes })
    }

    /// The slice that selects it.
    pub fn to_slice(&self) -> Slice {
        let strides = self.sizes.iter().map(|_| Mixed::Static(1)).collect();
        Slice { offsets: self.offsets.clone(), sizes: self.sizes.clone(), strides }
    }
}

impl FromIterator<(Mixed, Mixed)> for Tile {
    fn from_iter<I: IntoIterator<Item = (Mixed, Mixed)>>(ranges: I) -> Self {
        let ranges: SmallVec<[_; 8]> = ranges.into_iter().collect();
        Self {
            offsets: ranges.iter().map(|&(offset, _)| offset).collect(),
            sizes: ranges.iter().map(|&(_, size)| size).collect(),
        }
    }
}
