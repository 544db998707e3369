//! The ops that derive an address or only mark memory, and the addresses within the parts of a slot.

use std::rc::Rc;

use isopass_ir::{Body, Mixed, Rewriter, Slot, SlotPart, SlotReach, SlotRole, SlotUser, Type, Use, Value};
use smallvec::SmallVec;

use super::allocation::alignment_of;
use super::shapes::{Shape, alignment_at};
use crate::llvm::{
    Alloca, ArrayType, GetElementPtr, InvariantEnd, InvariantStart, StructType, constant_integer,
};

pub(in crate::llvm) const ALIAS: SlotUser =
    SlotUser { role: |_, _, _| Some(SlotRole::Alias), reach: |_, _, _| Some(SlotReach::Offset(0)) };

pub(in crate::llvm) const MARKER: SlotUser =
    SlotUser { role: |_, _, _| Some(SlotRole::Marker), reach: |_, _, _| Some(SlotReach::Marker) };

/// Its result is no address, but goes with its users as an alias does.
pub(in crate::llvm) const INVARIANT_START: SlotUser = SlotUser {
    role: |body, at, _| is_only_ended(body, at).then_some(SlotRole::Alias),
    reach: |body, at, _| is_only_ended(body, at).then_some(SlotReach::Offset(0)),
};

pub(in crate::llvm) const ELEMENT_POINTER: SlotUser = SlotUser {
    role: |body, at, _| {
        let indices = constant_indices(GetElementPtr::new(body, at.op))?;
        indices.iter().all(|&index| index == 0).then_some(SlotRole::Alias)
    },
    reach: |body, at, slot| offset_of(GetElementPtr::new(body, at.op), slot).map(SlotReach::Offset),
};

fn is_only_ended(body: &Body, at: Use) -> bool {
    body.users(InvariantStart::new(body, at.op).res()).all(|user| body.is(user, InvariantEnd::KEY))
}

pub(super) fn constant_indices(step: GetElementPtr<'_>) -> Option<SmallVec<[i64; 4]>> {
    let constant = |index: Mixed| match index.value() {
        Some(value) => constant_integer(step.body, value)?.to_i64(),
        None => Some(index.number()),
    };
    step.indices().map(constant).collect()
}

/// The shape of a type through which a slot is used. In a slot whose own shape is not certain, all users pick its
/// members, so any one layout serves.
pub(super) fn shape_in(body: &Body, slot: Slot<'_>, ty: Type) -> Option<Rc<Shape>> {
    let shape = |ty| Shape::of(body.ctx(), slot.scope, ty);
    shape(ty).filter(|it| it.is_certain || shape(slot.ty).is_some_and(|whole| !whole.is_certain))
}

fn offset_of(step: GetElementPtr<'_>, slot: Slot<'_>) -> Option<i64> {
    let (ctx, mut ty, mut offset) = (step.ctx(), step.elem_type(), 0_i64);
    for (place, index) in constant_indices(step)?.into_iter().enumerate() {
        let distance = match StructType::of(ctx, ty).filter(|_| place > 0) {
            Some(record) => {
                let field = usize::try_from(index).ok()?;
                let distance = *shape_in(step.body, slot, ty)?.offsets.get(field)?;
                ty = record.fields()[field];
                i64::try_from(distance).ok()?
            }
            None => {
                if place > 0 {
                    ty = ArrayType::of(ctx, ty).map(|it| it.element()).or(ctx.element_type(ty))?;
                }
                index.checked_mul(shape_in(step.body, slot, ty)?.stride.try_into().ok()?)?
            }
        };
        offset = offset.checked_add(distance)?;
    }
    Some(offset)
}

/// The address so many bytes further on.
pub(super) fn advance(rewriter: &mut Rewriter<'_>, address: Value, bytes: u64) -> Value {
    match bytes {
        0 => address,
        _ => GetElementPtr::with_indices(rewriter, address, Type::I8, &[bytes.cast_signed().into()]).value(),
    }
}

/// The new address of what lay at `place` in the slot, and its alignment.
pub(super) fn address_in(
    rewriter: &mut Rewriter<'_>,
    part: &SlotPart,
    place: u64,
    slot: Slot<'_>,
) -> (Value, u64) {
    let offset = place - part.range.start;
    let alignment = Alloca::defining(rewriter, part.address).map_or(1, |it| alignment_of(it, slot.scope));
    (advance(rewriter, part.address, offset), alignment_at(alignment, offset))
}
