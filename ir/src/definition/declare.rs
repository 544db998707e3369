//! Declaring ops: one declaration gives the record, a typed view and a builder.

/// Declares ops. Each gets a typed view with an accessor for each part, the functions `definition` and `build`, and
/// the constant `KEY`. The first paragraph of its documentation is its summary.
///
/// ```
/// use isopass_ir::def::{AttrConstraint, Dialect, TypeConstraint};
/// use isopass_ir::{Context, ops};
///
/// ops! {
///     /// Multiplies by a constant.
///     pub op Scale = "toy.scale" {
///         operand input: TypeConstraint::ANY;
///         prop factor as i64: AttrConstraint::I64;
///         result output: TypeConstraint::ANY;
///         .same_types(["input", "output"])
///         .pure()
///         .format("$input `by` $factor attr-dict `:` type($input)")
///         .verify(|scale| scale.require(scale.factor() >= 0, "has a negative factor"))
///         .fold(|scale, _constants| (scale.factor() == 1).then(|| scale.input()).into())
///     }
/// }
///
/// let ctx = Context::new();
/// ctx.register(Dialect::new("toy").op(Scale::definition())).unwrap();
/// assert!(ctx.definition_problems("toy").is_empty());
/// ```
///
/// # Parts
///
/// A part has its name in MLIR, such as `lowerBound`. Its accessor is `lower_bound()`, and the constant
/// `LOWER_BOUND` is its number among the groups of operands, or whichever sort it is.
///
/// | Part | Accessor gives | `build` takes |
/// | --- | --- | --- |
/// | `operand x: CONSTRAINT;` | `Value` | `Value` |
/// | `optional_operand x: CONSTRAINT;` | `Option<Value>` | `Option<Value>` |
/// | `variadic_operand x: CONSTRAINT;` | `Operands` | `&[Value]` |
/// | `mixed sizes: static_sizes;` | [`MixedList`](crate::MixedList) | `&[Mixed]` |
/// | `result`, `optional_result`, `variadic_result` | `Value`, `Option<Value>`, `Results` | |
/// | `prop x as T: CONSTRAINT;` | `T` | `T` |
/// | `prop x as T: CONSTRAINT = "default";` | `T` | |
/// | `optional_prop x as T: CONSTRAINT;` | `Option<T>`, or `T` with a default | |
/// | `flag x;`, a unit property | `bool` | |
/// | `region x: SHAPE;`, `variadic_region` | `Region`, `&[Region]` | |
/// | `successor x;`, `variadic_successor` | `Block`, `Successors` | `Block`, `&[Block]` |
///
/// `T` implements [`FromProp`](crate::FromProp) and [`IntoProp`](crate::IntoProp), and may borrow for `'b`.
/// Without `as T` it is `Attr`. What `build` does not take goes to the builder that it gives, as in
/// `.set(Load::ALIGNMENT, 16).result(ty)`.
///
/// # The rest
///
/// Any methods of [`OpDef`](crate::def::OpDef) follow the parts. The hooks of `verify`, `verify_regions`,
/// `verify_symbol_uses`, `speculatable_if`, `effects_by` and `fold`, and the printer of `syntax`, get the view in
/// place of a body and an op. A view derefs to [`OpRef`](crate::OpRef), which has those two.
///
/// # Families
///
/// `family Binary { ... }` declares what several ops share. Its view fits each of them,
/// `Binary::define(name, summary)` starts the definition of one, and `Binary::build` takes an `OpKey` first.
/// `op Add = "toy.add": Binary { ... }` adds parts and hooks to a family, and so may another family. Its view derefs
/// to the family's, both verifiers run, and it is built through the family.
#[macro_export]
macro_rules! ops {
    ($($declarations:tt)*) => {
        $crate::def::expansion::expand_ops! { $crate $($declarations)* }
    };
}

