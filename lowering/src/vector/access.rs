//! A transfer, as parts that can be changed and built again.

use isopass_dialects::memref::Geometry;
use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor;
use isopass_dialects::vector::{Transfer, TransferRead, TransferWrite, Vector};
use isopass_ir::{AffineExpr, AffineMap, Attr, Body, NoMatch, Op, Rewriter, Type, TypeKind, Value};
use isopass_passes::conversion::Values;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Read { padding: Value },
    Write { value: Value },
}

/// How one dimension of the vector runs through the base.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    /// The dimension of the base, unless the element is repeated.
    pub(crate) axis: Option<usize>,
    pub(crate) is_in_bounds: bool,
}

#[derive(Clone)]
pub(crate) struct Access {
    pub(crate) direction: Direction,
    pub(crate) base: Value,
    pub(crate) indices: Values,
    pub(crate) vector: Vector,
    pub(crate) runs: SmallVec<[Run; 4]>,
    pub(crate) mask: Option<Value>,
}

impl Access {
    pub(crate) fn of(body: &Body, op: Op) -> Result<Self, NoMatch> {
        let transfer = Transfer::of(body, op).ok_or("it is no transfer")?;
        let direction = match TransferRead::of(body, op) {
            Some(read) => Direction::Read { padding: read.padding() },
            None => Direction::Write { value: transfer.vector },
        };
        let run = |(result, &flag): (&AffineExpr, &Attr)| Run {
            axis: result.as_dim().map(|axis| axis as usize),
            is_in_bounds: flag == Attr::TRUE,
        };
        Ok(Self {
            direction,
            base: transfer.base,
            vector: Vector::of(body, transfer.vector),
            runs: transfer.map.results().iter().zip(transfer.in_bounds).map(run).collect(),
            mask: transfer.mask,
            indices: transfer.indices.collect(),
        })
    }

    pub(crate) fn build(&self, rewriter: &mut Rewriter<'_>) -> Op {
        let result =
            |run: &Run| run.axis.map_or(AffineExpr::constant(0), |axis| AffineExpr::dim(axis as u32));
        let map = AffineMap::new(self.indices.len() as u32, 0, self.runs.iter().map(result).collect());
        let map = rewriter.ctx().affine_map_attr(map);
        let in_bounds: Vec<Attr> = self.runs.iter().map(|run| Attr::from_bool(run.is_in_bounds)).collect();
        let Self { base, ref indices, mask, .. } = *self;
        match self.direction {
            Direction::Read { padding } => {
                let ty = self.vector.intern(rewriter.ctx());
                TransferRead::build(rewriter, base, indices, map, padding, mask, &in_bounds)
                    .result(ty)
                    .finish()
            }
            Direction::Write { value } => {
                let ty = self.is_on_tensor(rewriter).then(|| rewriter.ty(base));
                TransferWrite::build(rewriter, value, base, indices, map, mask, &in_bounds)
                    .results(ty)
                    .finish()
            }
        }
    }

    pub(crate) fn is_on_tensor(&self, body: &Body) -> bool {
        matches!(body.ctx().type_kind(body.ty(self.base)), TypeKind::Tensor { .. })
    }

    pub(crate) fn base_element(&self, body: &Body) -> Option<Type> {
        body.ctx().element_type(body.ty(self.base))
    }

    /// Whether each element of the vector is one of the base.
    pub(crate) fn is_of_scalars(&self, body: &Body) -> bool {
        self.base_element(body) == Some(self.vector.element)
    }

    /// Whether it neither repeats nor permutes. The mask then has the shape of the vector.
    pub(crate) fn is_in_order(&self) -> bool {
        self.runs.iter().all(|run| run.axis.is_some()) && self.runs.is_sorted_by_key(|run| run.axis)
    }

    /// Whether a row lies in a memref as it does in a register. LLVM packs the bits of a vector of `i1` or `i24`, while
    /// a memref pads each element.
    pub(crate) fn has_contiguous_rows(&self, body: &Body) -> bool {
        let ctx = body.ctx();
        let Some(last) = self.runs.last() else { return true };
        let strides = Geometry::of(ctx, body.ty(self.base)).map(|it| it.strides).unwrap_or_default();
        let float_width = ctx.float_format(self.vector.element).map(|format| format.width().max(8));
        let width = float_width.or(ctx.storage_width(self.vector.element)).unwrap_or(64);
        let is_unpadded = width >= 8 && width.is_power_of_two();
        is_unpadded && last.axis == strides.len().checked_sub(1) && strides.last() == Some(&1)
    }

    /// The size of a dimension of the base.
    pub(crate) fn limit(&self, rewriter: &mut Rewriter<'_>, axis: usize) -> Value {
        let size = tensor::size(rewriter, self.base, axis);
        index_value(rewriter, size)
    }
}
