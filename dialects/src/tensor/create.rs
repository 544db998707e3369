//! The ops that make a tensor from sizes and scalars: `empty`, `splat`, `from_elements` and `generate`.

use isopass_ir::def::{RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::{
    Attr, Body, Fold, MatchResult, Mixed, MixedList, Op, OpRef, Operands, Pattern, Region, Rewriter, Type,
    Value, ops,
};
use smallvec::SmallVec;

use super::cast::replace_and_cast;
use super::types::{RANKED, Ranked, element_of, tensor_type};
use super::{ResultSizes, constants};
use crate::arith::constant_i64;
use crate::shaped::count_dynamic;
use crate::ub::is_poison;

const STATIC: TypeConstraint = TypeConstraint::new("a tensor of static shape", |ctx, ty| {
    Ranked::new(ctx, ty).is_some_and(Ranked::is_static)
});

ops! {
    /// A tensor of a given shape, whose elements are not specified.
    pub op Empty = "tensor.empty" {
        variadic_operand dynamicSizes: TypeConstraint::INDEX;
        result result: RANKED;
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format("`(` $dynamicSizes `)` attr-dict `:` type($result)")
        .verify(|empty| check_dynamic_sizes(&empty, empty.result(), empty.dynamic_sizes()))
        .extension(ResultSizes(|rewriter, op, _, dimension| {
            let empty = Empty::new(rewriter, op);
            Some(declared_sizes(rewriter, empty.result(), empty.dynamic_sizes())[dimension])
        }))
        .pattern(Pattern::new("ReplaceEmptyTensorStaticShapeDims", make_empty_static))
    }

    /// A tensor that has one value throughout.
    pub op Splat = "tensor.splat" {
        operand input: TypeConstraint::ANY;
        variadic_operand dynamicSizes: TypeConstraint::INDEX;
        result aggregate: RANKED;
        .derived_type("input", "aggregate", element_of)
        .pure()
        .format("$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)")
        .named_results(&["splat"])
        .verify(|splat| check_dynamic_sizes(&splat, splat.aggregate(), splat.dynamic_sizes()))
        .extension(ResultSizes(|rewriter, op, _, dimension| {
            let splat = Splat::new(rewriter, op);
            Some(declared_sizes(rewriter, splat.aggregate(), splat.dynamic_sizes())[dimension])
        }))
        .fold(|splat, known| {
            let (ctx, ty) = (splat.ctx(), splat.type_of(splat.aggregate()));
            let scalar = known[Splat::INPUT].filter(|&input| ctx.as_array(input).is_none());
            scalar.and_then(|scalar| constants::from_elements(ctx, ty, &[scalar])).into()
        })
    }

    /// A tensor of its operands, in row-major order.
    pub op FromElements = "tensor.from_elements" {
        variadic_operand elements: TypeConstraint::ANY;
        result result: STATIC;
        .derived_type("elements", "result", element_of)
        .pure()
        .format("$elements attr-dict `:` type($result)")
        .named_results(&["from_elements"])
        .verify(|from| {
            let (wanted, given) = (from.ctx().element_count(from.type_of(from.result())), from.elements().len());
            from.require(wanted == Some(given as u64), "needs an operand for each element of its result")
        })
        .fold(fold_elements)
    }

    /// A tensor whose elements a region computes from their indices.
    pub op Generate = "tensor.generate" {
        variadic_operand dynamicExtents: TypeConstraint::INDEX;
        result result: RANKED;
        region body: RegionShape::OneBlock;
        .recursive_effects()
        .implicit_terminator(Yield::KEY)
        .format("$dynamicExtents $body attr-dict `:` type($result)")
        .named_results(&["generated"])
        .verify(|generate| check_dynamic_sizes(&generate, generate.result(), generate.dynamic_extents()))
        .verify_regions(|generate| check_element_region(&generate, generate.body(), generate.result()))
        .extension(ResultSizes(|rewriter, op, _, dimension| {
            let generate = Generate::new(rewriter, op);
            Some(declared_sizes(rewriter, generate.result(), generate.dynamic_extents())[dimension])
        }))
        .pattern(Pattern::new("StaticTensorGenerate", make_generate_static))
    }

    /// Gives an element of a `generate` or a `pad`.
    pub op Yield = "tensor.yield" {
        operand value: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .parents([Generate::KEY, super::Pad::KEY])
        .format("$value attr-dict `:` type($value)")
    }
}

impl<'b> Yield<'b> {
    /// The terminator of the region of a `generate` or a `pad`.
    pub fn ending(body: &'b Body, region: Region) -> Option<Self> {
        Self::of(body, body.last_op(body.only_block(region)?)?)
    }
}

/// Builds a `tensor.empty`, whose type has the static sizes.
pub fn empty(rewriter: &mut Rewriter<'_>, sizes: &[Mixed], element: Type) -> Value {
    let sizes: MixedList = sizes.iter().copied().collect();
    let ty = tensor_type(rewriter.ctx(), &sizes.numbers(), element);
    Empty::build(rewriter, &sizes.values().collect::<Vec<_>>()).result(ty).value()
}

/// The sizes of a result: those of its type, and an operand for each that is dynamic there.
pub(crate) fn declared_sizes(body: &Body, result: Value, dynamic_sizes: Operands<'_>) -> MixedList {
    let shape = body.ctx().shape(body.ty(result)).unwrap_or_default();
    MixedList::new(shape.iter().copied(), dynamic_sizes)
}

/// Checks that there is an operand for each dynamic size of a result.
pub(crate) fn check_dynamic_sizes(op: &OpRef<'_>, result: Value, sizes: Operands<'_>) -> Verdict {
    let (wanted, given) = (op.ctx().shape(op.type_of(result)).map_or(0, count_dynamic), sizes.len());
    op.require(
        given == wanted,
        format_args!("has {given} size operands for a type with {wanted} dynamic sizes"),
    )
}

/// Checks that a region takes the indices of an element of `result`, and yields such an element.
pub(super) fn check_element_region(op: &OpRef<'_>, region: Region, result: Value) -> Verdict {
    let (result, rank) = (Ranked::of(op.body, result), Ranked::of(op.body, result).rank());
    let takes_indices = |block| op.body.arg_types(block).eq(std::iter::repeat_n(Type::INDEX, rank));
    let has_arguments = op.body.only_block(region).is_some_and(takes_indices);
    op.require(has_arguments, format_args!("needs a region that takes {rank} arguments of type 'index'"))?;
    let yielded = Yield::ending(op.body, region).map(|end| op.type_of(end.value()));
    op.require(yielded == Some(result.element), "must yield a value of its result's element type")
}

/// The result's type with those of its dynamic sizes made static that are constants, and the remaining sizes.
pub(crate) fn with_constant_sizes(
    body: &Body,
    result: Value,
    sizes: Operands<'_>,
) -> Result<(Type, SmallVec<[Value; 4]>), &'static str> {
    let is_natural = |&size: &Value| constant_i64(body, size).is_some_and(|size| size >= 0);
    sizes.clone().find(is_natural).ok_or("no size is a constant")?;
    let sizes = declared_sizes(body, result, sizes).folded(body, 0);
    Ok((Ranked::of(body, result).with_shape(body.ctx(), &sizes.numbers()), sizes.values().collect()))
}

