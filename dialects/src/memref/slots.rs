//! What mem2reg and sroa may do with a `memref.alloca`. Slots are measured in elements.

use std::ops::Range;

use isopass_ir::{
    Body, Op, Operands, Redirect, Rewriter, SlotAllocation, SlotReach, SlotRole, SlotScope, SlotUser, Type,
    Use, Value,
};

use super::{ALLOCA, Allocation, Load, Ranked, Store};
use crate::arith::constant_i64;
use crate::ub::Poison;

pub(super) const ALLOCATION: SlotAllocation = SlotAllocation {
    value_type: |body, op| elements(body, op).filter(|&(_, count)| count == 1).map(|(ty, _)| ty),
    undefined: |rewriter, ty| Poison::build(rewriter).result(ty).value(),
    extent: |body, op, _| {
        // Under a layout, two indices may name one element.
        let is_plain = Ranked::of(body, Allocation::new(body, op).memref()).layout.is_none();
        elements(body, op).filter(|&(_, count)| count > 1 && is_plain)
    },
    allocate_part,
};

pub(super) const LOAD: SlotUser = SlotUser {
    role: |_, _, _| Some(SlotRole::Read(|rewriter, op, value, _| rewriter.replace_op(op, &[value]))),
    reach: |body, at, _| {
        reach(body, at, Load::new(body, at.op).indices(), |rewriter, at, _, parts, _| {
            rewriter.set_operands(at.op, &[parts[0].address]);
            rewriter.set_prop(at.op, Load::ALIGNMENT, None);
        })
    },
};

pub(super) const STORE: SlotUser = SlotUser {
    role: |_, at, _| {
        (at.index == Store::MEMREF)
            .then_some(SlotRole::Write(|rewriter, op, _| Store::new(rewriter, op).value()))
    },
    reach: |body, at, _| {
        let store = (at.index == Store::MEMREF).then(|| Store::new(body, at.op))?;
        reach(body, at, store.indices(), |rewriter, at, _, parts, _| {
            let value = Store::new(rewriter, at.op).value();
            rewriter.set_operands(at.op, &[value, parts[0].address]);
            rewriter.set_prop(at.op, Store::ALIGNMENT, None);
        })
    },
};

/// The type of the elements and their number, if it is static.
fn elements(body: &Body, op: Op) -> Option<(Type, u64)> {
    let memref = Allocation::new(body, op).memref();
    Some((Ranked::of(body, memref).element, body.ctx().element_count(body.ty(memref))?))
}

fn allocate_part(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    _: Range<u64>,
    _: Option<Type>,
    _: &SlotScope<'_>,
) -> Value {
    let whole = Ranked::of(rewriter, Allocation::new(rewriter, op).memref());
    let ty = Ranked { shape: &[], ..whole }.intern(rewriter.ctx());
    Allocation::build(rewriter, ALLOCA, &[], &[]).result(ty).value()
}

fn reach(body: &Body, at: Use, indices: Operands<'_>, redirect: Redirect) -> Option<SlotReach> {
    let memref = Ranked::of(body, body.operand(at.op, at.index));
    let offset = indices.zip(memref.shape).try_fold(0_u64, |offset, (index, &size)| {
        let index = constant_i64(body, index).filter(|index| (0..size).contains(index))?;
        offset.checked_mul(size.cast_unsigned())?.checked_add(index.cast_unsigned())
    })?;
    Some(SlotReach::Value { offset, len: 1, ty: memref.element, redirect })
}
