//! `pack` and `unpack`, which go between a plain tensor and one that is cut into tiles.

use isopass_ir::def::{AttrConstraint, Effects, TypeConstraint, Verdict};
use isopass_ir::{Attr, Body, DYNAMIC, Fold, Mixed, MixedList, OpRef, Shape, Value, ops};

use super::patterns;
use super::rearrange::{Dimensions, inverse};
use super::verify::are_distinct_dimensions;
use crate::shaped::all_compatible;
use crate::tensor::{DestinationStyle, RANKED, Ranked, constants};

ops! {
    /// Cuts some dimensions into tiles, which become the innermost dimensions.
    pub op Pack = "linalg.pack" {
        operand source: RANKED;
        operand dest: RANKED;
        /// What fills the tiles that reach past the source.
        optional_operand padding_value: TypeConstraint::ANY;
        optional_prop outer_dims_perm as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        prop inner_dims_pos as Shape: AttrConstraint::I64_ARRAY;
        mixed inner_tiles: static_inner_tiles;
        result result: RANKED;
        .same_types(["dest", "result"])
        .extension(DestinationStyle(|_, _| Pack::DEST..Pack::DEST + 1))
        .effects(Effects::empty())
        .speculatable_if(|pack| pack.padding_value().is_some() || pack.tiling().is_static())
        .format(
            "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? \
             (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
             `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
             `into` $dest attr-dict `:` type($source) `->` type($dest)"
        )
        .named_results(&["pack"])
        .verify(verify_pack)
        .fold(|pack, known| fold_pack(pack, known[Pack::SOURCE]))
        .patterns(patterns::pack::of_pack())
    }

    /// Puts tiles together again, and drops their padding.
    pub op UnPack = "linalg.unpack" {
        operand source: RANKED;
        operand dest: RANKED;
        optional_prop outer_dims_perm as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        prop inner_dims_pos as Shape: AttrConstraint::I64_ARRAY;
        mixed inner_tiles: static_inner_tiles;
        result result: RANKED;
        .same_types(["dest", "result"])
        .extension(DestinationStyle(|_, _| UnPack::DEST..UnPack::DEST + 1))
        .effects(Effects::empty())
        .speculatable_if(|unpack| unpack.tiling().is_static())
        .format(
            "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
             `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
             `into` $dest attr-dict `:` type($source) `->` type($dest)"
        )
        .named_results(&["unpack"])
        .verify(|unpack| unpack.tiling().verify(&unpack, unpack.dest(), unpack.source()))
        .fold(|unpack, known| resized(&unpack, known[UnPack::SOURCE], unpack.result()).into())
        .patterns(patterns::pack::of_unpack())
    }
}

/// How a packed tensor relates to the plain one.
///
/// Tiling dimension 1 of `6x20` by 8 gives `6x3x8`, and the outer order `[1, 0]` makes that `3x6x8`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Tiling {
    /// For each outer dimension of the packed tensor, that of the plain one.
    pub outer_order: Shape,
    /// The dimensions of the plain tensor that are tiled.
    pub dimensions: Shape,
    /// The size of a tile in each of those.
    pub tiles: MixedList,
}

impl Pack<'_> {
    /// How it tiles its source.
    pub fn tiling(self) -> Tiling {
        let rank = Ranked::of(self.body, self.source()).rank();
        Tiling::new(rank, self.outer_dims_perm(), self.inner_dims_pos(), self.inner_tiles())
    }
}

impl UnPack<'_> {
    /// How its source is tiled.
    pub fn tiling(self) -> Tiling {
        let rank = Ranked::of(self.body, self.dest()).rank();
        Tiling::new(rank, self.outer_dims_perm(), self.inner_dims_pos(), self.inner_tiles())
    }
}

impl Tiling {
    fn new(rank: usize, outer_order: Shape, dimensions: Shape, tiles: MixedList) -> Self {
        let outer_order = if outer_order.is_empty() { (0..rank as i64).collect() } else { outer_order };
        Self { outer_order, dimensions, tiles }
    }

