//! How types lie in memory, as far as that can be relied on.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;
use isopass_ir::limits::with_stack;
use isopass_ir::{Attr, Context, SlotScope, Type, TypeKind};

use crate::dlti::{DataLayout, LayoutSpec, natural_spec};
use crate::llvm::{ArrayType, StructType, VectorShape};

/// The layout of one type, in bytes.
pub(super) struct Shape {
    pub(super) size: u64,
    pub(super) stride: u64,
    pub(super) alignment: u64,
    /// Those of a struct's fields.
    pub(super) offsets: Vec<u64>,
    /// Whether a value keeps every bit of its bytes. One with padding does not.
    pub(super) is_dense: bool,
    /// False where the module has no data layout, and the usual targets do not agree with the default one.
    pub(super) is_certain: bool,
}

#[derive(Default)]
struct Known {
    shapes: RefCell<HashMap<Type, Option<Rc<Shape>>>>,
    natural_spec: OnceCell<Option<Attr>>,
}

pub(super) fn is_aggregate(ctx: &Context, ty: Type) -> bool {
    StructType::is(ctx, ty) || ArrayType::is(ctx, ty)
}

pub(super) fn is_big_endian(ctx: &Context, scope: &SlotScope<'_>) -> bool {
    DataLayout::new(ctx, spec(ctx, scope)).is_big_endian()
}

/// The alignment of an address that lies `offset` bytes behind one with this alignment.
pub(super) fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment.max(1) | offset).trailing_zeros()
}

fn spec(ctx: &Context, scope: &SlotScope<'_>) -> Option<Attr> {
    scope.table_attrs().iter().map(|entry| entry.1).find(|&value| LayoutSpec::is(ctx, value))
}

impl Shape {
    /// That of a type with a fixed size.
    pub(super) fn of(ctx: &Context, scope: &SlotScope<'_>, ty: Type) -> Option<Rc<Self>> {
        let known = scope.memo::<Known>();
        if let Some(shape) = known.shapes.borrow().get(&ty) {
            return shape.clone();
        }
        let shape = with_stack(|| Self::measure(ctx, scope, &known, ty)).map(Rc::new);
        known.shapes.borrow_mut().insert(ty, shape.clone());
        shape
    }

    fn measure(ctx: &Context, scope: &SlotScope<'_>, known: &Known, ty: Type) -> Option<Self> {
        let given = spec(ctx, scope);
        let layout =
            DataLayout::new(ctx, given.or_else(|| *known.natural_spec.get_or_init(|| natural_spec(ctx))));
        let (size, stride, offsets) = (layout.size(ty)?, layout.stride(ty)?, layout.field_offsets(ty));
        let mut is_certain = given.is_some() || {
            let default = DataLayout::new(ctx, None);
            default.stride(ty) == Some(stride) && default.field_offsets(ty) == offsets
        };
        let members: Vec<(Type, u64)> = match ctx.type_kind(ty) {
            // MLIR rounds up the sizes of other vectors, and LLVM does not.
            TypeKind::Vector { .. } => {
                let vector = VectorShape::of(ctx, ty)?;
                let lane_bits = layout.size_in_bits(vector.element)?;
                let is_regular = lane_bits >= 8 && (lane_bits * vector.len.cast_unsigned()).is_power_of_two();
                is_regular.then(|| vec![(vector.element, vector.len.cast_unsigned())])?
            }
            _ if let Some(array) = ArrayType::of(ctx, ty) => vec![(array.element(), array.len())],
            _ => {
                StructType::of(ctx, ty).into_iter().flat_map(StructType::fields).map(|&it| (it, 1)).collect()
            }
        };
        let mut dense_bytes = if members.is_empty() { layout.size_in_bits(ty)? / 8 } else { 0 };
        for (member, count) in members {
            let member = Self::of(ctx, scope, member)?;
            is_certain &= member.is_certain;
            dense_bytes += if member.is_dense { member.size * count } else { 0 };
        }
        let (alignment, offsets) = (layout.alignment(ty)?, offsets.unwrap_or_default());
        Some(Self { size, stride, alignment, offsets, is_dense: dense_bytes == size, is_certain })
    }
}
