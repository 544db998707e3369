//! The Chrome trace. `docs/trace-format.md` describes the file.
//!
//! Workers append binary records to a chunk of their own (`recorder`). Full chunks cross a bounded channel to a
//! writer thread (`writer`), which pairs beginnings with ends and makes the JSON (`events`). So memory is bounded,
//! a slow disk makes the workers wait, and the writer knows the open spans of a worker that hangs.

mod cpu_clock;
mod events;
mod file;
mod import;
mod json;
#[cfg(feature = "tracing")]
mod layer;
mod record;
mod recorder;
mod system;
mod writer;

use std::io::{self, Write};
use std::str::FromStr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crossbeam_channel::bounded;
use isopass_runtime::{HookId, Observer, Runtime};

pub use file::TraceFile;
pub use import::{ForeignSpan, Import, SpanImporter};
#[cfg(feature = "tracing")]
pub use layer::TraceLayer;
use recorder::Recorder;
pub(crate) use system::thread_name;
use writer::{Delivery, Writer};

/// How many full chunks may wait for the writer.
const QUEUED_CHUNKS: usize = 16;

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
    runtime: Runtime,
    hook: HookId,
    recorder: Arc<Recorder>,
    writer: Option<JoinHandle<io::Result<W>>>,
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

/// How much a trace records. It parses from `passes`, `rewrites` and `all`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Detail {
    /// Passes, analyses, transform ops and other phases.
    Passes,
    /// Those, and the totals of each pattern and fold in each pass run.
    #[default]
    Rewrites,
    /// Every action, with its exact time.
    All,
}

impl Detail {
    fn name(self) -> &'static str {
        match self {
            Self::Passes => "passes",
            Self::Rewrites => "rewrites",
            Self::All => "all",
        }
    }
}

impl FromStr for Detail {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found =
            [Self::Passes, Self::Rewrites, Self::All].into_iter().find(|detail| detail.name() == text);
        found.ok_or("expected passes, rewrites or all")
    }
}

impl<W: Write + Send + 'static> Trace<W> {
    /// Starts to write the actions of `runtime` to `sink`, which needs no buffer.
    ///
    /// # Errors
    /// If the writer's thread cannot be started.
    pub fn start(runtime: &Runtime, sink: W, options: TraceOptions) -> io::Result<Self> {
        let (sender, receiver) = bounded(QUEUED_CHUNKS);
        let recorder = Arc::new(Recorder::new(options.detail, sender));
        let writer = Writer::new(sink, Arc::clone(&recorder), receiver, &options, runtime.threads());
        let writer = Some(thread::Builder::new().name("trace writer".into()).spawn(|| writer.run())?);
        Ok(Self { runtime: runtime.clone(), hook: runtime.add_observer(recorder.clone()), recorder, writer })
    }
}

impl<W> Trace<W> {
    /// What records the actions, to attach to a [sibling](Runtime::sibling) of the runtime too.
    #[doc(hidden)]
    pub fn observer(&self) -> Arc<dyn Observer> {
        self.recorder.clone()
    }

    /// Opens a span on this thread, for work that cannot be put in a closure and so be an action.
    #[doc(hidden)]
    pub fn begin_span(&self, tag: &str, name: &str) {
        self.recorder.begin_span(tag, name);
    }

    /// Closes the span that this thread opened last.
    #[doc(hidden)]
    pub fn end_span(&self, failed: bool) {
        self.recorder.end_span(failed);
    }

    /// Ends the trace and gives the sink back. It does not wait for running actions: their spans are marked
    /// `unfinished`. So a signal handler's thread or a watchdog may call it.
    ///
    /// # Errors
    /// The first error of the sink.
    pub fn finish(mut self) -> io::Result<W> {
        self.stop()
    }

    fn stop(&mut self) -> io::Result<W> {
        self.runtime.detach(self.hook);
        self.recorder.deliver(Delivery::Finish);
        let result = self.writer.take().and_then(|writer| writer.join().ok());
        result.unwrap_or_else(|| Err(io::Error::other("the trace's writer panicked")))
    }
}

impl<W> Drop for Trace<W> {
    fn drop(&mut self) {
        if self.writer.is_some() {
            let _ = self.stop();
        }
    }
}
