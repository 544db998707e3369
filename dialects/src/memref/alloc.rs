//! `alloc`, `alloca`, `realloc` and `dealloc`.

use isopass_ir::def::{Effects, OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::{AttrKind, Body, DYNAMIC, MatchResult, Op, Pattern, Rewriter, Type, ensure};

use super::cast::{replace_and_cast, skip_cast};
use super::constraints::{MEMREF, RANKED, alignment, flat_element};
use super::mixed::MixedList;
use super::types::{
    Ranked, check_identity_layouts, check_same_element, check_same_space, check_size_operands, count_dynamic,
};
use super::{ALLOC, ALLOCA, DEALLOC, REALLOC, STORE, require};
use crate::arith::constant_i64;

const SIZES: usize = 0;
const SYMBOLS: usize = 1;
const ALIGNMENT: usize = 0;

pub(super) fn ops() -> [OpDef; 4] {
    const FLAT: TypeConstraint =
        TypeConstraint::new("a memref of rank 1", |ctx, ty| flat_element(ctx, ty).is_some());
    let unread = Pattern::new("SimplifyDeadAlloc", erase_unread);
    let allocation = |key| {
        OpDef::new(key)
            .variadic_operand("dynamicSizes", TypeConstraint::INDEX)
            .variadic_operand("symbolOperands", TypeConstraint::INDEX)
            .prop(alignment())
            .result("memref", RANKED)
            .effects(Effects::ALLOCATE)
            .format("`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)")
            .pattern(Pattern::new("SimplifyAllocConst", make_sizes_static))
            .pattern(unread.clone())
    };
    let alloc =
        allocation(ALLOC).summary("Allocates on the heap").named_results(&["alloc"]).verify(verify_alloc);
    let alloca = allocation(ALLOCA)
        .summary("Allocates on the stack")
        .traits(Traits::STACK_ALLOCATION)
        .named_results(&["alloca"])
        .verify(verify_alloca);
    let realloc = OpDef::new(REALLOC)
        .summary("Changes the size of a buffer on the heap")
        .operand("source", FLAT)
        .optional_operand("dynamicResultSize", TypeConstraint::INDEX)
        .prop(alignment())
        .result("result", FLAT)
        .effects(Effects::FREE | Effects::ALLOCATE)
        .format("$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type(results)")
        .verify(verify_realloc)
        .pattern(unread);
    let dealloc = OpDef::new(DEALLOC)
        .summary("Frees a buffer on the heap")
        .operand("memref", MEMREF)
        .effects(Effects::FREE)
        .format("$memref attr-dict `:` type($memref)")
        .fold(|body, op, _| skip_cast(body, op, 0));
    [alloc, alloca, realloc, dealloc]
}

fn verify_alloc(body: &Body, op: Op) -> Verdict {
    let sizes = body.operand_range(op, SIZES).len();
    check_size_operands(body, op, sizes)?;
    let wanted = match Ranked::of(body, body.result(op, 0)).layout.map(|layout| body.ctx().attr_kind(layout))
    {
        None => 0,
        Some(AttrKind::AffineMap(map)) => map.symbols() as usize,
        Some(AttrKind::Strided { strides, offset }) => {
            count_dynamic(strides) + usize::from(*offset == DYNAMIC)
        }
        // Only its dialect knows the symbols of this layout.
        Some(_) => return Ok(()),
    };
    match body.operands(op).len() - sizes {
        given if given == wanted => Ok(()),
        given => {
            Err(body.op_error(op, format_args!("has {given} symbol operands for a layout with {wanted}")))
        }
    }
}

fn verify_alloca(body: &Body, op: Op) -> Verdict {
    let scoped = body.ancestors(op).any(|outer| body.info(outer).might_have(Traits::ALLOCATION_SCOPE));
    require(body, op, scoped, "must lie in a function or another scope for stack memory")?;
    verify_alloc(body, op)
}

fn verify_realloc(body: &Body, op: Op) -> Verdict {
    check_identity_layouts(body, op)?;
    check_same_space(body, op)?;
    check_same_element(body, op)?;
    check_size_operands(body, op, body.operands(op).len() - 1)
}

/// The result's type with those of its dynamic sizes made static that are constants, and the remaining sizes.
pub(super) fn with_constant_sizes(body: &Body, op: Op, group: usize) -> Option<(Type, MixedList)> {
    let sizes = body.operand_group(op, group);
    sizes.clone().find(|&size| constant_i64(body, size).is_some_and(|size| size >= 0))?;
    let old = Ranked::of(body, body.result(op, 0));
    let sizes = MixedList::new(old.shape.iter().copied(), sizes).folded(body, 0);
    Some((Ranked { shape: &sizes.numbers(), ..old }.intern(body.ctx()), sizes))
}

fn make_sizes_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (ty, sizes) = with_constant_sizes(rewriter, op, SIZES).ok_or("no size is a constant")?;
    let (name, symbols) = (rewriter.info(op).id(), rewriter.operand_group(op, SYMBOLS).to_vec());
    let alignment = rewriter.prop(op, ALIGNMENT);
    replace_and_cast(rewriter, op, ty, |rewriter| {
        rewriter
            .build(name)
            .operands(sizes.values())
            .operands(symbols)
            .prop(ALIGNMENT, alignment)
            .result(ty)
            .value()
    })
}

/// Erases a buffer that is only written and freed.
fn erase_unread(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let buffer = rewriter.result(op, 0);
    let is_blind = |user| {
        rewriter.is(user, DEALLOC) || (rewriter.is(user, STORE) && rewriter.operand(user, 0) != buffer)
    };
    ensure(rewriter.users(buffer).all(is_blind), "the buffer may be read")?;
    let users: Vec<Op> = rewriter.users(buffer).collect();
    users.into_iter().chain([op]).for_each(|op| rewriter.erase_op(op));
    Ok(())
}
