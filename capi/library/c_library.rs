//! What the library needs of the C library, as glibc and musl lay it out on the architectures that build.rs lists.

use std::ffi::{c_int, c_void};
use std::io;

pub(crate) const EIO: c_int = 5;
pub(crate) const EINVAL: c_int = 22;

pub(crate) const SIGHUP: c_int = 1;
pub(crate) const SIGINT: c_int = 2;
pub(crate) const SIGQUIT: c_int = 3;
pub(crate) const SIGILL: c_int = 4;
pub(crate) const SIGTRAP: c_int = 5;
pub(crate) const SIGABRT: c_int = 6;
pub(crate) const SIGBUS: c_int = 7;
pub(crate) const SIGFPE: c_int = 8;
pub(crate) const SIGSEGV: c_int = 11;
pub(crate) const SIGTERM: c_int = 15;
pub(crate) const SIGXCPU: c_int = 24;

pub(crate) const SIG_DFL: usize = 0;
pub(crate) const SIG_IGN: usize = 1;
pub(crate) const SIG_SETMASK: c_int = 2;
pub(crate) const SA_SIGINFO: c_int = 4;
pub(crate) const SA_ONSTACK: c_int = 0x0800_0000;
pub(crate) const SS_DISABLE: c_int = 2;

pub(crate) type SignalSet = [u64; 16];

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct SignalAction {
    pub(crate) handler: usize,
    pub(crate) mask: SignalSet,
    pub(crate) flags: c_int,
    pub(crate) restorer: usize,
}

/// The start of `siginfo_t`.
#[repr(C)]
pub(crate) struct SignalInfo {
    signal: c_int,
    errno: c_int,
    /// Above zero if the kernel raised the signal.
    pub(crate) code: c_int,
}

#[repr(C)]
pub(crate) struct SignalStack {
    pub(crate) base: *mut c_void,
    pub(crate) flags: c_int,
    pub(crate) size: usize,
}

unsafe extern "C" {
    pub(crate) fn sigaction(
        signal: c_int,
        new: Option<&SignalAction>,
        old: Option<&mut SignalAction>,
    ) -> c_int;
    pub(crate) fn sigaltstack(new: Option<&SignalStack>, old: Option<&mut SignalStack>) -> c_int;
    pub(crate) safe fn pthread_sigmask(how: c_int, new: &SignalSet, old: Option<&mut SignalSet>) -> c_int;
    pub(crate) safe fn sigfillset(set: &mut SignalSet) -> c_int;
    pub(crate) safe fn raise(signal: c_int) -> c_int;
    pub(crate) safe fn atexit(handler: extern "C" fn()) -> c_int;
    pub(crate) safe fn pthread_atfork(
        before: Option<extern "C" fn()>,
        in_parent: Option<extern "C" fn()>,
        in_child: Option<extern "C" fn()>,
    ) -> c_int;
    safe fn __errno_location() -> *mut c_int;
}

pub(crate) fn errno() -> c_int {
    // SAFETY: it points at this thread's own errno.
    unsafe { *__errno_location() }
}

pub(crate) fn set_errno(code: c_int) {
    // SAFETY: as above.
    unsafe { *__errno_location() = code }
}

pub(crate) fn errno_of(error: &io::Error) -> c_int {
    error.raw_os_error().unwrap_or(if error.kind() == io::ErrorKind::InvalidInput { EINVAL } else { EIO })
}
