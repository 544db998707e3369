//! Taking tiles out of tensors and memrefs, and running an op on them.

use isopass_dialects::linalg::operand_shape;
use isopass_dialects::memref::SubView;
use isopass_dialects::shaped::{Slice, index_values};
use isopass_dialects::tensor::{self, DestinationStyle, ExtractSlice, Ranked};
use isopass_ir::{Body, Mapping, Mixed, Op, Rewriter, Type, Value};

use super::Tile;

/// Builds a tile of a ranked tensor, or a view of one of a [strided](is_sliceable) memref.
pub(super) fn extract(rewriter: &mut Rewriter<'_>, source: Value, tile: &Tile) -> Value {
    let slice = verifiable(rewriter, tile.to_slice(), source);
    if tensor::is_tensor(rewriter.ctx(), rewriter.ty(source)) {
        return extract_as(rewriter, source, &slice, tile_type(rewriter, source, tile));
    }
    let ty = SubView::full_type(rewriter, source, &slice).expect("the memref is strided");
    SubView::build(rewriter, source, &slice.offsets, &slice.sizes, &slice.strides).result(ty).value()
}

/// The verifier refuses static offsets outside a shape, also in code that never runs and in a slice of nothing, as
/// of a dimension of size 0. Such a slice gets its offsets as values.
pub(super) fn verifiable(rewriter: &mut Rewriter<'_>, mut slice: Slice, whole: Value) -> Slice {
    let is_negative = slice.offsets.iter().any(|offset| matches!(offset, Mixed::Static(..0)));
    if is_negative || slice.overrun(operand_shape(rewriter.ctx(), rewriter.ty(whole))).is_some() {
        slice.offsets = index_values(rewriter, &slice.offsets).into_iter().collect();
    }
    slice
}

/// Builds an `extract_slice` of a type that may lack dimensions of size 1.
pub(super) fn extract_as(rewriter: &mut Rewriter<'_>, source: Value, slice: &Slice, ty: Type) -> Value {
    ExtractSlice::build(rewriter, source, &slice.offsets, &slice.sizes, &slice.strides).result(ty).value()
}

/// The type of a tile of a ranked tensor.
pub(super) fn tile_type(body: &Body, tensor: Value, tile: &Tile) -> Type {
    Ranked::of(body, tensor).with_shape(body.ctx(), &tile.sizes.numbers())
}

/// Whether a value is a ranked tensor, or a memref whose layout lets `subview` take it.
pub(super) fn is_sliceable(body: &Body, value: Value, rank: usize) -> bool {
    let point = Tile::whole(&vec![Mixed::Static(1); rank]).to_slice();
    tensor::is_tensor(body.ctx(), body.ty(value)) || SubView::full_type(body, value, &point).is_some()
}

/// Builds a copy of an op in destination style with other operands. Its results get the types of the new inits.
pub(super) fn copy_on(rewriter: &mut Rewriter<'_>, op: Op, operands: &[Value]) -> Op {
    let copy = rewriter.add_clone(op, &mut Mapping::new());
    rewriter.set_operands(copy, operands);
    for result in rewriter.results(copy).to_vec() {
        let init = DestinationStyle::tied_init(rewriter, result).expect("the op is in destination style");
        let ty = rewriter.ty(init);
        rewriter.set_type(result, ty);
    }
    copy
}

/// Erases the unused index arithmetic that lies before `end`, and behind `start` or else anywhere in its block.
/// Composing affine ops leaves those behind that gave the operands.
pub(super) fn erase_unused_indices(rewriter: &mut Rewriter<'_>, start: Option<Op>, end: Op) {
    let mut next = rewriter.prev_op(end);
    while let Some(op) = next.filter(|&op| Some(op) != start) {
        next = rewriter.prev_op(op);
        if rewriter.result_types(op).eq([Type::INDEX]) && rewriter.is_dead(op) {
            rewriter.erase_op(op);
        }
    }
}
