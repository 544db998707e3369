//! The state of the whole process: its traces, `ISOPASS_TRACE`, `fork` and `exit`.
//!
//! A forked child has only the thread that forked, and a signal can stop a thread anywhere. So what they read is
//! reached through atomic pointers to memory that is never freed, and not through locks.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};
use std::{env, iter, ptr};

use crate::arguments::{self, Options};
use crate::c_library;
use crate::trace::Trace;

/// How many forks lie between the first process and this one.
static FORK_DEPTH: AtomicU32 = AtomicU32::new(0);
static NEWEST_TRACE: Leaked<Registered> = Leaked::empty();

struct Registered {
    trace: &'static Trace,
    older: Option<&'static Registered>,
}

/// An `Option<&'static T>` that threads share.
pub(crate) struct Leaked<T: Sync + 'static>(AtomicPtr<T>);

/// A value of which a forked child makes its own. The parent's is left alone, since its threads are gone.
pub(crate) struct PerProcess<T: Sync + 'static>(Leaked<(u32, T)>);

impl<T: Sync> Leaked<T> {
    pub(crate) const fn empty() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&'static T> {
        // SAFETY: only `replace` stores a pointer, and that is to a leaked box.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }

    /// Stores `new` if `old` is still there, and says whether it was.
    pub(crate) fn replace(&self, old: Option<&'static T>, new: T) -> bool {
        let old = old.map_or(ptr::null(), ptr::from_ref).cast_mut();
        self.0
            .compare_exchange(old, Box::into_raw(Box::new(new)), Ordering::AcqRel, Ordering::Acquire)
            .is_ok()
    }
}

impl<T: Default + Sync> PerProcess<T> {
    pub(crate) const fn new() -> Self {
        Self(Leaked::empty())
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&'static T> {
        let (depth, value) = self.0.get()?;
        (*depth == FORK_DEPTH.load(Ordering::Relaxed)).then_some(value)
    }

    #[inline]
    pub(crate) fn get_or_default(&self) -> &'static T {
        loop {
            let old = self.0.get();
            match self.get() {
                Some(value) => return value,
                None => self.0.replace(old, (FORK_DEPTH.load(Ordering::Relaxed), T::default())),
            };
        }
    }
}

pub(crate) fn register(trace: &'static Trace) {
    loop {
        let older = NEWEST_TRACE.get();
        if NEWEST_TRACE.replace(older, Registered { trace, older }) {
            return;
        }
    }
}

/// Every trace that was ever opened.
pub(crate) fn traces() -> impl Iterator<Item = &'static Trace> {
    iter::successors(NEWEST_TRACE.get(), |entry| entry.older).map(|entry| entry.trace)
}

pub(crate) fn watch_fork_and_exit() {
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);

    extern "C" fn note_fork() {
        FORK_DEPTH.fetch_add(1, Ordering::Relaxed);
    }

    extern "C" fn close_all() {
        crate::without_unwinding((), || traces().for_each(|trace| _ = trace.close()));
    }

    if !IS_WATCHING.swap(true, Ordering::Relaxed) {
        c_library::pthread_atfork(None, None, Some(note_fork));
        c_library::atexit(close_all);
    }
}

pub(crate) fn trace_from_environment(options: Options) -> Option<&'static Trace> {
    /// Once it is known, a forked child inherits it.
    static ANSWER: Leaked<Option<&'static Trace>> = Leaked::empty();
    static FIRST_CALL: PerProcess<OnceLock<()>> = PerProcess::new();

    if ANSWER.get().is_none() {
        watch_fork_and_exit();
        FIRST_CALL.get_or_default().get_or_init(|| _ = ANSWER.replace(None, open_from_environment(options)));
    }
    *ANSWER.get()?
}

fn open_from_environment(mut options: Options) -> Option<&'static Trace> {
    let path = env::var_os("ISOPASS_TRACE").filter(|path| !path.is_empty())?;
    let complain = |message: String| _ = io::stderr().write_all(format!("isopass: {message}\n").as_bytes());
    if let Some(name) = env::var_os("ISOPASS_TRACE_DETAIL").filter(|name| !name.is_empty()) {
        match name.to_string_lossy().parse() {
            Ok(detail) => options.detail = arguments::number_of(detail),
            Err(expected) => {
                complain(format!("ignoring ISOPASS_TRACE_DETAIL={}: {expected}", name.display()))
            }
        }
    }
    options.flags |= arguments::TRACE_CATCH_SIGNALS;
    let opened = Trace::open(Path::new(&path), options);
    opened.map_err(|error| complain(format!("cannot write a trace to {}: {error}", path.display()))).ok()
}
