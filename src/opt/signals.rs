//! What needs `sigaction` itself: asking whether a signal is ignored, and surviving a mapped file that shrinks.
//!
//! The argument for `unsafe`: an all-zero `sigaction` is valid, and each call gets pointers to live ones. The handler
//! of SIGBUS only reads atomics and makes system calls. It replaces no memory but the guarded mapping, which stays
//! mapped for as long as its `Guard` lives. The mapping's bytes turn to zeros under their readers, as they would if
//! another process wrote zeros to the file; the readers are safe code, and their result is thrown away.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{mem, ptr};

/// Where the guarded mapping lies. The start is zero if there is none.
static START: AtomicUsize = AtomicUsize::new(0);
static LEN: AtomicUsize = AtomicUsize::new(0);
static WAS_HIT: AtomicBool = AtomicBool::new(false);
static EARLIER_ACTION: OnceLock<libc::sigaction> = OnceLock::new();

/// Whether the parent wants `signal` ignored, as `nohup` does SIGHUP.
pub(super) fn is_ignored(signal: c_int) -> bool {
    exchange_action(signal, None).sa_sigaction == libc::SIG_IGN
}

/// Makes a write past `ulimit -f` fail as one to a full disk does. Children would inherit an ignored signal, but do
/// not inherit a handler.
pub(super) fn survive_file_size_limit() {
    extern "C" fn do_nothing(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {}
    if !is_ignored(libc::SIGXFSZ) {
        exchange_action(libc::SIGXFSZ, Some(do_nothing));
    }
}

/// While it lives, reading a mapped file past its new end gives zeros in place of SIGBUS.
pub(super) struct Guard(());

impl Guard {
    /// There is none while another one lives.
    ///
    /// # Safety
    /// It must be dropped before the mapping, or the handler could replace memory that has another use by then.
    pub(super) unsafe fn new(map: &memmap2::Mmap) -> Option<Self> {
        START.compare_exchange(0, map.as_ptr().expose_provenance(), SeqCst, SeqCst).ok()?;
        LEN.store(map.len(), SeqCst);
        WAS_HIT.store(false, SeqCst);
        EARLIER_ACTION.get_or_init(|| exchange_action(libc::SIGBUS, Some(zero_the_mapping)));
        Some(Self(()))
    }

    pub(super) fn was_hit(&self) -> bool {
        WAS_HIT.load(SeqCst)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        LEN.store(0, SeqCst);
        START.store(0, SeqCst);
    }
}

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// # Safety
/// `info` is valid, as it is when the system calls a handler.
unsafe extern "C" fn zero_the_mapping(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let (start, len) = (START.load(SeqCst), LEN.load(SeqCst));
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
    // SAFETY: see the module's comment. The system gives a valid `info`.
    unsafe {
        if (start..start + len).contains(&(*info).si_addr().addr()) {
            WAS_HIT.store(true, SeqCst);
            let mapping = ptr::with_exposed_provenance_mut(start);
            if libc::mmap(mapping, len, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED {
                return;
            }
        }
        // The faulting instruction runs again, and meets the earlier handler.
        let default: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, EARLIER_ACTION.get().unwrap_or(&default), ptr::null_mut());
    }
}

/// Sets the handler if one is given, and returns the action from before.
fn exchange_action(signal: c_int, handler: Option<Handler>) -> libc::sigaction {
    // SAFETY: see the module's comment.
    unsafe {
        let (mut new, mut old): (libc::sigaction, libc::sigaction) = (mem::zeroed(), mem::zeroed());
        new.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        new.sa_sigaction = handler.map_or(libc::SIG_DFL, |handler| handler as usize);
        libc::sigaction(signal, if handler.is_some() { &raw const new } else { ptr::null() }, &raw mut old);
        old
    }
}
