//! Recognising constants and the ops that feed an op. A miss on scalars neither allocates nor interns.

use isopass_ir::def::OpKey;
use isopass_ir::num::Int;
use isopass_ir::{Attr, Body, Loc, LocKind, MatchResult, Op, OpRef, Rewriter, Value};
use smallvec::SmallVec;

use super::elements::all_are;
use super::{Binary, Cast, XOrI};

/// The most parts that a fused location keeps. With no limit, merging a chain of ops would take quadratic memory.
const MAX_FUSED_LOCATIONS: usize = 64;

/// The value of a scalar integer or `index` constant.
#[inline]
pub fn constant_int(body: &Body, value: Value) -> Option<&Int> {
    let int = body.ctx().as_int(body.constant(value)?)?;
    // An `llvm.mlir.constant` may hold a number of another width than it gives.
    (body.ctx().storage_width(body.ty(value)) == Some(int.width())).then_some(int)
}

/// The value of a scalar integer or `index` constant, read as signed, if it fits. `true` reads as -1.
#[inline]
pub fn constant_i64(body: &Body, value: Value) -> Option<i64> {
    constant_int(body, value)?.to_i64()
}

/// The value of an `i1` constant.
#[inline]
pub fn constant_bool(body: &Body, value: Value) -> Option<bool> {
    body.constant(value)
        .filter(|&attr| attr == Attr::TRUE || attr == Attr::FALSE)
        .map(|attr| attr == Attr::TRUE)
}

/// Whether the value is an integer constant, or a splat of one, that passes the test.
#[inline]
pub(crate) fn is_int(body: &Body, value: Value, test: impl FnOnce(&Int) -> bool) -> bool {
    all_are(body, body.constant(value), test)
}

/// The op of this name that defines an operand of `user`. It is never `user`, which in a graph region may use itself.
#[inline(always)]
pub(super) fn feeder(user: &OpRef<'_>, operand: Value, key: OpKey) -> Option<Op> {
    user.body.defined_by(operand, key).filter(|&feeder| feeder != user.op)
}

/// What an operand of `user` was before the cast of this name that defines it.
#[inline(always)]
pub(super) fn before_cast(user: &OpRef<'_>, operand: Value, key: OpKey) -> Option<Value> {
    Some(Cast::new(user.body, feeder(user, operand, key)?).r#in())
}

/// What both operands were, if each comes from a cast of this name and they had one type.
#[inline(always)]
pub(super) fn before_casts(user: &Binary<'_>, key: OpKey) -> Option<[Value; 2]> {
    let lhs = before_cast(user, user.lhs(), key)?;
    let rhs = before_cast(user, user.rhs(), key)?;
    (user.type_of(lhs) == user.type_of(rhs)).then_some([lhs, rhs])
}

/// If `value` comes from a binary op of this name that has `known` as an operand, its other operand.
#[inline(always)]
pub(super) fn other_operand(body: &Body, value: Value, key: OpKey, known: Value) -> Option<Value> {
    match Binary::new(body, body.defined_by(value, key)?).pair() {
        [other, rhs] if rhs == known => Some(other),
        [lhs, other] if lhs == known => Some(other),
        _ => None,
    }
}

/// `x` and the constant, if `value` is `xori(x, -1)`.
#[inline(always)]
pub(super) fn complement(body: &Body, value: Value) -> Option<[Value; 2]> {
    let xor = XOrI::defining(body, value)?;
    is_int(body, xor.rhs(), Int::is_all_ones).then(|| xor.pair())
}

/// Has the ops that a pattern builds carry the location of `op`, and those of the ops that define `merged`.
pub(super) fn fuse_locations(rewriter: &mut Rewriter<'_>, op: Op, merged: &[Value]) {
    let (ctx, mut parts) = (rewriter.ctx(), SmallVec::<[Loc; 4]>::new());
    for op in std::iter::once(op).chain(merged.iter().filter_map(|&value| rewriter.defining_op(value))) {
        let loc = rewriter.loc(op);
        match &*ctx.loc_kind(loc) {
            LocKind::Fused { parts: inner, metadata: None } => parts.extend_from_slice(inner),
            _ => parts.push(loc),
        }
    }
    parts.truncate(MAX_FUSED_LOCATIONS);
    let fused = ctx.fused_loc(&parts, None);
    rewriter.set_default_loc(fused);
}

/// Ends a pattern by replacing the op's one result with what `build` gives.
#[inline]
pub(super) fn replace(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    build: impl FnOnce(&mut Rewriter<'_>) -> Value,
) -> MatchResult {
    let value = build(rewriter);
    rewriter.replace_op(op, &[value]);
    Ok(())
}
