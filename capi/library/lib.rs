//! The functions of `include/isopass/trace.h`, which documents them.
//!
//! All `unsafe` here rests on what that header asks of the caller: a pointer is null or points at what its type
//! says, and a text has as many bytes as it says. A `Trace` is never freed, so a handle cannot dangle.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

mod arguments;
mod c_library;
mod destination;
mod process;
mod signals;
mod threads;
mod trace;

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use arguments::{Options, Span, Text};
use isopass_trace::Value;
use trace::Trace;

/// Keeps a panic from reaching C.
fn without_unwinding<T>(fallback: T, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(fallback)
}

/// Runs `work` on the calling thread's part of the trace, if that is open.
#[inline]
fn record<T: Default>(trace: Option<&'static Trace>, work: impl FnOnce(&mut threads::ThreadTrace) -> T) -> T {
    without_unwinding(None, || threads::with(trace?.session()?, work)).unwrap_or_default()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn isopass_trace_open(
    path: *const c_char,
    options: Option<&Options>,
) -> Option<&'static Trace> {
    if path.is_null() {
        c_library::set_errno(c_library::EINVAL);
        return None;
    }
    // SAFETY: the caller gives a C string.
    let path = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()));
    without_unwinding(None, || {
        let opened = Trace::open(path, options.copied().unwrap_or_default());
        opened.map_err(|error| c_library::set_errno(c_library::errno_of(&error))).ok()
    })
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_from_environment(options: Option<&Options>) -> Option<&'static Trace> {
    without_unwinding(None, || process::trace_from_environment(options.copied().unwrap_or_default()))
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_detail(trace: Option<&'static Trace>) -> u32 {
    trace.filter(|trace| !trace.is_closed()).map_or(0, |trace| arguments::number_of(trace.detail()))
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_begin(trace: Option<&'static Trace>, span: Option<&Span>) {
    if let Some(span) = span {
        record(trace, |thread| thread.begin(span));
    }
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_span_id(trace: Option<&'static Trace>) -> u64 {
    record(trace, threads::ThreadTrace::span_id)
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_add_text(trace: Option<&'static Trace>, key: Text, value: Text) {
    record(trace, |thread| thread.add_argument(key.bytes(), Value::Text(value.bytes())));
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_add_integer(trace: Option<&'static Trace>, key: Text, value: i64) {
    record(trace, |thread| thread.add_argument(key.bytes(), Value::Integer(value)));
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_end(trace: Option<&'static Trace>, flags: u32, ops_after: u64) {
    record(trace, |thread| thread.end(flags, ops_after));
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_counter(trace: Option<&'static Trace>, name: Text, series: Text, value: i64) {
    record(trace, |thread| thread.set_counter(name.bytes(), series.bytes(), value));
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_flush(trace: Option<&'static Trace>) -> c_int {
    without_unwinding(c_library::EIO, || trace.map_or(0, Trace::flush))
}

#[unsafe(no_mangle)]
extern "C" fn isopass_trace_close(trace: Option<&'static Trace>) -> c_int {
    without_unwinding(c_library::EIO, || trace.map_or(0, Trace::close))
}
