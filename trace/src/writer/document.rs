//! The trace's text, and its events that belong to no lane.

use std::collections::HashMap;
use std::time::SystemTime;

use crate::json::Json;
use crate::{Detail, Header};

const FORMAT_VERSION: u64 = 1;
/// The thread that metadata and counters of the whole process are filed under.
const FIRST_THREAD: u32 = 1;

pub(super) struct Document {
    /// What is not written yet.
    pub(super) text: Vec<u8>,
    pub(super) detail: Detail,
    process: u32,
    /// By tag and name.
    rewrite_ids: HashMap<(Vec<u8>, Vec<u8>), u32>,
}

impl Document {
    pub(super) fn new(header: &Header) -> Self {
        let (process, mut text) = (std::process::id(), Vec::new());
        let wall_clock = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        text.raw("[\n{\"pid\":").unsigned(process.into()).raw(",\"tid\":").unsigned(FIRST_THREAD.into());
        text.raw(",\"ph\":\"M\",\"name\":\"isopass\",\"args\":{\"command\":[");
        for (index, word) in header.command.iter().enumerate() {
            text.raw(if index == 0 { "" } else { "," }).string(word.as_bytes());
        }
        text.raw("],\"detail\":").string(header.detail.name().as_bytes());
        text.raw(",\"start_unix_us\":").unsigned(wall_clock.as_micros() as u64);
        text.raw(",\"threads\":").unsigned(header.threads as u64);
        text.raw(",\"version\":").unsigned(FORMAT_VERSION).raw("}}");

        let mut document = Self { text, detail: header.detail, process, rewrite_ids: HashMap::new() };
        let program = header.command.first().map_or("isopass", String::as_str);
        document.start_metadata(FIRST_THREAD, "process_name", program.as_bytes()).raw("}}");
        document
    }

    /// What each event of a thread starts with.
    pub(super) fn opening(&self, thread: u32) -> Vec<u8> {
        let mut text = Vec::new();
        text.raw(",\n{\"pid\":").unsigned(self.process.into()).raw(",\"tid\":").unsigned(thread.into());
        text
    }

    pub(super) fn name_thread(&mut self, thread: u32, name: &str) {
        self.start_metadata(thread, "thread_name", name.as_bytes()).raw("}}");
    }

    /// The rewrite's id in `args.rewrites`. A new one is announced.
    pub(super) fn rewrite_id(&mut self, tag: &[u8], name: &[u8]) -> u32 {
        let next = self.rewrite_ids.len() as u32;
        let id = *self.rewrite_ids.entry((tag.into(), name.into())).or_insert(next);
        if id == next {
            let kind = if tag == b"apply-pattern" { b"pattern" } else { tag };
            let event = self.start_metadata(FIRST_THREAD, "isopass_rewrite", name);
            event.raw(",\"id\":").unsigned(id.into()).raw(",\"kind\":").string(kind).raw("}}");
        }
        id
    }

    pub(super) fn add_counter(&mut self, time: u64, counter: &[u8], series: &[u8], value: i64) {
        self.start_counter(time, counter, series).signed(value).raw("}}");
    }

    pub(super) fn add_memory(&mut self, time: u64, kilobytes: u64) {
        self.start_counter(time, b"memory", b"resident_mb").thousandths(kilobytes * 1000 / 1024).raw("}}");
    }

    /// Leaves `args` open.
    fn start_metadata(&mut self, thread: u32, kind: &str, name: &[u8]) -> &mut Vec<u8> {
        let opening = self.opening(thread);
        self.text.raw(opening).raw(",\"ph\":\"M\",\"name\":\"").raw(kind);
        self.text.raw("\",\"args\":{\"name\":").string(name)
    }

    /// Stops before the value.
    fn start_counter(&mut self, time: u64, counter: &[u8], series: &[u8]) -> &mut Vec<u8> {
        let opening = self.opening(FIRST_THREAD);
        self.text.raw(opening).raw(",\"ph\":\"C\",\"ts\":").thousandths(time);
        self.text.raw(",\"name\":").string(counter).raw(",\"args\":{").string(series).raw(":")
    }
}
