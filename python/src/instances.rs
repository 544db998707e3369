//! Makes instances of Python's subclasses of the classes here. Calling `__new__` would take twice as long.
//!
//! The argument for `unsafe`: `T`'s constructor is called as Python calls it, with a class that is checked to extend
//! `T` and an empty tuple. It gives a new reference, or null with an exception.
#![allow(unsafe_code)]

use pyo3::exceptions::PyTypeError;
use pyo3::types::{PyTuple, PyType};
use pyo3::{PyTypeInfo, ffi, prelude::*};

use crate::ir::{block::Block, items::Items, operation::Op, value::Value};

/// A class here whose subclasses are all written in Python.
///
/// # Safety
/// No native class may extend it. [`blank`] would leave the fields of such a class unwritten.
pub(crate) unsafe trait NativeLeaf: PyTypeInfo {}

// SAFETY: for each of these, no `#[pyclass]` names it in `extends`.
unsafe impl NativeLeaf for Block {}
unsafe impl NativeLeaf for Items {}
unsafe impl NativeLeaf for Op {}
unsafe impl NativeLeaf for Value {}

/// An instance of `class` on which `__init__` has not run.
#[inline]
pub(crate) fn blank<'py, T: NativeLeaf>(class: &Bound<'py, PyAny>) -> PyResult<Bound<'py, T>> {
    let py = class.py();
    let (base, derived) = (T::type_object_raw(py), class.cast::<PyType>()?.as_type_ptr());
    // SAFETY: see the top of the file.
    unsafe {
        let new: Option<ffi::newfunc> = std::mem::transmute(ffi::PyType_GetSlot(base, ffi::Py_tp_new));
        let Some(new) = new.filter(|_| ffi::PyType_IsSubtype(derived, base) != 0) else {
            return Err(PyTypeError::new_err(format!(
                "{class} does not extend the class that it stands for"
            )));
        };
        let object = new(derived, PyTuple::empty(py).as_ptr(), std::ptr::null_mut());
        Ok(Bound::from_owned_ptr_or_err(py, object)?.cast_into_unchecked())
    }
}
