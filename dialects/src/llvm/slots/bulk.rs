//! Copies and fills of a constant length.

use isopass_ir::num::Int;
use isopass_ir::{
    Attr, Body, Context, Op, Rewriter, Slot, SlotPart, SlotReach, SlotRole, SlotUser, Type, Use, Value,
};

use super::addresses::{address_in, advance};
use super::bits::{cast, constant, reinterpret, width_of, with_constant};
use super::shapes::{Shape, alignment_at};
use crate::llvm::{
    Load, MemFill, MemIntrinsic, MemTransfer, Memcpy, MemcpyInline, MemsetInline, Mul, Store, ZExt, Zero,
    constant_integer, integer,
};

pub(in crate::llvm) const BULK: SlotUser = SlotUser { role, reach };

/// LLVM makes an instruction for each member of an aggregate that is loaded or stored, so larger ones stay in memory.
const MOST_BYTES_IN_A_VALUE: u64 = 256;
const ALIGN: &str = "llvm.align";
/// The operand for the length, in each op that has one.
const LEN: usize = Memcpy::LEN;

fn role(body: &Body, at: Use, slot: Slot<'_>) -> Option<SlotRole> {
    let len = match length(body, at.op)? {
        0 => return Some(SlotRole::Marker),
        len => len,
    };
    let shape = Shape::of(body.ctx(), slot.scope, slot.ty)?;
    if !shape.is_certain || shape.size != len || len > MOST_BYTES_IN_A_VALUE {
        return None;
    }
    match MemFill::of(body, at.op) {
        Some(fill) if fills_with_zeros(fill) && body.ctx().int_width(slot.ty).is_none() => {
            Some(SlotRole::Write(|rewriter, _, slot| Zero::build(rewriter).result(slot.ty).value()))
        }
        Some(_) => width_of(body.ctx(), slot.scope, slot.ty).map(|_| SlotRole::Write(repeat_byte)),
        None if at.index == MemIntrinsic::DST => Some(SlotRole::Write(load_source)),
        // A union may keep data in what its type calls padding.
        None => shape.is_dense.then_some(SlotRole::Read(store_to_destination)),
    }
}

fn reach(body: &Body, at: Use, _: Slot<'_>) -> Option<SlotReach> {
    Some(match length(body, at.op)? {
        0 => SlotReach::Marker,
        len => SlotReach::Bulk { len, reads: at.index != MemIntrinsic::DST, redirect },
    })
}

/// The number of bytes, if it is a constant and the op is not volatile.
fn length(body: &Body, op: Op) -> Option<u64> {
    let len = match length_property(body, op) {
        Some(slot) => body.ctx().as_int(body.prop(op, slot)?)?.to_u64(),
        None => constant_integer(body, body.operand(op, LEN))?.to_u64(),
    };
    len.filter(|_| !MemIntrinsic::new(body, op).is_volatile())
}

fn length_property(body: &Body, op: Op) -> Option<usize> {
    let inline = [(MemcpyInline::KEY, MemcpyInline::LEN), (MemsetInline::KEY, MemsetInline::LEN)];
    inline.into_iter().find(|&(key, _)| body.is(op, key)).map(|(_, slot)| slot)
}

fn fills_with_zeros(fill: MemFill<'_>) -> bool {
    constant_integer(fill.body, fill.val()).is_some_and(|byte| byte.is_zero())
}

fn repeat_byte(rewriter: &mut Rewriter<'_>, op: Op, slot: Slot<'_>) -> Value {
    let width = width_of(rewriter.ctx(), slot.scope, slot.ty).expect("the fill was accepted");
    let (byte, ones) =
        (MemFill::new(rewriter, op).val(), Int::from_le_bytes(width, &vec![1; width as usize / 8]));
    let bits = match constant_integer(rewriter, byte) {
        Some(byte) => constant(rewriter, byte.zext_or_trunc(width).mul(&ones)),
        None if width == 8 => byte,
        None => {
            let integer = rewriter.ctx().int_type(width);
            let wide = cast(rewriter, ZExt::KEY, byte, integer);
            with_constant(rewriter, Mul::KEY, wide, ones)
        }
    };
    reinterpret(rewriter, bits, slot.ty)
}

