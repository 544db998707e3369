//! The patterns of `pack` and `unpack`.

use isopass_ir::{Body, DYNAMIC, MatchResult, Mixed, Op, Pattern, Rewriter, Shape, Value, ensure};

use super::structured::bypassing;
use super::{fill, replace_by, set_operands_and_cast_back};
use crate::linalg::{Pack, Tiling, UnPack};
use crate::shaped::LEAST_STATIC;
use crate::tensor::{self, DestinationStyle, ExtractSlice, Ranked, producer};

pub(in crate::linalg) fn of_pack() -> [Pattern; 5] {
    [
        Pattern::new("FoldTensorCastPackOp", absorb_casts),
        fill::of_pack(),
        Pattern::new("FoldPackOfUnPack", cancel_unpack).fed_by(Pack::SOURCE, UnPack::KEY),
        Pattern::new("DropUnneededPadding", drop_padding),
        Pattern::new("InferStaticShapeOfPack", spread_static_sizes),
    ]
}

pub(in crate::linalg) fn of_unpack() -> [Pattern; 5] {
    [
        Pattern::new("FoldTensorCastUnPackOp", absorb_casts),
        Pattern::new("FoldUnPackOfPack", cancel_pack).fed_by(UnPack::SOURCE, Pack::KEY),
        Pattern::new("SkipOverwrittenUnPackDest", skip_overwritten),
        Pattern::new("FoldSliceOfUnPack", unpack_into_slice),
        Pattern::new("InferStaticShapeOfUnPack", spread_static_sizes),
    ]
}

/// What is the same for both ops, once it is known which operand is which.
struct Relayout {
    tiling: Tiling,
    plain: usize,
    packed: usize,
    /// The group of operands and the property that hold the tiles.
    tiles: (usize, usize),
    must_divide: bool,
}

impl Relayout {
    fn of(body: &Body, op: Op) -> Self {
        match Pack::of(body, op) {
            Some(pack) => Self {
                tiling: pack.tiling(),
                plain: Pack::SOURCE,
                packed: Pack::DEST,
                tiles: (Pack::INNER_TILES, Pack::STATIC_INNER_TILES),
                must_divide: pack.padding_value().is_none(),
            },
            None => Self {
                tiling: UnPack::new(body, op).tiling(),
                plain: UnPack::DEST,
                packed: UnPack::SOURCE,
                tiles: (UnPack::INNER_TILES, UnPack::STATIC_INNER_TILES),
                must_divide: false,
            },
        }
    }

    fn shapes(&self, body: &Body, operands: &[Value]) -> [Shape; 2] {
        [self.plain, self.packed].map(|number| Ranked::of(body, operands[number]).shape.into())
    }

    fn check(&self, body: &Body, plain: &[i64], packed: &[i64]) -> MatchResult {
        let is_valid = self.tiling.misfit(plain, packed).is_none()
            && !(self.must_divide && self.tiling.needs_padding(body, plain, packed));
        ensure(is_valid, "the new sizes do not suit the op")
    }
}

fn absorb_casts(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let operands = bypassing(rewriter, op, |operand| tensor::more_static(rewriter, operand));
    let operands = operands.ok_or("no operand is a cast that forgets sizes")?;
    let mut this = Relayout::of(rewriter, op);
    let [plain, packed] = this.shapes(rewriter, &operands);
    for (tile, &size) in this.tiling.tiles.iter_mut().zip(&packed[plain.len()..]) {
        if size != DYNAMIC {
            *tile = Mixed::Static(size);
        }
    }
    this.check(rewriter, &plain, &packed)?;
    set_operands_and_cast_back(rewriter, op, &operands);
    rewriter.set_mixed_list(op, this.tiles.0, this.tiles.1, &this.tiling.tiles);
    Ok(())
}

