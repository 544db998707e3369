//! Observers, breakpoints and the control callback that are written in Python.
//!
//! Each run has a runtime of its own, to which the context's hooks are attached as it starts. So a hook's exception
//! reaches the right caller, and a run that a hook starts shares no lock with the run around it.

use std::cell::Cell;
use std::sync::{Arc, Weak};

use isopass::ir::Body;
use isopass::runtime::{
    Breakpoint, BreakpointManager, BreakpointSpec, Control, Event, Frame, Interest, Observer, Outcome, Tag,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Run;
use crate::ir::atom::Part;
use crate::ir::context::Context;
use crate::ir::operation::view;
use crate::links::{ACTION, OUTCOME};
use crate::store::lease;

/// In the order of `execution.Control`.
const CONTROLS: [Control; 5] = [Control::Apply, Control::Skip, Control::Step, Control::Next, Control::Finish];

#[pyclass(frozen, module = "isopass._core")]
pub(crate) struct Hook(Arc<Shared>);

struct Shared {
    role: Role,
    tags: Option<Vec<String>>,
    /// Every hook is enabled and disabled through one, though only a breakpoint hands it out.
    switch: Breakpoint,
}

enum Role {
    Observer { before: Option<Py<PyAny>>, after: Option<Py<PyAny>> },
    Spec(BreakpointSpec),
    Condition(Py<PyAny>),
    Controller(Py<PyAny>),
}

#[pymethods]
impl Hook {
    #[staticmethod]
    #[pyo3(signature = (before, after, tags))]
    fn observer(before: Option<Py<PyAny>>, after: Option<Py<PyAny>>, tags: Option<Vec<String>>) -> Self {
        Self::new(Role::Observer { before, after }, tags, "observer")
    }

    #[staticmethod]
    #[pyo3(signature = (spec, tags))]
    fn breakpoint(spec: &str, tags: Option<Vec<String>>) -> PyResult<Self> {
        let parsed =
            spec.parse::<BreakpointSpec>().map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self::new(Role::Spec(parsed), tags, spec))
    }

    #[staticmethod]
    #[pyo3(signature = (test, name, tags))]
    fn condition(test: Py<PyAny>, name: &str, tags: Option<Vec<String>>) -> Self {
        Self::new(Role::Condition(test), tags, name)
    }

    #[staticmethod]
    fn controller(callback: Py<PyAny>) -> Self {
        Self::new(Role::Controller(callback), None, "controller")
    }

    #[getter]
    fn enabled(&self) -> bool {
        self.0.switch.is_enabled()
    }

    #[setter]
    fn set_enabled(&self, enabled: bool) {
        self.0.switch.set_enabled(enabled);
    }
}

impl Hook {
    fn new(role: Role, tags: Option<Vec<String>>, name: &str) -> Self {
        Self(Arc::new(Shared { role, tags, switch: Breakpoint::new(name) }))
    }

    fn attach(&self, run: &Arc<Run>) {
        let attached = Attached { hook: Arc::clone(&self.0), run: Arc::downgrade(run) };
        match self.0.role {
            Role::Observer { .. } => run.runtime.add_observer(Arc::new(attached)),
            Role::Spec(_) | Role::Condition(_) => run.runtime.add_breakpoints(Arc::new(attached)),
            Role::Controller(_) => {
                run.runtime.set_controller(move |event: &mut Event<'_>, outcome: Option<&Outcome<'_>>| {
                    attached.control(event, outcome)
                })
            }
        };
    }
}

