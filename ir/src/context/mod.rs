//! The context: interned names, types and attributes, and the registered dialects.

mod handle;
mod interner;

use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;

use crate::builtin::{Attr, AttrKind, Type, TypeKind};
pub(crate) use handle::{Handle, Marks};
pub(crate) use interner::Interner;

/// Owns what all IR shares. Cloning gives another handle to the same context, and any thread may use it.
///
/// Interned values stay until the last handle, and the last [`Body`](crate::Body), is dropped.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

// Every new body writes the count of the `Arc`, which must not share a cache line with what every look-up reads.
#[repr(align(128))]
struct Shared {
    hasher: RandomState,
    idents: Interner<Box<[u8]>>,
    types: Interner<Entry<TypeKind>>,
    attrs: Interner<Entry<AttrKind>>,
    has_contextual_values: AtomicBool,
    distinct_ids: AtomicU32,
    body_ids: Box<AtomicU64>,
    registry: crate::def::Registry,
}

struct Entry<K> {
    kind: K,
    /// The printed form, for values that print the same in every module.
    text: OnceLock<Box<[u8]>>,
}

/// An interned byte string: a symbol, an attribute's name, a file name or the contents of a string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Ident(pub(crate) NonZeroU32);

impl Context {
    /// A context that knows the builtin dialect.
    pub fn new() -> Self {
        let ctx = Self(Arc::new(Shared {
            hasher: RandomState::default(),
            idents: Interner::new(),
            types: Interner::new(),
            attrs: Interner::new(),
            has_contextual_values: AtomicBool::new(false),
            distinct_ids: AtomicU32::new(0),
            body_ids: Box::default(),
            registry: crate::def::Registry::new(),
        }));
        crate::builtin::install(&ctx);
        ctx
    }

    /// Interns a string.
    #[inline]
    pub fn ident(&self, text: impl AsRef<[u8]>) -> Ident {
        let text = text.as_ref();
        let hash = self.0.hasher.hash_one(text);
        let index = match self.0.idents.find(hash, |known| **known == *text) {
            Some((index, _)) => index,
            None => self.0.idents.insert(hash, text.into(), |a, b| a == b),
        };
        Ident(NonZeroU32::MIN.saturating_add(index))
    }

    /// The bytes of an interned string. MLIR's strings need not be UTF-8.
    #[inline]
    pub fn bytes(&self, ident: Ident) -> &[u8] {
        self.0.idents.get(ident.0.get() - 1)
    }

    /// An interned string as text, with replacement characters where it is not UTF-8.
    pub fn text(&self, ident: Ident) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(ident))
    }

    /// Interns a type.
    pub fn intern_type(&self, kind: TypeKind) -> Type {
        let kind = kind.normalized(self);
        let marks = kind.marks();
        Type(self.intern(&self.0.types, kind, marks))
    }

    /// What a type is.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> &TypeKind {
        &self.0.types.get(ty.0.index()).kind
    }

    /// Interns an attribute.
    pub fn intern_attr(&self, kind: AttrKind) -> Attr {
        let marks = kind.marks();
        Attr(self.intern(&self.0.attrs, kind, marks))
    }

    /// What an attribute is.
    #[inline]
    pub fn attr_kind(&self, attr: Attr) -> &AttrKind {
        &self.0.attrs.get(attr.0.index()).kind
    }

    #[inline]
    fn intern<K: Hash + Eq>(&self, table: &Interner<Entry<K>>, kind: K, marks: Marks) -> Handle {
        if marks.contains(Marks::CONTEXTUAL) && !self.has_contextual_values() {
            self.0.has_contextual_values.store(true, Ordering::Relaxed);
        }
        let hash = self.0.hasher.hash_one(&kind);
        let index = match table.find(hash, |entry| entry.kind == kind) {
            Some((index, _)) => index,
            None => table.insert(hash, Entry { kind, text: OnceLock::new() }, |a, b| a.kind == b.kind),
        };
        Handle::new(index, marks)
    }

    /// Whether any [`Handle`] so far is contextual.
    #[inline]
    pub(crate) fn has_contextual_values(&self) -> bool {
        self.0.has_contextual_values.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn type_text(&self, ty: Type) -> &OnceLock<Box<[u8]>> {
        &self.0.types.get(ty.0.index()).text
    }

    #[inline]
    pub(crate) fn attr_text(&self, attr: Attr) -> &OnceLock<Box<[u8]>> {
        &self.0.attrs.get(attr.0.index()).text
    }

    pub(crate) fn fresh_distinct_id(&self) -> u32 {
        self.0.distinct_ids.fetch_add(1, Ordering::Relaxed)
    }

    pub(crate) fn fresh_body_id(&self) -> crate::BodyId {
        crate::BodyId(self.0.body_ids.fetch_add(1, Ordering::Relaxed))
    }

    #[inline]
    pub(crate) fn registry(&self) -> &crate::def::Registry {
        &self.0.registry
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
