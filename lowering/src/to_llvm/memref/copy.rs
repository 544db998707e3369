//! `memref.copy`: a `memcpy` if the elements of both sides follow each other, or else a call of the runner's library.

use isopass_dialects::{llvm, memref};
use isopass_ir::{DYNAMIC, MatchResult, NoMatch, Op, Rewriter, Value};
use isopass_passes::conversion::Converter;

use crate::to_llvm::unranked::is_unranked;
use crate::to_llvm::{Descriptor, LlvmTypes, MemRefLayout, emit, library};

pub(super) fn convert(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let copy = memref::Copy::new(cx, op);
    let sides = [copy.source(), copy.target()];
    if sides.iter().all(|&side| types.ranked(cx.ctx(), cx.ty(side)).is_ok_and(is_contiguous)) {
        let (source, target) = (Descriptor::of(cx, types, sides[0])?, Descriptor::of(cx, types, sides[1])?);
        copy_contiguous(cx, source, target);
    } else {
        copy_strided(cx, types, op, sides)?;
    }
    cx.erase_op(op);
    Ok(())
}

/// The stride of a dimension of size 1 does not matter, and neither does the size of the outermost one.
fn is_contiguous(layout: &MemRefLayout) -> bool {
    let mut dense_stride = Some(1_i64);
    let follows = |(&size, &stride): (&i64, &i64)| {
        let fits = size == 1 || dense_stride == Some(stride);
        dense_stride = dense_stride.filter(|_| size != DYNAMIC).and_then(|inner| inner.checked_mul(size));
        fits
    };
    layout.is_row_major || layout.shape.iter().zip(&layout.strides).rev().all(follows)
}

fn copy_contiguous(rewriter: &mut Rewriter<'_>, source: Descriptor<'_>, target: Descriptor<'_>) {
    let layout = source.layout;
    let static_sizes = layout.shape.iter().filter(|&&size| size != DYNAMIC);
    let mut count =
        layout.constant(rewriter, static_sizes.fold(1, |count: i64, &size| count.wrapping_mul(size)));
    for dimension in (0..layout.rank()).filter(|&dimension| layout.shape[dimension] == DYNAMIC) {
        let size = source.size(rewriter, dimension);
        count = emit::binary(rewriter, llvm::Mul::KEY, count, size);
    }
    let bytes = emit::size_in_bytes(rewriter, layout.index, layout.element, count);
    let (from, to) = (source.start(rewriter), target.start(rewriter));
    emit::copy_bytes(rewriter, to, from, bytes);
}

/// `memrefCopy` takes the size of an element and the addresses of two unranked descriptors. Their stack memory is
/// given back, since the copy may be in a loop.
fn copy_strided(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op, sides: [Value; 2]) -> Result<(), NoMatch> {
    let element = cx.ctx().element_type(cx.ty(sides[0])).ok_or("it does not copy a memref")?;
    let (element, index) = (cx.converted_type(element)?, types.index(cx.ctx()));
    let converted = cx.converted_all(&sides)?;

    let mark = emit::stack_mark(cx);
    let mut arguments = vec![emit::size_in_bytes(cx, index, element, 1_i64)];
    for (side, value) in sides.into_iter().zip(converted) {
        let unranked = match is_unranked(cx.ctx(), cx.ty(side)) {
            true => value,
            false => Descriptor::of(cx, types, side)?.to_unranked(cx),
        };
        arguments.push(emit::spill(cx, index, unranked));
    }
    library::call(cx, op, "memrefCopy", &arguments);
    llvm::StackRestore::build(cx, mark).finish();
    Ok(())
}
