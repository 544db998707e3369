//! `extract` and `insert`.

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::{
    Attr, Body, Fold, Mapping, MatchResult, NeedsGuard, Op, OpRef, Operands, Pattern, Rewriter, Shape, Value,
    WalkOrder, ensure, ops,
};

use super::constants::{element_at, flat_position, splat_element};
use super::types::{RANKED, Ranked, element_of};
use super::{Cast, DestinationStyle, FromElements, Generate, Yield, more_static, producer, replace_by};
use crate::arith;

/// A `generate` that reads another twice doubles in size when that is copied into it, and so a chain of them would
/// grow exponentially. One with more ops than this is not copied.
const MAX_COPIED_OPS: usize = 256;

ops! {
    /// Reads an element.
    pub op Extract = "tensor.extract" {
        operand tensor: RANKED;
        variadic_operand indices: TypeConstraint::INDEX;
        result result: TypeConstraint::ANY;
        .derived_type("result", "tensor", element_of)
        .pure()
        // It becomes a load.
        .extension(NeedsGuard(|body, op| {
            let extract = Extract::new(body, op);
            !is_in_range(body, extract.tensor(), extract.indices())
        }))
        .format("$tensor `[` $indices `]` attr-dict `:` type($tensor)")
        .named_results(&["extracted"])
        .verify(|extract| check_indices(&extract, extract.tensor(), extract.indices()))
        .fold(fold_extract)
        .pattern(crate::linalg::patterns::fill::of_tensor_extract())
        .pattern(Pattern::new("ExtractFromTensorCast", read_before_cast).fed_by(Extract::TENSOR, Cast::KEY))
        .pattern(
            Pattern::new("ExtractElementFromIndexCast", read_before_index_cast)
                .fed_by(Extract::TENSOR, arith::INDEX_CAST),
        )
        .pattern(Pattern::new("ExtractFromTensorGenerate", compute_element).fed_by(Extract::TENSOR, Generate::KEY))
    }

    /// A tensor with one element replaced.
    pub op Insert = "tensor.insert" {
        operand scalar: TypeConstraint::ANY;
        operand dest: RANKED;
        variadic_operand indices: TypeConstraint::INDEX;
        result result: RANKED;
        .same_types(["dest", "result"])
        .derived_type("scalar", "dest", element_of)
        .pure()
        .extension(NeedsGuard(|body, op| {
            let insert = Insert::new(body, op);
            !is_in_range(body, insert.dest(), insert.indices())
        }))
        .extension(DestinationStyle(|_, _| Insert::DEST..Insert::DEST + 1))
        .format("$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)")
        .named_results(&["inserted"])
        .verify(|insert| check_indices(&insert, insert.dest(), insert.indices()))
        .fold(|insert, known| {
            let is_there = |&dest: &Attr| {
                known[Insert::SCALAR].is_some_and(|scalar| splat_element(insert.ctx(), dest) == Some(scalar))
            };
            known[Insert::DEST].filter(is_there).into()
        })
        .pattern(DestinationStyle::absorb_casts())
    }
}

fn check_indices(op: &OpRef<'_>, tensor: Value, indices: Operands<'_>) -> Verdict {
    let (rank, given) = (Ranked::of(op.body, tensor).rank(), indices.len());
    op.require(given == rank, format_args!("has {given} indices for a tensor of rank {rank}"))
}

fn is_in_range(body: &Body, tensor: Value, indices: Operands<'_>) -> bool {
    let fits =
        |(index, &size)| arith::constant_i64(body, index).is_some_and(|index| (0..size).contains(&index));
    let tensor = more_static(body, tensor).unwrap_or(tensor);
    indices.zip(Ranked::of(body, tensor).shape).all(fits)
}

fn fold_extract(extract: Extract<'_>, known: &[Option<Attr>]) -> Fold {
    let (ctx, tensor, constant) = (extract.ctx(), extract.tensor(), known[Extract::TENSOR]);
    if let Some(element) = constant.and_then(|constant| splat_element(ctx, constant)) {
        return Fold::constant(element);
    }
    let indices: Option<Shape> = known[Extract::INDICES..].iter().map(|&index| ctx.as_i64(index?)).collect();
    let Some(indices) = indices else { return Fold::Unchanged };
    if let Some(from) = FromElements::defining(extract.body, tensor) {
        let position = flat_position(Ranked::of(extract.body, tensor).shape, &indices);
        return position.and_then(|position| from.elements().get(position)).into();
    }
    if let Some(insert) = Insert::defining(extract.body, tensor) {
        let is_at = |(index, &number)| arith::constant_i64(extract.body, index) == Some(number);
        return insert.indices().zip(&indices).all(is_at).then(|| insert.scalar()).into();
    }
    constant.and_then(|constant| element_at(ctx, constant, &indices)).into()
}

fn read_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let extract = Extract::new(rewriter, op);
    let source = producer(&extract, extract.tensor(), Cast::of).ok_or("the tensor is no cast")?.source();
    ensure(source != extract.tensor(), "the cast reads itself")?;
    let element = Ranked::new(rewriter.ctx(), rewriter.ty(source)).ok_or("the source is unranked")?.element;
    let indices = extract.indices().to_vec();
    Extract::build(rewriter, source, &indices).result(element).replace(op);
    Ok(())
}

fn read_before_index_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let extract = Extract::new(rewriter, op);
    let cast =
        rewriter.defined_by(extract.tensor(), arith::INDEX_CAST).ok_or("the tensor is no index_cast")?;
    let source = rewriter.operands(cast).next().ok_or("the cast has no operand")?;
    let from = Ranked::new(rewriter.ctx(), rewriter.ty(source)).ok_or("the source is unranked")?.element;
    let (indices, to) = (extract.indices().to_vec(), rewriter.ty(extract.result()));
    let element = Extract::build(rewriter, source, &indices).result(from).value();
    let element = arith::cast(rewriter, arith::INDEX_CAST, element, to);
    replace_by(rewriter, op, element)
}

/// Copies the region of a `generate` to where one of its elements is read. A region that reads memory stays, since
/// that may have changed by then.
fn compute_element(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let extract = Extract::new(rewriter, op);
    let generate = Generate::defining(rewriter, extract.tensor()).ok_or("the tensor is not generated")?;
    ensure(rewriter.walk(generate.op, WalkOrder::Pre).nth(MAX_COPIED_OPS).is_none(), "the region is large")?;
    ensure(rewriter.is_effect_free(generate.op), "the region has effects")?;
    ensure(!rewriter.is_within(op, generate.op), "the region reads its own result")?;
    let block = rewriter.only_block(generate.body()).ok_or("the region is empty")?;
    let end = Yield::ending(rewriter, generate.body()).ok_or("the region yields nothing")?;
    let (end, element) = (end.op, end.value());
    ensure(
        element != extract.result() && !extract.indices().any(|index| index == extract.result()),
        "the ops form a cycle",
    )?;

    let mut mapping = Mapping::new();
    for (&argument, index) in rewriter.args(block).iter().zip(extract.indices()) {
        mapping.map_value(argument, index);
    }
    for inner in rewriter.ops(block).filter(|&inner| inner != end).collect::<Vec<_>>() {
        rewriter.add_clone(inner, &mut mapping);
    }
    replace_by(rewriter, op, mapping.value(element).unwrap_or(element))
}
