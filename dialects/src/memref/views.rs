//! `view`, `reshape`, `transpose`, `assume_alignment` and `distinct_objects`.

use isopass_ir::def::{AttrConstraint, Effects, OpDef, Prop, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{
    AffineExpr, AffineMap, AttrKind, Body, DYNAMIC, Fold, MatchResult, NeedsGuard, Op, OpSpec, Pattern,
    Rewriter, Type, TypeList, ensure,
};

use super::alloc::with_constant_sizes;
use super::cast::{replace_and_cast, uncast};
use super::constraints::{MEMREF, RANKED, STRIDED, flat_element, int_of, is_power_of_two};
use super::syntax::{parse_ends, print_ends, print_source};
use super::types::{
    Ranked, check_identity_layouts, check_same_element, check_same_space, check_size_operands, count_dynamic,
    end_types, wrong_result,
};
use super::{ASSUME_ALIGNMENT, DISTINCT_OBJECTS, RESHAPE, TRANSPOSE, VIEW, producer, require};
use crate::arith::constant_i64;

/// A promise is lowered to an assumption, and a false one is undefined even if nothing uses the result.
const PROMISE: NeedsGuard = NeedsGuard(|_, _| true);

pub(super) fn ops() -> [OpDef; 5] {
    [view(), reshape(), transpose(), assume_alignment(), distinct_objects()]
}

fn view() -> OpDef {
    OpDef::new(VIEW)
        .summary("Views bytes as elements of any type and shape")
        .operand(
            "source",
            TypeConstraint::new("a memref of i8 of rank 1", |ctx, ty| {
                flat_element(ctx, ty) == Some(Type::I8)
            }),
        )
        .operand("byte_shift", TypeConstraint::INDEX)
        .variadic_operand("sizes", TypeConstraint::INDEX)
        .result("result", RANKED)
        .pure()
        .format(
            "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type(results)",
        )
        .named_results(&["view"])
        .verify(|body, op| {
            check_identity_layouts(body, op)?;
            check_same_space(body, op)?;
            check_size_operands(body, op, body.operands(op).len() - 2)
        })
        .fold(|body, op, _| {
            let (from, to) = end_types(body, op);
            let is_same = from == to
                && body.operands(op).len() == 2
                && constant_i64(body, body.operand(op, 1)) == Some(0);
            is_same.then(|| body.operand(op, 0)).into()
        })
        .pattern(Pattern::new("ViewOpShapeFolder", make_view_static))
        .pattern(Pattern::new("ViewOpMemrefCastFolder", view_before_cast))
}

fn make_view_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (ty, sizes) = with_constant_sizes(rewriter, op, 2).ok_or("no size is a constant")?;
    let bytes = rewriter.operands(op).slice(..2).to_vec();
    replace_and_cast(rewriter, op, ty, |it| {
        it.build(VIEW).operands(bytes).operands(sizes.values()).result(ty).value()
    })
}

fn view_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let buffer =
        uncast(rewriter, rewriter.operand(op, 0)).ok_or("the source is no cast of a ranked memref")?;
    ensure(buffer != rewriter.operand(op, 0), "the cast uses itself")?;
    ensure(Ranked::of(rewriter, buffer).is_plain(rewriter.ctx()), "the memref before the cast has a layout")?;
    let (others, ty) = (rewriter.operands(op).slice(1..).to_vec(), end_types(rewriter, op).1);
    rewriter.build(VIEW).operand(buffer).operands(others).result(ty).replace(op);
    Ok(())
}

