//! Starts and ends a trace.

use std::io;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use crate::ring::Doorbell;
use crate::writer::Writer;
use crate::{Header, Recorder, TraceSink};

/// A trace that is being written. Dropping it ends it too, but loses any error.
pub struct Recording<S> {
    recorder: Recorder,
    writer: Option<JoinHandle<io::Result<S>>>,
}

impl<S: TraceSink + Send + 'static> Recording<S> {
    /// Starts a thread that writes a trace to `sink`, which needs no buffer.
    ///
    /// # Errors
    /// If the thread cannot be started.
    pub fn start(sink: S, header: Header) -> io::Result<Self> {
        let (sender, new_lanes) = mpsc::channel();
        let recorder = Recorder::new(header.detail, sender);
        let writer = Writer::new(sink, &header, recorder.clone(), new_lanes);
        let writer = thread::Builder::new().name("trace writer".into()).spawn(|| writer.run())?;
        recorder.0.writer.get_or_init(|| writer.thread().clone());
        Ok(Self { recorder, writer: Some(writer) })
    }
}

impl<S> Recording<S> {
    /// The handle that threads record through.
    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    /// Ends the trace and gives the sink back. It waits for no lane: open spans are marked `unfinished`.
    ///
    /// # Errors
    /// The first error of the sink. It is an error too in a forked child, to which the trace does not belong.
    pub fn finish(mut self) -> io::Result<S> {
        self.stop()
    }

    fn stop(&mut self) -> io::Result<S> {
        let writer = self.writer.take();
        if !self.recorder.has_writer() {
            std::mem::forget(writer);
            return Err(io::Error::other("the trace belongs to the parent process"));
        }
        self.recorder.0.is_finishing.store(true, Ordering::Release);
        self.recorder.ring();
        let result = writer.and_then(|writer| writer.join().ok());
        result.unwrap_or_else(|| Err(io::Error::other("the trace's writer panicked")))
    }
}

impl<S> Drop for Recording<S> {
    fn drop(&mut self) {
        if self.writer.is_some() {
            let _ = self.stop();
        }
    }
}
