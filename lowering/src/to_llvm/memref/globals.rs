//! Global buffers.

use isopass_dialects::llvm::{self, Linkage, PointerType};
use isopass_dialects::memref;
use isopass_ir::{Attr, Context, DenseElements, InsertPoint, MatchResult, Op, TypeKind, Visibility, ensure};
use isopass_passes::conversion::Converter;
use smallvec::smallvec;

use crate::to_llvm::types::arrays_of;
use crate::to_llvm::{Fields, LlvmTypes, emit, library};

/// Stands for the allocated pointer of a global, so that a wrong `dealloc` fails in a way that is easy to recognise.
const NOT_ALLOCATED: i64 = 0xdead_beef;

pub(super) fn convert_global(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let (ctx, global) = (cx.ctx(), memref::Global::new(cx, op));
    let layout = types.ranked(ctx, global.r#type())?;
    ensure(layout.is_row_major, "its memref has a layout")?;
    let ty = arrays_of(ctx, &layout.shape, layout.element);
    let linkage = if cx.visibility(op) == Visibility::Public { Linkage::External } else { Linkage::Private };
    let address_space = PointerType::of(ctx, layout.pointer).map_or(0, |pointer| pointer.address_space());
    let is_uninitialized = global.initial_value() == Some(Attr::UNIT);

    let mut spec = library::global_spec(ctx, global.sym_name(), ty, linkage, cx.loc(op));
    spec.set(ctx, llvm::Global::CONSTANT, global.constant());
    spec.set(ctx, llvm::Global::ALIGNMENT, global.alignment());
    spec.set(ctx, llvm::Global::ADDR_SPACE, u64::from(address_space));
    if let Some(elements) = global.initial_value().filter(|_| !is_uninitialized) {
        let value = if layout.shape.is_empty() { only_element(ctx, elements) } else { Some(elements) };
        spec.set_prop(llvm::Global::VALUE, value.ok_or("its initial value is not a number")?);
    }
    let initializer = cx.new_region();
    spec.regions.push(initializer);
    cx.add(&spec);
    cx.erase_op(op);
    if is_uninitialized {
        let block = cx.add_block(initializer);
        cx.set_point(InsertPoint::End(block));
        let undefined = llvm::Undef::build(cx).result(ty).value();
        llvm::Return::build(cx, Some(undefined)).finish();
    }
    Ok(())
}

/// The number in a tensor of rank 0. A complex one is an array of its parts.
fn only_element(ctx: &Context, elements: Attr) -> Option<Attr> {
    let dense = ctx.as_dense(elements)?;
    let TypeKind::Complex(part) = *ctx.type_kind(ctx.element_type(dense.ty())?) else {
        return dense.element(ctx, 0);
    };
    let pair = ctx.intern_type(TypeKind::Tensor { shape: smallvec![2], element: part, encoding: None });
    let parts = DenseElements::from_bytes(ctx, pair, dense.bytes()?.to_vec())?;
    Some(ctx.array_attr(&[parts.element(ctx, 0)?, parts.element(ctx, 1)?]))
}

pub(super) fn convert_get_global(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let access = memref::GetGlobal::new(cx, op);
    let name = cx.ctx().as_flat_symbol(access.name()).ok_or("it names no global")?;
    let layout = types.ranked(cx.ctx(), cx.ty(access.result()))?;
    ensure(layout.is_row_major, "its memref has a layout")?;

    let aligned = library::address_of(cx, name, layout.pointer);
    let marker = layout.constant(cx, NOT_ALLOCATED);
    let allocated = emit::cast(cx, llvm::IntToPtr::KEY, marker, layout.pointer);
    let (offset, sizes) = (layout.constant(cx, 0), layout.sizes(cx, &[]));
    let strides = layout.row_major_strides(cx, &sizes);
    let descriptor = Fields { allocated, aligned, offset, sizes, strides }.pack(cx, layout);
    cx.replace_converted(op, &[descriptor]);
    Ok(())
}
