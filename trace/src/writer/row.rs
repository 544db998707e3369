//! Turns one lane's records into events.

use super::document::Document;
use super::tally::{Tally, write_totals};
use crate::json::Json;
use crate::record::{self, Fields, Head, flag, kind};
use crate::recorder::NewLane;
use crate::ring::Consumer;
use crate::{Detail, Ending, Position, Totals};

const PASS_TAG: &[u8] = b"pass-execution";

/// The writer's side of a lane.
pub(super) struct Row {
    pub(super) ring: Consumer,
    /// The start of a record whose rest is still to come.
    unread: Vec<[u8; 8]>,
    /// What each of its events starts with.
    opening: Vec<u8>,
    /// By slot.
    titles: Vec<Title>,
    /// The current subject, as members of `args`. Each member, here and below, has a comma before it.
    subject: Vec<u8>,
    /// Outermost first.
    open: Vec<OpenSpan>,
    /// The text of the open spans so far, one after another. The innermost grows until it ends.
    open_text: Vec<u8>,
    /// The totals that came ready for the innermost span.
    totals_text: Vec<u8>,
    /// The latest time in any record.
    latest: u64,
}

#[derive(Default)]
struct Title {
    tag: Vec<u8>,
    name: Vec<u8>,
    /// A span's event up to its time.
    text: Vec<u8>,
    is_pass: bool,
    rewrite_id: Option<u32>,
}

struct OpenSpan {
    start: u64,
    /// Where it starts in `open_text`, and where its `args` do.
    text_start: usize,
    args_start: usize,
    is_pass: bool,
    has_ops_before: bool,
    has_ops_after: bool,
    /// Zero if it has none.
    id: u64,
    /// The parent of the first task inside it. A thread that fans out takes its own tasks before any others, so this
    /// is the id of a span that was to tell it at its end and never got there.
    likely_id: u64,
    /// The open span whose totals the attempts in this one go to: the nearest pass, or else the nearest that is no
    /// attempt.
    tallied_in: Option<usize>,
    tally: Option<Box<Tally>>,
    /// If it is an attempt, of which rewrite.
    attempted: Option<u32>,
    /// The time of the attempts directly inside it, which an attempt does not count as its own.
    inner_attempt_nanos: u64,
}

impl Row {
    pub(super) fn new(lane: NewLane, document: &mut Document) -> Self {
        document.name_thread(lane.thread_id, &lane.name);
        Self {
            ring: lane.ring,
            unread: Vec::new(),
            opening: document.opening(lane.thread_id),
            titles: Vec::new(),
            subject: Vec::new(),
            open: Vec::new(),
            open_text: Vec::new(),
            totals_text: Vec::new(),
            latest: 0,
        }
    }

    /// Reads this many of the ring's available words.
    pub(super) fn read(&mut self, count: usize, document: &mut Document) {
        let mut words = std::mem::take(&mut self.unread);
        self.ring.pop(count, &mut words);
        let mut rest = &words[..];
        while let Some((head, fields)) = record::take(&mut rest) {
            self.apply(head, fields, document);
        }
        words.drain(..words.len() - rest.len());
        self.unread = words;
    }

    /// Writes the open spans as `unfinished` at this time, and leaves them open.
    pub(super) fn write_open_spans(&self, time: u64, text: &mut Vec<u8>) {
        let ending = Ending { is_unfinished: true, ..Ending::default() };
        let mut open_text = &self.open_text[..];
        for span in self.open.iter().rev() {
            span.write(open_text, b"", time.max(self.latest), ending, text);
            open_text = &open_text[..span.text_start];
        }
    }

    #[inline(always)]
    fn apply(&mut self, head: Head, mut fields: Fields<'_>, document: &mut Document) {
        match head.kind {
            kind::TOTALS => self.add_totals(head, fields, document),
            kind::BEGIN => {
                let time = self.advance_to(fields.number());
                self.begin(head, time, document)
            }
            kind::END => {
                let time = self.advance_to(fields.number());
                self.end(head, time, document)
            }
            kind::TITLE => self.set_title(head.slot, fields.text(), fields.text()),
            kind::SUBJECT => self.set_subject(head, fields),
            kind::COUNTER => {
                let (time, value) = (fields.number(), fields.number().cast_signed());
                document.add_counter(time, fields.text(), fields.text(), value);
            }
            _ => self.describe_open_span(head.kind, fields),
        }
    }

