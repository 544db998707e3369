//! `transfer_read` and `transfer_write`.

use std::iter;

use isopass_ir::def::{AttrConstraint, Effect, Effects, OpDef, TypeConstraint, Verdict};
use isopass_ir::{AffineMap, Attr, Body, Context, NeedsGuard, Op, OpRef, Operands, TypeKind, Value, ops};
use smallvec::SmallVec;

use super::memory::check_indices;
use super::types::{Dimension, Dimensions, MEMREF_OR_TENSOR, NON_0D_MASK, VECTOR, Vector, bit_width};
use super::{Maskable, transfer_rewrites, transfer_syntax};
use crate::arith::constant_i64;
use crate::tensor::{self, DestinationStyle, is_tensor};

const BOOLS: AttrConstraint = AttrConstraint::new("an array of bools", |ctx, attr| {
    ctx.as_array(attr)
        .is_some_and(|entries| entries.iter().all(|entry| [Attr::TRUE, Attr::FALSE].contains(entry)))
});

ops! {
    /// Reads a vector from a memref or a tensor, perhaps permuted or repeated, with padding beyond the bounds.
    pub op TransferRead = "vector.transfer_read" {
        operand base: MEMREF_OR_TENSOR;
        variadic_operand indices: TypeConstraint::INDEX;
        prop permutation_map: AttrConstraint::AFFINE_MAP;
        operand padding: TypeConstraint::ANY;
        optional_operand mask: NON_0D_MASK;
        prop in_bounds as &'b [Attr]: BOOLS;
        result vector: VECTOR;
        .with(|def| transferring(def, Effects::READ))
        .syntax(transfer_syntax::parse_read, transfer_syntax::print_read)
        .verify(verify_read)
        .fold(|read, _| transfer_rewrites::fold_read(read))
        .pattern(transfer_rewrites::read_pattern())
    }

    /// Writes a vector to a memref or a tensor, perhaps permuted, without what lies beyond the bounds.
    pub op TransferWrite = "vector.transfer_write" {
        operand valueToStore: VECTOR;
        operand base: MEMREF_OR_TENSOR;
        variadic_operand indices: TypeConstraint::INDEX;
        prop permutation_map: AttrConstraint::AFFINE_MAP;
        optional_operand mask: NON_0D_MASK;
        prop in_bounds as &'b [Attr]: BOOLS;
        optional_result result: tensor::RANKED;
        .with(|def| transferring(def, Effects::WRITE))
        .extension(DestinationStyle(|_, _| TransferWrite::BASE..TransferWrite::BASE + 1))
        .syntax(transfer_syntax::parse_write, transfer_syntax::print_write)
        .verify(verify_write)
        .fold(|write, _| transfer_rewrites::fold_write(write))
        .patterns(transfer_rewrites::write_patterns())
    }
}

/// Adds what both ops share. Only a memref is affected, but a tensor becomes one, so it too must not be overrun.
fn transferring(def: OpDef, effect: Effects) -> OpDef {
    def.effects_by(move |body, op, report| {
        let base = Transfer::base_of(body, op);
        if !is_tensor(body.ctx(), body.ty(base)) {
            report(Effect::on(base, effect));
        }
    })
    .speculatable_if(|body, op| is_tensor(body.ctx(), body.ty(Transfer::base_of(body, op))))
    .extension(NeedsGuard(|body, op| !Transfer::new(body, op).cannot_overrun()))
    .extension(Maskable {
        mask_dims: |body, op| Transfer::new(body, op).mask_dims(),
        takes_passthru: effect == Effects::READ,
    })
}

/// For each result of a permutation map, the dimension of the base that it names, or `None` for a repetition.
pub(super) type Axes = SmallVec<[Option<usize>; 4]>;

pub(super) fn axes_of(map: &AffineMap) -> Axes {
    map.results().iter().map(|result| result.as_dim().map(|dim| dim as usize)).collect()
}