fn make_empty_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let empty = Empty::new(rewriter, op);
    let (ty, sizes) = with_constant_sizes(rewriter, empty.result(), empty.dynamic_sizes())?;
    replace_and_cast(rewriter, op, ty, |rewriter| Empty::build(rewriter, &sizes).result(ty).value())
}

fn make_generate_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let generate = Generate::new(rewriter, op);
    let (ty, sizes) = with_constant_sizes(rewriter, generate.result(), generate.dynamic_extents())?;
    let old_region = generate.body();
    replace_and_cast(rewriter, op, ty, |rewriter| {
        let new = Generate::build(rewriter, &sizes).result(ty).finish();
        let new = Generate::new(rewriter, new);
        let (region, result) = (new.body(), new.result());
        rewriter.take_blocks(old_region, region);
        result
    })
}

fn fold_elements(from: FromElements<'_>, known: &[Option<Attr>]) -> Fold {
    let (ctx, ty) = (from.ctx(), from.type_of(from.result()));
    // A dense constant cannot hold poison, for which any value may stand.
    let storable = |element| {
        if is_poison(ctx, element) { constants::zero(ctx, ctx.element_type(ty)?) } else { Some(element) }
    };
    let elements: Option<Vec<Attr>> = known.iter().map(|&element| storable(element?)).collect();
    elements.and_then(|elements| constants::from_elements(ctx, ty, &elements)).into()
}
