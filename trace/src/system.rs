//! What the operating system knows of this process and thread.
//!
//! The crate can have no dependency, so it declares two functions of the C library itself. `getpagesize` takes
//! nothing, and `clock_gettime` writes only the `timespec` that it is given, which on these systems is two `long`s.
//! Every x86-64 processor has `rdtsc`, which touches no memory.

#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::time::Instant;

/// Nanoseconds since the trace began.
pub(crate) struct Clock {
    start: Instant,
    /// The same moment by the system's clock. Going through `Instant` makes a reading a third slower.
    start_nanos: Option<u64>,
    has_steady_ticks: bool,
}

impl Clock {
    pub(crate) fn start() -> Self {
        // Linux keeps time by the tick counter only if that is steady, and the same on every core.
        let source = fs::read("/sys/devices/system/clocksource/clocksource0/current_clocksource");
        let has_steady_ticks = cfg!(target_arch = "x86_64") && source.is_ok_and(|name| name == b"tsc\n");
        Self {
            has_steady_ticks,
            start_nanos: c_library::read_clock(c_library::MONOTONIC),
            start: Instant::now(),
        }
    }

    /// Whether [`ticks`] can stand in for this clock.
    pub(crate) fn has_steady_ticks(&self) -> bool {
        self.has_steady_ticks
    }

    #[inline]
    pub(crate) fn now(&self) -> u64 {
        match self.start_nanos.zip(c_library::read_clock(c_library::MONOTONIC)) {
            Some((start, now)) => now.saturating_sub(start),
            None => self.time_of(Instant::now()),
        }
    }

    pub(crate) fn time_of(&self, at: Instant) -> u64 {
        at.saturating_duration_since(self.start).as_nanos() as u64
    }
}

/// The processor's tick counter, or zero.
#[inline]
pub(crate) fn ticks() -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: see the top of the file.
    return unsafe { std::arch::x86_64::_rdtsc() };
    #[cfg(not(target_arch = "x86_64"))]
    0
}

/// The CPU time of this thread so far.
pub(crate) fn thread_cpu_nanos() -> Option<u64> {
    c_library::read_clock(c_library::THREAD_CPU_TIME)
}

/// Reads the process's resident memory, on Linux.
pub(crate) struct MemoryGauge(Option<File>);

impl MemoryGauge {
    pub(crate) fn open() -> Self {
        Self(File::open("/proc/self/statm").ok())
    }

    pub(crate) fn resident_kilobytes(&mut self) -> Option<u64> {
        let (file, mut line) = (self.0.as_mut()?, [0; 160]);
        file.rewind().ok()?;
        let length = file.read(&mut line).ok()?;
        let pages: u64 = str::from_utf8(&line[..length]).ok()?.split(' ').nth(1)?.parse().ok()?;
        Some(pages * c_library::page_size()? / 1024)
    }
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod c_library {
    use std::ffi::{c_int, c_long};

    /// The clock behind `Instant`.
    pub(super) const MONOTONIC: c_int = if cfg!(target_os = "linux") { 1 } else { 8 };
    pub(super) const THREAD_CPU_TIME: c_int = if cfg!(target_os = "linux") { 3 } else { 16 };

    #[repr(C)]
    struct Timespec {
        seconds: c_long,
        nanos: c_long,
    }

    unsafe extern "C" {
        safe fn clock_gettime(clock: c_int, time: &mut Timespec) -> c_int;
        safe fn getpagesize() -> c_int;
    }

    #[inline]
    pub(super) fn read_clock(clock: c_int) -> Option<u64> {
        let mut time = Timespec { seconds: 0, nanos: 0 };
        (clock_gettime(clock, &mut time) == 0)
            .then(|| time.seconds as u64 * 1_000_000_000 + time.nanos as u64)
    }

    pub(super) fn page_size() -> Option<u64> {
        getpagesize().try_into().ok()
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod c_library {
    pub(super) const MONOTONIC: () = ();
    pub(super) const THREAD_CPU_TIME: () = ();

    pub(super) fn read_clock((): ()) -> Option<u64> {
        None
    }

    pub(super) fn page_size() -> Option<u64> {
        None
    }
}
