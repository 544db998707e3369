//! The context: its interned values, its settings and its hooks.

use std::borrow::Cow;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use hashbrown::HashMap;
use isopass::ir::text::{Resource, ResourceSection};
use isopass::ir::{self, Resources};
use parking_lot::Mutex;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

use super::atom::{Meaning, cast};
use super::op_definition::OpDefinition;
use super::structured::Definition;
use crate::run::{hooks::Hook, pools, refuse};
use crate::store::Moves;

#[pyclass(frozen, subclass, module = "isopass._core")]
pub(crate) struct Context {
    pub ctx: ir::Context,
    pub moves: Arc<Moves>,
    pub allows_unregistered: AtomicBool,
    /// Whether some op may be of a dialect that the context lacks.
    pub has_unregistered: AtomicBool,
    /// Zero for one on each core.
    pub threads: AtomicUsize,
    pub hooks: Mutex<Vec<Py<Hook>>>,
    /// The blobs of the `dense_resource` attributes that Python made.
    pub blobs: Mutex<Resources>,
    op_names: Strings<ir::def::OpName>,
    type_kinds: Strings<ir::Type>,
    has_listener_fault: AtomicBool,
    listener_fault: Mutex<Option<PyErr>>,
}

#[pymethods]
impl Context {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(*args, **kwargs)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        let (moves, allows_unregistered, has_unregistered, threads, hooks, blobs) = Default::default();
        let (op_names, type_kinds, has_listener_fault, listener_fault) = Default::default();
        let ctx = isopass::context();
        Self {
            ctx,
            moves,
            allows_unregistered,
            has_unregistered,
            threads,
            hooks,
            blobs,
            op_names,
            type_kinds,
            has_listener_fault,
            listener_fault,
        }
    }

    #[getter]
    fn allow_unregistered_dialects(&self) -> bool {
        self.allows_unregistered.load(Relaxed)
    }

    #[setter]
    fn set_allow_unregistered_dialects(&self, allow: bool) {
        self.allows_unregistered.store(allow, Relaxed);
        self.has_unregistered.fetch_or(allow, Relaxed);
    }

    fn is_registered_operation(&self, operation_name: &str) -> bool {
        self.ctx.find_op(operation_name).is_some()
    }

    fn get_num_threads(&self) -> usize {
        pools::start(self.threads.load(Relaxed)).threads()
    }

    fn _set_threads(&self, threads: usize) {
        self.threads.store(threads, Relaxed);
    }

    fn _dialect_names(&self) -> Vec<&str> {
        self.ctx.dialect_names()
    }

    /// The names of a registered op's traits.
    fn _traits(&self, operation_name: &str) -> Vec<&'static str> {
        let traits = self.ctx.find_op(operation_name).map(|info| info.traits());
        traits.iter().flat_map(|traits| traits.iter_names()).map(|(name, _)| name).collect()
    }

    fn _infers_results(&self, operation_name: &str) -> bool {
        self.ctx
            .find_op(operation_name)
            .is_some_and(|info| !info.results().is_empty() && info.infers_results(&self.ctx))
    }

    /// Whether a registered op has effects of its own, if its definition says.
    fn _has_effects(&self, operation_name: &str) -> Option<bool> {
        self.ctx.find_op(operation_name)?.effects().map(|effects| !effects.is_empty())
    }

    /// Parses an attribute, or a type.
    fn _parse<'py>(slf: &Bound<'py, Self>, text: &str, is_type: bool) -> PyResult<Bound<'py, PyAny>> {
        let (this, ctx) = (slf.get(), &slf.get().ctx);
        let meaning = if is_type {
            ctx.parse_type(text).map(Meaning::Type)
        } else {
            ctx.parse_attr(text).map(Meaning::Attr)
        };
        let checked = meaning.and_then(|meaning| match this.allow_unregistered_dialects() {
            true => Ok(meaning),
            false => ctx.parse_registered_attr(text).map(|_| meaning),
        });
        let failure = if is_type { "Unable to parse type" } else { "Unable to parse attribute" };
        cast(slf, checked.map_err(|error| refuse(slf, failure, error))?)
    }

    /// Adds the definition of an op, a type or an attribute.
    fn _define(slf: &Bound<'_, Self>, definition: &Bound<'_, PyAny>) -> PyResult<()> {
        if definition.hasattr("operands")? {
            definition.extract::<OpDefinition>()?.add_to(slf.get())
        } else {
            definition.extract::<Definition<'_>>()?.add_to(slf)
        }
    }

    fn _definition_problems(&self, dialect: &str) -> Vec<String> {
        self.ctx.definition_problems(dialect)
    }

    /// Keeps a blob under a name like `name` that is still free, and gives that.
    fn _add_blob(&self, name: &str, data: PyBuffer<u8>, alignment: u32) -> PyResult<String> {
        if !alignment.is_power_of_two() {
            return Err(PyValueError::new_err("an alignment is a power of two"));
        }
        let (data, blobs) = (super::blobs::of_buffer(data)?, &mut *self.blobs.lock());
        let mut names =
            std::iter::once(name.to_owned()).chain((1..).map(|number| format!("{name}_{number}")));
        let name = names.find(|name| blobs.get(ResourceSection::Dialect, "builtin", name).is_none());
        let name = name.unwrap_or_default();
        blobs.insert(ResourceSection::Dialect, "builtin", &name, Resource::Blob { alignment, data });
        Ok(name)
    }

    fn _attach(&self, hook: Py<Hook>) {
        self.hooks.lock().push(hook);
    }

    fn _detach(&self, hook: &Bound<'_, Hook>) {
        self.hooks.lock().retain(|known| !known.is(hook));
    }
}

impl Context {
    /// An op's name, as a string that is made once.
    pub(crate) fn op_name<'py>(&self, py: Python<'py>, name: ir::def::OpName) -> Bound<'py, PyString> {
        self.op_names.get(py, name, || self.ctx.op_info(name).name().into())
    }

    /// A type's kind, as a string that is made once.
    pub(crate) fn type_kind<'py>(&self, py: Python<'py>, ty: ir::Type) -> Bound<'py, PyString> {
        self.type_kinds.get(py, ty, || super::types::kind(&self.ctx, ty))
    }

    /// Keeps a listener's exception until the edit or the run is over.
    pub(crate) fn note_listener_fault(&self, fault: PyErr) {
        let earlier = self.listener_fault.lock().take();
        let kept = earlier.unwrap_or(fault);
        *self.listener_fault.lock() = Some(kept);
        self.has_listener_fault.store(true, Relaxed);
    }

    #[inline]
    pub(crate) fn raise_listener_fault(&self, _attached: Python<'_>) -> PyResult<()> {
        if !self.has_listener_fault.load(Relaxed) {
            return Ok(());
        }
        self.has_listener_fault.store(false, Relaxed);
        self.listener_fault.lock().take().map_or(Ok(()), Err)
    }
}

struct Strings<K>(Mutex<HashMap<K, Py<PyString>>>);

impl<K> Default for Strings<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash> Strings<K> {
    #[inline]
    fn get<'py, 't>(
        &self,
        py: Python<'py>,
        key: K,
        text: impl FnOnce() -> Cow<'t, str>,
    ) -> Bound<'py, PyString> {
        // Making a string runs no Python code, so the lock can be held.
        self.0.lock().entry(key).or_insert_with(|| PyString::intern(py, &text()).unbind()).bind(py).clone()
    }
}
