//! `alloc`, `alloca`, `realloc` and `dealloc`.

use isopass_ir::def::{Effects, OpDef, Resource, Traits, TypeConstraint, Verdict};
use isopass_ir::{
    AttrKind, Body, DYNAMIC, MatchResult, MixedList, Op, Operands, Pattern, Rewriter, Type, Value, ensure,
    ops,
};
use smallvec::SmallVec;

use super::cast::{replace_and_cast, skip_cast};
use super::constraints::{MEMREF, RANKED, flat_element, power_of_two_i64};
use super::slots;
use super::types::{check_identity_layouts, check_same_element, check_same_space, check_size_operands};
use super::{ALLOC, ALLOCA, DEALLOC, Ranked, Store};
use crate::arith::constant_i64;
use crate::shaped::count_dynamic;

const FLAT: TypeConstraint =
    TypeConstraint::new("a memref of rank 1", |ctx, ty| flat_element(ctx, ty).is_some());

ops! {
    /// An `alloc` or an `alloca`.
    pub family Allocation {
        variadic_operand dynamicSizes: TypeConstraint::INDEX;
        variadic_operand symbolOperands: TypeConstraint::INDEX;
        optional_prop alignment as i64: power_of_two_i64();
        result memref: RANKED;
        .format("`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)")
        .verify(verify_allocation)
        .pattern(Pattern::new("SimplifyAllocConst", make_sizes_static))
        .pattern(Pattern::new("SimplifyDeadAlloc", erase_unread))
    }

    /// Allocates on the heap.
    pub op Alloc = "memref.alloc": Allocation {
        .effect_on("memref", Effects::ALLOCATE)
        .traits(Traits::SELF_CONTAINED)
        .named_results(&["alloc"])
    }

    /// Allocates on the stack.
    pub op Alloca = "memref.alloca": Allocation {
        .extension(slots::ALLOCATION)
        .effect_in(Resource::STACK, "memref", Effects::ALLOCATE)
        .traits(Traits::STACK_ALLOCATION)
        .named_results(&["alloca"])
        .verify(|alloca| {
            let is_scope = |outer| alloca.body.info(outer).might_have(Traits::ALLOCATION_SCOPE);
            let is_scoped = alloca.body.ancestors(alloca.op).any(is_scope);
            alloca.require(is_scoped, "must lie in a function or another scope for stack memory")
        })
    }

    /// Changes the size of a buffer on the heap.
    pub op Realloc = "memref.realloc" {
        operand source: FLAT;
        optional_operand dynamicResultSize: TypeConstraint::INDEX;
        optional_prop alignment as i64: power_of_two_i64();
        result result: FLAT;
        .effect_on("source", Effects::FREE)
        .effect_on("result", Effects::ALLOCATE)
        .format("$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type(results)")
        .verify(|realloc| {
            let (source, result) = (realloc.source(), realloc.result());
            check_identity_layouts(&realloc, source, result)?;
            check_same_space(&realloc, source, result)?;
            check_same_element(&realloc, source, result)?;
            check_size_operands(&realloc, result, usize::from(realloc.dynamic_result_size().is_some()))
        })
        .pattern(Pattern::new("SimplifyDeadAlloc", erase_unread))
    }

    /// Frees a buffer on the heap.
    pub op Dealloc = "memref.dealloc" {
        operand memref: MEMREF;
        .effect_on("memref", Effects::FREE)
        .format("$memref attr-dict `:` type($memref)")
        .fold(|dealloc, _| skip_cast(&dealloc, Dealloc::MEMREF))
    }
}

pub(super) fn ops() -> [OpDef; 4] {
    [Alloc::definition(), Alloca::definition(), Realloc::definition(), Dealloc::definition()]
}

fn verify_allocation(alloc: Allocation<'_>) -> Verdict {
    check_size_operands(&alloc, alloc.memref(), alloc.dynamic_sizes().len())?;
    let layout = Ranked::of(alloc.body, alloc.memref()).layout;
    let wanted = match layout.map(|layout| alloc.ctx().attr_kind(layout)) {
        None => 0,
        Some(AttrKind::AffineMap(map)) => map.symbols() as usize,
        Some(AttrKind::Strided { strides, offset }) => {
            count_dynamic(strides) + usize::from(*offset == DYNAMIC)
        }
        // Only its dialect knows the symbols of this layout.
        Some(_) => return Ok(()),
    };
    let given = alloc.symbol_operands().len();
    alloc.require(given == wanted, format_args!("has {given} symbol operands for a layout with {wanted}"))
}

/// The memref's type with those of its dynamic sizes made static that are constants, and the remaining sizes.
pub(super) fn with_constant_sizes(
    body: &Body,
    memref: Value,
    sizes: Operands<'_>,
) -> Option<(Type, SmallVec<[Value; 4]>)> {
    sizes.clone().find(|&size| constant_i64(body, size).is_some_and(|size| size >= 0))?;
    let old = Ranked::of(body, memref);
    let sizes = MixedList::new(old.shape.iter().copied(), sizes).folded(body, 0);
    let ty = Ranked { shape: &sizes.numbers(), ..old }.intern(body.ctx());
    Some((ty, sizes.values().collect()))
}

fn make_sizes_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let alloc = Allocation::new(rewriter, op);
    let (ty, sizes) = with_constant_sizes(rewriter, alloc.memref(), alloc.dynamic_sizes())
        .ok_or("no size is a constant")?;
    let key = if rewriter.is(op, ALLOCA) { ALLOCA } else { ALLOC };
    let (symbols, alignment) = (alloc.symbol_operands().to_vec(), alloc.alignment());
    replace_and_cast(rewriter, op, ty, |rewriter| {
        Allocation::build(rewriter, key, &sizes, &symbols)
            .set(Allocation::ALIGNMENT, alignment)
            .result(ty)
            .value()
    })
}

/// Erases a buffer that is only written and freed.
fn erase_unread(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let buffer =
        Realloc::of(rewriter, op).map_or_else(|| Allocation::new(rewriter, op).memref(), Realloc::result);
    let is_blind = |user| {
        rewriter.is(user, DEALLOC) || Store::of(rewriter, user).is_some_and(|store| store.value() != buffer)
    };
    ensure(rewriter.users(buffer).all(is_blind), "the buffer may be read")?;
    for user in rewriter.users(buffer).collect::<Vec<_>>() {
        rewriter.erase_op(user);
    }
    rewriter.erase_op(op);
    Ok(())
}
