//! The ops that ask about a memref: its rank, sizes, strides, offset and address.

use isopass_ir::def::{OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::{
    Attr, Body, DYNAMIC, Fold, InsertPoint, MatchResult, Op, Pattern, Rewriter, Type, Value, ensure,
};

use super::cast::{read_from, skip_cast, uncast};
use super::constraints::{MEMREF, STRIDED, is_memref};
use super::types::{Geometry, Ranked, count_dynamic};
use super::{
    ALLOC, ALLOCA, DIM, EXTRACT_ALIGNED_POINTER_AS_INDEX, EXTRACT_STRIDED_METADATA, LOAD, RANK, RESHAPE,
    SUBVIEW, VIEW, producer, require,
};
use crate::arith;

/// How far behind a `reshape` a `dim` is looked for.
const MAX_OPS_BETWEEN: usize = 256;

pub(super) fn ops() -> [OpDef; 4] {
    const EXTRACTION: &str = "$source `:` type($source) `->` type(results) attr-dict";
    let with_dimensions = TypeConstraint::new("a memref whose rank is not 0", |ctx, ty| {
        is_memref(ctx, ty) && ctx.shape(ty) != Some(&[])
    });
    let dim = OpDef::new(DIM)
        .summary("The size of a dimension")
        .operand("source", with_dimensions)
        .operand("index", TypeConstraint::INDEX)
        .result("result", TypeConstraint::INDEX)
        .pure()
        .speculatable_if(|body, op| dimension(body, op, body.constant(body.operand(op, 1))).is_some())
        .format("attr-dict $source `,` $index `:` type($source)")
        .named_results(&["dim"])
        .fold(|body, op, constants| fold_dim(body, op, constants[1]))
        .pattern(Pattern::new("DimOfMemRefReshape", load_from_shape));
    let rank = OpDef::new(RANK)
        .summary("The number of dimensions")
        .operand("memref", MEMREF)
        .result("result", TypeConstraint::INDEX)
        .pure()
        .format("$memref attr-dict `:` type($memref)")
        .fold(|body, op, _| {
            let shape = body.ctx().shape(body.ty(body.operand(op, 0)));
            shape.map(|shape| body.ctx().i64_attr(Type::INDEX, shape.len() as i64)).into()
        });
    let pointer = OpDef::new(EXTRACT_ALIGNED_POINTER_AS_INDEX)
        .summary("The address of a memref's buffer")
        .operand("source", MEMREF)
        .result("aligned_pointer", TypeConstraint::INDEX)
        .pure()
        .format(EXTRACTION)
        .named_results(&["intptr"]);
    let strided = OpDef::new(EXTRACT_STRIDED_METADATA)
        .summary("Takes a memref apart into its buffer, offset, sizes and strides")
        .operand("source", STRIDED)
        .result("base_buffer", STRIDED)
        .result("offset", TypeConstraint::INDEX)
        .variadic_result("sizes", TypeConstraint::INDEX)
        .variadic_result("strides", TypeConstraint::INDEX)
        .pure()
        .traits(Traits::SAME_VARIADIC_SIZE)
        .format(EXTRACTION)
        .result_names(name_part)
        .verify(verify_parts)
        .fold(|body, op, _| fold_parts(body, op))
        .pattern(Pattern::new("ExtractStridedMetadataConstantFolder", replace_known_parts).partial_fold());
    [dim, rank, pointer, strided]
}

/// The sizes of the source up to and with the one that a `dim` asks for, if that exists.
fn dimension(body: &Body, op: Op, index: Option<Attr>) -> Option<&[i64]> {
    let index = usize::try_from(body.ctx().as_i64(index?)?).ok()?;
    body.ctx().shape(body.ty(body.operand(op, 0)))?.get(..=index)
}

fn fold_dim(body: &Body, op: Op, index: Option<Attr>) -> Fold {
    match dimension(body, op, index) {
        Some([before @ .., DYNAMIC]) => {
            // A dimension that a subview drops is static, so it has no operand either.
            let groups = [(ALLOC, 0), (ALLOCA, 0), (VIEW, 2), (SUBVIEW, 2)];
            let sizes = groups
                .into_iter()
                .find_map(|(key, group)| Some(body.operand_group(producer(body, op, key)?, group)));
            Fold::from(sizes.and_then(|sizes| sizes.get(count_dynamic(before))))
                .or_else(|| skip_cast(body, op, 0))
        }
        Some(&[.., size]) => Fold::constant(body.ctx().i64_attr(Type::INDEX, size)),
        _ => Fold::Unchanged,
    }
}

/// Reads the size of a `reshape` from its shape operand, at once, since that may be overwritten later.
fn load_from_shape(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let reshape = producer(rewriter, op, RESHAPE).ok_or("the source is no reshape")?;
    let (shape, index) = (rewriter.operand(reshape, 1), rewriter.operand(op, 1));
    ensure(is_known_at(rewriter, index, op, reshape), "the index may not be known at the reshape")?;
    ensure(
        is_within_shape(rewriter, index, shape) || surely_follows(rewriter, op, reshape),
        "the index may be in range only where the size is asked for",
    )?;
    let (element, mut rewriter) =
        (Ranked::of(rewriter, shape).element, rewriter.at(InsertPoint::After(reshape)));
    let mut size = rewriter.build(LOAD).operands([shape, index]).result(element).value();
    if element != Type::INDEX {
        size = arith::cast(&mut rewriter, arith::INDEX_CAST, size, Type::INDEX);
    }
    rewriter.replace_op(op, &[size]);
    Ok(())
}

fn is_within_shape(body: &Body, index: Value, shape: Value) -> bool {
    let length = Ranked::of(body, shape).shape[0];
    arith::constant_i64(body, index).is_some_and(|index| (0..length).contains(&index))
}

/// Whether each run of `earlier` plainly leads to one of `later`.
fn surely_follows(body: &Body, later: Op, earlier: Op) -> bool {
    let following = std::iter::successors(body.next_op(earlier), |&op| body.next_op(op));
    following.take(MAX_OPS_BETWEEN).find(|&op| op == later || body.may_abort(op)) == Some(later)
}

/// Whether an operand of `user` is plainly defined before `earlier`, which dominates `user`.
fn is_known_at(body: &Body, value: Value, user: Op, earlier: Op) -> bool {
    if body.value_block(value) == body.block_of(earlier) {
        return body.defining_op(value).is_none_or(|definition| body.is_before(definition, earlier));
    }
    body.block_of(user) == body.block_of(earlier)
        || body.ancestors(earlier).skip(1).any(|outer| body.region_of(outer) == body.value_region(value))
}

fn name_part(body: &Body, op: Op, number: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(match number {
        0 => b"base_buffer",
        1 => b"offset",
        2 => b"sizes",
        _ if number == body.results(op).len() / 2 + 1 => b"strides",
        _ => b"",
    });
}

fn verify_parts(body: &Body, op: Op) -> Verdict {
    let (source, base) = Ranked::ends(body, op);
    let fits = base == Ranked { shape: &[], layout: None, ..source };
    require(body, op, fits, "needs a base buffer of rank 0, with the source's elements and memory space")?;
    require(
        body,
        op,
        body.results(op).len() == 2 + 2 * source.shape.len(),
        "gives a size and a stride for each dimension",
    )
}

/// The used results whose value the source's type tells.
fn known_parts(body: &Body, op: Op) -> Vec<(Value, i64)> {
    let Some(geometry) = Geometry::of(body.ctx(), body.ty(body.operand(op, 0))) else { return Vec::new() };
    let parts = body.results(op).skip(1).zip(geometry.numbers());
    parts.filter(|&(part, number)| number != DYNAMIC && body.is_used(part)).collect()
}

/// Looks through a cast, once nothing more can be learnt from its type.
fn fold_parts(body: &Body, op: Op) -> Fold {
    let is_strided = |&source: &Value| body.ctx().strides_and_offset(body.ty(source)).is_some();
    let source =
        uncast(body, body.operand(op, 0)).filter(|it| is_strided(it) && known_parts(body, op).is_empty());
    source.map(|source| read_from(body, op, 0, source)).into()
}

/// This is a pattern because a fold replaces either all results or none.
fn replace_known_parts(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let known = known_parts(rewriter, op);
    ensure(!known.is_empty(), "no used result is static")?;
    for (part, number) in known {
        let constant = arith::index_constant(rewriter, number);
        rewriter.replace_uses(part, constant);
    }
    Ok(())
}
