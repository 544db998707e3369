//! The operands, results, properties and regions that a definition lists, and what each must be.

use std::borrow::Cow;
use std::sync::Arc;

use super::{EnumDef, Text};
use crate::{Attr, AttrKind, Context, Type};

/// How many values, regions or successors a [`Slot`] stands for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// A named group of an op's operands, results, regions or successors.
#[derive(Clone)]
#[non_exhaustive]
pub struct Slot<C> {
    /// Its name in formats and messages.
    pub name: Text,
    /// How many it holds.
    pub arity: Arity,
    /// What each must be.
    pub constraint: C,
}

/// How many blocks a region has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum RegionShape {
    /// Any number.
    Any,
    /// Exactly one.
    OneBlock,
    /// None or one.
    AtMostOneBlock,
}

type SharedTest<T> = Arc<dyn Fn(&Context, T) -> bool + Send + Sync>;

#[derive(Clone)]
enum Test<T> {
    Plain(fn(&Context, T) -> bool),
    Shared(SharedTest<T>),
}

impl<T> Test<T> {
    #[inline]
    fn passes(&self, ctx: &Context, value: T) -> bool {
        match self {
            Self::Plain(test) => test(ctx, value),
            Self::Shared(test) => test(ctx, value),
        }
    }
}

/// A set of types.
#[derive(Clone)]
pub struct TypeConstraint {
    description: Text,
    test: Test<Type>,
    /// The set holds just the type that the description spells, so a format need not.
    pub(crate) exact: bool,
    /// The `dialect.name` that a format leaves out.
    pub(crate) stripped: Option<Text>,
}

impl TypeConstraint {
    /// Every type.
    pub const ANY: Self = Self::new("any type", |_, _| true);
    /// `index`
    pub const INDEX: Self = Self::exactly("index");
    /// `i1`
    pub const I1: Self = Self::exactly("i1");

    /// The types that pass a test. The description completes "must be ...".
    pub const fn new(description: &'static str, test: fn(&Context, Type) -> bool) -> Self {
        Self {
            description: Cow::Borrowed(description),
            test: Test::Plain(test),
            exact: false,
            stripped: None,
        }
    }

    /// Like [`Self::new`], with a test that captures something.
    pub fn with(
        description: impl Into<Text>,
        test: impl Fn(&Context, Type) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            description: description.into(),
            test: Test::Shared(Arc::new(test)),
            exact: false,
            stripped: None,
        }
    }

    /// The one type with this text.
    pub const fn exactly(text: &'static str) -> Self {
        Self {
            description: Cow::Borrowed(text),
            test: Test::Plain(|_, _| false),
            exact: true,
            stripped: None,
        }
    }

    /// Like [`Self::exactly`], for text that was loaded.
    pub fn spelled(text: impl Into<Text>) -> Self {
        Self { description: text.into(), test: Test::Plain(|_, _| false), exact: true, stripped: None }
    }

    /// Says that all are `!name<...>` of a partial dialect. A format writes a single one as `<...>`, unless it is
    /// `qualified`.
    #[must_use]
    pub fn stripped(mut self, name: impl Into<Text>) -> Self {
        self.stripped = Some(name.into());
        self
    }

    /// What completes "must be ...".
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Whether the set holds the type.
    #[inline]
    pub fn accepts(&self, ctx: &Context, ty: Type) -> bool {
        if self.exact { ctx.type_to_string(ty) == self.description } else { self.test.passes(ctx, ty) }
    }
}

/// How a declarative format spells a property.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AttrSyntax {
    /// As any attribute.
    Full,
    /// Not at all: its optional group says that it is there.
    Unit,
    /// Without its type, which is the one with this text.
    OfType(Text),
    /// A string, as `@name`.
    SymbolName,
    /// An integer of this type, as the keyword of its case.
    Keyword(Box<EnumDef>, Type),
    /// A value of the dialect enumeration of this name, as `<case>`.
    Enum(Text),
    /// A dense array of this element type, as `[1, 2]`.
    Array(Type),
    /// The attribute `#name<...>` of a partial dialect, as `<...>`.
    Stripped(Text),
}

