//! `llvm.alloca` as a slot.

use std::ops::Range;

use isopass_ir::{Body, Context, Op, Rewriter, SlotAllocation, SlotScope, Type, Value};

use super::addresses::constant_indices;
use super::shapes::{Shape, alignment_at, is_aggregate};
use crate::llvm::{
    Alloca, ArrayType, DbgDeclare, GetElementPtr, Lifetime, Load, Store, StructType, Undef, member_type,
};

/// Only the first element of an allocation is ever a slot, so their number does not matter.
pub(in crate::llvm) const ALLOCA: SlotAllocation = SlotAllocation {
    value_type: |body, op| Some(Alloca::new(body, op).elem_type()),
    undefined: |rewriter, ty| Undef::build(rewriter).result(ty).value(),
    extent,
    allocate_part,
};

/// Offsets up to this fit the constant index of an `llvm.getelementptr`.
const MOST_BYTES: u64 = 1 << 27;

fn extent(body: &Body, op: Op, scope: &SlotScope<'_>) -> Option<(Type, u64)> {
    let alloca = Alloca::new(body, op);
    let ty = Some(alloca.elem_type()).filter(|&ty| is_aggregate(body.ctx(), ty))?;
    let shape = Shape::of(body.ctx(), scope, ty).filter(|shape| shape.size <= MOST_BYTES)?;
    (shape.is_certain || is_used_by_members(body, alloca.res(), ty)).then_some((ty, shape.size))
}

/// Whether each user picks members by their numbers, and so means the same under any layout.
fn is_used_by_members(body: &Body, address: Value, ty: Type) -> bool {
    let ctx = body.ctx();
    let mut addresses = vec![(address, ty)];
    while let Some((address, ty)) = addresses.pop() {
        // The type holds no struct that holds itself, for it has a size.
        let starts_with = |wanted| {
            std::iter::successors(Some(ty), |&outer| member_type(ctx, outer, 0)).any(|first| first == wanted)
        };
        for op in body.users(address) {
            let fits = if let Some(step) = GetElementPtr::of(body, op) {
                let member = constant_indices(step).and_then(|indices| match &indices[..] {
                    [0, path @ ..] if starts_with(step.elem_type()) => {
                        path.iter().try_fold(step.elem_type(), |outer, &index| member_type(ctx, outer, index))
                    }
                    _ => None,
                });
                member.map(|member| addresses.push((step.res(), member))).is_some()
            } else {
                let moved =
                    Load::of(body, op).map(Load::res).or_else(|| Store::of(body, op).map(Store::value));
                moved.is_some_and(|value| starts_with(body.ty(value)))
                    || Lifetime::of(body, op).is_some()
                    || body.is(op, DbgDeclare::KEY)
            };
            if !fits {
                return false;
            }
        }
    }
    true
}

fn allocate_part(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    range: Range<u64>,
    accessed_as: Option<Type>,
    scope: &SlotScope<'_>,
) -> Value {
    let (ctx, whole) = (rewriter.ctx(), Alloca::new(rewriter, op));
    let ty = accessed_as.or_else(|| member_at(ctx, scope, whole.elem_type(), &range));
    let ty = ty.unwrap_or_else(|| match range.end - range.start {
        len @ (1 | 2 | 4 | 8) => ctx.int_type(len as u32 * 8),
        len => ArrayType::get(ctx, len, Type::I8),
    });
    let needed = Shape::of(ctx, scope, ty).map_or(1, |shape| shape.alignment);
    let had = alignment_at(alignment_of(whole, scope), range.start);
    let alignment = (whole.alignment().is_some() || had > needed).then_some(had.max(needed));
    let (count, pointer) = (whole.array_size(), rewriter.ty(whole.res()));
    Alloca::build(rewriter, count, ty).set(Alloca::ALIGNMENT, alignment).result(pointer).value()
}

pub(super) fn alignment_of(alloca: Alloca<'_>, scope: &SlotScope<'_>) -> u64 {
    let natural = || Shape::of(alloca.ctx(), scope, alloca.elem_type()).map_or(1, |shape| shape.alignment);
    alloca.alignment().filter(|&alignment| alignment > 0).unwrap_or_else(natural)
}

/// The innermost member that is just these bytes, and keeps all of them.
fn member_at(ctx: &Context, scope: &SlotScope<'_>, mut ty: Type, range: &Range<u64>) -> Option<Type> {
    let (mut start, len, mut found) = (range.start, range.end - range.start, None);
    loop {
        let shape = Shape::of(ctx, scope, ty)?;
        if start == 0 && shape.size == len && shape.is_dense {
            found = Some(ty);
        }
        if shape.size < start + len {
            return found;
        } else if let Some(array) = ArrayType::of(ctx, ty) {
            ty = array.element();
            start %= Shape::of(ctx, scope, ty)?.stride;
        } else if let Some(record) = StructType::of(ctx, ty) {
            let field = shape.offsets.partition_point(|&offset| offset <= start) - 1;
            (ty, start) = (record.fields()[field], start - shape.offsets[field]);
        } else {
            return found;
        }
    }
}
