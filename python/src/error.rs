//! Faults as Python exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use isopass::ir::EditError;
use pyo3::exceptions::{PyIndexError, PyKeyError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

pub(crate) fn refused(error: EditError) -> PyErr {
    let message = format!("the edit was refused: {error}");
    match error {
        EditError::Stale => erased(),
        EditError::OutOfRange | EditError::EmptyBlock => PyIndexError::new_err(message),
        EditError::UnknownKeyword => PyKeyError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub(crate) fn erased() -> PyErr {
    PyRuntimeError::new_err("this part of the IR has been erased")
}

pub(crate) fn other_context() -> PyErr {
    PyValueError::new_err("the objects belong to different contexts")
}

/// Runs `work`, and makes a panic an ordinary exception. The IR crate panics when IR is too broken to be read.
#[inline]
pub(crate) fn guarded<R>(work: impl FnOnce() -> PyResult<R>) -> PyResult<R> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(PyRuntimeError::new_err(format!("the IR cannot be used so: {}", message.unwrap_or("a panic"))))
    })
}

/// The state of an object whose subclasses have constructors of their own, so that `__init__` sets it.
pub(crate) struct Late<T>(OnceLock<T>);

impl<T> Late<T> {
    #[inline]
    pub(crate) fn get(&self) -> PyResult<&T> {
        self.0.get().ok_or_else(|| PyTypeError::new_err("the object's __init__ has not run"))
    }

    pub(crate) fn set(&self, value: T) -> PyResult<()> {
        self.0.set(value).map_err(|_| PyTypeError::new_err("the object's __init__ has run already"))
    }
}

impl<T> Default for Late<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> From<T> for Late<T> {
    fn from(value: T) -> Self {
        Self(value.into())
    }
}