/// A set of attributes, and their spelling.
#[derive(Clone)]
pub struct AttrConstraint {
    description: Text,
    test: Test<Attr>,
    syntax: AttrSyntax,
}

impl AttrConstraint {
    /// Every attribute.
    pub const ANY: Self = Self::new("any attribute", |_, _| true);
    /// An attribute that has a type.
    pub const TYPED: Self = Self::new("an attribute with a type", |ctx, attr| ctx.attr_type(attr).is_some());
    /// `unit`
    pub const UNIT: Self = Self::known("a unit attribute", AttrSyntax::Unit, |_, attr| attr == Attr::UNIT);
    /// `true` or `false`
    pub const BOOL: Self = Self::of_type("a bool", "i1", |_, attr| attr == Attr::TRUE || attr == Attr::FALSE);
    /// An `i32` constant.
    pub const I32: Self = Self::of_type("an i32", "i32", |ctx, attr| is_int(ctx, attr, Type::I32));
    /// An `i64` constant.
    pub const I64: Self = Self::of_type("an i64", "i64", |ctx, attr| is_int(ctx, attr, Type::I64));
    /// An `index` constant.
    pub const INDEX: Self = Self::of_type("an index", "index", |ctx, attr| is_int(ctx, attr, Type::INDEX));
    /// A string.
    pub const STRING: Self = Self::of_type("a string", "none", |ctx, attr| ctx.as_string(attr).is_some());
    /// A string that is written `@name`.
    pub const SYMBOL_NAME: Self =
        Self::known("a string", AttrSyntax::SymbolName, |ctx, attr| ctx.as_string(attr).is_some());
    /// `@name`
    pub const FLAT_SYMBOL: Self = Self::of_type("a symbol reference with one name", "none", |ctx, attr| {
        ctx.as_flat_symbol(attr).is_some()
    });
    /// `@name` or `@outer::@name`
    pub const SYMBOL: Self = Self::of_type("a symbol reference", "none", |ctx, attr| {
        matches!(ctx.attr_kind(attr), AttrKind::SymbolRef { .. })
    });
    /// A type.
    pub const TYPE: Self = Self::new("a type", |ctx, attr| ctx.as_type(attr).is_some());
    /// A function type.
    pub const FUNCTION_TYPE: Self = Self::new("a function type", |ctx, attr| {
        ctx.as_type(attr).is_some_and(|ty| ctx.signature(ty).is_some())
    });
    /// `[...]`
    pub const ARRAY: Self = Self::new("an array", |ctx, attr| ctx.as_array(attr).is_some());
    /// `{...}`
    pub const DICTIONARY: Self = Self::new("a dictionary", |ctx, attr| ctx.as_dict(attr).is_some());
    /// `[{...}, {...}]`
    pub const DICTIONARIES: Self = Self::new("an array of dictionaries", |ctx, attr| {
        ctx.as_array(attr)
            .is_some_and(|elements| elements.iter().all(|&element| ctx.as_dict(element).is_some()))
    });
    /// `array<i32: ...>`
    pub const I32_ARRAY: Self = Self::known("an array<i32>", AttrSyntax::Array(Type::I32), |ctx, attr| {
        ctx.as_i32_array(attr).is_some()
    });
    /// `array<i64: ...>`
    pub const I64_ARRAY: Self = Self::known("an array<i64>", AttrSyntax::Array(Type::I64), |ctx, attr| {
        ctx.as_i64_array(attr).is_some()
    });

    /// `affine_map<...>`
    pub const AFFINE_MAP: Self = Self::new("an affine map", |ctx, attr| ctx.as_affine_map(attr).is_some());
    /// `affine_set<...>`
    pub const INTEGER_SET: Self = Self::new("an integer set", |ctx, attr| ctx.as_integer_set(attr).is_some());

    /// The attributes that pass a test. The description completes "must be ...".
    pub const fn new(description: &'static str, test: fn(&Context, Attr) -> bool) -> Self {
        Self::known(description, AttrSyntax::Full, test)
    }

