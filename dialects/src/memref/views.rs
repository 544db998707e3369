//! `view`, `reshape`, `transpose`, `assume_alignment` and `distinct_objects`.

use isopass_ir::def::{AttrConstraint, Effects, OpDef, OpDirective, Traits, TypeConstraint, Verdict};
use isopass_ir::{
    AffineExpr, AffineMap, Attr, AttrKind, Context, DYNAMIC, Fold, MatchResult, NeedsGuard, Op, Pattern,
    Rewriter, Type, ensure, ops,
};
use smallvec::SmallVec;

use super::alloc::with_constant_sizes;
use super::cast::{replace_and_cast, uncast};
use super::constraints::{MEMREF, RANKED, STRIDED, flat_element, int_of, is_power_of_two};
use super::types::{
    check_identity_layouts, check_same_element, check_same_space, check_size_operands, wrong_result,
};
use super::{Ranked, producer};
use crate::arith::constant_i64;
use crate::shaped::count_dynamic;

/// A promise is lowered to an assumption, and a false one is undefined even if nothing uses the result.
const PROMISE: NeedsGuard = NeedsGuard(|_, _| true);

const BYTES: TypeConstraint =
    TypeConstraint::new("a memref of i8 of rank 1", |ctx, ty| flat_element(ctx, ty) == Some(Type::I8));
const SIZES: TypeConstraint =
    TypeConstraint::new("a memref of signless integers or indices of rank 1", |ctx, ty| {
        flat_element(ctx, ty).is_some_and(|element| element == Type::INDEX || ctx.is_signless_int(element))
    });
const MAP: AttrConstraint = AttrConstraint::new("an affine map", |ctx, attr| map_in(ctx, attr).is_some());

ops! {
    /// Views bytes as elements of any type and shape.
    pub op View = "memref.view" {
        operand source: BYTES;
        operand byte_shift: TypeConstraint::INDEX;
        variadic_operand sizes: TypeConstraint::INDEX;
        result result: RANKED;
        .pure()
        .format("$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type(results)")
        .named_results(&["view"])
        .verify(|view| {
            check_identity_layouts(&view, view.source(), view.result())?;
            check_same_space(&view, view.source(), view.result())?;
            check_size_operands(&view, view.result(), view.sizes().len())
        })
        .fold(|view, _| {
            let keeps_shape = view.type_of(view.source()) == view.type_of(view.result()) && view.sizes().is_empty();
            (keeps_shape && constant_i64(view.body, view.byte_shift()) == Some(0)).then(|| view.source()).into()
        })
        .pattern(Pattern::new("ViewOpShapeFolder", make_view_static))
        .pattern(Pattern::new("ViewOpMemrefCastFolder", view_before_cast))
    }

    /// Views a memref in a shape that another memref holds.
    pub op Reshape = "memref.reshape" {
        operand source: MEMREF;
        operand shape: SIZES;
        result result: MEMREF;
        .effect_on("shape", Effects::READ)
        .traits(Traits::SPECULATABLE)
        .format("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
        .named_results(&["reshape"])
        .verify(verify_reshape)
    }

    /// Views a memref with its dimensions in another order.
    pub op Transpose = "memref.transpose" {
        operand r#in: STRIDED;
        prop permutation: MAP;
        result result: STRIDED;
        .pure()
        .format("$in custom<BareMap>($permutation) attr-dict `:` type($in) `to` type($result)")
        .named_results(&["transpose"])
        .verify(verify_transpose)
        .fold(|transpose, _| fold_transpose(transpose).into())
    }

    /// Promises that a memref's buffer is aligned.
    pub op AssumeAlignment = "memref.assume_alignment" {
        operand memref: RANKED;
        prop alignment as i64: AttrConstraint::of_type("an i32 that is a power of two", "i32", |ctx, attr| {
            int_of(ctx, attr, Type::I32).is_some_and(is_power_of_two)
        });
        result result: RANKED;
        .same_types(["memref", "result"])
        .pure()
        .extension(PROMISE)
        .format("$memref `,` $alignment attr-dict `:` type($memref)")
        .named_results(&["assume_align"])
        .fold(|assume, _| {
            let earlier = producer(&assume, assume.memref(), AssumeAlignment::of);
            let is_repeated = earlier.is_some_and(|earlier| earlier.alignment() == assume.alignment());
            is_repeated.then(|| assume.memref()).into()
        })
    }

    /// Promises that memrefs do not overlap.
    pub op DistinctObjects = "memref.distinct_objects" {
        variadic_operand operands: RANKED;
        variadic_result results: RANKED;
        .pure()
        .extension(PROMISE)
        .infer_results(|body, spec| Some(spec.operands.iter().map(|&memref| body.ty(memref)).collect()))
        .format("$operands attr-dict `:` type($operands)")
        .verify(|distinct| distinct.require(!distinct.operands().is_empty(), "needs an operand"))
    }
}

pub(super) fn ops() -> [OpDef; 5] {
    [
        View::definition(),
        Reshape::definition(),
        Transpose::definition(),
        AssumeAlignment::definition(),
        DistinctObjects::definition(),
    ]
}

fn make_view_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let view = View::new(rewriter, op);
    let (ty, sizes) =
        with_constant_sizes(rewriter, view.result(), view.sizes()).ok_or("no size is a constant")?;
    let (source, shift) = (view.source(), view.byte_shift());
    replace_and_cast(rewriter, op, ty, |rewriter| {
        View::build(rewriter, source, shift, &sizes).result(ty).value()
    })
}

