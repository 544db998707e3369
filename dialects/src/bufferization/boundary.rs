//! `to_tensor` and `to_buffer`.

use isopass_ir::def::{Effects, Verdict};
use isopass_ir::{
    AttrKind, Body, DYNAMIC, MatchResult, Op, OpRef, Pattern, Rewriter, Type, Value, ensure, ops,
};

use super::MEMREF;
use crate::memref::{self, Geometry};
use crate::tensor::{self, TENSOR, replace_by};

/// How many users of a buffer are looked at, to see that none writes to it.
const MAX_SEARCHED_USERS: usize = 256;

ops! {
    /// The elements of a buffer, as a tensor.
    pub op ToTensor = "bufferization.to_tensor" {
        operand buffer: MEMREF;
        flag restrict;
        flag writable;
        result result: TENSOR;
        .effect_on("buffer", Effects::READ)
        .format("$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)")
        .verify(|op| check_types(&op, op.result(), op.buffer()))
        .fold(|op, _| {
            // Anything between the two might write to the buffer.
            let is_undone = |earlier: &ToBuffer<'_>| {
                op.body.next_op(earlier.op) == Some(op.op) && op.type_of(earlier.tensor()) == op.type_of(op.result())
            };
            ToBuffer::defining(op.body, op.buffer()).filter(is_undone).map(ToBuffer::tensor).into()
        })
    }

    /// The buffer that will hold a tensor.
    pub op ToBuffer = "bufferization.to_buffer" {
        operand tensor: TENSOR;
        flag read_only;
        result buffer: MEMREF;
        .pure()
        .format("$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)")
        .verify(|op| check_types(&op, op.tensor(), op.buffer()))
        .fold(|op, _| {
            let original = ToTensor::defining(op.body, op.tensor()).map(ToTensor::buffer);
            original.filter(|&original| op.type_of(original) == op.type_of(op.buffer())).into()
        })
        .pattern(Pattern::new("ToBufferOfCast", cast_buffer_instead).fed_by(ToBuffer::TENSOR, tensor::Cast::KEY))
        .pattern(Pattern::new("ToBufferToTensorFolding", use_original_buffer).fed_by(ToBuffer::TENSOR, ToTensor::KEY))
    }
}

/// A buffer's elements in a buffer of another type: itself, a cast that cannot fail, or else a copy on the heap,
/// which the caller must free. It builds nothing if it gives `None`.
pub fn cast_or_copy(rewriter: &mut Rewriter<'_>, buffer: Value, ty: Type) -> Option<Value> {
    let (ctx, from) = (rewriter.ctx(), rewriter.ty(buffer));
    if from == ty {
        return Some(buffer);
    }
    let is_sure = || {
        let (Some(from), Some(to)) = (Geometry::of(ctx, from), Geometry::of(ctx, ty)) else {
            return ctx.shape(ty).is_none();
        };
        let asserts_nothing = |(from, to): (&i64, &i64)| *from != DYNAMIC || *to == DYNAMIC;
        asserts_nothing((&from.offset, &to.offset))
            && from.strides.iter().zip(&to.strides).all(asserts_nothing)
    };
    if memref::Cast::can_convert(ctx, from, ty) && is_sure() {
        return Some(memref::Cast::build(rewriter, buffer).result(ty).value());
    }
    let (source, target) = (memref::Ranked::new(ctx, from)?, memref::Ranked::new(ctx, ty)?);
    let has_static_layout = Geometry::of(ctx, ty).is_some_and(|geometry| geometry.is_static());
    let is_strided =
        target.layout.is_some_and(|layout| matches!(ctx.attr_kind(layout), AttrKind::Strided { .. }));
    let can_allocate = target.layout.is_none() || (is_strided && has_static_layout);
    if !can_allocate || source.element != target.element || !tensor::have_compatible_shapes(ctx, from, ty) {
        return None;
    }
    let dynamic: Vec<usize> =
        (0..target.shape.len()).filter(|&dimension| target.shape[dimension] == DYNAMIC).collect();
    let sizes: Vec<_> =
        dynamic.into_iter().map(|dimension| tensor::size(rewriter, buffer, dimension)).collect();
    let sizes = crate::shaped::index_values(rewriter, &sizes);
    let copy = memref::Allocation::build(rewriter, memref::ALLOC, &sizes, &[]).result(ty).value();
    memref::Copy::build(rewriter, buffer, copy).finish();
    Some(copy)
}

