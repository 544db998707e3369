//! Values.

use std::sync::Arc;

use isopass::ir::{self, Body, Type, ValueDef};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::atom::{Atom, Part};
use super::context::Context;
use super::operation::{self, Op};
use super::{block, print};
use crate::error::Late;
use crate::links::{BLOCK_ARGUMENT, OP_RESULT, VALUE_CASTERS};
use crate::store::{Forest, Handle, Key, Owner, edit_together};

#[pyclass(frozen, subclass, module = "isopass._core")]
#[derive(Default)]
pub(crate) struct Value(Late<Handle<ir::Value>>);

/// What it takes to make a value's object once the store is unlocked.
pub(crate) struct Found {
    key: Key<ir::Value>,
    ty: Type,
    is_result: bool,
}

impl Found {
    #[inline]
    pub(crate) fn new(forest: &Forest, body: &Body, value: ir::Value) -> Self {
        Self {
            key: forest.key(body, value),
            ty: body.ty(value),
            is_result: body.defining_op(value).is_some(),
        }
    }

    /// An `OpResult` or a `BlockArgument`, or what the caster of the value's type makes of that.
    pub(crate) fn object<'py>(&self, py: Python<'py>, owner: &Arc<Owner>) -> PyResult<Bound<'py, PyAny>> {
        let object = if self.is_result { &OP_RESULT } else { &BLOCK_ARGUMENT }.blank::<Value>(py)?;
        object.get().0.set(Handle { owner: Arc::clone(owner), key: self.key })?;
        let caster = VALUE_CASTERS.look_up(&owner.context().get().type_kind(py, self.ty))?;
        if caster.is_none() { Ok(object.into_any()) } else { caster.call1((object,)) }
    }
}

impl Value {
    #[inline]
    pub(crate) fn handle(&self) -> PyResult<&Handle<ir::Value>> {
        self.0.get()
    }
}

#[pymethods]
impl Value {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(*args, **kwargs)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    fn __init__(&self, value: &Bound<'_, Self>) -> PyResult<()> {
        self.0.set(value.get().handle()?.clone())
    }

    #[getter]
    fn context(&self) -> PyResult<&Py<Context>> {
        Ok(self.handle()?.context())
    }

    #[getter(r#type)]
    fn ty<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.handle()?.read(|_, body, value| Ok(body.ty(value)))?.write(self.context()?.bind(py))
    }

    fn set_type(&self, r#type: &Bound<'_, Atom>) -> PyResult<()> {
        let ty = r#type.get().ty(self.context()?.bind(r#type.py()))?;
        self.handle()?.edit(r#type.py(), |body, value| {
            body.set_type(value, ty);
            Ok(())
        })
    }

    #[getter]
    fn location<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.handle()?.read(|_, body, value| Ok(body.value_loc(value)))?.write(self.context()?.bind(py))
    }

    fn _set_location(&self, loc: &Bound<'_, Atom>) -> PyResult<()> {
        let new = loc.get().loc(self.context()?.bind(loc.py()))?;
        self.handle()?.edit(loc.py(), |body, value| {
            body.set_value_loc(value, new);
            Ok(())
        })
    }

    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let handle = self.handle()?;
        let owner = handle.read(|forest, body, value| {
            Ok(body
                .defining_op(value)
                .map(|op| forest.op_key(body, op))
                .ok_or_else(|| body.value_block(value).map(|block| forest.key(body, block))))
        })?;
        match owner {
            Ok(op) => operation::view(py, handle.with(op)).map(Bound::into_any),
            Err(block) => {
                block::object(py, handle.with(block.ok_or_else(crate::error::erased)?)).map(Bound::into_any)
            }
        }
    }

    /// Whether it is a result, and its number, which a keyword argument lacks.
    fn _position(&self) -> PyResult<(bool, Option<usize>)> {
        self.handle()?.read(|_, body, value| {
            Ok(match body.value_def(value) {
                ValueDef::Result(_, number) => (true, Some(number)),
                ValueDef::Argument(_, number) => (false, Some(number)),
                _ => (false, None),
            })
        })
    }

    fn _uses<'py>(&self, py: Python<'py>) -> PyResult<Vec<(Bound<'py, Op>, usize)>> {
        let handle = self.handle()?;
        let uses: Vec<_> = handle.read(|forest, body, value| {
            Ok(body.uses(value).map(|found| (forest.op_key(body, found.op), found.index)).collect())
        })?;
        uses.into_iter().map(|(op, index)| Ok((operation::operation(py, handle.with(op))?, index))).collect()
    }

    fn _replace_uses(&self, new: &Bound<'_, Self>, exceptions: Vec<Bound<'_, Op>>) -> PyResult<()> {
        let (this, other) = (self.handle()?, new.get().handle()?);
        let spared = exceptions.iter().map(|op| Ok(op.get().handle()?.key)).collect::<PyResult<Vec<_>>>()?;
        edit_together(new.py(), &[this.party(), other.party()], |forest, _| {
            let spared: Vec<_> = spared.iter().map(|&key| forest.moves.place(key)).collect();
            let new = forest.get(other.key)?.1;
            let (body, old) = forest.get_mut(this.key)?;
            if old != new {
                body.replace_uses_if(old, new, |body, found| {
                    !spared.contains(&Key { body: body.id(), id: found.op })
                });
            }
            Ok(())
        })
    }

    fn _name(&self, options: print::Options) -> PyResult<String> {
        print::value(self.handle()?, &options.into())
    }

    fn maybe_downcast<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let handle = self.handle()?;
        handle.read(|forest, body, value| Ok(Found::new(forest, body, value)))?.object(py, &handle.owner)
    }

    fn __eq__(&self, other: &Bound<'_, Self>) -> PyResult<bool> {
        Ok(self.handle()?.is(other.get().handle()?))
    }

    fn __hash__(&self) -> PyResult<u64> {
        Ok(self.handle()?.key.digest())
    }
}
