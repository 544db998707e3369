//! Lays a thread's spans out in rows, one for each depth.
//!
//! The spans of a row do not overlap and are sorted, so the page finds those in view by binary search.

use std::cmp::Reverse;

use super::Bar;

pub(super) fn lay_out(mut bars: Vec<Bar>) -> Vec<Vec<Bar>> {
    // A parent arrives after a child of the same extent, and must sort before it.
    bars.reverse();
    bars.sort_by_key(|bar| (bar.time.start, Reverse(bar.time.end)));
    let mut rows = Vec::<Vec<Bar>>::new();
    let mut open = 0;
    for bar in bars {
        while open > 0 && rows[open - 1].last().is_some_and(|last| last.time.end <= bar.time.start) {
            open -= 1;
        }
        if open == rows.len() {
            rows.push(Vec::new());
        }
        rows[open].push(bar);
        open += 1;
    }
    rows
}
