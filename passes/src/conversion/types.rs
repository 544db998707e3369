//! What types become.

use std::sync::Arc;

use isopass_ir::{Context, OnceTable, Rewriter, Type, TypeList, Value};

use super::Values;

type Rule = dyn Fn(&Context, Type) -> Option<TypeList> + Send + Sync;
pub(super) type Materializer = dyn Fn(&mut Rewriter<'_>, &[Value], &[Type]) -> Option<Values> + Send + Sync;

/// Turns each type of one context into any number of others. It remembers its answers, and clones share them.
#[derive(Clone)]
pub struct TypeConverter {
    rule: Arc<Rule>,
    /// By the type's index.
    known: Arc<OnceTable<Option<TypeList>, 128>>,
    pub(super) materializer: Option<Arc<Materializer>>,
}

impl TypeConverter {
    /// The rule gives the type itself if that is legal, and `None` if it cannot be converted.
    pub fn new(rule: impl Fn(&Context, Type) -> Option<TypeList> + Send + Sync + 'static) -> Self {
        Self { rule: Arc::new(rule), known: Arc::default(), materializer: None }
    }

    /// Like [`Self::new`], where each type becomes one.
    pub fn one_to_one(rule: impl Fn(&Context, Type) -> Option<Type> + Send + Sync + 'static) -> Self {
        Self::new(move |ctx, ty| Some(TypeList::from_slice(&[rule(ctx, ty)?])))
    }

    /// Keeps every type.
    pub fn identity() -> Self {
        Self::one_to_one(|_, ty| Some(ty))
    }

    /// Has real ops built for the casts that remain at the end. The hook gets a cast's inputs and its result
    /// types, and gives `None`, having built nothing, to keep the cast.
    #[must_use]
    pub fn materializing(
        self,
        build: impl Fn(&mut Rewriter<'_>, &[Value], &[Type]) -> Option<Values> + Send + Sync + 'static,
    ) -> Self {
        Self { materializer: Some(Arc::new(build)), ..self }
    }

    /// What a type becomes.
    #[inline]
    pub fn convert(&self, ctx: &Context, ty: Type) -> Option<&[Type]> {
        self.known.get_or_init(ty.index(), || (self.rule)(ctx, ty)).as_deref()
    }

    /// What a type becomes, if that is one type.
    #[inline]
    pub fn convert_one(&self, ctx: &Context, ty: Type) -> Option<Type> {
        match self.convert(ctx, ty)? {
            &[one] => Some(one),
            _ => None,
        }
    }

    /// What several types become, one after another.
    pub fn convert_all(&self, ctx: &Context, types: impl IntoIterator<Item = Type>) -> Option<TypeList> {
        let mut all = TypeList::new();
        for ty in types {
            all.extend_from_slice(self.convert(ctx, ty)?);
        }
        Some(all)
    }

    /// Whether a type stays as it is.
    #[inline]
    pub fn is_legal(&self, ctx: &Context, ty: Type) -> bool {
        self.convert_one(ctx, ty) == Some(ty)
    }
}
