//! From `bufferization.clone` to an allocation and a copy.

use isopass_dialects::bufferization::CloneBuffer;
use isopass_dialects::memref::{self, Allocation, Geometry, Ranked};
use isopass_dialects::shaped::{are_natural, index_value, multiply};
use isopass_dialects::{arith, scf, tensor};
use isopass_ir::{
    Attr, DYNAMIC, InsertPoint, MatchResult, Mixed, NoMatch, Op, Rewriter, Type, TypeKind, Value, ensure,
};

pub(super) fn lower(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let clone = CloneBuffer::new(rewriter, op);
    let (input, ty, ctx) = (clone.input(), rewriter.ty(clone.output()), rewriter.ctx());
    let from = rewriter.ty(input);
    let is_alike =
        ctx.element_type(from) == ctx.element_type(ty) && tensor::have_compatible_shapes(ctx, from, ty);
    ensure(is_alike, "its types differ in shape or elements")?;
    let copy = match *ctx.type_kind(ty) {
        TypeKind::UnrankedMemRef { element, memory_space } => {
            ensure(ctx.shape(from) != Some(&[]), "it clones a memref of rank 0 to an unranked one")?;
            allocate_unranked(rewriter, input, ty, element, memory_space)
        }
        _ => allocate_ranked(rewriter, input, ty)?,
    };
    memref::Copy::build(rewriter, input, copy).finish();
    rewriter.replace_op(op, &[copy]);
    Ok(())
}

/// A buffer of type `ty` with the sizes of `like`.
fn allocate_ranked(rewriter: &mut Rewriter<'_>, like: Value, ty: Type) -> Result<Value, NoMatch> {
    let ctx = rewriter.ctx();
    let ranked = Ranked::new(ctx, ty).ok_or("its result is no memref")?;
    let wanted = Geometry::of(ctx, ty).ok_or("its layout is not strided")?;
    ensure(are_natural(&wanted.strides) && are_natural(&[wanted.offset]), "its layout runs backwards")?;
    let plain_type = Ranked { layout: None, ..ranked }.intern(ctx);
    let flat_type = Ranked { shape: &[DYNAMIC], layout: None, ..ranked }.intern(ctx);
    let plain = Geometry::of(ctx, plain_type).ok_or("it is too large")?;
    let plain_fits =
        wanted.numbers().zip(plain.numbers()).all(|(wanted, is)| wanted == DYNAMIC || wanted == is);

    let size = |(dimension, &declared)| match declared {
        DYNAMIC => Mixed::Dynamic(size_of(rewriter, like, dimension)),
        _ => Mixed::Static(declared),
    };
    let sizes: Vec<Mixed> = wanted.sizes.iter().enumerate().map(size).collect();
    if !plain_fits {
        return Ok(allocate_strided(rewriter, &sizes, &wanted, flat_type, ty));
    }
    let dynamic: Vec<Value> = sizes.iter().filter_map(|size| size.value()).collect();
    let buffer = Allocation::build(rewriter, memref::ALLOC, &dynamic, &[]).result(plain_type).value();
    Ok(if plain_type == ty { buffer } else { memref::Cast::build(rewriter, buffer).result(ty).value() })
}

fn size_of(rewriter: &mut Rewriter<'_>, memref: Value, dimension: usize) -> Value {
    let size = tensor::size(rewriter, memref, dimension);
    index_value(rewriter, size)
}

/// A view of a flat buffer that has room for the static offset and strides. Each dynamic stride steps over all that
/// the static ones, and the dynamic ones to its right, can reach: `3x4` with strides `[?, 2]` gets `[9, 2]`.
fn allocate_strided(
    rewriter: &mut Rewriter<'_>,
    sizes: &[Mixed],
    wanted: &Geometry,
    flat_type: Type,
    ty: Type,
) -> Value {
    let mut strides: Vec<Mixed> = wanted.strides.iter().map(|&stride| Mixed::Static(stride.max(0))).collect();
    let mut reach = arith::index_constant(rewriter, 1);
    for (&size, &stride) in sizes.iter().zip(&strides) {
        let span = multiply(rewriter, &[size, stride]);
        reach = add(rewriter, reach, span);
    }
    for dimension in (0..sizes.len()).rev().filter(|&dimension| wanted.strides[dimension] == DYNAMIC) {
        strides[dimension] = Mixed::Dynamic(reach);
        let size = index_value(rewriter, sizes[dimension]);
        reach = arith::binary(rewriter, arith::MULI, reach, size);
    }
    let offset = match wanted.offset {
        DYNAMIC => Mixed::Dynamic(arith::index_constant(rewriter, 0)),
        offset => Mixed::Static(offset),
    };
    let length = add(rewriter, reach, offset);
    let flat = Allocation::build(rewriter, memref::ALLOC, &[length], &[]).result(flat_type).value();
    memref::ReinterpretCast::build(rewriter, flat, &[offset], sizes, &strides).result(ty).value()
}

fn add(rewriter: &mut Rewriter<'_>, sum: Value, more: Mixed) -> Value {
    let more = index_value(rewriter, more);
    arith::binary(rewriter, arith::ADDI, sum, more)
}

/// A loop gathers the sizes and their product, and a flat buffer is reshaped by them.
fn allocate_unranked(
    rewriter: &mut Rewriter<'_>,
    like: Value,
    ty: Type,
    element: Type,
    memory_space: Option<Attr>,
) -> Value {
    let allocate = |rewriter: &mut Rewriter<'_>, length, element, memory_space| {
        let ty = Ranked { shape: &[DYNAMIC], element, layout: None, memory_space }.intern(rewriter.ctx());
        Allocation::build(rewriter, memref::ALLOC, &[length], &[]).result(ty).value()
    };
    let [zero, one] = [0, 1].map(|number| arith::index_constant(rewriter, number));
    let rank = memref::Rank::build(rewriter, like).result(Type::INDEX).value();
    let shape = allocate(rewriter, rank, Type::INDEX, None);

    let op = scf::For::build_with_block(rewriter, [zero, rank, one], &[one]);
    let each = scf::For::new(rewriter, op);
    let (dimension, product, last) = (each.induction_variable(), each.iter_args()[0], each.terminator());
    let inside = &mut rewriter.at(InsertPoint::Before(last));
    let size = memref::Dim::build(inside, like, dimension).result(Type::INDEX).value();
    memref::Store::build(inside, size, shape, &[dimension]).finish();
    let product = arith::binary(inside, arith::MULI, product, size);
    rewriter.set_operands(last, &[product]);

    let length = rewriter.result(op, 0);
    let flat = allocate(rewriter, length, element, memory_space);
    let buffer = memref::Reshape::build(rewriter, flat, shape).result(ty).value();
    memref::Dealloc::build(rewriter, shape).finish();
    buffer
}
