//! Joins the traces of many processes into one timeline.

use std::io::{self, Write};
use std::path::Path;

use hashbrown::HashMap;

use crate::Error;
use crate::trace::decoder::EventSink;
use crate::trace::event::RawEvent;
use crate::trace::json::{self, Cursor};
use crate::trace::{files, reader};

/// Writes the traces that `paths` name as one JSON array, and returns the warnings.
///
/// Every process gets a new `pid` and its file's name, and every thread a `tid` that no other has. Traces are placed by the wall clock that they
/// state; one that states none starts at time 0. `out` should be buffered.
pub fn merge(paths: &[impl AsRef<Path>], mut out: impl Write) -> Result<Vec<String>, Error> {
    // clang states its clock after its events, so finding the clocks takes a pass of its own.
    let files::Results { each: sources, skipped: mut warnings } = files::read_each(paths, |path, file| {
        let mut clock = Clock(None);
        let ending = files::decode(file, &mut clock)?;
        Ok((path.to_owned(), clock.0.or(ending.start_unix_us), ending.warning))
    })?;
    let origin = sources.iter().filter_map(|source| source.1).min();
    let mut copy = Copier {
        out: &mut out,
        events: 0,
        next_pid: 1,
        origin,
        file: String::new(),
        shift: 0,
        pids: HashMap::new(),
        threads: HashMap::new(),
    };
    copy.out.write_all(b"[")?;
    for (path, clock, warning) in &sources {
        let no_clock = clock.is_none().then_some("the trace states no wall clock, so it starts at time 0");
        let problems = warning.as_deref().into_iter().chain(no_clock);
        warnings.extend(problems.map(|warning| format!("{}: {warning}", path.display())));
        let late = clock.zip(origin).map_or(0, |(clock, origin)| clock - origin);
        copy.shift = i128::from(late) * 1000;
        copy.file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        files::with_file(path, |file| files::decode(file, &mut copy))?;
        copy.pids.clear();
    }
    out.write_all(b"\n]\n")?;
    out.flush()?;
    Ok(warnings)
}

/// Finds an isopass trace's wall clock at time 0, in Unix microseconds.
struct Clock(Option<u64>);

impl EventSink for Clock {
    fn event(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        if event.is_metadata(b"isopass") {
            self.0 = self.0.or(json::whole_number(&event.args.all()["start_unix_us"]));
        }
        Ok(())
    }
}

struct Copier<'a> {
    out: &'a mut dyn Write,
    events: u64,
    next_pid: u64,
    /// The wall clock at the merged trace's time 0.
    origin: Option<u64>,
    /// The present file: its name, how many nanoseconds after the origin it starts, and its new pids.
    file: String,
    shift: i128,
    pids: HashMap<Vec<u8>, u64>,
    /// By new pid and old tid.
    threads: HashMap<(u64, Vec<u8>), NewThread>,
}

struct NewThread {
    tid: usize,
    is_named: bool,
}

impl EventSink for Copier<'_> {
    fn event(&mut self, event: &RawEvent<'_>) -> Result<(), Error> {
        let pid = self.pid(event)?;
        let tid = self.tid(event, pid)?;
        let mut args = None;
        if event.is_metadata(b"isopass") {
            args = event.args.all().as_object().cloned().map(|mut args| {
                args.insert("start_unix_us".into(), self.origin.into());
                serde_json::Value::from(args)
            });
        } else if event.is_metadata(b"process_name") {
            let name = format!("{} ({})", event.args.all()["name"].as_str().unwrap_or_default(), self.file);
            args = Some(serde_json::json!({ "name": name }));
        }
        self.begin_event(pid)?;
        write!(self.out, r#","tid":{tid}"#)?;
        if !event.ts.is_empty() {
            let time = json::nanoseconds(event.ts).ok_or_else(|| reader::bad_time("ts", event.ts))?;
            let time = i128::from(time) + self.shift;
            let sign = if time < 0 { "-" } else { "" };
            write!(self.out, r#","ts":{sign}{}.{:03}"#, time.abs() / 1000, time.abs() % 1000)?;
        }
        for (key, value) in members(event) {
            match (key, &args) {
                (b"pid" | b"tid" | b"ts", _) => {}
                (b"args", Some(args)) => write!(self.out, r#","args":{args}"#)?,
                _ => [b",\"", key, b"\":", value].iter().try_for_each(|part| self.out.write_all(part))?,
            }
        }
        Ok(self.out.write_all(b"}")?)
    }
}

impl Copier<'_> {
    /// The event's new pid. A new process is named after its file until it names itself.
    fn pid(&mut self, event: &RawEvent<'_>) -> io::Result<u64> {
        let old_pid = json::identifier(event.pid);
        if let Some(&pid) = self.pids.get(&*old_pid) {
            return Ok(pid);
        }
        let pid = self.next_pid;
        self.next_pid += 1;
        self.pids.insert(old_pid.into_owned(), pid);
        // isopass's own first event stays first, and its process always has a name.
        if !event.is_metadata(b"isopass") {
            self.begin_event(pid)?;
            let args = serde_json::json!({ "name": self.file });
            write!(self.out, r#","ph":"M","name":"process_name","args":{args}}}"#)?;
        }
        Ok(pid)
    }

    /// The event's new tid. A thread that has no name by its first span is named after its old tid.
    fn tid(&mut self, event: &RawEvent<'_>, pid: u64) -> io::Result<usize> {
        let old_tid = json::identifier(event.tid);
        let new = NewThread { tid: self.threads.len() + 1, is_named: false };
        let thread = self.threads.entry((pid, old_tid.to_vec())).or_insert(new);
        let needs_name = !thread.is_named && matches!(event.phase, b"X" | b"B" | b"b");
        thread.is_named |= needs_name || event.is_metadata(b"thread_name");
        let tid = thread.tid;
        if needs_name {
            self.begin_event(pid)?;
            let args = serde_json::json!({ "name": format!("thread {}", json::unescape(&old_tid)) });
            write!(self.out, r#","tid":{tid},"ph":"M","name":"thread_name","args":{args}}}"#)?;
        }
        Ok(tid)
    }

    fn begin_event(&mut self, pid: u64) -> io::Result<()> {
        let comma = if self.events > 0 { "," } else { "" };
        self.events += 1;
        write!(self.out, "{comma}\n{{\"pid\":{pid}")
    }
}

/// Each key of the event, with its value as written.
fn members<'a>(event: &RawEvent<'a>) -> Vec<(&'a [u8], &'a [u8])> {
    let mut members = Vec::new();
    let read = Cursor::new(event.text).object(|key, cursor| {
        cursor.peek()?;
        let start = cursor.at;
        if key == b"args" && cursor.peek()? == b'{' {
            cursor.object(|_, cursor| cursor.value().map(drop))?;
        } else {
            cursor.value()?;
        }
        members.push((key, cursor.since(start)));
        Ok(())
    });
    debug_assert!(read.is_ok(), "the decoder has read the same text");
    members
}