fn reshape() -> OpDef {
    let sizes = TypeConstraint::new("a memref of signless integers or indices of rank 1", |ctx, ty| {
        flat_element(ctx, ty).is_some_and(|element| element == Type::INDEX || ctx.is_signless_int(element))
    });
    OpDef::new(RESHAPE)
        .summary("Views a memref in a shape that another memref holds")
        .operand("source", MEMREF)
        .operand("shape", sizes)
        .result("result", MEMREF)
        .effects(Effects::READ)
        .traits(Traits::SPECULATABLE)
        .format("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
        .named_results(&["reshape"])
        .verify(|body, op| {
            check_same_element(body, op)?;
            check_identity_layouts(body, op)?;
            let Some(shape) = body.ctx().shape(end_types(body, op).1) else { return Ok(()) };
            let length = Ranked::of(body, body.operand(op, 1)).shape[0];
            require(body, op, length != DYNAMIC, "needs a shape of static length to give a ranked memref")?;
            require(body, op, length == shape.len() as i64, "needs a shape whose length is the result's rank")
        })
}

fn transpose() -> OpDef {
    let map = AttrConstraint::new("an affine map", |ctx, attr| {
        matches!(ctx.attr_kind(attr), AttrKind::AffineMap(_))
    });
    OpDef::new(TRANSPOSE)
        .summary("Views a memref with its dimensions in another order")
        .operand("in", STRIDED)
        .prop(Prop::new("permutation", map))
        .result("result", STRIDED)
        .pure()
        .syntax(parse_transpose, print_transpose)
        .named_results(&["transpose"])
        .verify(verify_transpose)
        .fold(|body, op, _| fold_transpose(body, op).into())
}

fn map_of(body: &Body, op: Op) -> Option<&AffineMap> {
    match body.ctx().attr_kind(body.prop(op, 0)?) {
        AttrKind::AffineMap(map) => Some(map),
        _ => None,
    }
}

/// `%in (i, j) -> (j, i) {attrs} : type to type`
fn parse_transpose(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let source = p.operand()?;
    spec.set_prop(0, p.bare_affine_map()?);
    parse_ends(p, source, "to", spec)
}

fn print_transpose(p: &mut OpPrinter<'_>, body: &Body, op: Op) {
    print_source(p, body, op);
    p.text(" ");
    map_of(body, op).into_iter().for_each(|map| p.bare_affine_map(map));
    print_ends(p, body, op, "to", &["permutation"]);
}

fn verify_transpose(body: &Body, op: Op) -> Verdict {
    let (ctx, (source, result)) = (body.ctx(), Ranked::ends(body, op));
    let order =
        map_of(body, op).and_then(AffineMap::permutation).filter(|order| order.len() == source.shape.len());
    let (Some(order), Some(from)) = (order, source.geometry(ctx)) else {
        return Err(body.op_error(op, "needs a permutation of its source's dimensions"));
    };
    check_same_space(body, op)?;
    check_same_element(body, op)?;
    let wanted = from.select(&order);
    // The identity layout also promises that its dynamic strides are in order.
    let is_provable = result.layout.is_some() || count_dynamic(&wanted.strides) < 2;
    if is_provable && result.geometry(ctx).as_ref() == Some(&wanted) {
        return Ok(());
    }
    wrong_result(body, op, wanted.to_type(ctx, source), "")
}

fn fold_transpose(body: &Body, op: Op) -> Option<Fold> {
    let (map, (from, to)) = (map_of(body, op)?, end_types(body, op));
    if map.is_identity() && from == to {
        return Some(Fold::value(body.operand(op, 0)));
    }
    let inner =
        producer(body, op, TRANSPOSE).filter(|&inner| body.operand(inner, 0) != body.operand(op, 0))?;
    let (first, source) = (map_of(body, inner)?.permutation()?, body.operand(inner, 0));
    let both = map.permutation()?.into_iter().map(|at| AffineExpr::dim(first[at] as u32)).collect();
    let both = body.ctx().intern_attr(AttrKind::AffineMap(Box::new(AffineMap::new(map.dims(), 0, both))));
    Some(Fold::update(move |body, op| {
        body.set_prop(op, 0, Some(both));
        body.set_operand(op, 0, source);
    }))
}

fn assume_alignment() -> OpDef {
    let power = AttrConstraint::of_type("an i32 that is a power of two", "i32", |ctx, attr| {
        int_of(ctx, attr, Type::I32).is_some_and(is_power_of_two)
    });
    OpDef::new(ASSUME_ALIGNMENT)
        .summary("Promises that a memref's buffer is aligned")
        .operand("memref", RANKED)
        .prop(Prop::new("alignment", power))
        .result("result", RANKED)
        .same_types(["memref", "result"])
        .pure()
        .extension(PROMISE)
        .format("$memref `,` $alignment attr-dict `:` type($memref)")
        .named_results(&["assume_align"])
        .fold(|body, op, _| {
            let repeated =
                producer(body, op, ASSUME_ALIGNMENT).filter(|&it| body.prop(it, 0) == body.prop(op, 0));
            repeated.map(|_| body.operand(op, 0)).into()
        })
}

fn distinct_objects() -> OpDef {
    OpDef::new(DISTINCT_OBJECTS)
        .summary("Promises that memrefs do not overlap")
        .variadic_operand("operands", RANKED)
        .variadic_result("results", RANKED)
        .pure()
        .extension(PROMISE)
        .syntax(parse_distinct, |p, body, op| {
            p.text(" ");
            p.values(body.operands(op));
            p.attr_dict(op, &[]);
            p.text(" : ");
            p.types(body.operand_types(op));
        })
        .verify(|body, op| {
            require(
                body,
                op,
                body.operand_types(op).eq(body.result_types(op)),
                "gives the types of its operands",
            )?;
            require(body, op, !body.operands(op).is_empty(), "needs an operand")
        })
}

/// `%a, %b {attrs} : type, type`
fn parse_distinct(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (operands, mut types) = (p.operands()?, TypeList::new());
    p.attr_dict(spec)?;
    p.expect(b':')?;
    p.types(&mut types)?;
    spec.results.extend_from_slice(&types);
    p.resolve_all(&operands, &types, spec)
}
