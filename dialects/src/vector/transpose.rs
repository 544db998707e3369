//! `transpose`.

use std::iter;

use isopass_ir::def::{AttrConstraint, Verdict};
use isopass_ir::{Attr, Fold, MatchResult, Op, Pattern, Rewriter, Shape, Value, ensure, ops};

use super::broadcast::{replace_by_broadcast, splatted_scalar};
use super::constants::uniform;
use super::masks::Bounds;
use super::position::{flat_index, indices_of};
use super::shape_cast::replace_by_shape_cast;
use super::types::{Dimension, VECTOR, Vector, check_same_element};
use super::{Broadcast, FromElements, ShapeCast};
use crate::tensor::producer;

ops! {
    /// Reorders the dimensions: number `i` of the result is number `permutation[i]` of the operand.
    pub op Transpose = "vector.transpose" {
        operand vector: VECTOR;
        prop permutation as Shape: AttrConstraint::I64_ARRAY;
        result result: VECTOR;
        .pure()
        .format("$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)")
        .verify(verify)
        .fold(|transpose, constants| fold(transpose, constants[0]))
        .patterns(patterns())
    }
}

fn patterns() -> [Pattern; 6] {
    let operand = Transpose::VECTOR;
    [
        Pattern::new("FoldTransposeCreateMask", permute_mask),
        Pattern::new("FoldTransposeShapeCast", merge_with_shape_cast).fed_by(operand, ShapeCast::KEY),
        Pattern::new("TransposeFolder", merge).fed_by(operand, Transpose::KEY),
        Pattern::new("FoldTransposeSplat", resize_splat).fed_by(operand, Broadcast::KEY),
        Pattern::new("FoldTransposeFromElements", permute_elements).fed_by(operand, FromElements::KEY),
        Pattern::new("FoldTransposeBroadcast", merge_with_broadcast).fed_by(operand, Broadcast::KEY),
    ]
}

impl Transpose<'_> {
    /// The permutation, unless the types disagree on which dimensions are scalable. The verifier allows that.
    pub(super) fn order(self) -> Option<Vec<usize>> {
        let [from, to] = [self.vector(), self.result()].map(|value| Vector::of(self.body, value).dims);
        iter::zip(self.permutation(), to)
            .map(|(old, dim)| Some(old as usize).filter(|&old| from[old] == dim))
            .collect()
    }

    /// Whether it moves only dimensions of size 1, and so no element.
    pub(super) fn keeps_order(self) -> bool {
        let from = Vector::of(self.body, self.vector()).dims;
        self.order()
            .is_some_and(|order| order.iter().filter(|&&old| from[old] != Dimension::UNIT).is_sorted())
    }
}

fn verify(transpose: Transpose<'_>) -> Verdict {
    check_same_element(&transpose, transpose.vector(), transpose.result())?;
    let [from, to] =
        [transpose.vector(), transpose.result()].map(|it| Vector::of(transpose.body, it).shape());
    let permutation = transpose.permutation();
    let mut sorted = permutation.clone();
    sorted.sort_unstable();
    transpose.require(sorted.into_iter().eq(0..from.len() as i64), "must name each dimension once")?;
    let permuted = permutation.iter().map(|&old| from[old as usize]);
    transpose.require(permuted.eq(to), "has a result whose shape is not the permuted one")
}

fn fold(transpose: Transpose<'_>, constant: Option<Attr>) -> Fold {
    let ty = transpose.type_of(transpose.result());
    if let Some(same) = constant.and_then(|constant| uniform(transpose.ctx(), constant, ty)) {
        return same.into();
    }
    (transpose.type_of(transpose.vector()) == ty && transpose.keeps_order())
        .then(|| transpose.vector())
        .into()
}

const IRREGULAR: &str = "its types disagree on what is scalable";

fn permute_mask(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let transpose = Transpose::new(rewriter, op);
    let bounds = Bounds::of(rewriter, transpose.vector()).ok_or("the operand is no mask with bounds")?;
    let order = transpose.order().ok_or(IRREGULAR)?;
    ensure(!order.is_empty(), "the mask has no dimensions")?;
    bounds.select(order).replace(rewriter, op);
    Ok(())
}

fn merge_with_shape_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let transpose = Transpose::new(rewriter, op);
    let source = ShapeCast::defining(rewriter, transpose.vector()).ok_or("the operand is no cast")?.source();
    ensure(transpose.keeps_order(), "it moves elements")?;
    replace_by_shape_cast(rewriter, op, source)
}

fn merge(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = Transpose::new(rewriter, op);
    let inner = producer(&outer, outer.vector(), Transpose::of).ok_or("the operand is no transpose")?;
    let first = inner.permutation();
    let both: Shape = outer.permutation().iter().map(|&middle| first[middle as usize]).collect();
    let (source, ty) = (inner.vector(), rewriter.ty(outer.result()));
    Transpose::build(rewriter, source, both).result(ty).replace(op);
    Ok(())
}

fn resize_splat(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let scalar = splatted_scalar(rewriter, Transpose::new(rewriter, op).vector()).ok_or("it is no splat")?;
    replace_by_broadcast(rewriter, op, scalar)
}

fn permute_elements(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let transpose = Transpose::new(rewriter, op);
    let listed = FromElements::defining(rewriter, transpose.vector()).ok_or("the elements are not listed")?;
    let order = transpose.order().ok_or(IRREGULAR)?;
    let [from, to] = [transpose.vector(), transpose.result()].map(|it| Vector::of(rewriter, it).shape());
    let mut elements: Vec<Value> = listed.elements().collect();
    for (flat, element) in listed.elements().enumerate() {
        let old_indices = indices_of(flat, &from);
        elements[flat_index(order.iter().map(|&old| old_indices[old]), &to)] = element;
    }
    let ty = rewriter.ty(transpose.result());
    FromElements::build(rewriter, &elements).result(ty).replace(op);
    Ok(())
}

/// Broadcasts straight to the result, if only repeated dimensions move, and none past one that is not repeated.
fn merge_with_broadcast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let transpose = Transpose::new(rewriter, op);
    let source =
        Broadcast::defining(rewriter, transpose.vector()).ok_or("the operand is no broadcast")?.source();
    let order = transpose.order().ok_or(IRREGULAR)?;
    let original = Vector::of(rewriter, source).dims;
    let stays = |place: usize| order[place] == place && order[..place].iter().all(|&old| old < place);
    let mut places = iter::zip(order.len() - original.len().., &original);
    ensure(
        places.all(|(place, &dim)| dim == Dimension::UNIT || stays(place)),
        "it moves the source's elements",
    )?;
    replace_by_broadcast(rewriter, op, source)
}
