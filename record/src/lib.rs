//! Records a trace of any MLIR compiler, with no rebuild. `docs/recording.md` is the manual.
//!
//! A [`Recorder`] finds the best [`Way`] into a program, and a [`Capture`] is one run of it:
//!
//! ```no_run
//! use isopass_record::{Capture, Recorder};
//!
//! let recorder = Recorder::new(|notice| eprintln!("{notice}"))?;
//! let (program, arguments) = ("mlir-opt".as_ref(), ["in.mlir".into(), "--canonicalize".into()]);
//! let way = recorder.way_in(program, &arguments).way;
//! let capture = Capture::new(&recorder, way, program, &arguments, "rewrites")?;
//! let output = capture.command().output()?;
//! capture.keep_messages(&output.stderr[..], std::io::stderr())?;
//! if let Some(trace) = capture.collect()? {
//!     std::fs::copy(trace.path, "trace.json")?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg(unix)]

mod capture;
pub mod cli;
mod messages;
mod patterns;
mod program;
mod recorder;
mod shim;
mod way;

pub use capture::{Capture, Collected};
pub use patterns::{Attempt, PatternReport, limit_patterns};
pub use recorder::{Notice, Recorder};
pub use way::{Choice, Way};
