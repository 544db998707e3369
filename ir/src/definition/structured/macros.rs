//! One declaration for a definition, its typed view and its constructors.

/// Defines a dialect's type.
///
/// Each field is a parameter whose Rust type is a [`ParamType`](crate::def::ParamType). `as "name"` gives it
/// another name in the text, and `=>` calls methods of its [`ParamDef`](crate::def::ParamDef). The calls behind
/// the braces are those of [`StructuredDef`](crate::def::StructuredDef), and their hooks get the view.
///
/// ```
/// use isopass_ir::{Context, Type, def::Dialect, define_type};
///
/// define_type! {
///     /// A queue of a fixed depth.
///     pub struct Fifo("dsp.fifo") {
///         element: Type,
///         depth: u32 => default(2),
///     }
///     .format("`<` $element (`,` $depth^)? `>`")
///     .verify(|_, fifo| if fifo.depth() > 0 { Ok(()) } else { Err("a fifo needs room".into()) })
/// }
///
/// let ctx = Context::new();
/// ctx.register(Dialect::new("dsp").type_def(Fifo::definition())).unwrap();
/// let ty = Fifo::get(&ctx, Type::F32, 8);
/// assert_eq!(ctx.type_to_string(ty), "!dsp.fifo<f32, 8>");
/// assert_eq!(Fifo::of(&ctx, ty).unwrap().depth(), 8);
/// assert!(Fifo::try_get(&ctx, Type::F32, 0).is_err());
/// ```
#[macro_export]
macro_rules! define_type {
    ($($declaration:tt)*) => {
        $crate::define_structured! { Type, TypeDef, TypeKey, TypeConstraint; $($declaration)* }
    };
}

/// Defines a dialect's attribute, as [`define_type!`] does a type.
#[macro_export]
macro_rules! define_attr {
    ($($declaration:tt)*) => {
        $crate::define_structured! { Attr, AttrDef, AttrKey, AttrConstraint; $($declaration)* }
    };
}

/// What [`define_type!`] and [`define_attr!`] have in common. Call one of them.
#[macro_export]
macro_rules! define_structured {
    (@name $field:ident) => { stringify!($field) };
    (@name $field:ident $name:literal) => { $name };
    (
        $Handle:ident, $Def:ident, $Key:ident, $Constraint:ident;
        $(#[$meta:meta])*
        $vis:vis struct $View:ident($name:literal) {
            $(
                $(#[$field_meta:meta])*
                $field:ident $(as $text_name:literal)? : $field_type:ty
                $(=> $($refine:ident($($refine_args:tt)*)).+)?
            ),* $(,)?
        }
        $(.$method:ident($($args:tt)*))*
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        $vis struct $View<'c>(#[allow(dead_code)] &'c [$crate::Param]);

        #[allow(dead_code, non_camel_case_types, clippy::too_many_arguments, clippy::len_without_is_empty)]
        #[allow(clippy::wrong_self_convention, clippy::enum_variant_names)]
        const _: () = {
            enum Position { $($field),* }

            impl $crate::def::ParamView for $View<'static> {
                type At<'c> = $View<'c>;

                fn view(params: &[$crate::Param]) -> $View<'_> {
                    $View(params)
                }
            }

            impl<'c> $crate::FromProp<'c> for $View<'c> {
                #[inline]
                fn from_prop(ctx: &'c $crate::Context, attr: $crate::Attr) -> Option<Self> {
                    Self::of(ctx, $crate::FromProp::from_prop(ctx, attr)?)
                }
            }

            impl $crate::IntoProp for $View<'_> {
                fn into_prop(self, slot: &$crate::PropSlot<'_>) -> Option<$crate::Attr> {
                    $crate::IntoProp::into_prop(Self::KEY.get(slot.ctx(), self.0.to_vec()).ok()?, slot)
                }
            }

            impl<'c> $View<'c> {
                /// Its name, by which a context finds its definition.
                $vis const KEY: $crate::def::$Key = $crate::def::$Key::new($name);

                /// The record for its dialect.
                $vis fn definition() -> $crate::def::$Def {
                    $crate::def::$Def::new($name)
                        $(.param(
                            <$field_type as $crate::def::ParamType>::declare(
                                $crate::define_structured!(@name $field $($text_name)?)
                            )
                            $($(.$refine($($refine_args)*))+)?
                        ))*
                        .viewed_as::<$View<'static>>()
                        $(.$method($($args)*))*
                        .viewed_as()
                }

                /// The set of all its values. A format leaves their name out.
                $vis fn constraint() -> $crate::def::$Constraint {
                    Self::KEY.constraint()
                }

                /// The view of a value, if it is one of these.
                #[inline]
                $vis fn of(ctx: &'c $crate::Context, value: $crate::$Handle) -> Option<Self> {
                    Self::KEY.params_of(ctx, value).map($View)
                }

                /// Whether a value is one of these.
                #[inline]
                $vis fn is(ctx: &$crate::Context, value: $crate::$Handle) -> bool {
                    Self::KEY.params_of(ctx, value).is_some()
                }

                /// Makes one. Panics if [`Self::try_get`] would fail.
                #[track_caller]
                $vis fn get(
                    ctx: &$crate::Context,
                    $($field: <$field_type as $crate::def::ParamType>::Value<'_>),*
                ) -> $crate::$Handle {
                    match Self::try_get(ctx, $($field),*) {
                        Ok(value) => value,
                        Err(message) => panic!("{message}"),
                    }
                }

                /// Makes one, or says what is wrong with the parameters.
                $vis fn try_get(
                    ctx: &$crate::Context,
                    $($field: <$field_type as $crate::def::ParamType>::Value<'_>),*
                ) -> ::std::result::Result<$crate::$Handle, String> {
                    Self::KEY.get(ctx, Self::pack($($field),*))
                }

                /// The list of parameters, as a hand-written parser gives it.
                $vis fn pack(
                    $($field: <$field_type as $crate::def::ParamType>::Value<'_>),*
                ) -> Vec<$crate::Param> {
                    vec![$(<$field_type as $crate::def::ParamType>::store($field)),*]
                }

                $(
                    $(#[$field_meta])*
                    #[doc = concat!("\n\nThe parameter `", stringify!($field), "`.")]
                    #[inline]
                    $vis fn $field(self) -> <$field_type as $crate::def::ParamType>::Value<'c> {
                        <$field_type as $crate::def::ParamType>::read(&self.0[Position::$field as usize])
                    }
                )*
            }
        };
    };
}
