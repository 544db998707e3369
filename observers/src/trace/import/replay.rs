//! Reads a whole trace that another process wrote, and records its spans again.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::time::{Duration, Instant, SystemTime};

use hashbrown::HashMap;
use isopass_runtime::Tag;
use isopass_trace::{Ending, Lane, SpanStart, Totals, Value};
use serde_json::Value as Json;

use super::SpanImporter;

/// Where a span lies, in nanoseconds of its own trace. Its line is parsed again when its turn comes, since parsed
/// events take many times the memory.
struct Extent<'a> {
    start: u64,
    end: u64,
    line: &'a [u8],
}

struct Replay<'a> {
    importer: &'a SpanImporter,
    counted_pass: &'a str,
    /// Our time at the other trace's zero, and the times that its spans are kept within.
    offset: u64,
    window: Range<u64>,
    /// The kind and name of each rewrite, by its id in the other trace.
    rewrites: HashMap<u64, (String, String)>,
    /// Our id for each of the other trace's.
    ids: HashMap<u64, u64>,
}

impl SpanImporter {
    /// Adds the spans of one process's trace, as isopass writes it: version 1, one event a line. Returns how many
    /// there were. A line that is no event, as at the end of a torn file, is passed over.
    ///
    /// The process ran during `lifetime`, within the calling thread's innermost action. The spans of its first
    /// thread go inside that action, and each other thread gets a row of its own. Passes named `counted_pass` have
    /// a span around the process already, and get the tag `delegated-pass`.
    pub fn import_trace(&self, text: &[u8], lifetime: Range<Instant>, counted_pass: &str) -> usize {
        let recorder = &self.observer.recorder;
        let window = recorder.time_of(lifetime.start)..recorder.time_of(lifetime.end);
        let (rewrites, ids) = (HashMap::new(), HashMap::new());
        let mut replay = Replay { importer: self, counted_pass, offset: window.start, window, rewrites, ids };
        let mut threads = replay.survey(text);
        for spans in &mut threads {
            // Of two spans that cover the same time, the outer was written later.
            spans.reverse();
            spans.sort_by_key(|span| (span.start, Reverse(span.end)));
        }
        threads.sort_by_key(|spans| spans[0].start);
        for (thread, spans) in threads.iter().enumerate() {
            self.with_lane(thread, |lane| replay.add_thread(lane, spans));
        }
        threads.iter().map(Vec::len).sum()
    }
}

impl Replay<'_> {
    /// Notes the metadata, and gives the spans of each thread that has any.
    fn survey<'t>(&mut self, text: &'t [u8]) -> Vec<Vec<Extent<'t>>> {
        let mut threads = BTreeMap::<_, Vec<_>>::new();
        for line in text.split(|&byte| byte == b'\n') {
            let event = parse(line);
            let args = &event["args"];
            if event["ph"] == "X" {
                let start = nanos(&event["ts"]);
                let end = start.saturating_add(nanos(&event["dur"]));
                threads.entry(event["tid"].as_u64()).or_default().push(Extent { start, end, line });
            } else if event["name"] == "isopass_rewrite"
                && let Some(id) = args["id"].as_u64()
            {
                self.rewrites.insert(id, (text_of(&args["kind"]).into(), text_of(&args["name"]).into()));
            } else if let Some(micros) = args["start_unix_us"].as_u64() {
                let wall_clock = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
                let age = wall_clock.saturating_sub(Duration::from_micros(micros));
                self.offset = self.importer.observer.recorder.now().saturating_sub(age.as_nanos() as u64);
            }
        }
        threads.into_values().collect()
    }

    fn add_thread(&mut self, lane: &mut Lane, spans: &[Extent<'_>]) {
        let mut open: Vec<(u64, Json)> = Vec::new();
        for span in spans {
            while let Some((end, event)) = open.pop_if(|(end, _)| *end <= span.start) {
                self.end(lane, end, &event);
            }
            let event = parse(span.line);
            self.begin(lane, span.start, &event);
            let outer_end = open.last().map_or(u64::MAX, |(end, _)| *end);
            open.push((span.end.min(outer_end), event));
        }
        while let Some((end, event)) = open.pop() {
            self.end(lane, end, &event);
        }
    }

    fn begin(&mut self, lane: &mut Lane, time: u64, event: &Json) {
        let (tag, name) = (text_of(&event["cat"]), text_of(&event["name"]));
        let tag = if tag == Tag::PASS.name() && name == self.counted_pass { "delegated-pass" } else { tag };
        let mut span = SpanStart::new(tag.as_bytes(), name.as_bytes());
        span.is_nested_pipeline = event["args"]["nested"] == true;
        lane.begin(self.our_time(time), span);
        for (key, value) in event["args"].as_object().into_iter().flatten() {
            match (key.as_str(), value.as_u64()) {
                ("id", Some(id)) => lane.set_id(self.our_id(id)),
                ("parent", Some(id)) => lane.set_parent(self.our_id(id)),
                ("ops_before", Some(count)) => lane.set_ops_before(count),
                ("ops_after", Some(count)) => lane.set_ops_after(count),
                ("cpu", _) => lane.set_cpu_time(nanos(value)),
                ("nested" | "rewrites" | "changed" | "failed" | "unfinished", _) => {}
                _ => {
                    plain_value(value).into_iter().for_each(|value| lane.add_argument(key.as_bytes(), value))
                }
            }
        }
    }

    fn end(&self, lane: &mut Lane, time: u64, event: &Json) {
        let args = &event["args"];
        for (id, totals) in text_of(&args["rewrites"]).split(',').filter_map(parse_totals) {
            if let Some(rewrite @ (kind, name)) = self.rewrites.get(&id) {
                let tag = if kind == "pattern" { Tag::APPLY_PATTERN.name() } else { kind };
                lane.add_totals(hash_of(rewrite), tag.as_bytes(), name.as_bytes(), totals);
            }
        }
        let mut ending = Ending::default();
        ending.changed = args["changed"].as_bool();
        ending.failed = args["failed"] == true;
        ending.is_unfinished = args["unfinished"] == true;
        lane.end(self.our_time(time), ending);
    }

    fn our_time(&self, time: u64) -> u64 {
        self.offset.saturating_add(time).min(self.window.end).max(self.window.start)
    }

    fn our_id(&mut self, id: u64) -> u64 {
        *self.ids.entry(id).or_insert_with(|| self.importer.new_id())
    }
}

/// `null` if the line is no event.
fn parse(line: &[u8]) -> Json {
    let line = line.trim_ascii();
    serde_json::from_slice(line.strip_suffix(b",").unwrap_or(line)).unwrap_or_default()
}

fn parse_totals(text: &str) -> Option<(u64, Totals)> {
    let mut fields = text.split(':').map(|field| field.parse().ok());
    let (id, attempts, hits, nanos) = (fields.next()??, fields.next()??, fields.next()?, fields.next()??);
    Some((id, Totals { attempts, hits, nanos, miss_nanos: fields.next()?.unwrap_or(0) }))
}

fn plain_value(value: &Json) -> Option<Value<'_>> {
    match value {
        Json::String(text) => Some(Value::Text(text.as_bytes())),
        Json::Bool(is_true) => Some(Value::Bool(*is_true)),
        _ => value.as_i64().map(Value::Integer).or(value.as_f64().map(Value::Float)),
    }
}

fn text_of(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

fn nanos(micros: &Json) -> u64 {
    (micros.as_f64().unwrap_or(0.0) * 1000.0).round() as u64
}

fn hash_of(rewrite: &(String, String)) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(rewrite)
}