/// The dimensions of a transfer's mask: those of the vector that are not repeated, in the order of the base.
pub(super) fn mask_dims(axes: &[Option<usize>], vector: &[Dimension]) -> Dimensions {
    let mut moved: SmallVec<[(usize, Dimension); 4]> =
        iter::zip(axes, vector).filter_map(|(&axis, &dim)| Some((axis?, dim))).collect();
    moved.sort_by_key(|&(axis, _)| axis);
    if moved.is_empty() {
        Dimensions::from_elem(Dimension::UNIT, 1)
    } else {
        moved.iter().map(|it| it.1).collect()
    }
}

/// What a [`TransferRead`] and a [`TransferWrite`] have in common.
#[derive(Clone)]
#[non_exhaustive]
pub struct Transfer<'b> {
    /// The op.
    pub op: OpRef<'b>,
    /// The memref or tensor.
    pub base: Value,
    /// Where the vector starts in it.
    pub indices: Operands<'b>,
    /// The vector that is read or written.
    pub vector: Value,
    /// The mask among its operands.
    pub mask: Option<Value>,
    /// From the dimensions of the base to those of the vector.
    pub map: &'b AffineMap,
    /// For each result of the map, `true` if the op may assume that it stays within the base.
    pub in_bounds: &'b [Attr],
}

impl<'b> Transfer<'b> {
    /// The parts of an op, if it is one of the two.
    pub fn of(body: &'b Body, op: Op) -> Option<Self> {
        let (base, indices, vector, mask, map, in_bounds) = match TransferRead::of(body, op) {
            Some(it) => {
                (it.base(), it.indices(), it.vector(), it.mask(), it.permutation_map(), it.in_bounds())
            }
            None => {
                let it = TransferWrite::of(body, op)?;
                (
                    it.base(),
                    it.indices(),
                    it.value_to_store(),
                    it.mask(),
                    it.permutation_map(),
                    it.in_bounds(),
                )
            }
        };
        let map = body.ctx().as_affine_map(map)?;
        Some(Self { op: OpRef::new(body, op), base, indices, vector, mask, map, in_bounds })
    }

    pub(super) fn new(body: &'b Body, op: Op) -> Self {
        Self::of(body, op).expect("the op is a transfer")
    }

    fn base_of(body: &Body, op: Op) -> Value {
        TransferRead::of(body, op).map_or_else(|| TransferWrite::new(body, op).base(), TransferRead::base)
    }

    pub(super) fn axes(&self) -> Axes {
        axes_of(self.map)
    }

    pub(super) fn vector_dims(&self) -> Dimensions {
        Vector::of(self.op.body, self.vector).dims
    }

