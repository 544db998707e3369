//! The Rust values that properties are read and written as.

use super::{Body, Op, OpSpec};
use crate::definition::{AttrSyntax, OpName};
use crate::{AffineMap, Attr, AttrKind, Context, Ident, IntegerSet, Shape, Type};

/// A type that a property can be read as.
pub trait FromProp<'c>: Sized {
    /// The value, if the attribute is of the right kind.
    fn from_prop(ctx: &'c Context, attr: Attr) -> Option<Self>;
}

/// A value that a property can be set to.
pub trait IntoProp {
    /// The attribute, or `None` to leave the property out.
    fn into_prop(self, slot: &PropSlot<'_>) -> Option<Attr>;
}

/// The property that is being set. Its definition tells which attribute a number or a name becomes.
pub struct PropSlot<'c> {
    ctx: &'c Context,
    op: OpName,
    slot: usize,
}

impl<'c> PropSlot<'c> {
    /// The context.
    pub fn ctx(&self) -> &'c Context {
        self.ctx
    }

    fn constraint(&self) -> &'c crate::definition::AttrConstraint {
        &self.ctx.op_info(self.op).props()[self.slot].constraint
    }

    fn number(&self, value: i64) -> Attr {
        let layout = self.ctx.op_info(self.op).layout(self.ctx).map(|layout| &layout.props[self.slot]);
        if let Some(id) = layout.and_then(|layout| layout.dialect_enum) {
            return self.ctx.intern_attr(AttrKind::Enum { id, value: value as u64 });
        }
        let ty = match self.constraint().syntax() {
            AttrSyntax::Keyword(_, ty) => *ty,
            _ => layout.and_then(|layout| layout.ty).unwrap_or(Type::I64),
        };
        self.ctx.i64_attr(ty, value)
    }
}

impl Body {
    /// Sets a property from a Rust value.
    #[track_caller]
    pub fn set(&mut self, op: Op, slot: usize, value: impl IntoProp) {
        let attr = value.into_prop(&PropSlot { ctx: self.ctx(), op: self.info(op).id(), slot });
        self.set_prop(op, slot, attr);
    }
}

impl OpSpec {
    /// Sets a property from a Rust value.
    #[inline]
    pub fn set(&mut self, ctx: &Context, slot: usize, value: impl IntoProp) {
        match value.into_prop(&PropSlot { ctx, op: self.name, slot }) {
            Some(attr) => self.set_prop(slot, attr),
            None => self.props.get_mut(slot).into_iter().for_each(|prop| *prop = None),
        }
    }
}

macro_rules! conversions {
    ($($(#[$doc:meta])* $ty:ty: |$ctx:pat_param, $attr:ident| $read:expr, |$value:ident, $slot:pat_param| $write:expr;)*) => {$(
        $(#[$doc])*
        impl<'c> FromProp<'c> for $ty {
            #[inline]
            fn from_prop($ctx: &'c Context, $attr: Attr) -> Option<Self> {
                $read
            }
        }

        impl IntoProp for $ty {
            #[inline]
            fn into_prop(self, $slot: &PropSlot<'_>) -> Option<Attr> {
                let $value = self;
                $write
            }
        }
    )*};
}

conversions! {
    Attr: |_, attr| Some(attr), |attr, _| Some(attr);
    /// A boolean, or whether a unit property is there.
    bool: |_, attr| Some(attr != Attr::FALSE), |value, slot| match slot.constraint().syntax() {
        AttrSyntax::Unit => value.then_some(Attr::UNIT),
        _ => Some(Attr::from_bool(value)),
    };
    i64: |ctx, attr| ctx.as_i64(attr), |value, slot| Some(slot.number(value));
    i32: |ctx, attr| ctx.as_i64(attr)?.try_into().ok(), |value, slot| Some(slot.number(value.into()));
    /// An integer read as unsigned, or the bits of an enumeration.
    u64: |ctx, attr| ctx.as_enum(attr).or_else(|| ctx.as_int(attr)?.to_u64()),
        |value, slot| Some(slot.number(value as i64));
    Type: |ctx, attr| ctx.as_type(attr), |ty, slot| Some(slot.ctx.type_attr(ty));
    /// A string, or a symbol reference with one name.
    Ident: |ctx, attr| ctx.as_string(attr).or_else(|| ctx.as_flat_symbol(attr)), |name, slot| {
        let string = slot.ctx.intern_attr(AttrKind::String { value: name, ty: None });
        Some(if slot.constraint().accepts(slot.ctx, string) { string } else { slot.ctx.symbol_attr(name) })
    };
    /// An `array<i64>`, an `array<i32>` or an array of integers.
    Shape: |ctx, attr| numbers_in(ctx, attr), |numbers, slot| numbers[..].into_prop(slot);
}

fn numbers_in(ctx: &Context, attr: Attr) -> Option<Shape> {
    if let Some(wide) = ctx.as_i64_array(attr) {
        Some(wide.collect())
    } else if let Some(narrow) = ctx.as_i32_array(attr) {
        Some(narrow.map(i64::from).collect())
    } else {
        ctx.as_array(attr)?.iter().map(|&element| ctx.as_i64(element)).collect()
    }
}

impl IntoProp for &[i64] {
    fn into_prop(self, slot: &PropSlot<'_>) -> Option<Attr> {
        let ctx = slot.ctx;
        Some(match slot.constraint().syntax() {
            AttrSyntax::Array(Type::I32) => {
                ctx.i32_array_attr(&self.iter().map(|&number| number as i32).collect::<Vec<_>>())
            }
            AttrSyntax::Array(_) => ctx.i64_array_attr(self),
            _ => match ctx.i64_array_attr(self) {
                dense if slot.constraint().accepts(ctx, dense) => dense,
                _ => ctx.array_attr(
                    &self.iter().map(|&number| ctx.i64_attr(Type::I64, number)).collect::<Vec<_>>(),
                ),
            },
        })
    }
}

impl<'c> FromProp<'c> for &'c [Attr] {
    fn from_prop(ctx: &'c Context, attr: Attr) -> Option<Self> {
        ctx.as_array(attr)
    }
}

impl IntoProp for &[Attr] {
    fn into_prop(self, slot: &PropSlot<'_>) -> Option<Attr> {
        Some(slot.ctx.array_attr(self))
    }
}

impl<T: IntoProp> IntoProp for Option<T> {
    #[inline]
    fn into_prop(self, slot: &PropSlot<'_>) -> Option<Attr> {
        self?.into_prop(slot)
    }
}

impl<'c> FromProp<'c> for &'c AffineMap {
    #[inline]
    fn from_prop(ctx: &'c Context, attr: Attr) -> Option<Self> {
        ctx.as_affine_map(attr)
    }
}

impl IntoProp for &AffineMap {
    fn into_prop(self, slot: &PropSlot<'_>) -> Option<Attr> {
        Some(slot.ctx().affine_map_attr(self.clone()))
    }
}

impl<'c> FromProp<'c> for &'c IntegerSet {
    #[inline]
    fn from_prop(ctx: &'c Context, attr: Attr) -> Option<Self> {
        ctx.as_integer_set(attr)
    }
}

impl IntoProp for &IntegerSet {
    fn into_prop(self, slot: &PropSlot<'_>) -> Option<Attr> {
        Some(slot.ctx().integer_set_attr(self.clone()))
    }
}
