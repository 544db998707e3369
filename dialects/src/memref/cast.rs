//! `cast` and `memory_space_cast`, and how other ops look through a cast.

use isopass_ir::def::{OpDef, Traits, Verdict};
use isopass_ir::{Body, Context, DYNAMIC, Fold, MatchResult, NeedsGuard, Op, Rewriter, Type, Value, ensure};

use super::constraints::MEMREF;
use super::types::{
    Geometry, Ranked, all_compatible, check_same_element, compatible, end_types, memory_space,
};
use super::{CAST, MEMORY_SPACE_CAST, producer, require};

pub(super) fn ops() -> [OpDef; 2] {
    let cast = |key| {
        OpDef::new(key)
            .operand("source", MEMREF)
            .result("dest", MEMREF)
            .pure()
            .traits(Traits::CAST)
            .format("$source attr-dict `:` type($source) `to` type($dest)")
    };
    [
        cast(CAST)
            .summary("Changes what the type says of a memref's sizes and layout")
            .named_results(&["cast"])
            .verify(verify_cast)
            // A cast from an unranked memref loads as many sizes as it takes the rank to be.
            .extension(NeedsGuard(|body, op| body.ctx().shape(end_types(body, op).0).is_none()))
            .fold(|body, op, _| fold_cast(body, op)),
        cast(MEMORY_SPACE_CAST)
            .summary("Views a memref in another memory space")
            .named_results(&["memspacecast"])
            .verify(verify_space_cast)
            .fold(|body, op, _| {
                let source = producer(body, op, MEMORY_SPACE_CAST).map(|inner| body.operand(inner, 0));
                source.map_or(Fold::Unchanged, |source| read_from(body, op, 0, source))
            }),
    ]
}

fn verify_cast(body: &Body, op: Op) -> Verdict {
    let (ctx, (from, to)) = (body.ctx(), end_types(body, op));
    obstacle(ctx, from, to).map_or(Ok(()), |why| {
        let [from, to] = [from, to].map(|ty| ctx.type_to_string(ty));
        Err(body.op_error(op, format_args!("cannot turn '{from}' into '{to}': {why}")))
    })
}

/// Why a `cast` cannot go from one memref type to another.
fn obstacle(ctx: &Context, from: Type, to: Type) -> Option<&'static str> {
    let layouts_fit = || {
        let both = Geometry::of(ctx, from).zip(Geometry::of(ctx, to));
        both.is_some_and(|(a, b)| compatible(a.offset, b.offset) && all_compatible(&a.strides, &b.strides))
    };
    match (Ranked::new(ctx, from), Ranked::new(ctx, to)) {
        _ if ctx.element_type(from) != ctx.element_type(to) => Some("the element types differ"),
        _ if memory_space(ctx, from) != memory_space(ctx, to) => Some("the memory spaces differ"),
        (None, None) => Some("both are unranked"),
        (Some(a), Some(b)) if !all_compatible(a.shape, b.shape) => Some("the shapes differ"),
        (Some(a), Some(b)) if a.layout != b.layout && !layouts_fit() => Some("the layouts differ"),
        _ => None,
    }
}

fn verify_space_cast(body: &Body, op: Op) -> Verdict {
    check_same_element(body, op)?;
    let (from, to) = end_types(body, op);
    let [from, to] = [from, to].map(|ty| Ranked::new(body.ctx(), ty).map(|it| (it.shape, it.layout)));
    require(body, op, from == to, "cannot change the shape or the layout")
}

fn fold_cast(body: &Body, op: Op) -> Fold {
    match uncast(body, body.operand(op, 0)) {
        Some(source) if obstacle(body.ctx(), body.ty(source), end_types(body, op).1).is_none() => {
            read_from(body, op, 0, source)
        }
        _ => Fold::Unchanged,
    }
}

/// The ranked memref that a value is a cast of.
#[inline]
pub(super) fn uncast(body: &Body, value: Value) -> Option<Value> {
    let source = body.operand(body.defined_by(value, CAST)?, 0);
    Ranked::new(body.ctx(), body.ty(source)).map(|_| source)
}

/// The memref that a value is a cast of, if its type says all that the value's does.
pub(super) fn more_static(body: &Body, value: Value) -> Option<Value> {
    let source = uncast(body, value)?;
    let (from, to) = (Geometry::of(body.ctx(), body.ty(source))?, Geometry::of(body.ctx(), body.ty(value))?);
    let only_forgets = from.numbers().zip(to.numbers()).all(|(from, to)| from != DYNAMIC || to == DYNAMIC);
    (only_forgets && source != value).then_some(source)
}

/// The fold that has an operand bypass the cast that defines it.
#[inline]
pub(super) fn skip_cast(body: &Body, op: Op, operand: usize) -> Fold {
    uncast(body, body.operand(op, operand))
        .map_or(Fold::Unchanged, |source| read_from(body, op, operand, source))
}

/// The fold that replaces an operand.
pub(super) fn read_from(body: &Body, op: Op, operand: usize, value: Value) -> Fold {
    if body.operand(op, operand) == value {
        return Fold::Unchanged;
    }
    Fold::update(move |body, op| body.set_operand(op, operand, value))
}

/// Ends a pattern: replaces the op's result with a value of type `ty`, cast to the old type if that differs.
/// Fails before `build` runs if there is no such cast.
pub(super) fn replace_and_cast(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    ty: Type,
    build: impl FnOnce(&mut Rewriter<'_>) -> Value,
) -> MatchResult {
    let old = rewriter.ty(rewriter.result(op, 0));
    ensure(ty == old || obstacle(rewriter.ctx(), ty, old).is_none(), "the new type contradicts the old one")?;
    let mut value = build(rewriter);
    if ty != old {
        value = rewriter.build(CAST).operand(value).result(old).value();
    }
    rewriter.replace_op(op, &[value]);
    Ok(())
}