thread_local! {
    static IN_HOOK: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn is_in_hook() -> bool {
    IN_HOOK.get()
}

/// Runs a hook's code. Hooks do not hear of what it parses, prints or runs, or they would never end.
pub(crate) fn unobserved<R>(code: impl FnOnce() -> R) -> R {
    let outer = IN_HOOK.replace(true);
    let result = code();
    IN_HOOK.set(outer);
    result
}

pub(super) fn attach_all(context: &Bound<'_, Context>, run: &Arc<Run>) {
    if !is_in_hook() {
        context.get().hooks.lock().iter().for_each(|hook| hook.get().attach(run));
    }
}

struct Attached {
    hook: Arc<Shared>,
    run: Weak<Run>,
}

impl Attached {
    fn interest(&self) -> Interest {
        let only =
            |tags: &Vec<String>| tags.iter().fold(Interest::none(), |it, tag| it.with_tag(Tag::new(tag)));
        self.hook.tags.as_ref().map_or_else(Interest::all, only)
    }

    /// Has `call` give the action to Python, unless the hook is off or some callback has raised.
    fn show<R>(
        &self,
        frame: &Frame<'_>,
        body: Option<&Body>,
        call: impl FnOnce(Bound<'_, PyAny>) -> PyResult<R>,
    ) -> Option<R> {
        let run = self.run.upgrade().filter(|run| {
            self.hook.switch.is_enabled()
                && run.fault.lock().as_ref().is_none_or(|(address, _)| address.is_some())
        })?;
        let shown = body
            .filter(|body| *body.ctx() == run.context.get().ctx)
            .and_then(|body| Some((body, frame.action().op().filter(|&op| body.has_op(op))?)));
        unobserved(|| {
            run.call(
                || None,
                |context| match shown {
                    Some((body, op)) => lease::show(context, body, |owner| {
                        call(describe(
                            context,
                            frame,
                            Some(view(context.py(), owner.handle(op)?)?.into_any()),
                        )?)
                    }),
                    None => call(describe(context, frame, None)?),
                },
            )
        })
    }

    fn control(&self, event: &Event<'_>, outcome: Option<&Outcome<'_>>) -> Control {
        let Role::Controller(callback) = &self.hook.role else { return Control::Apply };
        let answer = self.show(event.frame(), event.body(), |action| {
            let py = action.py();
            let outcome = outcome.map(|outcome| describe_outcome(py, outcome)).transpose()?;
            Ok(CONTROLS[callback.bind(py).call1((action, outcome))?.extract::<usize>()?])
        });
        answer.unwrap_or(Control::Apply)
    }
}

impl Observer for Attached {
    fn interest(&self) -> Interest {
        self.interest()
    }

    fn before_execute(&self, event: &mut Event<'_>, will_execute: bool) {
        if let Role::Observer { before: Some(before), .. } = &self.hook.role {
            self.show(event.frame(), event.body(), |action| {
                before.call1(action.py(), (&action, will_execute)).map(drop)
            });
        }
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        if let Role::Observer { after: Some(after), .. } = &self.hook.role {
            self.show(event.frame(), event.body(), |action| {
                after.call1(action.py(), (&action, describe_outcome(action.py(), outcome)?)).map(drop)
            });
        }
    }
}

impl BreakpointManager for Attached {
    fn interest(&self) -> Interest {
        self.interest()
    }

    fn find(&self, frame: &Frame<'_>, body: Option<&Body>) -> Option<Breakpoint> {
        let matches = match &self.hook.role {
            Role::Spec(spec) => self.hook.switch.is_enabled() && spec.matches(frame),
            Role::Condition(test) => {
                self.show(frame, body, |action| test.bind(action.py()).call1((&action,))?.is_truthy())?
            }
            _ => false,
        };
        matches.then(|| self.hook.switch.clone())
    }
}

/// An `Action`, with those around it.
fn describe<'py>(
    context: &Bound<'py, Context>,
    frame: &Frame<'_>,
    mut op: Option<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut described = context.py().None().into_bound(context.py());
    for outer in frame.stack().collect::<Vec<_>>().into_iter().rev() {
        let (action, op) = (outer.action(), op.take_if(|_| std::ptr::eq(outer, frame)));
        let (address, breakpoint) =
            (outer.address().to_string(), outer.breakpoint().map(Breakpoint::to_string));
        let (tag, location) = (action.tag().name(), outer.subject().loc.write(context)?);
        let fields = (
            tag,
            action.name(),
            outer.op_name(),
            outer.symbol(),
            location,
            outer.depth(),
            address,
            breakpoint,
            op,
            described,
        );
        described = ACTION.get(context.py())?.call1(fields)?;
    }
    Ok(described)
}

fn describe_outcome<'py>(py: Python<'py>, outcome: &Outcome<'_>) -> PyResult<Bound<'py, PyAny>> {
    let statistics: Vec<_> =
        outcome.statistics().iter().map(|(statistic, count)| (statistic.name(), *count)).collect();
    let statistics = pyo3::types::IntoPyDict::into_py_dict(statistics, py)?;
    OUTCOME.get(py)?.call1((outcome.failed(), outcome.changed(), outcome.miss_reason(), statistics))
}
