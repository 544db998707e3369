//! The lists of an op or a block, as views that can be sliced.

use isopass::ir;
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PySlice, PyTuple};
use smallvec::SmallVec;

use super::block::{self, Block};
use super::operation::operation;
use super::value::{Found, Value};
use crate::error::Late;
use crate::links::{self, Link};
use crate::store::{Handle, edit_together};

#[pyclass(frozen, subclass, sequence, module = "isopass._core")]
#[derive(Default)]
pub(crate) struct Items(Late<Window>);

#[derive(Clone)]
pub(crate) enum Source {
    Operands(Handle<ir::Op>),
    Results(Handle<ir::Op>),
    Regions(Handle<ir::Op>),
    Successors(Handle<ir::Op>),
    Arguments(Handle<ir::Block>),
}

struct Window {
    source: Source,
    start: isize,
    step: isize,
    len: usize,
}

impl Items {
    #[inline]
    pub(crate) fn of(py: Python<'_>, source: Source) -> PyResult<Bound<'_, Self>> {
        Window { len: source.len()?, source, start: 0, step: 1 }.object(py)
    }
}

#[pymethods]
impl Items {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(*args, **kwargs)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    fn __len__(&self) -> PyResult<usize> {
        Ok(self.0.get()?.len)
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let window = self.0.get()?;
        let Ok(slice) = key.cast::<PySlice>() else {
            return window.source.get(key.py(), window.position(key.extract()?)?);
        };
        let part = slice.indices(window.len as isize)?;
        let (start, step) = (window.start + part.start * window.step, window.step.wrapping_mul(part.step));
        let step = if part.slicelength > 1 { step } else { 1 };
        Ok(Window { source: window.source.clone(), start, step, len: part.slicelength }
            .object(key.py())?
            .into_any())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let window = self.0.get()?;
        if window.len == 0 {
            return PyTuple::empty(py).try_iter();
        }
        let items = match &window.source {
            Source::Operands(op) => window.values(py, op, |body, op, at| body.operands(op).get(at)),
            Source::Results(op) => window.values(py, op, |body, op, at| body.results(op).get(at)),
            source => (0..window.len as isize).map(|index| source.get(py, window.position(index)?)).collect(),
        };
        PyTuple::new(py, items?)?.try_iter()
    }

    /// Replaces an operand or a successor.
    fn _set(&self, index: isize, item: &Bound<'_, PyAny>) -> PyResult<()> {
        let (window, py) = (self.0.get()?, item.py());
        let index = window.position(index)?;
        if index >= window.source.len()? {
            return Err(out_of_range());
        }
        match &window.source {
            Source::Operands(op) => {
                let value = item.cast::<Value>()?.get().handle()?;
                edit_together(py, &[op.party(), value.party()], |forest, _| {
                    let value = forest.get(value.key)?.1;
                    forest.get_mut(op.key).map(|(body, op)| body.set_operand(op, index, value))
                })
            }
            Source::Successors(op) => {
                let block = item.cast::<Block>()?.get().handle()?;
                edit_together(py, &[op.party(), block.party()], |forest, _| {
                    let block = forest.get(block.key)?.1;
                    forest.get_mut(op.key).map(|(body, op)| body.set_successor(op, index, block))
                })
            }
            _ => Err(PyTypeError::new_err("this list cannot be changed")),
        }
    }

    /// The op or the block whose list it is.
    fn _owner<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match &self.0.get()?.source {
            Source::Operands(op) | Source::Results(op) | Source::Regions(op) | Source::Successors(op) => {
                operation(py, op.clone()).map(Bound::into_any)
            }
            Source::Arguments(block) => block::object(py, block.clone()).map(Bound::into_any),
        }
    }
}

impl Window {
    #[inline]
    fn object(self, py: Python<'_>) -> PyResult<Bound<'_, Items>> {
        let object = self.source.class().blank::<Items>(py)?;
        object.get().0.set(self).map(|()| object)
    }

    /// Reads all values in one access to the store.
    fn values<'py>(
        &self,
        py: Python<'py>,
        op: &Handle<ir::Op>,
        pick: impl Fn(&ir::Body, ir::Op, usize) -> Option<ir::Value>,
    ) -> PyResult<SmallVec<[Bound<'py, PyAny>; 4]>> {
        let found: SmallVec<[Found; 4]> = op.read(|forest, body, op| {
            let find = |index| pick(body, op, self.position(index)?).ok_or_else(out_of_range);
            (0..self.len as isize).map(|index| Ok(Found::new(forest, body, find(index)?))).collect()
        })?;
        found.iter().map(|it| it.object(py, &op.owner)).collect()
    }

    fn position(&self, index: isize) -> PyResult<usize> {
        let index = if index < 0 { index + self.len as isize } else { index };
        if (0..self.len as isize).contains(&index) {
            Ok((self.start + index * self.step) as usize)
        } else {
            Err(out_of_range())
        }
    }
}

impl Source {
    fn class(&self) -> &'static Link {
        match self {
            Self::Operands(_) => &links::OPERANDS,
            Self::Results(_) => &links::RESULTS,
            Self::Regions(_) => &links::REGIONS,
            Self::Successors(_) => &links::SUCCESSORS,
            Self::Arguments(_) => &links::ARGUMENTS,
        }
    }

    #[inline]
    fn len(&self) -> PyResult<usize> {
        match self {
            Self::Operands(op) => op.read(|_, body, op| Ok(body.operands(op).len())),
            Self::Results(op) => op.read(|_, body, op| Ok(body.results(op).len())),
            Self::Regions(op) => op.read(|_, body, op| Ok(body.regions(op).len())),
            Self::Successors(op) => op.read(|_, body, op| Ok(body.successors(op).len())),
            Self::Arguments(block) => block.read(|_, body, block| Ok(body.args(block).len())),
        }
    }

    fn get<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Self::Operands(op) => value(py, op, |body, op| body.operands(op).get(index)),
            Self::Results(op) => value(py, op, |body, op| body.results(op).get(index)),
            Self::Arguments(block) => value(py, block, |body, block| body.args(block).get(index).copied()),
            Self::Regions(op) => links::REGION.get(py)?.call1((operation(py, op.clone())?, index)),
            Self::Successors(op) => {
                let key = op.read(|forest, body, op| {
                    Ok(forest.key(body, body.successors(op).get(index).ok_or_else(out_of_range)?))
                })?;
                block::object(py, op.with(key)).map(Bound::into_any)
            }
        }
    }
}

fn value<'py, T: crate::store::Entity>(
    py: Python<'py>,
    holder: &Handle<T>,
    pick: impl FnOnce(&ir::Body, T) -> Option<ir::Value>,
) -> PyResult<Bound<'py, PyAny>> {
    let found = holder
        .read(|forest, body, id| Ok(Found::new(forest, body, pick(body, id).ok_or_else(out_of_range)?)))?;
    found.object(py, &holder.owner)
}

fn out_of_range() -> PyErr {
    PyIndexError::new_err("the index is out of range")
}