/// A dimension that is not tiled has one size on both sides.
fn spread_static_sizes(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (this, mut operands) = (Relayout::of(rewriter, op), rewriter.operands(op).to_vec());
    let before = this.shapes(rewriter, &operands);
    let [mut plain, mut packed] = before.clone();
    for (dimension, place) in this.tiling.outer_places().into_iter().enumerate() {
        if !this.tiling.dimensions.contains(&(dimension as i64)) {
            let size = if plain[dimension] == DYNAMIC { packed[place] } else { plain[dimension] };
            (plain[dimension], packed[place]) = (size, size);
        }
    }
    ensure([&plain, &packed] != before.each_ref(), "no size follows from another")?;
    for (number, shape) in [(this.plain, plain), (this.packed, packed)] {
        let ty = Ranked::of(rewriter, operands[number]).with_shape(rewriter.ctx(), &shape);
        operands[number] = tensor::cast(rewriter, operands[number], ty);
    }
    set_operands_and_cast_back(rewriter, op, &operands);
    Ok(())
}

fn are_inverses(pack: Pack<'_>, unpack: UnPack<'_>) -> bool {
    let [packing, unpacking] = [pack.tiling(), unpack.tiling()]
        .map(|tiling| Tiling { tiles: tiling.tiles.folded(pack.body, LEAST_STATIC), ..tiling });
    pack.padding_value().is_none() && packing == unpacking
}

fn cancel_unpack(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let pack = Pack::new(rewriter, op);
    let unpack = producer(&pack, pack.source(), UnPack::of).ok_or("the source is not unpacked")?;
    let original = unpack.source();
    ensure(
        pack.type_of(original) == pack.type_of(pack.dest()) && are_inverses(pack, unpack),
        "the tilings differ",
    )?;
    replace_by(rewriter, op, &[original])
}

fn cancel_pack(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let unpack = UnPack::new(rewriter, op);
    let pack = producer(&unpack, unpack.source(), Pack::of).ok_or("the source is not packed")?;
    let original = pack.source();
    ensure(
        pack.type_of(original) == pack.type_of(unpack.dest()) && are_inverses(pack, unpack),
        "the tilings differ",
    )?;
    replace_by(rewriter, op, &[original])
}

fn drop_padding(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let pack = Pack::new(rewriter, op);
    pack.padding_value().ok_or("there is no padding")?;
    let shape = Ranked::of(rewriter, pack.source()).shape;
    let divides = |(dimension, tile): (usize, Mixed)| matches!(tile, Mixed::Static(tile) if shape[dimension] != DYNAMIC && shape[dimension] % tile == 0);
    ensure(pack.tiling().tiled().all(divides), "a tile may not be full")?;
    rewriter.set_operand_group(op, Pack::PADDING_VALUE, &[]);
    Ok(())
}

/// All of the destination is overwritten, so what an earlier op wrote there does not matter.
fn skip_overwritten(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dest = UnPack::new(rewriter, op).dest();
    let earlier = DestinationStyle::tied_init(rewriter, dest).ok_or("the destination is tied to no init")?;
    ensure(earlier != dest && rewriter.ty(earlier) == rewriter.ty(dest), "the init cannot stand in")?;
    rewriter.set_operand(op, UnPack::DEST, earlier);
    Ok(())
}

/// A slice that only trims the last tiles does what `unpack` can do itself.
fn unpack_into_slice(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let unpack = UnPack::new(rewriter, op);
    let (result, dest, tiling) = (unpack.result(), unpack.dest(), unpack.tiling());
    let user = rewriter.users(result).next().filter(|_| rewriter.has_one_use(result));
    let extract = user.and_then(|user| ExtractSlice::of(rewriter, user)).ok_or("the only use is no slice")?;
    let (user, slice, trimmed) = (extract.op, extract.slice(), Ranked::of(rewriter, extract.result()));
    let is_static = slice.lists().iter().all(|list| list.values().next().is_none());
    let starts_at_origin = is_static && slice.is_dense_from_origin(rewriter);
    ensure(starts_at_origin && trimmed.shape == &slice.sizes.numbers()[..], "the slice does more than trim")?;
    let packed = Ranked::of(rewriter, unpack.source());
    let keeps_all_tiles = tiling.is_static() && tiling.packed_shape(trimmed.shape)[..] == *packed.shape;
    ensure(keeps_all_tiles, "the slice drops whole tiles")?;

    let ty = rewriter.ty(extract.result());
    let smaller =
        ExtractSlice::build(rewriter, dest, &slice.offsets, &slice.sizes, &slice.strides).result(ty).value();
    rewriter.set_operand(op, UnPack::DEST, smaller);
    rewriter.set_type(result, ty);
    rewriter.replace_op(user, &[result]);
    Ok(())
}