/// Declares a Rust enum whose cases are keywords in MLIR. It can be the type of a property, and `cases(name)` gives
/// its [`EnumDef`](crate::def::EnumDef).
///
/// ```
/// isopass_ir::keywords! {
///     /// Which way to round.
///     pub enum Rounding {
///         Down = 0 => "down",
///         Up = 1 => "up",
///     }
/// }
/// assert_eq!(Rounding::from_number(1).map(Rounding::keyword), Some("up"));
/// ```
#[macro_export]
macro_rules! keywords {
    (
        $(#[$attribute:meta])* $visibility:vis enum $name:ident {
            $($(#[$case_attribute:meta])* $case:ident = $number:literal => $keyword:literal),* $(,)?
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        $visibility enum $name {
            $(#[doc = concat!("`", $keyword, "`")] #[doc = ""] $(#[$case_attribute])* $case = $number),*
        }

        #[allow(dead_code, reason = "a declaration gives every function, used or not")]
        impl $name {
            /// The enumeration, under the name that its attribute or its messages have.
            $visibility fn cases(name: &'static str) -> $crate::def::EnumDef {
                $crate::def::EnumDef::new(name, [$(($keyword, $number)),*])
            }

            /// The case with this number.
            #[inline]
            $visibility fn from_number(number: u64) -> Option<Self> {
                match number {
                    $($number => Some(Self::$case),)*
                    _ => None,
                }
            }

            /// The case that is written so.
            $visibility fn from_keyword(word: &[u8]) -> Option<Self> {
                $(if word == $keyword.as_bytes() { return Some(Self::$case); })*
                None
            }

            /// How the case is written.
            $visibility fn keyword(self) -> &'static str {
                match self {
                    $(Self::$case => $keyword),*
                }
            }
        }

        impl $crate::FromProp<'_> for $name {
            #[inline]
            fn from_prop(ctx: &$crate::Context, attr: $crate::Attr) -> Option<Self> {
                Self::from_number($crate::FromProp::from_prop(ctx, attr)?)
            }
        }

        impl $crate::IntoProp for $name {
            fn into_prop(self, slot: &$crate::PropSlot<'_>) -> Option<$crate::Attr> {
                $crate::IntoProp::into_prop(self as u64, slot)
            }
        }
    };
}

/// How many groups of each sort a declaration has, from which [`ops!`] works out their numbers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct PartCounts {
    /// Groups of operands.
    pub operands: usize,
    /// Groups of results.
    pub results: usize,
    /// Properties.
    pub props: usize,
    /// Regions.
    pub regions: usize,
    /// Successors.
    pub successors: usize,
    /// How many of the first groups of operands hold exactly one, so that a group's number is its operand's.
    pub(crate) leading_single_operands: usize,
    pub(crate) leading_single_results: usize,
}

macro_rules! counters {
    ($($method:ident: $field:ident $(, $leading:ident)?;)*) => {$(
        #[doc = concat!("With one more of its ", stringify!($field), ".")]
        #[must_use]
        pub const fn $method(mut self) -> Self {
            $(self.$leading += (self.$leading == self.$field) as usize;)?
            self.$field += 1;
            self
        }
    )*};
}

impl PartCounts {
    pub(crate) const NONE: Self = Self {
        operands: 0,
        results: 0,
        props: 0,
        regions: 0,
        successors: 0,
        leading_single_operands: 0,
        leading_single_results: 0,
    };

    counters! {
        operand: operands, leading_single_operands;
        varying_operands: operands;
        result: results, leading_single_results;
        varying_results: results;
        prop: props;
        region: regions;
        successor: successors;
    }
}

/// What the expansion of [`ops!`] names. Passing a hook through a function lets Rust infer its parameters.
#[doc(hidden)]
pub mod expansion {
    pub use isopass_macros::expand_ops;

    #[inline(always)]
    pub fn call<A, R>(argument: A, hook: impl FnOnce(A) -> R) -> R {
        hook(argument)
    }

    #[inline(always)]
    pub fn call_with<A, B, R>(first: A, second: B, hook: impl FnOnce(A, B) -> R) -> R {
        hook(first, second)
    }
}
