//! The JSON form of a timing report: an array of timers, whose `passes` end with an empty object.
//!
//! ```text
//! [{"user": {"duration": 0.03, ...}, "wall": {"duration": 0.02, ...}, "name": "CSE", "passes": [{}]}, ...]
//! ```

use serde_json::Value;

use super::{Report, Timer};

/// Each damaged report may be scanned to the end of the log, so their number bounds the time.
const MOST_DAMAGED_REPORTS: usize = 16;

pub(super) fn reports(log: &str) -> Vec<Report> {
    let (mut reports, mut damaged) = (Vec::new(), 0);
    let mut rest = log;
    while let Some(start) = rest.find('[')
        && damaged < MOST_DAMAGED_REPORTS
    {
        let candidate = &rest[start..];
        rest = &candidate[1..];
        if !starts_with_timer(rest) {
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(candidate).into_iter::<Value>();
        let Some(Ok(array)) = values.next() else {
            damaged += 1;
            continue;
        };
        rest = &candidate[values.byte_offset()..];
        // An array with no total is a part of a damaged report, or something else.
        reports.extend(timers(&array).filter(|report| report.iter().any(|timer| timer.name == "Total")));
    }
    reports
}

fn starts_with_timer(text: &str) -> bool {
    let members = text.trim_start().strip_prefix('{').unwrap_or_default().trim_start();
    ["\"user\"", "\"wall\"", "\"name\"", "\"passes\""].iter().any(|key| members.starts_with(key))
}

fn timers(array: &Value) -> Option<Vec<Timer>> {
    let is_filler = |entry: &Value| entry.as_object().is_some_and(serde_json::Map::is_empty);
    array.as_array()?.iter().filter(|entry| !is_filler(entry)).map(timer).collect()
}

fn timer(entry: &Value) -> Option<Timer> {
    let seconds = |clock: &str| entry[clock]["duration"].as_f64();
    let children = entry.get("passes").map_or(Some(Vec::new()), timers)?;
    Some(Timer { children, ..Timer::new(entry["name"].as_str()?, seconds("user"), seconds("wall")?) })
}
