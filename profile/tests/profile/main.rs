//! Tests of the public API, on traces whose right answers are worked out by hand.

mod browser;
mod causes;
#[cfg(feature = "cli")]
mod cli;
mod diff;
mod foreign;
mod formats;
mod merge;
mod metrics;
mod order;
mod reading;
mod report;
mod support;
mod timing;
