//! Work on the runtime. The GIL is released for all of it, and callbacks take it back on whatever thread they run.

pub(crate) mod conversion;
pub(crate) mod hooks;
mod interrupt;
pub(crate) mod parsing;
pub(crate) mod patterns;
pub(crate) mod pipeline;
pub(crate) mod pools;
pub(crate) mod profile;
mod reports;
pub(crate) mod verifying;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use isopass::ir::{self, Body, Diagnostic, WalkOrder};
use isopass::runtime::{Address, Cancellation, Failure, Message, Runtime, Sink, Task};
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::guarded;
use crate::ir::atom::{Atom, Part};
use crate::ir::context::Context;
use crate::ir::scope;
use crate::links::{CONCLUDE, MODULES};
use crate::store::{Forest, Handle};

/// Fewer ops than this are printed and verified faster than the GIL changes hands.
const SMALL_OPS: usize = 2048;

/// One call from Python, and what its callbacks share.
pub(crate) struct Run {
    context: Py<Context>,
    /// The caller's location, which callbacks start with.
    location: Option<Py<Atom>>,
    cancellation: Cancellation,
    /// The exception of the callback that comes first in IR order.
    fault: Mutex<Option<(Option<Address>, PyErr)>>,
    runtime: Runtime,
    _workers: Arc<Runtime>,
}

/// A run that is over. It is concluded once the IR is unlocked, since diagnostic handlers may read that.
#[must_use]
pub(crate) struct Ended<R> {
    run: Arc<Run>,
    result: Result<R, Failure>,
    diagnostics: Vec<Diagnostic>,
}

impl Run {
    pub(crate) fn new(context: &Bound<'_, Context>) -> Arc<Self> {
        Self::with_cancellation(context, Cancellation::default())
    }

    fn with_cancellation(context: &Bound<'_, Context>, cancellation: Cancellation) -> Arc<Self> {
        let (outer, location, _) = scope::current(context.py());
        let location = location.filter(|_| outer.is_some_and(|outer| outer.is(context))).map(Bound::unbind);
        let workers = pools::reserve(context.get().threads.load(Relaxed));
        let runtime = pools::ALONE.sibling(&workers);
        let run = Arc::new(Self {
            context: context.clone().unbind(),
            location,
            cancellation,
            fault: Mutex::new(None),
            runtime,
            _workers: workers,
        });
        profile::attach_all(&run.runtime);
        hooks::attach_all(context, &run);
        run
    }

    /// Whether to print or verify a body on the runtime: it is large, or somebody watches.
    pub(crate) fn pays(context: &Context, body: &Body) -> bool {
        !hooks::is_in_hook()
            && (profile::is_recording() || !context.hooks.lock().is_empty() || body.op_count() > SMALL_OPS)
    }

    pub(crate) fn execute<R: Send>(
        self: Arc<Self>,
        py: Python<'_>,
        work: impl FnOnce(&mut Task<'_>) -> Result<R, Failure> + Send,
    ) -> Ended<R> {
        let mut output = Output { run: &self, diagnostics: Vec::new() };
        let result = py.detach(|| self.runtime.run_cancellable(&self.cancellation, &mut output, work));
        let diagnostics = output.diagnostics;
        Ended { run: self, result, diagnostics }
    }

    /// Runs a callback, unless the interpreter is ending, and keeps its exception.
    fn call<R>(
        &self,
        address: impl FnOnce() -> Option<Address>,
        callback: impl FnOnce(&Bound<'_, Context>) -> PyResult<R>,
    ) -> Option<R> {
        Python::try_attach(|py| {
            let context = self.context.bind(py);
            let result = scope::isolated(context, self.location.as_ref(), || {
                guarded(|| with_python_stack(|| callback(context)))
            });
            result.map_err(|error| self.fail(address(), error)).ok()
        })?
    }

    /// A fault with no address stops the whole run. One with an address is a pass's, which fails by itself.
    fn fail(&self, address: Option<Address>, error: PyErr) {
        if address.is_none() {
            self.cancellation.cancel();
        }
        let mut fault = self.fault.lock();
        let _later = if fault.as_ref().is_none_or(|(known, _)| address < *known) {
            fault.replace((address, error))
        } else {
            Some((address, error))
        };
        drop(fault);
    }
}

impl<R> Ended<R> {
    /// Raises a callback's exception, or else an `MLIRError` that starts with `failure` if the run failed.
    pub(crate) fn conclude(self, py: Python<'_>, failure: &str) -> PyResult<R> {
        let context = self.run.context.bind(py);
        let fault = self.run.fault.lock().take();
        fault.map_or(Ok(()), |(_, error)| Err(error))?;
        if self.result.is_err() {
            py.check_signals()?;
        }
        if self.result.is_err() || !self.diagnostics.is_empty() {
            report(context, self.result.is_err().then_some(failure), &self.diagnostics)?;
        }
        self.result.map_err(|failure| PyRuntimeError::new_err(failure.to_string()))
    }
}

/// Runs Python code, which does not check how much stack is left, from within a recursion over the IR.
pub(crate) fn with_python_stack<R>(code: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(4 << 20, 16 << 20, code)
}

/// Keeps diagnostics, and writes text at once.
struct Output<'a> {
    run: &'a Run,
    diagnostics: Vec<Diagnostic>,
}

impl Sink for Output<'_> {
    fn emit(&mut self, message: Message) {
        let (stream, text) = match message {
            Message::Diagnostic(diagnostic) => return self.diagnostics.push(diagnostic),
            Message::Stdout(text) => ("stdout", text),
            Message::Stderr(text) => ("stderr", text),
            _ => return,
        };
        self.run.call(
            || None,
            |context| {
                MODULES
                    .get(context.py())?
                    .get_item("sys")?
                    .getattr(stream)?
                    .call_method1("write", (text,))
                    .map(drop)
            },
        );
    }
}

