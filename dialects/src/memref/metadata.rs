//! The ops that ask about a memref: its rank, sizes, strides, offset and address.

use isopass_ir::def::{OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::{
    Attr, Body, DYNAMIC, Fold, InsertPoint, MatchResult, Op, Operands, Pattern, Rewriter, Type, Value,
    ensure, ops,
};

use super::cast::{read_from, skip_cast, uncast};
use super::constraints::{MEMREF, STRIDED, is_memref};
use super::{Allocation, Geometry, Load, Ranked, Reshape, SUBVIEW, SubView, View, producer};
use crate::arith;
use crate::shaped::count_dynamic;

/// How far behind a `reshape` a `dim` is looked for.
const MAX_OPS_BETWEEN: usize = 256;

const EXTRACTION: &str = "$source `:` type($source) `->` type(results) attr-dict";
const WITH_DIMENSIONS: TypeConstraint = TypeConstraint::new("a memref whose rank is not 0", |ctx, ty| {
    is_memref(ctx, ty) && ctx.shape(ty) != Some(&[])
});

ops! {
    /// The size of a dimension.
    pub op Dim = "memref.dim" {
        operand source: WITH_DIMENSIONS;
        operand index: TypeConstraint::INDEX;
        result result: TypeConstraint::INDEX;
        .pure()
        .speculatable_if(|dim| sizes_through(dim, dim.body.constant(dim.index())).is_some())
        .format("attr-dict $source `,` $index `:` type($source)")
        .named_results(&["dim"])
        .fold(|dim, constants| fold_dim(dim, constants[Dim::INDEX]))
        .pattern(Pattern::new("DimOfMemRefReshape", load_from_shape))
        .pattern(crate::bufferization::memref_dim_pattern())
    }

    /// The number of dimensions.
    pub op Rank = "memref.rank" {
        operand memref: MEMREF;
        result result: TypeConstraint::INDEX;
        .pure()
        .format("$memref attr-dict `:` type($memref)")
        .fold(|rank, _| {
            let shape = rank.ctx().shape(rank.type_of(rank.memref()));
            shape.map(|shape| rank.ctx().i64_attr(Type::INDEX, shape.len() as i64)).into()
        })
    }

    /// The address of a memref's buffer.
    pub op ExtractAlignedPointerAsIndex = "memref.extract_aligned_pointer_as_index" {
        operand source: MEMREF;
        result aligned_pointer: TypeConstraint::INDEX;
        .pure()
        .format(EXTRACTION)
        .named_results(&["intptr"])
    }

    /// Takes a memref apart into its buffer, offset, sizes and strides.
    pub op ExtractStridedMetadata = "memref.extract_strided_metadata" {
        operand source: STRIDED;
        result base_buffer: STRIDED;
        result offset: TypeConstraint::INDEX;
        variadic_result sizes: TypeConstraint::INDEX;
        variadic_result strides: TypeConstraint::INDEX;
        .pure()
        .traits(Traits::SAME_VARIADIC_SIZE | Traits::SELF_CONTAINED)
        .format(EXTRACTION)
        .result_names(name_part)
        .verify(verify_parts)
        .fold(|extract, _| fold_parts(extract))
        .pattern(Pattern::new("ExtractStridedMetadataConstantFolder", replace_known_parts).partial_fold())
    }
}

pub(super) fn ops() -> [OpDef; 4] {
    [
        Dim::definition(),
        Rank::definition(),
        ExtractAlignedPointerAsIndex::definition(),
        ExtractStridedMetadata::definition(),
    ]
}

/// The sizes of the source up to and with the one that a `dim` asks for, if that exists.
fn sizes_through(dim: Dim<'_>, index: Option<Attr>) -> Option<&[i64]> {
    let index = usize::try_from(dim.ctx().as_i64(index?)?).ok()?;
    dim.ctx().shape(dim.type_of(dim.source()))?.get(..=index)
}

fn fold_dim(dim: Dim<'_>, index: Option<Attr>) -> Fold {
    match sizes_through(dim, index) {
        Some([before @ .., DYNAMIC]) => {
            let size = producer(&dim, dim.source(), size_operands)
                .and_then(|sizes| sizes.get(count_dynamic(before)));
            Fold::from(size).or_else(|| skip_cast(&dim, Dim::SOURCE))
        }
        Some(&[.., size]) => Fold::constant(dim.ctx().i64_attr(Type::INDEX, size)),
        _ => Fold::Unchanged,
    }
}

/// The operands that give the dynamic sizes of an op's result.
fn size_operands(body: &Body, op: Op) -> Option<Operands<'_>> {
    // A dimension that a subview drops is static, so it has no operand either.
    let of_subview = || body.is(op, SUBVIEW).then(|| body.operand_group(op, SubView::SIZES));
    let of_view = || View::of(body, op).map(View::sizes);
    Allocation::of(body, op).map(Allocation::dynamic_sizes).or_else(of_view).or_else(of_subview)
}

/// Reads the size of a `reshape` from its shape operand, at once, since that may be overwritten later.
fn load_from_shape(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dim = Dim::new(rewriter, op);
    let reshape = producer(&dim, dim.source(), Reshape::of).ok_or("the source is no reshape")?;
    let (shape, index, reshape) = (reshape.shape(), dim.index(), reshape.op);
    ensure(is_known_at(rewriter, index, op, reshape), "the index may not be known at the reshape")?;
    ensure(
        is_within_shape(rewriter, index, shape) || surely_follows(rewriter, op, reshape),
        "the index may be in range only where the size is asked for",
    )?;
    let element = Ranked::of(rewriter, shape).element;
    let mut rewriter = rewriter.at(InsertPoint::After(reshape));
    let mut size = Load::build(&mut rewriter, shape, &[index]).result(element).value();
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

fn verify_parts(extract: ExtractStridedMetadata<'_>) -> Verdict {
    let [source, base] =
        [extract.source(), extract.base_buffer()].map(|memref| Ranked::of(extract.body, memref));
    let fits = base == Ranked { shape: &[], layout: None, ..source };
    extract.require(fits, "needs a base buffer of rank 0, with the source's elements and memory space")?;
    extract
        .require(extract.sizes().len() == source.shape.len(), "gives a size and a stride for each dimension")
}

/// The used results whose value the source's type tells.
fn known_parts(extract: ExtractStridedMetadata<'_>) -> Vec<(Value, i64)> {
    let Some(geometry) = Geometry::of(extract.ctx(), extract.type_of(extract.source())) else {
        return Vec::new();
    };
    let parts = [extract.offset()].into_iter().chain(extract.sizes()).chain(extract.strides());
    parts
        .zip(geometry.numbers())
        .filter(|&(part, number)| number != DYNAMIC && extract.body.is_used(part))
        .collect()
}

/// Looks through a cast, once nothing more can be learnt from its type.
fn fold_parts(extract: ExtractStridedMetadata<'_>) -> Fold {
    let Some(source) = uncast(extract.body, extract.source()) else { return Fold::Unchanged };
    let is_strided = extract.ctx().strides_and_offset(extract.type_of(source)).is_some();
    let may_skip = is_strided && known_parts(extract).is_empty();
    may_skip.then(|| read_from(&extract, ExtractStridedMetadata::SOURCE, source)).into()
}

/// This is a pattern because a fold replaces either all results or none.
fn replace_known_parts(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let known = known_parts(ExtractStridedMetadata::new(rewriter, op));
    ensure(!known.is_empty(), "no used result is static")?;
    for (part, number) in known {
        let constant = arith::index_constant(rewriter, number);
        rewriter.replace_uses(part, constant);
    }
    Ok(())
}
