//! Loads and stores.

use std::cmp::Ordering;

use isopass_ir::{Body, Op, Rewriter, Slot, SlotPart, SlotReach, SlotRole, SlotUser, Type, Use, Value};

use super::addresses::{address_in, shape_in};
use super::bits::{extract, insert, reinterpret, width_of};
use super::shapes::Shape;
use crate::llvm::{Load, Store};

// No other thread can see a slot, so it does not matter whether an access is atomic.
pub(in crate::llvm) const LOAD: SlotUser = SlotUser {
    role: |body, at, slot| match loaded_type(body, at)? {
        ty if ty == slot.ty => {
            Some(SlotRole::Read(|rewriter, op, value, _| rewriter.replace_op(op, &[value])))
        }
        ty => compare_to_slot(body, ty, slot)?.is_le().then_some(SlotRole::Read(read_part)),
    },
    reach: |body, at, slot| reach(body, loaded_type(body, at)?, slot),
};

pub(in crate::llvm) const STORE: SlotUser = SlotUser {
    role: |body, at, slot| match stored_type(body, at)? {
        ty if ty == slot.ty => Some(SlotRole::Write(|rewriter, op, _| Store::new(rewriter, op).value())),
        ty => match compare_to_slot(body, ty, slot)? {
            Ordering::Less => Some(SlotRole::Update(write_part)),
            Ordering::Equal => Some(SlotRole::Write(write_other_type)),
            Ordering::Greater => None,
        },
    },
    reach: |body, at, slot| reach(body, stored_type(body, at)?, slot),
};

#[inline]
fn loaded_type(body: &Body, at: Use) -> Option<Type> {
    let load = Load::new(body, at.op);
    (!load.volatile()).then(|| body.ty(load.res()))
}

#[inline]
fn stored_type(body: &Body, at: Use) -> Option<Type> {
    let store = Store::new(body, at.op);
    (at.index == Store::ADDR && !store.volatile()).then(|| body.ty(store.value()))
}

fn compare_to_slot(body: &Body, ty: Type, slot: Slot<'_>) -> Option<Ordering> {
    let width = |ty| width_of(body.ctx(), slot.scope, ty);
    Some(width(ty)?.cmp(&width(slot.ty)?))
}

fn read_part(rewriter: &mut Rewriter<'_>, op: Op, whole: Value, slot: Slot<'_>) {
    let ty = rewriter.ty(Load::new(rewriter, op).res());
    let part = extract(rewriter, slot.scope, whole, ty);
    rewriter.replace_op(op, &[part]);
}

fn write_part(rewriter: &mut Rewriter<'_>, op: Op, whole: Value, slot: Slot<'_>) -> Value {
    let part = Store::new(rewriter, op).value();
    insert(rewriter, slot.scope, whole, part)
}

fn write_other_type(rewriter: &mut Rewriter<'_>, op: Op, slot: Slot<'_>) -> Value {
    let value = Store::new(rewriter, op).value();
    reinterpret(rewriter, value, slot.ty)
}

fn reach(body: &Body, ty: Type, slot: Slot<'_>) -> Option<SlotReach> {
    let len = shape_in(body, slot, ty)?.size;
    (len > 0).then_some(SlotReach::Value { offset: 0, len, ty, redirect })
}

fn redirect(
    rewriter: &mut Rewriter<'_>,
    Use { op, index }: Use,
    place: u64,
    parts: &[SlotPart],
    slot: Slot<'_>,
) {
    let (address, alignment) = address_in(rewriter, &parts[0], place, slot);
    rewriter.set_operand(op, index, address);
    let (value, claimed, alignment_slot) = match Load::of(rewriter, op) {
        Some(load) => (load.res(), load.alignment(), Load::ALIGNMENT),
        None => {
            let store = Store::new(rewriter, op);
            (store.value(), store.alignment(), Store::ALIGNMENT)
        }
    };
    let implied = || Shape::of(rewriter.ctx(), slot.scope, rewriter.ty(value)).map(|shape| shape.alignment);
    if claimed.filter(|&claimed| claimed > 0).or_else(implied).is_none_or(|claimed| claimed > alignment) {
        rewriter.set(op, alignment_slot, alignment);
    }
}
