//! Brings the traces up to date when a signal may end the process, and otherwise leaves signals as they were.
//!
//! The handler writes nothing itself. It wakes the writer, which knows every thread's open spans, and sleeps until
//! that is done; both are safe in a handler. If the crash holds a lock that the writer needs, as inside `malloc`,
//! the handler gives up after a while, and the file is the whole trace of a moment before.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{mem, ptr};

use crate::c_library::*;
use crate::process;

/// Those that come again by themselves when the instruction is tried again.
const FAULTS: [c_int; 4] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE];
const OTHER_FATAL_SIGNALS: [c_int; 7] = [SIGABRT, SIGTRAP, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU];
const PATIENCE: Duration = Duration::from_secs(2);
/// The host's handlers run on it too, and one that prints a backtrace needs room. Untouched pages cost nothing.
const ALTERNATE_STACK_BYTES: usize = 1 << 20;

type PlainHandler = unsafe extern "C" fn(c_int);
type InfoHandler = unsafe extern "C" fn(c_int, *mut SignalInfo, *mut c_void);

/// What each signal did before, by its number.
static PREVIOUS: [OnceLock<SignalAction>; 32] = [const { OnceLock::new() }; 32];

pub(crate) fn catch_fatal_signals() {
    static IS_CATCHING: AtomicBool = AtomicBool::new(false);
    if IS_CATCHING.swap(true, Ordering::Relaxed) {
        return;
    }
    for signal in FAULTS.into_iter().chain(OTHER_FATAL_SIGNALS) {
        let mut previous = SignalAction::default();
        // SAFETY: this only reads the action.
        if unsafe { sigaction(signal, None, Some(&mut previous)) } != 0 || previous.handler == SIG_IGN {
            continue;
        }
        PREVIOUS[signal as usize].get_or_init(|| previous);
        // With the host's mask and flags, its handler runs as it would have without ours.
        let flags = if previous.handler == SIG_DFL { SA_ONSTACK } else { previous.flags };
        let handler = handle_signal as InfoHandler as usize;
        let ours = SignalAction { handler, flags: flags | SA_SIGINFO, ..previous };
        // SAFETY: the handler has the type that SA_SIGINFO asks for.
        unsafe { sigaction(signal, Some(&ours), None) };
    }
}

unsafe extern "C" fn handle_signal(signal: c_int, info: *mut SignalInfo, context: *mut c_void) {
    flush_traces();
    let Some(previous) = PREVIOUS.get(signal as usize).and_then(OnceLock::get) else { return };
    if previous.handler == SIG_DFL {
        // SAFETY: `info` is the kernel's, or null from a handler that chains to ours without one.
        let will_recur = FAULTS.contains(&signal) && unsafe { info.as_ref() }.is_some_and(|it| it.code > 0);
        // SAFETY: the default action runs no code.
        unsafe { sigaction(signal, Some(previous), None) };
        if !will_recur {
            raise(signal);
        }
        return;
    }
    // SAFETY: the flags say which type the host's handler has, and it gets what the kernel would have given it.
    unsafe {
        if previous.flags & SA_SIGINFO != 0 {
            mem::transmute::<usize, InfoHandler>(previous.handler)(signal, info, context);
        } else {
            mem::transmute::<usize, PlainHandler>(previous.handler)(signal);
        }
    }
    // The host's handler may have taken seconds over a backtrace, and death may come only now.
    flush_traces();
}

fn flush_traces() {
    let interrupted_errno = errno();
    for session in process::traces().filter_map(|trace| trace.started_session()) {
        session.recorder.flush_before_death(PATIENCE);
    }
    set_errno(interrupted_errno);
}

/// A thread that `work` starts takes none of the host's signals.
pub(crate) fn with_all_blocked<T>(work: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (SignalSet::default(), SignalSet::default());
    sigfillset(&mut all);
    pthread_sigmask(SIG_SETMASK, &all, Some(&mut before));
    let result = work();
    pthread_sigmask(SIG_SETMASK, &before, None);
    result
}

/// Where this thread's handlers run, so that they can after its own stack has overflowed.
pub(crate) struct AlternateStack(Vec<u8>);

impl AlternateStack {
    pub(crate) fn install_if_none() -> Option<Self> {
        if current_alternate_stack().flags & SS_DISABLE == 0 {
            return None;
        }
        let mut memory = Vec::<u8>::with_capacity(ALTERNATE_STACK_BYTES);
        let stack = SignalStack { base: memory.as_mut_ptr().cast(), flags: 0, size: ALTERNATE_STACK_BYTES };
        // SAFETY: the memory is freed only after `drop` has withdrawn it.
        (unsafe { sigaltstack(Some(&stack), None) } == 0).then_some(Self(memory))
    }
}

impl Drop for AlternateStack {
    fn drop(&mut self) {
        let disabled = SignalStack { base: ptr::null_mut(), flags: SS_DISABLE, size: ALTERNATE_STACK_BYTES };
        let is_ours = current_alternate_stack().base == self.0.as_mut_ptr().cast();
        // SAFETY: disabling hands over no memory.
        if is_ours && unsafe { sigaltstack(Some(&disabled), None) } != 0 {
            // A handler that called `exit` is running on it.
            mem::forget(mem::take(&mut self.0));
        }
    }
}

fn current_alternate_stack() -> SignalStack {
    let mut current = SignalStack { base: ptr::null_mut(), flags: 0, size: 0 };
    // SAFETY: this only reads the setting.
    unsafe { sigaltstack(None, Some(&mut current)) };
    current
}
