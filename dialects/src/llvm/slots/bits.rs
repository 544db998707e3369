//! Reading and writing the start of a slot as another type than it holds.

use isopass_ir::def::OpKey;
use isopass_ir::num::Int;
use isopass_ir::{Context, Rewriter, SlotScope, Type, Value};

use super::shapes::{Shape, is_big_endian};
use crate::llvm::{
    And, Bitcast, Cast, Constant, Freeze, IntBinary, IntToPtr, LShr, Or, PointerType, PtrToInt, Shl, Trunc,
    VectorShape, ZExt, is_compatible_outer_type, pointer_type,
};

/// No target has a register that is wider, in bytes.
const WIDEST: u64 = 256;

/// The width of the integer that has the same bytes as a value of this type, if casts lead there and back.
pub(super) fn width_of(ctx: &Context, scope: &SlotScope<'_>, ty: Type) -> Option<u32> {
    let scalar = ctx.scalar_type(ty);
    let is_number = ctx.is_signless_int(scalar) || ctx.float_format(scalar).is_some();
    let can_cast = ty == pointer_type(ctx) || (is_number && is_compatible_outer_type(ctx, ty));
    let shape = can_cast.then(|| Shape::of(ctx, scope, ty))??;
    (shape.is_dense && (1..=WIDEST).contains(&shape.size)).then_some(shape.size as u32 * 8)
}

/// What a load of `ty` gives, where memory holds `whole`. Both types have a [width](width_of).
pub(super) fn extract(rewriter: &mut Rewriter<'_>, scope: &SlotScope<'_>, whole: Value, ty: Type) -> Value {
    let [wide, narrow] = widths(rewriter.ctx(), scope, [rewriter.ty(whole), ty]);
    if wide == narrow {
        return reinterpret(rewriter, whole, ty);
    }
    let mut bits = to_integer(rewriter, whole, wide);
    if is_big_endian(rewriter.ctx(), scope) {
        bits = with_constant(rewriter, LShr::KEY, bits, Int::from_u64(wide, (wide - narrow).into()));
    }
    let integer = rewriter.ctx().int_type(narrow);
    let bits = cast(rewriter, Trunc::KEY, bits, integer);
    reinterpret(rewriter, bits, ty)
}

/// What memory that held `whole` holds after a store of the narrower `part`.
pub(super) fn insert(rewriter: &mut Rewriter<'_>, scope: &SlotScope<'_>, whole: Value, part: Value) -> Value {
    let ty = rewriter.ty(whole);
    let [wide, narrow] = widths(rewriter.ctx(), scope, [ty, rewriter.ty(part)]);
    let (bits, integer) = (to_integer(rewriter, part, narrow), rewriter.ctx().int_type(wide));
    let (mut bits, mut covered) =
        (cast(rewriter, ZExt::KEY, bits, integer), Int::all_ones(narrow).zext(wide));
    if is_big_endian(rewriter.ctx(), scope) {
        bits = with_constant(rewriter, Shl::KEY, bits, Int::from_u64(wide, (wide - narrow).into()));
        covered = covered.shl(wide - narrow);
    }
    // In memory, the new bytes would not catch poison from the old ones.
    let old = to_integer(rewriter, whole, wide);
    let old = Freeze::build(rewriter, old).value();
    let kept = with_constant(rewriter, And::KEY, old, covered.not());
    let merged = IntBinary::build(rewriter, Or::KEY, kept, bits).value();
    reinterpret(rewriter, merged, ty)
}

/// The same bytes as another type of the same width.
pub(super) fn reinterpret(rewriter: &mut Rewriter<'_>, mut value: Value, to: Type) -> Value {
    let (ctx, from) = (rewriter.ctx(), rewriter.ty(value));
    if from == to {
        return value;
    }
    let as_integer = |ty| {
        let lanes = VectorShape::of(ctx, ty).map_or(1, |vector| vector.len as u32);
        ctx.storage_width(ctx.scalar_type(ty)).map(|width| ctx.int_type(width * lanes))
    };
    let (from_pointer, to_pointer) = (PointerType::is(ctx, from), PointerType::is(ctx, to));
    let integer = as_integer(from).or(as_integer(to)).unwrap_or(to);
    if VectorShape::of(ctx, from).is_some() {
        // A cast would spread the poison of one lane over the others.
        value = Freeze::build(rewriter, value).value();
    }
    if from_pointer {
        value = cast(rewriter, PtrToInt::KEY, value, integer);
    }
    if !to_pointer {
        return cast(rewriter, Bitcast::KEY, value, to);
    }
    value = cast(rewriter, Bitcast::KEY, value, integer);
    cast(rewriter, IntToPtr::KEY, value, to)
}

/// An op on an integer and a constant of its width.
pub(super) fn with_constant(rewriter: &mut Rewriter<'_>, key: OpKey, value: Value, number: Int) -> Value {
    let number = constant(rewriter, number);
    IntBinary::build(rewriter, key, value, number).value()
}

pub(super) fn constant(rewriter: &mut Rewriter<'_>, number: Int) -> Value {
    let ty = rewriter.ctx().int_type(number.width());
    let attr = rewriter.ctx().int_attr(ty, number);
    Constant::build(rewriter, attr).result(ty).value()
}

pub(super) fn cast(rewriter: &mut Rewriter<'_>, key: OpKey, value: Value, to: Type) -> Value {
    if rewriter.ty(value) == to { value } else { Cast::build(rewriter, key, value).result(to).value() }
}

fn to_integer(rewriter: &mut Rewriter<'_>, value: Value, width: u32) -> Value {
    let integer = rewriter.ctx().int_type(width);
    reinterpret(rewriter, value, integer)
}

fn widths(ctx: &Context, scope: &SlotScope<'_>, types: [Type; 2]) -> [u32; 2] {
    types.map(|ty| width_of(ctx, scope, ty).expect("the access was accepted"))
}