/// The `MLIRError` for one diagnostic.
pub(crate) fn refuse(context: &Bound<'_, Context>, failure: &str, error: Diagnostic) -> PyErr {
    report(context, Some(failure), &[error])
        .err()
        .unwrap_or_else(|| PyRuntimeError::new_err(failure.to_owned()))
}

fn report(context: &Bound<'_, Context>, failure: Option<&str>, diagnostics: &[Diagnostic]) -> PyResult<()> {
    fn describe<'py>(
        context: &Bound<'py, Context>,
        all: &[Diagnostic],
    ) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let one = |it: &Diagnostic| {
            (
                it.severity().to_string(),
                it.loc().write(context)?,
                it.message(),
                describe(context, it.notes())?,
            )
                .into_pyobject(context.py())
        };
        all.iter().map(one).collect()
    }
    CONCLUDE.get(context.py())?.call1((context, failure, describe(context, diagnostics)?)).map(drop)
}

/// Has `work` change an op that verifies. Ctrl-C cancels it, and `work` says whether it has verified the result.
fn transform(
    py: Python<'_>,
    handle: &Handle<ir::Op>,
    failure: &str,
    work: impl FnOnce(&Arc<Run>, &mut Task<'_>, &mut Body, ir::Op) -> Result<bool, Failure> + Send,
) -> PyResult<()> {
    let interrupts = interrupt::Interrupts::catch(py)?;
    let run = Run::with_cancellation(handle.context().bind(py), interrupts.cancellation());
    let ended = handle.owner.edit(py, |forest| {
        forest.isolate_dissolved();
        let place = Some(forest.moves.place(handle.key));
        let is_verified = *forest.verified.get_mut() == place;
        let (body, op) = forest.get_mut(handle.key)?;
        let mut ended = Arc::clone(&run).execute(py, |task| {
            if !is_verified {
                task.verify(body, op)?;
            }
            work(&run, task, body, op)
        });
        if ended.result.is_err() {
            blame_detached_user(forest, &mut ended.diagnostics);
        }
        *forest.verified.get_mut() = place.filter(|_| matches!(ended.result, Ok(true)));
        Ok(ended)
    });
    drop(interrupts);
    ended?.conclude(py, failure).map(drop)
}

/// A pass knows only the uses inside its op, and panics if it cannot erase a value because of another.
fn blame_detached_user(forest: &Forest, diagnostics: &mut [Diagnostic]) {
    let Some(panic) = diagnostics.iter_mut().find(|it| it.message().starts_with("panic: ")) else { return };
    let detached = forest.detached.keys().filter_map(|&key| forest.listed(key).ok());
    let users =
        detached.filter(|&(body, op)| body.walk(op, WalkOrder::Pre).any(|op| !body.operands(op).is_empty()));
    if let Some((body, op)) = users.min_by_key(|(_, op)| op.index()) {
        let problem = "is detached, and may use a value that the run has to erase; insert or erase it first";
        *panic = body.op_error(op, problem);
    }
}
