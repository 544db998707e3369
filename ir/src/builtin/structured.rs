//! The types and attributes that a dialect defines: a definition and the values of its parameters.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::{Attr, Type, TypeOrAttr};
use crate::intern::Marks;
use crate::{Context, Ident};

bitflags::bitflags! {
    /// Where builtin types admit a dialect's type or attribute. Every type may be the element of a tensor, and
    /// every attribute an encoding or a memory space.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Roles: u8 {
        /// The element type of a memref.
        const MEMREF_ELEMENT = 1;
        /// The element type of a vector.
        const VECTOR_ELEMENT = 1 << 1;
        /// The layout of a memref.
        const MEMREF_LAYOUT = 1 << 2;
    }
}

/// The value of one parameter of a dialect's type or attribute.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
#[non_exhaustive]
pub enum Param {
    /// An optional parameter that is left out.
    #[default]
    Absent,
    /// `true` or `false`
    Bool(bool),
    /// An integer, a case of an enumeration or a set of flags. An unsigned value keeps its bits.
    Int(i64),
    /// A string.
    String(Ident),
    /// A type.
    Type(Type),
    /// An attribute.
    Attr(Attr),
    /// A list of integers, of cases, or of booleans as 0 and 1.
    Ints(Box<[i64]>),
    /// A list of strings.
    Strings(Box<[Ident]>),
    /// A list of types.
    Types(Box<[Type]>),
    /// A list of attributes.
    Attrs(Box<[Attr]>),
}

impl Param {
    /// The types that it holds: none, one or a list.
    pub fn types(&self) -> &[Type] {
        match self {
            Self::Type(ty) => std::slice::from_ref(ty),
            Self::Types(types) => types,
            _ => &[],
        }
    }

    /// The attributes that it holds: none, one or a list.
    pub fn attrs(&self) -> &[Attr] {
        match self {
            Self::Attr(attr) => std::slice::from_ref(attr),
            Self::Attrs(attrs) => attrs,
            _ => &[],
        }
    }

    /// The integers that it holds: none, one or a list.
    pub fn ints(&self) -> &[i64] {
        match self {
            Self::Int(value) => std::slice::from_ref(value),
            Self::Ints(values) => values,
            _ => &[],
        }
    }

    /// The strings that it holds: none, one or a list.
    pub fn strings(&self) -> &[Ident] {
        match self {
            Self::String(text) => std::slice::from_ref(text),
            Self::Strings(texts) => texts,
            _ => &[],
        }
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = TypeOrAttr> {
        let types = self.types().iter().copied().map(TypeOrAttr::Type);
        types.chain(self.attrs().iter().copied().map(TypeOrAttr::Attr))
    }
}

macro_rules! param_from {
    ($($source:ty => |$value:ident| $param:expr;)*) => {
        $(impl From<$source> for Param {
            fn from($value: $source) -> Self {
                $param
            }
        })*
    };
}

param_from! {
    bool => |value| Self::Bool(value);
    i32 => |value| Self::Int(value.into());
    u32 => |value| Self::Int(value.into());
    i64 => |value| Self::Int(value);
    u64 => |value| Self::Int(value.cast_signed());
    Ident => |value| Self::String(value);
    Type => |value| Self::Type(value);
    Attr => |value| Self::Attr(value);
}

/// Among which named types a name is unique.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct NameScope(Option<u32>);

impl NameScope {
    pub(crate) const CONTEXT: Self = Self(None);

    /// For a file whose names clash with the context's.
    pub(crate) fn fresh(ctx: &Context) -> Self {
        Self(Some(ctx.fresh_distinct_id()))
    }
}

/// A type or an attribute that has a definition. [`Context::definition_of`] gives
/// that, and so the meaning of the parameters.
#[derive(Clone, Debug)]
pub struct Structured {
    /// The hash of the definition's name, by which a typed view knows its own with no look-up.
    pub(crate) key: u64,
    pub(crate) definition: u32,
    /// With the definition, these identify the value. Those of a named type are blank, except for its name.
    pub(crate) identity: Box<[Param]>,
    /// All the parameters of a named type. They may come later than its handle, and so may hold that.
    pub(crate) body: Option<Box<OnceLock<Box<[Param]>>>>,
    pub(crate) scope: NameScope,
    pub(crate) marks: Marks,
    /// What its alias starts with, if it is printed through one.
    pub(crate) alias: Option<Ident>,
    /// The type of an attribute that has one.
    pub(crate) own_type: Option<Type>,
}

impl Structured {
    /// The parameters, in the order of the definition. Those of a named type are blank until it has its body.
    #[inline]
    pub fn params(&self) -> &[Param] {
        self.body.as_ref().and_then(|body| body.get()).unwrap_or(&self.identity)
    }

    /// Whether this is a type that its name identifies, and so may hold itself.
    #[inline]
    pub fn is_named(&self) -> bool {
        self.body.is_some()
    }

    /// Whether it is printed through an alias.
    pub fn has_alias(&self) -> bool {
        self.alias.is_some()
    }
}

impl PartialEq for Structured {
    fn eq(&self, other: &Self) -> bool {
        self.definition == other.definition && self.scope == other.scope && self.identity == other.identity
    }
}

impl Eq for Structured {}

impl Hash for Structured {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.definition.hash(state);
        self.scope.hash(state);
        self.identity.hash(state);
    }
}
