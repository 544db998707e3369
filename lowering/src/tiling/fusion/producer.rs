//! Replaces one slice with a tile of its producer.

use isopass_dialects::tensor::{self, DestinationStyle, ExtractSlice};
use isopass_ir::{Body, Mixed, NoMatch, Op, Rewriter, Value, ValueDef, ensure};

use crate::tiling::slices::{erase_unused_indices, extract_as, tile_type, verifiable};
use crate::tiling::{LoopKind, ResultLoops, Tile, Tileable, indices};

/// A slice that a tile of a producer can compute.
pub(super) struct Fusible {
    slice: Op,
    pub(super) producer: Op,
    /// The producer's result of which it is a slice.
    pub(super) result: Value,
    number: usize,
    pub(super) wanted: Tile,
    tileable: Tileable,
    loop_count: usize,
    result_loops: ResultLoops,
}

/// What has taken the place of a slice.
#[derive(Clone, Copy)]
pub(super) struct Fused {
    /// The tile of the producer.
    pub(super) op: Op,
    /// Its result, with all the dimensions of the producer's.
    pub(super) part: Value,
    /// The same in the type of the slice.
    pub(super) replacement: Value,
}

impl Fusible {
    /// Checks that an `extract_slice` can be computed as a part of `result`, which its source stands for.
    pub(super) fn new(body: &Body, slice: Op, result: Value) -> Result<Self, NoMatch> {
        let ValueDef::Result(producer, number) = body.value_def(result) else {
            return Err("the tensor is an argument".into());
        };
        let tileable = Tileable::of(body, producer).ok_or("the producer has no tiling interface")?;
        let kinds = (tileable.loops)(body, producer)?;
        ensure(body.is_effect_free(producer), "the producer has effects")?;
        let result_loops = (tileable.result_loops)(body, producer, number)
            .ok_or("the dimensions of the result are not loops of the producer")?;
        let wanted =
            Tile::of_slice(body, ExtractSlice::new(body, slice).slice()).ok_or("the slice has strides")?;
        for (dimension, (offset, size)) in wanted.ranges().enumerate() {
            let may_be_cut = result_loops.get(dimension).is_some_and(|&it| kinds[it] == LoopKind::Parallel);
            let is_whole = || offset.is(body, 0) && indices::is_size_of(body, size, result, dimension);
            ensure(may_be_cut || is_whole(), "the slice cuts a dimension that is computed as a whole")?;
        }
        let may_be_empty = wanted.sizes.iter().any(|&size| indices::may_be_empty(body, size));
        let suits = !may_be_empty || (tileable.takes_empty_tiles)(body, producer);
        ensure(suits, "the slice may be empty")?;
        Ok(Self { slice, producer, result, number, wanted, tileable, loop_count: kinds.len(), result_loops })
    }

    /// Builds the tile and erases the slice. A `destination` stands for the init of the result.
    pub(super) fn fuse(&self, body: &mut Body, destination: Option<Value>) -> Fused {
        let (start, loc) = (body.prev_op(self.slice), body.loc(self.producer));
        let rewriter = &mut Rewriter::before(body, self.slice);
        rewriter.set_default_loc(loc);
        let range = |position| match self.result_loops.iter().position(|&it| it == position) {
            Some(dimension) => self.wanted.range(dimension),
            None => (Mixed::Static(0), (self.tileable.loop_size)(rewriter, self.producer, position)),
        };
        let tile: Tile = (0..self.loop_count).map(range).collect();
        let results = rewriter.results(self.producer);
        let mut inits: Vec<Value> =
            results.filter_map(|it| DestinationStyle::tied_init(rewriter, it)).collect();
        if let Some((init, destination)) = inits.get_mut(self.number).zip(destination) {
            *init = destination;
        }
        let tiled = (self.tileable.build)(rewriter, self.producer, &tile, &inits);

        let full_type = tile_type(rewriter, self.result, &self.wanted);
        let part = tensor::cast(rewriter, tiled.parts[self.number].0, full_type);
        let ty = rewriter.ty(rewriter.result(self.slice, 0));
        let replacement = match ty == full_type {
            true => part,
            false => {
                let all = verifiable(rewriter, Tile::whole(&self.wanted.sizes).to_slice(), part);
                extract_as(rewriter, part, &all, ty)
            }
        };
        erase_unused_indices(rewriter, start, self.slice);
        rewriter.replace_op(self.slice, &[replacement]);
        Fused { op: tiled.op, part, replacement }
    }
}
