//! `extract`.

use std::iter;

use isopass_ir::def::{TypeConstraint, Verdict};
use isopass_ir::{
    Attr, Body, Fold, MatchResult, Mixed, MixedList, Op, Pattern, Rewriter, Type, Value, ensure, ops,
};

use super::broadcast::{broadcast_source, is_broadcastable, replace_by_broadcast};
use super::constants::{poison, read};
use super::position::{Window, check_position, has_poison, known_indices, with_static_constants};
use super::shape_cast::replace_by_shape_cast;
use super::types::{Dimension, VECTOR, Vector, is_vector, same_capacity, vector_or_scalar_type, vector_type};
use super::{CreateMask, FromElements, ShapeCast, extract_chains, uniform_mask};
use crate::arith::{self, constant_i64};
use crate::tensor::constants::{element_at, splat_element};
use crate::ub::is_poison;

ops! {
    /// Takes the element or the vector at a position in the leading dimensions.
    pub op Extract = "vector.extract" {
        operand source: VECTOR;
        mixed dynamic_position: static_position;
        result result: TypeConstraint::ANY;
        .pure()
        .format(
            "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) \
             attr-dict `:` type($result) `from` type($source)",
        )
        .verify(verify)
        .fold(|extract, constants| fold(extract, constants[0]))
        .patterns(patterns())
    }
}

fn patterns() -> [Pattern; 4] {
    let source = Extract::SOURCE;
    [
        Pattern::new("ExtractOpFromBroadcast", shrink_broadcast),
        Pattern::new("ExtractOpFromCreateMask", shrink_mask).fed_by(source, CreateMask::KEY),
        Pattern::new("ExtractOpFromShapeCast", merge_with_shape_cast).fed_by(source, ShapeCast::KEY),
        Pattern::new("ExtractOpFromFromElements", shrink_list).fed_by(source, FromElements::KEY),
    ]
}

/// Builds an `extract` at a static position.
pub fn extract(rewriter: &mut Rewriter<'_>, source: Value, indices: &[i64]) -> Value {
    let ty = part_type(rewriter, source, indices.len());
    let position: MixedList = indices.iter().copied().collect();
    Extract::build(rewriter, source, &position).result(ty).value()
}

/// The type of what lies at a position of this length in a vector.
pub(super) fn part_type(body: &Body, vector: Value, indices: usize) -> Type {
    let whole = Vector::of(body, vector);
    vector_or_scalar_type(body.ctx(), &whole.dims[indices..], whole.element)
}

impl Extract<'_> {
    /// Its position, with both the static and the dynamic entries.
    pub fn position(self) -> MixedList {
        self.dynamic_position()
    }

    /// Whether the result has just the type of the part. A `vector<1xT>` may also stand for a `T`, and the reverse.
    pub(super) fn is_regular(self) -> bool {
        self.type_of(self.result()) == part_type(self.body, self.source(), self.position().len())
    }
}

fn verify(extract: Extract<'_>) -> Verdict {
    let (source, position) = (Vector::of(extract.body, extract.source()), extract.position());
    check_position(&extract, &position, &source.dims)?;
    let (given, exact) =
        (extract.type_of(extract.result()), part_type(extract.body, extract.source(), position.len()));
    let is_single =
        |ty| ty == source.element || ty == vector_type(extract.ctx(), &[Dimension::UNIT], source.element);
    extract.require(
        given == exact || (is_single(given) && is_single(exact)),
        "has a result whose type is not that of the part at its position",
    )
}

fn fold(extract: Extract<'_>, constant: Option<Attr>) -> Fold {
    let (ctx, source, written) = (extract.ctx(), extract.source(), extract.position());
    if written.is_empty() && extract.type_of(source) == extract.type_of(extract.result()) {
        return source.into();
    }
    let position = with_static_constants(extract.body, &written, &Vector::of(extract.body, source).dims);
    if has_poison(&position) || constant.is_some_and(|constant| is_poison(ctx, constant)) {
        return poison(ctx).into();
    } else if position != written {
        return read_from(source, position);
    } else if !extract.is_regular() {
        return Fold::Unchanged;
    }
    match constant {
        Some(constant) => part_of_constant(extract, constant).into(),
        None => extract_chains::look_through_source(extract),
    }
}