pub(super) fn tensor_dim_pattern() -> Pattern {
    let ask_buffer = |rewriter: &mut Rewriter<'_>, op| {
        let dim = tensor::Dim::new(rewriter, op);
        let buffer = ToTensor::defining(rewriter, dim.source()).ok_or("the source is no to_tensor")?.buffer();
        let index = dim.index();
        memref::Dim::build(rewriter, buffer, index).result(Type::INDEX).replace(op);
        Ok(())
    };
    Pattern::new("DimOfToTensorFolder", ask_buffer).fed_by(tensor::Dim::SOURCE, ToTensor::KEY)
}

/// The pattern of `memref.dim` that asks the tensor behind a `to_buffer`.
pub(crate) fn memref_dim_pattern() -> Pattern {
    let ask_tensor = |rewriter: &mut Rewriter<'_>, op| {
        let dim = memref::Dim::new(rewriter, op);
        let source = ToBuffer::defining(rewriter, dim.source()).ok_or("the source is no to_buffer")?.tensor();
        let index = dim.index();
        tensor::Dim::build(rewriter, source, index).result(Type::INDEX).replace(op);
        Ok(())
    };
    Pattern::new("DimOfCastOp", ask_tensor).fed_by(memref::Dim::SOURCE, ToBuffer::KEY)
}

/// The pattern of `memref.load` that reads the tensor behind a `to_buffer`.
pub(crate) fn memref_load_pattern() -> Pattern {
    let read_tensor = |rewriter: &mut Rewriter<'_>, op| {
        let load = memref::Load::new(rewriter, op);
        let to_buffer = ToBuffer::defining(rewriter, load.memref()).ok_or("the memref is no to_buffer")?;
        ensure(to_buffer.read_only() || is_only_read(rewriter, load.memref()), "the buffer may be written")?;
        let (source, indices, ty) = (to_buffer.tensor(), load.indices().to_vec(), rewriter.ty(load.result()));
        tensor::Extract::build(rewriter, source, &indices).result(ty).replace(op);
        Ok(())
    };
    Pattern::new("LoadOfToBuffer", read_tensor).fed_by(memref::Load::MEMREF, ToBuffer::KEY)
}

/// Whether no user writes to the buffer, or makes a view through which another could.
fn is_only_read(body: &Body, buffer: Value) -> bool {
    let only_reads = |user| {
        let reads = body.regions(user).is_empty() && body.effects(user) == Some(Effects::READ);
        let gives_no_view = body.result_types(user).all(|ty| !super::is_memref(body.ctx(), ty));
        body.is(user, memref::DIM) || (reads && gives_no_view)
    };
    body.users(buffer).nth(MAX_SEARCHED_USERS).is_none() && body.users(buffer).all(only_reads)
}

fn check_types(op: &OpRef<'_>, tensor: Value, buffer: Value) -> Verdict {
    let (ctx, tensor, buffer) = (op.ctx(), op.type_of(tensor), op.type_of(buffer));
    op.require(ctx.element_type(tensor) == ctx.element_type(buffer), "cannot change the element type")?;
    op.require(ctx.shape(tensor) == ctx.shape(buffer), "needs a tensor and a memref of one shape")
}

fn cast_buffer_instead(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let to_buffer = ToBuffer::new(rewriter, op);
    let source =
        tensor::Cast::defining(rewriter, to_buffer.tensor()).ok_or("the tensor is no cast")?.source();
    ensure(source != to_buffer.tensor(), "the cast reads itself")?;
    let (ctx, old_type, read_only) = (rewriter.ctx(), rewriter.ty(to_buffer.buffer()), to_buffer.read_only());
    let shape = ctx.shape(rewriter.ty(source)).ok_or("the source is unranked")?;
    let old = memref::Ranked::new(ctx, old_type).ok_or("the buffer is unranked")?;
    let ty = memref::Ranked { shape, ..old }.intern(ctx);
    ensure(memref::Cast::can_convert(ctx, ty, old_type), "the buffer cannot be cast")?;
    let buffer = ToBuffer::build(rewriter, source).set(ToBuffer::READ_ONLY, read_only).result(ty).value();
    memref::Cast::build(rewriter, buffer).result(old_type).replace(op);
    Ok(())
}

fn use_original_buffer(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let to_buffer = ToBuffer::new(rewriter, op);
    let original =
        ToTensor::defining(rewriter, to_buffer.tensor()).ok_or("the tensor is no to_tensor")?.buffer();
    let ty = rewriter.ty(to_buffer.buffer());
    let buffer = cast_or_copy(rewriter, original, ty).ok_or("the buffer can be neither cast nor copied")?;
    replace_by(rewriter, op, buffer)
}
