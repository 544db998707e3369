//! Reads the reports of MLIR's `--mlir-timing`, wherever they stand in a program's messages.
//!
//! `text` and `json` give trees of timers, and `layout` draws those as a trace, so that all else has one input.

mod json;
mod layout;
mod text;

/// A line of a report, with the lines under it. Times are nanoseconds.
#[derive(Default)]
struct Timer {
    name: String,
    wall: u64,
    /// The sum over all threads.
    user: u64,
    children: Vec<Timer>,
}

/// The outermost lines of a report, among them `Rest` and `Total`.
type Report = Vec<Timer>;

pub(crate) struct Converted {
    /// In version 1 of our format.
    pub trace: String,
    pub warning: Option<String>,
}

/// One trace of all the reports in `log`, one after another, if it holds any.
pub(crate) fn to_trace(log: &str) -> Option<Converted> {
    let mut reports = text::reports(log);
    reports.extend(json::reports(log));
    reports.retain(|report| !report.is_empty());
    (!reports.is_empty()).then(|| layout::draw(reports))
}

impl Timer {
    /// From seconds. A report of a run on one thread has no user times.
    fn new(name: &str, user: Option<f64>, wall: f64) -> Timer {
        // Only `Rest` can be negative, and it is worked out again. The upper bound keeps sums from overflowing.
        let nanoseconds = |seconds: f64| (seconds.clamp(0.0, 1e6) * 1e9).round() as u64;
        let (wall, user) = (nanoseconds(wall), nanoseconds(user.unwrap_or(wall)));
        Timer { name: name.replace("(anonymous namespace)::", ""), wall, user, children: Vec::new() }
    }
}
