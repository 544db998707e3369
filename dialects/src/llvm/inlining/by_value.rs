//! `llvm.byval` parameters: the callee gets a pointer to a copy, which the call makes.

use isopass_ir::{Attr, Body, Context, InlinedCall, InsertPoint, Rewriter, StackBytes, Type, Value};

use super::callee_of;
use super::frame::{bytes_of, entry_of_frame};
use crate::dlti::{DataLayout, LayoutSpec, natural_spec};
use crate::llvm::{
    Alloca, Cast, Func, GetElementPtr, MemIntrinsic, Memcpy, ModRef, PtrToInt, Zero, integer, pointer_type,
};

/// The number of each such parameter, and the type that it points to.
pub(super) fn parameters(function: Func<'_>) -> impl Iterator<Item = (usize, Type)> {
    let pointee = move |number| function.ctx().as_type(function.parameter_attr(number, "llvm.byval")?);
    (0..function.signature().params().len()).filter_map(move |number| Some((number, pointee(number)?)))
}

pub(super) fn copied_bytes(function: Func<'_>) -> StackBytes {
    let layout = DataLayout::new(function.ctx(), None);
    parameters(function).fold(StackBytes::NONE, |sum, (_, ty)| sum + bytes_of(&layout, ty, 1))
}

/// Whether the copies have a place where no loop repeats their allocation.
pub(super) fn can_copy(body: &Body, site: InlinedCall<'_>) -> bool {
    parameters(callee_of(site)).next().is_none() || entry_of_frame(body, site.op).is_some()
}

pub(super) fn copy_arguments(rewriter: &mut Rewriter<'_>, site: InlinedCall<'_>, arguments: &mut [Value]) {
    let (ctx, callee) = (site.callee.ctx(), callee_of(site));
    for (number, ty) in parameters(callee) {
        let spec = site.table_attrs.iter().map(|entry| entry.1).find(|&value| LayoutSpec::is(ctx, value));
        let (size, least_alignment) = measure(ctx, spec, ty);
        let requested = callee.parameter_attr(number, "llvm.align").and_then(|it| ctx.as_int(it)?.to_u64());
        let alignment = requested.unwrap_or(1).max(least_alignment);
        let can_share = only_reads(callee)
            && (alignment == least_alignment || try_to_align(rewriter, spec, arguments[number], alignment));
        if !can_share {
            arguments[number] = copy(rewriter, site, arguments[number], (ty, size, alignment));
        }
    }
}

/// The size of a type, if that is certain, and its alignment.
fn measure(ctx: &Context, spec: Option<Attr>, ty: Type) -> (Option<u64>, u64) {
    let layouts = [spec, spec.or_else(|| natural_spec(ctx))].map(|spec| DataLayout::new(ctx, spec));
    let size = layouts[0].size(ty).filter(|&size| layouts[1].size(ty) == Some(size));
    (size, layouts.iter().filter_map(|layout| layout.alignment(ty)).max().unwrap_or(1))
}

/// If it wrote any memory, that might be the original, which the copy would not show.
fn only_reads(function: Func<'_>) -> bool {
    let writes = |access| access & ModRef::Write as u64 != 0;
    function.memory_effects().is_some_and(|effects| !writes(effects.arg_mem()) && !writes(effects.other()))
}

/// Whether the pointer has this alignment. An allocation is given it, unless the stack would need realigning for that.
fn try_to_align(body: &mut Body, spec: Option<Attr>, pointer: Value, alignment: u64) -> bool {
    let Some(alloca) = Alloca::defining(body, pointer) else {
        return promised_alignment(body, pointer).is_some_and(|known| known >= alignment);
    };
    let (op, known) = (alloca.op, alloca.alignment().unwrap_or(1));
    if known >= alignment {
        return true;
    }
    let layout = DataLayout::new(body.ctx(), spec);
    let is_free = layout.stack_alignment().is_none_or(|natural| alignment <= natural || known > natural);
    // With no alignment of its own it has that of its type, which must not get lower.
    let implied = alloca.alignment().is_none().then(|| measure(body.ctx(), spec, alloca.elem_type()).1);
    if is_free {
        body.set(op, Alloca::ALIGNMENT, alignment.max(implied.unwrap_or(1)));
    }
    is_free
}

/// The `llvm.align` of a function's parameter.
fn promised_alignment(body: &Body, pointer: Value) -> Option<u64> {
    let block = body.value_block(pointer).filter(|_| body.defining_op(pointer).is_none())?;
    let function = Func::around(body, body.first_op(block)?)?;
    let number = body.args(function.entry()?).iter().position(|&parameter| parameter == pointer)?;
    body.ctx().as_int(function.parameter_attr(number, "llvm.align")?)?.to_u64()
}

fn copy(
    rewriter: &mut Rewriter<'_>,
    site: InlinedCall<'_>,
    original: Value,
    (ty, size, alignment): (Type, Option<u64>, u64),
) -> Value {
    let (entry, pointer) =
        (entry_of_frame(rewriter, site.op).expect("the call suits"), rewriter.ty(original));
    let first = rewriter.first_op(entry).expect("the call lies in or behind the block");
    let mut start = rewriter.at(InsertPoint::Before(first));
    let one = integer(&mut start, Type::I64, 1);
    let memory = Alloca::build(&mut start, one, ty).set(Alloca::ALIGNMENT, alignment).result(pointer).value();
    let size = match size {
        Some(size) => integer(rewriter, Type::I64, size.cast_signed()),
        None => size_on_target(rewriter, ty),
    };
    MemIntrinsic::build(rewriter, Memcpy::KEY, memory, false).operands([original, size]).finish();
    memory
}

/// The address of the second element of an array at zero.
fn size_on_target(rewriter: &mut Rewriter<'_>, ty: Type) -> Value {
    let pointer = pointer_type(rewriter.ctx());
    let null = Zero::build(rewriter).result(pointer).value();
    let second = GetElementPtr::with_indices(rewriter, null, ty, &[1.into()]).value();
    Cast::build(rewriter, PtrToInt::KEY, second).result(Type::I64).value()
}