fn view_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let view = View::new(rewriter, op);
    let buffer = uncast(rewriter, view.source()).ok_or("the source is no cast of a ranked memref")?;
    ensure(buffer != view.source(), "the cast uses itself")?;
    ensure(Ranked::of(rewriter, buffer).is_plain(rewriter.ctx()), "the memref before the cast has a layout")?;
    let (shift, sizes, ty) = (view.byte_shift(), view.sizes().to_vec(), view.type_of(view.result()));
    View::build(rewriter, buffer, shift, &sizes).result(ty).replace(op);
    Ok(())
}

fn verify_reshape(reshape: Reshape<'_>) -> Verdict {
    check_same_element(&reshape, reshape.source(), reshape.result())?;
    check_identity_layouts(&reshape, reshape.source(), reshape.result())?;
    let Some(shape) = reshape.ctx().shape(reshape.type_of(reshape.result())) else { return Ok(()) };
    let length = Ranked::of(reshape.body, reshape.shape()).shape[0];
    reshape.require(length != DYNAMIC, "needs a shape of static length to give a ranked memref")?;
    reshape.require(length == shape.len() as i64, "needs a shape whose length is the result's rank")
}

fn map_in(ctx: &Context, attr: Attr) -> Option<&AffineMap> {
    match ctx.attr_kind(attr) {
        AttrKind::AffineMap(map) => Some(map),
        _ => None,
    }
}

/// `(i, j) -> (j, i)`, with no `affine_map<>` around it.
pub(super) fn bare_map_directive() -> OpDirective {
    OpDirective::new(
        "BareMap",
        |p, _, [map]| {
            map.attr = Some(p.bare_affine_map()?);
            Ok(())
        },
        |p, op, [map]| {
            if let Some(map) = map.attr.and_then(|attr| map_in(op.ctx(), attr)) {
                p.bare_affine_map(map);
            }
        },
    )
}

impl Transpose<'_> {
    /// For each dimension of the result, that of the source. A verified op has it.
    pub fn order(self) -> Option<SmallVec<[usize; 4]>> {
        Some(map_in(self.ctx(), self.permutation())?.permutation()?.into_iter().collect())
    }
}

fn verify_transpose(transpose: Transpose<'_>) -> Verdict {
    let (ctx, input, output) = (transpose.ctx(), transpose.r#in(), transpose.result());
    let [source, result] = [input, output].map(|memref| Ranked::of(transpose.body, memref));
    let order = transpose.order().filter(|order| order.len() == source.shape.len());
    let (Some(order), Some(from)) = (order, source.geometry(ctx)) else {
        return Err(transpose.error("needs a permutation of its source's dimensions"));
    };
    check_same_space(&transpose, input, output)?;
    check_same_element(&transpose, input, output)?;
    let wanted = from.select(&order);
    // The identity layout also promises that its dynamic strides are in order.
    let is_provable = result.layout.is_some() || count_dynamic(&wanted.strides) < 2;
    if is_provable && result.geometry(ctx).as_ref() == Some(&wanted) {
        return Ok(());
    }
    wrong_result(&transpose, output, wanted.to_type(ctx, source), "")
}

/// Drops a transpose that changes nothing, and makes one of two.
fn fold_transpose(transpose: Transpose<'_>) -> Option<Fold> {
    let (map, input) = (map_in(transpose.ctx(), transpose.permutation())?, transpose.r#in());
    if map.is_identity() && transpose.type_of(input) == transpose.type_of(transpose.result()) {
        return Some(Fold::value(input));
    }
    let inner = producer(&transpose, input, Transpose::of).filter(|inner| inner.r#in() != input)?;
    let (first, source) = (inner.order()?, inner.r#in());
    let dimensions = transpose.order()?.into_iter().map(|at| AffineExpr::dim(first[at] as u32)).collect();
    let joint = AffineMap::new(map.dims(), 0, dimensions);
    let joint = transpose.ctx().intern_attr(AttrKind::AffineMap(Box::new(joint)));
    Some(Fold::update(move |body, op| {
        body.set(op, Transpose::PERMUTATION, joint);
        body.set_operand(op, Transpose::IN, source);
    }))
}
