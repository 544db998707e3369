//! The Chrome trace. `docs/trace-format.md` describes the file.
//!
//! `isopass-trace` records spans and writes them. This module turns actions into those spans (`observer`), and
//! adds those of other processes (`import`) and of `tracing` (`layer`).

mod file;
mod import;
#[cfg(feature = "tracing")]
mod layer;
mod observer;

use std::io;
use std::sync::Arc;

use isopass_runtime::{HookId, Observer, Runtime};
pub use isopass_trace::{Detail, TraceSink};
use isopass_trace::{Ending, Header, Recording, SpanStart};

pub use file::TraceFile;
pub use import::{ForeignSpan, Import, SpanImporter};
#[cfg(feature = "tracing")]
pub use layer::TraceLayer;
use observer::TraceObserver;

/// A trace that is being recorded. Dropping it ends it too, but loses any error.
///
/// ```
/// use isopass_observers::{Trace, TraceOptions};
/// use isopass_runtime::{Action, Runtime, Tag};
///
/// let runtime = Runtime::new();
/// let trace = Trace::start(&runtime, Vec::new(), TraceOptions::default())?;
/// let check = Action::new(Tag::new("type-check"), "main.src");
/// runtime.run(&mut Vec::new(), |task| task.phase(check, &mut (), |_, ()| Ok(())))?;
/// let json = String::from_utf8(trace.finish()?)?;
/// assert!(json.contains(r#""cat":"type-check","name":"main.src""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Trace<W> {
    attachment: Attachment,
    observer: Arc<TraceObserver>,
    recording: Recording<W>,
}

/// Detaches the observer when it is dropped.
struct Attachment {
    runtime: Runtime,
    hook: HookId,
}

/// What a trace holds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TraceOptions {
    /// How much is recorded.
    pub detail: Detail,
    /// The command line, for the metadata.
    pub command: Vec<String>,
}

impl<W: TraceSink + Send + 'static> Trace<W> {
    /// Starts to write the actions of `runtime` to `sink`: a [`TraceFile`] or any other [`io::Write`]. It needs no
    /// buffer.
    ///
    /// # Errors
    /// If the writer's thread cannot be started.
    pub fn start(runtime: &Runtime, sink: W, options: TraceOptions) -> io::Result<Self> {
        let mut header = Header::default();
        (header.detail, header.command, header.threads) =
            (options.detail, options.command, runtime.threads());
        let recording = Recording::start(sink, header)?;
        let observer = Arc::new(TraceObserver::new(recording.recorder().clone()));
        let attachment =
            Attachment { runtime: runtime.clone(), hook: runtime.add_observer(observer.clone()) };
        Ok(Self { attachment, observer, recording })
    }
}

impl<W> Trace<W> {
    /// What records the actions. Attach it to other runtimes to have theirs in this trace too.
    pub fn observer(&self) -> Arc<dyn Observer> {
        self.observer.clone()
    }

    /// Opens a span on this thread, for work that cannot be put in a closure and so be an action.
    pub fn begin_span(&self, tag: &str, name: &str) {
        let span = SpanStart::new(tag.as_bytes(), name.as_bytes());
        self.observer.lane().begin(self.observer.recorder.now(), span);
    }

    /// Closes the span that this thread opened last.
    pub fn end_span(&self, failed: bool) {
        let mut ending = Ending::default();
        ending.failed = failed;
        self.observer.lane().end(self.observer.recorder.now(), ending);
    }

    /// Ends the trace and gives the sink back. It does not wait for running actions: their spans are marked
    /// `unfinished`. So a signal handler's thread or a watchdog may call it.
    ///
    /// # Errors
    /// The first error of the sink.
    pub fn finish(self) -> io::Result<W> {
        drop(self.attachment);
        self.recording.finish()
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.runtime.detach(self.hook);
    }
}

pub(crate) fn thread_name() -> String {
    let thread = std::thread::current();
    thread.name().map_or_else(|| format!("{:?}", thread.id()), String::from)
}
