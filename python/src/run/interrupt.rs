//! Lets Ctrl-C cancel a run of the main thread.
//!
//! Python only notes a signal until the main thread runs its code again, and that thread may be waiting for workers.
//! So for the time of a run, a handler here sets the run's flag and then passes the signal on.
//!
//! The argument for `unsafe`: `PyOS_setsig` is called on the main thread with the GIL, as Python itself does. The
//! handler makes an atomic store and calls `PyErr_SetInterrupt`, which is async-signal-safe. [`TOKEN`] is null or
//! points at a leaked value.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

use isopass::runtime::Cancellation;
use pyo3::{ffi, prelude::*};

const SIGINT: c_int = 2;

/// The flag of the main thread's runs. It is replaced once it has been set.
static TOKEN: AtomicPtr<Cancellation> = AtomicPtr::new(std::ptr::null_mut());
static IS_CATCHING: AtomicBool = AtomicBool::new(false);

/// Holds the handler to put back, if it was replaced.
pub(super) struct Interrupts(Option<unsafe extern "C" fn(c_int)>);

impl Interrupts {
    /// It does nothing in a nested run, on other threads, or if the program has a handler of its own.
    pub(super) fn catch(py: Python<'_>) -> PyResult<Self> {
        if IS_CATCHING.load(SeqCst) || !crate::links::IS_INTERRUPTIBLE.get(py)?.call0()?.is_truthy()? {
            return Ok(Self(None));
        }
        IS_CATCHING.store(true, SeqCst);
        if token().is_none_or(Cancellation::is_cancelled) {
            TOKEN.store(Box::leak(Box::default()), SeqCst);
        }
        // SAFETY: see the top of the file.
        Ok(Self(Some(unsafe { ffi::PyOS_setsig(SIGINT, on_interrupt) })))
    }

    pub(super) fn cancellation(&self) -> Cancellation {
        self.0.and(token()).cloned().unwrap_or_default()
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        if let Some(handler) = self.0 {
            // SAFETY: see the top of the file.
            unsafe { ffi::PyOS_setsig(SIGINT, handler) };
            IS_CATCHING.store(false, SeqCst);
        }
    }
}

fn token() -> Option<&'static Cancellation> {
    // SAFETY: see the top of the file.
    unsafe { TOKEN.load(SeqCst).as_ref() }
}

unsafe extern "C" fn on_interrupt(_signal: c_int) {
    token().inspect(|token| token.cancel());
    // SAFETY: see the top of the file.
    unsafe { ffi::PyErr_SetInterrupt() };
}
