//! Insertion points.

use isopass::ir::def::Traits;
use isopass::ir::{self, InsertPoint};
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyTuple};

use super::block::Block;
use super::operation::Op;
use super::scope;
use crate::error::{Late, refused};
use crate::store::{Forest, Handle, edit_together};

#[pyclass(frozen, subclass, module = "isopass._core")]
#[derive(Default)]
pub(crate) struct Point(Late<Place>);

/// Before an op, or else at the end of a block.
pub(crate) struct Place {
    pub block: Handle<ir::Block>,
    pub before: Option<Handle<ir::Op>>,
}

#[pymethods]
impl Point {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(*args, **kwargs)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    #[pyo3(signature = (block, before))]
    fn _place(&self, block: &Bound<'_, Block>, before: Option<&Bound<'_, Op>>) -> PyResult<()> {
        let before = before.map(|op| op.get().handle().cloned()).transpose()?;
        self.0.set(Place { block: block.get().handle()?.clone(), before })
    }

    /// Inserts a detached op.
    fn insert(&self, operation: &Bound<'_, Op>) -> PyResult<()> {
        let (place, handle) = (self.place()?, operation.get().handle()?);
        if handle
            .owner
            .read(|forest| forest.listed(handle.key).map(|(body, op)| body.block_of(op).is_some()))?
        {
            return Err(PyValueError::new_err("the op is in a block already"));
        }
        edit_together(operation.py(), &[place.block.party(), handle.listed_party()], |forest, _| {
            let point = place.resolve(forest)?;
            forest.listed_mut(handle.key).and_then(|(body, op)| body.insert(op, point).map_err(refused))?;
            forest.detached.remove(&handle.key);
            Ok(())
        })
    }
}

impl Point {
    pub(crate) fn place(&self) -> PyResult<&Place> {
        self.0.get()
    }

    /// What an `ip=` argument stands for. `False` is no insertion point.
    #[inline]
    pub(crate) fn given_or_current<'py>(ip: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, Self>>> {
        if ip.is_none() {
            Ok(scope::current(ip.py()).2)
        } else if ip.is(&*PyBool::new(ip.py(), false)) {
            Ok(None)
        } else {
            let wrong = |_| PyTypeError::new_err("ip must be an InsertionPoint, None or False");
            Ok(Some(ip.cast().map_err(wrong)?.clone()))
        }
    }
}

impl Place {
    /// The point in the block's body.
    #[inline]
    pub(crate) fn resolve(&self, forest: &Forest) -> PyResult<InsertPoint> {
        let (body, block) = forest.get(self.block.key)?;
        let Some(before) = &self.before else {
            if body.last_op(block).is_some_and(|last| body.has_traits(last, Traits::TERMINATOR)) {
                let message = "the block ends with a terminator; use InsertionPoint.at_block_terminator";
                return Err(PyIndexError::new_err(message));
            }
            return Ok(InsertPoint::End(block));
        };
        match forest.listed(before.key)? {
            (home, op) if home.id() == body.id() && body.block_of(op) == Some(block) => {
                Ok(InsertPoint::Before(op))
            }
            _ => Err(PyValueError::new_err("the insertion point's op has left its block")),
        }
    }
}