    pub(super) fn base_shape(&self) -> &'b [i64] {
        self.op.ctx().shape(self.op.type_of(self.base)).unwrap_or_default()
    }

    fn mask_dims(&self) -> Dimensions {
        mask_dims(&self.axes(), &self.vector_dims())
    }

    /// Whether it may assume that all of the vector lies within the base.
    pub fn is_in_bounds(&self) -> bool {
        !self.in_bounds.contains(&Attr::FALSE)
    }

    /// Whether each scalar of the vector is one of the base. Otherwise bits are regrouped, and sizes say little.
    pub(super) fn keeps_elements(&self) -> bool {
        let (ctx, vector) = (self.op.ctx(), Vector::of(self.op.body, self.vector));
        let Some(element) = ctx.element_type(self.op.type_of(self.base)) else { return false };
        match Vector::new(ctx, element) {
            Some(inner) => inner.element == vector.element && vector.dims.ends_with(&inner.dims),
            None => element == vector.element,
        }
    }

    /// How far it reaches in each dimension of the base.
    pub(super) fn extents(&self) -> Dimensions {
        let mut extents = Dimensions::from_elem(Dimension::UNIT, self.indices.len());
        for (axis, dim) in iter::zip(self.axes(), self.vector_dims()) {
            axis.into_iter().for_each(|axis| extents[axis] = dim);
        }
        extents
    }

    /// Whether an extent is known to lie within a dimension of the base, from the op's index on.
    pub(super) fn fits(&self, axis: usize, extent: Dimension) -> bool {
        let start = self.indices.get(axis).and_then(|index| constant_i64(self.op.body, index));
        let end = start
            .filter(|&start| start >= 0 && !extent.is_scalable)
            .and_then(|it| it.checked_add(extent.size));
        end.is_some_and(|end| end <= self.base_shape()[axis])
    }

    /// Whether each dimension is known to fit, or is checked by the op itself from a start that is not negative.
    fn cannot_overrun(&self) -> bool {
        let axes = self.axes();
        let is_checked = |axis: usize| {
            let start = self.indices.get(axis).and_then(|index| constant_i64(self.op.body, index));
            start.is_some_and(|start| start >= 0)
                && iter::zip(&axes, self.in_bounds)
                    .any(|(&moved, &flag)| moved == Some(axis) && flag == Attr::FALSE)
        };
        self.extents()
            .into_iter()
            .enumerate()
            .all(|(axis, extent)| self.fits(axis, extent) || is_checked(axis))
    }

    fn verify(&self) -> Verdict {
        let (op, ctx) = (&self.op, self.op.ctx());
        check_indices(op, self.base, self.indices.clone())?;
        op.require(
            op.body.attr(op.op, "masked").is_none(),
            "has 'masked', whose place 'in_bounds' has taken",
        )?;
        let vector = Vector::of(op.body, self.vector);
        let element = ctx.element_type(op.type_of(self.base)).unwrap_or(vector.element);
        let inner = Vector::new(ctx, element);
        op.require(inner.is_none() || self.mask.is_none(), "takes no mask for a base of vectors")?;
        let inner = inner.unwrap_or(Vector { dims: Dimensions::new(), element });
        let remainder = row_bits(ctx, &vector).checked_rem(row_bits(ctx, &inner));
        op.require(remainder == Some(0), "needs rows that hold a whole number of the base's elements")?;

        let results = self.map.results().len();
        op.require(
            results + inner.rank() == vector.rank(),
            "needs a map with a result for each dimension that it moves",
        )?;
        let takes_indices = self.map.symbols() == 0 && self.map.dims() as usize == self.indices.len();
        op.require(takes_indices, "needs a map with a dimension for each index, and no symbols")?;
        op.require(
            self.in_bounds.len() == results,
            "needs an entry of 'in_bounds' for each result of its map",
        )?;
        let mut is_named = vec![false; self.indices.len()];
        let is_projection = self.map.results().iter().all(|result| match result.as_dim() {
            Some(dim) => !std::mem::replace(&mut is_named[dim as usize], true),
            None => result.as_constant() == Some(0),
        });
        op.require(is_projection, "needs a map whose results are distinct dimensions, or 0")?;
        let mask_fits = self.mask.is_none_or(|mask| Vector::of(op.body, mask).dims == self.mask_dims());
        op.require(mask_fits, "needs a mask with the vector's dimensions, in the order of the base")
    }
}

fn row_bits(ctx: &Context, vector: &Vector) -> i128 {
    bit_width(ctx, vector.element) * i128::from(vector.dims.last().map_or(1, |last| last.size))
}

fn verify_read(read: TransferRead<'_>) -> Verdict {
    Transfer::new(read.body, read.op).verify()?;
    let (ctx, padding) = (read.ctx(), read.type_of(read.padding()));
    read.require(
        ctx.element_type(read.type_of(read.base())) == Some(padding),
        "needs a padding of its base's element type",
    )?;
    read.require(!matches!(ctx.type_kind(padding), TypeKind::Complex(_)), "cannot read complex numbers")
}

fn verify_write(write: TransferWrite<'_>) -> Verdict {
    let transfer = Transfer::new(write.body, write.op);
    transfer.verify()?;
    write.require(!transfer.axes().contains(&None), "cannot write a repeated dimension")?;
    let tensor_type = Some(write.type_of(write.base())).filter(|&ty| is_tensor(write.ctx(), ty));
    let result_type = write.result().map(|result| write.type_of(result));
    write.require(
        result_type == tensor_type,
        "needs a result of its base's type if, and only if, that is a tensor",
    )
}
