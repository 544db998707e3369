//! The text form of a timing report. A line's depth is the indentation of its name.
//!
//! ```text
//!   ----User Time----  ----Wall Time----  ----Name----
//!     0.0347 ( 25.1%)    0.0175 ( 16.9%)  'func.func' Pipeline
//!     0.0324 ( 23.5%)    0.0167 ( 16.2%)    Canonicalizer
//!     0.1381 (100.0%)    0.1034 (100.0%)  Total
//! ```

use super::{Report, Timer};

/// Deeper lines count as this deep, which bounds the recursion over the tree.
const DEEPEST_TIMER: usize = 100;

/// Other messages may stand between the lines, and a log's time stamp or a quotation mark before each.
pub(super) fn reports(log: &str) -> Vec<Report> {
    let mut reports = Vec::new();
    let mut current: Option<Tree> = None;
    for line in log.split(['\n', '\r']) {
        if line.contains("----Wall Time----") && line.contains("----Name----") {
            let tree = Tree { has_user_times: line.contains("----User Time----"), ..Tree::default() };
            reports.extend(current.replace(tree).map(Tree::finish));
        } else if let Some(tree) = &mut current
            && let Some((indent, timer)) = row(line, tree.has_user_times)
        {
            let is_last = timer.name == "Total";
            tree.add(indent, timer);
            reports.extend(current.take_if(|_| is_last).map(Tree::finish));
        }
    }
    reports.extend(current.map(Tree::finish));
    reports
}

/// A line's indentation and timer.
fn row(line: &str, has_user_times: bool) -> Option<(usize, Timer)> {
    let (first, rest) = seconds(line)?;
    let (user, (wall, rest)) =
        if has_user_times { (Some(first), seconds(rest)?) } else { (None, (first, rest)) };
    let name = rest.trim_start();
    let indent = rest[..rest.len() - name.len()].chars().count();
    (!name.is_empty()).then(|| (indent, Timer::new(name.trim_end(), user, wall)))
}

/// The first `0.0347 ( 25.1%)` in `text`, and what follows it.
fn seconds(text: &str) -> Option<(f64, &str)> {
    let (figures, rest) = text.split_once("%)")?;
    let (before_share, _) = figures.rsplit_once('(')?;
    let seconds: f64 = before_share.split_whitespace().next_back()?.parse().ok()?;
    seconds.is_finite().then_some((seconds, rest))
}

#[derive(Default)]
struct Tree {
    has_user_times: bool,
    outermost: Report,
    /// The latest line and those around it, each with its indentation.
    open: Vec<(usize, Timer)>,
}

impl Tree {
    fn add(&mut self, indent: usize, timer: Timer) {
        while self.open.last().is_some_and(|&(outer, _)| outer >= indent) || self.open.len() == DEEPEST_TIMER
        {
            self.close();
        }
        self.open.push((indent, timer));
    }

    fn close(&mut self) {
        let Some((_, timer)) = self.open.pop() else { return };
        self.open.last_mut().map_or(&mut self.outermost, |(_, outer)| &mut outer.children).push(timer);
    }

    fn finish(mut self) -> Report {
        while !self.open.is_empty() {
            self.close();
        }
        self.outermost
    }
}
