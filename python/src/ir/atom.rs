//! The immutable values: types, attributes, locations and affine expressions.
//!
//! Each has a *kind*, a dotted path such as `type.float.f32`, and *parts*. A Python class names in `_KIND` the
//! start of the kinds that it stands for, and reads and makes its instances through their parts.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use isopass::ir::{AffineExpr, Attr, Diagnostic, Loc, Type};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple, PyType};

use super::context::Context;
use super::{attributes, locations, scope, types};
use crate::error::{Late, guarded, other_context};
use crate::links::CASTERS;
use crate::run::refuse;

#[pyclass(frozen, subclass, module = "isopass._core")]
#[derive(Default)]
pub(crate) struct Atom(Late<(Py<Context>, Meaning)>);

#[derive(Clone, PartialEq, Hash)]
pub(crate) enum Meaning {
    Type(Type),
    Attr(Attr),
    Loc(Loc),
    Affine(AffineExpr),
}

/// An object of the class that the registry has for this kind.
pub(crate) fn cast<'py>(context: &Bound<'py, Context>, meaning: Meaning) -> PyResult<Bound<'py, PyAny>> {
    let caster = CASTERS.look_up(&PyString::new(context.py(), &meaning.kind(context.get())))?;
    caster.call1((Atom((context.clone().unbind(), meaning).into()),))
}

#[pymethods]
impl Atom {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(*args, **kwargs)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    fn __init__(slf: &Bound<'_, Self>, cast_from_type: &Bound<'_, Self>) -> PyResult<()> {
        let (class, (context, meaning)) = (slf.get_type(), cast_from_type.get().0.get()?);
        let wanted = class.getattr(intern!(slf.py(), "_KIND"))?.cast_into::<PyString>()?;
        let (wanted, kind) = (wanted.to_str()?, meaning.kind(context.get()));
        if kind.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
            return slf.get().0.set((context.clone_ref(slf.py()), meaning.clone()));
        }
        let message = format!("cannot cast {} to {}", cast_from_type.get().__str__()?, class.name()?);
        let same_family = kind.split('.').next() == wanted.split('.').next();
        Err(if same_family { PyValueError::new_err(message) } else { PyTypeError::new_err(message) })
    }

    /// An instance of this class, from the parts of a kind.
    #[classmethod]
    #[pyo3(signature = (context, kind, *parts))]
    fn _make<'py>(
        class: &Bound<'py, PyType>,
        context: Option<Bound<'py, Context>>,
        kind: &str,
        parts: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let context = scope::context(class.py(), context)?;
        let parts = &Parts { context: &context, parts };
        let meaning = guarded(|| match kind.split_once('.') {
            Some(("type", kind)) => types::make(kind, parts).map(Meaning::Type),
            Some(("attr", kind)) => attributes::make(kind, parts).map(Meaning::Attr),
            Some(("loc", kind)) => locations::make(kind, parts).map(Meaning::Loc),
            Some(("affine", kind)) => attributes::affine::make(kind, parts).map(Meaning::Affine),
            _ => Err(parts.unknown(kind)),
        })?;
        class.call1((Atom((context.unbind(), meaning).into()),))
    }

    #[getter]
    pub(crate) fn context<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Context>> {
        Ok(self.0.get()?.0.bind(py).clone())
    }

    #[getter]
    fn _kind(&self) -> PyResult<Cow<'static, str>> {
        self.0.get().map(|(context, meaning)| meaning.kind(context.get()))
    }

    fn _parts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (context, meaning) = self.0.get()?;
        let context = context.bind(py);
        match meaning {
            Meaning::Type(ty) => types::parts(context, *ty),
            Meaning::Attr(attr) => attributes::parts(context, *attr),
            Meaning::Loc(loc) => locations::parts(context, *loc),
            Meaning::Affine(expr) => attributes::affine::parts(context, expr),
        }
    }

    /// The strides and the offset of a memref type, if its layout has them.
    fn _strides(&self, py: Python<'_>) -> PyResult<Option<(Vec<i64>, i64)>> {
        let context = self.context(py)?;
        let found = context.get().ctx.strides_and_offset(self.ty(&context)?);
        Ok(found.map(|(strides, offset)| (strides.to_vec(), offset)))
    }

    /// The type of an attribute.
    fn _type<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let context = self.context(py)?;
        cast(&context, Meaning::Type(context.get().ctx.attr_type(self.attr(&context)?).unwrap_or(Type::NONE)))
    }

    /// One element of an array, a dense array or a dense attribute, unless the index is past the end.
    fn _element<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Option<Bound<'py, PyAny>>> {
        let context = self.context(py)?;
        let element = super::elements::element(&context.get().ctx, self.attr(&context)?, index);
        element.map(|element| cast(&context, Meaning::Attr(element))).transpose()
    }

    fn maybe_downcast<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.0.get().and_then(|(context, meaning)| cast(context.bind(py), meaning.clone()))
    }

    fn __str__(&self) -> PyResult<String> {
        let (context, meaning) = self.0.get()?;
        let ctx = &context.get().ctx;
        guarded(|| {
            Ok(match meaning {
                Meaning::Type(ty) => ctx.type_to_string(*ty),
                Meaning::Attr(attr) => ctx.attr_to_string(*attr),
                Meaning::Loc(loc) => ctx.attr_to_string(ctx.loc_attr(*loc)),
                Meaning::Affine(expr) => attributes::affine::text(ctx, expr),
            })
        })
    }

    fn __eq__(&self, other: &Bound<'_, Self>) -> PyResult<bool> {
        let (this, other) = (self.0.get()?, other.get().0.get()?);
        Ok(this.0.is(&other.0) && this.1 == other.1)
    }

    fn __hash__(&self) -> PyResult<u64> {
        Ok(BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.0.get()?.1))
    }
}

