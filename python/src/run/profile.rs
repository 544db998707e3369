//! Recording traces, and reading them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use isopass::observers::{Trace, TraceOptions};
use isopass::profile::{Diff, Error, Format, Metric, Page, Profile, Report};
use isopass::runtime::{Observer, Runtime};
use parking_lot::{Mutex, RwLock};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

/// What every run of the process is recorded by.
static RECORDERS: Mutex<Vec<Arc<Recorder>>> = Mutex::new(Vec::new());

struct Recorder {
    observer: Arc<dyn Observer>,
    process: u32,
    most_threads: AtomicUsize,
}

#[pyclass(frozen, module = "isopass._core")]
pub(crate) struct Recording {
    trace: RwLock<Option<Trace<Vec<u8>>>>,
    recorder: Arc<Recorder>,
}

#[pymethods]
impl Recording {
    #[new]
    fn new(detail: &str, command: Vec<String>) -> PyResult<Self> {
        let mut options = TraceOptions::default();
        options.detail = detail
            .parse()
            .map_err(|error| PyValueError::new_err(format!("unknown detail '{detail}': {error}")))?;
        options.command = command;
        let trace = Trace::start(&super::pools::start(1), Vec::new(), options)?;
        let recorder = Arc::new(Recorder {
            observer: trace.observer(),
            process: std::process::id(),
            most_threads: AtomicUsize::new(1),
        });
        RECORDERS.lock().push(Arc::clone(&recorder));
        Ok(Self { trace: RwLock::new(Some(trace)), recorder })
    }

    fn begin_span(&self, tag: &str, name: &str) {
        self.trace
            .read()
            .iter()
            .filter(|_| self.recorder.is_ours())
            .for_each(|trace| trace.begin_span(tag, name));
    }

    fn end_span(&self, failed: bool) {
        self.trace.read().iter().filter(|_| self.recorder.is_ours()).for_each(|trace| trace.end_span(failed));
    }

    /// Gives the trace, and the most threads that a run in it had, unless another process recorded it.
    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Option<(Bound<'py, PyBytes>, usize)>> {
        let Some(trace) = self.withdraw() else { return Ok(None) };
        Ok(Some((PyBytes::new(py, &py.detach(|| trace.finish())?), self.recorder.most_threads.load(Relaxed))))
    }
}

impl Recorder {
    /// A forked process has no writer for the traces of its parent, and would wait for one forever.
    fn is_ours(&self) -> bool {
        self.process == std::process::id()
    }
}

impl Recording {
    fn withdraw(&self) -> Option<Trace<Vec<u8>>> {
        RECORDERS.lock().retain(|known| !Arc::ptr_eq(known, &self.recorder));
        let trace = self.trace.write().take();
        if self.recorder.is_ours() {
            return trace;
        }
        std::mem::forget(trace);
        None
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.withdraw();
    }
}

pub(super) fn is_recording() -> bool {
    !RECORDERS.lock().is_empty()
}

pub(super) fn attach_all(runtime: &Runtime) {
    for recorder in RECORDERS.lock().iter().filter(|recorder| recorder.is_ours()) {
        recorder.most_threads.fetch_max(runtime.threads(), Relaxed);
        runtime.add_observer(Arc::clone(&recorder.observer));
    }
}

/// A report as JSON, and its first rows as text.
type Rendered = (String, String);

const ROWS_IN_TEXT: usize = 10;

#[pyfunction]
pub(crate) fn report(py: Python<'_>, trace: &[u8]) -> PyResult<Rendered> {
    let read = || Profile::from_reader(trace).map(|it| render(&it.report(), &it.report_top(ROWS_IN_TEXT)));
    py.detach(read).map_err(unreadable)
}

#[pyfunction]
#[pyo3(signature = (base, new, fail_over, metric))]
pub(crate) fn compare(
    py: Python<'_>,
    base: Vec<PyBackedBytes>,
    new: Vec<PyBackedBytes>,
    fail_over: Option<f64>,
    metric: &str,
) -> PyResult<(Rendered, bool)> {
    let metric = match metric {
        "work" => Metric::Work,
        "cpu" => Metric::Cpu,
        "counts" => Metric::Counts,
        _ => {
            return Err(PyValueError::new_err(format!("unknown metric '{metric}': use work, cpu or counts")));
        }
    };
    let read = |traces: &[PyBackedBytes]| {
        traces.iter().map(|trace| Profile::from_reader(&trace[..])).collect::<Result<Vec<_>, _>>()
    };
    let diff = py
        .detach(|| Diff::with_metric(&read(&base)?, &read(&new)?, fail_over, metric))
        .map_err(unreadable)?;
    Ok((render(&diff.report(), &diff.report_top(ROWS_IN_TEXT)), diff.regressed()))
}

#[pyfunction]
pub(crate) fn page(py: Python<'_>, trace: &[u8]) -> PyResult<String> {
    py.detach(|| Page::from_reader(trace).map(|page| page.html())).map_err(unreadable)
}

fn render(whole: &Report, short: &Report) -> Rendered {
    (whole.render(Format::Json), short.render(Format::Text))
}

fn unreadable(error: Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}
