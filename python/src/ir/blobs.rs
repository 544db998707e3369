//! The data of resources, shared with Python's objects in both directions.
//!
//! The argument for `unsafe`: an exported buffer keeps its address and size until it is released, which `Lent` does
//! only when it is dropped. Its bytes are only copied to an output, and any values will do for that; the manual asks
//! that they are not written meanwhile. The other way, a blob's bytes never move, and the view holds the blob.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::Arc;

use isopass::ir::text::{self, BlobStore};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::pybacked::PyBackedBytes;
use pyo3::{ffi, prelude::*};

/// A blob whose bytes stay in a contiguous buffer, which it keeps alive.
pub(crate) fn of_buffer(buffer: PyBuffer<u8>) -> PyResult<text::Blob> {
    struct Lent(PyBuffer<u8>);

    impl BlobStore for Lent {
        fn bytes(&self) -> &[u8] {
            match self.0.len_bytes() {
                0 => &[],
                // SAFETY: see the top of the file.
                size => unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), size) },
            }
        }
    }

    match buffer.is_c_contiguous() {
        true => Ok(text::Blob::new(Arc::new(Lent(buffer)))),
        false => Err(PyValueError::new_err("the buffer is not contiguous")),
    }
}

/// A blob whose bytes stay in a `bytes` object.
pub(crate) fn of_bytes(bytes: PyBackedBytes) -> text::Blob {
    struct Held(PyBackedBytes);

    impl BlobStore for Held {
        fn bytes(&self) -> &[u8] {
            &self.0
        }
    }

    text::Blob::new(Arc::new(Held(bytes)))
}

/// Shows a blob through the buffer protocol, as read-only bytes.
#[pyclass(frozen, module = "isopass._core")]
pub(crate) struct Blob(pub text::Blob);

#[pymethods]
impl Blob {
    unsafe fn __getbuffer__(slf: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        const READ_ONLY: c_int = 1;
        let (start, size) = (slf.get().0.as_ptr().cast_mut().cast(), slf.get().0.size().cast_signed());
        // SAFETY: see the top of the file.
        match unsafe { ffi::PyBuffer_FillInfo(view, slf.as_ptr(), start, size, READ_ONLY, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(slf.py())),
        }
    }
}
