//! Draws timing reports as a trace: one span for each line, side by side on one thread.
//!
//! A span lasts its line's wall time. The user time beyond that becomes `args.other_threads`, so a pass's total
//! is the report's wall time, and its work the report's user time.

use serde_json::{Value, json};

use super::{Converted, Report, Timer};

pub(super) fn draw(reports: Vec<Report>) -> Converted {
    let mut drawing = Drawing { spans: Vec::new(), threads: 1 };
    let (mut start, mut warning) = (0u64, None);
    for mut timers in reports {
        let total = take(&mut timers, "Total").map(|total| total.wall);
        take(&mut timers, "Rest");
        if take(&mut timers, "root").is_some() {
            timers.retain(|timer| !timer.is_pipeline());
            warning =
                Some("a list does not say what ran inside what, so nested passes and analyses count twice");
        }
        if total.is_none() {
            warning = Some("the timing report is cut short before its total");
        }
        let total = total.unwrap_or(wall_of(&timers));
        nest_dynamic_pipelines(&mut timers, total);
        let rest = total.saturating_sub(wall_of(&timers));
        if rest > 0 {
            timers.push(Timer { name: "Rest".to_owned(), wall: rest, user: rest, children: Vec::new() });
        }
        drawing.draw_all(&timers, start, total);
        start = start.saturating_add(total);
    }
    let metadata = |name, args| json!({"ph": "M", "name": name, "pid": 1, "tid": 1, "args": args});
    let header = [
        metadata("isopass", json!({"version": 1, "threads": drawing.threads, "detail": "passes"})),
        metadata("process_name", json!({"name": "timing report"})),
        metadata("thread_name", json!({"name": "all threads"})),
    ];
    let trace = header.into_iter().chain(drawing.spans).collect::<Value>().to_string();
    Converted { trace, warning: warning.map(String::from) }
}

fn take(timers: &mut Vec<Timer>, name: &str) -> Option<Timer> {
    timers.iter().position(|timer| timer.name == name).map(|at| timers.remove(at))
}

fn wall_of(timers: &[Timer]) -> u64 {
    timers.iter().fold(0, |sum, timer| sum.saturating_add(timer.wall))
}

/// MLIR lists a pipeline that a pass runs, as the inliner does, after that pass and not inside it. Its time then
/// counts twice, and the lines add up to more than the total. The pipelines that best explain the excess move in.
fn nest_dynamic_pipelines(timers: &mut Vec<Timer>, total: u64) {
    /// Each move looks at all lines, so this keeps a huge report linear.
    const MOST_MOVES: usize = 100;
    for _ in 0..MOST_MOVES {
        let excess = wall_of(timers).saturating_sub(total);
        let fits_before = |&at: &usize| {
            let (pass, pipeline) = (&timers[at - 1], &timers[at]);
            pipeline.is_pipeline()
                && pass.tag() == "pass-execution"
                && !pass.is_pipeline()
                && pipeline.wall <= pass.own_wall()
        };
        // A move must leave less unexplained than it explains, or the excess is only rounding.
        let candidates = (1..timers.len()).filter(fits_before).filter(|&at| timers[at].wall / 10 < excess);
        let Some(best) = candidates.min_by_key(|&at| timers[at].wall.abs_diff(excess)) else { return };
        let pipeline = timers.remove(best);
        let pass = &mut timers[best - 1];
        pass.user += pipeline.user.saturating_sub(pipeline.wall);
        pass.children.push(pipeline);
    }
}

struct Drawing {
    /// Children before their parent.
    spans: Vec<Value>,
    /// The fewest threads that explain the user times.
    threads: u64,
}

impl Drawing {
    /// Draws siblings within `room`, and returns how much of it they take. The wall time of a pass in a nested
    /// pipeline is that of its slowest thread, so siblings can add up to more; they then shrink alike.
    fn draw_all(&mut self, timers: &[Timer], start: u64, room: u64) -> u64 {
        let wanted = wall_of(timers);
        let mut used = 0;
        for timer in timers {
            let length = match wanted > room {
                true => (u128::from(timer.wall) * u128::from(room) / u128::from(wanted)) as u64,
                false => timer.wall,
            };
            self.draw(timer, start.saturating_add(used), length);
            used += length;
        }
        used
    }

    fn draw(&mut self, timer: &Timer, start: u64, length: u64) {
        let self_time = length - self.draw_all(&timer.children, start, length);
        let mut args = json!({});
        if timer.is_pipeline() {
            args["nested"] = true.into();
        } else if timer.wall >= SHORTEST_TELLING_TIME {
            self.threads = self.threads.max((timer.user as f64 / timer.wall as f64 - 0.1).ceil() as u64);
        }
        if timer.own_work() > self_time {
            args["other_threads"] = microseconds(timer.own_work() - self_time).into();
        }
        self.spans.push(json!({
            "ph": "X", "cat": timer.tag(), "name": timer.name.trim_start_matches(ANALYSIS_MARK),
            "pid": 1, "tid": 1, "ts": microseconds(start), "dur": microseconds(length), "args": args,
        }));
    }
}

const ANALYSIS_MARK: &str = "(A) ";
/// Reports round to 0.1 ms, so the ratio of two shorter times says little.
const SHORTEST_TELLING_TIME: u64 = 2_000_000;

impl Timer {
    fn is_collection(&self) -> bool {
        self.name.starts_with("Pipeline Collection")
    }

    fn is_pipeline(&self) -> bool {
        self.is_collection() || (self.name.starts_with('\'') && self.name.ends_with("' Pipeline"))
    }

    fn tag(&self) -> &'static str {
        match self.name.as_str() {
            "Parser" => "parse",
            "Output" => "print",
            "Rest" => "untimed",
            name if name.starts_with(ANALYSIS_MARK) => "analysis",
            _ => "pass-execution",
        }
    }

    fn own_wall(&self) -> u64 {
        self.wall.saturating_sub(wall_of(&self.children))
    }

    /// The user time of a collection includes the wait for its workers, which is no work.
    fn own_work(&self) -> u64 {
        match self.is_collection() {
            true => self.own_wall(),
            false => self.children.iter().fold(self.user, |rest, child| rest.saturating_sub(child.user)),
        }
    }
}

fn microseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e3
}
