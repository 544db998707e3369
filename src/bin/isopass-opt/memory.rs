//! How the program behaves under a cap on its memory, such as `ulimit -v`.
//!
//! The argument for `unsafe`: both functions are declared as in their C headers, and are called before any thread
//! starts. The handler ignores its pointer, and neither allocates nor unwinds.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::io::Errno;

unsafe extern "C" {
    fn mi_register_error(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void);
    #[cfg(target_env = "gnu")]
    fn mallopt(parameter: c_int, value: c_int) -> c_int;
}

/// # Safety
/// No other thread may be running.
pub(super) unsafe fn prepare_for_cap() {
    // SAFETY: see the module's comment.
    unsafe { mi_register_error(exit_if_out_of_memory, std::ptr::null_mut()) };
    // A new thread calls glibc's allocator a few times, which would reserve 64 MiB of addresses for it.
    #[cfg(target_env = "gnu")]
    {
        const M_ARENA_MAX: c_int = -8;
        // SAFETY: see the module's comment.
        unsafe { mallopt(M_ARENA_MAX, 1) };
    }
}

/// Rust would abort, which looks like a crash and dumps gigabytes of core.
extern "C" fn exit_if_out_of_memory(error: c_int, _: *mut c_void) {
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    if error != Errno::NOMEM.raw_os_error() {
        return;
    }
    // Other threads run out at the same moment.
    while IS_EXITING.swap(true, Ordering::Relaxed) {
        std::thread::yield_now();
    }
    _ = rustix::io::write(rustix::stdio::stderr(), b"isopass-opt: error: out of memory\n");
    signal_hook::low_level::exit(1)
}
