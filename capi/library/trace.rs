//! What a C handle points at, and its recording in each process.

use std::ffi::c_int;
use std::fs;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use isopass_trace::{Detail, Header, Recorder, Recording, TraceSink, WholeFile};

use crate::arguments::{self, Options};
use crate::destination::Destination;
use crate::process::{self, PerProcess};
use crate::{c_library, signals};

/// Never freed, since threads, signal handlers and `exit` may use it at any time.
pub(crate) struct Trace {
    destination: Destination,
    header: Header,
    pub(crate) catches_signals: bool,
    is_closed: AtomicBool,
    /// Empty in a forked child until that records something, and `None` if it could not open a file.
    session: PerProcess<OnceLock<Option<Session>>>,
}

/// One process's recording.
pub(crate) struct Session {
    pub(crate) trace: &'static Trace,
    pub(crate) recorder: Recorder,
    /// Only closing takes the lock.
    recording: Mutex<Option<Recording<ErrnoSink>>>,
    errno: Arc<AtomicI32>,
    last_span_id: AtomicU64,
}

/// Lets a flush report the first error, which the recording itself gives only at its end.
struct ErrnoSink {
    file: WholeFile,
    errno: Arc<AtomicI32>,
}

impl Trace {
    pub(crate) fn open(path: &Path, options: Options) -> io::Result<&'static Self> {
        let mut header = Header::default();
        header.detail = arguments::detail_of(options.detail).ok_or(io::ErrorKind::InvalidInput)?;
        header.command = command_line();
        header.threads = match options.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads as usize,
        };
        process::watch_fork_and_exit();
        let trace: &'static Self = Box::leak(Box::new(Self {
            destination: Destination::new(path)?,
            header,
            catches_signals: options.flags & arguments::TRACE_CATCH_SIGNALS != 0,
            is_closed: AtomicBool::new(false),
            session: PerProcess::new(),
        }));
        let session = Session::start(trace, false)?;
        trace.session.get_or_default().get_or_init(|| Some(session));
        process::register(trace);
        if trace.catches_signals {
            signals::catch_fatal_signals();
        }
        Ok(trace)
    }

    pub(crate) fn detail(&self) -> Detail {
        self.header.detail
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    /// The recording to add to. A forked child starts its own here.
    #[inline]
    pub(crate) fn session(&'static self) -> Option<&'static Session> {
        if self.is_closed() {
            return None;
        }
        self.session.get_or_default().get_or_init(|| Session::start(self, true).ok()).as_ref()
    }

    /// This process's recording, if it has begun one. A signal handler may call it.
    pub(crate) fn started_session(&self) -> Option<&Session> {
        self.session.get()?.get()?.as_ref()
    }

    pub(crate) fn flush(&self) -> c_int {
        let Some(session) = self.started_session() else { return 0 };
        session.recorder.flush();
        session.errno.load(Ordering::Relaxed)
    }

    pub(crate) fn close(&self) -> c_int {
        self.is_closed.store(true, Ordering::Relaxed);
        let Some(session) = self.started_session() else { return 0 };
        // It is held to the end, so that `exit` on another thread waits for the file.
        let mut recording = session.recording.lock().unwrap_or_else(PoisonError::into_inner);
        recording.take().and_then(|it| it.finish().err()).map_or(0, |error| c_library::errno_of(&error))
    }
}

impl Session {
    #[cold]
    fn start(trace: &'static Trace, is_forked: bool) -> io::Result<Self> {
        let program = trace.header.command.first().map_or("", String::as_str);
        let file = WholeFile::new(trace.destination.open(program, is_forked)?)?;
        let errno = Arc::new(AtomicI32::new(0));
        let sink = ErrnoSink { file, errno: Arc::clone(&errno) };
        let recording = signals::with_all_blocked(|| Recording::start(sink, trace.header.clone()))?;
        let recorder = recording.recorder().clone();
        // From here on the file is a trace, however soon the process dies.
        recorder.flush();
        Ok(Self {
            trace,
            recorder,
            recording: Mutex::new(Some(recording)),
            errno,
            last_span_id: AtomicU64::new(0),
        })
    }

    pub(crate) fn new_span_id(&self) -> u64 {
        self.last_span_id.fetch_add(1, Ordering::Relaxed) + 1
    }
}

impl TraceSink for ErrnoSink {
    fn append(&mut self, events: &[u8], ending: &[u8]) -> io::Result<()> {
        let result = self.file.append(events, ending);
        result.inspect_err(|error| self.errno.store(c_library::errno_of(error), Ordering::Relaxed))
    }

    fn pass_on(&mut self) -> io::Result<()> {
        self.file.pass_on()
    }
}

fn command_line() -> Vec<String> {
    let words = fs::read("/proc/self/cmdline").unwrap_or_default();
    String::from_utf8_lossy(&words).split_terminator('\0').map(String::from).collect()
}