macro_rules! readers {
    ($($name:ident $variant:ident $rust:ty, $what:literal;)*) => {
        impl Atom {$(
            #[inline]
            pub(crate) fn $name(&self, context: &Bound<'_, Context>) -> PyResult<$rust> {
                match self.0.get()? {
                    (own, _) if !own.is(context) => Err(other_context()),
                    (_, Meaning::$variant(value)) => Ok(Clone::clone(value)),
                    _ => Err(PyTypeError::new_err(format!("expected {}, not {}", $what, self.__str__()?))),
                }
            }
        )*}

        $(impl Part for $rust {
            #[inline]
            fn read(context: &Bound<'_, Context>, object: &Bound<'_, PyAny>) -> PyResult<Self> {
                let wrong = |_| PyTypeError::new_err(format!("expected {}, not {object:?}", $what));
                object.cast::<Atom>().map_err(wrong)?.get().$name(context)
            }

            fn write<'py>(&self, context: &Bound<'py, Context>) -> PyResult<Bound<'py, PyAny>> {
                cast(context, Meaning::$variant(Clone::clone(self)))
            }
        })*
    };
}

readers! {
    ty Type Type, "a Type";
    attr Attr Attr, "an Attribute";
    loc Loc Loc, "a Location";
    affine Affine AffineExpr, "an AffineExpr";
}

impl Meaning {
    pub(crate) fn kind(&self, context: &Context) -> Cow<'static, str> {
        match self {
            Self::Type(ty) => types::kind(&context.ctx, *ty),
            Self::Attr(attr) => attributes::kind(&context.ctx, *attr),
            Self::Loc(loc) => locations::kind(&context.ctx, *loc).into(),
            Self::Affine(expr) => attributes::affine::kind(expr).into(),
        }
    }
}

/// What passes between the languages with the help of a context.
pub(crate) trait Part: Sized {
    fn read(context: &Bound<'_, Context>, object: &Bound<'_, PyAny>) -> PyResult<Self>;
    fn write<'py>(&self, context: &Bound<'py, Context>) -> PyResult<Bound<'py, PyAny>>;
}

/// It is read from `str` or `bytes`, and written as `bytes`.
impl Part for isopass::ir::Ident {
    fn read(context: &Bound<'_, Context>, object: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(context.get().ctx.ident(match object.cast::<PyBytes>() {
            Ok(bytes) => bytes.as_bytes(),
            Err(_) => object.cast::<PyString>()?.to_str()?.as_bytes(),
        }))
    }

    fn write<'py>(&self, context: &Bound<'py, Context>) -> PyResult<Bound<'py, PyAny>> {
        Ok(PyBytes::new(context.py(), context.get().ctx.bytes(*self)).into_any())
    }
}

impl<T: Part> Part for Option<T> {
    fn read(context: &Bound<'_, Context>, object: &Bound<'_, PyAny>) -> PyResult<Self> {
        (!object.is_none()).then(|| T::read(context, object)).transpose()
    }

    fn write<'py>(&self, context: &Bound<'py, Context>) -> PyResult<Bound<'py, PyAny>> {
        self.as_ref().map_or_else(|| Ok(context.py().None().into_bound(context.py())), |it| it.write(context))
    }
}

pub(crate) fn read_all<T: Part, C: FromIterator<T>>(
    context: &Bound<'_, Context>,
    objects: &Bound<'_, PyAny>,
) -> PyResult<C> {
    objects.try_iter()?.map(|object| T::read(context, &object?)).collect()
}

pub(crate) fn write_all<'py, T: Part>(
    context: &Bound<'py, Context>,
    items: &[T],
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    items.iter().map(|item| item.write(context)).collect()
}

/// The arguments of [`Atom::_make`].
pub(crate) struct Parts<'a, 'py> {
    pub context: &'a Bound<'py, Context>,
    parts: &'a Bound<'py, PyTuple>,
}

impl<'py> Parts<'_, 'py> {
    pub(crate) fn ctx(&self) -> &isopass::ir::Context {
        &self.context.get().ctx
    }

    pub(crate) fn object(&self, index: usize) -> PyResult<Bound<'py, PyAny>> {
        self.parts.get_item(index)
    }

    pub(crate) fn get<T: Part>(&self, index: usize) -> PyResult<T> {
        T::read(self.context, &self.object(index)?)
    }

    pub(crate) fn all<T: Part, C: FromIterator<T>>(&self, index: usize) -> PyResult<C> {
        read_all(self.context, &self.object(index)?)
    }

    /// A number, a flag or a list of them. One that is out of range is a `TypeError`, as in MLIR's bindings.
    pub(crate) fn plain<T: FromPyObjectOwned<'py>>(&self, index: usize) -> PyResult<T> {
        self.object(index)?.extract::<T>().map_err(|error| PyTypeError::new_err(error.into().to_string()))
    }

    pub(crate) fn invalid(&self, failure: &str, message: impl std::fmt::Display) -> PyErr {
        refuse(self.context, failure, Diagnostic::error(Loc::UNKNOWN, message))
    }

    pub(crate) fn unknown(&self, kind: &str) -> PyErr {
        PyValueError::new_err(format!("there is no kind '{kind}'"))
    }
}
