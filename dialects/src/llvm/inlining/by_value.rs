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
        let is_aligned =
            alignment == least_alignment || is_known_aligned(rewriter, arguments[number], alignment);
        if !(only_reads(callee) && is_aligned) {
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

fn is_known_aligned(body: &Body, pointer: Value, alignment: u64) -> bool {
    let known = Alloca::defining(body, pointer).and_then(Alloca::alignment);
    known.is_some_and(|known| known >= alignment)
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
