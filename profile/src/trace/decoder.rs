//! Cuts a stream of bytes into events, from a JSON array or from an object's `traceEvents`.

use super::event::RawEvent;
use super::json::{self, Cursor, Stop};
use crate::Error;

/// The most bytes that one event, or one other member of the outer object, may take.
const LARGEST_VALUE: usize = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(crate) trait EventSink {
    fn event(&mut self, event: &RawEvent<'_>) -> Result<(), Error>;
}

#[derive(Default)]
pub(crate) struct Decoder {
    state: State,
    /// Bytes that are not yet a whole event.
    pending: Vec<u8>,
    /// The length at which `pending` is worth another try. Doubling it keeps a huge event linear.
    retry_at: usize,
    /// The offset of `pending` in the stream.
    offset: u64,
    in_object: bool,
    saw_event_array: bool,
    saw_an_event: bool,
    /// The first keys of the outer object, to describe a file that is not a trace.
    keys: Vec<String>,
    ending: Ending,
}

/// What is known once all the events are read.
#[derive(Default)]
pub(crate) struct Ending {
    /// clang's wall clock at time 0, in Unix microseconds.
    pub start_unix_us: Option<u64>,
    pub warning: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Start,
    InObject,
    InEvents,
    Done,
}

impl Decoder {
    pub(crate) fn feed(&mut self, bytes: &[u8], sink: &mut impl EventSink) -> Result<(), Error> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() >= self.retry_at.max(BYTE_ORDER_MARK.len()) {
            self.drain(sink)?;
        }
        Ok(())
    }

    pub(crate) fn saw_an_event(&self) -> bool {
        self.saw_an_event
    }

    pub(crate) fn finish(&mut self, sink: &mut impl EventSink) -> Result<Ending, Error> {
        self.drain(sink)?;
        if self.state == State::Start {
            return Err(Error::new("not a trace: it is empty"));
        }
        if !self.saw_event_array {
            return Err(Error::new(format!(
                "not a trace: found a JSON object without `traceEvents`; its keys begin [{}]",
                self.keys.join(", ")
            )));
        }
        if self.state != State::Done {
            self.ending.warning = Some(format!(
                "the trace is cut short after byte {}; spans that were not yet written are missing",
                self.offset
            ));
        }
        Ok(std::mem::take(&mut self.ending))
    }

    fn drain(&mut self, sink: &mut impl EventSink) -> Result<(), Error> {
        let mut pending = std::mem::take(&mut self.pending);
        let mut cursor = Cursor::new(&pending);
        if self.offset == 0 && pending.starts_with(BYTE_ORDER_MARK) {
            cursor.at = BYTE_ORDER_MARK.len();
        }
        let used = loop {
            let Ok(next) = cursor.peek() else { break cursor.at };
            let start = cursor.at;
            let step = if self.state == State::InEvents && next == b'{' {
                let mut event = RawEvent::default();
                let step = event.read(&mut cursor);
                if step.is_ok() && !event.phase.is_empty() {
                    self.saw_an_event = true;
                    sink.event(&event).map_err(|error| self.located(start, error))?;
                } else if step.is_ok() && !event.is_empty() {
                    let message = format!("not a trace event, as it has no `ph`: {}", excerpt(event.text));
                    return Err(self.located(start, Error::new(message)));
                }
                step
            } else {
                self.structure(next, &mut cursor)
            };
            match step {
                Ok(()) => {}
                Err(Stop::NeedMore) => break start,
                Err(Stop::Expected(what)) => return Err(self.unexpected(what, &pending, cursor.at)),
            }
        };
        if pending.len() - used > LARGEST_VALUE {
            return Err(self.located(used, Error::new("a single JSON value is larger than 64 MB")));
        }
        pending.drain(..used);
        self.offset += used as u64;
        self.retry_at = (2 * pending.len()).min(LARGEST_VALUE + 1);
        self.pending = pending;
        Ok(())
    }

    /// Reads one piece of what surrounds the events. Commas are optional, as crashed writers leave extras.
    fn structure(&mut self, next: u8, cursor: &mut Cursor<'_>) -> Result<(), Stop> {
        self.state = match (self.state, next) {
            (State::Start, b'[') => State::InEvents,
            (State::Start, b'{') => State::InObject,
            (State::Start, _) => return Err(Stop::Expected("a JSON array or object of trace events")),
            (State::InEvents | State::InObject, b',') => self.state,
            (State::InEvents, b']') if self.in_object => State::InObject,
            (State::InEvents, b']') | (State::InObject, b'}') => State::Done,
            (State::InEvents, _) => return Err(Stop::Expected("an event, which is a JSON object")),
            (State::InObject, _) => return self.member(cursor),
            (State::Done, _) => return Err(Stop::Expected("the end of the file")),
        };
        self.in_object |= self.state == State::InObject;
        self.saw_event_array |= self.state == State::InEvents;
        cursor.at += 1;
        Ok(())
    }

    fn member(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Stop> {
        let key = cursor.key()?;
        if key == b"traceEvents" {
            cursor.expect(b'[', "an array of events")?;
            (self.state, self.saw_event_array) = (State::InEvents, true);
            return Ok(());
        }
        let value = cursor.value()?;
        if key == b"beginningOfTime" {
            self.ending.start_unix_us = json::integer(value);
        } else if self.keys.len() < 5 {
            self.keys.push(excerpt(key));
        }
        Ok(())
    }

    fn unexpected(&self, what: &str, pending: &[u8], at: usize) -> Error {
        let rest = &pending[at..];
        let found = match rest {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "UTF-16 text; save it as UTF-8".to_owned(),
            _ => excerpt(rest),
        };
        let message = format!("expected {what}, found {found}");
        match self.state {
            State::Start => Error::new(format!("not a trace: {message}")),
            _ => self.located(at, Error::new(message)),
        }
    }

    fn located(&self, at: usize, error: Error) -> Error {
        match error.io_kind() {
            Some(_) => error,
            None => Error::new(format!("at byte {}: {error}", self.offset + at as u64)),
        }
    }
}

/// The start of `bytes`, safe to print.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(60)]);
    let line = text.lines().next().unwrap_or_default();
    if line.contains(|c: char| c.is_control() && c != '\t') {
        format!("binary data that starts {:02x?}", &bytes[..bytes.len().min(4)])
    } else {
        format!("`{line}`")
    }
}
