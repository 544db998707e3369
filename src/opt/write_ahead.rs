//! Sends a draft to the disk while it is being written.
//!
//! Before ext4 renames a file over another, it starts to write out all of the new one. That takes about half a
//! millisecond for each megabyte, at the very end of the run, when no other thread has anything to do.
//!
//! The argument for `unsafe`: the call takes no pointer, and the file is open for as long as it is borrowed.
#![allow(unsafe_code)]

use std::fs::File;

const STEP: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct WriteAhead {
    written: u64,
}

impl WriteAhead {
    /// Notes that `draft` has grown by this many bytes.
    pub(super) fn note(&mut self, draft: &File, bytes: usize) {
        let sent = self.written / STEP * STEP;
        self.written += bytes as u64;
        let length = (self.written - sent) / STEP * STEP;
        if length > 0 {
            start_writing(draft, sent, length);
        }
    }
}

/// It is a hint that does not wait, so a failure means nothing.
#[cfg(target_os = "linux")]
fn start_writing(file: &File, start: u64, length: u64) {
    use std::os::fd::AsRawFd;
    let (start, length) = (start.cast_signed(), length.cast_signed());
    // SAFETY: see the module's comment.
    unsafe { libc::sync_file_range(file.as_raw_fd(), start, length, libc::SYNC_FILE_RANGE_WRITE) };
}

#[cfg(not(target_os = "linux"))]
fn start_writing(_: &File, _: u64, _: u64) {}
