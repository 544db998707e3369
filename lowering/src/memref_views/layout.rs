//! Where the elements of a memref lie, as numbers and values.

use isopass_dialects::affine;
use isopass_dialects::memref::{ExtractStridedMetadata, Geometry, Ranked, ReinterpretCast};
use isopass_dialects::shaped::index_value;
use isopass_ir::{AffineExpr, Body, DYNAMIC, Mixed, MixedList, Op, Rewriter, Type, Value};

#[derive(Clone)]
pub(super) struct Layout {
    /// The buffer, as a memref of rank 0.
    pub(super) base: Value,
    pub(super) offset: Mixed,
    pub(super) sizes: MixedList,
    pub(super) strides: MixedList,
}

pub(super) fn is_strided(body: &Body, memref: Value) -> bool {
    Geometry::of(body.ctx(), body.ty(memref)).is_some()
}

/// The type of the buffer behind a ranked memref.
pub(super) fn base_type(body: &Body, memref: Value) -> Type {
    Ranked { shape: &[], layout: None, ..Ranked::of(body, memref) }.intern(body.ctx())
}

pub(super) fn product(rewriter: &mut Rewriter<'_>, factors: &[Mixed]) -> Mixed {
    let all = (0..factors.len() as u32).map(AffineExpr::symbol).fold(AffineExpr::constant(1), |a, b| &a * &b);
    affine::apply(rewriter, &all, factors)
}

/// The strides of elements in row-major order, of which neighbours are `innermost` apart.
pub(super) fn row_major_strides(rewriter: &mut Rewriter<'_>, sizes: &[Mixed], innermost: Mixed) -> MixedList {
    let (mut stride, mut strides) = (innermost, MixedList::default());
    for (dimension, &size) in sizes.iter().enumerate().rev() {
        strides.push(stride);
        if dimension > 0 {
            stride = product(rewriter, &[size, stride]);
        }
    }
    strides.reverse();
    strides
}

impl Layout {
    /// Builds the extraction of the layout of a strided memref.
    pub(super) fn extract(rewriter: &mut Rewriter<'_>, memref: Value) -> Self {
        let (ty, rank) = (rewriter.ty(memref), Ranked::of(rewriter, memref).shape.len());
        let types =
            [base_type(rewriter, memref)].into_iter().chain(std::iter::repeat_n(Type::INDEX, 1 + 2 * rank));
        let op = ExtractStridedMetadata::build(rewriter, memref).results(types).finish();
        let parts = ExtractStridedMetadata::new(rewriter, op);
        let layout = Self {
            base: parts.base_buffer(),
            offset: parts.offset().into(),
            sizes: parts.sizes().collect(),
            strides: parts.strides().collect(),
        };
        layout.with_numbers_of(rewriter, ty)
    }

    /// With the numbers that a type states in place of its own entries.
    pub(super) fn with_numbers_of(mut self, body: &Body, ty: Type) -> Self {
        let stated = Geometry::of(body.ctx(), ty);
        let entries =
            [&mut self.offset].into_iter().chain(self.sizes.iter_mut()).chain(self.strides.iter_mut());
        for (entry, number) in entries.zip(stated.iter().flat_map(Geometry::numbers)) {
            if number != DYNAMIC {
                *entry = Mixed::Static(number);
            }
        }
        self
    }

    /// Replaces an op whose result is a memref with this layout.
    pub(super) fn replace_view(self, rewriter: &mut Rewriter<'_>, op: Op, ty: Type) {
        let Self { base, offset, sizes, strides } = self.with_numbers_of(rewriter, ty);
        // The verifier takes a negative offset or size only as a value.
        let mut natural = |entry| match entry {
            Mixed::Static(..0) => Mixed::Dynamic(index_value(rewriter, entry)),
            _ => entry,
        };
        let (offset, sizes) = (natural(offset), sizes.iter().copied().map(natural).collect::<MixedList>());
        ReinterpretCast::build(rewriter, base, &[offset], &sizes, &strides).result(ty).replace(op);
    }

    /// Replaces an `extract_strided_metadata`.
    pub(super) fn replace_extraction(self, rewriter: &mut Rewriter<'_>, op: Op) {
        let source = ExtractStridedMetadata::new(rewriter, op).source();
        let Self { base, offset, sizes, strides } = self.with_numbers_of(rewriter, rewriter.ty(source));
        let entries = [&[offset][..], &sizes[..], &strides[..]].concat();
        let values = entries.into_iter().map(|entry| index_value(rewriter, entry));
        let results: Vec<Value> = [base].into_iter().chain(values).collect();
        rewriter.replace_op(op, &results);
    }
}