/// The fold that has an `extract` read from elsewhere.
pub(super) fn read_from(source: Value, position: MixedList) -> Fold {
    Fold::update(move |body, op| {
        body.set_operand(op, Extract::SOURCE, source);
        body.set_mixed_list(op, Extract::DYNAMIC_POSITION, Extract::STATIC_POSITION, &position);
    })
}

fn part_of_constant(extract: Extract<'_>, constant: Attr) -> Option<Attr> {
    let (ctx, ty) = (extract.ctx(), extract.type_of(extract.result()));
    let (position, dense) = (extract.position(), ctx.as_dense(constant)?);
    if dense.is_splat() && !is_vector(ctx, ty) {
        return splat_element(ctx, constant);
    }
    // Every position of a splat gives the same.
    let first = || dense.is_splat().then(|| position.iter().map(|_| 0).collect());
    let indices = known_indices(&position).or_else(first)?;
    if is_vector(ctx, ty) {
        read(ctx, constant, &Window::at(&indices, ctx.shape(dense.ty())?), ty)
    } else {
        element_at(ctx, constant, &indices)
    }
}

/// The op, if it is regular and gives a vector.
fn giving_vector(body: &Body, op: Op) -> Result<Extract<'_>, &'static str> {
    let extract = Extract::new(body, op);
    let gives_vector = is_vector(body.ctx(), body.ty(extract.result())) && extract.is_regular();
    if gives_vector { Ok(extract) } else { Err("it gives a single element") }
}

fn shrink_broadcast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let original = broadcast_source(rewriter, Extract::new(rewriter, op).source())
        .ok_or("the source is no broadcast")?;
    let result = giving_vector(rewriter, op)?.result();
    let [from, to] = [original, result].map(|value| Vector::of(rewriter, value).dims);
    ensure(is_broadcastable(&from, &to), "it takes only a part of what is repeated")?;
    replace_by_broadcast(rewriter, op, original)
}

/// A row of a mask is clear beyond a bound, and within all bounds it is a mask with the remaining ones.
fn shrink_mask(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let extract = giving_vector(rewriter, op)?;
    let (mask, position, ty) = (extract.source(), extract.position(), rewriter.ty(extract.result()));
    let bounds =
        CreateMask::defining(rewriter, mask).ok_or("the source is no create_mask")?.operands().to_vec();
    let (mut is_clear, mut is_within) = (uniform_mask(rewriter, mask) == Some(false), true);
    for ((&entry, &bound), dim) in iter::zip(position.iter(), &bounds).zip(Vector::of(rewriter, mask).dims) {
        match (entry, constant_i64(rewriter, bound)) {
            (Mixed::Static(index), Some(bound)) => is_clear |= index >= bound,
            (Mixed::Dynamic(_), Some(bound)) => is_within &= bound >= dim.size && !dim.is_scalable,
            (_, None) => is_within = false,
        }
    }
    ensure(is_clear || is_within, "the position may lie on either side of a bound")?;
    let row = if is_clear {
        arith::int_constant(rewriter, ty, 0)
    } else {
        CreateMask::build(rewriter, &bounds[position.len()..]).result(ty).value()
    };
    rewriter.replace_op(op, &[row]);
    Ok(())
}

fn merge_with_shape_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let extract = giving_vector(rewriter, op)?;
    let original = ShapeCast::defining(rewriter, extract.source()).ok_or("the source is no cast")?.source();
    let [from, to] = [original, extract.result()].map(|value| Vector::of(rewriter, value).dims);
    ensure(same_capacity(&from, &to), "it drops elements")?;
    replace_by_shape_cast(rewriter, op, original)
}

fn shrink_list(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let extract = giving_vector(rewriter, op)?;
    let listed = FromElements::defining(rewriter, extract.source()).ok_or("the elements are not listed")?;
    let indices = known_indices(&extract.position()).ok_or("the position is not known")?;
    let (shape, ty) = (Vector::of(rewriter, extract.source()).shape(), rewriter.ty(extract.result()));
    let window = Window::at(&indices, &shape);
    let elements: Vec<Value> =
        window.flat_indices(&shape).filter_map(|flat| listed.elements().get(flat)).collect();
    FromElements::build(rewriter, &elements).result(ty).replace(op);
    Ok(())
}