    /// Keeps time from going back, so that spans nest even if their times came from different clocks.
    #[inline(always)]
    fn advance_to(&mut self, time: u64) -> u64 {
        self.latest = self.latest.max(time);
        self.latest
    }

    fn set_title(&mut self, slot: u16, tag: &[u8], name: &[u8]) {
        let mut text = self.opening.clone();
        text.raw(",\"ph\":\"X\",\"cat\":").string(tag).raw(",\"name\":").string(name).raw(",\"ts\":");
        // Slots are given out in order, so a lower one means that the lane's table has started again.
        self.titles.resize_with(slot.into(), Title::default);
        let is_pass = tag == PASS_TAG;
        self.titles.push(Title { tag: tag.into(), name: name.into(), text, is_pass, rewrite_id: None });
    }

    fn set_subject(&mut self, head: Head, mut fields: Fields<'_>) {
        let (line, column) = (fields.number() as u32, fields.number() as u32);
        let (op, symbol, file) = (fields.text(), fields.text(), fields.text());
        self.subject.clear();
        if !op.is_empty() {
            self.subject.raw(",\"op\":").string(op);
        }
        if !symbol.is_empty() {
            self.subject.raw(",\"symbol\":").string(symbol);
        }
        if head.has(flag::SUBJECT_HAS_POSITION) {
            self.subject.raw(",\"loc\":").position(Position { file, line, column });
        }
    }

    #[inline(always)]
    fn begin(&mut self, head: Head, start: u64, document: &mut Document) {
        let title = &mut self.titles[usize::from(head.slot)];
        let text_start = self.open_text.len();
        let args_start = self.open_text.raw(&title.text).len();
        if head.has(flag::BEGIN_HAS_SUBJECT) {
            self.open_text.raw(&self.subject);
        }
        if head.has(flag::BEGIN_NESTED) {
            self.open_text.raw(",\"nested\":true");
        }
        let is_attempt = head.has(flag::BEGIN_ATTEMPT);
        let outer_tally = self.open.last().and_then(|outer| outer.tallied_in);
        let is_in_pass = outer_tally.is_some_and(|index| self.open[index].is_pass);
        let keeps_tally = !is_attempt && (title.is_pass || !is_in_pass);
        self.open.push(OpenSpan {
            start,
            text_start,
            args_start,
            is_pass: title.is_pass,
            has_ops_before: false,
            has_ops_after: false,
            id: 0,
            likely_id: 0,
            tallied_in: if keeps_tally { Some(self.open.len()) } else { outer_tally },
            tally: None,
            attempted: is_attempt.then(|| title.rewrite_id(document)),
            inner_attempt_nanos: 0,
        });
    }

    #[inline(always)]
    fn describe_open_span(&mut self, kind: u8, mut fields: Fields<'_>) {
        let (Some((span, outer)), text) = (self.open.split_last_mut(), &mut self.open_text) else { return };
        match kind {
            kind::ARGUMENT => _ = text.raw(fields.text()),
            kind::ID => span.id = fields.number(),
            kind::CPU => _ = text.raw(",\"cpu\":").thousandths(fields.number()),
            kind::OPS_BEFORE => {
                span.has_ops_before = true;
                text.raw(",\"ops_before\":").unsigned(fields.number());
            }
            kind::OPS_AFTER => {
                span.has_ops_after = true;
                text.raw(",\"ops_after\":").unsigned(fields.number());
            }
            kind::PARENT => {
                let parent = fields.number();
                text.raw(",\"parent\":").unsigned(parent);
                if let Some(outer) = outer.last_mut().filter(|outer| outer.likely_id == 0) {
                    outer.likely_id = parent;
                }
            }
            _ => unreachable!("a lane writes no other kind"),
        }
    }

