//! Records spans and writes the trace that `docs/trace-format.md` describes. It knows no IR.
//!
//! Each thread appends binary records to a [`Lane`] of its own, with no lock and no shared read-modify-write. One
//! writer thread reads all lanes, pairs beginnings with ends and makes the JSON. A lane has a fixed size, so a slow
//! disk makes its thread wait, and nothing is dropped. The writer needs no help from a thread to know its open
//! spans, so it can end the file while that thread hangs or has crashed.
//!
//! ```
//! use isopass_trace::{Ending, Header, Recording, SpanStart};
//!
//! let recording = Recording::start(Vec::new(), Header::default())?;
//! let mut lane = recording.recorder().lane("main");
//! let start = lane.now();
//! lane.begin(start, SpanStart::new(b"parse", b"main.src"));
//! let end = lane.now();
//! lane.end(end, Ending::default());
//! let json = String::from_utf8(recording.finish()?)?;
//! assert!(json.contains(r#""cat":"parse","name":"main.src""#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod header;
mod json;
mod lane;
mod record;
mod recorder;
mod recording;
mod ring;
mod sink;
mod span;
mod system;
mod writer;

/// What `ring` is built on. Its model check swaps these for loom's.
mod sync {
    pub(crate) use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
}

pub use header::{Detail, Header};
pub use lane::Lane;
pub use recorder::Recorder;
pub use recording::Recording;
pub use sink::{TraceSink, WholeFile};
pub use span::{Ending, Position, SpanStart, SpanSubject, Totals, Value};
