//! The types of buffers.

use isopass_dialects::memref::Ranked;
use isopass_dialects::tensor;
use isopass_ir::{Attr, AttrKind, Body, Context, DYNAMIC, Shape, Type, TypeKind, Value};

use super::Layout;

pub(super) fn is_tensor(body: &Body, value: Value) -> bool {
    tensor::is_tensor(body.ctx(), body.ty(value))
}

/// The memref with the shape and the elements of a tensor or a memref.
pub(super) fn buffer_type(ctx: &Context, like: Type, layout: Layout, memory_space: Option<Attr>) -> Type {
    let element = ctx.element_type(like).expect("the type is shaped");
    let Some(shape) = ctx.shape(like) else {
        return ctx.intern_type(TypeKind::UnrankedMemRef { element, memory_space });
    };
    let any_strides =
        || AttrKind::Strided { strides: Shape::from_elem(DYNAMIC, shape.len()), offset: DYNAMIC };
    let layout = (layout != Layout::Identity).then(|| ctx.intern_attr(any_strides()));
    Ranked { shape, element, layout, memory_space }.intern(ctx)
}

pub(super) fn memory_space(ctx: &Context, buffer: Type) -> Option<Attr> {
    match *ctx.type_kind(buffer) {
        TypeKind::MemRef { memory_space, .. } | TypeKind::UnrankedMemRef { memory_space, .. } => memory_space,
        _ => None,
    }
}

/// The type of a buffer with another layout.
pub(super) fn with_layout(ctx: &Context, buffer: Type, layout: Layout) -> Type {
    buffer_type(ctx, buffer, layout, memory_space(ctx, buffer))
}

/// The type of a buffer, knowing as much of its sizes as a tensor type does.
pub(super) fn with_shape_of(ctx: &Context, buffer: Type, tensor: Type) -> Type {
    match Ranked::new(ctx, buffer).zip(ctx.shape(tensor)) {
        Some((ranked, shape)) => Ranked { shape, ..ranked }.intern(ctx),
        None => buffer_type(ctx, tensor, Layout::FullyDynamic, memory_space(ctx, buffer)),
    }
}

pub(super) fn has_identity_layout(ctx: &Context, buffer: Type) -> bool {
    Ranked::new(ctx, buffer).is_some_and(|ranked| ranked.layout.is_none())
}

/// A type that fits all of some buffers of one shape, unless there are none.
pub(super) fn common_type(ctx: &Context, mut buffers: impl Iterator<Item = Type>) -> Option<Type> {
    let first = buffers.next()?;
    Some(if buffers.all(|other| other == first) {
        first
    } else {
        with_layout(ctx, first, Layout::FullyDynamic)
    })
}

/// Checks that a memref can hold the elements of a tensor.
pub(super) fn check_elements(ctx: &Context, tensor: Type) -> Result<(), String> {
    let element = ctx.element_type(tensor).expect("the type is shaped");
    let outcome = TypeKind::UnrankedMemRef { element, memory_space: None }.check(ctx);
    outcome
        .map_err(|_| format!("has a tensor of '{}', which no memref can hold", ctx.type_to_string(element)))
}