    #[inline(always)]
    fn add_totals(&mut self, head: Head, mut fields: Fields<'_>, document: &mut Document) {
        let rewrite = self.titles[usize::from(head.slot)].rewrite_id(document);
        let totals = Totals {
            attempts: fields.number(),
            hits: Some(fields.number()).filter(|_| head.has(flag::TOTALS_KNOW_HITS)),
            nanos: fields.number(),
            miss_nanos: fields.number(),
        };
        if !self.open.is_empty() {
            write_totals(&mut self.totals_text, rewrite, totals);
        }
    }

    #[inline(always)]
    fn end(&mut self, head: Head, time: u64, document: &mut Document) {
        let Some((span, outer)) = self.open.split_last_mut() else { return };
        let ending = Ending {
            changed: head.has(flag::END_KNOWS_CHANGED).then_some(head.has(flag::END_CHANGED)),
            failed: head.has(flag::END_FAILED),
            is_unfinished: head.has(flag::END_UNFINISHED),
        };
        let mut is_shown = true;
        if let Some((rewrite, owner)) = span.attempted.zip(span.tallied_in) {
            let nanos = time.saturating_sub(span.start);
            let own_nanos = nanos.saturating_sub(span.inner_attempt_nanos);
            outer[owner].tally.get_or_insert_default().add_attempt(rewrite, own_nanos, ending.changed);
            outer[outer.len() - 1].inner_attempt_nanos += nanos;
            is_shown = document.detail == Detail::All || ending.is_unfinished;
        }
        if is_shown {
            span.write(&self.open_text, &self.totals_text, time, ending, &mut document.text);
        }
        self.open_text.truncate(span.text_start);
        self.totals_text.clear();
        self.open.pop();
    }
}

impl Title {
    #[inline(always)]
    fn rewrite_id(&mut self, document: &mut Document) -> u32 {
        *self.rewrite_id.get_or_insert_with(|| document.rewrite_id(&self.tag, &self.name))
    }
}

impl OpenSpan {
    /// Writes the span's event. Its own text is the last in `open_text`.
    #[inline(always)]
    fn write(&self, open_text: &[u8], totals: &[u8], end: u64, ending: Ending, text: &mut Vec<u8>) {
        text.raw(&open_text[self.text_start..self.args_start]).thousandths(self.start);
        text.raw(",\"dur\":").thousandths(end.saturating_sub(self.start)).raw(",\"args\":");
        let args_start = text.len();
        text.raw(&open_text[self.args_start..]);
        if !totals.is_empty() || self.tally.is_some() {
            text.raw(",\"rewrites\":\"").raw(totals);
            self.tally.iter().for_each(|tally| tally.write(text));
            text.pop();
            text.raw("\"");
        }
        self.write_outcome(ending, text);
        // The comma before the first member becomes the brace.
        match text.get_mut(args_start) {
            Some(comma) => *comma = b'{',
            None => text.push(b'{'),
        }
        text.raw("}}");
    }

    #[inline(always)]
    fn write_outcome(&self, ending: Ending, text: &mut Vec<u8>) {
        if self.is_pass && !self.has_ops_before {
            text.raw(",\"ops_before\":null");
        }
        if self.is_pass && !self.has_ops_after {
            text.raw(",\"ops_after\":null");
        }
        match ending.changed {
            Some(true) => _ = text.raw(",\"changed\":true"),
            Some(false) => _ = text.raw(",\"changed\":false"),
            None if self.is_pass => _ = text.raw(",\"changed\":null"),
            None => {}
        }
        if ending.failed {
            text.raw(",\"failed\":true");
        }
        if ending.is_unfinished {
            text.raw(",\"unfinished\":true");
        }
        let id = if self.id == 0 && ending.is_unfinished { self.likely_id } else { self.id };
        if id != 0 {
            text.raw(",\"id\":").unsigned(id);
        }
    }
}
