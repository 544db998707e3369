//! Draws timing reports as a trace: one span for each line, side by side on one thread.
//! Lines that count the same time twice do not fit there, and go on further threads.
//!
//! A span lasts its line's wall time. The user time beyond that becomes `args.other_threads`, so a pass's total
//! is the report's wall time, and its work the report's user time.

use serde_json::{Value, json};

use super::{Converted, Report, Timer};

/// The lines may add up to this much more than the total by rounding alone.
const ROUNDING_SHARE: f64 = 0.02;
const COUNTED_TWICE: &str = "the timing report does not say which of its lines ran inside others, so some \
    time counts twice in the work and the shares";

pub(super) fn draw(reports: Vec<Report>) -> Converted {
    let mut drawing = Drawing { spans: Vec::new(), lanes: 1, threads: 1 };
    let (mut start, mut warning) = (0u64, None);
    for mut timers in reports {
        let total = take(&mut timers, "Total").map(|total| total.wall);
        take(&mut timers, "Rest");
        let is_list = take(&mut timers, "root").is_some();
        if is_list {
            timers.retain(|timer| !timer.is_pipeline());
        }
        if total.is_none() {
            warning = Some("the timing report is cut short before its total");
        }
        let total = total.unwrap_or(wall_of(&timers));
        nest_dynamic_pipelines(&mut timers, total);
        if !is_rounding(wall_of(&timers).saturating_sub(total), total) {
            warning = Some(COUNTED_TWICE);
        }
        let rest = total.saturating_sub(wall_of(&timers));
        if rest > 0 {
            timers.push(Timer { name: "Rest".to_owned(), wall: rest, user: rest, children: Vec::new() });
        }
        drawing.draw_outermost(&timers, start, total);
        start = start.saturating_add(total);
    }
    let metadata = |name, lane, args| json!({"ph": "M", "name": name, "pid": 1, "tid": lane, "args": args});
    let mut events = vec![
        metadata("isopass", 1, json!({"version": 1, "threads": drawing.threads, "detail": "passes"})),
        metadata("process_name", 1, json!({"name": "timing report"})),
    ];
    for lane in 1..=drawing.lanes {
        events.push(metadata(
            "thread_name",
            lane,
            json!({"name": if lane == 1 { "timers" } else { "more timers" }}),
        ));
    }
    events.append(&mut drawing.spans);
    Converted { trace: Value::from(events).to_string(), warning: warning.map(String::from) }
}

fn is_rounding(excess: u64, total: u64) -> bool {
    excess as f64 <= ROUNDING_SHARE * total as f64
}

fn take(timers: &mut Vec<Timer>, name: &str) -> Option<Timer> {
    timers.iter().position(|timer| timer.name == name).map(|at| timers.remove(at))
}

fn wall_of(timers: &[Timer]) -> u64 {
    timers.iter().fold(0, |sum, timer| sum.saturating_add(timer.wall))
}

/// MLIR lists a pipeline that a pass runs, as the inliner does, after that pass and not inside it. Its time then
/// counts twice, and the lines add up to more than the total. If a few such pipelines explain all the excess, they
/// move in. Where many passes run pipelines, as in IREE, MLIR merges those, and nothing can be told.
fn nest_dynamic_pipelines(timers: &mut Vec<Timer>, total: u64) {
    const MOST_MOVES: usize = 8;
    let fits_before = |&at: &usize| {
        let (pass, pipeline) = (&timers[at - 1], &timers[at]);
        let is_pass = pass.tag() == "pass-execution" && !pass.is_pipeline();
        is_pass && pipeline.is_pipeline() && pipeline.wall <= pass.own_wall()
    };
    let mut candidates: Vec<usize> = (1..timers.len()).filter(fits_before).collect();
    let (mut excess, mut moves) = (wall_of(timers).saturating_sub(total), Vec::new());
    while !is_rounding(excess, total) {
        let best = (0..candidates.len()).min_by_key(|&index| timers[candidates[index]].wall.abs_diff(excess));
        let Some(best) = best.filter(|_| moves.len() < MOST_MOVES) else { return };
        let at = candidates.swap_remove(best);
        excess = excess.saturating_sub(timers[at].wall);
        moves.push(at);
    }
    moves.sort_unstable();
    for at in moves.into_iter().rev() {
        let pipeline = timers.remove(at);
        let pass = &mut timers[at - 1];
        pass.user += pipeline.user.saturating_sub(pipeline.wall);
        pass.children.push(pipeline);
    }
}

struct Drawing {
    /// Children before their parent.
    spans: Vec<Value>,
    lanes: usize,
    /// The fewest threads that explain the user times.
    threads: u64,
}

impl Drawing {
    /// Fills one lane after another. The first starts with the report and the last ends with it.
    fn draw_outermost(&mut self, timers: &[Timer], start: u64, total: u64) {
        let (mut rest, mut lane) = (timers, 1);
        while !rest.is_empty() {
            let mut used = 0u64;
            let overflows = |timer: &Timer| {
                used = used.saturating_add(timer.wall);
                used > total
            };
            let count = rest.iter().position(overflows).unwrap_or(rest.len()).max(1);
            let (here, later) = rest.split_at(count);
            let gap = if later.is_empty() { total.saturating_sub(wall_of(here)) } else { 0 };
            self.draw_all(here, lane, start.saturating_add(gap), total);
            self.lanes = self.lanes.max(lane);
            (rest, lane) = (later, lane + 1);
        }
    }

    /// Draws siblings within `room`, and returns how much of it they take. The wall time of a pass in a nested
    /// pipeline is that of its slowest thread, so siblings can add up to more; they then shrink alike.
    fn draw_all(&mut self, timers: &[Timer], lane: usize, start: u64, room: u64) -> u64 {
        let wanted = wall_of(timers);
        let mut used = 0;
        for timer in timers {
            let length = match wanted > room {
                true => (u128::from(timer.wall) * u128::from(room) / u128::from(wanted)) as u64,
                false => timer.wall,
            };
            self.draw(timer, lane, start.saturating_add(used), length);
            used += length;
        }
        used
    }

    fn draw(&mut self, timer: &Timer, lane: usize, start: u64, length: u64) {
        let self_time = length - self.draw_all(&timer.children, lane, start, length);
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
            "pid": 1, "tid": lane, "ts": microseconds(start), "dur": microseconds(length), "args": args,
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
