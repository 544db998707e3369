//! Keeps the end of the interpreter from aborting the process.
//!
//! Before 3.14, Python ends a daemon thread that wants the GIL by `pthread_exit`. With glibc that unwinds the stack,
//! which aborts at the Rust frames under a callback. Such a thread is parked instead, as later versions do.
//!
//! The argument for `unsafe`: glibc fills the buffer, which has its layout and is never freed. It runs a handler whose
//! buffer is not on the stack before it unwinds any frame. `Py_IsInitialized` needs no GIL.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;

unsafe extern "C" {
    fn _pthread_cleanup_push(
        buffer: *mut [usize; 4],
        handler: extern "C" fn(*mut c_void),
        argument: *mut c_void,
    );
}

thread_local! {
    static IS_PROTECTED: Cell<bool> = const { Cell::new(false) };
}

/// Call it before this thread runs Python code.
#[inline]
pub(crate) fn protect_thread() {
    if !IS_PROTECTED.replace(true) {
        // SAFETY: see the top of the file.
        unsafe { _pthread_cleanup_push(Box::into_raw(Box::default()), park_if_ending, std::ptr::null_mut()) };
    }
}

extern "C" fn park_if_ending(_: *mut c_void) {
    // SAFETY: see the top of the file.
    while unsafe { pyo3::ffi::Py_IsInitialized() } == 0 {
        std::thread::sleep(std::time::Duration::MAX);
    }
}
