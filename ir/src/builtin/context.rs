//! The context: interned names, types and attributes, and the registered dialects.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use thread_local::ThreadLocal;

use super::{Attr, AttrKind, Type, TypeKind};
use crate::forward::{self, Held};
use crate::intern::{Handle, Interner, Marks, WordMap};
use crate::limits::Thresholds;

/// Owns what all IR shares. Cloning gives another handle to the same context, and any thread may use it.
///
/// Interned values stay until the last handle, and the last [`Body`](crate::Body), is dropped.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

// Every new body writes the count of the `Arc`, which must not share a cache line with what every look-up reads.
#[repr(align(128))]
struct Shared {
    hasher: RandomState,
    thresholds: Thresholds,
    idents: Interner<Name>,
    /// Each with the attribute that holds it.
    types: Interner<Entry<TypeKind, OnceLock<Attr>>>,
    attrs: Interner<Entry<AttrKind, ()>>,
    distinct_ids: AtomicU32,
    body_ids: Box<AtomicU64>,
    registry: Held<forward::Registry>,
    sound_likenesses: ThreadLocal<RefCell<WordMap<()>>>,
}

struct Name {
    bytes: Box<[u8]>,
    /// `"name"` and `@name`.
    string: OnceLock<Attr>,
    symbol: OnceLock<Attr>,
}

struct Entry<K, W> {
    kind: K,
    wrapper: W,
    /// The printed form, for values that print the same in every module.
    text: OnceLock<Box<[u8]>>,
}

impl<K, W: Default> Entry<K, W> {
    fn new(kind: K) -> Self {
        Self { kind, wrapper: W::default(), text: OnceLock::new() }
    }
}

/// An interned byte string: a symbol, an attribute's name, a file name or the contents of a string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Ident(pub(crate) NonZeroU32);

impl Ident {
    /// The empty string, in every context.
    pub const EMPTY: Self = Self(NonZeroU32::MIN);
}

impl Context {
    /// A context that knows no dialect, not even the ops of `builtin`.
    pub(crate) fn without_dialects(thresholds: Thresholds) -> Self {
        let ctx = Self(Arc::new(Shared {
            hasher: RandomState::default(),
            thresholds,
            idents: Interner::new(),
            types: Interner::new(),
            attrs: Interner::new(),
            distinct_ids: AtomicU32::new(0),
            body_ids: Box::default(),
            registry: Default::default(),
            sound_likenesses: ThreadLocal::new(),
        }));
        assert_eq!(ctx.ident(""), Ident::EMPTY);
        super::types::intern_constants(&ctx);
        super::attrs::intern_constants(&ctx);
        ctx
    }

    /// Where quicker ways take over.
    #[inline]
    pub fn thresholds(&self) -> &Thresholds {
        &self.0.thresholds
    }

    /// Interns a string.
    #[inline]
    pub fn ident(&self, text: impl AsRef<[u8]>) -> Ident {
        let text = text.as_ref();
        let hash = self.0.hasher.hash_one(text);
        let index = match self.0.idents.find(hash, |known| *known.bytes == *text) {
            Some((index, _)) => index,
            None => {
                let name = Name { bytes: text.into(), string: OnceLock::new(), symbol: OnceLock::new() };
                self.0.idents.insert(hash, name, |a, b| a.bytes == b.bytes)
            }
        };
        Ident(NonZeroU32::MIN.saturating_add(index))
    }

    /// The bytes of an interned string. MLIR's strings need not be UTF-8.
    #[inline]
    pub fn bytes(&self, ident: Ident) -> &[u8] {
        &self.name(ident).bytes
    }

    #[inline]
    fn name(&self, ident: Ident) -> &Name {
        self.0.idents.get(ident.0.get() - 1)
    }

    /// An interned string as text, with replacement characters where it is not UTF-8.
    pub fn text(&self, ident: Ident) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(ident))
    }

    /// Interns a type.
    pub fn intern_type(&self, kind: TypeKind) -> Type {
        let kind = kind.normalized(self);
        let (marks, is_structured) = (kind.marks(), matches!(kind, TypeKind::Structured(_)));
        let ty = Type(self.intern(&self.0.types, kind, marks));
        // The marks of a named type depend on how it was first made.
        if is_structured { Type(Handle::new(ty.0.index(), self.type_kind(ty).marks())) } else { ty }
    }

    /// The type, if it has been interned.
    pub(crate) fn find_type(&self, kind: &TypeKind) -> Option<Type> {
        let (index, entry) = self.0.types.find(self.0.hasher.hash_one(kind), |entry| entry.kind == *kind)?;
        Some(Type(Handle::new(index, entry.kind.marks())))
    }

    /// The attribute, if it has been interned and does not only wrap a name or a type.
    pub(crate) fn find_attr(&self, kind: &AttrKind) -> Option<Attr> {
        let (index, entry) = self.0.attrs.find(self.0.hasher.hash_one(kind), |entry| entry.kind == *kind)?;
        Some(Attr(Handle::new(index, entry.kind.marks())))
    }

    /// What a type is.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> &TypeKind {
        &self.0.types.get(ty.0.index()).kind
    }

    /// Interns an attribute.
    pub fn intern_attr(&self, kind: AttrKind) -> Attr {
        let marks = kind.marks();
        // What only wraps a name or a type is kept beside that, which saves a search in a large table.
        let wrapper = match kind {
            AttrKind::String { value, ty: None } => &self.name(value).string,
            AttrKind::SymbolRef { root, ref nested } if nested.is_empty() => &self.name(root).symbol,
            AttrKind::Type(ty) => &self.0.types.get(ty.0.index()).wrapper,
            _ => return Attr(self.intern(&self.0.attrs, kind, marks)),
        };
        *wrapper.get_or_init(|| Attr(Handle::new(self.0.attrs.push(Entry::new(kind)), marks)))
    }

    /// What an attribute is.
    #[inline]
    pub fn attr_kind(&self, attr: Attr) -> &AttrKind {
        &self.0.attrs.get(attr.0.index()).kind
    }

    #[inline]
    fn intern<K: Hash + Eq, W: Default>(
        &self,
        table: &Interner<Entry<K, W>>,
        kind: K,
        marks: Marks,
    ) -> Handle {
        let hash = self.0.hasher.hash_one(&kind);
        let index = match table.find(hash, |entry| entry.kind == kind) {
            Some((index, _)) => index,
            None => table.insert(hash, Entry::new(kind), |a, b| a.kind == b.kind),
        };
        Handle::new(index, marks)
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

    pub(crate) fn fresh_body_id(&self) -> u64 {
        self.0.body_ids.fetch_add(1, Ordering::Relaxed)
    }

    /// The likenesses of ops that have passed the verifier on this thread.
    #[inline]
    pub(crate) fn sound_likenesses(&self) -> &RefCell<WordMap<()>> {
        self.0.sound_likenesses.get_or_default()
    }

    #[inline]
    pub(crate) fn registry(&self) -> &Held<forward::Registry> {
        &self.0.registry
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
