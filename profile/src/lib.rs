//! Reads Chrome traces and answers questions about them: where the time went, why cores were idle,
//! and what got slower.
//!
//! It reads the traces of isopass, of `mlir-opt --profile-actions-to` and of `clang -ftime-trace`,
//! plain or gzipped, and whole or cut short. It reads the reports of `--mlir-timing` too.
//!
//! ```
//! use isopass_profile::{Profile, Value};
//!
//! let trace = br#"[
//!   {"ph":"X","cat":"analysis","name":"dominance","ts":10,"dur":30},
//!   {"ph":"X","cat":"pass-execution","name":"cse","ts":0,"dur":100}
//! ]"#;
//! let report = Profile::from_reader(&trace[..])?.report();
//! let cse = report.table("passes").unwrap().rows().next().unwrap();
//! assert_eq!(cse[..2], [Value::from("cse"), Value::Integer(70_000)]);
//! # Ok::<(), isopass_profile::Error>(())
//! ```

mod analysis;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod convert;
mod diff;
mod error;
mod merge;
mod page;
mod report;
mod timing;
mod trace;

pub use analysis::stacks::Stacks;
pub use analysis::{Profile, ProfileWriter};
pub use convert::{Origin, convert};
pub use diff::{Diff, Metric};
pub use error::Error;
pub use merge::merge;
pub use page::Page;
pub use report::{Column, Finding, Format, Report, Subject, Table, Unit, Value};
