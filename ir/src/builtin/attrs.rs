//! Attributes.

use smallvec::SmallVec;

use super::{AffineMap, DenseArray, DenseElements, IntegerSet, LocKind, Opaque, Shape, Structured, Type};
use crate::intern::{Handle, Marks};
use crate::num::{Float, Int};
use crate::{Context, Ident};

/// A registered [`EnumDef`](crate::def::EnumDef).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct EnumId(pub(crate) u32);

/// An interned attribute. Two attributes of one context are equal exactly when their handles are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Attr(pub(crate) Handle);

/// An entry of a dictionary.
pub type NamedAttr = (Ident, Attr);

/// The structure of an attribute.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant shows its syntax, which names the fields")]
pub enum AttrKind {
    /// `unit`
    Unit,
    /// `value : ty`, `true` or `false`. The value has the type's [storage width](Context::storage_width).
    Int { ty: Type, value: Int },
    /// `value : ty`
    Float { ty: Type, value: Float },
    /// `"value"` or `"value" : ty`
    String { value: Ident, ty: Option<Type> },
    /// A type used as an attribute.
    Type(Type),
    /// `[elements]`
    Array(SmallVec<[Attr; 4]>),
    /// `{name = value}`, sorted by name. [`Context::dict_attr`] makes one.
    Dictionary(SmallVec<[NamedAttr; 4]>),
    /// `@root::@nested`
    SymbolRef { root: Ident, nested: SmallVec<[Ident; 2]> },
    /// `array<i32: 1, 2>`
    DenseArray(DenseArray),
    /// `dense<[1, 2]> : type`
    Dense(DenseElements),
    /// `sparse<indices, values> : ty`, where both parts are [`Self::Dense`].
    Sparse { ty: Type, indices: Attr, values: Attr },
    /// `dense_resource<name> : ty`
    DenseResource { ty: Type, name: Ident },
    /// `affine_map<(d0) -> (d0)>`
    AffineMap(Box<AffineMap>),
    /// `affine_set<(d0) : (d0 >= 0)>`
    IntegerSet(Box<IntegerSet>),
    /// `strided<[strides], offset: offset>`
    Strided { strides: Shape, offset: i64 },
    /// `distinct[id]<referenced>`. [`Context::distinct_attr`] makes one.
    Distinct { id: u32, referenced: Attr },
    /// `loc(...)`
    Location(LocKind),
    /// A value of a dialect's enumeration, such as `#arith.fastmath<fast>`.
    Enum { id: EnumId, value: u64 },
    /// `#dialect.name<...>` that has a definition.
    Structured(Structured),
    /// `#dialect.name<...>` that has none, or that with `: ty`.
    Opaque { opaque: Box<Opaque>, ty: Option<Type> },
}

impl Attr {
    /// `unit`, in every context.
    pub const UNIT: Attr = Attr(Handle::new(0, Marks::empty()));
    /// `false`, in every context.
    pub const FALSE: Attr = Attr(Handle::new(1, Marks::empty()));
    /// `true`, in every context.
    pub const TRUE: Attr = Attr(Handle::new(2, Marks::empty()));

    /// `true` or `false`.
    #[inline]
    pub fn from_bool(value: bool) -> Attr {
        if value { Attr::TRUE } else { Attr::FALSE }
    }
}

pub(super) fn intern_constants(ctx: &Context) {
    assert_eq!(ctx.intern_attr(AttrKind::Unit), Attr::UNIT);
    assert_eq!(ctx.i64_attr(Type::I1, 0), Attr::FALSE);
    assert_eq!(ctx.i64_attr(Type::I1, 1), Attr::TRUE);
}

impl AttrKind {
    pub(crate) fn marks(&self) -> Marks {
        let typed = |ty: &Option<Type>| ty.map_or(Marks::empty(), |ty| ty.0.marks());
        match self {
            Self::Unit
            | Self::Int { .. }
            | Self::Float { .. }
            | Self::DenseArray(_)
            | Self::Strided { .. }
            | Self::Enum { .. } => Marks::empty(),
            Self::SymbolRef { .. } => Marks::REFERRING,
            Self::String { ty, .. } => typed(ty),
            Self::Type(ty) | Self::Sparse { ty, .. } => ty.0.marks(),
            Self::Dense(elements) => elements.ty().0.marks(),
            Self::Array(elements) => elements.iter().map(|attr| attr.0.marks()).collect(),
            Self::Dictionary(entries) => entries.iter().map(|(_, attr)| attr.0.marks()).collect(),
            Self::Structured(structured) => structured.marks,
            Self::Opaque { opaque, ty } => opaque.marks() | typed(ty),
            Self::Distinct { referenced, .. } => Marks::CONTEXTUAL | referenced.0.marks(),
            Self::Location(kind) => Marks::CONTEXTUAL | kind.attrs().map(|attr| attr.0.marks()).collect(),
            Self::DenseResource { .. } | Self::AffineMap(_) | Self::IntegerSet(_) => Marks::CONTEXTUAL,
        }
    }
}