    /// The shape of a plain tensor once it is packed. The static tiles must be positive.
    pub fn packed_shape(&self, plain: &[i64]) -> Shape {
        let mut counts = Shape::from_slice(plain);
        for (dimension, tile) in self.tiled() {
            counts[dimension] = match (plain[dimension], tile) {
                (DYNAMIC, _) | (_, Mixed::Dynamic(_)) => DYNAMIC,
                (size, Mixed::Static(tile)) => size.unsigned_abs().div_ceil(tile.unsigned_abs()) as i64,
            };
        }
        self.outer_order
            .iter()
            .map(|&dimension| counts[dimension as usize])
            .chain(self.tiles.numbers())
            .collect()
    }

    /// Each tiled dimension of the plain tensor, with the size of its tiles.
    pub fn tiled(&self) -> impl Iterator<Item = (usize, Mixed)> {
        self.dimensions.iter().map(|&dimension| dimension as usize).zip(self.tiles.iter().copied())
    }

    /// For each dimension of the plain tensor, the outer one of the packed tensor.
    pub(super) fn outer_places(&self) -> Dimensions {
        inverse(&self.outer_order)
    }

    pub(super) fn is_static(&self) -> bool {
        self.tiles.values().next().is_none()
    }

    /// Why tensors of these shapes cannot be the plain and the packed one.
    pub(super) fn misfit(&self, plain: &[i64], packed: &[i64]) -> Option<&'static str> {
        let rank = plain.len();
        if self.tiles.iter().any(|tile| matches!(tile, Mixed::Static(..=0))) {
            Some("needs tiles of a positive size")
        } else if self.dimensions.len() != self.tiles.len()
            || !are_distinct_dimensions(&self.dimensions, rank)
        {
            Some("needs a distinct dimension in 'inner_dims_pos' for each tile")
        } else if self.outer_order.len() != rank || !are_distinct_dimensions(&self.outer_order, rank) {
            Some("needs a permutation of the dimensions as its 'outer_dims_perm'")
        } else if packed.get(rank..) != Some(&self.tiles.numbers()[..]) {
            Some("needs a packed tensor with as many dimensions as the plain one, and then those of a tile")
        } else if !all_compatible(&self.packed_shape(plain), packed) {
            Some("needs a packed tensor with just enough tiles for the plain one")
        } else {
            None
        }
    }

    /// Whether the types show that the last tile of some dimension is not full. A tile that is a constant operand is
    /// given the benefit of the doubt, so that folding that operand cannot make the op invalid.
    pub(super) fn needs_padding(&self, body: &Body, plain: &[i64], packed: &[i64]) -> bool {
        let places = self.outer_places();
        self.tiled().any(|(dimension, tile)| {
            let divisor = match tile {
                Mixed::Static(tile) => tile,
                Mixed::Dynamic(_) if tile.constant(body).is_some() => DYNAMIC,
                Mixed::Dynamic(_) => packed[places[dimension]],
            };
            plain[dimension] != DYNAMIC && divisor > 0 && plain[dimension] % divisor != 0
        })
    }

    fn verify(&self, op: &OpRef<'_>, plain: Value, packed: Value) -> Verdict {
        let [plain, packed] = [plain, packed].map(|tensor| Ranked::of(op.body, tensor));
        self.misfit(plain.shape, packed.shape).map_or(Ok(()), |problem| Err(op.error(problem)))
    }
}

fn verify_pack(pack: Pack<'_>) -> Verdict {
    let tiling = pack.tiling();
    tiling.verify(&pack, pack.source(), pack.dest())?;
    let [plain, packed] = [pack.source(), pack.dest()].map(|tensor| Ranked::of(pack.body, tensor));
    match pack.padding_value() {
        Some(padding) => {
            pack.require(pack.type_of(padding) == plain.element, "needs a padding value of its element type")
        }
        None => pack.require(
            !tiling.needs_padding(pack.body, plain.shape, packed.shape),
            "needs a padding value, since its tiles do not divide its source",
        ),
    }
}

fn resized(op: &OpRef<'_>, source: Option<Attr>, result: Value) -> Option<Attr> {
    constants::resized_splat(op.ctx(), source?, op.type_of(result))
}

fn fold_pack(pack: Pack<'_>, source: Option<Attr>) -> Fold {
    let Some(element) = source.and_then(|source| constants::splat_element(pack.ctx(), source)) else {
        return Fold::Unchanged;
    };
    let pads_alike = pack.padding_value().is_none_or(|padding| pack.body.constant(padding) == Some(element));
    resized(&pack, source.filter(|_| pads_alike), pack.result()).into()
}
