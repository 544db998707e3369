//! The writer's thread: reads the lanes, samples the counters and ends the file.

mod document;
mod row;
mod tally;

use std::io;
use std::sync::atomic::Ordering;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use document::Document;
use row::Row;

use crate::json::Json;
use crate::recorder::NewLane;
use crate::system::MemoryGauge;
use crate::{Header, Recorder, TraceSink};

/// How often the lanes are read and the counters sampled.
const TICK: Duration = Duration::from_millis(10);
/// How often everything recorded goes to the sink, so that a killed process leaves most of its trace.
const FLUSH_INTERVAL: Duration = Duration::from_millis(200);
/// How long nothing is written after [`Recorder::flush_before_death`].
const REST_FOR_DEATH: Duration = Duration::from_millis(250);
/// How much text is gathered for one write.
const WRITE_SIZE: usize = 256 << 10;
/// How many words are taken from a ring at once. They should stay in the first-level cache.
const BATCH_WORDS: usize = 2 << 10;

pub(crate) struct Writer<S> {
    /// After an error the lanes are still read, so that no thread waits for ever.
    sink: io::Result<S>,
    recorder: Recorder,
    new_lanes: Receiver<NewLane>,
    rows: Vec<Row>,
    document: Document,
    ending: Vec<u8>,
}

/// Tells those who wait for a flush that none will come, even if the sink panics.
struct EndNotice(Recorder);

impl Drop for EndNotice {
    fn drop(&mut self) {
        self.0.0.has_ended.store(true, Ordering::Release);
    }
}

impl<S: TraceSink> Writer<S> {
    pub(crate) fn new(sink: S, header: &Header, recorder: Recorder, new_lanes: Receiver<NewLane>) -> Self {
        let document = Document::new(header);
        Self { sink: Ok(sink), recorder, new_lanes, rows: Vec::new(), document, ending: Vec::new() }
    }

    pub(crate) fn run(mut self) -> io::Result<S> {
        let notice = EndNotice(self.recorder.clone());
        let shared = &*notice.0.0;
        let mut memory = MemoryGauge::open();
        let (mut next_tick, mut next_flush) = (Instant::now(), Instant::now());
        loop {
            // Requests are read before the lanes, so that they cover all that was recorded before them.
            let is_finishing = shared.is_finishing.load(Ordering::Acquire);
            let flushes_asked = shared.flushes_asked.load(Ordering::Acquire);
            let is_flush_asked = flushes_asked != shared.flushes_done.load(Ordering::Relaxed);
            self.read_lanes();
            let now = Instant::now();
            if now >= next_tick || is_finishing {
                self.sample_counters(&mut memory);
                next_tick = now + TICK;
            }
            if is_finishing {
                return self.finish();
            }
            if now >= next_flush || is_flush_asked {
                self.write();
                self.pass_on();
                shared.flushes_done.store(flushes_asked, Ordering::Release);
                next_flush = now + FLUSH_INTERVAL;
            }
            if is_flush_asked && shared.expects_death.swap(false, Ordering::Relaxed) {
                self.rest(flushes_asked);
            } else {
                thread::park_timeout(next_tick.saturating_duration_since(Instant::now()));
            }
        }
    }

    /// Does nothing for a while, or until the next request.
    fn rest(&self, flushes_done: u64) {
        let (shared, end) = (&self.recorder.0, Instant::now() + REST_FOR_DEATH);
        while shared.flushes_asked.load(Ordering::Acquire) == flushes_done
            && !shared.is_finishing.load(Ordering::Acquire)
            && let Some(left) = end.checked_duration_since(Instant::now())
        {
            thread::park_timeout(left);
        }
    }

    fn read_lanes(&mut self) {
        for lane in self.new_lanes.try_iter() {
            self.rows.push(Row::new(lane, &mut self.document));
        }
        let mut index = 0;
        while let Some(row) = self.rows.get(index) {
            let is_abandoned = row.ring.is_abandoned();
            // Only what is there now, or a busy lane would keep the writer from the others.
            let mut unread = row.ring.available();
            while unread > 0 {
                let batch = unread.min(BATCH_WORDS);
                self.rows[index].read(batch, &mut self.document);
                unread -= batch;
                if self.document.text.len() >= WRITE_SIZE {
                    self.write();
                }
            }
            if is_abandoned {
                self.rows.swap_remove(index).write_open_spans(self.recorder.now(), &mut self.document.text);
            } else {
                index += 1;
            }
        }
    }

    fn sample_counters(&mut self, memory: &mut MemoryGauge) {
        let now = self.recorder.now();
        if let Some(kilobytes) = memory.resident_kilobytes() {
            self.document.add_memory(now, kilobytes);
        }
        if let Some(count) = self.recorder.live_ops() {
            self.document.add_counter(now, b"ops", b"live", count);
        }
    }

    fn make_ending(&mut self) {
        let now = self.recorder.now();
        self.ending.clear();
        for row in &self.rows {
            row.write_open_spans(now, &mut self.ending);
        }
        self.ending.raw("\n]\n");
    }

    fn write(&mut self) {
        self.make_ending();
        if let Ok(sink) = &mut self.sink
            && let Err(error) = sink.append(&self.document.text, &self.ending)
        {
            self.sink = Err(error);
        }
        self.document.text.clear();
    }

    fn pass_on(&mut self) {
        if let Ok(sink) = &mut self.sink
            && let Err(error) = sink.pass_on()
        {
            self.sink = Err(error);
        }
    }

    fn finish(mut self) -> io::Result<S> {
        self.make_ending();
        let mut sink = self.sink?;
        sink.append(self.document.text.raw(&self.ending), b"")?;
        sink.pass_on()?;
        Ok(sink)
    }
}