/// Making attributes.
impl Context {
    /// An integer or `index` constant. The value has the type's storage width.
    #[inline]
    pub fn int_attr(&self, ty: Type, value: Int) -> Attr {
        debug_assert_eq!(self.storage_width(ty), Some(value.width()));
        self.intern_attr(AttrKind::Int { ty, value })
    }

    /// An integer or `index` constant, wrapped to the type's width.
    #[track_caller]
    pub fn i64_attr(&self, ty: Type, value: i64) -> Attr {
        self.int_attr(ty, Int::from_i64(self.storage_width(ty).expect("not an integer type"), value))
    }

    /// A float constant.
    pub fn float_attr(&self, value: Float) -> Attr {
        self.intern_attr(AttrKind::Float { ty: self.float_type(value.format()), value })
    }

    /// A string.
    pub fn string_attr(&self, text: impl AsRef<[u8]>) -> Attr {
        self.intern_attr(AttrKind::String { value: self.ident(text), ty: None })
    }

    /// A type as an attribute.
    pub fn type_attr(&self, ty: Type) -> Attr {
        self.intern_attr(AttrKind::Type(ty))
    }

    /// `[elements]`
    pub fn array_attr(&self, elements: &[Attr]) -> Attr {
        self.intern_attr(AttrKind::Array(elements.into()))
    }

    /// A dictionary. Of entries with one name, the first counts.
    pub fn dict_attr(&self, entries: &[NamedAttr]) -> Attr {
        let mut entries = SmallVec::<[NamedAttr; 4]>::from(entries);
        entries.sort_by(|a, b| self.bytes(a.0).cmp(self.bytes(b.0)));
        entries.dedup_by_key(|entry| entry.0);
        self.intern_attr(AttrKind::Dictionary(entries))
    }

    /// `@name`
    pub fn symbol_attr(&self, name: Ident) -> Attr {
        self.intern_attr(AttrKind::SymbolRef { root: name, nested: SmallVec::new() })
    }

    /// An attribute that is equal to no other.
    pub fn distinct_attr(&self, referenced: Attr) -> Attr {
        self.intern_attr(AttrKind::Distinct { id: self.fresh_distinct_id(), referenced })
    }
}

/// Inspecting attributes. Each `as_` method gives `None` for any other kind.
impl Context {
    /// The value of an integer or `index` constant.
    #[inline]
    pub fn as_int(&self, attr: Attr) -> Option<&Int> {
        match self.attr_kind(attr) {
            AttrKind::Int { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The value of an integer or `index` constant, read as signed, if it fits.
    #[inline]
    pub fn as_i64(&self, attr: Attr) -> Option<i64> {
        self.as_int(attr)?.to_i64()
    }

    /// The value of a float constant.
    #[inline]
    pub fn as_float(&self, attr: Attr) -> Option<Float> {
        match self.attr_kind(attr) {
            AttrKind::Float { value, .. } => Some(*value),
            _ => None,
        }
    }

    /// The contents of a string.
    pub fn as_string(&self, attr: Attr) -> Option<Ident> {
        match self.attr_kind(attr) {
            AttrKind::String { value, .. } => Some(*value),
            _ => None,
        }
    }

    /// The type that a type attribute holds.
    pub fn as_type(&self, attr: Attr) -> Option<Type> {
        match self.attr_kind(attr) {
            AttrKind::Type(ty) => Some(*ty),
            _ => None,
        }
    }

    /// The elements of an array.
    pub fn as_array(&self, attr: Attr) -> Option<&[Attr]> {
        match self.attr_kind(attr) {
            AttrKind::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// The entries of a dictionary, sorted by name.
    pub fn as_dict(&self, attr: Attr) -> Option<&[NamedAttr]> {
        match self.attr_kind(attr) {
            AttrKind::Dictionary(entries) => Some(entries),
            _ => None,
        }
    }

    /// The value of the entry with this name.
    pub fn find_entry(&self, entries: &[NamedAttr], name: &str) -> Option<Attr> {
        entries.iter().find(|entry| self.bytes(entry.0) == name.as_bytes()).map(|entry| entry.1)
    }

    /// The name in a symbol reference that has no nested parts.
    pub fn as_flat_symbol(&self, attr: Attr) -> Option<Ident> {
        match self.attr_kind(attr) {
            AttrKind::SymbolRef { root, nested } if nested.is_empty() => Some(*root),
            _ => None,
        }
    }

    /// The number behind a value of a dialect's enumeration.
    #[inline]
    pub fn as_enum(&self, attr: Attr) -> Option<u64> {
        match self.attr_kind(attr) {
            AttrKind::Enum { value, .. } => Some(*value),
            _ => None,
        }
    }

    /// The type of an attribute that has one.
    #[inline]
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match self.attr_kind(attr) {
            AttrKind::Int { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::Sparse { ty, .. }
            | AttrKind::DenseResource { ty, .. } => Some(*ty),
            AttrKind::Dense(elements) => Some(elements.ty()),
            AttrKind::Structured(structured) => structured.own_type,
            AttrKind::String { ty, .. } | AttrKind::Opaque { ty, .. } => Some(ty.unwrap_or(Type::NONE)),
            _ => None,
        }
    }
}
