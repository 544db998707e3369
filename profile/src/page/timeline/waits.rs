//! Finds when a thread waits: its innermost span has fanned out, and a task of that span runs elsewhere.
//!
//! ```text
//! main    [ fan-out ...............................]
//!             [ task a ]~~~~~[ task c ]~~~~~~~           ~ waiting
//! worker       [ task b ..........][ task d ..]
//! ```
//!
//! So a fan-out waits during the union of its tasks, less the spans in the row below it.

use std::ops::Range;

use hashbrown::HashMap;

use super::Bar;

/// When the tasks of one process ran, by the id of the span that started them.
pub(super) struct Tasks(HashMap<u64, Vec<Range<i64>>>);

impl Tasks {
    pub(super) fn among<'a>(bars: impl Iterator<Item = &'a Bar>) -> Tasks {
        let mut tasks = HashMap::<u64, Vec<Range<i64>>>::new();
        for bar in bars {
            if let Some(parent) = bar.extra.as_ref().and_then(|extra| extra.parent) {
                tasks.entry(parent).or_default().push(bar.time.clone());
            }
        }
        Tasks(tasks)
    }

    /// A thread's waits in the order of time, each with the number of the waiting span, counted row by row.
    pub(super) fn take_waits(&mut self, rows: &[Vec<Bar>]) -> Vec<(Range<i64>, usize)> {
        let bars = rows.iter().enumerate().flat_map(|(depth, row)| row.iter().map(move |bar| (depth, bar)));
        let mut waits = Vec::new();
        for (span, (depth, bar)) in bars.enumerate() {
            let id = bar.extra.as_ref().and_then(|extra| extra.id);
            let Some(tasks) = id.and_then(|id| self.0.remove(&id)) else { continue };
            let below = rows.get(depth + 1).map_or(&[][..], Vec::as_slice);
            for running in union(tasks) {
                let running = running.start.max(bar.time.start)..running.end.min(bar.time.end);
                waits.extend(gaps(running, below).into_iter().map(|wait| (wait, span)));
            }
        }
        waits.sort_by_key(|(time, _)| time.start);
        waits
    }
}

fn union(mut times: Vec<Range<i64>>) -> Vec<Range<i64>> {
    times.sort_by_key(|time| time.start);
    times.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    times
}

/// The parts of `time` in which no span of `row` runs.
fn gaps(time: Range<i64>, row: &[Bar]) -> Vec<Range<i64>> {
    let first = row.partition_point(|bar| bar.time.end <= time.start);
    let (mut gaps, mut reached) = (Vec::new(), time.start);
    for bar in row[first..].iter().take_while(|bar| bar.time.start < time.end) {
        gaps.push(reached..bar.time.start);
        reached = bar.time.end;
    }
    gaps.push(reached..time.end);
    gaps.retain(|gap| !gap.is_empty());
    gaps
}
