//! Parameters as Rust values.

use super::{ParamDef, ParamKind};
use crate::definition::{AttrConstraint, TypeConstraint};
use crate::{Attr, Ident, Param, Type};

/// A way to look at all the parameters of a type or an attribute.
pub trait ParamView: 'static {
    /// The view itself.
    type At<'c>;

    /// Looks at parameters that fit the definition.
    fn view(params: &[Param]) -> Self::At<'_>;
}

/// The view that is the list of parameters.
#[derive(Clone, Copy, Debug)]
pub struct Untyped;

impl ParamView for Untyped {
    type At<'c> = &'c [Param];

    fn view(params: &[Param]) -> &[Param] {
        params
    }
}

/// A Rust type that a field of [`define_type!`](crate::define_type) or [`define_attr!`](crate::define_attr) may
/// have. A dialect can implement it for its own enums.
pub trait ParamType {
    /// What the accessor gives and the constructor takes: a slice for a `Vec`, and else the type itself.
    type Value<'c>;

    /// The definition of a parameter of this type.
    fn declare(name: &'static str) -> ParamDef;

    /// Reads a parameter. It is absent in a named type that has no body, and then any value will do.
    fn read(param: &Param) -> Self::Value<'_>;

    /// Makes a parameter.
    fn store(value: Self::Value<'_>) -> Param;
}

macro_rules! single_values {
    ($($ty:ty, $kind:expr, |$param:ident| $read:expr;)*) => {
        $(impl ParamType for $ty {
            type Value<'c> = Self;

            fn declare(name: &'static str) -> ParamDef {
                ParamDef::new(name, $kind)
            }

            #[inline]
            fn read($param: &Param) -> Self {
                $read
            }

            #[inline]
            fn store(value: Self) -> Param {
                value.into()
            }
        })*
    };
}

single_values! {
    bool, ParamKind::Bool, |param| matches!(param, Param::Bool(true));
    i32, ParamKind::Int(i32::MIN.into()..=i32::MAX.into()), |param| bits(param) as i32;
    u32, ParamKind::Int(0..=u32::MAX.into()), |param| bits(param) as u32;
    i64, ParamKind::Int(i64::MIN.into()..=i64::MAX.into()), |param| bits(param);
    u64, ParamKind::Int(0..=u64::MAX.into()), |param| bits(param).cast_unsigned();
    Ident, ParamKind::String, |param| param.strings().first().copied().unwrap_or(Ident::EMPTY);
    Type, ParamKind::Type(TypeConstraint::ANY), |param| param.types().first().copied().unwrap_or(Type::NONE);
    Attr, ParamKind::Attr(AttrConstraint::ANY), |param| param.attrs().first().copied().unwrap_or(Attr::UNIT);
}

#[inline]
fn bits(param: &Param) -> i64 {
    param.ints().first().copied().unwrap_or(0)
}

macro_rules! lists {
    ($($element:ty, $variant:ident, |$param:ident| $read:expr, |$values:ident| $stored:expr;)*) => {
        $(impl ParamType for Vec<$element> {
            type Value<'c> = &'c [$element];

            fn declare(name: &'static str) -> ParamDef {
                <$element>::declare(name).list()
            }

            #[inline]
            fn read($param: &Param) -> &[$element] {
                $read
            }

            #[inline]
            fn store($values: &[$element]) -> Param {
                Param::$variant($stored.into())
            }
        })*
    };
}

lists! {
    i64, Ints, |param| param.ints(), |values| values;
    u64, Ints, |param| bytemuck::cast_slice(param.ints()), |values| bytemuck::cast_slice::<u64, i64>(values);
    Ident, Strings, |param| param.strings(), |values| values;
    Type, Types, |param| param.types(), |values| values;
    Attr, Attrs, |param| param.attrs(), |values| values;
}

impl<T: ParamType> ParamType for Option<T> {
    type Value<'c> = Option<T::Value<'c>>;

    fn declare(name: &'static str) -> ParamDef {
        T::declare(name).optional()
    }

    #[inline]
    fn read(param: &Param) -> Self::Value<'_> {
        (!matches!(param, Param::Absent)).then(|| T::read(param))
    }

    #[inline]
    fn store(value: Self::Value<'_>) -> Param {
        value.map_or(Param::Absent, T::store)
    }
}
