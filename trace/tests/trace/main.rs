//! The trace core, through its public API.

mod files;
mod model_check;

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use isopass_trace::{Detail, Ending, Header, Lane, Recording, SpanStart, SpanSubject, Value};
use serde_json::{Value as Json, json};

fn start(detail: Detail) -> Recording<Vec<u8>> {
    let mut header = Header::default();
    header.detail = detail;
    Recording::start(Vec::new(), header).unwrap()
}

fn spans(text: &[u8]) -> Vec<Json> {
    let events: Vec<Json> = serde_json::from_slice(text).unwrap();
    events.into_iter().filter(|event| event["ph"] == "X").collect()
}

fn begin(lane: &mut Lane, time: u64, tag: &str, name: &str) {
    let mut span = SpanStart::new(tag.as_bytes(), name.as_bytes());
    span.is_attempt = matches!(tag, "apply-pattern" | "fold");
    lane.begin(time, span);
}

fn end(lane: &mut Lane, time: u64, changed: Option<bool>) {
    let mut ending = Ending::default();
    ending.changed = changed;
    lane.end(time, ending);
}

/// A pass with an iteration, in which a fold runs inside a pattern, and one more pattern never ends.
fn attempts(detail: Detail) -> Vec<Json> {
    let recording = start(detail);
    let lane = &mut recording.recorder().lane("main");
    begin(lane, 0, "pass-execution", "canonicalize");
    begin(lane, 0, "iteration", "first");
    for (start, is_hit) in [(100, true), (200, false)] {
        begin(lane, start, "apply-pattern", "Outer");
        begin(lane, start + 10, "fold", "inner");
        end(lane, start + 17, None);
        end(lane, start + 50, Some(is_hit));
    }
    end(lane, 300, None);
    begin(lane, 400, "apply-pattern", "Stuck");
    spans(&recording.finish().unwrap())
}

#[test]
fn attempts_add_up_in_their_pass_and_the_open_one_is_named() {
    let spans = attempts(Detail::Rewrites);
    let names: Vec<_> = spans.iter().map(|span| &span["name"]).collect();
    assert_eq!(names, ["first", "Stuck", "canonicalize"]);
    assert_eq!(spans[1]["args"], json!({"unfinished": true}));
    let expected = json!({"rewrites": "0:2:1:86:43,1:2::14:", "unfinished": true,
        "ops_before": null, "ops_after": null, "changed": null});
    assert_eq!(spans[2]["args"], expected);
}

#[test]
fn at_full_detail_each_attempt_is_a_span_too() {
    let spans = attempts(Detail::All);
    assert_eq!(spans.len(), 7);
    assert_eq!((&spans[1]["ts"], &spans[1]["dur"]), (&json!(0.1), &json!(0.05)));
    assert_eq!(spans[6]["args"]["rewrites"], "0:2:1:86:43,1:2::14:");
}

/// Records random nested spans, and gives the name and args of each in the order of their ends.
fn record_randomly(lane: &mut Lane, seed: u64) -> Vec<Json> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut open, mut ended, mut name) = (Vec::new(), Vec::new(), String::new());
    for time in 0..12_000 {
        if random.bool() {
            end(lane, time, None);
            ended.extend(open.pop());
            continue;
        }
        // One buffer holds name after name, more of them than a lane's table does.
        name.clear();
        name.extend((0..random.usize(1..20)).map(|_| random.choice(['a', '"', '\\', '\n', 'é']).unwrap()));
        // This one is larger than the ring.
        let symbol = if open.len() + ended.len() == 100 { "x".repeat(300_001) } else { time.to_string() };
        lane.set_subject(SpanSubject { symbol: symbol.as_bytes(), ..SpanSubject::default() });
        let mut span = SpanStart::new(b"step", name.as_bytes());
        span.has_subject = true;
        lane.begin(time, span);
        let number = random.i64(..) >> random.u32(..64);
        lane.add_argument(b"id", Value::Integer(number));
        open.push(json!([name, {"symbol": symbol, "field.id": number}]));
    }
    while let Some(span) = open.pop() {
        end(lane, 12_000, None);
        ended.push(span);
    }
    ended
}

#[test]
fn random_spans_of_several_threads_all_arrive_as_they_were() {
    let recording = start(Detail::All);
    let lanes = [1, 2, 3].map(|seed| (seed, recording.recorder().lane("worker")));
    let workers = lanes.map(|(seed, mut lane)| thread::spawn(move || record_randomly(&mut lane, seed)));
    let expected = workers.map(|worker| worker.join().unwrap());
    let spans = spans(&recording.finish().unwrap());
    for (thread, expected) in (1..).zip(expected) {
        let own = spans.iter().filter(|span| span["tid"] == thread);
        assert!(own.map(|span| json!([span["name"], span["args"]])).eq(expected), "thread {thread}");
    }
}

/// Takes nothing until its sender is dropped, and then counts lines.
struct StalledSink(Receiver<()>, usize);

impl Write for StalledSink {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let _ = self.0.recv();
        self.1 += String::from_utf8_lossy(text).matches(r#""ph":"X""#).count();
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_stalled_sink_holds_the_thread_and_loses_nothing() {
    const SPANS: usize = 40_000;
    let ((gate, stall), recorded) = (channel(), AtomicUsize::new(0));
    let recording = Recording::start(StalledSink(stall, 0), Header::default()).unwrap();
    let mut lane = recording.recorder().lane("main");
    let before_the_gate_opened = thread::scope(|scope| {
        scope.spawn(|| {
            for _ in 0..SPANS {
                begin(&mut lane, 0, "step", "step");
                end(&mut lane, 0, None);
                recorded.fetch_add(1, Ordering::Relaxed);
            }
        });
        thread::sleep(Duration::from_millis(100));
        let count = recorded.load(Ordering::Relaxed);
        drop(gate);
        count
    });
    assert!(before_the_gate_opened < SPANS / 2);
    assert_eq!(recording.finish().unwrap().1, SPANS);
}

#[test]
fn lanes_go_on_harmlessly_after_the_end() {
    let recording = start(Detail::All);
    let (recorder, early) = (recording.recorder().clone(), recording.recorder().lane("early"));
    assert_eq!(spans(&recording.finish().unwrap()), [] as [Json; 0]);
    for mut lane in [early, recorder.lane("late")] {
        (0..20_000).for_each(|time| begin(&mut lane, time, "step", "step"));
        assert_eq!(lane.depth(), 20_000);
    }
    recorder.flush();
}

#[test]
fn a_dropped_lane_leaves_its_open_spans_unfinished() {
    let recording = start(Detail::Passes);
    begin(&mut recording.recorder().lane("short-lived"), 0, "step", "left open");
    assert_eq!(spans(&recording.finish().unwrap())[0]["args"], json!({"unfinished": true}));
}
