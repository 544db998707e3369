//! `from_elements` and `to_elements`.

use std::iter;

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::{
    Attr, Body, Fold, Folded, MatchResult, Op, OpSpec, Pattern, Rewriter, Shape, TypeList, Value, ensure, ops,
};

use super::broadcast::{replace_by_broadcast, splatted_scalar};
use super::constants::from_scalars;
use super::position::{Window, flat_index, indices_of, known_indices};
use super::shape_cast::replace_by_shape_cast;
use super::types::{FIXED, VECTOR, Vector, any_scalable};
use super::{Broadcast, Extract, extract};

/// No op has more results.
const MAX_RESULTS: u64 = 1 << 20;

ops! {
    /// Makes a vector of scalars, in row-major order.
    pub op FromElements = "vector.from_elements" {
        variadic_operand elements: TypeConstraint::ANY;
        result dest: FIXED;
        .derived_type("elements", "dest", |ctx, ty| ctx.element_type(ty))
        .pure()
        .format("$elements attr-dict `:` type($dest)")
        .verify(verify_from_elements)
        .fold(|listed, constants| fold_from_elements(listed, constants))
        .pattern(Pattern::new("FromElementsAsBroadcast", repeat_one_element))
        .pattern(Pattern::new("FromElementsToShapeCast", reshape_source).fed_by(0, Extract::KEY))
    }

    /// Gives each element of a vector, in row-major order.
    pub op ToElements = "vector.to_elements" {
        operand source: VECTOR;
        variadic_result elements: TypeConstraint::ANY;
        .infer_results(element_types)
        .pure()
        .format("$source attr-dict `:` type($source)")
        .fold(|split, _| fold_to_elements(split))
        .pattern(Pattern::new("ToElementsOfBroadcast", split_before_broadcast).fed_by(ToElements::SOURCE, Broadcast::KEY))
    }
}

fn verify_from_elements(listed: FromElements<'_>) -> Verdict {
    let count = Vector::of(listed.body, listed.dest()).fixed_count();
    listed.require(count == Some(listed.elements().len()), "needs one operand for each element of its result")
}

fn element_types(body: &Body, spec: &OpSpec) -> Option<TypeList> {
    let (ctx, ty) = (body.ctx(), body.ty(*spec.operands.first()?));
    let count = ctx.element_count(ty).filter(|&count| count <= MAX_RESULTS)?;
    Some(TypeList::from_elem(ctx.element_type(ty)?, count as usize))
}

fn fold_from_elements(listed: FromElements<'_>, constants: &[Option<Attr>]) -> Fold {
    let (body, ty) = (listed.body, listed.type_of(listed.dest()));
    let split = listed.elements().get(0).and_then(|first| ToElements::defining(body, first));
    if let Some(split) = split.filter(|it| body.ty(it.source()) == ty && it.elements().eq(listed.elements()))
    {
        return split.source().into();
    }
    let constants: Option<Vec<Attr>> = constants.iter().copied().collect();
    constants.and_then(|constants| from_scalars(listed.ctx(), ty, &constants)).into()
}

fn fold_to_elements(split: ToElements<'_>) -> Fold {
    if let Some(listed) = FromElements::defining(split.body, split.source()) {
        return Fold::Replace(listed.elements().map(Folded::Value).collect());
    }
    match splatted_scalar(split.body, split.source()) {
        Some(scalar) => Fold::Replace(split.elements().map(|_| Folded::Value(scalar)).collect()),
        None => Fold::Unchanged,
    }
}

fn repeat_one_element(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mut elements = FromElements::new(rewriter, op).elements();
    let first = elements.next().ok_or("it has no elements")?;
    ensure(elements.all(|element| element == first), "the elements differ")?;
    replace_by_broadcast(rewriter, op, first)
}

/// Takes in one piece a part of a vector whose elements are all listed, in order.
fn reshape_source(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let origin = |element| {
        let extract = Extract::defining(rewriter, element).filter(|extract| extract.is_regular())?;
        Some((extract.source(), known_indices(&extract.position())?))
    };
    let elements = FromElements::new(rewriter, op).elements();
    let (source, start) = elements.get(0).and_then(origin).ok_or("the first element is not extracted")?;
    ensure(elements.len() > 1, "it has one element")?;

    let vector = Vector::of(rewriter, source);
    let shape = vector.shape();
    ensure(!any_scalable(&vector.dims) && vector.fixed_count().is_some(), "the source has no fixed size")?;
    let holds_all = |&indexed: &usize| shape[indexed..].iter().product::<i64>() == elements.len() as i64;
    let indexed = (0..shape.len()).rev().find(holds_all).ok_or("no part of the source has this size")?;
    let position = Shape::from_slice(&start[..indexed]);
    let window = Window::at(&position, &shape);
    let expected = window.flat_indices(&shape).map(|flat| Some((source, indices_of(flat, &shape))));
    ensure(elements.map(origin).eq(expected), "the elements are not those of one part, in order")?;

    let part = if position.is_empty() { source } else { extract(rewriter, source, &position) };
    replace_by_shape_cast(rewriter, op, part)
}

fn split_before_broadcast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let repeated = ToElements::new(rewriter, op).source();
    let original = Broadcast::defining(rewriter, repeated).ok_or("the source is no broadcast")?.source();
    ensure(VECTOR.accepts(rewriter.ctx(), rewriter.ty(original)), "a scalar is repeated")?;
    let [from, to] = [original, repeated].map(|value| Vector::of(rewriter, value));
    let count = to.fixed_count().ok_or("the vector is scalable")?;
    let (from, to) = (from.shape(), to.shape());

    let split = ToElements::build(rewriter, original).finish();
    let element = |flat| {
        let indices = indices_of(flat, &to);
        let original_indices =
            iter::zip(&indices[to.len() - from.len()..], &from).map(|(index, size)| index % size);
        rewriter.result(split, flat_index(original_indices, &from))
    };
    let elements: Vec<Value> = (0..count).map(element).collect();
    rewriter.replace_op(op, &elements);
    Ok(())
}
