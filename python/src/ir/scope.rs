//! Each thread's stack of `with` blocks: the current context, location and insertion point.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use isopass::ir::Loc;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::atom::Atom;
use super::context::Context;
use super::insertion::Point;
use crate::links::LOCATE;

struct Frame {
    /// What the `with` statement named.
    entered: Py<PyAny>,
    context: Py<Context>,
    location: Option<Py<Atom>>,
    point: Option<Py<Point>>,
}

thread_local! {
    static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) };
}

static USES_TRACEBACKS: AtomicBool = AtomicBool::new(false);

/// Makes a context, a location or an insertion point current. The other two stay if the context does.
#[pyfunction]
pub(crate) fn enter(entered: &Bound<'_, PyAny>) -> PyResult<()> {
    let py = entered.py();
    let (mut location, mut point) =
        (entered.cast::<Atom>().ok().cloned(), entered.cast::<Point>().ok().cloned());
    let context = match (&location, &point) {
        (Some(location), _) => location.get().context(py)?,
        (_, Some(point)) => point.get().place()?.block.context().bind(py).clone(),
        _ => entered.cast::<Context>()?.clone(),
    };
    if let (Some(outer), outer_location, outer_point) = current(py)
        && outer.is(&context)
    {
        (location, point) = (location.or(outer_location), point.or(outer_point));
    }
    let (location, point) = (location.map(Bound::unbind), point.map(Bound::unbind));
    let frame = Frame { entered: entered.clone().unbind(), context: context.unbind(), location, point };
    FRAMES.with_borrow_mut(|frames| frames.push(frame));
    Ok(())
}

#[pyfunction]
pub(crate) fn leave(entered: &Bound<'_, PyAny>) -> PyResult<()> {
    let frame = FRAMES.with_borrow_mut(|frames| frames.pop_if(|frame| frame.entered.is(entered)));
    frame.map(drop).ok_or_else(|| PyRuntimeError::new_err("the `with` blocks were not left in order"))
}

type Current<'py> = (Option<Bound<'py, Context>>, Option<Bound<'py, Atom>>, Option<Bound<'py, Point>>);

/// The current context, location and insertion point.
#[pyfunction]
pub(crate) fn current(py: Python<'_>) -> Current<'_> {
    FRAMES.with_borrow(|frames| {
        let Some(Frame { context, location, point, .. }) = frames.last() else { return (None, None, None) };
        let (location, point) =
            (location.as_ref().map(|it| it.bind(py)), point.as_ref().map(|it| it.bind(py)));
        (Some(context.bind(py).clone()), location.cloned(), point.cloned())
    })
}

/// The given location, or else the current one.
#[pyfunction]
#[pyo3(signature = (given))]
pub(crate) fn location<'py>(py: Python<'py>, given: Option<Bound<'py, Atom>>) -> PyResult<Bound<'py, Atom>> {
    given.or_else(|| current(py).1).ok_or_else(|| {
        PyRuntimeError::new_err("no location is current: pass loc=, or use `with Location.unknown():`")
    })
}

#[pyfunction]
pub(crate) fn use_tracebacks(enabled: bool) {
    USES_TRACEBACKS.store(enabled, Relaxed);
}

/// The given context, or else the current one.
pub(crate) fn context<'py>(
    py: Python<'py>,
    given: Option<Bound<'py, Context>>,
) -> PyResult<Bound<'py, Context>> {
    given.or_else(|| current(py).0).ok_or_else(|| {
        PyRuntimeError::new_err("no context is current: pass context=, or use `with Context():`")
    })
}

/// The context and the location of a new op.
pub(crate) fn op_location<'py>(
    py: Python<'py>,
    given: Option<Bound<'py, Atom>>,
) -> PyResult<(Bound<'py, Context>, Loc)> {
    let given =
        if USES_TRACEBACKS.load(Relaxed) { LOCATE.get(py)?.call1((given,))?.extract()? } else { given };
    let atom = location(py, given)?;
    let context = atom.get().context(py)?;
    let loc = atom.get().loc(&context)?;
    Ok((context, loc))
}

/// Runs a callback on a stack of its own, which starts with a context and a location.
pub(crate) fn isolated<R>(
    context: &Bound<'_, Context>,
    location: Option<&Py<Atom>>,
    callback: impl FnOnce() -> R,
) -> R {
    let (entered, location) = (context.py().None(), location.map(|it| it.clone_ref(context.py())));
    let outer =
        FRAMES.replace(vec![Frame { entered, context: context.clone().unbind(), location, point: None }]);
    let result = callback();
    drop(FRAMES.replace(outer));
    result
}
