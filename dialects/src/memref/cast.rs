//! `cast` and `memory_space_cast`, and how other ops look through a cast.

use isopass_ir::def::{OpDef, Traits, Verdict};
use isopass_ir::{
    Body, Context, DYNAMIC, Fold, MatchResult, NeedsGuard, Op, OpRef, Rewriter, Type, Value, ensure, ops,
};

use super::constraints::MEMREF;
use super::types::{check_same_element, memory_space};
use super::{Geometry, Ranked, producer};
use crate::shaped::{all_compatible, compatible};

ops! {
    /// Changes what the type says of a memref's sizes and layout.
    pub op Cast = "memref.cast" {
        operand source: MEMREF;
        result dest: MEMREF;
        .pure()
        .traits(Traits::CAST)
        // A cast from an unranked memref loads as many sizes as it takes the rank to be.
        .extension(NeedsGuard(|body, op| body.ctx().shape(body.ty(Cast::new(body, op).source())).is_none()))
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .named_results(&["cast"])
        .verify(verify_cast)
        .fold(|cast, _| fold_cast(cast))
    }

    /// Views a memref in another memory space.
    pub op MemorySpaceCast = "memref.memory_space_cast" {
        operand source: MEMREF;
        result dest: MEMREF;
        .pure()
        .traits(Traits::CAST)
        .format("$source attr-dict `:` type($source) `to` type($dest)")
        .named_results(&["memspacecast"])
        .verify(verify_space_cast)
        .fold(|cast, _| {
            let inner = producer(&cast, cast.source(), MemorySpaceCast::of);
            inner.map(|inner| read_from(&cast, MemorySpaceCast::SOURCE, inner.source())).into()
        })
    }
}

pub(super) fn ops() -> [OpDef; 2] {
    [Cast::definition(), MemorySpaceCast::definition()]
}

impl Cast<'_> {
    /// Whether a `cast` can go from one memref type to the other.
    pub fn can_convert(ctx: &Context, from: Type, to: Type) -> bool {
        obstacle(ctx, from, to).is_none()
    }
}

fn verify_cast(cast: Cast<'_>) -> Verdict {
    let (from, to) = (cast.type_of(cast.source()), cast.type_of(cast.dest()));
    let Some(why) = obstacle(cast.ctx(), from, to) else { return Ok(()) };
    let [from, to] = [from, to].map(|ty| cast.ctx().type_to_string(ty));
    Err(cast.error(format_args!("cannot turn '{from}' into '{to}': {why}")))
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

fn verify_space_cast(cast: MemorySpaceCast<'_>) -> Verdict {
    check_same_element(&cast, cast.source(), cast.dest())?;
    let arrangement =
        |value| Ranked::new(cast.ctx(), cast.type_of(value)).map(|memref| (memref.shape, memref.layout));
    cast.require(
        arrangement(cast.source()) == arrangement(cast.dest()),
        "cannot change the shape or the layout",
    )
}

/// Makes one cast of two.
fn fold_cast(cast: Cast<'_>) -> Fold {
    let casts_directly =
        |&source: &Value| obstacle(cast.ctx(), cast.type_of(source), cast.type_of(cast.dest())).is_none();
    let source = uncast(cast.body, cast.source()).filter(casts_directly);
    source.map(|source| read_from(&cast, Cast::SOURCE, source)).into()
}

/// The ranked memref that a value is a cast of.
#[inline]
pub(super) fn uncast(body: &Body, value: Value) -> Option<Value> {
    let source = Cast::defining(body, value)?.source();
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
pub(super) fn skip_cast(op: &OpRef<'_>, operand: usize) -> Fold {
    uncast(op.body, op.body.operand(op.op, operand))
        .map_or(Fold::Unchanged, |source| read_from(op, operand, source))
}

/// The fold that replaces an operand.
pub(super) fn read_from(op: &OpRef<'_>, operand: usize, value: Value) -> Fold {
    if op.body.operand(op.op, operand) == value {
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
    let old = rewriter.result_types(op).next().ok_or("it has no result")?;
    ensure(ty == old || obstacle(rewriter.ctx(), ty, old).is_none(), "the new type contradicts the old one")?;
    let mut value = build(rewriter);
    if ty != old {
        value = Cast::build(rewriter, value).result(old).value();
    }
    rewriter.replace_op(op, &[value]);
    Ok(())
}