fn load_source(rewriter: &mut Rewriter<'_>, op: Op, slot: Slot<'_>) -> Value {
    let source = MemTransfer::new(rewriter, op).src();
    let alignment = claimed_alignment(rewriter, op, MemTransfer::SRC).unwrap_or(1);
    Load::build(rewriter, source).set(Load::ALIGNMENT, alignment).result(slot.ty).value()
}

fn store_to_destination(rewriter: &mut Rewriter<'_>, op: Op, value: Value, _: Slot<'_>) {
    let destination = MemIntrinsic::new(rewriter, op).dst();
    let alignment = claimed_alignment(rewriter, op, MemIntrinsic::DST).unwrap_or(1);
    Store::build(rewriter, value, destination).set(Store::ALIGNMENT, alignment).finish();
    rewriter.erase_op(op);
}

fn claimed_alignment(body: &Body, op: Op, operand: usize) -> Option<u64> {
    let ctx = body.ctx();
    let attrs = ctx.as_dict(*MemIntrinsic::new(body, op).arg_attrs()?.get(operand)?)?;
    ctx.as_int(ctx.find_entry(attrs, ALIGN)?)?.to_u64().filter(|bytes| bytes.is_power_of_two())
}

/// Makes a shorter op of the same kind for each part.
fn redirect(
    rewriter: &mut Rewriter<'_>,
    Use { op, index }: Use,
    start: u64,
    parts: &[SlotPart],
    slot: Slot<'_>,
) {
    let (ctx, end) = (rewriter.ctx().clone(), start + length(rewriter, op).expect("the op was accepted"));
    let pointers = if MemFill::of(rewriter, op).is_some() { 1 } else { 2 };
    for part in parts {
        let (from, to) = (part.range.start.max(start), part.range.end.min(end));
        let mut spec = rewriter.spec_of(op);
        let mut attrs = vec![ctx.dict_attr(&[]); spec.operands.len()];
        for (pointer, attrs) in attrs.iter_mut().enumerate().take(pointers) {
            let claimed = claimed_alignment(rewriter, op, pointer);
            let (address, alignment) = if pointer == index {
                let (address, alignment) = address_in(rewriter, part, from, slot);
                (address, claimed.map(|_| alignment))
            } else {
                let address = advance(rewriter, spec.operands[pointer], from - start);
                (address, claimed.map(|claimed| alignment_at(claimed, from - start)))
            };
            (spec.operands[pointer], *attrs) = (address, alignment_attrs(&ctx, alignment));
        }
        let len = (to - from).cast_signed();
        match length_property(rewriter, op) {
            Some(property) => {
                let ty = spec.prop(property).and_then(|old| ctx.attr_type(old)).unwrap_or(Type::I64);
                spec.set_prop(property, ctx.i64_attr(ty, len));
            }
            None => {
                let ty = rewriter.ty(spec.operands[LEN]);
                spec.operands[LEN] = integer(rewriter, ty, len);
            }
        }
        // The other attributes of the pointers, and the type for alias analysis, were about the whole range.
        let attrs = spec.prop(MemIntrinsic::ARG_ATTRS).map(|_| ctx.array_attr(&attrs));
        spec.set(&ctx, MemIntrinsic::ARG_ATTRS, attrs);
        spec.set(&ctx, MemIntrinsic::TBAA, None::<Attr>);
        rewriter.add(&spec);
    }
    rewriter.erase_op(op);
}

fn alignment_attrs(ctx: &Context, alignment: Option<u64>) -> Attr {
    let entry = alignment.map(|bytes| (ctx.ident(ALIGN), ctx.i64_attr(Type::I64, bytes.cast_signed())));
    ctx.dict_attr(entry.as_slice())
}