    /// Like [`Self::new`], for attributes of one type, which a format leaves out.
    pub const fn of_type(
        description: &'static str,
        ty: &'static str,
        test: fn(&Context, Attr) -> bool,
    ) -> Self {
        Self::known(description, AttrSyntax::OfType(Cow::Borrowed(ty)), test)
    }

    /// The general form: any spelling, and a test that may capture something.
    pub fn with(
        description: impl Into<Text>,
        syntax: AttrSyntax,
        test: impl Fn(&Context, Attr) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { description: description.into(), test: Test::Shared(Arc::new(test)), syntax }
    }

    /// An integer of type `ty` that is a case of `cases`, or some of its flags.
    pub fn keyword(cases: EnumDef, ty: Type) -> Self {
        let description = format!("one of {}", cases.describe()).into();
        Self { description, test: Test::Plain(|_, _| true), syntax: AttrSyntax::Keyword(Box::new(cases), ty) }
    }

    /// A value of the enumeration that a dialect registers under this name, such as `arith.fastmath`.
    pub fn dialect_enum(name: impl Into<Text>) -> Self {
        let name = name.into();
        Self { description: name.clone(), test: Test::Plain(|_, _| true), syntax: AttrSyntax::Enum(name) }
    }

    const fn known(description: &'static str, syntax: AttrSyntax, test: fn(&Context, Attr) -> bool) -> Self {
        Self { description: Cow::Borrowed(description), test: Test::Plain(test), syntax }
    }

    /// What completes "must be ...".
    pub fn description(&self) -> &str {
        &self.description
    }

    /// How a format spells it.
    pub fn syntax(&self) -> &AttrSyntax {
        &self.syntax
    }

    /// Whether the set holds the attribute.
    #[inline]
    pub fn accepts(&self, ctx: &Context, attr: Attr) -> bool {
        match (&self.syntax, ctx.attr_kind(attr)) {
            (AttrSyntax::Keyword(cases, wanted), AttrKind::Int { ty, value }) => {
                ty == wanted && value.to_u64().is_some_and(|value| cases.holds(value))
            }
            (AttrSyntax::Enum(name), AttrKind::Enum { id, .. }) => ctx.enum_def(*id).name == *name,
            (AttrSyntax::Keyword(..) | AttrSyntax::Enum(_), _) => false,
            _ => self.test.passes(ctx, attr),
        }
    }
}

fn is_int(ctx: &Context, attr: Attr, wanted: Type) -> bool {
    matches!(ctx.attr_kind(attr), AttrKind::Int { ty, .. } if *ty == wanted)
}

/// An attribute that belongs to an op's definition.
#[derive(Clone)]
#[non_exhaustive]
pub struct Prop {
    /// Its name.
    pub name: Text,
    /// What it must be.
    pub constraint: AttrConstraint,
    /// Whether an op may lack it.
    pub optional: bool,
    /// The text of the value that custom syntax leaves out. Unless the property is optional, an op that is made
    /// without it gets this value.
    pub default: Option<Text>,
    /// What MLIR stores in place of an attribute, if anything.
    pub native: Option<Native>,
}

/// A property that MLIR keeps as a plain C++ value. Here it is the attribute that the generic form shows.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Native {
    /// `unit` or `false`
    Unit,
    /// `true` or `false`
    Bool,
    /// A signed integer of this type.
    Int(Type),
    /// A case of an enumeration or a set of flags, as an integer of this type.
    Enum(Type),
    /// A string.
    String,
    /// A value whose encoding only C++ knows.
    Unknown,
}

impl Prop {
    /// A property that every op has.
    pub fn new(name: impl Into<Text>, constraint: AttrConstraint) -> Self {
        let optional = matches!(constraint.syntax, AttrSyntax::Unit);
        Self { name: name.into(), constraint, optional, default: None, native: None }
    }

    /// Lets an op lack it.
    #[must_use]
    pub fn optional(mut self) -> Self {
        self.optional = true;
        self
    }

    /// Gives it a default, as attribute text such as `#arith.overflow<none>`.
    #[must_use]
    pub fn default(mut self, text: impl Into<Text>) -> Self {
        self.default = Some(text.into());
        self
    }
}
